//! Runs one shader in one trial, and gathers all that can be seen of it.

use hlslc_bytecode::d3d9::ConstantTable;
use hlslc_fx::preshader::Preshader;
use hlslc_interface::Signature;
use hlslc_ir::interpret::{OutOfFuel, interpret, is_coarse};
use hlslc_ir::{Function, Module, Op, Phase, Value};
use hlslc_target::Stage;
use rustc_hash::FxHashSet;

use crate::interface::row_name;
use crate::outcome::Outcome;
use crate::tables::Tables;
use crate::trial::{Rounding, Trial};
use crate::world::{Rows, World};

pub const FUEL_PER_RUN: u64 = 400_000;
const FUEL_PER_INVOCATION: u64 = 4_000;
const QUAD: u32 = 4;

/// A shader, and what its runs so far have covered.
pub struct Subject<'a> {
    pub module: &'a Module,
    pub rows: Rows,
    pub preshader: Option<&'a Preshader>,
    /// Of a Direct3D 9 shader.
    pub constants: Option<&'a ConstantTable>,
    pub spent: u64,
    /// Some float has 16 bits, or may have.
    pub has_halves: bool,
    /// By body.
    tables: Vec<Tables>,
    branches: usize,
    taken: FxHashSet<(usize, Value, bool)>,
}

/// Whether an instruction is a branch that can go either way.
fn is_choice(function: &Function, value: Value) -> bool {
    function.matches(value, Op::If).is_some_and(|[condition]| function.constant(condition).is_none())
}

impl<'a> Subject<'a> {
    pub fn new(module: &'a Module) -> Self {
        let names = |signature| module.interface.varyings(signature).iter().map(|row| row_name(row).into()).collect();
        let functions = module.bodies.iter().map(|body| &body.function);
        let has_halves = functions.clone().any(|function| function.values().any(|it| is_coarse(&function[it])));
        let branches = functions.map(|function| function.values().filter(|&it| is_choice(function, it)).count());
        let rows = [Signature::Input, Signature::Output, Signature::PatchConstant].map(names);
        let tables = |function| match module.interface.profile.is_model_6() {
            true => Tables::of_variables(function, &module.interface),
            false => Tables::of(function),
        };
        let tables = module.bodies.iter().map(|body| tables(&body.function)).collect();
        let (branches, taken) = (branches.sum(), FxHashSet::default());
        Self { module, rows, preshader: None, constants: None, spent: 0, has_halves, tables, branches, taken }
    }

    /// How many arms of branches were taken, and how many there are.
    pub fn arms(&self) -> (usize, usize) {
        (self.taken.len(), 2 * self.branches)
    }

    pub fn run(&mut self, trial: &Trial<'_>, rounding: Rounding) -> Result<Outcome, OutOfFuel> {
        self.run_into(trial, rounding, Outcome::default())
    }

    /// What the shader reads in a trial.
    pub fn reads(&mut self, trial: &Trial<'_>, watched: Option<usize>) -> Vec<String> {
        let outcome =
            self.run_into(trial, Rounding::Nearest, Outcome { reads: Some(Vec::new()), watched, ..Outcome::default() });
        outcome.ok().and_then(|outcome| outcome.reads).unwrap_or_default()
    }

    fn run_into(&mut self, trial: &Trial<'_>, rounding: Rounding, outcome: Outcome) -> Result<Outcome, OutOfFuel> {
        let interface = &self.module.interface;
        let mut world = World::new(interface, &self.rows, trial, rounding);
        world.outcome = outcome;
        self.preshader.into_iter().for_each(|preshader| world.run_preshader(preshader));
        for (position, body) in self.module.bodies.iter().enumerate() {
            let invocations = match (interface.profile.stage, body.phase) {
                (Stage::Hull, Phase::Main) => interface.properties.tessellation.output_control_points,
                (Stage::Hull, _) => 1,
                (stage, _) if stage.has_threads() => interface.properties.threads.iter().product(),
                _ => QUAD,
            };
            let fuel = FUEL_PER_RUN + FUEL_PER_INVOCATION * u64::from(invocations);
            world.tables = Some(&self.tables[position]);
            world.invocations = invocations.max(1) as usize;
            let spent = interpret(&body.function, &mut world, invocations.max(1) as usize, fuel);
            self.spent += spent.unwrap_or(fuel);
            let choices = world.arms.drain().filter(|&(branch, _)| is_choice(&body.function, branch));
            self.taken.extend(choices.map(|(branch, arm)| (position, branch, arm)));
            spent?;
        }
        Ok(world.finish())
    }
}
