//! The bodies of the instances that are called. As in C++, they are checked at the end of the file, so that one never
//! waits on the stack for another and a definition may follow a use.

use hlslc_base::limits::INSTANCE_CHAIN;
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::instance::STEPS_PER_TOKEN;
use super::{Subject, arguments, deduce, subject};
use crate::check::declaration::{function, variable};
use crate::check::{Checker, lookup, specifier};
use crate::names::{Context, SpaceId, SpaceKind, Within};
use crate::report::{Checked, message};
use crate::templates::{Argument, Arguments, Deferred, Pattern, Request};
use crate::tree::{Function, FunctionId};
use crate::types::StructId;

pub fn check_requested(cx: &mut Checker) {
    loop {
        if let Some((id, deferred, request)) = cx.templates.requested.pop_front() {
            let statics = cx.build.program.statics.len();
            cx.templates.current = Some(request);
            cx.build.report.instance_uses = vec![request.root, request.at];
            cx.build.report.instance_uses.dedup();
            body(cx, id, &deferred, request).ok();
            let all = &mut cx.build.program.statics;
            if all.len() > statics {
                let first = all.iter().rposition(|&it| Some(it) == request.last_static).map_or(0, |at| at + 1);
                let (added, moved) = (all.len() - statics, all.len() - first);
                all[first..].rotate_right(added);
                cx.build.report.spend(moved / STEPS_PER_TOKEN, request.at).ok();
            }
        } else if let Some((owner, name)) = cx.templates.static_members.pop() {
            cx.build.report.instance_uses.clear();
            static_member(cx, owner, name).ok();
        } else {
            return cx.build.report.instance_uses.clear();
        }
    }
}

fn body(cx: &mut Checker, id: FunctionId, deferred: &Deferred, request: Request) -> Checked<()> {
    let declared = &cx.ast[deferred.declared];
    if request.depth > INSTANCE_CHAIN {
        return Err(cx.build.report.give_up(message::instance_limit(request.at, INSTANCE_CHAIN)));
    } else if cx.build.program[id].body.is_some() {
        return Ok(());
    }
    // One instance of a struct may have its own definition of a method template.
    let may_be_outside =
        declared.body.is_none() || cx.build.program[id].owner.is_some() && !deferred.arguments.is_empty();
    let fits = |cx: &mut Checker, subject: Subject| signature_like(cx, subject, id);
    let outside =
        if may_be_outside { definition(cx, declared.name, deferred.home, &deferred.arguments, fits)? } else { None };
    let (context, declared, signature) = match outside {
        Some((context, _, (declared, signature))) => (context, &cx.ast[declared], Some(signature)),
        None => (deferred.context, declared, None),
    };
    cx.in_context(context, request.at, |cx| {
        signature.map(|signature| function::redeclare(cx, id, signature, declared)).transpose()?;
        function::define(cx, id, declared);
        Ok(())
    })
}

/// A subject's signature, if it is that of a function.
fn signature_like(cx: &mut Checker, subject: Subject, id: FunctionId) -> Option<(ast::FunctionId, Function)> {
    let Subject::Function(declared) = subject else { return None };
    let signature = function::signature(cx, &cx.ast[declared], cx.build.program[id].owner).ok()?;
    let program = &cx.build.program;
    let is_same =
        signature.return_type == program[id].return_type && program.have_same_parameters(&signature, &program[id]);
    if is_same { Some((declared, signature)) } else { None }
}

fn static_member(cx: &mut Checker, owner: StructId, name: Name) -> Checked<()> {
    let fits = |_: &mut Checker, subject: Subject| {
        if let Subject::Variable(declared) = subject { Some(*declared) } else { None }
    };
    let Some((context, head, declared)) = definition(cx, name, Some(cx.scopes.space_of(owner)), &[], fits)? else {
        return Ok(());
    };
    let ast::Declaration::Variables { specifier, .. } = cx.ast[head.declaration] else { return Ok(()) };
    cx.in_context(context, name.location, |cx| {
        let specified = specifier::resolve(cx, specifier)?;
        variable::define_static_member(cx, specified, &declared)
    })
}

