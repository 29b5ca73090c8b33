//! Lvalues and the variables that they are parts of. [`root`] says what one is.

pub mod address;
pub mod bind;
pub mod choose;
pub mod index;
pub mod linkage;
pub mod overrun;
pub mod read;
pub mod root;
pub mod store;
pub mod uniforms;
pub mod variables;
pub mod write;
