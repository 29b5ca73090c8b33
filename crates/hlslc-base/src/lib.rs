//! What every stage of hlslc shares: typed ids, sources and diagnostics, profiles, Direct3D's scalar arithmetic, and
//! the description of a shader's interface. Nothing here knows HLSL.

pub mod capabilities;
pub mod diagnostic;
pub mod id;
pub mod interface;
pub mod intern;
pub mod limits;
pub mod profile;
pub mod scalar;
pub mod source;
pub mod work;
