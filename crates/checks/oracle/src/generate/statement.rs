//! Makes statements: assignments, branches, loops and exits.

use std::rc::Rc;

use super::generator::{Generator, Kind, Permission};
use super::{expression, place};
use crate::operation::{ADD, ATOMICS, MULTIPLY, REMAINDER, Role, SHIFT_RIGHT};
use crate::program::{
    Block, Element, Expression, ExpressionKind, Global, Home, Loop, LoopForm, LoopHint, Purity, Statement, Type,
    Variable,
};
use crate::wave::WAVES;

const MOST_DEPTH: usize = 5;
const MOST_NESTED_LOOPS: usize = 3;

/// Which exits a statement may take.
#[derive(Clone)]
pub struct Jumps {
    /// `None` if it may not return.
    result: Option<Type>,
    purity: Purity,
    can_break: bool,
    can_continue: bool,
    depth: usize,
    loops: usize,
}

impl Jumps {
    pub fn new(result: Option<Type>, purity: Purity) -> Self {
        Self { result, purity, can_break: false, can_continue: false, depth: 0, loops: 0 }
    }
}

pub fn entry_point(generator: &mut Generator, globals: &[Global]) -> Block {
    let result = if generator.features.barriers { None } else { Some(Type::Void) };
    let mut block = body(generator, &Jumps::new(result, Purity::Impure));
    for Global { variable, .. } in globals.iter().filter(|global| global.variable.home == Home::Element) {
        for _ in 0..generator.random.usize(1..4) {
            block.insert(generator.random.usize(..=block.len()), Statement::Rotate(variable.clone()));
        }
    }
    block
}

/// A function's statements. Its variables stay in scope.
pub fn body(generator: &mut Generator, jumps: &Jumps) -> Block {
    generator.block_start = generator.scope.len();
    let mut block = Block::new();
    for _ in 0..generator.random.usize(1..6).min(generator.statements) {
        let ty = generator.any_type();
        block.push(declaration(generator, ty));
    }
    while generator.statements > 0 {
        statement(generator, jumps, &mut block);
    }
    block
}

fn block(generator: &mut Generator, jumps: &Jumps, may_exit: bool) -> Block {
    let outer = std::mem::replace(&mut generator.block_start, generator.scope.len());
    let (jumps, mut block) = (Jumps { depth: jumps.depth + 1, ..jumps.clone() }, Block::new());
    for _ in 0..generator.random.usize(1..5).min(generator.statements.max(1)) {
        statement(generator, &jumps, &mut block);
    }
    if may_exit && generator.one_in(if jumps.can_break { 2 } else { 6 }) {
        block.extend(exit(generator, &jumps));
    }
    generator.scope.truncate(generator.block_start);
    generator.block_start = outer;
    block
}

fn exit(generator: &mut Generator, jumps: &Jumps) -> Option<Statement> {
    Some(match generator.random.usize(..8) {
        0..3 if jumps.can_break => Statement::Break,
        3..6 if jumps.can_continue => Statement::Continue,
        6 if generator.features.discard && jumps.purity == Purity::Impure => Statement::Discard,
        _ => match jumps.result.as_ref()? {
            Type::Void => Statement::Return(None),
            result => Statement::Return(Some(expression::of_type(generator, result, 2))),
        },
    })
}

fn statement(generator: &mut Generator, jumps: &Jumps, block: &mut Block) {
    generator.statements = generator.statements.saturating_sub(1);
    let can_nest = jumps.depth < MOST_DEPTH && generator.statements > 0;
    let kind = if generator.one_in(4) { generator.habit } else { Kind::random(&mut generator.random) };
    match kind {
        _ if has_waves(generator, jumps) && generator.one_in(3) => across_wave(generator, block),
        Kind::Branch if can_nest => block.push(branch(generator, jumps)),
        Kind::Loop if can_nest && jumps.loops < MOST_NESTED_LOOPS => block.push(repetition(generator, jumps)),
        Kind::Switch if can_nest && generator.features.integers => block.push(switch(generator, jumps)),
        Kind::Declaration => {
            let ty = generator.any_type();
            block.push(declaration(generator, ty));
        }
        Kind::Call if jumps.purity == Purity::Impure && !generator.functions.is_empty() => call(generator, block),
        Kind::Atomic => block.extend(atomic(generator).or_else(|| assignment(generator))),
        Kind::Swap => block.extend(swap(generator).into_iter().flatten()),
        _ => block.extend((0..4).find_map(|_| assignment(generator))),
    }
}

fn declare(generator: &mut Generator, value: Expression) -> (Statement, Expression) {
    let variable = generator.variable("v", value.ty.clone());
    generator.show(&variable, Permission::Write);
    let (is_precise, name) = (value.ty.scalar().is_some() && generator.one_in(40), Expression::variable(&variable));
    (Statement::Declare { variable, value, is_precise }, name)
}

