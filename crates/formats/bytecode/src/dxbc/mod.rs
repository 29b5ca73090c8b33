//! The bytecode of shader models 4.0 to 5.1.
//!
//! To write a shader: emit its code into a [`ProgramWriter`], call [`Declarer::declare`], then [`assemble`]. To read
//! one: [`Shader::read`], whose `Display` is the listing.

mod assemble;
mod bound;
mod classes;
mod declare;
mod features;
mod library;
mod listing;
mod program;
mod prototype;
mod reflection;
mod shader;
mod statistics;
#[cfg(test)]
mod tests;

pub use assemble::{Metadata, assemble};
pub use classes::{ClassInstance, Classes, SlotRange};
pub use declare::{Declarer, PhaseUsage, register_file};
pub use features::Features;
pub use library::{Library, LibraryFunction, assemble_library};
pub(crate) use listing::list;
pub use listing::type_name;
pub use program::*;
pub use prototype::parameter_record;
pub use reflection::{
    BindingDefinition, BufferDefinition, BufferKind, Reflection, binding_record, numbered_scalar, scalar_number,
};
pub use shader::Shader;
pub use statistics::{Statistic, Statistics};
