//! `PSV0`, from which Direct3D checks that the shaders of a pipeline fit each other and its root signature.

use hlslc_container::Block;
use hlslc_interface::{ComponentType, Interpolation, Properties, RegisterClass, Signature, SystemValue};
use hlslc_target::Stage;
use smallvec::SmallVec;

use crate::description::{Counter, Description, Element, Flags, Kind, LANES, Range, Semantic, Validator, stage_number};

const ELEMENT_BYTES: u32 = 16;
/// In the byte that has an element's columns and, four bits up, its first lane.
const IS_PLACED: u8 = 1 << 6;

pub fn write(out: &mut Block<'_>, description: &Description) {
    let validator = description.validator;
    let elements = || description.signatures.iter().flatten();
    let named = || elements().filter(|element| element.system_value == SystemValue::None);
    // The texts start with an empty one, which is the name of each system value.
    let entry_name = named().fold(1, |offset, element| offset + element.name.len() as u32 + 1);
    let header = header(description, entry_name);
    out.words(&[4 * header.len() as u32]);
    out.words(&header);
    write_ranges(out, description);
    if validator < Validator::DEPENDENCIES {
        return;
    }

    let size = out.reserve(4);
    out.text("");
    named().for_each(|element| _ = out.text(&element.name));
    if validator >= Validator::ENTRY_NAMES {
        out.text(&description.entry_name);
    }
    out.pad_with_zeros();
    out.set(size, &[out.offset() - size - 4]);

    let (mut indexes, mut records, mut name) = (SmallVec::<[u32; 16]>::new(), SmallVec::<[u32; 64]>::new(), 1);
    for element in elements() {
        let known = indexes.windows(element.indexes.len()).position(|run| *run == *element.indexes);
        let is_named = element.system_value == SystemValue::None;
        records.extend([if is_named { name } else { 0 }, known.unwrap_or(indexes.len()) as u32]);
        records.extend(shape(element, description.listed_type(element)));
        indexes.extend_from_slice(if known.is_none() { &element.indexes } else { &[] });
        name += if is_named { element.name.len() as u32 + 1 } else { 0 };
    }
    out.words(&[indexes.len() as u32]);
    out.words(&indexes);
    if !records.is_empty() {
        out.words(&[ELEMENT_BYTES]);
        out.words(&records);
    }
    write_dependencies(out, description);
}

/// Each version of the validator that adds to it has more words.
fn header(description: &Description, entry_name: u32) -> SmallVec<[u32; 16]> {
    let Description { profile, validator, properties: Properties { geometry, tessellation: patch, mesh, .. }, .. } =
        description;
    let has_position = description.has_system_value(Signature::Output, SystemValue::Position).into();
    let has_depth = description.signature(Signature::Output).iter().any(Element::is_depth);
    let (streams, topology) = geometry.declared_streams();
    let mut words = SmallVec::from_slice(&match profile.stage {
        Stage::Vertex => [has_position, 0, 0, 0],
        Stage::Hull => {
            [patch.input_control_points, patch.output_control_points, patch.domain.number(), patch.output.number()]
        }
        Stage::Domain => [patch.input_control_points, has_position, patch.domain.number(), 0],
        Stage::Geometry => [geometry.input.number(), topology, streams.max(1), has_position],
        Stage::Pixel => [u32::from_le_bytes([has_depth.into(), description.runs_per_sample().into(), 0, 0]), 0, 0, 0],
        Stage::Amplification => [mesh.payload_bytes, 0, 0, 0],
        Stage::Mesh => [
            description.counters[Counter::SharedArrayBytes],
            0,
            mesh.payload_bytes,
            mesh.primitives << 16 | mesh.vertices,
        ],
        _ => [0; 4],
    });
    words.extend(description.properties.wave_size.map_or([0, u32::MAX], |size| [size.least, size.most]));
    if *validator >= Validator::DEPENDENCIES {
        let [low, high] = match profile.stage {
            Stage::Geometry => (geometry.max_vertex_count as u16).to_le_bytes(),
            _ => [description.vectors(Signature::PatchConstant, 0), mesh.corners.saturating_sub(1) as u8],
        };
        let [inputs, outputs, patch_constants] = description.signatures.each_ref().map(|elements| elements.len() as u8);
        let bytes = [
            [stage_number(profile.stage) as u8, description.flags.contains(Flags::VIEW_ID).into(), low, high],
            [inputs, outputs, patch_constants, description.vectors(Signature::Input, 0)],
            [0, 1, 2, 3].map(|stream| description.vectors(Signature::Output, stream)),
        ];
        words.extend(bytes.map(u32::from_le_bytes));
    }
    if *validator >= Validator::RESOURCE_KINDS {
        words.extend(if profile.stage.has_threads() { description.properties.threads } else { [0; 3] });
    }
    if *validator >= Validator::ENTRY_NAMES {
        words.push(entry_name);
    }
    words
}

fn write_ranges(out: &mut Block<'_>, description: &Description) {
    use RegisterClass::{ConstantBuffer, Sampler, Texture, View};
    out.words(&[description.ranges.len() as u32]);
    if description.ranges.is_empty() {
        return;
    }
    let words = if description.validator >= Validator::RESOURCE_KINDS { 6 } else { 4 };
    out.words(&[4 * words as u32]);
    for range in [ConstantBuffer, Sampler, Texture, View].into_iter().flat_map(|class| description.ranges_of(class)) {
        let record = [
            binding_type(range),
            range.space,
            range.first,
            range.last(),
            range.ty.kind.number(),
            range.has_wide_atomics.into(),
        ];
        out.words(&record[..words]);
    }
}

fn binding_type(range: &Range) -> u32 {
    let typed = if range.ty.is_view() { 6 } else { 3 };
    match range.ty.kind {
        Kind::Sampler => 1,
        Kind::ConstantBuffer => 2,
        Kind::RawBuffer | Kind::AccelerationStructure => typed + 1,
        Kind::StructuredBuffer => typed + 2 + u32::from(range.ty.has_counter),
        _ => typed,
    }
}

/// The last two words of an element's record.
fn shape(element: &Element, ty: Option<ComponentType>) -> [u32; 2] {
    let (row, place) = element.start.map_or((0, 0), |start| (start.row, IS_PLACED | start.lane << 4));
    let interpolation = element.interpolation.map_or(0, Interpolation::number) as u8;
    let bytes = [
        [element.rows() as u8, row, place | element.columns, Semantic::of(element.system_value).kind],
        [ty.map_or(0, ComponentType::number) as u8, interpolation, element.stream << 4 | element.indexed, 0],
    ];
    bytes.map(u32::from_le_bytes)
}

/// First the outputs of each route that depend on the view, and then those that depend on each lane of its inputs.
fn write_dependencies(out: &mut Block<'_>, description: &Description) {
    let mut write =
        |set: u128, outputs: u32| (0..outputs).step_by(32).for_each(|shift| _ = out.words(&[(set >> shift) as u32]));
    let routes = || description.routes().zip(&description.dependencies);
    routes().filter(|&(route, _)| description.has_view_mask(route)).for_each(|(_, it)| write(it.on_view, it.outputs));
    for (_, it) in routes() {
        let inputs = 0..it.on_inputs.len().next_multiple_of(LANES as usize);
        inputs.for_each(|input| write(it.on_inputs.get(input).copied().unwrap_or(0), it.outputs));
    }
}
