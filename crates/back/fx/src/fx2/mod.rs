//! The format of `fx_2_0`: a pool of names, types and values, then the records, and last the contents of the objects.
//!
//! An object's value is just its number. The contents of parameters' objects follow by number, and what a state refers
//! to follows by the state's place in its pass or sampler.

mod read;
mod write;

pub use self::read::read;
pub use self::write::write;
use crate::types::{NumberType, Shape};

const VERSION: u32 = 0xfeff_0901;
const SHARED: u32 = 1;
/// The index that a state has inside a sampler.
const IN_SAMPLER: u32 = 0x100;
/// In place of a technique for a sampler's state, and of an element for a pass's.
const NOT_APPLICABLE: u32 = u32::MAX;

/// What holds a list of states.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Pass { technique: u32, pass: u32 },
    Sampler { parameter: u32, element: u32 },
}

impl Holder {
    fn words(self) -> [u32; 3] {
        match self {
            Self::Pass { technique, pass } => [technique, pass, NOT_APPLICABLE],
            Self::Sampler { parameter, element } => [NOT_APPLICABLE, parameter, element],
        }
    }

    fn from_words(words: [u32; 3]) -> Self {
        match words {
            [NOT_APPLICABLE, parameter, NOT_APPLICABLE] => Self::Sampler { parameter, element: 0 },
            [NOT_APPLICABLE, parameter, element] => Self::Sampler { parameter, element },
            [technique, pass, _] => Self::Pass { technique, pass },
        }
    }

    fn is_sampler(self) -> bool {
        matches!(self, Self::Sampler { .. })
    }
}

const SCALARS: [(NumberType, u32); 4] =
    [(NumberType::Bool, 1), (NumberType::Int, 2), (NumberType::Uint, 2), (NumberType::Float, 3)];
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
