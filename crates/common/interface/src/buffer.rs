//! The contents of constant, texture and structured buffers: variables, their types and their layout.

use hlslc_base::define_id;

use crate::numbered;

pub const WORD_BYTES: u32 = 4;
/// A constant buffer is laid out in registers of four words.
pub const REGISTER_BYTES: u32 = 16;

define_id! {
    pub struct BufferId;
}

define_id! {
    pub struct TypeId;
}

/// The layout of one [`Resource`](super::Resource), which gives it its name and kind. A structured buffer has the one
/// variable `$Element`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    /// In bytes. A multiple of 16 for constant and texture buffers.
    pub size: u32,
    /// In order of declaration.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    /// In bytes, from the start of the buffer.
    pub offset: u32,
    /// In bytes, without padding after the last component.
    pub size: u32,
    /// The offset comes from `packoffset` or `register(c#)`.
    pub is_placed: bool,
    /// The initial value: `size` bytes, laid out as in the buffer.
    pub default: Option<Vec<u8>>,
}

/// A type with its layout. An array is its element's type with `elements` set; nested arrays are flattened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Type {
    /// As reflection shows it: `float4x4`, `Light`, or the name of a typedef.
    pub name: String,
    pub class: TypeClass,
    /// [`Scalar::Void`] for a struct.
    pub scalar: Scalar,
    /// 1 for all but matrices.
    pub rows: u32,
    /// For a struct, how many scalars it holds.
    pub columns: u32,
    /// 0 if this is no array.
    pub elements: u32,
    /// The length of each dimension of an array, outermost first. Bytecode does not store them.
    pub lengths: Vec<u32>,
    /// The bytes from one array element to the next. Bytecode does not store it.
    pub stride: u32,
    pub members: Vec<Member>,
    pub relatives: Relatives,
    /// It is declared with the word `class`. Only DXIL tells, as with the encoding.
    pub is_class: bool,
    pub encoding: Encoding,
}

/// Whether floats are `unorm` or `snorm`, or a `uint` is four packed bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Plain,
    Unsigned,
    Signed,
}

impl Type {
    pub fn components(&self) -> u32 {
        self.elements.max(1) * self.rows * self.columns
    }
}

/// How a class or an interface is related to other types.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relatives {
    /// What an interface pointer points to.
    pub pointee: Option<TypeId>,
    pub base: Option<TypeId>,
    /// Those that it names itself, without its base's.
    pub interfaces: Vec<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
    /// In bytes, from the start of the struct.
    pub offset: u32,
    /// Its `[[vk::offset]]`.
    pub stated_offset: Option<u32>,
    /// Those that it holds, if it is only the word for them.
    pub bit_fields: Vec<BitField>,
    /// Of a field of a payload, if such are in force.
    pub access: Option<PayloadAccess>,
}

/// Which stages of ray tracing read and write a field of a payload, in DXIL's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PayloadAccess(pub u16);

impl PayloadAccess {
    /// Four bits for each, in this order.
    pub const STAGES: [&str; 4] = ["caller", "closesthit", "miss", "anyhit"];
    pub const READ: u16 = 1;
    pub const WRITE: u16 = 2;

    pub const fn has(self, stage: usize, access: u16) -> bool {
        self.0 >> (4 * stage) & access != 0
    }
}

impl Member {
    pub fn new(name: impl Into<String>, ty: TypeId, offset: u32) -> Self {
        Self { name: name.into(), ty, offset, stated_offset: None, bit_fields: Vec::new(), access: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: String,
    pub scalar: Scalar,
    /// In bits, from the lowest.
    pub offset: u8,
    pub width: u8,
}

numbered! {
    #[derive(Default)]
    pub enum TypeClass: "type class" {
        #[default] Scalar = 0 "scalar",
        Vector = 1 "vector",
        RowMajorMatrix = 2 "row_major",
        ColumnMajorMatrix = 3 "column_major",
        Object = 4 "object",
        Struct = 5 "struct",
        InterfaceClass = 6 "class",
        InterfacePointer = 7 "interface",
    }
}

/// What a buffer's components hold. `half` is stored as `Float`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scalar {
    #[default]
    Void,
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Min16Float,
    Min10Float,
    Min16Int,
    Min12Int,
    Min16Uint,
    Int16,
    Uint16,
    Float16,
    Int64,
    Uint64,
    /// A texture, sampler or other object inside a struct, by its `D3D_SHADER_VARIABLE_TYPE` number.
    Object(u16),
}

impl Scalar {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int | Self::Min16Int | Self::Min12Int | Self::Int16 | Self::Int64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Min16Uint | Self::Uint16 | Self::Uint64)
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Double | Self::Int64 | Self::Uint64 => 8,
            _ => WORD_BYTES,
        }
    }
}
