//! A function: its list of instructions, their side tables, and the questions about its structure. A module is the
//! functions of one shader.

use std::ops::Index;

use bitflags::bitflags;
use hlslc_base::id::{IdVec, Pool};
use hlslc_base::scalar::half_to_float;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::Interface;

use super::access::Access;
use super::ids::{LoopSite, Value};
use super::instruction::{Group, Instruction, Marks, Origin};
use super::storage::Storage;
use crate::op::Op;
use crate::types::Type;

/// Which float rewrites are allowed. An instruction that is marked precise always gets `Exact`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rules {
    /// Nothing is rewritten, float or not: each request but a constant becomes an instruction of its own.
    Verbatim,
    #[default]
    Exact,
    /// A denormal may survive where arithmetic would flush it. This is `/Gis`.
    Ieee,
    /// Rounding, NaN, infinity and the sign of zero may change too.
    Relaxed,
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
            _ if op.is_gradient() => Self::GRADIENT,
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
    pub(crate) origins: IdVec<Value, Origin>,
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
        self.origins[value].location
    }

    #[inline]
    pub fn group(&self, value: Value) -> Group {
        self.origins[value].group
    }

    #[inline]
    pub fn origin(&self, value: Value) -> Origin {
        self.origins[value]
    }

    /// The bits of a constant of up to 32 bits.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u32> {
        let instruction = &self[value];
        if instruction.op == Op::Constant { Some(instruction.bits()) } else { None }
    }

    /// The bits of a constant of any width.
    #[inline]
    pub fn wide_constant(&self, value: Value) -> Option<u64> {
        match self.matches(value, Op::Join) {
            Some([low, high]) => Some(u64::from(self.constant(high)?) << 32 | u64::from(self.constant(low)?)),
            None => self.constant(value).map(u64::from),
        }
    }

    /// The number that a float constant of any width stands for.
    #[inline]
    pub fn float_constant(&self, value: Value) -> Option<f64> {
        match self[value].ty {
            Type::Double => self.wide_constant(value).map(f64::from_bits),
            Type::Half => self.constant(value).map(|bits| half_to_float(bits).into()),
            _ => self.constant(value).map(|bits| f32::from_bits(bits).into()),
        }
    }

    /// Whether `value` is undefined and may be chosen freely, which it may not if a diagnostic hangs on it.
    #[inline]
    pub fn is_arbitrary(&self, value: Value) -> bool {
        self[value].op == Op::Undefined && self[value].serial() == 0
    }

    /// See [`Builder::poison`](crate::Builder::poison).
    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        self[value].op == Op::Undefined && self[value].is_poison()
    }

    #[inline(always)]
    pub(crate) fn would_be_free(&self, op: Op, operands: &[Value]) -> bool {
        match op {
            Op::Constant | Op::Undefined | Op::Shared | Op::DeviceMemory => true,
            Op::Input | Op::Object | Op::Join => operands.iter().all(|&index| self.constant(index).is_some()),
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
        Access::unpack(self[value].shape(), self.operands(value))
    }

    /// The region that a marker opens.
    #[inline]
    pub fn region_after(&self, marker: Value) -> Region {
        Region { start: marker.next(), end: self[marker].next_marker() }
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

    /// The `case` marker that a selector with these bits leads to.
    pub fn case_for(&self, switch: Value, selector: u32) -> Value {
        let matches = |&case: &Value| self.operands(case).iter().any(|&label| self.constant(label) == Some(selector));
        let default = || self.cases(switch).find(|&case| self[case].is_default());
        self.cases(switch).find(matches).or_else(default).expect("a switch has a default")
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

    /// The construct that a `phi` follows.
    pub fn construct_of(&self, phi: Value) -> Value {
        let end = (0..phi.index()).rev().map(Value::new).find(|&value| self[value].op == Op::End);
        self.operand(end.expect("a phi follows an end"), 0)
    }

    /// Whether anything exits the construct with this `end`.
    pub fn is_exited(&self, end: Value) -> bool {
        self[end].exits() > 0
    }

    /// The `phi`s after an `end`, or the `param`s after a `loop`.
    pub fn carried(&self, marker: Value) -> impl Iterator<Item = Value> + Clone {
        (marker.index() + 1..self.size())
            .map(Value::new)
            .filter(|&value| !self[value].is_free())
            .take_while(|&value| matches!(self[value].op, Op::Phi | Op::Param))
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
                Op::Input | Op::Uniform => first.row() == second.row() && self.operands(a) == self.operands(b),
                Op::LoadBuffer | Op::LoadMemory => {
                    first.offset().abs_diff(second.offset()) < 3 * first.ty.size()
                        && self.operands(a) == self.operands(b)
                }
                Op::Extract | Op::LoadArray | Op::LoadTable => self.operands(a) == self.operands(b),
                Op::Phi | Op::Param => first.vector() == second.vector(),
                Op::FNeg | Op::Bitcast if self[self.operand(a, 0)].op != first.op => {
                    self.side_by_side(self.operand(a, 0), self.operand(b, 0))
                }
                _ => self.group(a) == self.group(b) && a.index().abs_diff(b.index()) < 3,
            }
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
