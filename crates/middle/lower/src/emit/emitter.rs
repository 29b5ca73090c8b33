//! One attempt at a module: the function in the making, and what the attempt declares, spends and learns. It knows no
//! variables and no tree.

use std::ops::Deref;

use hlslc_base::intern::Symbol;
use hlslc_base::limits::{ELABORATED_CARRIES, NESTING};
use hlslc_base::source::Location;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_interface::{Heap, Interface, ResourceId};
use hlslc_ir::{
    Body, Branch, Builder, Function, Group, Hint, Instruction, Label, Marks, Module, Op, Origin, Rules, Slots, Type,
    Value,
};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{Entry, Program};
use hlslc_sema::types::{Majority, ScalarType, TypeId, Types};
use hlslc_target::{Profile, Stage, Target};

use super::resources::Resources;
use super::values::{Values, ir_type, mark_precise, scalar_of};
use crate::error::{Result, ensure, fail, message};
use crate::options::{Checked, Options};
use crate::plan::{Budget, Constancy, Needs};

const RECENT_OBJECTIONS: usize = 16;

/// A guess at the instructions of a small shader.
const CAPACITY: usize = 128;

/// Dereferences to the builder, for reading the function so far.
pub struct Emitter<'a> {
    pub checked: Checked<'a>,
    pub program: &'a Program,
    pub types: &'a Types,
    pub options: &'a Options<'a>,
    pub target: &'a Target,
    pub builder: Builder,
    pub slots: Slots,
    pub interface: Interface,
    pub resources: Resources<'a>,
    pub needs: &'a mut Needs,
    /// How the loops around are being unrolled.
    pub unrolled: Unrolled,
    /// They count only if no further attempt is needed.
    objections: Vec<Diagnostic>,
    budget: &'a mut Budget,
}

/// Whether the walk is in a trip of an unrolled loop. Of loops in loops, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unrolled {
    No,
    /// The source or the target asks for it.
    AsByFxc,
    /// It only gives better code. fxc may keep the loop, and so not know the values that are known here.
    Unasked,
}

impl Deref for Emitter<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

/// What the entry point's attributes say of the shader.
fn interface_of(entry: &Entry, target: &Target) -> Interface {
    let mut interface = Interface::new(target.profile);
    if let Some(prototype) = &entry.prototype {
        interface.declare_function(prototype.clone());
    }
    let (attributes, properties) = (&entry.attributes, &mut interface.properties);
    properties.threads = attributes.thread_group_size.unwrap_or_default();
    properties.early_depth_stencil = attributes.early_depth_stencil;
    (properties.wave_size, properties.waves_include_helpers) = (attributes.wave_size, attributes.waves_include_helpers);
    properties.geometry.max_vertex_count = attributes.max_vertex_count.unwrap_or(0);
    properties.geometry.instances = attributes.instance_count;
    properties.mesh.corners = attributes.mesh_corners.unwrap_or(0);
    let tessellation = &mut properties.tessellation;
    tessellation.domain = attributes.domain.unwrap_or_default();
    tessellation.partitioning = attributes.partitioning.unwrap_or_default();
    tessellation.output = attributes.output_topology.unwrap_or_default();
    tessellation.output_control_points = attributes.output_control_points.unwrap_or(0);
    tessellation.max_factor = attributes.max_tessellation_factor;
    interface
}

fn new_builder(rules: Rules, target: &Target) -> Builder {
    let mut builder = Builder::new(rules, CAPACITY);
    builder.storage_mut().keeps_denormals = target.keeps_denormals;
    builder
}

impl<'a> Emitter<'a> {
    pub fn new(checked: Checked<'a>, options: &'a Options<'a>, needs: &'a mut Needs, budget: &'a mut Budget) -> Self {
        let (program, target) = (checked.program, options.target);
        let mut interface = interface_of(checked.entry, target);
        let resources = Resources::declare(checked, options, &mut interface);
        let builder = new_builder(if checked.entry.mentions_precise { Rules::Exact } else { options.rules }, target);
        let (slots, types, unrolled, objections) = (Slots::sparse(), &program.types, Unrolled::No, Vec::new());
        Self {
            checked,
            program,
            types,
            options,
            target,
            builder,
            slots,
            interface,
            resources,
            needs,
            unrolled,
            objections,
            budget,
        }
    }

    pub fn start_function(&mut self) {
        self.builder = new_builder(self.rules, self.target);
    }

    /// Gives the function so far. Nothing may be emitted until another is started.
    pub fn take_function(&mut self, location: Location) -> Result<Function> {
        let slots = std::mem::replace(&mut self.slots, Slots::sparse());
        let function = slots.finish(self.builder.take(), ELABORATED_CARRIES);
        let function = function.ok_or_else(|| message::too_many_carries(location, ELABORATED_CARRIES))?;
        hlslc_ir::check_carries(&function).map(|()| function)
    }

