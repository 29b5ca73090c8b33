//! Finds the one instruction that SPIR-V has for what the IR says in several. It looks at the instructions that define
//! the operands, and leaves those to die.

use smallvec::SmallVec;
use spirv::{GlslStd450Op as GLOp, Op};

use crate::code::{GLSL, gives_either_sign};
use crate::writer::{Id, Ids, Writer};

/// An instruction that gives exactly the same.
pub fn shortened(writer: &Writer, op: Op, operands: &[Id]) -> (Op, Ids) {
    let either_way = |a, b| [(a, b), (b, a)].into_iter();
    let code = &writer.code;
    let difference = |negate, a, b| either_way(a, b).find_map(|(a, b)| Some([a, code.matches::<1>(b, negate)?[0]]));
    let found = match (op, operands) {
        (Op::FAdd, &[a, b]) => difference(Op::FNegate, a, b).map(|sides| (Op::FSub, sides)),
        (Op::IAdd, &[a, b]) => difference(Op::SNegate, a, b).map(|sides| (Op::ISub, sides)),
        (Op::FMul, &[a, b]) => {
            either_way(a, b).find_map(|(a, b)| Some((Op::VectorTimesScalar, [a, spread(writer, b)?])))
        }
        _ => None,
    };
    let (op, operands) = found.as_ref().map_or((op, operands), |(op, sides)| (*op, sides));
    (op, operands.iter().map(|&id| if takes_either_sign(op) { of_either_sign(writer, id) } else { id }).collect())
}

/// The scalar that is in every lane of a vector.
fn spread(writer: &Writer, vector: Id) -> Option<Id> {
    let made = writer.code.definition(vector).filter(|it| it.op == Op::CompositeConstruct)?;
    let is_of_scalars = writer.numeric_of(made.ty)?.1 == made.operands.len();
    if is_of_scalars && made.operands.iter().all(|&it| it == made.operands[0]) { Some(made.operands[0]) } else { None }
}

fn takes_either_sign(op: Op) -> bool {
    use Op::*;
    gives_either_sign(op)
        || matches!(op, IEqual | INotEqual | ULessThan | UGreaterThanEqual | SLessThan | SGreaterThanEqual)
        || matches!(op, ConvertSToF | ConvertUToF)
}

/// An integer as it was before a cast that changed only its sign.
pub fn of_either_sign(writer: &Writer, id: Id) -> Id {
    match writer.code.definition(id) {
        Some(cast) if cast.op == Op::Bitcast && differ_in_sign(writer, cast.operands[0], cast.ty) => cast.operands[0],
        _ => id,
    }
}

fn differ_in_sign(writer: &Writer, value: Id, ty: Id) -> bool {
    let types = writer.code.definition(value).and_then(|it| writer.numeric_of(it.ty).zip(writer.numeric_of(ty)));
    types.is_some_and(|((a, lanes), (b, others))| {
        lanes == others && !a.is_float() && !b.is_float() && a.size() == b.size()
    })
}

pub fn bitcast(writer: &mut Writer, ty: Id, id: Id) -> Id {
    let id = writer.code.matches(id, Op::Bitcast).map_or(id, |[inner]| inner);
    match writer.code.definition(id) {
        Some(source) if source.ty == ty => id,
        Some(source) if gives_either_sign(source.op) && differ_in_sign(writer, id, ty) => {
            let (op, operands) = (source.op, Ids::from_slice(source.operands));
            writer.shared_value(op, ty, &operands)
        }
        _ => writer.shared_value(Op::Bitcast, ty, &[id]),
    }
}

/// Where a scalar comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// With its width.
    Vector(Id, u32),
    Constant,
    Other,
}

/// A scalar, with its source and its lane there.
type Lane = (Id, Source, u32);

