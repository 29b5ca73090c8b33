//! Types: their ids, their table, and the rules by which they convert.

pub(crate) mod conversion;
mod id;
mod name;
mod object;
mod structure;
mod table;

pub use hlslc_syntax::ast::{Majority, ScalarType, Shape};

pub use self::id::{Numeric, StructId, TypeId};
pub use self::object::{EffectObject, Normalization, Object, ObjectKind, Permission, StreamKind};
pub use self::structure::{Field, Packed, Semantic, Struct};
pub use self::table::{Array, ArrayRole, Contents, Reshape, TypeKind, Types};
