//! The figures for shader models 1 to 3 and for level 9.

use std::fs;
use std::path::Path;

use hlslc_bytecode::d3d9::{Shader, assemble, validate};
use hlslc_diff::Verdict;
use hlslc_target::Capabilities;

use crate::corpus::{Case, failure};
use crate::report::{Result, holds};

fn references(cases: &[Case]) -> impl Iterator<Item = (&Case, &Path)> {
    cases.iter().filter_map(|case| Some((case, case.reference.as_deref()?)))
}

/// A blob must pass the validator, and read back as it was after it is written again.
pub fn validator(cases: &[Case]) -> Result<bool> {
    let mut passed = 0;
    for (case, reference) in references(cases) {
        let shader = Shader::read(&fs::read(reference)?)?;
        match validate(&shader, &Capabilities::of(shader.profile()).ok_or("the profile is unknown")?) {
            Err(fault) => println!("{}: {fault:?}", case.name),
            Ok(()) if Shader::read(&shader.to_bytes().unwrap_or_default())? != shader => {
                println!("{}: it changes when written", case.name)
            }
            Ok(()) => passed += 1,
        }
    }
    Ok(holds("blobs of fxc's that pass", passed, references(cases).count(), 100))
}

/// The listing of a blob must assemble to the same statements.
pub fn assembler(cases: &[Case]) -> Result<bool> {
    let mut passed = 0;
    for (case, reference) in references(cases) {
        let shader = Shader::read(&fs::read(reference)?)?;
        match assemble(&shader.to_string()) {
            Ok(again) if again == Shader { constants: None, comments: Vec::new(), ..shader } => passed += 1,
            Ok(_) => println!("{}: it changes", case.name),
            Err(error) => println!("{}: {}", case.name, error.message),
        }
    }
    Ok(holds("blobs of fxc's that come back", passed, references(cases).count(), 100))
}

/// Compiles every vertex and pixel shader for level 9, and runs both programs of each one that fits.
pub fn level9(cases: &[Case]) -> Result<bool> {
    let (folder, mut same, mut all) = (tempfile::tempdir()?, 0, 0);
    let output = folder.path().join("ours");
    for case in cases.iter().filter(|case| case.profile.starts_with(['v', 'p'])) {
        for level in ["9_1", "9_3"] {
            let profile = format!("{}_4_0_level_{level}", &case.profile[..2]);
            let mut flags = case.flags.clone();
            if case.is_direct3d9() {
                flags.push("/Gec".into());
            }
            let verdict = match failure(&mut Case { profile, flags, ..case.clone() }.compile(&output)?)? {
                Some(error) if error.contains("X9999") => Verdict::Unknown(error),
                Some(_) => continue,
                None => hlslc_diff::compare_level9(&fs::read(&output)?),
            };
            all += 1;
            match verdict {
                Verdict::Same { .. } => same += 1,
                other => println!("{} at {level}: {}", case.name, other.to_string().lines().next().unwrap_or_default()),
            }
        }
    }
    Ok(holds("shaders whose two programs agree", same, all, 97))
}
