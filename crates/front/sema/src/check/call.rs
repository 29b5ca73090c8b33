//! Calls: of functions, intrinsics, methods and operators that are methods.

use hlslc_base::{List, Location};
use hlslc_diagnostics::message::notes;
use hlslc_syntax::ast::{self, Name, Segment};
use smallvec::SmallVec;

use super::declaration::function::complete_signature;
use super::template::function::{Use, add_offer};
use super::template::instance;
use super::{Checker, expression, lookup, specifier, vulkan};
use crate::build::{Call, access, conversion, invoke, search, state_value};
use crate::builtins::intrinsic::IntrinsicRow;
use crate::names::{Binding, Callee, Found, NameKind, OverloadId, SpaceId, SpaceKind, Within};
use crate::overload::function::{Choice, choose, explain, takes_count};
use crate::report::{Checked, message};
use crate::templates::Argument;
use crate::tree::{ExpressionId, FunctionId};
use crate::types::{StructId, TypeId, TypeKind};

/// The arguments as the source has them.
pub type Written = List<ast::ExpressionId>;
type Callees = SmallVec<[Callee; 8]>;
type Candidates = SmallVec<[FunctionId; 8]>;

pub fn arguments(cx: &mut Checker, written: Written) -> SmallVec<[ExpressionId; 4]> {
    cx.ast[written].iter().map(|&argument| expression::operand(cx, argument)).collect()
}

/// Where the function that a name or a path leads to is looked for, and its name.
fn callee_name(cx: &mut Checker, callee: ast::ExpressionId) -> Checked<(Within, Segment)> {
    let ast::Expression { kind, location } = cx.ast[callee];
    match kind {
        ast::ExpressionKind::Name(symbol) => {
            Ok((Within::Sight, Segment { name: Name { symbol, location }, arguments: None }))
        }
        ast::ExpressionKind::Path(path) => lookup::last(cx, path),
        _ => cx.fail(message::function_name_expected(location)),
    }
}

/// The latest overload that a name or a path leads to, and the name.
pub fn find_function(cx: &mut Checker, callee: ast::ExpressionId) -> Checked<(Option<OverloadId>, Name)> {
    let (within, Segment { name, .. }) = callee_name(cx, callee)?;
    match cx.scopes.find_all(within, name.symbol, NameKind::Function).first().map(|definition| definition.binding) {
        Some(Binding::Overloads(latest)) => Ok((Some(latest), name)),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => Ok((None, name)),
    }
}

pub fn check(cx: &mut Checker, callee: ast::ExpressionId, written: Written, at: Location) -> Checked<ExpressionId> {
    let (base, within, segment) = match cx.ast[callee].kind {
        ast::ExpressionKind::Name(_) | ast::ExpressionKind::Path(_) => return call_name(cx, callee, written, at),
        ast::ExpressionKind::Member { base, member } => {
            (base, Within::Sight, Segment { name: member, arguments: None })
        }
        ast::ExpressionKind::MemberPath { base, path } => {
            let (within, segment) = lookup::last(cx, path)?;
            (base, within, segment)
        }
        _ => return call_value(cx, callee, written, at),
    };
    let (object, values) = (expression::operand(cx, base), &arguments(cx, written));
    call_method(cx, object, (within, segment), values)
}

fn call_value(cx: &mut Checker, callee: ast::ExpressionId, written: Written, at: Location) -> Checked<ExpressionId> {
    let (object, values) = (expression::operand(cx, callee), &arguments(cx, written));
    operator(cx, object, "()", values, at)
}

/// Applies the method `operator+` or its like.
pub fn operator(
    cx: &mut Checker,
    object: ExpressionId,
    spelling: &str,
    values: &[ExpressionId],
    at: Location,
) -> Checked<ExpressionId> {
    match (cx.types().kind(cx.build.ty(object)), cx.ast.names.find(&format!("operator{spelling}"))) {
        (TypeKind::Struct(_), Some(symbol)) => call_method(
            cx,
            object,
            (Within::Sight, Segment { name: Name { symbol, location: at }, arguments: None }),
            values,
        ),
        _ => cx.fail(message::no_operator(at, cx.build.spell(cx.build.ty(object)), spelling)),
    }
}

