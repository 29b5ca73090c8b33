//! The packer: merges scalar instructions into vector ones.
//!
//! Two instructions merge only if each argument can then still be one operand, so packing never adds a `mov` that it
//! knows of. Candidates come from three places, best first:
//!
//! 1. neighbours that are lanes of one operation in the source;
//! 2. the instructions that compute the lanes of one argument, from the end of the program backwards;
//! 3. whatever is left nearby.
//!
//! Between the last two, instructions whose results only go to outputs are made to write them directly.

mod families;
mod outputs;
mod padding;
mod schedule;

use arrayvec::ArrayVec;
use hlslc_base::id::IdVec;

use self::families::Families;
use self::schedule::{Direction, Schedule};
use crate::code::{Argument, Code, Instruction, InstructionId, Kind, Outcome, Role, Source, WIDTH};
use crate::machine::{Class, Machine, ScalarId};

/// How many unfilled instructions back a leftover looks for a partner. More would mainly lengthen lives.
const LEFTOVER_REACH: usize = 24;

pub fn pack<M: Machine>(code: &mut Code<M>) {
    run(code, Packer::pack_leftovers);
}

/// Leaves the leftovers alone.
pub fn pack_related<M: Machine>(code: &mut Code<M>) {
    run(code, |_| {});
}

fn run<'a, M: Machine>(code: &'a mut Code<M>, finish: impl FnOnce(&mut Packer<'a, M>)) {
    pack_source_vectors(code);
    let mut packer = Packer { schedule: Schedule::new(code), families: Families::new(code), code };
    packer.pack_toward_operands();
    outputs::write_directly(packer.code, &mut packer.schedule);
    finish(&mut packer);
    packer.schedule.apply(packer.code);
}

fn pack_source_vectors<M: Machine>(code: &mut Code<M>) {
    let mut definers: IdVec<ScalarId, Option<InstructionId>> = IdVec::filled(code.scalar_count, None);
    let mut order = std::mem::take(&mut code.order);
    let mut previous: Option<InstructionId> = None;
    order.retain(|&id| {
        let together = |a: ScalarId, b: ScalarId| definers[a] == definers[b];
        let joins = |partner: InstructionId| {
            code.instructions[partner].group == code.instructions[id].group
                && are_alike(code, partner, id)
                && arguments_agree(code.arguments_of(partner), code.arguments_of(id).iter(), together)
        };
        match previous {
            Some(partner) if joins(partner) => absorb(code, partner, id),
            _ => previous = Some(id),
        }
        if code.instructions[id].kind != Kind::EdgeCopy {
            code.instructions[id].temporaries().for_each(|scalar| definers[scalar] = previous);
        }
        previous == Some(id)
    });
    code.order = order;
}

/// Whether two instructions could be one, their arguments aside.
#[inline]
fn are_alike<M: Machine>(code: &Code<M>, a: InstructionId, b: InstructionId) -> bool {
    let (a, b) = (&code.instructions[a], &code.instructions[b]);
    let widen = |(least, most): (u32, u32), result: &Outcome| (least.min(result.component), most.max(result.component));
    let span = || {
        let (least, most) = b.results.iter().fold(a.results.iter().fold((u32::MAX, 0), widen), widen);
        most.checked_sub(least)
    };
    (a.kind, b.kind) == (Kind::Packable, Kind::Packable)
        && a.operation == b.operation
        && a.results.len() + b.results.len() <= WIDTH
        && (a.block, a.target, a.writes_second) == (b.block, b.target, b.writes_second)
        && a.is_minimum_precision == b.is_minimum_precision
        && a.other.or(b.other).is_none()
        && span().is_some_and(|span| span < WIDTH as u32)
}

#[inline]
fn arguments_agree<'a>(
    first: &[Argument],
    second: impl Iterator<Item = &'a Argument>,
    together: impl Fn(ScalarId, ScalarId) -> bool,
) -> bool {
    first.iter().zip(second).all(|(a, b)| match a.role {
        Role::Lanewise => a.lanes[0].goes_with(b.lanes[0], &together),
        _ => a == b,
    })
}

