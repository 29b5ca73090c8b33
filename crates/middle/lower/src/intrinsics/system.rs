//! The intrinsics that reach beyond one invocation: derivatives, barriers, atomics and the rasterizer.

use hlslc_diagnostics::message::lower as message;
use hlslc_ir::{Access, AtomicOp, Barrier, Builder, Instruction, Op, Type, Value};
use hlslc_sema::intrinsic;
use hlslc_sema::intrinsic::{Atomic, Intrinsic};
use hlslc_sema::types::TypeId;

use crate::emit::{Emitter, Lanes, Values, access, read_texel, scalar_of};
use crate::error::{Result, fail};

pub fn expand(
    code: &mut Emitter<'_>,
    result: TypeId,
    intrinsic: Intrinsic,
    a: &[Value],
    b: &[Value],
) -> Result<Values> {
    use Intrinsic as I;
    Ok(match intrinsic {
        I::Ddx | I::DdxCoarse => derivative(code, Op::DdxCoarse, a),
        I::Ddy | I::DdyCoarse => derivative(code, Op::DdyCoarse, a),
        I::DdxFine => derivative(code, Op::DdxFine, a),
        I::DdyFine => derivative(code, Op::DdyFine, a),
        I::Fwidth => {
            let (across, down) = (derivative(code, Op::DdxCoarse, a), derivative(code, Op::DdyCoarse, a));
            let lanes = &mut Lanes(&mut code.builder);
            let (across, down) = (lanes.unary(Op::FAbs, &across), lanes.unary(Op::FAbs, &down));
            lanes.add(&across, &down)
        }
        I::Clip => {
            let is_negative = Lanes(&mut code.builder).with_real(Op::FLt, a, 0.0);
            let any = Lanes(&mut code.builder).reduce(Op::Or, &is_negative);
            code.discard(any);
            Values::new()
        }
        I::Barrier(kind) => {
            code.builder.emit(Instruction::of(Op::Barrier).with_barrier(barrier(kind)), &[]);
            Values::new()
        }
        I::CheckAccessFullyMapped => a.iter().map(|&status| code.builder.binary_with(Op::INe, status, 0)).collect(),
        I::EvaluateAttributeCentroid => evaluate_attribute(code, Op::EvaluateCentroid, a, b)?,
        I::EvaluateAttributeAtSample => evaluate_attribute(code, Op::EvaluateSample, a, b)?,
        I::EvaluateAttributeSnapped => evaluate_attribute(code, Op::EvaluateSnapped, a, b)?,
        I::RenderTargetSampleCount => {
            let count = code.builder.access(Instruction::new(Op::SampleCount, Type::Int), &Access::default());
            code.require_pixel_shader(count, "render target");
            Values::from_slice(&[count])
        }
        I::RenderTargetSamplePosition => {
            let position =
                access(code, Instruction::of(Op::SamplePosition), &Access { level: Some(a[0]), ..Access::default() });
            code.require_pixel_shader(position, "render target");
            read_texel(code, position, result)
        }
        I::Noise => {
            let values = code.filled(result, Builder::distinct_undefined)?;
            values.iter().for_each(|&value| code.refuse(value, "noise"));
            values
        }

        _ => unreachable!("{intrinsic:?} is expanded elsewhere"),
    })
}

fn derivative(code: &mut Emitter<'_>, op: Op, x: &[Value]) -> Values {
    let values = Lanes(&mut code.builder).unary(op, x);
    values.iter().for_each(|&value| code.require_pixel_shader(value, "derivatives"));
    values
}

fn barrier(kind: intrinsic::Barrier) -> Barrier {
    let mut flags = Barrier::empty();
    flags.set(Barrier::THREADS, kind.group_sync);
    flags.set(Barrier::SHARED_MEMORY, kind.group_memory);
    flags.set(Barrier::DEVICE_VIEWS, kind.device_memory);
    flags
}

fn evaluate_attribute(code: &mut Emitter<'_>, op: Op, inputs: &[Value], position: &[Value]) -> Result<Values> {
    // fxc counts every component of a snapped argument as used, once any is.
    let components_used = |builder: &Builder, input: Value| {
        let row = |value: Value| (builder[value].op == Op::Input).then(|| builder[value].varying().varying);
        let companions = inputs.iter().filter(|&&other| row(other) == row(input));
        companions.fold(0, |mask, &other| mask | 1 << builder[other].varying().component)
    };
    let evaluate = |&input: &Value| {
        if code.builder[input].op != Op::Input && !code.builder.is_poison(input) {
            code.make_constant(input);
            return fail(message::evaluates_changed_input(code.location()));
        }
        let operands: Values = [input].into_iter().chain(position.iter().copied()).collect();
        let mut instruction = Instruction::new(op, code.builder[input].ty);
        if op == Op::EvaluateSnapped && !code.builder.is_poison(input) {
            instruction = instruction.with_used_components(components_used(&code.builder, input));
        }
        let value = code.builder.emit(instruction, &operands);
        code.require_pixel_shader(value, "evaluation of attributes");
        Ok(value)
    };
    inputs.iter().map(evaluate).collect()
}

/// Returns the old value, as an integer. `ty` is that of the data.
pub fn atomic(code: &mut Emitter<'_>, kind: Atomic, ty: TypeId, access: &Access<'_>) -> Value {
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
    let data = &Lanes(&mut code.builder).bitcast(Type::Int, access.data);
    let parts = Access { data, ..*access };
    code.builder.access(Instruction::of(Op::Atomic).with_atomic_op(op), &parts)
}
