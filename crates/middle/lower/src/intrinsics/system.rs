//! The intrinsics that reach beyond one invocation: derivatives, barriers, atomics and the rasterizer.

use hlslc_ir::{Access, AtomicOp, Barrier, Builder, Instruction, Op, Type, Value};
use hlslc_sema::intrinsic::{self, Atomic, Intrinsic};
use hlslc_sema::tree::{Argument, Direction, Expression};
use hlslc_sema::types::TypeId;

use crate::call::store_output;
use crate::context::{Context, Values, ir_type, scalar_of};
use crate::error::{BAD_ATOMIC, NOT_AN_INPUT, Result, fail};
use crate::expression::scalar;
use crate::lanes::Lanes;
use crate::methods::access;
use crate::place::{self, Root};
use crate::statement::discard;

pub fn expand(cx: &mut Context<'_>, result: TypeId, intrinsic: Intrinsic, a: &[Value], b: &[Value]) -> Result<Values> {
    use Intrinsic as I;
    Ok(match intrinsic {
        I::Ddx | I::DdxCoarse => derivative(cx, Op::DdxCoarse, a),
        I::Ddy | I::DdyCoarse => derivative(cx, Op::DdyCoarse, a),
        I::DdxFine => derivative(cx, Op::DdxFine, a),
        I::DdyFine => derivative(cx, Op::DdyFine, a),
        I::Fwidth => {
            let (across, down) = (derivative(cx, Op::DdxCoarse, a), derivative(cx, Op::DdyCoarse, a));
            let lanes = &mut Lanes(&mut cx.builder);
            let (across, down) = (lanes.unary(Op::FAbs, &across), lanes.unary(Op::FAbs, &down));
            lanes.add(&across, &down)
        }
        I::Clip => {
            let is_negative = Lanes(&mut cx.builder).with_real(Op::FLt, a, 0.0);
            let any = Lanes(&mut cx.builder).reduce(Op::Or, &is_negative);
            discard(cx, any);
            Values::new()
        }
        I::Barrier(kind) => {
            cx.builder.emit(Instruction::of(Op::Barrier).with_barrier(barrier(kind)), &[]);
            Values::new()
        }
        I::CheckAccessFullyMapped => a.iter().map(|&status| cx.builder.binary_with(Op::INe, status, 0)).collect(),
        I::EvaluateAttributeCentroid => evaluate_attribute(cx, Op::EvaluateCentroid, a, b)?,
        I::EvaluateAttributeAtSample => evaluate_attribute(cx, Op::EvaluateSample, a, b)?,
        I::EvaluateAttributeSnapped => evaluate_attribute(cx, Op::EvaluateSnapped, a, b)?,
        I::RenderTargetSampleCount => {
            let count = cx.builder.access(Instruction::new(Op::SampleCount, Type::Int), &Access::default());
            cx.require_pixel_shader(count, "render target");
            Values::from_slice(&[count])
        }
        I::RenderTargetSamplePosition => {
            let position =
                access(cx, Instruction::of(Op::SamplePosition), &Access { level: Some(a[0]), ..Access::default() });
            cx.require_pixel_shader(position, "render target");
            place::read_texel(cx, position, result)
        }
        I::Noise => {
            let values = cx.filled(result, Builder::distinct_undefined)?;
            values.iter().for_each(|&value| cx.refuse(value, "noise"));
            values
        }

        _ => unreachable!("{intrinsic:?} is expanded elsewhere"),
    })
}

fn derivative(cx: &mut Context<'_>, op: Op, x: &[Value]) -> Values {
    let values = Lanes(&mut cx.builder).unary(op, x);
    values.iter().for_each(|&value| cx.require_pixel_shader(value, "derivatives"));
    values
}

fn barrier(kind: intrinsic::Barrier) -> Barrier {
    let mut flags = Barrier::empty();
    flags.set(Barrier::THREADS, kind.group_sync);
    flags.set(Barrier::SHARED_MEMORY, kind.group_memory);
    flags.set(Barrier::DEVICE_VIEWS, kind.device_memory);
    flags
}