fn call_name(cx: &mut Checker, callee: ast::ExpressionId, written: Written, at: Location) -> Checked<ExpressionId> {
    let named = callee_name(cx, callee).map_err(|reported| cx.build.report.mute(reported));
    let found =
        named.map_or(Found::new(), |(within, it)| cx.scopes.find_all(within, it.name.symbol, NameKind::Function));
    if let Some(Binding::Invalid(reported)) = found.first().map(|definition| definition.binding) {
        cx.build.report.mute(reported);
    }
    if let (Ok((within, segment)), true) = (named, cx.language().has_cxx_grammar) {
        if is_functor(cx, within, segment.name) {
            return call_value(cx, callee, written, at);
        } else if found.is_empty()
            && let found @ Some(_) = lookup::member(cx, within, segment, NameKind::Type)?
            && !matches!(found.map(|it| it.binding), Some(Binding::Namespace(_)))
        {
            let ty = specifier::named(cx, found, segment.name)?.ty;
            instance::complete(cx, ty, at)?;
            return expression::construct(cx, ty, written, at);
        }
    }
    let (values, (within, segment)) = (&arguments(cx, written), named?);
    let mut callees = Callees::new();
    for definition in &found {
        match definition.binding {
            Binding::Overloads(latest) => {
                callees.extend(cx.scopes.overloads.all(latest).filter(|it| cx.scopes.sees(it)).map(|it| it.callee));
            }
            Binding::VulkanFunction(function) if found.len() == 1 => {
                return vulkan::call(cx, function, segment, values);
            }
            Binding::Invalid(reported) => return Err(reported),
            _ => {}
        }
    }
    call_function(cx, callees, (within, segment), Call { name: Name { location: at, ..segment.name }, values })
}

/// Whether a name is that of a struct variable or a field, which only `operator()` can call.
fn is_functor(cx: &Checker, within: Within, name: Name) -> bool {
    let ty = match cx.scopes.find_all(within, name.symbol, NameKind::Value).first().map(|definition| definition.binding)
    {
        Some(Binding::Variable(id)) => Some(cx.build.program[id].ty),
        Some(Binding::Field(index)) => {
            let this = cx.build.body.frame.this.map_or(TypeId::VOID, |this| cx.build.program[this].ty);
            cx.types().fields(this).get(index as usize).map(|field| field.ty)
        }
        _ => None,
    };
    ty.is_some_and(|ty| matches!(cx.types().kind(ty), TypeKind::Struct(_)))
}

fn call_function(
    cx: &mut Checker,
    mut callees: Callees,
    (within, segment): (Within, Segment),
    call: Call,
) -> Checked<ExpressionId> {
    let is_method = |callee: &Callee| match *callee {
        Callee::Function(id) => cx.build.program[id].owner.is_some(),
        Callee::Template(id) => cx.templates.all[id].owner.is_some(),
    };
    let is_free =
        cx.language().has_dxc_calls && !matches!(within, Within::Space(Some(_))) && !callees.iter().any(is_method);
    if is_free && within == Within::Sight {
        add_associated(cx, &mut callees, call)?;
    }
    let row = || IntrinsicRow::named(&cx.ast[call.name.symbol], cx.language());
    if is_free
        && !callees.is_empty()
        && let Some(row) = row()
        && let Some(result) = cx.trial(|cx| invoke::intrinsic(&mut cx.build, row, call))
    {
        return Ok(result);
    }
    let candidates = candidates(cx, &callees, segment, call)?;
    let choice = choose(&mut cx.build, &candidates, call)?;
    // To fxc the source's own function hides an intrinsic wherever it can take the arguments.
    if matches!(choice, Choice::None)
        && (callees.is_empty() || !cx.language().has_dxc_calls)
        && let Some(row) = IntrinsicRow::named(&cx.ast[call.name.symbol], cx.language())
    {
        return invoke::intrinsic(&mut cx.build, row, call);
    }
    if callees.is_empty() {
        return state_value::builtin_call(&mut cx.build, call).unwrap_or_else(|| no_function(cx, call.name));
    }
    let function = chosen(cx, choice, &candidates, call)?;
    let this = match cx.build.body.frame.this {
        Some(this) if cx.build.program[function].has_this => {
            Some(access::variable(&mut cx.build, this, call.name.location))
        }
        _ => None,
    };
    invoke::function(&mut cx.build, function, this, call)
}

