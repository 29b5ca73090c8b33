//! Buffers, textures, samplers and unordered-access views.

use bitflags::bitflags;
use hlslc_base::define_id;
use hlslc_base::source::{Location, Ordinal};
use smallvec::SmallVec;

use crate::{BufferId, numbered};

define_id! {
    pub struct ResourceId;
}

/// One bindable declaration, or an array of them. Each object inside a struct is its own resource, named by its path.
/// A legacy `sampler2D` is a texture and a sampler of one name. On Direct3D 9 each uniform is a constant buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resource {
    pub name: String,
    pub kind: ResourceKind,
    /// [`Dimension::Buffer`] for raw and structured buffers; [`Dimension::None`] for the other untyped kinds.
    pub dimension: Dimension,
    /// What a texture or typed view holds.
    pub return_type: ReturnType,
    /// The 32-bit components of a texel, 1 to 4, or 0 where there is none.
    pub components: u8,
    /// The declared sample count of a multisampled texture, or 0.
    pub samples: u32,
    /// The size in bytes of a structured buffer's element or of a Direct3D 9 uniform, or 0.
    pub stride: u32,
    /// The 16-byte registers that bytecode declares a constant buffer to have, or 0.
    pub stated_registers: u32,
    /// The layout of a constant, texture or structured buffer. It may be left out of one that is never used.
    pub buffer: Option<BufferId>,
    pub extent: Extent,
    /// It is this heap, as an unbounded array of one type.
    pub heap: Option<Heap>,
    pub flags: ResourceFlags,
    /// The first register, where the source names one.
    pub requested_register: Option<u32>,
    pub requested_static_registers: StaticRegisters,
    pub space: u32,
    /// For an object inside a struct, the first resource of the same variable. They get consecutive registers.
    pub group: Option<ResourceId>,
    pub location: Location,
    /// Of its variable or buffer.
    pub ordinal: Ordinal,
}

/// The first registers of a Direct3D 9 uniform for flow control, where the source names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StaticRegisters {
    /// `i#`
    pub count: Option<u32>,
    /// `b#`
    pub condition: Option<u32>,
}

impl Resource {
    /// A single resource with no texel type, layout or register.
    pub fn new(name: impl Into<String>, kind: ResourceKind, location: Location) -> Self {
        let dimension = if kind.is_untyped() { Dimension::Buffer } else { Dimension::None };
        Self { name: name.into(), kind, dimension, location, ..Self::default() }
    }

    /// Its type in HLSL, without a template argument: `Texture2D`, `RWStructuredBuffer`, `cbuffer`.
    pub fn type_name(&self) -> String {
        let typed = match self.dimension {
            Dimension::None => "Texture",
            Dimension::Buffer => "Buffer",
            Dimension::Texture1D => "Texture1D",
            Dimension::Texture1DArray => "Texture1DArray",
            Dimension::Texture2D => "Texture2D",
            Dimension::Texture2DArray => "Texture2DArray",
            Dimension::Texture2DMs => "Texture2DMS",
            Dimension::Texture2DMsArray => "Texture2DMSArray",
            Dimension::Texture3D => "Texture3D",
            Dimension::TextureCube => "TextureCube",
            Dimension::TextureCubeArray => "TextureCubeArray",
        };
        let name = match self.kind {
            ResourceKind::ConstantBuffer => "cbuffer",
            ResourceKind::TextureBuffer => "tbuffer",
            ResourceKind::Sampler if self.flags.contains(ResourceFlags::COMPARISON) => "SamplerComparisonState",
            ResourceKind::Sampler => "SamplerState",
            ResourceKind::Texture => typed,
            ResourceKind::RawBuffer => "ByteAddressBuffer",
            ResourceKind::StructuredBuffer => "StructuredBuffer",
            ResourceKind::TypedView => &format!("RW{typed}"),
            ResourceKind::FeedbackView => &format!("Feedback{typed}"),
            ResourceKind::RawView => "RWByteAddressBuffer",
            ResourceKind::StructuredView => "RWStructuredBuffer",
            ResourceKind::AppendView => "AppendStructuredBuffer",
            ResourceKind::ConsumeView => "ConsumeStructuredBuffer",
            ResourceKind::AccelerationStructure => "RaytracingAccelerationStructure",
        };
        name.into()
    }

    /// Whether it is `$Globals` or `$Params`.
    pub fn is_implicit(&self) -> bool {
        self.kind == ResourceKind::ConstantBuffer
            && !self.flags.contains(ResourceFlags::TEMPLATE)
            && self.name.starts_with('$')
    }
}

/// The descriptors that a shader indexes without declaring them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heap {
    Resources,
    Samplers,
}

impl Heap {
    pub const ALL: [Self; 2] = [Self::Resources, Self::Samplers];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Resources => "ResourceDescriptorHeap",
            Self::Samplers => "SamplerDescriptorHeap",
        }
    }
}

/// How many bindings a [`Resource`] spans.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Single,
    /// The length of each dimension, outermost first. Elements are numbered with the last dimension running fastest.
    Array(SmallVec<[u32; 2]>),
    Unbounded,
}

impl Extent {
    /// The length of each dimension, outermost first. That of an unbounded array is 0.
    pub fn lengths(&self) -> &[u32] {
        match self {
            Self::Single => &[],
            Self::Array(lengths) => lengths,
            Self::Unbounded => &[0],
        }
    }

