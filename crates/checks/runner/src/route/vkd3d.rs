//! The route through libvkd3d-shader. Another project's reading of our bytecode makes it an independent check.

use std::ptr;

use ash::vk;
use hlslc::RegisterType;
use hlslc_target::Stage;

use super::vkd3d_api::{
    Api, Array, BINDS_BUFFER, BINDS_IMAGE, Chained, CounterBinding, DescriptorBinding, DescriptorInfo, Element,
    Interface, Link, Parameter, ResourceBinding, Source, SpirvTarget, Tessellation, VISIBLE_TO_ALL, VULKAN_1_1,
    component, data, descriptor, extension, option, resource, source, structure,
};
use super::{Descriptor, Host, Input, Job, Module, Route, UNBOUNDED_ELEMENTS, View};
use crate::compile;
use crate::outcome::Result;
use crate::script::{Capability, Channel, Target};

/// hlslc's bytecode, turned into SPIR-V by libvkd3d-shader.
pub struct Vkd3d(Api, Target);

impl Vkd3d {
    pub fn load(target: Target) -> Result<Self> {
        Ok(Self(Api::load()?, target))
    }

    fn compile(
        &self,
        host: Host<'_>,
        bytecode: &[u8],
        layout: &Layout,
        tessellation: Tessellation,
        varyings: &[Link],
    ) -> Result<Vec<u32>> {
        let optional = [
            (Capability::StencilExport, extension::STENCIL_EXPORT),
            (Capability::LayerFromVertexShader, extension::VIEWPORT_INDEX_LAYER),
            (Capability::RasterizerOrderedViews, extension::INTERLOCK),
        ];
        let mut extensions = vec![extension::DEMOTE, extension::DESCRIPTOR_INDEXING];
        extensions.extend(optional.iter().filter(|(needs, _)| (host.supports)(*needs)).map(|(_, name)| name));
        let sample_count = Parameter::sample_count(host.samples);
        let target = SpirvTarget {
            entry_point: c"main".as_ptr(),
            environment: VULKAN_1_1,
            extensions: Array::of(&extensions),
            parameters: &sample_count,
            parameter_count: 1,
            dual_source_blending: false,
            output_swizzles: Array::EMPTY,
        };
        let interface = Interface {
            bindings: Array::of(&layout.bindings),
            push_constants: Array::EMPTY,
            combined_samplers: Array::EMPTY,
            counters: Array::of(&layout.counters),
        };
        let mut links = Chained::new(structure::VARYING_MAP, ptr::null_mut(), Array::of(varyings));
        let rest = if varyings.is_empty() { ptr::null_mut() } else { links.link() };
        let mut domain = Chained::new(structure::DOMAIN_TARGET, rest, tessellation);
        let mut target = Chained::new(structure::SPIRV_TARGET, domain.link(), target);
        let mut interface = Chained::new(structure::INTERFACE, target.link(), interface);
        // SAFETY: the chain, and all that it points to, is local to this function.
        unsafe { self.0.compile(self.source(bytecode), &options(host), interface.link()) }
    }

    /// As [`Route::build`], for shaders that are compiled already.
    pub(crate) fn translate(&self, stages: &[(Stage, Vec<u8>)], host: Host<'_>) -> Result<Vec<Module>> {
        let scans = stages.iter().map(|(_, bytecode)| self.0.scan(self.source(bytecode), &options(host)));
        let scans = scans.collect::<Result<Vec<_>>>()?;
        let (mut modules, mut tessellation) = (Vec::new(), Tessellation::default());
        for (set, (&(stage, ref bytecode), scan)) in stages.iter().zip(&scans).enumerate() {
            if stage == Stage::Hull {
                tessellation = scan.tessellation;
            }
            let links = match scans.get(set + 1) {
                // Direct3D 9's stages link by semantic, and not by register.
                Some(next) if self.1 == Target::D3d9 => Link::all(&scan.outputs, &next.inputs),
                _ => Vec::new(),
            };
            let mut layout = Layout { set: set as u32, ..Layout::default() };
            scan.descriptors.iter().for_each(|info| layout.add(info));
            let spirv = self.compile(host, bytecode, &layout, tessellation, &links)?;
            let inputs = scan.inputs.iter().map(input).collect();
            modules.push(Module { stage, spirv, descriptors: layout.descriptors, inputs, constants: Vec::new() });
        }
        Ok(modules)
    }

    fn source<'a>(&self, bytes: &'a [u8]) -> Source<'a> {
        let kind = match self.1 {
            Target::Dxil => source::DXIL,
            _ if bytes.starts_with(b"DXBC") => source::DXBC,
            _ => source::D3D9,
        };
        Source { bytes, kind }
    }
}

impl Route for Vkd3d {
    fn target(&self) -> Target {
        self.1
    }

    fn build(&self, job: &Job<'_>) -> Result<Vec<Module>> {
        let stages =
            job.shaders.iter().map(|it| Ok((it.stage, compile::output(it, job.model, job.requirements, None)?)));
        self.translate(&stages.collect::<Result<Vec<_>>>()?, job.host)
    }
}

