//! Writes arithmetic. Wherever SPIR-V leaves a result undefined, this computes Direct3D's.

use arrayvec::ArrayVec;
use hlslc_ir::{Marks, Op, Rules, Value};
use spirv::{Capability, Decoration, GLOp, Op as Spv};

use crate::context::Context;
use crate::values::{Lanes, construct, kind_of, vector, vector_as};
use crate::writer::{Id, Kind};

const SHIFT_MASK: u32 = 31;
const WORD_BITS: u32 = 32;

pub fn has_vector_form(op: Op) -> bool {
    use Op::{DdxCoarse, DdyFine, Dot, DoubleHigh, DoubleLow, F16ToF32, F32ToF16, IsMapped, MakeDouble};
    (op.is_arithmetic() || (DdxCoarse..=DdyFine).contains(&op))
        && !matches!(op, MakeDouble | DoubleLow | DoubleHigh | Dot | F32ToF16 | F16ToF32 | IsMapped)
}

fn core(op: Op, kind: Kind) -> Option<Spv> {
    Some(match (op, kind) {
        (Op::Not, Kind::Bool) => Spv::LogicalNot,
        (Op::And, Kind::Bool) => Spv::LogicalAnd,
        (Op::Or, Kind::Bool) => Spv::LogicalOr,
        (Op::Xor, Kind::Bool) => Spv::LogicalNotEqual,
        (Op::Not, _) => Spv::Not,
        (Op::And, _) => Spv::BitwiseAnd,
        (Op::Or, _) => Spv::BitwiseOr,
        (Op::Xor, _) => Spv::BitwiseXor,
        (Op::INeg, _) => Spv::SNegate,
        (Op::IAdd, _) => Spv::IAdd,
        (Op::IMul, _) => Spv::IMul,
        (Op::Shl, _) => Spv::ShiftLeftLogical,
        (Op::UShr, _) => Spv::ShiftRightLogical,
        (Op::IShr, _) => Spv::ShiftRightArithmetic,
        (Op::UDiv, _) => Spv::UDiv,
        (Op::URem, _) => Spv::UMod,
        (Op::CountBits, _) => Spv::BitCount,
        (Op::ReverseBits, _) => Spv::BitReverse,
        (Op::FNeg, _) => Spv::FNegate,
        (Op::FAdd, _) => Spv::FAdd,
        (Op::FMul, _) => Spv::FMul,
        (Op::FDiv, _) => Spv::FDiv,
        (Op::Dot, _) => Spv::Dot,
        (Op::IToF, _) => Spv::ConvertSToF,
        (Op::UToF, _) => Spv::ConvertUToF,
        (Op::FConvert, _) => Spv::FConvert,
        (Op::IEq, _) => Spv::IEqual,
        (Op::INe, _) => Spv::INotEqual,
        (Op::ULt, _) => Spv::ULessThan,
        (Op::UGe, _) => Spv::UGreaterThanEqual,
        (Op::ILt, _) => Spv::SLessThan,
        (Op::IGe, _) => Spv::SGreaterThanEqual,
        (Op::FEq, _) => Spv::FOrdEqual,
        (Op::FNe, _) => Spv::FUnordNotEqual,
        (Op::FLt, _) => Spv::FOrdLessThan,
        (Op::FGe, _) => Spv::FOrdGreaterThanEqual,
        (Op::Select, _) => Spv::Select,
        (Op::IsMapped, _) => Spv::ImageSparseTexelsResident,
        (Op::DdxCoarse, _) => Spv::DPdxCoarse,
        (Op::DdyCoarse, _) => Spv::DPdyCoarse,
        (Op::DdxFine, _) => Spv::DPdxFine,
        (Op::DdyFine, _) => Spv::DPdyFine,
        _ => return None,
    })
}

