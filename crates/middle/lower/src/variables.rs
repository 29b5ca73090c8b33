//! Where each variable lives while it is in scope.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Array, ArrayId, Builder, Shared, Slot, Type, Value};
use hlslc_sema::layout::{Layout, Packing, REGISTER};
use hlslc_sema::tree::{ExpressionId, Modifiers, Storage, VariableId};
use hlslc_sema::types::{Contents, TypeId, TypeKind, Types};
use hlslc_target::Stage;
use rustc_hash::FxHashMap;

use crate::context::{Context, Values, ir_type};
use crate::error::{NO_SHARED_MEMORY, Result, TOO_MANY_TEMPS, TOO_MUCH_SHARED_MEMORY, fail};
use crate::expression::evaluate;
use crate::place::{self, Local, Memory, Place, Root, row_layout};
use crate::{operators, resources};

/// The registers that temps and indexable temps have between them, and that a table may have.
const MOST_ROWS: u32 = 4096;

#[derive(Clone, Copy)]
pub enum Home {
    /// A constant, a uniform, a resource, or a variable that is not met yet.
    Elsewhere,
    Slots(Local),
    /// `this`, or a variable that is never written and so stands for the unchanging place that it was copied from.
    Alias(usize),
    Shared(Value),
}

/// An array in the rows of an indexable temp or a table: its first component in its variable, and its type.
#[derive(Clone, Copy)]
pub struct MemoryArray {
    pub id: ArrayId,
    pub first: u32,
    pub ty: TypeId,
}

pub struct Variables {
    pub homes: IdVec<VariableId, Home>,
    aliases: Vec<Place>,
    /// Every inlining of a function shares these, as no two are active at once.
    arrays: BTreeMap<(VariableId, u32), MemoryArray>,
    tables: FxHashMap<ExpressionId, MemoryArray>,
    /// The locals that have their slots from the start, for the sake of an interface.
    lasting: BTreeSet<VariableId>,
    shared_bytes: u32,
}

/// What is alive at the start of a block.
#[derive(Clone, Copy)]
pub struct Mark {
    slots: Slot,
    aliases: usize,
}

impl Variables {
    pub fn new(count: usize) -> Self {
        let homes = IdVec::filled(count, Home::Elsewhere);
        Self {
            homes,
            aliases: Vec::new(),
            arrays: BTreeMap::new(),
            tables: FxHashMap::default(),
            lasting: BTreeSet::new(),
            shared_bytes: 0,
        }
    }

    /// The array in memory that holds a component of a variable.
    #[inline]
    pub fn array_at(&self, types: &Types, local: Local, component: u32) -> Option<MemoryArray> {
        let variable = local.variable.filter(|_| local.has_arrays)?;
        let (_, &array) = self.arrays.range((variable, 0)..=(variable, component)).next_back()?;
        (component < array.first + types.components(array.ty)).then_some(array)
    }

    fn has_arrays(&self, variable: VariableId) -> bool {
        !self.arrays.is_empty() && self.arrays.range((variable, 0)..=(variable, u32::MAX)).next().is_some()
    }
}

pub fn mark(cx: &Context<'_>) -> Mark {
    Mark { slots: cx.slots.top(), aliases: cx.variables.aliases.len() }
}

/// Ends the variables and temporaries that were made since `mark`.
pub fn release(cx: &mut Context<'_>, mark: Mark) {
    cx.slots.release(mark.slots);
    cx.variables.aliases.truncate(mark.aliases);
}

