//! The intrinsics that reach beyond one invocation: derivatives, atomics, the rasterizer and the debugger.

use hlslc_interface::{Interpolation, SystemValue};
use hlslc_ir::{Access, AtomicOp, Barrier, Instruction, Message, Op, Type, Value};
use hlslc_sema::flag::{ALL_MEMORY, DEVICE_SCOPE, GROUP_SCOPE, GROUP_SHARED_MEMORY, GROUP_SYNC, UAV_MEMORY};
use hlslc_sema::intrinsic::{Atomic, Intrinsic};
use hlslc_sema::tree::{Argument, ExpressionKind};
use hlslc_sema::types::{ScalarType, TypeId};
use hlslc_target::{Features, Stage};

use crate::emit::{Emitter, Values, Wide, exported, ir_type, lanewise, scalar_of};
use crate::error::{Result, ensure, fail, message};

pub fn derivative(code: &mut Emitter<'_>, op: Op, x: &[Value]) -> Values {
    // Vulkan takes derivatives only of 32 bits.
    let ty = code[x[0]].ty;
    let floats: Values = x.iter().map(|&lane| code.builder.resize(lane, Type::Float, false)).collect();
    let values = lanewise(&mut code.builder, op, [&floats]);
    code.require_quads(&values, "derivatives");
    values.into_iter().map(|lane| code.builder.resize(lane, ty, false)).collect()
}

pub fn evaluate_attribute(code: &mut Emitter<'_>, op: Op, inputs: &[Value], position: &[Value]) -> Result<Values> {
    let mut values = Values::new();
    for &input in inputs {
        let mut instruction = Instruction::new(op, code[input].ty);
        if code[input].op != Op::Input && !code.is_poison(input) {
            code.make_constant(input);
            return fail(message::evaluates_changed_input(code.location()));
        } else if op == Op::EvaluateSnapped && !code.is_poison(input) {
            // fxc counts every component of a snapped argument as used, once any is.
            let read = inputs.iter().filter(|&&it| code[it].op == Op::Input).map(|&it| code[it].varying());
            let in_row = read.filter(|it| it.varying == code[input].varying().varying);
            instruction = instruction.with_used_components(in_row.fold(0, |mask, it| mask | 1 << it.component));
        }
        values.push(code.builder.emit(instruction, &[&[input], position].concat()));
        code.require_pixel_shader(&values[values.len() - 1..], "evaluation of attributes");
    }
    Ok(values)
}

/// An input that is not interpolated, at one of the three vertices.
pub fn at_vertex(code: &mut Emitter<'_>, value: Value, vertex: Value) -> Result<Value> {
    if code.is_poison(value) || !code.is_reachable() {
        return Ok(value);
    }
    // A `bool` is a test of its input.
    let tested = code.matches(value, Op::INe).filter(|&[_, zero]| zero == code.zero());
    let input = tested.map_or(value, |[word, _]| word);
    let refusal = message::vertex_of_no_input(code.location());
    let (Some([_, row]), Stage::Pixel) = (code.matches(input, Op::Input), code.target.profile.stage) else {
        return fail(refusal);
    };
    let (id, inputs) = (code[input].varying().varying, &mut code.interface.inputs);
    ensure!(
        (inputs[id].interpolation, inputs[id].system_value) == (Interpolation::Constant, SystemValue::None),
        refusal
    );
    let (first, count) = inputs[id].array.map_or((id, 1), |array| (array.first, array.rows as usize));
    inputs.raw_mut()[first.index()..][..count].iter_mut().for_each(|row| row.is_per_vertex = true);
    ensure!(code.constant(vertex).is_none_or(|vertex| vertex < 3), message::out_of_bounds(code.location()));
    let read = code.builder.emit(code[input], &[vertex, row]);
    Ok(tested.map_or(read, |[_, zero]| code.builder.binary(Op::INe, read, zero)))
}

