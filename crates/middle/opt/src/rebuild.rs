//! Copies a function through the builder. A pass overrides the parts of the copy that it changes.

use hlslc_base::id::IdVec;
use hlslc_ir::{Builder, Function, Instruction, Label, Op, Region, Slot, Slots, Value};
use smallvec::SmallVec;

use crate::subject::Subject;

pub trait Rewrite: Sized {
    fn region(&mut self, rebuilder: &mut Rebuilder<'_>, region: Region) {
        for value in rebuilder.subject.steps(region) {
            match rebuilder.old[value].op {
                _ if !rebuilder.builder.is_reachable() => break,
                op if op.opens_construct() => self.construct(rebuilder, value),
                op if op.is_jump() => rebuilder.jump(value),
                _ => self.instruction(rebuilder, value),
            }
        }
    }

    fn construct(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value) {
        rebuilder.copy_construct(self, opener);
    }

    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        rebuilder.copy(value);
    }
}

/// A closure stands for [`Rewrite::instruction`].
impl<F: FnMut(&mut Rebuilder<'_>, Value)> Rewrite for F {
    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        self(rebuilder, value);
    }
}

/// A phi or parameter of the old function, while its construct is rebuilt.
#[derive(Clone, Copy)]
struct Carried {
    value: Value,
    slot: Slot,
}

struct Open {
    opener: Value,
    /// `None` for a construct that jumps do not leave by themselves, such as an `if`.
    label: Option<Label>,
    phis: SmallVec<[Carried; 4]>,
    parameters: SmallVec<[Carried; 4]>,
}

pub struct Rebuilder<'a> {
    pub subject: Subject<'a>,
    pub old: &'a Function,
    pub builder: Builder,
    pub slots: Slots,
    /// For a phi, an operation that folds on each of its operands. That is carried in the phi's place.
    pub folded_into_arms: rustc_hash::FxHashMap<Value, Value>,
    map: IdVec<Value, Option<Value>>,
    open: Vec<Open>,
}