/// Sets up all that outlives the entry point: arrays in memory, uniforms that are written, and statics.
pub fn begin(cx: &mut Context<'_>) -> Result<()> {
    for part in cx.needs.arrays.clone() {
        let location = cx.program[part.variable].location;
        let (rows, columns) = shape(cx, part.ty)?;
        let id = cx.builder.storage_mut().arrays.push(Array { rows, columns, table: None, location });
        cx.variables.arrays.insert((part.variable, part.first), MemoryArray { id, first: part.first, ty: part.ty });
    }
    for (id, variable) in cx.program.variables.enumerate() {
        if variable.is_written && matches!(variable.storage, Storage::Uniform { .. } | Storage::Resource) {
            let declared = resources::place(cx, id);
            let values = place::read(cx, &declared)?;
            bind(cx, id, Initial::Values(values))?;
        }
    }
    let program = cx.program;
    for id in cx.needs.unshared.clone() {
        let message = format!("{} has no groupshared memory, so each invocation has its own", cx.options.profile);
        cx.description.warnings.push(Diagnostic::warning(NO_SHARED_MEMORY, program[id].location, message));
        bind(cx, id, Initial::Unset)?;
    }
    for id in cx.needs.instances.clone() {
        if matches!(program[id].storage, Storage::Local | Storage::Parameter) {
            bind(cx, id, Initial::Unset)?;
            cx.variables.lasting.insert(id);
        }
    }
    let statics = program.statics.iter().copied().filter(|&id| program.constant_value(id).is_none());
    // An initializer may call a function that reads a later static.
    for id in statics.clone() {
        let values = cx.filled(cx.program[id].ty, Builder::zero_of)?;
        let is_filled_later = cx.variables.has_arrays(id) && cx.program[id].initializer.is_some();
        bind(cx, id, if is_filled_later { Initial::Unset } else { Initial::Values(values) })?;
    }
    for id in statics {
        let Some(initializer) = cx.program[id].initializer else { continue };
        match initial(cx, id, initializer)? {
            Initial::Values(values) => {
                let own = place(cx, id)?;
                place::write(cx, &own, &values)?;
            }
            alias => bind(cx, id, alias)?,
        }
    }
    Ok(())
}

/// What a variable starts as.
#[derive(Clone)]
pub enum Initial {
    Unset,
    Values(Values),
    Alias(Place),
}

/// Evaluates the initializer or the argument of a variable.
pub fn initial(cx: &mut Context<'_>, variable: VariableId, value: ExpressionId) -> Result<Initial> {
    if cx.program[variable].ty.numeric().is_some_and(|numeric| !numeric.shape.is_matrix()) {
        return evaluate(cx, value).map(Initial::Values);
    }
    let place = cx.nested(|cx| place::locate(cx, value))?;
    cx.begin_operation(cx.program[value].location);
    initial_from(cx, variable, place)
}

pub fn initial_from(cx: &mut Context<'_>, variable: VariableId, place: Place) -> Result<Initial> {
    /// Smaller elements of a buffer are loaded where the source copies them.
    const LARGE: u32 = 64;
    let is_unchanging = match place.root {
        Root::Slots(local) => local.variable.is_some_and(|source| !cx.program[source].is_written),
        Root::Constant(_) | Root::Uniform(_) | Root::Input { .. } => true,
        Root::Memory(memory) => !memory.is_writable && cx.types.components(place.ty) > LARGE,
        Root::Texel(_) | Root::Parts(_) | Root::OutOfRange { .. } | Root::Overrun => false,
    };
    let declared = &cx.program[variable];
    if is_unchanging && !declared.is_written && !declared.modifiers.intersects(Modifiers::PRECISE | Modifiers::OUT) {
        return Ok(Initial::Alias(place));
    }
    place::read(cx, &place).map(Initial::Values)
}

/// Brings a variable into scope.
pub fn bind(cx: &mut Context<'_>, id: VariableId, initial: Initial) -> Result<()> {
    let values = match initial {
        Initial::Alias(place) => {
            cx.variables.homes[id] = Home::Alias(cx.variables.aliases.len());
            cx.variables.aliases.push(place);
            return Ok(());
        }
        Initial::Values(values) => Some(values),
        Initial::Unset => None,
    };
    let ty = cx.program[id].ty;
    if matches!(cx.variables.homes[id], Home::Slots(_)) && cx.variables.lasting.contains(&id) {
        // It has had its slots from the start.
        let (own, values) = (place(cx, id)?, values.map_or_else(|| cx.filled(ty, Builder::undefined), Ok)?);
        return place::write(cx, &own, &values);
    }
    let has_arrays = cx.variables.has_arrays(id);
    cx.variables.homes[id] = Home::Slots(Local { first: cx.slots.top(), ty, variable: Some(id), has_arrays });
    match values {
        Some(values) if !has_arrays && !cx.input.entry.mentions_precise => allocate(cx, ty, &values),
        _ => {
            allocate_unset(cx, ty)?;
            if let Some(values) = values {
                let own = place(cx, id)?;
                place::write(cx, &own, &values)?;
            }
        }
    }
    Ok(())
}

