//! Expressions and initializers. Their operands are checked here, and the builder makes their nodes.

use hlslc_base::{List, Location};
use hlslc_interface::Heap;
use hlslc_syntax::ast::{self, Name, TypeOrValue};
use smallvec::SmallVec;

use super::call::Written;
use super::{Checker, call, effect, lookup, specifier};
use crate::build::{Chain, Items, Operation, access, bit_fields, conversion, operator, search, state_value};
use crate::builtins::flag;
use crate::constant;
use crate::layout::{Layout, Packing};
use crate::names::{Binding, Definition, NameKind, Within};
use crate::report::{Checked, message};
use crate::tree::effect::Value;
use crate::tree::{Bits, ExpressionId, ExpressionKind, VariableId, Yields};
use crate::types::{EffectObject, Majority, ObjectKind, ScalarType, TypeId, TypeKind};

/// A full expression. The result may have a literal type, which a conversion removes.
pub fn check(cx: &mut Checker, id: ast::ExpressionId) -> Checked<ExpressionId> {
    cx.full_expression(|cx| Ok(operand(cx, id)))
}

/// A part of a full expression. One with an error is an error node, and the other parts are still checked.
pub fn operand(cx: &mut Checker, id: ast::ExpressionId) -> ExpressionId {
    cx.depth += 1;
    let checked = translate(cx, id).map_err(|reported| cx.build.report.mute(reported));
    cx.depth -= 1;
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
        Kind::Name(symbol) if cx.scopes.has_directives() => among_directives(cx, Name { symbol, location }),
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
        Kind::Construct { target, arguments } => {
            let ty = specifier::of_constructor(cx, target)?;
            construct(cx, ty, arguments, location)
        }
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
        // To fxc a decimal that wraps around is a real `int`.
        Kind::Integer(value, ScalarType::LiteralInt) if value > i32::MAX as u64 && !cx.language().uints_are_floats => {
            (value, ScalarType::Int)
        }
        Kind::Integer(value, scalar) => (value, scalar),
        Kind::Float(value, scalar) => {
            let scalar = if cx.language().has_16_bit_types { scalar.promoted() } else { scalar };
            (constant::from_float(value, scalar), scalar)
        }
        Kind::String(text) => {
            let ty = cx.build.program.types.plain_object(ObjectKind::String);
            return Ok(cx.build.node(ExpressionKind::String(text), ty, location));
        }
        Kind::Null => {
            let ty = cx.build.program.types.plain_object(ObjectKind::Effect(EffectObject::Null));
            return Ok(cx.build.node(ExpressionKind::Null, ty, location));
        }
        Kind::Path(path) => {
            let (found, last) = lookup::path(cx, path, NameKind::Value)?;
            return name(cx, found, last);
        }
        Kind::MemberPath { base, path } => {
            let (base, (within, last)) = (operand(cx, base), lookup::last(cx, path)?);
            return member_in(cx, base, within, last);
        }
        Kind::SizeOf(operand) => return size_of(cx, operand, location),
        Kind::Declared(id) => return declared(cx, id, location),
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

/// The same where only an integer will do, as `what`.
pub fn integer_constant(cx: &mut Checker, id: ast::ExpressionId, what: &str) -> Checked<i64> {
    let value = check(cx, id)?;
    match (cx.build.integer_value(value), cx.build.ty(value).numeric()) {
        (Some(number), Some(numeric)) if !numeric.scalar.is_float() => Ok(number),
        _ => cx.fail(message::constant_expected(cx.ast[id].location, what)),
    }
}

/// A template's argument as a value.
pub fn of_argument(cx: &mut Checker, argument: TypeOrValue) -> Checked<ExpressionId> {
    match argument {
        TypeOrValue::Value(id) => check(cx, id),
        TypeOrValue::Type(id) => match lookup::of_type(cx, id, NameKind::Value)? {
            Some((found, last)) => name(cx, found, last),
            None => cx.fail(message::wrong_template_argument(cx.ast[id].location, "a value")),
        },
    }
}

fn size_of(cx: &mut Checker, operand: TypeOrValue, location: Location) -> Checked<ExpressionId> {
    let is_value = |found: Option<Definition>| found.is_some_and(|it| !matches!(it.binding, Binding::Type(_)));
    let ty = match operand {
        TypeOrValue::Type(id) => match lookup::of_type(cx, id, NameKind::Value)? {
            Some((Some(Definition { binding: Binding::Field(index), .. }), _))
                if let Some(owner) = cx.scopes.current_struct()
                    && let Some(field) = cx.types().structs[owner].fields.get(index as usize)
                    && cx.build.body.frame.this.is_none() =>
            {
                field.ty
            }
            Some((found, last)) if is_value(found) => {
                cx.unevaluated(|cx| name(cx, found, last)).map(|it| cx.build.ty(it))?
            }
            _ => specifier::resolve(cx, id)?.ty,
        },
        TypeOrValue::Value(id) => cx.unevaluated(|cx| check(cx, id)).map(|it| cx.build.ty(it))?,
    };
    let types = cx.types();
    let is_literal = ty.numeric().is_some_and(|numeric| numeric.scalar.is_literal());
    if ty == TypeId::VOID || is_literal || types.has_objects(ty) || !types.is_complete(ty) {
        return cx.fail(message::no_size(location, cx.build.spell(ty)));
    }
    let size = Layout { ty, majority: Majority::Column, packing: Packing::Tight }.size(types);
    Ok(cx.build.integer(size.into(), TypeId::UINT, location))
}

/// A condition that declares a variable, which its statement has done by now.
fn declared(cx: &mut Checker, id: ast::DeclarationId, location: Location) -> Checked<ExpressionId> {
    let ast::Declaration::Variables { variables, .. } = cx.ast[id] else { unreachable!("it declares a variable") };
    let declared = cx.ast[variables][0];
    let place = name(cx, cx.scopes.find(declared.name.symbol, NameKind::Value), declared.name)?;
    let value = initializer(cx, declared.initializer.expect("the parser asks for one"), cx.build.ty(place))?;
    operator::store(&mut cx.build, place, value, location)
}

pub fn name(cx: &mut Checker, found: Option<Definition>, name: Name) -> Checked<ExpressionId> {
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
        Some(Binding::InField(_)) => {
            let Some(this) = cx.build.body.frame.this else { return cx.fail_at(name, message::field_without_instance) };
            let this = access::variable(&mut cx.build, this, name.location);
            member_of(cx, this, name)
        }
        Some(Binding::BitField(index)) => {
            let Some(this) = cx.build.body.frame.this else { return cx.fail_at(name, message::field_without_instance) };
            let this = access::variable(&mut cx.build, this, name.location);
            bit_fields::of(&mut cx.build, this, index)
                .map_or_else(|| cx.fail_at(name, message::field_without_instance), Ok)
        }
        Some(Binding::Constant(value)) => Ok(cx.build.copy_of_constant(value, name.location)),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ if cx.scopes.find(name.symbol, NameKind::Function).is_some() => {
            cx.fail_at(name, message::function_as_variable)
        }
        None if cx.language().has_cxx_grammar
            && let Some(flag) = flag::named(&cx.ast[name.symbol]) =>
        {
            Ok(cx.build.integer(flag.into(), TypeId::UINT, name.location))
        }
        _ => unknown(cx, name),
    }
}

