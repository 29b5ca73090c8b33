//! The choice among functions of one name.

use std::cmp::Ordering;

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::notes;

use crate::build::{Builder, Call, lvalue};
use crate::report::{Checked, message};
use crate::tree::{Direction, ExpressionId, ExpressionKind, FunctionId, Program, VariableId};
use crate::types::conversion::{common_scalar, converts_back, distance, is_implicit, takes_any_length};
use crate::types::{Numeric, ScalarType, TypeId, TypeKind};

/// What a conversion can take, the worst first.
#[derive(Clone, Copy)]
enum Step {
    /// From a struct to its base, which fxc does not do unasked.
    ToBase,
    Truncation,
    /// Mostly from an integer to a float.
    OtherClass,
    Narrowing,
    ToUnsigned,
    ToSigned,
    Widening,
    Splat,
    /// To a struct, array or object that is merely alike.
    ToLookalike,
}

/// How many of each [`Step`] the arguments take. fxc does not mind how far a step goes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost([u16; Step::ToLookalike as usize + 1]);

pub enum Choice {
    None,
    One(FunctionId),
    Ambiguous,
}

/// A function may be among the candidates twice.
pub fn choose(build: &mut Builder, candidates: &[FunctionId], call: Call) -> Checked<Choice> {
    // A function that has no rival gets to say what is wrong with the call.
    let has_rivals = candidates.len() > 1;
    let (mut choice, mut least) = (Choice::None, None);
    build.report.spend(candidates.len() * (1 + call.values.len()), call.name.location)?;
    for &function in candidates {
        let Some(cost) = cost(build, function, call.values, has_rivals) else { continue };
        match least.map(|(least, best)| (cost.cmp(&least), best)) {
            None | Some((Ordering::Less, _)) => (choice, least) = (Choice::One(function), Some((cost, function))),
            Some((Ordering::Equal, best)) if best != function => choice = Choice::Ambiguous,
            Some(_) => {}
        }
    }
    if has_rivals
        && build.has_untyped()
        && let Choice::One(best) = choice
    {
        object_to_untyped(build, best, candidates, call);
    }
    Ok(choice)
}

/// fxc takes `1 << n` for a literal, which suits a `uint` as well as an `int`.
#[cold]
fn object_to_untyped(build: &mut Builder, best: FunctionId, candidates: &[FunctionId], call: Call) {
    let program = &build.program;
    let types = |function| program.written_parameters(&program[function]).iter().map(|&it| program[it].ty);
    let is_shifted =
        |value: ExpressionId| matches!(program[value].kind, ExpressionKind::Binary { .. }) && build.is_untyped(value);
    let suits = |((ours, theirs), &value): ((TypeId, TypeId), _)| {
        ours == theirs || (ours, theirs) == (TypeId::INT, TypeId::UINT) && is_shifted(value)
    };
    let ties = |&rival: &FunctionId| {
        types(rival).len() == call.values.len()
            && types(best).ne(types(rival))
            && types(best).zip(types(rival)).zip(call.values).all(suits)
    };
    let is_ambiguous = types(best).len() == call.values.len() && candidates.iter().any(ties);
    build.object_at(is_ambiguous, call.name, message::untyped_argument);
}

/// Adds a note on each overload of a call that has failed: that it fits, or why it does not.
#[cold]
pub fn explain(
    build: &Builder,
    candidates: &[FunctionId],
    arguments: &[ExpressionId],
    mut error: Diagnostic,
) -> Diagnostic {
    const MOST_SHOWN: usize = 8;
    let program = &build.program;
    for &function in candidates.iter().take(MOST_SHOWN) {
        let (parameters, at) = (program.written_parameters(&program[function]), program[function].location);
        let types: Vec<_> = parameters.iter().map(|&it| build.spell(program[it].ty)).collect();
        let signature = format!("{}({})", &build.names[program[function].name], types.join(", "));
        let mut pairs = parameters.iter().zip(arguments);
        error.add(match pairs.position(|(&parameter, &argument)| !takes(build, function, parameter, argument, true)) {
            _ if !takes_count(program, function, arguments.len()) => {
                notes::candidate_count(at, signature, arguments.len())
            }
            Some(index) => notes::candidate_argument(at, signature, index + 1, build.spell(build.ty(arguments[index]))),
            None => notes::candidate(at, signature),
        });
    }
    error
}

#[inline]
fn takes(
    build: &Builder,
    function: FunctionId,
    parameter: VariableId,
    argument: ExpressionId,
    has_rivals: bool,
) -> bool {
    let (types, from, to) = (&build.program.types, build.ty(argument), build.program[parameter].ty);
    match lvalue::direction(build, function, parameter, argument) {
        Direction::InOut if has_rivals && !lvalue::is_writable(build, argument) => false,
        Direction::Out
            if has_rivals && build.options.language.has_dxc_calls && !lvalue::is_writable(build, argument) =>
        {
            false
        }
        _ if from == to => true,
        Direction::In => is_implicit(types, from, to) || takes_any_length(types, from, to),
        Direction::Out | Direction::InOut => converts_back(types, from, to) || takes_any_length(types, from, to),
    }
}

