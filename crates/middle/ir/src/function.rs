//! The data of the IR, and the ways to read it.

use std::ops::Index;
use std::rc::Rc;

use bitflags::bitflags;
use hlslc_base::define_id;
use hlslc_base::id::{IdVec, List, Pool};
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{Interface, PointerId, ResourceId, Signature, VaryingId};

use crate::access::Access;
use crate::builder::Rules;
use crate::op::{Effect, Hint, Op};

define_id! {
    /// An instruction, and its result.
    pub struct Value;
}

define_id! {
    pub struct ArrayId;
}

define_id! {
    pub struct SharedId;
}

define_id! {
    pub struct MessageId;
}

define_id! {
    /// One meeting of the elaborator with a loop of the source. A later stage asks by this for the loop to be unrolled.
    pub struct LoopSite;
}

impl Value {
    #[inline]
    pub const fn next(self) -> Self {
        Self::new(self.index() + 1)
    }
}

#[derive(Clone, Debug)]
pub struct Module {
    pub interface: Interface,
    /// One body, or for a hull shader one for each phase, in the order that they run.
    pub bodies: Vec<Body>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub phase: Phase,
    pub function: Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The entry point. A hull shader runs it for each output control point.
    Main,
    /// A hull shader's patch-constant function, or a part of it that needs nothing from the other parts.
    PatchConstant,
    /// The part of a patch-constant function that reads what the other parts have written.
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No result.
    Void,
    Bool,
    Int,
    Float,
    Double,
    Object,
    /// Several results, which `Extract` reads.
    Tuple,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        const PRECISE = 1;
        /// An object whose index differs between invocations.
        const NON_UNIFORM = 2;
        /// `min16float` and its kin: the result may have 16 bits.
        const MINIMUM_PRECISION = 4;
        /// `half` on Direct3D 9.
        const PARTIAL_PRECISION = 8;
        /// An object whose index is a register that a class instance names. Its resource only gives its type.
        const OF_INSTANCE = 16;
        /// The value is free. The builder works this out.
        const FREE = 0x80;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub marks: Marks,
    /// [`Op`] says what this and the immediate hold. Both are 0 elsewhere.
    pub detail: u8,
    pub immediate: u32,
    pub(crate) operands: List<Value>,
}

const _: () = assert!(size_of::<Instruction>() == 16);

impl Instruction {
    /// An instruction for [`Builder::emit`](crate::Builder::emit) to give operands.
    #[inline]
    pub const fn new(op: Op, ty: Type) -> Self {
        Self { op, ty, marks: Marks::empty(), detail: 0, immediate: 0, operands: List::EMPTY }
    }

    #[inline]
    pub const fn with_immediate(self, immediate: u32) -> Self {
        Self { immediate, ..self }
    }

    #[inline]
    pub const fn with_detail(self, detail: u8) -> Self {
        Self { detail, ..self }
    }

    pub const fn with_marks(self, marks: Marks) -> Self {
        Self { marks, ..self }
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.marks.contains(Marks::FREE)
    }

    pub fn is_precise(&self) -> bool {
        self.marks.contains(Marks::PRECISE)
    }

    pub fn hint(&self) -> Hint {
        Hint::ALL[usize::from(self.detail)]
    }

    pub fn resource(&self) -> ResourceId {
        ResourceId::new(self.immediate as usize)
    }

    pub fn pointer(&self) -> PointerId {
        PointerId::new(self.immediate as usize)
    }

    pub fn array(&self) -> ArrayId {
        ArrayId::new(self.immediate as usize)
    }

    pub fn shared(&self) -> SharedId {
        SharedId::new(self.immediate as usize)
    }

    pub fn message(&self) -> MessageId {
        MessageId::new(self.immediate as usize)
    }

    pub fn varying(&self) -> VaryingComponent {
        VaryingComponent::unpack(self.immediate)
    }
}

/// One scalar of a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VaryingComponent {
    pub signature: Signature,
    pub varying: VaryingId,
    pub component: u8,
}

impl VaryingComponent {
    const SIGNATURES: [Signature; 3] = [Signature::Input, Signature::Output, Signature::PatchConstant];

    pub fn pack(self) -> u32 {
        (self.varying.index() as u32) << 4 | (self.signature as u32) << 2 | u32::from(self.component)
    }

    fn unpack(bits: u32) -> Self {
        Self {
            signature: Self::SIGNATURES[(bits >> 2 & 3) as usize],
            varying: VaryingId::new(bits as usize >> 4),
            component: bits as u8 & 3,
        }
    }
}

/// An array that is indexed at run time: rows of one to four 32-bit values.
#[derive(Clone, Debug)]
pub struct Array {
    pub rows: u32,
    pub columns: u8,
    /// The bits of a constant table, row by row.
    pub table: Option<Rc<[u32]>>,
    pub location: Location,
}

