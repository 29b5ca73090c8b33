//! Builds the constructs that the [graph](super::graph) calls for. Each block is lifted once, and a list of tasks takes
//! the place of recursion.
//!
//! Every arm ends in a jump, so an `if` holds only the arm that has fewer blocks, and the other comes after it. The
//! optimiser later turns the scopes into `else` arms and flags.

use std::collections::BTreeMap;

use hlslc_base::limits::ELABORATED_CARRIES;
use hlslc_base::{IdVec, List};
use hlslc_bitcode::{BlockId, FunctionId, Instruction, ValueId};
use hlslc_container::{Result, present, require};
use hlslc_interface::Signature;
use hlslc_ir::{Branch, Hint, Label, Op, Slot, Type, Value, VaryingComponent};
use rustc_hash::FxHashMap;

use super::context::{Context, Form, Held};
use super::graph::{Graph, NodeId};
use super::{link, statement};

/// Of constructs. A branch or a loop of the source takes two.
const MOST_DEPTH: usize = 512;
pub const TOO_MANY_CARRIES: &str = "its branches and jumps carry too many values";

enum Task {
    /// A node, with all that it dominates.
    Tree(NodeId),
    Edge {
        from: NodeId,
        to: NodeId,
    },
    Else(Branch),
    Case {
        labels: Vec<Value>,
        is_default: bool,
    },
    Repeat(Label),
    End,
}

struct Flow<'a, 'c> {
    cx: &'c mut Context<'a>,
    graph: &'c Graph,
    /// What is left to do, the next thing last.
    tasks: Vec<Task>,
    /// The construct that a node follows.
    exits: IdVec<NodeId, Option<Label>>,
    /// Of a header: the scope around a trip of its loop.
    trips: IdVec<NodeId, Option<Label>>,
    /// The phis that an edge sets, with their values.
    moves: FxHashMap<(NodeId, NodeId), Vec<(ValueId, ValueId)>>,
    phis: FxHashMap<ValueId, (Slot, Option<Form>)>,
    /// By the header of an outermost loop: the values in it that are used outside their own loops.
    escaping: FxHashMap<NodeId, Vec<ValueId>>,
    /// Counts the instructions that have run.
    executed: Option<Slot>,
}

pub fn lift(cx: &mut Context<'_>, function: FunctionId) -> Result<()> {
    let graph = &Graph::of(cx.module, function)?;
    let executed = cx.declared.executed.map(|_| cx.slots.allocate([cx.builder.zero()]));
    let ([exits, trips], (moves, phis, escaping)) =
        ([(); 2].map(|()| IdVec::filled(graph.nodes.len(), None)), Default::default());
    let mut flow =
        Flow { cx, graph, tasks: vec![Task::Tree(Graph::ENTRY)], exits, trips, moves, phis, escaping, executed };
    flow.find_uses();
    while let Some(task) = flow.tasks.pop() {
        flow.run(task)?;
        require(flow.cx.slots.carried() <= ELABORATED_CARRIES, TOO_MANY_CARRIES)?;
    }
    Ok(())
}

