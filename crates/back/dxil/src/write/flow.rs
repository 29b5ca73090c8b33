//! Turns regions into blocks, and what their jumps carry into phis.

use hlslc_base::List;
use hlslc_bitcode::{Alignment, BlockId, Global, Instruction, Linkage, Predicate, TypeId, ValueId};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::dxil as message;
use hlslc_ir::{Contents, Hint, Op, Region, Value};
use smallvec::SmallVec;

use super::code::{Code, llvm_type};
use super::context::Context;
use super::statement::Statements;
use super::values::{condition, get, held};

/// Where the jumps of one kind to a construct meet.
struct Join {
    block: BlockId,
    /// The live phis or parameters.
    carried: SmallVec<[Value; 4]>,
    sources: SmallVec<[BlockId; 4]>,
    /// What each source carries, in turn.
    values: Vec<ValueId>,
}

struct Construct {
    opener: Value,
    exit: Join,
    /// Of a loop: its header, or the one block that leads back to that.
    repeat: Option<Join>,
    /// Of a loop: lanes that leave it must not meet others before they have left.
    has_waves: bool,
}

struct Flow<'a, 'c> {
    cx: &'c mut Context<'a>,
    statements: Statements,
    open: Vec<Construct>,
    /// The one block that returns, where the function has several returns.
    last_block: Option<BlockId>,
    error: Option<Diagnostic>,
}

pub fn write(cx: &mut Context<'_>, is_exact: bool) -> Result<(), Diagnostic> {
    if cx.function.contents.intersects(Contents::BRANCH | Contents::LOOP) {
        read_ahead(cx);
    }
    let (statements, body) = (Statements::new(cx, is_exact), cx.function.body());
    let mut flow = Flow { cx, statements, open: Vec::new(), last_block: None, error: None };
    flow.region(body);
    if let Some(block) = flow.last_block {
        flow.cx.code.enter(block);
        flow.cx.code.append(Instruction::Return(None));
    }
    flow.error.map_or(Ok(()), Err)
}

/// As DXC does, makes the handles and reads the inputs first. A heap's descriptor may be invalid unless it is reached.
fn read_ahead(cx: &mut Context<'_>) {
    let (function, liveness) = (cx.function, cx.liveness);
    let evaluations: Vec<_> = liveness.values().filter(|&value| cx.is_evaluation(value)).collect();
    for value in liveness.values().filter(|&value| function[value].is_free()) {
        let is_loaded = || cx.evaluations(value, evaluations.iter().copied()) < liveness.uses(value);
        if function[value].op == Op::Input && is_loaded()
            || function[value].op == Op::Object && cx.resource(value).heap.is_none()
        {
            held(cx, value);
        }
    }
}

/// A condition that holds, and that no driver folds before it has seen the loops.
fn opaque_truth(code: &mut Code) -> ValueId {
    let (name, ty) = (code.module.names.intern("dx.break.cond"), code.module.types.array(TypeId::I32, 1));
    let known = code.module.globals().find(|(_, global)| global.name == name).map(|(address, _)| address);
    let (initializer, alignment) = (Some(code.module.zero(ty)), Alignment::NONE);
    let (space, linkage, constant, unnamed_address) = (0, Linkage::Internal, true, false);
    let global = Global { name, ty, space, linkage, constant, unnamed_address, initializer, alignment };
    let (zeros, first) = (known.unwrap_or_else(|| code.module.add_global(global)), code.module.i32(0));
    let pointer = code.element(zeros, first);
    let zero = code.load(pointer);
    code.compare_with(Predicate::Eq, zero, 0)
}

impl Join {
    fn new(cx: &mut Context<'_>, marker: Value) -> Self {
        let carried = cx.function.carried(marker).filter(|&value| cx.liveness.is_live(value)).collect();
        Self { block: cx.code.module.new_block(), carried, sources: SmallVec::new(), values: Vec::new() }
    }

    /// Adds an edge from the block that is being written, with this operand of each phi.
    fn arrive(&mut self, cx: &mut Context<'_>, edge: usize) {
        for &phi in &self.carried {
            let operand = cx.function.operand(phi, edge);
            self.values.push(match cx.function[operand].op {
                Op::Undefined => cx.code.module.undef(llvm_type(cx.function[phi].ty)),
                _ => get(cx, operand),
            });
        }
        self.sources.push(cx.code.block);
    }

    fn incoming(&self, position: usize) -> impl Iterator<Item = (ValueId, BlockId)> {
        self.values.iter().copied().skip(position).step_by(self.carried.len()).zip(self.sources.iter().copied())
    }

    /// In its block, the value of what lies at `position` among those carried.
    fn merged(&self, cx: &mut Context<'_>, position: usize) -> ValueId {
        let first = self.values[position];
        if self.sources.len() == 1 {
            return first;
        }
        let (ty, incoming) = (cx.code.type_of(first), cx.code.module.edges(self.incoming(position)));
        cx.code.append(Instruction::Phi { ty, incoming })
    }
}

