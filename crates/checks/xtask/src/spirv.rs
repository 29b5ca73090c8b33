//! Checks that all SPIR-V passes `spirv-val`, whether it comes from source or from fxc's bytecode.

use std::path::Path;
use std::process::Command;

use crate::corpus::{Case, failure, hlslc};
use crate::report::{Result, holds};

/// Keeps the four kinds of register apart.
pub const FLAGS: &str = "-spirv -fvk-t-shift 1000 all -fvk-s-shift 2000 all -fvk-u-shift 3000 all";
const NOT_IN_VULKAN: &str = "error X8100";

#[derive(Default)]
struct Tally {
    valid: usize,
    refused: usize,
    failed: usize,
}

impl Tally {
    fn add(&mut self, name: &str, mut command: Command, output: &Path) -> Result<()> {
        let mut validator = Command::new("spirv-val");
        validator.args(["--target-env", "vulkan1.0", "--relax-block-layout"]).arg(output);
        let error = match failure(command.args(FLAGS.split(' ')))? {
            None => failure(&mut validator)?,
            error => error,
        };
        error.iter().for_each(|error| println!("{name}: {error}"));
        *match error {
            None => &mut self.valid,
            Some(error) if error.contains(NOT_IN_VULKAN) => &mut self.refused,
            Some(_) => &mut self.failed,
        } += 1;
        Ok(())
    }

    fn holds(&self, what: &str) -> bool {
        holds(
            &format!("valid {what}, beside {} that need what Vulkan lacks", self.refused),
            self.valid,
            self.valid + self.failed,
            100,
        )
    }
}

pub fn run(cases: &[Case]) -> Result<bool> {
    let (folder, mut sources, mut blobs) = (tempfile::tempdir()?, Tally::default(), Tally::default());
    let output = folder.path().join("output");
    for case in cases {
        if failure(&mut case.compile(&output)?)?.is_none() {
            sources.add(&case.name, case.compile(&output)?, &output)?;
        }
        if let Some(reference) = &case.reference {
            let mut command = hlslc()?;
            command.arg(reference).arg("/Fo").arg(&output);
            blobs.add(&format!("{} (blob)", case.name), command, &output)?;
        }
    }
    Ok(sources.holds("sources") & blobs.holds("blobs"))
}
