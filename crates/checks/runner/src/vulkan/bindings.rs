//! The resources that a script has made, by slot.

use std::collections::BTreeMap;

use super::buffer::Buffer;
use super::image::Image;
use super::scene::Structure;
use crate::script::{Sampler, Slot};

pub enum Resource {
    Buffer(Buffer),
    Image(Image),
}

/// All that shaders and the rasteriser can reach.
#[derive(Default)]
pub struct Bindings {
    pub resources: BTreeMap<Slot, Resource>,
    pub samplers: BTreeMap<u32, Sampler>,
    pub scenes: BTreeMap<u32, Structure>,
}

impl Bindings {
    pub fn image(&self, slot: Slot) -> Option<&Image> {
        if let Some(Resource::Image(image)) = self.resources.get(&slot) { Some(image) } else { None }
    }

    pub fn buffer(&self, slot: Slot) -> Option<&Buffer> {
        if let Some(Resource::Buffer(buffer)) = self.resources.get(&slot) { Some(buffer) } else { None }
    }

    /// The render targets by index, up to the last that is bound.
    pub fn render_targets(&self) -> Vec<Option<&Image>> {
        const MOST_TARGETS: u32 = 8;
        let mut targets: Vec<_> = (0..MOST_TARGETS).map(|index| self.image(Slot::RenderTarget(index))).collect();
        while targets.pop_if(|target| target.is_none()).is_some() {}
        targets
    }

    /// The render targets and the depth buffer.
    pub fn attachments(&self) -> impl Iterator<Item = &Image> {
        self.render_targets().into_iter().flatten().chain(self.image(Slot::Depth))
    }
}