fn lane(writer: &Writer, scalar: Id) -> Lane {
    let extracted = writer.code.matches(scalar, Op::CompositeExtract).and_then(|[vector, lane]| {
        let (_, width) = writer.numeric_of(writer.code.definition(vector)?.ty)?;
        Some((scalar, Source::Vector(vector, width as u32), lane))
    });
    extracted.unwrap_or((scalar, if writer.is_constant(scalar) { Source::Constant } else { Source::Other }, 0))
}

/// A vector of these scalars, which takes those of other vectors without extracting them.
pub fn construct(writer: &mut Writer, ty: Id, scalars: &[Id]) -> Id {
    let lanes: SmallVec<[Lane; 4]> = scalars.iter().map(|&scalar| lane(writer, scalar)).collect();
    shuffle(writer, &lanes).unwrap_or_else(|| {
        let mut parts = Ids::new();
        for run in lanes.chunk_by(|a, b| a.1 == b.1 && matches!(a.1, Source::Vector(..))) {
            parts.push(if let [(scalar, ..)] = *run {
                scalar
            } else {
                shuffle(writer, run).expect("it has one source")
            });
        }
        writer.shared_value(Op::CompositeConstruct, ty, &parts)
    })
}

/// The lanes by one instruction or none, if they come from two vectors, or from one and from constants.
fn shuffle(writer: &mut Writer, lanes: &[Lane]) -> Option<Id> {
    let (first, width) =
        lanes.iter().find_map(|it| if let Source::Vector(id, width) = it.1 { Some((id, width)) } else { None })?;
    let is_first = |it: &Lane| it.1 == Source::Vector(first, width);
    let other = lanes.iter().find(|it| !is_first(it));
    if other.is_some_and(|other| other.1 == Source::Other || lanes.iter().any(|it| !is_first(it) && it.1 != other.1)) {
        return None;
    }
    if other.is_none() && lanes.iter().map(|it| it.2).eq(0..width) {
        return Some(first);
    }
    let (kind, _) = writer.numeric_of(writer.code.definition(first)?.ty)?;
    let ty = writer.numeric(kind, lanes.len());
    let second = match other {
        None => first,
        Some(&(_, Source::Vector(second, _), _)) => second,
        Some(&(any, ..)) => {
            let constants: Ids = lanes.iter().map(|it| if is_first(it) { any } else { it.0 }).collect();
            writer.constant_of(Op::ConstantComposite, ty, &constants)
        }
    };
    let picks = (0..).zip(lanes).map(|(position, it)| match it.1 {
        _ if is_first(it) => it.2,
        Source::Constant => width + position,
        _ => width + it.2,
    });
    Some(writer.shared_value(Op::VectorShuffle, ty, &[first, second].into_iter().chain(picks).collect::<Ids>()))
}

/// The function of GLSL's that the instruction of `result` completes. It may round otherwise.
pub fn function(writer: &Writer, result: Id) -> Option<(GLOp, Ids)> {
    let code = &writer.code;
    let argument = |id, op: GLOp| match code.matches(id, Op::ExtInst)? {
        [GLSL, found, argument] if found == op as u32 => Some(argument),
        _ => None,
    };
    let squared = |id| code.matches(id, Op::Dot).filter(|[a, b]| a == b).map(|[vector, _]| vector);
    let either_way = |id, op| code.matches(id, op).into_iter().flat_map(|[a, b]| [(a, b), (b, a)]);
    let length = || Some((GLOp::Length, Ids::from_slice(&[squared(argument(result, GLOp::Sqrt)?)?])));
    let unit = || {
        let [vector, factor] = code.matches(result, Op::VectorTimesScalar)?;
        let is_own = squared(argument(factor, GLOp::InverseSqrt)?)? == vector;
        if is_own { Some((GLOp::Normalize, Ids::from_slice(&[vector]))) } else { None }
    };
    let power = || {
        let mut factors = either_way(argument(result, GLOp::Exp2)?, Op::FMul);
        factors.find_map(|(a, b)| Some((GLOp::Pow, Ids::from_slice(&[argument(a, GLOp::Log2)?, b]))))
    };
    length().or_else(unit).or_else(power)
}
