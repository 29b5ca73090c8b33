//! The format of `fx_4_0`, `fx_4_1` and `fx_5_0`: a header of counts, a pool of strings, types and blobs, and then the
//! records, which name things in the pool by their offset. Before `fx_5_0` it all sits in an `FX10` chunk.

mod read;
mod write;

use hlslc_container::Tag;
use hlslc_target::Model;

pub use self::read::read;
pub use self::write::write;
use crate::types::ObjectType;

const CHUNK: Tag = Tag(*b"FX10");
const VERSIONS: [(Model, u32); 3] =
    [(Model::V4_0, 0xfeff_1001), (Model::V4_1, 0xfeff_1011), (Model::V5_0, 0xfeff_2001)];
const NO_REGISTER: u32 = u32::MAX;
const TEXTURE_BUFFER: u32 = 1;
const EXPLICIT_OFFSET: u32 = 4;
const STREAMS: usize = 4;
/// The words of the header, and those that `fx_5_0` adds.
const HEADER_WORDS: usize = 19;
const LATER_HEADER_WORDS: usize = 5;
/// A shader's record has its code, its streams, their count, the one to rasterize, and a count and a list of instances.
/// Before `fx_5_0` it ends after the code or the first stream.
const SHADER_WORDS: usize = 9;
const STREAMING_SHADER_WORDS: usize = 2;

fn shader_words(ty: ObjectType) -> usize {
    match ty {
        _ if ty.is_shader5() => SHADER_WORDS,
        ObjectType::StreamingGeometryShader => STREAMING_SHADER_WORDS,
        _ => 1,
    }
}

/// Whose variables a run of records holds. A pool's have no values or annotations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Effect,
    Pool,
}

/// The kinds of type.
mod kind {
    pub const NUMERIC: u32 = 1;
    pub const OBJECT: u32 = 2;
    pub const STRUCT: u32 = 3;
    pub const INTERFACE: u32 = 4;
}

/// The fields of a numeric type's word.
mod numeric {
    pub const SCALAR_SHIFT: u32 = 3;
    pub const ROWS_SHIFT: u32 = 8;
    pub const COLUMNS_SHIFT: u32 = 11;
    pub const FIELD_MASK: u32 = 7;
    pub const COLUMN_MAJOR: u32 = 1 << 14;
    /// The low bits.
    pub const SCALAR: u32 = 1;
    pub const VECTOR: u32 = 2;
    pub const MATRIX: u32 = 3;
}

/// The kinds of assignment.
mod assigned {
    pub const CONSTANT: u32 = 1;
    pub const VARIABLE: u32 = 2;
    pub const CONSTANT_INDEX: u32 = 3;
    pub const VARIABLE_INDEX: u32 = 4;
    pub const EXPRESSION_INDEX: u32 = 5;
    pub const EXPRESSION: u32 = 6;
    pub const SHADER: u32 = 7;
    pub const SHADER5: u32 = 8;
}
