//! Scalars as the 32-bit words that buffers, texels and signatures hold.

use hlslc_ir::{Access, Builder, Instruction, Marks, Op, Type, Value};
use hlslc_sema::types::{ScalarType, TypeId};
use smallvec::{SmallVec, smallvec};

use super::emitter::Emitter;
use super::operators::convert_scalar;
use super::values::{Values, ir_type, scalar_of};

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

/// The words of a scalar that leaves the shader, in a buffer or an output.
pub fn exported(code: &mut Emitter<'_>, value: Value) -> SmallVec<[Value; 2]> {
    if code[value].ty == Type::Bool && code.target.stores_true_as_one {
        return smallvec![convert_scalar(&mut code.builder, value, ScalarType::Bool, ScalarType::Int)];
    }
    to_words(&mut code.builder, value)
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

/// An instruction that reads a texture and gives a tuple.
pub fn access(code: &mut Emitter<'_>, instruction: Instruction, parts: &Access<'_>) -> Value {
    let value = code.builder.access(instruction, parts);
    if instruction.op.is_gradient() {
        code.require_pixel_shader(&[value], "derivatives to choose a mip level by");
    }
    value
}

/// The result of a load or a sample, as a value of `ty`.
pub fn read_texel(code: &mut Emitter<'_>, tuple: Value, ty: TypeId) -> Values {
    let (mut values, mut lanes) = (Values::new(), 0..);
    code.types.for_each_component(ty, &mut |ty| {
        let extract = |builder: &mut Builder, ty, _| builder.extract(ty, tuple, lanes.next().unwrap_or(0));
        values.push(with_marks(code, ty, |code| from_words(&mut code.builder, ir_type(ty), extract)));
    });
    values
}

/// Marks the loads of minimum precision, for which a shader needs the feature. A `half` loads as any float does.
#[inline]
pub fn with_marks(code: &mut Emitter<'_>, ty: TypeId, load: impl FnOnce(&mut Emitter<'_>) -> Value) -> Value {
    code.builder.load_marks.set(Marks::MINIMUM_PRECISION, scalar_of(ty).is_minimum_precision());
    let value = load(code);
    code.builder.load_marks = Marks::empty();
    value
}
