//! The optimiser: a fixed list of passes, each of which reads one function and builds another.
//!
//! Folding, value numbering and store forwarding happen in the builder, and dead code is never copied, so every pass
//! does those too. A pass first makes a plan, and is skipped if the plan is empty.
//!
//! It knows no target by name. What an output can do is in its [`Target`](hlslc_target::Target), and what it lacks its
//! own [`Step`]s take out afterwards, by the same [`Rebuilder`].

mod analysis;
mod check;
mod pass;
mod rebuild;
mod run;
mod subject;

pub use analysis::static_flow::{Counted, Trips, bool_register, bool_uniform};
pub use check::{Finding, unrollable};
pub use pass::phases::split_into_phases;
pub use rebuild::{Rebuilder, Rewrite};
pub use run::{PASSES, Pass, Step, optimise, optimise_and_legalise};
pub use subject::{Options, Subject};
