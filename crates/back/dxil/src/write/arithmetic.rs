//! Writes arithmetic, conversions and derivatives.

use hlslc_base::scalar::{half_to_float, nearest_half};
use hlslc_bitcode::{BinaryOp, CastOp, Predicate, TypeId, ValueId};
use hlslc_ir::{ConvertOp, FloatOp, Function, IntegerOp, Marks, MoveOp, Op, Range, Type, Value};

use self::Form::{Binary, Call, Compare};
use super::code::{Argument, Arguments, arguments, llvm_type};
use super::context::Context;
use super::held::{Held, Step, negate};
use super::values::{condition, get, get_as, get_bits, held};
use crate::operation::Operation;

/// How an operation is written.
enum Form {
    Binary(BinaryOp),
    Compare(Predicate),
    Call(Operation),
}

/// Writes `value` with its operands as `ty`.
fn plain(cx: &mut Context<'_>, form: Form, value: Value, ty: TypeId) -> ValueId {
    let operands = cx.function.operands(value);
    let mut pair = || [operands[0], operands[1]].map(|operand| get_as(cx, operand, ty));
    match form {
        Binary(op) => {
            let [left, right] = pair();
            cx.code.binary(op, left, right)
        }
        Compare(predicate) => {
            let [left, right] = pair();
            cx.code.compare(predicate, left, right)
        }
        Call(operation) => {
            let arguments: Arguments = operands.iter().map(|&operand| get_as(cx, operand, ty).into()).collect();
            cx.code.call(operation, ty, &arguments)
        }
    }
}

/// The type to compute in: `half` for a float of minimum precision, unless a constant would not survive that.
fn working_type(cx: &Context<'_>, value: Value, own: Type) -> TypeId {
    /// The least `half` that is not denormal.
    const LEAST: f32 = 1.0 / 16384.0;
    let fits = |&operand: &Value| match cx.function.constant(operand) {
        Some(bits) if cx.function[operand].ty == Type::Float => {
            let number = f32::from_bits(bits).abs();
            number == 0.0 || number >= LEAST && half_to_float(nearest_half(number.into())).is_finite()
        }
        _ => true,
    };
    let is_narrow = own == Type::Float
        && cx.function[value].marks.contains(Marks::MINIMUM_PRECISION)
        && !cx.code.is_exact
        && cx.function.operands(value).iter().all(fits);
    if is_narrow { TypeId::HALF } else { llvm_type(own) }
}

/// A sum, as a difference if a term is negated.
fn add(cx: &mut Context<'_>, value: Value, ty: TypeId) -> ValueId {
    let [left, right] = [0, 1].map(|position| cx.function.operand(value, position));
    let [plus, minus] = if ty.is_float() { [BinaryOp::FAdd, BinaryOp::FSub] } else { [BinaryOp::Add, BinaryOp::Sub] };
    for (kept, taken) in [(left, right), (right, left)] {
        if !cx.function[taken].is_free()
            && let Some(taken) = held(cx, taken).negated()
        {
            let (kept, taken) = (get_as(cx, kept, ty), cx.code.resize(taken, ty, false));
            return cx.code.binary(minus, kept, taken);
        }
    }
    plain(cx, Binary(plus), value, ty)
}

/// The operation for a comparison of a magnitude with infinity, which a driver could fold as `fast` code has none.
fn class_test(function: &Function, value: Value) -> Option<Operation> {
    let operation = match function[value].op {
        Op::FEq => Operation::IsInf,
        Op::FLt => Operation::IsFinite,
        _ => return None,
    };
    let [magnitude, bound] = [0, 1].map(|position| function.operand(value, position));
    let is_test = (function[magnitude].op, function[magnitude].ty) == (Op::FAbs, Type::Float)
        && function.float_constant(bound) == Some(f64::INFINITY);
    if is_test { Some(operation) } else { None }
}

