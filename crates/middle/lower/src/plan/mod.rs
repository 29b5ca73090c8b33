//! What the attempts spend and learn, and what decides whether a loop unrolls. Nothing here emits code.

mod budget;
mod indexed_loops;
mod needs;
mod sites;
mod weight;

pub use budget::Budget;
pub use indexed_loops::{Indexings, Rolled, Way};
pub use needs::{ArrayPart, Constancy, Needs, Unrolling};
pub use sites::{Path, Step};
pub use weight::{DECIDED_DEPTH, LOOP_WEIGHT, Lookahead, MOST_DEPTH, Weigher, decided_branches};
