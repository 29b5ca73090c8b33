//! Variables on top of the builder. A slot holds a value, so assignment emits nothing; the constructs made through
//! [`Slots`] get a `phi` or a `param` for each slot that needs one.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use smallvec::SmallVec;

use super::builder::Builder;
use super::sparse::SparsePhis;
use crate::function::{Function, Hint, Instruction, Value};
use crate::op::Op;
use crate::types::Type;

define_id! {
    pub struct Slot;
}

impl Slot {
    #[inline]
    pub const fn plus(self, count: usize) -> Self {
        Self::new(self.index() + count)
    }
}

/// An open loop, scope or switch, to jump to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// An `if` that is being built.
#[must_use]
#[derive(Debug)]
pub struct Branch {
    has_else: bool,
    /// The first arm jumped away, so the `if` is closed and the second arm follows it.
    is_spliced: bool,
}

#[derive(Clone, Copy)]
struct State {
    value: Value,
    /// The first slot of the source's vector.
    vector: u32,
    /// The construct whose part of the log can restore this slot.
    logged_in: Option<Value>,
}

struct Frame {
    construct: Value,
    /// The slots from here on were made inside the construct, and die with it.
    outer_slots: Slot,
    log_start: usize,
    exits: u32,
    /// What the changed slots held at each exit.
    at_exits: Vec<(Slot, u32, Value)>,
    parameters: Vec<(Slot, Value)>,
    /// A row of the parameters' values for each `continue`.
    at_continues: Vec<Value>,
    has_default: bool,
}

/// Slots form a stack. One that must outlive a construct is made before the construct begins, and none that is older
/// than an open construct may be released. A construct may begin only where the builder is reachable.
#[derive(Default)]
pub struct Slots {
    states: IdVec<Slot, State>,
    /// The state of each slot before the open constructs first wrote it.
    log: Vec<(Slot, State)>,
    frames: Vec<Frame>,
    /// Closed frames, kept for their allocations.
    spare: Vec<Frame>,
    sparse: Option<SparsePhis>,
    carried: usize,
}

impl Slots {
    /// Slots for code that may leave many variables dead. The function must come from [`finish`](Self::finish).
    pub fn sparse() -> Self {
        Self { sparse: Some(SparsePhis::default()), ..Self::default() }
    }

    /// `None` if the jumps of live code carry more than `most` values.
    pub fn finish(self, builder: Builder, most: usize) -> Option<Function> {
        self.sparse.unwrap_or_default().complete(builder.finish(), most)
    }

    /// How many values the jumps so far carry. That can grow as the product of jumps and slots.
    #[inline]
    pub fn carried(&self) -> usize {
        self.carried
    }

    /// The slot that the next allocation starts at.
    pub fn top(&self) -> Slot {
        self.states.next_id()
    }

    /// Makes consecutive slots for the lanes of one vector, or for one scalar, and gives the first.
    pub fn allocate(&mut self, values: impl IntoIterator<Item = Value>) -> Slot {
        let first = self.top();
        let vector = first.index() as u32;
        self.states.raw_mut().extend(values.into_iter().map(|value| State { value, vector, logged_in: None }));
        first
    }

