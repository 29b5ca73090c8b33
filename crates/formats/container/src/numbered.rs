//! The numbers under which the bytecode stores each enumeration, and the names under which a listing shows it.

use hlslc_interface::{
    ComponentType, Dimension, Domain, InputPrimitive, Interpolation, OutputTopology, Partitioning, Precision,
    ReturnType, TessellatorOutput, TypeClass,
};
use hlslc_target::Stage;

use crate::bytes::ReadError;

pub trait Numbered: Copy {
    /// What an error message calls a value of the type.
    const WHAT: &'static str;

    fn number(self) -> u32;
    fn from_number(number: u32) -> Option<Self>;
    fn name(self) -> &'static str;
}

/// Implements [`Numbered`] from a table. With `enum` before the name, it declares the type too.
#[macro_export]
macro_rules! numbered {
    ($(#[$attribute:meta])* enum $type:ident, $what:literal { $($variant:ident = $number:literal $name:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        $crate::numbered!($type, $what { $($variant = $number $name,)* });
    };
    ($type:ident, $what:literal { $($variant:ident = $number:literal $name:literal,)* }) => {
        impl $crate::Numbered for $type {
            const WHAT: &'static str = $what;

            #[inline]
            fn number(self) -> u32 {
                match self {
                    $(Self::$variant => $number,)*
                }
            }

            fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

/// The stages by their number in a program's version token.
pub const STAGES: [Stage; 6] =
    [Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain, Stage::Compute];

numbered!(ReturnType, "return type" {
    None = 0 "NA",
    Unorm = 1 "unorm",
    Snorm = 2 "snorm",
    Int = 3 "sint",
    Uint = 4 "uint",
    Float = 5 "float",
    Mixed = 6 "mixed",
    Double = 7 "double",
});

// As reflection data numbers them. Programs use `ResourceShape`.
numbered!(Dimension, "resource dimension" {
    None = 0 "NA",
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
});

numbered!(Precision, "minimum precision" {
    Full = 0 "def32",
    Min16Float = 1 "min16f",
    Min10Float = 2 "min2_8f",
    Min16Int = 4 "min16i",
    Min16Uint = 5 "min16u",
});

numbered!(ComponentType, "component type" {
    Uint = 1 "uint",
    Int = 2 "int",
    Float = 3 "float",
});

numbered!(Interpolation, "interpolation mode" {
    Constant = 1 "constant",
    Linear = 2 "linear",
    Centroid = 3 "linear centroid",
    NoPerspective = 4 "linear noperspective",
    NoPerspectiveCentroid = 5 "linear noperspective centroid",
    Sample = 6 "linear sample",
    NoPerspectiveSample = 7 "linear noperspective sample",
});

numbered!(OutputTopology, "output topology" {
    PointList = 1 "pointlist",
    LineStrip = 3 "linestrip",
    TriangleStrip = 5 "trianglestrip",
});

numbered!(Domain, "tessellator domain" {
    Isoline = 1 "domain_isoline",
    Triangle = 2 "domain_tri",
    Quad = 3 "domain_quad",
});

numbered!(Partitioning, "partitioning" {
    Integer = 1 "partitioning_integer",
    PowerOfTwo = 2 "partitioning_pow2",
    FractionalOdd = 3 "partitioning_fractional_odd",
    FractionalEven = 4 "partitioning_fractional_even",
});

numbered!(TessellatorOutput, "tessellator output" {
    Point = 1 "output_point",
    Line = 2 "output_line",
    TriangleClockwise = 3 "output_triangle_cw",
    TriangleCounterclockwise = 4 "output_triangle_ccw",
});

numbered!(TypeClass, "type class" {
    Scalar = 0 "scalar",
    Vector = 1 "vector",
    RowMajorMatrix = 2 "row_major",
    ColumnMajorMatrix = 3 "column_major",
    Object = 4 "object",
    Struct = 5 "struct",
    InterfaceClass = 6 "class",
    InterfacePointer = 7 "interface",
});

/// A patch of `n` control points is primitive number `PATCHES + n`.
const PATCHES: u32 = 7;

impl Numbered for InputPrimitive {
    const WHAT: &'static str = "input primitive";

    fn number(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineAdjacency => 6,
            Self::TriangleAdjacency => 7,
            Self::Patch(points) => PATCHES + u32::from(points),
        }
    }

    fn from_number(number: u32) -> Option<Self> {
        [Self::Point, Self::Line, Self::Triangle, Self::LineAdjacency, Self::TriangleAdjacency]
            .into_iter()
            .chain((1..=32).map(Self::Patch))
            .find(|primitive| primitive.number() == number)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Line => "line",
            Self::Triangle => "triangle",
            Self::LineAdjacency => "lineadj",
            Self::TriangleAdjacency => "triangleadj",
            Self::Patch(_) => "patch",
        }
    }
}

/// The value that `number` stands for.
pub fn known<T: Numbered>(number: u32) -> Result<T, ReadError> {
    T::from_number(number).ok_or(ReadError::Unknown { what: T::WHAT, number })
}
