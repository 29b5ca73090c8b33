//! Removes scopes, and exits that pass a loop or switch: no target has either.
//!
//! What follows an early exit moves into the only arm that falls through. Where there is no such arm, the exit sets a
//! flag and the rest runs under a guard. Nothing is ever duplicated.
//!
//! ```text
//! %0 = scope
//!   if c                    if c
//!     exit %0                 exit
//!   end               ->    else
//!   rest                      rest
//!   exit %0                   exit
//! end                       end
//! ```

use hlslc_base::id::IdVec;
use hlslc_ir::{Branch, Builder, Contents, Function, Hint, Op, Region, Slot, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::static_flow::bool_register;
use crate::rebuild::{Rebuilder, Rewrite};
use crate::subject::Subject;

/// The old constructs whose flags may be set.
type Escapes = SmallVec<[Value; 2]>;

/// For a scope and a value that an exit carries to it, the phi that takes the value.
type Phis = FxHashMap<(Value, Value), Value>;

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    if !function.contents.contains(Contents::FAR_EXIT) {
        return None;
    }
    let mut last_uses = IdVec::filled(function.size(), Value::new(0));
    for user in subject.walk() {
        // What a jump carries is used at the jump, wherever the phi or parameter stands.
        let at = if matches!(function[user].op, Op::Phi | Op::Param) { function.body().end } else { user };
        function.operands(user).iter().for_each(|&operand| last_uses[operand] = last_uses[operand].max(at));
    }
    let phis = if subject.options.target.blends { Some(phis_by_argument(subject)) } else { None };
    let mut pass = RemoveScopes { targets: Vec::new(), last_uses, phis, escapes: Escapes::new() };
    Some(Rebuilder::new(subject).run(&mut pass))
}

fn phis_by_argument(subject: Subject<'_>) -> Phis {
    let (function, mut phis) = (subject.function, Phis::default());
    for scope in subject.walk().filter(|&value| function[value].op == Op::Scope) {
        for phi in function.carried(function.end(scope)).filter(|&phi| subject.liveness.is_live(phi)) {
            phis.extend(function.operands(phi).iter().map(|&argument| ((scope, argument), phi)));
        }
    }
    phis
}

/// An open scope, loop or switch.
struct Destination {
    opener: Value,
    /// True on the way out to this construct's end.
    flag: Slot,
    /// For a loop or switch: the constructs further out that were exited by way of it.
    passing: Escapes,
}

struct RemoveScopes {
    targets: Vec<Destination>,
    last_uses: IdVec<Value, Value>,
    /// Set for a target that blends.
    phis: Option<Phis>,
    /// The scopes that the region which was copied last may have exited.
    escapes: Escapes,
}

/// The state of one region: the `else` arms that its remainder has moved into.
#[derive(Default)]
struct Remainder {
    /// Each with the number of `defined` values before it.
    guards: Vec<(Branch, usize)>,
    /// The old values of the region since the first guard.
    defined: Vec<Value>,
    escapes: Escapes,
}

fn add(set: &mut Escapes, more: impl IntoIterator<Item = Value>) {
    for opener in more {
        if !set.contains(&opener) {
            set.push(opener);
        }
    }
}

impl Rewrite for RemoveScopes {
    fn region(&mut self, rebuilder: &mut Rebuilder<'_>, region: Region) {
        let (old, mark) = (rebuilder.old, rebuilder.slots.top());
        let mut remainder = Remainder::default();
        let mut steps = rebuilder.subject.steps(region).peekable();
        while let Some(value) = steps.next()
            && rebuilder.builder.is_reachable()
        {
            if old[value].op.is_jump() {
                self.jump(rebuilder, value, &mut remainder.escapes);
            } else if old[value].op.opens_construct() {
                let mut escapes = self.open_construct(rebuilder, value, &mut remainder);
                remainder.defined.extend(old.carried(old.end(value)));
                add(&mut remainder.escapes, escapes.iter().copied());
                // What an arm carries out of its `if` does not matter on a path that has escaped.
                let is_done = |&next: &Value| old.matches(next, Op::Exit).is_some_and(|[it]| old[it].op == Op::If);
                let Some(&next) = steps.peek().filter(|next| !is_done(next) && rebuilder.builder.is_reachable()) else {
                    continue;
                };
                if self.phis.is_some() && remainder.guards.len() + escapes.len() > 1 {
                    if !self.guard(rebuilder, &escapes, &mut remainder) {
                        break;
                    }
                    self.close_guards_holding(rebuilder, &mut remainder, next);
                    escapes = remainder.escapes.clone();
                } else if rebuilder.builder.depth() > rebuilder.subject.options.target.most_nested_guards
                    && !remainder.guards.is_empty()
                {
                    self.close_guards(rebuilder, &mut remainder, next);
                    escapes = remainder.escapes.clone();
                }
                if !self.guard(rebuilder, &escapes, &mut remainder) {
                    break;
                }
            } else {
                rebuilder.copy(value);
                remainder.defined.extend(remainder.guards.first().map(|_| value));
            }
        }
        self.close_guards(rebuilder, &mut remainder, old.body().end.next());
        rebuilder.slots.release(mark);
        self.escapes = remainder.escapes;
    }
}

