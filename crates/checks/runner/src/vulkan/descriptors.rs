//! The descriptor sets of one draw or dispatch. As in Direct3D, a register with nothing bound reads as zero.

use std::any::Any;
use std::rc::Rc;

use ash::vk;

use super::bindings::{Bindings, Resource};
use super::device::{Device, Owned};
use super::image::{self, Image};
use super::{Buffer, Pipeline};
use crate::outcome::Result;
use crate::route::{Descriptor, Register, View};
use crate::script::{CONSTANT_BUFFER_BYTES, Format, Sampler, Slot, Texture};

pub struct DescriptorSets {
    pub sets: Vec<vk::DescriptorSet>,
    pool: Owned<vk::DescriptorPool>,
    /// The views, samplers and blank resources that the sets name.
    kept: Vec<Box<dyn Any>>,
}

impl DescriptorSets {
    pub fn new(pipeline: &Pipeline, bindings: &Bindings) -> Result<Self> {
        let (device, modules) = (&pipeline.handle.device, &pipeline.key.modules);
        let size = |descriptor: &Descriptor| vk::DescriptorPoolSize {
            ty: descriptor.kind,
            descriptor_count: descriptor.count,
        };
        let mut sizes: Vec<_> = modules.iter().flat_map(|module| &module.descriptors).map(size).collect();
        // A pool may not be empty.
        sizes.push(vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLER, descriptor_count: 1 });
        let layouts: Vec<_> = pipeline.set_layouts.iter().map(|layout| **layout).collect();
        // SAFETY: see the module's note.
        let mut all = unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
            let pool =
                device.own(device.raw.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            Self { sets: device.raw.allocate_descriptor_sets(&info)?, pool, kept: Vec::new() }
        };
        for (module, set) in modules.iter().zip(all.sets.clone()) {
            for descriptor in &module.descriptors {
                (0..descriptor.count).try_for_each(|element| all.write(set, descriptor, element, bindings))?;
            }
        }
        Ok(all)
    }

    fn write(
        &mut self,
        set: vk::DescriptorSet,
        descriptor: &Descriptor,
        element: u32,
        bindings: &Bindings,
    ) -> Result<()> {
        let device = self.pool.device.clone();
        let slot = descriptor.register.slot(element);
        let bound = slot.filter(|_| descriptor.space == 0).and_then(|slot| bindings.resources.get(&slot));
        let blank = slot.filter(|_| bound.is_none()).map(|slot| blank(&device, slot, descriptor)).transpose()?;
        let mut image = [vk::DescriptorImageInfo::default().image_layout(image::LAYOUT)];
        let (mut buffer, mut texels) =
            ([vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)], [vk::BufferView::null()]);
        if let Register::Sampler { index, compares } | Register::Combined { index, compares } = descriptor.register {
            let state = bindings.samplers.get(&(index + element)).copied().unwrap_or_default();
            image[0].sampler = self.keep(sampler(&device, state, compares.then_some(state.comparison))?);
        }
        match (slot.zip(bound.or(blank.as_ref())), descriptor.kind) {
            (None, _) => {}
            (Some((_, Resource::Image(resource))), kind) if holds_image(kind) => {
                image[0].image_view = self.keep(resource.view(descriptor.view.kind)?);
            }
            (
                Some((_, Resource::Buffer(resource))),
                vk::DescriptorType::UNIFORM_BUFFER | vk::DescriptorType::STORAGE_BUFFER,
            ) => {
                buffer[0].buffer = *resource.handle;
            }
            (Some((_, Resource::Buffer(resource))), kind) if !holds_image(kind) => {
                texels[0] = self.keep(resource.view()?)
            }
            (Some((slot, _)), _) => {
                return Err(format!("the shader and the script disagree on whether {slot} is a texture").into());
            }
        }
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(descriptor.binding)
            .dst_array_element(element)
            .descriptor_type(descriptor.kind)
            .image_info(&image)
            .buffer_info(&buffer)
            .texel_buffer_view(&texels);
        // SAFETY: see the module's note. The descriptor's type says which of the three arrays is read.
        unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        self.kept.push(Box::new(blank));
        Ok(())
    }

    fn keep<T: Copy + 'static>(&mut self, object: Owned<T>) -> T {
        let handle = *object;
        self.kept.push(Box::new(object));
        handle
    }
}

fn holds_image(kind: vk::DescriptorType) -> bool {
    use vk::DescriptorType as Kind;
    matches!(kind, Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE | Kind::COMBINED_IMAGE_SAMPLER)
}

/// What stands in for a resource that is not bound.
fn blank(device: &Rc<Device>, slot: Slot, descriptor: &Descriptor) -> Result<Resource> {
    const LEAST_SAMPLES: u32 = 4;
    let View { kind, is_multisampled, channel } = descriptor.view;
    let format = Format::four_of(channel);
    if !holds_image(descriptor.kind) {
        return Buffer::new(device, format, CONSTANT_BUFFER_BYTES as u64, &[]).map(Resource::Buffer);
    }
    let layers = if image::is_cube(kind) { Texture::CUBE_FACES } else { 1 };
    let samples = if is_multisampled { LEAST_SAMPLES } else { 1 };
    Image::new(device, slot, format, Texture { kind, layers, samples, ..Texture::flat(1, 1) }, &[]).map(Resource::Image)
}

fn sampler(device: &Rc<Device>, state: Sampler, comparison: Option<vk::CompareOp>) -> Result<Owned<vk::Sampler>> {
    let ([minify, magnify, between_levels], [u, v, w]) = (state.filters, state.address);
    let info = vk::SamplerCreateInfo::default()
        .min_filter(minify)
        .mag_filter(magnify)
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(between_levels.as_raw()))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .compare_enable(comparison.is_some())
        .compare_op(comparison.unwrap_or_default())
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: see the module's note.
    Ok(unsafe { device.own(device.raw.create_sampler(&info, None)?, ash::Device::destroy_sampler) })
}
