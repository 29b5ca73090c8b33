//! Selects markers and jumps, and turns phis and loop parameters into variables that copies write.

use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{Control, Opcode, Operation, RegisterKind};
use hlslc_ir::{ControlOp, Op, Type, Value};
use hlslc_machine::{Argument, Flow, Kind, Role, Source};

use super::context::Context;
use crate::machine::{Instruction, Register};

pub(super) fn select(cx: &mut Context<'_>, op: ControlOp, value: Value) {
    let (function, operands) = (cx.function, cx.function.operands(value));
    match op {
        ControlOp::End => {
            cx.out.declare(Kind::Phis, function.carried(value));
            match function[operands[0]].op {
                Op::If => cx.out.mark(Flow::EndIf, Opcode::EndIf, &[]),
                Op::Switch => cx.out.mark(Flow::EndSwitch, Opcode::EndSwitch, &[]),
                Op::Loop => cx.out.mark(Flow::EndLoop, Opcode::EndLoop, &[]),
                _ => unreachable!("scopes are removed before selection"),
            }
        }
        ControlOp::If => {
            let (condition, test) = cx.condition(operands[0]);
            cx.out.mark(Flow::If, Operation::with(Opcode::If, Control::Test(test)), &[condition]);
        }
        ControlOp::Else => cx.out.mark(Flow::Else, Opcode::Else, &[]),
        ControlOp::Switch if function[operands[0]].op == Op::Instance => {
            let slot = cx.placement.slot(function[operands[0]].pointer());
            let element = cx.subscript(0, function.operand(operands[0], 0));
            let pointer = cx.out.lane_of(Register::new(RegisterKind::Interface, &[slot.into(), element]), Lane::X);
            cx.out.mark(Flow::Switch, Opcode::InterfaceCall, &[pointer]);
        }
        ControlOp::Switch => {
            let selector = cx.source(operands[0]);
            cx.out.mark(Flow::Switch, Opcode::Switch, &[selector]);
        }
        ControlOp::Case => {
            if function[value].is_default() {
                cx.out.mark(Flow::Case, Opcode::Default, &[]);
            }
            for &label in operands.iter().rev() {
                let label = cx.source(label);
                cx.out.mark(Flow::Case, Opcode::Case, &[label]);
            }
        }
        ControlOp::Loop => {
            cx.out.declare(Kind::Parameters, function.carried(value));
            cx.out.mark(Flow::Loop, Opcode::Loop, &[]);
            copy(cx, value, 0);
        }
        ControlOp::Exit | ControlOp::Continue => {
            let (flow, marker) = cx.out.jump(value);
            let opcode = if op == ControlOp::Continue { Opcode::Continue } else { Opcode::Break };
            cx.out.mark(flow, if flow == Flow::Fall { Opcode::Nop } else { opcode }, &[]);
            copy(cx, marker, function[value].edge());
        }
        ControlOp::Return => cx.out.mark(Flow::Return, Opcode::Return, &[]),
        ControlOp::Param | ControlOp::Phi | ControlOp::Scope | ControlOp::Nop => {}
    }
}

/// Gives each variable after a marker its operand for one jump.
fn copy(cx: &mut Context<'_>, marker: Value, operand: usize) {
    for vector in cx.out.vectors(cx.function.carried(marker)).into_iter().rev() {
        let mut copy = Instruction::new(Kind::EdgeCopy, Opcode::Mov);
        let mut sources = Argument::new(Role::Lanewise, []);
        for variable in vector {
            copy.results.extend(cx.out.results(variable));
            let carried = cx.function.operand(variable, operand);
            match (cx.function[carried].op, cx.function[carried].ty) {
                (Op::Undefined, _) => sources.lanes.extend(cx.out.results(variable).map(|_| Source::Nothing)),
                (_, Type::Double) => sources.lanes.extend(cx.halves(carried)),
                _ => sources.lanes.push(cx.float(carried)),
            }
        }
        cx.out.push(copy, [sources]);
    }
}
