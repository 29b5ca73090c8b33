//! Lists features, bindings, signatures and tessellation settings, as tables in a comment.

use std::fmt::{self, Formatter};

use hlslc_container::signature::SignatureElement;
use hlslc_interface::{
    Bound, Domain, Partitioning, Precision, RegisterClass, Resource, ResourceFlags, ResourceKind, TessellatorOutput,
};
use hlslc_target::{Model, Stage};

use super::operand::file_name;
use crate::dxbc::{BindingDefinition, Features, RegisterKind, Shader, Statistic};
use crate::{Lane, WriteMask};

/// The rows that are known by their semantic: how the table shows their register and their system value.
const NAMED_ROWS: [(&str, &str, &str); 7] = [
    ("SV_Target", "", "TARGET"),
    ("SV_Depth", "oDepth", "DEPTH"),
    ("SV_DepthGreaterEqual", "oDepthGE", "DEPTHGE"),
    ("SV_DepthLessEqual", "oDepthLE", "DEPTHLE"),
    ("SV_Coverage", "oMask", "COVERAGE"),
    ("SV_StencilRef", "   oStencilRef", "STENCILREF"),
    ("SV_PrimitiveID", "primID", "PRIMID"),
];

pub fn features(f: &mut Formatter<'_>, shader: &Shader) -> fmt::Result {
    // Early depth-stencil is a global flag of the code, which fxc lists in the place of raw and structured buffers.
    let (before, after) = (
        shader.features & Features::DOUBLES,
        shader.features - Features::DOUBLES - Features::RAW_AND_STRUCTURED_BUFFERS,
    );
    let early: &[_] = if shader.properties().early_depth_stencil { &["Early depth-stencil"] } else { &[] };
    let names = [&before.names(), early, &after.names()].concat();
    if names.is_empty() {
        return Ok(());
    }
    writeln!(f, "// Note: shader requires additional functionality:")?;
    names.iter().try_for_each(|name| writeln!(f, "//       {name}"))?;
    writeln!(f, "//\n//")
}

pub fn bindings(f: &mut Formatter<'_>, resources: &[BindingDefinition], model: Model) -> fmt::Result {
    if resources.is_empty() {
        return Ok(());
    }
    let row = |f: &mut Formatter<'_>, [name, kind, format, dimension, id, bind, count]: [&str; 7], end| {
        let id = if model >= Model::V5_1 { format!(" {id:>7}") } else { String::new() };
        writeln!(f, "// {name:30} {kind:>10} {format:>7} {dimension:>11}{id} {bind:>14} {count:>6}{end}")
    };
    writeln!(f, "// Resource Bindings:\n//")?;
    row(f, ["Name", "Type", "Format", "Dim", "ID", "HLSL Bind", "Count"], "")?;
    row(f, [30, 10, 7, 11, 7, 14, 6].map(|width| &"------------------------------"[..width]), "")?;
    for Bound { resource, usage, binding } in resources.iter().map(BindingDefinition::bound) {
        let dimension = dimension(resource, usage.has_counter);
        let file = RegisterKind::from(resource.kind.class());
        let id = format!("{}{}", file_name(file, model), binding.range);
        let space = if resource.space == 0 { String::new() } else { format!(",space{}", resource.space) };
        let bind = format!("{}{}{space}", file.name(), binding.register);
        let count = resource.extent.count().map_or("unbounded".to_owned(), |count| count.to_string());
        let end = if usage.is_idle { "  [unused]" } else { " " };
        row(f, [&resource.name, kind(resource), &format(resource), &dimension, &id, &bind, &count], end)?;
    }
    writeln!(f, "//\n//")
}

fn kind(resource: &Resource) -> &'static str {
    match resource.kind.class() {
        RegisterClass::ConstantBuffer => "cbuffer",
        RegisterClass::Sampler if resource.flags.contains(ResourceFlags::COMPARISON) => "sampler_c",
        RegisterClass::Sampler => "sampler",
        RegisterClass::Texture if resource.kind == ResourceKind::TextureBuffer => "tbuffer",
        RegisterClass::Texture => "texture",
        RegisterClass::View => "UAV",
    }
}

fn format(resource: &Resource) -> String {
    match resource.components {
        _ if resource.kind.is_raw() => "byte".to_owned(),
        _ if resource.kind.is_structured() => "struct".to_owned(),
        0 | 1 => resource.return_type.name().to_owned(),
        components => format!("{}{components}", resource.return_type.name()),
    }
}

