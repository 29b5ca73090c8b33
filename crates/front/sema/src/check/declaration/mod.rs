//! Declarations: which kind goes where, and those that need no file of their own.

pub mod buffer;
pub mod function;
pub mod modifier;
pub mod record;
pub mod register;
pub mod variable;

use hlslc_base::id::List;
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Name};

use super::context::Context;
use super::scope::{Binding, NameKind, SpaceId};
use super::specifier::{self, Specified};
use super::{Checked, effect};
use crate::types::{Majority, TypeKind};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Global,
    Local,
    /// The first clause of a `for`.
    LoopStart,
    Parameter,
    Field,
    Result,
    Typedef,
}

pub fn check_all(cx: &mut Context, declarations: List<ast::DeclarationId>) {
    cx.ast[declarations].iter().for_each(|&id| check(cx, id, Position::Global));
}

pub fn check(cx: &mut Context, id: ast::DeclarationId, position: Position) {
    match &cx.ast[id] {
        &ast::Declaration::Variables { attributes, specifier, variables } => {
            let specified = specifier::resolve(cx, specifier);
            if variables.is_empty() {
                check_declares_something(cx, specifier);
            }
            for declared in &cx.ast[variables] {
                let checked =
                    specified.and_then(|specified| variable::declare(cx, position, attributes, specified, declared));
                if let Err(reported) = checked
                    && cx.scopes.declared_here(declared.name.symbol, NameKind::Value).is_none()
                {
                    cx.scopes.declare(declared.name.symbol, NameKind::Value, Binding::Invalid(reported));
                }
            }
        }
        &ast::Declaration::Typedef { specifier, names } => typedefs(cx, specifier, names),
        &ast::Declaration::Function(function) => function::declare_and_define(cx, &cx.ast[function]),
        ast::Declaration::Buffer(declared) => buffer::declare(cx, declared),
        &ast::Declaration::Namespace { name, members } => namespace(cx, name, members),
        ast::Declaration::Technique(technique) => {
            let technique = effect::technique(cx, technique);
            cx.program.effect.techniques.push(technique);
        }
        ast::Declaration::Group(group) => effect::group(cx, group),
    }
}

fn check_declares_something(cx: &mut Context, specifier: ast::TypeId) {
    let specifier = &cx.ast[specifier];
    if let ast::TypeKind::Record(record) = specifier.kind
        && (cx.ast[record].name.is_none() || !specifier.modifiers.is_empty())
    {
        cx.error(message::declares_nothing(specifier.location));
    }
}

pub fn typedefs(cx: &mut Context, specifier: ast::TypeId, names: List<ast::Variable>) {
    let element = specifier::resolve(cx, specifier);
    for declared in &cx.ast[names] {
        let specified = element.and_then(|element| {
            modifier::check(cx, Position::Typedef, element.modifiers, declared.name)?;
            let ty = specifier::with_dimensions(cx, element.ty, declared.dimensions)?;
            // `/Zpr` becomes part of a typedef, as the pragma does.
            let is_row_major = cx.options.majority == Majority::Row
                && element.ty.numeric().is_some_and(|numeric| numeric.shape.is_matrix());
            let majority = element.majority.or(is_row_major.then_some(Majority::Row));
            Ok(Specified { ty, majority, alias: Some(declared.name.symbol), ..element })
        });
        declare_type(cx, declared.name, specified.map_or_else(Binding::Invalid, Binding::Type));
    }
}

pub fn declare_type(cx: &mut Context, name: Name, binding: Binding) {
    if cx.scopes.declared_here(name.symbol, NameKind::Type).is_some() {
        redefinition(cx, name);
    }
    cx.scopes.declare(name.symbol, NameKind::Type, binding);
}

#[cold]
pub fn redefinition(cx: &mut Context, name: Name) -> Reported {
    cx.error(message::redefinition(name.location, &cx.ast[name.symbol]))
}

fn namespace(cx: &mut Context, name: Name, members: List<ast::DeclarationId>) {
    let space = match cx.scopes.declared_here(name.symbol, NameKind::Type) {
        Some(Binding::Namespace(space)) => space,
        // As in fxc, a type keeps the name.
        Some(_) => cx.scopes.add_namespace(name.symbol),
        None => {
            let space = cx.scopes.add_namespace(name.symbol);
            declare_type(cx, name, Binding::Namespace(space));
            space
        }
    };
    let outer = cx.scopes.space.replace(space);
    check_all(cx, members);
    cx.scopes.space = outer;
}

/// The namespace or struct that names lead to, or `None` for the global one.
pub fn find_space(cx: &mut Context, qualifier: &[Name]) -> Checked<Option<SpaceId>> {
    let mut space = None;
    for (position, &name) in qualifier.iter().enumerate() {
        let binding = match space {
            _ if cx.ast[name.symbol].is_empty() => continue,
            Some(space) => cx.scopes.member(space, name.symbol, NameKind::Type),
            None if position == 0 => cx.scopes.find(name.symbol, NameKind::Type),
            None => cx.scopes.global(name.symbol, NameKind::Type),
        };
        space = Some(match binding {
            Some(Binding::Namespace(space)) => space,
            Some(Binding::Invalid(reported)) => return Err(reported),
            Some(Binding::Type(Specified { ty, .. })) => match cx.program.types.kind(ty) {
                TypeKind::Struct(id) | TypeKind::Interface(id) => cx.scopes.struct_spaces[id],
                _ => return cx.fail_at(name, message::type_without_members),
            },
            _ => return cx.fail_at(name, message::undeclared_space),
        });
    }
    Ok(space)
}

/// What `a::b::c` means, and its last name.
pub fn find_path(cx: &mut Context, path: List<Name>, kind: NameKind) -> Checked<(Option<Binding>, Name)> {
    let (&name, qualifier) = cx.ast[path].split_last().expect("a path has two names or more");
    let binding = match find_space(cx, qualifier)? {
        Some(space) => cx.scopes.member(space, name.symbol, kind),
        None => cx.scopes.global(name.symbol, kind),
    };
    Ok((binding, name))
}
