//! What two shaders cost to run.

use std::fmt;

use hlslc_bytecode::ReadError;
use hlslc_bytecode::d3d9::{self, RegisterFile};
use hlslc_bytecode::dxbc::{Declaration, Shader};
use hlslc_dxil::parts::Program;
use hlslc_ir::{Module, Purpose};

use crate::landmarks;
use crate::run::Subject;
use crate::trial::{Rounding, Trial};

const TRIALS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// Declarations aside.
    pub instructions: usize,
    /// The mean number of bytecode instructions that an invocation executes, if any trial finishes.
    pub executed: Option<f64>,
    /// DXIL has no registers.
    pub temporaries: Option<u32>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let executed = self.executed.map_or("too many".into(), |count| format!("{count:.1}"));
        write!(f, "{executed} instructions executed")?;
        self.temporaries.map_or(Ok(()), |count| write!(f, ", {count} temporaries"))
    }
}

/// Measures two shaders on the same trials.
pub fn costs([first, second]: [&[u8]; 2]) -> Result<[Cost; 2], ReadError> {
    let cost = |instructions, temporaries| Cost { instructions, executed: None, temporaries };
    let ([first, second], mut costs) = if d3d9::Shader::has_magic(first) {
        let shaders = [&d3d9::Shader::read(first)?, &d3d9::Shader::read(second)?];
        let costs = shaders.map(|it| cost(it.instructions.len(), Some(written_temporaries(it))));
        (hlslc_d3d9::lift_alike(shaders, Purpose::Counting), costs)
    } else if hlslc_container::is_dxil(first) {
        let programs = [&Program::read(first)?, &Program::read(second)?];
        let costs = programs.map(|it| cost(it.module.functions.ids().map(|id| it.module.body(id).count()).sum(), None));
        (programs.map(|program| hlslc_dxil::lift(program, Purpose::Counting)), costs)
    } else {
        let shaders = [&Shader::read(first)?, &Shader::read(second)?];
        let costs = shaders.map(|it| cost(it.program.instructions().count(), Some(declared_temporaries(it))));
        (shaders.map(|shader| hlslc_dxbc::lift(shader, Purpose::Counting)), costs)
    };
    let counts = executed([&first?, &second?]);
    for (side, cost) in costs.iter_mut().enumerate().filter(|_| !counts.is_empty()) {
        cost.executed = Some(counts.iter().map(|both| both[side]).sum::<f64>() / counts.len() as f64);
    }
    Ok(costs)
}

fn written_temporaries(shader: &d3d9::Shader) -> u32 {
    let registers = shader.instructions.iter().filter_map(|it| it.written()).map(|it| it.register);
    registers.filter(|it| it.file == RegisterFile::Temporary).map(|it| it.number + 1).max().unwrap_or(0)
}

fn declared_temporaries(shader: &Shader) -> u32 {
    let counts = shader.program.declarations().map(|it| if let Declaration::Temps(count) = *it { count } else { 0 });
    counts.max().unwrap_or(0)
}

/// What both execute, in each trial that finishes.
fn executed(modules: [&Module; 2]) -> Vec<[f64; 2]> {
    let mut subjects = modules.map(Subject::new);
    let landmarks = landmarks::of(&subjects);
    let counts = (0..TRIALS).filter_map(|number| {
        let trial = Trial::new(number, &landmarks);
        let [first, second] = subjects.each_mut().map(|subject| subject.run(&trial, Rounding::Nearest));
        Some([first.ok()?.executed, second.ok()?.executed])
    });
    counts.collect()
}
