//! The macros by which DXC tells a source what it is compiled for.

use crate::language::Switches;
use crate::profile::{Profile, Stage};
use crate::vulkan::VulkanVersion;

const STAGES: [(&str, Stage, u16); 9] = [
    ("PIXEL", Stage::Pixel, 0),
    ("VERTEX", Stage::Vertex, 1),
    ("GEOMETRY", Stage::Geometry, 2),
    ("HULL", Stage::Hull, 3),
    ("DOMAIN", Stage::Domain, 4),
    ("COMPUTE", Stage::Compute, 5),
    ("LIBRARY", Stage::Library, 6),
    ("MESH", Stage::Mesh, 13),
    ("AMPLIFICATION", Stage::Amplification, 14),
];

/// Each macro's name and text. fxc's profiles have some only for Vulkan.
pub fn macros(profile: Profile, switches: Switches, environment: VulkanVersion) -> Vec<(String, String)> {
    let (is_model_6, (major, minor)) = (profile.is_model_6(), environment.spirv_version());
    if !is_model_6 && !switches.vulkan {
        return Vec::new();
    }
    let named = [
        ("__spirv__", switches.vulkan, 1),
        ("__SPIRV_MAJOR_VERSION__", switches.vulkan, major.into()),
        ("__SPIRV_MINOR_VERSION__", switches.vulkan, minor.into()),
        ("__SHADER_TARGET_MAJOR", true, profile.model.major.into()),
        ("__SHADER_TARGET_MINOR", true, profile.model.minor.into()),
        ("__SHADER_TARGET_STAGE", true, STAGES.iter().find(|it| it.1 == profile.stage).map_or(0, |it| it.2)),
        ("__HLSL_VERSION", is_model_6, switches.version.number()),
        ("__HLSL_ENABLE_16_BIT", is_model_6 && switches.native_16_bit_types, 1),
    ];
    let named = named.into_iter().filter(|it| it.1).map(|(name, _, number)| (name.to_owned(), number));
    let stages = STAGES.into_iter().map(|(name, _, number)| (format!("__SHADER_STAGE_{name}"), number));
    named.chain(stages).map(|(name, number)| (name, number.to_string())).collect()
}