#[cold]
fn no_function<T>(cx: &mut Checker, name: Name) -> Checked<T> {
    match cx.scopes.find(name.symbol, NameKind::Value).map(|it| it.binding) {
        Some(Binding::Variable(_)) if !cx.language().has_dxc_calls => cx.fail_at(name, message::not_a_function),
        _ => cx.undeclared(name, NameKind::Function),
    }
}

/// Adds the functions from the namespaces of the arguments' types, their bases and their template arguments.
fn add_associated(cx: &mut Checker, callees: &mut Callees, call: Call) -> Checked<()> {
    if !cx.scopes.is_in_template() && !cx.scopes.spaces.any_has(call.name.symbol, NameKind::Function) {
        return Ok(());
    }
    let mut types: SmallVec<[TypeId; 8]> = call.values.iter().map(|&value| cx.build.ty(value)).collect();
    let (mut seen, mut namespaces) = (SmallVec::<[StructId; 8]>::new(), SmallVec::<[Option<SpaceId>; 4]>::new());
    while let Some(ty) = types.pop() {
        cx.build.report.spend(1 + seen.len() + namespaces.len(), call.name.location)?;
        let space = match cx.types().kind(ty) {
            TypeKind::Struct(id) if !seen.contains(&id) => {
                seen.push(id);
                types.extend(cx.types().structs[id].base.map(|base| cx.types().structs[base].ty));
                let arguments = cx.templates.origins.get(&id).into_iter().flat_map(|origin| &origin.arguments);
                types.extend(
                    arguments.filter_map(|it| if let Argument::Type { ty, .. } = *it { Some(ty) } else { None }),
                );
                Some(cx.scopes.space_of(id))
            }
            TypeKind::Array(array) => {
                types.push(array.element);
                None
            }
            _ => cx.scopes.space_of_enum(ty),
        };
        if let Some(namespace) = space.map(|space| cx.scopes.namespace_of(space))
            && !namespaces.contains(&namespace)
        {
            namespaces.push(namespace);
        }
    }
    for latest in namespaces.into_iter().filter_map(|space| cx.scopes.own_overloads(space, call.name.symbol)) {
        callees.extend(cx.scopes.overloads.all(latest).map(|overload| overload.callee));
    }
    Ok(())
}

/// The functions among the callees, and those that the templates offer for a call.
#[inline]
fn candidates(cx: &mut Checker, callees: &[Callee], segment: Segment, call: Call) -> Checked<Candidates> {
    let (mut functions, mut offers) = (Candidates::new(), Vec::new());
    cx.build.report.trial_error = None;
    for &callee in callees {
        match callee {
            Callee::Function(function) if segment.arguments.is_none() => functions.push(function),
            Callee::Function(_) => {}
            Callee::Template(id) => {
                let types: SmallVec<[TypeId; 8]> = call.values.iter().map(|&value| cx.build.ty(value)).collect();
                let written = &cx.ast[segment.arguments.unwrap_or_default()];
                cx.build.report.spend(1 + offers.len() + types.len(), call.name.location)?;
                add_offer(cx, &mut offers, id, Use { name: call.name, written, types: &types, result: None });
            }
        }
    }
    offers.iter().for_each(|offer| functions.push(offer.function));
    Ok(functions)
}

