//! Selects markers and jumps, and turns phis and loop parameters into variables that copies write.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{Comparison, Opcode, Operation, RegisterFile};
use hlslc_ir::{Op, Value};
use hlslc_machine::{Argument, Flow, Kind, Role, Source};

use super::context::Context;
use super::transfer;
use crate::machine::Instruction;

pub(super) fn select(cx: &mut Context<'_>, value: Value) {
    let function = cx.function;
    // Only an `if` has an operation: the emitter picks the others.
    let mark = |cx: &mut Context<'_>, flow| cx.out.mark(flow, Opcode::Nop, &[]);
    match (function[value].op, function.operands(value)) {
        (Op::End, &[opener]) => {
            cx.out.declare(Kind::Phis, function.carried(value).filter(|it| !cx.aliases.contains_key(it)));
            mark(cx, if function[opener].op == Op::Loop { Flow::EndLoop } else { Flow::EndIf });
        }
        (Op::If, &[condition]) => {
            let (operation, sources) = test(cx, condition);
            cx.out.mark(Flow::If, operation, &sources);
        }
        (Op::Else, _) => mark(cx, Flow::Else),
        (Op::Loop, _) => {
            cx.out.declare(Kind::Parameters, function.carried(value));
            mark(cx, Flow::Loop);
            copy(cx, value, Variables::Own, 0);
            if cx.counted_loops.contains(&value) {
                copy(cx, function.end(value), Variables::Own, 0);
            }
        }
        (Op::Exit | Op::Continue, &[opener]) => {
            let ((flow, marker), edge) = (cx.out.jump(value), function[value].edge());
            mark(cx, flow);
            if !(flow == Flow::Break && edge == 0 && cx.counted_loops.contains(&opener)) {
                copy(cx, marker, Variables::Own, edge);
            }
            if flow == Flow::Break && edge > 0 {
                copy(cx, marker, Variables::Aliased, edge);
            }
        }
        (Op::Return, _) => {
            mark(cx, Flow::Return);
            transfer::outputs(cx);
        }
        _ => {}
    }
}

/// The instruction that an `if` becomes. The test of a counted loop becomes the loop's `rep`.
fn test(cx: &mut Context<'_>, condition: Value) -> (Operation, ArrayVec<Source, 2>) {
    let (function, number) = (cx.function, cx.uniforms.registers[condition]);
    let compared = function.matches(condition, Op::Not).map_or(condition, |[inner]| inner);
    let comparison = match function[compared].op {
        Op::Counted => {
            let count = function.constant(function.operand(condition, 0)).map(Source::Literal);
            let count = count.unwrap_or_else(|| cx.lane_of(RegisterFile::Integer.at(number), Lane::X));
            return (Opcode::Rep.into(), ArrayVec::from_iter([count]));
        }
        Op::INe => {
            let register = cx.lane_of(RegisterFile::Boolean.at(number), Lane::X);
            return (Opcode::If.into(), ArrayVec::from_iter([register]));
        }
        Op::FEq => Comparison::Equal,
        Op::FNe => Comparison::Unequal,
        Op::FLt => Comparison::Less,
        _ => Comparison::AtLeast,
    };
    let control = if compared == condition { comparison } else { comparison.opposite() } as u8;
    let sources = function.operands(compared).iter().map(|&operand| cx.source(operand)).collect();
    (Operation { control, ..Opcode::IfCompare.into() }, sources)
}

/// Those that have scalars of their own, or the phis of a counted loop that stand for another value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Variables {
    Own,
    Aliased,
}

/// Gives each variable after a marker its operand for one jump. A loop's are always set: the runtime refuses a read
/// that comes before any write.
fn copy(cx: &mut Context<'_>, marker: Value, which: Variables, operand: usize) {
    let function = cx.function;
    let variables = function.carried(marker).filter(|it| cx.aliases.contains_key(it) == (which == Variables::Aliased));
    for vector in cx.out.vectors(variables).into_iter().rev() {
        let mut copy = Instruction::new(Kind::EdgeCopy, Opcode::Mov);
        let mut sources = Argument::new(Role::Lanewise, []);
        for variable in vector {
            let carried = function.operand(variable, operand);
            let is_needless = function[carried].op == Op::Undefined && function[variable].op == Op::Phi;
            sources.lanes.push(if is_needless { Source::Nothing } else { cx.source(carried) });
            copy.results.push(cx.out.scalar(cx.aliases.get(&variable).copied().unwrap_or(variable)).into());
        }
        cx.out.push(copy, [sources]);
    }
}
