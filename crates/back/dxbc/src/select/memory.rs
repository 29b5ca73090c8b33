//! Selects loads from buffers and arrays, and everything that has an effect.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Control, Opcode, Operation, RegisterKind, ResourceShape, SyncFlags};
use hlslc_interface::WORD_BYTES;
use hlslc_ir::{LoadOp, Op, Type, Value, WriteOp};
use hlslc_machine::{Argument, Kind, Outcome, Role, ScalarId, Source, WIDTH};
use hlslc_target::Model;

use super::context::Context;
use crate::machine::{Instruction, Register};
use crate::opcodes::{ATOMICS, tiled};

/// How many instructions may lie between two stores that become one.
const STORE_REACH: usize = 64;

pub(super) fn select_load(cx: &mut Context<'_>, op: LoadOp, value: Value) {
    match op {
        LoadOp::Input | LoadOp::Uniform | LoadOp::LoadTable => cx.move_to_temporary(value),
        LoadOp::LoadArray | LoadOp::Instance => {
            let (result, source) = (cx.out.scalar(value), Argument::single(Role::Lanewise, cx.register_source(value)));
            cx.out.push_load(Instruction::new(Kind::Packable, Opcode::Mov).giving(result), [source]);
        }
        LoadOp::LoadBuffer | LoadOp::LoadMemory | LoadOp::BufferStatus => load_from_memory(cx, value),
    }
}

fn load_from_memory(cx: &mut Context<'_>, value: Value) {
    let (instruction, result) = (&cx.function[value], cx.out.scalar(value));
    let object = cx.function.operand(value, 0);
    // An instruction reaches four words from its offset. A literal offset is settled once the lanes are packed.
    let is_literal = cx.function.constant(cx.function.operand(value, 2)).is_some();
    let skipped = if is_literal { 0 } else { instruction.word() / WIDTH as u32 * WIDTH as u32 };
    let (mut arguments, sum) = address(cx, value, Role::LoadOffset, skipped);
    let opcode = if arguments.len() == 1 { Opcode::LoadRaw } else { Opcode::LoadStructured };
    let register = cx.object(object);
    arguments.push(cx.register_argument(Role::Resource, register));
    let operation = Operation { resource: cx.repeated_form(object), ..Operation::new(opcode) };
    let word = |scalar: ScalarId| Outcome { component: instruction.word() - skipped, ..scalar.into() };
    let load = Instruction::new(Kind::Packable, operation).giving(word(result));
    match instruction.op {
        Op::LoadBuffer => cx.out.push(load, arguments),
        Op::LoadMemory => cx.out.push_load(load, arguments),
        _ => {
            let load = Instruction::new(Kind::Whole, Operation { opcode: tiled(opcode).0, ..operation });
            let unused = word(cx.out.code.new_scalars(1));
            cx.out.push(Instruction { other: Some(result), ..load.giving(unused) }, arguments);
        }
    }
    add_offset(cx, sum);
}

/// An addition that an address needs first: the result and the two terms.
type Sum = Option<(ScalarId, [Source; 2])>;

/// The element, unless the memory is raw, and the byte offset of a load or store, moved on by `words`.
fn address(cx: &mut Context<'_>, value: Value, role: Role, words: u32) -> (ArrayVec<Argument, 4>, Sum) {
    let operands = cx.function.operands(value);
    let mut arguments = ArrayVec::new();
    if cx.form(operands[0]).shape == ResourceShape::StructuredBuffer {
        arguments.push(Argument::scalar(cx.source(operands[1])));
    }
    let bytes = words.wrapping_mul(WORD_BYTES);
    let (offset, sum) = match cx.source(operands[2]) {
        Source::Literal(offset) => (Source::Literal(offset.wrapping_add(bytes)), None),
        offset if bytes == 0 => (offset, None),
        offset => {
            let sum = cx.out.code.new_scalars(1);
            (sum.into(), Some((sum, [offset, Source::Literal(bytes)])))
        }
    };
    arguments.push(Argument::single(role, offset));
    (arguments, sum)
}

