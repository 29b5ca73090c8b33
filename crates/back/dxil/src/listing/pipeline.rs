//! What `PSV0` says of the stage, and the dependencies of the outputs.

use std::fmt::{self, Formatter};

use hlslc_interface::{Geometry, InputPrimitive, OutputTopology, Signature, SystemValue, Tessellation};
use hlslc_target::Stage;

use crate::description::{Description, Element, Flags, Route, STREAMS, Validator};

pub fn write_state(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, ";\n; Pipeline Runtime Information: \n;\n;PSVRuntimeInfo:")?;
    writeln!(f, "; {:?} Shader", description.profile.stage)?;
    write_stage(description, f)?;
    let (least, most) = description.properties.wave_size.map_or((0, u32::MAX), |size| (size.least, size.most));
    writeln!(f, "; MinimumExpectedWaveLaneCount: {least}\n; MaximumExpectedWaveLaneCount: {most}")?;
    if description.validator >= Validator::DEPENDENCIES {
        writeln!(f, "; UsesViewID: {}", description.flags.contains(Flags::VIEW_ID))?;
        for (name, elements) in ["Input", "Output", "PatchConstOrPrim"].iter().zip(&description.signatures) {
            writeln!(f, "; Sig{name}Elements: {}", elements.len())?;
        }
        writeln!(f, "; SigInputVectors: {}", description.vectors(Signature::Input, 0))?;
        for stream in 0..STREAMS as u8 {
            writeln!(f, "; SigOutputVectors[{stream}]: {}", description.vectors(Signature::Output, stream))?;
        }
    }
    if description.validator >= Validator::ENTRY_NAMES {
        writeln!(f, "; EntryFunctionName: {}", description.entry_name)?;
    }
    writeln!(f, ";")
}

fn write_stage(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    let Tessellation { domain, output, input_control_points: inputs, output_control_points: outputs, .. } =
        description.properties.tessellation;
    match description.profile.stage {
        Stage::Hull => {
            let (domain, output) =
                (domain.name().trim_start_matches("domain_"), output.name().trim_start_matches("output_"));
            writeln!(f, "; InputControlPointCount={inputs}\n; OutputControlPointCount={outputs}")?;
            return writeln!(f, "; Domain={domain}\n; OutputPrimitive={output}");
        }
        Stage::Pixel => {
            let has_depth = description.signature(Signature::Output).iter().any(Element::is_depth);
            return writeln!(
                f,
                "; DepthOutput={}\n; SampleFrequency={}",
                u8::from(has_depth),
                u8::from(description.runs_per_sample())
            );
        }
        stage if stage.has_threads() => {
            if stage == Stage::Mesh {
                let topology =
                    ["undefined", "line", "triangle"][description.properties.mesh.corners.saturating_sub(1) as usize];
                writeln!(f, "; MeshOutputTopology={topology}")?;
            }
            if description.validator < Validator::RESOURCE_KINDS {
                return Ok(());
            }
            let [x, y, z] = description.properties.threads;
            return writeln!(f, "; NumThreads=({x},{y},{z})");
        }
        Stage::Domain => writeln!(f, "; InputControlPointCount={inputs}")?,
        Stage::Geometry => write_geometry(&description.properties.geometry, f)?,
        _ => {}
    }
    writeln!(
        f,
        "; OutputPositionPresent={}",
        u8::from(description.has_system_value(Signature::Output, SystemValue::Position))
    )
}

fn write_geometry(geometry: &Geometry, f: &mut Formatter<'_>) -> fmt::Result {
    match geometry.input {
        InputPrimitive::Patch(points) => writeln!(f, "; InputPrimitive=patch{points}")?,
        primitive => writeln!(f, "; InputPrimitive={}", primitive.name())?,
    }
    let topology = match geometry.streams.into_iter().flatten().next() {
        Some(OutputTopology::PointList) => "point",
        Some(OutputTopology::LineStrip) => "line",
        Some(OutputTopology::TriangleStrip) => "triangle",
        None => "invalid",
    };
    writeln!(f, "; OutputTopology={topology}\n; OutputStreamMask={}", geometry.declared_streams().0.max(1))
}

fn set(members: impl Iterator<Item = u32>) -> String {
    format!("{{ {} }}", members.map(|member| member.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn write_dependencies(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    let (all @ [first, rest @ ..], stage) = (&description.dependencies[..], description.profile.stage) else {
        return Ok(());
    };
    write!(f, ";\n; ViewId state:\n;\n; Number of inputs: {}, outputs", first.on_inputs.len())?;
    match (stage, rest) {
        (Stage::Geometry, _) => writeln!(f, " per stream: {}", set(all.iter().map(|it| it.outputs)))?,
        (Stage::Hull, [patch]) => writeln!(f, ": {}, patchconst: {}", first.outputs, patch.outputs)?,
        (Stage::Mesh, [each]) => writeln!(f, ": {}, primitive outputs: {}", first.outputs, each.outputs)?,
        (_, [patch]) => writeln!(f, ": {}, patchconst: {}", first.outputs, patch.on_inputs.len())?,
        _ => writeln!(f, ": {}", first.outputs)?,
    }
    let prefix = |signature| match signature {
        Signature::PatchConstant if stage == Stage::Mesh => "Primitive ",
        Signature::PatchConstant => "PC",
        _ => "",
    };
    let outputs = |route: Route| match stage {
        Stage::Geometry => format!("Outputs for Stream {}", route.stream),
        _ => format!("{}Outputs", prefix(route.to)),
    };
    let routes = || description.routes().zip(all).filter(|(_, it)| stage != Stage::Geometry || it.outputs > 0);
    for (route, it) in routes().filter(|(route, _)| route.from == Signature::Input) {
        writeln!(
            f,
            "; {} dependent on ViewId: {}",
            outputs(route),
            set((0..it.outputs).filter(|bit| it.on_view >> bit & 1 == 1))
        )?;
    }
    for (route, it) in routes() {
        writeln!(f, "; {}Inputs contributing to computation of {}:", prefix(route.from), outputs(route))?;
        for output in 0..it.outputs {
            let inputs = || (0..).zip(&it.on_inputs).filter(|&(_, set)| set >> output & 1 == 1).map(|(input, _)| input);
            if inputs().next().is_some() {
                writeln!(f, ";   output {output} depends on inputs: {}", set(inputs()))?;
            }
        }
    }
    writeln!(f, ";")
}