/// Nothing reads a magnitude but a [`class_test`], to which the sign is nothing.
fn is_only_classified(cx: &Context<'_>, magnitude: Value) -> bool {
    let tests = |it: Value| class_test(cx.function, it).is_some() && cx.function.operand(it, 0) == magnitude;
    cx.liveness.uses(magnitude) == 1 && cx.following(magnitude).any(tests)
}

pub fn float(cx: &mut Context<'_>, op: FloatOp, value: Value) -> Held {
    let operands = cx.function.operands(value);
    let (first, own) = (operands[0], cx.function[operands[0]].ty);
    let ty = working_type(cx, value, own);
    let form = match op {
        FloatOp::FNeg => {
            let id = get_as(cx, first, ty);
            return if cx.code.is_exact { negate(cx.code, id).into() } else { Held { id, step: Step::Negate } };
        }
        FloatOp::FAdd => return add(cx, value, ty).into(),
        FloatOp::Rcp => {
            let one = match ty {
                TypeId::HALF => nearest_half(1.0).into(),
                TypeId::FLOAT => 1_f32.to_bits().into(),
                _ => 1_f64.to_bits(),
            };
            let (one, divisor) = (cx.code.module.scalar(ty, one), get_as(cx, first, ty));
            return cx.code.binary(BinaryOp::FDiv, one, divisor).into();
        }
        FloatOp::FNe if own == Type::Float && first == operands[1] => {
            let tested = get(cx, first);
            return cx.code.call(Operation::IsNaN, TypeId::FLOAT, &arguments![tested]).into();
        }
        FloatOp::FAbs if is_only_classified(cx, value) => return held(cx, first),
        FloatOp::FEq | FloatOp::FLt if let Some(operation) = class_test(cx.function, value) => {
            let tested = get(cx, first);
            return cx.code.call(operation, TypeId::FLOAT, &arguments![tested]).into();
        }
        FloatOp::FEq | FloatOp::FNe | FloatOp::FLt | FloatOp::FGe => {
            // A fast comparison may take its operands for finite.
            let is_special = |&operand: &Value| cx.function.float_constant(operand).is_some_and(|it| !it.is_finite());
            cx.code.is_exact |= first == operands[1] || operands.iter().any(is_special);
            Compare(match op {
                FloatOp::FEq => Predicate::FOeq,
                FloatOp::FNe => Predicate::FUne,
                FloatOp::FLt => Predicate::FOlt,
                _ => Predicate::FOge,
            })
        }
        FloatOp::FMul => Binary(BinaryOp::FMul),
        FloatOp::FDiv => Binary(BinaryOp::FDiv),
        FloatOp::FRem => Binary(BinaryOp::FRem),
        FloatOp::FAbs => Call(Operation::FAbs),
        FloatOp::Saturate => Call(Operation::Saturate),
        FloatOp::FMin => Call(Operation::FMin),
        FloatOp::FMax => Call(Operation::FMax),
        FloatOp::Fma if own == Type::Double => Call(Operation::Fma),
        FloatOp::Fma => Call(Operation::FMad),
        FloatOp::Dot => Call([Operation::Dot2, Operation::Dot3, Operation::Dot4][operands.len() / 2 - 2]),
        FloatOp::Sqrt => Call(Operation::Sqrt),
        FloatOp::Rsq => Call(Operation::Rsqrt),
        FloatOp::Exp2 => Call(Operation::Exp),
        FloatOp::Log2 => Call(Operation::Log),
        FloatOp::Sin => Call(Operation::Sin),
        FloatOp::Cos => Call(Operation::Cos),
        FloatOp::Tan => Call(Operation::Tan),
        FloatOp::Asin => Call(Operation::Asin),
        FloatOp::Acos => Call(Operation::Acos),
        FloatOp::Atan => Call(Operation::Atan),
        FloatOp::Sinh => Call(Operation::Hsin),
        FloatOp::Cosh => Call(Operation::Hcos),
        FloatOp::Tanh => Call(Operation::Htan),
        FloatOp::Frac => Call(Operation::Frc),
        FloatOp::Floor => Call(Operation::Round_ni),
        FloatOp::Ceil => Call(Operation::Round_pi),
        FloatOp::Round => Call(Operation::Round_ne),
        FloatOp::Trunc => Call(Operation::Round_z),
        FloatOp::Atan2 | FloatOp::SetLess | FloatOp::SetAtLeast | FloatOp::SelectBySign => {
            unreachable!("{op:?} is not made for DXIL")
        }
    };
    plain(cx, form, value, ty).into()
}

