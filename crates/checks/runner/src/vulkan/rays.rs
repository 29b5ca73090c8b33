//! What a pipeline of ray tracing has beside its one module: groups of shaders, and the tables that pick among them.

use std::ffi::CString;
use std::rc::Rc;

use ash::vk;

use super::buffer::Buffer;
use super::device::Device;
use crate::outcome::Result;

/// Of the identifier of a group. Vulkan allows no other size.
const HANDLE_BYTES: usize = 32;
/// No device asks more of a record.
const RECORD_ALIGNMENT: usize = 64;

#[derive(PartialEq)]
pub struct Rays {
    /// The stage and the name of each entry point.
    pub shaders: Vec<(vk::ShaderStageFlags, CString)>,
    /// For ray generation, misses, hits and calls.
    pub tables: [Vec<Record>; 4],
    pub depth: u32,
    pub flags: vk::PipelineCreateFlags,
}

/// Each has a group of its own.
#[derive(PartialEq)]
pub struct Record {
    pub kind: vk::RayTracingShaderGroupTypeKHR,
    /// The positions of its general, closest-hit, any-hit and intersection shaders.
    pub shaders: [Option<u32>; 4],
    pub data: Vec<u8>,
}

impl Rays {
    /// `module` says all about a stage but which it is, and its name.
    pub fn create(
        &self,
        device: &Device,
        module: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let stages: Vec<_> = self.shaders.iter().map(|(stage, name)| module.stage(*stage).name(name)).collect();
        let group = |record: &Record| {
            let [general, closest, any, intersection] = record.shaders.map(|it| it.unwrap_or(vk::SHADER_UNUSED_KHR));
            let group = vk::RayTracingShaderGroupCreateInfoKHR::default().ty(record.kind).general_shader(general);
            group.closest_hit_shader(closest).any_hit_shader(any).intersection_shader(intersection)
        };
        let groups: Vec<_> = self.tables.iter().flatten().map(group).collect();
        let info = vk::RayTracingPipelineCreateInfoKHR::default().flags(self.flags).stages(&stages).groups(&groups);
        let info = info.max_pipeline_ray_recursion_depth(self.depth).layout(layout);
        let created = unsafe {
            device.rays()?.create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None)
        };
        Ok(created.map_err(|(_, error)| error)?[0])
    }

    /// Each table in a buffer, and where it lies.
    pub fn write_tables(
        &self,
        device: &Rc<Device>,
        pipeline: vk::Pipeline,
    ) -> Result<Vec<(Buffer, vk::StridedDeviceAddressRegionKHR)>> {
        let count = self.tables.iter().flatten().count();
        let handles = unsafe {
            device.rays()?.get_ray_tracing_shader_group_handles(pipeline, 0, count as u32, count * HANDLE_BYTES)
        }?;
        let mut handles = handles.chunks(HANDLE_BYTES);
        let write = |table: &Vec<Record>| {
            let longest = table.iter().map(|record| record.data.len()).max().unwrap_or(0);
            let (stride, mut bytes) = ((HANDLE_BYTES + longest).next_multiple_of(RECORD_ALIGNMENT), Vec::new());
            for (record, handle) in table.iter().zip(&mut handles) {
                bytes.extend(handle.iter().chain(&record.data).chain(std::iter::repeat(&0)).take(stride));
            }
            let (buffer, device_address) = Buffer::addressed(device, bytes.len() as u64, &bytes)?;
            Ok((
                buffer,
                vk::StridedDeviceAddressRegionKHR { device_address, stride: stride as u64, size: bytes.len() as u64 },
            ))
        };
        self.tables.iter().map(write).collect()
    }
}
