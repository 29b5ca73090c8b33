//! Attributes: the hints on statements, those kept for entry points, and `[[vk::...]]`.

use hlslc_base::List;
use hlslc_diagnostics::message::not_built;
use hlslc_diagnostics::message::spirv::unknown_attribute;
use hlslc_syntax::ast;
use hlslc_syntax::ast::Attributes;
use smallvec::SmallVec;

use super::{Checker, expression};
use crate::build::{Builder, conversion};
use crate::builtins::attribute::{ALLOW_UAV_CONDITION, HintRow, LOOP_HINTS, is_known_to_vulkan, vulkan_kind};
use crate::builtins::unbuilt::is_unbuilt_attribute;
use crate::report::{Checked, message};
use crate::tree::{Annotated, Attribute, ExpressionKind, LoopHint, VulkanAttribute, VulkanKind};
use crate::types::TypeId;

fn is_named(cx: &Checker, attribute: &ast::Attribute, name: &str) -> bool {
    let written = &cx.ast[attribute.name.symbol];
    attribute.namespace.is_none()
        && (written == name || cx.language().has_loose_attributes && written.eq_ignore_ascii_case(name))
}

fn check_repeats(build: &mut Builder, attributes: &[ast::Attribute]) {
    if build.options.language.has_loose_attributes {
        return;
    }
    let mut names: SmallVec<[ast::Name; 8]> = attributes.iter().map(|attribute| attribute.name).collect();
    names.sort_by_key(|name| name.symbol);
    for pair in names.windows(2).filter(|pair| pair[0].symbol == pair[1].symbol) {
        build.report.error(message::repeated_attribute(pair[1].location, &build.names[pair[1].symbol]));
    }
}

/// The hint among a statement's attributes, and the attribute that gives it.
fn find_hint<T: Copy>(cx: &mut Checker, attributes: Attributes, known: &[HintRow<T>]) -> Option<(T, ast::Attribute)> {
    if attributes.is_empty() {
        return None;
    }
    check_repeats(&mut cx.build, &cx.ast[attributes]);
    let mut found: Option<(T, ast::Attribute)> = None;
    for attribute in &cx.ast[attributes] {
        let (name, location) = (&cx.ast[attribute.name.symbol], attribute.name.location);
        let Some(row) = known.iter().find(|row| is_named(cx, attribute, row.name)) else {
            if !is_named(cx, attribute, ALLOW_UAV_CONDITION) {
                cx.build.report.object(message::unknown_attribute(location, name));
            }
            continue;
        };
        if attribute.arguments.len() > row.most_arguments {
            cx.build.report.object(message::attribute_argument_count(location, name));
            continue;
        }
        if let Some((_, earlier)) = found.replace((row.hint, *attribute))
            && let earlier = &cx.ast[earlier.name.symbol]
            && earlier != name
            && row.goes_with != Some(earlier)
            && (!cx.language().has_loose_attributes
                || [earlier, name].contains(&"unroll") && [earlier, name].contains(&"loop"))
        {
            cx.build.report.error(message::conflicting_attributes(location, earlier, name));
        }
    }
    found
}

/// The hint of a statement that takes these. Its other attributes draw warnings.
#[inline]
pub fn hint<T: Copy>(cx: &mut Checker, attributes: Attributes, known: &[HintRow<T>]) -> Option<T> {
    find_hint(cx, attributes, known).map(|(hint, _)| hint)
}

pub fn loop_hint(cx: &mut Checker, attributes: Attributes) -> LoopHint {
    let Some((hint, attribute)) = find_hint(cx, attributes, LOOP_HINTS) else { return LoopHint::None };
    let (LoopHint::Unroll(_), &[trips, ..]) = (hint, &cx.ast[attribute.arguments]) else { return hint };
    let Ok(trips) = expression::check(cx, trips) else { return hint };
    if cx.build.ty(trips).numeric().is_some_and(|numeric| numeric.shape.components() == 1 && !numeric.scalar.is_float())
    {
        return LoopHint::Unroll(Some(conversion::convert(&mut cx.build, trips, TypeId::INT)));
    }
    cx.build.report.object(message::invalid_unroll_count(attribute.name.location));
    LoopHint::None
}

