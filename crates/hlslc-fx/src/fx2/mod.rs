//! The format of `fx_2_0`: a pool of names, types and values, then the records, and last the contents of the objects.
//!
//! An object's value is just its number. The contents of parameters' objects follow by number, and what a state refers
//! to follows by the state's place in its pass or sampler.

mod read;
mod write;

pub use self::read::read;
pub use self::write::write;
use crate::model::{Scalar, Shape};

const VERSION: u32 = 0xfeff_0901;
const SHARED: u32 = 1;
/// The index that a state has inside a sampler.
const IN_SAMPLER: u32 = 0x100;
/// In place of a technique for a sampler's state, and of an element for a pass's.
const NOT_APPLICABLE: u32 = u32::MAX;

const SCALARS: [(Scalar, u32); 4] = [(Scalar::Bool, 1), (Scalar::Int, 2), (Scalar::Uint, 2), (Scalar::Float, 3)];
/// By their class numbers.
const SHAPES: [Shape; 4] = [Shape::Scalar, Shape::Vector, Shape::RowMajor, Shape::ColumnMajor];
const OBJECT_CLASS: u32 = 4;
const STRUCT_CLASS: u32 = 5;

/// What a state's contents are.
mod usage {
    /// A shader, or a preshader.
    pub const CODE: u32 = 0;
    pub const NAME: u32 = 1;
    /// An array's name and a preshader for the index.
    pub const ELEMENT: u32 = 2;
}
