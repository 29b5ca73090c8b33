//! The extensions that a module may need, and whether the options let it.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostics;
use hlslc_diagnostics::message::spirv as message;
use hlslc_target::vulkan::SpirvOptions;

/// Of SPIR-V: the major, then the minor.
pub type Version = (u8, u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extension {
    pub name: &'static str,
    /// The version that has it without being asked.
    pub core: Option<Version>,
}

const fn extension(name: &'static str, core: Option<Version>) -> Extension {
    Extension { name, core }
}

pub const BARYCENTRICS: Extension = extension("SPV_KHR_fragment_shader_barycentric", None);
pub const CLOCK: Extension = extension("SPV_KHR_shader_clock", None);
pub const COMPUTE_DERIVATIVES: Extension = extension("SPV_KHR_compute_shader_derivatives", None);
pub const COMPUTE_DERIVATIVES_NV: Extension = extension("SPV_NV_compute_shader_derivatives", None);
pub const DEMOTE: Extension = extension("SPV_EXT_demote_to_helper_invocation", Some((1, 6)));
pub const DESCRIPTOR_INDEXING: Extension = extension("SPV_EXT_descriptor_indexing", Some((1, 5)));
pub const DEVICE_GROUP: Extension = extension("SPV_KHR_device_group", Some((1, 3)));
pub const DOT_PRODUCT: Extension = extension("SPV_KHR_integer_dot_product", Some((1, 6)));
pub const DRAW_PARAMETERS: Extension = extension("SPV_KHR_shader_draw_parameters", Some((1, 3)));
pub const EARLY_AND_LATE_TESTS: Extension = extension("SPV_AMD_shader_early_and_late_fragment_tests", None);
pub const FLOAT_CONTROLS: Extension = extension("SPV_KHR_float_controls", Some((1, 4)));
pub const FULLY_COVERED: Extension = extension("SPV_EXT_fragment_fully_covered", None);
pub const HLSL_FUNCTIONALITY: Extension = extension("SPV_GOOGLE_hlsl_functionality1", Some((1, 4)));
pub const IMAGE_INT64: Extension = extension("SPV_EXT_shader_image_int64", None);
pub const INTERLOCK: Extension = extension("SPV_EXT_fragment_shader_interlock", None);
pub const MAXIMAL_RECONVERGENCE: Extension = extension("SPV_KHR_maximal_reconvergence", None);
pub const MESH: Extension = extension("SPV_EXT_mesh_shader", None);
pub const MESH_NV: Extension = extension("SPV_NV_mesh_shader", None);
pub const MULTIVIEW: Extension = extension("SPV_KHR_multiview", Some((1, 3)));
pub const NON_SEMANTIC_INFO: Extension = extension("SPV_KHR_non_semantic_info", Some((1, 6)));
pub const PARTITIONS: Extension = extension("SPV_NV_shader_subgroup_partitioned", None);
pub const PHYSICAL_STORAGE: Extension = extension("SPV_KHR_physical_storage_buffer", Some((1, 5)));
pub const POST_DEPTH_COVERAGE: Extension = extension("SPV_KHR_post_depth_coverage", None);
pub const QUAD_CONTROL: Extension = extension("SPV_KHR_quad_control", None);
pub const RAY_QUERY: Extension = extension("SPV_KHR_ray_query", None);
pub const RAY_TRACING: Extension = extension("SPV_KHR_ray_tracing", None);
pub const SHADING_RATE: Extension = extension("SPV_KHR_fragment_shading_rate", None);
pub const STENCIL_EXPORT: Extension = extension("SPV_EXT_shader_stencil_export", None);
pub const STORAGE_16: Extension = extension("SPV_KHR_16bit_storage", Some((1, 3)));
pub const USER_TYPE: Extension = extension("SPV_GOOGLE_user_type", None);
pub const VIEWPORT_ARRAY: Extension = extension("SPV_NV_viewport_array2", None);
pub const VIEWPORT_INDEX_LAYER: Extension = extension("SPV_EXT_shader_viewport_index_layer", None);

impl Extension {
    pub fn is_core_in(self, version: Version) -> bool {
        self.core.is_some_and(|core| core <= version)
    }

    pub fn is_listed(self, settings: &SpirvOptions) -> bool {
        let is_of_khronos = self.name.starts_with("SPV_KHR_");
        let names_it = |listed: &String| {
            listed.eq_ignore_ascii_case(self.name) || is_of_khronos && listed.eq_ignore_ascii_case("KHR")
        };
        settings.extensions.iter().any(names_it)
    }

    pub fn is_allowed(self, settings: &SpirvOptions) -> bool {
        settings.extensions.is_empty() || self.is_listed(settings)
    }
}

/// The first version that can have [`MESH`].
pub const HAS_MESHES: Version = (1, 4);

/// The extension for a mesh or an amplification shader. As with DXC, it is NVIDIA's unless the other is sure to work.
pub fn of_meshes(settings: &SpirvOptions) -> Extension {
    let is_recent = settings.extensions.is_empty() && settings.environment.spirv_version() >= HAS_MESHES;
    if is_recent || MESH.is_listed(settings) { MESH } else { MESH_NV }
}

pub fn check(needed: &[Extension], settings: &SpirvOptions, diagnostics: &mut Diagnostics) {
    for extension in needed.iter().filter(|extension| !extension.is_allowed(settings)) {
        diagnostics.push(message::needs_extension(Location::NONE, extension.name));
    }
}
