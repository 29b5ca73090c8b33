//! Declares names and resolves their uses, in sight of the observer.

use hlslc_base::id::List;
use hlslc_base::source::Span;
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Ast, Name};

use super::checker::Checker;
use crate::builtins::intrinsic::IntrinsicRow;
use crate::names::suggestion::suggestion;
use crate::names::{Binding, Definition, Mark, NameKind, SpaceId, Specified};
use crate::report::Checked;
use crate::tree::FunctionId;
use crate::types::TypeKind;

pub fn declare(cx: &mut Checker, name: Name, kind: NameKind, binding: Binding) {
    cx.scopes.declare(kind, Definition { name, binding });
    announce(cx, Definition { name, binding });
}

pub fn declare_member(cx: &mut Checker, space: SpaceId, name: Name, kind: NameKind, binding: Binding) {
    cx.scopes.declare_member(space, kind, Definition { name, binding });
    announce(cx, Definition { name, binding });
}

/// Tells the observer of a definition.
#[inline]
pub fn announce(cx: &mut Checker, definition: Definition) {
    if let Some(observer) = &mut cx.observer {
        observer.define(definition);
    }
}

/// Keeps the uses of a declaration that failed from giving more errors.
pub fn declare_invalid(cx: &mut Checker, name: Name, kind: NameKind, reported: Reported) {
    if cx.scopes.declared_here(name.symbol, kind).is_none() {
        declare(cx, name, kind, Binding::Invalid(reported));
    }
}

pub fn declare_type(cx: &mut Checker, name: Name, binding: Binding) {
    if cx.scopes.declared_here(name.symbol, NameKind::Type).is_some() {
        cx.fail_at::<()>(name, message::redefinition).ok();
    }
    declare(cx, name, NameKind::Type, binding);
}

/// Tells the observer of the current scope, which is about to end.
#[inline]
pub fn end_scope(cx: &mut Checker, span: impl FnOnce(&Ast) -> Span) {
    if let Some(observer) = &mut cx.observer {
        observer.scope(span(cx.ast), cx.scopes.current());
    }
}

/// Closes the scope of a statement.
pub fn close_block(cx: &mut Checker, mark: Mark, statement: ast::StatementId) {
    end_scope(cx, |ast| ast.statement_span(statement));
    cx.scopes.close_block(mark);
}

/// Takes a use of a name to mean what was found for it.
#[inline]
pub fn refer(cx: &mut Checker, name: Name, found: Option<Definition>) -> Option<Binding> {
    if let Some(observer) = &mut cx.observer {
        observer.refer(name.location, found?);
    }
    Some(found?.binding)
}

#[inline]
pub fn refer_to_function(cx: &mut Checker, name: Name, function: FunctionId) {
    if let Some(observer) = &mut cx.observer {
        let declared = Name { location: cx.build.program[function].location, ..name };
        observer.refer(name.location, Definition { name: declared, binding: Binding::Function(function) });
    }
}

/// The namespace or struct that names lead to, or `None` for the global one.
pub fn find_space(cx: &mut Checker, qualifier: &[Name]) -> Checked<Option<SpaceId>> {
    let mut space = None;
    for (position, &name) in qualifier.iter().enumerate() {
        let found = match space {
            _ if cx.ast[name.symbol].is_empty() => continue,
            Some(space) => cx.scopes.member(space, name.symbol, NameKind::Type),
            None if position == 0 => cx.scopes.find(name.symbol, NameKind::Type),
            None => cx.scopes.global(name.symbol, NameKind::Type),
        };
        space = Some(match refer(cx, name, found) {
            Some(Binding::Namespace(space)) => space,
            Some(Binding::Invalid(reported)) => return Err(reported),
            Some(Binding::Type(Specified { ty, .. })) => match cx.types().kind(ty) {
                TypeKind::Struct(id) | TypeKind::Interface(id) => cx.scopes.space_of(id),
                _ => return cx.fail_at(name, message::type_without_members),
            },
            _ => return cx.fail_at(name, message::undeclared_space),
        });
    }
    Ok(space)
}

/// What `a::b::c` means, and its last name.
pub fn find_path(cx: &mut Checker, path: List<Name>, kind: NameKind) -> Checked<(Option<Definition>, Name)> {
    let (&name, qualifier) = cx.ast[path].split_last().expect("a path has two names or more");
    let found = match find_space(cx, qualifier)? {
        Some(space) => cx.scopes.member(space, name.symbol, kind),
        None => cx.scopes.global(name.symbol, kind),
    };
    Ok((found, name))
}

#[cold]
pub fn undeclared<T>(cx: &mut Checker, name: Name, kind: NameKind) -> Checked<T> {
    let known = suggestion(&cx.ast[name.symbol], cx.build.report.diagnostics(), |other| {
        cx.ast.names.find(other).is_some_and(|symbol| cx.scopes.find(symbol, kind).is_some())
            || kind == NameKind::Function && IntrinsicRow::named(other).is_some()
    });
    match known {
        Some(known) => cx.fail(message::undeclared_but_like(name.location, &cx.ast[name.symbol], known)),
        None => cx.fail_at(name, message::undeclared),
    }
}
