//! Makes typed nodes out of typed nodes: converts operands, folds constants, and reports what does not fit. Nothing
//! here reads the syntax tree or looks a name up.

pub mod access;
mod atomic;
pub mod bit_fields;
mod body;
mod buffers;
mod builder;
mod call;
pub mod composite;
pub mod conversion;
mod doubts;
mod flow;
pub mod invoke;
mod items;
mod laziness;
pub mod lvalue;
pub mod operator;
pub mod raw;
pub mod ray;
pub mod search;
pub mod state_value;
mod writes;

pub use self::body::{Body, Frame, OpenState};
pub use self::buffers::OpenBuffers;
pub use self::builder::Builder;
pub use self::call::Call;
pub use self::flow::Flow;
pub use self::items::Items;
pub use self::operator::{Chain, Operation};
pub use self::writes::{LoopPart, Writes};
