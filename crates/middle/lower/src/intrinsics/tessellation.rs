//! The functions that clamp and round tessellation factors as the tessellator will, and derive the inside ones.

use hlslc_interface::Partitioning;
use hlslc_ir::{Op, Type};
use hlslc_sema::intrinsic::{Intrinsic, Reduction};

use crate::emit::{Values, Vector};

/// The values of the `out` arguments, in order.
pub fn factors<'a>(intrinsic: Intrinsic, partitioning: Partitioning, raw: Vector<'a>, second: Vector<'a>) -> Values {
    let rounded_edges = round_up(partitioning, clamp(partitioning, raw));
    let result = |inside: &[Vector<'a>]| [rounded_edges].iter().chain(inside).flat_map(|it| it.values()).collect();
    // The inside follows the edges as they were before the partitioning clamped them.
    let edges = raw.binary(Op::FMax, 1.0);
    let (reduction, groups): (_, &[Vector<'a>]) = match intrinsic {
        Intrinsic::ProcessTriTessFactors(reduction) => (reduction, &[edges]),
        Intrinsic::ProcessQuadTessFactors(reduction) => (reduction, &[edges, edges]),
        Intrinsic::Process2DQuadTessFactors(reduction) => (reduction, &[edges.swizzle([0, 2]), edges.swizzle([1, 3])]),
        _ => return result(&[round_up(partitioning, clamp(partitioning, second))]),
    };
    let mut unrounded = clamp(partitioning, reduce(reduction, groups) * second.unary(Op::Saturate));
    if partitioning == Partitioning::FractionalOdd {
        unrounded = keep_open(reduction, groups, unrounded);
    }
    result(&[round_up(partitioning, unrounded), unrounded])
}

/// Under odd partitioning a small inside factor collapses while the edges still have points, which pops. Such a
/// factor follows its edges unscaled, and then the other axis.
fn keep_open<'a>(reduction: Reduction, groups: &[Vector<'a>], inside: Vector<'a>) -> Vector<'a> {
    const OPEN: f64 = 3.0;
    let replace_small = |it: Vector<'a>, by: Vector<'a>| it.binary(Op::FLt, OPEN).select(by.binary(Op::FMin, OPEN), it);
    let reduction = if reduction == Reduction::Max { reduction } else { Reduction::Average };
    let opened = replace_small(inside, reduce(reduction, groups));
    if opened.iter().all(|&axis| axis == opened[0]) { opened } else { replace_small(opened, opened.reduce(Op::FMax)) }
}

/// One lane for each group of edges.
fn reduce<'a>(reduction: Reduction, groups: &[Vector<'a>]) -> Vector<'a> {
    let lanes = groups.iter().map(|edges| match reduction {
        Reduction::Max => edges.reduce(Op::FMax)[0],
        Reduction::Min => edges.reduce(Op::FMin)[0],
        Reduction::Average => {
            let shares = edges.map(|builder, _| builder.float(1.0 / edges.len() as f32));
            edges.build(|builder| builder.dot(edges, &shares))
        }
    });
    groups[0].of(&lanes.collect::<Values>())
}

fn clamp(partitioning: Partitioning, factors: Vector<'_>) -> Vector<'_> {
    let (least, most) = match partitioning {
        Partitioning::Integer | Partitioning::PowerOfTwo => (1.0, 64.0),
        Partitioning::FractionalOdd => (1.0, 63.0),
        Partitioning::FractionalEven => (2.0, 64.0),
    };
    factors.binary(Op::FMax, least).binary(Op::FMin, most)
}

fn round_up(partitioning: Partitioning, factors: Vector<'_>) -> Vector<'_> {
    const MANTISSA: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;
    match partitioning {
        Partitioning::Integer => factors.unary(Op::Ceil),
        Partitioning::PowerOfTwo => {
            ((factors.convert(Op::Bitcast, Type::Int) + MANTISSA) & !MANTISSA).convert(Op::Bitcast, Type::Float)
        }
        Partitioning::FractionalOdd | Partitioning::FractionalEven => factors,
    }
}