fn add_offset(cx: &mut Context<'_>, sum: Sum) {
    if let Some((result, terms)) = sum {
        let terms = terms.map(|term| Argument::single(Role::Lanewise, term));
        cx.out.push(Instruction::new(Kind::Packable, Opcode::IAdd).giving(result), terms);
    }
}

pub(super) fn select_write(cx: &mut Context<'_>, op: WriteOp, value: Value) {
    let (instruction, operands) = (&cx.function[value], cx.function.operands(value));
    match op {
        WriteOp::Output | WriteOp::StoreArray | WriteOp::StoreMemory if value >= cx.stored => return,
        WriteOp::Output | WriteOp::StoreArray => store_to_register(cx, value),
        WriteOp::StoreMemory => store_to_memory(cx, value),
        WriteOp::Store => {
            let access = cx.function.access(value);
            let arguments = [
                written(cx, operands[0], WIDTH),
                cx.vector(Role::Positional, access.coordinates),
                Argument::new(Role::Positional, access.data.iter().map(|&data| cx.source(data))),
            ];
            cx.out.push(Instruction::new(Kind::Whole, Opcode::StoreTyped), arguments);
        }
        WriteOp::Atomic => atomic(cx, value),
        WriteOp::IncrementCounter | WriteOp::DecrementCounter => {
            let opcode =
                if op == WriteOp::IncrementCounter { Opcode::CounterIncrement } else { Opcode::CounterDecrement };
            let (count, view) = (cx.out.scalar(value), written(cx, operands[0], 0));
            cx.out.push(Instruction::new(Kind::Whole, opcode).giving(count), [view]);
        }
        WriteOp::Discard => {
            let (condition, test) = cx.condition(operands[0]);
            let operation = Operation::with(Opcode::Discard, Control::Test(test));
            cx.out.push(Instruction::new(Kind::Whole, operation), [Argument::scalar(condition)]);
        }
        WriteOp::Emit | WriteOp::Cut => {
            let [plain, streamed] =
                if op == WriteOp::Emit { [Opcode::Emit, Opcode::EmitStream] } else { [Opcode::Cut, Opcode::CutStream] };
            let register = Register::new(RegisterKind::Stream, &[instruction.stream().into()]);
            let stream =
                if cx.model() >= Model::V5_0 { Some(cx.register_argument(Role::Bare, register)) } else { None };
            cx.out.push(Instruction::new(Kind::Whole, if stream.is_some() { streamed } else { plain }), stream);
            cx.out.end_block();
        }
        WriteOp::Message => message(cx, value),
        WriteOp::Clock | WriteOp::Feedback => unreachable!("only Shader Model 6 has it"),
        WriteOp::Abort => cx.out.push(Instruction::new(Kind::Whole, Opcode::Abort), []),
        WriteOp::Barrier => {
            // The IR numbers the flags as Direct3D does.
            let flags = SyncFlags::from_bits_truncate(instruction.barrier().bits() as u8);
            cx.out.push(Instruction::new(Kind::Whole, Operation::with(Opcode::Sync, Control::Sync(flags))), []);
        }
    }
    cx.out.end_memory_block();
}

/// The view or shared memory that an instruction writes `lanes` lanes of.
fn written(cx: &mut Context<'_>, object: Value, lanes: usize) -> Argument {
    let register = cx.object(object);
    let bare = cx.register_argument(Role::Bare, register);
    if lanes == 0 { bare } else { Argument::new(Role::Written, std::iter::repeat_n(bare.lanes[0], lanes)) }
}

