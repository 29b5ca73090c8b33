//! The `%offloader` command: runs the pipeline of a description, and holds it to its results.

use std::rc::Rc;

use ash::vk;
use hlslc_target::Stage;
use regex_lite::Regex;

use super::data::DataFormat;
use super::description::{self, Constant, Description, Topology};
use super::resources::{self, Contents, Resources};
use super::toolchain::Toolchain;
use super::{print, rays, results};
use crate::outcome::Result;
use crate::route::{Host, reflect};
use crate::script::{Format, Slot, Texture};
use crate::vulkan::{
    self, Bindings, Buffer, Device, Draw, Graphics, Image, Pipeline, PipelineKey, Resource, VertexLayout,
};

/// `modules` has the code of each of the description's shaders. It returns the buffers as text.
pub fn run(device: &Rc<Device>, toolchain: Toolchain<'_>, yaml: &str, modules: &[&[u8]]) -> Result<String> {
    // The file may go on after the end of the document.
    let yaml = yaml.split("\n...").next().unwrap_or(yaml);
    // LLVM's reader passes over a comma too many.
    let yaml = Regex::new(r",(\s*),").expect("it is well formed").replace_all(yaml, ",$1");
    let description: Description = yaml_serde::from_str(&yaml).map_err(|error| format!("in the pipeline: {error}"))?;
    let traces_rays = description.shaders.iter().any(|it| rays::stage_flag(it.stage).is_some());
    if modules.is_empty() || modules.len() != if traces_rays { 1 } else { description.shaders.len() } {
        return Err("the command needs one compiled file for each shader of the pipeline, or one library".into());
    }
    let mut contents = description.buffers.iter().map(Contents::new).collect::<Result<Vec<_>>>()?;
    let mut resources = Resources::new(device, toolchain, &description, &contents)?;
    let stages: Vec<_> = description.shaders.iter().map(stage).zip(modules.iter().map(|code| code.to_vec())).collect();
    let mut modules = match toolchain {
        Toolchain::DirectX(route) => {
            route.translate(&stages, Host { samples: 1, supports: &|it| device.supports(it) })?
        }
        Toolchain::Vulkan(_) => (0..)
            .zip(&stages)
            .map(|(set, (stage, spirv))| reflect::module(*stage, spirv, set, 1))
            .collect::<Result<_>>()?,
    };
    for (module, shader) in modules.iter_mut().zip(&description.shaders) {
        module.constants = shader.specialization_constants.iter().map(constant).collect::<Result<_>>()?;
        module.descriptors.iter_mut().try_for_each(|it| resources.point(it))?;
    }
    let mut key = PipelineKey::new(modules, None);
    for value in description.push_constants.iter().flat_map(|it| &it.values) {
        let (start, bytes) = (usize::from(value.offset), value.data.bytes(value.format)?);
        key.pushed.resize(key.pushed.len().max((start + bytes.len()).next_multiple_of(4)), 0);
        key.pushed[start..][..bytes.len()].copy_from_slice(&bytes);
    }
    let groups = description.dispatch_parameters.dispatch_group_count.or(description.shaders[0].dispatch_size);
    if traces_rays {
        key.rays = Some(rays::pipeline(&description)?);
        vulkan::trace(&Pipeline::new(device, key)?, &resources.bindings, groups.unwrap_or([1; 3]))?;
    } else if key.modules[0].stage == Stage::Compute {
        vulkan::dispatch(&Pipeline::new(device, key)?, &resources.bindings, groups.unwrap_or([1; 3]))?;
    } else {
        draw(device, &description, key, &mut resources.bindings, &mut contents)?;
    }
    resources.read_back(&mut contents)?;
    description.results.iter().try_for_each(|it| results::check(it, &description, &contents))?;
    Ok(print::buffers(&description.buffers, &contents))
}

