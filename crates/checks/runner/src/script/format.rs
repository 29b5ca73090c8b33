//! The table of texel formats.

use ash::vk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub vulkan: vk::Format,
    /// The size of one texel.
    pub bytes: u32,
    pub channel: Channel,
}

/// What a shader reads from a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Float,
    Signed,
    Unsigned,
    Depth,
}

impl Format {
    /// The format of a resource that names none.
    pub const FLOAT4: Self = Self::new(vk::Format::R32G32B32A32_SFLOAT, 16, Channel::Float);
    pub const FLOAT2: Self = Self::new(vk::Format::R32G32_SFLOAT, 8, Channel::Float);
    /// How shaders see raw and structured buffers.
    pub const WORD: Self = Self::new(vk::Format::R32_UINT, 4, Channel::Unsigned);
    pub const DEPTH: Self = Self::new(vk::Format::D32_SFLOAT, 4, Channel::Depth);

    /// Four words of a kind.
    pub const fn four_of(channel: Channel) -> Self {
        match channel {
            Channel::Signed => Self::new(vk::Format::R32G32B32A32_SINT, 16, channel),
            Channel::Unsigned => Self::new(vk::Format::R32G32B32A32_UINT, 16, channel),
            Channel::Float | Channel::Depth => Self::FLOAT4,
        }
    }

    pub const fn new(vulkan: vk::Format, bytes: u32, channel: Channel) -> Self {
        Self { vulkan, bytes, channel }
    }
}

pub const FORMATS: &[(&str, Format)] = &[
    ("r32g32b32a32-float", Format::FLOAT4),
    ("r32g32b32a32-sint", Format::four_of(Channel::Signed)),
    ("r32g32b32a32-uint", Format::four_of(Channel::Unsigned)),
    ("r32g32b32-float", Format::new(vk::Format::R32G32B32_SFLOAT, 12, Channel::Float)),
    ("r32g32b32-sint", Format::new(vk::Format::R32G32B32_SINT, 12, Channel::Signed)),
    ("r32g32b32-uint", Format::new(vk::Format::R32G32B32_UINT, 12, Channel::Unsigned)),
    ("r32g32-float", Format::FLOAT2),
    ("r32g32-sint", Format::new(vk::Format::R32G32_SINT, 8, Channel::Signed)),
    ("r32g32-uint", Format::new(vk::Format::R32G32_UINT, 8, Channel::Unsigned)),
    ("r32-float", Format::new(vk::Format::R32_SFLOAT, 4, Channel::Float)),
    ("r32-sint", Format::new(vk::Format::R32_SINT, 4, Channel::Signed)),
    ("r32-uint", Format::WORD),
    ("r64-sint", Format::new(vk::Format::R64_SINT, 8, Channel::Signed)),
    ("r64-uint", Format::new(vk::Format::R64_UINT, 8, Channel::Unsigned)),
    ("r32-typeless", Format::WORD),
    ("unknown", Format::WORD),
    ("r32-float-shadow", Format::DEPTH),
    ("d32-float", Format::DEPTH),
    ("r16g16b16a16-float", Format::new(vk::Format::R16G16B16A16_SFLOAT, 8, Channel::Float)),
    ("r16g16b16a16-unorm", Format::new(vk::Format::R16G16B16A16_UNORM, 8, Channel::Float)),
    ("r16g16b16a16-sint", Format::new(vk::Format::R16G16B16A16_SINT, 8, Channel::Signed)),
    ("r16g16b16a16-uint", Format::new(vk::Format::R16G16B16A16_UINT, 8, Channel::Unsigned)),
    ("r16g16-float", Format::new(vk::Format::R16G16_SFLOAT, 4, Channel::Float)),
    ("r16g16-sint", Format::new(vk::Format::R16G16_SINT, 4, Channel::Signed)),
    ("r16g16-uint", Format::new(vk::Format::R16G16_UINT, 4, Channel::Unsigned)),
    ("r16-float", Format::new(vk::Format::R16_SFLOAT, 2, Channel::Float)),
    ("r16-sint", Format::new(vk::Format::R16_SINT, 2, Channel::Signed)),
    ("r16-uint", Format::new(vk::Format::R16_UINT, 2, Channel::Unsigned)),
    ("r8g8b8a8-unorm", Format::new(vk::Format::R8G8B8A8_UNORM, 4, Channel::Float)),
    ("r8g8b8a8-snorm", Format::new(vk::Format::R8G8B8A8_SNORM, 4, Channel::Float)),
    ("r8g8b8a8-sint", Format::new(vk::Format::R8G8B8A8_SINT, 4, Channel::Signed)),
    ("r8g8b8a8-uint", Format::new(vk::Format::R8G8B8A8_UINT, 4, Channel::Unsigned)),
];
