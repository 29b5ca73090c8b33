//! Selects loads from buffers and arrays, and everything that has an effect.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{Control, Opcode, Operation, RegisterKind, ResourceShape, SyncFlags};
use hlslc_interface::WORD_BYTES;
use hlslc_ir::{AtomicOp, LoadOp, Op, Type, Value, WriteOp};
use hlslc_machine::{Argument, Kind, Modifier, Outcome, Role, ScalarId, Source, WIDTH};
use hlslc_target::Model;

use super::context::{Context, plain};
use super::{registers, texture};
use crate::machine::{Instruction, Register};

/// How many instructions may lie between two stores that become one.
const STORE_REACH: usize = 64;

pub(super) fn select_load(context: &mut Context<'_>, op: LoadOp, value: Value) {
    match op {
        LoadOp::Input | LoadOp::Uniform | LoadOp::LoadTable => context.move_to_temporary(value),
        LoadOp::LoadArray | LoadOp::Instance => {
            let (result, (register, lane)) = (context.scalar(value), registers::operand(context, value));
            let source = Argument::single(Role::Lanewise, Source::Register(register, lane, Modifier::None));
            context.push_load(Instruction::new(Kind::Packable, Opcode::Mov).giving(result), [source]);
        }
        LoadOp::LoadBuffer | LoadOp::LoadMemory | LoadOp::BufferStatus => load_from_memory(context, value),
    }
}

fn load_from_memory(context: &mut Context<'_>, value: Value) {
    let (instruction, result) = (&context.function[value], context.scalar(value));
    let object = context.function.operand(value, 0);
    // An instruction reaches four words from its offset. A literal offset is settled once the lanes are packed.
    let is_literal = context.function.constant(context.function.operand(value, 2)).is_some();
    let skipped = if is_literal { 0 } else { instruction.word() / WIDTH as u32 * WIDTH as u32 };
    let (mut arguments, sum) = address(context, value, Role::LoadOffset, skipped);
    let opcode = if arguments.len() == 1 { Opcode::LoadRaw } else { Opcode::LoadStructured };
    let register = registers::object(context, object);
    arguments.push(context.register_argument(Role::Resource, register));
    let operation = Operation { resource: registers::repeated_form(context, object), ..Operation::new(opcode) };
    let word = |scalar: ScalarId| Outcome { component: instruction.word() - skipped, ..scalar.into() };
    match instruction.op {
        Op::LoadBuffer => context.push(Instruction::new(Kind::Packable, operation).giving(word(result)), arguments),
        Op::LoadMemory => {
            context.push_load(Instruction::new(Kind::Packable, operation).giving(word(result)), arguments)
        }
        _ => {
            let operation = Operation { opcode: texture::tiled(opcode).0, ..operation };
            let unused = word(context.code.new_scalars(1));
            context.push(
                Instruction { other: Some(result), ..Instruction::new(Kind::Whole, operation).giving(unused) },
                arguments,
            );
        }
    }
    add_offset(context, sum);
}

/// An addition that an address needs first: the result and the two terms.
type Sum = Option<(ScalarId, [Source; 2])>;

/// The element, unless the memory is raw, and the byte offset of a load or store, moved on by `words`.
fn address(context: &mut Context<'_>, value: Value, role: Role, words: u32) -> (ArrayVec<Argument, 4>, Sum) {
    let operands = context.function.operands(value);
    let mut arguments = ArrayVec::new();
    if registers::form(context, operands[0]).shape == ResourceShape::StructuredBuffer {
        arguments.push(Argument::single(Role::Scalar, context.source(operands[1])));
    }
    let bytes = words.wrapping_mul(WORD_BYTES);
    let (offset, sum) = match context.source(operands[2]) {
        Source::Literal(offset) => (Source::Literal(offset.wrapping_add(bytes)), None),
        offset if bytes == 0 => (offset, None),
        offset => {
            let sum = context.code.new_scalars(1);
            (plain(sum), Some((sum, [offset, Source::Literal(bytes)])))
        }
    };
    arguments.push(Argument::single(role, offset));
    (arguments, sum)
}

