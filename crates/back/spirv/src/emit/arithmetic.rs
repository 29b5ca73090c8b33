//! Writes arithmetic. Wherever SPIR-V leaves a result undefined, this computes Direct3D's, unless Shader Model 6
//! leaves it undefined too.

use arrayvec::ArrayVec;
use hlslc_ir::{ConvertOp, DeviceOp, Family, FloatOp, IntegerOp, Marks, MoveOp, Op, Value};
use spirv::{Capability, Decoration, GlslStd450Op as GLOp, Op as Spv, PackedVectorFormat};

use self::Form::{Bits, Core, Extended, Floats};
use super::context::Context;
use super::values::{kind_of, vector, vector_as};
use crate::extensions::DOT_PRODUCT;
use crate::lanes::{Lanes, construct};
use crate::peephole;
use crate::writer::{Id, Kind};

const SHIFT_MASK: u32 = 31;
const WORD_BITS: u32 = 32;

pub fn has_vector_form(op: Op) -> bool {
    use Op::{Dot, F16ToF32, F32ToF16, HighWord, IDotBytes, Join, LowWord, UDotBytes};
    (op.is_arithmetic() || op.is_gradient() && !op.is_access())
        && !matches!(op, Join | LowWord | HighWord | Dot | F32ToF16 | F16ToF32 | UDotBytes | IDotBytes)
}

/// How an operation is written.
enum Form {
    Core(Spv),
    Extended(GLOp),
    /// By [`on_bits`].
    Bits,
    /// By [`on_floats`].
    Floats,
}

/// `is_guarded` if every operand must give Direct3D 11's result.
fn form(op: Op, kind: Kind, is_guarded: bool) -> Form {
    match op.family() {
        Family::Integer(op) => integer_form(op, kind),
        Family::Float(op) => float_form(op),
        Family::Convert(op) => match op {
            ConvertOp::IToF => Core(Spv::ConvertSToF),
            ConvertOp::UToF => Core(Spv::ConvertUToF),
            ConvertOp::FConvert => Core(Spv::FConvert),
            ConvertOp::UConvert => Core(Spv::UConvert),
            ConvertOp::IConvert => Core(Spv::SConvert),
            ConvertOp::FToI if !is_guarded => Core(Spv::ConvertFToS),
            ConvertOp::FToU if !is_guarded => Core(Spv::ConvertFToU),
            ConvertOp::FToI | ConvertOp::FToU | ConvertOp::F32ToF16 | ConvertOp::F16ToF32 => Floats,
        },
        Family::Move(op) => match op {
            MoveOp::Select => Core(Spv::Select),
            MoveOp::Join | MoveOp::LowWord | MoveOp::HighWord => Floats,
            MoveOp::Bitcast | MoveOp::Precise | MoveOp::NonUniform => unreachable!("{op:?} takes no instruction"),
        },
        Family::Device(op) => match op {
            DeviceOp::IsMapped => Core(Spv::ImageSparseTexelsResident),
            DeviceOp::DdxCoarse => Core(Spv::DPdxCoarse),
            DeviceOp::DdyCoarse => Core(Spv::DPdyCoarse),
            DeviceOp::DdxFine => Core(Spv::DPdxFine),
            DeviceOp::DdyFine => Core(Spv::DPdyFine),
            DeviceOp::Counted | DeviceOp::EvaluateCentroid | DeviceOp::EvaluateSample | DeviceOp::EvaluateSnapped => {
                unreachable!("{op:?} is no arithmetic")
            }
        },
        _ => unreachable!("{op:?} is no arithmetic"),
    }
}

