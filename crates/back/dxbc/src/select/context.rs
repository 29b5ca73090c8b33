//! What every part of selection shares: the code so far, and the way from an IR value to a machine source.

use hlslc_base::id::IdVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{Opcode, Test};
use hlslc_interface::{Interface, Placement};
use hlslc_ir::{Access, Body, Function, Group, Liveness, Op, Phase, Rules, Type, Value};
use hlslc_machine::{Argument, Kind, Modifier, RegisterId, Role, ScalarId, Source};
use hlslc_target::Model;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::registers::{self, Arrays};
use crate::machine::{Code, Instruction, Register, Subscript};

#[derive(Clone, Copy, Default)]
struct Demand {
    /// The first of the value's scalars: two for a double, and for a tuple one for each component.
    scalar: Option<ScalarId>,
    /// The components of a tuple that are read.
    components: u8,
    /// A store that a later one has taken in.
    is_absorbed: bool,
}

pub(super) struct Context<'a> {
    pub interface: &'a Interface,
    pub placement: &'a Placement<'a>,
    pub function: &'a Function,
    pub phase: Phase,
    pub liveness: &'a Liveness,
    pub rules: Rules,
    pub arrays: &'a Arrays,
    pub code: Code,
    pub group: Group,
    /// The current block for most instructions, and the current one for loads of memory that can change.
    block: u32,
    memory_block: u32,
    demands: IdVec<Value, Demand>,
    register_ids: FxHashMap<Register, RegisterId>,
    /// Free values that must be in a temporary. They are moved there at the start of the program.
    preloaded: Vec<Value>,
}

