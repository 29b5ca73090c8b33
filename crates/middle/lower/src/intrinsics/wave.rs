//! The intrinsics that work across the lanes of a wave or a quad.

use hlslc_ir::{Builder, Instruction, Op, Type, Value};
use hlslc_sema::intrinsic::{Among, Combiner, Wave};
use hlslc_sema::types::ScalarType;
use smallvec::smallvec;

use crate::emit::operators::convert_scalar;
use crate::emit::{Emitter, Values, by_kind, lanewise};

/// `values` are the components of the first argument, and `rest` those of the second.
#[inline(never)]
pub fn expand(code: &mut Emitter<'_>, wave: Wave, scalar: ScalarType, values: &[Value], rest: &[Value]) -> Values {
    code.interface.properties.asks_for_quads |=
        matches!(wave, Wave::QuadRead | Wave::QuadAcross(_) | Wave::QuadAny | Wave::QuadAll);
    let builder = &mut code.builder;
    let op = match wave {
        Wave::IsHelperLane if !code.target.profile.stage.may_shade_pixels() => return smallvec![builder.bool(false)],
        Wave::IsHelperLane => Op::IsHelperLane,
        Wave::LaneIndex => Op::LaneIndex,
        Wave::LaneCount => Op::LaneCount,
        Wave::IsFirstLane => Op::IsFirstLane,
        Wave::AnyTrue => Op::WaveAny,
        Wave::AllTrue => Op::WaveAll,
        Wave::QuadAny => Op::QuadAny,
        Wave::QuadAll => Op::QuadAll,
        Wave::CountBits(Among::Active) => Op::WaveCount,
        Wave::CountBits(Among::Prefix) => Op::WavePrefixCount,
        Wave::CountBits(among) => {
            let bit = convert_scalar(builder, values[0], ScalarType::Bool, ScalarType::Uint);
            return combine(builder, among, Op::IAdd, &[bit], rest);
        }
        Wave::Combine(among, combiner) => return combine(builder, among, operation(combiner, scalar), values, rest),
        Wave::AllEqual => return lanewise(builder, Op::WaveAllEqual, [values]),
        Wave::Ballot => return ballot(builder, Op::WaveBallot, values),
        Wave::Match => return ballot(builder, Op::WaveMatch, values),
        Wave::ReadFirst => return lanewise(builder, Op::WaveReadFirst, [values]),
        Wave::Read => return read(builder, Op::WaveRead, values, rest[0]),
        Wave::QuadRead => return read(builder, Op::QuadRead, values, rest[0]),
        Wave::QuadAcross(bits) => {
            let bits = builder.int(bits.into());
            return read(builder, Op::QuadSwap, values, bits);
        }
    };
    smallvec![builder.emit(Instruction::of(op), values)]
}

fn operation(combiner: Combiner, scalar: ScalarType) -> Op {
    match combiner {
        Combiner::Sum => by_kind(scalar, [Op::FAdd, Op::IAdd, Op::IAdd]),
        Combiner::Product => by_kind(scalar, [Op::FMul, Op::IMul, Op::IMul]),
        Combiner::Min => by_kind(scalar, [Op::FMin, Op::IMin, Op::UMin]),
        Combiner::Max => by_kind(scalar, [Op::FMax, Op::IMax, Op::UMax]),
        Combiner::And => Op::And,
        Combiner::Or => Op::Or,
        Combiner::Xor => Op::Xor,
    }
}

fn combine(builder: &mut Builder, among: Among, combiner: Op, values: &[Value], mask: &[Value]) -> Values {
    let op = match among {
        Among::Active => Op::WaveReduce,
        Among::Prefix => Op::WavePrefix,
        Among::MaskedPrefix => Op::WaveMaskedPrefix,
    };
    let instruction = Instruction::new(op, builder[values[0]].ty).with_combiner(combiner);
    values.iter().map(|&value| builder.emit(instruction, &[&[value], mask].concat())).collect()
}

fn read(builder: &mut Builder, op: Op, values: &[Value], lane: Value) -> Values {
    values.iter().map(|&value| builder.emit(Instruction::new(op, builder[value].ty), &[value, lane])).collect()
}

/// The lanes that are in the ballot of every one of `values`.
fn ballot(builder: &mut Builder, op: Op, values: &[Value]) -> Values {
    let mut common = Values::new();
    for &value in values {
        let tuple = builder.emit(Instruction::of(op), &[value]);
        let words: Values = (0..4).map(|word| builder.extract(Type::Int, tuple, word)).collect();
        common = if common.is_empty() { words } else { lanewise(builder, Op::And, [&common, &words]) };
    }
    common
}
