//! The instances of function templates, up to their signatures.

use hlslc_syntax::ast::{self, Name, TypeOrValue};
use smallvec::SmallVec;

use super::deduce::Deduction;
use super::instance::STEPS_PER_TOKEN;
use super::{Subject, arguments, subject};
use crate::check::declaration::function;
use crate::check::{Checker, lookup};
use crate::names::{Binding, Callee, TemplateId, Within};
use crate::overload::intrinsic::concrete_type;
use crate::report::{Checked, message};
use crate::templates::{Argument, Arguments, Deferred, Template};
use crate::tree::FunctionId;
use crate::types::conversion::distance;
use crate::types::{TypeId, TypeKind};

/// What a template is tried on.
#[derive(Clone, Copy)]
pub struct Use<'u> {
    pub name: Name,
    pub written: &'u [TypeOrValue],
    /// Of the arguments of a call, or the parameters of a specialisation.
    pub types: &'u [TypeId],
    /// Of a specialisation.
    pub result: Option<TypeId>,
}

/// One function that a template offers for a use.
pub struct Offer {
    pub function: FunctionId,
    arguments: Arguments,
    has_body: bool,
}

/// Adds what a template offers, if anything. Of two declarations of one template the earlier counts, which comes later
/// in a list of overloads.
pub fn add_offer(cx: &mut Checker, offers: &mut Vec<Offer>, id: TemplateId, used: Use) {
    let Some(Some(new)) = cx.trial(|cx| offer(cx, id, used)) else { return };
    let program = &cx.build.program;
    let is_same = |other: &Offer| {
        other.function == new.function
            || !(other.has_body && new.has_body)
                && other.arguments == new.arguments
                && program.have_same_parameters(&program[other.function], &program[new.function])
    };
    offers.retain(|other| !is_same(other));
    offers.push(new);
}

fn offer(cx: &mut Checker, id: TemplateId, used: Use) -> Checked<Option<Offer>> {
    let pattern = cx.templates.all[id].declarations[0];
    let Some((Subject::Function(declared), ..)) = subject(cx.ast, pattern.head) else { return Ok(None) };
    let (written, name) = (&cx.ast[declared], used.name);
    let Some((parameters, rest)) = cx.ast[written.parameters].split_at_checked(used.types.len()) else {
        return Ok(None);
    };
    if rest.first().is_some_and(|it| it.variable.initializer.is_none()) {
        return Ok(None);
    }
    let given = arguments::given(cx, pattern.head, used.written, name)?;
    let (mut deduction, mut exact) = (Deduction::new(cx, pattern.head, given, name), SmallVec::<[usize; 8]>::new());
    deduction.takes_derived = used.result.is_none();
    arguments::under(cx, pattern, &[], name, |cx| {
        for (position, (parameter, &ty)) in parameters.iter().zip(used.types).enumerate() {
            let met = deduction.met;
            deduction.array(cx, parameter.specifier, parameter.variable.dimensions, Some(ty))?;
            if deduction.met > met {
                exact.push(position);
            }
        }
        used.result.map_or(Ok(()), |ty| deduction.array(cx, written.result, Default::default(), Some(ty)))
    })?;
    for found in deduction.found.iter_mut().flatten() {
        // As in DXC, a literal agrees only with other literals while a type is deduced.
        if let Argument::Type { ty, .. } = found
            && !ty.is_enum()
        {
            *ty = concrete_type(*ty);
        }
    }
    let arguments = arguments::complete(cx, &[pattern], &deduction.found, name)?;
    let function = instance(cx, (id, arguments.clone()), declared, name)?;
    let (program, types) = (&cx.build.program, cx.types());
    let fits = |&position: &usize| {
        let (from, to) = (used.types[position], program[program.written_parameters(&program[function])[position]].ty);
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Struct(derived), TypeKind::Struct(base)) => distance(types, derived, base).is_some(),
            (TypeKind::Object(from), TypeKind::Object(to)) => (from.kind, from.element) == (to.kind, to.element),
            _ => from == to || concrete_type(from) == to,
        }
    };
    Ok(if exact.iter().all(fits) {
        Some(Offer { function, arguments, has_body: written.body.is_some() })
    } else {
        None
    })
}

fn instance(
    cx: &mut Checker,
    key: (TemplateId, Arguments),
    declared: ast::FunctionId,
    name: Name,
) -> Checked<FunctionId> {
    if let Some(&Binding::Function(known)) = cx.templates.instances.get(&key) {
        return Ok(known);
    }
    let Template { owner, ref declarations, .. } = cx.templates.all[key.0];
    let pattern = declarations[0];
    let id = arguments::under(cx, pattern, &key.1, name, |cx| {
        let signature = function::signature(cx, &cx.ast[declared], owner)?;
        let id = function::add(cx, signature, &cx.ast[declared])?;
        let (context, home) = (cx.scopes.context(), pattern.context.space);
        cx.templates.deferred.insert(id, Deferred { declared, context, home, arguments: key.1.clone() });
        Ok(id)
    })?;
    cx.build.report.spend(STEPS_PER_TOKEN * pattern.head.tokens as usize, name.location)?;
    cx.templates.instances.insert(key, Binding::Function(id));
    Ok(id)
}

/// `template<> float f<float>(float x) { ... }`, or such a definition of a plain method of one instance.
pub fn specialize(cx: &mut Checker, head: ast::Template, declared: ast::FunctionId) -> Checked<()> {
    let (declared, outer) = (&cx.ast[declared], cx.scopes.space());
    if let Within::Space(space) = lookup::qualifier(cx, &cx.ast[declared.qualifier])? {
        cx.scopes.enter(space);
    }
    let id = specialized(cx, head, declared);
    if let Ok(id) = id {
        function::define(cx, id, declared);
    }
    cx.scopes.enter(outer);
    id.map(drop)
}

fn specialized(cx: &mut Checker, head: ast::Template, declared: &ast::Function) -> Checked<FunctionId> {
    let (name, signature) = (declared.name, function::signature(cx, declared, cx.scopes.current_struct())?);
    let Some(latest) = cx.scopes.own_overloads(cx.scopes.space(), name.symbol) else {
        return cx.fail_at(name, message::not_a_template);
    };
    let program = &cx.build.program;
    let types: Vec<_> = program.written_parameters(&signature).iter().map(|&it| program[it].ty).collect();
    let used = Use {
        name,
        written: &cx.ast[head.arguments.unwrap_or_default()],
        types: &types,
        result: Some(signature.return_type),
    };
    let (mut offers, mut functions) = (Vec::new(), Vec::new());
    for overload in cx.scopes.overloads.all(latest).collect::<Vec<_>>() {
        match overload.callee {
            Callee::Template(id) => add_offer(cx, &mut offers, id, used),
            Callee::Function(id) if head.arguments.is_none() && !declared.qualifier.is_empty() => functions.push(id),
            Callee::Function(_) => {}
        }
    }
    // Of several templates, the most specialised is meant.
    offers.sort_by_key(|offer| cx.templates.size(cx.types(), &offer.arguments));
    let program = &cx.build.program;
    let is_same = |&id: &FunctionId| {
        program[id].return_type == signature.return_type && program.have_same_parameters(&program[id], &signature)
    };
    let Some(id) = offers.iter().map(|offer| offer.function).chain(functions).find(is_same) else {
        return cx.fail_at(name, message::no_specialized_template);
    };
    cx.templates.deferred.remove(&id);
    function::redeclare(cx, id, signature, declared)
}
