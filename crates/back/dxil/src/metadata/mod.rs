//! A description as the named metadata of a module, and back.

mod read;
mod read_types;
mod tags;
mod tuple;
mod write;
mod write_types;

use hlslc_bitcode::FunctionId;

pub use self::read::read;
pub use self::read_types::without_arrays;
pub use self::write::{Detail, Writer};
pub use self::write_types::{Variable, add_variables, annotate_payloads, matrix_type, scalar};

/// The functions that the pipeline calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entries {
    pub main: FunctionId,
    /// That of a hull shader.
    pub patch_constants: Option<FunctionId>,
}
