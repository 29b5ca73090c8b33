//! What passes ask about a function. Nothing here changes one.

pub mod races;
pub mod static_flow;
pub mod uniformity;
