//! Buffers and resources in the terms of [`hlslc_interface`], as fxc's reflection data has them, or DXIL's.
//!
//! [`buffer`] and [`resources`] are cheap, and serve for every declaration. [`Layouts`] is not, and is needed only for
//! the buffers that a shader uses.

mod layout;
mod names;
mod resource;

pub(crate) use self::layout::numeric_type;
pub use self::layout::{Layouts, encoding, interface_type};
pub(crate) use self::names::{cxx_arguments, cxx_name};
pub use self::resource::{DeclaredResource, buffer, constant, object, resources};
