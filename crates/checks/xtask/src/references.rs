//! Holds our bytecode to fxc's, and our Direct3D 9 tools to what fxc writes.

use std::fs;

use hlslc_bytecode::d3d9::{Shader, assemble, validate};
use hlslc_diff::Verdict;
use hlslc_target::Capabilities;

use crate::corpus::{Case, with_references};
use crate::report::{Result, Share, mean_ratio};

/// Of our costs over fxc's.
const CEILING: f64 = 1.05;

/// `fault` gets each case that has a blob of fxc's, with that blob.
fn share(cases: &[Case], fault: impl Fn(&Case, &[u8]) -> Result<Option<String>>) -> Result<Share> {
    let mut share = Share::default();
    for (case, reference) in with_references(cases) {
        share.add(&case.name, fault(case, &fs::read(reference)?)?);
    }
    Ok(share)
}

fn difference(verdict: Verdict) -> Option<String> {
    if let Verdict::Same { .. } = verdict { None } else { verdict.to_string().lines().next().map(String::from) }
}

pub fn diff(cases: &[Case], floor_percent: usize) -> Result<bool> {
    let compare = |case: &Case, theirs: &[u8]| {
        Ok(difference(case.bytes()?.map_or_else(Verdict::Unknown, |ours| hlslc_diff::compare(theirs, &ours))))
    };
    Ok(share(cases, compare)?.holds("pairs with no difference", floor_percent))
}

/// A blob must pass the validator, and read back as it was after it is written again.
pub fn validator(cases: &[Case]) -> Result<bool> {
    let share = share(cases, |_, blob| {
        let shader = Shader::read(blob)?;
        Ok(match validate(&shader, &Capabilities::of(shader.profile()).ok_or("the profile is unknown")?) {
            Err(fault) => Some(format!("{fault:?}")),
            Ok(()) if Shader::read(&shader.to_bytes().unwrap_or_default())? == shader => None,
            Ok(()) => Some("it changes when written".into()),
        })
    })?;
    Ok(share.holds("blobs of fxc's that pass", 100))
}

/// The listing of a blob must assemble to the same statements.
pub fn assembler(cases: &[Case]) -> Result<bool> {
    let share = share(cases, |_, blob| {
        let shader = Shader::read(blob)?;
        Ok(match assemble(&shader.to_string()) {
            Ok(again) if again == Shader { constants: None, comments: Vec::new(), ..shader } => None,
            Ok(_) => Some("it changes".into()),
            Err(error) => Some(error.message.to_string()),
        })
    })?;
    Ok(share.holds("blobs of fxc's that come back", 100))
}

/// Compiles every vertex and pixel shader for level 9, and runs both programs of each one that fits.
pub fn level9(cases: &[Case]) -> Result<bool> {
    let mut share = Share::default();
    for case in cases.iter().filter(|case| case.profile.starts_with(['v', 'p'])) {
        for level in ["9_1", "9_3"] {
            let mut lowered = Case { profile: format!("{}_4_0_level_{level}", &case.profile[..2]), ..case.clone() };
            if case.is_direct3d9() {
                lowered.flags.push("/Gec".into());
            }
            let verdict = match lowered.bytes()? {
                Ok(bytes) => hlslc_diff::compare_level9(&bytes),
                Err(error) if error.contains("X9999") => Verdict::Unknown(error),
                Err(_) => continue,
            };
            share.add(&format!("{} at {level}", case.name), difference(verdict));
        }
    }
    Ok(share.holds("shaders whose two programs agree", 97))
}

/// Our instructions, executed instructions and temporaries over fxc's, as geometric means.
pub fn costs(cases: &[Case]) -> Result<bool> {
    let mut holds = true;
    for (models, is_direct3d9) in [("4 and 5", false), ("1 to 3", true)] {
        let [mut written, mut executed, mut temporaries] = [const { Vec::new() }; 3];
        for (case, reference) in with_references(cases).filter(|(case, _)| case.is_direct3d9() == is_direct3d9) {
            let ours = case.bytes()?.map_err(|error| format!("{}: {error}", case.name))?;
            let [theirs, ours] = hlslc_diff::costs([&fs::read(reference)?, &ours])?;
            written.push((ours.instructions as f64, theirs.instructions as f64));
            executed.extend(ours.executed.zip(theirs.executed));
            temporaries.extend(ours.temporaries.map(f64::from).zip(theirs.temporaries.map(f64::from)));
        }
        let figures = [("instructions", written), ("executed instructions", executed), ("temporaries", temporaries)];
        for (what, pairs) in figures.iter().filter(|(_, pairs)| !pairs.is_empty()) {
            let mean = mean_ratio(pairs);
            println!("models {models}, {what}: {mean:.3} of fxc's, on {} shaders", pairs.len());
            holds &= mean <= CEILING;
        }
    }
    Ok(holds)
}
