//! One function in the making, with what its attempt declares, spends and learns. It knows no variables and no tree.

use hlslc_base::intern::Symbol;
use hlslc_base::limits::{ELABORATED_CARRIES, NESTING};
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::lower as message;
use hlslc_interface::Interface;
use hlslc_ir::{
    Branch, Builder, Function, Group, Hint, Instruction, Label, Marks, Op, Origin, Rules, Slots, Type, Value,
};
use hlslc_sema::tree::Program;
use hlslc_sema::types::{ScalarType, TypeId, Types};
use hlslc_target::{Stage, Target};

use super::attempt::Attempt;
use super::resources::Resources;
use super::values::{Values, ir_type, mark_precise, scalar_of};
use crate::error::{Result, fail};
use crate::options::{Checked, Options};
use crate::plan::{Budget, Constancy, Needs, Unrolling};

pub struct Emitter<'a> {
    pub checked: Checked<'a>,
    pub program: &'a Program,
    pub types: &'a Types,
    pub options: &'a Options<'a>,
    pub target: &'a Target,
    pub builder: Builder,
    pub slots: Slots,
    pub interface: &'a mut Interface,
    pub resources: &'a mut Resources,
    pub needs: &'a mut Needs,
    warnings: &'a mut Vec<Diagnostic>,
    budget: &'a mut Budget,
}

impl<'a> Emitter<'a> {
    pub fn new(
        checked: Checked<'a>,
        options: &'a Options<'a>,
        attempt: &'a mut Attempt,
        needs: &'a mut Needs,
        budget: &'a mut Budget,
    ) -> Self {
        /// A guess at the instructions of a small shader.
        const CAPACITY: usize = 256;
        let (Attempt { interface, resources, warnings }, program, target) = (attempt, checked.program, options.target);
        let builder = Builder::new(if checked.entry.mentions_precise { Rules::Exact } else { options.rules }, CAPACITY);
        let (slots, types) = (Slots::sparse(), &program.types);
        Self { checked, program, types, options, target, builder, slots, interface, resources, needs, warnings, budget }
    }

    pub fn finish(self, location: Location) -> Result<Function> {
        let Some(function) = self.slots.finish(self.builder, ELABORATED_CARRIES) else {
            return fail(message::too_many_carries(location, ELABORATED_CARRIES));
        };
        hlslc_ir::check_carries(&function).map(|()| function)
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        &self.checked.names[symbol]
    }

    pub fn is_reachable(&self) -> bool {
        self.builder.is_reachable()
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    /// What is emitted from now on is one operation of the source, and lies at `location`.
    #[inline]
    pub fn begin_operation(&mut self, location: Location) {
        self.builder.origin = Origin { location, group: Group(location.0) };
    }

    /// Of the operation at hand.
    pub fn location(&self) -> Location {
        self.builder.origin.location
    }

    /// Emits arithmetic with the precision of `ty`.
    #[inline]
    pub fn with_precision<T>(&mut self, ty: TypeId, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.marks = match scalar_of(ty) {
            scalar if scalar.is_minimum_precision() => Marks::MINIMUM_PRECISION,
            ScalarType::Half if self.target.has_partial_precision => Marks::PARTIAL_PRECISION,
            _ => Marks::empty(),
        };
        let result = emit(self);
        self.builder.marks = Marks::empty();
        result
    }

    /// Refuses `value`, if it survives, outside a pixel shader.
    pub fn require_pixel_shader(&mut self, value: Value, what: &str) {
        if self.target.profile.stage != Stage::Pixel {
            self.refuse(value, what);
        }
    }

    #[cold]
    pub fn refuse(&mut self, value: Value, what: &str) {
        if self.builder.wide_constant(value).is_none() {
            self.builder.defer(value, message::not_in_profile(self.location(), self.target.profile, what));
        }
    }

    /// A value of `ty` whose components each come from `make`.
    pub fn filled(&mut self, ty: TypeId, mut make: impl FnMut(&mut Builder, Type) -> Value) -> Result<Values> {
        self.spend(self.types.components(ty))?;
        let mut values = Values::new();
        self.types.for_each_component(ty, &mut |component| values.push(make(&mut self.builder, ir_type(component))));
        Ok(values)
    }

    /// Marks all of a value that `is_precise`, or else its `precise` fields.
    #[inline]
    pub fn mark_precise(&mut self, ty: TypeId, is_precise: bool, values: &mut [Value]) {
        if self.checked.entry.mentions_precise {
            mark_precise(&mut self.builder, self.types, ty, is_precise, values);
        }
    }

    pub fn discard(&mut self, condition: Value) {
        let discard = self.builder.emit(Instruction::of(Op::Discard), &[condition]);
        self.require_pixel_shader(discard, "discard");
    }

    /// Asks to unroll the loops that keep `value` from being a constant.
    pub fn make_constant(&mut self, value: Value) -> Constancy {
        self.needs.unroll_behind(&self.builder, value, Unrolling::Required)
    }

    /// Charges for nodes visited or components moved.
    #[inline]
    pub fn spend(&mut self, fuel: u32) -> Result<()> {
        self.budget.spend(fuel, self.builder.size(), self.location())
    }

    pub fn has_ample_fuel(&self) -> bool {
        self.budget.is_ample()
    }

    /// Visits something one level further down. `state` is the emitter, or has it as its `part`.
    #[inline]
    pub fn nested_in<S, T>(
        state: &mut S,
        part: impl Fn(&mut S) -> &mut Self,
        visit: impl FnOnce(&mut S) -> Result<T>,
    ) -> Result<T> {
        let code = part(state);
        code.spend(1)?;
        code.budget.descend(code.location())?;
        let result = visit(state);
        part(state).budget.ascend();
        result
    }

    #[inline]
    pub fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Self::nested_in(self, |code| code, visit)
    }

    #[inline]
    pub fn check_carries(&self) -> Result<()> {
        if self.slots.carried() > ELABORATED_CARRIES {
            return fail(message::too_many_carries(self.location(), ELABORATED_CARRIES));
        }
        Ok(())
    }

    /// Fails where one more construct would nest too deeply.
    pub fn check_depth(&self) -> Result<()> {
        if self.builder.depth() < NESTING {
            Ok(())
        } else {
            fail(message::constructs_too_deep(self.location(), NESTING))
        }
    }

    pub fn begin_scope(&mut self) -> Result<Label> {
        self.check_depth().map(|()| self.slots.begin_scope(&mut self.builder))
    }

    /// A scope, only if something may exit it. [`end_scope`](Self::end_scope) follows.
    pub fn scope_if(&mut self, is_needed: bool) -> Result<Option<Label>> {
        if is_needed { self.begin_scope().map(Some) } else { Ok(None) }
    }

    pub fn end_scope(&mut self, scope: Option<Label>) {
        if scope.is_some() {
            self.end();
        }
    }

    pub fn begin_if(&mut self, condition: Value, hint: Hint) -> Branch {
        self.slots.begin_if(&mut self.builder, condition, hint)
    }

    pub fn end_if(&mut self, branch: Branch) {
        self.slots.end_if(&mut self.builder, branch)
    }

    /// Leaves a construct, if there is one.
    pub fn exit(&mut self, label: impl Into<Option<Label>>) {
        if let Some(label) = label.into() {
            self.slots.exit(&mut self.builder, label);
        }
    }

    pub fn exit_if(&mut self, condition: Value, label: Label) {
        let branch = self.begin_if(condition, Hint::None);
        self.exit(label);
        self.end_if(branch);
    }

    pub fn end(&mut self) {
        self.slots.end(&mut self.builder)
    }
}
