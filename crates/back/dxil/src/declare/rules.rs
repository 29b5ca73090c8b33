//! What the validator asks of signatures, beyond the place and the kind of each system value.

use hlslc_base::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::{dxbc, interface as message, lower, mesh};
use hlslc_interface::{
    ComponentType, Domain, Interpolation, Mesh, Placement, Signature, SystemValue, Varying, WORD_BYTES,
};
use hlslc_target::Stage;

use crate::description::{Description, Element, ROWS};

const LONGEST_SEMANTIC: usize = 64;
const MOST_GEOMETRY_SCALARS: u32 = 1024;
const MOST_MESH_BYTES: u32 = 32 * 1024;
const MOST_BYTES_WITH_PAYLOAD: u32 = 47 * 1024;

/// `first` is the element's first row.
pub fn check_element(description: &Description, element: &Element, first: &Varying) -> Result<(), Diagnostic> {
    use SystemValue as V;
    let (at, name, value) = (first.location, &first.semantic, element.system_value);
    let rows = match (value, description.properties.tessellation.domain) {
        (V::None | V::ClipDistance | V::CullDistance, _) => element.rows(),
        (V::TessFactor, Domain::Isoline) | (V::InsideTessFactor, Domain::Quad) => 2,
        (V::TessFactor, Domain::Triangle) => 3,
        (V::TessFactor, Domain::Quad) => 4,
        (V::InsideTessFactor, Domain::Isoline) => 0,
        _ => 1,
    };
    let is_signed = element.component.plain().as_word() == ComponentType::Int;
    let is_flat = element.interpolation == Some(Interpolation::Constant);
    Err(match value {
        _ if element.component.bits() == 64 => message::wide_varying(at, name),
        _ if name.is_empty() || name.len() > LONGEST_SEMANTIC => message::long_semantic(at, LONGEST_SEMANTIC),
        _ if element.rows() != rows => message::wrong_rows(at, name, rows, element.rows()),
        _ if !element.component.is_float() && element.interpolation.is_some() && !is_flat => {
            lower::interpolated_integer(at, name)
        }
        V::TessFactor | V::InsideTessFactor if element.indexes[0] > 0 => message::numbered_factors(at, name),
        V::Position if element.columns != 4 => message::wrong_signature_type(at, name, "a float4"),
        V::Position if is_flat => message::flat_position(at, name),
        V::Barycentrics if element.columns != 3 => message::wrong_signature_type(at, name, "a float3"),
        V::IsFrontFace | V::Coverage if element.component.bits() < 32 => {
            message::wrong_signature_type(at, name, "a uint")
        }
        V::None | V::Target => return Ok(()),
        _ if is_signed && value != V::IsFrontFace => message::wrong_signature_type(at, name, "a uint"),
        _ => return Ok(()),
    })
}

/// The rules that relate the elements to each other, or to the stage's properties.
pub fn check_stage(description: &Description, placement: &Placement<'_>) -> Result<(), Diagnostic> {
    let (interface, outputs) = (placement.interface, description.signature(Signature::Output));
    let input = |value| interface.inputs.iter().find(|row| row.system_value == value);
    let read = |value| placement.rows(Signature::Input).iter().find(|row| row.system_value == value && row.used != 0);
    let reaches_last_row = |it: &Element| it.start.is_some_and(|start| u32::from(start.row) + it.rows() == ROWS);
    let last_output = || interface.outputs.iter().last().expect("an output is at fault").location;
    match description.profile.stage {
        Stage::Pixel if outputs.iter().filter(|element| element.is_depth()).count() > 1 => {
            Err(dxbc::several_depths(last_output(), description.profile))
        }
        Stage::Pixel
            if let (Some(_), Some(row)) = (input(SystemValue::Coverage), input(SystemValue::InnerCoverage)) =>
        {
            Err(message::two_coverages(row.location))
        }
        Stage::Pixel
            if let Some(view) = read(SystemValue::ViewId)
                && description.signature(Signature::Input).iter().any(reaches_last_row) =>
        {
            Err(message::no_row_for_view(view.location))
        }
        Stage::Pixel => {
            let is_conservative = outputs.iter().any(|it| it.is_depth() && it.system_value != SystemValue::Depth);
            let at_centre =
                input(SystemValue::Position).filter(|row| row.interpolation == Interpolation::NoPerspective);
            match at_centre {
                Some(row) if is_conservative && !description.runs_per_sample() => {
                    Err(message::position_at_centre(row.location))
                }
                _ => Ok(()),
            }
        }
        Stage::Geometry => {
            let scalars: u32 = outputs.iter().map(|element| element.rows() * u32::from(element.columns)).sum();
            let vertices = description.properties.geometry.max_vertex_count;
            if scalars.saturating_mul(vertices) > MOST_GEOMETRY_SCALARS {
                return Err(dxbc::too_much_geometry(last_output(), vertices, scalars, MOST_GEOMETRY_SCALARS));
            }
            Ok(())
        }
        Stage::Mesh => match interface.outputs.iter().chain(interface.patch_constants.iter()).last() {
            Some(last) => check_mesh(description, last.location),
            None => Ok(()),
        },
        Stage::Domain if description.properties.tessellation.domain != Domain::Triangle => {
            let mut rows = placement.rows(Signature::Input).iter();
            match rows.find(|row| row.system_value == SystemValue::DomainLocation && row.used > 0b11) {
                Some(row) => Err(message::third_domain_coordinate(row.location)),
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

fn check_mesh(description: &Description, at: Location) -> Result<(), Diagnostic> {
    let Mesh { vertices, primitives, payload_bytes, .. } = description.properties.mesh;
    let rows = description.vectors(Signature::Output, 0) + description.vectors(Signature::PatchConstant, 0);
    // Room is set aside for 32 elements at a time, and a word for each scalar.
    let size = |signature, count: u32| {
        let scalars: u32 = description.signature(signature).iter().map(|it| it.rows() * u32::from(it.columns)).sum();
        WORD_BYTES * scalars * count.next_multiple_of(32)
    };
    let bytes = size(Signature::Output, vertices) + size(Signature::PatchConstant, primitives);
    if u32::from(rows) > ROWS {
        Err(mesh::too_many_rows(at, rows, ROWS))
    } else if bytes > MOST_MESH_BYTES {
        Err(mesh::too_large(at, "the outputs", bytes, MOST_MESH_BYTES))
    } else if bytes + payload_bytes > MOST_BYTES_WITH_PAYLOAD {
        Err(mesh::too_large(at, "the outputs and the payload", bytes + payload_bytes, MOST_BYTES_WITH_PAYLOAD))
    } else {
        Ok(())
    }
}
