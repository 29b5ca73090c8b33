//! What more than one stage asks about a function.

mod liveness;
mod range;
mod usage;

pub use liveness::{Liveness, check_carries};
pub use range::Range;
pub use usage::{find_usage, touched_rows};
