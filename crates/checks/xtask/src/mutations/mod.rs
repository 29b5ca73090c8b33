//! Changes single instructions of fxc's bytecode or DXC's DXIL, and counts how many of the changes `hlslc diff` notices. A
//! change that leaves the live IR as it was, or that makes the code invalid, is not counted.

mod dxbc;
mod dxil;
mod subject;

use std::fs;

use hlslc_bytecode::dxbc::Shader;
use hlslc_diff::Verdict;
use hlslc_dxil::parts::Program;
use hlslc_ir::Purpose;

use self::subject::Subject;
use crate::corpus::Case;
use crate::report::{Result, Share};

const MUTATIONS_A_SHADER: usize = 4;
/// Spreads the mutations over a program.
const STRIDE: usize = 7919;

pub fn run(cases: &[Case]) -> Result<bool> {
    let mut share = Share::default();
    for (number, case) in cases.iter().enumerate() {
        let Some(reference) = &case.reference else { continue };
        let bytes = fs::read(reference)?;
        let misses = if hlslc_container::is_dxil(&bytes) {
            misses(|| Program::read(&bytes), number)
        } else {
            misses(|| Shader::read(&bytes), number)
        };
        misses
            .map_err(|error| format!("{}: {error}", case.name))?
            .into_iter()
            .for_each(|miss| share.add(&case.name, miss));
    }
    Ok(share.holds("mutations noticed", 90))
}

/// For each mutation of one shader, what it was if it goes unnoticed.
fn misses<S: Subject>(read: impl Fn() -> hlslc_bytecode::Result<S>, first_seed: usize) -> Result<Vec<Option<String>>> {
    let shader = read()?;
    let simplified = |shader: &S| shader.lift(Purpose::Translation).map(|module| module.to_string());
    let (original, text, count) = (shader.lift(Purpose::Checking)?, simplified(&shader)?, shader.instructions());
    let miss = |seed: usize| {
        let (mut mutant, position, mutator) =
            (read().ok()?, seed * STRIDE % count, (seed + seed / count) % S::MUTATORS);
        let name = mutant.mutate(position, mutator, seed / S::MUTATORS)?;
        if simplified(&mutant).ok()? == text {
            return None;
        }
        Some(match hlslc_diff::compare_modules(&original, &mutant.lift(Purpose::Checking).ok()?) {
            Verdict::Different(_) => None,
            verdict => Some(format!("mutator {mutator} on instruction {position}, {name}: {verdict}")),
        })
    };
    Ok((first_seed..first_seed + 4 * MUTATIONS_A_SHADER).filter_map(miss).take(MUTATIONS_A_SHADER).collect())
}
