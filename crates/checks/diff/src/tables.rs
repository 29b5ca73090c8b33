//! Tells when an index leaves a constant table.
//!
//! Compilers pack all their tables into one array, each in its own way, and the bytecode does not say where one ends.
//! So a table is taken to start where a load adds its index, and to end where the next one in its column starts.
//!
//! DXIL has an array for each table. There an index may also leave a variable of a constant buffer.

use std::collections::BTreeSet;

use hlslc_interface::{Interface, REGISTER_BYTES};
use hlslc_ir::{Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The furthest that the indexes of a run have gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Nothing is indexed. The compiler may have made a table into choices, or into one value.
    #[default]
    Nowhere,
    Within,
    /// To the zeros at the end of a table, which may be padding.
    Padding,
    Beyond,
}

/// What a run has read from arrays by index.
#[derive(Default)]
pub struct Indexing {
    reach: Reach,
    words: FxHashSet<u32>,
}

impl Indexing {
    pub fn record(&mut self, reach: Reach, bits: u32) {
        if reach != Reach::Nowhere {
            self.reach = self.reach.max(reach);
            self.words.insert(bits);
        }
    }

    /// Whether two runs have read other words because the source's own index is out of range. It is not if either
    /// keeps within its tables.
    pub fn excuses(&self, other: &Self) -> bool {
        match (self.reach, other.reach) {
            (Reach::Within, _) | (_, Reach::Within) | (Reach::Padding, Reach::Padding) => false,
            _ => self.words != other.words,
        }
    }
}

/// The rows that one load may read.
struct Extent {
    start: u32,
    padding: u32,
    end: u32,
}

/// For each load of a function that is indexed at run time.
pub struct Tables(FxHashMap<Value, Extent>);

impl Tables {
    pub fn of(function: &Function) -> Self {
        let is_indexed = |&load: &Value| {
            matches!(function[load].op, Op::LoadTable | Op::LoadArray)
                && function.constant(function.operand(load, 0)).is_none()
        };
        let loads = || function.values().filter(is_indexed);
        let place = |load: Value| {
            (function[load].array(), function[load].column(), function.split_offset(function.operand(load, 0)).1)
        };
        let starts: BTreeSet<_> = loads().map(place).collect();
        let extent = |(id, column, start)| {
            let array: &hlslc_ir::Array = &function.storage.arrays[id];
            let Some(words) = &array.table else {
                return Extent { start: 0, padding: array.rows, end: array.rows };
            };
            let later = starts.range((id, column, start)..(id, column, array.rows.max(start))).nth(1);
            let end = later.map_or(array.rows, |next| next.2);
            let is_set = |&row: &u32| words[row as usize * usize::from(array.columns) + usize::from(column)] != 0;
            Extent { start, padding: (start..end).rfind(is_set).map_or(end, |last| last + 1), end }
        };
        Self(loads().map(|load| (load, extent(place(load)))).collect())
    }

    /// For DXIL. A uniform may lie in the variable where its load adds its index, or else anywhere in its buffer.
    pub fn of_variables(function: &Function, interface: &Interface) -> Self {
        let rows = |load: Value| match (function[load].op, function.operands(load)) {
            (Op::LoadTable | Op::LoadArray, _) => Some((0, function.storage.arrays[function[load].array()].rows)),
            (Op::Uniform, &[buffer, row]) if function.constant(row).is_none() => {
                let (buffer, first) = (function[buffer].resource(), function.split_offset(row).1);
                Some(match interface.variable_at(buffer, first.saturating_mul(REGISTER_BYTES)) {
                    Some(it) => {
                        (it.offset / REGISTER_BYTES, it.offset.saturating_add(it.size).div_ceil(REGISTER_BYTES))
                    }
                    None => (0, interface.resources[buffer].stated_registers),
                })
            }
            _ => None,
        };
        let extent = |load| rows(load).map(|(start, end)| (load, Extent { start, padding: end, end }));
        Self(function.values().filter_map(extent).collect())
    }

    pub fn reach(&self, load: Value, row: u32) -> Reach {
        match self.0.get(&load) {
            None => Reach::Nowhere,
            Some(extent) if !(extent.start..extent.end).contains(&row) => Reach::Beyond,
            Some(extent) if row >= extent.padding => Reach::Padding,
            Some(_) => Reach::Within,
        }
    }
}
