//! Calls: of functions, intrinsics and methods.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::checker::Checker;
use super::{expression, lookup};
use crate::build::{access, conversion, intrinsic, invoke, method, state_value};
use crate::builtins::intrinsic::IntrinsicRow;
use crate::names::{Binding, NameKind};
use crate::overload::function::{Choice, choose};
use crate::report::Checked;
use crate::tree::{ExpressionId, FunctionId};
use crate::types::TypeKind;

pub type Arguments = SmallVec<[ExpressionId; 4]>;

pub fn arguments(cx: &mut Checker, written: List<ast::ExpressionId>) -> Arguments {
    let mut values = Arguments::new();
    for &argument in &cx.ast[written] {
        values.push(expression::operand(cx, argument));
    }
    values
}

/// The latest overload that a name or a path leads to, and the name.
pub fn find_function(cx: &mut Checker, callee: ast::ExpressionId) -> Checked<(Option<FunctionId>, Name)> {
    let ast::Expression { kind, location } = cx.ast[callee];
    let (found, name) = match kind {
        ast::ExpressionKind::Name(symbol) => (cx.scopes.find(symbol, NameKind::Function), Name { symbol, location }),
        ast::ExpressionKind::Path(path) => lookup::find_path(cx, path, NameKind::Function)?,
        _ => return cx.fail(message::function_name_expected(location)),
    };
    match found.map(|definition| definition.binding) {
        Some(Binding::Function(latest)) => Ok((Some(latest), name)),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => Ok((None, name)),
    }
}

pub fn check(
    cx: &mut Checker,
    callee: ast::ExpressionId,
    written: List<ast::ExpressionId>,
    location: Location,
) -> Checked<ExpressionId> {
    if let ast::ExpressionKind::Member { base, member } = cx.ast[callee].kind {
        let object = expression::operand(cx, base);
        let arguments = arguments(cx, written);
        return call_method(cx, object, member, &arguments);
    }
    let found = find_function(cx, callee).map_err(|reported| cx.build.report.mute(reported));
    let (arguments, (latest, name)) = (arguments(cx, written), found?);
    call_function(cx, latest, Name { location, ..name }, &arguments)
}

fn call_function(
    cx: &mut Checker,
    latest: Option<FunctionId>,
    name: Name,
    arguments: &[ExpressionId],
) -> Checked<ExpressionId> {
    let choice = latest
        .map_or(Ok(Choice::None), |latest| choose(&mut cx.build, &cx.scopes, latest, arguments, name.location))?;
    // The source's own function hides an intrinsic wherever it can take the arguments.
    if matches!(choice, Choice::None)
        && let Some(row) = IntrinsicRow::named(&cx.ast[name.symbol])
    {
        return intrinsic::call(&mut cx.build, row, name, arguments);
    }
    if latest.is_none() {
        return state_value::builtin_call(&mut cx.build, name, arguments)
            .unwrap_or_else(|| lookup::undeclared(cx, name, NameKind::Function));
    }
    let function = chosen(cx, choice, name, arguments)?;
    let this = match cx.build.body.this() {
        Some(this) if cx.build.program[function].has_this => Some(access::variable(&mut cx.build, this, name.location)),
        _ => None,
    };
    invoke::call(&mut cx.build, function, this, arguments, name)
}

fn chosen(cx: &mut Checker, choice: Choice, name: Name, arguments: &[ExpressionId]) -> Checked<FunctionId> {
    match choice {
        Choice::One(function) => {
            lookup::refer_to_function(cx, name, function);
            Ok(function)
        }
        Choice::Ambiguous => cx.fail_at(name, message::ambiguous_call),
        Choice::None => cx.build.no_match(name, "function", arguments),
    }
}

fn call_method(
    cx: &mut Checker,
    object: ExpressionId,
    name: Name,
    arguments: &[ExpressionId],
) -> Checked<ExpressionId> {
    let object = conversion::open_buffer(&mut cx.build, object);
    let mut owner = match cx.types().kind(cx.build.ty(object)) {
        TypeKind::Object(ty) => return method::call(&mut cx.build, object, ty, name, arguments),
        TypeKind::Struct(id) | TypeKind::Interface(id) => Some(id),
        _ => return cx.fail(message::no_methods(name.location, cx.build.spell(cx.build.ty(object)))),
    };
    let mut choice = None;
    while let (Some(id), None | Some(Choice::None)) = (owner, &choice) {
        let binding = cx.scopes.own_member(cx.scopes.space_of(id), name.symbol, NameKind::Function);
        if let Some(Binding::Function(latest)) = binding {
            choice = Some(choose(&mut cx.build, &cx.scopes, latest, arguments, name.location)?);
        }
        owner = cx.build.program.types.structs[id].base;
    }
    let Some(choice) = choice else { return method::unknown(&mut cx.build, object, name) };
    let function = chosen(cx, choice, name, arguments)?;
    invoke::call(&mut cx.build, function, Some(object), arguments, name)
}
