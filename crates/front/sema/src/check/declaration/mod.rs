//! Declarations: which kind goes where, and those that need no file of their own.

pub mod function;
pub mod record;
pub mod register;
pub mod uniform;
pub mod variable;

use hlslc_base::List;
use hlslc_syntax::ast::{self, Name};

use super::{Checker, effect, specifier};
use crate::builtins::modifier::Position;
use crate::names::{Binding, NameKind, Specified};
use crate::report::message;
use crate::types::Majority;

pub fn check_all(cx: &mut Checker, declarations: List<ast::DeclarationId>) {
    cx.ast[declarations].iter().for_each(|&id| check(cx, id, Position::Global));
}

pub fn check(cx: &mut Checker, id: ast::DeclarationId, position: Position) {
    match &cx.ast[id] {
        &ast::Declaration::Variables { attributes, specifier, variables } => {
            let specified = specifier::resolve(cx, specifier);
            if variables.is_empty() && !cx.ast[specifier].modifiers.is_empty() {
                cx.build.report.error(message::declares_nothing(cx.ast[specifier].location));
            }
            for declared in &cx.ast[variables] {
                let checked =
                    specified.and_then(|specified| variable::declare(cx, position, attributes, specified, declared));
                if let Err(reported) = checked {
                    cx.declare_invalid(declared.name, NameKind::Value, reported);
                }
            }
        }
        &ast::Declaration::Typedef { specifier, names } => typedefs(cx, specifier, names),
        &ast::Declaration::Function(function) => function::declare_and_define(cx, &cx.ast[function]),
        ast::Declaration::Buffer(declared) => uniform::declare_buffer(cx, declared),
        &ast::Declaration::Namespace { name, members } => namespace(cx, id, name, members),
        ast::Declaration::Technique(technique) => {
            if let Some(name) = technique.name {
                cx.object_if_taken(name, &[NameKind::Value, NameKind::Function, NameKind::Type]);
            }
            let technique = effect::technique(cx, technique);
            cx.build.program.effect.techniques.push(technique);
        }
        ast::Declaration::Group(group) => effect::group(cx, group),
        ast::Declaration::Error(_) => {}
    }
}

pub fn typedefs(cx: &mut Checker, specifier: ast::TypeId, names: List<ast::Variable>) {
    let element = specifier::resolve(cx, specifier);
    for declared in &cx.ast[names] {
        let specified = element.and_then(|element| {
            variable::modifiers(&mut cx.build, Position::Typedef, element.modifiers, declared.name)?;
            let ty = specifier::with_dimensions(cx, element.ty, declared.dimensions)?;
            // `/Zpr` becomes part of a typedef, as the pragma does.
            let is_row_major = cx.build.options.majority == Majority::Row && element.ty.is_matrix();
            let majority = element.majority.or(if is_row_major { Some(Majority::Row) } else { None });
            Ok(Specified { ty, majority, alias: Some(declared.name.symbol), ..element })
        });
        cx.declare_type(declared.name, specified.map_or_else(Binding::Invalid, Binding::Type));
    }
}

fn namespace(cx: &mut Checker, id: ast::DeclarationId, name: Name, members: List<ast::DeclarationId>) {
    let space = match cx.scopes.declared_here(name.symbol, NameKind::Type) {
        Some(Binding::Namespace(space)) => space,
        // As in fxc, a type keeps the name.
        Some(_) => cx.scopes.add_namespace(name.symbol),
        None => {
            let space = cx.scopes.add_namespace(name.symbol);
            cx.declare_type(name, Binding::Namespace(space));
            space
        }
    };
    let outer = cx.scopes.enter(Some(space));
    check_all(cx, members);
    cx.end_scope(|ast| ast.declaration_span(id));
    cx.scopes.enter(outer);
}
