//! Moves scalars between their own types and the words that registers and memory hold.

use hlslc_ir::{Builder, Op, Type, Value};

/// The same bits as another type of that size.
pub fn cast(builder: &mut Builder, value: Value, ty: Type) -> Value {
    if builder[value].ty == ty { value } else { builder.convert(Op::Bitcast, ty, value) }
}

/// An integer or a bool at another width. True is 1, or with a sign -1.
pub fn resize(builder: &mut Builder, value: Value, ty: Type, is_signed: bool) -> Value {
    match (builder[value].ty, ty) {
        (Type::Bool, Type::Bool) => value,
        (Type::Bool, _) => {
            let [set, unset] = [if is_signed { u64::MAX } else { 1 }, 0].map(|bits| builder.bits(ty, bits));
            builder.select(value, set, unset)
        }
        (from, Type::Bool) => {
            let one = builder.bits(from, 1);
            let lowest = builder.binary(Op::And, value, one);
            builder.binary(Op::IEq, lowest, one)
        }
        _ => builder.resize(value, ty, is_signed),
    }
}

/// The float or the integer of 32 bits that stands for a type.
pub fn word_type(ty: Type) -> Type {
    if ty.is_float() { Type::Float } else { Type::Int }
}

/// The number that a word holds, as a type of at most 32 bits.
pub fn from_word(builder: &mut Builder, word: Value, ty: Type) -> Value {
    let word = cast(builder, word, word_type(ty));
    if ty == Type::Bool { builder.binary(Op::INe, word, builder.zero()) } else { builder.resize(word, ty, false) }
}

/// Undoes [`from_word`].
pub fn to_word(builder: &mut Builder, value: Value, is_signed: bool) -> Value {
    let ty = word_type(builder[value].ty);
    if builder[value].op == Op::Undefined { builder.undefined(ty) } else { resize(builder, value, ty, is_signed) }
}

/// The bits of a scalar of at most 32, in the low end of an integer.
pub fn pack(builder: &mut Builder, value: Value) -> Value {
    match builder[value].ty {
        Type::Half => {
            let bits = cast(builder, value, Type::Int16);
            builder.resize(bits, Type::Int, false)
        }
        Type::Int16 => builder.resize(value, Type::Int, false),
        Type::Bool => resize(builder, value, Type::Int, false),
        _ => value,
    }
}

/// Undoes [`pack`].
pub fn unpack(builder: &mut Builder, word: Value, ty: Type) -> Value {
    let bits = from_word(builder, word, if ty == Type::Half { Type::Int16 } else { ty });
    cast(builder, bits, ty)
}

/// The low and the high word of a scalar of 64 bits.
pub fn split(builder: &mut Builder, value: Value) -> [Value; 2] {
    [Op::LowWord, Op::HighWord].map(|op| builder.unary(op, value))
}
