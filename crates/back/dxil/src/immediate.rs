//! The numbers by which an operation's constant arguments pick among its forms.

use hlslc_interface::{QueryValue, RayValue};
use hlslc_ir::{AtomicOp, Barrier, Op};

use crate::operation::Operation;

/// Those of `AtomicBinOp`, by their numbers.
pub const ATOMICS: [AtomicOp; 9] = {
    use AtomicOp::{Add, And, Exchange, IMax, IMin, Or, UMax, UMin, Xor};
    [Add, And, Or, Xor, IMin, IMax, UMin, UMax, Exchange]
};

/// The bits of `Barrier`'s mode.
pub const BARRIER_BITS: [(Barrier, u32); 4] =
    [(Barrier::THREADS, 1), (Barrier::DEVICE_VIEWS, 2), (Barrier::GROUP_VIEWS, 4), (Barrier::SHARED_MEMORY, 8)];

/// The combiners of `WaveActiveOp` and `WavePrefixOp`, by their numbers: for floats, signed and unsigned integers.
pub const WAVE_ARITHMETIC: [[Op; 3]; 4] = [
    [Op::FAdd, Op::IAdd, Op::IAdd],
    [Op::FMul, Op::IMul, Op::IMul],
    [Op::FMin, Op::IMin, Op::UMin],
    [Op::FMax, Op::IMax, Op::UMax],
];

/// Those of `WaveActiveBit`.
pub const WAVE_BITS: [Op; 3] = [Op::And, Op::Or, Op::Xor];

/// Those of `WaveMultiPrefixOp`: for floats and for integers.
pub const WAVE_MASKED: [[Op; 2]; 5] =
    [[Op::FAdd, Op::IAdd], [Op::And; 2], [Op::Or; 2], [Op::Xor; 2], [Op::FMul, Op::IMul]];

/// The operation that gives each value of a ray.
pub const RAY_VALUES: [(RayValue, Operation); 16] = [
    (RayValue::DispatchIndex, Operation::DispatchRaysIndex),
    (RayValue::DispatchDimensions, Operation::DispatchRaysDimensions),
    (RayValue::WorldOrigin, Operation::WorldRayOrigin),
    (RayValue::WorldDirection, Operation::WorldRayDirection),
    (RayValue::TMin, Operation::RayTMin),
    (RayValue::TCurrent, Operation::RayTCurrent),
    (RayValue::Flags, Operation::RayFlags),
    (RayValue::ObjectOrigin, Operation::ObjectRayOrigin),
    (RayValue::ObjectDirection, Operation::ObjectRayDirection),
    (RayValue::ObjectToWorld, Operation::ObjectToWorld),
    (RayValue::WorldToObject, Operation::WorldToObject),
    (RayValue::InstanceIndex, Operation::InstanceIndex),
    (RayValue::InstanceId, Operation::InstanceID),
    (RayValue::GeometryIndex, Operation::GeometryIndex),
    (RayValue::PrimitiveIndex, Operation::PrimitiveIndex),
    (RayValue::HitKind, Operation::HitKind),
];

/// The operations that give each value of a ray query: for the candidate, and for the committed hit.
pub const QUERY_VALUES: [(QueryValue, [Operation; 2]); 18] = {
    use Operation::*;
    use QueryValue as V;
    [
        (V::Flags, [RayQuery_RayFlags; 2]),
        (V::WorldOrigin, [RayQuery_WorldRayOrigin; 2]),
        (V::WorldDirection, [RayQuery_WorldRayDirection; 2]),
        (V::TMin, [RayQuery_RayTMin; 2]),
        (V::Kind, [RayQuery_CandidateType, RayQuery_CommittedStatus]),
        (V::T, [RayQuery_CandidateTriangleRayT, RayQuery_CommittedRayT]),
        (V::IsNonOpaque, [RayQuery_CandidateProceduralPrimitiveNonOpaque; 2]),
        (V::IsFrontFace, [RayQuery_CandidateTriangleFrontFace, RayQuery_CommittedTriangleFrontFace]),
        (V::Barycentrics, [RayQuery_CandidateTriangleBarycentrics, RayQuery_CommittedTriangleBarycentrics]),
        (V::InstanceIndex, [RayQuery_CandidateInstanceIndex, RayQuery_CommittedInstanceIndex]),
        (V::InstanceId, [RayQuery_CandidateInstanceID, RayQuery_CommittedInstanceID]),
        (
            V::Contribution,
            [
                RayQuery_CandidateInstanceContributionToHitGroupIndex,
                RayQuery_CommittedInstanceContributionToHitGroupIndex,
            ],
        ),
        (V::GeometryIndex, [RayQuery_CandidateGeometryIndex, RayQuery_CommittedGeometryIndex]),
        (V::PrimitiveIndex, [RayQuery_CandidatePrimitiveIndex, RayQuery_CommittedPrimitiveIndex]),
        (V::ObjectOrigin, [RayQuery_CandidateObjectRayOrigin, RayQuery_CommittedObjectRayOrigin]),
        (V::ObjectDirection, [RayQuery_CandidateObjectRayDirection, RayQuery_CommittedObjectRayDirection]),
        (V::ObjectToWorld, [RayQuery_CandidateObjectToWorld3x4, RayQuery_CommittedObjectToWorld3x4]),
        (V::WorldToObject, [RayQuery_CandidateWorldToObject3x4, RayQuery_CommittedWorldToObject3x4]),
    ]
};

/// The steps of a ray query, whose operands are the arguments.
pub const QUERY_STEPS: [(Op, Operation); 5] = [
    (Op::StartSearch, Operation::RayQuery_TraceRayInline),
    (Op::Proceed, Operation::RayQuery_Proceed),
    (Op::EndSearch, Operation::RayQuery_Abort),
    (Op::Commit, Operation::RayQuery_CommitNonOpaqueTriangleHit),
    (Op::CommitAt, Operation::RayQuery_CommitProceduralPrimitiveHit),
];

/// The operation that writes the feedback of each sample.
pub const FEEDBACK: [(Op, Operation); 4] = [
    (Op::Sample, Operation::WriteSamplerFeedback),
    (Op::SampleBias, Operation::WriteSamplerFeedbackBias),
    (Op::SampleLevel, Operation::WriteSamplerFeedbackLevel),
    (Op::SampleGradient, Operation::WriteSamplerFeedbackGrad),
];
