//! The declarations that come before a program's instructions.

use hlslc_interface::{
    Domain, InputPrimitive, Interpolation, OutputTopology, Partitioning, TessellatorOutput, numbered,
};

use super::{Opcode, Operand, ResourceForm, ResourceShape};
use crate::bits::named_flags;
use crate::dxbc::Features;

/// - A `Message` stands among the instructions, where it takes effect.
/// - `CustomData` holds comments and debug information, by the number of their class.
/// - Only a pixel shader's numbered inputs have an `interpolation`.
/// - An `IndexRange` lets `count` inputs or outputs, from `first` on, be indexed at run time.
#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    GlobalFlags(GlobalFlags),
    ImmediateConstantBuffer(Vec<[u32; 4]>),
    Message(Message),
    CustomData { class: u32, words: Vec<u32> },
    ConstantBuffer { range: RegisterRange, registers: u32, is_dynamic: bool },
    Sampler { range: RegisterRange, mode: SamplerMode },
    Resource { range: RegisterRange, form: ResourceForm, samples: u32 },
    View { range: RegisterRange, form: ResourceForm, flags: ViewFlags },
    Input { register: Operand, name: Option<SystemName>, interpolation: Option<Interpolation> },
    Output { register: Operand, name: Option<SystemName> },
    IndexRange { first: Operand, count: u32 },
    Temps(u32),
    IndexableTemp { register: u32, length: u32, lanes: u32 },
    SharedRaw { register: u32, bytes: u32 },
    SharedStructured { register: u32, stride: u32, count: u32 },
    ThreadGroup([u32; 3]),
    InputPrimitive(InputPrimitive),
    Stream(u32),
    OutputTopology(OutputTopology),
    MaxOutputVertices(u32),
    GsInstances(u32),
    InputControlPoints(u32),
    OutputControlPoints(u32),
    Domain(Domain),
    Partitioning(Partitioning),
    TessellatorOutput(TessellatorOutput),
    MaxTessFactor(f32),
    ForkInstances(u32),
    JoinInstances(u32),
    FunctionBody(u32),
    FunctionTable { table: u32, bodies: Vec<u32> },
    Interface { interface: u32, length: u32, call_sites: u32, tables: Vec<u32>, is_dynamic: bool },
}

impl Declaration {
    pub fn opcode(&self) -> Opcode {
        match self {
            Self::ImmediateConstantBuffer(_) | Self::Message(_) | Self::CustomData { .. } => Opcode::CustomData,
            Self::Resource { form, .. } => match form.shape {
                ResourceShape::RawBuffer => Opcode::DeclareRawResource,
                ResourceShape::StructuredBuffer => Opcode::DeclareStructuredResource,
                _ => Opcode::DeclareResource,
            },
            Self::View { form, .. } => match form.shape {
                ResourceShape::RawBuffer => Opcode::DeclareRawView,
                ResourceShape::StructuredBuffer => Opcode::DeclareStructuredView,
                _ => Opcode::DeclareTypedView,
            },
            Self::Input { name, interpolation, .. } => match (interpolation, name.map(SystemName::is_generated)) {
                (None, None) => Opcode::DeclareInput,
                (None, Some(true)) => Opcode::DeclareInputGenerated,
                (None, Some(false)) => Opcode::DeclareInputInterpreted,
                (Some(_), None) => Opcode::DeclarePixelInput,
                (Some(_), Some(true)) => Opcode::DeclarePixelInputGenerated,
                (Some(_), Some(false)) => Opcode::DeclarePixelInputInterpreted,
            },
            Self::Output { name, .. } => match name.map(SystemName::is_generated) {
                None => Opcode::DeclareOutput,
                Some(true) => Opcode::DeclareOutputGenerated,
                Some(false) => Opcode::DeclareOutputInterpreted,
            },
            Self::GlobalFlags(_) => Opcode::DeclareGlobalFlags,
            Self::Temps(_) => Opcode::DeclareTemps,
            Self::ThreadGroup(_) => Opcode::DeclareThreadGroup,
            Self::InputPrimitive(_) => Opcode::DeclareInputPrimitive,
            Self::Stream(_) => Opcode::DeclareStream,
            Self::OutputTopology(_) => Opcode::DeclareOutputTopology,
            Self::MaxOutputVertices(_) => Opcode::DeclareMaxOutputVertices,
            Self::GsInstances(_) => Opcode::DeclareGsInstances,
            Self::InputControlPoints(_) => Opcode::DeclareInputControlPoints,
            Self::OutputControlPoints(_) => Opcode::DeclareOutputControlPoints,
            Self::Domain(_) => Opcode::DeclareDomain,
            Self::Partitioning(_) => Opcode::DeclarePartitioning,
            Self::TessellatorOutput(_) => Opcode::DeclareTessellatorOutput,
            Self::MaxTessFactor(_) => Opcode::DeclareMaxTessFactor,
            Self::ForkInstances(_) => Opcode::DeclareForkInstances,
            Self::JoinInstances(_) => Opcode::DeclareJoinInstances,
            Self::FunctionBody(_) => Opcode::DeclareFunctionBody,
            Self::ConstantBuffer { .. } => Opcode::DeclareConstantBuffer,
            Self::Sampler { .. } => Opcode::DeclareSampler,
            Self::IndexRange { .. } => Opcode::DeclareIndexRange,
            Self::IndexableTemp { .. } => Opcode::DeclareIndexableTemp,
            Self::SharedRaw { .. } => Opcode::DeclareSharedRaw,
            Self::SharedStructured { .. } => Opcode::DeclareSharedStructured,
            Self::FunctionTable { .. } => Opcode::DeclareFunctionTable,
            Self::Interface { .. } => Opcode::DeclareInterface,
        }
    }
}

