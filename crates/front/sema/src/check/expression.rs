//! Expressions and initializers. Their operands are checked here, and the builder makes their nodes.

use hlslc_base::{List, Location};

use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::call::Written;
use super::{Checker, call, effect, specifier};
use crate::build::{Chain, Items, Operation, access, conversion, operator, state_value};
use crate::constant;
use crate::names::{Binding, Definition, NameKind};
use crate::report::{Checked, message};
use crate::tree::effect::Value;
use crate::tree::{Bits, ExpressionId, ExpressionKind, VariableId, Yields};
use crate::types::{EffectObject, ObjectKind, ScalarType, TypeId, TypeKind};

/// A full expression. The result may have a literal type, which a conversion removes.
pub fn check(cx: &mut Checker, id: ast::ExpressionId) -> Checked<ExpressionId> {
    cx.full_expression(|cx| Ok(operand(cx, id)))
}

/// A part of a full expression. One with an error is an error node, and the other parts are still checked.
pub fn operand(cx: &mut Checker, id: ast::ExpressionId) -> ExpressionId {
    let checked = translate(cx, id).map_err(|reported| cx.build.report.mute(reported));
    let value = cx.build.or_error(checked, cx.ast[id].location);
    if let Some(observer) = &mut cx.observer {
        observer.expression(id, cx.build.ty(value));
    }
    value
}

#[inline]
fn translate(cx: &mut Checker, id: ast::ExpressionId) -> Checked<ExpressionId> {
    use ast::ExpressionKind as Kind;
    let expression = &cx.ast[id];
    let location = expression.location;
    match expression.kind {
        Kind::Name(symbol) => name(cx, cx.scopes.find(symbol, NameKind::Value), Name { symbol, location }),
        Kind::Unary(written, inner) => {
            let inner = operand(cx, inner);
            operator::unary(&mut cx.build, written, inner, location)
        }
        Kind::Chain { first, rest } => chain(cx, first, rest),
        Kind::Assign { operator, target, value } => {
            let (target, operand) = (operand(cx, target), operand(cx, value));
            let Some(written) = operator else { return operator::store(&mut cx.build, target, operand, location) };
            operator::update(&mut cx.build, target, Operation { written, operand, location }, Yields::New)
        }
        Kind::Conditional { .. } => conditional(cx, id),
        Kind::Comma(all) => Ok(sequence(cx, all, location)),
        Kind::Cast { target, operand } => cast(cx, target, operand, location),
        Kind::Construct { target, arguments } => construct(cx, target, arguments, location),
        Kind::Call { callee, arguments } => call::check(cx, callee, arguments, location),
        Kind::Member { base, member } => {
            let base = operand(cx, base);
            member_of(cx, base, member)
        }
        Kind::Index { base, index: inner } => index(cx, base, inner),
        _ => leaf(cx, expression),
    }
}

fn leaf(cx: &mut Checker, &ast::Expression { kind, location }: &ast::Expression) -> Checked<ExpressionId> {
    use ast::ExpressionKind as Kind;
    let (bits, scalar) = match kind {
        Kind::Bool(value) => (Bits::from(value), ScalarType::Bool),
        Kind::Integer(value, scalar) => (value.into(), scalar),
        Kind::Float(value, scalar) => (constant::from_float(value, scalar), scalar),
        Kind::String(text) => {
            let ty = cx.build.program.types.plain_object(ObjectKind::String);
            return Ok(cx.build.node(ExpressionKind::String(text), ty, location));
        }
        Kind::Null => {
            let ty = cx.build.program.types.plain_object(ObjectKind::Effect(EffectObject::Null));
            return Ok(cx.build.node(ExpressionKind::Null, ty, location));
        }
        Kind::Path(path) => {
            let (found, last) = cx.find_path(path, NameKind::Value)?;
            return name(cx, found, last);
        }
        Kind::States(states) => return effect::state_block(cx, states, location),
        Kind::Compile { profile, call } => return effect::compile(cx, profile, call),
        Kind::Assembly(lines) => {
            let text = Value::Assembly(cx.ast[lines].to_vec(), location);
            return state_value::object_literal(&mut cx.build, text, location);
        }
        _ => return cx.fail(message::misplaced_braces(location)),
    };
    Ok(cx.build.constant([bits], TypeId::scalar(scalar), location))
}

/// An expression whose value is not used.
pub fn discarded(cx: &mut Checker, id: ast::ExpressionId) -> Checked<ExpressionId> {
    let value = check(cx, id)?;
    Ok(conversion::concrete(&mut cx.build, value))
}

/// The value of an expression, if it is a constant with one component.
pub fn integer(cx: &mut Checker, id: ast::ExpressionId) -> Checked<Option<i64>> {
    let value = check(cx, id)?;
    Ok(cx.build.integer_value(value))
}