/// Finds the definition of a member of `home` that has these arguments of its own. It gives the context in which to check
/// that, its head, and what `fits` makes of it.
pub fn definition<T>(
    cx: &mut Checker,
    name: Name,
    home: Option<SpaceId>,
    own: &[Argument],
    fits: impl Fn(&mut Checker, Subject) -> Option<T>,
) -> Checked<Option<(Context, ast::Template, T)>> {
    let mut best: Option<(u32, Context, ast::Template, T)> = None;
    for pattern in cx.templates.definitions.get(&name.symbol).cloned().unwrap_or_default() {
        let Some((subject, _, qualifier)) = subject(cx.ast, pattern.head) else { continue };
        let tried = cx.trial(|cx| {
            arguments::under(cx, pattern, &[], name, |cx| {
                let Some(size) = open_heads(cx, pattern, &cx.ast[qualifier], (home, own), name)? else {
                    return Ok(None);
                };
                Ok(fits(cx, subject).map(|found| (size, cx.scopes.context(), pattern.head, found)))
            })
        });
        if let Some(Some(found)) = tried
            && best.as_ref().is_none_or(|best| found.0 < best.0)
        {
            best = Some(found);
        }
    }
    let tokens = best.as_ref().map_or(0, |best| best.2.tokens as usize);
    cx.build.report.spend(STEPS_PER_TOKEN * tokens, name.location)?;
    Ok(best.map(|(_, context, head, found)| (context, head, found)))
}

/// The partial specialisations of a member template of `home` that stand outside the template of that.
pub fn specializations(cx: &mut Checker, name: Name, home: Option<SpaceId>) -> Vec<Pattern> {
    let all = cx.templates.definitions.get(&name.symbol).cloned().unwrap_or_default();
    let within_home = |pattern: Pattern| {
        let qualifier = &cx.ast[subject(cx.ast, pattern.head)?.2];
        let open = |cx: &mut Checker| Ok((open_qualifier(cx, pattern, qualifier, home, name)?, cx.scopes.context()));
        let (opened, context) = cx.trial(|cx| arguments::under(cx, pattern, &[], name, open))?;
        opened?.1.filter(|head| head.arguments.is_some()).map(|head| Pattern { head, context })
    };
    all.into_iter().filter_map(within_home).collect()
}

/// Gives the parameters of all the heads of a definition their arguments, if it can be a member of `home`. Returns the
/// size of those that the qualifier has.
fn open_heads(
    cx: &mut Checker,
    pattern: Pattern,
    qualifier: &[ast::Segment],
    (home, own): (Option<SpaceId>, &[Argument]),
    name: Name,
) -> Checked<Option<u32>> {
    let Some((size, last)) = open_qualifier(cx, pattern, qualifier, home, name)? else { return Ok(None) };
    let Some(head) = last else { return Ok(if own.is_empty() { Some(size) } else { None }) };
    if head.parameters.len() != own.len() || head.arguments.is_some() {
        return Ok(None);
    }
    let (context, given) = (cx.scopes.context(), own.iter().copied().map(Some).collect::<Vec<_>>());
    arguments::complete(cx, &[Pattern { head, context }], &given, name)?;
    arguments::open(cx, head, own);
    Ok(Some(size))
}

/// The same for the heads that belong to the qualifier. It also returns the one that is left.
fn open_qualifier(
    cx: &mut Checker,
    pattern: Pattern,
    qualifier: &[ast::Segment],
    home: Option<SpaceId>,
    name: Name,
) -> Checked<Option<(u32, Option<ast::Template>)>> {
    let ast = cx.ast;
    let inner = |head: &ast::Template| {
        if let ast::Declaration::Template(inner) = ast[head.declaration] { Some(inner) } else { None }
    };
    let mut heads = std::iter::successors(Some(pattern.head), inner);
    let origin = |space| match cx.scopes.spaces.all[space].kind {
        SpaceKind::Struct(id) => Some(cx.templates.origins.get(&id)?.arguments.clone()),
        _ => None,
    };
    let mut instances: Vec<_> = cx.scopes.spaces.outwards(home).filter_map(origin).collect();
    let mut bound = SmallVec::<[(ast::Template, Arguments); 2]>::new();
    for written in qualifier.iter().filter_map(|segment| segment.arguments) {
        let Some((head, actual)) = heads.next().zip(instances.pop()) else { return Ok(None) };
        let given = deduce::from_list(cx, head, &ast[written], &actual, name)?;
        let context = cx.scopes.context();
        let all = arguments::complete(cx, &[Pattern { head, context }], &given, name)?;
        arguments::open(cx, head, &all);
        bound.push((head, all));
    }
    let named =
        if let Within::Space(space) = lookup::qualifier(cx, qualifier)? { space } else { pattern.context.space };
    if named != home {
        return Ok(None);
    }
    // The parameters hide the members.
    cx.scopes.enter(home);
    bound.iter().for_each(|(head, all)| arguments::open(cx, *head, all));
    let size = bound.iter().map(|(_, all)| cx.templates.size(cx.types(), all)).fold(0, u32::saturating_add);
    Ok(Some((size, heads.next())))
}
