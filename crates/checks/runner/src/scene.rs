//! What a script's sections have set so far, and the commands that act on it.

use std::collections::HashMap;
use std::rc::Rc;

use ash::vk;
use hlslc_target::{Model, Stage};

use crate::outcome::{Failure, Outcome, Result};
use crate::route::{Host, Job, Module};
use crate::script::{
    Action, CONSTANT_BUFFER_BYTES, Capability, Command, Content, Format, InputElement, Primitives, Probe, Requirements,
    Section, Shader, Shape, Slot, Texture,
};
use crate::vulkan::{Bindings, Buffer, Device, Draw, Graphics, Image, Pipeline, PipelineKey, Resource, VertexLayout};
use crate::{Route, probe, script, vulkan};

const DEFAULT_VERTEX_SHADER: &str = "float4 main(float4 position : position) : sv_position { return position; }";
/// One triangle that covers the whole target.
const QUAD: [f32; 6] = [-2.0, -2.0, -2.0, 4.0, 4.0, -2.0];
const ONE_TRIANGLE: Primitives =
    Primitives { topology: vk::PrimitiveTopology::TRIANGLE_LIST, control_points: 0, vertices: 3, instances: 1 };

pub struct Scene<'a> {
    device: &'a Rc<Device>,
    route: &'a dyn Route,
    requirements: Requirements,
    /// The model that tests run at, unless the requirements rule them out.
    model: Option<Model>,
    /// What rules them out, if it is the device.
    lacking: Option<Capability>,
    shaders: HashMap<Stage, Shader>,
    last_stage: Option<Stage>,
    bindings: Bindings,
    input_layout: Vec<InputElement>,
    depth_test: vk::CompareOp,
    depth_bounds: Option<[f32; 2]>,
    sample_mask: u32,
    viewports: Vec<Option<[f32; 4]>>,
    /// What went wrong in sections since the last test, which the next one answers for.
    faults: Vec<Failure>,
    /// Kept for the next draw: a driver takes long to make one, and a test mostly changes only uniforms.
    pipeline: Option<Pipeline>,
}

impl<'a> Scene<'a> {
    pub fn new(device: &'a Rc<Device>, route: &'a dyn Route) -> Self {
        Self {
            device,
            route,
            requirements: Requirements::default(),
            model: Requirements::default().lowest_model(route.target()),
            lacking: None,
            shaders: HashMap::new(),
            last_stage: None,
            bindings: Bindings::default(),
            input_layout: Vec::new(),
            depth_test: vk::CompareOp::LESS,
            depth_bounds: None,
            sample_mask: u32::MAX,
            viewports: vec![None],
            faults: Vec::new(),
            pipeline: None,
        }
    }

    /// Takes in a section that is no test.
    pub fn apply(&mut self, section: &Section) {
        match &section.content {
            Content::Require(requirements) => {
                let model = requirements.lowest_model(self.route.target());
                let lacking = requirements.capabilities.iter().copied().find(|&it| !self.device.supports(it));
                (self.model, self.lacking) = if lacking.is_none() { (model, None) } else { (None, model.and(lacking)) };
                self.requirements = requirements.clone();
            }
            Content::Shader(shader) => {
                self.last_stage = Some(shader.stage);
                self.shaders.insert(shader.stage, shader.clone());
            }
            // The device may be unable to make what a test that is ruled out needs.
            Content::Resource(..) if self.model.is_none() => {}
            Content::Resource(slot, resource) => {
                let fault = self.bind(*slot, resource.clone()).err();
                self.faults.extend(fault.map(|error| Failure::new(section.line, error)));
            }
            Content::Sampler(index, sampler) => _ = self.bindings.samplers.insert(*index, *sampler),
            Content::InputLayout(elements) => self.input_layout = elements.clone(),
            Content::Malformed { failure, .. } => self.faults.push(failure.clone()),
            Content::Preprocess { .. } | Content::Test(_) => {}
        }
    }

    pub fn run(&mut self, test: &Section) -> Outcome {
        self.apply(test);
        let mut failures = std::mem::take(&mut self.faults);
        if let Some(lacking) = self.lacking {
            return Outcome::Excused(Failure::new(test.line, format!("the device lacks {lacking:?}")));
        }
        let last_shader = self.last_stage.map(|stage| &self.shaders[&stage]);
        let is_refused =
            |model| last_shader.is_some_and(|it| it.fails.holds_for(model) || it.not_implemented.holds_for(model));
        let Some(model) = self.model.filter(|&model| !is_refused(model)) else { return Outcome::Skipped };
        if let (Content::Test(commands), []) = (&test.content, &failures[..]) {
            failures = self.obey_all(commands, model);
        }
        if failures.is_empty() { Outcome::Passed } else { Outcome::Failed(failures) }
    }

