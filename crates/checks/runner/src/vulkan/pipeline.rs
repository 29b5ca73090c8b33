//! Pipelines, each made from a key that says all about it.

use std::rc::Rc;

use ash::vk;
use hlslc_target::Stage;

use super::device::{Device, Owned};
use super::rays::Rays;
use crate::outcome::Result;
use crate::route::{Input, Module};
use crate::script::{Format, InputElement};

#[derive(PartialEq)]
pub struct PipelineKey {
    pub modules: Vec<Module>,
    /// A compute pipeline has neither this nor the next.
    pub graphics: Option<Graphics>,
    pub rays: Option<Rays>,
    /// The push constants of all stages.
    pub pushed: Vec<u8>,
}

impl PipelineKey {
    pub fn new(modules: Vec<Module>, graphics: Option<Graphics>) -> Self {
        /// Every device has room for so many.
        const PUSHED_BYTES: usize = 128;
        Self { modules, graphics, rays: None, pushed: vec![0; PUSHED_BYTES] }
    }
}

#[derive(PartialEq)]
pub struct Graphics {
    pub topology: vk::PrimitiveTopology,
    pub control_points: u32,
    pub vertices: VertexLayout,
    /// `UNDEFINED` for a render target that is not bound.
    pub colour_formats: Vec<vk::Format>,
    pub depth_format: vk::Format,
    pub front_face: vk::FrontFace,
    pub depth_test: vk::CompareOp,
    pub depth_bounds: Option<[f32; 2]>,
    pub samples: u32,
    pub sample_mask: u32,
}

#[derive(Default, PartialEq)]
pub struct VertexLayout {
    /// The slot and the stride of each vertex buffer.
    pub buffers: Vec<(u32, u32)>,
    attributes: Vec<Attribute>,
}

#[derive(PartialEq)]
struct Attribute {
    location: u32,
    buffer: u32,
    format: vk::Format,
    offset: u32,
}

impl VertexLayout {
    /// The slot of a buffer of zeros, with a stride of 0.
    pub const BLANK: u32 = 15;

    /// One buffer in slot 0, whose attributes each have a format and an offset, and take the locations in order.
    pub fn in_order(stride: u32, attributes: &[(vk::Format, u32)]) -> Self {
        let attribute = |(location, &(format, offset))| Attribute { location, buffer: 0, format, offset };
        Self { buffers: vec![(0, stride)], attributes: (0..).zip(attributes).map(attribute).collect() }
    }

    /// Feeds each of a shader's inputs from the element that has its semantic, or else with zeros.
    pub fn new(elements: &[InputElement], inputs: &[Input]) -> Self {
        let size = |elements: &[InputElement], buffer| {
            elements.iter().filter(|element| element.buffer == buffer).map(|element| element.format.bytes).sum()
        };
        let mut layout = Self::default();
        for (position, InputElement { buffer, format, semantic, index }) in elements.iter().enumerate() {
            let feeds = |input: &&Input| input.semantic.eq_ignore_ascii_case(semantic) && input.index == *index;
            let Some(&Input { location, .. }) = inputs.iter().find(feeds) else { continue };
            let offset = size(&elements[..position], *buffer);
            layout.attributes.push(Attribute { location, buffer: *buffer, format: format.vulkan, offset });
            layout.buffers.push((*buffer, size(elements, *buffer)));
        }
        for &Input { location, channel, .. } in inputs {
            if layout.attributes.iter().all(|attribute| attribute.location != location) {
                let format = Format::four_of(channel).vulkan;
                layout.attributes.push(Attribute { location, buffer: Self::BLANK, format, offset: 0 });
                layout.buffers.push((Self::BLANK, 0));
            }
        }
        layout.buffers.sort_unstable();
        layout.buffers.dedup();
        layout
    }
}

pub struct Pipeline {
    pub key: PipelineKey,
    pub handle: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    /// One for each module.
    pub set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
}

