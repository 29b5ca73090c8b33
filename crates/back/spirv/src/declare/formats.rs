//! The formats of images: those that `[[vk::image_format]]` names, and those that texel types imply.

use hlslc_interface::{Resource, ResourceFlags, ReturnType};
use spirv::ImageFormat as Format;

use crate::writer::Kind;

#[rustfmt::skip]
const FLOATS: &[(&str, Format)] = &[
    ("rgba32f", Format::Rgba32f), ("rg32f", Format::Rg32f), ("r32f", Format::R32f),
    ("rgba16f", Format::Rgba16f), ("rg16f", Format::Rg16f), ("r16f", Format::R16f),
    ("rgba16", Format::Rgba16), ("rg16", Format::Rg16), ("r16", Format::R16),
    ("rgba8", Format::Rgba8), ("rg8", Format::Rg8), ("r8", Format::R8),
    ("rgba16snorm", Format::Rgba16Snorm), ("rg16snorm", Format::Rg16Snorm), ("r16snorm", Format::R16Snorm),
    ("rgba8snorm", Format::Rgba8Snorm), ("rg8snorm", Format::Rg8Snorm), ("r8snorm", Format::R8Snorm),
    ("r11g11b10f", Format::R11fG11fB10f), ("rgb10a2", Format::Rgb10A2),
];

#[rustfmt::skip]
const SIGNED: &[(&str, Format)] = &[
    ("rgba32i", Format::Rgba32i), ("rg32i", Format::Rg32i), ("r32i", Format::R32i),
    ("rgba16i", Format::Rgba16i), ("rg16i", Format::Rg16i), ("r16i", Format::R16i),
    ("rgba8i", Format::Rgba8i), ("rg8i", Format::Rg8i), ("r8i", Format::R8i),
];

#[rustfmt::skip]
const UNSIGNED: &[(&str, Format)] = &[
    ("rgba32ui", Format::Rgba32ui), ("rg32ui", Format::Rg32ui), ("r32ui", Format::R32ui),
    ("rgba16ui", Format::Rgba16ui), ("rg16ui", Format::Rg16ui), ("r16ui", Format::R16ui),
    ("rgba8ui", Format::Rgba8ui), ("rg8ui", Format::Rg8ui), ("r8ui", Format::R8ui),
    ("rgb10a2ui", Format::Rgb10a2ui),
];

const SIGNED_64: &[(&str, Format)] = &[("r64i", Format::R64i)];
const UNSIGNED_64: &[(&str, Format)] = &[("r64ui", Format::R64ui)];

/// Those that need no capability of their own.
#[rustfmt::skip]
pub const BASIC: &[Format] = &[
    Format::Unknown, Format::Rgba32f, Format::Rgba16f, Format::R32f, Format::Rgba8, Format::Rgba8Snorm,
    Format::Rgba32i, Format::Rgba16i, Format::Rgba8i, Format::R32i,
    Format::Rgba32ui, Format::Rgba16ui, Format::Rgba8ui, Format::R32ui, Format::R64i, Format::R64ui,
];

pub fn find(name: &str) -> Option<Format> {
    let mut all =
        [&[("unknown", Format::Unknown)], FLOATS, SIGNED, UNSIGNED, SIGNED_64, UNSIGNED_64].into_iter().flatten();
    all.find(|(known, _)| *known == name).map(|&(_, format)| format)
}

pub fn suits(format: Format, image: &Resource) -> bool {
    let formats = match texel_kind(image) {
        Kind::Float => FLOATS,
        Kind::Int => SIGNED,
        Kind::Int64 => SIGNED_64,
        Kind::Uint64 => UNSIGNED_64,
        _ => UNSIGNED,
    };
    format == Format::Unknown || formats.iter().any(|&(_, known)| known == format)
}

/// As in DXC, `unorm` and `snorm` change nothing, and three components have no format.
pub fn of_texels(image: &Resource) -> Format {
    let channels = match image.components {
        2 if image.flags.contains(ResourceFlags::WIDE) => return of_atomics(texel_kind(image)),
        _ if image.flags.contains(ResourceFlags::WIDE) => return Format::Unknown,
        1 => "r",
        2 => "rg",
        4 => "rgba",
        _ => return Format::Unknown,
    };
    let bits = if image.flags.intersects(ResourceFlags::HALF | ResourceFlags::MINIMUM_PRECISION) { 16 } else { 32 };
    let suffix = match texel_kind(image) {
        Kind::Float => "f",
        Kind::Int => "i",
        _ => "ui",
    };
    find(&format!("{channels}{bits}{suffix}")).expect("the tables have each of these")
}

/// The one format that atomic operations allow.
pub fn of_atomics(kind: Kind) -> Format {
    match kind {
        Kind::Float => Format::R32f,
        Kind::Int => Format::R32i,
        Kind::Int64 => Format::R64i,
        Kind::Uint64 => Format::R64ui,
        _ => Format::R32ui,
    }
}

pub fn texel_kind(resource: &Resource) -> Kind {
    match resource.return_type {
        ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm => Kind::Float,
        ReturnType::Int if resource.flags.contains(ResourceFlags::WIDE) => Kind::Int64,
        ReturnType::Int => Kind::Int,
        _ if resource.flags.contains(ResourceFlags::WIDE) => Kind::Uint64,
        _ => Kind::Uint,
    }
}
