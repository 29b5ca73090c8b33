//! The fixed-function settings that a shader carries. A stage reads only its own.

use crate::ResourceId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    /// The size of a compute shader's thread group.
    pub threads: [u32; 3],
    pub geometry: Geometry,
    pub tessellation: Tessellation,
    /// A pixel shader runs after the depth and stencil tests.
    pub early_depth_stencil: bool,
    /// At level 9, the constant buffer and the row of each plane of the `clipplanes` attribute.
    pub clip_planes: Vec<(ResourceId, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Geometry {
    pub input: InputPrimitive,
    /// The topology of each declared stream, in order.
    pub streams: [Option<OutputTopology>; 4],
    pub max_vertex_count: u32,
    /// From the `instance` attribute.
    pub instances: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputPrimitive {
    #[default]
    Point,
    Line,
    Triangle,
    LineAdjacency,
    TriangleAdjacency,
    /// A patch of 1 to 32 control points.
    Patch(u8),
}

impl InputPrimitive {
    pub const fn vertices(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineAdjacency => 4,
            Self::TriangleAdjacency => 6,
            Self::Patch(points) => points as u32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputTopology {
    PointList,
    LineStrip,
    TriangleStrip,
}

/// A domain shader has only `domain` and `input_control_points`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tessellation {
    pub domain: Domain,
    pub partitioning: Partitioning,
    pub output: TessellatorOutput,
    pub input_control_points: u32,
    pub output_control_points: u32,
    pub max_factor: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Domain {
    Isoline,
    #[default]
    Triangle,
    Quad,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Partitioning {
    #[default]
    Integer,
    PowerOfTwo,
    FractionalOdd,
    FractionalEven,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TessellatorOutput {
    #[default]
    Point,
    Line,
    TriangleClockwise,
    TriangleCounterclockwise,
}