    /// The number of elements, or `None` if it is unbounded.
    pub fn count(&self) -> Option<u32> {
        match self {
            Self::Single => Some(1),
            Self::Array(lengths) => Some(lengths.iter().fold(1, |count, &length| length.saturating_mul(count))),
            Self::Unbounded => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    #[default]
    ConstantBuffer,
    TextureBuffer,
    Sampler,
    /// A read-only typed texture or `Buffer`.
    Texture,
    RawBuffer,
    StructuredBuffer,
    /// A writable typed texture or buffer.
    TypedView,
    RawView,
    StructuredView,
    AppendView,
    ConsumeView,
    AccelerationStructure,
    /// A map of sampler feedback. Its `samples` say which kind of map.
    FeedbackView,
}

impl ResourceKind {
    pub const fn class(self) -> RegisterClass {
        match self {
            Self::ConstantBuffer => RegisterClass::ConstantBuffer,
            Self::Sampler => RegisterClass::Sampler,
            Self::TextureBuffer
            | Self::Texture
            | Self::RawBuffer
            | Self::StructuredBuffer
            | Self::AccelerationStructure => RegisterClass::Texture,
            _ => RegisterClass::View,
        }
    }

    /// Whether it is raw or structured.
    pub const fn is_untyped(self) -> bool {
        self.is_raw() || self.is_structured()
    }

    pub const fn is_raw(self) -> bool {
        matches!(self, Self::RawBuffer | Self::RawView)
    }

    pub const fn is_structured(self) -> bool {
        matches!(self, Self::StructuredBuffer | Self::StructuredView | Self::AppendView | Self::ConsumeView)
    }
}

/// The register files, in the order that reflection lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegisterClass {
    Sampler,
    Texture,
    /// Unordered-access views.
    View,
    ConstantBuffer,
}

impl RegisterClass {
    pub const ALL: [Self; 4] = [Self::Sampler, Self::Texture, Self::View, Self::ConstantBuffer];

    /// The letter in `register(t0)`.
    pub const fn letter(self) -> char {
        match self {
            Self::Sampler => 's',
            Self::Texture => 't',
            Self::View => 'u',
            Self::ConstantBuffer => 'b',
        }
    }
}

numbered! {
    #[derive(Default)]
    pub enum Dimension: "resource dimension" {
        #[default] None = 0 "NA",
        Buffer = 1 "buf",
        Texture1D = 2 "1d",
        Texture1DArray = 3 "1darray",
        Texture2D = 4 "2d",
        Texture2DArray = 5 "2darray",
        Texture2DMs = 6 "2dMS",
        Texture2DMsArray = 7 "2darrayMS",
        Texture3D = 8 "3d",
        TextureCube = 9 "cube",
        TextureCubeArray = 10 "cubearray",
    }

    #[derive(Default)]
    pub enum ReturnType: "return type" {
        #[default] None = 0 "NA",
        Unorm = 1 "unorm",
        Snorm = 2 "snorm",
        Int = 3 "sint",
        Uint = 4 "uint",
        Float = 5 "float",
        Mixed = 6 "mixed",
        Double = 7 "double",
    }
}

impl Dimension {
    /// The coordinates that pick a point within one array layer.
    pub const fn axes(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Buffer | Self::Texture1D | Self::Texture1DArray => 1,
            Self::Texture2D | Self::Texture2DArray | Self::Texture2DMs | Self::Texture2DMsArray => 2,
            Self::Texture3D | Self::TextureCube | Self::TextureCubeArray => 3,
        }
    }

    /// The axes, and the layer of an array.
    pub const fn coordinates(self) -> u8 {
        self.axes() + self.is_array() as u8
    }

    /// The sizes that a query gives: those of one layer or face, and the number of layers.
    pub const fn sizes(self) -> u8 {
        self.coordinates() - self.is_cube() as u8
    }

    pub const fn is_array(self) -> bool {
        matches!(self, Self::Texture1DArray | Self::Texture2DArray | Self::Texture2DMsArray | Self::TextureCubeArray)
    }

    pub const fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    pub const fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMs | Self::Texture2DMsArray)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ResourceFlags: u16 {
        /// A comparison sampler.
        const COMPARISON = 1;
        /// A `globallycoherent` view.
        const COHERENT = 1 << 1;
        const RASTERIZER_ORDERED = 1 << 2;
        /// The texture that a legacy sampler stands for. These come in order of first use.
        const LEGACY = 1 << 3;
        /// The variable names a register of another class, but none of this one.
        const NAMES_OTHER_CLASS = 1 << 4;
        /// It is an error to use the resource unless it names a register of its class.
        const MUST_BE_PLACED = 1 << 5;
        /// A `ConstantBuffer<T>` or a `TextureBuffer<T>`.
        const TEMPLATE = 1 << 6;
        /// Its texels are declared `half`, or have 16 bits.
        const HALF = 1 << 7;
        /// Its texels are declared `min16float` or the like.
        const MINIMUM_PRECISION = 1 << 8;
        /// A constant or texture buffer with no numbers in it.
        const EMPTY = 1 << 9;
        /// A view of the template shader, which is bound even if the code does not use it.
        const KEPT = 1 << 10;
        /// Its texels are integers of 64 bits, each of which counts as two components.
        const WIDE = 1 << 11;
        /// A rasterizer-ordered view that the source reaches, even if only in code that has no effect.
        const ORDERS_PIXELS = 1 << 12;
        /// An input attachment, with an index or none.
        const SUBPASS = 1 << 13;
        /// It is declared inside a `cbuffer` or a `tbuffer`.
        const IN_BUFFER = 1 << 14;
        /// Its `register` has a `space`.
        const NAMES_SPACE = 1 << 15;
    }
}
