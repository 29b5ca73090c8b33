//! Our executed instructions and temporaries over fxc's, as geometric means.

use std::fs;

use crate::corpus::{Case, failure};
use crate::report::Result;

const CEILING: f64 = 1.05;

pub fn run(cases: &[Case]) -> Result<bool> {
    let (folder, mut holds) = (tempfile::tempdir()?, true);
    let output = folder.path().join("ours");
    for (models, is_direct3d9) in [("4 and 5", false), ("1 to 3", true)] {
        let (mut executed, mut temporaries) = (Vec::new(), Vec::new());
        for case in cases.iter().filter(|case| case.is_direct3d9() == is_direct3d9) {
            let Some(reference) = &case.reference else { continue };
            if let Some(error) = failure(&mut case.compile(&output)?)? {
                return Err(format!("{}: {error}", case.name).into());
            }
            let [theirs, ours] = hlslc_diff::costs([&fs::read(reference)?, &fs::read(&output)?])?;
            executed.extend(ours.executed.zip(theirs.executed));
            temporaries.push((ours.temporaries.into(), theirs.temporaries.into()));
        }
        for (what, pairs) in [("executed instructions", executed), ("temporaries", temporaries)] {
            // Where one has none, both count one more.
            let ratio = |&(a, b): &(f64, f64)| if a * b == 0.0 { (a + 1.0) / (b + 1.0) } else { a / b };
            let mean = (pairs.iter().map(|pair| ratio(pair).ln()).sum::<f64>() / pairs.len() as f64).exp();
            println!("models {models}, {what}: {mean:.3} of fxc's, on {} shaders", pairs.len());
            holds &= mean <= CEILING;
        }
    }
    Ok(holds)
}
