//! Expressions: which kind goes where, and the leaves.

mod access;
pub mod call;
pub mod conditional;
mod method;
pub mod operator;
mod overload;
pub mod place;

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, FloatSuffix, IntegerSuffix, Name};
use smallvec::SmallVec;

use super::context::Context;
use super::declaration::find_path;
use super::scope::{Binding, NameKind};
use super::{Checked, conversion, effect, initializer, specifier};
use crate::constant;
use crate::suggestion::suggestion;
use crate::tree::effect::Value;
use crate::tree::{Bits, ExpressionId, ExpressionKind, Modifiers, VariableId};
use crate::types::{EffectObject, ObjectKind, Scalar, TypeId};

/// The result may have a literal type, which a conversion removes.
pub fn check(cx: &mut Context, id: ast::ExpressionId) -> Checked<ExpressionId> {
    use ast::ExpressionKind as Kind;
    let expression = &cx.ast[id];
    let location = expression.location;
    match expression.kind {
        Kind::Name(symbol) => name(cx, cx.scopes.find(symbol, NameKind::Value), Name { symbol, location }),
        Kind::Unary(operator, operand) => operator::unary(cx, operator, operand, location),
        Kind::Chain { first, rest } => operator::chain(cx, first, rest),
        Kind::Assign { operator, target, value } => operator::assign(cx, operator, target, value, location),
        Kind::Conditional { .. } => conditional::check(cx, id),
        Kind::Comma(all) => sequence(cx, all, location),
        Kind::Cast { target, operand } => cast(cx, target, operand, location),
        Kind::Construct { target, arguments } => initializer::construct(cx, target, arguments, location),
        Kind::Call { callee, arguments } => call::check(cx, callee, arguments, location),
        Kind::Member { base, member } => access::member(cx, base, member),
        Kind::Index { base, index } => access::index(cx, base, index),
        _ => leaf(cx, expression),
    }
}

fn leaf(cx: &mut Context, &ast::Expression { kind, location }: &ast::Expression) -> Checked<ExpressionId> {
    use ast::ExpressionKind as Kind;
    let (bits, scalar) = match kind {
        Kind::Bool(value) => (Bits::from(value), Scalar::Bool),
        Kind::Integer(value, suffix) => {
            let scalar = match suffix {
                IntegerSuffix::None => Scalar::LiteralInt,
                IntegerSuffix::Unsigned => Scalar::Uint,
            };
            (value.into(), scalar)
        }
        Kind::Float(value, suffix) => {
            let scalar = match suffix {
                FloatSuffix::None => Scalar::LiteralFloat,
                FloatSuffix::Half => Scalar::Half,
                FloatSuffix::Float => Scalar::Float,
                FloatSuffix::Double => Scalar::Double,
            };
            (constant::from_float(value, scalar), scalar)
        }
        Kind::String(text) => {
            let ty = cx.object_type(ObjectKind::String);
            return Ok(cx.node(ExpressionKind::String(text), ty, location));
        }
        Kind::Null => {
            let ty = cx.effect_type(EffectObject::Null);
            return Ok(cx.node(ExpressionKind::Null, ty, location));
        }
        Kind::Path(path) => {
            let (binding, last) = find_path(cx, path, NameKind::Value)?;
            return name(cx, binding, last);
        }
        Kind::States(states) => return effect::state_block(cx, states, location),
        Kind::Compile { profile, call } => return effect::compile(cx, profile, call),
        Kind::Assembly(lines) => {
            return effect::object_literal(cx, Value::Assembly(cx.ast[lines].to_vec(), location), location);
        }
        _ => return cx.fail(message::misplaced_braces(location)),
    };
    Ok(cx.constant([bits], TypeId::scalar(scalar), location))
}

/// An expression whose value is not used.
pub fn discarded(cx: &mut Context, id: ast::ExpressionId) -> Checked<ExpressionId> {
    let value = check(cx, id)?;
    Ok(conversion::concrete(cx, value))
}

