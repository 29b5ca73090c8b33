//! HLSL's values and types in the IR's terms.

use hlslc_ir::{Builder, Function, Op, Type, Value};
use hlslc_sema::tree::Modifiers;
use hlslc_sema::types::{ScalarType, Shape, TypeId, TypeKind, Types};
use smallvec::SmallVec;

/// The components of an HLSL value.
pub type Values = SmallVec<[Value; 16]>;

/// The element of a numeric type. Nothing is computed with the others, which count as `Int`.
pub fn scalar_of(ty: TypeId) -> ScalarType {
    ty.numeric().map_or(ScalarType::Int, |numeric| numeric.scalar)
}

pub fn shape_of(ty: TypeId) -> Shape {
    ty.numeric().map_or(Shape::Scalar, |numeric| numeric.shape)
}

#[inline]
pub fn scalar_type(scalar: ScalarType) -> Type {
    match scalar.held_as() {
        ScalarType::Bool => Type::Bool,
        ScalarType::Double => Type::Double,
        ScalarType::Float16 => Type::Half,
        ScalarType::Int16 | ScalarType::Uint16 => Type::Int16,
        ScalarType::Int64 | ScalarType::Uint64 | ScalarType::LiteralInt64 => Type::Int64,
        ScalarType::LiteralFloat64 => Type::Double,
        _ if scalar.is_float() => Type::Float,
        _ => Type::Int,
    }
}

/// The type of each component of a numeric type or an object. A ray query is an integer that names it.
pub fn ir_type(ty: TypeId) -> Type {
    match ty.numeric() {
        Some(numeric) => scalar_type(numeric.scalar),
        None if ty.query_flags().is_some() => Type::Int,
        None => Type::Object,
    }
}

/// Whether nothing was assigned, and no diagnostic hangs on that yet.
pub fn is_unset(builder: &Builder, value: Value) -> bool {
    builder.is_arbitrary(value) && !builder.is_poison(value)
}

/// Marks all of a value that `is_precise`, or else its `precise` fields.
pub fn mark_precise(builder: &mut Builder, types: &Types, ty: TypeId, is_precise: bool, values: &mut [Value]) {
    match types.kind(ty) {
        _ if is_precise => {
            for value in values {
                if builder[*value].ty != Type::Object && builder[*value].op != Op::Undefined {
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

/// fxc warns of a base unless it can tell its sign. This is true only where nobody could.
pub fn may_be_negative(function: &Function, mut value: Value) -> bool {
    /// How many operations back the sign is traced.
    const REACH: u32 = 3;
    let is_signed = |value: Value| match function[value].op {
        Op::Extract => matches!(function[function.operand(value, 0)].op, Op::Sample | Op::SampleLevel | Op::SampleBias),
        op => matches!(op, Op::Input | Op::Uniform | Op::LoadBuffer | Op::Sin | Op::Cos),
    };
    for _ in 0..REACH {
        match (function[value].op, function.operands(value)) {
            (Op::FMul, &[inner, factor]) if function.float_constant(factor).is_some_and(|it| it > 0.0) => value = inner,
            (Op::FAdd | Op::FMul, &[a, b]) => {
                return a != b && function[a].is_free() && function[b].is_free() && (is_signed(a) || is_signed(b));
            }
            _ => break,
        }
    }
    is_signed(value)
}
