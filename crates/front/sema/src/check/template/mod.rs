//! Templates: this file records their declarations.

pub mod arguments;
mod bodies;
mod deduce;
pub mod function;
pub mod instance;

use hlslc_syntax::ast::{self, Ast, Name};
use smallvec::smallvec;

pub use self::bodies::check_requested;
use super::declaration::{self, function as plain};
use super::{Checker, lookup};
use crate::builtins::modifier::Position;
use crate::names::{Binding, Callee, Family, NameKind, TemplateId, Within};
use crate::report::{Checked, message};
use crate::templates::{Pattern, Template};

/// What a template declares.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Function(ast::FunctionId),
    Record(&'a ast::Record),
    Alias(ast::TypeId, &'a ast::Variable),
    Variable(&'a ast::Variable),
}

/// The subject under one head or several, with its name and qualifier.
fn subject(ast: &Ast, mut head: ast::Template) -> Option<(Subject<'_>, Name, ast::Path)> {
    while let ast::Declaration::Template(inner) = ast[head.declaration] {
        head = inner;
    }
    Some(match ast[head.declaration] {
        ast::Declaration::Function(id) => (Subject::Function(id), ast[id].name, ast[id].qualifier),
        ast::Declaration::Typedef { specifier, names } => {
            let [alias] = &ast[names] else { return None };
            (Subject::Alias(specifier, alias), alias.name, alias.qualifier)
        }
        ast::Declaration::Variables { specifier, variables, .. } => match (ast[specifier].kind, &ast[variables]) {
            (ast::TypeKind::Record(id), []) => (Subject::Record(&ast[id]), ast[id].name?, ast[id].qualifier),
            (_, [variable]) => (Subject::Variable(variable), variable.name, variable.qualifier),
            _ => return None,
        },
        _ => return None,
    })
}

pub fn declare(cx: &mut Checker, id: ast::DeclarationId, mut head: ast::Template) -> Checked<()> {
    let Some((subject, name, qualifier)) = subject(cx.ast, head) else {
        return cx.fail(message::invalid_template(cx.ast.declaration_span(id).first));
    };
    let outermost = head;
    // An empty head before another belongs to a struct in the qualifier.
    while let (true, ast::Declaration::Template(inner)) = (head.parameters.is_empty(), cx.ast[head.declaration]) {
        head = inner;
    }
    check_parameters(cx, head)?;
    match subject {
        Subject::Function(declared) if head.parameters.is_empty() => function::specialize(cx, head, declared),
        Subject::Function(_) if head.arguments.is_some() => cx.fail_at(name, message::partial_function),
        Subject::Function(declared) => {
            if qualifier.is_empty() {
                declare_function(cx, head, name);
            }
            if cx.ast[declared].body.is_some() && cx.scopes.current_struct().is_none() {
                add_definition(cx, outermost, name);
            }
            Ok(())
        }
        Subject::Variable(_) if !qualifier.is_empty() && head.arguments.is_none() => {
            match head.parameters.is_empty() {
                true => declaration::check(cx, head.declaration, Position::Global),
                false => add_definition(cx, head, name),
            }
            Ok(())
        }
        _ if is_member_of_any_instance(cx.ast, outermost, qualifier) => {
            add_definition(cx, head, name);
            Ok(())
        }
        _ => {
            let outer = cx.scopes.space();
            if let Within::Space(space) = lookup::qualifier(cx, &cx.ast[qualifier])? {
                cx.scopes.enter(space);
            }
            let declared = declare_family(cx, head, subject, name);
            cx.scopes.enter(outer);
            declared
        }
    }
}

/// Whether the first head belongs to the qualifier, and has parameters.
fn is_member_of_any_instance(ast: &Ast, head: ast::Template, qualifier: ast::Path) -> bool {
    !head.parameters.is_empty() && ast[qualifier].iter().any(|segment| segment.arguments.is_some())
}

fn check_parameters(cx: &mut Checker, head: ast::Template) -> Checked<()> {
    for parameter in &cx.ast[head.parameters] {
        if let ast::TemplateParameterKind::Value(ty) = parameter.kind
            && let ast::TypeKind::Numeric(scalar, shape) = cx.ast[ty].kind
        {
            let is_invalid = scalar.is_float() || shape != ast::Shape::Scalar;
            cx.forbid(is_invalid, cx.ast[ty].location, message::invalid_value_parameter)?;
        }
    }
    Ok(())
}

fn add_definition(cx: &mut Checker, head: ast::Template, name: Name) {
    let pattern = Pattern { head, context: cx.scopes.context() };
    cx.templates.definitions.entry(name.symbol).or_default().push(pattern);
}

fn add_template(cx: &mut Checker, name: Name) -> TemplateId {
    let owner = cx.scopes.current_struct();
    cx.templates.all.push(Template { name, owner, declarations: smallvec![], partial_specializations: Vec::new() })
}

fn declare_function(cx: &mut Checker, head: ast::Template, name: Name) {
    let id = add_template(cx, name);
    plain::add_overload(cx, name, Callee::Template(id));
    let pattern = Pattern { head, context: cx.scopes.context() };
    cx.templates.all[id].declarations.push(pattern);
}

fn is_definition(ast: &Ast, head: ast::Template) -> bool {
    !matches!(subject(ast, head), Some((Subject::Record(ast::Record { members: None, .. }), ..)))
}

/// A template of structs, aliases or variables, or a specialisation of one.
fn declare_family(cx: &mut Checker, head: ast::Template, subject: Subject, name: Name) -> Checked<()> {
    let earlier = match head.arguments {
        Some(_) => cx.scopes.find(name.symbol, NameKind::Type).map(|definition| definition.binding),
        None => cx.scopes.declared_here(name.symbol, NameKind::Type),
    };
    let id = match (earlier, head.arguments) {
        (Some(Binding::Template(Family::Declared(id))), _) => id,
        (_, Some(_)) => return cx.fail_at(name, message::not_a_template),
        (_, None) => {
            let id = add_template(cx, name);
            cx.declare_type(name, Binding::Template(Family::Declared(id)));
            id
        }
    };
    let (pattern, defines) = (Pattern { head, context: cx.scopes.context() }, is_definition(cx.ast, head));
    match head.arguments {
        None => {
            let earlier = &cx.templates.all[id].declarations;
            let is_repeated = defines && earlier.iter().any(|it| is_definition(cx.ast, it.head));
            let differs = earlier.first().is_some_and(|it| it.head.parameters.len() != head.parameters.len());
            cx.build.report.spend(earlier.len(), name.location)?;
            cx.forbid_at(is_repeated || differs, name, message::redefinition)?;
            cx.templates.all[id].declarations.push(pattern);
        }
        Some(_) if matches!(subject, Subject::Alias(..)) => return cx.fail_at(name, message::not_a_template),
        Some(_) if !defines => {}
        Some(written) if head.parameters.is_empty() => {
            let key = (id, arguments::of_template(cx, id, &cx.ast[written], name)?);
            cx.forbid_at(instance::is_begun(cx, &key), name, message::late_specialization)?;
            let is_repeated = cx.templates.full_specializations.insert(key, pattern).is_some();
            cx.forbid_at(is_repeated, name, message::redefinition)?;
        }
        Some(_) => cx.templates.all[id].partial_specializations.push(pattern),
    }
    Ok(())
}
