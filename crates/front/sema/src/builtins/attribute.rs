//! The attributes of statements, of entry points and for Vulkan.

use hlslc_base::{Location, Symbol};
use hlslc_diagnostics::Diagnostic;
use hlslc_target::{Stage, pixel_mode};

use super::need::{ANY, MODEL_5, Need};
use crate::report::message;
use crate::tree::{BranchHint, LoopHint, SwitchHint, VulkanKind};

/// An attribute that gives a statement a hint.
pub struct HintRow<Hint> {
    pub name: &'static str,
    pub hint: Hint,
    pub most_arguments: usize,
    /// The one other hint that the statement may have too.
    pub goes_with: Option<&'static str>,
}

const fn hint<Hint>(name: &'static str, hint: Hint) -> HintRow<Hint> {
    HintRow { name, hint, most_arguments: 0, goes_with: None }
}

pub const BRANCH_HINTS: &[HintRow<BranchHint>] =
    &[hint("branch", BranchHint::Branch), hint("flatten", BranchHint::Flatten)];
pub const SWITCH_HINTS: &[HintRow<SwitchHint>] = &[
    hint("branch", SwitchHint::Branch),
    hint("flatten", SwitchHint::Flatten),
    hint("forcecase", SwitchHint::ForceCase),
    hint("call", SwitchHint::Call),
];
pub const LOOP_HINTS: &[HintRow<LoopHint>] = &[
    HintRow { most_arguments: 1, ..hint("unroll", LoopHint::Unroll(None)) },
    HintRow { goes_with: Some("fastopt"), ..hint("loop", LoopHint::Loop) },
    HintRow { goes_with: Some("loop"), ..hint("fastopt", LoopHint::FastOpt) },
];
/// Any statement may have it, beside any hint.
pub const ALLOW_UAV_CONDITION: &str = "allow_uav_condition";

/// An attribute that the entry points of some stage must have, and the error for one that lacks it.
pub struct Required(pub &'static str, pub fn(Location, String, &'static str) -> Diagnostic);

pub const NUM_THREADS: Required = Required("numthreads", message::missing_attribute);
pub const MAX_VERTEX_COUNT: Required = Required("maxvertexcount", message::missing_vertex_count);
pub const DOMAIN: Required = Required("domain", message::missing_attribute);
pub const PARTITIONING: Required = Required("partitioning", message::missing_attribute);
pub const OUTPUT_TOPOLOGY: Required = Required("outputtopology", message::missing_attribute);
pub const OUTPUT_CONTROL_POINTS: Required = Required("outputcontrolpoints", message::missing_attribute);
pub const PATCH_CONSTANT_FUNCTION: Required = Required("patchconstantfunc", message::missing_attribute);

/// An attribute that an entry point may have. It is ignored, with a warning, unless its need is met.
pub struct Optional(pub &'static str, pub Need);

pub const ROOT_SIGNATURE: Optional = Optional("RootSignature", ANY);
pub const CLIP_PLANES: Optional = Optional("clipplanes", ANY);
pub const INSTANCE: Optional = Optional("instance", ANY);
pub const MAX_TESSELLATION_FACTOR: Optional = Optional("maxtessfactor", ANY);
pub const EARLY_DEPTH_STENCIL: Optional = Optional("earlydepthstencil", MODEL_5);
/// This and the next two are DXC's.
pub const SHADER: &str = "shader";
pub const WAVE_SIZE: &str = "WaveSize";
pub const INCLUDE_HELPER_LANES: &str = "WaveOpsIncludeHelperLanes";

/// The attributes that mean something on an entry point of a stage, beside its root signature.
pub fn of_stage(stage: Stage) -> &'static [&'static str] {
    match stage {
        Stage::Compute | Stage::Amplification => &[NUM_THREADS.0],
        Stage::Mesh => &[NUM_THREADS.0, OUTPUT_TOPOLOGY.0],
        Stage::Pixel => &[EARLY_DEPTH_STENCIL.0],
        Stage::Vertex => &[CLIP_PLANES.0],
        Stage::Geometry => &[MAX_VERTEX_COUNT.0, INSTANCE.0],
        Stage::Domain => &[DOMAIN.0],
        Stage::Hull => &[
            DOMAIN.0,
            PARTITIONING.0,
            OUTPUT_TOPOLOGY.0,
            OUTPUT_CONTROL_POINTS.0,
            PATCH_CONSTANT_FUNCTION.0,
            MAX_TESSELLATION_FACTOR.0,
        ],
        _ => &[],
    }
}

/// What a `[[vk::name(arguments)]]` means.
pub fn vulkan_kind(name: &str, numbers: &[u32], strings: &[Symbol]) -> Option<VulkanKind> {
    Some(match (name, numbers, strings) {
        ("binding", &[binding], []) => VulkanKind::Binding { binding, set: None },
        ("binding", &[binding, set], []) => VulkanKind::Binding { binding, set: Some(set) },
        ("counter_binding", &[binding], []) => VulkanKind::CounterBinding(binding),
        ("location", &[location], []) => VulkanKind::Location(location),
        ("index", &[index], []) => VulkanKind::Index(index),
        ("offset", &[offset], []) => VulkanKind::Offset(offset),
        ("shader_record_ext" | "shader_record_nv", [], []) => VulkanKind::ShaderRecord,
        ("push_constant", [], []) => VulkanKind::PushConstant,
        ("constant_id", &[id], []) => VulkanKind::ConstantId(id),
        ("input_attachment_index", &[index], []) => VulkanKind::InputAttachmentIndex(index),
        ("builtin", [], &[name]) => VulkanKind::Builtin(name),
        ("image_format", [], &[name]) => VulkanKind::ImageFormat(name),
        ("combinedImageSampler", [], []) => VulkanKind::CombinedImageSampler,
        (_, [], []) => VulkanKind::Mode(pixel_mode(name)?),
        _ => return None,
    })
}

/// Whether an attribute of `vk` has a meaning, given the right arguments.
pub fn is_known_to_vulkan(name: &str) -> bool {
    let is_with = |numbers: &[u32], strings: &[Symbol]| vulkan_kind(name, numbers, strings).is_some();
    is_with(&[], &[]) || is_with(&[0], &[]) || is_with(&[], &[Symbol::new(0)])
}