fn chosen(
    cx: &mut Checker,
    choice: Choice,
    candidates: &[FunctionId],
    call @ Call { name, .. }: Call,
) -> Checked<FunctionId> {
    let (at, text, count) = (name.location, &cx.ast[name.symbol], call.values.len());
    let mut error = match choice {
        Choice::One(function) => {
            cx.refer_to_function(name, function);
            if cx.language().has_cxx_grammar {
                complete_signature(cx, function, name)?;
                if !cx.build.body.frame.is_unevaluated {
                    cx.templates.request(function, at, cx.build.program.statics.last().copied());
                }
            }
            return Ok(function);
        }
        Choice::None if cx.is_unbuilt(name) || cx.build.report.has_shelved_trial() => {
            return Err(cx.build.report.shelve());
        }
        Choice::Ambiguous => message::ambiguous_call(at, text),
        Choice::None if candidates.iter().any(|&it| takes_count(&cx.build.program, it, count)) => {
            message::no_overload_converts(at, text, call.types(&cx.build))
        }
        Choice::None => message::no_matching_overload(at, text, count, "function", call.types(&cx.build)),
    };
    if let Some(cause) = cx.build.report.trial_error.take() {
        error.add(notes::template_ignored(cause.location, cause.message));
    }
    cx.fail(explain(&cx.build, candidates, call.values, error))
}

fn call_method(
    cx: &mut Checker,
    object: ExpressionId,
    (within, segment): (Within, Segment),
    values: &[ExpressionId],
) -> Checked<ExpressionId> {
    let (object, name) = (conversion::open_buffer(&mut cx.build, object), segment.name);
    let call = Call { name, values };
    let mut owner = match cx.types().kind(cx.build.ty(object)) {
        TypeKind::Object(ty) if ty.kind.takes_number() => return search::method(&mut cx.build, object, ty.kind, call),
        TypeKind::Object(ty) => {
            let type_argument = specifier::only_argument(cx, segment)?.map(|it| (it.ty, it.majority));
            return invoke::method(&mut cx.build, (object, ty), type_argument, call);
        }
        TypeKind::Struct(id) | TypeKind::Interface(id) => named_struct(cx, within).or(Some(id)),
        _ => return cx.fail(message::no_methods(name.location, cx.build.spell(cx.build.ty(object)))),
    };
    let mut choice = None;
    while let (Some(id), None | Some((Choice::None, _))) = (owner, &choice) {
        if let Some(latest) = cx.scopes.own_overloads(Some(cx.scopes.space_of(id)), name.symbol) {
            let callees: Callees = cx.scopes.overloads.all(latest).map(|overload| overload.callee).collect();
            let candidates = candidates(cx, &callees, segment, call)?;
            let best = choose(&mut cx.build, &candidates, call)?;
            cx.build.object_at(choice.is_some() && matches!(best, Choice::One(_)), name, message::hidden_method);
            choice = Some((best, candidates));
        }
        owner = cx.build.program.types.structs[id].base;
    }
    let Some((choice, candidates)) = choice else {
        let field = if cx.language().has_operator_methods {
            cx.trial(|cx| expression::member_of(cx, object, name))
        } else {
            None
        };
        return match field {
            Some(field) => operator(cx, field, "()", values, name.location),
            None => invoke::unknown_method(&mut cx.build, object, name),
        };
    };
    let function = chosen(cx, choice, &candidates, call)?;
    cx.build.object_at(!cx.build.program[function].has_this, name, message::static_method_of_object);
    invoke::function(&mut cx.build, function, Some(object), call)
}

/// The `Base` of `object.Base::method()`.
fn named_struct(cx: &Checker, within: Within) -> Option<StructId> {
    let Within::Space(Some(space)) = within else { return None };
    if let SpaceKind::Struct(id) = cx.scopes.spaces.all[space].kind { Some(id) } else { None }
}
