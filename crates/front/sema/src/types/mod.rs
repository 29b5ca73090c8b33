//! Types: their ids, their table, and the rules by which they convert.

pub(crate) mod conversion;
mod id;
mod structure;
mod table;

pub use hlslc_syntax::ast::{ArrayRole, EffectObject, Majority, ObjectKind, Permission, ScalarType, Shape, StreamKind};

pub use self::id::{Numeric, StructId, TypeId};
pub(crate) use self::structure::BitField;
pub use self::structure::{BitRange, Field, Packed, Semantic, Struct};
pub(crate) use self::table::Strictness;
pub use self::table::{Array, Contents, Normalization, Object, Reshape, TypeKind, Types};
