//! What a pass is given.

use hlslc_interface::Interface;
use hlslc_ir::{Function, Hint, Liveness, Op, Region, Rules, Type, Value};
use hlslc_target::Target;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub target: &'a Target,
    pub interface: &'a Interface,
    pub rules: Rules,
    /// What to do with a branch that has no hint of its own.
    pub default_hint: Hint,
    /// The names of passes to leave out.
    pub skipped: &'a [String],
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub options: &'a Options<'a>,
}

impl<'a> Subject<'a> {
    /// See [`Liveness::steps`].
    pub fn steps(self, region: Region) -> impl Iterator<Item = Value> + use<'a> {
        self.liveness.steps(self.function, region)
    }

    /// Whether an instruction must not run where the source does not run it, as its descriptor or its address may
    /// then be invalid.
    pub fn needs_its_guard(self, value: Value) -> bool {
        let function = self.function;
        let is_picked = |&operand: &Value| {
            function[operand].ty == Type::Object
                && (!function[operand].is_free() || function[operand].op == Op::DeviceMemory)
        };
        // Without robust access, which a device need not have, a read past a buffer's end may fault.
        let is_indexed = || {
            let indexes = match function[value].op {
                Op::Uniform | Op::LoadBuffer | Op::LoadMemory => &function.operands(value)[1..],
                Op::Input | Op::LoadTable | Op::LoadArray if self.options.target.guards_arrays => {
                    function.operands(value)
                }
                _ => &[],
            };
            indexes.iter().any(|&index| function.wide_constant(index).is_none())
        };
        self.options.target.guards_descriptors
            && function[value].ty != Type::Object
            && (function.operands(value).iter().any(is_picked) || is_indexed())
    }

    /// Every live instruction in order, with the markers of the live constructs.
    pub fn walk(self) -> impl Iterator<Item = Value> + use<'a> {
        let function = self.function;
        let after = move |&value: &Value| {
            let is_dead = function[value].op.opens_construct() && !self.liveness.is_live(value);
            Some(if is_dead { function.end(value) } else { value }.next()).filter(|next| next.index() < function.size())
        };
        std::iter::successors(Some(Value::new(0)), after).filter(move |&value| {
            self.liveness.is_live(value) || matches!(function[value].op, Op::Else | Op::Case | Op::End)
        })
    }
}