impl<'a> Flow<'a, '_> {
    fn instructions(&self, node: NodeId) -> impl Iterator<Item = (ValueId, &'a Instruction)> + use<'a> {
        self.cx.module.instructions(self.graph.nodes[node].block)
    }

    fn phis_of(&self, node: NodeId) -> impl Iterator<Item = ValueId> + use<'a> {
        self.instructions(node).take_while(|(_, it)| matches!(it, Instruction::Phi { .. })).map(|(phi, _)| phi)
    }

    fn find_uses(&mut self) {
        let (module, graph) = (self.cx.module, self.graph);
        let in_loops = graph.nodes.enumerate().filter(|(_, node)| node.innermost.is_some());
        let mut homes: FxHashMap<ValueId, NodeId> =
            in_loops.flat_map(|(id, node)| module[node.block].iter().map(move |&value| (value, id))).collect();
        let mut note = |value: ValueId, user: NodeId| {
            if let Some(&home) = homes.get(&value)
                && graph.left_loop(home, user).is_some()
            {
                homes.remove(&value);
                self.escaping.entry(graph.loops(home).last().expect("it is in a loop")).or_default().push(value);
            }
        };
        for (id, node) in graph.nodes.enumerate() {
            for (result, instruction) in module.instructions(node.block) {
                let Instruction::Phi { incoming, .. } = *instruction else {
                    module.for_each_operand(instruction, |operand| note(operand, id));
                    continue;
                };
                for (value, from) in
                    module[incoming].iter().filter_map(|&(value, from)| Some((value, graph.find(from)?)))
                {
                    note(value, from);
                    self.moves.entry((from, id)).or_default().push((result, value));
                }
            }
        }
    }

    fn run(&mut self, task: Task) -> Result<()> {
        let Context { builder, slots, .. } = self.cx;
        match task {
            Task::Tree(node) => return self.tree(node),
            Task::Edge { from, to } => return self.edge(from, to),
            Task::Else(mut branch) => {
                slots.begin_else(builder, &mut branch);
                slots.end_if(builder, branch);
            }
            Task::Case { labels, is_default } => slots.begin_case(builder, &labels, is_default),
            Task::Repeat(label) => slots.repeat(builder, label),
            Task::End => slots.end(builder),
        }
        Ok(())
    }

    fn tree(&mut self, id: NodeId) -> Result<()> {
        let node = &self.graph.nodes[id];
        if node.innermost == Some(id) {
            self.open_loop(id)?;
        }
        for phi in self.phis_of(id) {
            let (slot, form) = self.phis[&phi];
            let count = self.cx.part_types(self.cx.module[phi].ty)?.len() as u32;
            let parts = self.cx.slots.get_all(slot, count).collect();
            self.cx.define(phi, Held { form: form.unwrap_or(Form::Numbers), parts })?;
        }
        if let Some(slot) = self.executed {
            let count =
                self.cx.builder.binary_with(Op::IAdd, self.cx.slots.get(slot), self.cx.module[node.block].len() as u32);
            self.cx.slots.set(slot, count);
        }
        for (value, instruction) in self.instructions(id).skip(self.phis_of(id).count()) {
            match *instruction {
                Instruction::Jump(target) => self.branch(id, None, [target; 2])?,
                Instruction::Branch { condition, if_true, if_false } => {
                    self.branch(id, Some(condition), [if_true, if_false])?
                }
                Instruction::Switch { value, default, cases } => self.switch(id, value, default, cases)?,
                Instruction::Return(result) => link::answer(self.cx, result).map(|()| self.finish())?,
                Instruction::Unreachable => self.finish(),
                _ => statement::lift(self.cx, value, instruction)?,
            }
        }
        Ok(())
    }

    fn declare_phis(&mut self, node: NodeId) -> Result<()> {
        for phi in self.phis_of(node) {
            self.phis.insert(phi, (self.cx.allocate(phi)?, None));
        }
        Ok(())
    }

    /// Opens a scope for each node, and leaves the tasks that end it and go on with that node.
    fn open_scopes(&mut self, followers: &[NodeId]) -> Result<()> {
        require(self.cx.builder.depth() + followers.len() < MOST_DEPTH, "its branches and loops nest too deeply")?;
        for &follower in followers.iter().rev() {
            self.declare_phis(follower)?;
            self.exits[follower] = Some(self.cx.slots.begin_scope(&mut self.cx.builder));
            self.tasks.extend([Task::Tree(follower), Task::End]);
        }
        Ok(())
    }

    /// The same, but the innermost construct is a loop or a switch, which serves as the first scope.
    fn open(&mut self, followers: &[NodeId], begin: impl FnOnce(&mut Context<'_>) -> Label) -> Result<Label> {
        self.open_scopes(followers.get(1..).unwrap_or_default())?;
        followers.first().map(|&first| self.declare_phis(first)).transpose()?;
        let label = begin(self.cx);
        if let Some(&first) = followers.first() {
            self.exits[first] = Some(label);
            self.tasks.push(Task::Tree(first));
        }
        self.tasks.push(Task::End);
        Ok(label)
    }

    fn open_loop(&mut self, header: NodeId) -> Result<()> {
        for value in self.escaping.remove(&header).unwrap_or_default() {
            self.cx.keep_in_slots(value)?;
        }
        let mut written = Vec::from_iter(self.executed);
        for phi in self.phis_of(header) {
            written.extend(
                (0..self.cx.part_types(self.cx.module[phi].ty)?.len()).map(|part| self.phis[&phi].0.plus(part)),
            );
        }
        let followers = &self.graph.nodes[header].loop_followers;
        let label = self.open(followers, |cx| cx.slots.begin_loop(&mut cx.builder, Hint::None, written))?;
        self.trips[header] = Some(self.cx.slots.begin_scope(&mut self.cx.builder));
        self.tasks.extend([Task::Repeat(label), Task::End]);
        Ok(())
    }

    fn node(&self, block: BlockId) -> NodeId {
        self.graph.find(block).expect("an edge leads to it")
    }

    fn branch(&mut self, from: NodeId, condition: Option<ValueId>, targets: [BlockId; 2]) -> Result<()> {
        let (graph, [mut first, mut second]) = (self.graph, targets.map(|block| self.node(block)));
        self.open_scopes(&graph.nodes[from].followers)?;
        let Some(condition) = condition.filter(|_| first != second) else {
            self.tasks.push(Task::Edge { from, to: first });
            return Ok(());
        };
        let mut condition = self.cx.scalar(condition)?;
        // Among jumps, the one to the nearest end comes last, where it costs nothing.
        let rank = |to: NodeId| match &graph.nodes[to] {
            _ if to <= from => (0, 0),
            node if node.follows_scope => (0, -(to.index() as isize)),
            node => (node.weight, 0),
        };
        if rank(first) > rank(second) {
            (first, second, condition) = (second, first, self.cx.builder.unary(Op::Not, condition));
        }
        let branch = self.cx.slots.begin_if(&mut self.cx.builder, condition, Hint::None);
        self.tasks.extend([Task::Edge { from, to: second }, Task::Else(branch), Task::Edge { from, to: first }]);
        Ok(())
    }

    fn switch(
        &mut self,
        from: NodeId,
        value: ValueId,
        default: BlockId,
        cases: List<(ValueId, BlockId)>,
    ) -> Result<()> {
        let (module, value) = (self.cx.module, self.cx.scalar(value)?);
        require(self.cx.builder[value].ty != Type::Bool, "it switches on a bool")?;
        let mut targets = BTreeMap::from([(self.node(default), Vec::new())]);
        let is_word = self.cx.builder[value].ty == Type::Int;
        // Another width is looked up among the labels, and the switch goes by its position.
        let mut selector = if is_word { value } else { self.cx.builder.zero() };
        for (position, &(label, target)) in (1..).zip(&module[cases]) {
            let mut label = self.cx.scalar(label)?;
            if !is_word {
                let is_this = self.cx.builder.binary(Op::IEq, value, label);
                label = self.cx.builder.int(position);
                selector = self.cx.builder.select(is_this, label, selector);
            }
            targets.entry(self.node(target)).or_default().push(label);
        }
        self.open(&self.graph.nodes[from].followers, |cx| {
            cx.slots.begin_switch(&mut cx.builder, selector, Hint::None)
        })?;
        for (to, labels) in targets {
            self.tasks.extend([Task::Edge { from, to }, Task::Case { labels, is_default: to == self.node(default) }]);
        }
        Ok(())
    }

    fn edge(&mut self, from: NodeId, to: NodeId) -> Result<()> {
        let label = if to <= from { self.trips[to] } else { self.exits[to] };
        if label.is_none() {
            self.declare_phis(to)?;
            self.tasks.push(Task::Tree(to));
        }
        for (phi, value) in self.moves.remove(&(from, to)).unwrap_or_default() {
            let (slot, form) = present(self.phis.get_mut(&phi), "a phi is not at the start of its block")?;
            if !self.cx.module.is_undef(value) {
                let held = self.cx.held(value)?;
                require(*form.get_or_insert(held.form) == held.form, "a pointer or a handle can name several things")?;
                self.cx.slots.set_all(*slot, &held.parts);
            }
        }
        if let Some(label) = label {
            self.cx.slots.exit(&mut self.cx.builder, label);
        }
        Ok(())
    }

    fn finish(&mut self) {
        let builder = &mut self.cx.builder;
        if let Some((varying, slot)) = self.cx.declared.executed.zip(self.executed) {
            let place = VaryingComponent { signature: Signature::Output, varying, component: 0 };
            builder.output(place, builder.zero(), self.cx.slots.get(slot));
        }
        builder.ret();
    }
}