/// What `printf` or `errorf` tells a debugger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub is_error: bool,
    pub format: Vec<u8>,
    pub operands: Vec<Operand>,
}

/// The registers that one declaration binds. Before shader model 5.1 that is only `first`, which is the `id` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterRange {
    pub id: u32,
    pub first: u32,
    /// [`Self::UNBOUNDED`] if there is no last one.
    pub last: u32,
    pub space: u32,
}

impl RegisterRange {
    pub const UNBOUNDED: u32 = u32::MAX;

    pub const fn single(register: u32) -> Self {
        Self { id: register, first: register, last: register, space: 0 }
    }
}

named_flags! {
    pub struct GlobalFlags: u32 {
        REFACTORING_ALLOWED = 0x1 "refactoringAllowed",
        DOUBLES = 0x2 "enableDoublePrecisionFloatOps",
        EARLY_DEPTH_STENCIL = 0x4 "forceEarlyDepthStencil",
        RAW_AND_STRUCTURED_BUFFERS = 0x8 "enableRawAndStructuredBuffers",
        SKIP_OPTIMIZATION = 0x10 "skipOptimization",
        MINIMUM_PRECISION = 0x20 "enableMinimumPrecision",
        DOUBLE_EXTENSIONS = 0x40 "enable11_1DoubleExtensions",
        SHADER_EXTENSIONS = 0x80 "enable11_1ShaderExtensions",
        ALL_RESOURCES_BOUND = 0x100 "allResourcesBound",
    }

    pub struct ViewFlags: u32 {
        COHERENT = 0x1 "_glc",
        RASTERIZER_ORDERED = 0x2 "_rov",
        COUNTER = 0x80 "_opc",
    }
}

numbered! {
    pub enum SamplerMode: "sampler mode" {
        Default = 0 "mode_default",
        Comparison = 1 "mode_comparison",
        Mono = 2 "mode_mono",
    }

    /// A system value as a declaration names it.
    pub enum SystemName: "system value" {
        Position = 1 "position",
        ClipDistance = 2 "clip_distance",
        CullDistance = 3 "cull_distance",
        RenderTargetArrayIndex = 4 "rendertarget_array_index",
        ViewportArrayIndex = 5 "viewport_array_index",
        VertexId = 6 "vertex_id",
        PrimitiveId = 7 "primitive_id",
        InstanceId = 8 "instance_id",
        IsFrontFace = 9 "is_front_face",
        SampleIndex = 10 "sampleIndex",
        QuadEdgeU0 = 11 "finalQuadUeq0EdgeTessFactor",
        QuadEdgeV0 = 12 "finalQuadVeq0EdgeTessFactor",
        QuadEdgeU1 = 13 "finalQuadUeq1EdgeTessFactor",
        QuadEdgeV1 = 14 "finalQuadVeq1EdgeTessFactor",
        QuadInsideU = 15 "finalQuadUInsideTessFactor",
        QuadInsideV = 16 "finalQuadVInsideTessFactor",
        TriangleEdgeU = 17 "finalTriUeq0EdgeTessFactor",
        TriangleEdgeV = 18 "finalTriVeq0EdgeTessFactor",
        TriangleEdgeW = 19 "finalTriWeq0EdgeTessFactor",
        TriangleInside = 20 "finalTriInsideTessFactor",
        LineDetail = 21 "finalLineDetailTessFactor",
        LineDensity = 22 "finalLineDensityTessFactor",
    }
}

impl SystemName {
    /// Whether the pipeline makes the value (`_sgv`), as opposed to acting on it (`_siv`).
    pub const fn is_generated(self) -> bool {
        matches!(self, Self::VertexId | Self::PrimitiveId | Self::InstanceId | Self::IsFrontFace | Self::SampleIndex)
    }
}

/// The features that a program repeats in its global flags.
const GLOBAL_FLAGS: [(Features, GlobalFlags); 5] = [
    (Features::DOUBLES, GlobalFlags::DOUBLES),
    (Features::RAW_AND_STRUCTURED_BUFFERS, GlobalFlags::RAW_AND_STRUCTURED_BUFFERS),
    (Features::MINIMUM_PRECISION, GlobalFlags::MINIMUM_PRECISION),
    (Features::DOUBLE_EXTENSIONS, GlobalFlags::DOUBLE_EXTENSIONS),
    (Features::SHADER_EXTENSIONS, GlobalFlags::SHADER_EXTENSIONS),
];

impl From<Features> for GlobalFlags {
    fn from(features: Features) -> Self {
        GLOBAL_FLAGS.into_iter().filter(|&(feature, _)| features.contains(feature)).map(|(_, flag)| flag).collect()
    }
}