fn absorb<M: Machine>(code: &mut Code<M>, into: InstructionId, from: InstructionId) {
    let results = code.instructions[from].results.clone();
    code.instructions[into].results.extend(results);
    for index in 0..code.arguments_of(from).len() {
        let Argument { role, lanes } = code.arguments_of(from)[index].clone();
        if role == Role::Lanewise {
            code.arguments_mut(into)[index].lanes.extend(lanes);
        }
    }
}

fn can_join_from_afar<M: Machine>(code: &Code<M>, earlier: InstructionId, later: InstructionId) -> bool {
    let (first, second) = (&code.instructions[earlier], &code.instructions[later]);
    let is_at_hand = |(a, b): (&Argument, &Argument)| a.lanes[0].goes_with(b.lanes[0], |a, b| a == b);
    first.block != second.block
        && matches!(second.class(), Class::Comparison(_))
        && (first.class(), first.target, second.results.len()) == (second.class(), None, 1)
        && !first.results.is_full()
        && code.arguments_of(earlier).iter().zip(code.arguments_of(later)).all(is_at_hand)
}

struct Packer<'a, M: Machine> {
    code: &'a mut Code<M>,
    schedule: Schedule,
    families: Families,
}

impl<M: Machine> Packer<'_, M> {
    fn pack_toward_operands(&mut self) {
        for at in (0..self.code.order.len()).rev() {
            let user = self.code.order[at];
            if self.schedule.is_merged(user) {
                continue;
            }
            for index in 0..self.code.arguments_of(user).len() {
                if self.code.arguments_of(user)[index].lanes.len() > 1 {
                    self.pack_definers(user, index);
                }
            }
            self.families.note_needs(self.code, user);
        }
    }

    fn pack_definers(&mut self, user: InstructionId, index: usize) {
        let mut packs = ArrayVec::<InstructionId, WIDTH>::new();
        let lanes = self.code.arguments_of(user)[index].lanes.clone();
        for scalar in lanes.iter().copied().filter_map(Source::scalar) {
            let definer = self.schedule.definer(scalar);
            if packs.contains(&definer) {
                continue;
            }
            match (0..packs.len()).find_map(|at| Some((at, self.merge_or_pad(packs[at], definer)?))) {
                Some((at, merged)) => packs[at] = merged,
                None => packs.push(definer),
            }
        }
        // A sum and a product can both join a `mad` that came after them.
        if let [first, second] = *packs
            && self.code.instructions[first].class() != self.code.instructions[second].class()
            && let Some(merged) = self.merge_or_pad(first, second)
        {
            packs = ArrayVec::from_iter([merged]);
        }
        if packs.len() > 1 || lanes.iter().any(|lane| lane.scalar().is_none()) {
            for pack in packs {
                padding::pass_through(self.code, &mut self.schedule, &mut self.families, pack, (user, index));
            }
        }
    }

    fn merge_or_pad(&mut self, a: InstructionId, b: InstructionId) -> Option<InstructionId> {
        let (plain, partner) = if self.code.instructions[a].class() == Class::Mad { (b, a) } else { (a, b) };
        for arguments in padding::as_mad(self.code, plain, partner) {
            let original = self.code.instructions[plain].clone();
            self.code.instructions[plain].operation = M::as_mad(original.operation);
            self.code.instructions[plain].arguments = self.code.arguments.add(arguments);
            match self.merge(a, b, Direction::Sink) {
                None => self.code.instructions[plain] = original,
                merged => return merged,
            }
        }
        self.merge(a, b, Direction::Sink)
    }

    fn pack_leftovers(&mut self) {
        self.schedule.apply(self.code);
        let (mut unfilled, mut outer) = (Vec::<InstructionId>::new(), Vec::new());
        for at in 0..self.code.order.len() {
            let id = self.code.order[at];
            let instruction = &self.code.instructions[id];
            match instruction.flow() {
                Some(flow) if flow.opens() => outer.push(std::mem::take(&mut unfilled)),
                Some(flow) if flow.closes() => unfilled = outer.pop().unwrap_or_default(),
                Some(_) => unfilled.clear(),
                None => {}
            }
            if instruction.kind != Kind::Packable || instruction.results.is_full() {
                continue;
            }
            // Hoisting what a loop carries above the last read of its old value would cost a copy.
            let is_carried = self.families.is_carried(instruction.results[0].scalar);
            let direction = if is_carried { Direction::Sink } else { Direction::Hoist };
            // Comparisons of what is always at hand can go up past whole constructs, to join an earlier one.
            let mut recent = unfilled.iter().rev().take(LEFTOVER_REACH);
            if let Some(&partner) = recent.find(|&&it| can_join_from_afar(self.code, it, id)) {
                let block = self.code.instructions[partner].block;
                let own = std::mem::replace(&mut self.code.instructions[id].block, block);
                if self.merge(partner, id, Direction::Hoist).is_some() {
                    continue;
                }
                self.code.instructions[id].block = own;
            }
            let mut nearby = (0..unfilled.len()).rev().take(LEFTOVER_REACH);
            match nearby.find_map(|near| {
                Some((near, self.merge(unfilled[near], id, direction).or_else(|| self.pair(unfilled[near], id))?))
            }) {
                Some((near, merged)) if self.code.instructions[merged].results.is_full() => drop(unfilled.remove(near)),
                Some((near, merged)) => unfilled[near] = merged,
                None => unfilled.push(id),
            }
        }
    }

    /// Merges two instructions if they can be one, and gives the one that is left.
    fn merge(&mut self, a: InstructionId, b: InstructionId, direction: Direction) -> Option<InstructionId> {
        if !are_alike(self.code, a, b) {
            return None;
        }
        let (first, second) = (self.code.arguments_of(a), self.code.arguments_of(b));
        let [x, y] = [a, b].map(|id| self.code.instructions[id].results[0].scalar);
        if self.code.instructions[a].target.is_none() && !self.families.can_join(x, y) {
            return None;
        }
        let agree = |is_swapped: bool, together: &dyn Fn(ScalarId, ScalarId) -> bool| {
            let order = (0..second.len()).map(|index| &second[if is_swapped && index < 2 { 1 - index } else { index }]);
            (!is_swapped || M::properties(self.code.instructions[a].operation).commutes)
                && arguments_agree(first, order, together)
        };
        let order = |together: &dyn Fn(_, _) -> bool| [false, true].into_iter().find(|&swap| agree(swap, together));
        let joined = order(&|x, y| self.families.are_joined(x, y));
        let is_swapped = joined.or_else(|| order(&|x, y| self.families.can_join(x, y)))?;
        let (into, from) = self.schedule.merge(self.code, a, b, direction)?;
        if is_swapped {
            self.code.arguments_mut(b).swap(0, 1);
        }
        for (first, second) in self.code.arguments_of(a).iter().zip(self.code.arguments_of(b)) {
            if let Some((x, y)) = first.lanes[0].scalar().zip(second.lanes[0].scalar()) {
                self.families.join(x, y);
            }
        }
        self.families.join(x, y);
        absorb(self.code, into, from);
        Some(into)
    }

    /// Merges a sine with its cosine, or a quotient with its remainder.
    fn pair(&mut self, a: InstructionId, b: InstructionId) -> Option<InstructionId> {
        let (first, second) = (&self.code.instructions[a], &self.code.instructions[b]);
        let is_single = |it: &Instruction<M>| it.results.len() == 1 && it.other.is_none() && it.target.is_none();
        let are_halves = first.writes_second != second.writes_second
            && (first.block, first.operation) == (second.block, second.operation)
            && is_single(first)
            && is_single(second)
            && self.code.arguments_of(a) == self.code.arguments_of(b);
        if !are_halves {
            return None;
        }
        let (into, from) = self.schedule.merge(self.code, a, b, Direction::Hoist)?;
        self.code.instructions[into].other = Some(self.code.instructions[from].results[0].scalar);
        Some(into)
    }
}
