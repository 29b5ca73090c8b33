//! Sorts the expressions of an effect into the forms that its runtime tells apart.

use hlslc_base::id::List;
use hlslc_base::source::Location;

use super::context::Context;
use super::declaration::variable;
use super::initializer::Items;
use super::{conversion, effect, specifier};
use crate::tree::effect::Value;
use crate::tree::{
    BinaryOperator, ExpressionId, ExpressionKind, Function, FunctionId, Modifiers, Semantic, Statement, StatementKind,
    Step, VariableId,
};
use crate::types::{Array, ArrayRole, Contents, Scalar, Shape, TypeId};

/// The uniforms that a value can stand for by name. The others are computed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nameable {
    Objects,
    Everything,
}

impl Nameable {
    fn in_states(cx: &Context) -> Self {
        if cx.options.profile.is_direct3d9() { Self::Objects } else { Self::Everything }
    }
}

/// The value of a state, which may be in braces.
pub fn of_items(cx: &mut Context, items: Items, location: Location) -> Value {
    if let [only] = *items.values {
        return of(cx, only, Nameable::in_states(cx));
    }
    if let Some(constants) = items.values.iter().map(|&value| variable::default_value(cx, value)).collect() {
        return Value::Constants(constants);
    }
    let length = u32::try_from(items.components).unwrap_or(u32::MAX);
    let floats = Array { element: TypeId::of(Scalar::Float, Shape::Scalar), length, role: ArrayRole::Plain };
    let whole = specifier::array(cx, floats, location).and_then(|ty| items.build(cx, ty, location));
    whole.map_or(Value::Other, |whole| computed(cx, whole))
}

/// The items of an object's initializer, or the arguments of a function that only effects have.
pub fn of_objects(cx: &mut Context, values: &[ExpressionId]) -> Vec<Value> {
    if effect::is_kept(cx) {
        values.iter().map(|&value| of(cx, value, Nameable::Everything)).collect()
    } else {
        Vec::new()
    }
}

fn of(cx: &mut Context, value: ExpressionId, nameable: Nameable) -> Value {
    if let Some(literal) = cx.program.effect.literals.remove(&value) {
        return literal;
    }
    if let Some(constant) = variable::default_value(cx, value) {
        return Value::Constants(vec![constant]);
    }
    let is_number = !cx.program.types.contents(cx.ty(value)).contains(Contents::OBJECTS);
    let named = match cx.program[value].kind {
        ExpressionKind::Null => Some(Value::Null),
        ExpressionKind::String(text) => Some(Value::String(text)),
        ExpressionKind::AsInterface(inner) => Some(of(cx, inner, Nameable::Everything)),
        ExpressionKind::Convert(inner) if !is_number => Some(of(cx, inner, Nameable::Everything)),
        _ if is_number && nameable == Nameable::Objects => None,
        _ => uniform(cx, value).map(Value::Variable).or_else(|| element(cx, value)),
    };
    match named {
        Some(named) if cx.ty(value).numeric().is_some() => Value::Number(Box::new(named), function_of(cx, value)),
        Some(named) => named,
        None if is_number => computed(cx, value),
        None => Value::Other,
    }
}

fn uniform(cx: &Context, value: ExpressionId) -> Option<VariableId> {
    let ExpressionKind::Variable(variable) = cx.program[value].kind else { return None };
    cx.program[variable].is_global_uniform().then_some(variable)
}

/// An innermost element of a uniform array.
fn element(cx: &mut Context, mut value: ExpressionId) -> Option<Value> {
    if cx.program.types.array(cx.ty(value)).is_some() {
        return None;
    }
    let mut dimensions = Vec::new();
    while let ExpressionKind::Index { base, index } = cx.program[value].kind {
        dimensions.push((index, cx.program.types.array(cx.ty(base))?.length));
        value = base;
    }
    let (array, (outermost, _)) = (uniform(cx, value)?, dimensions.pop()?);
    let index = dimensions.into_iter().rfold(outermost, |outer, (index, length)| flattened(cx, outer, length, index));
    // The runtime reads an integer index whatever its sign.
    let index = match cx.program[index].kind {
        ExpressionKind::Convert(inner) if cx.ty(inner) == TypeId::INT => inner,
        _ => index,
    };
    let index = match of(cx, index, Nameable::in_states(cx)) {
        Value::Number(named, _) if matches!(*named, Value::Variable(_)) => *named,
        Value::Number(_, function) => Value::Computed(function),
        other => other,
    };
    Some(Value::Element(array, Box::new(index)))
}

/// `outer * length + inner`
fn flattened(cx: &mut Context, outer: ExpressionId, length: u32, inner: ExpressionId) -> ExpressionId {
    let (ty, location) = (TypeId::UINT, cx.location(inner));
    if let (Some(outer), Some(inner)) = (cx.integer_value(outer), cx.integer_value(inner)) {
        let whole = Some(outer.saturating_mul(length.into()).saturating_add(inner)).filter(|_| inner < length.into());
        return cx.constant([whole.and_then(|it| u32::try_from(it).ok()).unwrap_or(u32::MAX).into()], ty, location);
    }
    let [first, inner] = [outer, inner].map(|index| conversion::convert(cx, index, ty));
    let length = cx.constant([length.into()], ty, location);
    let steps = [(BinaryOperator::Multiply, length), (BinaryOperator::Add, inner)];
    let steps = cx.program.steps.add(steps.map(|(operator, operand)| Step { operator, operand, ty, location }));
    cx.node(ExpressionKind::Binary { first, steps }, ty, location)
}

fn computed(cx: &mut Context, value: ExpressionId) -> Value {
    Value::Computed(function_of(cx, value))
}

fn function_of(cx: &mut Context, value: ExpressionId) -> FunctionId {
    let (value, location) = (conversion::concrete(cx, value), cx.location(value));
    let body = cx.program.statements.add([Statement { kind: StatementKind::Return(Some(value)), location }]);
    let function = Function {
        name: cx.known.temporary,
        location,
        owner: None,
        has_this: false,
        return_type: cx.ty(value),
        // As in fxc, a matrix comes out in the order of its registers.
        return_majority: cx.options.majority,
        return_modifiers: Modifiers::empty(),
        return_semantic: Some(Semantic { text: cx.known.temporary, location, ordinal: cx.next_ordinal() }),
        body: Some(body),
        returns_early: false,
        mentions_precise: false,
        parameters: List::EMPTY,
        callees: List::EMPTY,
        attributes: List::EMPTY,
        requirements: List::EMPTY,
    };
    cx.scopes.add_function(None);
    cx.program.functions.push(function)
}
