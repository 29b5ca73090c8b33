//! The values that pass between stages: the rows of the input, output and patch-constant signatures.

use hlslc_base::define_id;
use hlslc_base::source::{Location, Ordinal};

define_id! {
    /// An index into one of the three lists that [`Signature`] names.
    pub struct VaryingId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signature {
    Input,
    Output,
    PatchConstant,
}

impl Signature {
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::PatchConstant];
}

/// One signature row: up to four components under one semantic. A matrix or an array is several rows with consecutive
/// ids and semantic indexes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Varying {
    /// As the source spells it, without the trailing number.
    pub semantic: String,
    pub semantic_index: u32,
    /// False for the first row of a semantic that the source writes without a number.
    pub spells_index: bool,
    /// What the row means to the pipeline. `SV_Position` going into a vertex shader, say, means nothing.
    pub system_value: SystemValue,
    pub component_type: ComponentType,
    /// 1 to 4.
    pub components: u8,
    pub precision: Precision,
    /// Set on outputs too, as rows that interpolate differently share no register.
    pub interpolation: Interpolation,
    /// The geometry shader stream that an output goes to.
    pub stream: u8,
    /// The array or matrix that the row is part of. Its rows have the same lanes of consecutive registers.
    pub array: Option<VaryingArray>,
    /// It is the first row of an array or a struct, which fxc gives a new register.
    pub starts_register: bool,
    /// An earlier row has its semantic from the same place in the source, as the members of one struct do.
    pub continues_semantic: bool,
    pub location: Location,
    /// Of its semantic.
    pub ordinal: Ordinal,
    /// A special register follows from the semantic, and only bytecode states a number.
    pub stated_register: VaryingRegister,
    /// From a `[[vk::location]]`.
    pub stated_location: Option<u32>,
    /// A bit for each component that counts as used whatever the code does.
    pub always_used: u8,
}

impl Varying {
    /// A row of full precision that has no system value.
    pub fn new(
        semantic: impl Into<String>,
        semantic_index: u32,
        component_type: ComponentType,
        components: u8,
    ) -> Self {
        Self {
            semantic: semantic.into(),
            semantic_index,
            spells_index: true,
            stated_location: None,
            system_value: SystemValue::None,
            component_type,
            components,
            precision: Precision::Full,
            interpolation: match component_type {
                ComponentType::Float => Interpolation::Linear,
                ComponentType::Int | ComponentType::Uint => Interpolation::Constant,
            },
            stream: 0,
            array: None,
            starts_register: false,
            continues_semantic: false,
            location: Location::NONE,
            ordinal: Ordinal::NONE,
            stated_register: VaryingRegister::Unassigned,
            always_used: 0,
        }
    }

    pub fn is_special(&self) -> bool {
        self.stated_register == VaryingRegister::Special
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VaryingArray {
    pub first: VaryingId,
    pub rows: u32,
    /// The rows of each element: more than one for matrices.
    pub vectors: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VaryingRegister {
    Unassigned,
    /// `v#` or `o#`, from `lane` on.
    Numbered {
        index: u32,
        lane: u8,
    },
    /// A register of the system value's own, outside the numbered ones and not part of any vertex.
    Special,
}

/// The `SV_` semantics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SystemValue {
    None,
    Position,
    ClipDistance,
    CullDistance,
    RenderTargetArrayIndex,
    ViewportArrayIndex,
    VertexId,
    InstanceId,
    PrimitiveId,
    IsFrontFace,
    SampleIndex,
    GsInstanceId,
    OutputControlPointId,
    DomainLocation,
    /// With the domain and the semantic index, this says which edge.
    TessFactor,
    InsideTessFactor,
    Target,
    Depth,
    DepthGreaterEqual,
    DepthLessEqual,
    Coverage,
    InnerCoverage,
    StencilRef,
    DispatchThreadId,
    GroupId,
    GroupThreadId,
    GroupIndex,
}

/// `bool` travels as `Uint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComponentType {
    Uint,
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Precision {
    #[default]
    Full,
    Min16Float,
    Min10Float,
    /// `min12int` too.
    Min16Int,
    Min16Uint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    Constant,
    Linear,
    Centroid,
    Sample,
    NoPerspective,
    NoPerspectiveCentroid,
    NoPerspectiveSample,
}

impl Interpolation {
    pub const fn without_perspective(self) -> Self {
        match self {
            Self::Linear => Self::NoPerspective,
            Self::Centroid => Self::NoPerspectiveCentroid,
            Self::Sample => Self::NoPerspectiveSample,
            other => other,
        }
    }
}
