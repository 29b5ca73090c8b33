//! Attributes: the hints on statements, those kept for entry points, and `[[vk::...]]`.

use hlslc_base::id::List;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use smallvec::SmallVec;

use super::context::Context;
use super::{Checked, conversion, expression};
use crate::tree::{
    Attribute, BranchHint, ExpressionKind, LoopHint, SwitchHint, VulkanAttribute, VulkanKind, VulkanTarget,
};
use crate::types::TypeId;

const BRANCH_HINTS: &[(&str, BranchHint)] = &[("branch", BranchHint::Branch), ("flatten", BranchHint::Flatten)];
const SWITCH_HINTS: &[(&str, SwitchHint)] = &[
    ("branch", SwitchHint::Branch),
    ("flatten", SwitchHint::Flatten),
    ("forcecase", SwitchHint::ForceCase),
    ("call", SwitchHint::Call),
];
const LOOP_HINTS: &[(&str, LoopHint)] =
    &[("unroll", LoopHint::Unroll(None)), ("loop", LoopHint::Loop), ("fastopt", LoopHint::FastOpt)];
const ALLOW_UAV_CONDITION: &str = "allow_uav_condition";

fn is_named(cx: &Context, attribute: &ast::Attribute, name: &str) -> bool {
    attribute.namespace.is_none() && &cx.ast[attribute.name.symbol] == name
}

fn check_repeats(cx: &mut Context, attributes: &[ast::Attribute]) {
    let mut names: SmallVec<[ast::Name; 8]> = attributes.iter().map(|attribute| attribute.name).collect();
    names.sort_by_key(|name| name.symbol);
    for pair in names.windows(2).filter(|pair| pair[0].symbol == pair[1].symbol) {
        cx.error(message::repeated_attribute(pair[1].location, &cx.ast[pair[1].symbol]));
    }
}

/// The hint among a statement's attributes, and the attribute that gives it.
fn hint<Hint: Copy>(
    cx: &mut Context,
    attributes: List<ast::Attribute>,
    known: &[(&str, Hint)],
) -> Option<(Hint, ast::Attribute)> {
    if attributes.is_empty() {
        return None;
    }
    check_repeats(cx, &cx.ast[attributes]);
    let mut found: Option<(Hint, ast::Attribute)> = None;
    for attribute in &cx.ast[attributes] {
        let (name, location) = (&cx.ast[attribute.name.symbol], attribute.name.location);
        let Some(&(_, hint)) = known.iter().find(|(known, _)| is_named(cx, attribute, known)) else {
            if !is_named(cx, attribute, ALLOW_UAV_CONDITION) {
                cx.diagnostics.push(message::unknown_attribute(location, name));
            }
            continue;
        };
        if attribute.arguments.len() > usize::from(name == "unroll") {
            cx.diagnostics.push(message::attribute_argument_count(location, name));
            continue;
        }
        if let Some((_, earlier)) = found.replace((hint, *attribute)) {
            let are_both = |a, b| is_named(cx, &earlier, a) && is_named(cx, attribute, b);
            if earlier.name.symbol != attribute.name.symbol
                && !are_both("loop", "fastopt")
                && !are_both("fastopt", "loop")
            {
                cx.error(message::conflicting_attributes(location, &cx.ast[earlier.name.symbol], name));
            }
        }
    }
    found
}

/// Warns of the attributes of a statement that takes none.
#[inline]
pub fn ignore(cx: &mut Context, attributes: List<ast::Attribute>) {
    hint::<()>(cx, attributes, &[]);
}

pub fn branch_hint(cx: &mut Context, attributes: List<ast::Attribute>) -> BranchHint {
    hint(cx, attributes, BRANCH_HINTS).map_or(BranchHint::None, |(hint, _)| hint)
}

pub fn switch_hint(cx: &mut Context, attributes: List<ast::Attribute>) -> SwitchHint {
    hint(cx, attributes, SWITCH_HINTS).map_or(SwitchHint::None, |(hint, _)| hint)
}

pub fn loop_hint(cx: &mut Context, attributes: List<ast::Attribute>) -> LoopHint {
    let Some((hint, attribute)) = hint(cx, attributes, LOOP_HINTS) else { return LoopHint::None };
    let (LoopHint::Unroll(_), &[trips, ..]) = (hint, &cx.ast[attribute.arguments]) else { return hint };
    let Ok(trips) = expression::check(cx, trips) else { return hint };
    if cx.ty(trips).numeric().is_some_and(|numeric| numeric.shape.components() == 1 && !numeric.scalar.is_float()) {
        return LoopHint::Unroll(Some(conversion::convert(cx, trips, TypeId::INT)));
    }
    cx.diagnostics.push(message::invalid_unroll_count(attribute.name.location));
    LoopHint::None
}