/// The nearest store before `store`, if it is of the same kind and nothing between them touches memory.
fn previous_store(cx: &Context<'_>, store: Value) -> Option<Value> {
    let function = cx.function;
    let mut earlier = (0..store.index()).rev().take(STORE_REACH).map(Value::new);
    let found = earlier.find(|&value| match function[value].op {
        op if op.reads() || op.writes() => cx.liveness.is_live(value),
        op => op.is_control() && op != Op::Nop,
    });
    found.filter(|&value| function[value].op == function[store].op)
}

fn store_to_register(cx: &mut Context<'_>, last: Value) {
    let (target, _) = cx.operand(last);
    let mut copy = Instruction { target: Some(target), ..Instruction::new(Kind::Copy, Opcode::Mov) };
    let mut sources = Argument::new(Role::Lanewise, []);
    let mut next = Some(last);
    while let Some(store) = next {
        let (register, lane) = cx.operand(store);
        if register != target {
            break;
        }
        if copy.results.iter().all(|later| later.lane != lane) {
            copy.results.insert(0, Outcome { lane, ..cx.out.code.new_scalars(1).into() });
            let stored = cx.function.operand(store, 1);
            copy.copies_bits |= cx.function[stored].ty != Type::Float || cx.function[stored].op == Op::Bitcast;
            sources.lanes.insert(0, cx.float(stored));
        }
        cx.stored = store;
        next = previous_store(cx, store);
    }
    cx.out.push(copy, [sources]);
}

fn store_to_memory(cx: &mut Context<'_>, last: Value) {
    let function = cx.function;
    let mut data = Argument::new(Role::Positional, []);
    let mut first = last;
    loop {
        data.lanes.insert(0, cx.source(function.operand(first, 3)));
        cx.stored = first;
        let is_adjacent = |&store: &Value| {
            function.operands(store)[..3] == function.operands(first)[..3]
                && function[store].word().wrapping_add(1) == function[first].word()
        };
        match previous_store(cx, first).filter(is_adjacent) {
            Some(store) if !data.lanes.is_full() => first = store,
            _ => break,
        }
    }
    let (mut arguments, sum) = address(cx, first, Role::Scalar, function[first].word());
    let opcode = if arguments.len() == 1 { Opcode::StoreRaw } else { Opcode::StoreStructured };
    arguments.insert(0, written(cx, function.operand(first, 0), data.lanes.len()));
    arguments.push(data);
    cx.out.push(Instruction::new(Kind::Whole, opcode), arguments);
    add_offset(cx, sum);
}

fn atomic(cx: &mut Context<'_>, value: Value) {
    let op = cx.function[value].atomic_op();
    let (_, silent, fetching) = ATOMICS.into_iter().find(|row| row.0 == op).expect("the table has every operation");
    let instruction = match cx.out.demanded(value).is_some() || silent == fetching {
        true => Instruction::new(Kind::Whole, fetching).giving(cx.out.scalar(value)),
        false => Instruction::new(Kind::Whole, silent),
    };
    let access = cx.function.access(value);
    let mut arguments = ArrayVec::<Argument, 4>::new();
    arguments.push(written(cx, cx.function.operand(value, 0), 0));
    let role = if access.coordinates.len() == 1 { Role::Scalar } else { Role::Positional };
    arguments.push(cx.vector(role, access.coordinates));
    arguments.extend(access.data.iter().map(|&data| Argument::scalar(cx.source(data))));
    cx.out.push(instruction, arguments);
}

/// The first argument is the number of the message among the function's.
fn message(cx: &mut Context<'_>, value: Value) {
    let id = cx.function[value].message();
    let mut arguments = vec![Argument::scalar(Source::Literal(id.index() as u32))];
    let mut operands = cx.function.operands(value).iter();
    for &width in &cx.function.storage.messages[id].widths {
        let role = if width == 1 { Role::Scalar } else { Role::Positional };
        arguments.push(Argument::new(role, operands.by_ref().take(width.into()).map(|&lane| cx.source(lane))));
    }
    cx.out.push(Instruction::new(Kind::Whole, Opcode::CustomData), arguments);
}
