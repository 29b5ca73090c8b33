//! The parameters of a library's function, and its calls of other functions and of other stages of ray tracing.

use hlslc_bitcode::{Alignment, Instruction, TypeId, ValueId};
use hlslc_ir::{LinkOp, Op, Value};
use rustc_hash::FxHashMap;

use super::code::{Arguments, Scope, arguments, llvm_type};
use super::context::Context;
use super::held::Held;
use super::passing::{Piece, pieces};
use super::structs::{Slot, Way, slots};
use super::values::{get, get_as, handle};
use crate::declare::parameters;
use crate::immediate::RAY_VALUES;
use crate::operation::Operation;

/// The slots of one call, as its caller or its callee sees them.
#[derive(Default)]
struct Frame {
    pieces: Vec<Piece>,
    /// The value or the address of each slot.
    slots: Vec<Option<ValueId>>,
    /// Each piece that has been read, and where.
    read: Vec<Option<(ValueId, Scope)>>,
}

impl Frame {
    fn new(cx: &Context<'_>, slots: &[Slot]) -> Self {
        let pieces = pieces(cx.interface, slots);
        Self { read: vec![None; pieces.len()], slots: vec![None; slots.len()], pieces }
    }

    fn position(&self, place: u32) -> usize {
        self.pieces.partition_point(|piece| piece.first <= place) - 1
    }

    fn whole(&mut self, cx: &mut Context<'_>, position: usize) -> ValueId {
        let piece = &self.pieces[position];
        match self.read[position] {
            Some((flat, scope)) if cx.code.is_open(scope) => flat,
            _ => {
                let flat = piece.read(cx.code, self.slots[piece.slot].expect("it has passed"));
                self.read[position].insert((flat, cx.code.scope())).0
            }
        }
    }

    /// The scalar that an instruction names by its place.
    fn scalar(&mut self, cx: &mut Context<'_>, value: Value) -> Held {
        let (place, ty) = (cx.function[value].place(), llvm_type(cx.function[value].ty));
        let position = self.position(place);
        let (flat, piece) = (self.whole(cx, position), &self.pieces[position]);
        let scalar = piece.extract(cx.code, flat, place);
        Held::loaded(cx.code, scalar, piece.is_signed(), ty)
    }

    /// Gives each slot that passes in the scalars of `operands`, and the others room.
    fn fill(&mut self, cx: &mut Context<'_>, slots: &[Slot], operands: &[Value]) {
        for (slot, held) in slots.iter().zip(&mut self.slots).filter(|(slot, _)| slot.way == Way::Address) {
            let ty = cx.code.common.structs.in_memory(&mut cx.code.module, cx.interface, slot.ty);
            *held = Some(cx.code.allocate(ty, Alignment::of_bytes(8)));
        }
        for piece in self.pieces.iter().filter(|piece| slots[piece.slot].passes_in) {
            let scalars = (piece.first..).zip(&operands[piece.first as usize..][..piece.count() as usize]);
            let flat = build(cx, piece, None, scalars.map(|(place, &scalar)| (place, scalar)));
            match slots[piece.slot].way {
                Way::Address if cx.code.module.is_undef(flat) => {}
                Way::Address => piece.write(cx.code, self.slots[piece.slot].expect("it has room"), flat),
                _ => self.slots[piece.slot] = Some(piece.to_value(cx.code, flat)),
            }
        }
    }
}

/// The flat value of a piece, with these scalars in their places.
fn build(
    cx: &mut Context<'_>,
    piece: &Piece,
    old: Option<ValueId>,
    scalars: impl Iterator<Item = (u32, Value)>,
) -> ValueId {
    let (ty, function) = (piece.flat_type(cx.code), cx.function);
    let start = old.unwrap_or_else(|| cx.code.module.undef(ty));
    scalars.filter(|it| function[it.1].op != Op::Undefined).fold(start, |flat, (place, value)| {
        let scalar = get_as(cx, value, piece.scalar_type());
        piece.insert(cx.code, flat, place, scalar)
    })
}

#[derive(Default)]
pub struct Links {
    own: Frame,
    /// The position of the piece that the function returns as a value, and that value once it is answered.
    result: Option<(usize, Option<ValueId>)>,
    /// The places and the values that are still to be given to the caller.
    answers: Vec<(u32, Value)>,
    calls: FxHashMap<Value, Frame>,
    /// The shader has ended, so its `return` is never reached.
    has_ended: bool,
}

impl Links {
    /// Reads the arguments, which an answer may overwrite.
    pub fn new(cx: &mut Context<'_>) -> Self {
        let Some(routine) = &cx.interface.routine else { return Self::default() };
        let slots = slots(cx.interface, routine);
        let (mut own, mut arguments) = (Frame::new(cx, &slots), cx.code.arguments().to_vec().into_iter());
        own.slots = slots.iter().map(|slot| if slot.way == Way::Result { None } else { arguments.next() }).collect();
        let (function, liveness) = (cx.function, cx.liveness);
        for value in liveness.values().filter(|&value| function[value].op == Op::Argument) {
            let scalar = own.scalar(cx, value);
            cx.hold(value, scalar);
        }
        let result = own.pieces.iter().position(|piece| slots[piece.slot].way == Way::Result).map(|it| (it, None));
        Self { own, result, ..Self::default() }
    }

