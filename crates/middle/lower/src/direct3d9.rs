//! What conversions and operators have to mind on Direct3D 9, where every number is a float.

use hlslc_diagnostics::Code;
use hlslc_ir::{Builder, Contents, Instruction, Op, Type, Value};
use hlslc_sema::tree::{ExpressionId, ExpressionKind};
use hlslc_sema::types::{ScalarType, TypeId};

use crate::context::{Context, scalar_of};
use crate::error::{Result, fail};
use crate::expression::scalar;
use crate::intrinsics::may_be_negative;
use crate::operators::convert_component;

const NEGATIVE_UINT: Code = Code(3548);
const NO_DOUBLES: Code = Code(3684);

/// Refuses a `double`, and a `uint` that is made from a number of unknown sign.
pub fn check_conversion(cx: &Context<'_>, values: &[Value], from: ScalarType, to: ScalarType) -> Result<()> {
    let profile = cx.options.profile;
    let is_double = profile.is_direct3d9() && [from, to].contains(&ScalarType::Double);
    // fxc learns signs from conditions and from `unorm` textures, so after a branch or a sample nothing is refused.
    let is_negative = to.is_unsigned()
        && !from.is_unsigned()
        && !cx.builder.contents.intersects(Contents::BRANCH | Contents::GRADIENT)
        && !cx.builder.is_in_branch()
        && values.iter().any(|&value| has_unknown_sign(cx, value));
    let (code, fault) = match (is_double, is_negative) {
        _ if cx.options.relaxed => return Ok(()),
        (true, _) => (NO_DOUBLES, format!("{profile} does not support double-precision floating-point")),
        (_, true) => {
            let rule = "uints can only be used with known-positive values, use int if possible";
            (NEGATIVE_UINT, format!("in {profile} {rule} (--relaxed allows it)"))
        }
        _ => return Ok(()),
    };
    fail(code, cx.location(), fault)
}

/// Evaluates an index, which may be a float of any sign and is then rounded down.
pub fn index(cx: &mut Context<'_>, id: ExpressionId) -> Result<Value> {
    let operand = match cx.program[id].kind {
        ExpressionKind::Convert(operand) if cx.program[operand].ty.numeric().is_some_and(|it| it.scalar.is_float()) => {
            operand
        }
        _ => return scalar(cx, id),
    };
    let value = scalar(cx, operand)?;
    let is_cast_to_int = !scalar_of(cx.program[id].ty).is_unsigned();
    let rounded = if is_cast_to_int { value } else { cx.builder.unary(Op::Floor, value) };
    Ok(convert_component(&mut cx.builder, rounded, cx.program[operand].ty, TypeId::INT))
}

fn has_unknown_sign(cx: &Context<'_>, value: Value) -> bool {
    match (cx.builder[value].ty, cx.builder.matches(value, Op::FToI)) {
        (_, Some([float])) => may_be_negative(&cx.builder, float),
        (Type::Float, _) => may_be_negative(&cx.builder, value),
        _ => declared_scalar(cx, value) == Some(ScalarType::Int),
    }
}

/// The type of the numbers of the uniform that `value` reads, unless that is a struct.
fn declared_scalar(cx: &Context<'_>, value: Value) -> Option<ScalarType> {
    let [buffer, _] = cx.builder.matches(value, Op::Uniform)?;
    cx.builder.matches::<1>(buffer, Op::Object)?;
    let variable = cx.description.resources.constant(cx.builder[buffer].resource())?;
    Some(cx.types.innermost(cx.program[variable].ty).0.numeric()?.scalar)
}

/// Direct3D 9 has both kinds of integer in floats, so a cast between them does not wrap.
pub fn keep_large(builder: &mut Builder, value: Value) -> Value {
    let large = builder.constant(value).filter(|&bits| i32::try_from(bits).is_err());
    large.map_or(value, |bits| builder.emit(Instruction::of(Op::LargeInteger).with_bits(bits), &[]))
}

/// Direct3D 9 keeps its integers in floats.
pub fn refuse_bitwise(cx: &mut Context<'_>, values: &[Value]) {
    values.iter().for_each(|&value| cx.refuse(value, "bitwise operations"));
}

/// fxc takes `uniform == true` for arithmetic, so the `bool` lies in a `c#` register unless the source gives it a `b#`.
pub fn compared_with_true(cx: &mut Context<'_>, sides: [Value; 2], test: Value) -> Option<Value> {
    let builder = &cx.builder;
    let op = if builder[test].op == Op::INe { Op::IEq } else { Op::INe };
    let [uniform, zero] = builder.matches(test, Op::INe).or(builder.matches(test, Op::IEq))?;
    declared_scalar(cx, uniform).filter(|&scalar| scalar == ScalarType::Bool && zero == builder.zero())?;
    let resource = &cx.description.interface.resources[builder[builder.operand(uniform, 0)].resource()];
    let is_true = |&side: &Value| builder.constant(side).is_some_and(|bits| bits != 0);
    (sides.iter().any(is_true) && resource.requested_static_registers.condition.is_none())
        .then(|| cx.builder.binary_with(op, uniform, 1))
}
