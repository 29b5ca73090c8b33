//! What the numbers of a file stand for.

use hlslc_base::Symbol;
use hlslc_container::{ReadError, Result, present, require};
use rustc_hash::FxHashMap;

use crate::attribute::AttributesId;
use crate::instruction::{Alignment, ValueId};
use crate::types::TypeId;

/// How deeply types may nest, and constants too. So a walk over one may recurse.
pub const NESTING: u16 = 512;

#[derive(Default)]
pub struct Tables {
    pub types: Vec<TypeId>,
    pub values: Vec<ValueId>,
    /// How deeply each constant that has operands nests.
    pub depths: FxHashMap<ValueId, u16>,
    pub attributes: Vec<Option<AttributesId>>,
    pub kinds: FxHashMap<u64, Symbol>,
}

pub fn entry<T: Copy>(table: &[T], number: u64, fault: &'static str) -> Result<T> {
    present(usize::try_from(number).ok().and_then(|index| table.get(index).copied()), fault)
}

impl Tables {
    pub fn ty(&self, number: u64) -> Result<TypeId> {
        entry(&self.types, number, "it uses a type that it has not defined")
    }

    pub fn value(&self, number: u64) -> Result<ValueId> {
        entry(&self.values, number, "it uses a value that it has not defined")
    }

    pub fn attributes(&self, number: u64) -> Result<Option<AttributesId>> {
        number.checked_sub(1).map_or(Ok(None), |index| entry(&self.attributes, index, "it lacks a list of attributes"))
    }
}

pub fn unknown(what: &'static str, number: u64) -> ReadError {
    ReadError::Unknown { what, number: number as u32 }
}

pub fn narrow<T: TryFrom<u64>>(field: u64) -> Result<T> {
    present(T::try_from(field).ok(), "a number of its bitcode is too large")
}

pub fn alignment(field: u64) -> Result<Alignment> {
    require(field <= 30, "an alignment is too large")?;
    Ok(Alignment(field as u8))
}

/// The first of some operators that has this code.
pub fn operator<'a, T: Copy + 'a>(all: impl IntoIterator<Item = &'a T>, code: fn(T) -> u64, field: u64) -> Result<T> {
    all.into_iter().copied().find(|&op| code(op) == field).ok_or(unknown("operator", field))
}
