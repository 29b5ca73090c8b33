//! The structs that describe a whole shader, its bindings and its signatures.

use hlslc_dxil::description::{Counter, Description, Flags, Kind, Range, stage_number};
use hlslc_dxil::parts::signature::{self, Row};
use hlslc_interface::RegisterClass::{ConstantBuffer, Sampler, Texture, View};
use hlslc_interface::{Dimension, InputPrimitive, ReturnType, Signature, SystemValue};
use hlslc_target::Stage;

use super::names::{Names, Text};

/// `D3D12_SHADER_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ShaderDescription {
    version: u32,
    creator: Text,
    flags: u32,
    buffers: u32,
    bindings: u32,
    inputs: u32,
    outputs: u32,
    first_counts: [u32; FIRST_COUNTS.len()],
    topology: u32,
    most_vertices: u32,
    primitive: u32,
    patch_constants: u32,
    instances: u32,
    control_points: u32,
    tessellator_output: u32,
    partitioning: u32,
    domain: u32,
    last_counts: [u32; 3],
}

/// Each is the sum of some counters. DXIL has no registers, definitions, declarations, static flow or macros to count.
#[rustfmt::skip]
const FIRST_COUNTS: [&[Counter]; 19] = {
    use Counter as C;
    [
        &[C::Instructions], &[], &[C::LocalArrayBytes, C::StaticArrayBytes, C::SharedArrayBytes], &[], &[],
        &[C::Samples], &[C::Loads], &[C::Comparisons], &[C::BiasedSamples], &[C::GradientSamples],
        &[C::Floats], &[C::Ints], &[C::Uints], &[], &[C::Branches], &[],
        &[C::LocalArrayAccesses, C::StaticArrayAccesses, C::SharedArrayAccesses], &[C::Cuts], &[C::Emits],
    ]
};

pub fn shader(read: &Description, buffers: usize, names: &mut Names) -> ShaderDescription {
    let (stage, model) = (read.profile.stage, read.profile.model);
    let (geometry, tessellation) = (&read.properties.geometry, &read.properties.tessellation);
    let rows = |signature| read.signature(signature).iter().map(|element| element.rows()).sum();
    let only = |wanted: Stage, value: u32| if stage == wanted { value } else { 0 };
    let patch = InputPrimitive::Patch(tessellation.input_control_points as u8);
    ShaderDescription {
        version: stage_number(stage) << 16 | u32::from(model.major) << 4 | u32::from(model.minor),
        creator: names.add(&read.creator),
        flags: 0,
        buffers: buffers as u32,
        bindings: read.ranges.len() as u32,
        inputs: rows(Signature::Input),
        outputs: rows(Signature::Output),
        first_counts: FIRST_COUNTS
            .map(|counters| counters.iter().map(|&it| read.counters[it]).fold(0, u32::wrapping_add)),
        topology: geometry.declared_streams().1,
        most_vertices: geometry.max_vertex_count,
        primitive: only(Stage::Geometry, geometry.input.number()) | only(Stage::Hull, patch.number()),
        patch_constants: rows(Signature::PatchConstant),
        instances: only(Stage::Geometry, geometry.instances.unwrap_or(1)),
        control_points: only(Stage::Hull, tessellation.output_control_points) | only(Stage::Domain, patch.vertices()),
        tessellator_output: only(Stage::Hull, tessellation.output.number()),
        partitioning: only(Stage::Hull, tessellation.partitioning.number()),
        domain: if matches!(stage, Stage::Hull | Stage::Domain) { tessellation.domain.number() } else { 0 },
        last_counts: [Counter::Barriers, Counter::Atomics, Counter::Stores].map(|counter| read.counters[counter]),
    }
}

/// The `D3D_SHADER_REQUIRES_*` flags, of which the container's features lack one.
pub fn features(flags: Flags) -> u64 {
    const EARLY_DEPTH_STENCIL: u64 = 2;
    flags.features() | if flags.contains(Flags::EARLY_DEPTH_STENCIL) { EARLY_DEPTH_STENCIL } else { 0 }
}

/// `D3D12_SHADER_INPUT_BIND_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BindingDescription {
    pub name: Text,
    kind: u32,
    register: u32,
    count: u32,
    flags: u32,
    return_type: u32,
    dimension: u32,
    samples: u32,
    space: u32,
    id: u32,
}

