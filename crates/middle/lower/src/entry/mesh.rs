//! The arrays that a mesh shader puts out: its vertices, its primitives and the indices of those.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::mesh as message;
use hlslc_interface::{ComponentType, Signature, Site};
use hlslc_ir::{Instruction, Op, Type, Value};
use hlslc_sema::tree::{Modifiers, VariableId};
use hlslc_sema::types::{ScalarType, Shape};

use super::ports::{Declared, Port, Ports};
use super::rows::Rows;
use crate::emit::{Emitter, Wide, exported, is_unset};
use crate::error::{Result, ensure, fail};

/// Direct3D's limit for each array.
const MOST_ELEMENTS: u32 = 256;

fn has(ports: &Ports, role: Modifiers) -> bool {
    ports.mesh.iter().any(|port| port.0 == role)
}

/// Gives the number of its port.
pub fn declare(ports: &mut Ports, code: &mut Emitter<'_>, id: VariableId) -> Result<usize> {
    let (declared, mesh) = (Declared::variable(code.program, id), code.interface.properties.mesh);
    let (at, role) = (declared.location, declared.modifiers & Modifiers::MESH);
    ensure!(!has(ports, role), message::repeated_parameter(at, role.spelling()));
    let Some(array) = code.types.array(declared.ty) else { return fail(message::not_an_array(at, role.spelling())) };
    let is_few = array.length <= MOST_ELEMENTS || !code.target.varyings_are_elements;
    ensure!(is_few, message::too_many_elements(at, role.spelling(), MOST_ELEMENTS));
    if role == Modifiers::VERTICES {
        code.interface.properties.mesh.vertices = array.length;
        code.interface.properties.mesh.has_primitives_first = has(ports, Modifiers::PRIMITIVES);
    } else {
        ensure!(mesh.primitives == 0 || mesh.primitives == array.length, message::counts_differ(at));
        code.interface.properties.mesh.primitives = array.length;
    }
    let element = Declared { ty: array.element, ..declared };
    let port = match role {
        Modifiers::VERTICES => Rows::outputs(ports, code, 0).declare(element)?,
        Modifiers::PRIMITIVES => {
            Rows::new(ports, code, Signature::PatchConstant, Site::PatchOutput).declare(element)?
        }
        _ => {
            let corners = match mesh.corners {
                1 if code.target.varyings_are_elements => code.types.components(array.element).clamp(2, 3),
                corners => corners,
            };
            let shape = if corners == 1 { Shape::Scalar } else { Shape::Vector(corners as u8) };
            let suits = array.element.numeric().is_some_and(|it| (it.scalar, it.shape) == (ScalarType::Uint, shape));
            ensure!(suits, message::wrong_indices(at, ["uint", "uint2", "uint3"][corners as usize - 1]));
            (0..corners).map(|_| None).collect()
        }
    };
    ports.mesh.push((role, port));
    Ok(ports.mesh.len() - 1)
}

pub fn check_parameters(ports: &Ports, code: &Emitter<'_>, location: Location) -> Result<()> {
    for role in [Modifiers::VERTICES, Modifiers::INDICES] {
        let is_missing = !has(ports, role) && !code.target.varyings_are_elements;
        ensure!(!is_missing, message::missing_parameter(location, role.spelling()));
    }
    Ok(())
}

/// Writes components of one element. `row` counts on from that of each.
pub fn store(
    code: &mut Emitter<'_>,
    (role, port): &(Modifiers, Port),
    (element, row): (Value, Value),
    values: impl Iterator<Item = (u32, Value)>,
) -> Result<()> {
    if *role == Modifiers::INDICES {
        return store_indices(code, port.len() as u32, element, values);
    }
    let set = values.filter(|&(_, value)| !is_unset(code, value));
    let mut stores: Vec<_> = set.filter_map(|(component, value)| Some((port[component as usize]?, value))).collect();
    for (place, value) in &mut stores {
        let ty = code.interface.varyings(place.signature)[place.varying].component_type;
        let sized = code.builder.resize(*value, Type::of_component(ty), ty == ComponentType::Int);
        *value = exported(code, sized, Wide::Whole)[0];
    }
    stores.sort_by_key(|(place, _)| (place.varying, place.component));
    for (place, value) in stores {
        code.builder.emit(Instruction::of(Op::MeshOutput).with_varying(place), &[row, element, value]);
    }
    Ok(())
}

fn store_indices(
    code: &mut Emitter<'_>,
    corners: u32,
    primitive: Value,
    values: impl Iterator<Item = (u32, Value)>,
) -> Result<()> {
    let (mut operands, mut used) = ([primitive, code.zero(), code.zero(), code.zero()], 0_u8);
    for (corner, value) in values {
        (operands[1 + corner as usize], used) = (value, used | 1 << corner);
    }
    ensure!(
        used.count_ones() == corners || !code.target.varyings_are_elements,
        message::partial_indices(code.location())
    );
    code.builder.emit(Instruction::of(Op::MeshIndices).with_used_components(used), &operands);
    Ok(())
}