    /// Reports how the walk went. `None` if it has found needs that call for another attempt.
    pub fn finish(mut self, bodies: Result<Vec<Body>>, report: &mut Diagnostics) -> Result<Option<Module>, Reported> {
        self.budget.end_walk();
        if self.needs.end_attempt() {
            return Ok(None);
        }
        let notices = std::mem::take(&mut self.needs.notices);
        // A target that cannot index variables unrolls so many loops that fxc does not mention it.
        if self.target.warns_of_unrolling && self.target.indexes_variables {
            notices.into_iter().for_each(|notice| report.push(notice));
        }
        self.objections.into_iter().for_each(|objection| report.push(objection));
        let bodies = bodies.map_err(|error| report.fail(*error))?;
        self.resources.describe_layouts(&mut self.interface, report)?;
        Ok(Some(Module { interface: self.interface, bodies }))
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        &self.checked.names[symbol]
    }

    /// Gives a warning, or an error that some compilations let pass. The walk goes on.
    #[cold]
    pub fn object(&mut self, objection: Diagnostic) {
        // Each trip of an unrolled loop would repeat it.
        if !self.objections.iter().rev().take(RECENT_OBJECTIONS).any(|earlier| *earlier == objection) {
            self.objections.push(objection);
        }
    }

    /// Warns of the operation at hand for the sake of values that are known, if fxc knows them too.
    #[cold]
    pub fn doubt(&mut self, row: fn(Location) -> Diagnostic) {
        if self.unrolled < Unrolled::Unasked && self.is_reachable() {
            self.object(row(self.location()));
        }
    }

    /// What is emitted from now on is one operation of the source, and lies at `location`.
    pub fn begin_operation(&mut self, location: Location) {
        // Its first instruction's position is a number that no earlier operation's instructions have.
        self.builder.origin = Origin { location, group: Group(self.builder.size() as u32) };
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

    /// Refuses `values`, if they survive, outside a pixel shader.
    pub fn require_pixel_shader(&mut self, values: &[Value], what: &str) {
        if !self.target.profile.stage.may_shade_pixels() {
            self.refuse(values, what);
        }
    }

    /// Refuses `values`, if they survive, where invocations form no quads.
    pub fn require_quads(&mut self, values: &[Value], what: &str) {
        if !(self.target.has_compute_gradients && self.target.profile.has_groups())
            || self.target.profile.stage == Stage::Library
        {
            return self.require_pixel_shader(values, what);
        }
        self.interface.properties.asks_for_quads = true;
        if self.interface.properties.quads().is_none() {
            self.refuse_with(values, |at, _| message::no_quads(at));
        }
    }

    #[cold]
    pub fn refuse(&mut self, values: &[Value], what: &str) {
        self.refuse_with(values, |at, profile| message::not_in_profile(at, profile, what));
    }

    /// Gives an error for those of `values` that survive and are no constants.
    #[cold]
    pub fn refuse_with(&mut self, values: &[Value], row: impl Fn(Location, Profile) -> Diagnostic) {
        for &value in values {
            if self.wide_constant(value).is_none() {
                self.builder.defer(value, row(self.location(), self.target.profile));
            }
        }
    }

    /// An element of a resource, which then counts as touched.
    pub fn touch(&mut self, resource: ResourceId, element: Value) -> Value {
        self.resources.touch(resource);
        self.builder.object(resource, element)
    }

    /// An element of a heap, as a resource of type `ty`.
    pub fn descriptor(&mut self, heap: Heap, ty: TypeId, index: Value) -> Result<Value> {
        let location = self.location();
        let Some(resource) = self.resources.of_heap(&mut self.interface, heap, ty, location) else {
            return fail(message::untyped_descriptor(location, heap.name()));
        };
        Ok(self.builder.object(resource, index))
    }

    /// A type that has numbers, laid out tightly, for a back end that declares it.
    pub fn describe(&mut self, ty: TypeId, majority: Majority) -> hlslc_interface::TypeId {
        self.resources.describe(Layout { ty, majority, packing: Packing::Tight }, &mut self.interface)
    }

    /// A value of `ty` whose components each come from `make`, but for ray queries, which are new.
    pub fn filled(&mut self, ty: TypeId, mut make: impl FnMut(&mut Builder, Type) -> Value) -> Result<Values> {
        self.spend(self.types.components(ty))?;
        let mut values = Values::new();
        self.types.for_each_component(ty, &mut |component| {
            values.push(match component.query_flags() {
                Some(flags) => self.builder.new_query(flags.into()),
                None => make(&mut self.builder, ir_type(component)),
            })
        });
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
        self.require_pixel_shader(&[discard], "discard");
    }

    /// Asks to unroll the loops that keep `value` from being a constant.
    pub fn make_constant(&mut self, value: Value) -> Constancy {
        self.needs.unroll_behind(&self.builder, value, Some(message::index_unrolls))
    }

    /// The same for a texel's offset or a sample's index.
    pub fn make_offset_constant(&mut self, value: Value) {
        self.needs.unroll_behind(&self.builder, value, Some(message::offset_unrolls));
    }

    /// Charges for nodes visited or components moved.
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

    pub fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Self::nested_in(self, |code| code, visit)
    }

    #[inline]
    pub fn check_carries(&self) -> Result<()> {
        let is_few = self.slots.carried() <= ELABORATED_CARRIES;
        ensure!(is_few, message::too_many_carries(self.location(), ELABORATED_CARRIES));
        Ok(())
    }

    /// Fails where one more construct would nest too deeply.
    pub fn check_depth(&self) -> Result<()> {
        ensure!(self.depth() < NESTING, message::constructs_too_deep(self.location(), NESTING));
        Ok(())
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
