//! Compares two shaders, in as many trials as it takes to cover their branches.

use std::collections::BTreeMap;
use std::fmt;

use hlslc_bytecode::dxbc::Shader;
use hlslc_bytecode::{ReadError, d3d9};
use hlslc_dxil::parts::Program;
use hlslc_interface::plain_name;
use hlslc_ir::{Module, Purpose};

use crate::judge::Judgement;
use crate::run::Subject;
use crate::trial::Trial;
use crate::{interface, judge, landmarks, preshader};

pub const LEAST_TRIALS: u32 = 48;
/// Trials go on up to here while some branch has gone only one way.
const MOST_TRIALS: u32 = 256;
/// For each trial in which the shaders agree.
const MOST_EXCUSED: u32 = 16;
/// The instructions that the trials of one shader may execute together.
const BUDGET: u64 = 24_000_000;

/// What a comparison finds. `arms` is how many arms of the first shader's branches were taken, and how many there are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Same { trials: u32, arms: (usize, usize) },
    Different(String),
    Unknown(String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same { trials, arms: (taken, all) } => {
                write!(f, "no difference in {trials} trials, which took {taken} of {all} arms of branches")
            }
            Self::Different(how) => write!(f, "different: {how}"),
            Self::Unknown(why) => write!(f, "cannot tell: {why}"),
        }
    }
}

/// Reads and lifts a compiled shader.
pub fn lift(bytecode: &[u8]) -> Result<Module, ReadError> {
    if hlslc_container::is_dxil(bytecode) {
        hlslc_dxil::lift(&Program::read(bytecode)?, Purpose::Checking)
    } else {
        hlslc_dxbc::lift(&Shader::read(bytecode)?, Purpose::Checking)
    }
}

pub fn compare_shaders(first: &[u8], second: &[u8]) -> Verdict {
    if [first, second].into_iter().any(d3d9::Shader::has_magic) {
        return compare_direct3d9([first, second]).unwrap_or_else(Verdict::Unknown);
    }
    if [first, second].into_iter().all(hlslc_container::is_dxil)
        && let [Ok(first), Ok(second)] = [first, second].map(Program::read)
        && first.entries.is_none()
    {
        return compare_libraries([&first, &second]);
    }
    let verdict = compare_lifted([first, second].map(lift));
    match (&verdict, [first, second].map(|it| Shader::read(it).ok().filter(|it| it.level9.is_some()))) {
        (Verdict::Same { .. }, [Some(first), Some(second)]) => {
            match compare_lifted([&first, &second].map(level9_program)) {
                Verdict::Different(how) => Verdict::Different(format!("in the Direct3D 9 programs, {how}")),
                other => other,
            }
        }
        _ => verdict,
    }
}

/// Compares the members that have one symbol, which must be all but DXC's constructor, and the subobjects.
fn compare_libraries(libraries: [&Program; 2]) -> Verdict {
    let [first, second] = libraries.map(|library| {
        let members = library.library.members.iter().filter(|it| !it.description.entry_name.starts_with("_GLOBAL__"));
        members.map(|member| (&member.description.entry_name, member)).collect::<BTreeMap<_, _>>()
    });
    let [ours, theirs] = [&first, &second].map(|members| members.keys().collect::<Vec<_>>());
    let subobjects = || {
        interface::same("the list of subobjects", &libraries[0].runtime.subobjects, &libraries[1].runtime.subobjects)
    };
    if let Err(difference) = interface::same("the list of functions", ours, theirs).and_then(|()| subobjects()) {
        return Verdict::Different(difference);
    }
    let (mut total, mut all_arms, mut unknown) = (0, (0, 0), None);
    for ((symbol, first), second) in first.into_iter().zip(second.into_values()) {
        let lifted = [(libraries[0], first), (libraries[1], second)];
        match compare_lifted(
            lifted.map(|(library, member)| hlslc_dxil::lift_member(library, member, Purpose::Checking)),
        ) {
            Verdict::Same { trials, arms } => {
                (total, all_arms) = (total + trials, (all_arms.0 + arms.0, all_arms.1 + arms.1))
            }
            Verdict::Different(how) => return Verdict::Different(format!("in '{}', {how}", plain_name(symbol))),
            Verdict::Unknown(why) => _ = unknown.get_or_insert(format!("in '{}', {why}", plain_name(symbol))),
        }
    }
    unknown.map_or(Verdict::Same { trials: total, arms: all_arms }, Verdict::Unknown)
}

