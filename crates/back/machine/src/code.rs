//! Direct3D instructions over scalars that have no register or lane yet.
//!
//! Selection makes one instruction for each scalar operation, the packer merges them, and the allocator gives each
//! scalar a home. A scalar is written once, unless it is a *variable*, which the copies before jumps write.

use arrayvec::ArrayVec;
use hlslc_base::define_id;
use hlslc_base::id::{IdVec, List, Pool};
use hlslc_bytecode::dxbc::{Message, Modifier, Opcode, OperandType, Operation, RegisterKind};
use hlslc_bytecode::{Lane, d3d9};
use hlslc_interface::{Precision, SystemValue};
use hlslc_ir::Group;

define_id! {
    /// 32 bits in a temporary register. A double is two.
    pub struct Scalar;
}

define_id! {
    pub struct InstructionId;
}

define_id! {
    pub struct RegisterId;
}

/// The lanes in a register.
pub const WIDTH: usize = 4;

/// One subscript of a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subscript {
    pub offset: u32,
    pub relative: Option<Scalar>,
}

impl From<u32> for Subscript {
    fn from(offset: u32) -> Self {
        Self { offset, relative: None }
    }
}

/// Any register but a temporary.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub kind: RegisterKind,
    pub subscripts: ArrayVec<Subscript, 3>,
    pub precision: Precision,
    pub non_uniform: bool,
    /// Rows that share a register stay in operands of their own if they mean different things to the pipeline.
    pub system_value: SystemValue,
}

impl Register {
    pub fn new(kind: RegisterKind, subscripts: &[Subscript]) -> Self {
        Self {
            kind,
            subscripts: subscripts.iter().copied().collect(),
            precision: Precision::Full,
            non_uniform: false,
            system_value: SystemValue::None,
        }
    }

    pub fn relatives(&self) -> impl Iterator<Item = Scalar> {
        self.subscripts.iter().filter_map(|subscript| subscript.relative)
    }
}

/// Where one lane of an argument comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Literal(u32),
    /// What an edge copy gives a variable that has no value on this path. It needs no `mov`.
    Nothing,
    Temporary(Scalar, Modifier),
    Register(RegisterId, Lane, Modifier),
}

impl Source {
    pub fn modifier(self) -> Modifier {
        match self {
            Self::Literal(_) | Self::Nothing => Modifier::None,
            Self::Temporary(_, modifier) | Self::Register(_, _, modifier) => modifier,
        }
    }

    /// A literal has its modifier folded in already.
    pub fn with_modifier(self, modifier: Modifier) -> Self {
        match self {
            Self::Literal(_) | Self::Nothing => self,
            Self::Temporary(scalar, _) => Self::Temporary(scalar, modifier),
            Self::Register(register, lane, _) => Self::Register(register, lane, modifier),
        }
    }

    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Temporary(scalar, _) => Some(scalar),
            _ => None,
        }
    }

    /// Whether one operand can hold both. `share_a_register` answers for two temporaries.
    #[inline]
    pub fn goes_with(self, other: Self, share_a_register: impl FnOnce(Scalar, Scalar) -> bool) -> bool {
        match (self, other) {
            (Self::Literal(_), Self::Literal(_)) => true,
            (Self::Register(a, _, first), Self::Register(b, _, second)) => a == b && first == second,
            (Self::Temporary(a, first), Self::Temporary(b, second)) => first == second && share_a_register(a, b),
            _ => false,
        }
    }
}

/// How an instruction reads an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One source for each result.
    Lanewise,
    /// From the first lane on, as `dp3` and coordinates are.
    Positional,
    Scalar,
    /// The two halves of a double, which must be `xy` or `zw`.
    Double,
    /// The byte offset of a buffer load. If it is a literal, the results' components add to it.
    LoadOffset,
    /// A register whose swizzle picks the results' components.
    Resource,
    /// A register with no lanes, such as a sampler.
    Bare,
    /// A register that is written, in as many lanes as the argument has.
    Written,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub role: Role,
    pub lanes: ArrayVec<Source, WIDTH>,
}

impl Argument {
    pub fn new(role: Role, lanes: impl IntoIterator<Item = Source>) -> Self {
        Self { role, lanes: lanes.into_iter().collect() }
    }

