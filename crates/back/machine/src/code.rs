//! Machine instructions over scalars that have no register or lane yet.
//!
//! Selection makes one instruction for each scalar operation, the packer merges them, and the allocator gives each
//! scalar a home. A scalar is written once, unless it is a *variable*, which the copies before jumps write.

use arrayvec::ArrayVec;
use hlslc_base::define_id;
use hlslc_base::id::{IdVec, List, Pool};
use hlslc_base::lanes::Lane;
use hlslc_ir::Group;

use crate::machine::{Class, Machine, ScalarId};

define_id! {
    pub struct InstructionId;
}

define_id! {
    pub struct RegisterId;
}

/// The lanes in a register.
pub const WIDTH: usize = 4;

/// The absolute value is taken before the negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Negate,
    Absolute,
    NegatedAbsolute,
}

impl Modifier {
    pub fn negated(self) -> Self {
        match self {
            Self::None => Self::Negate,
            Self::Negate => Self::None,
            Self::Absolute => Self::NegatedAbsolute,
            Self::NegatedAbsolute => Self::Absolute,
        }
    }
}

/// Where one lane of an argument comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Literal(u32),
    /// What an edge copy gives a variable that has no value on this path. It needs no `mov`.
    Nothing,
    Temporary(ScalarId, Modifier),
    Register(RegisterId, Lane, Modifier),
}

impl From<ScalarId> for Source {
    fn from(scalar: ScalarId) -> Self {
        Self::Temporary(scalar, Modifier::None)
    }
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

    pub fn negated_float(self) -> Self {
        match self {
            Self::Literal(bits) => Self::Literal((-f32::from_bits(bits)).to_bits()),
            _ => self.negated_integer(),
        }
    }

    pub fn negated_integer(self) -> Self {
        match self {
            Self::Literal(bits) => Self::Literal(bits.wrapping_neg()),
            _ => self.with_modifier(self.modifier().negated()),
        }
    }

    pub fn scalar(self) -> Option<ScalarId> {
        if let Self::Temporary(scalar, _) = self { Some(scalar) } else { None }
    }

    /// The lane of its register that it reads. `lane_of` answers for a temporary.
    pub fn lane(self, lane_of: impl FnOnce(ScalarId) -> Option<Lane>) -> Option<Lane> {
        match self {
            Self::Temporary(scalar, _) => lane_of(scalar),
            Self::Register(_, lane, _) => Some(lane),
            Self::Literal(_) | Self::Nothing => None,
        }
    }

