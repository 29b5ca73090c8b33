//! What DXC declares in the namespace `vk`: the device's memory, its clock, and the scopes.

use hlslc_base::Location;
use hlslc_syntax::ast::{Name, Segment};

use super::{Checker, specifier};
use crate::build::{Call, raw};
use crate::names::{Binding, Definition, NameKind, SpaceKind, VulkanFunction};
use crate::report::{Checked, message};
use crate::tree::ExpressionId;
use crate::types::TypeId;

/// In the order of SPIR-V's numbers.
const SCOPES: [&str; 6] =
    ["CrossDeviceScope", "DeviceScope", "WorkgroupScope", "SubgroupScope", "InvocationScope", "QueueFamilyScope"];

const FUNCTIONS: [(&str, VulkanFunction); 3] = [
    ("RawBufferLoad", VulkanFunction::RawBufferLoad),
    ("RawBufferStore", VulkanFunction::RawBufferStore),
    ("ReadClock", VulkanFunction::ReadClock),
];

/// Declares the namespace, with those of its members that the source spells.
pub fn declare(cx: &mut Checker) {
    let name = |cx: &Checker, text| Some(Name { symbol: cx.ast.names.find(text)?, location: Location::NONE });
    let is_declared = cx.language().has_vulkan_extensions && cx.language().has_64_bit_integers;
    let Some(vk) = (if is_declared { name(cx, "vk") } else { None }) else { return };
    let space = cx.scopes.add_space(SpaceKind::Namespace, Some(vk.symbol));
    cx.scopes.declare(NameKind::Type, Definition { name: vk, binding: Binding::Namespace(space) });
    for (number, scope) in (0..).zip(SCOPES) {
        if let Some(name) = name(cx, scope) {
            let binding = Binding::Constant(cx.build.integer(number, TypeId::UINT, name.location));
            cx.scopes.spaces.declare(space, NameKind::Value, Definition { name, binding });
        }
    }
    for (spelling, function) in FUNCTIONS {
        if let Some(name) = name(cx, spelling) {
            let binding = Binding::VulkanFunction(function);
            cx.scopes.spaces.declare(space, NameKind::Function, Definition { name, binding });
        }
    }
}

pub fn call(
    cx: &mut Checker,
    function: VulkanFunction,
    segment: Segment,
    values: &[ExpressionId],
) -> Checked<ExpressionId> {
    let (call, given) = (Call { name: segment.name, values }, specifier::only_argument(cx, segment)?);
    let majority = given.and_then(|it| it.majority).unwrap_or(cx.build.options.majority);
    match (function, given.map(|it| it.ty)) {
        (VulkanFunction::RawBufferLoad, ty) => raw::load(&mut cx.build, ty.unwrap_or(TypeId::UINT), majority, call),
        (VulkanFunction::RawBufferStore, ty) => raw::store(&mut cx.build, ty, majority, call),
        (VulkanFunction::ReadClock, None) => raw::clock(&mut cx.build, call),
        (VulkanFunction::ReadClock, Some(_)) => cx.fail_at(call.name, message::unexpected_type_argument),
    }
}