fn compare_direct3d9(bytecode: [&[u8]; 2]) -> Result<Verdict, String> {
    let [first, second] = both(bytecode.map(|bytes| {
        let mut shader = d3d9::Shader::read(bytes)?;
        Ok((preshader::attach(&mut shader)?, shader))
    }))?;
    let modules = both(hlslc_d3d9::lift_alike([&first.1, &second.1], Purpose::Checking))?;
    let mut subjects = modules.each_ref().map(Subject::new);
    for (subject, (preshader, shader)) in subjects.iter_mut().zip([&first, &second]) {
        (subject.preshader, subject.constants) = (preshader.as_ref(), shader.constants.as_ref());
    }
    Ok(run_trials(subjects, 0..))
}

/// Compares the two programs of a level 9 shader. The Direct3D 10 one is the reference. Integers are only 0 or 1,
/// as the two are free to differ past the end of an array and where a float cannot hold an integer.
pub fn compare_level9(bytecode: &[u8]) -> Verdict {
    match (lift(bytecode), Shader::read(bytecode).and_then(|shader| level9_program(&shader))) {
        (Ok(first), Ok(second)) => run_trials([&first, &second].map(Subject::new), Trial::with_bits()),
        (Err(error), _) | (_, Err(error)) => Verdict::Unknown(error.to_string()),
    }
}

fn both<T>([first, second]: [Result<T, ReadError>; 2]) -> Result<[T; 2], String> {
    Ok([
        first.map_err(|error| format!("the first shader: {error}"))?,
        second.map_err(|error| format!("the second shader: {error}"))?,
    ])
}

fn compare_lifted(modules: [Result<Module, ReadError>; 2]) -> Verdict {
    both(modules).map_or_else(Verdict::Unknown, |[first, second]| compare_modules(&first, &second))
}

/// The modules' interfaces are packed and bound.
pub fn compare_modules(first: &Module, second: &Module) -> Verdict {
    run_trials([first, second].map(Subject::new), 0..)
}

fn run_trials(mut subjects: [Subject<'_>; 2], numbers: impl Iterator<Item = u32>) -> Verdict {
    let (first, second) = (subjects[0].module, subjects[1].module);
    if let Err(difference) = interface::compare(&first.interface, &second.interface) {
        return Verdict::Different(difference);
    }
    let landmarks = landmarks::of(&subjects);
    let (mut agreed, mut excused, mut unfinished, mut stuck) = (0, 0, 0, None);
    for (done, number) in (0..MOST_TRIALS).zip(numbers) {
        let is_covered = subjects.iter().map(Subject::arms).all(|(taken, all)| taken == all);
        if done >= LEAST_TRIALS && is_covered || subjects.iter().any(|subject| subject.spent > BUDGET) {
            break;
        }
        match judge::judge(&mut subjects, &Trial::new(number, &landmarks)) {
            Judgement::Agreed => agreed += 1,
            Judgement::Excused => excused += 1,
            Judgement::Unfinished => unfinished += 1,
            Judgement::Stuck => stuck = stuck.or(Some(number)),
            Judgement::Differed(how) => return Verdict::Different(how),
        }
    }
    if let Some(number) = stuck {
        return Verdict::Unknown(format!("in trial {number} the first shader ends at once, and the second runs on"));
    }
    match agreed {
        0 if unfinished > 0 => Verdict::Unknown("the shaders run for too long".into()),
        _ if agreed * MOST_EXCUSED < excused => Verdict::Unknown(format!(
            "{excused} of {} trials hang on rounding, on NaN or on an index out of range",
            agreed + excused
        )),
        trials => Verdict::Same { trials, arms: subjects[0].arms() },
    }
}

fn level9_program(shader: &Shader) -> Result<Module, ReadError> {
    hlslc_d3d9::lift_level9(shader, hlslc_dxbc::lift(shader, Purpose::Checking)?)
}

#[cfg(test)]
mod tests {
    use hlslc::{Options, Source};

    use super::*;
    use crate::run::FUEL_PER_RUN;

    #[test]
    fn a_shader_that_never_ends_cannot_be_judged() {
        let text = "int n; float4 main(float4 a : A, float4 b : B) : SV_Target {
            [loop] while (n != n * n + 7) a += b; return a; }";
        let output = hlslc::compile(Source::new("a.hlsl", text), &Options::new("ps_5_0".parse().unwrap())).unwrap();
        let module = lift(&output.bytes).unwrap();
        // Only the end of the budget is left, which two trials overdraw.
        let mut subjects = [&module; 2].map(Subject::new);
        subjects[0].spent = BUDGET - FUEL_PER_RUN * 3 / 2;
        let numbers = (0..).inspect(|&number| assert!(number <= 2, "the trials outlast the budget"));
        assert_eq!(run_trials(subjects, numbers).to_string(), "cannot tell: the shaders run for too long");
    }
}
