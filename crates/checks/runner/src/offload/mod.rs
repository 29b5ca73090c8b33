//! The `.test` files of the HLSL working group's offload test suite. Such a file has named parts, which are shaders and
//! descriptions of pipelines, and `RUN:` lines that compile the former, run the latter and check what that prints.

mod check;
mod commands;
mod conditions;
mod data;
mod description;
mod directive;
mod execute;
mod print;
mod ray_description;
mod rays;
mod resources;
mod results;
mod toolchain;

use self::commands::Shell;
use self::conditions::Conditions;
use self::directive::Directive;
pub use self::toolchain::Toolchain;
use crate::outcome::{Error, Failure, Outcome};
use crate::vulkan::Device;

/// A file, which counts as one test.
pub struct OffloadTest {
    text: String,
    directives: Vec<Directive>,
}

impl OffloadTest {
    pub fn new(text: String) -> Self {
        Self { directives: Directive::all(&text), text }
    }

    /// An error means that no device can be opened.
    pub fn run(&self, toolchain: Toolchain<'_>) -> Result<Outcome, Error> {
        let device = Device::open()?;
        if let Some(outcome) = Conditions::new(toolchain.api(), Some(&device)).rule_out(&self.directives) {
            return Ok(outcome);
        }
        let mut shell = Shell::new(&self.text, toolchain, &device);
        if let Some(reason) = shell.rule_out(&self.directives) {
            return Ok(Outcome::Excused(reason));
        }
        let outcome = match shell.run(&self.directives) {
            Ok(outcome) => outcome,
            Err(failure) => Outcome::Failed(vec![failure]),
        };
        Ok(self.excuse(toolchain, outcome))
    }

    /// A test that is known to fail on its API counts only if it passes.
    pub(crate) fn excuse(&self, toolchain: Toolchain<'_>, outcome: Outcome) -> Outcome {
        match (&outcome, Conditions::new(toolchain.api(), None).expected_failure(&self.directives)) {
            (Outcome::Failed(failures), Some(line)) => {
                Outcome::Excused(Failure::new(line, format!("it fails, as it expects to: {}", failures[0].message)))
            }
            _ => outcome,
        }
    }
}