fn integer_form(op: IntegerOp, kind: Kind) -> Form {
    match op {
        IntegerOp::Not if kind == Kind::Bool => Core(Spv::LogicalNot),
        IntegerOp::And if kind == Kind::Bool => Core(Spv::LogicalAnd),
        IntegerOp::Or if kind == Kind::Bool => Core(Spv::LogicalOr),
        IntegerOp::Xor if kind == Kind::Bool => Core(Spv::LogicalNotEqual),
        IntegerOp::Not => Core(Spv::Not),
        IntegerOp::And => Core(Spv::BitwiseAnd),
        IntegerOp::Or => Core(Spv::BitwiseOr),
        IntegerOp::Xor => Core(Spv::BitwiseXor),
        IntegerOp::INeg => Core(Spv::SNegate),
        IntegerOp::IAdd => Core(Spv::IAdd),
        IntegerOp::IMul => Core(Spv::IMul),
        IntegerOp::Shl => Core(Spv::ShiftLeftLogical),
        IntegerOp::UShr => Core(Spv::ShiftRightLogical),
        IntegerOp::IShr => Core(Spv::ShiftRightArithmetic),
        IntegerOp::UDiv => Core(Spv::UDiv),
        IntegerOp::URem => Core(Spv::UMod),
        IntegerOp::IDiv => Core(Spv::SDiv),
        IntegerOp::IRem => Core(Spv::SRem),
        IntegerOp::UDotBytes | IntegerOp::IDotBytes => Bits,
        IntegerOp::CountBits => Core(Spv::BitCount),
        IntegerOp::ReverseBits => Core(Spv::BitReverse),
        IntegerOp::IEq => Core(Spv::IEqual),
        IntegerOp::INe => Core(Spv::INotEqual),
        IntegerOp::ULt => Core(Spv::ULessThan),
        IntegerOp::UGe => Core(Spv::UGreaterThanEqual),
        IntegerOp::ILt => Core(Spv::SLessThan),
        IntegerOp::IGe => Core(Spv::SGreaterThanEqual),
        IntegerOp::UMin => Extended(GLOp::UMin),
        IntegerOp::UMax => Extended(GLOp::UMax),
        IntegerOp::IMin => Extended(GLOp::SMin),
        IntegerOp::IMax => Extended(GLOp::SMax),
        IntegerOp::TrailingBit => Extended(GLOp::FindILsb),
        IntegerOp::UMulHigh | IntegerOp::IMulHigh | IntegerOp::ULeadingBit | IntegerOp::ILeadingBit => Bits,
        IntegerOp::UExtractBits | IntegerOp::IExtractBits | IntegerOp::InsertBits | IntegerOp::Msad => Bits,
    }
}

fn float_form(op: FloatOp) -> Form {
    match op {
        FloatOp::FNeg => Core(Spv::FNegate),
        FloatOp::FAdd => Core(Spv::FAdd),
        FloatOp::FMul => Core(Spv::FMul),
        FloatOp::FDiv => Core(Spv::FDiv),
        FloatOp::FRem => Core(Spv::FRem),
        FloatOp::Dot => Core(Spv::Dot),
        FloatOp::FEq => Core(Spv::FOrdEqual),
        FloatOp::FNe => Core(Spv::FUnordNotEqual),
        FloatOp::FLt => Core(Spv::FOrdLessThan),
        FloatOp::FGe => Core(Spv::FOrdGreaterThanEqual),
        FloatOp::FAbs => Extended(GLOp::FAbs),
        FloatOp::FMin => Extended(GLOp::NMin),
        FloatOp::FMax => Extended(GLOp::NMax),
        FloatOp::Fma => Extended(GLOp::Fma),
        FloatOp::Sqrt => Extended(GLOp::Sqrt),
        FloatOp::Rsq => Extended(GLOp::InverseSqrt),
        FloatOp::Exp2 => Extended(GLOp::Exp2),
        FloatOp::Log2 => Extended(GLOp::Log2),
        FloatOp::Sin => Extended(GLOp::Sin),
        FloatOp::Cos => Extended(GLOp::Cos),
        FloatOp::Tan => Extended(GLOp::Tan),
        FloatOp::Asin => Extended(GLOp::Asin),
        FloatOp::Acos => Extended(GLOp::Acos),
        FloatOp::Atan => Extended(GLOp::Atan),
        FloatOp::Atan2 => Extended(GLOp::Atan2),
        FloatOp::Sinh => Extended(GLOp::Sinh),
        FloatOp::Cosh => Extended(GLOp::Cosh),
        FloatOp::Tanh => Extended(GLOp::Tanh),
        FloatOp::Frac => Extended(GLOp::Fract),
        FloatOp::Floor => Extended(GLOp::Floor),
        FloatOp::Ceil => Extended(GLOp::Ceil),
        FloatOp::Round => Extended(GLOp::RoundEven),
        FloatOp::Trunc => Extended(GLOp::Trunc),
        FloatOp::Saturate | FloatOp::Rcp => Floats,
        FloatOp::SetLess | FloatOp::SetAtLeast | FloatOp::SelectBySign => unreachable!("Vulkan has bools"),
    }
}

