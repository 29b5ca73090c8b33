//! Which function, intrinsic or method a call means, and with what types.

pub mod function;
pub mod intrinsic;
pub mod method;
