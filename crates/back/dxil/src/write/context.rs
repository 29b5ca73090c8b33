//! What the writing of one function reads, and how its values are held so far.

use hlslc_base::id::IdVec;
use hlslc_bitcode::ValueId;
use hlslc_interface::{Interface, Resource};
use hlslc_ir::{Function, Liveness, Op, Value};

use super::code::{Code, Scope};
use super::held::Held;
use crate::declare::Declared;

pub struct Context<'a> {
    pub code: &'a mut Code,
    pub interface: &'a Interface,
    pub declared: &'a Declared,
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    /// The address of the payload of a mesh or an amplification shader.
    pub payload: Option<ValueId>,
    /// A free value is written where it is read, and again once that scope has ended.
    held: IdVec<Value, Option<(Held, Scope)>>,
}

impl<'a> Context<'a> {
    pub fn new(
        code: &'a mut Code,
        interface: &'a Interface,
        declared: &'a Declared,
        function: &'a Function,
        liveness: &'a Liveness,
    ) -> Self {
        Self {
            code,
            interface,
            declared,
            function,
            liveness,
            payload: None,
            held: IdVec::filled(function.size(), None),
        }
    }

    pub fn resource(&self, object: Value) -> &'a Resource {
        &self.interface.resources[self.function[object].resource()]
    }

    #[inline]
    pub fn hold(&mut self, value: Value, held: impl Into<Held>) {
        self.held[value] = Some((held.into(), self.code.scope()));
    }

    /// `None` if the value is still to be written.
    #[inline]
    pub fn find(&self, value: Value) -> Option<Held> {
        let (held, scope) = self.held[value]?;
        if self.code.is_open(scope) { Some(held) } else { None }
    }

    /// The struct or the handle that an instruction gave.
    pub fn written(&self, value: Value) -> ValueId {
        self.find(value).expect("it is visible").id
    }

    /// How many of `readers` evaluate an input, for which it need not be loaded.
    pub fn evaluations(&self, input: Value, readers: impl Iterator<Item = Value>) -> u32 {
        readers.filter(|&it| self.is_evaluation(it) && self.function.operand(it, 0) == input).count() as u32
    }

    pub fn is_evaluation(&self, value: Value) -> bool {
        matches!(self.function[value].op, Op::EvaluateCentroid | Op::EvaluateSample | Op::EvaluateSnapped)
    }

    /// The live instructions soon after `value`, as far as they surely run together.
    pub fn following(&self, value: Value) -> impl Iterator<Item = Value> + use<'a> {
        /// Enough for the loads of a vector, with the conversion of each.
        const REACH: usize = 16;
        let (function, liveness) = (self.function, self.liveness);
        let later = (value.index() + 1..function.size()).map(Value::new).take(REACH);
        later.take_while(move |&it| !function[it].op.is_control()).filter(move |&it| liveness.is_live(it))
    }
}
