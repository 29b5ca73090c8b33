//! The built-in types that are not numbers: textures, buffers, samplers, streams and the objects of effects. A new one
//! is a row of the table here.

use std::fmt;

use hlslc_interface::Dimension;

/// What the name of an object type means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectType {
    pub kind: ObjectKind,
    pub(crate) template: Template,
    pub dialect: Dialect,
}

/// What follows the name in angle brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Template {
    Bare,
    /// `<element>`, or nothing.
    Optional,
    Element,
    /// `<element>` or `<element, samples>`
    Sampled,
    /// `<number>`
    Number,
}

/// Which languages have a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    All,
    Legacy,
    /// Older sources use these words as names.
    Model5_1,
    /// fxc does not know these words, so they are free as names.
    Vulkan,
}

/// Of several rows with one kind, messages use the first.
pub(crate) const OBJECTS: &[(&str, ObjectKind, Template, Dialect)] = {
    use Dialect::*;
    use Dimension::*;
    use EffectObject::*;
    use ObjectKind::*;
    use Permission::*;
    use Template::*;
    &[
        ("Buffer", Texture(Buffer, Read), Optional, All),
        ("Texture1D", Texture(Texture1D, Read), Optional, All),
        ("Texture1DArray", Texture(Texture1DArray, Read), Optional, All),
        ("Texture2D", Texture(Texture2D, Read), Optional, All),
        ("Texture2DArray", Texture(Texture2DArray, Read), Optional, All),
        ("Texture3D", Texture(Texture3D, Read), Optional, All),
        ("TextureCube", Texture(TextureCube, Read), Optional, All),
        ("TextureCubeArray", Texture(TextureCubeArray, Read), Optional, All),
        ("Texture2DMS", Texture(Texture2DMs, Read), Sampled, All),
        ("Texture2DMSArray", Texture(Texture2DMsArray, Read), Sampled, All),
        ("SubpassInput", Texture(Texture2D, Read), Optional, Vulkan),
        ("SubpassInputMS", Texture(Texture2DMs, Read), Optional, Vulkan),
        ("StructuredBuffer", StructuredBuffer(Read), Element, All),
        ("ByteAddressBuffer", ByteAddressBuffer(Read), Bare, All),
        ("RWBuffer", Texture(Buffer, ReadWrite), Element, All),
        ("RWTexture1D", Texture(Texture1D, ReadWrite), Element, All),
        ("RWTexture1DArray", Texture(Texture1DArray, ReadWrite), Element, All),
        ("RWTexture2D", Texture(Texture2D, ReadWrite), Element, All),
        ("RWTexture2DArray", Texture(Texture2DArray, ReadWrite), Element, All),
        ("RWTexture3D", Texture(Texture3D, ReadWrite), Element, All),
        ("RWStructuredBuffer", StructuredBuffer(ReadWrite), Element, All),
        ("RWByteAddressBuffer", ByteAddressBuffer(ReadWrite), Bare, All),
        ("RasterizerOrderedBuffer", Texture(Buffer, RasterizerOrdered), Element, All),
        ("RasterizerOrderedTexture1D", Texture(Texture1D, RasterizerOrdered), Element, All),
        ("RasterizerOrderedTexture1DArray", Texture(Texture1DArray, RasterizerOrdered), Element, All),
        ("RasterizerOrderedTexture2D", Texture(Texture2D, RasterizerOrdered), Element, All),
        ("RasterizerOrderedTexture2DArray", Texture(Texture2DArray, RasterizerOrdered), Element, All),
        ("RasterizerOrderedTexture3D", Texture(Texture3D, RasterizerOrdered), Element, All),
        ("RasterizerOrderedStructuredBuffer", StructuredBuffer(RasterizerOrdered), Element, All),
        ("RasterizerOrderedByteAddressBuffer", ByteAddressBuffer(RasterizerOrdered), Bare, All),
        ("AppendStructuredBuffer", AppendBuffer, Element, All),
        ("ConsumeStructuredBuffer", ConsumeBuffer, Element, All),
        ("ConstantBuffer", ConstantBuffer, Element, Model5_1),
        ("TextureBuffer", TextureBuffer, Element, Model5_1),
        ("PointStream", Stream(StreamKind::Point), Element, All),
        ("LineStream", Stream(StreamKind::Line), Element, All),
        ("TriangleStream", Stream(StreamKind::Triangle), Element, All),
        ("SamplerState", Sampler(Dimension::None), Bare, All),
        ("SamplerComparisonState", ComparisonSampler, Bare, All),
        ("sampler", Sampler(Dimension::None), Bare, All),
        ("sampler1D", Sampler(Texture1D), Bare, Legacy),
        ("sampler2D", Sampler(Texture2D), Bare, Legacy),
        ("sampler3D", Sampler(Texture3D), Bare, Legacy),
        ("samplerCUBE", Sampler(TextureCube), Bare, Legacy),
        ("texture", UntypedTexture, Bare, All),
        ("texture1D", Texture(Texture1D, Read), Optional, All),
        ("texture2D", Texture(Texture2D, Read), Optional, All),
        ("texture3D", Texture(Texture3D, Read), Optional, All),
        ("textureCUBE", Texture(TextureCube, Read), Optional, All),
        ("string", String, Bare, All),
        ("String", String, Bare, All),
        ("BlendState", Effect(BlendState), Bare, All),
        ("DepthStencilState", Effect(DepthStencilState), Bare, All),
        ("RasterizerState", Effect(RasterizerState), Bare, All),
        ("DepthStencilView", Effect(DepthStencilView), Bare, All),
        ("RenderTargetView", Effect(RenderTargetView), Bare, All),
        ("VertexShader", Effect(VertexShader), Bare, All),
        ("HullShader", Effect(HullShader), Bare, All),
        ("DomainShader", Effect(DomainShader), Bare, All),
        ("GeometryShader", Effect(GeometryShader), Bare, All),
        ("PixelShader", Effect(PixelShader), Bare, All),
        ("ComputeShader", Effect(ComputeShader), Bare, All),
        ("stateblock", Effect(StateBlock), Bare, All),
        ("vertexshader", Effect(VertexShader), Bare, All),
        ("pixelshader", Effect(PixelShader), Bare, All),
        ("vertexfragment", Effect(VertexFragment), Bare, All),
        ("pixelfragment", Effect(PixelFragment), Bare, All),
    ]
};

