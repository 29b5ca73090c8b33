//! `printf`, `errorf` and `abort`. Only a device that is being debugged acts on them.

use hlslc_ir::{Instruction, Message, Op, Type, Value};
use hlslc_sema::intrinsic::Intrinsic;
use hlslc_sema::tree::{Argument, ExpressionKind};

use crate::context::{Context, Values};
use crate::error::{NOT_A_LITERAL, Result, fail};

/// `inputs` are the values of the arguments.
pub fn expand(cx: &mut Context<'_>, intrinsic: Intrinsic, arguments: &[Argument], inputs: &[Values]) -> Result<()> {
    // The Direct3D 9 program of a level 9 shader has no such instructions.
    if cx.is_for_direct3d9() {
        return Ok(());
    }
    let Some((format, arguments)) = arguments.split_first() else {
        cx.builder.emit(Instruction::of(Op::Abort), &[]);
        return Ok(());
    };
    let ExpressionKind::String(format) = cx.program[format.value].kind else {
        return fail(NOT_A_LITERAL, cx.location(), "the format must be a string literal");
    };
    // A matrix is an argument for each row.
    let shapes = arguments.iter().filter_map(|argument| argument.ty.numeric()).map(|numeric| numeric.shape);
    let message = Message {
        is_error: intrinsic == Intrinsic::Errorf,
        format: cx.input.names[format].chars().map(|latin1| latin1 as u8).collect(),
        widths: shapes.flat_map(|shape| (0..shape.rows()).map(move |_| shape.columns())).collect(),
    };
    let id = cx.builder.storage_mut().messages.push(message);
    let operands: Values = inputs[1..].iter().flatten().map(|&value| as_word(cx, value)).collect();
    cx.builder.emit(Instruction::of(Op::Message).with_message(id), &operands);
    Ok(())
}

fn as_word(cx: &mut Context<'_>, value: Value) -> Value {
    match cx.builder[value].ty {
        Type::Bool => cx.builder.convert(Op::Bitcast, Type::Int, value),
        Type::Double => cx.builder.convert(Op::FConvert, Type::Float, value),
        _ => value,
    }
}