impl RemoveScopes {
    fn copy_region(&mut self, rebuilder: &mut Rebuilder<'_>, region: Region) -> Escapes {
        self.region(rebuilder, region);
        std::mem::take(&mut self.escapes)
    }

    /// Copies a construct, and gives the scopes that the code after it must be guarded against.
    fn open_construct(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value, remainder: &mut Remainder) -> Escapes {
        rebuilder.open(opener);
        let mut escapes = Escapes::new();
        if rebuilder.old[opener].op == Op::If {
            escapes = self.copy_if(rebuilder, opener, remainder);
            rebuilder.close();
            return escapes;
        }
        let unset = rebuilder.builder.bool(false);
        let flag = rebuilder.slots.allocate([unset]);
        self.targets.push(Destination { opener, flag, passing: Escapes::new() });
        match rebuilder.old[opener].op {
            Op::Scope => escapes = self.copy_region(rebuilder, rebuilder.old.region_after(opener)),
            _ => rebuilder.copy_loop_or_switch(self, opener),
        }
        rebuilder.close();
        rebuilder.slots.set(flag, unset);
        escapes.retain(|&mut escaped| escaped != opener);
        for target in self.targets.pop().expect("it was pushed above").passing {
            self.pass_on(rebuilder, target, &mut escapes);
        }
        escapes
    }

    fn copy_if(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value, remainder: &mut Remainder) -> Escapes {
        let (old, (condition, arms)) = (rebuilder.old, rebuilder.ordered_arms(opener));
        if let Some(bits) = rebuilder.builder.constant(condition) {
            return self.copy_region(rebuilder, arms[usize::from(bits == 0)]);
        }
        let mut branch = rebuilder.slots.begin_if(&mut rebuilder.builder, condition, old[opener].hint());
        let mut escapes = self.copy_region(rebuilder, arms[0]);
        rebuilder.slots.begin_else(&mut rebuilder.builder, &mut branch);
        let in_second = self.copy_region(rebuilder, arms[1]);
        if !escapes.is_empty() && !old.falls_out(opener, arms[0]) {
            add(&mut remainder.escapes, escapes);
            remainder.guards.push((branch, remainder.defined.len()));
            return in_second;
        }
        rebuilder.builder.origin = old.origin(opener);
        rebuilder.slots.end_if(&mut rebuilder.builder, branch);
        add(&mut escapes, in_second);
        escapes
    }

    fn flag(&self, opener: Value) -> Slot {
        self.targets.iter().rfind(|target| target.opener == opener).expect("the target is open").flag
    }

    /// The innermost loop or switch that lies in `target` or is it.
    fn way_out(&mut self, old: &Function, target: Value) -> Option<&mut Destination> {
        self.targets.iter_mut().rfind(|it| old[it.opener].op != Op::Scope).filter(|it| it.opener >= target)
    }

    fn jump(&mut self, rebuilder: &mut Rebuilder<'_>, jump: Value, escapes: &mut Escapes) {
        let old = rebuilder.old;
        let Some([target]) = old.matches(jump, Op::Exit).filter(|&[target]| old[target].op != Op::If) else {
            return rebuilder.jump(jump);
        };
        rebuilder.carry(jump);
        rebuilder.slots.set(self.flag(target), rebuilder.builder.bool(true));
        self.leave(rebuilder, target, escapes);
    }

    /// Takes one step toward the end of `target`, whose flag is set.
    fn leave(&mut self, rebuilder: &mut Rebuilder<'_>, target: Value, escapes: &mut Escapes) {
        let Some(way_out) = self.way_out(rebuilder.old, target) else { return add(escapes, [target]) };
        if target != way_out.opener {
            add(&mut way_out.passing, [target]);
        }
        rebuilder.exit(way_out.opener);
    }