/// Each `D3D_SHADER_INPUT_TYPE` of what has no format: a resource's kind, whether it is a UAV, and the number.
const UNTYPED: [(Kind, bool, u32); 8] = [
    (Kind::ConstantBuffer, false, 0),
    (Kind::TextureBuffer, false, 1),
    (Kind::Sampler, false, 3),
    (Kind::StructuredBuffer, false, 5),
    (Kind::StructuredBuffer, true, 6),
    (Kind::RawBuffer, false, 7),
    (Kind::RawBuffer, true, 8),
    (Kind::AccelerationStructure, false, 12),
];
const TEXTURE: u32 = 2;
const TYPED_VIEW: u32 = 4;
const VIEW_WITH_COUNTER: u32 = 11;

// The `D3D_SIF_*` flags.
const USER_PACKED: u32 = 1;
const COMPARISON: u32 = 2;
const COMPONENTS_SHIFT: u32 = 2;

pub fn bindings(read: &Description, names: &mut Names) -> Vec<BindingDescription> {
    let ranges = [ConstantBuffer, Sampler, Texture, View].into_iter().flat_map(|class| read.ranges_of(class));
    ranges.map(|range| binding(range, names)).collect()
}

pub fn binding(range: &Range, names: &mut Names) -> BindingDescription {
    let (ty, resource) = (range.ty, range.ty.resource("", false));
    let (flags, return_type, dimension, samples) = match ty.kind {
        Kind::ConstantBuffer | Kind::TextureBuffer => (USER_PACKED, ReturnType::None, Dimension::None, 0),
        Kind::Sampler => (if ty.compares { COMPARISON } else { 0 }, ReturnType::None, Dimension::None, 0),
        Kind::AccelerationStructure => (0, ReturnType::Int, Dimension::None, u32::MAX),
        Kind::RawBuffer | Kind::StructuredBuffer => (0, ReturnType::Mixed, Dimension::Buffer, resource.stride),
        _ => {
            let samples = if resource.dimension.is_multisampled() { resource.samples } else { u32::MAX };
            let flags = u32::from(ty.components.saturating_sub(1)) << COMPONENTS_SHIFT;
            (flags, resource.return_type, resource.dimension, samples)
        }
    };
    BindingDescription {
        name: names.add(&range.name),
        kind: match UNTYPED.iter().find(|row| (row.0, row.1) == (ty.kind, ty.is_view())) {
            _ if ty.has_counter => VIEW_WITH_COUNTER,
            Some(row) => row.2,
            None if ty.is_view() => TYPED_VIEW,
            None => TEXTURE,
        },
        register: range.first,
        count: range.extent.count().unwrap_or(if ty.kind == Kind::ConstantBuffer { u32::MAX } else { 0 }),
        flags,
        return_type: return_type.number(),
        dimension: dimension.number(),
        samples,
        space: range.space,
        id: range.id,
    }
}

// Two `D3D_NAME`s.
const LINE_DETAIL: u32 = 15;
const LINE_DENSITY: u32 = 16;

/// `D3D12_SIGNATURE_PARAMETER_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ParameterDescription {
    semantic: Text,
    semantic_index: u32,
    register: u32,
    system_value: u32,
    component_type: u32,
    mask: u8,
    /// The lanes of an input that the code reads. Of the others, those that it does not touch.
    usage: u8,
    stream: u32,
    precision: u32,
}

/// They are in the order of their declarations, and not of their registers. To DXC a type of 16 bits is always one of
/// minimum precision here, and both factors of an isoline are its detail.
pub fn parameters(read: &Description, signature: Signature, names: &mut Names) -> Vec<ParameterDescription> {
    let mut rows = signature::rows(read, signature);
    rows.sort_by_key(|row| std::ptr::from_ref(row.element));
    let describe = |&Row { element, index, register, number, lanes, .. }: &Row<'_>| {
        let used = element.used << element.start.map_or(0, |start| start.lane);
        ParameterDescription {
            semantic: match element.system_value {
                SystemValue::None => names.add(&element.name),
                _ => names.add(&element.name.to_ascii_uppercase()),
            },
            semantic_index: index,
            register: register.unwrap_or(u32::MAX),
            system_value: if number == LINE_DENSITY { LINE_DETAIL } else { number },
            component_type: element.component.plain().as_word().number(),
            mask: lanes,
            usage: if signature == Signature::Input { used } else { used ^ 0xf },
            stream: element.stream.into(),
            precision: element.component.precision(false).number(),
        }
    };
    rows.iter().map(describe).collect()
}
