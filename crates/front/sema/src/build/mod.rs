//! Makes typed nodes out of typed nodes: converts operands, folds constants, and reports what does not fit. Nothing
//! here reads the syntax tree or looks a name up.

pub mod access;
pub mod body;
pub mod buffers;
pub mod builder;
pub mod composite;
pub mod conversion;
pub mod flow;
pub mod intrinsic;
pub mod invoke;
pub mod items;
pub mod lvalue;
pub mod method;
pub mod operator;
pub mod select;
pub mod state_value;
pub mod uniforms;
pub mod writes;
