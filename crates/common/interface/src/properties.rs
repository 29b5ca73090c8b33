//! The fixed-function settings that a shader carries. A stage reads only its own.

use crate::{Numbered, ResourceId, numbered};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    /// The size of a thread group.
    pub threads: [u32; 3],
    pub wave_size: Option<WaveSize>,
    pub geometry: Geometry,
    pub tessellation: Tessellation,
    pub mesh: Mesh,
    /// A pixel shader runs after the depth and stencil tests.
    pub early_depth_stencil: bool,
    /// The helper lanes of a pixel shader take part in its wave operations.
    pub waves_include_helpers: bool,
    /// The source has a derivative or an operation on quads, even if nothing uses its result.
    pub asks_for_quads: bool,
    /// At level 9, the constant buffer and the row of each plane of the `clipplanes` attribute.
    pub clip_planes: Vec<(ResourceId, u32)>,
}

/// Which threads of a group are a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quads {
    InARow,
    TwoByTwo,
}

impl Properties {
    /// Those of a compute shader, if its group has a shape for any.
    pub fn quads(&self) -> Option<Quads> {
        match self.threads {
            [x, 1, 1] if x.is_multiple_of(4) => Some(Quads::InARow),
            [x, y, _] if x.is_multiple_of(2) && y.is_multiple_of(2) => Some(Quads::TwoByTwo),
            _ => None,
        }
    }
}

/// How many lanes the waves of a compute shader must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaveSize {
    pub least: u32,
    pub most: u32,
    pub preferred: Option<u32>,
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

impl Geometry {
    /// A bit for each declared stream, and the number of the topology that they share.
    pub fn declared_streams(&self) -> (u32, u32) {
        let streams = (0..).zip(self.streams).filter_map(|(stream, topology)| Some((stream, topology?)));
        streams.fold((0, 0), |(mask, _), (stream, topology)| (mask | 1 << stream, topology.number()))
    }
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
    /// Its number in bytecode, its name in a listing, and its vertices.
    const fn row(self) -> (u32, &'static str, u32) {
        match self {
            Self::Point => (1, "point", 1),
            Self::Line => (2, "line", 2),
            Self::Triangle => (3, "triangle", 3),
            Self::LineAdjacency => (6, "lineadj", 4),
            Self::TriangleAdjacency => (7, "triangleadj", 6),
            Self::Patch(points) => (7 + points as u32, "patch", points as u32),
        }
    }

    pub const fn number(self) -> u32 {
        self.row().0
    }

    pub const fn name(self) -> &'static str {
        self.row().1
    }

    pub const fn vertices(self) -> u32 {
        self.row().2
    }
}

impl Numbered for InputPrimitive {
    const WHAT: &'static str = "input primitive";

    fn from_number(number: u32) -> Option<Self> {
        let plain = [Self::Point, Self::Line, Self::Triangle, Self::LineAdjacency, Self::TriangleAdjacency];
        plain.into_iter().chain((1..=32).map(Self::Patch)).find(|primitive| primitive.number() == number)
    }
}

/// An amplification shader has only `payload_bytes`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mesh {
    /// The vertices of one primitive: 1, 2 or 3.
    pub corners: u32,
    /// The most that a group can put out.
    pub vertices: u32,
    pub primitives: u32,
    pub payload_bytes: u32,
    /// The parameter for the primitives comes before that for the vertices, and so do its locations.
    pub has_primitives_first: bool,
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

numbered! {
    #[derive(Default)]
    pub enum Domain: "tessellator domain" {
        Isoline = 1 "domain_isoline",
        #[default] Triangle = 2 "domain_tri",
        Quad = 3 "domain_quad",
    }

    #[derive(Default)]
    pub enum Partitioning: "partitioning" {
        #[default] Integer = 1 "partitioning_integer",
        PowerOfTwo = 2 "partitioning_pow2",
        FractionalOdd = 3 "partitioning_fractional_odd",
        FractionalEven = 4 "partitioning_fractional_even",
    }

    #[derive(Default)]
    pub enum TessellatorOutput: "tessellator output" {
        #[default] Point = 1 "output_point",
        Line = 2 "output_line",
        TriangleClockwise = 3 "output_triangle_cw",
        TriangleCounterclockwise = 4 "output_triangle_ccw",
    }

    pub enum OutputTopology: "output topology" {
        PointList = 1 "pointlist",
        LineStrip = 3 "linestrip",
        TriangleStrip = 5 "trianglestrip",
    }
}
