//! The arguments of templates: as they are written, completed by defaults, and as the meanings of parameters.

use hlslc_syntax::ast::{self, Name, TemplateParameterKind, TypeOrValue};
use smallvec::SmallVec;

use crate::check::{Checker, expression, lookup, specifier};
use crate::constant;
use crate::describe;
use crate::names::{Binding, Family, NameKind, SpaceKind, Specified, TemplateId};
use crate::report::{Checked, message};
use crate::templates::{Argument, Arguments, Pattern};
use crate::types::{Numeric, Shape, TypeId, TypeKind};

/// An argument for each parameter, or none yet.
pub type Given = SmallVec<[Option<Argument>; 4]>;

/// Checks an argument where it is written. A value does not have its parameter's type yet.
pub fn written(cx: &mut Checker, kind: TemplateParameterKind, argument: TypeOrValue) -> Checked<Argument> {
    let location = match argument {
        TypeOrValue::Type(id) => cx.ast[id].location,
        TypeOrValue::Value(id) => cx.ast[id].location,
    };
    match (kind, argument) {
        (TemplateParameterKind::Type, TypeOrValue::Type(id)) => {
            let Specified { ty, modifiers, .. } = specifier::resolve_lazily(cx, id)?;
            Ok(Argument::Type { ty, qualifiers: modifiers & Argument::QUALIFIERS })
        }
        (TemplateParameterKind::Template, TypeOrValue::Type(id)) => match family(cx, id)? {
            Some(family) => Ok(Argument::Template(family)),
            None => cx.fail(message::wrong_template_argument(location, "a template")),
        },
        (TemplateParameterKind::Value(_), _) => {
            let value = expression::of_argument(cx, argument)?;
            let ty = cx.build.ty(value);
            match (cx.build.integer_value(value), ty.numeric()) {
                (Some(number), Some(numeric)) if !numeric.scalar.is_float() => Ok(Argument::Value(number, ty)),
                _ => cx.fail(message::wrong_template_argument(location, "an integer constant")),
            }
        }
        (_, TypeOrValue::Value(_)) => cx.fail(message::wrong_template_argument(location, "a type")),
    }
}

/// The template that a type without arguments names.
fn family(cx: &mut Checker, id: ast::TypeId) -> Checked<Option<Family>> {
    if let ast::TypeKind::Object { object, element: None, .. } = cx.ast[id].kind {
        return Ok(Some(Family::Object(object)));
    }
    Ok(lookup::of_type(cx, id, NameKind::Type)?.and_then(|(found, _)| family_of(cx, found?.binding)))
}

/// Inside an instance, the name of its template means either.
pub fn family_of(cx: &Checker, binding: Binding) -> Option<Family> {
    match binding {
        Binding::Template(family) => Some(family),
        Binding::Type(Specified { ty, alias: None, .. }) => {
            let TypeKind::Struct(id) = cx.types().kind(ty) else { return None };
            Some(Family::Declared(cx.templates.origins.get(&id)?.template))
        }
        _ => None,
    }
}

/// The first arguments for a head.
pub fn given(cx: &mut Checker, head: ast::Template, all: &[TypeOrValue], name: Name) -> Checked<Given> {
    let parameters = &cx.ast[head.parameters];
    cx.forbid_at(all.len() > parameters.len(), name, message::too_many_template_arguments)?;
    let argument = |(at, parameter): (usize, &ast::TemplateParameter)| {
        all.get(at).map(|&argument| written(cx, parameter.kind, argument)).transpose()
    };
    parameters.iter().enumerate().map(argument).collect()
}

/// All the arguments of a template, from those that are written.
pub fn of_template(cx: &mut Checker, id: TemplateId, all: &[TypeOrValue], name: Name) -> Checked<Arguments> {
    let declarations = cx.templates.all[id].declarations.clone();
    let given = given(cx, declarations[0].head, all, name)?;
    complete(cx, &declarations, &given, name)
}

