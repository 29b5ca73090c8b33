//! What a script can be run for.

use std::ops::RangeInclusive;

use hlslc_target::Model;

/// What hlslc is asked to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Dxbc,
    D3d9,
    SpirV,
}

impl Target {
    pub const ALL: &[Self] = &[Self::Dxbc, Self::D3d9, Self::SpirV];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dxbc => "dxbc",
            Self::D3d9 => "d3d9",
            Self::SpirV => "spirv",
        }
    }

    pub(crate) fn models(self) -> RangeInclusive<Model> {
        match self {
            Self::Dxbc | Self::SpirV => Model::V4_0..=Model::V5_1,
            Self::D3d9 => Model::V2_0..=Model::V3_0,
        }
    }
}