fn options(host: Host<'_>) -> [[u32; 2]; 4] {
    let features = [
        (Capability::Int64, option::INT64),
        (Capability::Float64, option::FLOAT64),
        (Capability::WaveOperations, option::WAVES),
    ];
    let loads_any_format = (host.supports)(Capability::UavLoad(vk::Format::R32G32B32A32_SFLOAT));
    [
        [option::API_VERSION, option::VERSION_1_15],
        [option::TYPED_UAV, if loads_any_format { option::UNKNOWN_FORMAT } else { 0 }],
        [option::WRITE_POINT_SIZE, 1],
        [option::FEATURES, features.iter().filter(|(needs, _)| (host.supports)(*needs)).map(|(_, bit)| bit).sum()],
    ]
}

/// The descriptors of one shader, in our terms and in the library's.
#[derive(Default)]
struct Layout {
    set: u32,
    descriptors: Vec<Descriptor>,
    bindings: Vec<ResourceBinding>,
    counters: Vec<CounterBinding>,
}

impl Layout {
    fn add(&mut self, info: &DescriptorInfo) {
        use vk::DescriptorType as Type;
        let &DescriptorInfo { space, register, .. } = info;
        let is_image = !matches!(info.resource, resource::BUFFER | resource::NONE);
        let (class, kind) = match info.kind {
            descriptor::CONSTANTS => (RegisterType::B, Type::UNIFORM_BUFFER),
            descriptor::SHADER_RESOURCE if is_image => (RegisterType::T, Type::SAMPLED_IMAGE),
            descriptor::SHADER_RESOURCE => (RegisterType::T, Type::UNIFORM_TEXEL_BUFFER),
            descriptor::UNORDERED if is_image => (RegisterType::U, Type::STORAGE_IMAGE),
            descriptor::UNORDERED => (RegisterType::U, Type::STORAGE_TEXEL_BUFFER),
            _ => (RegisterType::S, Type::SAMPLER),
        };
        let (is_unbounded, is_counter, view) = (info.count == descriptor::UNBOUNDED, false, view(info));
        let count = if is_unbounded { UNBOUNDED_ELEMENTS } else { info.count };
        let compares = info.flags & descriptor::COMPARES != 0;
        let ours = Descriptor {
            kind,
            class,
            register,
            compares,
            space,
            count,
            view,
            is_unbounded,
            is_counter,
            declared: None,
        };
        // The library wants an unbounded array to be bound as one.
        let (place, visibility) = (DescriptorBinding { count: info.count, ..self.place(ours) }, VISIBLE_TO_ALL);
        let flags = if is_image { BINDS_IMAGE } else { BINDS_BUFFER };
        self.bindings.push(ResourceBinding { kind: info.kind, space, register, visibility, flags, place });
        if info.flags & descriptor::HAS_COUNTER != 0 {
            let place = self.place(Descriptor { is_counter: true, ..ours });
            self.counters.push(CounterBinding { space, register, visibility, place, offset: 0 });
        }
    }

    /// Gives a descriptor the next binding.
    fn place(&mut self, descriptor: Descriptor) -> DescriptorBinding {
        self.descriptors.push(descriptor);
        DescriptorBinding { set: self.set, binding: self.descriptors.len() as u32 - 1, count: descriptor.count }
    }
}

fn input(element: &Element) -> Input {
    let channel = match element.component_type {
        component::INT | component::INT16 => Channel::Signed,
        component::UINT | component::UINT16 => Channel::Unsigned,
        _ => Channel::Float,
    };
    Input { semantic: element.semantic.clone(), index: element.index, location: element.register, channel }
}

fn view(info: &DescriptorInfo) -> View {
    let kind = match info.resource {
        resource::TEXTURE_1D => vk::ImageViewType::TYPE_1D,
        resource::TEXTURE_1D_ARRAY => vk::ImageViewType::TYPE_1D_ARRAY,
        resource::TEXTURE_2D_ARRAY | resource::TEXTURE_2D_MULTISAMPLED_ARRAY => vk::ImageViewType::TYPE_2D_ARRAY,
        resource::TEXTURE_3D => vk::ImageViewType::TYPE_3D,
        resource::TEXTURE_CUBE => vk::ImageViewType::CUBE,
        resource::TEXTURE_CUBE_ARRAY => vk::ImageViewType::CUBE_ARRAY,
        _ => vk::ImageViewType::TYPE_2D,
    };
    let channel = match info.data_type {
        data::INT => Channel::Signed,
        data::UINT => Channel::Unsigned,
        _ => Channel::Float,
    };
    let is_multisampled =
        matches!(info.resource, resource::TEXTURE_2D_MULTISAMPLED | resource::TEXTURE_2D_MULTISAMPLED_ARRAY);
    View { kind, is_multisampled, channel }
}