pub fn compute(cx: &mut Context<'_, '_>, pack: &[Value]) -> Id {
    let function = cx.function;
    let (instruction, first) = (function[pack[0]], function.operands(pack[0]));
    let (op, kind, source) = (instruction.op, kind_of(instruction.ty), kind_of(function[first[0]].ty));
    let column =
        |position: usize| pack.iter().map(|&lane| function.operand(lane, position)).collect::<ArrayVec<_, 4>>();
    let operands: ArrayVec<Id, 4> = match op {
        Op::Bitcast | Op::Precise | Op::NonUniform => return vector_as(cx, &column(0), kind),
        Op::Dot => first.chunks(first.len() / 2).map(|side| vector(cx, side)).collect(),
        _ => (0..first.len()).map(|position| vector(cx, &column(position))).collect(),
    };
    let is_guarded = !cx.globals.interface.profile.is_model_6();
    let right_is =
        |is_safe: &dyn Fn(u64) -> bool| column(1).iter().all(|&it| function.wide_constant(it).is_some_and(is_safe));
    let needs_guard = match op {
        Op::Shl | Op::UShr | Op::IShr => !right_is(&|count| count < instruction.ty.bits().into()),
        Op::UDiv | Op::URem => is_guarded && !right_is(&|divisor| divisor != 0),
        _ => false,
    };
    let is_exact = cx.is_exact(pack[0]);
    let lanes = &mut cx.lanes(pack.len());
    match op {
        Op::IsMapped => lanes.writer.require(Capability::SparseResidency),
        Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine => {
            lanes.writer.require(Capability::DerivativeControl)
        }
        _ => {}
    }
    let mut result = match form(op, kind, is_guarded) {
        Core(core) if needs_guard => guarded(lanes, core, kind, operands[0], operands[1]),
        Core(core) => lanes.apply(core, kind, &operands),
        Extended(extended) => lanes.extended(extended, kind, &operands),
        Bits => on_bits(lanes, op, &operands),
        Floats if op == Op::F32ToF16 && is_guarded => to_half_towards_zero(lanes, operands[0]),
        Floats => on_floats(lanes, op, [source, kind], &operands),
    };
    if !is_exact
        && !is_guarded
        && let Some((function, arguments)) = peephole::function(lanes.writer, result)
    {
        result = lanes.extended(function, kind, &arguments);
    }
    if is_exact && matches!(op, Op::FAdd | Op::FMul | Op::FDiv | Op::Rcp | Op::Fma | Op::Dot) {
        lanes.writer.decorate(result, Decoration::NoContraction, &[]);
    }
    // The IR's integers have no sign, so a driver could not tell how to widen one again.
    if instruction.marks.contains(Marks::MINIMUM_PRECISION) && kind == Kind::Float {
        lanes.writer.decorate(result, Decoration::RelaxedPrecision, &[]);
    }
    result
}

/// A shift by any count, or a division by any divisor.
fn guarded(lanes: &mut Lanes<'_>, op: Spv, kind: Kind, left: Id, right: Id) -> Id {
    if !matches!(op, Spv::UDiv | Spv::UMod) {
        let (mask, ty) = (lanes.splat(kind, (8 * kind.size() - 1).into()), lanes.writer.numeric(kind, lanes.width));
        let count = lanes.writer.shared_value(Spv::BitwiseAnd, ty, &[right, mask]);
        return lanes.writer.shared_value(op, ty, &[left, count]);
    }
    let is_zero = lanes.test_with(Spv::IEqual, right, 0);
    let divisor = lanes.replace(is_zero, 1, right);
    let result = lanes.integer(op, left, divisor);
    lanes.replace(is_zero, u32::MAX, result)
}

