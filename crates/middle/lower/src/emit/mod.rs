//! Emits code for values that are already evaluated.

mod emitter;
mod floats_only;
pub mod operators;
mod resources;
mod values;
mod vector;
mod words;

pub use emitter::{Emitter, Unrolled};
pub use floats_only::check_conversion;
pub use operators::{by_kind, constant_component, convert, convert_component, float_remainder};
pub use values::{Values, ir_type, is_unset, may_be_negative, scalar_of, shape_of};
pub use vector::{Vector, lanewise, transposed};
pub use words::{Wide, access, exported, from_words, read_texel, texel_data, to_words, widened, with_marks};
