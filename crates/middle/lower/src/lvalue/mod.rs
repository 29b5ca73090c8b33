//! Lvalues and the variables that they are parts of. [`root`] says what one is.

mod address;
mod bind;
mod choose;
mod index;
pub mod linkage;
pub mod overrun;
mod read;
mod root;
mod variables;
mod write;

pub use address::byte_offset;
pub use bind::{Initial, allocate_unset, bind, declare_globals, initial_from, variable_lvalue};
pub use index::{apply_index, temporary};
pub use linkage::Linkage;
pub use overrun::{GuardedTrip, Overruns};
pub use read::read;
pub use root::{Local, Lvalue, Memory, Root, Texel, This, Uniform};
pub use variables::{Home, Store};
pub use write::write;