fn declaration(generator: &mut Generator, ty: Type) -> Statement {
    let is_listed =
        ty != Type::Texture && (ty.has_texture() || generator.one_in(if ty.scalar().is_some() { 8 } else { 1 }));
    let value = match is_listed {
        true => Expression::new(ty.clone(), ExpressionKind::List, expression::parts(generator, &ty, 1)),
        false => expression::of_type(generator, &ty, 3),
    };
    declare(generator, value).0
}

fn call(generator: &mut Generator, block: &mut Block) {
    let function = generator.random.usize(..generator.functions.len());
    for (_, parameter) in generator.functions[function].parameters.clone() {
        if parameter.ty.scalar().is_none() && generator.random.bool() {
            block.push(declaration(generator, parameter.ty.clone()));
        }
    }
    block.extend(expression::call(generator, function, 2).map(|call| match call.ty {
        Type::Void => Statement::Call(call),
        Type::Vector(..) if generator.features.model_6 && generator.random.bool() => {
            let guarded = guarded(generator, call);
            declare(generator, guarded).0
        }
        _ => declare(generator, call).0,
    }));
}

fn has_waves(generator: &Generator, jumps: &Jumps) -> bool {
    generator.features.waves && jumps.purity == Purity::Impure
}

/// Its operand is often the same as that of another, so that they are not mistaken for each other.
fn wave(generator: &mut Generator) -> Expression {
    let wave = if generator.one_in(3) { &WAVES[0] } else { &WAVES[generator.random.usize(..WAVES.len())] };
    let operand = if generator.one_in(3) && wave.scalars.contains(&Element::Int) {
        Expression::new(Type::INT, ExpressionKind::Lane, [])
    } else {
        let lanes = if wave.takes_vectors { generator.random.usize(1..=3) } else { 1 };
        let ty = Type::Vector(generator.pick(wave.scalars), lanes);
        expression::of_type(generator, &ty, 1)
    };
    Expression::new(operand.ty.clone(), ExpressionKind::Wave(wave), [operand])
}

/// The result is added to a variable that may outlast the block.
fn across_wave(generator: &mut Generator, block: &mut Block) {
    let wave = wave(generator);
    let value = if generator.one_in(5) { guarded(generator, wave) } else { wave };
    let (declaration, result) = declare(generator, value);
    block.push(declaration);
    let ty = Type::Vector(generator.pick(&[Element::Int, Element::Uint]), 1);
    if let Some(place) = place::of_type(generator, &ty, Permission::Write, 0) {
        block.push(Statement::Assign { place, operation: Some(&ADD), value: result.cast(ty) });
    }
}

/// An operator that makes a call, or works across the wave, only on a condition.
fn guarded(generator: &mut Generator, call: Expression) -> Expression {
    let condition = expression::of_type(generator, &Type::BOOL, 2);
    if generator.random.bool() {
        let kind = ExpressionKind::ShortCircuit { decides: generator.random.bool() };
        return Expression::new(Type::BOOL, kind, [condition, call.cast(Type::BOOL)]);
    }
    let (ty, other) = (call.ty.clone(), expression::of_type(generator, &call.ty, 1));
    let operands = if generator.random.bool() { [condition, call, other] } else { [condition, other, call] };
    Expression::new(ty, ExpressionKind::Choice, operands)
}

/// In a loop this makes a cycle of copies.
fn swap(generator: &mut Generator) -> Option<[Statement; 3]> {
    let first = place::any(generator, Permission::Write, 1)?;
    let second = place::of_type(generator, &first.ty, Permission::Write, 1)?;
    let (keep, kept) = declare(generator, first.clone());
    let copy = |place, value| Statement::Assign { place, operation: None, value };
    Some([keep, copy(first, second.clone()), copy(second, kept)])
}

fn assignment(generator: &mut Generator) -> Option<Statement> {
    let place = place::any(generator, Permission::Write, 2)?;
    let (ty, mut operation) = (place.ty.clone(), None);
    let value = match (generator.random.usize(..12), ty.scalar()) {
        (0, _) => place.clone(),
        (1, _) if matches!(ty, Type::Vector(..)) => {
            place::swizzle(generator, place.clone(), ty.size(), Permission::Read)
        }
        _ if ty.has_texture() => place::of_type(generator, &ty, Permission::Read, 0)?,
        (2..7, Some(scalar)) => {
            operation = expression::pick_operation(generator, &ty, |it| {
                it.role == Role::Compound && it.scalars.contains(&scalar)
            });
            expression::of_type(generator, &ty, 2)
        }
        (7, Some(Element::Float)) => expression::tame(expression::of_type(generator, &ty, 3)),
        _ => {
            let depth = generator.random.usize(..4);
            expression::of_type(generator, &ty, depth)
        }
    };
    Some(Statement::Assign { place, operation, value })
}

fn atomic(generator: &mut Generator) -> Option<Statement> {
    let (place, operation) = (place::atomic(generator)?, generator.random.choice(ATOMICS)?);
    let operands = (1..operation.arity()).map(|_| expression::of_type(generator, &place.ty, 2)).collect();
    let is_read = operation.role == Role::Exchange || generator.random.bool();
    let result = if is_read { Some(generator.variable("v", place.ty.clone())) } else { None };
    result.iter().for_each(|result| generator.show(result, Permission::Write));
    Some(Statement::Atomic { operation, place, operands, result })
}

