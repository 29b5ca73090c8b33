//! What conversions and operators have to mind on a target where every number is a float.

use hlslc_ir::{Builder, Contents, Instruction, Op, Type, Value};
use hlslc_sema::types::ScalarType;

use super::emitter::Emitter;
use super::values::may_be_negative;
use crate::error::message;

/// Refuses a `double`, and a `uint` that is made from a number of unknown sign.
pub fn check_conversion(code: &mut Emitter<'_>, values: &[Value], from: ScalarType, to: ScalarType) {
    let profile = code.target.profile;
    if !code.target.has_double_type && [from, to].contains(&ScalarType::Double) {
        code.object(message::no_doubles(code.location(), profile));
    }
    if to.is_unsigned()
        && !from.is_unsigned()
        && knows_signs(code)
        && values.iter().any(|&value| has_unknown_sign(code, value))
    {
        code.object(message::negative_uint(code.location(), profile));
    }
}

/// Refuses to take a constant from a `uint` that may be 0.
pub fn check_difference(code: &mut Emitter<'_>, left: &[Value], right: &[Value]) {
    let may_be_zero = |value: Value| {
        let size = code.matches(value, Op::FToU).and_then(|[float]| code.matches(float, Op::FAbs));
        matches!(code[size.map_or(value, |[it]| it)].op, Op::Input | Op::Uniform)
    };
    let may_wrap =
        |(&left, &right): (&Value, &Value)| may_be_zero(left) && code.constant(right).is_some_and(|it| it > 0);
    if knows_signs(code) && left.iter().zip(right).any(may_wrap) {
        code.object(message::negative_uint(code.location(), code.target.profile));
    }
}

/// Refuses a bitwise operation that the checker has not folded. fxc does so even if its result is known by now.
#[cold]
pub fn refuse_bitwise(code: &mut Emitter<'_>, result: &[Value]) {
    if code.is_reachable() && result.iter().all(|&value| code.constant(value).is_some()) {
        code.object(message::bitwise_on_variables(code.location(), code.target.profile));
    }
    code.refuse_with(result, message::no_bitwise_operations);
}

/// fxc learns signs from conditions and from `unorm` textures, so after a branch or a sample nothing is refused.
fn knows_signs(code: &Emitter<'_>) -> bool {
    !code.contents.intersects(Contents::BRANCH | Contents::GRADIENT) && !code.is_in_branch()
}

fn has_unknown_sign(code: &Emitter<'_>, value: Value) -> bool {
    match (code[value].ty, code.matches(value, Op::FToI)) {
        (_, Some([float])) => may_be_negative(code, float),
        (Type::Float, _) => may_be_negative(code, value),
        _ if code.target.has_constant_buffers => code[value].op == Op::Uniform,
        _ => declared_scalar(code, value) == Some(ScalarType::Int),
    }
}

/// The type of the numbers of the uniform that `value` reads, unless that is a struct.
fn declared_scalar(code: &Emitter<'_>, value: Value) -> Option<ScalarType> {
    let [buffer, _] = code.matches(value, Op::Uniform)?;
    code.matches::<1>(buffer, Op::Object)?;
    let variable = code.resources.constant(code[buffer].resource())?;
    Some(code.types.innermost(code.program[variable].ty).0.numeric()?.scalar)
}

/// Both kinds of integer are floats, so a cast between them does not wrap.
pub fn keep_large(builder: &mut Builder, value: Value) -> Value {
    match builder.constant(value) {
        Some(bits) if (bits as i32) < 0 => builder.emit(Instruction::of(Op::LargeInteger).with_bits(bits), &[]),
        _ => value,
    }
}

/// fxc takes `uniform == true` for arithmetic, so the `bool` lies in a float register unless the source gives it
/// another.
pub fn compared_with_true(code: &mut Emitter<'_>, sides: [Value; 2], test: Value) -> Option<Value> {
    let builder = &code.builder;
    let op = if builder[test].op == Op::INe { Op::IEq } else { Op::INe };
    let [uniform, zero] = builder.matches(test, Op::INe).or(builder.matches(test, Op::IEq))?;
    let is_bool = declared_scalar(code, uniform)? == ScalarType::Bool && zero == builder.zero();
    let resource = &code.interface.resources[builder[builder.operand(uniform, 0)].resource()];
    let is_true = |&side: &Value| builder.constant(side).is_some_and(|bits| bits != 0);
    if !is_bool || !sides.iter().any(is_true) || resource.requested_static_registers.condition.is_some() {
        return None;
    }
    Some(code.builder.binary_with(op, uniform, 1))
}
