//! The calls that hand a struct to another stage: a payload, or the attributes of a hit.

use hlslc_diagnostics::message::library::invalid_payload;
use smallvec::SmallVec;

use super::{Builder, Call, conversion};
use crate::builtins::intrinsic::{Intrinsic, RayCall};
use crate::payload;
use crate::report::Checked;
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind};
use crate::types::{ObjectKind, TypeId, TypeKind};

/// Whether a type is the struct that DXC declares under that name.
pub fn is_ray_description(build: &Builder, ty: TypeId) -> bool {
    let TypeKind::Struct(id) = build.program.types.kind(ty) else { return false };
    build.program.types.structs[id].name.is_some_and(|name| &build.names[name] == "RayDesc")
}

pub fn with_payload(build: &mut Builder, intrinsic: Intrinsic, call: Call) -> Checked<ExpressionId> {
    let types: SmallVec<[TypeId; 8]> = call.values.iter().map(|&value| build.ty(value)).collect();
    let is_scene = |ty| build.program.types.object(ty).is_some_and(|it| it.kind == ObjectKind::AccelerationStructure);
    let (inputs, passed, result): (&[TypeId], _, _) = match (intrinsic, &types[..]) {
        (Intrinsic::Ray(RayCall::Trace), &[scene, _, _, _, _, _, ray, payload])
            if is_scene(scene) && is_ray_description(build, ray) =>
        {
            (&[&[scene], &[TypeId::UINT; 5][..], &[ray]].concat(), payload, TypeId::VOID)
        }
        (Intrinsic::Ray(RayCall::Shader), &[_, payload]) => (&[TypeId::UINT], payload, TypeId::VOID),
        (Intrinsic::Ray(RayCall::Report), &[_, _, attributes]) => {
            (&[TypeId::FLOAT, TypeId::UINT], attributes, TypeId::BOOL)
        }
        (Intrinsic::DispatchMesh, &[_, _, _, payload]) => (&[TypeId::UINT; 3], payload, TypeId::VOID),
        _ => return call.no_match(build, "intrinsic function"),
    };
    let (last, is_report) = (call.values[inputs.len()], result == TypeId::BOOL);
    if !build.program.types.is_plain_struct(passed) {
        return build
            .fail(invalid_payload(build.location(last), if is_report { "the attributes" } else { "a payload" }));
    }
    if build.options.has_payload_qualifiers && intrinsic == Intrinsic::Ray(RayCall::Trace) {
        payload::check(&build.program.types, build.names, passed, build.location(last))
            .or_else(|error| build.fail(error))?;
    }
    let mut arguments = SmallVec::<[Argument; 8]>::new();
    for (&value, &ty) in call.values.iter().zip(inputs) {
        arguments.push(conversion::argument(build, value, ty, Direction::In)?);
    }
    arguments.push(conversion::argument(
        build,
        last,
        passed,
        if is_report || intrinsic == Intrinsic::DispatchMesh { Direction::In } else { Direction::InOut },
    )?);
    let kind = ExpressionKind::Intrinsic { intrinsic, arguments: build.program.arguments.add(arguments) };
    Ok(build.node(kind, result, call.name.location))
}
