//! Types as they are written, and the words before them, such as `static` and `inout`.

use hlslc_base::{List, Location};

use super::{
    ArrayRole, DeclarationId, EnumId, ExpressionId, Majority, Name, ObjectType, Path, RecordId, ScalarType, Shape,
    TypeId,
};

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
    /// `SamplerState`, `Texture2D<element>` or `Texture2DMS<element, samples>`
    Object {
        object: ObjectType,
        element: Option<TypeId>,
        samples: Option<ExpressionId>,
    },
    /// `InputPatch<element, length>` or `OutputPatch<element, length>`
    Patch {
        role: ArrayRole,
        element: TypeId,
        length: ExpressionId,
    },
    /// A typedef, struct, class or interface, also as `struct S`.
    Named(Name),
    /// More than a name: `a::T` or `T<a>`.
    Path(Path),
    /// `T[2][3]`, outermost first. Where a name is declared, the dimensions follow that instead.
    Array {
        element: TypeId,
        dimensions: List<Dimension>,
    },
    /// A definition in place.
    Record(RecordId),
    Enum(EnumId),
    /// `__decltype(expression)`
    Of(ExpressionId),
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
    /// It has `[raypayload]` after its keyword.
    pub is_payload: bool,
    pub qualifier: Path,
    pub name: Option<Name>,
    pub bases: List<TypeId>,
    /// `None` for `struct Name;`.
    pub members: Option<List<DeclarationId>>,
    pub location: Location,
}

/// `enum class Name : Underlying { enumerators }`
#[derive(Clone, Copy, Debug)]
pub struct Enum {
    pub name: Option<Name>,
    pub is_scoped: bool,
    pub underlying: Option<TypeId>,
    pub enumerators: List<Enumerator>,
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerator {
    pub name: Name,
    pub value: Option<ExpressionId>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modifiers: u64 {
        const CONST = 1;
        const STATIC = 1 << 1;
        const UNIFORM = 1 << 2;
        const EXTERN = 1 << 3;
        const SHARED = 1 << 4;
        const GROUPSHARED = 1 << 5;
        const VOLATILE = 1 << 6;
        const PRECISE = 1 << 7;
        const INLINE = 1 << 8;
        const EXPORT = 1 << 9;
        const GLOBALLY_COHERENT = 1 << 10;
        const SINGLE = 1 << 11;
        const IN = 1 << 12;
        const OUT = 1 << 13;
        const INOUT = Self::IN.bits() | Self::OUT.bits();
        const ROW_MAJOR = 1 << 14;
        const COLUMN_MAJOR = 1 << 15;
        const UNORM = 1 << 16;
        const SNORM = 1 << 17;

        const LINEAR = 1 << 18;
        const CENTROID = 1 << 19;
        const NO_INTERPOLATION = 1 << 20;
        const NO_PERSPECTIVE = 1 << 21;
        const SAMPLE = 1 << 22;
        const INTERPOLATION = 0b11111 << 18;

        const POINT = 1 << 23;
        const LINE = 1 << 24;
        const TRIANGLE = 1 << 25;
        const LINE_ADJACENCY = 1 << 26;
        const TRIANGLE_ADJACENCY = 1 << 27;
        const PRIMITIVE = 0b11111 << 23;

        /// The checker gives this to a variable with a `packoffset`.
        const PACK_OFFSET = 1 << 28;
        /// And this to one inside a `cbuffer` or a `tbuffer`.
        const IN_BUFFER = 1 << 29;
        /// And this to what has the type of an enum which DXIL shows as unsigned.
        const UNSIGNED_ENUM = 1 << 30;

        const VERTICES = 1 << 32;
        const INDICES = 1 << 33;
        const PRIMITIVES = 1 << 34;
        const PAYLOAD = 1 << 35;
        /// They mean something only on the entry point of a mesh shader.
        const MESH = 0b1111 << 32;
    }
}

impl Modifiers {
    /// The direction of a parameter.
    pub fn direction(self) -> Direction {
        match (self.contains(Self::IN), self.contains(Self::OUT)) {
            (_, false) => Direction::In,
            (false, true) => Direction::Out,
            (true, true) => Direction::InOut,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}
