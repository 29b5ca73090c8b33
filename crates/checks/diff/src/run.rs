//! Runs one shader in one trial, and gathers all that can be seen of it.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;
use std::rc::Rc;

use hlslc_bytecode::d3d9::ConstantTable;
use hlslc_fx::preshader::Preshader;
use hlslc_interface::Signature;
use hlslc_ir::interpret::{OutOfFuel, Word, interpret};
use hlslc_ir::{Function, Module, Op, Phase, Value};
use hlslc_target::Stage;
use rustc_hash::FxHashSet;

use crate::interface::row_name;
use crate::resources::{Kind, Register};
use crate::tables::{Indexing, Tables};
use crate::trial::Trial;
use crate::world::World;

pub const FUEL_PER_RUN: u64 = 400_000;
const FUEL_PER_INVOCATION: u64 = 4_000;
const QUAD: u32 = 4;
/// The error of a noisy operation, relative to its result: a few units in the last place.
const NOISE: f32 = 4.0 * f32::EPSILON;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    /// Each inexact operation errs a little, as this seed decides.
    Noisy(u32),
}

impl Rounding {
    /// `scale` is the size that the error is relative to.
    pub fn apply(self, trial: &Trial<'_>, operation: impl Hash, result: f32, scale: f32) -> f32 {
        let Self::Noisy(seed) = self else { return result };
        let error = NOISE * scale * if trial.truth((seed, operation, result.to_bits())) { 1.0 } else { -1.0 };
        if error.is_finite() { result + error } else { result }
    }
}

/// A place where a shader can have an effect.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Discarded {
        invocation: usize,
    },
    Vertices {
        invocation: usize,
        stream: u32,
    },
    /// A strip that ends before this vertex.
    Cut {
        invocation: usize,
        stream: u32,
        vertex: u32,
    },
    Output {
        invocation: usize,
        vertex: u32,
        is_patch: bool,
        row: Rc<str>,
        component: u8,
    },
    Memory(Register, Word),
    Counter(Register),
}

impl Place {
    pub fn invocation(&self) -> Option<usize> {
        match *self {
            Self::Discarded { invocation }
            | Self::Vertices { invocation, .. }
            | Self::Cut { invocation, .. }
            | Self::Output { invocation, .. } => Some(invocation),
            Self::Memory(..) | Self::Counter(_) => None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Discarded { invocation } => write!(f, "the discarding of pixel {invocation}"),
            Self::Vertices { invocation, stream } => {
                write!(f, "the vertex count of stream {stream} in invocation {invocation}")
            }
            Self::Cut { invocation, stream, vertex } => {
                write!(f, "the cut before vertex {vertex} of stream {stream} in invocation {invocation}")
            }
            Self::Output { invocation, vertex, row, component, .. } => {
                let vertex = if *vertex == 0 { String::new() } else { format!(" of vertex {vertex}") };
                write!(f, "output {row}.{}{vertex} in invocation {invocation}", letter(*component))
            }
            Self::Memory(register, Word { element, offset }) => write!(f, "{register}[{element}] at byte {offset}"),
            Self::Counter(register) => write!(f, "the counter of {register}"),
        }
    }
}

pub fn letter(component: u8) -> char {
    ['x', 'y', 'z', 'w'][usize::from(component % 4)]
}

#[derive(Clone, Copy)]
pub struct Effect {
    pub bits: u32,
    pub kind: Kind,
    /// What the place holds if the shader leaves it alone.
    pub otherwise: u32,
}

#[derive(Default)]
pub struct Outcome {
    pub effects: BTreeMap<Place, Effect>,
    /// It met a float that is not finite, or read what an array does not hold.
    pub is_undefined: bool,
    /// It read past the end of an element of a structured buffer, or past the last vertex.
    pub leaves_element: bool,
    pub indexing: Indexing,
    /// A hash of its accesses to memory that threads can race for, in order.
    pub accesses: u64,
    /// It did float arithmetic on a word of no known type that is denormal or NaN, as most small integers are.
    pub takes_word_for_float: bool,
    /// Bytecode instructions for each invocation, if the module counts them.
    pub executed: f64,
    /// What the shader read, in order, if that is asked for.
    pub reads: Option<Vec<String>>,
    /// The one invocation whose inputs are among `reads`.
    pub watched: Option<usize>,
}

/// A shader, and what its runs so far have covered.
pub struct Subject<'a> {
    pub module: &'a Module,
    /// The name of each row, by signature.
    pub rows: [Vec<Rc<str>>; 3],
    pub preshader: Option<&'a Preshader>,
    /// Of a Direct3D 9 shader.
    pub constants: Option<&'a ConstantTable>,
    pub spent: u64,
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
        let branches = functions.map(|function| function.values().filter(|&it| is_choice(function, it)).count());
        let rows = [Signature::Input, Signature::Output, Signature::PatchConstant].map(names);
        let tables = module.bodies.iter().map(|body| Tables::of(&body.function)).collect();
        let (branches, taken) = (branches.sum(), FxHashSet::default());
        Self { module, rows, preshader: None, constants: None, spent: 0, tables, branches, taken }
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
        let mut world = World::new(interface, &self.rows, trial, rounding, outcome);
        self.preshader.into_iter().for_each(|preshader| world.run_preshader(preshader));
        for (position, body) in self.module.bodies.iter().enumerate() {
            let invocations = match (interface.profile.stage, body.phase) {
                (Stage::Hull, Phase::Main) => interface.properties.tessellation.output_control_points,
                (Stage::Hull, _) => 1,
                (Stage::Compute, _) => interface.properties.threads.iter().product(),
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
