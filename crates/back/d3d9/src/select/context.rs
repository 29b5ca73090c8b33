//! What every part of selection shares: the code so far, and the way from an IR value to a machine source.

use hlslc_base::id::IdVec;
use hlslc_bytecode::d3d9::{Level9, Opcode, Operation, Register, RegisterFile, ResultFlags};
use hlslc_bytecode::dxbc::{Modifier, RegisterKind};
use hlslc_bytecode::{Lane, dxbc};
use hlslc_ir::{Function, Group, Marks, Op, Type, Value};
use hlslc_machine::{
    self as machine, Argument, Code, Instruction, Kind, RegisterId, Role, Scalar, Source, Subscript, WIDTH,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Selection;
use crate::Input;
use crate::literals::SIGN;
use crate::uniforms::Uniforms;
use crate::varyings::Varyings;

pub(super) struct Context<'a> {
    pub input: Input<'a>,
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
    scalars: IdVec<Value, Option<Scalar>>,
    registers: IdVec<RegisterId, Register>,
    register_ids: FxHashMap<(Register, Option<Scalar>), RegisterId>,
    /// Free values that must be in a temporary. They are moved there at the start of the program.
    preloaded: Vec<Value>,
}

impl<'a> Context<'a> {
    pub fn new(input: Input<'a>, varyings: &'a Varyings, uniforms: &'a Uniforms) -> Self {
        Self {
            input,
            function: input.function,
            varyings,
            uniforms,
            code: Code::default(),
            block: 0,
            counted_loops: super::flow::counted_loops(input.function).collect(),
            aliases: super::flow::counted_phis(input),
            group: Group::default(),
            flags: ResultFlags::empty(),
            scalars: IdVec::filled(input.function.size(), None),
            registers: IdVec::default(),
            register_ids: FxHashMap::default(),
            preloaded: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Selection {
        while let Some(value) = self.preloaded.pop() {
            self.move_to_temporary(value);
        }
        self.code.order.reverse();
        Selection { code: self.code, registers: self.registers }
    }

    /// What is pushed from now on stands for `value`.
    pub fn enter(&mut self, value: Value) {
        let is_partial =
            self.input.is_partial_precision || self.function.allows_narrowing(value, Marks::PARTIAL_PRECISION);
        let capabilities = self.input.capabilities;
        self.group = self.function.group(value);
        self.flags.set(ResultFlags::PARTIAL_PRECISION, is_partial && capabilities.is_pixel());
    }

    pub fn instruction(&self, kind: Kind, operation: impl Into<Operation>) -> Instruction {
        let operation: Operation = operation.into();
        let nearest = match operation.opcode {
            Opcode::Add => dxbc::Opcode::Add,
            Opcode::Mul => dxbc::Opcode::Mul,
            Opcode::Mad => dxbc::Opcode::Mad,
            Opcode::Min => dxbc::Opcode::Min,
            Opcode::Max => dxbc::Opcode::Max,
            Opcode::Dp2Add | Opcode::Dp3 | Opcode::Dp4 => dxbc::Opcode::Dp4,
            _ => dxbc::Opcode::Mov,
        };
        let direct3d9 = Some(Operation { flags: operation.flags | self.flags, ..operation });
        let saturate = operation.flags.contains(ResultFlags::SATURATE);
        Instruction { direct3d9, ..Instruction::new(kind, dxbc::Operation { saturate, ..nearest.into() }) }
    }

    /// Puts an instruction before all those so far.
    pub fn push(&mut self, instruction: Instruction, arguments: impl IntoIterator<Item = Argument>) {
        let id = self.code.add(Instruction { block: self.block, group: self.group, ..instruction }, arguments);
        self.code.order.push(id);
    }

    pub fn lanewise(&mut self, operation: impl Into<Operation>, result: Scalar, sources: &[Source]) {
        let instruction = self.instruction(Kind::Packable, operation).giving(result);
        self.push(instruction, sources.iter().map(|&source| Argument::single(Role::Lanewise, source)));
    }

    pub fn demanded(&self, value: Value) -> Option<Scalar> {
        self.scalars[value]
    }

    /// The first scalar of a value, which is computed into it from now on.
    pub fn scalar(&mut self, value: Value) -> Scalar {
        *self.scalars[value].get_or_insert_with(|| {
            self.preloaded.extend(self.function[value].is_free().then_some(value));
            self.code.new_scalars(if self.function[value].ty == Type::Tuple { WIDTH } else { 1 })
        })
    }

    pub fn register(&mut self, register: Register, relative: Option<Scalar>) -> RegisterId {
        *self.register_ids.entry((register, relative)).or_insert_with(|| {
            self.registers.push(register);
            // The shared stages look only at what indexes it.
            self.code
                .registers
                .push(machine::Register::new(RegisterKind::Input, &[Subscript { offset: register.number, relative }]))
        })
    }

    pub fn lane_of(&mut self, register: Register, lane: Lane) -> Source {
        Source::Register(self.register(register, None), lane, Modifier::None)
    }

    pub fn source(&mut self, mut value: Value) -> Source {
        let (function, mut is_negated, mut is_absolute) = (self.function, false, false);
        loop {
            match function[value].op {
                Op::FNeg => is_negated ^= !is_absolute,
                Op::FAbs if self.input.capabilities.has_absolute_modifier() => is_absolute = true,
                Op::Phi if self.aliases.contains_key(&value) => {}
                _ => break,
            }
            value = function.operand(value, 0);
        }
        let source = if is_absolute { absolute(self.plain(value)) } else { self.plain(value) };
        if is_negated { negated(source) } else { source }
    }

    fn plain(&mut self, value: Value) -> Source {
        let (function, instruction) = (self.function, &self.function[value]);
        match instruction.op {
            Op::Constant => Source::Literal(instruction.bits()),
            Op::Undefined => Source::Literal(0),
            Op::Input => {
                let place = instruction.varying();
                let port = self.varyings.inputs[place.varying].expect("what is read has a port");
                self.lane_of(port.register, Level9::lane(&self.input.interface.inputs[place.varying], place.component))
            }
            Op::Uniform => self.constant(value, function.operand(value, 1), instruction.word() as usize),
            Op::LoadTable => self.constant(value, function.operand(value, 0), instruction.column().into()),
            Op::Extract => {
                let first = self.scalar(function.operand(value, 0));
                temporary(Scalar::new(first.index() + instruction.component() as usize))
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

pub(super) fn temporary(scalar: Scalar) -> Source {
    Source::Temporary(scalar, Modifier::None)
}

pub(super) fn negated(source: Source) -> Source {
    match (source, source.modifier()) {
        (Source::Literal(bits), _) => Source::Literal(bits ^ SIGN),
        (_, Modifier::None) => source.with_modifier(Modifier::Negate),
        (_, Modifier::Negate) => source.with_modifier(Modifier::None),
        (_, Modifier::Absolute) => source.with_modifier(Modifier::NegatedAbsolute),
        (_, Modifier::NegatedAbsolute) => source.with_modifier(Modifier::Absolute),
    }
}

fn absolute(source: Source) -> Source {
    if let Source::Literal(bits) = source {
        Source::Literal(bits & !SIGN)
    } else {
        source.with_modifier(Modifier::Absolute)
    }
}
