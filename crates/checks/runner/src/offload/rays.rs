//! Makes the acceleration structures of a description, and the state of its pipeline of ray tracing.

use std::ffi::CString;
use std::rc::Rc;

use ash::vk::{self, RayTracingShaderGroupTypeKHR as Group, ShaderStageFlags as Flags};

use super::description::{Description, Stage};
use super::ray_description::{self as stated, IndexFormat, Instances, Model, VertexFormat};
use crate::outcome::Result;
use crate::vulkan::{Device, Geometry, Instance, Rays, Record, Shape, Structure, Transform};

const IDENTITY: Transform = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const VERTEX_BYTES: u32 = 12;
const BOX_BYTES: u32 = 2 * VERTEX_BYTES;

/// Direct3D's flags of a pipeline, and Vulkan's.
const PIPELINE_FLAGS: [(u32, vk::PipelineCreateFlags); 2] = [
    (0x100, vk::PipelineCreateFlags::RAY_TRACING_SKIP_TRIANGLES_KHR),
    (0x200, vk::PipelineCreateFlags::RAY_TRACING_SKIP_AABBS_KHR),
];

/// One for each element of the array that has this name. `data` gives the contents of a buffer.
pub fn scenes<'a>(
    device: &Rc<Device>,
    description: &Description,
    name: &str,
    data: &dyn Fn(&str) -> Result<&'a [u8]>,
) -> Result<Vec<Structure>> {
    let stated::Structures { models, scenes } = &description.acceleration_structures;
    let scene = scenes.iter().find(|it| it.name == name).ok_or_else(|| format!("there is no TLAS '{name}'"))?;
    let built = models.iter().map(|it| model(device, it, data).map(Rc::new)).collect::<Result<Vec<_>>>()?;
    let instance = |it: &stated::Instance| {
        let position = models.iter().position(|model| model.name == it.model);
        Ok(Instance {
            of: built[position.ok_or_else(|| format!("there is no BLAS '{}'", it.model))?].clone(),
            transform: it.transform.unwrap_or(IDENTITY),
            id: it.id,
            mask: it.mask.unwrap_or(u8::MAX),
            contribution: it.contribution,
            flags: it.flags.iter().fold(0, |all, &flag| all | flag as u8),
        })
    };
    let lists = match &scene.instances {
        Instances::One(only) => std::slice::from_ref(only),
        Instances::Array(all) => all,
    };
    lists
        .iter()
        .map(|list| Structure::of_instances(device, list.iter().map(instance).collect::<Result<_>>()?))
        .collect()
}

fn model<'a>(device: &Rc<Device>, model: &Model, data: &dyn Fn(&str) -> Result<&'a [u8]>) -> Result<Structure> {
    let mut all = Vec::new();
    for it in &model.triangles {
        let format = vk::Format::from_raw(it.vertex_format.unwrap_or(VertexFormat::Three) as i32);
        let ty = vk::IndexType::from_raw(it.index_format.unwrap_or(IndexFormat::Uint32) as i32);
        let indexes = it.index_buffer.as_deref().map(data).transpose()?.map(|bytes| (bytes, ty, it.index_count));
        let (shape, stride) =
            (Shape::Triangles { format, indexes, transform: it.transform }, it.vertex_stride.unwrap_or(VERTEX_BYTES));
        all.push(Geometry {
            shape,
            data: data(&it.vertex_buffer)?,
            stride,
            count: it.vertex_count,
            is_opaque: it.opaque,
        });
    }
    for it in &model.boxes {
        let stride = it.stride.unwrap_or(BOX_BYTES);
        all.push(Geometry {
            shape: Shape::Boxes,
            data: data(&it.buffer)?,
            stride,
            count: it.count,
            is_opaque: it.opaque,
        });
    }
    Structure::of_geometry(device, &all)
}

pub fn stage_flag(stage: Stage) -> Option<Flags> {
    Some(match stage {
        Stage::RayGeneration => Flags::RAYGEN_KHR,
        Stage::Intersection => Flags::INTERSECTION_KHR,
        Stage::AnyHit => Flags::ANY_HIT_KHR,
        Stage::ClosestHit => Flags::CLOSEST_HIT_KHR,
        Stage::Miss => Flags::MISS_KHR,
        Stage::Callable => Flags::CALLABLE_KHR,
        _ => return None,
    })
}

pub fn pipeline(description: &Description) -> Result<Rays> {
    let Description { shaders, hit_groups, shader_binding_table: tables, ray_limits: limits, .. } = description;
    let find = |name: &String, stage: Stage| -> Result<u32> {
        let position = shaders.iter().position(|it| (&it.entry, it.stage) == (name, stage));
        Ok(position.ok_or_else(|| format!("there is no shader '{name}' of that stage"))? as u32)
    };
    let record = |stated::Record { shader_name: name, local_root_data }: &stated::Record, stage: Option<Stage>| {
        let data = local_root_data.clone();
        if let Some(stage) = stage {
            return Ok(Record { kind: Group::GENERAL, shaders: [Some(find(name, stage)?), None, None, None], data });
        }
        let group =
            hit_groups.iter().find(|it| it.name == *name).ok_or_else(|| format!("there is no hit group '{name}'"))?;
        let named = [
            (&group.closest_hit, Stage::ClosestHit),
            (&group.any_hit, Stage::AnyHit),
            (&group.intersection, Stage::Intersection),
        ];
        let [closest, any, intersection] =
            named.map(|(name, stage)| name.as_ref().map(|it| find(it, stage)).transpose());
        let kind = if group.intersection.is_some() { Group::PROCEDURAL_HIT_GROUP } else { Group::TRIANGLES_HIT_GROUP };
        Ok(Record { kind, shaders: [None, closest?, any?, intersection?], data })
    };
    let table = |all: &[stated::Record], stage| all.iter().map(|it| record(it, stage)).collect::<Result<Vec<_>>>();
    let entry_points = shaders.iter().map(|it| stage_flag(it.stage).zip(CString::new(it.entry.as_str()).ok()));
    let flags = PIPELINE_FLAGS.iter().filter(|row| limits.pipeline_flags & row.0 != 0);
    Ok(Rays {
        shaders: entry_points.collect::<Option<_>>().ok_or("a pipeline of ray tracing has no other stages")?,
        tables: [
            vec![record(&tables.ray_gen, Some(Stage::RayGeneration))?],
            table(&tables.miss, Some(Stage::Miss))?,
            table(&tables.hit_group, None)?,
            table(&tables.callable, Some(Stage::Callable))?,
        ],
        depth: limits.max_trace_recursion_depth.unwrap_or(1),
        flags: flags.fold(Default::default(), |all: vk::PipelineCreateFlags, row| all | row.1),
    })
}
