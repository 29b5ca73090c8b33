//! Lifts ray queries and sampler feedback.

use hlslc_container::{Result, require};
use hlslc_interface::{QueryValue, ResourceKind};
use hlslc_ir::{Instruction, Op, Type};

use super::call::Call;
use super::context::{Context, Held, Values};
use super::handles::{object, require_suited};
use crate::immediate::{FEEDBACK, QUERY_STEPS, QUERY_VALUES};
use crate::operation::{Operation, Shape};

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    let operation = call.operation;
    Ok(Some(if operation == Operation::AllocateRayQuery {
        cx.builder.new_query(call.number(0)?).into()
    } else if let Some(&(op, _)) = QUERY_STEPS.iter().find(|row| row.1 == operation) {
        step(cx, call, op)?
    } else if let Some(&(which, both)) = QUERY_VALUES.iter().find(|row| row.1.contains(&operation)) {
        ask(cx, call, which, operation != both[0])?
    } else if let Some(&(sample, _)) = FEEDBACK.iter().find(|row| row.1 == operation) {
        feedback(cx, call, sample)?
    } else {
        return Ok(None);
    }))
}

fn step(cx: &mut Context<'_>, call: &Call<'_>, op: Op) -> Result<Held> {
    let mut operands = Values::new();
    for (position, &(shape, _)) in call.operation.class().parameters.iter().enumerate() {
        operands.push(if shape == Shape::Handle {
            let scene = object(cx, call, position)?;
            require_suited(scene.kind == ResourceKind::AccelerationStructure).map(|()| scene.value)?
        } else {
            call.typed(cx, position, if shape == Shape::F32 { Type::Float } else { Type::Int })?
        });
    }
    let result = cx.builder.emit(Instruction::of(op), &operands);
    Ok(if op == Op::Proceed { result.into() } else { Held::numbers([]) })
}

fn ask(cx: &mut Context<'_>, call: &Call<'_>, which: QueryValue, is_committed: bool) -> Result<Held> {
    let place =
        (1..call.arguments.len()).try_fold(0, |place, at| Result::Ok(4 * place + call.pick(at, &[0, 1, 2, 3])?))?;
    require(place < which.components(), "an operation has an unknown form")?;
    let ty = match which {
        QueryValue::IsNonOpaque | QueryValue::IsFrontFace => Type::Bool,
        _ if matches!(which, QueryValue::T | QueryValue::TMin) || which.components() > 1 => Type::Float,
        _ => Type::Int,
    };
    let operands = [call.int(cx, 0)?, cx.builder.int(is_committed.into())];
    Ok(cx
        .builder
        .emit(Instruction::new(Op::QueryValue, ty).with_query_value(which).with_place(place), &operands)
        .into())
}

fn feedback(cx: &mut Context<'_>, call: &Call<'_>, sample: Op) -> Result<Held> {
    let objects @ [map, ..] = [object(cx, call, 0)?, object(cx, call, 1)?, object(cx, call, 2)?];
    require_suited(
        objects.map(|it| it.kind) == [ResourceKind::FeedbackView, ResourceKind::Texture, ResourceKind::Sampler],
    )?;
    let mut operands: Values = objects.iter().map(|it| it.value).collect();
    for (name, count) in
        [("c0", map.dimension.coordinates()), ("bias", 1), ("lod", 1), ("ddx0", 2), ("ddy0", 2), ("clamp", 1)]
    {
        if let Some(first) = call.position(name) {
            operands.extend(call.run(cx, first, count, Type::Float)?);
        }
    }
    cx.builder.emit(Instruction::of(Op::Feedback).with_sampling(sample), &operands);
    Ok(Held::numbers([]))
}