fn name(cx: &mut Checker, found: Option<Definition>, name: Name) -> Checked<ExpressionId> {
    let is_declared = || matches!(found, Some(Definition { binding: Binding::Variable(_) | Binding::Invalid(_), .. }));
    if cx.build.body.state.is_some()
        && let Some(value) = effect::named_value(&cx.build, name.symbol, is_declared())
    {
        return Ok(cx.build.constant([value.into()], TypeId::INT, name.location));
    }
    match cx.refer(name, found) {
        Some(Binding::Variable(id) | Binding::LoopVariable(id)) => {
            Ok(access::variable(&mut cx.build, id, name.location))
        }
        Some(Binding::Field(index)) => {
            let field = |this: VariableId| cx.types().fields(cx.build.program[this].ty).get(index as usize);
            let this = cx.build.body.frame.this.filter(|&this| field(this).is_some_and(|it| it.name == name.symbol));
            let Some(this) = this else { return cx.fail_at(name, message::field_without_instance) };
            let this = access::variable(&mut cx.build, this, name.location);
            Ok(access::field(&mut cx.build, this, index))
        }
        Some(Binding::Invalid(reported)) => Err(reported),
        _ if cx.scopes.find(name.symbol, NameKind::Function).is_some() => {
            cx.fail_at(name, message::function_as_variable)
        }
        _ => cx.undeclared(name, NameKind::Value),
    }
}

fn sequence(cx: &mut Checker, all: List<ast::ExpressionId>, location: Location) -> ExpressionId {
    if starts_idly(cx.ast, all) {
        cx.build.report.object(message::idle_comma(location));
    }
    let written: SmallVec<[_; 4]> = cx.ast[all].iter().map(|&id| operand(cx, id)).collect();
    let values: SmallVec<[_; 4]> = written.iter().map(|&value| conversion::concrete(&mut cx.build, value)).collect();
    let (as_written, last) = (written[written.len() - 1], values[values.len() - 1]);
    let is_untyped = cx.build.is_untyped(as_written);
    if values.iter().all(|&value| cx.build.value(value).is_some()) {
        // Only a literal can keep a carry.
        let has_carry = cx.build.ty(last) == TypeId::INT
            && cx.build.value(as_written).is_some_and(|bits| bits[0] & constant::CARRY != 0);
        return cx.build.untyped_if(is_untyped, if has_carry { as_written } else { last });
    }
    let values = cx.build.program.operands.add(values);
    let whole = cx.build.node(ExpressionKind::Sequence(values), cx.build.ty(last), location);
    cx.build.untyped_if(is_untyped, whole)
}

/// Whether the first operand of a comma is no operator or call, and so to fxc has no effect.
fn starts_idly(ast: &ast::Ast, all: List<ast::ExpressionId>) -> bool {
    use ast::ExpressionKind::{Bool, Cast, Construct, Float, Integer, Member, Name, Path};
    matches!(
        ast[ast[all][0]].kind,
        Name(_) | Path(_) | Bool(_) | Integer(..) | Float(..) | Member { .. } | Cast { .. } | Construct { .. }
    )
}

fn cast(cx: &mut Checker, target: ast::TypeId, inner: ast::ExpressionId, location: Location) -> Checked<ExpressionId> {
    let specified = specifier::resolve(cx, target).map_err(|reported| cx.build.report.mute(reported));
    let (value, to) = (operand(cx, inner), specified?.ty);
    if to != TypeId::VOID {
        return conversion::explicit(&mut cx.build, value, to, location);
    }
    if cx.build.ty(value) != TypeId::VOID {
        cx.build.report.object(message::cast_to_void(location));
    }
    let value = conversion::concrete(&mut cx.build, value);
    let values = cx.build.program.operands.add([value]);
    Ok(cx.build.node(ExpressionKind::Sequence(values), TypeId::VOID, location))
}

fn chain(cx: &mut Checker, mut first: ast::ExpressionId, rest: List<ast::Operation>) -> Checked<ExpressionId> {
    let (ast, mut runs) = (cx.ast, SmallVec::<[_; 4]>::from_slice(&[rest]));
    while let ast::ExpressionKind::Chain { first: inner, rest } = ast[first].kind {
        runs.push(rest);
        first = inner;
    }
    let first = operand(cx, first);
    let mut chain = Chain::new(&mut cx.build, first).map_err(|reported| cx.build.report.mute(reported));
    for &ast::Operation { operator, operand: right, location } in runs.iter().rev().flat_map(|&run| &ast[run]) {
        let operation = Operation { written: operator, operand: operand(cx, right), location };
        if let Ok(so_far) = &mut chain
            && let Err(reported) = so_far.apply(&mut cx.build, operation)
        {
            chain = Err(cx.build.report.mute(reported));
        }
    }
    Ok(chain?.finish(&mut cx.build))
}