fn extended(op: Op) -> Option<GLOp> {
    Some(match op {
        Op::UMin => GLOp::UMin,
        Op::UMax => GLOp::UMax,
        Op::IMin => GLOp::SMin,
        Op::IMax => GLOp::SMax,
        Op::TrailingBit => GLOp::FindILsb,
        Op::FAbs => GLOp::FAbs,
        Op::FMin => GLOp::NMin,
        Op::FMax => GLOp::NMax,
        Op::Fma => GLOp::Fma,
        Op::Sqrt => GLOp::Sqrt,
        Op::Rsq => GLOp::InverseSqrt,
        Op::Exp2 => GLOp::Exp2,
        Op::Log2 => GLOp::Log2,
        Op::Sin => GLOp::Sin,
        Op::Cos => GLOp::Cos,
        Op::Frac => GLOp::Fract,
        Op::Floor => GLOp::Floor,
        Op::Ceil => GLOp::Ceil,
        Op::Round => GLOp::RoundEven,
        Op::Trunc => GLOp::Trunc,
        _ => return None,
    })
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
    let right_is =
        |is_safe: fn(u32) -> bool| column(1).iter().all(|&right| function.constant(right).is_some_and(is_safe));
    let needs_guard = match op {
        Op::Shl | Op::UShr | Op::IShr => !right_is(|count| count < WORD_BITS),
        Op::UDiv | Op::URem => !right_is(|divisor| divisor != 0),
        _ => false,
    };
    let is_exact = instruction.is_precise() || cx.globals.options.rules < Rules::Relaxed;
    let lanes = &mut Lanes { writer: cx.writer(), width: pack.len() };
    match op {
        Op::IsMapped => lanes.writer.require(Capability::SparseResidency),
        Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine => {
            lanes.writer.require(Capability::DerivativeControl)
        }
        _ => {}
    }
    let result = match (core(op, kind), extended(op)) {
        (Some(core), _) if needs_guard => guarded(lanes, core, operands[0], operands[1]),
        (Some(core), _) => lanes.apply(core, kind, &operands),
        (_, Some(extended)) => lanes.extended(extended, kind, &operands),
        _ if (Op::UMulHigh..=Op::Msad).contains(&op) => on_bits(lanes, op, &operands),
        _ => on_floats(lanes, op, source, &operands),
    };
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
fn guarded(lanes: &mut Lanes<'_>, op: Spv, left: Id, right: Id) -> Id {
    if !matches!(op, Spv::UDiv | Spv::UMod) {
        let count = lanes.integer_with(Spv::BitwiseAnd, right, SHIFT_MASK);
        return lanes.integer(op, left, count);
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
fn on_floats(lanes: &mut Lanes<'_>, op: Op, source: Kind, operands: &[Id]) -> Id {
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
        Op::F32ToF16 => to_half(lanes, x),
        Op::F16ToF32 => {
            let pair = lanes.writer.numeric(Kind::Float, 2);
            let halves = lanes.writer.extended(GLOp::UnpackHalf2x16, pair, operands);
            lanes.apply(Spv::CompositeExtract, Kind::Float, &[halves, 0])
        }
        Op::MakeDouble => {
            let words = construct(lanes.writer, Kind::Uint, operands);
            lanes.extended(GLOp::PackDouble2x32, Kind::Double, &[words])
        }
        Op::DoubleLow | Op::DoubleHigh => {
            let pair = lanes.writer.numeric(Kind::Uint, 2);
            let words = lanes.writer.extended(GLOp::UnpackDouble2x32, pair, operands);
            lanes.apply(Spv::CompositeExtract, Kind::Uint, &[words, (op == Op::DoubleHigh).into()])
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
fn to_half(lanes: &mut Lanes<'_>, x: Id) -> Id {
    let zero = lanes.real(Kind::Float, 0.0);
    let pair = construct(lanes.writer, Kind::Float, &[x, zero]);
    let half = lanes.extended(GLOp::PackHalf2x16, Kind::Uint, &[pair]);
    let rounded = on_floats(lanes, Op::F16ToF32, Kind::Uint, &[half]);
    let sizes = [rounded, x].map(|number| lanes.extended(GLOp::FAbs, Kind::Float, &[number]));
    let grew = lanes.apply(Spv::FOrdGreaterThan, Kind::Bool, &sizes);
    let step = lanes.cast(grew, Kind::Bool, Kind::Uint);
    lanes.integer(Spv::IAdd, half, step)
}
