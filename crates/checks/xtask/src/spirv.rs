//! Checks that all SPIR-V passes `spirv-val`, whether it comes from source or from fxc's bytecode.

use std::fs;
use std::process::Command;

use crate::corpus::{self, Case, hlslc, with_references};
use crate::report::{Result, Share};

/// Keeps the four kinds of register apart.
pub const FLAGS: &str = "-spirv -fvk-t-shift 1000 all -fvk-s-shift 2000 all -fvk-u-shift 3000 all";
const NOT_IN_VULKAN: &str = "error X8100";

pub fn run(cases: &[Case]) -> Result<bool> {
    let (mut sources, mut blobs) = (Vec::new(), Vec::new());
    for case in cases {
        if case.bytes()?.is_ok() {
            sources.push((case, case.compile("-".as_ref())?));
        }
    }
    for (case, reference) in with_references(cases) {
        let mut command = hlslc()?;
        command.arg(reference).args(["/Fo", "-"]);
        blobs.push((case, command));
    }
    Ok(validate("sources", sources)? & validate("blobs", blobs)?)
}

/// Each command prints its output.
fn validate(what: &str, commands: Vec<(&Case, Command)>) -> Result<bool> {
    let (module, mut share, mut refused) = (tempfile::NamedTempFile::new()?, Share::default(), 0);
    let mut validator = Command::new("spirv-val");
    validator.args(["--target-env", "vulkan1.0", "--relax-block-layout"]).arg(module.path());
    for (case, mut command) in commands {
        match corpus::run(command.args(FLAGS.split(' ')))? {
            Ok(bytes) => {
                fs::write(&module, bytes)?;
                share.add(&case.name, corpus::run(&mut validator)?.err());
            }
            Err(error) if error.contains(NOT_IN_VULKAN) => {
                println!("{}: {error}", case.name);
                refused += 1;
            }
            Err(error) => share.add(&case.name, Some(error)),
        }
    }
    Ok(share.holds(&format!("valid {what}, beside {refused} that need what Vulkan lacks"), 100))
}