/// Those whose names mean nothing to fxc, and so are not among the first words.
pub(crate) const OBJECTS_OF_DXC: &[(&str, ObjectKind, Template, Dialect)] = {
    use ObjectKind::Texture;
    use Permission::ReadWrite;
    &[
        ("RaytracingAccelerationStructure", ObjectKind::AccelerationStructure, Template::Bare, Dialect::All),
        ("RWTexture2DMS", Texture(Dimension::Texture2DMs, ReadWrite), Template::Sampled, Dialect::All),
        ("RWTexture2DMSArray", Texture(Dimension::Texture2DMsArray, ReadWrite), Template::Sampled, Dialect::All),
    ]
};

/// The parser takes their names for those of any template, so that a namespace may have its own.
const OBJECTS_OF_NUMBERS: &[(&str, ObjectKind, Template, Dialect)] = &[
    ("RayQuery", ObjectKind::RayQuery, Template::Number, Dialect::All),
    ("FeedbackTexture2D", ObjectKind::Feedback(Dimension::Texture2D), Template::Number, Dialect::All),
    ("FeedbackTexture2DArray", ObjectKind::Feedback(Dimension::Texture2DArray), Template::Number, Dialect::All),
];

fn rows() -> impl Iterator<Item = &'static (&'static str, ObjectKind, Template, Dialect)> {
    OBJECTS.iter().chain(OBJECTS_OF_DXC).chain(OBJECTS_OF_NUMBERS)
}