/// What needs no instruction yet, or another than its opcode's.
fn shortcut(cx: &mut Context<'_>, op: IntegerOp, value: Value) -> Option<Held> {
    let (ty, operands) = (cx.function[value].ty, cx.function.operands(value));
    let (first, constant) = (operands[0], operands.get(1).and_then(|&second| cx.function.constant(second)));
    Some(match (op, ty, constant) {
        (IntegerOp::INeg, Type::Int, _) => match held(cx, first).as_bool(cx.code) {
            Some((flag, is_signed)) => Held::narrow(flag, !is_signed),
            None => held(cx, first).scaled(cx.code, u32::MAX, 0),
        },
        (IntegerOp::INeg, ..) | (IntegerOp::Not, Type::Bool, _) => Held { id: get(cx, first), step: Step::Negate },
        (IntegerOp::IAdd, Type::Int, Some(addend)) => held(cx, first).scaled(cx.code, 1, addend),
        (IntegerOp::IMul, Type::Int, Some(factor)) => held(cx, first).scaled(cx.code, factor, 0),
        (IntegerOp::And, Type::Int, Some(1)) => held(cx, first).as_bool(cx.code)?.0.into(),
        (IntegerOp::And, Type::Int, _) => return masked(cx, value),
        (IntegerOp::INe, _, Some(0)) => held(cx, first).as_bool(cx.code)?.0.into(),
        (IntegerOp::IEq, _, Some(0)) => Held { id: held(cx, first).as_bool(cx.code)?.0, step: Step::Negate },
        _ => return None,
    })
}

/// An `and` with a bool's bits, as a choice. It is made among floats if that is what the bits are.
fn masked(cx: &mut Context<'_>, value: Value) -> Option<Held> {
    let [left, right] = [0, 1].map(|position| cx.function.operand(value, position));
    let mask = |(mask, other)| Some((cx.find(mask)?.as_bool(cx.code).filter(|&(_, is_signed)| is_signed)?.0, other));
    let (flag, other) = [(left, right), (right, left)].into_iter().find_map(mask)?;
    let is_float = cx.following(value).any(|later| cx.function.matches(later, Op::Bitcast) == Some([value]));
    let ty = if is_float { TypeId::FLOAT } else { TypeId::I32 };
    let (kept, zero) = (get_bits(cx, other, ty), cx.code.module.zero(ty));
    Some(cx.code.select(flag, kept, zero).into())
}

pub fn integer(cx: &mut Context<'_>, op: IntegerOp, value: Value) -> Held {
    if let Some(held) = shortcut(cx, op, value) {
        return held;
    }
    let operands = cx.function.operands(value);
    let ty = llvm_type(cx.function[operands[0]].ty);
    let id = match op {
        IntegerOp::Not => {
            let operand = get(cx, operands[0]);
            cx.code.binary_with(BinaryOp::Xor, operand, u64::MAX)
        }
        IntegerOp::IAdd => add(cx, value, ty),
        IntegerOp::Shl => shift(cx, BinaryOp::Shl, value),
        IntegerOp::UShr => shift(cx, BinaryOp::LShr, value),
        IntegerOp::IShr => shift(cx, BinaryOp::AShr, value),
        IntegerOp::UDiv => divide(cx, BinaryOp::UDiv, value),
        IntegerOp::URem => divide(cx, BinaryOp::URem, value),
        IntegerOp::IDiv => divide(cx, BinaryOp::SDiv, value),
        IntegerOp::IRem => divide(cx, BinaryOp::SRem, value),
        IntegerOp::UMulHigh | IntegerOp::IMulHigh => {
            let operation = if op == IntegerOp::UMulHigh { Operation::UMul } else { Operation::IMul };
            let product = plain(cx, Call(operation), value, ty);
            cx.code.extract(product, 0)
        }
        IntegerOp::UDotBytes | IntegerOp::IDotBytes => {
            let is_signed = op == IntegerOp::IDotBytes;
            let arguments = arguments![0, get(cx, operands[0]), get(cx, operands[1])];
            cx.code.call(
                if is_signed { Operation::Dot4AddI8Packed } else { Operation::Dot4AddU8Packed },
                ty,
                &arguments,
            )
        }
        _ => plain(cx, integer_form(op), value, ty),
    };
    id.into()
}

