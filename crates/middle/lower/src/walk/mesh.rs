//! The parameters of a mesh shader, the two intrinsics of the mesh pipeline, and the payload that passes along it.

use hlslc_base::{Location, Ordinal};
use hlslc_diagnostics::message::{mesh as message, not_built};
use hlslc_interface::WORD_BYTES;
use hlslc_ir::{Barrier, Instruction, Op, Payload, PayloadKind, Shared, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{Argument, ExpressionId, ExpressionKind, Modifiers, Storage, VariableId};
use hlslc_sema::types::{Majority, TypeId};
use hlslc_target::Stage;

use super::expression::scalar;
use super::locate::locate;
use super::walker::Walker;
use crate::emit::{Emitter, Values};
use crate::entry::mesh;
use crate::error::{Result, ensure};
use crate::lvalue::{Initial, Lvalue, Memory, Root, initial_from};

/// Direct3D's limit.
const MOST_PAYLOAD_BYTES: u32 = 16 * 1024;

/// Binds a parameter of the entry point that has one of [`Modifiers::MESH`].
#[cold]
#[inline(never)]
pub fn declare_parameter(cx: &mut Walker<'_>, id: VariableId) -> Result<()> {
    let parameter = &cx.program[id];
    let (at, role) = (parameter.location, parameter.modifiers & Modifiers::MESH);
    ensure!(cx.code.target.profile.stage == Stage::Mesh, message::outside_mesh_shader(at, role.spelling()));
    let direction = if role == Modifiers::PAYLOAD { Modifiers::IN } else { Modifiers::OUT };
    ensure!(
        !parameter.modifiers.contains(Modifiers::INOUT),
        message::wrong_direction(at, cx.code.name(parameter.name), role.spelling(), direction.spelling())
    );
    if role != Modifiers::PAYLOAD {
        let port = mesh::declare(&mut cx.store.ports, &mut cx.code, id)?;
        return cx.bind(id, Initial::Alias(Lvalue::new(Root::Mesh { port, element: None }, parameter.ty)));
    }
    ensure!(cx.code.storage.payload.is_none(), message::repeated_parameter(at, role.spelling()));
    ensure!(
        cx.types.is_plain_struct(parameter.ty),
        hlslc_diagnostics::message::library::invalid_payload(at, "a payload")
    );
    let (_, payload) = new_payload(&mut cx.code, parameter.ty, PayloadKind::Received, at)?;
    let initial = initial_from(&mut cx.store, &mut cx.code, id, payload)?;
    cx.bind(id, initial)
}

fn layout(ty: TypeId) -> Layout {
    Layout { ty, majority: Majority::Column, packing: Packing::Tight }
}

fn set_payload(code: &mut Emitter<'_>, payload: Payload, ty: TypeId, at: Location) -> Result<()> {
    let bytes = layout(ty).stride(code.types);
    let fits = bytes <= MOST_PAYLOAD_BYTES || !code.target.varyings_are_elements;
    ensure!(fits, message::too_large(at, "the payload", bytes, MOST_PAYLOAD_BYTES));
    (code.interface.properties.mesh.payload_bytes, code.builder.storage_mut().payload) = (bytes, Some(payload));
    Ok(())
}

/// One that is no `groupshared` variable of the source.
fn new_payload(code: &mut Emitter<'_>, ty: TypeId, kind: PayloadKind, location: Location) -> Result<(Value, Lvalue)> {
    let described = if code.types.has_numbers(ty) { Some(code.describe(ty, Majority::Column)) } else { None };
    let elements = layout(ty).size(code.types).div_ceil(WORD_BYTES);
    let shared = Shared { stride: 0, elements, ty: described, location, ordinal: Ordinal::NONE };
    let memory = code.builder.storage_mut().shared.push(shared);
    set_payload(code, Payload { memory, kind }, ty, location)?;
    let (object, is_writable) = (code.builder.shared(memory), kind != PayloadKind::Received);
    let root = Root::Memory(Memory { object, element: Some(code.zero()), layout: layout(ty), is_writable });
    Ok((object, Lvalue::new(root, ty)))
}

/// Evaluates the arguments that are counts, unless the call is never reached.
fn counts(cx: &mut Walker<'_>, at: Location, op: Op, arguments: &[Argument]) -> Result<Option<Values>> {
    let (name, stage, kind) = match op {
        Op::MeshCounts => ("SetMeshOutputCounts", Stage::Mesh, "a mesh"),
        _ => ("DispatchMesh", Stage::Amplification, "an amplification"),
    };
    let counts = arguments.iter().map(|argument| scalar(cx, argument.value)).collect::<Result<_>>()?;
    if !cx.code.is_reachable() {
        return Ok(None);
    }
    let own = cx.code.target.profile.stage;
    ensure!(own != Stage::Library, not_built(at, format_args!("an exported function that calls {name}")));
    ensure!(own == stage, message::wrong_stage(at, name, kind));
    Ok(Some(counts))
}

#[cold]
#[inline(never)]
pub fn set_counts(cx: &mut Walker<'_>, at: Location, arguments: &[Argument]) -> Result<()> {
    if let Some(counts) = counts(cx, at, Op::MeshCounts, arguments)? {
        cx.code.begin_operation(at);
        cx.code.builder.emit(Instruction::of(Op::MeshCounts), &counts);
    }
    Ok(())
}

#[cold]
#[inline(never)]
pub fn dispatch(cx: &mut Walker<'_>, at: Location, arguments: &[Argument]) -> Result<()> {
    let Some(mut operands) = counts(cx, at, Op::DispatchMesh, &arguments[..3])? else { return Ok(()) };
    let payload = cx.nested(|cx| locate(cx, arguments[3].value))?;
    cx.code.begin_operation(at);
    operands.push(payload_memory(cx, at, arguments[3].value, &payload)?);
    cx.code.builder.emit(Instruction::of(Op::DispatchMesh), &operands);
    Ok(())
}

/// A whole `groupshared` variable is the payload itself. Anything else is copied, once all threads have written it.
fn payload_memory(cx: &mut Walker<'_>, at: Location, argument: ExpressionId, payload: &Lvalue) -> Result<Value> {
    let (is_direct3d, earlier) = (cx.code.target.varyings_are_elements, cx.code.storage.payload);
    ensure!(cx.types.has_numbers(payload.ty) || !is_direct3d, message::empty_payload(at));
    let shared = match payload.root {
        Root::Memory(Memory { object, .. }) if cx.code[object].op == Op::Shared => Some(object),
        _ => None,
    };
    let is_whole = matches!(cx.program[argument].kind,
        ExpressionKind::Variable(id) if cx.program[id].storage == Storage::GroupShared);
    if let (Some(object), true) = (shared, is_whole) {
        let own = Payload { memory: cx.code[object].shared(), kind: PayloadKind::Shared };
        ensure!(is_direct3d || earlier.is_none_or(|it| it == own), message::payload_not_shared(at));
        return set_payload(&mut cx.code, own, payload.ty, at).map(|()| object);
    }
    ensure!(is_direct3d, message::payload_not_shared(at));
    if shared.is_some() {
        cx.code.builder.emit(Instruction::of(Op::Barrier).with_barrier(Barrier::THREADS | Barrier::SHARED_MEMORY), &[]);
    }
    let (object, copy) = new_payload(&mut cx.code, payload.ty, PayloadKind::Private, at)?;
    let values = cx.read(payload)?;
    cx.write(&copy, &values).map(|()| object)
}
