//! The structs that describe a whole shader, its bindings and its signatures.

use std::mem::offset_of;

use hlslc_bytecode::dxbc::{BindingDefinition, Features, Shader, Statistic, binding_record};
use hlslc_bytecode::{WriteMask, d3d9, dxbc};
use hlslc_container::signature::SignatureElement;
use hlslc_interface::Signature;
use hlslc_target::{Model, Stage};

use super::strings::Storage;
use crate::arguments::Text;

/// `D3D11_SHADER_DESC`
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
    patch_constants: u32,
    last_counts: [u32; LAST_COUNTS.len()],
}

#[rustfmt::skip]
const FIRST_COUNTS: [Statistic; 22] = [
    Statistic::Instructions, Statistic::Temps, Statistic::IndexableTemps, Statistic::Definitions,
    Statistic::Declarations, Statistic::Samples, Statistic::Loads, Statistic::ComparisonSamples, Statistic::BiasSamples,
    Statistic::GradientSamples, Statistic::Float, Statistic::Int, Statistic::Uint, Statistic::StaticFlow,
    Statistic::DynamicFlow, Statistic::Macros, Statistic::ArrayAccesses, Statistic::Cuts, Statistic::Emits,
    Statistic::OutputTopology, Statistic::MaxOutputVertices, Statistic::InputPrimitive,
];

#[rustfmt::skip]
const LAST_COUNTS: [Statistic; 8] = [
    Statistic::GsInstances, Statistic::ControlPoints, Statistic::TessellatorOutput, Statistic::Partitioning,
    Statistic::Domain, Statistic::Barriers, Statistic::Atomics, Statistic::Stores,
];

pub fn shader(shader: &Shader, reflection: &dxbc::Reflection, storage: &mut Storage) -> ShaderDescription {
    let (profile, statistics) = (shader.program.profile, shader.statistics.clone().unwrap_or_default());
    let count = |rows: &Option<Vec<SignatureElement>>| rows.as_ref().map_or(0, Vec::len) as u32;
    ShaderDescription {
        version: dxbc::version_token(profile),
        creator: if shader.reflection.is_some() { storage.text(&reflection.creator) } else { Text::NULL },
        flags: reflection.flags,
        buffers: reflection.buffers.len() as u32,
        bindings: reflection.resources.len() as u32,
        inputs: count(&shader.inputs),
        outputs: count(&shader.outputs),
        first_counts: FIRST_COUNTS.map(|statistic| statistics[statistic]),
        patch_constants: count(&shader.patch_constants),
        last_counts: LAST_COUNTS.map(|statistic| statistics[statistic]),
    }
}

// The `D3D_FEATURE_LEVEL`s.
const LEVEL_9_1: u32 = 0x9100;
const LEVEL_9_3: u32 = 0x9300;
const LEVEL_10_0: u32 = 0xa000;
const LEVEL_10_1: u32 = 0xa100;
const LEVEL_11_0: u32 = 0xb000;

/// What a shader asks of the device.
pub struct Limits {
    pub interface_slots: u32,
    pub feature_level: u32,
    pub threads: [u32; 3],
    /// The `D3D_SHADER_REQUIRES_*` flags.
    pub features: u64,
}

impl Limits {
    pub fn of(shader: &Shader, level9: Option<&[u8]>) -> Self {
        // The flags are those of the bytecode, but for this one.
        const EARLY_DEPTH_STENCIL: Features = Features::RAW_AND_STRUCTURED_BUFFERS;
        let (properties, mut features) = (shader.properties(), shader.features);
        features.set(EARLY_DEPTH_STENCIL, properties.early_depth_stencil);
        let level9 = level9.and_then(|chunk| d3d9::Level9::read(chunk).ok()).map(|it| it.shader.version.tenths());
        let slots = shader.classes.iter().flat_map(|classes| &classes.slots);
        Self {
            interface_slots: slots.fold(0, |sum, slots| sum.saturating_add(slots.count)),
            feature_level: match (level9, shader.program.profile.model) {
                (Some(20), _) => LEVEL_9_1,
                (Some(_), _) => LEVEL_9_3,
                (None, Model::V4_0) => LEVEL_10_0,
                (None, Model::V4_1) => LEVEL_10_1,
                (None, _) => LEVEL_11_0,
            },
            threads: properties.threads,
            features: features.bits().into(),
        }
    }
}

/// `D3D12_SHADER_INPUT_BIND_DESC`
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
    range: u32,
}

impl BindingDescription {
    pub const SPACE_BYTES: usize = size_of::<Self>() - offset_of!(Self, space);
}

pub fn binding(definition: &BindingDefinition, storage: &mut Storage) -> BindingDescription {
    let name = storage.text(&definition.resource.name);
    let [_name, kind, return_type, dimension, samples, register, count, flags, space, range] =
        binding_record(0, definition.bound(), definition.resource.extent.count());
    BindingDescription { name, kind, register, count, flags, return_type, dimension, samples, space, range }
}

/// `D3D11_SIGNATURE_PARAMETER_DESC`
#[repr(C)]
pub struct ParameterDescription {
    semantic: Text,
    semantic_index: u32,
    register: u32,
    system_value: u32,
    component_type: u32,
    mask: u8,
    /// The lanes that an input always reads, or that an output never writes.
    usage: u8,
    stream: u32,
    precision: u32,
}

impl ParameterDescription {
    pub const PRECISION_BYTES: usize = size_of::<Self>() - offset_of!(Self, precision);
}

/// The `D3D_NAME` of each output of a pixel shader, which the bytecode leaves out.
const PIXEL_OUTPUTS: [(&str, u32); 6] = [
    ("SV_Target", 64),
    ("SV_Depth", 65),
    ("SV_Coverage", 66),
    ("SV_DepthGreaterEqual", 67),
    ("SV_DepthLessEqual", 68),
    ("SV_StencilRef", 69),
];

pub fn parameters(shader: &Shader, signature: Signature, storage: &mut Storage) -> Vec<ParameterDescription> {
    let stage = shader.program.profile.stage;
    let (rows, is_written) = match signature {
        Signature::Input => (&shader.inputs, false),
        Signature::Output => (&shader.outputs, true),
        Signature::PatchConstant => (&shader.patch_constants, stage == Stage::Hull),
    };
    let describe = |row: &SignatureElement| {
        let mut outputs = PIXEL_OUTPUTS.iter().filter(|_| is_written && stage == Stage::Pixel);
        let output = outputs.find(|(name, _)| name.eq_ignore_ascii_case(&row.semantic));
        ParameterDescription {
            semantic: storage.text(&row.semantic),
            semantic_index: row.semantic_index,
            register: row.register.unwrap_or(u32::MAX),
            system_value: output.map_or(row.value.number(), |&(_, number)| number),
            component_type: row.component_type.number(),
            mask: row.mask.bits(),
            usage: if is_written { row.used.bits() ^ WriteMask::ALL.bits() } else { row.used.bits() },
            stream: row.stream,
            precision: row.precision.number(),
        }
    };
    rows.iter().flatten().map(describe).collect()
}