fn on_bits(lanes: &mut Lanes<'_>, op: Op, operands: &[Id]) -> Id {
    match op {
        Op::UMulHigh | Op::IMulHigh => {
            let half = lanes.writer.numeric(Kind::Uint, lanes.width);
            let pair = lanes.writer.ty(Spv::TypeStruct, &[half, half]);
            let multiply = if op == Op::UMulHigh { Spv::UMulExtended } else { Spv::SMulExtended };
            let product = lanes.writer.value(multiply, pair, operands);
            lanes.apply(Spv::CompositeExtract, Kind::Uint, &[product, 1])
        }
        Op::ULeadingBit | Op::ILeadingBit => {
            let find = if op == Op::ULeadingBit { GLOp::FindUMsb } else { GLOp::FindSMsb };
            let index = lanes.extended(find, Kind::Uint, operands);
            let is_missing = lanes.test_with(Spv::IEqual, index, u32::MAX);
            let from_top = lanes.integer_with(Spv::BitwiseXor, index, SHIFT_MASK);
            lanes.replace(is_missing, u32::MAX, from_top)
        }
        Op::UDotBytes | Op::IDotBytes => {
            lanes.writer.require(Capability::DotProductInput4x8BitPacked);
            lanes.writer.require_extension(DOT_PRODUCT, Capability::DotProduct);
            let operands = [operands[0], operands[1], PackedVectorFormat::PackedVectorFormat4x8Bit as u32];
            lanes.apply(if op == Op::UDotBytes { Spv::UDot } else { Spv::SDot }, Kind::Uint, &operands)
        }
        Op::Msad => (0..WORD_BITS).step_by(8).fold(operands[2], |sum, shift| {
            let [wanted, found] = [operands[0], operands[1]].map(|word| {
                let shifted = lanes.integer_with(Spv::ShiftRightLogical, word, shift);
                lanes.integer_with(Spv::BitwiseAnd, shifted, 0xff)
            });
            let difference = lanes.integer(Spv::ISub, wanted, found);
            let distance = lanes.extended(GLOp::SAbs, Kind::Uint, &[difference]);
            let is_masked = lanes.test_with(Spv::IEqual, wanted, 0);
            let term = lanes.replace(is_masked, 0, distance);
            let room = lanes.apply(Spv::Not, Kind::Uint, &[sum]);
            let term = lanes.extended(GLOp::UMin, Kind::Uint, &[term, room]);
            lanes.integer(Spv::IAdd, sum, term)
        }),
        _ => on_field(lanes, op, operands),
    }
}

/// SPIR-V's own instructions take one field for all lanes, and none that passes the top bit.
fn on_field(lanes: &mut Lanes<'_>, op: Op, operands: &[Id]) -> Id {
    let [width, offset] =
        [operands[0], operands[1]].map(|count| lanes.integer_with(Spv::BitwiseAnd, count, SHIFT_MASK));
    let ones = lanes.uint(u32::MAX);
    let above = lanes.integer(Spv::ShiftLeftLogical, ones, width);
    let mask = lanes.apply(Spv::Not, Kind::Uint, &[above]);
    if op == Op::InsertBits {
        let [mask, field] = [mask, operands[2]].map(|bits| lanes.integer(Spv::ShiftLeftLogical, bits, offset));
        let changes = lanes.integer(Spv::BitwiseXor, field, operands[3]);
        let changes = lanes.integer(Spv::BitwiseAnd, changes, mask);
        return lanes.integer(Spv::BitwiseXor, operands[3], changes);
    }
    let shift = if op == Op::UExtractBits { Spv::ShiftRightLogical } else { Spv::ShiftRightArithmetic };
    let shifted = lanes.integer(shift, operands[2], offset);
    let field = lanes.integer(Spv::BitwiseAnd, shifted, mask);
    if op == Op::UExtractBits {
        return field;
    }
    let below_sign = lanes.integer_with(Spv::ShiftRightLogical, mask, 1);
    let sign = lanes.integer(Spv::BitwiseXor, mask, below_sign);
    let flipped = lanes.integer(Spv::BitwiseXor, field, sign);
    lanes.integer(Spv::ISub, flipped, sign)
}

