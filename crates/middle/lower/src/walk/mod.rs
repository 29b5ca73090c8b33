//! The walk over the typed tree.

mod bit_field;
mod body;
mod branch_doubts;
mod breakless;
mod builtins;
mod call;
mod expression;
mod lazy;
mod link;
mod locate;
mod loops;
mod mesh;
mod search;
mod single_trip;
mod statement;
mod switch;
mod unrolling;
mod walker;

pub use body::bodies;
pub use walker::Walker;
