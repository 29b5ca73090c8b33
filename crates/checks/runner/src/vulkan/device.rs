//! The device: opening it, what it can do, its memory, and running commands on it.

use std::ops::Deref;
use std::rc::Rc;

use ash::vk;

use super::features::{self, Made};
use crate::outcome::Result;
use crate::script::Capability;

pub struct Device {
    pub raw: ash::Device,
    /// The tags that hold in a script's conditions.
    pub tags: &'static [&'static str],
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    capabilities: Vec<Capability>,
    loads_any_format: bool,
    queue: vk::Queue,
    commands: vk::CommandPool,
    _loader: ash::Entry,
}

impl Device {
    /// Opens the first device that has Vulkan 1.3, with every feature that it has.
    pub fn open() -> Result<Rc<Self>> {
        // SAFETY: the loader outlives all that comes from it.
        unsafe {
            let loader = ash::Entry::load().map_err(|error| format!("cannot load Vulkan: {error}"))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let (physical, family) = choose(&instance)?;
            let Made { device: raw, capabilities, reads_without_format } =
                features::create(&instance, physical, family)?;
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let name = instance.get_physical_device_properties(physical).device_name.map(|byte| byte as u8);
            let is_lavapipe = name.starts_with(b"llvmpipe");
            Ok(Rc::new(Self {
                tags: if is_lavapipe { &["vulkan", "llvmpipe"] } else { &["vulkan"] },
                // lavapipe always goes by the format of the view, though its older releases do not say so.
                loads_any_format: is_lavapipe || reads_without_format,
                queue: raw.get_device_queue(family, 0),
                commands: raw.create_command_pool(&pool, None)?,
                raw,
                instance,
                physical,
                capabilities,
                _loader: loader,
            }))
        }
    }

    pub fn supports(&self, capability: Capability) -> bool {
        let Capability::UavLoad(format) = capability else { return self.capabilities.contains(&capability) };
        let is_one_word = [vk::Format::R32_SFLOAT, vk::Format::R32_SINT, vk::Format::R32_UINT].contains(&format);
        let mut extended = vk::FormatProperties3::default();
        let mut properties = vk::FormatProperties2::default().push_next(&mut extended);
        unsafe { self.instance.get_physical_device_format_properties2(self.physical, format, &mut properties) };
        is_one_word
            || self.loads_any_format
            || extended.optimal_tiling_features.contains(vk::FormatFeatureFlags2::STORAGE_READ_WITHOUT_FORMAT)
    }

    pub fn meshes(&self) -> Result<ash::ext::mesh_shader::Device> {
        if !self.supports(Capability::MeshShader) {
            return Err("the device has no mesh shaders".into());
        }
        Ok(ash::ext::mesh_shader::Device::new(&self.instance, &self.raw))
    }

    /// Fails unless the device can make this image.
    pub fn check_image(&self, info: &vk::ImageCreateInfo) -> Result<()> {
        let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = *info;
        let ask = ash::Instance::get_physical_device_image_format_properties;
        let most = unsafe { ask(&self.instance, self.physical, format, image_type, tiling, usage, flags) }?;
        let longest_side = extent.width.max(extent.height).max(extent.depth);
        let sizes = [
            (extent.width, most.max_extent.width),
            (extent.height, most.max_extent.height),
            (extent.depth, most.max_extent.depth),
            (info.array_layers, most.max_array_layers),
            (info.mip_levels, u32::BITS - longest_side.leading_zeros()),
        ];
        let has_samples = info.samples.as_raw().is_power_of_two() && most.sample_counts.contains(info.samples);
        if has_samples && sizes.iter().all(|(size, most)| (1..=*most).contains(size)) {
            return Ok(());
        }
        Err("the device cannot make a texture of this size, or with this many levels or samples".into())
    }

    pub fn structures(&self) -> Result<ash::khr::acceleration_structure::Device> {
        if !self.supports(Capability::AccelerationStructures) {
            return Err("the device has no acceleration structures".into());
        }
        Ok(ash::khr::acceleration_structure::Device::new(&self.instance, &self.raw))
    }

    pub fn rays(&self) -> Result<ash::khr::ray_tracing_pipeline::Device> {
        if !self.supports(Capability::RayPipelines) {
            return Err("the device has no pipelines of ray tracing".into());
        }
        Ok(ash::khr::ray_tracing_pipeline::Device::new(&self.instance, &self.raw))
    }

    pub fn allocate(
        self: &Rc<Self>,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<Owned<vk::DeviceMemory>> {
        unsafe {
            let properties = self.instance.get_physical_device_memory_properties(self.physical);
            let (index, _) = (0..)
                .zip(properties.memory_types_as_slice())
                .find(|(index, kind)| needs.memory_type_bits & 1 << index != 0 && kind.property_flags.contains(flags))
                .ok_or("the device has no fitting memory")?;
            let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            if self.supports(Capability::AccelerationStructures) {
                info = info.push_next(&mut addressed);
            }
            Ok(self.own(self.raw.allocate_memory(&info, None)?, ash::Device::free_memory))
        }
    }

    /// Records commands, runs them and waits. They see all earlier writes, and the host sees theirs.
    pub fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        let everything = vk::PipelineStageFlags::ALL_COMMANDS;
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ);
        let allocation = vk::CommandBufferAllocateInfo::default().command_pool(self.commands).command_buffer_count(1);
        unsafe {
            let buffers = self.raw.allocate_command_buffers(&allocation)?;
            self.raw.begin_command_buffer(buffers[0], &vk::CommandBufferBeginInfo::default())?;
            record(&self.raw, buffers[0]);
            let (later, flags) = (everything | vk::PipelineStageFlags::HOST, vk::DependencyFlags::empty());
            self.raw.cmd_pipeline_barrier(buffers[0], everything, later, flags, &[barrier], &[], &[]);
            self.raw.end_command_buffer(buffers[0])?;
            let submission = vk::SubmitInfo::default().command_buffers(&buffers);
            self.raw.queue_submit(self.queue, &[submission], vk::Fence::null())?;
            self.raw.queue_wait_idle(self.queue)?;
            self.raw.free_command_buffers(self.commands, &buffers);
        }
        Ok(())
    }

    /// # Safety
    /// The handle is new and of this device, and `destroy` is its destructor.
    pub unsafe fn own<T: Copy>(self: &Rc<Self>, handle: T, destroy: Destroy<T>) -> Owned<T> {
        Owned { device: self.clone(), handle, destroy }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: each object holds the device, so none is left.
        unsafe {
            self.raw.destroy_command_pool(self.commands, None);
            self.raw.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// A device, and its queue family that does everything.
fn choose(instance: &ash::Instance) -> Result<(vk::PhysicalDevice, u32)> {
    let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    for device in unsafe { instance.enumerate_physical_devices() }? {
        let families = unsafe { instance.get_physical_device_queue_family_properties(device) };
        if unsafe { instance.get_physical_device_properties(device) }.api_version >= vk::API_VERSION_1_3
            && let Some(family) = families.iter().position(|family| family.queue_flags.contains(both))
        {
            return Ok((device, family as u32));
        }
    }
    Err("no device has Vulkan 1.3".into())
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// A Vulkan object that is destroyed when dropped.
pub struct Owned<T: Copy> {
    pub device: Rc<Device>,
    handle: T,
    destroy: Destroy<T>,
}

impl<T: Copy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the promise made to `Device::own`.
        unsafe { (self.destroy)(&self.device.raw, self.handle, None) }
    }
}
