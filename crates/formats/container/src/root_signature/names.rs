//! The names in a root signature's text, and Direct3D's numbers for them.

use std::ops::RangeInclusive;

use hlslc_target::Stage;

pub type Names = &'static [(&'static str, u32)];

/// Names that have consecutive numbers: their prefix, the first number, and their ends.
#[derive(Clone, Copy)]
pub struct Series(pub &'static str, pub u32, pub &'static [&'static str]);

pub const LOCAL: u32 = 0x80;
pub const ROOT_FLAGS: Names = &[
    ("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1),
    ("DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2),
    ("DENY_HULL_SHADER_ROOT_ACCESS", 0x4),
    ("DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8),
    ("DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10),
    ("DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20),
    ("ALLOW_STREAM_OUTPUT", 0x40),
    ("LOCAL_ROOT_SIGNATURE", LOCAL),
    ("DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100),
    ("DENY_MESH_SHADER_ROOT_ACCESS", 0x200),
    ("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400),
    ("SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800),
];

/// The names that fxc lacks are those which hold one of these.
pub const NEWER: [&str; 5] = ["LOCAL_", "_AMPLIFICATION", "_MESH", "_HEAP_", "_UINT"];

pub const VISIBLE_TO_ALL: u32 = 0;
pub const VISIBILITIES: Series =
    Series("SHADER_VISIBILITY_", 0, &["ALL", "VERTEX", "HULL", "DOMAIN", "GEOMETRY", "PIXEL", "AMPLIFICATION", "MESH"]);

/// The visibility that names a graphics stage, and the flag that denies the stage.
pub fn visibility_of(stage: Stage) -> Option<(u32, u32)> {
    Some(match stage {
        Stage::Vertex => (1, 0x2),
        Stage::Hull => (2, 0x4),
        Stage::Domain => (3, 0x8),
        Stage::Geometry => (4, 0x10),
        Stage::Pixel => (5, 0x20),
        Stage::Amplification => (6, 0x100),
        Stage::Mesh => (7, 0x200),
        _ => return None,
    })
}

pub const DESCRIPTORS_VOLATILE: u32 = 0x1;
pub const DATA_STATIC: u32 = 0x8;
pub const KEEPING_BOUNDS_CHECKS: u32 = 0x1_0000;
/// The flags that say how data may change, of which a range has at most one.
pub const DATA_FLAGS: u32 = 0xe;
pub const DESCRIPTOR_FLAGS: Names =
    &[("DATA_VOLATILE", 0x2), ("DATA_STATIC_WHILE_SET_AT_EXECUTE", 0x4), ("DATA_STATIC", DATA_STATIC)];
pub const RANGE_FLAGS: Names = &[
    ("DESCRIPTORS_VOLATILE", DESCRIPTORS_VOLATILE),
    DESCRIPTOR_FLAGS[0],
    DESCRIPTOR_FLAGS[1],
    DESCRIPTOR_FLAGS[2],
    ("DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", KEEPING_BOUNDS_CHECKS),
];

/// A filter is named `FILTER_`, a reduction and a mode, and its number is the sum of theirs.
pub const FILTER_REDUCTIONS: Names = &[("", 0), ("COMPARISON_", 0x80), ("MINIMUM_", 0x100), ("MAXIMUM_", 0x180)];
pub const FILTER_MODES: Names = &[
    ("MIN_MAG_MIP_POINT", 0),
    ("MIN_MAG_POINT_MIP_LINEAR", 0x1),
    ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4),
    ("MIN_POINT_MAG_MIP_LINEAR", 0x5),
    ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
    ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
    ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
    ("MIN_MAG_MIP_LINEAR", 0x15),
    ("ANISOTROPIC", 0x55),
];

const ADDRESS_MODES: Series = Series("TEXTURE_ADDRESS_", 1, &["WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"]);
const COMPARISONS: Series = Series(
    "COMPARISON_",
    1,
    &["NEVER", "LESS", "EQUAL", "LESS_EQUAL", "GREATER", "NOT_EQUAL", "GREATER_EQUAL", "ALWAYS"],
);
const BORDER_COLORS: Series = Series(
    "STATIC_BORDER_COLOR_",
    0,
    &["TRANSPARENT_BLACK", "OPAQUE_BLACK", "OPAQUE_WHITE", "OPAQUE_BLACK_UINT", "OPAQUE_WHITE_UINT"],
);

/// How a setting's value is written.
#[derive(Clone, Copy)]
pub enum Form {
    /// A number up to a limit, or one of these names.
    Integer(u32, Names),
    Float,
    OneOf(Series),
    /// `0`, or names with `|` between them.
    Flags(Names),
    Filter,
}

/// A setting's name, its form and its default.
pub type Setting = (&'static str, Form, u32);

pub const SPACE: Setting = ("space", Form::Integer(u32::MAX, &[]), 0);
pub const VISIBILITY: Setting = ("visibility", Form::OneOf(VISIBILITIES), VISIBLE_TO_ALL);

/// The position of the bias among the states, and the values that it may have.
pub const BIAS: (usize, RangeInclusive<f32>) = (4, -16.0..=15.99);

pub const SAMPLER_STATES: [Setting; 10] = [
    ("filter", Form::Filter, 0x55),
    ("addressU", Form::OneOf(ADDRESS_MODES), 1),
    ("addressV", Form::OneOf(ADDRESS_MODES), 1),
    ("addressW", Form::OneOf(ADDRESS_MODES), 1),
    ("mipLODBias", Form::Float, 0),
    ("maxAnisotropy", Form::Integer(16, &[]), 16),
    ("comparisonFunc", Form::OneOf(COMPARISONS), 4),
    ("borderColor", Form::OneOf(BORDER_COLORS), 2),
    ("minLOD", Form::Float, 0),
    ("maxLOD", Form::Float, f32::MAX.to_bits()),
];
