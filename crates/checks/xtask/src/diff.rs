//! Compares our bytecode with fxc's.

use std::fs;

use hlslc_diff::Verdict;

use crate::corpus::{Case, failure};
use crate::report::{Result, holds};

pub fn run(cases: &[Case]) -> Result<bool> {
    share(cases, 97)
}

pub fn effects(cases: &[Case]) -> Result<bool> {
    share(cases, 95)
}

fn share(cases: &[Case], floor_percent: usize) -> Result<bool> {
    let (folder, mut same, mut all) = (tempfile::tempdir()?, 0, 0);
    let output = folder.path().join("ours");
    for (case, reference) in cases.iter().filter_map(|case| Some((case, case.reference.as_ref()?))) {
        all += 1;
        let verdict = match failure(&mut case.compile(&output)?)? {
            Some(error) => Verdict::Unknown(error),
            None => hlslc_diff::compare(&fs::read(reference)?, &fs::read(&output)?),
        };
        match verdict {
            Verdict::Same { .. } => same += 1,
            other => println!("{}: {}", case.name, other.to_string().lines().next().unwrap_or_default()),
        }
    }
    Ok(holds("pairs with no difference", same, all, floor_percent))
}