impl<'a> Rebuilder<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let old = subject.function;
        let mut builder = Builder::new(subject.options.rules, old.size());
        *builder.storage_mut() = old.storage.clone();
        let (map, (slots, folded_into_arms, open)) = (IdVec::filled(old.size(), None), Default::default());
        Self { subject, old, builder, slots, folded_into_arms, map, open }
    }

    pub fn run(mut self, rewrite: &mut impl Rewrite) -> Function {
        let body = self.old.body();
        rewrite.region(&mut self, body);
        let mut function = self.builder.finish();
        let deferred = self.old.deferred.iter().filter_map(|(value, it)| Some((self.map[*value]?, it.clone())));
        function.deferred.extend(deferred);
        function
    }

    /// The new value for an old one.
    #[inline]
    pub fn get(&mut self, value: Value) -> Value {
        self.map[value].unwrap_or_else(|| {
            debug_assert!(self.old[value].is_free(), "{value:?} is used before it is copied");
            self.copy(value)
        })
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.map[old] = Some(new);
    }

    /// Copies an instruction, unless that has been done.
    pub fn copy(&mut self, value: Value) -> Value {
        self.map[value].unwrap_or_else(|| self.copy_as(value, self.old[value]))
    }

    pub fn copy_as(&mut self, value: Value, instruction: Instruction) -> Value {
        let operands: SmallVec<[Value; 12]> =
            self.old.operands(value).iter().map(|&operand| self.get(operand)).collect();
        self.copy_with(value, instruction, &operands)
    }

    /// The operands are new values.
    #[inline]
    pub(crate) fn copy_with(&mut self, value: Value, instruction: Instruction, operands: &[Value]) -> Value {
        self.builder.origin = self.old.origin(value);
        self.builder.marks = instruction.marks;
        let new = self.builder.emit(instruction, operands);
        self.builder.marks = Default::default();
        *self.map[value].insert(new)
    }

    /// What is carried in place of a phi.
    fn last_folded(&self, phi: Value) -> Value {
        std::iter::successors(Some(phi), |value| self.folded_into_arms.get(value).copied()).last().unwrap_or(phi)
    }

    /// Slots for the live phis or parameters after a marker, but for those that are mapped already.
    fn allocate(&mut self, marker: Value) -> SmallVec<[Carried; 4]> {
        let old = self.old;
        let is_needed = |&value: &Value| self.subject.liveness.is_live(value) && self.map[value].is_none();
        let values: SmallVec<[Value; 8]> = old.carried(marker).filter(is_needed).collect();
        let mut carried = SmallVec::new();
        for vector in values.chunk_by(|&a, &b| old[a].vector() == old[b].vector()) {
            let initial = |&value: &Value| match old[value].op {
                Op::Param => self.get(old.operand(value, 0)),
                _ => self.builder.undefined(old[self.last_folded(value)].ty),
            };
            let initial: SmallVec<[Value; 4]> = vector.iter().map(initial).collect();
            let first = self.slots.allocate(initial);
            carried.extend(vector.iter().enumerate().map(|(lane, &value)| Carried { value, slot: first.plus(lane) }));
        }
        carried
    }

    /// Starts on an old construct. The caller builds what stands for it, and then calls [`close`](Self::close).
    pub fn open(&mut self, opener: Value) {
        let phis = self.allocate(self.old.end(opener));
        self.open.push(Open { opener, label: None, phis, parameters: SmallVec::new() });
        self.builder.origin = self.old.origin(opener);
    }

    /// Maps the phis of the innermost old construct to what its exits have carried.
    pub fn close(&mut self) {
        for Carried { value, slot } in self.open.pop().expect("a construct is open").phis {
            let joined = self.slots.get(slot);
            self.set(self.last_folded(value), joined);
            // Cleared, so that the constructs around this one make no phi of it.
            self.slots.set(slot, self.builder.undefined(self.builder[joined].ty));
        }
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("a construct is open")
    }

    pub fn copy_construct(&mut self, rewrite: &mut impl Rewrite, opener: Value) {
        let mark = self.slots.top();
        self.open(opener);
        match self.old[opener].op {
            Op::If => self.copy_if(rewrite, opener),
            Op::Scope => self.copy_as_scope(rewrite, self.old.region_after(opener)),
            _ => self.copy_loop_or_switch(rewrite, opener),
        }
        self.close();
        self.slots.release(mark);
    }

    /// The condition and arms of an `if`, with an arm that jumps away first so that the other is spliced.
    pub fn ordered_arms(&mut self, branch: Value) -> (Value, [Region; 2]) {
        let (condition, [first, second]) = (self.get(self.old.operand(branch, 0)), self.old.arms(branch));
        self.builder.origin = self.old.origin(branch);
        if self.old.falls_out(branch, first) && !self.old.falls_out(branch, second) {
            return (self.builder.unary(Op::Not, condition), [second, first]);
        }
        (condition, [first, second])
    }

    fn copy_if(&mut self, rewrite: &mut impl Rewrite, opener: Value) {
        let (condition, arms) = self.ordered_arms(opener);
        if let Some(truth) = self.builder.truth(condition) {
            return rewrite.region(self, arms[usize::from(!truth)]);
        }
        let mut branch = self.slots.begin_if(&mut self.builder, condition, self.old[opener].hint());
        rewrite.region(self, arms[0]);
        self.slots.begin_else(&mut self.builder, &mut branch);
        rewrite.region(self, arms[1]);
        self.builder.origin = self.old.origin(opener);
        self.slots.end_if(&mut self.builder, branch);
    }

    /// Copies one region of the innermost old construct, which becomes a scope.
    pub fn copy_as_scope(&mut self, rewrite: &mut impl Rewrite, region: Region) {
        self.innermost().label = Some(self.slots.begin_scope(&mut self.builder));
        rewrite.region(self, region);
        self.slots.end(&mut self.builder);
    }

    pub fn copy_loop_or_switch(&mut self, rewrite: &mut impl Rewrite, opener: Value) {
        let (old, hint) = (self.old, self.old[opener].hint());
        if old[opener].op == Op::Loop {
            let parameters = self.allocate(opener);
            self.builder.origin = old.origin(opener);
            let label = self.slots.begin_loop(&mut self.builder, hint, parameters.iter().map(|it| it.slot));
            self.builder.set_loop_site(old.loop_of(opener).1);
            parameters.iter().for_each(|it| self.map[it.value] = Some(self.slots.get(it.slot)));
            (self.innermost().label, self.innermost().parameters) = (Some(label), parameters);
            rewrite.region(self, old.region_after(opener));
        } else {
            let selector = self.get(old.operand(opener, 0));
            self.innermost().label = Some(self.slots.begin_switch(&mut self.builder, selector, hint));
            for case in old.cases(opener) {
                let constants: SmallVec<[Value; 4]> = old.operands(case).iter().map(|&label| self.get(label)).collect();
                self.slots.begin_case(&mut self.builder, &constants, old[case].is_default());
                rewrite.region(self, old.region_after(case));
            }
        }
        self.builder.origin = old.origin(opener);
        self.slots.end(&mut self.builder);
    }

    fn position(&self, opener: Value) -> usize {
        self.open.iter().rposition(|open| open.opener == opener).expect("the construct is open")
    }

    /// Sets the slots of a jump's target to what the jump carries.
    pub fn carry(&mut self, jump: Value) {
        let target = &self.open[self.position(self.old.operand(jump, 0))];
        let carried = if self.old[jump].op == Op::Exit { &target.phis } else { &target.parameters };
        for Carried { mut value, slot } in carried.clone() {
            let mut argument = self.get(self.old.operand(value, self.old[jump].edge()));
            while let Some(&operation) = self.folded_into_arms.get(&value) {
                self.set(value, argument);
                (argument, value) = (self.copy_as(operation, self.old[operation]), operation);
            }
            self.slots.set(slot, argument);
        }
    }

    /// The slot that the exits of an open construct set for one of its phis.
    pub fn slot_of(&self, opener: Value, phi: Value) -> Option<Slot> {
        let phis = &self.open[self.position(opener)].phis;
        phis.binary_search_by_key(&phi, |carried| carried.value).ok().map(|index| phis[index].slot)
    }

    /// Exits the new construct that stands for an old one, if there is one.
    pub fn exit(&mut self, opener: Value) {
        if let Some(label) = self.open[self.position(opener)].label {
            self.slots.exit(&mut self.builder, label);
        }
    }

    pub fn jump(&mut self, jump: Value) {
        self.builder.origin = self.old.origin(jump);
        let &[target] = self.old.operands(jump) else { return self.builder.ret() };
        self.carry(jump);
        match self.open[self.position(target)].label {
            Some(label) if self.old[jump].op == Op::Continue => self.slots.repeat(&mut self.builder, label),
            _ => self.exit(target),
        }
    }
}