impl<'a> Context<'a> {
    pub fn new(
        placement: &'a Placement<'a>,
        body: &'a Body,
        liveness: &'a Liveness,
        rules: Rules,
        arrays: &'a Arrays,
    ) -> Self {
        let function = &body.function;
        /// A guess at the inputs, outputs and constants of a small shader.
        const REGISTERS: usize = 14;
        let code = Code::with_capacity(function.size(), REGISTERS);
        Self {
            interface: placement.interface,
            placement,
            function,
            phase: body.phase,
            liveness,
            rules,
            arrays,
            code,
            group: Group::default(),
            block: 0,
            memory_block: 0,
            demands: IdVec::filled(function.size(), Demand::default()),
            register_ids: FxHashMap::with_capacity_and_hasher(REGISTERS, FxBuildHasher),
            preloaded: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Code {
        self.group = Group::default();
        while let Some(value) = self.preloaded.pop() {
            self.move_to_temporary(value);
        }
        self.code.order.reverse();
        self.code
    }

    pub fn model(&self) -> Model {
        self.interface.profile.model
    }

    /// Puts an instruction before all those so far.
    #[inline]
    pub fn push(&mut self, instruction: Instruction, arguments: impl IntoIterator<Item = Argument>) {
        let id = self.code.add(Instruction { block: self.block, group: self.group, ..instruction }, arguments);
        self.code.order.push(id);
    }

    /// Like [`push`](Self::push), for a load that must not pass a write.
    pub fn push_load(&mut self, instruction: Instruction, arguments: impl IntoIterator<Item = Argument>) {
        let block = std::mem::replace(&mut self.block, self.memory_block);
        self.push(instruction, arguments);
        self.block = block;
    }

    pub fn end_memory_block(&mut self) {
        self.memory_block += 1;
    }

    pub fn end_block(&mut self) {
        self.end_memory_block();
        self.block = self.memory_block;
    }

    pub fn is_demanded(&self, value: Value) -> bool {
        self.demands[value].scalar.is_some()
    }

    pub fn is_pending(&self, store: Value) -> bool {
        self.liveness.is_live(store) && !self.demands[store].is_absorbed
    }

    pub fn absorb(&mut self, store: Value) {
        self.demands[store].is_absorbed = true;
    }

    /// The first scalar of a value, which is computed into it from now on.
    #[inline]
    pub fn scalar(&mut self, value: Value) -> ScalarId {
        if let Some(scalar) = self.demands[value].scalar {
            return scalar;
        }
        let instruction = &self.function[value];
        if instruction.is_free() {
            self.preloaded.push(value);
        }
        let count = match instruction.ty {
            Type::Double => 2,
            Type::Tuple => Access::STATUS as usize + 1,
            _ => 1,
        };
        *self.demands[value].scalar.insert(self.code.new_scalars(count))
    }

    /// The scalar of one component of a tuple, if anything reads it.
    pub fn component(&self, tuple: Value, component: u32) -> Option<ScalarId> {
        let Demand { scalar, components, .. } = self.demands[tuple];
        if components >> component & 1 == 0 { None } else { Some(offset(scalar?, component)) }
    }

    pub fn intern(&mut self, register: Register) -> RegisterId {
        let registers = &mut self.code.registers;
        *self.register_ids.entry(register).or_insert_with_key(|register| registers.push(register.clone()))
    }

    /// The bits of a 32-bit value, with no modifier.
    pub fn source(&mut self, value: Value) -> Source {
        let (function, value) = (self.function, self.same_bits(value));
        let instruction = &function[value];
        match instruction.op {
            Op::Constant => Source::Literal(instruction.bits()),
            Op::Undefined => Source::Literal(0),
            Op::Input | Op::Uniform | Op::LoadTable => {
                let (register, lane) = registers::operand(self, value);
                Source::Register(register, lane, Modifier::None)
            }
            Op::Extract => {
                let tuple = function.operand(value, 0);
                if function[tuple].op == Op::Undefined {
                    return Source::Literal(0);
                }
                self.demands[tuple].components |= 1 << instruction.component();
                plain(offset(self.scalar(tuple), instruction.component()))
            }
            Op::DoubleLow => self.halves(function.operand(value, 0))[0],
            Op::DoubleHigh => self.halves(function.operand(value, 0))[1],
            _ => plain(self.scalar(value)),
        }
    }

    /// The bits of a double, with no modifier.
    pub fn halves(&mut self, value: Value) -> [Source; 2] {
        let value = self.same_bits(value);
        match self.function.matches(value, Op::MakeDouble) {
            Some(halves) => halves.map(|half| self.source(half)),
            None if self.function[value].op == Op::Undefined => [Source::Literal(0); 2],
            None => [0, 1].map(|half| plain(offset(self.scalar(value), half))),
        }
    }

    /// A double for an operand that takes float modifiers.
    pub fn double(&mut self, value: Value) -> [Source; 2] {
        let (inner, modifier) = self.peel(value);
        let mut halves = self.halves(inner);
        // Half of a double cannot fold a modifier in, as a whole literal has.
        if modifier != Modifier::None
            && let Some(parts) = self.function.matches::<2>(self.same_bits(inner), Op::MakeDouble)
        {
            for (half, part) in halves.iter_mut().zip(parts).filter(|(half, _)| matches!(half, Source::Literal(_))) {
                *half = plain(self.scalar(part));
            }
        }
        halves.map(|half| half.with_modifier(modifier))
    }

    /// A value without the operations around it that change no bit.
    fn same_bits(&self, mut value: Value) -> Value {
        while matches!(self.function[value].op, Op::Bitcast | Op::Precise | Op::NonUniform) {
            value = self.function.operand(value, 0);
        }
        value
    }

    /// A float or double without the negation and absolute value around it, and the modifier that stands for them.
    pub fn peel(&self, mut value: Value) -> (Value, Modifier) {
        let (mut is_negated, mut is_absolute) = (false, false);
        loop {
            match self.function[value].op {
                Op::FNeg => is_negated ^= !is_absolute,
                Op::FAbs => is_absolute = true,
                _ => break,
            }
            value = self.function.operand(value, 0);
        }
        let modifier = match (is_negated, is_absolute) {
            (false, false) => Modifier::None,
            (true, false) => Modifier::Negate,
            (false, true) => Modifier::Absolute,
            (true, true) => Modifier::NegatedAbsolute,
        };
        (value, modifier)
    }

    /// A 32-bit value for an operand that takes float modifiers.
    #[inline]
    pub fn float(&mut self, value: Value) -> Source {
        let (inner, modifier) = self.peel(value);
        self.source(inner).with_modifier(modifier)
    }

    /// An integer for an operand that can negate it.
    pub fn integer(&mut self, value: Value) -> Source {
        let function = self.function;
        let negated = match *function.operands(value) {
            [inner] if function[value].op == Op::INeg => inner,
            // True is -1.
            [truth, one, zero]
                if function[value].op == Op::Select
                    && (function.constant(one), function.constant(zero)) == (Some(1), Some(0)) =>
            {
                truth
            }
            _ => return self.source(value),
        };
        self.source(negated).with_modifier(Modifier::Negate)
    }

    /// What to test in place of a bool.
    pub fn condition(&mut self, value: Value) -> (Source, Test) {
        let function = self.function;
        let (tested, is_inverted) = match (function[value].op, function.operands(value)) {
            (Op::Not, &[inner]) => (inner, true),
            (op @ (Op::IEq | Op::INe), &[inner, zero]) if function.constant(zero) == Some(0) => (inner, op == Op::IEq),
            _ => (value, false),
        };
        (self.source(tested), if is_inverted { Test::Zero } else { Test::NonZero })
    }

    pub fn vector(&mut self, role: Role, values: &[Value]) -> Argument {
        Argument::new(role, values.iter().map(|&value| self.float(value)))
    }

    /// `base + index`. Only a temporary can index a register.
    pub fn subscript(&mut self, base: u32, index: Value) -> Subscript {
        if let Some(index) = self.function.constant(index) {
            return base.wrapping_add(index).into();
        }
        let (variable, offset) = match self.function.split_offset(index) {
            (variable, offset) if offset < u32::from(u16::MAX) => (variable, offset),
            _ => (index, 0),
        };
        let relative = self.source(variable).scalar().unwrap_or_else(|| self.scalar(variable));
        Subscript { offset: base + offset, relative: Some(relative) }
    }

    /// Computes a demanded value that [`source`](Self::source) reads from elsewhere.
    pub fn move_to_temporary(&mut self, value: Value) {
        let instruction = Instruction::new(Kind::Packable, Opcode::Mov).giving(self.scalar(value));
        let source = self.source(value);
        self.push(instruction, [Argument::single(Role::Lanewise, source)]);
    }

    pub fn register_argument(&mut self, role: Role, register: Register) -> Argument {
        Argument::single(role, Source::Register(self.intern(register), Lane::X, Modifier::None))
    }
}

pub(super) fn plain(scalar: ScalarId) -> Source {
    Source::Temporary(scalar, Modifier::None)
}

pub(super) fn offset(first: ScalarId, count: u32) -> ScalarId {
    ScalarId::new(first.index() + count as usize)
}
