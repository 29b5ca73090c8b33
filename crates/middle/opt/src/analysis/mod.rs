//! What passes ask about a function. Nothing here changes one.

pub mod static_flow;
pub mod uniformity;