    /// After a loop or switch that may have been exited on the way to `target`, goes on toward it.
    fn pass_on(&mut self, rebuilder: &mut Rebuilder<'_>, target: Value, escapes: &mut Escapes) {
        let (slot, flag) = (self.flag(target), rebuilder.slots.get(self.flag(target)));
        if !rebuilder.builder.is_reachable() || rebuilder.builder.constant(flag) == Some(0) {
            return;
        }
        if self.way_out(rebuilder.old, target).is_none() || rebuilder.builder.constant(flag).is_some() {
            return self.leave(rebuilder, target, escapes);
        }
        let mut branch = rebuilder.slots.begin_if(&mut rebuilder.builder, flag, Hint::None);
        self.leave(rebuilder, target, escapes);
        rebuilder.slots.begin_else(&mut rebuilder.builder, &mut branch);
        rebuilder.slots.end_if(&mut rebuilder.builder, branch);
        rebuilder.slots.set(slot, rebuilder.builder.bool(false));
    }

    /// Puts the remainder under a test that none of `escapes` is flagged. False if one certainly is.
    fn guard(&self, rebuilder: &mut Rebuilder<'_>, escapes: &[Value], remainder: &mut Remainder) -> bool {
        let Rebuilder { builder, slots, .. } = rebuilder;
        let unset = builder.bool(false);
        let escaped =
            escapes.iter().fold(unset, |any, &target| builder.binary(Op::Or, any, slots.get(self.flag(target))));
        if let Some(bits) = builder.constant(escaped) {
            return bits == 0;
        }
        let mut branch = slots.begin_if(builder, escaped, Hint::None);
        slots.begin_else(builder, &mut branch);
        escapes.iter().for_each(|&target| slots.set(self.flag(target), unset));
        remainder.guards.push((branch, remainder.defined.len()));
        true
    }

    /// A target that blends runs the remainder even after an exit, and multiplies its results by 0. That does not hide
    /// an infinity. So on a path that has left, a value goes on as what the exit carried in its place, and does not
    /// grow from trip to trip. Every path that has left must be guarded against already.
    fn close_guards_holding(&self, rebuilder: &mut Rebuilder<'_>, remainder: &mut Remainder, next: Value) {
        // The latest value for each slot wins.
        let (mut held, mut defined) = (FxHashMap::<Slot, Value>::default(), remainder.defined.clone());
        defined.sort_unstable();
        for value in defined.into_iter().filter(|&it| self.last_uses[it] >= next && rebuilder.old[it].ty == Type::Float)
        {
            let slot_in = |&scope: &Value| rebuilder.slot_of(scope, *self.phis.as_ref()?.get(&(scope, value))?);
            held.extend(remainder.escapes.iter().find_map(slot_in).map(|slot| (slot, value)));
        }
        for (&slot, &value) in &held {
            let new = rebuilder.get(value);
            rebuilder.slots.set(slot, new);
        }
        self.close_guards(rebuilder, remainder, next);
        held.iter().for_each(|(&slot, &value)| rebuilder.set(value, rebuilder.slots.get(slot)));
    }

    /// Ends the guards, and keeps visible what the old function uses from `next` on.
    fn close_guards(&self, rebuilder: &mut Rebuilder<'_>, remainder: &mut Remainder, next: Value) {
        // A blend does arithmetic on what it does not choose, so that must be a number, and a bool must be 0 or 1.
        let filler = if self.phis.is_some() { Builder::zero_of } else { Builder::undefined };
        while let Some((branch, before)) = remainder.guards.pop() {
            // A test that a register decides must not pass through a phi, so it is repeated.
            let is_needed = |&value: &Value| self.last_uses[value] >= next;
            let (repeated, needed): (SmallVec<[Value; 8]>, SmallVec<[Value; 8]>) = remainder
                .defined
                .drain(before..)
                .filter(is_needed)
                .partition(|&value| bool_register(rebuilder.subject, value).is_some());
            let mut kept: SmallVec<[Value; 8]> = needed.iter().map(|&value| rebuilder.get(value)).collect();
            rebuilder.slots.end_if_keeping(&mut rebuilder.builder, branch, &mut kept, filler);
            needed.iter().zip(kept).for_each(|(&old, new)| rebuilder.set(old, new));
            for &test in &repeated {
                rebuilder.copy_as(test, rebuilder.old[test]);
            }
            remainder.defined.extend(needed.into_iter().chain(repeated));
        }
    }
}
