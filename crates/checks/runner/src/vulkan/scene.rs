//! Acceleration structures: those of geometry, and the scenes that have instances of them.

use std::rc::Rc;

use ash::khr::acceleration_structure;
use ash::vk::{self, AccelerationStructureTypeKHR as Level};

use super::buffer::Buffer;
use super::device::Device;
use crate::outcome::Result;

/// Three rows of four.
pub type Transform = [f32; 12];

pub struct Geometry<'a> {
    pub shape: Shape<'a>,
    /// The vertices or the boxes.
    pub data: &'a [u8],
    pub stride: u32,
    pub count: u32,
    pub is_opaque: bool,
}

pub enum Shape<'a> {
    /// The indexes come with their type and their count.
    Triangles {
        format: vk::Format,
        indexes: Option<(&'a [u8], vk::IndexType, u32)>,
        transform: Option<Transform>,
    },
    Boxes,
}

pub struct Instance {
    pub of: Rc<Structure>,
    pub transform: Transform,
    pub id: u32,
    pub mask: u8,
    /// What it adds to the index of a hit group.
    pub contribution: u32,
    pub flags: u8,
}

pub struct Structure {
    pub handle: vk::AccelerationStructureKHR,
    functions: acceleration_structure::Device,
    _memory: Buffer,
    parts: Vec<Rc<Structure>>,
}

/// A geometry, and how many primitives it has.
type Part = (vk::AccelerationStructureGeometryKHR<'static>, u32);

impl Structure {
    pub fn of_geometry(device: &Rc<Device>, all: &[Geometry<'_>]) -> Result<Self> {
        let mut inputs = Vec::new();
        let parts = all.iter().map(|geometry| part(device, geometry, &mut inputs)).collect::<Result<Vec<_>>>()?;
        Self::build(device, Level::BOTTOM_LEVEL, &parts)
    }

    pub fn of_instances(device: &Rc<Device>, instances: Vec<Instance>) -> Result<Self> {
        let (mut bytes, mut inputs) = (Vec::new(), Vec::new());
        for Instance { of, transform, id, mask, contribution, flags } in &instances {
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(of.handle);
            bytes.extend(transform.map(f32::to_le_bytes).as_flattened());
            for (low, high) in [(id, mask), (contribution, flags)] {
                bytes.extend(low.to_le_bytes()[..3].iter().chain([high]));
            }
            bytes.extend(unsafe { of.functions.get_acceleration_structure_device_address(&info) }.to_le_bytes());
        }
        let data =
            vk::AccelerationStructureGeometryInstancesDataKHR::default().data(input(device, &bytes, &mut inputs)?);
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: data });
        let mut scene = Self::build(device, Level::TOP_LEVEL, &[(geometry, instances.len() as u32)])?;
        scene.parts = instances.into_iter().map(|instance| instance.of).collect();
        Ok(scene)
    }

    fn build(device: &Rc<Device>, level: Level, parts: &[Part]) -> Result<Self> {
        let (functions, (geometries, counts)): (_, (Vec<_>, Vec<_>)) =
            (device.structures()?, parts.iter().copied().unzip());
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
        let (mut sizes, by) = (Default::default(), vk::AccelerationStructureBuildTypeKHR::DEVICE);
        unsafe { functions.get_acceleration_structure_build_sizes(by, &info, &counts, &mut sizes) };
        let (memory, _) = Buffer::addressed(device, sizes.acceleration_structure_size, &[])?;
        let (_scratch, device_address) = Buffer::addressed(device, sizes.build_scratch_size, &[])?;
        let creation = vk::AccelerationStructureCreateInfoKHR::default().ty(level).buffer(*memory.handle);
        let handle = unsafe {
            functions.create_acceleration_structure(&creation.size(sizes.acceleration_structure_size), None)
        }?;
        let made = Self { handle, functions, _memory: memory, parts: Vec::new() };
        let info = info.dst_acceleration_structure(handle).scratch_data(vk::DeviceOrHostAddressKHR { device_address });
        let range = |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        let ranges: Vec<_> = counts.iter().map(range).collect();
        device.submit(|_, commands| unsafe {
            made.functions.cmd_build_acceleration_structures(commands, &[info], &[&ranges])
        })?;
        Ok(made)
    }
}

impl Drop for Structure {
    fn drop(&mut self) {
        // SAFETY: its buffer keeps the device alive.
        unsafe { self.functions.destroy_acceleration_structure(self.handle, None) }
    }
}

/// Copies data to a buffer that `inputs` keeps.
fn input(device: &Rc<Device>, data: &[u8], inputs: &mut Vec<Buffer>) -> Result<vk::DeviceOrHostAddressConstKHR> {
    let (buffer, device_address) = Buffer::addressed(device, data.len() as u64, data)?;
    inputs.push(buffer);
    Ok(vk::DeviceOrHostAddressConstKHR { device_address })
}

fn part(device: &Rc<Device>, geometry: &Geometry<'_>, inputs: &mut Vec<Buffer>) -> Result<Part> {
    let &Geometry { data, count, is_opaque, .. } = geometry;
    let stride = u64::from(geometry.stride);
    if stride == 0 || stride * u64::from(count) > data.len() as u64 {
        return Err("a geometry has more vertices or boxes than its buffer".into());
    }
    let (data, flags) =
        (input(device, data, inputs)?, if is_opaque { vk::GeometryFlagsKHR::OPAQUE } else { Default::default() });
    let whole = vk::AccelerationStructureGeometryKHR::default().flags(flags);
    let Shape::Triangles { format, indexes, transform } = geometry.shape else {
        let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(data).stride(stride);
        let boxes = whole.geometry_type(vk::GeometryTypeKHR::AABBS);
        return Ok((boxes.geometry(vk::AccelerationStructureGeometryDataKHR { aabbs }), count));
    };
    let mut triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(format)
        .vertex_data(data)
        .vertex_stride(stride)
        .max_vertex(count.saturating_sub(1))
        .index_type(vk::IndexType::NONE_KHR);
    if let Some((bytes, ty, corners)) = indexes {
        let each = bytes.chunks_exact(if ty == vk::IndexType::UINT16 { 2 } else { 4 }).take(corners as usize);
        let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte));
        if each.filter(|bytes| index(bytes) < count).count() != corners as usize {
            return Err("a geometry lacks indexes, or has one past its vertices".into());
        }
        triangles = triangles.index_type(ty).index_data(input(device, bytes, inputs)?);
    }
    if let Some(transform) = transform {
        triangles = triangles.transform_data(input(device, transform.map(f32::to_le_bytes).as_flattened(), inputs)?);
    }
    let corners = indexes.map_or(count, |(.., corners)| corners);
    Ok((whole.geometry(vk::AccelerationStructureGeometryDataKHR { triangles }), corners / 3))
}
