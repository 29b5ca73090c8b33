//! The `[[vk::...]]` attributes that give a pixel shader an execution mode.

/// An attribute's name, and the number of its mode in SPIR-V.
const MODES: [(&str, u32); 9] = [
    ("post_depth_coverage", 4446),
    ("depth_unchanged", 16),
    ("early_and_late_tests", 5017),
    ("stencil_ref_unchanged_front", 5079),
    ("stencil_ref_greater_equal_front", 5080),
    ("stencil_ref_less_equal_front", 5081),
    ("stencil_ref_unchanged_back", 5082),
    ("stencil_ref_greater_equal_back", 5083),
    ("stencil_ref_less_equal_back", 5084),
];

/// Those about the stencil reference of front faces, and of back faces.
pub const STENCIL_MODES: [[u32; 3]; 2] = [[5079, 5080, 5081], [5082, 5083, 5084]];

pub fn pixel_mode(attribute: &str) -> Option<u32> {
    MODES.iter().find(|(name, _)| *name == attribute).map(|&(_, mode)| mode)
}
