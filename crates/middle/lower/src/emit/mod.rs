//! Emits code for values that are already evaluated.

mod attempt;
mod emitter;
mod floats_only;
mod lanes;
pub mod operators;
mod resources;
mod texels;
mod values;
mod words;

pub use attempt::Attempt;
pub use emitter::Emitter;
pub use floats_only::check_conversion;
pub use lanes::{Lanes, transposed};
pub use operators::{by_kind, constant_component, convert, convert_component, float_remainder};
pub use texels::{access, read_texel, with_marks};
pub use values::{Values, ir_type, is_unset, may_be_negative, scalar_of};
pub use words::{exported, from_words, to_words};
