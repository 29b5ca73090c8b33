//! Scalars as the 32-bit words that buffers and signatures hold.

use hlslc_ir::{Builder, Instruction, Op, Type, Value};
use hlslc_sema::types::ScalarType;
use smallvec::{SmallVec, smallvec};

use super::emitter::Emitter;
use super::operators::convert_scalar;

/// A scalar of type `ty`. `load` gives its first or second word, as an integer or a float.
#[inline]
pub fn from_words(builder: &mut Builder, ty: Type, mut load: impl FnMut(&mut Builder, Type, u32) -> Value) -> Value {
    match ty {
        Type::Bool => {
            let word = load(builder, Type::Int, 0);
            builder.binary(Op::INe, word, builder.zero())
        }
        Type::Double => {
            let halves = [load(builder, Type::Int, 0), load(builder, Type::Int, 1)];
            builder.emit(Instruction::of(Op::MakeDouble), &halves)
        }
        _ => load(builder, ty, 0),
    }
}

/// A scalar that leaves the shader, in a buffer or an output.
pub fn exported(code: &mut Emitter<'_>, value: Value) -> Value {
    let is_bool = code.builder[value].ty == Type::Bool;
    if is_bool && code.target.stores_true_as_one {
        convert_scalar(&mut code.builder, value, ScalarType::Bool, ScalarType::Int)
    } else {
        value
    }
}

/// A true `bool` is stored as all ones, as fxc stores it.
#[inline]
pub fn to_words(builder: &mut Builder, value: Value) -> SmallVec<[Value; 2]> {
    match builder[value].ty {
        Type::Bool => smallvec![builder.convert(Op::Bitcast, Type::Int, value)],
        Type::Double => [Op::DoubleLow, Op::DoubleHigh].map(|half| builder.convert(half, Type::Int, value)).into(),
        _ => smallvec![value],
    }
}
