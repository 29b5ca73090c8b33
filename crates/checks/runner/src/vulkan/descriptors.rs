//! The descriptor sets of one draw or dispatch. As in Direct3D, a register with nothing bound reads as zero.

use std::any::Any;
use std::rc::Rc;

use ash::vk;

use super::bindings::{Bindings, Resource};
use super::device::{Device, Owned};
use super::image::{self, Image};
use super::{Buffer, Pipeline, Structure};
use crate::outcome::Result;
use crate::route::{Descriptor, View};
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
        let size = |it: &Descriptor| vk::DescriptorPoolSize { ty: it.kind, descriptor_count: it.count };
        let mut sizes: Vec<_> = modules.iter().flat_map(|module| &module.descriptors).map(size).collect();
        // A pool may not be empty.
        sizes.push(vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLER, descriptor_count: 1 });
        let layouts: Vec<_> = pipeline.set_layouts.iter().map(|layout| **layout).collect();
        let mut all = unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
            let pool =
                device.own(device.raw.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            Self { sets: device.raw.allocate_descriptor_sets(&info)?, pool, kept: Vec::new() }
        };
        for (module, set) in modules.iter().zip(all.sets.clone()) {
            for (binding, descriptor) in (0..).zip(&module.descriptors) {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
                for element in 0..descriptor.count {
                    all.write(write.dst_array_element(element), descriptor, bindings)?;
                }
            }
        }
        Ok(all)
    }

    /// `write` names one element of the descriptor.
    fn write(&mut self, write: vk::WriteDescriptorSet, descriptor: &Descriptor, bindings: &Bindings) -> Result<()> {
        use vk::DescriptorType as Kind;
        let (device, element) = (self.pool.device.clone(), write.dst_array_element);
        let (kind, view) = (descriptor.kind, descriptor.view.kind);
        if kind == Kind::ACCELERATION_STRUCTURE_KHR {
            return self
                .write_scene(write.descriptor_type(kind), bindings.scenes.get(&(descriptor.register + element)));
        }
        let mut image = [vk::DescriptorImageInfo::default().image_layout(image::LAYOUT)];
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let (mut texels, mut stand_in) = ([vk::BufferView::null()], None);
        if matches!(kind, Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER) {
            let state = bindings.samplers.get(&(descriptor.register + element)).copied().unwrap_or_default();
            image[0].sampler = self.keep(sampler(&device, state, descriptor.compares)?);
        }
        if let Some(slot) = descriptor.slot(element) {
            let resource = match bindings.resources.get(&slot) {
                Some(bound) if descriptor.space == 0 => bound,
                _ => stand_in.insert(blank(&device, slot, descriptor)?),
            };
            match (resource, kind) {
                (Resource::Image(it), _) if holds_image(kind) => image[0].image_view = self.keep(it.view(view)?),
                (Resource::Buffer(it), Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER) => buffer[0].buffer = *it.handle,
                (Resource::Buffer(it), _) if !holds_image(kind) => texels[0] = self.keep(it.view()?),
                _ => return Err(format!("the shader and the script disagree on whether {slot} is a texture").into()),
            }
        }
        let write = write.descriptor_type(kind).image_info(&image).buffer_info(&buffer).texel_buffer_view(&texels);
        // SAFETY: the descriptor's type says which of the three arrays is read.
        unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        self.kept.push(Box::new(stand_in));
        Ok(())
    }

    fn write_scene(&mut self, write: vk::WriteDescriptorSet, bound: Option<&Structure>) -> Result<()> {
        let (device, mut empty) = (&self.pool.device, None);
        let handles = [match bound {
            Some(scene) => scene.handle,
            None => empty.insert(Structure::of_instances(device, Vec::new())?).handle,
        }];
        let mut scenes = vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&handles);
        unsafe { device.raw.update_descriptor_sets(&[write.descriptor_count(1).push_next(&mut scenes)], &[]) };
        self.kept.push(Box::new(empty));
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

fn sampler(device: &Rc<Device>, state: Sampler, compares: bool) -> Result<Owned<vk::Sampler>> {
    let ([minify, magnify, between_levels], [u, v, w]) = (state.filters, state.address);
    let info = vk::SamplerCreateInfo::default()
        .min_filter(minify)
        .mag_filter(magnify)
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(between_levels.as_raw()))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .compare_enable(compares)
        .compare_op(state.comparison)
        .mip_lod_bias(state.bias)
        .min_lod(state.levels[0])
        .max_lod(state.levels[1]);
    Ok(unsafe { device.own(device.raw.create_sampler(&info, None)?, ash::Device::destroy_sampler) })
}