/// A `groupshared` variable.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    /// The bytes in one element; 0 for raw memory, whose elements are words and which only byte offsets address.
    pub stride: u32,
    pub elements: u32,
    pub location: Location,
}

/// What `printf` or `errorf` tells a debugger.
#[derive(Clone, Debug)]
pub struct Message {
    pub is_error: bool,
    pub format: Vec<u8>,
    /// How many of the instruction's operands each argument is, at most four.
    pub widths: Vec<u8>,
}

/// The memory and the texts that a function declares.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub arrays: IdVec<ArrayId, Array>,
    pub shared: IdVec<SharedId, Shared>,
    pub messages: IdVec<MessageId, Message>,
}

bitflags! {
    /// What a function may hold, so that a pass with nothing to do is skipped.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u8 {
        const BRANCH = 1;
        const LOOP = 2;
        /// A scope, or an exit that passes a loop or switch on its way.
        const FAR_EXIT = 4;
        const PRECISE = 8;
        const GRADIENT = 16;
        const BARRIER = 32;
        const NON_UNIFORM = 64;
        /// See [`Builder::poison`](crate::Builder::poison). A rebuild does not pass this on.
        const POISON = 128;
    }
}

impl Contents {
    #[inline]
    pub(crate) fn of(op: Op) -> Self {
        match op {
            Op::If | Op::Switch => Self::BRANCH,
            Op::Loop => Self::LOOP,
            Op::Scope => Self::FAR_EXIT,
            Op::Precise => Self::PRECISE,
            Op::Barrier => Self::BARRIER,
            Op::NonUniform => Self::NON_UNIFORM,
            _ if op.effect() == Effect::Gradient => Self::GRADIENT,
            _ => Self::empty(),
        }
    }
}

/// The instructions between two markers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub start: Value,
    /// The marker after the last instruction.
    pub end: Value,
}

impl Region {
    /// Every instruction, those of nested constructs too.
    pub fn values(self) -> impl DoubleEndedIterator<Item = Value> {
        (self.start.index()..self.end.index()).map(Value::new)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub(crate) instructions: IdVec<Value, Instruction>,
    pub(crate) operands: Pool<Value>,
    pub(crate) locations: IdVec<Value, Location>,
    /// Every loop, in order.
    pub(crate) loops: Vec<(Value, Option<LoopSite>)>,
    pub storage: Storage,
    pub contents: Contents,
    /// Those that it was built under.
    pub rules: Rules,
    /// Each is reported only if its value is live at the end.
    pub deferred: Vec<(Value, Diagnostic)>,
}

impl Index<Value> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value]
    }
}

impl Function {
    /// Where an error about the whole function points.
    pub fn last_location(&self) -> Location {
        self.location(Value::new(self.size() - 1))
    }

    /// The number of operands, dead instructions' included.
    pub fn operand_count(&self) -> usize {
        self.operands.total()
    }

    /// The number of instructions, dead ones included.
    pub fn size(&self) -> usize {
        self.instructions.len()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        self.instructions.ids()
    }