fn evaluate_attribute(cx: &mut Context<'_>, op: Op, inputs: &[Value], position: &[Value]) -> Result<Values> {
    // fxc counts every component of a snapped argument as used, once any is.
    let components_used = |builder: &Builder, input: Value| {
        let row = |value: Value| (builder[value].op == Op::Input).then(|| builder[value].varying().varying);
        let companions = inputs.iter().filter(|&&other| row(other) == row(input));
        companions.fold(0, |mask, &other| mask | 1 << builder[other].varying().component)
    };
    let evaluate = |&input: &Value| {
        if cx.builder[input].op != Op::Input && !cx.builder.is_poison(input) {
            cx.needs.make_constant(&cx.builder, input);
            return fail(NOT_AN_INPUT, cx.location(), "only an unchanged input of the shader can be evaluated");
        }
        let operands: Values = [input].into_iter().chain(position.iter().copied()).collect();
        let mut instruction = Instruction::new(op, cx.builder[input].ty);
        if op == Op::EvaluateSnapped && !cx.builder.is_poison(input) {
            instruction = instruction.with_used_components(components_used(&cx.builder, input));
        }
        let value = cx.builder.emit(instruction, &operands);
        cx.require_pixel_shader(value, "evaluation of attributes");
        Ok(value)
    };
    inputs.iter().map(evaluate).collect()
}

#[inline(never)]
pub fn interlocked(cx: &mut Context<'_>, node: &Expression, kind: Atomic, arguments: &[Argument]) -> Result<()> {
    let target = place::locate_target(cx, arguments[0].value)?;
    let operands = arguments.iter().filter(|argument| argument.direction == Direction::In);
    let data = operands.map(|argument| scalar(cx, argument.value)).collect::<Result<Values>>()?;
    cx.begin_operation(node.location);
    let (resource, coordinates, level) = match target.root {
        Root::Texel(texel) => (texel.resource, texel.coordinates().into(), None),
        Root::Memory(memory) if memory.is_writable => {
            let (offset, anchor) = place::byte_offset(cx, &target, memory);
            let is_raw = cx.builder[memory.object].op == Op::Shared
                && cx.builder.storage.shared[cx.builder[memory.object].shared()].stride == 0;
            (memory.object, memory.element.filter(|_| !is_raw).into_iter().chain([offset]).collect::<Values>(), anchor)
        }
        Root::Overrun => (cx.builder.poison(Type::Object), Values::from_slice(&[cx.builder.zero()]), None),
        _ => {
            if target.parameter(cx.program).is_some_and(|parameter| cx.needs.pass_by_reference(parameter)) {
                return Ok(());
            }
            return fail(BAD_ATOMIC, node.location, "interlocked targets must be groupshared or UAV elements");
        }
    };
    let access =
        Access { resource: Some(resource), coordinates: &coordinates, level, data: &data, ..Access::default() };
    let old = atomic(cx, kind, arguments[1].ty, &access);
    let output = arguments.last().filter(|argument| argument.direction == Direction::Out);
    output.map_or(Ok(()), |output| {
        let old = cx.builder.convert(Op::Bitcast, ir_type(output.ty), old);
        store_output(cx, output, &[old])
    })
}

/// Returns the old value, as an integer. `ty` is that of the data.
pub fn atomic(cx: &mut Context<'_>, kind: Atomic, ty: TypeId, access: &Access<'_>) -> Value {
    let is_unsigned = scalar_of(ty).is_unsigned();
    let op = match kind {
        Atomic::Add => AtomicOp::Add,
        Atomic::And => AtomicOp::And,
        Atomic::Or => AtomicOp::Or,
        Atomic::Xor => AtomicOp::Xor,
        Atomic::Min if is_unsigned => AtomicOp::UMin,
        Atomic::Min => AtomicOp::IMin,
        Atomic::Max if is_unsigned => AtomicOp::UMax,
        Atomic::Max => AtomicOp::IMax,
        Atomic::Exchange => AtomicOp::Exchange,
        Atomic::CompareExchange => AtomicOp::CompareExchange,
    };
    let data = &Lanes(&mut cx.builder).bitcast(Type::Int, access.data);
    let parts = Access { data, ..*access };
    cx.builder.access(Instruction::of(Op::Atomic).with_atomic_op(op), &parts)
}
