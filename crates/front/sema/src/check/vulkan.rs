//! What DXC declares in the namespace `vk`: the device's memory, its clock, and the scopes.

use hlslc_syntax::ast::{self, Segment};

use super::{Checker, specifier};
use crate::build::{Call, raw};
use crate::report::{Checked, message};
use crate::tree::ExpressionId;
use crate::types::TypeId;

/// In the order of SPIR-V's numbers.
const SCOPES: [&str; 6] =
    ["CrossDeviceScope", "DeviceScope", "WorkgroupScope", "SubgroupScope", "InvocationScope", "QueueFamilyScope"];

#[derive(Clone, Copy)]
pub enum Function {
    RawBufferLoad,
    RawBufferStore,
    ReadClock,
}

/// The last segment of `vk::name`.
fn member(cx: &Checker, path: ast::Path) -> Option<Segment> {
    let (space, last) = match cx.ast[path] {
        [space, last] => (space, last),
        [root, space, last] if cx.ast[root.name.symbol].is_empty() => (space, last),
        _ => return None,
    };
    let is_declared = cx.language().has_vulkan_extensions && cx.language().has_64_bit_integers;
    if is_declared && &cx.ast[space.name.symbol] == "vk" { Some(last) } else { None }
}

/// The value of a path, if it names one of the constants.
pub fn constant(cx: &mut Checker, path: ast::Path) -> Option<ExpressionId> {
    let name = member(cx, path)?.name;
    let number = SCOPES.iter().position(|&scope| scope == &cx.ast[name.symbol])?;
    Some(cx.build.integer(number as i64, TypeId::UINT, name.location))
}

pub fn function(cx: &Checker, path: ast::Path) -> Option<(Function, Segment)> {
    let segment = member(cx, path)?;
    let function = match &cx.ast[segment.name.symbol] {
        "RawBufferLoad" => Function::RawBufferLoad,
        "RawBufferStore" => Function::RawBufferStore,
        "ReadClock" => Function::ReadClock,
        _ => return None,
    };
    Some((function, segment))
}

pub fn call(
    cx: &mut Checker,
    (function, segment): (Function, Segment),
    values: &[ExpressionId],
) -> Checked<ExpressionId> {
    let (call, given) = (Call { name: segment.name, values }, specifier::only_argument(cx, segment)?);
    let majority = given.and_then(|it| it.majority).unwrap_or(cx.build.options.majority);
    match (function, given.map(|it| it.ty)) {
        (Function::RawBufferLoad, ty) => raw::load(&mut cx.build, ty.unwrap_or(TypeId::UINT), majority, call),
        (Function::RawBufferStore, ty) => raw::store(&mut cx.build, ty, majority, call),
        (Function::ReadClock, None) => raw::clock(&mut cx.build, call),
        (Function::ReadClock, Some(_)) => cx.fail_at(call.name, message::unexpected_type_argument),
    }
}
