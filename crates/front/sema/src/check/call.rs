//! Calls: of functions, intrinsics and methods.

use hlslc_base::{List, Location};
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::{Checker, expression};
use crate::build::{Call, access, conversion, invoke, state_value};
use crate::builtins::intrinsic::IntrinsicRow;
use crate::names::{Binding, NameKind};
use crate::overload::function::{Choice, choose, explain, takes_count};
use crate::report::{Checked, message};
use crate::tree::{ExpressionId, FunctionId};
use crate::types::TypeKind;

/// The arguments as the source has them.
pub type Written = List<ast::ExpressionId>;

pub fn arguments(cx: &mut Checker, written: Written) -> SmallVec<[ExpressionId; 4]> {
    cx.ast[written].iter().map(|&argument| expression::operand(cx, argument)).collect()
}

/// The latest overload that a name or a path leads to, and the name.
pub fn find_function(cx: &mut Checker, callee: ast::ExpressionId) -> Checked<(Option<FunctionId>, Name)> {
    let ast::Expression { kind, location } = cx.ast[callee];
    let (found, name) = match kind {
        ast::ExpressionKind::Name(symbol) => (cx.scopes.find(symbol, NameKind::Function), Name { symbol, location }),
        ast::ExpressionKind::Path(path) => cx.find_path(path, NameKind::Function)?,
        _ => return cx.fail(message::function_name_expected(location)),
    };
    match found.map(|definition| definition.binding) {
        Some(Binding::Function(latest)) => Ok((Some(latest), name)),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => Ok((None, name)),
    }
}

pub fn check(cx: &mut Checker, callee: ast::ExpressionId, written: Written, at: Location) -> Checked<ExpressionId> {
    if let ast::ExpressionKind::Member { base, member } = cx.ast[callee].kind {
        let (object, values) = (expression::operand(cx, base), &arguments(cx, written));
        return call_method(cx, object, Call { name: member, values });
    }
    let found = find_function(cx, callee).map_err(|reported| cx.build.report.mute(reported));
    let (values, (latest, name)) = (&arguments(cx, written), found?);
    call_function(cx, latest, Call { name: Name { location: at, ..name }, values })
}

fn call_function(cx: &mut Checker, latest: Option<FunctionId>, call: Call) -> Checked<ExpressionId> {
    let choice = latest.map_or(Ok(Choice::None), |latest| choose(&mut cx.build, &cx.scopes, latest, call))?;
    // The source's own function hides an intrinsic wherever it can take the arguments.
    if matches!(choice, Choice::None)
        && let Some(row) = IntrinsicRow::named(&cx.ast[call.name.symbol], cx.language())
    {
        return invoke::intrinsic(&mut cx.build, row, call);
    }
    let Some(latest) = latest else {
        return state_value::builtin_call(&mut cx.build, call)
            .unwrap_or_else(|| cx.undeclared(call.name, NameKind::Function));
    };
    let function = chosen(cx, choice, latest, call)?;
    let this = match cx.build.body.frame.this {
        Some(this) if cx.build.program[function].has_this => {
            Some(access::variable(&mut cx.build, this, call.name.location))
        }
        _ => None,
    };
    invoke::function(&mut cx.build, function, this, call)
}

fn chosen(cx: &mut Checker, choice: Choice, latest: FunctionId, call @ Call { name, .. }: Call) -> Checked<FunctionId> {
    let (at, text, count) = (name.location, &cx.ast[name.symbol], call.values.len());
    let error = match choice {
        Choice::One(function) => {
            cx.refer_to_function(name, function);
            return Ok(function);
        }
        Choice::Ambiguous => message::ambiguous_call(at, text),
        Choice::None if cx.scopes.overloads(latest).any(|it| takes_count(&cx.build.program, it, count)) => {
            message::no_overload_converts(at, text, call.types(&cx.build))
        }
        Choice::None => message::no_matching_overload(at, text, count, "function", call.types(&cx.build)),
    };
    cx.fail(explain(&cx.build, &cx.scopes, latest, call.values, error))
}

fn call_method(cx: &mut Checker, object: ExpressionId, call @ Call { name, .. }: Call) -> Checked<ExpressionId> {
    let object = conversion::open_buffer(&mut cx.build, object);
    let mut owner = match cx.types().kind(cx.build.ty(object)) {
        TypeKind::Object(ty) => return invoke::method(&mut cx.build, object, ty, call),
        TypeKind::Struct(id) | TypeKind::Interface(id) => Some(id),
        _ => return cx.fail(message::no_methods(name.location, cx.build.spell(cx.build.ty(object)))),
    };
    let mut choice = None;
    while let (Some(id), None | Some((Choice::None, _))) = (owner, &choice) {
        let binding = cx.scopes.own_member(cx.scopes.space_of(id), name.symbol, NameKind::Function);
        if let Some(Binding::Function(latest)) = binding {
            choice = Some((choose(&mut cx.build, &cx.scopes, latest, call)?, latest));
        }
        owner = cx.build.program.types.structs[id].base;
    }
    let Some((choice, latest)) = choice else { return invoke::unknown_method(&mut cx.build, object, name) };
    let function = chosen(cx, choice, latest, call)?;
    cx.build.object_at(!cx.build.program[function].has_this, name, message::static_method_of_object);
    invoke::function(&mut cx.build, function, Some(object), call)
}