    #[inline]
    pub fn single(role: Role, source: Source) -> Self {
        let mut lanes = ArrayVec::new();
        lanes.push(source);
        Self { role, lanes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub scalar: Scalar,
    /// Which component of a texel, or which word of a buffer.
    pub component: u32,
    /// The lane of the instruction's target, if it has one.
    pub lane: Lane,
}

impl From<Scalar> for Outcome {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, component: 0, lane: Lane::X }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Computes each result apart, so it can take on another's.
    Packable,
    /// Stays as it is.
    Whole,
    /// Like `Whole`, and the results are the halves of a double.
    Double,
    /// Moves up to four sources, from anywhere, to the results. It becomes a `mov` for each source register.
    Copy,
    /// A copy to variables. Those before one jump act at once.
    EdgeCopy,
    /// Emits nothing. The results are the variables that a loop carries, which should share a register.
    Parameters,
    /// The same, for the variables that the end of a construct merges.
    Merges,
    /// A marker or a jump. `Nop` falls out of an arm.
    Flow,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub operation: Operation,
    /// The Direct3D 9 instruction that this is. `operation` is then the DXBC one that packs and allocates as it does.
    pub direct3d9: Option<d3d9::Operation>,
    pub results: ArrayVec<Outcome, WIDTH>,
    /// The results go to the second destination, as with a remainder or a cosine.
    pub writes_second: bool,
    /// The results are floats that need only 16 bits.
    pub is_minimum_precision: bool,
    /// A copy that moves something other than floats, so that every bit counts.
    pub copies_bits: bool,
    /// What the other destination gets: a status, or the other half of `sincos` or `udiv`.
    pub other: Option<Scalar>,
    /// The register that takes the results in place of a temporary.
    pub target: Option<RegisterId>,
    pub arguments: List<Argument>,
    /// Instructions merge only within a block: a stretch with no flow control and, for loads, no write.
    pub block: u32,
    pub group: Group,
}

impl Instruction {
    #[inline]
    pub fn new(kind: Kind, operation: impl Into<Operation>) -> Self {
        Self {
            kind,
            operation: operation.into(),
            direct3d9: None,
            results: ArrayVec::new(),
            writes_second: false,
            is_minimum_precision: false,
            copies_bits: false,
            other: None,
            target: None,
            arguments: List::EMPTY,
            block: 0,
            group: Group::default(),
        }
    }

    #[inline]
    pub fn giving(mut self, result: impl Into<Outcome>) -> Self {
        self.results.push(result.into());
        self
    }

    pub fn opcode(&self) -> Opcode {
        self.operation.opcode
    }

    pub fn become_mad(&mut self) {
        self.operation.opcode = Opcode::Mad;
        self.direct3d9.iter_mut().for_each(|operation| operation.opcode = d3d9::Opcode::Mad);
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.kind, Kind::Copy | Kind::EdgeCopy)
    }

    /// Whether an argument is read as numbers, and not as bits.
    pub fn reads_floats(&self, argument: usize) -> bool {
        match self.kind {
            _ if self.direct3d9.is_some() => true,
            Kind::Copy => !self.copies_bits,
            _ => !self.results.is_empty() && self.opcode().info().sources.get(argument) == Some(&OperandType::Float),
        }
    }

    pub fn declares_variables(&self) -> bool {
        matches!(self.kind, Kind::Parameters | Kind::Merges)
    }

    /// The results that live in temporaries.
    #[inline]
    pub fn temporaries(&self) -> impl Iterator<Item = Scalar> {
        let results = if self.target.is_none() { self.results.as_slice() } else { &[] };
        results.iter().map(|result| result.scalar).chain(self.other)
    }
}

#[derive(Debug, Default)]
pub struct Code {
    pub instructions: IdVec<InstructionId, Instruction>,
    pub arguments: Pool<Argument>,
    pub registers: IdVec<RegisterId, Register>,
    /// The program. Instructions that are not here have been merged into others.
    pub order: Vec<InstructionId>,
    pub scalar_count: usize,
    /// The texts of `printf` and `errorf`, with no operands yet.
    pub messages: Vec<Message>,
}

impl Code {
    /// The first of `count` consecutive new scalars.
    pub fn new_scalars(&mut self, count: usize) -> Scalar {
        self.scalar_count += count;
        Scalar::new(self.scalar_count - count)
    }

    /// Makes an instruction, which is not yet in the order.
    #[inline]
    pub fn add(
        &mut self,
        mut instruction: Instruction,
        arguments: impl IntoIterator<Item = Argument>,
    ) -> InstructionId {
        instruction.arguments = self.arguments.add(arguments);
        self.instructions.push(instruction)
    }

    #[inline]
    pub fn arguments_of(&self, id: InstructionId) -> &[Argument] {
        &self.arguments[self.instructions[id].arguments]
    }

    #[inline]
    pub fn arguments_mut(&mut self, id: InstructionId) -> &mut [Argument] {
        &mut self.arguments[self.instructions[id].arguments]
    }

    /// Visits every scalar that an instruction reads, subscripts too.
    #[inline]
    pub fn for_each_read(&self, id: InstructionId, mut visit: impl FnMut(Scalar)) {
        for argument in self.arguments_of(id) {
            for &source in &argument.lanes {
                match source {
                    Source::Temporary(scalar, _) => visit(scalar),
                    Source::Register(register, ..) => self.registers[register].relatives().for_each(&mut visit),
                    Source::Literal(_) | Source::Nothing => {}
                }
            }
        }
        if let Some(target) = self.instructions[id].target {
            self.registers[target].relatives().for_each(visit);
        }
    }
}
