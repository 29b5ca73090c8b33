//! Writes one instruction that is no control flow, by its family.

use hlslc_bitcode::{Predicate, TypeId};
use hlslc_interface::Signature;
use hlslc_ir::{Barrier, DeviceOp, Family, LoadOp, MeshOp, NameOp, Op, Value, WaveOp, WriteOp};

use super::arrays::Arrays;
use super::buffers::{self, Run};
use super::code::{Argument, Arguments, arguments, llvm_type};
use super::context::Context;
use super::free::{component_type, locate};
use super::held::Held;
use super::link::Links;
use super::values::{get, get_stored, held, read_in_place};
use super::wave::{self, HelperFlag};
use super::{arithmetic, payload, search, shared, textures};
use crate::immediate::BARRIER_BITS;
use crate::operation::Operation;

/// What one instruction leaves for later ones.
pub struct Statements {
    /// All arithmetic is `precise`.
    is_exact: bool,
    arrays: Arrays,
    pub links: Links,
    stores: Run,
    helper_flag: Option<HelperFlag>,
}

fn is_shared(cx: &Context<'_>, value: Value) -> bool {
    cx.function[cx.function.operand(value, 0)].op == Op::Shared
}

impl Statements {
    pub fn new(cx: &mut Context<'_>, is_exact: bool) -> Self {
        cx.payload = payload::declare(cx);
        let (arrays, helper_flag) = (Arrays::new(cx), HelperFlag::new(cx));
        Self { is_exact, arrays, links: Links::new(cx), stores: Run::default(), helper_flag }
    }

    /// Comes before all control flow.
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        cx.code.is_exact = self.is_exact;
        self.stores.flush(cx);
        self.links.flush(cx);
    }

    pub fn write(&mut self, cx: &mut Context<'_>, value: Value) {
        let op = cx.function[value].op;
        if !op.is_pure() && op != Op::Answer && (op != Op::StoreMemory || is_shared(cx, value)) {
            self.flush(cx);
        }
        cx.code.is_exact = self.is_exact || cx.function[value].is_precise();
        let result = match op.family() {
            Family::Name(NameOp::Extract) => textures::extract(cx, value),
            Family::Load(LoadOp::Input) if cx.evaluations(value, cx.following(value)) == cx.liveness.uses(value) => {
                return;
            }
            Family::Name(_) | Family::Load(LoadOp::Input | LoadOp::Uniform) => read_in_place(cx, value),
            Family::Move(op) => arithmetic::pass_on(cx, op, value),
            Family::Integer(op) => arithmetic::integer(cx, op, value),
            Family::Float(op) => arithmetic::float(cx, op, value),
            Family::Convert(op) => arithmetic::convert(cx, op, value),
            Family::Device(op) => ask_device(cx, op, value),
            Family::Wave(op) => match &self.helper_flag {
                Some(flag) if op == WaveOp::IsHelperLane => flag.read(cx).into(),
                _ => wave::write(cx, op, value).into(),
            },
            Family::Load(LoadOp::LoadArray | LoadOp::LoadTable) => self.arrays.load(cx, value),
            Family::Load(LoadOp::LoadMemory) if is_shared(cx, value) => shared::load(cx, value),
            Family::Load(LoadOp::LoadBuffer | LoadOp::LoadMemory) if cx.find(value).is_some() => return,
            Family::Load(LoadOp::LoadBuffer | LoadOp::LoadMemory) => return buffers::load(cx, value),
            Family::Load(LoadOp::BufferStatus) => {
                let is_mapped = buffers::status(cx, value);
                Held::loaded(cx.code, is_mapped, false, llvm_type(cx.function[value].ty))
            }
            Family::Fetch(op) => return textures::fetch(cx, op, value),
            Family::Query(op) => textures::measure(cx, op, value).into(),
            Family::Write(WriteOp::Atomic) if is_shared(cx, value) => shared::atomic(cx, value).into(),
            Family::Write(WriteOp::Atomic) => buffers::atomic(cx, value).into(),
            Family::Write(WriteOp::IncrementCounter | WriteOp::DecrementCounter) => buffers::count(cx, value).into(),
            Family::Write(op) => return self.act(cx, op, value),
            Family::Mesh(MeshOp::MeshOutput) => return output(cx, value),
            Family::Mesh(MeshOp::MeshCounts) => return put_out(cx, Operation::SetMeshOutputCounts, value),
            Family::Mesh(MeshOp::MeshIndices) => return put_out(cx, Operation::EmitIndices, value),
            Family::Mesh(MeshOp::DispatchMesh) => return put_out(cx, Operation::DispatchMesh, value),
            Family::Search(op) => search::write(cx, op, value).into(),
            Family::Link(op) => return self.links.write(cx, op, value),
            Family::Load(LoadOp::Instance) | Family::Control(_) => {
                unreachable!("{op:?} is not made for DXIL")
            }
        };
        cx.hold(value, result);
    }

    /// What has an effect and no result.
    fn act(&mut self, cx: &mut Context<'_>, op: WriteOp, value: Value) {
        let instruction = cx.function[value];
        let (operation, argument) = match op {
            WriteOp::Store => return textures::store(cx, value),
            WriteOp::Feedback => return textures::feedback(cx, value),
            WriteOp::StoreArray => return self.arrays.store(cx, value),
            WriteOp::StoreMemory if is_shared(cx, value) => return shared::store(cx, value),
            WriteOp::StoreMemory => return self.stores.push(cx, value),
            WriteOp::Output => return output(cx, value),
            WriteOp::Barrier if instruction.barrier().is_empty() => return,
            WriteOp::Barrier => (Operation::Barrier, barrier_mode(instruction.barrier()).into()),
            WriteOp::Discard => {
                let condition = get(cx, cx.function.operand(value, 0));
                self.helper_flag.iter().for_each(|flag| flag.discard(cx, condition));
                (Operation::Discard, condition.into())
            }
            WriteOp::Emit => (Operation::EmitStream, instruction.stream().into()),
            WriteOp::Cut => (Operation::CutStream, Argument::Number(instruction.stream())),
            _ => unreachable!("{op:?} is refused"),
        };
        cx.code.call(operation, TypeId::VOID, &[argument]);
    }
}

