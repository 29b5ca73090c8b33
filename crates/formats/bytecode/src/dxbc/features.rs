//! The `SFI0` chunk: what a shader needs of the device beyond its model.

use hlslc_interface::{Bound, Placement, Precision, RegisterClass, ResourceFlags, ResourceKind, SystemValue, Varying};
use hlslc_target::{Model, Profile, Stage};

use crate::bits::named_flags;

named_flags! {
    pub struct Features: u32 {
        DOUBLES = 0x1 "Double-precision floating point",
        RAW_AND_STRUCTURED_BUFFERS = 0x2 "Raw and Structured buffers",
        VIEWS_AT_EVERY_STAGE = 0x4 "UAVs at every shader stage",
        MANY_VIEWS = 0x8 "64 UAV slots",
        MINIMUM_PRECISION = 0x10 "Minimum-precision data types",
        DOUBLE_EXTENSIONS = 0x20 "Double-precision extensions for 11.1",
        SHADER_EXTENSIONS = 0x40 "Shader extensions for 11.1",
        LEVEL_9_COMPARISON_FILTERING = 0x80 "Comparison filtering for feature level 9",
        TILED_RESOURCES = 0x100 "Tiled resources",
        STENCIL_REF = 0x200 "PS Output Stencil Ref",
        INNER_COVERAGE = 0x400 "PS Inner Coverage",
        TYPED_VIEW_LOADS = 0x800 "Typed UAV Load Additional Formats",
        RASTERIZER_ORDERED_VIEWS = 0x1000 "Raster Ordered UAVs",
        ARRAY_INDEX_BEFORE_GEOMETRY = 0x2000 "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    }
}

/// The view slots that every Direct3D 11 device has.
const BASIC_VIEW_SLOTS: u32 = 8;

impl Features {
    /// What the bindings and signatures need, whatever the code does.
    pub fn of_interface(placement: &Placement<'_>) -> Self {
        let interface = placement.interface;
        let (Profile { stage, model, .. }, is_level9) = (interface.profile, interface.profile.is_level9());
        let mut features = Self::empty();
        for Bound { resource, usage, binding } in placement.all_bound() {
            let has = |flag| resource.flags.contains(flag);
            features.set_if(Self::LEVEL_9_COMPARISON_FILTERING, has(ResourceFlags::COMPARISON) && is_level9);
            let is_optional = model < Model::V5_0 && stage != Stage::Compute;
            features.set_if(Self::RAW_AND_STRUCTURED_BUFFERS, is_optional && resource.kind.is_untyped());
            if resource.kind.class() == RegisterClass::View {
                // On 5.1 a range counts as one slot, however long it is.
                let slots = if model >= Model::V5_1 { 1 } else { usage.span(resource, model).unwrap_or(1) };
                let end = binding.range.saturating_add(slots);
                features.set_if(Self::VIEWS_AT_EVERY_STAGE, !matches!(stage, Stage::Pixel | Stage::Compute));
                features.set_if(Self::MANY_VIEWS, end > BASIC_VIEW_SLOTS || stage == Stage::Library);
                // Every device loads single 32-bit components from a view.
                let is_typed = resource.kind == ResourceKind::TypedView;
                features.set_if(Self::TYPED_VIEW_LOADS, is_typed && usage.is_loaded && resource.components > 1);
                features.set_if(Self::RASTERIZER_ORDERED_VIEWS, has(ResourceFlags::RASTERIZER_ORDERED));
            }
        }
        let rows = || interface.inputs.iter().chain(interface.outputs.iter()).chain(interface.patch_constants.iter());
        let has_narrow_rows = rows().any(|row| row.precision != Precision::Full);
        features.set_if(Self::MINIMUM_PRECISION, placement.uses_minimum_precision || has_narrow_rows);
        let picks_a_layer = |row: &Varying| {
            matches!(row.system_value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex)
        };
        let picks_early = match stage {
            Stage::Vertex | Stage::Hull | Stage::Domain => rows().any(picks_a_layer),
            _ => stage == Stage::Geometry && interface.inputs.iter().any(picks_a_layer),
        };
        features.set_if(Self::ARRAY_INDEX_BEFORE_GEOMETRY, picks_early);
        features
    }

    #[inline]
    pub(crate) fn set_if(&mut self, feature: Self, is_needed: bool) {
        if is_needed {
            *self |= feature;
        }
    }
}
