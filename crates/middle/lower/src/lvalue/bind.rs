//! Brings variables into scope, and finds them.

use hlslc_ir::{Array, Builder, Op, Shared, Slot, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{Modifiers, Storage, VariableId};
use hlslc_sema::types::{TypeId, TypeKind};

use super::read::read;
use super::root::{Local, Lvalue, Memory, Root};
use super::variables::{Home, MemoryArray, Store, Variables, shape};
use super::write::write;
use crate::emit::{Emitter, Values};
use crate::error::{Result, ensure, message};

/// What a variable starts as.
#[derive(Clone)]
pub enum Initial {
    Unset,
    Values(Values),
    Alias(Lvalue),
}

/// Sets up all that outlives the entry point: arrays in memory, uniforms that are written, and statics, as zeros.
pub fn declare_globals(store: &mut Store, code: &mut Emitter<'_>) -> Result<()> {
    for part in code.needs.arrays.clone() {
        let location = code.program[part.variable].location;
        let (rows, columns) = shape(code, part.ty)?;
        let id = code.builder.storage_mut().arrays.push(Array { rows, columns, table: None, location });
        store.variables.arrays.insert((part.variable, part.first), MemoryArray { id, first: part.first, ty: part.ty });
    }
    for (id, variable) in code.program.variables.enumerate() {
        if variable.is_written && matches!(variable.storage, Storage::Uniform { .. } | Storage::Resource) {
            let declared = Lvalue::uniform(code, id);
            let values = read(store, code, &declared)?;
            bind(store, code, id, Initial::Values(values))?;
        }
    }
    let program = code.program;
    for id in code.needs.unshared.clone() {
        bind(store, code, id, Initial::Unset)?;
    }
    for id in code.needs.instances.clone() {
        if matches!(program[id].storage, Storage::Local | Storage::Parameter) {
            bind(store, code, id, Initial::Unset)?;
            store.variables.lasting.insert(id);
        }
    }
    // An initializer may call a function that reads a later static.
    for &id in program.statics.iter().filter(|&&id| program.constant_value(id).is_none()) {
        let values = code.filled(code.program[id].ty, Builder::zero_of)?;
        let is_filled_later = store.variables.has_arrays(id) && code.program[id].initializer.is_some();
        bind(store, code, id, if is_filled_later { Initial::Unset } else { Initial::Values(values) })?;
    }
    Ok(())
}

pub fn initial_from(store: &mut Store, code: &mut Emitter<'_>, id: VariableId, lvalue: Lvalue) -> Result<Initial> {
    /// Smaller elements of a buffer are loaded where the source copies them.
    const LARGE: u32 = 64;
    let is_unchanging = match lvalue.root {
        Root::Slots(local) => local.variable.is_some_and(|source| !code.program[source].is_written),
        Root::Constant(_) | Root::Uniform(_) | Root::Input { .. } => true,
        Root::Memory(memory) => {
            let is_payload = code[memory.object].op == Op::Shared;
            !memory.is_writable && (is_payload || code.types.components(lvalue.ty) > LARGE)
        }
        Root::Texel(_) | Root::Mesh { .. } | Root::Parts(_) | Root::OutOfRange { .. } | Root::Overrun => false,
    };
    let declared = &code.program[id];
    if is_unchanging && !declared.is_written && !declared.modifiers.intersects(Modifiers::PRECISE | Modifiers::OUT) {
        return Ok(Initial::Alias(lvalue));
    }
    read(store, code, &lvalue).map(Initial::Values)
}

/// Brings a variable into scope.
pub fn bind(store: &mut Store, code: &mut Emitter<'_>, id: VariableId, initial: Initial) -> Result<()> {
    let values = match initial {
        Initial::Alias(lvalue) => {
            store.variables.homes[id] = Home::Alias(store.variables.aliases.len());
            store.variables.aliases.push(lvalue);
            return Ok(());
        }
        Initial::Values(values) => Some(values),
        Initial::Unset => None,
    };
    let ty = code.program[id].ty;
    let values = if matches!(store.variables.homes[id], Home::Slots(_)) && store.variables.lasting.contains(&id) {
        // It has had its slots from the start.
        values.map_or_else(|| code.filled(ty, Builder::undefined), Ok)?
    } else {
        let has_arrays = store.variables.has_arrays(id);
        store.variables.homes[id] = Home::Slots(Local { first: code.slots.top(), ty, variable: Some(id), has_arrays });
        let is_written_later = has_arrays || code.checked.entry.mentions_precise;
        match values {
            None => return allocate_unset(code, ty).map(drop),
            Some(values) if is_written_later => allocate_unset(code, ty).map(|_| values)?,
            Some(values) => {
                allocate(code, ty, &values);
                return Ok(());
            }
        }
    };
    let own = variable_lvalue(&mut store.variables, code, id)?;
    write(store, code, &own, &values)
}

pub fn allocate_unset(code: &mut Emitter<'_>, ty: TypeId) -> Result<Slot> {
    let (first, unset) = (code.slots.top(), code.filled(ty, Builder::undefined)?);
    allocate(code, ty, &unset);
    Ok(first)
}

/// Makes slots for each vector and each row of a matrix apart.
fn allocate(code: &mut Emitter<'_>, ty: TypeId, values: &[Value]) {
    match code.types.kind(ty) {
        _ if values.is_empty() => {}
        TypeKind::Numeric(numeric) => {
            values.chunks(numeric.shape.columns().into()).for_each(|row| _ = code.slots.allocate(row.iter().copied()));
        }
        TypeKind::Array(array) => {
            let each = code.types.components(array.element) as usize;
            values.chunks(each).for_each(|element| allocate(code, array.element, element));
        }
        TypeKind::Struct(_) => {
            for field in code.types.fields(ty) {
                let own = &values[field.first_component as usize..][..code.types.components(field.ty) as usize];
                allocate(code, field.ty, own);
            }
        }
        _ => _ = code.slots.allocate(values.iter().copied()),
    }
}

#[inline]
pub fn variable_lvalue(variables: &mut Variables, code: &mut Emitter<'_>, id: VariableId) -> Result<Lvalue> {
    let variable = &code.program[id];
    match variables.homes[id] {
        Home::Slots(local) => {
            let is_precise = variable.modifiers.contains(Modifiers::PRECISE);
            Ok(Lvalue { is_precise, ..Lvalue::new(Root::Slots(local), variable.ty) })
        }
        Home::Alias(index) => Ok(variables.aliases[index].clone()),
        Home::Shared(object) => Ok(shared_lvalue(code, id, object)),
        Home::Elsewhere => match (variable.storage, variable.initializer) {
            (Storage::GroupShared, _) => declare_shared(variables, code, id),
            (Storage::Uniform { .. } | Storage::Resource, _) => Ok(Lvalue::uniform(code, id)),
            (_, Some(initializer)) if code.program.constant_value(id).is_some() => {
                Ok(Lvalue::new(Root::Constant(initializer), variable.ty))
            }
            _ => unreachable!("a variable is declared before it is used"),
        },
    }
}

/// An array is structured memory of its outermost elements, and anything else is raw memory.
fn shared_lvalue(code: &Emitter<'_>, id: VariableId, object: Value) -> Lvalue {
    let variable = &code.program[id];
    let (ty, element) = match code.types.array(variable.ty) {
        Some(array) => (array.element, None),
        None => (variable.ty, Some(code.zero())),
    };
    let layout = Layout { ty, majority: variable.majority, packing: Packing::Tight };
    Lvalue::new(Root::Memory(Memory { object, element, layout, is_writable: true }), variable.ty)
}

fn declare_shared(variables: &mut Variables, code: &mut Emitter<'_>, id: VariableId) -> Result<Lvalue> {
    let (variable, profile) = (&code.program[id], code.target.profile);
    if !profile.has_groups() {
        code.needs.unshare(id);
        return Ok(Lvalue::new(Root::Overrun, variable.ty));
    }
    let bytes = Layout { ty: variable.ty, majority: variable.majority, packing: Packing::Tight }.size(code.types);
    let most = code.target.most_shared_bytes;
    variables.shared_bytes = variables.shared_bytes.saturating_add(bytes);
    ensure!(variables.shared_bytes <= most, message::too_much_shared_memory(variable.location, most, profile));
    let (stride, elements) = match code.types.array(variable.ty) {
        Some(array) => (bytes / array.length.max(1), array.length),
        None => (0, bytes.div_ceil(4)),
    };
    let element = code.types.array(variable.ty).map_or(variable.ty, |array| array.element);
    let is_typed = code.target.has_widths() && code.types.has_numbers(element);
    let ty = if is_typed { Some(code.describe(element, variable.majority)) } else { None };
    let shared = code.builder.storage_mut().shared.push(Shared {
        stride,
        elements,
        ty,
        location: variable.location,
        ordinal: variable.ordinal,
    });
    let object = code.builder.shared(shared);
    variables.homes[id] = Home::Shared(object);
    Ok(shared_lvalue(code, id, object))
}
