//! The operations across the lanes of a wave or a quad, which Vulkan calls those of a subgroup.

use hlslc_ir::{Op, Value, WaveOp};
use spirv::{BuiltIn, Capability, GroupOperation, Op as Spv, Scope, StorageClass};

use super::context::Context;
use super::pack::Pack;
use super::values::{hold, kind_of, read_built_in, scalar, vector};
use crate::extensions::{DEMOTE, PARTITIONS, QUAD_CONTROL};
use crate::lanes::{Held, Lanes};
use crate::path::{self, Path};
use crate::writer::{Id, Ids, Kind};

const QUAD_MASK: u32 = 3;

pub fn write(cx: &mut Context<'_, '_>, op: WaveOp, pack: &[Value]) {
    let (function, instruction) = (cx.function, cx.function[pack[0]]);
    let values: Pack = pack.iter().filter_map(|&lane| function.operands(lane).first().copied()).collect();
    let result = match op {
        _ if !values.is_empty() => {
            let values = vector(cx, &values);
            on_values(cx, op, pack, values)
        }
        WaveOp::LaneIndex => read_built_in(cx.globals, BuiltIn::SubgroupLocalInvocationId),
        WaveOp::LaneCount => read_built_in(cx.globals, BuiltIn::SubgroupSize),
        WaveOp::IsHelperLane => is_helper(cx),
        _ => across(&mut cx.lanes(1), Spv::GroupNonUniformElect, Kind::Bool, &[]),
    };
    match instruction.op {
        Op::WaveBallot | Op::WaveMatch => cx.held[pack[0]] = Held { id: result, kind: Kind::Uint, width: 4, lane: 0 },
        _ => hold(cx, pack, result),
    }
}

fn on_values(cx: &mut Context<'_, '_>, op: WaveOp, pack: &[Value], values: Id) -> Id {
    let (instruction, rest) = (cx.function[pack[0]], &cx.function.operands(pack[0])[1..]);
    let (kind, width) = (kind_of(instruction.ty), pack.len());
    let (op, operands): (_, &[Id]) = match op {
        WaveOp::WaveAny => (Spv::GroupNonUniformAny, &[values]),
        WaveOp::WaveAll => (Spv::GroupNonUniformAll, &[values]),
        WaveOp::WaveAllEqual => (Spv::GroupNonUniformAllEqual, &[values]),
        WaveOp::WaveBallot => return ballot(cx, values),
        WaveOp::WaveCount => (Spv::GroupNonUniformBallotBitCount, &[GroupOperation::Reduce as u32, ballot(cx, values)]),
        WaveOp::WavePrefixCount => {
            (Spv::GroupNonUniformBallotBitCount, &[GroupOperation::ExclusiveScan as u32, ballot(cx, values)])
        }
        WaveOp::WaveMatch => {
            cx.writer().require_extension(PARTITIONS, Capability::GroupNonUniformPartitionedEXT);
            return cx.lanes(4).apply(Spv::GroupNonUniformPartitionEXT, Kind::Uint, &[values]);
        }
        WaveOp::WaveReduce => (combining(instruction.combiner()), &[GroupOperation::Reduce as u32, values]),
        WaveOp::WavePrefix => (combining(instruction.combiner()), &[GroupOperation::ExclusiveScan as u32, values]),
        WaveOp::WaveMaskedPrefix => {
            cx.writer().require_extension(PARTITIONS, Capability::GroupNonUniformPartitionedEXT);
            let scan = GroupOperation::PartitionedExclusiveScanEXT as u32;
            (combining(instruction.combiner()), &[scan, values, vector(cx, rest)])
        }
        WaveOp::WaveReadFirst => (Spv::GroupNonUniformBroadcastFirst, &[values]),
        WaveOp::WaveRead => (Spv::GroupNonUniformShuffle, &[values, scalar(cx, rest[0])]),
        WaveOp::QuadRead => match cx.function.constant(rest[0]) {
            Some(lane) => (Spv::GroupNonUniformQuadBroadcast, &[values, cx.writer().uint(lane & QUAD_MASK)]),
            // A broadcast takes only an index that the whole wave agrees on.
            None => (Spv::GroupNonUniformShuffle, &[values, lane_of_quad(cx, rest[0])]),
        },
        WaveOp::QuadSwap => {
            let direction = cx.function[rest[0]].bits() - 1;
            (Spv::GroupNonUniformQuadSwap, &[values, cx.writer().uint(direction)])
        }
        WaveOp::QuadAny => return quad_vote(cx, [Spv::GroupNonUniformQuadAnyKHR, Spv::LogicalOr], values),
        WaveOp::QuadAll => return quad_vote(cx, [Spv::GroupNonUniformQuadAllKHR, Spv::LogicalAnd], values),
        WaveOp::LaneIndex | WaveOp::LaneCount | WaveOp::IsHelperLane | WaveOp::IsFirstLane => {
            unreachable!("{op:?} has no operand")
        }
    };
    across(&mut cx.lanes(width), op, kind, operands)
}

