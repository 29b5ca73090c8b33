//! What more than one stage asks about a function.

mod carries;
mod counters;
mod liveness;
mod range;
mod usage;

pub use carries::check_carries;
pub use liveness::Liveness;
pub use range::Range;
pub use usage::{find_usage, touched_rows};