impl ObjectType {
    /// Those whose argument is a number, with their names.
    pub fn of_numbers() -> impl Iterator<Item = (&'static str, Self)> {
        OBJECTS_OF_NUMBERS.iter().map(|&(name, kind, template, dialect)| (name, Self { kind, template, dialect }))
    }

    /// Whether its name alone is a template, and no type.
    pub fn needs_element(self) -> bool {
        matches!(self.template, Template::Element | Template::Sampled)
    }
}

impl fmt::Display for ObjectType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(rows().find(|row| (row.1, row.3) == (self.kind, self.dialect)).map_or("", |row| row.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    /// `sampler` and `SamplerState` have [`Dimension::None`], `sampler2D` and its like have one.
    Sampler(Dimension),
    ComparisonSampler,
    /// Textures and typed buffers.
    Texture(Dimension, Permission),
    StructuredBuffer(Permission),
    ByteAddressBuffer(Permission),
    AppendBuffer,
    ConsumeBuffer,
    ConstantBuffer,
    TextureBuffer,
    Stream(StreamKind),
    AccelerationStructure,
    RayQuery,
    /// A map of sampler feedback.
    Feedback(Dimension),
    /// `texture`, without a dimension or methods.
    UntypedTexture,
    /// An element of a heap, before it is converted to the type of its resource.
    Descriptor,
    String,
    Effect(EffectObject),
}

impl ObjectKind {
    pub fn spelling(self) -> String {
        match self {
            Self::Effect(object) => format!("{object:?}"),
            Self::Descriptor => "descriptor".to_owned(),
            _ => rows().find(|row| row.1 == self).map_or("", |row| row.0).to_owned(),
        }
    }

    /// The first name that it has.
    pub fn as_written(self) -> Option<ObjectType> {
        let &(_, kind, template, dialect) = rows().find(|row| row.1 == self)?;
        Some(ObjectType { kind, template, dialect })
    }

    pub const fn takes_number(self) -> bool {
        matches!(self, Self::RayQuery | Self::Feedback(_))
    }

    /// That of a texture or a typed buffer.
    pub const fn dimension(self) -> Dimension {
        if let Self::Texture(dimension, _) = self { dimension } else { Dimension::None }
    }

    /// The letter of the registers that bind it, in lower case.
    pub const fn register_letter(self) -> Option<u8> {
        match self {
            Self::Sampler(_) | Self::ComparisonSampler => Some(b's'),
            Self::Texture(_, permission) | Self::StructuredBuffer(permission) | Self::ByteAddressBuffer(permission) => {
                Some(if permission.is_writable() { b'u' } else { b't' })
            }
            Self::AppendBuffer | Self::ConsumeBuffer | Self::Feedback(_) => Some(b'u'),
            Self::ConstantBuffer => Some(b'b'),
            Self::TextureBuffer | Self::UntypedTexture | Self::AccelerationStructure => Some(b't'),
            Self::Descriptor | Self::RayQuery | Self::Stream(_) | Self::String | Self::Effect(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Permission {
    Read,
    ReadWrite,
    RasterizerOrdered,
}

impl Permission {
    pub const fn is_writable(self) -> bool {
        !matches!(self, Self::Read)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamKind {
    Point,
    Line,
    Triangle,
}

/// The objects that only the effect runtime uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectObject {
    VertexShader,
    HullShader,
    DomainShader,
    GeometryShader,
    PixelShader,
    ComputeShader,
    VertexFragment,
    PixelFragment,
    BlendState,
    DepthStencilState,
    RasterizerState,
    RenderTargetView,
    DepthStencilView,
    /// The type of `sampler_state { ... }` too.
    StateBlock,
    /// The type of `compile ...` and its like.
    CompiledShader,
    /// The type of `NULL`.
    Null,
}

/// `InputPatch<T, N>` and `OutputPatch<T, N>` are arrays in all but name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayRole {
    Plain,
    InputPatch,
    OutputPatch,
}
