//! The `SFI0` chunk: what a shader needs of the device beyond its model.

use bitflags::bitflags;
use hlslc_interface::{Bound, Placement, Precision, RegisterClass, ResourceFlags, ResourceKind, SystemValue, Varying};
use hlslc_target::{Model, Stage};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        const DOUBLES = 1;
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 1;
        const VIEWS_AT_EVERY_STAGE = 1 << 2;
        const MANY_VIEWS = 1 << 3;
        const MINIMUM_PRECISION = 1 << 4;
        const DOUBLE_EXTENSIONS = 1 << 5;
        const SHADER_EXTENSIONS = 1 << 6;
        const LEVEL_9_COMPARISON_FILTERING = 1 << 7;
        const TILED_RESOURCES = 1 << 8;
        const STENCIL_REF = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const TYPED_VIEW_LOADS = 1 << 11;
        const RASTERIZER_ORDERED_VIEWS = 1 << 12;
        const ARRAY_INDEX_BEFORE_GEOMETRY = 1 << 13;
    }
}

/// The view slots that every Direct3D 11 device has.
const BASIC_VIEW_SLOTS: u32 = 8;

impl Features {
    /// What the bindings and signatures need, whatever the code does.
    pub fn of_interface(placement: &Placement<'_>) -> Self {
        let interface = placement.interface;
        let (stage, model) = (interface.profile.stage, interface.profile.model);
        let mut features = Self::empty();
        for Bound { resource, usage, binding } in placement.all_bound() {
            let compares = resource.flags.contains(ResourceFlags::COMPARISON);
            features.set_if(Self::LEVEL_9_COMPARISON_FILTERING, compares && interface.profile.is_level9());
            let is_untyped = resource.kind.is_raw() || resource.kind.is_structured();
            features
                .set_if(Self::RAW_AND_STRUCTURED_BUFFERS, is_untyped && model < Model::V5_0 && stage != Stage::Compute);
            if resource.kind.class() == RegisterClass::View {
                // On 5.1 a range counts as one slot, however long it is.
                let slots = if model >= Model::V5_1 { 1 } else { usage.span(resource, model).unwrap_or(1) };
                let end = binding.range.saturating_add(slots);
                features.set_if(Self::VIEWS_AT_EVERY_STAGE, !matches!(stage, Stage::Pixel | Stage::Compute));
                features.set_if(Self::MANY_VIEWS, end > BASIC_VIEW_SLOTS);
                // Every device loads single 32-bit components from a view.
                let is_typed = resource.kind == ResourceKind::TypedView;
                features.set_if(Self::TYPED_VIEW_LOADS, is_typed && usage.is_loaded && resource.components > 1);
                features
                    .set_if(Self::RASTERIZER_ORDERED_VIEWS, resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED));
            }
        }
        let rows = || interface.inputs.iter().chain(interface.outputs.iter()).chain(interface.patch_constants.iter());
        features.set_if(
            Self::MINIMUM_PRECISION,
            placement.uses_minimum_precision || rows().any(|row| row.precision != Precision::Full),
        );
        let picks_a_layer = |row: &Varying| {
            matches!(row.system_value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex)
        };
        features.set_if(
            Self::ARRAY_INDEX_BEFORE_GEOMETRY,
            match stage {
                Stage::Vertex | Stage::Hull | Stage::Domain => rows().any(picks_a_layer),
                Stage::Geometry => interface.inputs.iter().any(picks_a_layer),
                _ => false,
            },
        );
        features
    }

    #[inline]
    pub(crate) fn set_if(&mut self, feature: Self, is_needed: bool) {
        if is_needed {
            *self |= feature;
        }
    }
}
