//! What every part of selection shares: the code so far, and the way from an IR value to a machine source.

use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{Level9, Opcode, Operation, Register, RegisterFile, ResultFlags};
use hlslc_ir::{Function, Marks, Op, Value};
use hlslc_machine::{Argument, Kind, Modifier, Role, ScalarId, Selection, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::literals::SIGN;
use crate::machine::{Direct3d9, Indexed, Instruction};
use crate::uniforms::Uniforms;
use crate::unit::Unit;
use crate::varyings::Varyings;

pub(super) struct Context<'a> {
    pub unit: Unit<'a>,
    pub function: &'a Function,
    pub varyings: &'a Varyings,
    pub uniforms: &'a Uniforms,
    pub out: Selection<'a, Direct3d9>,
    pub counted_loops: FxHashSet<Value>,
    /// The phis of counted loops, each with the value that it has when the count runs out.
    pub aliases: FxHashMap<Value, Value>,
    flags: ResultFlags,
}

impl<'a> Context<'a> {
    pub fn new(unit: Unit<'a>, varyings: &'a Varyings, uniforms: &'a Uniforms) -> Self {
        let (function, aliases, flags) = (unit.function, counted_phis(unit), ResultFlags::empty());
        let (out, counted_loops) = (Selection::new(function, unit.liveness), counted_loops(function).collect());
        Self { unit, function, varyings, uniforms, out, counted_loops, aliases, flags }
    }

    /// What is pushed from now on stands for `value`.
    pub fn enter(&mut self, value: Value) {
        let is_partial =
            self.unit.is_partial_precision || self.function.allows_narrowing(value, Marks::PARTIAL_PRECISION);
        self.out.group = self.function.group(value);
        self.flags.set(ResultFlags::PARTIAL_PRECISION, is_partial && self.unit.capabilities.is_pixel());
    }

    pub fn instruction(&self, kind: Kind, operation: impl Into<Operation>) -> Instruction {
        let operation: Operation = operation.into();
        Instruction::new(kind, Operation { flags: operation.flags | self.flags, ..operation })
    }

    pub fn lanewise(&mut self, operation: impl Into<Operation>, result: ScalarId, sources: &[Source]) {
        let instruction = self.instruction(Kind::Packable, operation).giving(result);
        self.out.push(instruction, sources.iter().map(|&source| Argument::single(Role::Lanewise, source)));
    }

    pub fn lane_of(&mut self, register: Register, lane: Lane) -> Source {
        self.out.lane_of(Indexed { register, index: None }, lane)
    }

    pub fn source(&mut self, mut value: Value) -> Source {
        let (function, mut is_negated, mut is_absolute) = (self.function, false, false);
        loop {
            match function[value].op {
                Op::FNeg => is_negated ^= !is_absolute,
                Op::FAbs if self.unit.capabilities.has_absolute_modifier() => is_absolute = true,
                Op::Phi if self.aliases.contains_key(&value) => {}
                _ => break,
            }
            value = function.operand(value, 0);
        }
        let source = match self.plain(value) {
            Source::Literal(bits) if is_absolute => Source::Literal(bits & !SIGN),
            source => source.with_modifier(if is_absolute { Modifier::Absolute } else { Modifier::None }),
        };
        if is_negated { source.negated_float() } else { source }
    }

    fn plain(&mut self, value: Value) -> Source {
        let (function, instruction) = (self.function, &self.function[value]);
        match instruction.op {
            Op::Constant => Source::Literal(instruction.bits()),
            Op::Undefined => Source::Literal(0),
            Op::Input => {
                let place = instruction.varying();
                let port = self.varyings.inputs[place.varying].expect("what is read has a port");
                let row = self.unit.placement.rows(place.signature)[place.varying];
                self.lane_of(port.register, Level9::lane(row, place.component))
            }
            Op::Uniform => self.constant(value, function.operand(value, 1), instruction.word() as usize),
            Op::LoadTable => self.constant(value, function.operand(value, 0), instruction.column().into()),
            Op::Extract => self.out.extract(function.operand(value, 0), instruction.component()),
            _ => self.out.scalar(value).into(),
        }
    }

    fn constant(&mut self, read: Value, row: Value, lane: usize) -> Source {
        let (address, offset) = self.function.split_offset(row);
        let address = self.function.matches(address, Op::IMin).map_or(address, |[inner, _]| inner);
        let relative = self.function.matches(address, Op::FToI).map(|[index]| match self.source(index) {
            Source::Temporary(scalar, Modifier::None) => scalar,
            _ => self.out.scalar(index),
        });
        let register = RegisterFile::Constant.at(self.uniforms.registers[read].saturating_add(offset));
        self.out.lane_of(Indexed { register, index: relative }, Lane::new(lane))
    }

    /// Computes a demanded value that [`source`](Self::source) reads from elsewhere.
    pub fn move_to_temporary(&mut self, value: Value) {
        let (result, source) = (self.out.scalar(value), self.source(value));
        self.lanewise(Opcode::Mov, result, &[source]);
    }

    pub fn vector(&mut self, values: impl IntoIterator<Item = Value>) -> Argument {
        Argument::new(Role::Positional, values.into_iter().map(|value| self.source(value)))
    }
}

/// A counted loop has no code on its way out, so its phis are the values that it carries there. Where other exits
/// would overwrite such a value, the phi is a variable that is set before the loop.
fn counted_phis(Unit { function, .. }: Unit<'_>) -> FxHashMap<Value, Value> {
    let aliases = |opener: Value| {
        let (end, is_own) = (function.end(opener), move |it: Value| function[it].op == Op::Param && it > opener);
        let phis = function.carried(end).map(|phi| (phi, function.operand(phi, 0)));
        phis.filter(move |&(_, carried)| function[end].exits() == 1 || is_own(carried))
    };
    counted_loops(function).flat_map(aliases).collect()
}

fn counted_loops(function: &Function) -> impl Iterator<Item = Value> {
    let is_test = |&value: &Value| function.matches(value, Op::If).is_some_and(|[it]| function[it].op == Op::Counted);
    function.values().filter(is_test).map(|test| function.operand(function.terminator(function.arms(test)[0]), 0))
}
