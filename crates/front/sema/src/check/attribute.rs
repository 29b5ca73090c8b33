//! Attributes: the hints on statements, those kept for entry points, and `[[vk::...]]`.

use hlslc_base::id::List;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use smallvec::SmallVec;

use super::checker::Checker;
use super::expression;
use crate::build::{Builder, conversion};
use crate::builtins::attribute::{ALLOW_UAV_CONDITION, BRANCH_HINTS, HintRow, LOOP_HINTS, SWITCH_HINTS, vulkan_kind};
use crate::report::Checked;
use crate::tree::{
    Attribute, BranchHint, ExpressionKind, LoopHint, SwitchHint, VulkanAttribute, VulkanKind, VulkanTarget,
};
use crate::types::TypeId;

fn is_named(build: &Builder, attribute: &ast::Attribute, name: &str) -> bool {
    attribute.namespace.is_none() && &build.names[attribute.name.symbol] == name
}

fn check_repeats(build: &mut Builder, attributes: &[ast::Attribute]) {
    let mut names: SmallVec<[ast::Name; 8]> = attributes.iter().map(|attribute| attribute.name).collect();
    names.sort_by_key(|name| name.symbol);
    for pair in names.windows(2).filter(|pair| pair[0].symbol == pair[1].symbol) {
        build.report.error(message::repeated_attribute(pair[1].location, &build.names[pair[1].symbol]));
    }
}

/// The hint among a statement's attributes, and the attribute that gives it.
fn hint<Hint: Copy>(
    cx: &mut Checker,
    attributes: List<ast::Attribute>,
    known: &[HintRow<Hint>],
) -> Option<(Hint, ast::Attribute)> {
    if attributes.is_empty() {
        return None;
    }
    check_repeats(&mut cx.build, &cx.ast[attributes]);
    let mut found: Option<(Hint, ast::Attribute)> = None;
    for attribute in &cx.ast[attributes] {
        let (name, location) = (&cx.ast[attribute.name.symbol], attribute.name.location);
        let Some(row) = known.iter().find(|row| is_named(&cx.build, attribute, row.name)) else {
            if !is_named(&cx.build, attribute, ALLOW_UAV_CONDITION) {
                cx.build.report.warn(message::unknown_attribute(location, name));
            }
            continue;
        };
        if attribute.arguments.len() > row.most_arguments {
            cx.build.report.warn(message::attribute_argument_count(location, name));
            continue;
        }
        if let Some((_, earlier)) = found.replace((row.hint, *attribute))
            && let earlier = &cx.ast[earlier.name.symbol]
            && earlier != name
            && row.goes_with != Some(earlier)
        {
            cx.build.report.error(message::conflicting_attributes(location, earlier, name));
        }
    }
    found
}

/// Warns of the attributes of a statement that takes none.
#[inline]
pub fn ignore(cx: &mut Checker, attributes: List<ast::Attribute>) {
    hint::<()>(cx, attributes, &[]);
}

pub fn branch_hint(cx: &mut Checker, attributes: List<ast::Attribute>) -> BranchHint {
    hint(cx, attributes, BRANCH_HINTS).map_or(BranchHint::None, |(hint, _)| hint)
}

pub fn switch_hint(cx: &mut Checker, attributes: List<ast::Attribute>) -> SwitchHint {
    hint(cx, attributes, SWITCH_HINTS).map_or(SwitchHint::None, |(hint, _)| hint)
}

pub fn loop_hint(cx: &mut Checker, attributes: List<ast::Attribute>) -> LoopHint {
    let Some((hint, attribute)) = hint(cx, attributes, LOOP_HINTS) else { return LoopHint::None };
    let (LoopHint::Unroll(_), &[trips, ..]) = (hint, &cx.ast[attribute.arguments]) else { return hint };
    let Ok(trips) = expression::check(cx, trips) else { return hint };
    if cx.build.ty(trips).numeric().is_some_and(|numeric| numeric.shape.components() == 1 && !numeric.scalar.is_float())
    {
        return LoopHint::Unroll(Some(conversion::convert(&mut cx.build, trips, TypeId::INT)));
    }
    cx.build.report.warn(message::invalid_unroll_count(attribute.name.location));
    LoopHint::None
}

pub fn allows_uav_condition(cx: &Checker, attributes: List<ast::Attribute>) -> bool {
    cx.ast[attributes].iter().any(|attribute| is_named(&cx.build, attribute, ALLOW_UAV_CONDITION))
}

/// Checks the arguments of a function's attributes, whatever their names.
pub fn of_function(cx: &mut Checker, attributes: List<ast::Attribute>) -> Checked<List<Attribute>> {
    if attributes.is_empty() {
        return Ok(List::EMPTY);
    }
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
pub fn specializes(cx: &Checker, attributes: List<ast::Attribute>) -> bool {
    let is_it = |it: &ast::Attribute| it.namespace.is_some() && &cx.ast[it.name.symbol] == "constant_id";
    cx.language().has_vulkan_extensions && cx.ast[attributes].iter().any(is_it)
}

/// Records the `[[vk::...]]` attributes of a declaration. Only a function may have others.
#[inline]
pub fn vulkan(cx: &mut Checker, attributes: List<ast::Attribute>, target: VulkanTarget) -> Checked<()> {
    for attribute in &cx.ast[attributes] {
        match attribute.namespace {
            Some(namespace) if &cx.ast[namespace] == "vk" => {
                let (kind, location) = (of_vulkan(cx, attribute)?, attribute.name.location);
                cx.build.program.vulkan_attributes.push(VulkanAttribute { target, kind, location });
            }
            None if !matches!(target, VulkanTarget::Return(_)) => {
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