/// `memory` is flags, or a view.
pub fn flagged_barrier(code: &mut Emitter<'_>, memory: Value, semantics: Value) -> Result<()> {
    let (at, has_group) = (code.location(), code.target.profile.has_groups());
    let memory = if code[memory].ty == Type::Object { Some(UAV_MEMORY) } else { code.constant(memory) };
    let Some((memory, semantics)) = memory.zip(code.constant(semantics)) else {
        return fail(message::barrier_flags_not_literal(at));
    };
    ensure!(
        memory <= ALL_MEMORY && semantics <= GROUP_SYNC | GROUP_SCOPE | DEVICE_SCOPE,
        message::invalid_barrier_flags(at)
    );
    ensure!(has_group || semantics & (GROUP_SYNC | GROUP_SCOPE) == 0, message::barrier_without_group(at));
    let mut flags = Barrier::empty();
    flags.set(Barrier::THREADS, semantics & GROUP_SYNC != 0);
    if semantics & (GROUP_SCOPE | DEVICE_SCOPE) != 0 {
        flags.set(Barrier::SHARED_MEMORY, has_group && memory & GROUP_SHARED_MEMORY != 0);
        let views = if semantics & DEVICE_SCOPE != 0 { Barrier::DEVICE_VIEWS } else { Barrier::GROUP_VIEWS };
        flags.set(views, memory & UAV_MEMORY != 0);
    }
    code.builder.emit(Instruction::of(Op::Barrier).with_barrier(flags), &[]);
    Ok(())
}

/// Returns the old value's bits. `ty` is that of the data.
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
    let ty = if kind == Atomic::CompareExchange { ir_type(ty) } else { ir_type(ty).as_integer() };
    let data: Values = access.data.iter().map(|&it| code.builder.convert(Op::Bitcast, ty, it)).collect();
    code.builder.access(Instruction::new(Op::Atomic, ty).with_atomic_op(op), &Access { data: &data, ..*access })
}

/// `printf`, `errorf` and `abort`, which only a device that is being debugged acts on.
pub fn debug(code: &mut Emitter<'_>, intrinsic: Intrinsic, arguments: &[Argument], operands: &[Values]) -> Result<()> {
    if !code.target.features.contains(Features::SYSTEM) {
        return Ok(());
    }
    let Some((format, arguments)) = arguments.split_first() else {
        code.builder.emit(Instruction::of(Op::Abort), &[]);
        return Ok(());
    };
    let ExpressionKind::String(format) = code.program[format.value].kind else {
        return fail(message::format_not_literal(code.location()));
    };
    // A matrix is an argument for each row.
    let shapes = arguments.iter().filter_map(|argument| argument.ty.numeric()).map(|numeric| numeric.shape);
    let message = Message {
        is_error: intrinsic == Intrinsic::Errorf,
        format: code.checked.names[format].chars().map(|latin1| latin1 as u8).collect(),
        widths: shapes.flat_map(|shape| (0..shape.rows()).map(move |_| shape.columns())).collect(),
    };
    let id = code.builder.storage_mut().messages.push(message);
    let mut words = Values::new();
    for (argument, values) in arguments.iter().zip(&operands[1..]) {
        words.extend(values.iter().map(|&value| printable(code, value, scalar_of(argument.ty))));
    }
    code.builder.emit(Instruction::of(Op::Message).with_message(id), &words);
    Ok(())
}

fn printable(code: &mut Emitter<'_>, value: Value, scalar: ScalarType) -> Value {
    match code[value].ty {
        Type::Bool if code.target.has_widths() => exported(code, value, Wide::Whole)[0],
        Type::Bool => code.builder.convert(Op::Bitcast, Type::Int, value),
        Type::Int16 => code.builder.resize(value, Type::Int, !scalar.is_unsigned()),
        Type::Half => code.builder.convert(Op::FConvert, Type::Float, value),
        Type::Double if !code.target.has_widths() => code.builder.convert(Op::FConvert, Type::Float, value),
        _ => value,
    }
}