    #[inline]
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        if !self.answers.is_empty() {
            self.give_answers(cx);
        }
    }

    fn give_answers(&mut self, cx: &mut Context<'_>) {
        let mut answers = std::mem::take(&mut self.answers);
        answers.sort_by_key(|answer| answer.0);
        let positions: Vec<_> = answers.iter().map(|answer| self.own.position(answer.0)).collect();
        let mut rest = &answers[..];
        for run in positions.chunk_by(PartialEq::eq) {
            let (position, scalars) = (run[0], rest.split_off(..run.len()).expect("each has a position"));
            let slot = self.own.slots[self.own.pieces[position].slot];
            let is_partial = slot.is_some() && run.len() < self.own.pieces[position].count() as usize;
            let old = if is_partial { Some(self.own.whole(cx, position)) } else { None };
            let piece = &self.own.pieces[position];
            let flat = build(cx, piece, old, scalars.iter().copied());
            match slot {
                Some(address) => piece.write(cx.code, address, flat),
                None => self.result = Some((position, Some(piece.to_value(cx.code, flat)))),
            }
            self.own.read[position] = Some((flat, cx.code.scope()));
        }
    }

    /// What ends a block that returns, unless that may be a jump to a block which only returns.
    pub fn terminator(&mut self, cx: &mut Context<'_>) -> Option<Instruction> {
        if std::mem::take(&mut self.has_ended) {
            return Some(Instruction::Unreachable);
        }
        let (position, value) = self.result.as_mut()?;
        let piece = &self.own.pieces[*position];
        Some(Instruction::Return(Some(value.take().unwrap_or_else(|| {
            let ty = piece.flat_type(cx.code);
            let zeros = cx.code.module.zero(ty);
            piece.to_value(cx.code, zeros)
        }))))
    }

    pub fn write(&mut self, cx: &mut Context<'_>, op: LinkOp, value: Value) {
        let (instruction, operands) = (cx.function[value], cx.function.operands(value));
        let result = match op {
            LinkOp::Argument => return,
            LinkOp::Answer => return self.answers.push((instruction.place(), operands[0])),
            LinkOp::Call => return self.call(cx, value),
            LinkOp::TraceRay => self.hand_over(cx, value, Operation::TraceRay).into(),
            LinkOp::CallShader => self.hand_over(cx, value, Operation::CallShader).into(),
            LinkOp::ReportHit => self.hand_over(cx, value, Operation::ReportHit).into(),
            LinkOp::Returned => self.calls.get_mut(&operands[0]).expect("it is called").scalar(cx, value),
            LinkOp::IgnoreHit | LinkOp::AcceptHit => {
                let operation =
                    if op == LinkOp::IgnoreHit { Operation::IgnoreHit } else { Operation::AcceptHitAndEndSearch };
                cx.code.call(operation, TypeId::VOID, &[]);
                return self.has_ended = true;
            }
            LinkOp::RayValue => {
                let &(_, operation) =
                    RAY_VALUES.iter().find(|row| row.0 == instruction.ray_value()).expect("it has a row");
                let cell = arguments![instruction.place() / 4, instruction.place() % 4];
                let cell = &cell[cell.len() - operation.class().parameters.len()..];
                cx.code.call(operation, llvm_type(instruction.ty), cell).into()
            }
        };
        cx.hold(value, result);
    }

    fn call(&mut self, cx: &mut Context<'_>, value: Value) {
        let routine = &cx.interface.imports[cx.function[value].import()];
        let slots = slots(cx.interface, routine);
        let mut frame = Frame::new(cx, &slots);
        frame.fill(cx, &slots, cx.function.operands(value));
        let (module, common) = (&mut cx.code.module, &mut cx.code.common);
        let callee = *common.imports.entry(routine.symbol.clone()).or_insert_with(|| {
            let ty = common.structs.function(module, cx.interface, routine);
            let id = module.add_function(&routine.symbol, ty, &[]);
            common.annotations.push((id, parameters(cx.interface, routine)));
            id
        });
        let result = module.call(cx.code.block, callee, &frame.slots.iter().copied().flatten().collect::<Vec<_>>());
        if slots.first().is_some_and(|slot| slot.way == Way::Result) {
            frame.slots[0] = Some(result);
        }
        self.calls.insert(value, frame);
    }

    /// Calls an operation whose last argument is the address of a payload, or of attributes.
    fn hand_over(&mut self, cx: &mut Context<'_>, value: Value, operation: Operation) -> ValueId {
        let (plain, payload) = cx.function.operands(value).split_at(operation.class().parameters.len() - 1);
        let slots = [Slot { ty: cx.function[value].layout(), way: Way::Address, first: 0, passes_in: true }];
        let mut frame = Frame::new(cx, &slots);
        frame.fill(cx, &slots, payload);
        let function = cx.function;
        let argument = |&it: &Value| if function[it].op == Op::Object { handle(cx, it) } else { get(cx, it) };
        let address = frame.slots[0].expect("it has room");
        let arguments: Arguments = plain.iter().map(argument).chain([address]).map(Into::into).collect();
        self.calls.insert(value, frame);
        cx.code.call(operation, cx.code.type_of(address), &arguments)
    }
}
