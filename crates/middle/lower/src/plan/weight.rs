//! Looks at a loop's tree, to guess what unrolling it would cost and save.

use hlslc_base::id::List;
use hlslc_sema::intrinsic::Intrinsic;
use hlslc_sema::method::MethodCall;
use hlslc_sema::tree::{Argument, Block, ExpressionId, ExpressionKind, Program, StatementKind, Storage, VariableId};
use hlslc_sema::types::{Contents, TypeId};
use rustc_hash::FxHashSet;

/// The instructions that a rolled loop adds: its brackets, its test and its counter.
pub const LOOP_WEIGHT: u32 = 6;

/// What a dynamic index into registers costs: selects, or a share of filling an indexable temp.
const INDEXING_WEIGHT: u32 = 8;

pub const DECIDED_DEPTH: u32 = 3;

/// How far down the tree a question looks.
pub const MOST_DEPTH: u32 = 24;

/// How many branches in a block, down to some depth, test nothing but counters and constants.
pub fn decided_branches(program: &Program, counters: &[VariableId], block: Block, depth: u32) -> u32 {
    let inner = |block| depth.checked_sub(1).map_or(0, |depth| decided_branches(program, counters, block, depth));
    let is_decided = |condition| Weigher::new(program, counters).expression(condition, DECIDED_DEPTH);
    let statements = program[block].iter().take(MOST_DEPTH as usize);
    let counts = statements.map(|statement| match statement.kind {
        StatementKind::If { arms, otherwise } => {
            let arms = program[arms].iter().take(MOST_DEPTH as usize);
            arms.map(|arm| u32::from(is_decided(arm.condition)) + inner(arm.body)).sum::<u32>() + inner(otherwise)
        }
        StatementKind::Loop(id) => inner(program[id].body),
        _ => 0,
    });
    counts.sum()
}

/// Asks whether a loop's test and step can run ahead of its body.
pub struct Lookahead<'a> {
    pub program: &'a Program,
    /// The parameters that stand for memory.
    pub references: &'a FxHashSet<VariableId>,
    /// By the loop's body.
    pub written: &'a [VariableId],
    pub may_assign: bool,
}

impl Lookahead<'_> {
    /// Whether the expression does not depend on the body, and changes nothing but plain local variables.
    pub fn is_simple(&self, id: ExpressionId, depth: u32) -> bool {
        let simple = |id| depth > 0 && self.is_simple(id, depth - 1);
        match self.program[id].kind {
            ExpressionKind::Constant(_) => true,
            ExpressionKind::Variable(variable) => {
                self.written.binary_search(&variable).is_err()
                    && self.program[variable].storage != Storage::GroupShared
                    && !self.references.contains(&variable)
            }
            ExpressionKind::Field { base: operand, .. }
            | ExpressionKind::Swizzle { base: operand, .. }
            | ExpressionKind::Convert(operand)
            | ExpressionKind::Unary { operand, .. } => simple(operand),
            ExpressionKind::Binary { first, steps } => {
                simple(first) && self.program[steps].iter().all(|step| simple(step.operand))
            }
            ExpressionKind::Assign { place: lvalue, value: operand }
            | ExpressionKind::Update { place: lvalue, operand, .. } => {
                self.may_assign
                    && matches!(self.program[lvalue].kind, ExpressionKind::Variable(_))
                    && self.program.type_of(lvalue).numeric().is_some()
                    && simple(lvalue)
                    && simple(operand)
            }
            ExpressionKind::Sequence(operands) => self.program[operands].iter().all(|&operand| simple(operand)),
            _ => false,
        }
    }
}

/// Guesses how many instructions a body becomes. It stops looking at a large one.
pub struct Weigher<'a> {
    program: &'a Program,
    counters: &'a [VariableId],
    /// The instructions of one unrolled trip.
    pub weight: u32,
    /// The further instructions of a rolled body, which fold away once the counters are constants.
    pub saved: u32,
    nodes: u32,
    pub indexes_objects: bool,
}

impl<'a> Weigher<'a> {
    pub fn new(program: &'a Program, counters: &'a [VariableId]) -> Self {
        Self { program, counters, weight: 0, saved: 0, nodes: 0, indexes_objects: false }
    }

    fn is_too_large(&mut self, depth: u32) -> bool {
        const MOST_NODES: u32 = 400;
        self.nodes += 1;
        let is_too_large = depth == 0 || self.nodes > MOST_NODES;
        if is_too_large {
            self.weight = self.weight.max(MOST_NODES);
        }
        is_too_large
    }