/// An instruction whose scope is the subgroup.
fn across(lanes: &mut Lanes<'_>, op: Spv, kind: Kind, operands: &[Id]) -> Id {
    lanes.writer.require(match op {
        Spv::GroupNonUniformElect => Capability::GroupNonUniform,
        Spv::GroupNonUniformAny | Spv::GroupNonUniformAll | Spv::GroupNonUniformAllEqual => {
            Capability::GroupNonUniformVote
        }
        Spv::GroupNonUniformBallot | Spv::GroupNonUniformBallotBitCount | Spv::GroupNonUniformBroadcastFirst => {
            Capability::GroupNonUniformBallot
        }
        Spv::GroupNonUniformShuffle => Capability::GroupNonUniformShuffle,
        Spv::GroupNonUniformQuadBroadcast | Spv::GroupNonUniformQuadSwap => Capability::GroupNonUniformQuad,
        _ => Capability::GroupNonUniformArithmetic,
    });
    let scope = lanes.writer.uint(Scope::Subgroup as u32);
    lanes.apply(op, kind, &[scope].iter().chain(operands).copied().collect::<Ids>())
}

fn combining(combiner: Op) -> Spv {
    match combiner {
        Op::IAdd => Spv::GroupNonUniformIAdd,
        Op::FAdd => Spv::GroupNonUniformFAdd,
        Op::IMul => Spv::GroupNonUniformIMul,
        Op::FMul => Spv::GroupNonUniformFMul,
        Op::IMin => Spv::GroupNonUniformSMin,
        Op::UMin => Spv::GroupNonUniformUMin,
        Op::FMin => Spv::GroupNonUniformFMin,
        Op::IMax => Spv::GroupNonUniformSMax,
        Op::UMax => Spv::GroupNonUniformUMax,
        Op::FMax => Spv::GroupNonUniformFMax,
        Op::And => Spv::GroupNonUniformBitwiseAnd,
        Op::Or => Spv::GroupNonUniformBitwiseOr,
        Op::Xor => Spv::GroupNonUniformBitwiseXor,
        _ => unreachable!("{combiner:?} combines no lanes"),
    }
}

fn ballot(cx: &mut Context<'_, '_>, condition: Id) -> Id {
    across(&mut cx.lanes(4), Spv::GroupNonUniformBallot, Kind::Uint, &[condition])
}

/// The index in the wave of a lane of this one's quad.
fn lane_of_quad(cx: &mut Context<'_, '_>, lane: Value) -> Id {
    let (own, lane) = (read_built_in(cx.globals, BuiltIn::SubgroupLocalInvocationId), scalar(cx, lane));
    let first = cx.lanes(1).integer_with(Spv::BitwiseAnd, own, !QUAD_MASK);
    cx.lanes(1).integer(Spv::BitwiseOr, first, lane)
}

/// Without the extension, each lane asks its neighbours in turn.
fn quad_vote(cx: &mut Context<'_, '_>, [vote, connective]: [Spv; 2], condition: Id) -> Id {
    let has_votes = QUAD_CONTROL.is_allowed(cx.globals.options.settings);
    let lanes = &mut cx.lanes(1);
    if has_votes {
        lanes.writer.require_extension(QUAD_CONTROL, Capability::QuadControlKHR);
        return lanes.apply(vote, Kind::Bool, &[condition]);
    }
    [0, 1].into_iter().fold(condition, |so_far, direction| {
        let direction = lanes.uint(direction);
        let other = across(lanes, Spv::GroupNonUniformQuadSwap, Kind::Bool, &[so_far, direction]);
        lanes.apply(connective, Kind::Bool, &[so_far, other])
    })
}

fn is_helper(cx: &mut Context<'_, '_>) -> Id {
    let globals = &mut *cx.globals;
    if globals.demotes && !DEMOTE.is_core_in(globals.writer.version) {
        globals.writer.require_extension(DEMOTE, Capability::DemoteToHelperInvocation);
        return cx.lanes(1).apply(Spv::IsHelperInvocationEXT, Kind::Bool, &[]);
    }
    let path =
        globals.ports.scalar_built_in(&mut globals.writer, BuiltIn::HelperInvocation, StorageClass::Input, Kind::Bool);
    path::load(&mut globals.writer, &[Path { is_read_only: false, ..path }], Kind::Bool)
}