/// The value of an expression, if it is a constant with one component.
pub fn integer(cx: &mut Context, id: ast::ExpressionId) -> Checked<Option<i64>> {
    let value = check(cx, id)?;
    Ok(cx.integer_value(value))
}

fn name(cx: &mut Context, binding: Option<Binding>, name: Name) -> Checked<ExpressionId> {
    let is_declared = || matches!(binding, Some(Binding::Variable(_) | Binding::Invalid(_)));
    if let Some(value) = cx.state.and_then(|_| effect::named_value(cx, name.symbol, is_declared())) {
        return Ok(cx.constant([value.into()], TypeId::INT, name.location));
    }
    match binding {
        Some(Binding::Variable(id) | Binding::LoopVariable(id)) => Ok(variable(cx, id, name.location)),
        Some(Binding::Field(index)) => {
            let field = cx.body.this.and_then(|this| cx.program.types.fields(cx.program[this].ty).get(index as usize));
            let (Some(this), true) = (cx.body.this, field.is_some_and(|field| field.name == name.symbol)) else {
                return cx.fail_at(name, message::field_without_instance);
            };
            let this = variable(cx, this, name.location);
            Ok(access::field(cx, this, index))
        }
        Some(Binding::Invalid(reported)) => Err(reported),
        _ if cx.scopes.find(name.symbol, NameKind::Function).is_some() => {
            cx.fail_at(name, message::function_as_variable)
        }
        _ => undeclared(cx, name, NameKind::Value),
    }
}

#[cold]
fn undeclared(cx: &mut Context, name: Name, kind: NameKind) -> Checked<ExpressionId> {
    let known = suggestion(&cx.ast[name.symbol], cx.diagnostics, |other| {
        cx.ast.names.find(other).is_some_and(|symbol| cx.scopes.find(symbol, kind).is_some())
            || kind == NameKind::Function && super::intrinsic::find(other).is_some()
    });
    cx.fail(match known {
        Some(known) => message::undeclared_but_like(name.location, &cx.ast[name.symbol], known),
        None => message::undeclared(name.location, &cx.ast[name.symbol]),
    })
}

/// A use of a variable. A `const` number with a known value is that value, while tables keep their identity.
#[inline]
pub fn variable(cx: &mut Context, id: VariableId, location: Location) -> ExpressionId {
    let variable = &cx.program[id];
    let ty = variable.ty;
    if variable.modifiers.contains(Modifiers::CONST)
        && ty.numeric().is_some()
        && let Some(value) = cx.program.constant_value(id).and(variable.initializer)
    {
        return cx.node(cx.program[value].kind, ty, location);
    }
    cx.body.local_uses += u32::from(cx.is_local(id));
    cx.node(ExpressionKind::Variable(id), ty, location)
}

fn sequence(cx: &mut Context, all: List<ast::ExpressionId>, location: Location) -> Checked<ExpressionId> {
    let values = cx.ast[all].iter().map(|&id| discarded(cx, id)).collect::<Checked<SmallVec<[_; 4]>>>()?;
    let last = values[values.len() - 1];
    if values.iter().all(|&value| cx.value(value).is_some()) {
        return Ok(last);
    }
    let values = cx.program.operands.add(values);
    Ok(cx.node(ExpressionKind::Sequence(values), cx.ty(last), location))
}

fn cast(
    cx: &mut Context,
    target: ast::TypeId,
    operand: ast::ExpressionId,
    location: Location,
) -> Checked<ExpressionId> {
    let to = specifier::resolve(cx, target)?.ty;
    let value = check(cx, operand)?;
    if to != TypeId::VOID {
        return conversion::explicit(cx, value, to, location);
    }
    let value = conversion::concrete(cx, value);
    let values = cx.program.operands.add([value]);
    Ok(cx.node(ExpressionKind::Sequence(values), TypeId::VOID, location))
}
