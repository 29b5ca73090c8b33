//! Conversions and operators, on values that are already evaluated.

use std::cell::RefCell;

use hlslc_base::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::numbers;
use hlslc_diagnostics::message::opt::division_by_zero;
use hlslc_ir::evaluate::TRUE;
use hlslc_ir::{Builder, Marks, Op, Type, Value};
use hlslc_sema::overflows;
use hlslc_sema::tree::{BinaryOperator as B, Bits, UnaryOperator};
use hlslc_sema::types::{Reshape, ScalarType, TypeId};
use hlslc_target::{Profile, Target};

use super::emitter::Emitter;
use super::floats_only::{check_conversion, check_difference, compared_with_true, keep_large, refuse_bitwise};
use super::values::{Values, ir_type, is_unset, scalar_of, scalar_type, shape_of};
use super::vector::{Vector, lanewise, transposed};
use crate::error::{Result, message};

pub fn constant_component(builder: &mut Builder, ty: Type, bits: Bits) -> Value {
    if ty == Type::Object { builder.undefined(ty) } else { builder.bits(ty, constant_bits(ty, bits)) }
}

/// A component of a constant as the IR has it.
pub fn constant_bits(ty: Type, bits: Bits) -> u64 {
    if ty == Type::Bool && bits != 0 { TRUE.into() } else { bits }
}

#[inline]
pub fn convert_scalar(builder: &mut Builder, value: Value, from: ScalarType, to: ScalarType) -> Value {
    let (source, target) = (scalar_type(from), scalar_type(to));
    if source == target {
        return value;
    }
    if is_unset(builder, value) {
        return builder.undefined(target);
    }
    let op = match (source, target) {
        (Type::Bool, _) => {
            let one = if target.is_integer() { builder.bits(target, 1) } else { builder.real(target, 1.0) };
            let zero = builder.bits(target, 0);
            return builder.select(value, one, zero);
        }
        (_, Type::Bool) => {
            let zero = builder.bits(source, 0);
            return builder.binary(if source.is_integer() { Op::INe } else { Op::FNe }, value, zero);
        }
        _ if source.is_float() => by_kind(to, [Op::FConvert, Op::FToI, Op::FToU]),
        _ if target.is_float() => by_kind(from, [Op::FConvert, Op::IToF, Op::UToF]),
        _ => by_kind(from, [Op::FConvert, Op::IConvert, Op::UConvert]),
    };
    builder.convert(op, target, value)
}

/// Any conversion that the checker allows.
pub fn convert(code: &mut Emitter<'_>, mut values: Values, from: TypeId, to: TypeId) -> Result<Values> {
    if from == to {
        return Ok(values);
    }
    let (reshape, count) = (code.types.reshape(from, to), code.types.components(to));
    code.spend(count)?;
    if let (Some(source), Some(target)) = (from.numeric(), to.numeric()) {
        if reshape == Reshape::Prefix {
            values.truncate(count as usize);
        }
        if !code.target.has_integers() {
            check_conversion(code, &values, source.scalar, target.scalar);
        }
        if source.scalar.is_float() && target.scalar.is_integer() {
            check_range(code, &values, target.scalar);
        }
        let outer = code.builder.marks;
        if target.scalar.is_minimum_precision() && target.scalar.is_float() {
            code.builder.marks = Marks::MINIMUM_PRECISION;
        }
        for value in &mut values {
            *value = convert_scalar(&mut code.builder, *value, source.scalar, target.scalar);
        }
        code.builder.marks = outer;
        if (source.scalar, target.scalar) == (ScalarType::Uint, ScalarType::Int) && !code.target.wraps_casts {
            values.iter_mut().for_each(|value| *value = keep_large(&mut code.builder, *value));
        }
        let reads_double = source.scalar == ScalarType::Double && code.target.has_double_type;
        if (reads_double || target.scalar == ScalarType::Double) && !code.target.has_double_arithmetic {
            code.refuse_with(&values, no_double_arithmetic);
        }
        return Ok(match reshape {
            Reshape::Prefix => values,
            _ => (0..count).map(|component| values[reshape.source(component) as usize]).collect(),
        });
    }
    let mut sources = Vec::with_capacity(values.len());
    code.types.for_each_component(from, &mut |ty| sources.push(ty));
    let mut result = Values::with_capacity(count as usize);
    code.types.for_each_component(to, &mut |ty| {
        let source = reshape.source(result.len() as u32) as usize;
        result.push(convert_component(&mut code.builder, values[source], sources[source], ty));
    });
    Ok(result)
}

