//! Holds a change that should alter no output to the bytes and messages of an earlier build.

use std::env;
use std::process::{Command, Output};

use crate::corpus::Case;
use crate::report::{Result, Share};

pub fn run(cases: &[Case]) -> Result<bool> {
    let earlier = env::var_os("HLSLC_BEFORE").ok_or("set HLSLC_BEFORE to the earlier program")?;
    let mut share = Share::default();
    for case in cases {
        for flags in [&[][..], &["-spirv"]] {
            let mut command = case.compile("-".as_ref())?;
            let after = command.args(flags).output()?;
            let before = Command::new(&earlier).args(command.get_args()).output()?;
            share.add(&format!("{command:?}"), change(&before, &after));
        }
    }
    Ok(share.holds("compilations that are as before", 100))
}

fn change(before: &Output, after: &Output) -> Option<String> {
    match [before, after].map(|output| String::from_utf8_lossy(&output.stderr)) {
        _ if before == after => None,
        [before, after] if before == after => Some("other bytes".into()),
        [before, after] => Some(format!("other messages\nbefore:\n{before}after:\n{after}")),
    }
}
