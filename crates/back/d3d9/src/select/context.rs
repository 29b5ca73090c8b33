//! What every part of selection shares: the code so far, and the way from an IR value to a machine source.

use hlslc_base::id::IdVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{Level9, Opcode, Operation, Register, RegisterFile, ResultFlags};
use hlslc_ir::{Function, Group, Marks, Op, Type, Value};
use hlslc_machine::{Argument, Kind, Modifier, RegisterId, Role, ScalarId, Source, WIDTH};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::literals::SIGN;
use crate::machine::{Code, Indexed, Instruction};
use crate::uniforms::Uniforms;
use crate::unit::Unit;
use crate::varyings::Varyings;

pub(super) struct Context<'a> {
    pub unit: Unit<'a>,
    pub function: &'a Function,
    pub varyings: &'a Varyings,
    pub uniforms: &'a Uniforms,
    pub code: Code,
    pub block: u32,
    pub counted_loops: FxHashSet<Value>,
    /// The phis of counted loops, each with the value that it has when the count runs out.
    pub aliases: FxHashMap<Value, Value>,
    group: Group,
    flags: ResultFlags,
    /// The first scalar of each demanded value. A sample has four.
    scalars: IdVec<Value, Option<ScalarId>>,
    register_ids: FxHashMap<Indexed, RegisterId>,
    /// Free values that must be in a temporary. They are moved there at the start of the program.
    preloaded: Vec<Value>,
}

impl<'a> Context<'a> {
    pub fn new(unit: Unit<'a>, varyings: &'a Varyings, uniforms: &'a Uniforms) -> Self {
        Self {
            unit,
            function: unit.function,
            varyings,
            uniforms,
            code: Code::with_capacity(unit.function.size(), 0),
            block: 0,
            counted_loops: counted_loops(unit.function).collect(),
            aliases: counted_phis(unit),
            group: Group::default(),
            flags: ResultFlags::empty(),
            scalars: IdVec::filled(unit.function.size(), None),
            register_ids: FxHashMap::default(),
            preloaded: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Code {
        while let Some(value) = self.preloaded.pop() {
            self.move_to_temporary(value);
        }
        self.code.order.reverse();
        self.code
    }

    /// What is pushed from now on stands for `value`.
    pub fn enter(&mut self, value: Value) {
        let is_partial =
            self.unit.is_partial_precision || self.function.allows_narrowing(value, Marks::PARTIAL_PRECISION);
        let capabilities = self.unit.capabilities;
        self.group = self.function.group(value);
        self.flags.set(ResultFlags::PARTIAL_PRECISION, is_partial && capabilities.is_pixel());
    }

    pub fn instruction(&self, kind: Kind, operation: impl Into<Operation>) -> Instruction {
        let operation: Operation = operation.into();
        Instruction::new(kind, Operation { flags: operation.flags | self.flags, ..operation })
    }

    /// Puts an instruction before all those so far.
    pub fn push(&mut self, instruction: Instruction, arguments: impl IntoIterator<Item = Argument>) {
        let id = self.code.add(Instruction { block: self.block, group: self.group, ..instruction }, arguments);
        self.code.order.push(id);
    }

    pub fn lanewise(&mut self, operation: impl Into<Operation>, result: ScalarId, sources: &[Source]) {
        let instruction = self.instruction(Kind::Packable, operation).giving(result);
        self.push(instruction, sources.iter().map(|&source| Argument::single(Role::Lanewise, source)));
    }

    pub fn demanded(&self, value: Value) -> Option<ScalarId> {
        self.scalars[value]
    }

    /// The first scalar of a value, which is computed into it from now on.
    pub fn scalar(&mut self, value: Value) -> ScalarId {
        *self.scalars[value].get_or_insert_with(|| {
            if self.function[value].is_free() {
                self.preloaded.push(value);
            }
            self.code.new_scalars(if self.function[value].ty == Type::Tuple { WIDTH } else { 1 })
        })
    }

    pub fn register(&mut self, register: Register, index: Option<ScalarId>) -> RegisterId {
        *self.register_ids.entry(Indexed { register, index }).or_insert_with_key(|&it| self.code.registers.push(it))
    }

    pub fn lane_of(&mut self, register: Register, lane: Lane) -> Source {
        Source::Register(self.register(register, None), lane, Modifier::None)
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
        let source = if is_absolute { absolute(self.plain(value)) } else { self.plain(value) };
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
            Op::Extract => {
                let first = self.scalar(function.operand(value, 0));
                temporary(ScalarId::new(first.index() + instruction.component() as usize))
            }
            _ => temporary(self.scalar(value)),
        }
    }

    fn constant(&mut self, read: Value, row: Value, lane: usize) -> Source {
        let (address, offset) = self.function.split_offset(row);
        let address = self.function.matches(address, Op::IMin).map_or(address, |[inner, _]| inner);
        let relative = self.function.matches(address, Op::FToI).map(|[index]| match self.source(index) {
            Source::Temporary(scalar, Modifier::None) => scalar,
            _ => self.scalar(index),
        });
        let register = RegisterFile::Constant.at(self.uniforms.registers[read].saturating_add(offset));
        Source::Register(self.register(register, relative), Lane::new(lane), Modifier::None)
    }

    /// Computes a demanded value that [`source`](Self::source) reads from elsewhere.
    pub fn move_to_temporary(&mut self, value: Value) {
        let (result, source) = (self.scalar(value), self.source(value));
        self.lanewise(Opcode::Mov, result, &[source]);
    }

    pub fn vector(&mut self, values: impl IntoIterator<Item = Value>) -> Argument {
        Argument::new(Role::Positional, values.into_iter().map(|value| self.source(value)))
    }
}

pub(super) fn temporary(scalar: ScalarId) -> Source {
    Source::Temporary(scalar, Modifier::None)
}

fn absolute(source: Source) -> Source {
    if let Source::Literal(bits) = source {
        Source::Literal(bits & !SIGN)
    } else {
        source.with_modifier(Modifier::Absolute)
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
