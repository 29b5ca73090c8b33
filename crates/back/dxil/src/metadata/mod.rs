//! A description as the named metadata of a module, and back.

mod globals;
mod read;
mod read_library;
mod read_types;
mod tags;
mod tuple;
mod write;
mod write_types;

pub use self::globals::{Entries, Globals, Variable};
pub use self::read::read;
pub use self::read_library::{Contents, Defined};
pub use self::read_types::without_arrays;
pub use self::tags::field::MATRIX_TYPE;
pub use self::write::{Detail, Writer};
pub use self::write_types::{add_variables, annotate_payloads, matrix_type, scalar};
