//! Sets the counts and the indices of a mesh, and starts the groups that make one. NVIDIA's extension has variables
//! where the other has instructions.

use hlslc_ir::{Barrier, MeshOp, Op, Value};
use spirv::{BuiltIn, Op as Spv, StorageClass};

use super::context::{Context, Globals};
use super::values::vector_as;
use super::{memory, varyings};
use crate::extensions::{MESH_NV, of_meshes};
use crate::path::{self, Path, Paths};
use crate::writer::{Id, Ids, Kind};

fn is_of_nvidia(globals: &Globals<'_>) -> bool {
    of_meshes(globals.options.settings) == MESH_NV
}

/// The path to an element of the indices: a whole primitive, or for NVIDIA one corner.
pub fn indices(globals: &mut Globals<'_>, element: Id) -> Path {
    let mesh = globals.interface.properties.mesh;
    let (built_in, shape) = match mesh.corners {
        corners if is_of_nvidia(globals) => (BuiltIn::PrimitiveIndicesNV, (mesh.primitives.saturating_mul(corners), 1)),
        2 => (BuiltIn::PrimitiveLineIndicesEXT, (mesh.primitives, 2)),
        3 => (BuiltIn::PrimitiveTriangleIndicesEXT, (mesh.primitives, 3)),
        _ => (BuiltIn::PrimitivePointIndicesEXT, (mesh.primitives, 1)),
    };
    globals.ports.built_in_element(&mut globals.writer, built_in, shape, element)
}

/// So many operands, from the first on.
fn words(cx: &mut Context<'_, '_>, value: Value, count: usize) -> Ids {
    cx.function.operands(value)[..count].iter().map(|&operand| vector_as(cx, &[operand], Kind::Uint)).collect()
}

pub fn write(cx: &mut Context<'_, '_>, op: MeshOp, pack: &[Value]) {
    match op {
        MeshOp::MeshOutput => varyings::write(cx, pack),
        MeshOp::MeshIndices => write_indices(cx, pack[0]),
        MeshOp::MeshCounts => {
            let counts = words(cx, pack[0], 2);
            if is_of_nvidia(cx.globals) {
                return write_count(cx.globals, BuiltIn::PrimitiveCountNV, counts[1]);
            }
            cx.writer().statement(Spv::SetMeshOutputsEXT, &counts);
        }
        MeshOp::DispatchMesh => dispatch(cx, pack[0]),
    }
}

fn write_count(globals: &mut Globals<'_>, built_in: BuiltIn, count: Id) {
    let path = globals.ports.scalar_built_in(&mut globals.writer, built_in, StorageClass::Output, Kind::Uint);
    path::store(&mut globals.writer, &[path], &[count]);
}

fn write_indices(cx: &mut Context<'_, '_>, value: Value) {
    let (corners, used) = (cx.globals.interface.properties.mesh.corners, cx.function[value].used_components());
    let (operands, mut paths, mut stored) = (words(cx, value, 1 + corners as usize), Paths::new(), Ids::new());
    for corner in (0..corners).filter(|corner| used >> corner & 1 == 1) {
        paths.push(if is_of_nvidia(cx.globals) {
            let first = cx.lanes(1).integer_with(Spv::IMul, operands[0], corners);
            let element = cx.lanes(1).integer_with(Spv::IAdd, first, corner);
            indices(cx.globals, element)
        } else {
            Path { lane: corner as u8, ..indices(cx.globals, operands[0]) }
        });
        stored.push(operands[1 + corner as usize]);
    }
    path::store(cx.writer(), &paths, &stored);
}

fn dispatch(cx: &mut Context<'_, '_>, value: Value) {
    let (mut operands, payload) = (words(cx, value, 3), cx.function.operand(value, 3));
    if cx.function.storage.shared[cx.function[payload].shared()].elements > 0 {
        operands.push(memory::shared(cx, payload).0);
    }
    memory::barrier(cx, Barrier::THREADS | Barrier::SHARED_MEMORY);
    if is_of_nvidia(cx.globals) {
        let layer = cx.lanes(1).integer(Spv::IMul, operands[0], operands[1]);
        let count = cx.lanes(1).integer(Spv::IMul, layer, operands[2]);
        return write_count(cx.globals, BuiltIn::TaskCountNV, count);
    }
    // It ends its block. So it takes the place of a return, or else gets a branch of its own.
    let writer = &mut cx.globals.writer;
    if cx.function[value.next()].op == Op::Return {
        cx.is_written[value.next()] = true;
        return writer.statement(Spv::EmitMeshTasksEXT, &operands);
    }
    let always = writer.constant(Kind::Bool, 1);
    let merge = writer.begin_if(always);
    writer.statement(Spv::EmitMeshTasksEXT, &operands);
    writer.label(merge);
}
