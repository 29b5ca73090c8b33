//! HLSL's values and types in the IR's terms.

use hlslc_ir::{Builder, Function, Op, Type, Value};
use hlslc_sema::tree::Modifiers;
use hlslc_sema::types::{ScalarType, TypeId, TypeKind, Types};
use smallvec::SmallVec;

/// The components of an HLSL value.
pub type Values = SmallVec<[Value; 16]>;

/// The element of a numeric type. Nothing is computed with the others, which count as `Int`.
#[inline]
pub fn scalar_of(ty: TypeId) -> ScalarType {
    ty.numeric().map_or(ScalarType::Int, |numeric| numeric.scalar)
}

#[inline]
pub fn scalar_type(scalar: ScalarType) -> Type {
    match scalar {
        ScalarType::Bool => Type::Bool,
        ScalarType::Double => Type::Double,
        _ if scalar.is_float() => Type::Float,
        _ => Type::Int,
    }
}

/// The type of each component of a numeric type or an object.
#[inline]
pub fn ir_type(ty: TypeId) -> Type {
    ty.numeric().map_or(Type::Object, |numeric| scalar_type(numeric.scalar))
}

/// Whether nothing was assigned, and no diagnostic hangs on that yet.
#[inline]
pub fn is_unset(builder: &Builder, value: Value) -> bool {
    builder.is_arbitrary(value) && !builder.is_poison(value)
}

/// Marks all of a value that `is_precise`, or else its `precise` fields.
pub fn mark_precise(builder: &mut Builder, types: &Types, ty: TypeId, is_precise: bool, values: &mut [Value]) {
    match types.kind(ty) {
        _ if is_precise => {
            for value in values {
                if !matches!(builder[*value].ty, Type::Object) && builder[*value].op != Op::Undefined {
                    *value = builder.unary(Op::Precise, *value);
                }
            }
        }
        TypeKind::Array(array) => {
            for element in values.chunks_mut(types.components(array.element).max(1) as usize) {
                mark_precise(builder, types, array.element, false, element);
            }
        }
        _ => {
            for field in types.fields(ty) {
                let part = &mut values[field.first_component as usize..][..types.components(field.ty) as usize];
                mark_precise(builder, types, field.ty, field.modifiers.contains(Modifiers::PRECISE), part);
            }
        }
    }
}

/// How many operations back the sign of a base is traced.
const SIGN_REACH: u32 = 3;

/// fxc warns of a base unless it can tell its sign. This is true only where nobody could.
pub fn may_be_negative(function: &Function, value: Value) -> bool {
    is_plainly_signed(function, value, SIGN_REACH)
}

fn is_plainly_signed(function: &Function, value: Value, reach: u32) -> bool {
    let operands = function.operands(value);
    let is_free_of_sign = |&operand: &Value| reach > 0 && is_plainly_signed(function, operand, reach - 1);
    let is_positive = |operand: Value| function.float_constant(operand).is_some_and(|factor| factor > 0.0);
    match function[value].op {
        Op::Input | Op::Uniform | Op::LoadBuffer | Op::Sin | Op::Cos => true,
        Op::Extract => matches!(function[operands[0]].op, Op::Sample | Op::SampleLevel | Op::SampleBias),
        Op::FMul if is_positive(operands[1]) => is_free_of_sign(&operands[0]),
        Op::FAdd | Op::FMul => {
            operands[0] != operands[1]
                && operands.iter().all(|&it| function[it].is_free())
                && operands.iter().any(is_free_of_sign)
        }
        _ => false,
    }
}
