//! Scalars as buffers, texels and signatures hold them: as 32-bit words, or whole where the target has every width.

use hlslc_ir::{Access, Builder, Instruction, Marks, Op, Type, Value};
use hlslc_sema::types::{ScalarType, TypeId};
use smallvec::{SmallVec, smallvec};

use super::emitter::Emitter;
use super::operators::convert_scalar;
use super::values::{Values, ir_type, scalar_of};

/// How memory holds a scalar of 64 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wide {
    Whole,
    AsWords,
}

impl Wide {
    /// In a buffer or a signature that has types.
    pub fn of(code: &Emitter<'_>) -> Self {
        if code.target.has_widths() { Self::Whole } else { Self::AsWords }
    }

    /// In a structured buffer or in shared memory.
    pub fn in_memory(code: &Emitter<'_>, object: Value) -> Self {
        if code.target.has_wide_buffers || code[object].op == Op::Shared { Self::of(code) } else { Self::AsWords }
    }

    /// A texel holds integers of 64 bits, and no doubles.
    fn in_texel(ty: Type) -> Self {
        if ty == Type::Int64 { Self::Whole } else { Self::AsWords }
    }
}

/// A scalar of type `ty`. `load` gives a number of the type that it is asked for, so many bytes on.
#[inline]
pub fn from_words(
    builder: &mut Builder,
    ty: Type,
    wide: Wide,
    mut load: impl FnMut(&mut Builder, Type, u32) -> Value,
) -> Value {
    match ty {
        Type::Bool => {
            let word = load(builder, Type::Int, 0);
            builder.binary(Op::INe, word, builder.zero())
        }
        Type::Double | Type::Int64 if wide == Wide::AsWords => {
            let halves = [load(builder, Type::Int, 0), load(builder, Type::Int, 4)];
            builder.join(ty, halves)
        }
        _ => load(builder, ty, 0),
    }
}

/// The words of a scalar that leaves the shader, in a buffer or an output.
pub fn exported(code: &mut Emitter<'_>, value: Value, wide: Wide) -> SmallVec<[Value; 2]> {
    if code[value].ty == Type::Bool && code.target.stores_true_as_one {
        return smallvec![convert_scalar(&mut code.builder, value, ScalarType::Bool, ScalarType::Int)];
    }
    to_words(&mut code.builder, value, wide)
}

/// A true `bool` is stored as all ones, as fxc stores it.
#[inline]
pub fn to_words(builder: &mut Builder, value: Value, wide: Wide) -> SmallVec<[Value; 2]> {
    match builder[value].ty {
        Type::Bool => smallvec![builder.convert(Op::Bitcast, Type::Int, value)],
        Type::Double | Type::Int64 if wide == Wide::AsWords => {
            [Op::LowWord, Op::HighWord].map(|half| builder.convert(half, Type::Int, value)).into()
        }
        _ => smallvec![value],
    }
}

/// The type that stands for one of 16 bits where there are only words.
pub fn widened(ty: Type) -> Type {
    match ty {
        Type::Half => Type::Float,
        Type::Int16 => Type::Int,
        _ => ty,
    }
}

/// An instruction that reads a texture and gives a tuple.
pub fn access(code: &mut Emitter<'_>, instruction: Instruction, parts: &Access<'_>) -> Value {
    let value = code.builder.access(instruction, parts);
    if instruction.op.is_gradient() && code.target.has_samplers {
        code.require_quads(&[value], "derivatives to choose a mip level by");
    }
    value
}

/// The result of a load or a sample, as a value of `ty`.
pub fn read_texel(code: &mut Emitter<'_>, tuple: Value, ty: TypeId) -> Values {
    let (mut values, mut next) = (Values::new(), 0);
    code.types.for_each_component(ty, &mut |scalar| {
        let (ty, first) = (ir_type(scalar), next);
        let extract = |builder: &mut Builder, ty, bytes: u32| builder.extract(ty, tuple, first + bytes / 4);
        let read =
            with_marks(code, scalar, |code| from_words(&mut code.builder, widened(ty), Wide::in_texel(ty), extract));
        values.push(code.builder.resize(read, ty, false));
        next += ty.size().div_ceil(4);
    });
    values
}

/// What an instruction stores for a texel of type `ty`.
pub fn texel_data(code: &mut Emitter<'_>, values: &[Value], ty: TypeId) -> Values {
    let is_signed = !code.types.component_scalar(ty, 0).is_some_and(ScalarType::is_unsigned);
    let words = |&value: &Value| {
        let ty = code[value].ty;
        let value = code.builder.resize(value, widened(ty), is_signed);
        exported(code, value, Wide::in_texel(ty))
    };
    values.iter().flat_map(words).collect()
}

/// Marks the loads of minimum precision, for which a shader needs the feature. A `half` loads as any float does.
#[inline]
pub fn with_marks(code: &mut Emitter<'_>, ty: TypeId, load: impl FnOnce(&mut Emitter<'_>) -> Value) -> Value {
    code.builder.load_marks.set(Marks::MINIMUM_PRECISION, scalar_of(ty).is_minimum_precision());
    let value = load(code);
    code.builder.load_marks = Marks::empty();
    value
}
