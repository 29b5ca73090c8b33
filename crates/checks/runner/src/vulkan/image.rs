//! Textures: filling, clearing, copying and reading them.

use std::rc::Rc;

use ash::vk;

use super::Buffer;
use super::device::{Device, Owned};
use crate::outcome::Result;
use crate::script::{Channel, Format, Slot, Texture};

pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub struct Image {
    pub format: Format,
    pub texture: Texture,
    handle: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
}

impl Image {
    /// A texture that starts with `data`, and is zero after that.
    pub fn new(device: &Rc<Device>, slot: Slot, format: Format, texture: Texture, data: &[u8]) -> Result<Self> {
        let info = describe(slot, format, texture);
        device.check_image(&info)?;
        let image = unsafe {
            let handle = device.own(device.raw.create_image(&info, None)?, ash::Device::destroy_image);
            let needs = device.raw.get_image_memory_requirements(*handle);
            let memory = device.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            device.raw.bind_image_memory(*handle, *memory, 0)?;
            Self { format, texture, handle, _memory: memory }
        };
        let barrier = vk::ImageMemoryBarrier::default()
            .image(*image.handle)
            .new_layout(LAYOUT)
            .dst_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .subresource_range(image.whole());
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        device.submit(|raw, commands| unsafe {
            raw.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], &[barrier])
        })?;
        if data.is_empty() || texture.samples > 1 { image.clear([0.0; 4]) } else { image.upload(data) }?;
        Ok(image)
    }

    fn upload(&self, data: &[u8]) -> Result<()> {
        let (mut regions, mut bytes) = (Vec::new(), 0);
        for level in 0..self.texture.levels {
            let [width, height, depth] = self.size().map(|side| (side >> level).max(1));
            let region = vk::BufferImageCopy::default().buffer_offset(bytes).image_subresource(self.level(level));
            regions.push(region.image_extent(vk::Extent3D { width, height, depth }));
            bytes +=
                [width, height, depth, self.texture.layers, self.format.bytes].map(u64::from).iter().product::<u64>();
        }
        let staging = Buffer::new(&self.handle.device, self.format, bytes.max(data.len() as u64), data)?;
        self.handle.device.submit(|raw, commands| unsafe {
            raw.cmd_copy_buffer_to_image(commands, *staging.handle, *self.handle, LAYOUT, &regions);
        })
    }

    pub fn clear(&self, values: [f32; 4]) -> Result<()> {
        let colour = match self.format.channel {
            Channel::Signed => vk::ClearColorValue { int32: values.map(|value| value as i32) },
            Channel::Unsigned => vk::ClearColorValue { uint32: values.map(|value| value as u32) },
            Channel::Float | Channel::Depth => vk::ClearColorValue { float32: values },
        };
        self.handle.device.submit(|raw, commands| unsafe {
            if self.format.channel == Channel::Depth {
                let depth = vk::ClearDepthStencilValue { depth: values[0].clamp(0.0, 1.0), stencil: 0 };
                raw.cmd_clear_depth_stencil_image(commands, *self.handle, LAYOUT, &depth, &[self.whole()]);
            } else {
                raw.cmd_clear_color_image(commands, *self.handle, LAYOUT, &colour, &[self.whole()]);
            }
        })
    }

    /// Copies the first level into a texture of the same size. If that has one sample a pixel, it gets their mean.
    pub fn copy_to(&self, other: &Self) -> Result<()> {
        let (texture, level) = (self.texture, self.level(0));
        let resolves = texture.samples > 1 && other.texture.samples == 1 && self.format.channel != Channel::Depth;
        let form = |it: &Self| (it.format.bytes, it.aspect(), it.texture.extent, it.texture.layers);
        if form(self) != form(other) || texture.samples != other.texture.samples && !resolves {
            return Err("the two textures differ in size, format or samples".into());
        }
        let (from, to) = (*self.handle, *other.handle);
        self.handle.device.submit(|raw, commands| unsafe {
            if resolves {
                let region = vk::ImageResolve::default().src_subresource(level).dst_subresource(level);
                raw.cmd_resolve_image(commands, from, LAYOUT, to, LAYOUT, &[region.extent(texture.extent)]);
            } else {
                let region = vk::ImageCopy::default().src_subresource(level).dst_subresource(level);
                raw.cmd_copy_image(commands, from, LAYOUT, to, LAYOUT, &[region.extent(texture.extent)]);
            }
        })
    }

    /// The texels of a rectangle of one layer or slice of the first level, row by row.
    pub fn read(&self, area: [u32; 4], layer: u32) -> Result<Vec<u8>> {
        let (device, [left, top, right, bottom], [width, height, depth]) = (&self.handle.device, area, self.size());
        if right > width || bottom > height || layer >= depth * self.texture.layers {
            return Err(format!("the probe lies outside a texture of {width} by {height}").into());
        } else if self.texture.samples > 1 {
            let resolved =
                Self::new(device, Slot::RenderTarget(0), self.format, Texture { samples: 1, ..self.texture }, &[])?;
            return self.copy_to(&resolved).and_then(|()| resolved.read(area, layer));
        }
        let (slice, layer) = if depth > 1 { (layer, 0) } else { (0, layer) };
        let region = vk::BufferImageCopy::default()
            .image_subresource(self.level(0).base_array_layer(layer).layer_count(1))
            .image_offset(vk::Offset3D { x: left as i32, y: top as i32, z: slice as i32 })
            .image_extent(vk::Extent3D { width: right - left, height: bottom - top, depth: 1 });
        let bytes = u64::from(right - left) * u64::from(bottom - top) * u64::from(self.format.bytes);
        let staging = Buffer::new(device, self.format, bytes, &[])?;
        device.submit(|raw, commands| unsafe {
            raw.cmd_copy_image_to_buffer(commands, *self.handle, LAYOUT, *staging.handle, &[region]);
        })?;
        staging.read(0..bytes as usize)
    }

    /// A view of the wanted kind if the texture allows that, or else of the texture's own.
    pub fn view(&self, wanted: vk::ImageViewType) -> Result<Owned<vk::ImageView>> {
        use vk::ImageViewType as Kind;
        let own = self.texture.kind;
        let fits = image_type(wanted) == image_type(own) && (is_cube(own) || !is_cube(wanted));
        let kind = if fits { wanted } else { own };
        let layers = match kind {
            Kind::TYPE_1D | Kind::TYPE_2D => 1,
            Kind::CUBE => Texture::CUBE_FACES,
            _ => self.texture.layers,
        };
        let info = vk::ImageViewCreateInfo::default().image(*self.handle).view_type(kind).format(self.format.vulkan);
        let (info, device) = (info.subresource_range(self.whole().layer_count(layers)), &self.handle.device);
        Ok(unsafe { device.own(device.raw.create_image_view(&info, None)?, ash::Device::destroy_image_view) })
    }

    fn size(&self) -> [u32; 3] {
        [self.texture.extent.width, self.texture.extent.height, self.texture.extent.depth]
    }

    fn aspect(&self) -> vk::ImageAspectFlags {
        if self.format.channel == Channel::Depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    fn whole(&self) -> vk::ImageSubresourceRange {
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.aspect());
        range.level_count(self.texture.levels).layer_count(self.texture.layers)
    }

    fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        let (aspect_mask, layer_count) = (self.aspect(), self.texture.layers);
        vk::ImageSubresourceLayers { aspect_mask, mip_level: level, base_array_layer: 0, layer_count }
    }
}

fn describe(slot: Slot, format: Format, texture: Texture) -> vk::ImageCreateInfo<'static> {
    use vk::ImageUsageFlags as Usage;
    let usage = match slot {
        Slot::RenderTarget(_) => Usage::COLOR_ATTACHMENT,
        Slot::Depth => Usage::DEPTH_STENCIL_ATTACHMENT,
        Slot::Unordered(_) => Usage::STORAGE,
        _ => Usage::SAMPLED,
    };
    let flags = if is_cube(texture.kind) { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() };
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(image_type(texture.kind))
        .format(format.vulkan)
        .extent(texture.extent)
        .mip_levels(texture.levels)
        .array_layers(texture.layers)
        .samples(vk::SampleCountFlags::from_raw(texture.samples))
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
}

fn image_type(kind: vk::ImageViewType) -> vk::ImageType {
    match kind {
        vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_1D_ARRAY => vk::ImageType::TYPE_1D,
        vk::ImageViewType::TYPE_3D => vk::ImageType::TYPE_3D,
        _ => vk::ImageType::TYPE_2D,
    }
}

pub fn is_cube(kind: vk::ImageViewType) -> bool {
    matches!(kind, vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY)
}
