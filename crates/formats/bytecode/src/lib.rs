//! Direct3D shader bytecode: reading, writing and listing.

mod bytes;
mod compile_flags;
pub mod d3d9;
pub mod dxbc;
mod lanes;
mod list;
pub mod parts;

pub use bytes::{Cursor, ReadError, Result, present, require};
pub use compile_flags::CompileFlags;
pub use lanes::{Lane, Swizzle, WriteMask};
pub use list::{Listing, Style, list};
