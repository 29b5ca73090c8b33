//! The kinds of resources, types and system values, each with its name in HLSL.

macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $kind {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl $kind {
            /// Every one that this release knows.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// As HLSL spells it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

named! {
    /// What a [`Binding`](super::Binding) is. The two kinds of texture include `Buffer` and `RWBuffer`, and have a
    /// [`Dimension`]. A uniform is a variable in Direct3D 9's registers, and a counter is SPIR-V's buffer for one.
    BindingKind {
        ConstantBuffer "cbuffer", TextureBuffer "tbuffer", Uniform "uniform",
        Sampler "SamplerState", ComparisonSampler "SamplerComparisonState",
        Texture "Texture", RwTexture "RWTexture", SubpassInput "SubpassInput",
        ByteAddressBuffer "ByteAddressBuffer", RwByteAddressBuffer "RWByteAddressBuffer",
        StructuredBuffer "StructuredBuffer", RwStructuredBuffer "RWStructuredBuffer", Counter "counter",
        AppendStructuredBuffer "AppendStructuredBuffer", ConsumeStructuredBuffer "ConsumeStructuredBuffer",
        AccelerationStructure "RaytracingAccelerationStructure", FeedbackTexture "FeedbackTexture",
    }
}

named! {
    /// The shape of a texture.
    Dimension {
        Buffer "Buffer", Texture1D "Texture1D", Texture1DArray "Texture1DArray", Texture2D "Texture2D",
        Texture2DArray "Texture2DArray", Texture2DMs "Texture2DMS", Texture2DMsArray "Texture2DMSArray",
        Texture3D "Texture3D", TextureCube "TextureCube", TextureCubeArray "TextureCubeArray",
    }
}

named! {
    /// What a [`Type`](super::Type), or each element of it, is.
    TypeKind { Scalar "scalar", Vector "vector", Matrix "matrix", Struct "struct", Object "object", }
}

named! {
    /// What the components of a value are. `half` is stored as `float`.
    ScalarType {
        Bool "bool", Int "int", Uint "uint", Float "float", Double "double",
        Min16Float "min16float", Min10Float "min10float", Min16Int "min16int", Min12Int "min12int",
        Min16Uint "min16uint", Float16 "float16_t", Int16 "int16_t", Uint16 "uint16_t", Int64 "int64_t",
        Uint64 "uint64_t",
    }
}

named! {
    /// What the pipeline makes of a [`Varying`](super::Varying).
    SystemValue {
        Position "SV_Position", ClipDistance "SV_ClipDistance", CullDistance "SV_CullDistance",
        RenderTargetArrayIndex "SV_RenderTargetArrayIndex", ViewportArrayIndex "SV_ViewportArrayIndex",
        VertexId "SV_VertexID", InstanceId "SV_InstanceID", PrimitiveId "SV_PrimitiveID",
        IsFrontFace "SV_IsFrontFace", SampleIndex "SV_SampleIndex", GsInstanceId "SV_GSInstanceID",
        OutputControlPointId "SV_OutputControlPointID", DomainLocation "SV_DomainLocation",
        TessFactor "SV_TessFactor", InsideTessFactor "SV_InsideTessFactor", Target "SV_Target", Depth "SV_Depth",
        DepthGreaterEqual "SV_DepthGreaterEqual", DepthLessEqual "SV_DepthLessEqual", Coverage "SV_Coverage",
        InnerCoverage "SV_InnerCoverage", StencilRef "SV_StencilRef", DispatchThreadId "SV_DispatchThreadID",
        GroupId "SV_GroupID", GroupThreadId "SV_GroupThreadID", GroupIndex "SV_GroupIndex",
        Barycentrics "SV_Barycentrics", ViewId "SV_ViewID", ShadingRate "SV_ShadingRate",
        StartVertexLocation "SV_StartVertexLocation", StartInstanceLocation "SV_StartInstanceLocation",
    }
}

impl SystemValue {
    pub(super) fn named(semantic: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name().eq_ignore_ascii_case(semantic))
    }
}
