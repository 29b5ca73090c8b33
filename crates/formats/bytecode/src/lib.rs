//! The token formats of shader models 1 to 5: reading, writing and listing.

mod compile_flags;
pub mod d3d9;
pub mod dxbc;
mod list;
mod strip;

pub use compile_flags::CompileFlags;
pub use hlslc_base::lanes::{Lane, Swizzle, WriteMask};
pub use hlslc_container::{ReadError, Result, present, require};
pub use list::{Listing, Style, list};
pub use strip::strip;
