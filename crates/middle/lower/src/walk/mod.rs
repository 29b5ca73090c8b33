//! The walk over the typed tree.

pub mod body;
pub mod breakless;
pub mod builtins;
pub mod call;
pub mod expression;
pub mod instances;
pub mod locate;
pub mod loops;
pub mod statement;
pub mod unrolling;
pub mod walker;
