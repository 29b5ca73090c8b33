//! Lifts the operations of the mesh pipeline. A payload is a run of cells, as any variable is.

use hlslc_bitcode::{self as llvm, TypeId, ValueId};
use hlslc_container::{Result, present, require};
use hlslc_interface::{ComponentType, Signature};
use hlslc_ir::{Barrier, Hint, Instruction, Op, Payload, PayloadKind, SharedId, Type, Value, VaryingComponent};
use hlslc_target::Stage;

use super::call::Call;
use super::context::{Context, Form, Held};
use super::variables::Variable;
use super::varyings::MISPLACED;
use crate::operation::Operation;

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    let stage = match call.operation {
        Operation::SetMeshOutputCounts | Operation::EmitIndices | Operation::GetMeshPayload => Stage::Mesh,
        Operation::DispatchMesh => Stage::Amplification,
        _ => return Ok(None),
    };
    require(cx.declared.stage() == stage, MISPLACED)?;
    let (instruction, operands) = match call.operation {
        Operation::GetMeshPayload => {
            let payload = new_payload(cx, call.result, PayloadKind::Received)?.0;
            return Ok(Some(Held::indexed(Form::Pointer(Variable::Shared(payload)), cx.builder.zero())));
        }
        Operation::SetMeshOutputCounts => (Instruction::of(Op::MeshCounts), call.run(cx, 0, 2, Type::Int)?),
        Operation::EmitIndices => {
            let used = (1 << cx.declared.interface.properties.mesh.corners) - 1;
            (Instruction::of(Op::MeshIndices).with_used_components(used), call.run(cx, 0, 4, Type::Int)?)
        }
        _ => {
            let mut operands = call.run(cx, 0, 3, Type::Int)?;
            operands.push(copy_payload(cx, call.arguments[3])?);
            (Instruction::of(Op::DispatchMesh), operands)
        }
    };
    cx.builder.emit(instruction, &operands);
    Ok(Some(Held::numbers([])))
}

/// One of the type that a pointer leads to, and that type.
fn new_payload(cx: &mut Context<'_>, pointer: ValueId, kind: PayloadKind) -> Result<(SharedId, TypeId)> {
    require(cx.builder.storage.payload.is_none(), "it has two payloads")?;
    let (ty, _) = present(cx.module.types.pointee(cx.module[pointer].ty), "a payload has no address")?;
    let memory = cx.variables.shared(&mut cx.declared, &mut cx.builder, ty)?;
    cx.builder.storage_mut().payload = Some(Payload { memory, kind });
    Ok((memory, ty))
}

/// The first thread copies what it points to, when all have written there.
fn copy_payload(cx: &mut Context<'_>, pointer: ValueId) -> Result<Value> {
    let ((source, first), (payload, ty)) = (cx.pointer(pointer)?, new_payload(cx, pointer, PayloadKind::Shared)?);
    cx.builder.emit(Instruction::of(Op::Barrier).with_barrier(Barrier::THREADS | Barrier::SHARED_MEMORY), &[]);
    let (varying, zero) = (cx.declared.system_value("SV_GroupIndex", ComponentType::Uint, 1)?, cx.builder.zero());
    let place = VaryingComponent { signature: Signature::Input, varying, component: 0 };
    let thread = cx.builder.input(Type::Int, place, zero, zero);
    let is_first = cx.builder.binary(Op::IEq, thread, zero);
    let branch = cx.slots.begin_if(&mut cx.builder, is_first, Hint::None);
    let (mut pending, mut cell) = (vec![ty], 0);
    while let Some(ty) = pending.pop() {
        match cx.module[ty] {
            _ if cx.variables.scalars(ty) == 0 => {}
            llvm::Type::Array { element, length } | llvm::Type::Vector { element, length } => {
                pending.extend(std::iter::repeat_n(element, length as usize));
            }
            llvm::Type::Struct { fields, .. } => pending.extend(cx.module.types[fields].iter().rev()),
            _ => {
                let (from, to) = (cx.builder.binary_with(Op::IAdd, first, cell), cx.builder.int(cell));
                let ty = cx.scalar_type(ty)?;
                let value = source.load(&mut cx.builder, from, ty)?;
                Variable::Shared(payload).store(&mut cx.builder, to, value)?;
                cell += 1;
            }
        }
    }
    cx.slots.end_if(&mut cx.builder, branch);
    Ok(cx.builder.shared(payload))
}
