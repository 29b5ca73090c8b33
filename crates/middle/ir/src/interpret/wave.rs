//! The operations across the lanes of a wave or a quad.

use super::arithmetic::{compute, mask};
use super::state::Values;
use crate::evaluate::float_bits;
use crate::function::{Function, Value};
use crate::op::{Op, WaveOp};
use crate::types::Type;

const QUAD: usize = 4;
const WORD_BITS: usize = u32::BITS as usize;

pub(super) struct Wave<'a> {
    pub size: usize,
    /// The invocations that run the instruction together, in order, and of any wave.
    pub together: &'a [usize],
    pub is_helper: &'a [bool],
}

impl Wave<'_> {
    /// A lane that takes no part reads as 0.
    pub fn execute(&self, op: WaveOp, function: &Function, values: &mut Values, value: Value, own: usize) -> u64 {
        let (instruction, lane) = (&function[value], own % self.size);
        let operand = |position: usize, invocation: usize| values.get(function.operand(value, position), invocation);
        let all = || self.together.iter().copied();
        let active = || all().filter(|&other| other / self.size == own / self.size && !self.is_helper[other]);
        let quad = || all().filter(|&other| other / QUAD == own / QUAD);
        let (holds, is_earlier) = (|other: usize| operand(0, other) != 0, |other: &usize| *other < own);
        let read = |other: Option<usize>| other.map_or(0, |other| operand(0, other));
        let truth = |holds: bool| u64::from(mask(holds));
        let equals = |other: usize| {
            let ty = function[function.operand(value, 0)].ty;
            let sides = [operand(0, other), operand(0, own)];
            if ty.is_float() { compute(Op::FEq, Type::Bool, ty, &sides) != 0 } else { sides[0] == sides[1] }
        };
        let combined = |lanes: &mut dyn Iterator<Item = usize>| {
            let (op, ty) = (instruction.combiner(), instruction.ty);
            lanes.map(|other| operand(0, other)).reduce(|a, b| compute(op, ty, ty, &[a, b])).unwrap_or(identity(op, ty))
        };
        match op {
            WaveOp::LaneIndex => lane as u64,
            WaveOp::LaneCount => self.size as u64,
            WaveOp::IsHelperLane => truth(self.is_helper[own]),
            WaveOp::IsFirstLane => truth(active().next() == Some(own)),
            WaveOp::WaveAny => truth(active().any(holds)),
            WaveOp::WaveAll => truth(active().all(holds)),
            WaveOp::WaveAllEqual => truth(active().all(equals)),
            WaveOp::WaveBallot | WaveOp::WaveMatch => {
                let mut words = [0; 5];
                for other in
                    active().filter(|&other| if op == WaveOp::WaveBallot { holds(other) } else { equals(other) })
                {
                    words[other % self.size / WORD_BITS] |= 1 << (other % self.size % WORD_BITS);
                }
                values.set_components(value, own, words);
                0
            }
            WaveOp::WaveCount => active().filter(|&other| holds(other)).count() as u64,
            WaveOp::WavePrefixCount => active().filter(is_earlier).filter(|&other| holds(other)).count() as u64,
            WaveOp::WaveReduce => combined(&mut active()),
            WaveOp::WavePrefix => combined(&mut active().filter(is_earlier)),
            WaveOp::WaveMaskedPrefix => {
                let is_listed = |lane: usize| operand(1 + lane / WORD_BITS, own) >> (lane % WORD_BITS) & 1 != 0;
                combined(&mut active().filter(is_earlier).filter(|other| is_listed(other % self.size)))
            }
            WaveOp::WaveReadFirst => read(active().next()),
            WaveOp::WaveRead => read(active().find(|other| (other % self.size) as u64 == operand(1, own))),
            WaveOp::QuadRead => read(quad().find(|other| (other % QUAD) as u64 == operand(1, own))),
            WaveOp::QuadSwap => read(quad().find(|other| (other ^ own) as u64 == operand(1, own))),
            WaveOp::QuadAny => truth(quad().any(holds)),
            WaveOp::QuadAll => truth(quad().all(holds)),
        }
    }
}

/// What no lanes combine to.
fn identity(combiner: Op, ty: Type) -> u64 {
    match combiner {
        Op::IMul => 1,
        Op::FMul => float_bits(ty, 1.0),
        Op::And => ty.ones(),
        _ => 0,
    }
}