    pub fn block(&mut self, block: Block, depth: u32) {
        let program = self.program;
        for statement in &program[block] {
            if self.is_too_large(depth) {
                return;
            }
            match statement.kind {
                StatementKind::Evaluate(value) | StatementKind::Return(Some(value)) => {
                    _ = self.expression(value, depth)
                }
                StatementKind::Declare(variable) => _ = self.operation(0, program[variable].initializer, depth),
                StatementKind::If { arms, otherwise } => {
                    for arm in program[arms].iter().take(MOST_DEPTH as usize) {
                        self.operation(2, [arm.condition], depth);
                        self.block(arm.body, depth - 1);
                    }
                    self.block(otherwise, depth - 1);
                }
                StatementKind::Loop(id) => {
                    self.weight += LOOP_WEIGHT;
                    self.block(program[id].body, depth - 1);
                }
                StatementKind::Switch { cases, .. } => self.weight += 4 * cases.len() as u32,
                _ => self.weight += 1,
            }
        }
    }

    /// Weighs an expression, and returns whether it is a constant in each unrolled trip.
    fn expression(&mut self, id: ExpressionId, depth: u32) -> bool {
        let program = self.program;
        let rows = program.type_of(id).numeric().map_or(1, |numeric| numeric.shape.rows().into());
        let values = |arguments: List<Argument>| program[arguments].iter().map(|argument| argument.value);
        match program[id].kind {
            ExpressionKind::Constant(_) | ExpressionKind::String(_) | ExpressionKind::Null | ExpressionKind::Error => {
                true
            }
            ExpressionKind::Variable(variable) => {
                self.counters.contains(&variable) || program.constant_value(variable).is_some()
            }
            ExpressionKind::Field { base: operand, .. }
            | ExpressionKind::Swizzle { base: operand, .. }
            | ExpressionKind::BufferContents(operand)
            | ExpressionKind::Convert(operand)
            | ExpressionKind::AsInterface(operand)
            | ExpressionKind::BitField { word: operand, .. }
            | ExpressionKind::Unary { operand, .. } => self.operation(0, [operand], depth),
            ExpressionKind::Index { base, index } => self.index(program.type_of(id), base, index, depth),
            ExpressionKind::Element { resource, coordinates, .. } => self.operation(1, [resource, coordinates], depth),
            ExpressionKind::Construct(operands) | ExpressionKind::Sequence(operands) => {
                self.operation(0, program[operands].iter().copied(), depth)
            }
            ExpressionKind::Binary { first, steps } => {
                let operands = program[steps].iter().map(|step| step.operand);
                self.operation(rows * steps.len() as u32, operands.chain([first]), depth)
            }
            ExpressionKind::Select { condition, then, otherwise, .. } => {
                self.operation(rows, [condition, then, otherwise], depth)
            }
            ExpressionKind::Assign { place: lvalue, value } => self.operation(0, [lvalue, value], depth),
            ExpressionKind::Update { place: lvalue, operand, .. } => self.operation(rows, [lvalue, operand], depth),
            ExpressionKind::Call { function, arguments } => {
                self.operation(0, values(arguments), depth);
                self.block(program[function].body.unwrap_or_default(), depth.saturating_sub(1));
                false
            }
            ExpressionKind::Intrinsic { intrinsic, arguments } => {
                self.operation(if intrinsic == Intrinsic::Mul { 4 * rows } else { 2 }, values(arguments), depth)
            }
            ExpressionKind::Method(call) => {
                let MethodCall { object, sampler, coordinates, value, .. } = program[call];
                self.operation(1, [Some(object), sampler, coordinates, value].into_iter().flatten(), depth)
            }
        }
    }

    fn operation(&mut self, weight: u32, operands: impl IntoIterator<Item = ExpressionId>, depth: u32) -> bool {
        let mut is_constant = true;
        for operand in operands {
            if self.is_too_large(depth) {
                return false;
            }
            is_constant &= self.expression(operand, depth - 1);
        }
        *if is_constant { &mut self.saved } else { &mut self.weight } += weight;
        is_constant
    }

    fn index(&mut self, element: TypeId, base: ExpressionId, index: ExpressionId, depth: u32) -> bool {
        let (types, array) = (&self.program.types, self.program.type_of(base));
        let becomes_constant = self.operation(0, [index], depth);
        if becomes_constant && self.program.constant(index).is_none() {
            self.indexes_objects |= types.contents(element) == Contents::OBJECTS && types.components(array) > 1;
            self.saved += if array.numeric().is_some() || self.is_private(base) { INDEXING_WEIGHT } else { 1 };
        }
        self.operation(0, [base], depth) && becomes_constant
    }

    /// Whether an array belongs to a variable that lives in registers.
    fn is_private(&self, mut id: ExpressionId) -> bool {
        loop {
            match self.program[id].kind {
                ExpressionKind::Field { base, .. } | ExpressionKind::Index { base, .. } => id = base,
                ExpressionKind::Variable(variable) => {
                    return match self.program[variable].storage {
                        // One that is not written mostly stands for an input or a uniform.
                        Storage::Parameter => self.program[variable].is_written,
                        Storage::Local | Storage::Static | Storage::StaticLocal => {
                            self.program.constant_value(variable).is_none()
                        }
                        _ => false,
                    };
                }
                _ => return false,
            }
        }
    }
}