fn integer_form(op: IntegerOp) -> Form {
    match op {
        IntegerOp::And => Binary(BinaryOp::And),
        IntegerOp::Or => Binary(BinaryOp::Or),
        IntegerOp::Xor => Binary(BinaryOp::Xor),
        IntegerOp::IMul => Binary(BinaryOp::Mul),
        IntegerOp::UMin => Call(Operation::UMin),
        IntegerOp::UMax => Call(Operation::UMax),
        IntegerOp::IMin => Call(Operation::IMin),
        IntegerOp::IMax => Call(Operation::IMax),
        IntegerOp::CountBits => Call(Operation::Countbits),
        IntegerOp::ReverseBits => Call(Operation::Bfrev),
        IntegerOp::ULeadingBit => Call(Operation::FirstbitHi),
        IntegerOp::ILeadingBit => Call(Operation::FirstbitSHi),
        IntegerOp::TrailingBit => Call(Operation::FirstbitLo),
        IntegerOp::UExtractBits => Call(Operation::Ubfe),
        IntegerOp::IExtractBits => Call(Operation::Ibfe),
        IntegerOp::InsertBits => Call(Operation::Bfi),
        IntegerOp::Msad => Call(Operation::Msad),
        IntegerOp::IEq => Compare(Predicate::Eq),
        IntegerOp::INe => Compare(Predicate::Ne),
        IntegerOp::ULt => Compare(Predicate::Ult),
        IntegerOp::UGe => Compare(Predicate::Uge),
        IntegerOp::ILt => Compare(Predicate::Slt),
        IntegerOp::IGe => Compare(Predicate::Sge),
        _ => unreachable!("{op:?} takes more than one instruction"),
    }
}

/// LLVM leaves a shift by the width or more undefined.
fn shift(cx: &mut Context<'_>, op: BinaryOp, value: Value) -> ValueId {
    let (ty, count) = (cx.function[value].ty, cx.function.operand(value, 1));
    let (shifted, mask) = (get(cx, cx.function.operand(value, 0)), u64::from(ty.bits() - 1));
    let is_in_range = || ty == Type::Int && Range::of(cx.function, count).unsigned().most <= mask as i64;
    let count = match cx.function.wide_constant(count) {
        Some(constant) => cx.code.module.scalar(llvm_type(ty), constant & mask),
        None if is_in_range() => get(cx, count),
        None => {
            let count = get(cx, count);
            cx.code.binary_with(BinaryOp::And, count, mask)
        }
    };
    cx.code.binary(op, shifted, count)
}

/// The validator refuses a divisor that is the constant 0, and DXC folds such a quotient to 0.
fn divide(cx: &mut Context<'_>, op: BinaryOp, value: Value) -> ValueId {
    let divisor = get(cx, cx.function.operand(value, 1));
    if cx.code.module.as_scalar(divisor) == Some(0) {
        return divisor;
    }
    let dividend = get(cx, cx.function.operand(value, 0));
    cx.code.binary(op, dividend, divisor)
}

