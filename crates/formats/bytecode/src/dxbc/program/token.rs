//! Where each field lies in the 32-bit tokens of a program.

use hlslc_target::{Profile, Stage};

use crate::bits::{Field, field};

/// Each stage with its number in the version token.
pub const STAGES: [(Stage, u32); 7] = [
    (Stage::Pixel, 0),
    (Stage::Vertex, 1),
    (Stage::Geometry, 2),
    (Stage::Hull, 3),
    (Stage::Domain, 4),
    (Stage::Compute, 5),
    (Stage::Library, 0xfff0),
];

/// The first token of a program.
pub fn version_token(Profile { stage, model, .. }: Profile) -> u32 {
    let (_, number) = STAGES.into_iter().find(|row| row.0 == stage).expect("only these stages have programs");
    version::STAGE.put(number) | version::MAJOR.put(model.major.into()) | version::MINOR.put(model.minor.into())
}

/// In opcode and operand tokens and their extensions: another extension follows.
pub const EXTENDED: Field = field(31, 1);
pub const EXTENSION_KIND: Field = field(0, 6);

pub mod version {
    use super::{Field, field};

    pub const MINOR: Field = field(0, 4);
    pub const MAJOR: Field = field(4, 4);
    pub const STAGE: Field = field(16, 16);
}

pub mod opcode {
    use super::{Field, field};

    pub const NUMBER: Field = field(0, 11);
    pub const INFO_TYPE: Field = field(11, 2);
    pub const SAMPLE_INFO_IS_UINT: Field = field(11, 1);
    pub const SYNC: Field = field(11, 4);
    pub const SATURATE: Field = field(13, 1);
    pub const TEST: Field = field(18, 1);
    pub const PRECISE: Field = field(19, 4);
    /// In tokens. Where it is 0, the next token holds the length.
    pub const LENGTH: Field = field(24, 7);

    pub const TEXEL_OFFSET_EXTENSION: u32 = 1;
    pub const TEXEL_OFFSET: Field = field(9, 4);
    pub const SHAPE_EXTENSION: u32 = 2;
    pub const SHAPE: Field = field(6, 5);
    pub const STRIDE: Field = field(11, 12);
    pub const LANE_TYPE_EXTENSION: u32 = 3;
    pub const LANE_TYPE: Field = field(6, 4);
}

pub mod declaration {
    use super::{Field, field};

    /// The one setting that most declarations keep in their opcode token.
    pub const SETTING: Field = field(11, 13);
    pub const SHAPE: Field = field(11, 5);
    pub const SAMPLES: Field = field(16, 7);
    pub const VIEW_FLAGS: Field = field(16, 8);
    pub const LANE_TYPE: Field = field(0, 4);
    pub const CUSTOM_CLASS: Field = field(11, 21);
    pub const IMMEDIATE_CONSTANT_BUFFER_CLASS: u32 = 3;
    pub const MESSAGE_CLASS: u32 = 4;
    pub const PLAIN_MESSAGE: u32 = 0x20_0102;
    pub const ERROR_MESSAGE: u32 = 0x20_0103;
    /// The text of a message is a format, as that of C's `printf` is.
    pub const FORMATTED: u32 = 1;
    pub const TABLE_COUNT: Field = field(0, 16);
    pub const INTERFACE_LENGTH: Field = field(16, 16);
}

pub mod operand {
    use super::{Field, field};

    pub const WIDTH: Field = field(0, 2);
    pub const NO_LANES: u32 = 0;
    pub const ONE_LANE: u32 = 1;
    pub const FOUR_LANES: u32 = 2;

    pub const MODE: Field = field(2, 2);
    pub const MASK_MODE: u32 = 0;
    pub const SWIZZLE_MODE: u32 = 1;
    pub const LANE_MODE: u32 = 2;

    pub const LANES: Field = field(4, 8);
    pub const KIND: Field = field(12, 8);
    pub const INDEX_COUNT: Field = field(20, 2);

    pub const INDEX_FORM: Field = field(22, 3);
    pub const CONSTANT_INDEX: u32 = 0;
    pub const RELATIVE_INDEX: u32 = 2;
    pub const SUMMED_INDEX: u32 = 3;

    pub const MODIFIER_EXTENSION: u32 = 1;
    pub const MODIFIER: Field = field(6, 8);
    pub const PRECISION: Field = field(14, 3);
    pub const NON_UNIFORM: Field = field(17, 1);
}
