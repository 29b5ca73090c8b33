//! Buffers. All are in memory that the host can see, and may be put to any use.

use std::ops::Range;
use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags as Usage};

use super::device::{Device, Owned};
use crate::outcome::Result;
use crate::script::{Capability, Format};

const MOST_BYTES: u64 = 1 << 30;

pub struct Buffer {
    pub handle: Owned<vk::Buffer>,
    pub bytes: u64,
    /// How shaders see its texels.
    format: Format,
    mapped: *mut u8,
    _memory: Owned<vk::DeviceMemory>,
}

impl Buffer {
    /// A buffer that starts with `data`, and is zero after that.
    pub fn new(device: &Rc<Device>, format: Format, bytes: u64, data: &[u8]) -> Result<Self> {
        Self::with_usage(device, format, bytes, data, Usage::empty())
    }

    /// One for ray tracing, with the address of its data, which is as aligned as any device asks.
    pub fn addressed(device: &Rc<Device>, bytes: u64, data: &[u8]) -> Result<(Self, vk::DeviceAddress)> {
        const ALIGNMENT: u64 = 256;
        let mut usage = Usage::SHADER_DEVICE_ADDRESS
            | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
            | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        if device.supports(Capability::RayPipelines) {
            usage |= Usage::SHADER_BINDING_TABLE_KHR;
        }
        device.structures()?;
        let mut buffer = Self::with_usage(device, Format::WORD, bytes + ALIGNMENT, &[], usage)?;
        let start = unsafe {
            device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(*buffer.handle))
        };
        let address = start.next_multiple_of(ALIGNMENT);
        buffer.write((address - start) as usize, data).map(|()| (buffer, address))
    }

    fn with_usage(device: &Rc<Device>, format: Format, bytes: u64, data: &[u8], more: Usage) -> Result<Self> {
        if !(1..=MOST_BYTES).contains(&bytes) {
            return Err(format!("a resource must have from 1 to {MOST_BYTES} bytes").into());
        }
        let copied = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let texels = Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let usage = more | copied | texels | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the mapping is at least `bytes` long.
        let mut buffer = unsafe {
            let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
            let handle = device.own(device.raw.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = device.allocate(device.raw.get_buffer_memory_requirements(*handle), visible)?;
            device.raw.bind_buffer_memory(*handle, *memory, 0)?;
            let mapped = device.raw.map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
            mapped.write_bytes(0, bytes as usize);
            Self { handle, bytes, format, mapped, _memory: memory }
        };
        buffer.write(0, data)?;
        Ok(buffer)
    }

    pub fn write(&mut self, offset: usize, data: &[u8]) -> Result<()> {
        self.check(&(offset..offset + data.len()))?;
        // SAFETY: the range is inside the mapping, and the device is idle.
        unsafe { self.mapped.add(offset).copy_from_nonoverlapping(data.as_ptr(), data.len()) };
        Ok(())
    }

    pub fn read(&self, range: Range<usize>) -> Result<Vec<u8>> {
        self.check(&range)?;
        // SAFETY: the range is inside the mapping, and the device is idle.
        Ok(unsafe { std::slice::from_raw_parts(self.mapped.add(range.start), range.len()) }.to_vec())
    }

    fn check(&self, range: &Range<usize>) -> Result<()> {
        if range.start <= range.end && range.end as u64 <= self.bytes {
            return Ok(());
        }
        Err(format!("bytes {range:?} lie outside a resource of {}", self.bytes).into())
    }

    pub fn view(&self) -> Result<Owned<vk::BufferView>> {
        let info =
            vk::BufferViewCreateInfo::default().buffer(*self.handle).format(self.format.vulkan).range(vk::WHOLE_SIZE);
        let device = &self.handle.device;
        Ok(unsafe { device.own(device.raw.create_buffer_view(&info, None)?, ash::Device::destroy_buffer_view) })
    }
}
