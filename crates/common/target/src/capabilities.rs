//! What each Direct3D 9 profile can do. The back end, the validator and its [`Target`](crate::Target) read this.

use crate::profile::{Model, Profile, Stage, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlowControl {
    None,
    /// Branches on a `b#` register, and loops that count by an `i#` register.
    Static,
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub stage: Stage,
    /// As the version token has it: 2.1 for the extended profiles, and a minor of 255 for software.
    pub version: Model,
    pub flow: FlowControl,
    pub slots: u32,
    /// Where texture instructions are counted apart, the slots for them. The others are for arithmetic.
    pub texture_slots: Option<u32>,
    pub temporaries: u32,
    pub constants: u32,
    pub samplers: u32,
    /// How long a chain of texture reads may hang on a first one.
    pub dependent_reads: Option<u32>,
    pub has_any_swizzle: bool,
    /// `dsx` and `dsy`.
    pub has_derivatives: bool,
    /// It takes eight slots for one angle, and a series takes nine for four.
    pub has_sincos: bool,
    /// The program is a function of a library, whose inputs and outputs are its parameters.
    pub is_function: bool,
}

const VS_1_1: Capabilities = Capabilities {
    stage: Stage::Vertex,
    version: Model::new(1, 1),
    flow: FlowControl::None,
    slots: 128,
    texture_slots: None,
    temporaries: 12,
    constants: 256,
    samplers: 0,
    dependent_reads: None,
    has_any_swizzle: true,
    has_derivatives: false,
    has_sincos: false,
    is_function: false,
};
const VS_2_0: Capabilities =
    Capabilities { version: Model::V2_0, flow: FlowControl::Static, slots: 256, has_sincos: true, ..VS_1_1 };
const VS_2_A: Capabilities = Capabilities { version: EXTENDED, flow: FlowControl::Dynamic, temporaries: 13, ..VS_2_0 };
const VS_3_0: Capabilities =
    Capabilities { version: Model::V3_0, slots: 32768, temporaries: 32, samplers: 4, ..VS_2_A };
const VS_LEVEL_9_3: Capabilities = Capabilities { temporaries: 32, ..VS_2_A };

const PS_2_0: Capabilities = Capabilities {
    stage: Stage::Pixel,
    version: Model::V2_0,
    flow: FlowControl::None,
    slots: 96,
    texture_slots: Some(32),
    temporaries: 12,
    constants: 32,
    samplers: 16,
    dependent_reads: Some(3),
    has_any_swizzle: false,
    has_derivatives: false,
    has_sincos: true,
    is_function: false,
};
const PS_2_B: Capabilities =
    Capabilities { version: EXTENDED, slots: 512, texture_slots: None, temporaries: 32, ..PS_2_0 };
const PS_2_A: Capabilities =
    Capabilities { temporaries: 22, dependent_reads: None, has_any_swizzle: true, has_derivatives: true, ..PS_2_B };
const PS_LEVEL_9_3: Capabilities = Capabilities { temporaries: 32, ..PS_2_A };
const PS_3_0: Capabilities =
    Capabilities { version: Model::V3_0, flow: FlowControl::Dynamic, slots: 32768, constants: 224, ..PS_LEVEL_9_3 };
const PS_1_1: Capabilities = Capabilities {
    slots: 12,
    texture_slots: Some(4),
    temporaries: 2,
    constants: 8,
    samplers: 4,
    dependent_reads: None,
    ..PS_2_0
};
/// The slots are those of each of its two phases.
const PS_1_4: Capabilities = Capabilities { slots: 14, texture_slots: Some(6), temporaries: 6, samplers: 6, ..PS_1_1 };

const EXTENDED: Model = Model::new(2, 1);

impl Capabilities {
    pub const SOFTWARE_MINOR: u8 = 255;
    /// How many `i#` registers there are, and how many `b#`.
    pub const STATIC_REGISTERS: u32 = 16;
    /// The most trips of one loop.
    pub const TRIPS: u32 = 255;

    /// Those of a Direct3D 9 shader profile, or of the Direct3D 9 program inside a level 9 shader.
    pub fn of(profile: Profile) -> Option<Self> {
        use Stage::{Pixel, Vertex};
        let row = match (profile.stage, profile.model.major, profile.variant) {
            (Vertex, 1, _) => VS_1_1,
            (Vertex, 2, Variant::Plain) | (Vertex, _, Variant::Level9_0 | Variant::Level9_1) => VS_2_0,
            (Vertex, 2, _) => VS_2_A,
            (Vertex, _, Variant::Level9_3) => VS_LEVEL_9_3,
            (Vertex, 3, _) => VS_3_0,
            (Pixel, 1, _) => Self { version: profile.model, ..if profile.model.minor < 4 { PS_1_1 } else { PS_1_4 } },
            (Pixel, 2, Variant::Plain) | (Pixel, _, Variant::Level9_0 | Variant::Level9_1) => PS_2_0,
            (Pixel, 2, Variant::B) => PS_2_B,
            (Pixel, 2, _) => PS_2_A,
            (Pixel, _, Variant::Level9_3) => PS_LEVEL_9_3,
            (Pixel, 3, _) => PS_3_0,
            _ => return None,
        };
        let version = Model::new(row.version.major, Self::SOFTWARE_MINOR);
        let software = Self { version, slots: u32::MAX, temporaries: 32, constants: 8192, ..row };
        Some(if profile.variant == Variant::Software { software } else { row })
    }

    pub fn is_pixel(&self) -> bool {
        self.stage == Stage::Pixel
    }

    /// Whether it is ps_1_1 to ps_1_4.
    pub fn is_combiner(&self) -> bool {
        self.is_pixel() && self.version.major == 1
    }

    /// Whether constants can be indexed at run time.
    pub fn has_address_register(&self) -> bool {
        self.stage == Stage::Vertex
    }

    /// `texldd`
    pub fn has_gradient_samples(&self) -> bool {
        self.is_pixel() && self.version >= EXTENDED
    }

    /// `vs_3_0` has the instruction too, but fxc leaves it unused there.
    pub fn has_lit(&self) -> bool {
        !self.is_pixel() && self.version.major < 3
    }

    pub fn has_saturate_modifier(&self) -> bool {
        self.is_pixel() || self.version.major >= 3
    }

    pub fn has_absolute_modifier(&self) -> bool {
        self.version.major >= 3
    }
}