    /// After a command fails, only those that set state are obeyed: later tests may rest on them.
    fn obey_all(&mut self, commands: &[Command], model: Model) -> Vec<Failure> {
        let (mut failures, mut is_broken) = (Vec::new(), false);
        for Command { line, conditions, action } in commands {
            let is_probe = matches!(action, Action::Probe(_));
            let needs_shaders = is_probe
                || matches!(action, Action::DrawQuad | Action::Draw(_) | Action::DrawMeshes(_) | Action::Dispatch(_));
            if conditions
                .iter()
                .all(|condition| condition.holds(model, &[self.device.tags, &[self.route.target().name()]].concat()))
                && !(is_broken && needs_shaders)
                && let Err(error) = self.obey(action, model)
            {
                failures.push(Failure::new(*line, error));
                is_broken |= !is_probe;
            }
        }
        failures
    }

    fn obey(&mut self, action: &Action, model: Model) -> Result<()> {
        match *action {
            Action::Uniform { offset, ref bytes } => self.write_uniform(offset, bytes)?,
            Action::Clear(slot, values) => {
                if slot == Slot::RenderTarget(0) && self.bindings.image(slot).is_none() {
                    self.bind_default_target()?;
                }
                self.image(slot)?.clear(values)?;
            }
            Action::Copy { from, to } => self.image(from)?.copy_to(self.image(to)?)?,
            Action::DepthTest(comparison) => self.depth_test = comparison,
            Action::DepthBounds(bounds) => self.depth_bounds = Some(bounds),
            Action::SampleMask(mask) => self.sample_mask = mask,
            Action::Viewport(index, place) => {
                self.viewports.resize(self.viewports.len().max(index + 1), None);
                self.viewports[index] = Some(place);
            }
            Action::DrawQuad => {
                self.input_layout =
                    vec![InputElement { buffer: 0, format: Format::FLOAT2, semantic: "position".into(), index: 0 }];
                self.bind_data(Slot::Vertices(0), QUAD.map(f32::to_le_bytes).concat())?;
                self.draw_vertices(model, ONE_TRIANGLE)?;
            }
            Action::Draw(primitives) => self.draw_vertices(model, primitives)?,
            Action::DrawMeshes(groups) => {
                let stages = [Stage::Amplification, Stage::Mesh, Stage::Pixel].into_iter();
                let stages: Vec<_> = stages.filter(|it| *it == Stage::Mesh || self.shaders.contains_key(it)).collect();
                self.draw(model, &stages, ONE_TRIANGLE, groups)?;
            }
            Action::Dispatch(groups) => {
                let key = PipelineKey::new(self.build(&[Stage::Compute], model, 1)?, None);
                vulkan::dispatch(reuse(&mut self.pipeline, self.device, key)?, &self.bindings, groups)?;
            }
            Action::Probe(ref probe) => self.probe(probe)?,
        }
        Ok(())
    }

    fn bind(&mut self, slot: Slot, script::Resource { format, shape, data }: script::Resource) -> Result<()> {
        let buffer = |bytes| Buffer::new(self.device, format, bytes, &data).map(Resource::Buffer);
        let made = match (slot, shape) {
            (Slot::Constants(_), _) => buffer(CONSTANT_BUFFER_BYTES as u64)?,
            (_, Shape::Buffer { bytes }) => buffer(bytes)?,
            (_, Shape::Texture(texture)) => Resource::Image(Image::new(self.device, slot, format, texture, &data)?),
        };
        self.bindings.resources.insert(slot, made);
        Ok(())
    }

    fn bind_data(&mut self, slot: Slot, data: Vec<u8>) -> Result<()> {
        let shape = Shape::Buffer { bytes: data.len() as u64 };
        self.bind(slot, script::Resource { format: Format::WORD, shape, data })
    }

    fn bind_default_target(&mut self) -> Result<()> {
        let shape = Shape::Texture(Texture::screen());
        self.bind(Slot::RenderTarget(0), script::Resource { format: Format::FLOAT4, shape, data: Vec::new() })
    }

    fn write_uniform(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        match self.bindings.resources.get_mut(&Slot::Constants(0)) {
            Some(Resource::Buffer(buffer)) => buffer.write(offset, bytes),
            _ => self.bind_data(Slot::Constants(0), [&vec![0; offset], bytes].concat()),
        }
    }