    /// Whether one operand can hold both. `share_a_register` answers for two temporaries.
    #[inline]
    pub fn goes_with(self, other: Self, share_a_register: impl FnOnce(ScalarId, ScalarId) -> bool) -> bool {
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

    pub fn scalar(source: Source) -> Self {
        Self::single(Role::Scalar, source)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub scalar: ScalarId,
    /// Which component of a texel, or which word of a buffer.
    pub component: u32,
    /// The lane of the instruction's target, if it has one.
    pub lane: Lane,
}

impl From<ScalarId> for Outcome {
    fn from(scalar: ScalarId) -> Self {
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
    /// The same, for the phis at the end of a construct.
    Phis,
    Flow(Flow),
}

/// A marker or a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    /// A `switch`, or a call through an interface, which has a case for each class.
    Switch,
    /// A `case` or the `default`.
    Case,
    EndSwitch,
    /// Falls out of an arm of an `if`, which takes no code.
    Fall,
    Break,
    Continue,
    Return,
}

impl Flow {
    pub fn opens(self) -> bool {
        matches!(self, Self::If | Self::Loop | Self::Switch)
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::EndIf | Self::EndLoop | Self::EndSwitch)
    }
}

#[derive(Clone)]
pub struct Instruction<M: Machine> {
    pub kind: Kind,
    pub operation: M::Operation,
    pub results: ArrayVec<Outcome, WIDTH>,
    /// The results go to the second destination, as with a remainder or a cosine.
    pub writes_second: bool,
    /// The results are floats that need only 16 bits.
    pub is_minimum_precision: bool,
    /// A copy that moves something other than floats, so that every bit counts.
    pub copies_bits: bool,
    /// What the other destination gets: a status, or the other half of `sincos` or `udiv`.
    pub other: Option<ScalarId>,
    /// The register that takes the results in place of a temporary.
    pub target: Option<RegisterId>,
    pub arguments: List<Argument>,
    /// Instructions merge only within a block: a stretch with no flow control and, for loads, no write.
    pub block: u32,
    pub group: Group,
}

impl<M: Machine> Instruction<M> {
    #[inline]
    pub fn new(kind: Kind, operation: impl Into<M::Operation>) -> Self {
        Self {
            kind,
            operation: operation.into(),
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

    pub fn giving(mut self, result: impl Into<Outcome>) -> Self {
        self.results.push(result.into());
        self
    }

    #[inline(always)]
    pub(crate) fn class(&self) -> Class {
        M::properties(self.operation).class
    }

    pub fn flow(&self) -> Option<Flow> {
        if let Kind::Flow(flow) = self.kind { Some(flow) } else { None }
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.kind, Kind::Copy | Kind::EdgeCopy)
    }

    /// Whether an argument is read as numbers, and not as bits.
    pub fn reads_floats(&self, argument: usize) -> bool {
        match self.kind {
            Kind::EdgeCopy => false,
            Kind::Copy => !self.copies_bits,
            _ => M::reads_floats(self.operation, argument),
        }
    }

    pub fn declares_variables(&self) -> bool {
        matches!(self.kind, Kind::Parameters | Kind::Phis)
    }

    /// The results that live in temporaries.
    #[inline]
    pub fn temporaries(&self) -> impl Iterator<Item = ScalarId> {
        let results = if self.target.is_none() { self.results.as_slice() } else { &[] };
        results.iter().map(|result| result.scalar).chain(self.other)
    }
}

pub struct Code<M: Machine> {
    pub instructions: IdVec<InstructionId, Instruction<M>>,
    pub arguments: Pool<Argument>,
    pub registers: IdVec<RegisterId, M::Register>,
    /// The program. Instructions that are not here have been merged into others.
    pub order: Vec<InstructionId>,
    pub scalar_count: usize,
}

impl<M: Machine> Code<M> {
    /// The first of `count` consecutive new scalars.
    pub fn new_scalars(&mut self, count: usize) -> ScalarId {
        self.scalar_count += count;
        ScalarId::new(self.scalar_count - count)
    }

    /// Makes an instruction, which is not yet in the order.
    #[inline]
    pub fn add(&mut self, it: Instruction<M>, arguments: impl IntoIterator<Item = Argument>) -> InstructionId {
        self.instructions.push(Instruction { arguments: self.arguments.add(arguments), ..it })
    }

    pub fn program(&self) -> impl Iterator<Item = &Instruction<M>> {
        self.order.iter().map(|&id| &self.instructions[id])
    }

    pub fn arguments_of(&self, id: InstructionId) -> &[Argument] {
        &self.arguments[self.instructions[id].arguments]
    }

    pub fn arguments_mut(&mut self, id: InstructionId) -> &mut [Argument] {
        &mut self.arguments[self.instructions[id].arguments]
    }

    /// Visits every scalar that an instruction reads, subscripts too.
    #[inline]
    pub fn for_each_read(&self, id: InstructionId, mut visit: impl FnMut(ScalarId)) {
        for argument in self.arguments_of(id) {
            for &source in &argument.lanes {
                match source {
                    Source::Temporary(scalar, _) => visit(scalar),
                    Source::Register(register, ..) => M::indexes(&self.registers[register]).for_each(&mut visit),
                    Source::Literal(_) | Source::Nothing => {}
                }
            }
        }
        if let Some(target) = self.instructions[id].target {
            M::indexes(&self.registers[target]).for_each(visit);
        }
    }
}