/// The validator wants some memory to be ordered, and views in one scope.
fn barrier_mode(mut barrier: Barrier) -> u32 {
    if barrier == Barrier::THREADS {
        barrier |= Barrier::SHARED_MEMORY;
    } else if barrier.contains(Barrier::DEVICE_VIEWS) {
        barrier -= Barrier::GROUP_VIEWS;
    }
    BARRIER_BITS.iter().filter(|&&(flag, _)| barrier.contains(flag)).map(|(_, bit)| bit).sum()
}

fn output(cx: &mut Context<'_>, value: Value) {
    let (at, operands) = (cx.function[value].varying(), cx.function.operands(value));
    let ((ty, _), rows) = (component_type(cx, at), held(cx, operands[0]));
    let ([element, row, column], stored) = (locate(cx, at, rows), operands[operands.len() - 1]);
    let stored = if cx.function[stored].op == Op::Undefined { None } else { Some(get_stored(cx, stored, ty)) };
    let of_mesh = if cx.function[value].op == Op::MeshOutput { Some(get(cx, operands[1])) } else { None };
    let operation = match (at.signature, of_mesh) {
        (Signature::PatchConstant, None) => Operation::StorePatchConstant,
        (Signature::PatchConstant, Some(_)) => Operation::StorePrimitiveOutput,
        (_, None) => Operation::StoreOutput,
        (_, Some(_)) => Operation::StoreVertexOutput,
    };
    cx.code.call(operation, ty, &arguments![element, row, column, stored, of_mesh][..operands.len() + 2]);
}

/// Calls an operation of the mesh pipeline that takes the operands as they are.
fn put_out(cx: &mut Context<'_>, operation: Operation, value: Value) {
    let (function, payload) = (cx.function, cx.payload);
    let argument =
        |&it: &Value| Argument::from(if function[it].op == Op::Shared { payload } else { Some(get(cx, it)) });
    let arguments: Arguments = function.operands(value).iter().map(argument).collect();
    cx.code.call(operation, payload.map_or(TypeId::VOID, |address| cx.code.type_of(address)), &arguments);
}

fn ask_device(cx: &mut Context<'_>, op: DeviceOp, value: Value) -> Held {
    let operands = cx.function.operands(value);
    let operation = match op {
        DeviceOp::DdxCoarse => return arithmetic::derivative(cx, Operation::DerivCoarseX, value),
        DeviceOp::DdyCoarse => return arithmetic::derivative(cx, Operation::DerivCoarseY, value),
        DeviceOp::DdxFine => return arithmetic::derivative(cx, Operation::DerivFineX, value),
        DeviceOp::DdyFine => return arithmetic::derivative(cx, Operation::DerivFineY, value),
        DeviceOp::IsMapped => {
            let status = held(cx, operands[0]);
            let status = if status.as_bool(cx.code).is_some() { return status.id.into() } else { status.word(cx.code) };
            return cx.code.compare_with(Predicate::Ne, status, 0).into();
        }
        DeviceOp::EvaluateCentroid => Operation::EvalCentroid,
        DeviceOp::EvaluateSample => Operation::EvalSampleIndex,
        DeviceOp::EvaluateSnapped => Operation::EvalSnapped,
        DeviceOp::Counted => unreachable!("{op:?} is not made for DXIL"),
    };
    let (at, rows) = (cx.function[operands[0]].varying(), held(cx, cx.function.operand(operands[0], 1)));
    let mut arguments = Arguments::from_iter(locate(cx, at, rows));
    arguments.extend(operands[1..].iter().map(|&operand| Argument::from(get(cx, operand))));
    let (ty, is_signed) = component_type(cx, at);
    let id = cx.code.call(operation, ty, &arguments);
    Held::loaded(cx.code, id, is_signed, llvm_type(cx.function[value].ty))
}
