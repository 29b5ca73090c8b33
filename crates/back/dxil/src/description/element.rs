//! The elements of signatures, and the tables of their types and system values.

use hlslc_interface::{ComponentType, Encoding, Interpolation, Precision, Scalar, SystemValue, numbered};
use smallvec::SmallVec;

/// The components of a row.
pub const LANES: u32 = 4;

numbered! {
    /// The type of a scalar in a signature, a texel or a buffer, with its name among the bindings of a listing.
    #[derive(Default)]
    pub enum Component: "component type" {
        #[default] None = 0 "invalid",
        Bool = 1 "i1",
        I16 = 2 "i16",
        U16 = 3 "u16",
        I32 = 4 "i32",
        U32 = 5 "u32",
        I64 = 6 "i64",
        U64 = 7 "u64",
        F16 = 8 "f16",
        F32 = 9 "f32",
        F64 = 10 "f64",
        SnormF16 = 11 "snorm_f16",
        UnormF16 = 12 "unorm_f16",
        SnormF32 = 13 "snorm_f32",
        UnormF32 = 14 "unorm_f32",
        SnormF64 = 15 "snorm_f64",
        UnormF64 = 16 "unorm_f64",
        PackedI8 = 17 "p32i8",
        PackedU8 = 18 "p32u8",
    }
}

impl Component {
    /// The type that code computes in.
    pub const fn plain(self) -> ComponentType {
        match self {
            Self::I16 => ComponentType::Int16,
            Self::U16 => ComponentType::Uint16,
            Self::I32 => ComponentType::Int,
            Self::None | Self::Bool | Self::U32 | Self::PackedI8 | Self::PackedU8 => ComponentType::Uint,
            Self::I64 => ComponentType::Int64,
            Self::U64 => ComponentType::Uint64,
            Self::F16 | Self::SnormF16 | Self::UnormF16 => ComponentType::Float16,
            Self::F32 | Self::SnormF32 | Self::UnormF32 => ComponentType::Float,
            Self::F64 | Self::SnormF64 | Self::UnormF64 => ComponentType::Double,
        }
    }

    /// The `unorm` or `snorm` form of a float, or the packed form of a `U32`.
    pub const fn encoded(self, encoding: Encoding) -> Self {
        let (unsigned, signed) = match self {
            Self::F16 => (Self::UnormF16, Self::SnormF16),
            Self::F32 => (Self::UnormF32, Self::SnormF32),
            Self::F64 => (Self::UnormF64, Self::SnormF64),
            Self::U32 => (Self::PackedU8, Self::PackedI8),
            _ => (self, self),
        };
        match encoding {
            Encoding::Plain => self,
            Encoding::Unsigned => unsigned,
            Encoding::Signed => signed,
        }
    }

    pub const fn bits(self) -> u32 {
        match self.plain() {
            ComponentType::Int16 | ComponentType::Uint16 | ComponentType::Float16 => 16,
            ComponentType::Int | ComponentType::Uint | ComponentType::Float => 32,
            ComponentType::Int64 | ComponentType::Uint64 | ComponentType::Double => 64,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self.plain().as_word(), ComponentType::Float)
    }

    /// Without native 16-bit types, those of 16 bits are the types of minimum precision.
    pub const fn precision(self, is_native: bool) -> Precision {
        match self.plain() {
            _ if is_native => Precision::Full,
            ComponentType::Float16 => Precision::Min16Float,
            ComponentType::Int16 => Precision::Min16Int,
            ComponentType::Uint16 => Precision::Min16Uint,
            _ => Precision::Full,
        }
    }

    /// What it is in a buffer.
    pub const fn scalar(self, is_native: bool) -> Scalar {
        match (self.plain(), is_native) {
            _ if matches!(self, Self::Bool) => Scalar::Bool,
            (ComponentType::Int16, true) => Scalar::Int16,
            (ComponentType::Int16, false) => Scalar::Min16Int,
            (ComponentType::Uint16, true) => Scalar::Uint16,
            (ComponentType::Uint16, false) => Scalar::Min16Uint,
            (ComponentType::Float16, true) => Scalar::Float16,
            (ComponentType::Float16, false) => Scalar::Min16Float,
            (ComponentType::Int, _) => Scalar::Int,
            (ComponentType::Uint, _) => Scalar::Uint,
            (ComponentType::Float, _) => Scalar::Float,
            (ComponentType::Int64, _) => Scalar::Int64,
            (ComponentType::Uint64, _) => Scalar::Uint64,
            (ComponentType::Double, _) => Scalar::Double,
        }
    }
}

