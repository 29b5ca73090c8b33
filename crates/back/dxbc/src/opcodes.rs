//! The operations of the IR that are one instruction. The selector reads the table one way, and the lifter the other.

use hlslc_bytecode::dxbc::Opcode;
use hlslc_ir::{ConvertOp, DeviceOp, Family, FloatOp, IntegerOp, Op};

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
    } but []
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
    } but [FNeg FAbs Dot SetLess SetAtLeast SelectBySign]
    Convert(ConvertOp) {
        FToI => FloatToInt, DoubleToInt;
        FToU => FloatToUint, DoubleToUint;
        IToF => IntToFloat, IntToDouble;
        UToF => UintToFloat, UintToDouble;
        FConvert => FloatToDouble, DoubleToFloat;
        F32ToF16 => FloatToHalf;
        F16ToF32 => HalfToFloat;
    } but []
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
