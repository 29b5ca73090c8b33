//! Types as they are written.

use hlslc_base::id::List;
use hlslc_base::source::Location;

use super::{DeclarationId, ExpressionId, Majority, Modifiers, Name, RecordId, ScalarType, Shape, TypeId};

/// A type with the modifiers written before it.
#[derive(Clone, Copy, Debug)]
pub struct TypeSpecifier {
    pub kind: TypeKind,
    pub modifiers: Modifiers,
    /// The `#pragma pack_matrix` in force here.
    pub pack_matrix: Option<Majority>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind {
    Void,
    /// `float`, `int3`, `unsigned int2`, `half4x4`, and bare `vector` and `matrix`.
    Numeric(ScalarType, Shape),
    /// `vector<element, size>`
    Vector {
        element: TypeId,
        size: ExpressionId,
    },
    /// `matrix<element, rows, columns>`
    Matrix {
        element: TypeId,
        rows: ExpressionId,
        columns: ExpressionId,
    },
    /// `SamplerState`, `Texture2D<element>`, `Texture2DMS<element, count>`, `InputPatch<element, count>`. The parser
    /// holds each to its [`ObjectType::arguments`].
    Object {
        object: ObjectType,
        element: Option<TypeId>,
        count: Option<ExpressionId>,
    },
    /// A typedef, struct, class or interface, also as `struct S`.
    Named(Name),
    /// `a::b::T`, with two names or more. `::T` starts with the empty name.
    Path(List<Name>),
    /// `T[2][3]`, outermost first. Only a cast's target: elsewhere dimensions follow the declared name.
    Array {
        element: TypeId,
        dimensions: List<Dimension>,
    },
    /// A definition in place.
    Record(RecordId),
}

/// One `[size]` of an array.
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    /// `None` for `[]`.
    pub size: Option<ExpressionId>,
    pub location: Location,
}

spelled_enum! {
    pub enum RecordKind {
        Struct = "struct",
        Class = "class",
        Interface = "interface",
    }
}

/// `struct Name : Base, Interface { members }`
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub kind: RecordKind,
    pub name: Option<Name>,
    pub bases: List<TypeId>,
    /// `Variables`, `Function` or `Typedef`.
    pub members: List<DeclarationId>,
    pub location: Location,
}

spelled_enum! {
    /// The built-in types that are not numbers. `texture2D` is `Texture2D`, `pixelshader` is `PixelShader`, and so on.
    pub enum ObjectType {
        String = "string",
        Texture = "texture",
        Texture1D = "Texture1D",
        Texture1DArray = "Texture1DArray",
        Texture2D = "Texture2D",
        Texture2DArray = "Texture2DArray",
        Texture2DMS = "Texture2DMS",
        Texture2DMSArray = "Texture2DMSArray",
        SubpassInput = "SubpassInput",
        SubpassInputMS = "SubpassInputMS",
        Texture3D = "Texture3D",
        TextureCube = "TextureCube",
        TextureCubeArray = "TextureCubeArray",
        Buffer = "Buffer",
        StructuredBuffer = "StructuredBuffer",
        ByteAddressBuffer = "ByteAddressBuffer",
        RWTexture1D = "RWTexture1D",
        RWTexture1DArray = "RWTexture1DArray",
        RWTexture2D = "RWTexture2D",
        RWTexture2DArray = "RWTexture2DArray",
        RWTexture3D = "RWTexture3D",
        RWBuffer = "RWBuffer",
        RWStructuredBuffer = "RWStructuredBuffer",
        RWByteAddressBuffer = "RWByteAddressBuffer",
        AppendStructuredBuffer = "AppendStructuredBuffer",
        ConsumeStructuredBuffer = "ConsumeStructuredBuffer",
        RasterizerOrderedTexture1D = "RasterizerOrderedTexture1D",
        RasterizerOrderedTexture1DArray = "RasterizerOrderedTexture1DArray",
        RasterizerOrderedTexture2D = "RasterizerOrderedTexture2D",
        RasterizerOrderedTexture2DArray = "RasterizerOrderedTexture2DArray",
        RasterizerOrderedTexture3D = "RasterizerOrderedTexture3D",
        RasterizerOrderedBuffer = "RasterizerOrderedBuffer",
        RasterizerOrderedStructuredBuffer = "RasterizerOrderedStructuredBuffer",
        RasterizerOrderedByteAddressBuffer = "RasterizerOrderedByteAddressBuffer",
        ConstantBuffer = "ConstantBuffer",
        TextureBuffer = "TextureBuffer",
        InputPatch = "InputPatch",
        OutputPatch = "OutputPatch",
        PointStream = "PointStream",
        LineStream = "LineStream",
        TriangleStream = "TriangleStream",
        Sampler = "sampler",
        Sampler1D = "sampler1D",
        Sampler2D = "sampler2D",
        Sampler3D = "sampler3D",
        SamplerCube = "samplerCUBE",
        SamplerState = "SamplerState",
        SamplerComparisonState = "SamplerComparisonState",
        BlendState = "BlendState",
        DepthStencilState = "DepthStencilState",
        RasterizerState = "RasterizerState",
        DepthStencilView = "DepthStencilView",
        RenderTargetView = "RenderTargetView",
        StateBlock = "stateblock",
        VertexShader = "VertexShader",
        HullShader = "HullShader",
        DomainShader = "DomainShader",
        GeometryShader = "GeometryShader",
        PixelShader = "PixelShader",
        ComputeShader = "ComputeShader",
        VertexFragment = "vertexfragment",
        PixelFragment = "pixelfragment",
    }
}

impl ObjectType {
    /// How many arguments may stand in angle brackets: an element type, then a count.
    pub fn arguments(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Texture1D | Self::Texture1DArray | Self::Texture2D | Self::Texture2DArray | Self::Texture3D => 0..=1,
            Self::TextureCube | Self::TextureCubeArray | Self::Buffer => 0..=1,
            Self::SubpassInput | Self::SubpassInputMS => 0..=1,
            Self::Texture2DMS | Self::Texture2DMSArray => 1..=2,
            Self::InputPatch | Self::OutputPatch => 2..=2,
            Self::RWTexture1D | Self::RWTexture1DArray | Self::RWTexture2D | Self::RWTexture2DArray => 1..=1,
            Self::RWTexture3D | Self::RWBuffer | Self::StructuredBuffer | Self::RWStructuredBuffer => 1..=1,
            Self::AppendStructuredBuffer | Self::ConsumeStructuredBuffer => 1..=1,
            Self::RasterizerOrderedTexture1D | Self::RasterizerOrderedTexture1DArray => 1..=1,
            Self::RasterizerOrderedTexture2D | Self::RasterizerOrderedTexture2DArray => 1..=1,
            Self::RasterizerOrderedTexture3D | Self::RasterizerOrderedBuffer => 1..=1,
            Self::RasterizerOrderedStructuredBuffer | Self::ConstantBuffer | Self::TextureBuffer => 1..=1,
            Self::PointStream | Self::LineStream | Self::TriangleStream => 1..=1,
            _ => 0..=0,
        }
    }
}
