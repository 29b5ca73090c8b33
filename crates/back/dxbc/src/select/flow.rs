//! Selects markers and jumps, and turns phis and loop parameters into variables that copies write.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Control, Opcode, Operation, RegisterKind};
use hlslc_ir::{ControlOp, Op, Type, Value};
use hlslc_machine::{Argument, Flow, Kind, Role, Source, WIDTH};
use smallvec::SmallVec;

use super::context::{Context, offset};
use crate::machine::{Instruction, Register};

/// Phis or parameters that are lanes of one vector.
type Vector = ArrayVec<Value, WIDTH>;

struct Construct {
    opener: Value,
    phis: SmallVec<[Vector; 2]>,
    parameters: SmallVec<[Vector; 2]>,
}

/// The constructs around the walk.
#[derive(Default)]
pub(super) struct Constructs(Vec<Construct>);

impl Constructs {
    pub fn select(&mut self, context: &mut Context<'_>, op: ControlOp, value: Value) {
        let (instruction, operands) = (&context.function[value], context.function.operands(value));
        match op {
            ControlOp::End => self.end(context, value),
            ControlOp::If => {
                self.0.pop();
                let (condition, test) = context.condition(operands[0]);
                mark(context, Operation::with(Opcode::If, Control::Test(test)), Some(condition));
            }
            ControlOp::Else => mark(context, Opcode::Else, None),
            ControlOp::Switch if context.function[operands[0]].op == Op::Instance => {
                self.0.pop();
                let slot = context.placement.slot(context.function[operands[0]].pointer());
                let element = context.subscript(0, context.function.operand(operands[0], 0));
                let pointer = context
                    .register_argument(Role::Bare, Register::new(RegisterKind::Interface, &[slot.into(), element]));
                mark(context, Opcode::InterfaceCall, Some(pointer.lanes[0]));
            }
            ControlOp::Switch => {
                self.0.pop();
                let selector = context.source(operands[0]);
                mark(context, Opcode::Switch, Some(selector));
            }
            ControlOp::Case => {
                if instruction.is_default() {
                    mark(context, Opcode::Default, None);
                }
                for &label in operands.iter().rev() {
                    let label = context.source(label);
                    mark(context, Opcode::Case, Some(label));
                }
            }
            ControlOp::Loop => {
                let parameters = self.0.pop().map(|construct| construct.parameters).unwrap_or_default();
                declare(context, Kind::Parameters, &parameters);
                mark(context, Opcode::Loop, None);
                copy(context, &parameters, 0);
            }
            ControlOp::Exit | ControlOp::Continue => {
                let target =
                    self.0.iter().rfind(|construct| construct.opener == operands[0]).expect("the target is open");
                let (opcode, carried) = match (instruction.op, context.function[target.opener].op) {
                    (Op::Continue, _) => (Opcode::Continue, &target.parameters),
                    (_, Op::If) => (Opcode::Nop, &target.phis),
                    _ => (Opcode::Break, &target.phis),
                };
                mark(context, opcode, None);
                copy(context, carried, instruction.edge());
            }
            ControlOp::Return => mark(context, Opcode::Return, None),
            ControlOp::Param | ControlOp::Phi | ControlOp::Scope | ControlOp::Nop => {}
        }
    }

    fn end(&mut self, context: &mut Context<'_>, end: Value) {
        let opener = context.function.operand(end, 0);
        let (opcode, parameters) = match context.function[opener].op {
            Op::If => (Opcode::EndIf, SmallVec::new()),
            Op::Switch => (Opcode::EndSwitch, SmallVec::new()),
            Op::Loop => (Opcode::EndLoop, vectors(context, opener)),
            _ => unreachable!("scopes are removed before selection"),
        };
        let phis = vectors(context, end);
        declare(context, Kind::Phis, &phis);
        mark(context, opcode, None);
        self.0.push(Construct { opener, phis, parameters });
    }
}

fn mark(context: &mut Context<'_>, operation: impl Into<Operation>, argument: Option<Source>) {
    let operation = operation.into();
    let flow = match operation.opcode {
        Opcode::If => Flow::If,
        Opcode::Else => Flow::Else,
        Opcode::EndIf => Flow::EndIf,
        Opcode::Loop => Flow::Loop,
        Opcode::EndLoop => Flow::EndLoop,
        Opcode::Switch | Opcode::InterfaceCall => Flow::Switch,
        Opcode::Case | Opcode::Default => Flow::Case,
        Opcode::EndSwitch => Flow::EndSwitch,
        Opcode::Break => Flow::Break,
        Opcode::Continue => Flow::Continue,
        Opcode::Return => Flow::Return,
        _ => Flow::Fall,
    };
    context.end_block();
    context.push(
        Instruction::new(Kind::Flow(flow), operation),
        argument.map(|source| Argument::single(Role::Scalar, source)),
    );
}

fn width(context: &Context<'_>, value: Value) -> u32 {
    if context.function[value].ty == Type::Double { 2 } else { 1 }
}

/// The live phis or parameters after a marker.
fn vectors(context: &Context<'_>, marker: Value) -> SmallVec<[Vector; 2]> {
    let function = context.function;
    let mut vectors = SmallVec::<[Vector; 2]>::new();
    for value in function.carried(marker).filter(|&value| context.liveness.is_live(value)) {
        match vectors.last_mut() {
            Some(vector)
                if function[vector[0]].vector() == function[value].vector()
                    && function[vector[0]].ty == function[value].ty
                    && (vector.len() + 1) * width(context, value) as usize <= WIDTH =>
            {
                vector.push(value);
            }
            _ => vectors.push(Vector::from_iter([value])),
        }
    }
    vectors
}

fn declare(context: &mut Context<'_>, kind: Kind, vectors: &[Vector]) {
    for vector in vectors {
        let mut instruction = Instruction::new(kind, Opcode::Nop);
        for &value in vector {
            let first = context.scalar(value);
            instruction.results.extend((0..width(context, value)).map(|half| offset(first, half).into()));
        }
        context.push(instruction, []);
    }
}

/// Gives each variable its operand for one jump.
fn copy(context: &mut Context<'_>, vectors: &[Vector], operand: usize) {
    for vector in vectors.iter().rev() {
        let mut copy = Instruction::new(Kind::EdgeCopy, Opcode::Mov);
        let mut sources = Argument::new(Role::Lanewise, []);
        for &variable in vector {
            let (first, carried) = (context.scalar(variable), context.function.operand(variable, operand));
            match context.function[carried].ty {
                _ if context.function[carried].op == Op::Undefined => {
                    sources.lanes.extend((0..width(context, variable)).map(|_| Source::Nothing));
                }
                Type::Double => sources.lanes.extend(context.halves(carried)),
                _ => sources.lanes.push(context.float(carried)),
            }
            copy.results.extend((0..width(context, variable)).map(|half| offset(first, half).into()));
        }
        context.push(copy, [sources]);
    }
}
