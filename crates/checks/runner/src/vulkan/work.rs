//! Draws and dispatches.

use ash::vk;

use super::Pipeline;
use super::bindings::Bindings;
use super::descriptors::DescriptorSets;
use super::device::Owned;
use super::image::{self, Image};
use crate::outcome::Result;
use crate::script::Slot;

pub struct Draw<'a> {
    /// The vertices and the instances, or the groups of a mesh pipeline in each direction.
    pub counts: [u32; 3],
    /// Left, top, width and height. One that is not set covers the targets.
    pub viewports: &'a [Option<[f32; 4]>],
    /// In pixels, right and down. Direct3D 9 has its pixels' centres on whole numbers.
    pub shift: f32,
}

/// # Safety
/// The commands are being recorded.
unsafe fn bind(
    pipeline: &Pipeline,
    descriptors: &DescriptorSets,
    commands: vk::CommandBuffer,
    point: vk::PipelineBindPoint,
) {
    let raw = &pipeline.handle.device.raw;
    unsafe {
        raw.cmd_bind_pipeline(commands, point, *pipeline.handle);
        raw.cmd_bind_descriptor_sets(commands, point, *pipeline.layout, 0, &descriptors.sets, &[]);
        raw.cmd_push_constants(commands, *pipeline.layout, vk::ShaderStageFlags::ALL, 0, &pipeline.key.pushed);
    }
}

pub fn trace(pipeline: &Pipeline, bindings: &Bindings, [x, y, z]: [u32; 3]) -> Result<()> {
    let (descriptors, device) = (DescriptorSets::new(pipeline, bindings)?, &pipeline.handle.device);
    let rays = pipeline.key.rays.as_ref().ok_or("the pipeline traces no rays")?;
    let (functions, tables) = (device.rays()?, rays.write_tables(device, *pipeline.handle)?);
    device.submit(|_, commands| unsafe {
        bind(pipeline, &descriptors, commands, vk::PipelineBindPoint::RAY_TRACING_KHR);
        functions.cmd_trace_rays(commands, &tables[0].1, &tables[1].1, &tables[2].1, &tables[3].1, x, y, z);
    })
}

pub fn dispatch(pipeline: &Pipeline, bindings: &Bindings, [x, y, z]: [u32; 3]) -> Result<()> {
    let (descriptors, point) = (DescriptorSets::new(pipeline, bindings)?, vk::PipelineBindPoint::COMPUTE);
    pipeline.handle.device.submit(|raw, commands| unsafe {
        bind(pipeline, &descriptors, commands, point);
        raw.cmd_dispatch(commands, x, y, z);
    })
}

pub fn draw(pipeline: &Pipeline, bindings: &Bindings, draw: &Draw) -> Result<()> {
    let (descriptors, point) = (DescriptorSets::new(pipeline, bindings)?, vk::PipelineBindPoint::GRAPHICS);
    let mut vertex_buffers = Vec::new();
    for &(slot, _) in pipeline.key.graphics.iter().flat_map(|graphics| &graphics.vertices.buffers) {
        let buffer =
            bindings.buffer(Slot::Vertices(slot)).ok_or_else(|| format!("there is no {}", Slot::Vertices(slot)))?;
        vertex_buffers.push((slot, *buffer.handle));
    }
    let view = |image: Option<&Image>| image.map(|image| image.view(vk::ImageViewType::TYPE_2D_ARRAY)).transpose();
    let colour_views = bindings.render_targets().into_iter().map(view).collect::<Result<Vec<_>>>()?;
    let depth_view = view(bindings.image(Slot::Depth))?;
    let (colours, depth): (Vec<_>, _) = (colour_views.iter().map(attachment).collect(), attachment(&depth_view));

    let least = |size: fn(&Image) -> u32| bindings.attachments().map(size).min().unwrap_or(1);
    let (width, height) = (least(|image| image.texture.extent.width), least(|image| image.texture.extent.height));
    let area = vk::Rect2D::from(vk::Extent2D { width, height });
    let rendering = vk::RenderingInfo::default()
        .render_area(area)
        .layer_count(least(|image| image.texture.layers))
        .color_attachments(&colours)
        .depth_attachment(&depth);
    let whole = [0.0, 0.0, width as f32, height as f32];
    let viewports: Vec<_> = draw.viewports.iter().map(|place| viewport(place.unwrap_or(whole), draw.shift)).collect();
    let (device, [x, y, z]) = (&pipeline.handle.device, draw.counts);
    let meshes = if pipeline.key.modules[0].stage.makes_meshes() { Some(device.meshes()?) } else { None };
    device.submit(|raw, commands| unsafe {
        raw.cmd_begin_rendering(commands, &rendering);
        bind(pipeline, &descriptors, commands, point);
        raw.cmd_set_viewport_with_count(commands, &viewports);
        raw.cmd_set_scissor_with_count(commands, &vec![area; viewports.len()]);
        for &(slot, buffer) in &vertex_buffers {
            raw.cmd_bind_vertex_buffers(commands, slot, &[buffer], &[0]);
        }
        match meshes {
            Some(meshes) => meshes.cmd_draw_mesh_tasks(commands, x, y, z),
            None => raw.cmd_draw(commands, x, y, 0, 0),
        }
        raw.cmd_end_rendering(commands);
    })
}

/// An attachment that keeps what it held, and what is drawn.
fn attachment(view: &Option<Owned<vk::ImageView>>) -> vk::RenderingAttachmentInfo<'static> {
    vk::RenderingAttachmentInfo::default()
        .image_view(view.as_deref().copied().unwrap_or_default())
        .image_layout(image::LAYOUT)
        .load_op(vk::AttachmentLoadOp::LOAD)
        .store_op(vk::AttachmentStoreOp::STORE)
}

/// In Direct3D's clip space, y points up.
fn viewport([left, top, width, height]: [f32; 4], shift: f32) -> vk::Viewport {
    vk::Viewport { x: left + shift, y: top + shift + height, width, height: -height, min_depth: 0.0, max_depth: 1.0 }
}