pub fn allocate_unset(cx: &mut Context<'_>, ty: TypeId) -> Result<Slot> {
    let (first, unset) = (cx.slots.top(), cx.filled(ty, Builder::undefined)?);
    allocate(cx, ty, &unset);
    Ok(first)
}

/// Makes slots for each vector and each row of a matrix apart.
fn allocate(cx: &mut Context<'_>, ty: TypeId, values: &[Value]) {
    match cx.types.kind(ty) {
        _ if values.is_empty() => {}
        TypeKind::Numeric(numeric) => {
            values.chunks(numeric.shape.columns().into()).for_each(|row| _ = cx.slots.allocate(row.iter().copied()));
        }
        TypeKind::Array(array) => {
            let each = cx.types.components(array.element) as usize;
            values.chunks(each).for_each(|element| allocate(cx, array.element, element));
        }
        TypeKind::Struct(_) => {
            for field in cx.types.fields(ty) {
                allocate(
                    cx,
                    field.ty,
                    &values[field.first_component as usize..][..cx.types.components(field.ty) as usize],
                );
            }
        }
        _ => _ = cx.slots.allocate(values.iter().copied()),
    }
}

/// The slots of some variables that a loop can change, each once.
pub fn slots<'a>(cx: &Context<'_>, variables: impl IntoIterator<Item = &'a VariableId>) -> Vec<Slot> {
    let mut slots = Vec::new();
    for &id in variables {
        let (local, components) = match cx.variables.homes[id] {
            Home::Slots(local) => (local, 0..cx.types.components(local.ty)),
            Home::Alias(index) => match cx.variables.aliases[index] {
                Place { root: Root::Slots(local), start, ty, ref terms, .. } if terms.is_empty() => {
                    (local, start..start + cx.types.components(ty))
                }
                Place { root: Root::Slots(local), .. } => (local, 0..cx.types.components(local.ty)),
                _ => continue,
            },
            _ => continue,
        };
        // Appending counts as a write, but a stream stays the one that it is.
        if cx.types.contents(local.ty).contains(Contents::STREAMS) {
            continue;
        }
        let in_use = |&component: &u32| {
            cx.variables.array_at(cx.types, local, component).is_none()
                || ir_type(cx.types.component_type(local.ty, component)) == Type::Object
        };
        slots.extend(components.filter(in_use).map(|component| local.first.plus(component as usize)));
    }
    slots.sort();
    slots.dedup();
    slots
}

#[inline]
pub fn place(cx: &mut Context<'_>, id: VariableId) -> Result<Place> {
    let variable = &cx.program[id];
    match cx.variables.homes[id] {
        Home::Slots(local) => {
            let is_precise = variable.modifiers.contains(Modifiers::PRECISE);
            Ok(Place { is_precise, ..Place::new(Root::Slots(local), variable.ty) })
        }
        Home::Alias(index) => Ok(cx.variables.aliases[index].clone()),
        Home::Shared(object) => Ok(shared_place(cx, id, object)),
        Home::Elsewhere => match (variable.storage, variable.initializer) {
            (Storage::GroupShared, _) => declare_shared(cx, id),
            (Storage::Uniform { .. } | Storage::Resource, _) => Ok(resources::place(cx, id)),
            (_, Some(initializer)) if cx.program.constant_value(id).is_some() => {
                Ok(Place::new(Root::Constant(initializer), variable.ty))
            }
            _ => unreachable!("a variable is declared before it is used"),
        },
    }
}

/// An array is structured memory of its outermost elements, and anything else is raw memory.
fn shared_place(cx: &Context<'_>, id: VariableId, object: Value) -> Place {
    let variable = &cx.program[id];
    let (ty, element) = match cx.types.array(variable.ty) {
        Some(array) => (array.element, None),
        None => (variable.ty, Some(cx.builder.zero())),
    };
    let layout = Layout { ty, majority: variable.majority, packing: Packing::Tight };
    Place::new(Root::Memory(Memory { object, element, layout, is_writable: true }), variable.ty)
}

