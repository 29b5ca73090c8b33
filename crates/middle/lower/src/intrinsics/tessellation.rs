//! The functions that clamp and round tessellation factors as the tessellator will, and derive the inside ones.

use hlslc_interface::Partitioning;
use hlslc_ir::{Op, Type, Value};
use hlslc_sema::intrinsic::{Intrinsic, Reduction};

use crate::emit::{Emitter, Lanes, Values};

/// The values of the `out` arguments, in order.
pub fn expand(code: &mut Emitter<'_>, intrinsic: Intrinsic, factors: &[Value], second: &[Value]) -> Values {
    let partitioning = code.interface.properties.tessellation.partitioning;
    let lanes = &mut Lanes(&mut code.builder);
    let edges = clamp(lanes, partitioning, factors);
    let mut result = round_up(lanes, partitioning, &edges);
    // The inside follows the edges as they were before the partitioning clamped them.
    let edges = lanes.with_real(Op::FMax, factors, 1.0);
    let (reduction, groups): (_, &[&[Value]]) = match intrinsic {
        Intrinsic::ProcessTriTessFactors(reduction) => (reduction, &[&edges]),
        Intrinsic::ProcessQuadTessFactors(reduction) => (reduction, &[&edges, &edges]),
        Intrinsic::Process2DQuadTessFactors(reduction) => (reduction, &[&[edges[0], edges[2]], &[edges[1], edges[3]]]),
        _ => {
            let density = clamp(lanes, partitioning, second);
            result.extend(round_up(lanes, partitioning, &density));
            return result;
        }
    };
    let inside: Values = groups.iter().map(|group| reduce(lanes, reduction, group)).collect();
    let scale = lanes.unary(Op::Saturate, second);
    let scaled = lanes.multiply(&inside, &scale);
    let mut unrounded = clamp(lanes, partitioning, &scaled);
    if partitioning == Partitioning::FractionalOdd {
        unrounded = keep_open(lanes, reduction, groups, &unrounded);
    }
    result.extend(round_up(lanes, partitioning, &unrounded).into_iter().chain(unrounded));
    result
}

/// Under odd partitioning a small inside factor collapses while the edges still have points, which pops. Such a
/// factor follows its edges unscaled, and then the other axis.
fn keep_open(lanes: &mut Lanes<'_>, reduction: Reduction, groups: &[&[Value]], inside: &[Value]) -> Values {
    const OPEN: f64 = 3.0;
    let replace_small = |lanes: &mut Lanes<'_>, factors: &[Value], by: &[Value]| {
        let (is_small, by) = (lanes.with_real(Op::FLt, factors, OPEN), lanes.with_real(Op::FMin, by, OPEN));
        lanes.select(&is_small, &by, factors)
    };
    let reduction = if reduction == Reduction::Max { reduction } else { Reduction::Average };
    let unscaled: Values = groups.iter().map(|group| reduce(lanes, reduction, group)).collect();
    let opened = replace_small(lanes, inside, &unscaled);
    if opened.iter().all(|&axis| axis == opened[0]) {
        return opened;
    }
    let larger = lanes.reduce(Op::FMax, &opened);
    replace_small(lanes, &opened, &[larger])
}

fn reduce(lanes: &mut Lanes<'_>, reduction: Reduction, edges: &[Value]) -> Value {
    match reduction {
        Reduction::Max => lanes.reduce(Op::FMax, edges),
        Reduction::Min => lanes.reduce(Op::FMin, edges),
        Reduction::Average => {
            let share = lanes.0.float(1.0 / edges.len() as f32);
            lanes.0.dot(edges, &[share; 4][..edges.len()])
        }
    }
}

fn clamp(lanes: &mut Lanes<'_>, partitioning: Partitioning, factors: &[Value]) -> Values {
    let (least, most) = match partitioning {
        Partitioning::Integer | Partitioning::PowerOfTwo => (1.0, 64.0),
        Partitioning::FractionalOdd => (1.0, 63.0),
        Partitioning::FractionalEven => (2.0, 64.0),
    };
    let raised = lanes.with_real(Op::FMax, factors, least);
    lanes.with_real(Op::FMin, &raised, most)
}

fn round_up(lanes: &mut Lanes<'_>, partitioning: Partitioning, factors: &[Value]) -> Values {
    const MANTISSA: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;
    match partitioning {
        Partitioning::Integer => lanes.unary(Op::Ceil, factors),
        Partitioning::PowerOfTwo => {
            let bits = lanes.bitcast(Type::Int, factors);
            let carried = lanes.with_int(Op::IAdd, &bits, MANTISSA);
            let power = lanes.with_int(Op::And, &carried, !MANTISSA);
            lanes.bitcast(Type::Float, &power)
        }
        Partitioning::FractionalOdd | Partitioning::FractionalEven => factors.into(),
    }
}
