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
use hlslc_target::Model;
pub use resource::{InputElement, Resource, Sampler, Shape, Slot, Texture};
pub use section::{Capability, Code, Content, Requirements, Section, Shader, Target};
use std::path::Path;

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

    /// Lets the shaders of Shader Model 6 include the files beside the script, which has this path.
    #[must_use]
    pub fn at(mut self, path: &Path) -> Self {
        for section in &mut self.sections {
            if let (Content::Require(requirements), Some(folder)) = (&mut section.content, path.parent()) {
                requirements.flags.push(format!("-I{}", Path::new(".").join(folder).display()));
            }
        }
        self
    }

    /// The line of each `[test]` section.
    pub fn test_lines(&self) -> Vec<usize> {
        self.sections.iter().filter(|section| section.is_test()).map(|test| test.line).collect()
    }

    /// Whether a `[require]` section asks for Shader Model 6.
    pub fn asks_for_model_6(&self) -> bool {
        let asks = |it: &Section| matches!(&it.content, Content::Require(it) if it.least_model >= Some(Model::V6_0));
        self.sections.iter().any(asks)
    }
}