fn declare_shared(cx: &mut Context<'_>, id: VariableId) -> Result<Place> {
    let (variable, profile) = (&cx.program[id], cx.options.profile);
    if profile.stage != Stage::Compute {
        cx.needs.unshare(id);
        return Ok(Place::new(Root::Overrun, variable.ty));
    }
    let bytes = Layout { ty: variable.ty, majority: variable.majority, packing: Packing::Tight }.size(cx.types);
    let most = if profile.model.major >= 5 { 32 * 1024 } else { 16 * 1024 };
    cx.variables.shared_bytes = cx.variables.shared_bytes.saturating_add(bytes);
    if cx.variables.shared_bytes > most && cx.options.has_dxbc_limits {
        let message = format!("the groupshared memory is over the {most} bytes that {profile} has");
        return fail(TOO_MUCH_SHARED_MEMORY, variable.location, message);
    }
    let (stride, elements) = match cx.types.array(variable.ty) {
        Some(array) => (bytes / array.length.max(1), array.length),
        None => (0, bytes / 4),
    };
    let shared = cx.builder.storage_mut().shared.push(Shared { stride, elements, location: variable.location });
    let object = cx.builder.shared(shared);
    cx.variables.homes[id] = Home::Shared(object);
    Ok(shared_place(cx, id, object))
}

/// The rows and columns that hold a value of `ty`.
fn shape(cx: &Context<'_>, ty: TypeId) -> Result<(u32, u8)> {
    let rows = row_layout(ty).size(cx.types).div_ceil(REGISTER);
    if rows > MOST_ROWS && cx.options.has_dxbc_limits {
        let message =
            format!("an array that is indexed at run time takes {rows} registers, and {MOST_ROWS} is the most");
        return fail(TOO_MANY_TEMPS, cx.location(), message);
    }
    let element = cx.types.innermost(ty).0;
    let width = match element.numeric() {
        Some(numeric) => u32::from(numeric.shape.columns()) * numeric.scalar.size(),
        None => row_layout(element).size(cx.types),
    };
    Ok((rows, (width.min(REGISTER) / 4) as u8))
}

/// The table that holds a constant expression.
pub fn table(cx: &mut Context<'_>, constant: ExpressionId) -> Result<MemoryArray> {
    if let Some(&table) = cx.variables.tables.get(&constant) {
        return Ok(table);
    }
    let (ty, components) = (cx.program.type_of(constant), cx.program.constant(constant).unwrap_or_default());
    let (rows, columns) = shape(cx, ty)?;
    let mut cells = vec![0; rows as usize * usize::from(columns)];
    let mut component = 0;
    cx.types.for_each_component(ty, &mut |scalar| {
        let offset = row_layout(ty).component_offset(cx.types, component);
        let at = (offset / REGISTER * u32::from(columns) + offset % REGISTER / 4) as usize;
        let bits = operators::constant_bits(ir_type(scalar), components[component as usize]);
        match ir_type(scalar) {
            Type::Object => {}
            Type::Double => cells[at..at + 2].copy_from_slice(&[bits as u32, (bits >> 32) as u32]),
            _ => cells[at] = bits as u32,
        }
        component += 1;
    });
    let table = MemoryArray { id: intern_table(&mut cx.builder, cells.into(), columns), first: 0, ty };
    cx.variables.tables.insert(constant, table);
    Ok(table)
}

pub fn intern_table(builder: &mut Builder, cells: Rc<[u32]>, columns: u8) -> ArrayId {
    /// How many of the latest arrays are compared, which makes the cost a constant.
    const REACH: usize = 32;
    let is_same = |array: &Array| array.columns == columns && array.table.as_ref() == Some(&cells);
    let same = builder.storage.arrays.enumerate().rev().take(REACH).find(|(_, array)| is_same(array)).map(|(id, _)| id);
    let (rows, location) = (cells.len() as u32 / u32::from(columns), builder.origin.location);
    same.unwrap_or_else(|| builder.storage_mut().arrays.push(Array { rows, columns, table: Some(cells), location }))
}
