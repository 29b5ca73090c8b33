//! The functions that clamp and round tessellation factors as the tessellator will, and derive the inside ones.

use hlslc_base::interface::Partitioning;
use hlslc_ir::{Op, Type, Value};
use hlslc_sema::intrinsic::{Intrinsic, Reduction};

use crate::context::{Context, Values};
use crate::lanes::Lanes;

/// The values of the `out` arguments, in order.
pub fn expand(cx: &mut Context<'_>, intrinsic: Intrinsic, factors: &[Value], second: &[Value]) -> Values {
    let partitioning = cx.description.interface.properties.tessellation.partitioning;
    let lanes = &mut Lanes(&mut cx.builder);
    let edges = clamp(lanes, partitioning, factors);
    let mut result = round_up(lanes, partitioning, &edges);
    let (reduction, groups): (_, Vec<Vec<Value>>) = match intrinsic {
        Intrinsic::ProcessTriTessFactors(reduction) => (reduction, vec![edges.to_vec()]),
        Intrinsic::ProcessQuadTessFactors(reduction) => (reduction, vec![edges.to_vec(); 2]),
        // Each inside factor follows the two edges that run its way.
        Intrinsic::Process2DQuadTessFactors(reduction) => {
            (reduction, vec![vec![edges[1], edges[3]], vec![edges[0], edges[2]]])
        }
        // The density of isolines is always a whole number.
        _ => {
            let density = clamp(lanes, Partitioning::Integer, second);
            result.extend(round_up(lanes, Partitioning::Integer, &density));
            return result;
        }
    };
    let inside: Values = groups.iter().map(|group| reduce(lanes, reduction, group)).collect();
    let scale = lanes.unary(Op::Saturate, second);
    let scaled = lanes.multiply(&inside, &scale);
    let unrounded = clamp(lanes, partitioning, &scaled);
    let mut rounded = round_up(lanes, partitioning, &unrounded);
    if partitioning == Partitioning::FractionalOdd {
        // Below 3 the inside would collapse while the edges still have points, which pops.
        let most: Values = groups.iter().map(|group| reduce(lanes, Reduction::Max, group)).collect();
        let least = lanes.with_real(Op::FMin, &most, 3.0);
        rounded = lanes.binary(Op::FMax, &rounded, &least);
    }
    result.extend(rounded.into_iter().chain(unrounded));
    result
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
