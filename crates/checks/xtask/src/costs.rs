//! Our instructions, executed instructions and temporaries over fxc's, as geometric means.

use std::fs;

use crate::corpus::{Case, failure};
use crate::report::{Result, mean_ratio};

const CEILING: f64 = 1.05;

pub fn run(cases: &[Case]) -> Result<bool> {
    let (folder, mut holds) = (tempfile::tempdir()?, true);
    let output = folder.path().join("ours");
    for (models, is_direct3d9) in [("4 and 5", false), ("1 to 3", true)] {
        let [mut written, mut executed, mut temporaries] = [const { Vec::new() }; 3];
        for case in cases.iter().filter(|case| case.is_direct3d9() == is_direct3d9) {
            let Some(reference) = &case.reference else { continue };
            if let Some(error) = failure(&mut case.compile(&output)?)? {
                return Err(format!("{}: {error}", case.name).into());
            }
            let [theirs, ours] = hlslc_diff::costs([&fs::read(reference)?, &fs::read(&output)?])?;
            written.push((ours.instructions as f64, theirs.instructions as f64));
            executed.extend(ours.executed.zip(theirs.executed));
            temporaries.push((ours.temporaries.into(), theirs.temporaries.into()));
        }
        for (what, pairs) in
            [("instructions", written), ("executed instructions", executed), ("temporaries", temporaries)]
        {
            if pairs.is_empty() {
                continue;
            }
            let mean = mean_ratio(&pairs);
            println!("models {models}, {what}: {mean:.3} of fxc's, on {} shaders", pairs.len());
            holds &= mean <= CEILING;
        }
    }
    Ok(holds)
}
