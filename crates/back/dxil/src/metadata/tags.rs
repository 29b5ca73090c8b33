//! The names of DXIL's metadata, and the tags in its lists of tags and values.

pub const CREATOR: &str = "llvm.ident";
pub const VERSION: &str = "dx.version";
pub const VALIDATOR: &str = "dx.valver";
pub const MODEL: &str = "dx.shaderModel";
pub const RESOURCES: &str = "dx.resources";
pub const ANNOTATIONS: &str = "dx.typeAnnotations";
pub const PAYLOADS: &str = "dx.dxrPayloadAnnotations";
pub const DEPENDENCIES: &str = "dx.viewIdState";
pub const ENTRIES: &str = "dx.entryPoints";
pub const COUNTERS: &str = "dx.counters";

/// The attribute of an entry point whose helper lanes take part in wave operations.
pub const WAVES_INCLUDE_HELPERS: &str = "waveops-include-helper-lanes";
/// What stands for a row, a column or a count that there is not.
pub const NONE: u32 = u32::MAX;
/// The largest tessellation factor, which a hull shader that names none states.
pub const MOST_TESSELLATION: f32 = 64.0;

pub mod entry {
    pub const FLAGS: u32 = 0;
    pub const GEOMETRY: u32 = 1;
    pub const DOMAIN: u32 = 2;
    pub const HULL: u32 = 3;
    pub const THREADS: u32 = 4;
    pub const BINDING_SPACE: u32 = 5;
    pub const PAYLOAD: u32 = 6;
    pub const ATTRIBUTES: u32 = 7;
    pub const STAGE: u32 = 8;
    pub const MESH: u32 = 9;
    pub const AMPLIFICATION: u32 = 10;
    pub const WAVE_SIZE: u32 = 11;
    pub const WAVE_SIZES: u32 = 23;
}

pub mod element {
    pub const STREAM: u32 = 0;
    pub const INDEXED: u32 = 2;
    pub const USED: u32 = 3;
}

pub mod range {
    pub const COMPONENT: u32 = 0;
    pub const STRIDE: u32 = 1;
    pub const FEEDBACK: u32 = 2;
    pub const WIDE_ATOMICS: u32 = 3;
}

pub mod annotation {
    pub const STRUCTS: u32 = 0;
    pub const FUNCTIONS: u32 = 1;
}

pub mod field {
    pub const MATRIX: u32 = 2;
    pub const OFFSET: u32 = 3;
    pub const NAME: u32 = 6;
    pub const COMPONENT: u32 = 7;
    pub const IS_USED: u32 = 9;
    pub const BIT_FIELDS: u32 = 11;
    pub const WIDTH: u32 = 12;
    pub const VECTOR_LENGTH: u32 = 13;

    pub const ROW_MAJOR: u32 = 1;
    pub const COLUMN_MAJOR: u32 = 2;
    /// The start of the name of a matrix that is a struct.
    pub const MATRIX_TYPE: &str = "class.matrix.";
}