fn add_offset(context: &mut Context<'_>, sum: Sum) {
    if let Some((result, terms)) = sum {
        let terms = terms.map(|term| Argument::single(Role::Lanewise, term));
        context.push(Instruction::new(Kind::Packable, Opcode::IAdd).giving(result), terms);
    }
}

pub(super) fn select_write(context: &mut Context<'_>, op: WriteOp, value: Value) {
    let (instruction, operands) = (&context.function[value], context.function.operands(value));
    match op {
        WriteOp::Output | WriteOp::StoreArray => store_to_register(context, value),
        WriteOp::StoreMemory => store_to_memory(context, value),
        WriteOp::Store => {
            let access = context.function.access(value);
            let arguments = [
                written(context, operands[0], WIDTH),
                context.vector(Role::Positional, access.coordinates),
                Argument::new(Role::Positional, access.data.iter().map(|&data| context.source(data))),
            ];
            context.push(Instruction::new(Kind::Whole, Opcode::StoreTyped), arguments);
        }
        WriteOp::Atomic => atomic(context, value),
        WriteOp::IncrementCounter | WriteOp::DecrementCounter => {
            let opcode =
                if op == WriteOp::IncrementCounter { Opcode::CounterIncrement } else { Opcode::CounterDecrement };
            let (count, view) = (context.scalar(value), written(context, operands[0], 0));
            context.push(Instruction::new(Kind::Whole, opcode).giving(count), [view]);
        }
        WriteOp::Discard => {
            let (condition, test) = context.condition(operands[0]);
            let operation = Operation::with(Opcode::Discard, Control::Test(test));
            context.push(Instruction::new(Kind::Whole, operation), [Argument::single(Role::Scalar, condition)]);
        }
        WriteOp::Emit | WriteOp::Cut => {
            let [plain, streamed] =
                if op == WriteOp::Emit { [Opcode::Emit, Opcode::EmitStream] } else { [Opcode::Cut, Opcode::CutStream] };
            let register = Register::new(RegisterKind::Stream, &[instruction.stream().into()]);
            let stream = (context.model() >= Model::V5_0).then(|| context.register_argument(Role::Bare, register));
            context.push(Instruction::new(Kind::Whole, if stream.is_some() { streamed } else { plain }), stream);
            context.end_block();
        }
        WriteOp::Message => message(context, value),
        WriteOp::Abort => context.push(Instruction::new(Kind::Whole, Opcode::Abort), []),
        WriteOp::Barrier => {
            // The IR numbers the flags as Direct3D does.
            let flags = SyncFlags::from_bits_truncate(instruction.barrier().bits() as u8);
            context.push(Instruction::new(Kind::Whole, Operation::with(Opcode::Sync, Control::Sync(flags))), []);
        }
    }
    context.end_memory_block();
}

/// The view or shared memory that an instruction writes `lanes` lanes of.
fn written(context: &mut Context<'_>, object: Value, lanes: usize) -> Argument {
    let register = registers::object(context, object);
    let bare = context.register_argument(Role::Bare, register);
    if lanes == 0 { bare } else { Argument::new(Role::Written, std::iter::repeat_n(bare.lanes[0], lanes)) }
}

/// The nearest store before `store`, if it is of the same kind and nothing between them touches memory.
fn previous_store(context: &Context<'_>, store: Value) -> Option<Value> {
    let function = context.function;
    let mut earlier = (0..store.index()).rev().take(STORE_REACH).map(Value::new);
    let found = earlier.find(|&value| match function[value].op {
        op if op.reads() || op.writes() => context.liveness.is_live(value),
        op => op.is_control() && op != Op::Nop,
    });
    found.filter(|&value| function[value].op == function[store].op)
}

