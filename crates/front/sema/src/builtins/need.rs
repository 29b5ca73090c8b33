//! What a built-in asks of the profile and the language.

use std::fmt::Display;

use hlslc_base::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::lower::not_in_profile;
use hlslc_diagnostics::message::spirv::{attachment_outside_pixels, lacked_by_dxc, needs_vulkan_1_1};
use hlslc_target::{Model, Stage};

use crate::options::Options;
use crate::report::message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Model(Model),
    /// This and those up to `IndexedResources` are models too, for which fxc has errors of their own.
    BitCasts,
    HalfConversions,
    Atomics,
    /// A clamp, or the status of a texture's read. That of a buffer's is taken as long as nothing reads it.
    TiledResources,
    /// fxc has no expansion for it before model 5.
    Model5,
    Evaluation,
    Doubles,
    IndexedResources,
    ComputeShader,
    TextureShader,
    LegacySampling,
    LegacySamplers,
    Vulkan,
    /// A subpass input is read only in a pixel shader.
    Subpass,
    /// Model 4.1 has it, and DXC's SPIR-V does not.
    RenderTarget,
    /// Only DXC has it.
    Dxc,
    SixteenBits,
    Waves,
    /// Sampling at a level that derivatives choose.
    Gradients,
}

pub const ANY: Need = Need::Nothing;
pub const MODEL_4: Need = Need::Model(Model::V4_0);
pub const MODEL_4_1: Need = Need::Model(Model::V4_1);
pub const MODEL_5: Need = Need::Model(Model::V5_0);
pub const MODEL_6_7: Need = Need::Model(Model::V6_7);
pub const MODEL_6_8: Need = Need::Model(Model::V6_8);
pub const COMPUTE: Need = Need::ComputeShader;

impl Need {
    /// The error for a use of the built-in `name`, unless the need is met.
    pub fn unmet(self, options: &Options, name: impl Display, at: Location) -> Option<Diagnostic> {
        let Options { profile, language, .. } = options;
        Some(match self {
            Self::Model(model) if profile.model < model => {
                message::needs_model(at, name, model.major, model.minor, profile)
            }
            Self::BitCasts if profile.model < Model::V4_0 => message::needs_bit_casts(at, name, profile),
            Self::HalfConversions if profile.model < Model::V4_0 => message::needs_half_conversions(at, name, profile),
            Self::Atomics if profile.model < Model::V5_0 => message::needs_atomics(at, name, profile),
            Self::TiledResources if profile.model < Model::V5_0 => message::needs_tiled_resources(at, name, profile),
            Self::Model5 if profile.model < Model::V5_0 => message::needs_model_5(at, name, profile),
            Self::Evaluation if profile.model < Model::V5_0 => message::needs_evaluation(at, name, profile),
            Self::Doubles if profile.model < Model::V5_0 => message::needs_doubles(at, name, profile),
            Self::IndexedResources if profile.model < Model::V5_1 => {
                message::needs_indexed_resources(at, name, profile)
            }
            Self::ComputeShader if !profile.has_groups() => message::needs_compute_shader(at, name, profile),
            Self::TextureShader if profile.stage != Stage::Texture => message::needs_texture_shader(at, name, profile),
            Self::LegacySampling if !language.has_legacy_sampling => message::needs_compatibility(at, name),
            Self::LegacySamplers if !language.has_legacy_samplers => message::deprecated_object(at, name),
            Self::Vulkan | Self::Subpass if !language.has_vulkan_extensions => message::vulkan_object(at, name),
            Self::Subpass if language.has_vulkan_limits && profile.stage != Stage::Pixel => {
                attachment_outside_pixels(at)
            }
            Self::RenderTarget if language.has_vulkan_limits => lacked_by_dxc(at, name),
            Self::RenderTarget => return MODEL_4_1.unmet(options, name, at),
            Self::Dxc if !language.has_64_bit_integers => message::needs_model(at, name, 6, 0, profile),
            Self::Waves if !language.has_waves => needs_vulkan_1_1(at, name),
            Self::Gradients
                if language.has_vulkan_limits && profile.stage != Stage::Pixel && !profile.stage.has_threads() =>
            {
                not_in_profile(at, profile, "derivatives to choose a mip level by")
            }
            Self::SixteenBits if !language.has_16_bit_types => message::needs_16_bit_types(at, name),
            _ => return None,
        })
    }

    /// Whether the language has heard of what needs this, be it met or not.
    pub fn is_known(self, options: &Options) -> bool {
        match self {
            Self::Vulkan | Self::Subpass => options.language.has_vulkan_extensions,
            Self::Model(model) if model < Model::V6_0 => true,
            Self::Dxc | Self::Model(_) => options.language.has_64_bit_integers,
            _ => true,
        }
    }

    pub fn is_met(self, options: &Options) -> bool {
        self.unmet(options, "", Location::NONE).is_none()
    }
}
