//! The operations of the IR that are one instruction. The selector reads each table one way, and the lifter the other.

use hlslc_bytecode::dxbc::Opcode;
use hlslc_ir::{AtomicOp, ConvertOp, DeviceOp, Family, FloatOp, IntegerOp, Op};

/// A row has the operation of each destination, the opcode for 32-bit lanes, and any for doubles. Each family lists all
/// of its other operations after `but`, so that a new one cannot be forgotten.
macro_rules! table {
    ($($family:ident($kind:ident) { $($($op:ident)+ => $opcode:ident $(, $double:ident)?;)* } but [$($other:ident)*])*) => {
        /// The opcode for 32-bit lanes, then any for doubles.
        pub fn opcodes(op: Op) -> &'static [Opcode] {
            match op.family() {
                $(Family::$family(op) => match op {
                    $($($kind::$op)|+ => &[Opcode::$opcode $(, Opcode::$double)?],)*
                    $($kind::$other => &[],)*
                },)*
                _ => &[],
            }
        }

        /// The operation of each destination.
        pub fn operations(opcode: Opcode) -> &'static [Op] {
            match opcode {
                $($(Opcode::$opcode $(| Opcode::$double)? => &[$(Op::$op),+],)*)*
                _ => &[],
            }
        }
    };
}

table! {
    Integer(IntegerOp) {
        Not => Not;
        INeg => INeg;
        And => And;
        Or => Or;
        Xor => Xor;
        IAdd => IAdd;
        IMulHigh IMul => IMul;
        UMulHigh => UMul;
        UDiv URem => UDiv;
        Shl => IShl;
        UShr => UShr;
        IShr => IShr;
        UMin => UMin;
        UMax => UMax;
        IMin => IMin;
        IMax => IMax;
        CountBits => CountBits;
        ReverseBits => BitReverse;
        ULeadingBit => FirstBitHigh;
        ILeadingBit => FirstBitSignedHigh;
        TrailingBit => FirstBitLow;
        UExtractBits => UBitExtract;
        IExtractBits => IBitExtract;
        InsertBits => BitInsert;
        Msad => Msad;
        IEq => IEq;
        INe => INe;
        ULt => ULt;
        UGe => UGe;
        ILt => ILt;
        IGe => IGe;
    } but [IDiv IRem UDotBytes IDotBytes]
    Float(FloatOp) {
        Saturate => Mov, DMov;
        FAdd => Add, DAdd;
        FMul => Mul, DMul;
        Fma => Mad, DFma;
        FDiv => Div, DDiv;
        Rcp => Rcp, DRcp;
        FMin => Min, DMin;
        FMax => Max, DMax;
        Sqrt => Sqrt;
        Rsq => Rsq;
        Exp2 => Exp;
        Log2 => Log;
        Sin Cos => SinCos;
        Frac => Frc;
        Floor => RoundDown;
        Ceil => RoundUp;
        Round => RoundNearestEven;
        Trunc => RoundTowardZero;
        FEq => Eq, DEq;
        FNe => Ne, DNe;
        FLt => Lt, DLt;
        FGe => Ge, DGe;
    } but [FNeg FAbs Dot SetLess SetAtLeast SelectBySign FRem Tan Asin Acos Atan Atan2 Sinh Cosh Tanh]
    Convert(ConvertOp) {
        FToI => FloatToInt, DoubleToInt;
        FToU => FloatToUint, DoubleToUint;
        IToF => IntToFloat, IntToDouble;
        UToF => UintToFloat, UintToDouble;
        FConvert => FloatToDouble, DoubleToFloat;
        F32ToF16 => FloatToHalf;
        F16ToF32 => HalfToFloat;
    } but [UConvert IConvert]
    Device(DeviceOp) {
        IsMapped => CheckAccess;
        EvaluateCentroid => EvaluateCentroid;
        EvaluateSample => EvaluateAtSample;
        EvaluateSnapped => EvaluateSnapped;
        DdxCoarse => DerivativeXCoarse;
        DdyCoarse => DerivativeYCoarse;
        DdxFine => DerivativeXFine;
        DdyFine => DerivativeYFine;
    } but [Counted]
}

/// Each atomic operation, its opcode that gives nothing, and the one that gives the old value.
pub const ATOMICS: [(AtomicOp, Opcode, Opcode); 10] = [
    (AtomicOp::Add, Opcode::AtomicAdd, Opcode::FetchAdd),
    (AtomicOp::And, Opcode::AtomicAnd, Opcode::FetchAnd),
    (AtomicOp::Or, Opcode::AtomicOr, Opcode::FetchOr),
    (AtomicOp::Xor, Opcode::AtomicXor, Opcode::FetchXor),
    (AtomicOp::IMin, Opcode::AtomicIMin, Opcode::FetchIMin),
    (AtomicOp::IMax, Opcode::AtomicIMax, Opcode::FetchIMax),
    (AtomicOp::UMin, Opcode::AtomicUMin, Opcode::FetchUMin),
    (AtomicOp::UMax, Opcode::AtomicUMax, Opcode::FetchUMax),
    (AtomicOp::Exchange, Opcode::Exchange, Opcode::Exchange),
    (AtomicOp::CompareExchange, Opcode::AtomicCompareStore, Opcode::CompareExchange),
];

/// Each opcode that has a form for tiled resources, and whether that form also takes a clamp.
const TILED: [(Opcode, Opcode, bool); 15] = [
    (Opcode::Sample, Opcode::SampleClampStatus, true),
    (Opcode::SampleBias, Opcode::SampleBiasClampStatus, true),
    (Opcode::SampleGradient, Opcode::SampleGradientClampStatus, true),
    (Opcode::SampleCompare, Opcode::SampleCompareClampStatus, true),
    (Opcode::SampleLevel, Opcode::SampleLevelStatus, false),
    (Opcode::SampleCompareLevelZero, Opcode::SampleCompareLevelZeroStatus, false),
    (Opcode::Gather, Opcode::GatherStatus, false),
    (Opcode::GatherCompare, Opcode::GatherCompareStatus, false),
    (Opcode::GatherOffset, Opcode::GatherOffsetStatus, false),
    (Opcode::GatherOffsetCompare, Opcode::GatherOffsetCompareStatus, false),
    (Opcode::Load, Opcode::LoadStatus, false),
    (Opcode::LoadMultisampled, Opcode::LoadMultisampledStatus, false),
    (Opcode::LoadTyped, Opcode::LoadTypedStatus, false),
    (Opcode::LoadRaw, Opcode::LoadRawStatus, false),
    (Opcode::LoadStructured, Opcode::LoadStructuredStatus, false),
];

/// The form of a load or sample that gives a status, and whether it takes a clamp.
pub fn tiled(opcode: Opcode) -> (Opcode, bool) {
    TILED.iter().find(|row| row.0 == opcode).map_or((opcode, false), |&(_, tiled, clamps)| (tiled, clamps))
}

/// The reverse of [`tiled`].
pub fn untiled(opcode: Opcode) -> Opcode {
    TILED.iter().find(|row| row.1 == opcode).map_or(opcode, |row| row.0)
}