fn store_to_register(context: &mut Context<'_>, last: Value) {
    let (target, _) = registers::operand(context, last);
    let mut copy = Instruction { target: Some(target), ..Instruction::new(Kind::Copy, Opcode::Mov) };
    let mut sources = Argument::new(Role::Lanewise, []);
    let mut next = Some(last);
    while let Some(store) = next {
        let (register, lane): (_, Lane) = registers::operand(context, store);
        if register != target {
            break;
        }
        if copy.results.iter().all(|later| later.lane != lane) {
            copy.results.insert(0, Outcome { lane, ..context.code.new_scalars(1).into() });
            let stored = context.function.operand(store, 1);
            copy.copies_bits |=
                context.function[stored].ty != Type::Float || context.function[stored].op == Op::Bitcast;
            sources.lanes.insert(0, context.float(stored));
        }
        context.absorb(store);
        next = previous_store(context, store);
    }
    context.push(copy, [sources]);
}

fn store_to_memory(context: &mut Context<'_>, last: Value) {
    let function = context.function;
    let mut data = Argument::new(Role::Positional, []);
    let mut first = last;
    loop {
        data.lanes.insert(0, context.source(function.operand(first, 3)));
        context.absorb(first);
        let is_adjacent = |&store: &Value| {
            function.operands(store)[..3] == function.operands(first)[..3]
                && function[store].word().wrapping_add(1) == function[first].word()
        };
        match previous_store(context, first).filter(is_adjacent) {
            Some(store) if !data.lanes.is_full() => first = store,
            _ => break,
        }
    }
    let (mut arguments, sum) = address(context, first, Role::Scalar, function[first].word());
    let opcode = if arguments.len() == 1 { Opcode::StoreRaw } else { Opcode::StoreStructured };
    arguments.insert(0, written(context, function.operand(first, 0), data.lanes.len()));
    arguments.push(data);
    context.push(Instruction::new(Kind::Whole, opcode), arguments);
    add_offset(context, sum);
}

fn atomic(context: &mut Context<'_>, value: Value) {
    let (silent, fetching) = match context.function[value].atomic_op() {
        AtomicOp::Add => (Opcode::AtomicAdd, Opcode::FetchAdd),
        AtomicOp::And => (Opcode::AtomicAnd, Opcode::FetchAnd),
        AtomicOp::Or => (Opcode::AtomicOr, Opcode::FetchOr),
        AtomicOp::Xor => (Opcode::AtomicXor, Opcode::FetchXor),
        AtomicOp::IMin => (Opcode::AtomicIMin, Opcode::FetchIMin),
        AtomicOp::IMax => (Opcode::AtomicIMax, Opcode::FetchIMax),
        AtomicOp::UMin => (Opcode::AtomicUMin, Opcode::FetchUMin),
        AtomicOp::UMax => (Opcode::AtomicUMax, Opcode::FetchUMax),
        AtomicOp::Exchange => (Opcode::Exchange, Opcode::Exchange),
        AtomicOp::CompareExchange => (Opcode::AtomicCompareStore, Opcode::CompareExchange),
    };
    let instruction = match context.is_demanded(value) || silent == fetching {
        true => Instruction::new(Kind::Whole, fetching).giving(context.scalar(value)),
        false => Instruction::new(Kind::Whole, silent),
    };
    let access = context.function.access(value);
    let mut arguments = ArrayVec::<Argument, 4>::new();
    arguments.push(written(context, context.function.operand(value, 0), 0));
    let role = if access.coordinates.len() == 1 { Role::Scalar } else { Role::Positional };
    arguments.push(context.vector(role, access.coordinates));
    arguments.extend(access.data.iter().map(|&data| Argument::single(Role::Scalar, context.source(data))));
    context.push(instruction, arguments);
}

/// The first argument is the number of the message among the function's.
fn message(context: &mut Context<'_>, value: Value) {
    let message = &context.function.storage.messages[context.function[value].message()];
    let mut arguments =
        vec![Argument::single(Role::Scalar, Source::Literal(context.function[value].message().index() as u32))];
    let mut operands = context.function.operands(value).iter();
    for &width in &message.widths {
        let role = if width == 1 { Role::Scalar } else { Role::Positional };
        arguments.push(Argument::new(role, operands.by_ref().take(width.into()).map(|&lane| context.source(lane))));
    }
    context.push(Instruction::new(Kind::Whole, Opcode::CustomData), arguments);
}
