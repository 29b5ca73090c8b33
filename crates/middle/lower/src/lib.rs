//! The elaborator: from the typed tree to the IR, in one walk from the entry point.
//!
//! The walk is a partial evaluation. Variables are [slots](hlslc_ir::Slots) that hold values, so assignment emits
//! nothing; a constant condition walks one arm; every call is inlined; a loop is unrolled when that is asked for,
//! needed, or no larger. Resources are values like any other.
//!
//! It always ends. The call graph has no cycles, and each node visited costs fuel. Some needs show only in the middle
//! of the walk: this array must live in memory, that loop must unroll. They go into sets that only grow, and the walk
//! starts again, a bounded number of times.
//!
//! Each folder is a layer with a state of its own, and uses only those before it:
//!
//! | Folder | State | Job |
//! |---|---|---|
//! | `plan` | `Needs`, `Budget` | What attempts learn and spend, and which loops unroll |
//! | `emit` | `Emitter` | Operators, conversions and vector formulas on values, into one function |
//! | `entry` | `Ports` | The signatures |
//! | `lvalue` | `Store` | Variables, and reads and writes of their parts |
//! | `intrinsics` | | The built-in functions and methods, on evaluated arguments |
//! | `walk` | `Walker` | Expressions, statements and calls, which alone recurse |

mod elaborate;
mod emit;
mod entry;
mod error;
mod intrinsics;
mod lvalue;
mod options;
mod plan;
#[cfg(test)]
mod tests;
mod walk;

pub use elaborate::elaborate;
pub use options::{Checked, Options};
pub use plan::{Budget, Unrolling};
