//! The values that pass between stages: the rows of the input, output and patch-constant signatures.

use hlslc_base::define_id;
use hlslc_base::source::{Location, Ordinal};

use crate::{Encoding, numbered};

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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// Only DXIL tells `unorm` and `snorm` floats from others.
    pub encoding: Encoding,
    /// Set on outputs too, as rows that interpolate differently share no register.
    pub interpolation: Interpolation,
    /// A pixel shader reads it at the three vertices of its triangle.
    pub is_per_vertex: bool,
    /// The geometry shader stream that an output goes to.
    pub stream: u8,
    /// The array or matrix that the row is part of. Its rows have the same lanes of consecutive registers.
    pub array: Option<VaryingArray>,
    /// The first row of the same parameter or field, if that is an earlier one. In an array of structs, it is the field's
    /// first row in the first element.
    pub first_of_field: Option<VaryingId>,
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
    pub fn new(semantic: &str, semantic_index: u32, component_type: ComponentType, components: u8) -> Self {
        let interpolation =
            if component_type.is_interpolated() { Interpolation::Linear } else { Interpolation::Constant };
        let named = Self { semantic: semantic.into(), semantic_index, spells_index: true, ..Self::default() };
        Self { component_type, components, interpolation, ..named }
    }

    /// How many of Vulkan's locations it takes: each holds 16 bytes.
    pub fn locations(&self) -> u32 {
        use ComponentType::{Double, Int64, Uint64};
        1 + u32::from(self.components > 2 && matches!(self.component_type, Uint64 | Int64 | Double))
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum VaryingRegister {
    /// Packing is still to come.
    #[default]
    Unassigned,
    /// `v#` or `o#`, from `lane` on.
    Numbered { index: u32, lane: u8 },
    /// A register of the system value's own, outside the numbered ones and not part of any vertex.
    Special,
}

impl VaryingRegister {
    pub fn index(self) -> Option<u32> {
        if let Self::Numbered { index, .. } = self { Some(index) } else { None }
    }
}

/// The `SV_` semantics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SystemValue {
    #[default]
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
    Barycentrics,
    ViewId,
    ShadingRate,
    CullPrimitive,
    StartVertexLocation,
    StartInstanceLocation,
}

numbered! {
    /// `bool` travels as `Uint`.
    #[derive(Default)]
    pub enum ComponentType: "component type" {
        Uint = 1 "uint",
        Int = 2 "int",
        #[default] Float = 3 "float",
        Uint16 = 4 "uint16",
        Int16 = 5 "int16",
        Float16 = 6 "fp16",
        Uint64 = 7 "uint64",
        Int64 = 8 "int64",
        Double = 9 "double",
    }

    #[derive(Default)]
    pub enum Precision: "minimum precision" {
        #[default] Full = 0 "def32",
        Min16Float = 1 "min16f",
        Min10Float = 2 "min2_8f",
        /// `min12int` too.
        Min16Int = 4 "min16i",
        Min16Uint = 5 "min16u",
    }

    #[derive(Default)]
    pub enum Interpolation: "interpolation mode" {
        Constant = 1 "constant",
        #[default] Linear = 2 "linear",
        Centroid = 3 "linear centroid",
        NoPerspective = 4 "linear noperspective",
        NoPerspectiveCentroid = 5 "linear noperspective centroid",
        Sample = 6 "linear sample",
        NoPerspectiveSample = 7 "linear noperspective sample",
    }
}

impl ComponentType {
    /// The type of its kind that has 32 bits.
    pub const fn as_word(self) -> Self {
        match self {
            Self::Uint | Self::Uint16 | Self::Uint64 => Self::Uint,
            Self::Int | Self::Int16 | Self::Int64 => Self::Int,
            Self::Float | Self::Float16 | Self::Double => Self::Float,
        }
    }

    pub const fn is_interpolated(self) -> bool {
        matches!(self, Self::Float | Self::Float16)
    }
}

impl Interpolation {
    pub const fn has_perspective(self) -> bool {
        matches!(self, Self::Linear | Self::Centroid | Self::Sample)
    }

    pub const fn without_perspective(self) -> Self {
        match self {
            Self::Linear => Self::NoPerspective,
            Self::Centroid => Self::NoPerspectiveCentroid,
            Self::Sample => Self::NoPerspectiveSample,
            other => other,
        }
    }
}