/// A chain of these through `otherwise` can be of any length, so it is followed in loops.
fn conditional(cx: &mut Checker, mut id: ast::ExpressionId) -> Checked<ExpressionId> {
    let mut links = SmallVec::<[_; 2]>::new();
    while let ast::ExpressionKind::Conditional { condition, then, otherwise } = cx.ast[id].kind {
        links.push((operand(cx, condition), operand(cx, then), cx.ast[id].location));
        id = otherwise;
    }
    let mut rest = operand(cx, id);
    for (condition, then, location) in links.into_iter().rev() {
        rest = operator::select(&mut cx.build, condition, [then, rest], location)?;
    }
    Ok(rest)
}

fn member_of(cx: &mut Checker, base: ExpressionId, member: Name) -> Checked<ExpressionId> {
    let base = conversion::open_buffer(&mut cx.build, base);
    let TypeKind::Struct(id) = cx.types().kind(cx.build.ty(base)) else {
        return access::builtin_member(&mut cx.build, base, member);
    };
    let found = cx.scopes.member(cx.scopes.space_of(id), member.symbol, NameKind::Value);
    match cx.refer(member, found) {
        Some(Binding::Field(index)) => Ok(access::field(&mut cx.build, base, index)),
        Some(Binding::Variable(variable)) => {
            cx.build.object_at(true, member, message::static_member_of_object);
            Ok(access::variable(&mut cx.build, variable, member.location))
        }
        _ => cx.fail_at(member, message::invalid_subscript),
    }
}

fn index(cx: &mut Checker, base: ast::ExpressionId, index: ast::ExpressionId) -> Checked<ExpressionId> {
    if let ast::ExpressionKind::Index { base: inner, index: level } = cx.ast[base].kind
        && let ast::ExpressionKind::Member { base: texture, member } = cx.ast[inner].kind
        && matches!(&cx.ast[member.symbol], "mips" | "sample")
    {
        return index_twice(cx, [texture, level, index], member);
    }
    let (base, index) = (operand(cx, base), operand(cx, index));
    access::index(&mut cx.build, base, index)
}

/// `texture.mips[level][coordinates]`, unless `mips` or `sample` is a mere field.
fn index_twice(cx: &mut Checker, written: [ast::ExpressionId; 3], member: Name) -> Checked<ExpressionId> {
    let [base, first, second] = written.map(|id| operand(cx, id));
    if let Some(object) = cx.types().object(cx.build.ty(base))
        && access::has_subscript(object.kind, &cx.ast[member.symbol])
    {
        let level = access::coordinates(&mut cx.build, first, 1)?;
        return access::element(&mut cx.build, base, second, Some(level));
    }
    let part = member_of(cx, base, member)?;
    let part = access::index(&mut cx.build, part, first)?;
    access::index(&mut cx.build, part, second)
}

/// The items of an initializer, which is one item unless it has braces.
pub fn items(cx: &mut Checker, initializer: ast::ExpressionId) -> Checked<Items> {
    let mut items = Items::default();
    cx.full_expression(|cx| add_item(cx, &mut items, initializer))?;
    Ok(items)
}

fn add_item(cx: &mut Checker, items: &mut Items, item: ast::ExpressionId) -> Checked<()> {
    if let ast::ExpressionKind::Braces(inner) = cx.ast[item].kind {
        return cx.ast[inner].iter().try_for_each(|&item| add_item(cx, items, item));
    }
    let value = operand(cx, item);
    items.push(&mut cx.build, value)
}

/// The value that an initializer gives to a variable of a known type.
pub fn initializer(cx: &mut Checker, initializer: ast::ExpressionId, ty: TypeId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[initializer];
    if let ast::ExpressionKind::Braces(_) = kind {
        let mut items = items(cx, initializer)?;
        items.fit_interfaces(&mut cx.build, ty)?;
        return items.finish(&mut cx.build, ty, location);
    }
    let value = check(cx, initializer)?;
    if matches!(kind, ast::ExpressionKind::Comma(_)) && cx.build.components(ty) > 1 {
        cx.build.report.object(message::comma_initializer(location));
    }
    conversion::implicit(&mut cx.build, value, ty)
}

/// `float4(a, b)`
fn construct(cx: &mut Checker, target: ast::TypeId, arguments: Written, at: Location) -> Checked<ExpressionId> {
    let ty = specifier::resolve(cx, target)?.ty;
    cx.forbid(ty.numeric().is_none(), at, message::constructor_type)?;
    let mut items = Items::default();
    cx.ast[arguments].iter().try_for_each(|&argument| add_item(cx, &mut items, argument))?;
    let (given, wanted) = (items.components, cx.build.components(ty));
    if given != u64::from(wanted) {
        return cx.fail(message::constructor_count(at, given, wanted));
    }
    items.finish(&mut cx.build, ty, at)
}