fn dimension(resource: &Resource, has_counter: bool) -> String {
    match resource.kind {
        ResourceKind::RawBuffer | ResourceKind::StructuredBuffer => "r/o",
        ResourceKind::StructuredView if has_counter => "r/w+cnt",
        ResourceKind::RawView | ResourceKind::StructuredView => "r/w",
        ResourceKind::AppendView => "append",
        ResourceKind::ConsumeView => "consume",
        _ if resource.samples > 0 => return format!("{}{}", resource.dimension.name(), resource.samples),
        _ => resource.dimension.name(),
    }
    .to_owned()
}

pub fn signatures(f: &mut Formatter<'_>, shader: &Shader) -> fmt::Result {
    let all = [("Patch Constant", &shader.patch_constants), ("Input", &shader.inputs), ("Output", &shader.outputs)];
    for (title, elements) in all {
        let Some(elements) = elements else { continue };
        writeln!(f, "//\n// {title} signature:\n//")?;
        writeln!(f, "// Name                 Index   Mask Register SysValue  Format   Used")?;
        writeln!(f, "// -------------------- ----- ------ -------- -------- ------- ------")?;
        let has_streams = elements.iter().any(|element| element.stream > 0);
        for element in elements {
            let stream = if has_streams { format!("m{}:", element.stream) } else { String::new() };
            signature_row(f, &stream, element)?;
        }
        if elements.is_empty() { writeln!(f, "// no {title}") } else { writeln!(f, "//") }?;
    }
    if shader.statistics.as_ref().is_some_and(|statistics| statistics[Statistic::RunsAtSampleFrequency] != 0) {
        writeln!(f, "// Pixel Shader runs at sample frequency\n//")?;
    }
    tessellation(f, shader)
}

fn signature_row(f: &mut Formatter<'_>, stream: &str, element: &SignatureElement) -> fmt::Result {
    let spaced = |mask: WriteMask| -> String {
        Lane::ALL.iter().map(|&lane| if mask.contains(lane) { lane.letter() } else { ' ' }).collect()
    };
    let named = NAMED_ROWS.iter().find(|(semantic, ..)| semantic.eq_ignore_ascii_case(&element.semantic));
    let is_used = if element.used.count() > 0 { "YES" } else { "NO" };
    let [mask, register, used] = match element.register {
        Some(register) => [spaced(element.mask), register.to_string(), spaced(element.used)],
        None => ["N/A", named.map_or("special", |named| named.1), is_used].map(String::from),
    };
    let value = named.map_or(element.value.name(), |named| named.2);
    let format =
        if element.precision == Precision::Full { element.component_type.name() } else { element.precision.name() };
    let (name, index) = (format!("{stream}{}", element.semantic), element.semantic_index);
    writeln!(f, "// {name:20} {index:5} {mask:>6} {register:>8} {value:>8} {format:>7} {used:>6}")
}

fn tessellation(f: &mut Formatter<'_>, shader: &Shader) -> fmt::Result {
    let stage = shader.program.profile.stage;
    if !matches!(stage, Stage::Hull | Stage::Domain) {
        return Ok(());
    }
    let settings = shader.properties().tessellation;
    let domain = match settings.domain {
        Domain::Isoline => "Isoline",
        Domain::Triangle => "Triangle",
        Domain::Quad => "Quadrilateral",
    };
    let points = if stage == Stage::Hull { settings.output_control_points } else { settings.input_control_points };
    writeln!(f, "// Tessellation Domain   # of control points\n// -------------------- --------------------")?;
    writeln!(f, "// {domain:20} {points:20}\n//")?;
    if stage == Stage::Domain {
        return Ok(());
    }
    let output = match settings.output {
        TessellatorOutput::Point => "Point",
        TessellatorOutput::Line => "Line",
        TessellatorOutput::TriangleClockwise => "Clockwise Triangles",
        TessellatorOutput::TriangleCounterclockwise => "Counter-Clockwise Triangles",
    };
    let partitioning = match settings.partitioning {
        Partitioning::Integer => "Integer",
        Partitioning::PowerOfTwo => "Integer Power of 2",
        Partitioning::FractionalOdd => "Odd Fractional",
        Partitioning::FractionalEven => "Even Fractional",
    };
    writeln!(f, "// Tessellation Output Primitive  Partitioning Type ")?;
    writeln!(f, "// ------------------------------ ------------------")?;
    writeln!(f, "// {output:30} {partitioning:18}\n//")
}
