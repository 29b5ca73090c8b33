//! The messages of the checker.

mod cxx;
mod declarations;
mod entry_points;
mod expressions;
mod statements;
mod types;

pub use cxx::*;
pub use declarations::*;
pub use entry_points::*;
pub use expressions::*;
pub use statements::*;
pub use types::*;
