//! The token formats of shader models 1 to 5: reading, writing and listing.

mod any;
mod bits;
mod compile_flags;
pub mod d3d9;
pub mod dxbc;
mod style;

pub use any::{is_effect, list, strip};
pub use compile_flags::CompileFlags;
pub use hlslc_base::lanes::{Lane, Swizzle, WriteMask};
pub use hlslc_container::{ReadError, Result, present, require};
pub use style::{Listing, Style};
