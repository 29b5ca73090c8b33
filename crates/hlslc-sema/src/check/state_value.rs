//! Sorts the expressions of an effect into the forms that its runtime tells apart.

use hlslc_base::id::List;
use hlslc_base::source::Location;

use super::context::Context;
use super::declaration::variable;
use super::initializer::Items;
use super::{conversion, effect, specifier};
use crate::tree::effect::Value;
use crate::tree::{ExpressionId, ExpressionKind, Function, Modifiers, Semantic, Statement, StatementKind};
use crate::types::{Array, ArrayRole, Contents, Scalar, Shape, TypeId};

/// The value of a state, which may be in braces.
pub fn of_items(cx: &mut Context, items: Items, location: Location) -> Value {
    if let [only] = *items.values {
        return of(cx, only, cx.options.profile.is_direct3d9());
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
    if effect::is_kept(cx) { values.iter().map(|&value| of(cx, value, false)).collect() } else { Vec::new() }
}

/// With `computes_numbers`, even a plain uniform number is computed, as Direct3D 9's effects can name only objects.
fn of(cx: &mut Context, value: ExpressionId, computes_numbers: bool) -> Value {
    if let Some(literal) = cx.program.effect.literals.remove(&value) {
        return literal;
    }
    if let Some(constant) = variable::default_value(cx, value) {
        return Value::Constants(vec![constant]);
    }
    let is_number = !cx.program.types.contents(cx.ty(value)).contains(Contents::OBJECTS);
    let uniform = |cx: &Context, value: ExpressionId| match cx.program[value].kind {
        ExpressionKind::Variable(variable) if !(is_number && computes_numbers) => {
            Some(variable).filter(|&it| cx.program[it].is_global_uniform())
        }
        _ => None,
    };
    match (cx.program[value].kind, uniform(cx, value)) {
        (_, Some(variable)) => Value::Variable(variable),
        (ExpressionKind::Null, _) => Value::Null,
        (ExpressionKind::String(text), _) => Value::String(text),
        (ExpressionKind::AsInterface(inner), _) => of(cx, inner, false),
        (ExpressionKind::Convert(inner), _) if !is_number => of(cx, inner, false),
        (ExpressionKind::Index { base, index }, _) => {
            match uniform(cx, base).filter(|_| cx.program.types.array(cx.ty(base)).is_some()) {
                Some(array) => {
                    // The runtime reads an integer index whatever its sign.
                    let index = match cx.program[index].kind {
                        ExpressionKind::Convert(inner) if cx.ty(inner) == TypeId::INT => inner,
                        _ => index,
                    };
                    Value::Element(array, Box::new(of(cx, index, cx.options.profile.is_direct3d9())))
                }
                None if is_number => computed(cx, value),
                None => Value::Other,
            }
        }
        _ if is_number => computed(cx, value),
        _ => Value::Other,
    }
}

fn computed(cx: &mut Context, value: ExpressionId) -> Value {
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
        return_semantic: Some(Semantic { text: cx.known.temporary, location }),
        body: Some(body),
        returns_early: false,
        mentions_precise: false,
        parameters: List::EMPTY,
        callees: List::EMPTY,
        attributes: List::EMPTY,
        requirements: List::EMPTY,
    };
    cx.scopes.add_function(None);
    Value::Computed(cx.program.functions.push(function))
}