/// Whether a function can be called with this many arguments.
pub fn takes_count(program: &Program, function: FunctionId, count: usize) -> bool {
    let defaulted = program.written_parameters(&program[function]).get(count..);
    defaulted.is_some_and(|rest| rest.first().is_none_or(|&parameter| program[parameter].initializer.is_some()))
}

fn cost(build: &Builder, function: FunctionId, arguments: &[ExpressionId], has_rivals: bool) -> Option<Cost> {
    let (program, types) = (&build.program, &build.program.types);
    if !takes_count(program, function, arguments.len()) {
        return None;
    }
    let mut cost = Cost::default();
    for (&parameter, &argument) in program.written_parameters(&program[function]).iter().zip(arguments) {
        let (from, to) = (build.ty(argument), program[parameter].ty);
        let direction = program[parameter].modifiers.direction();
        if !takes(build, function, parameter, argument, has_rivals) {
            return None;
        } else if from == to {
            continue;
        }
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Numeric(_), _) if from.is_enum() => {
                cost.add(Step::OtherClass);
                if to == TypeId::BOOL {
                    cost.add(Step::Narrowing);
                }
            }
            (TypeKind::Numeric(from), TypeKind::Numeric(to)) => {
                let steps = if build.options.language.has_dxc_calls { dxc_steps } else { steps };
                if direction != Direction::Out {
                    cost.add_conversion(from, to, steps);
                }
                if direction != Direction::In {
                    cost.add_conversion(to, from, steps);
                }
            }
            (TypeKind::Struct(derived), TypeKind::Struct(base)) => match distance(types, derived, base) {
                Some(distance) => (0..distance).for_each(|_| cost.add(Step::ToBase)),
                None => cost.add(Step::ToLookalike),
            },
            _ => cost.add(Step::ToLookalike),
        }
    }
    Some(cost)
}

impl Cost {
    fn add(&mut self, step: Step) {
        self.0[step as usize] = self.0[step as usize].saturating_add(1);
    }

    fn add_conversion(&mut self, from: Numeric, to: Numeric, steps: fn(ScalarType, ScalarType) -> &'static [Step]) {
        match from.shape.components().cmp(&to.shape.components()) {
            Ordering::Greater => self.add(Step::Truncation),
            Ordering::Less => self.add(Step::Splat),
            Ordering::Equal => {}
        }
        steps(from.scalar, to.scalar).iter().for_each(|&step| self.add(step));
    }
}

/// fxc's ranking, which follows no simpler rule. The first row that fits counts.
fn steps(from: ScalarType, to: ScalarType) -> &'static [Step] {
    use ScalarType::*;
    use Step::*;
    match (from, to) {
        _ if from == to => &[],
        (LiteralInt, Int | Uint) | (LiteralFloat, Half | Float | Double) => &[],
        (LiteralInt, Bool) => &[Narrowing],
        (LiteralInt, _) | (LiteralFloat, Min10Float | Min16Float) => &[OtherClass],

        (Min10Float | Min16Float | Half | Float, Float | Double) | (Min10Float, Min16Float) => &[Widening],
        (Half, _) | (Min10Float | Min16Float, Half) => &[Narrowing, Widening],
        _ if from.is_float() => &[Narrowing],

        (_, Half) => &[OtherClass, Narrowing],
        (Bool, _) | (Min12Int | Min16Int, Uint | Min16Uint) => &[OtherClass],
        _ if to.is_float() => &[OtherClass],
        (Int, Uint) => &[ToUnsigned],
        (Uint | Min16Uint, Int) => &[ToSigned],
        (Int, Min16Uint) => &[Narrowing, ToUnsigned],
        (Min12Int | Min16Int, Int) | (Min12Int, Min16Int) | (Min16Uint, Uint) => &[Widening],
        _ => &[Narrowing],
    }
}

/// DXC goes by way of the type that both have in common, and counts a step on each side of that.
fn dxc_steps(from: ScalarType, to: ScalarType) -> &'static [Step] {
    use ScalarType::*;
    use Step::*;
    let is_native = |scalar: ScalarType| !scalar.is_minimum_precision() && scalar.held_as() == scalar && scalar != Bool;
    let common = match (from, to) {
        _ if from == to => return &[],
        (Bool, _) => return &[OtherClass],
        (_, Bool) => return &[Narrowing],
        _ if from.is_literal() && is_native(to) && from.is_float() == to.is_float() => return &[],
        _ => common_scalar(from, to).concrete(),
    };
    let is_other_sign = |scalar: ScalarType| is_native(scalar) && scalar.is_integer() && scalar.unsigned() == common;
    let widens = match from {
        _ if from.is_literal() || from.is_float() != common.is_float() => false,
        _ if from.is_integer() && !is_native(from) => from.is_unsigned() == common.is_unsigned(),
        _ => !is_other_sign(from),
    };
    match (from == common || from == LiteralFloat64 && !to.is_float(), to == common) {
        (true, _) if is_other_sign(to) => &[ToSigned],
        (true, _) => &[Narrowing],
        (_, true) if widens => &[Widening],
        (_, true) if is_other_sign(from) => &[ToUnsigned],
        (_, true) => &[OtherClass],
        _ if widens && is_other_sign(to) => &[Widening, ToSigned],
        _ if widens => &[Widening, Narrowing],
        _ if is_other_sign(from) => &[ToUnsigned, Narrowing],
        _ => &[OtherClass, Narrowing],
    }
}