fn no_double_arithmetic(at: Location, profile: Profile) -> Diagnostic {
    if profile.is_level9() {
        message::no_doubles_at_level9(at, profile)
    } else {
        message::no_double_arithmetic(at, profile)
    }
}

/// Warns of a known float that an integer cannot hold.
fn check_range(code: &mut Emitter<'_>, floats: &[Value], to: ScalarType) {
    if floats.iter().any(|&value| code.float_constant(value).is_some_and(|it| overflows(it, to))) {
        code.doubt(if to.is_unsigned() { numbers::outside_uint } else { numbers::outside_int });
    }
}

/// Warns of a known float divisor of 0.
pub fn check_divisor(code: &mut Emitter<'_>, divisor: &[Value]) {
    if divisor.iter().any(|&value| code.float_constant(value) == Some(0.0)) {
        code.doubt(numbers::float_division_by_zero);
    }
}

/// A number that is cast to an object, as in `(Material)0`, leaves it unassigned.
pub fn convert_component(builder: &mut Builder, value: Value, from: TypeId, to: TypeId) -> Value {
    match (from.numeric(), to.numeric()) {
        (Some(from), Some(to)) => convert_scalar(builder, value, from.scalar, to.scalar),
        (None, None) => value,
        _ => builder.undefined(ir_type(to)),
    }
}

pub fn unary(code: &mut Emitter<'_>, operator: UnaryOperator, ty: TypeId, operand: &[Value]) -> Values {
    let op = match operator {
        UnaryOperator::Negate if scalar_of(ty).is_float() => Op::FNeg,
        UnaryOperator::Negate => Op::INeg,
        UnaryOperator::Not | UnaryOperator::Complement => Op::Not,
    };
    let result = code.with_precision(ty, |code| lanewise(&mut code.builder, op, [operand]));
    if operator == UnaryOperator::Complement && !code.target.has_integers() {
        refuse_bitwise(code, &result);
    }
    result
}

/// `ty` is the type of both operands.
pub fn binary(code: &mut Emitter<'_>, operator: B, ty: TypeId, left: &[Value], right: &[Value]) -> Values {
    let scalar = scalar_of(ty);
    let mut result = code.with_precision(ty, |code| {
        if let Some(op) = library_division(code.target, operator, scalar) {
            return lanewise(&mut code.builder, op, [left, right]);
        }
        let (rows, columns) = (usize::from(shape_of(ty).rows()), usize::from(shape_of(ty).columns()));
        // A matrix that lies column by column is best computed that way.
        let lies_by_columns = |it: &[Value]| !code.side_by_side(it[0], it[1]) && code.side_by_side(it[0], it[columns]);
        if rows > 1 && columns > 1 && (lies_by_columns(left) || lies_by_columns(right)) {
            let (left, right) = (transposed(left, columns), transposed(right, columns));
            return transposed(&operate(&mut code.builder, operator, scalar, &left, &right), rows);
        }
        operate(&mut code.builder, operator, scalar, left, right)
    });
    if code.target.folds_zero_divisors && matches!(operator, B::Divide | B::Remainder) && scalar.is_integer() {
        let zero = constant_component(&mut code.builder, ir_type(ty), 0);
        result.iter_mut().zip(right).filter(|(_, divisor)| **divisor == zero).for_each(|(value, _)| *value = zero);
        return result;
    }
    if code.target.has_library() && (operator, scalar) != (B::Remainder, ScalarType::Double) {
        return result;
    }
    if !code.target.has_constant_buffers
        && matches!(operator, B::Equal | B::NotEqual)
        && let ([left], [right], [test]) = (left, right, &result[..])
        && let Some(test) = compared_with_true(code, [*left, *right], *test)
    {
        return Values::from_slice(&[test]);
    }
    let divides = matches!(operator, B::Divide | B::Remainder);
    if divides && scalar.is_integer() && right.contains(&code.zero()) {
        return divided_by_zero(code, result, right);
    }
    if divides && scalar.is_float() {
        check_divisor(code, right);
    } else if divides
        && !scalar.is_unsigned()
        && !code.target.has_legacy_intrinsics
        && left.iter().chain(right).any(|&it| code.constant(it).is_none())
    {
        code.object(numbers::signed_division(code.location()));
    } else if operator == B::Subtract && scalar.is_unsigned() && !code.target.has_integers() {
        check_difference(code, left, right);
    }
    let is_bitwise = matches!(operator, B::BitAnd | B::BitOr | B::BitXor | B::ShiftLeft | B::ShiftRight);
    match scalar {
        _ if is_bitwise && !code.target.has_integers() => refuse_bitwise(code, &result),
        ScalarType::Double if operator == B::Remainder => {
            code.refuse_with(&result, |at, _| message::double_remainder(at))
        }
        ScalarType::Double if !code.target.has_double_arithmetic => code.refuse_with(&result, no_double_arithmetic),
        _ => {}
    }
    result
}