/// Fills in the defaults, and gives values the types of their parameters.
pub fn complete(
    cx: &mut Checker,
    declarations: &[Pattern],
    given: &[Option<Argument>],
    name: Name,
) -> Checked<Arguments> {
    let (ast, first, mut all) = (cx.ast, declarations[0], Arguments::new());
    cx.build.report.spend(declarations.len() + given.len(), name.location)?;
    for (at, (parameter, &given)) in ast[first.head.parameters].iter().zip(given).enumerate() {
        let default = |pattern: &Pattern| Some((*pattern, ast[pattern.head.parameters][at].default?));
        let argument = match (given, declarations.iter().find_map(default)) {
            (Some(argument), _) => argument,
            (None, Some((pattern, default))) => {
                under(cx, pattern, &all, name, |cx| written(cx, parameter.kind, default))?
            }
            (None, None) => {
                return cx.fail(message::missing_template_argument(name.location, &ast[name.symbol], at + 1));
            }
        };
        all.push(match (parameter.kind, argument) {
            (TemplateParameterKind::Type, Argument::Type { .. })
            | (TemplateParameterKind::Template, Argument::Template(_)) => argument,
            (TemplateParameterKind::Value(written), Argument::Value(number, _)) => {
                let ty = match ast[written].kind {
                    ast::TypeKind::Numeric(..) => specifier::resolve(cx, written)?.ty,
                    _ => under(cx, first, &all, name, |cx| specifier::resolve(cx, written))?.ty,
                };
                match ty.numeric() {
                    Some(Numeric { scalar, shape: Shape::Scalar }) if !scalar.is_float() => Argument::Value(
                        constant::integer(constant::from_integer(number.into(), scalar), scalar) as i64,
                        ty,
                    ),
                    _ => return cx.fail(message::invalid_value_parameter(ast[written].location)),
                }
            }
            _ => return cx.fail(message::wrong_template_argument(name.location, "of another kind")),
        });
    }
    Ok(all)
}

/// Checks something where a pattern is written, while its first parameters mean these arguments.
pub fn under<'a, T>(
    cx: &mut Checker<'a>,
    pattern: Pattern,
    arguments: &[Argument],
    used: Name,
    check: impl FnOnce(&mut Checker<'a>) -> Checked<T>,
) -> Checked<T> {
    cx.build.report.spend(pattern.head.tokens as usize, used.location)?;
    cx.in_context(pattern.context, used.location, |cx| {
        open(cx, pattern.head, arguments);
        check(cx)
    })
}

/// Enters a new space, in which the first parameters of a head mean these arguments.
pub fn open(cx: &mut Checker, head: ast::Template, arguments: &[Argument]) {
    let space = cx.scopes.add_space(SpaceKind::Arguments, None);
    cx.scopes.enter(Some(space));
    for (&ast::TemplateParameter { name, .. }, &argument) in cx.ast[head.parameters].iter().zip(arguments) {
        let (kind, binding) = match argument {
            Argument::Type { ty, qualifiers } => {
                (NameKind::Type, Binding::Type(Specified { modifiers: qualifiers, ..Specified::plain(ty) }))
            }
            Argument::Value(number, ty) => {
                (NameKind::Value, Binding::Constant(cx.build.integer(number, ty, name.location)))
            }
            Argument::Template(family) => (NameKind::Type, Binding::Template(family)),
        };
        cx.declare(name, kind, binding);
    }
}

/// `<float, 3>`, cut short if it is long.
pub fn spelling(cx: &Checker, arguments: &[Argument]) -> String {
    const LONGEST: usize = 120;
    let spell = |argument: &Argument| match *argument {
        Argument::Type { ty, qualifiers } => {
            qualifiers.iter().flat_map(|it| [it.spelling(), " "]).collect::<String>() + &cx.build.spell(ty)
        }
        Argument::Value(number, _) => number.to_string(),
        Argument::Template(Family::Declared(id)) => cx.ast[cx.templates.all[id].name.symbol].to_owned(),
        Argument::Template(Family::Object(object)) => object.to_string(),
    };
    let list = arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
    format!("<{}>", if list.len() > LONGEST { "..." } else { &list })
}

/// The same as DXIL has it.
pub fn cxx_spelling(cx: &Checker, arguments: &[Argument]) -> String {
    let spell = |argument: &Argument| match *argument {
        Argument::Type { ty, .. } => describe::cxx_name(cx.types(), &cx.ast.names, ty),
        Argument::Value(number, TypeId::BOOL) => (number != 0).to_string(),
        _ => spelling(cx, std::slice::from_ref(argument)).trim_matches(['<', '>']).to_owned(),
    };
    describe::cxx_arguments(&arguments.iter().map(spell).collect::<Vec<_>>())
}
