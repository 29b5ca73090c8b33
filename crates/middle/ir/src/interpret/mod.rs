//! Runs a function with Direct3D's arithmetic. It is the oracle for the optimiser, so it uses none of the compiler's
//! arithmetic or analyses.
//!
//! Each four invocations in a row are a quad, in reading order, and all together are a thread group. They take turns:
//! each runs alone until it ends or must meet the others, at a barrier, a derivative or a wave operation. That is one
//! of the schedules that Direct3D allows, and the one in which the order of a thread's own instructions cannot decide a race.

mod arithmetic;
mod environment;
mod link;
mod machine;
mod mesh;
mod plan;
mod search;
mod state;
#[cfg(test)]
mod tests;
mod wave;

pub use environment::{Callout, Environment, Event, Handle, Inexact, MeshWord, Request, Schedule, Word};
pub use machine::{OutOfFuel, interpret, is_coarse};