pub fn convert(cx: &mut Context<'_>, op: ConvertOp, value: Value) -> Held {
    let (source, own) = (cx.function.operand(value, 0), cx.function[value].ty);
    let (ty, is_widening) = (llvm_type(own), own.size() > cx.function[source].ty.size());
    // A narrower form of the same number will do.
    let number = |cx: &mut Context<'_>, is_signed: bool| match held(cx, source) {
        Held { id, step: Step::Convert { is_signed: has_sign } }
            if cx.code.type_of(id).is_float() == cx.function[source].ty.is_float() && has_sign == is_signed =>
        {
            id
        }
        _ => get(cx, source),
    };
    let (cast, operand, to) = match op {
        ConvertOp::FConvert | ConvertOp::UConvert | ConvertOp::IConvert if is_widening => {
            let is_signed = op == ConvertOp::IConvert;
            return Held::narrow(number(cx, is_signed), is_signed);
        }
        ConvertOp::FConvert | ConvertOp::UConvert | ConvertOp::IConvert => return get_as(cx, source, ty).into(),
        ConvertOp::F32ToF16 => return plain(cx, Call(Operation::LegacyF32ToF16), value, TypeId::FLOAT).into(),
        ConvertOp::F16ToF32 => return plain(cx, Call(Operation::LegacyF16ToF32), value, TypeId::I32).into(),
        ConvertOp::FToI => (CastOp::FpToSi, number(cx, false), ty),
        ConvertOp::FToU => (CastOp::FpToUi, number(cx, false), ty),
        ConvertOp::IToF | ConvertOp::UToF => {
            let is_flag = held(cx, source).as_bool(cx.code).is_some_and(|(_, is_signed)| !is_signed);
            let is_signed = op == ConvertOp::IToF && !is_flag;
            let cast = if is_signed { CastOp::SiToFp } else { CastOp::UiToFp };
            (cast, number(cx, is_signed), working_type(cx, value, own))
        }
    };
    cx.code.cast(cast, operand, to).into()
}

pub fn pass_on(cx: &mut Context<'_>, op: MoveOp, value: Value) -> Held {
    let (operands, own) = (cx.function.operands(value), cx.function[value].ty);
    let first = operands[0];
    match op {
        MoveOp::Precise | MoveOp::NonUniform => held(cx, first),
        MoveOp::Bitcast if cx.function[first].ty == Type::Bool && own != Type::Int => {
            get_bits(cx, first, TypeId::I32).into()
        }
        MoveOp::Bitcast => match cx.find(first) {
            Some(Held { id, step: Step::Convert { .. } }) if cx.code.type_of(id) == llvm_type(own) => id.into(),
            _ => Held::narrow(get(cx, first), cx.function[first].ty == Type::Bool),
        },
        MoveOp::Join => {
            let [low, high] = [first, operands[1]].map(|word| get(cx, word));
            cx.code.join(low, high, llvm_type(own)).into()
        }
        MoveOp::LowWord | MoveOp::HighWord => {
            let wide = get(cx, first);
            cx.code.word(wide, op == MoveOp::HighWord).into()
        }
        MoveOp::Select => {
            let ((flag, is_opposite), ty) = (condition(cx, first), working_type(cx, value, own));
            let [if_true, if_false] =
                [is_opposite, !is_opposite].map(|it| get_as(cx, operands[1 + usize::from(it)], ty));
            cx.code.select(flag, if_true, if_false).into()
        }
    }
}

/// The validator refuses that of some constants.
pub fn derivative(cx: &mut Context<'_>, operation: Operation, value: Value) -> Held {
    let (operand, ty) = (cx.function.operand(value, 0), working_type(cx, value, Type::Float));
    if cx.function.constant(operand).is_some() {
        return cx.code.module.zero(ty).into();
    }
    let argument = Argument::from(get_as(cx, operand, ty));
    cx.code.call(operation, ty, &[argument]).into()
}
