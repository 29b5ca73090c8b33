//! Sorts the expressions of an effect into the forms that its runtime tells apart.

use hlslc_base::Location;
use hlslc_syntax::Special;

use super::{Builder, Call, Items, composite, conversion};
use crate::report::{Checked, message};
use crate::tree::effect::Value;
use crate::tree::{
    BinaryOperator, ExpressionId, ExpressionKind, Function, FunctionId, Program, Semantic, Statement, StatementKind,
    Step, VariableId,
};
use crate::types::{Array, ArrayRole, EffectObject, ObjectKind, ScalarType, Shape, TypeId};

/// The uniforms that a value can stand for by name. The others are computed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nameable {
    Objects,
    Everything,
}

impl Nameable {
    fn in_states(build: &Builder) -> Self {
        if build.options.language.states_name_numbers { Self::Everything } else { Self::Objects }
    }
}

/// The value of a state, which may be in braces.
pub fn of_items(build: &mut Builder, items: Items, location: Location) -> Value {
    if let [only] = *items.values {
        return of(build, only, Nameable::in_states(build));
    }
    if let Some(constants) = items.values.iter().map(|&value| build.as_constant(value)).collect() {
        return Value::Constants(constants);
    }
    let length = u32::try_from(items.components).unwrap_or(u32::MAX);
    let floats = Array { element: TypeId::of(ScalarType::Float, Shape::Scalar), length, role: ArrayRole::Plain };
    let whole = composite::array(build, floats, location).and_then(|ty| items.finish(build, ty, location));
    whole.map_or(Value::Other, |whole| Value::Computed(function_of(build, whole)))
}

/// The items of an object's initializer, or the arguments of a function that only effects have.
pub fn of_objects(build: &mut Builder, values: &[ExpressionId]) -> Vec<Value> {
    if build.options.language.keeps_effects {
        values.iter().map(|&value| of(build, value, Nameable::Everything)).collect()
    } else {
        Vec::new()
    }
}

fn of(build: &mut Builder, value: ExpressionId, nameable: Nameable) -> Value {
    if let Some(literal) = build.program.effect.literals.remove(&value) {
        return literal;
    }
    if let Some(constant) = build.as_constant(value) {
        return Value::Constants(vec![constant]);
    }
    let is_number = !build.program.types.has_objects(build.ty(value));
    let named = match build.program[value].kind {
        ExpressionKind::Null => Some(Value::Null),
        ExpressionKind::String(text) => Some(Value::String(text)),
        ExpressionKind::AsInterface(inner) => Some(of(build, inner, Nameable::Everything)),
        ExpressionKind::Convert(inner) if !is_number => Some(of(build, inner, Nameable::Everything)),
        _ if is_number && nameable == Nameable::Objects => None,
        _ => uniform(&build.program, value).map(Value::Variable).or_else(|| element(build, value)),
    };
    match named {
        Some(named) if build.ty(value).numeric().is_some() => Value::Number(Box::new(named), function_of(build, value)),
        Some(named) => named,
        None if is_number => Value::Computed(function_of(build, value)),
        None => Value::Other,
    }
}

fn uniform(program: &Program, value: ExpressionId) -> Option<VariableId> {
    let ExpressionKind::Variable(variable) = program[value].kind else { return None };
    if program[variable].is_global_uniform() { Some(variable) } else { None }
}

/// An innermost element of a uniform array.
fn element(build: &mut Builder, mut value: ExpressionId) -> Option<Value> {
    if build.program.types.array(build.ty(value)).is_some() {
        return None;
    }
    let mut dimensions = Vec::new();
    while let ExpressionKind::Index { base, index } = build.program[value].kind {
        dimensions.push((index, build.program.types.array(build.ty(base))?.length));
        value = base;
    }
    let (array, (outermost, _)) = (uniform(&build.program, value)?, dimensions.pop()?);
    let index =
        dimensions.into_iter().rfold(outermost, |outer, (index, length)| flattened(build, outer, length, index));
    // The runtime reads an integer index whatever its sign.
    let index = match build.program[index].kind {
        ExpressionKind::Convert(inner) if build.ty(inner) == TypeId::INT => inner,
        _ => index,
    };
    let index = match of(build, index, Nameable::in_states(build)) {
        Value::Number(named, _) if matches!(*named, Value::Variable(_)) => *named,
        Value::Number(_, function) => Value::Computed(function),
        other => other,
    };
    Some(Value::Element(array, Box::new(index)))
}

/// `outer * length + inner`
fn flattened(build: &mut Builder, outer: ExpressionId, length: u32, inner: ExpressionId) -> ExpressionId {
    let (ty, location) = (TypeId::UINT, build.location(inner));
    if let (Some(outer), Some(inner)) = (build.integer_value(outer), build.integer_value(inner)) {
        let whole = outer.saturating_mul(length.into()).saturating_add(inner);
        let whole = if inner < length.into() { u32::try_from(whole).unwrap_or(u32::MAX) } else { u32::MAX };
        return build.constant([whole.into()], ty, location);
    }
    let [first, inner] = [outer, inner].map(|index| conversion::convert(build, index, ty));
    let length = build.constant([length.into()], ty, location);
    let steps = [(BinaryOperator::Multiply, length), (BinaryOperator::Add, inner)];
    let steps = build.program.steps.add(steps.map(|(operator, operand)| Step {
        is_lazy: false,
        operator,
        operand,
        ty,
        location,
    }));
    build.node(ExpressionKind::Binary { first, steps }, ty, location)
}

fn function_of(build: &mut Builder, value: ExpressionId) -> FunctionId {
    let (value, location) = (conversion::concrete(build, value), build.location(value));
    let body = build.program.statements.add([Statement { kind: StatementKind::Return(Some(value)), location }]);
    let function = Function {
        // As in fxc, a matrix comes out in the order of its registers.
        return_majority: build.options.majority,
        return_semantic: Some(Semantic { text: Special::Temporary.symbol(), location, ordinal: build.next_ordinal() }),
        body: Some(body),
        ..Function::new(Special::Temporary.symbol(), build.ty(value), location)
    };
    build.program.functions.push(function)
}

pub fn object_literal(build: &mut Builder, value: Value, location: Location) -> Checked<ExpressionId> {
    let is_in_code = build.body.frame.function.is_some() && build.body.state.is_none();
    build.forbid(is_in_code, location, message::object_literal_in_function)?;
    let object =
        if matches!(value, Value::States(_)) { EffectObject::StateBlock } else { EffectObject::CompiledShader };
    let ty = build.program.types.plain_object(ObjectKind::Effect(object));
    let node = build.node(ExpressionKind::Null, ty, location);
    if build.options.language.keeps_effects {
        build.program.effect.literals.insert(node, value);
    }
    Ok(node)
}

/// The functions that only effects have. Each takes a shader first, and gives another.
pub fn builtin_call(build: &mut Builder, call @ Call { name, values }: Call) -> Option<Checked<ExpressionId>> {
    let (has_valid_count, value): (_, fn(Vec<Value>) -> Value) = match &build.names[name.symbol] {
        // One output declaration, or four and the stream to rasterize.
        "ConstructGSWithSO" => (matches!(values.len(), 2 | 6), Value::StreamOut),
        "BindInterfaces" => (!values.is_empty(), Value::Bind),
        _ => return None,
    };
    if !has_valid_count {
        return Some(call.no_match(build, "function"));
    }
    let arguments = of_objects(build, values);
    Some(object_literal(build, value(arguments), name.location))
}