fn branch(generator: &mut Generator, jumps: &Jumps) -> Statement {
    let kept = if generator.features.branches { "[branch] " } else { "" };
    let flattened = if generator.features.flatten { "[flatten] " } else { "" };
    let attribute = generator.pick(&["", "", "", kept, flattened]);
    let (condition, then) = (expression::of_type(generator, &Type::BOOL, 3), block(generator, jumps, true));
    let otherwise = match generator.random.usize(..6) {
        0..2 => block(generator, jumps, true),
        2 => vec![branch(generator, jumps)],
        _ => Block::new(),
    };
    Statement::If { attribute, condition, then, otherwise }
}

fn switch(generator: &mut Generator, jumps: &Jumps) -> Statement {
    const LABELS: usize = 10;
    let attribute = generator.pick(&["", "", "[branch] ", "[flatten] ", "[forcecase] "]);
    let selector = expression::below(generator, LABELS, 2);
    let jumps =
        Jumps { can_break: true, can_continue: jumps.can_continue && generator.features.relaxed, ..jumps.clone() };
    let mut labels: Vec<usize> = (0..LABELS).collect();
    generator.random.shuffle(&mut labels);
    let (count, default) = (generator.random.usize(1..=LABELS / 2), generator.random.usize(..LABELS / 2));
    let case = |(index, labels): (usize, &[usize])| {
        let count = if index == default { 0 } else { generator.random.usize(1..=2) };
        (labels[..count].to_vec(), block(generator, &jumps, true))
    };
    let cases = labels.chunks(2).take(count).enumerate().map(case).collect();
    let falling =
        if generator.features.model_6 && generator.random.bool() { generator.random.usize(..=count) } else { 0 };
    Statement::Switch { attribute, selector, cases, falling }
}

fn repetition(generator: &mut Generator, jumps: &Jumps) -> Statement {
    let form = [LoopForm::Up, LoopForm::Up, LoopForm::Down, LoopForm::While, LoopForm::Do, LoopForm::Forever];
    let (form, trips) = (generator.pick(&form), generator.random.usize(..5));
    let hint =
        [LoopHint::None, LoopHint::None, LoopHint::Loop, LoopHint::Unroll, LoopHint::UnrollAtMost(trips.max(2) - 1)];
    // To DXC the number of trips is only a hint.
    let hint = generator.pick(&hint[..hint.len() - usize::from(generator.features.model_6)]);
    let limit =
        if generator.random.bool() { Expression::int(trips) } else { expression::below(generator, trips + 1, 1) };
    let guard = if has_waves(generator, jumps) && generator.one_in(3) {
        let bits = wave(generator).cast(Type::INT);
        Some(Expression::apply(&REMAINDER, [bits, Expression::int(3)]).cast(Type::BOOL))
    } else if generator.one_in(5) {
        Some(expression::of_type(generator, &Type::BOOL, 2))
    } else {
        None
    };
    let counter = generator.variable("i", Type::INT);
    generator.show(&counter, Permission::Read);
    let jumps = Jumps { can_break: true, can_continue: true, loops: jumps.loops + 1, ..jumps.clone() };
    let may_exit = generator.one_in(6);
    let body = block(generator, &jumps, may_exit);
    generator.scope.pop();
    Statement::Loop(Box::new(Loop { form, hint, counter, limit, guard, body }))
}

/// Adds most of what the writable variables hold to the outputs, so that a wrong value shows.
pub fn observations(generator: &mut Generator, outputs: &[Rc<Variable>]) -> Block {
    let writable = generator.scope.iter().filter(|visible| visible.access == Permission::Write);
    let vectors: Vec<_> = writable.flat_map(|it| place::vectors(Expression::variable(&it.variable))).collect();
    let mut block = Block::new();
    for vector in vectors {
        if generator.one_in(5) {
            continue;
        }
        let first = if vector.ty.scalar().is_some_and(Element::is_real) { 0 } else { 2 };
        let output = Expression::variable(&outputs[first + generator.random.usize(..2)]);
        let place = place::swizzle(generator, output, vector.ty.size(), Permission::Write);
        if let Some(scalar @ (Element::Int | Element::Uint)) = place.ty.scalar() {
            let value = Expression::literal(scalar, 3.0);
            block.push(Statement::Assign { place: place.clone(), operation: Some(&MULTIPLY), value });
        }
        let vector = match vector.ty.scalar() {
            Some(scalar @ (Element::Int64 | Element::Uint64)) => {
                let high = Expression::apply(&SHIFT_RIGHT, [vector.clone(), Expression::literal(scalar, 32.0)]);
                Expression::apply(&ADD, [vector, high])
            }
            _ => vector,
        };
        block.push(Statement::Assign { value: vector.cast(place.ty.clone()), operation: Some(&ADD), place });
    }
    block
}