fn stage(shader: &description::Shader) -> Stage {
    match shader.stage {
        description::Stage::Vertex => Stage::Vertex,
        description::Stage::Hull => Stage::Hull,
        description::Stage::Domain => Stage::Domain,
        description::Stage::Geometry => Stage::Geometry,
        description::Stage::Amplification => Stage::Amplification,
        description::Stage::Mesh => Stage::Mesh,
        description::Stage::Pixel => Stage::Pixel,
        description::Stage::Compute => Stage::Compute,
        description::Stage::RayGeneration => Stage::RayGeneration,
        description::Stage::Intersection => Stage::Intersection,
        description::Stage::AnyHit => Stage::AnyHit,
        description::Stage::ClosestHit => Stage::ClosestHit,
        description::Stage::Miss => Stage::Miss,
        description::Stage::Callable => Stage::Callable,
    }
}

/// Tests look for the words of the error.
fn constant(Constant { id, format, value }: &Constant) -> Result<(u32, Vec<u8>)> {
    let name = match format {
        DataFormat::Float32 => "float".into(),
        DataFormat::Float64 => "double".into(),
        _ => format!("{format:?}").to_lowercase(),
    };
    Ok((*id, format.parse(value).ok_or_else(|| format!("Invalid {name} value for specialization constant '{value}'"))?))
}

fn draw(
    device: &Rc<Device>,
    description: &Description,
    mut key: PipelineKey,
    bindings: &mut Bindings,
    contents: &mut [Contents],
) -> Result<()> {
    let (stated, parameters) = (&description.bindings, &description.dispatch_parameters);
    let target = description.buffer(stated.render_target.as_deref().ok_or("the pipeline needs a RenderTarget")?)?;
    let buffer = &description.buffers[target];
    let (format, texture) =
        (buffer.format.texel(buffer.channels)?, resources::texture(buffer, vk::ImageViewType::TYPE_2D)?);
    let colour = Image::new(device, Slot::RenderTarget(0), format, texture, &[])?;
    let depth = Image::new(device, Slot::Depth, Format::DEPTH, Texture { levels: 1, ..texture }, &[])?;
    depth.clear([1.0; 4])?;
    bindings
        .resources
        .extend([(Slot::RenderTarget(0), Resource::Image(colour)), (Slot::Depth, Resource::Image(depth))]);
    let (vertices, count) = vertices(device, description, bindings, contents)?;
    key.graphics = Some(Graphics {
        topology: vk::PrimitiveTopology::from_raw(stated.topology.unwrap_or(Topology::TriangleList) as i32),
        control_points: stated.patch_control_points,
        vertices,
        colour_formats: vec![format.vulkan],
        depth_format: Format::DEPTH.vulkan,
        front_face: vk::FrontFace::COUNTER_CLOCKWISE,
        depth_test: vk::CompareOp::LESS_OR_EQUAL,
        depth_bounds: None,
        samples: 1,
        sample_mask: u32::MAX,
    });
    let counts = if key.modules[0].stage.makes_meshes() {
        parameters.dispatch_group_count.unwrap_or([1; 3])
    } else {
        [parameters.vertex_count.unwrap_or(count), parameters.instance_count.unwrap_or(1), 1]
    };
    vulkan::draw(&Pipeline::new(device, key)?, bindings, &Draw { counts, viewports: &[None], shift: 0.0 })?;
    resources::read(&bindings.resources[&Slot::RenderTarget(0)], &mut contents[target].elements[0])
}

/// Binds the vertex buffer, and says how many vertices it has.
fn vertices(
    device: &Rc<Device>,
    description: &Description,
    bindings: &mut Bindings,
    contents: &[Contents],
) -> Result<(VertexLayout, u32)> {
    let Some(name) = &description.bindings.vertex_buffer else { return Ok((VertexLayout::default(), 0)) };
    let index = description.buffer(name)?;
    let (buffer, data) = (&description.buffers[index], &contents[index].elements[0]);
    let stride = if buffer.stride > 0 { buffer.stride } else { buffer.format.texel(buffer.channels)?.bytes };
    let made = Buffer::new(device, Format::WORD, data.len() as u64, data)?;
    bindings.resources.insert(Slot::Vertices(0), Resource::Buffer(made));
    let attributes = description.bindings.vertex_attributes.iter();
    let attributes = attributes.map(|it| Ok((it.format.texel(it.channels)?.vulkan, it.offset)));
    Ok((VertexLayout::in_order(stride, &attributes.collect::<Result<Vec<_>>>()?), data.len() as u32 / stride))
}
