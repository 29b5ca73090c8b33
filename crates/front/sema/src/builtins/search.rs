//! The methods of ray queries, and those of the maps of sampler feedback.

use hlslc_interface::QueryValue as V;

use crate::tree::method::Method;
use crate::types::ScalarType::Float;
use crate::types::{Shape, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchCall {
    /// `RayQuery<flags>()`, which has no arguments at all.
    New,
    /// `(scene, flags, mask, RayDesc)`
    Start,
    Proceed,
    End,
    Commit,
    /// `(t)`
    CommitAt,
    /// A matrix of four rows is the transpose.
    Value {
        which: V,
        is_committed: bool,
    },
    /// `(texture, sampler, coordinates)`, and then what that sample takes. The clamp is never left out.
    Feedback(Method),
}

const FLOAT2: TypeId = TypeId::vector(Float, 2);
const FLOAT3: TypeId = TypeId::vector(Float, 3);
const WIDE: TypeId = TypeId::of(Float, Shape::Matrix { rows: 3, columns: 4 });
const TALL: TypeId = TypeId::of(Float, Shape::Matrix { rows: 4, columns: 3 });

/// A method of a ray query, and its result.
pub fn of_query(name: &str) -> Option<(SearchCall, TypeId)> {
    let (which, ty) = match name {
        "TraceRayInline" => return Some((SearchCall::Start, TypeId::VOID)),
        "Proceed" => return Some((SearchCall::Proceed, TypeId::BOOL)),
        "Abort" => return Some((SearchCall::End, TypeId::VOID)),
        "CommitNonOpaqueTriangleHit" => return Some((SearchCall::Commit, TypeId::VOID)),
        "CommitProceduralPrimitiveHit" => return Some((SearchCall::CommitAt, TypeId::VOID)),
        "RayFlags" => (V::Flags, TypeId::UINT),
        "WorldRayOrigin" => (V::WorldOrigin, FLOAT3),
        "WorldRayDirection" => (V::WorldDirection, FLOAT3),
        "RayTMin" => (V::TMin, TypeId::FLOAT),
        "CandidateType" | "CommittedStatus" => (V::Kind, TypeId::UINT),
        "CandidateTriangleRayT" | "CommittedRayT" => (V::T, TypeId::FLOAT),
        "CandidateProceduralPrimitiveNonOpaque" => (V::IsNonOpaque, TypeId::BOOL),
        _ => match name.strip_prefix("Candidate").or(name.strip_prefix("Committed"))? {
            "TriangleFrontFace" => (V::IsFrontFace, TypeId::BOOL),
            "TriangleBarycentrics" => (V::Barycentrics, FLOAT2),
            "InstanceIndex" => (V::InstanceIndex, TypeId::UINT),
            "InstanceID" => (V::InstanceId, TypeId::UINT),
            "InstanceContributionToHitGroupIndex" => (V::Contribution, TypeId::UINT),
            "GeometryIndex" => (V::GeometryIndex, TypeId::UINT),
            "PrimitiveIndex" => (V::PrimitiveIndex, TypeId::UINT),
            "ObjectRayOrigin" => (V::ObjectOrigin, FLOAT3),
            "ObjectRayDirection" => (V::ObjectDirection, FLOAT3),
            "ObjectToWorld3x4" => (V::ObjectToWorld, WIDE),
            "ObjectToWorld4x3" => (V::ObjectToWorld, TALL),
            "WorldToObject3x4" => (V::WorldToObject, WIDE),
            "WorldToObject4x3" => (V::WorldToObject, TALL),
            _ => return None,
        },
    };
    Some((SearchCall::Value { which, is_committed: name.starts_with("Committed") }, ty))
}

/// The sample that a method of a feedback map is about, and its parameters between the coordinates and the clamp.
pub fn of_feedback(name: &str) -> Option<(Method, &'static [TypeId])> {
    Some(match name {
        "WriteSamplerFeedback" => (Method::Sample, &[]),
        "WriteSamplerFeedbackBias" => (Method::SampleBias, &[TypeId::FLOAT]),
        "WriteSamplerFeedbackLevel" => (Method::SampleLevel, &[TypeId::FLOAT]),
        "WriteSamplerFeedbackGrad" => (Method::SampleGrad, &[FLOAT2, FLOAT2]),
        _ => return None,
    })
}