impl<'a> Flow<'a, '_> {
    /// The live instructions of a region that are not free. A construct appears as its opening marker alone.
    fn steps(&self, region: Region) -> impl Iterator<Item = Value> + use<'a> {
        self.cx.liveness.steps(self.cx.function, region)
    }

    fn region(&mut self, region: Region) {
        for value in self.steps(region) {
            let op = self.cx.function[value].op;
            if op.is_control() {
                self.statements.flush(self.cx);
            }
            match op {
                Op::If => self.branch(value),
                Op::Switch => self.switch(value),
                Op::Loop => self.repeat(value),
                Op::Exit | Op::Continue => self.jump(value),
                Op::Return if let Some(last) = self.statements.links.terminator(self.cx) => {
                    _ = self.cx.code.append(last)
                }
                Op::Return if self.open.is_empty() && self.last_block.is_none() => {
                    self.cx.code.append(Instruction::Return(None));
                }
                Op::Return => {
                    let block = *self.last_block.get_or_insert_with(|| self.cx.code.module.new_block());
                    self.cx.code.append(Instruction::Jump(block));
                }
                _ => self.statements.write(self.cx, value),
            }
            if let Some(operation) = self.cx.code.lacking.take() {
                let (at, since) = (self.cx.function.location(value), operation.since());
                self.error.get_or_insert_with(|| message::needs_model(at, operation.name(), since.minor));
            }
        }
    }

    /// Writes a region, from a new block on.
    fn nested(&mut self, block: BlockId, region: Region) {
        let outer = self.cx.code.open();
        self.cx.code.enter(block);
        self.region(region);
        self.cx.code.close(outer);
    }

    fn begin(&mut self, opener: Value) {
        let exit = Join::new(self.cx, self.cx.function.end(opener));
        self.open.push(Construct { opener, exit, repeat: None, has_waves: false });
    }

    /// Goes on after the innermost construct, if anything exits it.
    fn end(&mut self) {
        let Construct { exit, .. } = self.open.pop().expect("a construct is open");
        if exit.sources.is_empty() {
            return;
        }
        match exit.sources[..] {
            [only] if self.cx.code.module.successors(only).next().is_none() => self.cx.code.block = only,
            _ => self.cx.code.enter(exit.block),
        }
        for (position, &phi) in exit.carried.iter().enumerate() {
            let merged = exit.merged(self.cx, position);
            self.cx.hold(phi, merged);
        }
    }

    /// Where in `open` the target of a jump is.
    fn depth(&self, jump: Value) -> usize {
        let target = self.cx.function.operand(jump, 0);
        self.open.iter().rposition(|it| it.opener == target).expect("a jump is inside its target")
    }

    /// Adds the edge of a jump, and gives where it leads.
    fn edge(&mut self, jump: Value) -> BlockId {
        let (depth, instruction) = (self.depth(jump), self.cx.function[jump]);
        let Construct { exit, repeat, .. } = &mut self.open[depth];
        let (join, edge) = match repeat {
            Some(repeat) if instruction.op == Op::Continue => (repeat, instruction.edge()),
            _ => (exit, instruction.edge()),
        };
        join.arrive(self.cx, edge);
        join.block
    }

    /// The loop with waves that a jump leaves, if it is the innermost one.
    fn wave_loop_left(&self, jump: Value) -> Option<usize> {
        let innermost = self.open.iter().rposition(|it| it.repeat.is_some())?;
        let kept = self.depth(jump) + usize::from(self.cx.function[jump].op == Op::Continue);
        if kept <= innermost && self.open[innermost].has_waves { Some(innermost) } else { None }
    }

    fn jump(&mut self, jump: Value) {
        let (function, depth) = (self.cx.function, self.depth(jump));
        let (opener, target) = (self.open[depth].opener, self.edge(jump));
        if let Some(left) = self.wave_loop_left(jump) {
            return self.leave_late(left, target);
        }
        // The code after a branch that only one arm reaches goes on in that arm's block.
        let is_innermost = depth + 1 == self.open.len();
        if !(is_innermost && function[opener].op == Op::If && function[function.end(opener)].exits() == 1) {
            self.cx.code.append(Instruction::Jump(target));
        }
    }

    /// To LLVM a block that only leads out of a loop is no part of it, so lanes of different trips could meet there. As
    /// DXC does, this gives it an edge to the next trip that is never taken.
    fn leave_late(&mut self, depth: usize, target: BlockId) {
        let condition = opaque_truth(self.cx.code);
        let repeat = self.open[depth].repeat.as_mut().expect("it is a loop");
        repeat.values.extend(repeat.carried.iter().map(|&parameter| self.cx.written(parameter)));
        repeat.sources.push(self.cx.code.block);
        self.cx.code.append(Instruction::Branch { condition, if_true: target, if_false: repeat.block });
    }

    /// The jump that is all of an arm, if the branch can take it itself.
    fn bare_jump(&self, arm: Region) -> Option<Value> {
        self.steps(arm).next().filter(|&first| matches!(self.cx.function[first].op, Op::Exit | Op::Continue))
    }

    fn branch(&mut self, opener: Value) {
        let function = self.cx.function;
        let ((condition, is_opposite), arms) = (condition(self.cx, function.operand(opener, 0)), function.arms(opener));
        self.begin(opener);
        let mut bare = arms.map(|arm| self.bare_jump(arm));
        if let [Some(first), Some(second)] = bare {
            let leads_to = |jump: Value| (function[jump].op, function.operand(jump, 0));
            let both_leave = [first, second].iter().all(|&jump| self.wave_loop_left(jump).is_some());
            if leads_to(first) == leads_to(second) || both_leave {
                bare[0] = None;
            }
        }
        let blocks = bare.map(|jump| match jump {
            Some(jump) => self.edge(jump),
            None => self.cx.code.module.new_block(),
        });
        let [if_true, if_false] = [is_opposite, !is_opposite].map(|is_second| blocks[usize::from(is_second)]);
        let branch = self.cx.code.append(Instruction::Branch { condition, if_true, if_false });
        self.hint(branch, function[opener].hint());
        for ((arm, block), _) in arms.into_iter().zip(blocks).zip(bare).filter(|(_, jump)| jump.is_none()) {
            self.nested(block, arm);
        }
        self.end();
    }

    fn hint(&mut self, branch: ValueId, hint: Hint) {
        const KIND: &str = "dx.controlflow.hints";
        let number = match hint {
            Hint::None => return,
            Hint::Keep => 1,
            Hint::Flatten => 2,
        };
        let module = &mut self.cx.code.module;
        let operands = [module.metadata_string(KIND), module.metadata_scalar(TypeId::I32, number)].map(Some);
        let node = module.metadata.distinct(&operands);
        module.attach(branch, KIND, node);
    }

    fn switch(&mut self, opener: Value) {
        let function = self.cx.function;
        let value = get(self.cx, function.operand(opener, 0));
        self.begin(opener);
        let module = &mut self.cx.code.module;
        let arms: Vec<_> = function.cases(opener).map(|case| (case, module.new_block())).collect();
        let (_, default) =
            *arms.iter().find(|&&(case, _)| function[case].is_default()).expect("a switch has a default");
        let mut cases = Vec::new();
        for &(case, block) in arms.iter().filter(|&&(_, block)| block != default) {
            cases.extend(function.operands(case).iter().map(|&label| (module.i32(function[label].bits()), block)));
        }
        let cases = module.edges(cases);
        let switch = self.cx.code.append(Instruction::Switch { value, default, cases });
        self.hint(switch, function[opener].hint());
        arms.into_iter().for_each(|(case, block)| self.nested(block, function.region_after(case)));
        self.end();
    }

    fn repeat(&mut self, opener: Value) {
        let (function, liveness, body) = (self.cx.function, self.cx.liveness, self.cx.function.region_after(opener));
        let live = || body.values().filter(|&value| liveness.is_live(value));
        let continues = live().filter(|&value| function.matches(value, Op::Continue) == Some([opener])).count();
        let has_waves = continues > 0 && live().any(|value| function[value].op.is_convergent());
        let mut header = Join::new(self.cx, opener);
        header.arrive(self.cx, 0);
        self.cx.code.append(Instruction::Jump(header.block));
        let outer = self.cx.code.open();
        self.cx.code.enter(header.block);
        for &parameter in &header.carried {
            let phi =
                self.cx.code.append(Instruction::Phi { ty: llvm_type(function[parameter].ty), incoming: List::EMPTY });
            self.cx.hold(parameter, phi);
        }
        // The lanes of a wave meet in one block before each trip.
        let mut repeat = Join::new(self.cx, opener);
        if continues == 1 && !has_waves {
            repeat.block = header.block;
        }
        self.begin(opener);
        let construct = self.open.last_mut().expect("it was just begun");
        (construct.repeat, construct.has_waves) = (Some(repeat), has_waves);
        self.region(body);
        let repeat = self.open.last_mut().and_then(|it| it.repeat.take()).expect("it is the loop");
        self.close_loop(opener, header, &repeat);
        self.cx.code.close(outer);
        self.end();
    }

    /// Leads the jumps of `repeat` back to the header, and completes the phis there.
    fn close_loop(&mut self, opener: Value, mut header: Join, repeat: &Join) {
        if let Some(&source) = repeat.sources.first() {
            let has_latch = repeat.block != header.block;
            if has_latch {
                self.cx.code.enter(repeat.block);
            }
            header.values.extend((0..repeat.carried.len()).map(|position| repeat.merged(self.cx, position)));
            if has_latch {
                self.cx.code.append(Instruction::Jump(header.block));
            }
            let latch = if has_latch { repeat.block } else { source };
            header.sources.push(latch);
            if self.cx.function[opener].hint() == Hint::Keep {
                let module = &mut self.cx.code.module;
                let (back, name) =
                    (module[latch][module[latch].len() - 1], module.metadata_string("llvm.loop.unroll.disable"));
                let property = module.metadata.node(&[Some(name)]);
                let node = module.metadata.distinct(&[Some(property)]);
                module.attach(back, "llvm.loop", node);
            }
        }
        for (position, &parameter) in header.carried.iter().enumerate() {
            let phi = self.cx.written(parameter);
            self.cx.code.module.set_incoming(phi, header.incoming(position));
        }
    }
}
