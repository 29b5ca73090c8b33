//! What every stage of hlslc shares: typed ids, names, sources, limits and scalar arithmetic. Nothing here knows HLSL.

pub mod id;
pub mod intern;
pub mod lanes;
pub mod limits;
pub mod scalar;
pub mod source;
pub mod work;

pub use self::id::{IdVec, List, Pool};
pub use self::intern::{Interner, Symbol};
pub use self::source::{Location, Ordinal, SourceMap, Span};
