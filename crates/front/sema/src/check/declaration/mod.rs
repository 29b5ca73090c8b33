//! Declarations: which kind goes where, and those that need no file of their own.

mod bit_field;
pub mod enumeration;
pub mod function;
pub mod record;
pub mod register;
mod subobject;
pub mod uniform;
mod using;
pub mod variable;

use hlslc_base::List;
use hlslc_syntax::ast::{self, Name};

use super::{Checker, effect, expression, specifier, template};
use crate::builtins::modifier::Position;
use crate::names::{Binding, NameKind, SpaceKind, Specified};
use crate::report::{Checked, message};
use crate::tree::ExpressionKind;
use crate::types::Majority;
use crate::types::TypeKind;

pub fn check_all(cx: &mut Checker, declarations: List<ast::DeclarationId>) {
    cx.ast[declarations].iter().for_each(|&id| check(cx, id, Position::Global));
}

pub fn check(cx: &mut Checker, id: ast::DeclarationId, position: Position) {
    match &cx.ast[id] {
        &ast::Declaration::Variables { attributes, specifier, variables } => {
            let specified = specifier::resolve(cx, specifier);
            if variables.is_empty() && !cx.ast[specifier].modifiers.is_empty() && !cx.language().has_cxx_grammar {
                cx.build.report.error(message::declares_nothing(cx.ast[specifier].location));
            }
            for declared in &cx.ast[variables] {
                let checked =
                    specified.and_then(|specified| variable::declare(cx, position, attributes, specified, declared));
                if let Err(reported) = checked {
                    if position != Position::Global || moves_others(cx, specifier, attributes, declared) {
                        cx.build.note_failure(reported, declared.name.location);
                    }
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
        &ast::Declaration::Template(head) => _ = template::declare(cx, id, head),
        &ast::Declaration::Using(path) => _ = using::declaration(cx, path),
        &ast::Declaration::UsingNamespace(path) => _ = using::directive(cx, path),
        &ast::Declaration::StaticAssert { condition, message } => _ = static_assert(cx, condition, message),
        ast::Declaration::Ignored | ast::Declaration::Error(_) => {}
    }
}

/// Whether leaving a global out changes the offsets or the bindings of others.
fn moves_others(cx: &Checker, specifier: ast::TypeId, attributes: ast::Attributes, declared: &ast::Variable) -> bool {
    let is_private = cx.ast[specifier].modifiers.intersects(ast::Modifiers::STATIC | ast::Modifiers::GROUPSHARED);
    !is_private && (cx.buffers.is_in_declared() || attributes.is_empty() && declared.bindings.registers.is_empty())
}

fn typedefs(cx: &mut Checker, specifier: ast::TypeId, names: List<ast::Variable>) {
    let element = specifier::resolve_lazily(cx, specifier);
    for declared in &cx.ast[names] {
        let specified = element.and_then(|element| aliased(cx, element, declared));
        cx.declare_type(declared.name, specified.map_or_else(Binding::Invalid, Binding::Type));
    }
}

/// What the name of a typedef stands for.
pub fn aliased(cx: &mut Checker, element: Specified, declared: &ast::Variable) -> Checked<Specified> {
    variable::modifiers(&mut cx.build, Position::Typedef, element.modifiers, declared.name)?;
    let ty = specifier::with_dimensions(cx, element.ty, declared.dimensions)?;
    if let TypeKind::Struct(id) = cx.types().kind(ty) {
        cx.build.program.types.structs[id].alias.get_or_insert(declared.name.symbol);
    }
    // `/Zpr` becomes part of a typedef, as the pragma does.
    let is_row_major = cx.build.options.majority == Majority::Row && element.ty.is_matrix();
    let majority = element.majority.or(if is_row_major { Some(Majority::Row) } else { None });
    Ok(Specified { ty, majority, alias: Some(declared.name.symbol), ..element })
}

fn static_assert(cx: &mut Checker, condition: ast::ExpressionId, text: Option<ast::ExpressionId>) -> Checked<()> {
    let location = cx.ast[condition].location;
    let text = text.map(|text| expression::check(cx, text)).transpose()?.map(|text| cx.build.program[text].kind);
    let text = if let Some(ExpressionKind::String(text)) = text { &cx.ast[text] } else { "" };
    match expression::integer(cx, condition)? {
        Some(0) => cx.fail(message::assertion_failed(location, text)),
        Some(_) => Ok(()),
        None => cx.fail(message::constant_expected(location, "the condition of '_Static_assert'")),
    }
}

fn namespace(cx: &mut Checker, id: ast::DeclarationId, name: Name, members: List<ast::DeclarationId>) {
    let space = match cx.scopes.declared_here(name.symbol, NameKind::Type) {
        Some(Binding::Namespace(space)) => space,
        // As in fxc, a type keeps the name.
        Some(_) => cx.scopes.add_space(SpaceKind::Namespace, Some(name.symbol)),
        None => {
            let space = cx.scopes.add_space(SpaceKind::Namespace, Some(name.symbol));
            cx.declare_type(name, Binding::Namespace(space));
            space
        }
    };
    let outer = cx.scopes.enter(Some(space));
    check_all(cx, members);
    cx.end_scope(|ast| ast.declaration_span(id));
    cx.scopes.enter(outer);
}