pub fn allows_uav_condition(cx: &Context, attributes: List<ast::Attribute>) -> bool {
    cx.ast[attributes].iter().any(|attribute| is_named(cx, attribute, ALLOW_UAV_CONDITION))
}

/// Checks the arguments of a function's attributes, whatever their names.
pub fn of_function(cx: &mut Context, attributes: List<ast::Attribute>) -> Checked<List<Attribute>> {
    if attributes.is_empty() {
        return Ok(List::EMPTY);
    }
    check_repeats(cx, &cx.ast[attributes]);
    let mut checked = SmallVec::<[Attribute; 8]>::new();
    for attribute in cx.ast[attributes].iter().filter(|attribute| attribute.namespace.is_none()) {
        let mut arguments = SmallVec::<[_; 4]>::new();
        for &argument in &cx.ast[attribute.arguments] {
            let value = expression::check(cx, argument)?;
            arguments.push(conversion::concrete(cx, value));
        }
        let arguments = cx.program.operands.add(arguments);
        checked.push(Attribute { name: attribute.name.symbol, arguments, location: attribute.name.location });
    }
    Ok(cx.program.attributes.add(checked))
}

/// Whether a declaration has `[[vk::constant_id]]`.
pub fn specializes(cx: &Context, attributes: List<ast::Attribute>) -> bool {
    let is_it = |it: &ast::Attribute| it.namespace.is_some() && &cx.ast[it.name.symbol] == "constant_id";
    cx.options.vulkan && cx.ast[attributes].iter().any(is_it)
}

/// Records the `[[vk::...]]` attributes of a declaration. Only a function may have others.
#[inline]
pub fn vulkan(cx: &mut Context, attributes: List<ast::Attribute>, target: VulkanTarget) -> Checked<()> {
    for attribute in &cx.ast[attributes] {
        match attribute.namespace {
            Some(namespace) if &cx.ast[namespace] == "vk" => {
                let (kind, location) = (vulkan_kind(cx, attribute)?, attribute.name.location);
                cx.program.vulkan_attributes.push(VulkanAttribute { target, kind, location });
            }
            None if !matches!(target, VulkanTarget::Return(_)) => {
                return cx.fail_at(attribute.name, message::misplaced_attribute);
            }
            _ => {}
        }
    }
    Ok(())
}

fn vulkan_kind(cx: &mut Context, attribute: &ast::Attribute) -> Checked<VulkanKind> {
    let (mut numbers, mut strings) = (SmallVec::<[u32; 2]>::new(), SmallVec::<[_; 1]>::new());
    for &argument in &cx.ast[attribute.arguments] {
        let value = expression::check(cx, argument)?;
        match (cx.program[value].kind, cx.integer_value(value).map(u32::try_from)) {
            (ExpressionKind::String(text), _) => strings.push(text),
            (_, Some(Ok(number))) => numbers.push(number),
            _ => {
                return cx.fail_at(attribute.name, message::invalid_vulkan_argument);
            }
        }
    }
    Ok(match (&cx.ast[attribute.name.symbol], numbers.as_slice(), strings.as_slice()) {
        ("binding", &[binding], []) => VulkanKind::Binding { binding, set: 0 },
        ("binding", &[binding, set], []) => VulkanKind::Binding { binding, set },
        ("counter_binding", &[binding], []) => VulkanKind::CounterBinding(binding),
        ("location", &[location], []) => VulkanKind::Location(location),
        ("index", &[index], []) => VulkanKind::Index(index),
        ("offset", &[offset], []) => VulkanKind::Offset(offset),
        ("push_constant", [], []) => VulkanKind::PushConstant,
        ("constant_id", &[id], []) => VulkanKind::ConstantId(id),
        ("input_attachment_index", &[index], []) => VulkanKind::InputAttachmentIndex(index),
        ("builtin", [], &[name]) => VulkanKind::Builtin(name),
        ("image_format", [], &[name]) => VulkanKind::ImageFormat(name),
        ("combinedImageSampler", [], []) => VulkanKind::CombinedImageSampler,
        _ => {
            return cx.fail_at(attribute.name, message::unknown_vulkan_attribute);
        }
    })
}