    fn image(&self, slot: Slot) -> Result<&Image> {
        Ok(self.bindings.image(slot).ok_or_else(|| format!("there is no texture in {slot}"))?)
    }

    fn build(&self, stages: &[Stage], model: Model, samples: u32) -> Result<Vec<Module>> {
        let shader =
            |stage| self.shaders.get(stage).ok_or_else(|| format!("there is no {stage:?} shader").to_lowercase());
        let shaders = stages.iter().map(shader).collect::<Result<Vec<_>, _>>()?;
        let supports = &|capability| self.device.supports(capability);
        self.route.build(&Job {
            shaders: &shaders,
            model,
            requirements: &self.requirements,
            host: Host { samples, supports },
        })
    }

    /// A geometry shader that an earlier section set has no part in a Direct3D 9 draw.
    fn graphics_stages(&mut self, model: Model, topology: vk::PrimitiveTopology) -> Vec<Stage> {
        self.shaders.entry(Stage::Vertex).or_insert_with(|| Shader::new(Stage::Vertex, DEFAULT_VERTEX_SHADER.into()));
        let runs = |stage: &Stage| match stage {
            Stage::Hull | Stage::Domain => topology == vk::PrimitiveTopology::PATCH_LIST,
            Stage::Geometry if model < Model::V4_0 => false,
            _ => self.shaders.contains_key(stage),
        };
        [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel].into_iter().filter(runs).collect()
    }

    fn draw_vertices(&mut self, model: Model, primitives: Primitives) -> Result<()> {
        let stages = self.graphics_stages(model, primitives.topology);
        self.draw(model, &stages, primitives, [primitives.vertices, primitives.instances, 1])
    }

    /// A mesh pipeline has no use for `primitives`.
    fn draw(&mut self, model: Model, stages: &[Stage], primitives: Primitives, counts: [u32; 3]) -> Result<()> {
        let Primitives { topology, control_points, .. } = primitives;
        if self.bindings.attachments().next().is_none() {
            self.bind_default_target()?;
        }
        let samples = self.bindings.attachments().map(|image| image.texture.samples).max().unwrap_or(1);
        let modules = self.build(stages, model, samples)?;
        if !self.bindings.resources.contains_key(&Slot::Vertices(VertexLayout::BLANK)) {
            self.bind_data(Slot::Vertices(VertexLayout::BLANK), vec![0; Format::FLOAT4.bytes as usize])?;
        }
        let format = |image: Option<&Image>| image.map_or(vk::Format::UNDEFINED, |image| image.format.vulkan);
        let graphics = Graphics {
            topology,
            control_points,
            vertices: VertexLayout::new(&self.input_layout, &modules[0].inputs),
            colour_formats: self.bindings.render_targets().into_iter().map(format).collect(),
            depth_format: format(self.bindings.image(Slot::Depth)),
            front_face: vk::FrontFace::CLOCKWISE,
            depth_test: self.depth_test,
            depth_bounds: self.depth_bounds,
            samples,
            sample_mask: self.sample_mask,
        };
        let pipeline = reuse(&mut self.pipeline, self.device, PipelineKey::new(modules, Some(graphics)))?;
        let shift = if model < Model::V4_0 { 0.5 } else { 0.0 };
        vulkan::draw(pipeline, &self.bindings, &Draw { counts, viewports: &self.viewports, shift })
    }

    fn probe(&self, probe: &Probe) -> Result<()> {
        match self.bindings.resources.get(&probe.slot) {
            Some(Resource::Image(image)) => {
                probe::check(probe, &image.read(probe.area, probe.layer)?, image.format.bytes as usize)
            }
            Some(Resource::Buffer(buffer)) => {
                // The probe gives the size of a buffer's element: one value, or four.
                let stride = probe.number.bytes() * if probe.expected.len() == 1 { 1 } else { 4 };
                let [start, _, end, _] = probe.area.map(|index| index as usize * stride);
                let mut data = buffer.read(start..end - stride + probe.number.bytes() * probe.expected.len())?;
                data.resize(end - start, 0);
                probe::check(probe, &data, stride)
            }
            None => Err(format!("there is no {}", probe.slot).into()),
        }
    }
}

fn reuse<'a>(kept: &'a mut Option<Pipeline>, device: &Rc<Device>, key: PipelineKey) -> Result<&'a Pipeline> {
    let pipeline = match kept.take() {
        Some(pipeline) if pipeline.key == key => pipeline,
        _ => Pipeline::new(device, key)?,
    };
    Ok(kept.insert(pipeline))
}
