//! The execution model of the entry point, and its modes.

use hlslc_interface::{
    Domain, InputPrimitive, Interface, OutputTopology, Partitioning, Placement, Quads, Signature, SystemValue,
    TessellatorOutput,
};
use hlslc_ir::Rules;
use hlslc_target::Stage;
use hlslc_target::vulkan::Denormals;
use spirv::{Capability, ExecutionMode as Mode, ExecutionModel};

use crate::extensions::{
    COMPUTE_DERIVATIVES, COMPUTE_DERIVATIVES_NV, EARLY_AND_LATE_TESTS, FLOAT_CONTROLS, MAXIMAL_RECONVERGENCE, MESH,
    POST_DEPTH_COVERAGE, QUAD_CONTROL, STENCIL_EXPORT, of_meshes,
};
use crate::options::{AttributeKind, Options, Unit};
use crate::writer::Writer;

pub fn declare(writer: &mut Writer, placement: &Placement<'_>, options: &Options<'_>) -> ExecutionModel {
    optional_modes(writer, options);
    let interface = placement.interface;
    wave_modes(writer, interface, options);
    match interface.profile.stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Hull | Stage::Domain => tessellation_modes(writer, interface),
        Stage::Geometry => geometry_modes(writer, interface),
        Stage::Pixel => pixel_modes(writer, placement, options),
        Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
        Stage::Intersection => ExecutionModel::IntersectionKHR,
        Stage::AnyHit => ExecutionModel::AnyHitKHR,
        Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
        Stage::Miss => ExecutionModel::MissKHR,
        Stage::Callable => ExecutionModel::CallableKHR,
        Stage::Amplification | Stage::Mesh => mesh_modes(writer, interface, options),
        _ => {
            writer.mode(Mode::LocalSize, &interface.properties.threads);
            ExecutionModel::GLCompute
        }
    }
}

/// Those that the options ask for.
fn optional_modes(writer: &mut Writer, options: &Options<'_>) {
    let mut control = |capability, mode| {
        writer.require_extension(FLOAT_CONTROLS, capability);
        writer.mode(mode, &[u32::BITS]);
    };
    if options.rules == Rules::Ieee && !options.is_translation {
        control(Capability::SignedZeroInfNanPreserve, Mode::SignedZeroInfNanPreserve);
    }
    match options.settings.denormals {
        Denormals::Preserve => control(Capability::DenormPreserve, Mode::DenormPreserve),
        Denormals::FlushToZero => control(Capability::DenormFlushToZero, Mode::DenormFlushToZero),
        _ => {}
    }
}

fn wave_modes(writer: &mut Writer, interface: &Interface, options: &Options<'_>) {
    let includes_helpers = interface.properties.waves_include_helpers && interface.profile.stage == Stage::Pixel;
    if options.settings.maximal_reconvergence || includes_helpers {
        writer.extend(MAXIMAL_RECONVERGENCE);
        writer.mode(Mode::MaximallyReconvergesKHR, &[]);
    }
    if includes_helpers {
        writer.require_extension(QUAD_CONTROL, Capability::QuadControlKHR);
        writer.mode(Mode::RequireFullQuadsKHR, &[]);
    }
}

/// Says which threads of a compute shader are a quad. Without a derivative, the lanes of the wave can serve.
pub fn declare_quads(writer: &mut Writer, unit: Unit<'_>) {
    let (capability, mode) = match unit.module.interface.properties.quads() {
        Some(Quads::InARow) => (Capability::ComputeDerivativeGroupLinearKHR, Mode::DerivativeGroupLinearKHR),
        Some(Quads::TwoByTwo) => (Capability::ComputeDerivativeGroupQuadsKHR, Mode::DerivativeGroupQuadsKHR),
        None => return,
    };
    let allowed =
        [COMPUTE_DERIVATIVES, COMPUTE_DERIVATIVES_NV].into_iter().find(|it| it.is_allowed(unit.options.settings));
    if allowed.is_some() || unit.live_values().any(|(function, value)| function[value].op.is_gradient()) {
        writer.require_extension(allowed.unwrap_or(COMPUTE_DERIVATIVES), capability);
        writer.mode(mode, &[]);
    }
}

/// One that a `[[vk::...]]` attribute asks for.
fn stated_mode(writer: &mut Writer, mode: u32) {
    match Mode::from_u32(mode) {
        Some(Mode::PostDepthCoverage) => {
            writer.require_extension(POST_DEPTH_COVERAGE, Capability::SampleMaskPostDepthCoverage);
        }
        Some(Mode::DepthUnchanged) => {}
        Some(Mode::EarlyAndLateFragmentTestsAMD) => writer.extend(EARLY_AND_LATE_TESTS),
        _ => {
            writer.extend(EARLY_AND_LATE_TESTS);
            writer.require_extension(STENCIL_EXPORT, Capability::StencilExportEXT);
        }
    }
    writer.numbered_mode(mode, &[]);
}