    /// Frees `first` and every later slot.
    pub fn release(&mut self, first: Slot) {
        debug_assert!(self.frames.last().is_none_or(|frame| frame.outer_slots <= first));
        self.states.raw_mut().truncate(first.index());
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Value {
        self.states[slot].value
    }

    /// The values of `count` slots from `first` on.
    pub fn get_all(&self, first: Slot, count: u32) -> impl Iterator<Item = Value> {
        (0..count as usize).map(move |at| self.get(first.plus(at)))
    }

    pub fn set_all(&mut self, first: Slot, values: &[Value]) {
        values.iter().enumerate().for_each(|(at, &value)| self.set(first.plus(at), value));
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, value: Value) {
        let state = &mut self.states[slot];
        if let Some(frame) = self.frames.last()
            && slot < frame.outer_slots
            && state.value != value
            && state.logged_in != Some(frame.construct)
        {
            self.log.push((slot, *state));
            state.logged_in = Some(frame.construct);
        }
        state.value = value;
    }

    /// The caller walks just one arm if `condition` is a constant.
    pub fn begin_if(&mut self, builder: &mut Builder, condition: Value, hint: Hint) -> Branch {
        self.begin(builder, Instruction::of(Op::If).with_hint(hint), &[condition]);
        Branch { has_else: false, is_spliced: false }
    }

    pub fn begin_else(&mut self, builder: &mut Builder, branch: &mut Branch) {
        branch.is_spliced = !builder.is_reachable();
        self.begin_nested_else(builder, branch);
        if branch.is_spliced {
            self.end(builder);
        }
    }

    fn begin_nested_else(&mut self, builder: &mut Builder, branch: &mut Branch) {
        branch.has_else = true;
        self.leave_region(builder);
        builder.next_marker(Instruction::of(Op::Else), &[]);
    }

    pub fn end_if(&mut self, builder: &mut Builder, branch: Branch) {
        self.end_if_keeping(builder, branch, &mut [], Builder::undefined);
    }

    /// Also replaces `kept`, values of the second arm, by ones that are visible after the `if`. `filler` gives what
    /// they are after the first arm.
    pub fn end_if_keeping(
        &mut self,
        builder: &mut Builder,
        mut branch: Branch,
        kept: &mut [Value],
        filler: fn(&mut Builder, Type) -> Value,
    ) {
        if !branch.has_else {
            self.begin_nested_else(builder, &mut branch);
        }
        if branch.is_spliced {
            return;
        }
        let Frame { construct, exits: earlier_exits, .. } = self.frames[self.frames.len() - 1];
        let is_kept = builder.is_reachable();
        self.end(builder);
        for (index, value) in kept.iter_mut().enumerate() {
            let unused = filler(builder, builder[*value].ty);
            let arguments = &[unused, *value][usize::from(earlier_exits == 0)..];
            *value = if is_kept { builder.phi(construct, u32::MAX - index as u32, arguments) } else { unused };
        }
    }

    pub fn begin_scope(&mut self, builder: &mut Builder) -> Label {
        self.begin(builder, Instruction::of(Op::Scope), &[])
    }

    /// `written` is every slot that the loop may change on its way to a `continue`, each once.
    pub fn begin_loop(&mut self, builder: &mut Builder, hint: Hint, written: impl IntoIterator<Item = Slot>) -> Label {
        let label = self.begin(builder, Instruction::of(Op::Loop).with_hint(hint), &[]);
        for slot in written {
            let parameter = builder.parameter(self.states[slot].vector, self.get(slot));
            self.set(slot, parameter);
            self.frames[label.0].parameters.push((slot, parameter));
        }
        label
    }

    /// The caller walks just one case if `selector` is a constant.
    pub fn begin_switch(&mut self, builder: &mut Builder, selector: Value, hint: Hint) -> Label {
        self.begin(builder, Instruction::of(Op::Switch).with_hint(hint), &[selector])
    }

    /// Starts a case of the innermost construct. The case before it exits the switch, if it can get this far.
    pub fn begin_case(&mut self, builder: &mut Builder, constants: &[Value], is_default: bool) {
        self.leave_region(builder);
        builder.next_marker(Instruction::of(Op::Case).with_default(is_default), constants);
        self.innermost().has_default |= is_default;
    }

    /// Leaves a construct, if this place is reachable.
    pub fn exit(&mut self, builder: &mut Builder, label: Label) {
        if builder.is_reachable() {
            let frame = &mut self.frames[label.0];
            let changed = self.log[frame.log_start..].iter().filter(|&&(slot, _)| slot < frame.outer_slots);
            frame.at_exits.extend(changed.map(|&(slot, _)| (slot, frame.exits, self.states[slot].value)));
            self.carried += self.log.len() - frame.log_start;
            frame.exits += 1;
            builder.jump(Op::Exit, frame.construct);
        }
    }

    /// Starts a loop's next trip, if this place is reachable.
    pub fn repeat(&mut self, builder: &mut Builder, label: Label) {
        if builder.is_reachable() {
            let frame = &mut self.frames[label.0];
            frame.at_continues.extend(frame.parameters.iter().map(|&(slot, _)| self.states[slot].value));
            self.carried += frame.parameters.len();
            builder.jump(Op::Continue, frame.construct);
        }
    }

    /// Closes the innermost loop, scope or switch. Reaching its end exits it, so a loop calls `repeat` first.
    pub fn end(&mut self, builder: &mut Builder) {
        let frame = self.innermost();
        if !frame.has_default && builder[frame.construct].op == Op::Switch {
            self.begin_case(builder, &[], true);
        }
        self.leave_region(builder);
        let mut frame = self.frames.pop().expect("a construct is open");
        for (column, &(_, parameter)) in frame.parameters.iter().enumerate() {
            let rows = frame.at_continues.chunks(frame.parameters.len());
            builder.complete_parameter(parameter, rows.map(|row| row[column]));
        }
        builder.end();

        frame.at_exits.sort_unstable_by_key(|&(slot, ..)| slot);
        let mut arguments = SmallVec::<[Value; 8]>::new();
        for changes in frame.at_exits.chunk_by(|a, b| a.0 == b.0) {
            let slot = changes[0].0;
            let State { value: unchanged, vector, .. } = self.states[slot];
            if let (Some(sparse), true) = (&mut self.sparse, SparsePhis::suits(frame.exits, changes.len())) {
                let changes = changes.iter().map(|&(_, exit, value)| (exit, value));
                let phi = sparse.add(builder, (frame.construct, frame.exits), vector, unchanged, changes);
                self.set(slot, phi);
                continue;
            }
            arguments.clear();
            arguments.resize(frame.exits as usize, unchanged);
            for &(_, exit, value) in changes {
                arguments[exit as usize] = value;
            }
            self.set(slot, builder.phi(frame.construct, vector, &arguments));
        }
        self.spare.push(frame);
    }

    fn begin(&mut self, builder: &mut Builder, opener: Instruction, operands: &[Value]) -> Label {
        let (mut at_exits, mut parameters, mut at_continues) =
            self.spare.pop().map(|old| (old.at_exits, old.parameters, old.at_continues)).unwrap_or_default();
        at_exits.clear();
        parameters.clear();
        at_continues.clear();
        self.frames.push(Frame {
            construct: builder.begin(opener, operands),
            outer_slots: self.top(),
            log_start: self.log.len(),
            exits: 0,
            at_exits,
            parameters,
            at_continues,
            has_default: false,
        });
        Label(self.frames.len() - 1)
    }

    fn innermost(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a construct is open")
    }

    /// Exits the innermost construct, and puts every slot back as it was before it.
    fn leave_region(&mut self, builder: &mut Builder) {
        self.exit(builder, Label(self.frames.len() - 1));
        let log_start = self.innermost().log_start;
        for (slot, state) in self.log.drain(log_start..).rev() {
            self.states[slot] = state;
        }
    }
}
