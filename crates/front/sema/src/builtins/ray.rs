//! The intrinsic functions of the ray tracing pipeline.

use hlslc_interface::RayValue as V;
use hlslc_target::{Model, Stage};

use super::intrinsic::{ACTION, Form, Intrinsic, IntrinsicRow, function, rows};
use super::need::Need;
use crate::constant::fold::Fold::Never;
use crate::types::ScalarType::{Float, Uint};
use crate::types::{Shape, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayCall {
    /// A matrix of four rows is the transpose.
    Value(V),
    /// `(scene, flags, mask, hit group offset, hit group stride, miss shader, RayDesc, inout payload)`
    Trace,
    /// `(shader, inout payload)`
    Shader,
    /// `(t, kind, attributes)`
    Report,
    Ignore,
    Accept,
}

impl RayCall {
    /// The stages that have it. `Stage::Library` stands for a function that is exported.
    pub fn stages(self) -> &'static [Stage] {
        use Stage::{AnyHit, Callable, ClosestHit, Intersection, Library, Miss, RayGeneration};
        match self {
            Self::Value(V::DispatchIndex | V::DispatchDimensions) => {
                &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable, Library]
            }
            Self::Value(V::WorldOrigin | V::WorldDirection | V::TMin | V::TCurrent | V::Flags) => {
                &[Intersection, AnyHit, ClosestHit, Miss, Library]
            }
            Self::Value(V::HitKind) => &[AnyHit, ClosestHit, Library],
            Self::Value(_) => &[Intersection, AnyHit, ClosestHit, Library],
            Self::Trace => &[RayGeneration, ClosestHit, Miss, Library],
            Self::Shader => &[RayGeneration, ClosestHit, Miss, Callable, Library],
            Self::Report => &[Intersection, Library],
            Self::Ignore | Self::Accept => &[AnyHit],
        }
    }
}

const RAYS: Need = Need::Model(Model::new(6, 3));
const UINT: Form = function(&[], TypeId::UINT);
const UINT3: Form = function(&[], TypeId::vector(Uint, 3));
const FLOAT: Form = function(&[], TypeId::FLOAT);
const FLOAT3: Form = function(&[], TypeId::vector(Float, 3));
const WIDE: Form = function(&[], TypeId::of(Float, Shape::Matrix { rows: 3, columns: 4 }));
const TALL: Form = function(&[], TypeId::of(Float, Shape::Matrix { rows: 4, columns: 3 }));

const fn value(which: V) -> Intrinsic {
    Intrinsic::Ray(RayCall::Value(which))
}

rows!(of_rays {
    "DispatchRaysIndex" value(V::DispatchIndex), UINT3, RAYS, Never;
    "DispatchRaysDimensions" value(V::DispatchDimensions), UINT3, RAYS, Never;
    "WorldRayOrigin" value(V::WorldOrigin), FLOAT3, RAYS, Never;
    "WorldRayDirection" value(V::WorldDirection), FLOAT3, RAYS, Never;
    "RayTMin" value(V::TMin), FLOAT, RAYS, Never;
    "RayTCurrent" value(V::TCurrent), FLOAT, RAYS, Never;
    "RayFlags" value(V::Flags), UINT, RAYS, Never;
    "ObjectRayOrigin" value(V::ObjectOrigin), FLOAT3, RAYS, Never;
    "ObjectRayDirection" value(V::ObjectDirection), FLOAT3, RAYS, Never;
    "ObjectToWorld" value(V::ObjectToWorld), WIDE, RAYS, Never;
    "ObjectToWorld3x4" value(V::ObjectToWorld), WIDE, RAYS, Never;
    "ObjectToWorld4x3" value(V::ObjectToWorld), TALL, RAYS, Never;
    "WorldToObject" value(V::WorldToObject), WIDE, RAYS, Never;
    "WorldToObject3x4" value(V::WorldToObject), WIDE, RAYS, Never;
    "WorldToObject4x3" value(V::WorldToObject), TALL, RAYS, Never;
    "InstanceIndex" value(V::InstanceIndex), UINT, RAYS, Never;
    "InstanceID" value(V::InstanceId), UINT, RAYS, Never;
    "GeometryIndex" value(V::GeometryIndex), UINT, Need::Model(Model::new(6, 5)), Never;
    "PrimitiveIndex" value(V::PrimitiveIndex), UINT, RAYS, Never;
    "HitKind" value(V::HitKind), UINT, RAYS, Never;

    "TraceRay" Ray(RayCall::Trace), Form::Payload, RAYS, Never;
    "CallShader" Ray(RayCall::Shader), Form::Payload, RAYS, Never;
    "ReportHit" Ray(RayCall::Report), Form::Payload, RAYS, Never;
    "IgnoreHit" Ray(RayCall::Ignore), ACTION, RAYS, Never;
    "AcceptHitAndEndSearch" Ray(RayCall::Accept), ACTION, RAYS, Never;
});
