//! The instances of templates of structs, aliases and variables.

use hlslc_base::Location;
use hlslc_syntax::ast::{self, Name, TypeOrValue};

use super::{Subject, arguments, bodies, deduce, is_definition, subject};
use crate::builtins::modifier::Position;
use crate::check::declaration::{self, record, variable};
use crate::check::{Checker, specifier};
use crate::names::{Binding, Family, NameKind, Specified, TemplateId};
use crate::report::{Checked, message};
use crate::templates::{Argument, Arguments, Origin, Pattern};
use crate::tree::Modifiers;
use crate::types::{Struct, StructId, TypeId, TypeKind, Types};

/// The fuel for each token that becomes a part of the program.
pub const STEPS_PER_TOKEN: usize = 16;

/// What `name<written>` means. A struct has no members until it is [completed](complete).
pub fn of(cx: &mut Checker, family: Family, written: &[TypeOrValue], name: Name) -> Checked<Binding> {
    let id = match family {
        Family::Declared(id) => id,
        Family::Object(object) => return specifier::object_instance(cx, object, written, name).map(Binding::Type),
    };
    let key = (id, arguments::of_template(cx, id, written, name)?);
    if let Some(&known) = cx.templates.instances.get(&key) {
        return Ok(known);
    }
    let first = cx.templates.all[id].declarations[0];
    let binding = match subject(cx.ast, first.head) {
        Some((Subject::Record(declared), ..)) => new_struct(cx, id, declared, &key.1, name)?,
        Some((Subject::Alias(element, alias), ..)) => {
            let aliased = |cx: &mut Checker| {
                let element = specifier::resolve_lazily(cx, element)?;
                declaration::aliased(cx, element, alias)
            };
            Binding::Type(arguments::under(cx, first, &key.1, name, aliased)?)
        }
        _ => new_variable(cx, &key, name)?,
    };
    cx.templates.instances.insert(key, binding);
    Ok(binding)
}

pub fn is_begun(cx: &Checker, key: &(TemplateId, Arguments)) -> bool {
    match cx.templates.instances.get(key) {
        Some(Binding::Type(specified)) => {
            matches!(cx.types().kind(specified.ty), TypeKind::Struct(id) if cx.templates.origins[&id].is_begun)
        }
        known => known.is_some(),
    }
}

fn new_struct(
    cx: &mut Checker,
    template: TemplateId,
    declared: &ast::Record,
    all: &Arguments,
    name: Name,
) -> Checked<Binding> {
    const STEPS: usize = 512;
    cx.build.report.spend(STEPS, name.location)?;
    let (home, owner) = (cx.templates.all[template].declarations[0].context.space, cx.templates.all[template].owner);
    let outer = cx.scopes.enter(home);
    let id = record::add(cx, declared);
    cx.scopes.enter(outer);
    let (size, suffix) = (cx.templates.size(cx.types(), all), arguments::spelling(cx, all));
    cx.templates.origins.insert(id, Origin { template, arguments: all.clone(), size, is_begun: false });
    let cxx_suffix = if cx.language().has_dxil_buffers { arguments::cxx_spelling(cx, all) } else { String::new() };
    let added = &mut cx.build.program.types.structs[id];
    (added.outer, added.suffix, added.cxx_suffix) = (owner, suffix, cxx_suffix);
    Ok(Binding::Type(Specified::plain(added.ty)))
}

fn new_variable(cx: &mut Checker, key: &(TemplateId, Arguments), name: Name) -> Checked<Binding> {
    let chosen = choose(cx, key, name)?;
    let declaration = chosen.as_ref().map(|(pattern, _)| cx.ast[pattern.head.declaration]);
    let (Some((pattern, all)), Some(ast::Declaration::Variables { attributes, specifier, variables })) =
        (chosen, declaration)
    else {
        return cx.fail_at(name, message::not_a_template);
    };
    let Some(declared) = cx.ast[variables].first() else { return cx.fail_at(name, message::not_a_template) };
    instantiate(cx, pattern, &all, name, |cx| {
        let mut specified = specifier::resolve(cx, specifier)?;
        specified.modifiers |= Modifiers::STATIC;
        let unqualified = ast::Variable { qualifier: ast::Path::EMPTY, ..*declared };
        variable::declare(cx, Position::Global, attributes, specified, &unqualified)?;
        let binding = cx.scopes.declared_here(name.symbol, NameKind::Value);
        binding.map_or_else(|| cx.fail_at(name, message::undeclared), Ok)
    })
}

/// Checks the whole of a pattern. Its errors are real, whatever has led here.
fn instantiate<'a, T>(
    cx: &mut Checker<'a>,
    pattern: Pattern,
    all: &Arguments,
    used: Name,
    check: impl FnOnce(&mut Checker<'a>) -> Checked<T>,
) -> Checked<T> {
    cx.build.report.spend(STEPS_PER_TOKEN * pattern.head.tokens as usize, used.location)?;
    cx.in_instance(used.location, |cx| arguments::under(cx, pattern, all, used, check))
}

/// Gives a struct its members, if it is an instance that has none yet and its template is defined.
#[inline]
pub fn complete(cx: &mut Checker, ty: TypeId, at: Location) -> Checked<()> {
    match cx.types().kind(ty) {
        TypeKind::Struct(id) if !cx.types().structs[id].is_complete => complete_struct(cx, id, at),
        _ => Ok(()),
    }
}

