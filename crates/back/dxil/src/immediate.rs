//! The numbers by which an operation's constant arguments pick among its forms.

use hlslc_interface::RayValue;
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
