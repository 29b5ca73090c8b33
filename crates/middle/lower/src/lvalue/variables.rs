//! What the roots of lvalues stand for while one body is walked, and where each variable lives while it is in scope.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_base::scalar::half_to_float;
use hlslc_ir::{Array, ArrayId, Builder, Slot, Type, Value};
use hlslc_sema::layout::{Layout, REGISTER};
use hlslc_sema::tree::{ExpressionId, Program, VariableId};
use hlslc_sema::types::{Contents, TypeId, Types};
use rustc_hash::FxHashMap;

use super::linkage::Linkage;
use super::overrun::GuardedTrip;
use super::root::{Local, Lvalue, Root, row_layout};
use crate::emit::{Emitter, ir_type, operators};
use crate::entry::Ports;
use crate::error::{Result, ensure, message};
use crate::plan::Indexings;

pub struct Store {
    pub variables: Variables,
    pub ports: Ports,
    pub linkage: Linkage,
    /// The parts of each constructor that is stored to.
    pub constructed: Vec<Vec<Lvalue>>,
    /// The innermost trip that is being unrolled with nothing yet to say how many there can be.
    pub trip: Option<GuardedTrip>,
    pub indexings: Indexings,
}

impl Store {
    pub fn new(program: &Program, ports: Ports, linkage: Linkage) -> Self {
        let variables = Variables::new(program.variables.len());
        Self { variables, ports, linkage, constructed: Vec::new(), trip: None, indexings: Indexings::default() }
    }
}

#[derive(Clone, Copy)]
pub enum Home {
    /// A constant, a uniform, a resource, or a variable that is not met yet.
    Elsewhere,
    Slots(Local),
    /// `this`, or a variable that is never written and so stands for the unchanging lvalue that it was copied from.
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

#[derive(Default)]
pub struct Variables {
    pub homes: IdVec<VariableId, Home>,
    /// A stack, as the slots are.
    pub aliases: Vec<Lvalue>,
    /// Every inlining of a function shares these, as no two are active at once.
    pub(super) arrays: BTreeMap<(VariableId, u32), MemoryArray>,
    tables: FxHashMap<ExpressionId, MemoryArray>,
    /// The locals that have their slots from the start, for the sake of an interface.
    pub(super) lasting: BTreeSet<VariableId>,
    pub(super) shared_bytes: u32,
}

impl Variables {
    pub fn new(count: usize) -> Self {
        Self { homes: IdVec::filled(count, Home::Elsewhere), ..Self::default() }
    }

    /// The array in memory that holds a component of a variable.
    #[inline]
    pub fn array_at(&self, types: &Types, local: Local, component: u32) -> Option<MemoryArray> {
        let Local { variable: Some(variable), has_arrays: true, .. } = local else { return None };
        let (_, &array) = self.arrays.range((variable, 0)..=(variable, component)).next_back()?;
        if component < array.first + types.components(array.ty) { Some(array) } else { None }
    }

    /// The same, but for an object, which stays in its slot.
    #[inline]
    pub(super) fn cell_at(&self, types: &Types, local: Local, component: u32) -> Option<MemoryArray> {
        let array = self.array_at(types, local, component)?;
        if types.has_objects(local.ty) && types.component_scalar(local.ty, component).is_none() {
            None
        } else {
            Some(array)
        }
    }

    pub(super) fn has_arrays(&self, variable: VariableId) -> bool {
        !self.arrays.is_empty() && self.arrays.range((variable, 0)..=(variable, u32::MAX)).next().is_some()
    }

    /// The slots of some variables that a loop can change, each once.
    pub fn slots<'a>(&self, code: &Emitter<'_>, ids: impl IntoIterator<Item = &'a VariableId>) -> Vec<Slot> {
        let mut slots = Vec::new();
        for &id in ids {
            let (local, components) = match self.homes[id] {
                Home::Slots(local) => (local, 0..code.types.components(local.ty)),
                Home::Alias(index) => match self.aliases[index] {
                    Lvalue { root: Root::Slots(local), start, ty, ref terms, .. } if terms.is_empty() => {
                        (local, start..start + code.types.components(ty))
                    }
                    Lvalue { root: Root::Slots(local), .. } => (local, 0..code.types.components(local.ty)),
                    _ => continue,
                },
                _ => continue,
            };
            // Appending counts as a write, but a stream stays the one that it is.
            if code.types.contents(local.ty).contains(Contents::STREAMS) {
                continue;
            }
            let in_use = |&component: &u32| self.cell_at(code.types, local, component).is_none();
            slots.extend(components.filter(in_use).map(|component| local.first.plus(component as usize)));
        }
        slots.sort();
        slots.dedup();
        slots
    }

    /// The table that holds a constant expression.
    pub fn table(&mut self, code: &mut Emitter<'_>, constant: ExpressionId) -> Result<MemoryArray> {
        if let Some(&table) = self.tables.get(&constant) {
            return Ok(table);
        }
        let (ty, components) = (code.program.type_of(constant), code.program.constant(constant).unwrap_or_default());
        let (rows, columns) = shape(code, ty)?;
        let mut cells = vec![0; rows as usize * usize::from(columns)];
        let mut component = 0;
        code.types.for_each_component(ty, &mut |scalar| {
            let offset = row_layout(code.types, ty).component_offset(code.types, component);
            let at = (offset / REGISTER * u32::from(columns) + offset % REGISTER / 4) as usize;
            let bits = operators::constant_bits(ir_type(scalar), components[component as usize]);
            match ir_type(scalar) {
                Type::Object => {}
                Type::Double | Type::Int64 => cells[at..at + 2].copy_from_slice(&[bits as u32, (bits >> 32) as u32]),
                Type::Half => cells[at] = half_to_float(bits as u32).to_bits(),
                _ => cells[at] = bits as u32,
            }
            component += 1;
        });
        let table = MemoryArray { id: intern_table(&mut code.builder, cells.into(), columns), first: 0, ty };
        self.tables.insert(constant, table);
        Ok(table)
    }
}

/// The rows and columns that hold a value of `ty`.
pub fn shape(code: &Emitter<'_>, ty: TypeId) -> Result<(u32, u8)> {
    let rows = row_layout(code.types, ty).size(code.types).div_ceil(REGISTER);
    let most = code.target.most_array_rows;
    ensure!(rows <= most, message::array_too_large(code.location(), rows, most));
    let element = code.types.innermost(ty).0;
    let width = match element.numeric() {
        Some(numeric) => u32::from(numeric.shape.columns()) * numeric.scalar.size().max(4),
        None => Layout { ty: element, ..row_layout(code.types, ty) }.size(code.types),
    };
    Ok((rows, (width.min(REGISTER) / 4) as u8))
}

pub fn intern_table(builder: &mut Builder, cells: Rc<[u32]>, columns: u8) -> ArrayId {
    /// How many of the latest arrays are compared, which makes the cost a constant.
    const REACH: usize = 32;
    let is_same = |array: &Array| array.columns == columns && array.table.as_ref() == Some(&cells);
    let same = builder.storage.arrays.enumerate().rev().take(REACH).find(|(_, array)| is_same(array)).map(|(id, _)| id);
    let (rows, location) = (cells.len() as u32 / u32::from(columns), builder.origin.location);
    same.unwrap_or_else(|| builder.storage_mut().arrays.push(Array { rows, columns, table: Some(cells), location }))
}