fn complete_struct(cx: &mut Checker, id: StructId, at: Location) -> Checked<()> {
    if cx.types().structs[id].is_unbuilt {
        return Err(cx.build.report.shelve());
    }
    let origin = match cx.templates.origins.get(&id) {
        Some(origin) if origin.is_begun => return Ok(()),
        Some(origin) => origin,
        None => return complete_member(cx, id, at),
    };
    let key = (origin.template, origin.arguments.clone());
    let name = Name { location: at, ..cx.templates.all[key.0].name };
    let Some((pattern, all)) = choose(cx, &key, name)? else { return Ok(()) };
    let Some((Subject::Record(declared), ..)) = subject(cx.ast, pattern.head) else {
        return cx.fail_at(name, message::not_a_template);
    };
    cx.templates.origins.entry(id).and_modify(|origin| origin.is_begun = true);
    instantiate(cx, pattern, &all, name, |cx| {
        cx.declare(name, NameKind::Type, Binding::Type(Specified::plain(cx.types().structs[id].ty)));
        record::fill(cx, id, declared).map(drop)
    })
}

/// Gives a struct that a template only declares the members of its definition outside that.
fn complete_member(cx: &mut Checker, id: StructId, at: Location) -> Checked<()> {
    let Struct { name: Some(symbol), outer: Some(outer), .. } = cx.types().structs[id] else { return Ok(()) };
    let (name, home) = (Name { symbol, location: at }, cx.scopes.space_of(outer));
    // Its definition has begun if it lies in another space by now.
    if cx.scopes.spaces.all[cx.scopes.space_of(id)].parent != Some(home) {
        return Ok(());
    }
    let fits = |_: &mut Checker, subject: Subject| if let Subject::Record(it) = subject { Some(*it) } else { None };
    let Some((context, _, declared)) = bodies::definition(cx, name, Some(home), &[], fits)? else { return Ok(()) };
    cx.in_instance(at, |cx| cx.in_context(context, at, |cx| record::fill(cx, id, &declared).map(drop)))
}

/// The definition that fits some arguments best, and the arguments for its own head.
fn choose(cx: &mut Checker, key: &(TemplateId, Arguments), name: Name) -> Checked<Option<(Pattern, Arguments)>> {
    if let Some(&pattern) = cx.templates.full_specializations.get(key) {
        return Ok(Some((pattern, Arguments::new())));
    }
    let (mut matches, mut patterns) = (Vec::new(), cx.templates.all[key.0].partial_specializations.clone());
    if cx.templates.all[key.0].owner.is_some() {
        patterns.extend(bodies::specializations(cx, name, cx.templates.all[key.0].declarations[0].context.space));
    }
    for pattern in patterns {
        cx.build.report.trial_error = None;
        match cx.trial(|cx| match_partial(cx, pattern, key, name)) {
            Some(Some(all)) => matches.push((cx.templates.size(cx.types(), &all), pattern, all)),
            None if cx.build.report.has_shelved_trial() => return Err(cx.build.report.shelve()),
            _ => {}
        }
    }
    // A trial may have ended at a limit.
    cx.build.report.spend(1, name.location)?;
    matches.sort_by_key(|it| std::cmp::Reverse(it.0));
    match matches.pop() {
        Some((size, ..)) if matches.last().is_some_and(|it| it.0 == size) => {
            cx.fail_at(name, message::ambiguous_specialization)
        }
        Some((_, pattern, all)) => Ok(Some((pattern, all))),
        None => {
            let primary = cx.templates.all[key.0].declarations.iter().find(|it| is_definition(cx.ast, it.head));
            let primary = match primary {
                Some(&pattern) => Some(pattern),
                None => defined_outside(cx, key, name)?,
            };
            Ok(primary.map(|pattern| (pattern, key.1.clone())))
        }
    }
}

/// The definition of a member template that its own template only declares.
fn defined_outside(cx: &mut Checker, key: &(TemplateId, Arguments), name: Name) -> Checked<Option<Pattern>> {
    let home = cx.templates.all[key.0].declarations[0].context.space;
    let fits = |_: &mut Checker, subject: Subject| if let Subject::Record(_) = subject { Some(()) } else { None };
    let found = bodies::definition(cx, name, home, &key.1, fits)?;
    Ok(found
        .map(|(context, head, ())| Pattern { head: ast::Template { parameters: Default::default(), ..head }, context }))
}

fn match_partial(
    cx: &mut Checker,
    pattern: Pattern,
    key: &(TemplateId, Arguments),
    name: Name,
) -> Checked<Option<Arguments>> {
    let written = &cx.ast[pattern.head.arguments.unwrap_or_default()];
    let given =
        arguments::under(cx, pattern, &[], name, |cx| deduce::from_list(cx, pattern.head, written, &key.1, name))?;
    if given.contains(&None) {
        return Ok(None);
    }
    let all = arguments::complete(cx, &[pattern], &given, name)?;
    let gives = arguments::under(cx, pattern, &all, name, |cx| arguments::of_template(cx, key.0, written, name))?;
    Ok(if gives.iter().zip(&key.1).all(|(&a, &b)| are_alike(cx.types(), a, b)) { Some(all) } else { None })
}

/// A deduced element has no `unorm` or `row_major`, so those do not count.
fn are_alike(types: &Types, first: Argument, second: Argument) -> bool {
    let object = |argument| match argument {
        Argument::Type { ty, qualifiers } => types.object(ty).map(|it| (it.kind, it.element, it.number, qualifiers)),
        _ => None,
    };
    first == second || object(first).is_some_and(|found| object(second) == Some(found))
}