    pub fn body(&self) -> Region {
        Region { start: Value::new(0), end: self.instructions.next_id() }
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        &self.operands[self.instructions[value].operands]
    }

    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.operands(value)[index]
    }

    /// The operands of `value`, if its opcode is `op`.
    #[inline]
    pub fn matches<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        if self[value].op == op { self.operands(value).try_into().ok() } else { None }
    }

    #[inline]
    pub fn location(&self, value: Value) -> Location {
        self.locations[value]
    }

    /// The bits of a 32-bit constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u32> {
        let instruction = &self[value];
        (instruction.op == Op::Constant).then_some(instruction.immediate)
    }

    /// The bits of a constant of any width.
    #[inline]
    pub fn wide_constant(&self, value: Value) -> Option<u64> {
        match self.matches(value, Op::MakeDouble) {
            Some([low, high]) => Some(u64::from(self.constant(high)?) << 32 | u64::from(self.constant(low)?)),
            None => self.constant(value).map(u64::from),
        }
    }

    /// The number that a float or double constant stands for.
    #[inline]
    pub fn float_constant(&self, value: Value) -> Option<f64> {
        match self[value].ty {
            Type::Double => self.wide_constant(value).map(f64::from_bits),
            _ => self.constant(value).map(|bits| f32::from_bits(bits).into()),
        }
    }

    #[inline(always)]
    pub(crate) fn would_be_free(&self, op: Op, operands: &[Value]) -> bool {
        match op {
            Op::Constant | Op::Undefined | Op::Shared => true,
            Op::Input | Op::Object | Op::MakeDouble => operands.iter().all(|&index| self.constant(index).is_some()),
            Op::Uniform => {
                self[operands[0]].op == Op::Object
                    && self[operands[0]].is_free()
                    && self.constant(operands[1]) == Some(0)
            }
            _ => false,
        }
    }

    /// Whether an instruction has a mark of low precision, and so has all that a back end may fuse into it.
    pub fn allows_narrowing(&self, value: Value, mark: Marks) -> bool {
        let is_fusable = |operand: Value| match self[value].op {
            Op::Saturate => self[operand].op.is_arithmetic() && self[operand].op != Op::Saturate,
            Op::FAdd => matches!(self[operand].op, Op::FMul | Op::FNeg | Op::Dot),
            Op::FNeg | Op::Exp2 => self[operand].op == Op::FMul,
            _ => false,
        };
        self[value].marks.contains(mark)
            && self.operands(value).iter().all(|&it| !is_fusable(it) || self.allows_narrowing(it, mark))
    }

    /// An integer as a base and a constant to add.
    pub fn split_offset(&self, value: Value) -> (Value, u32) {
        let sum = self.matches(value, Op::IAdd).and_then(|[base, offset]| Some((base, self.constant(offset)?)));
        sum.unwrap_or((value, 0))
    }

    pub fn access(&self, value: Value) -> Access<'_> {
        Access::unpack(self[value].immediate, self.operands(value))
    }

    /// The region that a marker opens.
    #[inline]
    pub fn region_after(&self, marker: Value) -> Region {
        Region { start: marker.next(), end: Value::new(self[marker].immediate as usize) }
    }

    /// The two regions of an `if`.
    pub fn arms(&self, branch: Value) -> [Region; 2] {
        let first = self.region_after(branch);
        [first, self.region_after(first.end)]
    }

    /// The `case` markers of a switch.
    pub fn cases(&self, switch: Value) -> impl Iterator<Item = Value> {
        let next = |&marker: &Value| Some(self.region_after(marker).end).filter(|&next| self[next].op == Op::Case);
        std::iter::successors(next(&switch), next)
    }

    /// The `end` of a construct.
    pub fn end(&self, construct: Value) -> Value {
        let mut marker = construct;
        while self[marker].op != Op::End {
            marker = self.region_after(marker).end;
        }
        marker
    }

    /// The loop that `value` opens or is a parameter of, and its site if the source has it.
    pub fn loop_of(&self, value: Value) -> (Value, Option<LoopSite>) {
        self.loops[self.loops.partition_point(|&(opener, _)| opener <= value) - 1]
    }

    /// The construct that a `merge` follows.
    pub fn merged(&self, merge: Value) -> Value {
        let end = (0..merge.index()).rev().map(Value::new).find(|&value| self[value].op == Op::End);
        self.operand(end.expect("a merge follows an end"), 0)
    }

    /// Whether anything exits the construct with this `end`.
    pub fn is_exited(&self, end: Value) -> bool {
        self[end].immediate > 0
    }

    /// The `merge`s after an `end`, or the `param`s after a `loop`.
    pub fn carried(&self, marker: Value) -> impl Iterator<Item = Value> + Clone {
        (marker.index() + 1..self.size())
            .map(Value::new)
            .filter(|&value| !self[value].is_free())
            .take_while(|&value| matches!(self[value].op, Op::Merge | Op::Param))
    }

    /// The last instruction of a region: a jump, or the `end` of a construct that nothing exits.
    pub fn terminator(&self, region: Region) -> Value {
        region.values().rev().find(|&value| !self[value].is_free()).expect("a region ends in a jump")
    }

    /// Whether an arm of `branch` can reach the code after it.
    pub fn falls_out(&self, branch: Value, arm: Region) -> bool {
        self.matches(self.terminator(arm), Op::Exit) == Some([branch])
    }

    /// Whether two values are likely to be lanes of one register: they are read from one, or one vector operation in
    /// the source computes both.
    pub fn side_by_side(&self, a: Value, b: Value) -> bool {
        let (first, second) = (&self[a], &self[b]);
        first.op == second.op
            && match first.op {
                Op::Constant => true,
                Op::Input | Op::Uniform => {
                    first.immediate / 4 == second.immediate / 4 && self.operands(a) == self.operands(b)
                }
                Op::LoadBuffer | Op::LoadMemory => {
                    first.immediate.abs_diff(second.immediate) < 3 && self.operands(a) == self.operands(b)
                }
                Op::Extract | Op::LoadArray | Op::LoadTable => self.operands(a) == self.operands(b),
                Op::Merge | Op::Param => first.immediate == second.immediate,
                Op::FNeg | Op::Bitcast if self[self.operand(a, 0)].op != first.op => {
                    self.side_by_side(self.operand(a, 0), self.operand(b, 0))
                }
                _ => self.location(a) == self.location(b) && a.index().abs_diff(b.index()) < 3,
            }
    }
}
