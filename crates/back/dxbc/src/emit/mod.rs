//! Writes allocated machine code as DXBC instructions.

mod calls;
mod copies;
mod flow;
mod operands;
mod precision;

use arrayvec::ArrayVec;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::dxbc::{Control, Message, Modifier, Opcode, Operand, Operation, ProgramWriter, RegisterKind};
use hlslc_ir::{Function, MessageId};
use hlslc_machine::{Allocation, InstructionId, Kind, Role, Source};
use hlslc_target::Model;

pub use self::calls::Calls;
use self::flow::Output;
use self::operands::Operands;
use crate::machine::{Code, Instruction};

/// Gives the number of temporaries that the code uses.
pub fn emit(code: &Code, function: &Function, homes: &Allocation, calls: &mut Calls, out: &mut ProgramWriter) -> u32 {
    let operands = Operands { code, function, allocation: homes, is_narrow: precision::narrow_scalars(code) };
    let mut temporaries = routine(&operands, &code.order, calls, out);
    while let Some((number, body)) = calls.pending.pop_front() {
        out.emit(Opcode::Label, &[Operand::new(RegisterKind::FunctionBody).at(number)]);
        temporaries = temporaries.max(routine(&operands, &body, calls, out));
    }
    temporaries
}

/// The program, or one function body.
fn routine(operands: &Operands<'_>, mut rest: &[InstructionId], calls: &mut Calls, out: &mut ProgramWriter) -> u32 {
    let (code, model) = (operands.code, out.profile.model);
    let mut output = Output::new(out);
    let mut temporaries = operands.allocation.registers;
    while let Some(&id) = rest.first() {
        let instruction = &code.instructions[id];
        let parallel = rest.iter().take_while(|&&id| code.instructions[id].kind == Kind::EdgeCopy).count();
        let together;
        (together, rest) = rest.split_at(parallel.max(1));
        let first_source = || code.arguments_of(id).first().map(|argument| argument.lanes[0]);
        match instruction.kind {
            Kind::Parameters | Kind::Phis => {}
            Kind::Copy | Kind::EdgeCopy => temporaries = temporaries.max(copies::emit(operands, together, &mut output)),
            Kind::Flow(_) if instruction.operation.opcode == Opcode::InterfaceCall => {
                let (pointer, _) = operands.locate(first_source().expect("a call has a pointer"));
                let site = calls.take(code, &pointer, &mut rest);
                output.instruction(Operation::with(Opcode::InterfaceCall, Control::CallSite(site)), &[pointer]);
            }
            Kind::Flow(_) => output.flow(instruction.operation, first_source().map(|source| operands.scalar(source))),
            Kind::Whole if instruction.operation.opcode == Opcode::CustomData => output.message(&message(operands, id)),
            Kind::Packable | Kind::Whole | Kind::Double => compute(operands, id, model, &mut output),
        }
    }
    output.finish();
    temporaries
}

fn compute(operands: &Operands<'_>, id: InstructionId, model: Model, output: &mut Output<'_>) {
    let (instruction, arguments) = (&operands.code.instructions[id], operands.code.arguments_of(id));
    let lanes = operands.result_lanes(instruction);
    let mask = lanes.iter().copied().collect();
    let mut operation: Operation = instruction.operation;
    operation.precise =
        if operation.precise == WriteMask::NONE || model < Model::V5_0 { WriteMask::NONE } else { mask };

    let mut all = ArrayVec::<Operand, 8>::new();
    if !instruction.results.is_empty() {
        all.push(operands.destination(instruction, mask));
        let info = operation.opcode.info();
        if info.destinations.len() + info.sources.len() > arguments.len() + 1 {
            let other = instruction.other.map_or(Operand::NULL, |other| operands.temporary_destination(other));
            all.insert(usize::from(!instruction.writes_second), other);
        }
    }
    // A load from a literal offset starts at the first word that it needs.
    let is_literal_load =
        arguments.iter().any(|it| it.role == Role::LoadOffset && matches!(it.lanes[0], Source::Literal(_)));
    let words = instruction.results.iter().map(|result| result.component);
    let first_word = if is_literal_load { words.min().unwrap_or(0) } else { 0 };
    all.extend(arguments.iter().map(|argument| operands.argument(argument, instruction, &lanes, first_word)));
    if let Some(counts) = shift_counts(instruction, &all) {
        all = [all[1], all[2], counts].into_iter().collect();
        operation.opcode = Opcode::IShl;
    }
    output.instruction(operation, &all);
}

fn message(operands: &Operands<'_>, id: InstructionId) -> Message {
    let (code, arguments) = (operands.code, operands.code.arguments_of(id));
    let Source::Literal(number) = arguments[0].lanes[0] else { unreachable!("a message starts with its number") };
    let text = &operands.function.storage.messages[MessageId::new(number as usize)];
    let operands = arguments[1..].iter().map(|argument| operands.argument(argument, &code.instructions[id], &[], 0));
    Message { is_error: text.is_error, format: text.format.clone(), operands: operands.collect() }
}

/// The shifts that do what a product with powers of two does.
fn shift_counts(instruction: &Instruction, operands: &[Operand]) -> Option<Operand> {
    let &[high, _, source, factors] = operands else { return None };
    let is_plain_product = instruction.operation.opcode == Opcode::IMul && high == Operand::NULL;
    if !is_plain_product || source.modifier != Modifier::None {
        return None;
    }
    // Lanes that are not written hold 0.
    let count = |factor: u32| if factor.count_ones() > 1 { None } else { Some(factor.max(1).ilog2()) };
    match *factors.literal_words() {
        [factor] if factor != 0 => count(factor).map(Operand::literal),
        [x, y, z, w] if factors.literal_words().iter().filter(|&&it| it != 0).count() == instruction.results.len() => {
            Some(Operand::literals([count(x)?, count(y)?, count(z)?, count(w)?]))
        }
        _ => None,
    }
}
