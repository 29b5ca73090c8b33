//! A `.shader_test` file as data.

mod command;
mod condition;
mod format;
mod parse;
mod resource;
mod section;
mod words;

pub use command::{Action, CONSTANT_BUFFER_BYTES, Command, Number, Primitives, Probe};
pub use condition::Condition;
pub use format::{Channel, Format};
pub use resource::{InputElement, Resource, Sampler, Shape, Slot, Texture};
pub use section::{Capability, Code, Content, Requirements, Section, Shader, Target};

/// A parsed file.
#[derive(Debug)]
pub struct Script {
    pub(crate) sections: Vec<Section>,
}

impl Script {
    /// A section that is malformed fails the test that it is, or that comes next, and no other.
    pub fn parse(text: &str) -> Self {
        Self { sections: parse::sections(text) }
    }
}