/// A block of rows and columns in a signature: a scalar, a vector, a matrix or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// Its semantic, without the number.
    pub name: String,
    /// The number of each row's semantic. There is one at least.
    pub indexes: SmallVec<[u32; 4]>,
    pub system_value: SystemValue,
    pub component: Component,
    /// 1 to 4.
    pub columns: u8,
    /// `None` in a signature that never leads to the rasterizer.
    pub interpolation: Option<Interpolation>,
    /// `None` for a system value that takes no place in the rows.
    pub start: Option<Start>,
    pub stream: u8,
    /// A bit for each column that the code reads, or of an output writes.
    pub used: u8,
    /// Those that it reaches at a row which is not a constant.
    pub indexed: u8,
}

/// Where an element's first component lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    pub row: u8,
    pub lane: u8,
}

impl Start {
    /// The number of a component of the element among all those of its signature.
    pub fn scalar(self, row: u32, column: u32) -> u32 {
        (u32::from(self.row) + row) * LANES + u32::from(self.lane) + column
    }
}

impl Element {
    pub fn rows(&self) -> u32 {
        self.indexes.len() as u32
    }

    /// A bit for each column.
    pub fn mask(&self) -> u8 {
        (1 << self.columns) - 1
    }

    pub fn is_per_sample(&self) -> bool {
        self.system_value == SystemValue::SampleIndex
            || matches!(self.interpolation, Some(Interpolation::Sample | Interpolation::NoPerspectiveSample))
    }

    pub fn is_depth(&self) -> bool {
        matches!(self.system_value, SystemValue::Depth | SystemValue::DepthGreaterEqual | SystemValue::DepthLessEqual)
    }
}

/// A system value that a signature can have.
#[derive(Debug)]
pub struct Semantic {
    pub value: SystemValue,
    /// In metadata and in `PSV0`.
    pub kind: u8,
    /// Its `D3D_NAME`. That of a tessellation factor depends on the domain.
    pub number: u32,
    /// DXIL spells it so, whatever the source does.
    pub name: &'static str,
}

const fn row(value: SystemValue, kind: u8, number: u32, name: &'static str) -> Semantic {
    Semantic { value, kind, number, name }
}

const SEMANTICS: &[Semantic] = {
    use SystemValue as V;
    &[
        row(V::None, 0, 0, ""),
        row(V::Position, 3, 1, "SV_Position"),
        row(V::Target, 16, 64, "SV_Target"),
        row(V::VertexId, 1, 6, "SV_VertexID"),
        row(V::InstanceId, 2, 8, "SV_InstanceID"),
        row(V::RenderTargetArrayIndex, 4, 4, "SV_RenderTargetArrayIndex"),
        row(V::ViewportArrayIndex, 5, 5, "SV_ViewportArrayIndex"),
        row(V::ClipDistance, 6, 2, "SV_ClipDistance"),
        row(V::CullDistance, 7, 3, "SV_CullDistance"),
        row(V::PrimitiveId, 10, 7, "SV_PrimitiveID"),
        row(V::SampleIndex, 12, 10, "SV_SampleIndex"),
        row(V::IsFrontFace, 13, 9, "SV_IsFrontFace"),
        row(V::Coverage, 14, 66, "SV_Coverage"),
        row(V::Depth, 17, 65, "SV_Depth"),
        row(V::DepthLessEqual, 18, 68, "SV_DepthLessEqual"),
        row(V::DepthGreaterEqual, 19, 67, "SV_DepthGreaterEqual"),
        row(V::StencilRef, 20, 69, "SV_StencilRef"),
        row(V::TessFactor, 25, 0, "SV_TessFactor"),
        row(V::InsideTessFactor, 26, 0, "SV_InsideTessFactor"),
        row(V::Barycentrics, 28, 23, "SV_Barycentrics"),
        row(V::ShadingRate, 29, 24, "SV_ShadingRate"),
        row(V::CullPrimitive, 30, 25, "SV_CullPrimitive"),
    ]
};

impl Semantic {
    /// That of an element's system value.
    pub fn of(value: SystemValue) -> &'static Self {
        SEMANTICS.iter().find(|row| row.value == value).expect("a signature can have the system value")
    }

    pub fn of_kind(kind: u32) -> Option<&'static Self> {
        SEMANTICS.iter().find(|row| u32::from(row.kind) == kind)
    }
}