impl Pipeline {
    pub fn new(device: &Rc<Device>, key: PipelineKey) -> Result<Self> {
        if key.modules[0].stage.makes_meshes() {
            device.meshes()?;
        }
        let set_layouts = key.modules.iter().map(|module| set_layout(device, module)).collect::<Result<Vec<_>>>()?;
        let shaders = key.modules.iter().map(|module| shader(device, module)).collect::<Result<Vec<_>>>()?;
        let main = vk::PipelineShaderStageCreateInfo::default().name(c"main");
        let constants: Vec<_> = key.modules.iter().map(constants).collect();
        let specialization = vk::SpecializationInfo::default();
        let constants: Vec<_> =
            constants.iter().map(|(map, data)| specialization.map_entries(map).data(data)).collect();
        let stage = |at: usize| {
            main.stage(stage_flag(key.modules[at].stage)).module(*shaders[at]).specialization_info(&constants[at])
        };
        let stages: Vec<_> = (0..shaders.len()).map(stage).collect();
        let pushed =
            [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(key.pushed.len() as u32)];
        let handles: Vec<_> = set_layouts.iter().map(|layout| **layout).collect();
        unsafe {
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(&pushed);
            let layout = device.raw.create_pipeline_layout(&info, None)?;
            let layout = device.own(layout, ash::Device::destroy_pipeline_layout);
            let created = match (&key.graphics, &key.rays) {
                (Some(graphics), _) => create_graphics(device, graphics, &stages, *layout),
                (_, Some(rays)) => Ok(vec![rays.create(device, stages[0], *layout)?]),
                _ => {
                    let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(*layout);
                    device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                }
            };
            let handle = device.own(created.map_err(|(_, error)| error)?[0], ash::Device::destroy_pipeline);
            Ok(Self { key, handle, layout, set_layouts })
        }
    }
}

fn constants(module: &Module) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let (mut map, mut data) = (Vec::new(), Vec::new());
    for (id, bytes) in &module.constants {
        map.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: bytes.len() });
        data.extend(bytes);
    }
    (map, data)
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Amplification => vk::ShaderStageFlags::TASK_EXT,
        Stage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        Stage::Pixel => vk::ShaderStageFlags::FRAGMENT,
        // One module has all the stages.
        _ if stage.traces_rays() => vk::ShaderStageFlags::ALL,
        _ => vk::ShaderStageFlags::COMPUTE,
    }
}

fn shader(device: &Rc<Device>, module: &Module) -> Result<Owned<vk::ShaderModule>> {
    let info = vk::ShaderModuleCreateInfo::default().code(&module.spirv);
    Ok(unsafe { device.own(device.raw.create_shader_module(&info, None)?, ash::Device::destroy_shader_module) })
}

fn set_layout(device: &Rc<Device>, module: &Module) -> Result<Owned<vk::DescriptorSetLayout>> {
    let visible = vk::DescriptorSetLayoutBinding::default().stage_flags(stage_flag(module.stage));
    let bindings = (0..).zip(&module.descriptors);
    let bindings = bindings.map(|(at, it)| visible.binding(at).descriptor_type(it.kind).descriptor_count(it.count));
    let bindings: Vec<_> = bindings.collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    let layout = unsafe { device.raw.create_descriptor_set_layout(&info, None) }?;
    Ok(unsafe { device.own(layout, ash::Device::destroy_descriptor_set_layout) })
}

fn create_graphics(
    device: &Device,
    graphics: &Graphics,
    stages: &[vk::PipelineShaderStageCreateInfo],
    layout: vk::PipelineLayout,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    let buffer = |&(binding, stride)| vk::VertexInputBindingDescription::default().binding(binding).stride(stride);
    let buffers: Vec<_> = graphics.vertices.buffers.iter().map(buffer).collect();
    let attribute = |&Attribute { location, buffer, format, offset }| {
        vk::VertexInputAttributeDescription::default().location(location).binding(buffer).format(format).offset(offset)
    };
    let attributes: Vec<_> = graphics.vertices.attributes.iter().map(attribute).collect();
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(graphics.topology);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(graphics.control_points);
    let viewports = vk::PipelineViewportStateCreateInfo::default();
    let dynamic = [vk::DynamicState::VIEWPORT_WITH_COUNT, vk::DynamicState::SCISSOR_WITH_COUNT];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().front_face(graphics.front_face).line_width(1.0);
    let sample_mask = [graphics.sample_mask];
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(graphics.samples))
        .sample_mask(&sample_mask);
    let depth = depth_state(graphics);
    let no_blending = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let attachments = vec![no_blending; graphics.colour_formats.len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&graphics.colour_formats)
        .depth_attachment_format(graphics.depth_format);
    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .layout(layout)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewports)
        .dynamic_state(&dynamic)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .push_next(&mut rendering);
    if graphics.control_points > 0 {
        info = info.tessellation_state(&tessellation);
    }
    unsafe { device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
}

fn depth_state(graphics: &Graphics) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let has_depth = graphics.depth_format != vk::Format::UNDEFINED;
    let [least, most] = graphics.depth_bounds.unwrap_or([0.0, 1.0]);
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(has_depth)
        .depth_write_enable(has_depth)
        .depth_compare_op(graphics.depth_test)
        .depth_bounds_test_enable(graphics.depth_bounds.is_some())
        .min_depth_bounds(least)
        .max_depth_bounds(most)
}
