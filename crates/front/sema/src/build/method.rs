//! Calls of the methods of textures, buffers and streams.

use hlslc_base::id::List;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::Name;
use smallvec::SmallVec;

use super::{Builder, conversion};
use crate::builtins::method::{Role, TILED_RESOURCES};
use crate::overload::method::{Mismatch, Signature, signature};
use crate::report::Checked;
use crate::tree::method::{Method, MethodCall};
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind};
use crate::types::{Contents, Object, ObjectKind, ScalarType, TypeId};

/// The offsets that sampling and loading instructions can hold.
const OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

pub fn call(
    build: &mut Builder,
    object: ExpressionId,
    ty: Object,
    name: Name,
    arguments: &[ExpressionId],
) -> Checked<ExpressionId> {
    let types: SmallVec<[TypeId; 8]> = arguments.iter().map(|&argument| build.ty(argument)).collect();
    let signature = match signature(&mut build.program.types, build.options, ty, &build.names[name.symbol], &types) {
        Ok(signature) => signature,
        Err(Mismatch::Name) => return unknown(build, object, name),
        Err(Mismatch::Arguments) => return build.no_match(name, "intrinsic method", arguments),
    };
    let call = bind(build, &signature, object, arguments)?;
    let is_tiled = call.clamp.is_some() || (call.status.is_some() && matches!(ty.kind, ObjectKind::Texture(..)));
    build.body.require(if is_tiled { TILED_RESOURCES } else { signature.row.need }, name);
    let kind = match (ty.kind, call.method, call.coordinates, call.status) {
        (ObjectKind::StructuredBuffer(_), Method::Load, Some(index), None)
            if !build.program.types.contents(ty.element).contains(Contents::MATRICES)
                || !build.options.language.loads_matrices_by_rows =>
        {
            let coordinates = conversion::convert(build, index, TypeId::UINT);
            ExpressionKind::Element { resource: object, coordinates, level: None }
        }
        _ => ExpressionKind::Method(build.program.method_calls.push(call)),
    };
    Ok(build.node(kind, signature.result, name.location))
}

#[cold]
pub fn unknown(build: &mut Builder, object: ExpressionId, name: Name) -> Checked<ExpressionId> {
    build.fail(message::unknown_method(name.location, build.spell(build.ty(object)), &build.names[name.symbol]))
}

/// `object.Length`
pub fn length(build: &mut Builder, object: ExpressionId, ty: Object) -> Option<ExpressionId> {
    let sizes = match ty.kind {
        _ if !build.options.language.objects_have_length => return None,
        ObjectKind::Texture(dimension, _) if !dimension.is_cube() => dimension.sizes(),
        ObjectKind::StructuredBuffer(_) => 1,
        _ => return None,
    };
    let call = build.program.method_calls.push(MethodCall::new(Method::Length, object));
    Some(build.node(ExpressionKind::Method(call), TypeId::vector(ScalarType::Uint, sizes), build.location(object)))
}

fn bind(
    build: &mut Builder,
    signature: &Signature,
    object: ExpressionId,
    values: &[ExpressionId],
) -> Checked<MethodCall> {
    let mut call = MethodCall::new(signature.row.method, object);
    let (mut offsets, mut outputs) = (SmallVec::<[ExpressionId; 4]>::new(), SmallVec::<[Argument; 4]>::new());
    for (&value, &(role, ty)) in values.iter().zip(&signature.parameters) {
        let direction = if matches!(role, Role::Output | Role::Status) { Direction::Out } else { Direction::In };

        let argument = conversion::argument(build, value, ty, direction)?;
        let value = Some(argument.value);
        match role {
            Role::Sampler => call.sampler = value,
            Role::Coordinates => call.coordinates = value,
            Role::Level => call.level = value,
            Role::Compare => call.compare = value,
            Role::Value => call.value = value,
            Role::Gradient => {
                call.gradients = Some([call.gradients.map_or(argument.value, |[x, _]| x), argument.value])
            }
            Role::Offset => offsets.push(argument.value),
            Role::Clamp => call.clamp = value,
            Role::Output => outputs.push(argument),
            Role::Status => call.status = Some(argument),
        }
    }
    if let (&[offset], false) = (offsets.as_slice(), matches!(call.method, Method::Gather(_) | Method::GatherCmp(_)))
        && build.value(offset).is_some_and(|bits| bits.iter().any(|&bits| !OFFSETS.contains(&(bits as i32))))
    {
        build.body.error_if_reached(build.location(offset), message::offset_out_of_range);
    }
    call.offsets = if offsets.is_empty() { List::EMPTY } else { build.program.operands.add(offsets) };
    call.outputs = build.program.arguments.add(outputs);
    Ok(call)
}