pub fn allows_uav_condition(cx: &Checker, attributes: Attributes) -> bool {
    cx.ast[attributes].iter().any(|attribute| is_named(cx, attribute, ALLOW_UAV_CONDITION))
}

/// Checks the arguments of a function's attributes, whatever their names.
pub fn of_function(cx: &mut Checker, attributes: Attributes) -> Checked<List<Attribute>> {
    check_repeats(&mut cx.build, &cx.ast[attributes]);
    let mut checked = SmallVec::<[Attribute; 8]>::new();
    for attribute in cx.ast[attributes].iter().filter(|attribute| attribute.namespace.is_none()) {
        let mut arguments = SmallVec::<[_; 4]>::new();
        for &argument in &cx.ast[attribute.arguments] {
            let value = expression::check(cx, argument)?;
            arguments.push(conversion::concrete(&mut cx.build, value));
        }
        let arguments = cx.build.program.operands.add(arguments);
        checked.push(Attribute { name: attribute.name.symbol, arguments, location: attribute.name.location });
    }
    Ok(cx.build.program.attributes.add(checked))
}

/// Whether a declaration has `[[vk::constant_id]]`.
pub fn specializes(cx: &Checker, attributes: Attributes) -> bool {
    let is_it = |it: &ast::Attribute| it.namespace.is_some() && &cx.ast[it.name.symbol] == "constant_id";
    cx.language().has_vulkan_extensions && cx.ast[attributes].iter().any(is_it)
}

fn is_unbuilt(cx: &Checker, attribute: &ast::Attribute) -> bool {
    attribute.namespace.is_some_and(|it| &cx.ast[it] == "vk") && is_unbuilt_attribute(&cx.ast[attribute.name.symbol])
}

pub fn has_unbuilt(cx: &Checker, attributes: Attributes) -> bool {
    cx.ast[attributes].iter().any(|it| is_unbuilt(cx, it))
}

/// Records the `[[vk::...]]` attributes of a declaration. Only a function may have others.
#[inline]
pub fn vulkan(cx: &mut Checker, attributes: Attributes, target: Annotated) -> Checked<()> {
    for attribute in &cx.ast[attributes] {
        let (name, location) = (&cx.ast[attribute.name.symbol], attribute.name.location);
        match attribute.namespace {
            Some(_) if is_unbuilt(cx, attribute) && cx.language().has_cxx_grammar => {
                return Err(cx.build.report.shelve());
            }
            Some(_) if is_unbuilt(cx, attribute) => {
                return cx.fail(not_built(location, format_args!("[[vk::{name}]]")));
            }
            Some(namespace)
                if cx.language().has_cxx_grammar && !(&cx.ast[namespace] == "vk" && is_known_to_vulkan(name)) =>
            {
                cx.build.report.object(unknown_attribute(location, name));
            }
            Some(namespace) if &cx.ast[namespace] == "vk" => {
                let kind = of_vulkan(cx, attribute)?;
                cx.build.program.vulkan_attributes.push(VulkanAttribute { target, kind, location });
            }
            None if !matches!(target, Annotated::Return(_)) && cx.language().has_loose_attributes => {
                cx.build.object_at(true, attribute.name, message::idle_attribute);
            }
            None if !matches!(target, Annotated::Return(_)) => {
                return cx.fail_at(attribute.name, message::misplaced_attribute);
            }
            _ => {}
        }
    }
    Ok(())
}

fn of_vulkan(cx: &mut Checker, attribute: &ast::Attribute) -> Checked<VulkanKind> {
    let (mut numbers, mut strings) = (SmallVec::<[u32; 2]>::new(), SmallVec::<[_; 1]>::new());
    for &argument in &cx.ast[attribute.arguments] {
        let value = expression::check(cx, argument)?;
        match (cx.build.program[value].kind, cx.build.integer_value(value).map(u32::try_from)) {
            (ExpressionKind::String(text), _) => strings.push(text),
            (_, Some(Ok(number))) => numbers.push(number),
            _ => return cx.fail_at(attribute.name, message::invalid_vulkan_argument),
        }
    }
    vulkan_kind(&cx.ast[attribute.name.symbol], &numbers, &strings)
        .map_or_else(|| cx.fail_at(attribute.name, message::unknown_vulkan_attribute), Ok)
}