/// The one instruction for a division that other targets write out.
fn library_division(target: &Target, operator: B, scalar: ScalarType) -> Option<Op> {
    match operator {
        B::Divide if target.has_library() => Some(by_kind(scalar, [Op::FDiv, Op::IDiv, Op::UDiv])),
        B::Remainder if target.has_library() => Some(by_kind(scalar, [Op::FRem, Op::IRem, Op::URem])),
        _ => None,
    }
}

#[cold]
fn divided_by_zero(code: &mut Emitter<'_>, mut result: Values, divisor: &[Value]) -> Values {
    let (zero, error) = (code.zero(), division_by_zero(code.location()));
    for (value, _) in result.iter_mut().zip(divisor).filter(|&(_, &divisor)| divisor == zero) {
        *value = code.builder.faulty(Type::Int, error.clone());
    }
    result
}

/// The opcode for floats, for signed integers or for unsigned ones.
pub fn by_kind(scalar: ScalarType, [float, signed, unsigned]: [Op; 3]) -> Op {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_unsigned() => unsigned,
        _ => signed,
    }
}

fn operate(builder: &mut Builder, operator: B, scalar: ScalarType, left: &[Value], right: &[Value]) -> Values {
    let pick = |ops| by_kind(scalar, ops);
    let (add, less, at_least) =
        (pick([Op::FAdd, Op::IAdd, Op::IAdd]), pick([Op::FLt, Op::ILt, Op::ULt]), pick([Op::FGe, Op::IGe, Op::UGe]));
    let op = match operator {
        B::Add => add,
        B::Subtract => {
            let negated = lanewise(builder, pick([Op::FNeg, Op::INeg, Op::INeg]), [right]);
            return lanewise(builder, add, [left, &negated]);
        }
        B::Multiply => pick([Op::FMul, Op::IMul, Op::IMul]),
        B::Divide if scalar.is_float() => Op::FDiv,
        B::Remainder if scalar.is_float() => {
            let builder = RefCell::new(builder);
            return float_remainder(Vector::new(&builder, left), Vector::new(&builder, right)).values();
        }
        B::Divide if scalar.is_unsigned() => Op::UDiv,
        B::Remainder if scalar.is_unsigned() => Op::URem,
        B::Divide | B::Remainder => {
            let op = if operator == B::Divide { Op::UDiv } else { Op::URem };
            return left.iter().zip(right).map(|(&left, &right)| builder.signed_division(op, left, right)).collect();
        }
        B::ShiftLeft => Op::Shl,
        B::ShiftRight => pick([Op::IShr, Op::IShr, Op::UShr]),
        B::BitAnd | B::And => Op::And,
        B::BitOr | B::Or => Op::Or,
        B::BitXor => Op::Xor,
        B::Less => less,
        B::GreaterEqual => at_least,
        B::Greater => return lanewise(builder, less, [right, left]),
        B::LessEqual => return lanewise(builder, at_least, [right, left]),
        B::Equal if scalar == ScalarType::Bool => {
            let differ = lanewise(builder, Op::Xor, [left, right]);
            return lanewise(builder, Op::Not, [&differ]);
        }
        B::NotEqual if scalar == ScalarType::Bool => Op::Xor,
        B::Equal => pick([Op::FEq, Op::IEq, Op::IEq]),
        B::NotEqual => pick([Op::FNe, Op::INe, Op::INe]),
    };
    lanewise(builder, op, [left, right])
}

/// The remainder has the sign of the dividend.
pub fn float_remainder<'a>(dividend: Vector<'a>, divisor: Vector<'a>) -> Vector<'a> {
    if dividend.ty() == Type::Double {
        // No target has this, and the caller refuses the result if it is read.
        return dividend.map(|builder, _| builder.distinct_undefined(Type::Double));
    }
    let quotient = dividend / divisor;
    let (is_natural, fraction) = (quotient.binary(Op::FGe, 0.0), quotient.unary(Op::FAbs).unary(Op::Frac));
    is_natural.select(fraction, -fraction) * divisor
}