/// `source` is the kind of the first operand.
fn on_floats(lanes: &mut Lanes<'_>, op: Op, [source, result]: [Kind; 2], operands: &[Id]) -> Id {
    let x = operands[0];
    match op {
        Op::Saturate => {
            let [zero, one] = [0.0, 1.0].map(|bound| lanes.real(source, bound));
            lanes.extended(GLOp::NClamp, source, &[x, zero, one])
        }
        Op::Rcp => {
            let one = lanes.real(source, 1.0);
            lanes.apply(Spv::FDiv, source, &[one, x])
        }
        Op::FToI | Op::FToU => to_integer(lanes, op, source, x),
        Op::F32ToF16 => {
            let zero = lanes.real(Kind::Float, 0.0);
            let pair = construct(lanes.writer, Kind::Float, &[x, zero]);
            lanes.extended(GLOp::PackHalf2x16, Kind::Uint, &[pair])
        }
        Op::F16ToF32 => {
            let pair = lanes.writer.numeric(Kind::Float, 2);
            let halves = lanes.writer.extended(GLOp::UnpackHalf2x16, pair, operands);
            lanes.apply(Spv::CompositeExtract, Kind::Float, &[halves, 0])
        }
        Op::Join => {
            let words = construct(lanes.writer, Kind::Uint, operands);
            match result {
                Kind::Double => lanes.extended(GLOp::PackDouble2x32, result, &[words]),
                _ => lanes.apply(Spv::Bitcast, result, &[words]),
            }
        }
        Op::LowWord | Op::HighWord => {
            let pair = lanes.writer.numeric(Kind::Uint, 2);
            let words = match source {
                Kind::Double => lanes.writer.extended(GLOp::UnpackDouble2x32, pair, operands),
                _ => lanes.writer.shared_value(Spv::Bitcast, pair, operands),
            };
            lanes.apply(Spv::CompositeExtract, Kind::Uint, &[words, (op == Op::HighWord).into()])
        }
        _ => unreachable!("{op:?} is no arithmetic"),
    }
}

/// Saturates, and gives 0 for NaN.
fn to_integer(lanes: &mut Lanes<'_>, op: Op, source: Kind, x: Id) -> Id {
    let (convert, least, greatest) = match op {
        Op::FToI => (Spv::ConvertFToS, f64::from(i32::MIN), i32::MAX as u32),
        _ => (Spv::ConvertFToU, 0.0, u32::MAX),
    };
    let [least, beyond] = [least, f64::from(greatest) + 1.0].map(|bound| lanes.real(source, bound));
    let raised = lanes.extended(GLOp::NMax, source, &[x, least]);
    let converted = lanes.apply(convert, Kind::Uint, &[raised]);
    let is_beyond = lanes.apply(Spv::FOrdGreaterThanEqual, Kind::Bool, &[x, beyond]);
    let saturated = lanes.replace(is_beyond, greatest, converted);
    if op == Op::FToU {
        return saturated;
    }
    let is_nan = lanes.apply(Spv::IsNan, Kind::Bool, &[x]);
    lanes.replace(is_nan, 0, saturated)
}

/// Direct3D rounds towards zero and Vulkan may not, so a rounding that went outwards is taken back.
fn to_half_towards_zero(lanes: &mut Lanes<'_>, x: Id) -> Id {
    let half = on_floats(lanes, Op::F32ToF16, [Kind::Float, Kind::Uint], &[x]);
    let rounded = on_floats(lanes, Op::F16ToF32, [Kind::Uint, Kind::Float], &[half]);
    let sizes = [rounded, x].map(|number| lanes.extended(GLOp::FAbs, Kind::Float, &[number]));
    let grew = lanes.apply(Spv::FOrdGreaterThan, Kind::Bool, &sizes);
    let step = lanes.cast(grew, Kind::Bool, Kind::Uint);
    lanes.integer(Spv::IAdd, half, step)
}
