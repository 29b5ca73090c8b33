//! `printf`, `errorf` and `abort`. Only a device that is being debugged acts on them.

use hlslc_diagnostics::message::lower as message;
use hlslc_ir::{Instruction, Message, Op, Type, Value};
use hlslc_sema::intrinsic::Intrinsic;
use hlslc_sema::tree::{Argument, ExpressionKind};
use hlslc_target::Features;

use crate::emit::{Emitter, Values};
use crate::error::{Result, fail};

/// `operands` are the values of the arguments.
pub fn expand(code: &mut Emitter<'_>, intrinsic: Intrinsic, arguments: &[Argument], operands: &[Values]) -> Result<()> {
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
    let words: Values = operands[1..].iter().flatten().map(|&value| as_word(code, value)).collect();
    code.builder.emit(Instruction::of(Op::Message).with_message(id), &words);
    Ok(())
}

fn as_word(code: &mut Emitter<'_>, value: Value) -> Value {
    match code.builder[value].ty {
        Type::Bool => code.builder.convert(Op::Bitcast, Type::Int, value),
        Type::Double => code.builder.convert(Op::FConvert, Type::Float, value),
        _ => value,
    }
}