fn pixel_modes(writer: &mut Writer, placement: &Placement<'_>, options: &Options<'_>) -> ExecutionModel {
    writer.mode(Mode::OriginUpperLeft, &[]);
    if placement.interface.properties.early_depth_stencil {
        writer.mode(Mode::EarlyFragmentTests, &[]);
    }
    for attribute in options.attributes {
        if let AttributeKind::Mode(mode) = attribute.kind {
            stated_mode(writer, mode);
        }
    }
    for row in placement.rows(Signature::Output).iter() {
        let modes: &[Mode] = match row.system_value {
            _ if row.used == 0 && !placement.interface.profile.is_model_6() => &[],
            SystemValue::Depth => &[Mode::DepthReplacing],
            SystemValue::DepthGreaterEqual => &[Mode::DepthReplacing, Mode::DepthGreater],
            SystemValue::DepthLessEqual => &[Mode::DepthReplacing, Mode::DepthLess],
            SystemValue::StencilRef if row.used != 0 => &[Mode::StencilRefReplacingEXT],
            _ => &[],
        };
        modes.iter().for_each(|&mode| writer.mode(mode, &[]));
    }
    ExecutionModel::Fragment
}

fn mesh_modes(writer: &mut Writer, interface: &Interface, options: &Options<'_>) -> ExecutionModel {
    let (extension, mesh) = (of_meshes(options.settings), interface.properties.mesh);
    let (capability, task_model, mesh_model) = match extension {
        MESH => (Capability::MeshShadingEXT, ExecutionModel::TaskEXT, ExecutionModel::MeshEXT),
        _ => (Capability::MeshShadingNV, ExecutionModel::TaskNV, ExecutionModel::MeshNV),
    };
    writer.require_extension(extension, capability);
    writer.mode(Mode::LocalSize, &interface.properties.threads);
    if interface.profile.stage == Stage::Amplification {
        return task_model;
    }
    let topology = match mesh.corners {
        2 => Mode::OutputLinesEXT,
        3 => Mode::OutputTrianglesEXT,
        _ => Mode::OutputPoints,
    };
    writer.mode(topology, &[]);
    writer.mode(Mode::OutputVertices, &[mesh.vertices.max(1)]);
    writer.mode(Mode::OutputPrimitivesEXT, &[mesh.primitives.max(1)]);
    mesh_model
}

fn geometry_modes(writer: &mut Writer, interface: &Interface) -> ExecutionModel {
    let geometry = &interface.properties.geometry;
    let input = match geometry.input {
        InputPrimitive::Point | InputPrimitive::Patch(_) => Mode::InputPoints,
        InputPrimitive::Line => Mode::InputLines,
        InputPrimitive::Triangle => Mode::Triangles,
        InputPrimitive::LineAdjacency => Mode::InputLinesAdjacency,
        InputPrimitive::TriangleAdjacency => Mode::InputTrianglesAdjacency,
    };
    let output = match geometry.streams.iter().flatten().next() {
        None | Some(OutputTopology::PointList) => Mode::OutputPoints,
        Some(OutputTopology::LineStrip) => Mode::OutputLineStrip,
        Some(OutputTopology::TriangleStrip) => Mode::OutputTriangleStrip,
    };
    writer.require(Capability::Geometry);
    writer.mode(input, &[]);
    writer.mode(output, &[]);
    writer.mode(Mode::OutputVertices, &[geometry.max_vertex_count.max(1)]);
    writer.mode(Mode::Invocations, &[geometry.instances.unwrap_or(1).max(1)]);
    ExecutionModel::Geometry
}

fn tessellation_modes(writer: &mut Writer, interface: &Interface) -> ExecutionModel {
    let tessellation = &interface.properties.tessellation;
    let domain = match tessellation.domain {
        Domain::Isoline => Mode::Isolines,
        Domain::Triangle => Mode::Triangles,
        Domain::Quad => Mode::Quads,
    };
    writer.require(Capability::Tessellation);
    writer.mode(domain, &[]);
    if interface.profile.stage == Stage::Domain {
        return ExecutionModel::TessellationEvaluation;
    }
    // The tessellator itself treats `pow2` as `integer`.
    let spacing = match tessellation.partitioning {
        Partitioning::Integer | Partitioning::PowerOfTwo => Mode::SpacingEqual,
        Partitioning::FractionalOdd => Mode::SpacingFractionalOdd,
        Partitioning::FractionalEven => Mode::SpacingFractionalEven,
    };
    writer.mode(spacing, &[]);
    match tessellation.output {
        TessellatorOutput::Point => writer.mode(Mode::PointMode, &[]),
        TessellatorOutput::Line => {}
        TessellatorOutput::TriangleClockwise => writer.mode(Mode::VertexOrderCw, &[]),
        TessellatorOutput::TriangleCounterclockwise => writer.mode(Mode::VertexOrderCcw, &[]),
    }
    writer.mode(Mode::OutputVertices, &[tessellation.output_control_points.max(1)]);
    ExecutionModel::TessellationControl
}
