//! The stage and the model that a shader's first token gives.

use hlslc_target::{Capabilities, Model, Stage};

const VERTEX_SHADER: u32 = 0xfffe;
const PIXEL_SHADER: u32 = 0xffff;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub stage: Stage,
    /// 2.1 for the extended profiles, and a minor of 255 for software.
    pub model: Model,
}

impl From<&Capabilities> for Version {
    fn from(capabilities: &Capabilities) -> Self {
        Self { stage: capabilities.stage, model: capabilities.version }
    }
}

impl Version {
    pub fn token(self) -> u32 {
        let kind = if self.is_pixel() { PIXEL_SHADER } else { VERTEX_SHADER };
        kind << 16 | u32::from(self.model.major) << 8 | u32::from(self.model.minor)
    }

    pub fn from_token(token: u32) -> Option<Self> {
        let stage = match token >> 16 {
            VERTEX_SHADER => Stage::Vertex,
            PIXEL_SHADER => Stage::Pixel,
            _ => return None,
        };
        let model = Model::new((token >> 8) as u8, token as u8);
        if (1..=3).contains(&model.major) { Some(Self { stage, model }) } else { None }
    }

    pub fn is_pixel(self) -> bool {
        self.stage == Stage::Pixel
    }

    /// Whether it is ps_1_1 to ps_1_4.
    pub fn is_combiner(self) -> bool {
        self.is_pixel() && self.model.major == 1
    }

    /// 14 for 1.4.
    pub fn tenths(self) -> u8 {
        10 * self.model.major + self.model.minor.min(9)
    }
}
