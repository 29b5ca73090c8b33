//! Holds a change that should alter no output to the bytes and messages of an earlier build.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, fs};

use crate::corpus::Case;
use crate::report::{Result, holds};

/// All that a user sees of one compilation.
#[derive(PartialEq)]
struct Outcome {
    status: ExitStatus,
    messages: String,
    bytes: Option<Vec<u8>>,
}

fn outcome(command: &mut Command, output: &Path) -> Result<Outcome> {
    let printed = command.output()?;
    let bytes = fs::read(output).ok();
    _ = fs::remove_file(output);
    Ok(Outcome { status: printed.status, messages: String::from_utf8_lossy(&printed.stderr).into(), bytes })
}

pub fn run(cases: &[Case]) -> Result<bool> {
    let earlier = env::var_os("HLSLC_BEFORE").ok_or("set HLSLC_BEFORE to the earlier program")?;
    let (folder, mut same, mut all) = (tempfile::tempdir()?, 0, 0);
    let output = folder.path().join("output");
    for case in cases {
        for flags in [&[][..], &["-spirv"]] {
            let mut command = case.compile(&output)?;
            command.args(flags);
            let before = outcome(Command::new(&earlier).args(command.get_args()), &output)?;
            let after = outcome(&mut command, &output)?;
            all += 1;
            if before == after {
                same += 1;
            } else if before.messages == after.messages {
                println!("other bytes: {command:?}");
            } else {
                println!("other messages: {command:?}\nbefore:\n{}after:\n{}", before.messages, after.messages);
            }
        }
    }
    Ok(holds("compilations that are as before", same, all, 100))
}