/// fxc knows a name from its declarator on, and tells namespaces apart.
#[cold]
fn unknown(cx: &mut Checker, name: Name) -> Checked<ExpressionId> {
    match cx.scopes.find(name.symbol, NameKind::Type).map(|found| found.binding) {
        _ if cx.language().has_cxx_grammar => cx.undeclared(name, NameKind::Value),
        _ if cx.half_declared.contains(&name.symbol) => cx.fail_at(name, message::default_names_variable),
        Some(Binding::Namespace(_)) => cx.fail_at(name, message::namespace_as_variable),
        _ => cx.undeclared(name, NameKind::Value),
    }
}

/// A name that `using namespace` may have made ambiguous.
fn among_directives(cx: &mut Checker, written: Name) -> Checked<ExpressionId> {
    let found = cx.scopes.find_all(Within::Sight, written.symbol, NameKind::Value);
    let variable = |it: &Definition| if let Binding::Variable(id) = it.binding { Some(id) } else { None };
    let mut variables = found.iter().filter_map(variable);
    let is_ambiguous = variables.next().is_some_and(|first| variables.any(|other| other != first));
    cx.forbid_at(is_ambiguous && !cx.scopes.is_in_template(), written, message::ambiguous_name)?;
    name(cx, found.first().copied(), written)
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
    let (mut first, mut operations) = (operand(cx, first), runs.iter().rev().flat_map(|&run| &ast[run]));
    while cx.language().has_operator_methods && matches!(cx.types().kind(cx.build.ty(first)), TypeKind::Struct(_)) {
        let Some(&ast::Operation { operator, operand: right, location }) = operations.next() else { return Ok(first) };
        let right = operand(cx, right);
        first = call::operator(cx, first, operator.spelling(), &[right], location)?;
    }
    let mut chain = Chain::new(&mut cx.build, first).map_err(|reported| cx.build.report.mute(reported));
    for &ast::Operation { operator, operand: right, location } in operations {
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

#[inline]
pub fn member_of(cx: &mut Checker, base: ExpressionId, name: Name) -> Checked<ExpressionId> {
    member_in(cx, base, Within::Sight, ast::Segment { name, arguments: None })
}

/// A member of a value, or of one of its bases that a qualifier names.
fn member_in(cx: &mut Checker, base: ExpressionId, within: Within, segment: ast::Segment) -> Checked<ExpressionId> {
    let (base, member) = (conversion::open_buffer(&mut cx.build, base), segment.name);
    let TypeKind::Struct(id) = cx.types().kind(cx.build.ty(base)) else {
        return access::builtin_member(&mut cx.build, base, member);
    };
    let own = cx.scopes.space_of(id);
    let space = match within {
        Within::Sight => Some(own),
        Within::Space(named) => cx.scopes.spaces.bases(own).find(|&base| Some(base) == named),
    };
    let found = space.and_then(|space| cx.scopes.member(space, member.symbol, NameKind::Value));
    match cx.refer(member, found) {
        _ if segment.arguments.is_some() => cx.fail_at(member, message::not_a_template),
        Some(Binding::Field(index)) if (index as usize) < cx.types().structs[id].fields.len() => {
            Ok(access::field(&mut cx.build, base, index))
        }
        Some(Binding::InField(index)) if (index as usize) < cx.types().structs[id].fields.len() => {
            let nameless = access::field(&mut cx.build, base, index);
            member_of(cx, nameless, member)
        }
        Some(Binding::BitField(index)) if let Some(bits) = bit_fields::of(&mut cx.build, base, index) => Ok(bits),
        Some(Binding::Constant(value)) => Ok(cx.build.copy_of_constant(value, member.location)),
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
    if cx.language().has_descriptor_heaps
        && let Some(heap) = heap(cx, base)
    {
        let index = operand(cx, index);
        return access::descriptor(&mut cx.build, heap, index, cx.ast[base].location);
    }
    let (base, index) = (operand(cx, base), operand(cx, index));
    subscript(cx, base, index)
}

/// The heap that an expression names, unless a declaration hides it.
fn heap(cx: &Checker, id: ast::ExpressionId) -> Option<Heap> {
    let symbol = match cx.ast[id].kind {
        ast::ExpressionKind::Name(symbol) if cx.scopes.find(symbol, NameKind::Value).is_none() => symbol,
        ast::ExpressionKind::Path(path)
            if let [root, last] = cx.ast[path]
                && cx.ast[root.name.symbol].is_empty() =>
        {
            last.name.symbol
        }
        _ => return None,
    };
    Heap::ALL.into_iter().find(|heap| heap.name() == &cx.ast[symbol])
}

#[inline]
fn subscript(cx: &mut Checker, base: ExpressionId, index: ExpressionId) -> Checked<ExpressionId> {
    if cx.language().has_operator_methods && matches!(cx.types().kind(cx.build.ty(base)), TypeKind::Struct(_)) {
        return call::operator(cx, base, "[]", &[index], cx.build.location(base));
    }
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
    let part = subscript(cx, part, first)?;
    subscript(cx, part, second)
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

/// The value of `element name[] = initializer`, as DXC takes it.
pub fn implicit_array(
    cx: &mut Checker,
    initializer: ast::ExpressionId,
    element: TypeId,
    at: Location,
) -> Checked<ExpressionId> {
    let mut items = items(cx, initializer)?;
    bit_fields::pack(&mut cx.build, &mut items, element, None, at)?;
    let ty = items.implicit_array(&mut cx.build, element, at)?;
    items.finish(&mut cx.build, ty, at)
}

/// The value that an initializer gives to a variable of a known type.
pub fn initializer(cx: &mut Checker, initializer: ast::ExpressionId, ty: TypeId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[initializer];
    if let ast::ExpressionKind::Braces(_) = kind {
        let mut items = items(cx, initializer)?;
        items.fit_interfaces(&mut cx.build, ty)?;
        bit_fields::pack(&mut cx.build, &mut items, ty, Some(1), location)?;
        return items.finish(&mut cx.build, ty, location);
    }
    let value = check(cx, initializer)?;
    if matches!(kind, ast::ExpressionKind::Comma(_)) && cx.build.components(ty) > 1 {
        cx.build.report.object(message::comma_initializer(location));
    }
    conversion::implicit(&mut cx.build, value, ty)
}

/// `float4(a, b)`
pub fn construct(cx: &mut Checker, ty: TypeId, arguments: Written, at: Location) -> Checked<ExpressionId> {
    if arguments.is_empty() && ty.query_flags().is_some() {
        return Ok(search::new_query(&mut cx.build, ty, at));
    }
    // DXC takes one value for a struct too.
    let is_conversion = cx.language().has_cxx_grammar && arguments.len() == 1 && ty != TypeId::VOID;
    cx.forbid(ty.numeric().is_none() && !is_conversion, at, message::constructor_type)?;
    let mut items = Items::default();
    cx.ast[arguments].iter().try_for_each(|&argument| add_item(cx, &mut items, argument))?;
    let (given, wanted) = (items.components, cx.build.components(ty));
    if given != u64::from(wanted) {
        if let Some(&object) = items.values.iter().find(|&&value| cx.types().has_objects(cx.build.ty(value)))
            && !cx.language().has_dxc_types
        {
            return cx.fail(message::no_conversion(at, cx.build.spell(cx.build.ty(object)), cx.build.spell(ty)));
        }
        return cx.fail(message::constructor_count(at, given, wanted));
    }
    items.finish(&mut cx.build, ty, at)
}
