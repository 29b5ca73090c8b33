//! The intrinsics that reach beyond one invocation: derivatives, atomics, the rasterizer and the debugger.

use hlslc_ir::{Access, AtomicOp, Instruction, Message, Op, Type, Value};
use hlslc_sema::intrinsic::{Atomic, Intrinsic};
use hlslc_sema::tree::{Argument, ExpressionKind};
use hlslc_sema::types::{ScalarType, TypeId};
use hlslc_target::Features;

use crate::emit::{Emitter, Values, Wide, exported, ir_type, lanewise, scalar_of};
use crate::error::{Result, fail, message};

pub fn derivative(code: &mut Emitter<'_>, op: Op, x: &[Value]) -> Values {
    // Vulkan takes derivatives only of 32 bits.
    let ty = code[x[0]].ty;
    let floats: Values = x.iter().map(|&lane| code.builder.resize(lane, Type::Float, false)).collect();
    let values = lanewise(&mut code.builder, op, [&floats]);
    code.require_pixel_shader(&values, "derivatives");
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
