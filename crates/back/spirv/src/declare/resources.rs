//! Declares the variables of buffers, images and samplers.

use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_interface::{
    Dimension, Extent, Interface, Placement, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType, Scalar,
    Variable,
};
use hlslc_ir::{Barrier, Op, Type};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Dim, ImageFormat, Op as Spv, StorageClass};

use super::bindings::{Bindings, Descriptor};
use super::blocks::{Block, Blocks};
use super::formats::texel_kind;
use super::layout::Layout;
use super::{blocks, declarer, formats};
use crate::extensions::{DESCRIPTOR_INDEXING, HLSL_FUNCTIONALITY, IMAGE_INT64, USER_TYPE};
use crate::options::{AttributeKind, Options, Unit};
use crate::writer::{Id, Kind, Writer};

/// Whether an image holds depths is not known.
const ANY_DEPTH: u32 = 2;
/// The `Sampled` operand of an image type.
const WITH_SAMPLER: u32 = 1;
const WITHOUT_SAMPLER: u32 = 2;

/// Which of a resource's variables is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    Counter,
    /// A raw buffer once more, as integers of 64 bits.
    Wide,
    /// A variable of `$Globals` that is a push constant or a specialization constant.
    Global(usize),
}

pub struct Declared {
    pub variable: Id,
    pub class: StorageClass,
    /// Of one element.
    pub ty: Id,
    pub layout: Option<Layout>,
    pub has_format: bool,
    /// The type of the image, if `ty` is that of an image combined with its sampler.
    pub combined_image: Option<Id>,
}

impl Declared {
    /// An image or a sampler, which has no variable yet.
    fn opaque(ty: Id) -> Self {
        let class = StorageClass::UniformConstant;
        Self { variable: 0, class, ty, layout: None, has_format: false, combined_image: None }
    }

    fn block(Block { class, layout }: Block) -> Self {
        let ty = layout.id;
        Self { class, layout: Some(layout), ..Self::opaque(ty) }
    }
}

#[derive(Clone, Copy, Default)]
struct Needs {
    atomics: bool,
    /// It has a [`Part::Wide`].
    wide_atomics: bool,
    /// An atomic operation compares its floats.
    compares_floats: bool,
    reads: bool,
    writes: bool,
}

type Key = (ResourceId, Part, Option<u32>);

/// What the entry points of a module share: the variables of the declared resources, and how all of them use those.
#[derive(Default)]
pub struct Common {
    needs: IdVec<ResourceId, Needs>,
    has_view_barrier: bool,
    declared: FxHashMap<Key, Rc<Declared>>,
}

impl Common {
    /// That of a lone entry point stays empty.
    pub fn new(units: &[Unit<'_>]) -> Self {
        let [first, _, ..] = units else { return Self::default() };
        let mut common = Self { needs: IdVec::filled(first.declared_resources(), Needs::default()), ..Self::default() };
        for &unit in units {
            let (needs, has_view_barrier) = common.needs_with(unit);
            common.needs.iter_mut().zip(needs.iter()).for_each(|(all, &own)| *all = own);
            common.has_view_barrier = has_view_barrier;
        }
        common
    }

    /// Adds those of one more entry point, and whether any has a barrier for views.
    fn needs_with(&self, unit: Unit<'_>) -> (IdVec<ResourceId, Needs>, bool) {
        let module = unit.module;
        let mut needs = IdVec::filled(module.interface.resources.len(), Needs::default());
        needs.iter_mut().zip(self.needs.iter()).for_each(|(own, &others)| *own = others);
        let has_doubles = module.interface.types.iter().any(|ty| ty.scalar == Scalar::Double);
        let mut has_view_barrier = self.has_view_barrier;
        for (function, value) in unit.live_values() {
            let (op, operands) = (function[value].op, function.operands(value));
            if op == Op::Barrier {
                let flags = function[value].barrier();
                has_view_barrier |= flags.intersects(Barrier::GROUP_VIEWS | Barrier::DEVICE_VIEWS);
            } else if matches!(op, Op::LoadMemory | Op::StoreMemory | Op::Atomic | Op::LoadView | Op::Store)
                && function[operands[0]].op == Op::Object
            {
                let needs = &mut needs[function[operands[0]].resource()];
                needs.atomics |= op == Op::Atomic;
                needs.compares_floats |= op == Op::Atomic && function[value].ty == Type::Float;
                let is_raw = module.interface.resources[function[operands[0]].resource()].kind.is_raw();
                needs.wide_atomics |= op == Op::Atomic && is_raw && function[value].ty == Type::Int64;
                needs.reads |= matches!(op, Op::LoadMemory | Op::LoadView | Op::Atomic);
                // Half a double or half a word is stored by reading the other half.
                needs.reads |= op == Op::StoreMemory && (has_doubles || is_raw && function[operands[3]].ty.size() == 2);
                needs.writes |= op.writes();
            }
        }
        (needs, has_view_barrier)
    }
}

pub struct Resources<'a> {
    pub blocks: Blocks<'a>,
    interface: &'a Interface,
    placement: &'a Placement<'a>,
    options: &'a Options<'a>,
    bindings: &'a Bindings,
    needs: IdVec<ResourceId, Needs>,
    has_view_barrier: bool,
    declared: FxHashMap<Key, Rc<Declared>>,
    common: &'a mut Common,
}

impl<'a> Resources<'a> {
    pub fn new(unit: Unit<'a>, placement: &'a Placement<'a>, bindings: &'a Bindings, common: &'a mut Common) -> Self {
        let ((needs, has_view_barrier), options) = (common.needs_with(unit), unit.options);
        let (interface, blocks) = (placement.interface, Blocks::new(placement.interface, options));
        let declared = FxHashMap::default();
        Self { blocks, interface, placement, options, bindings, needs, has_view_barrier, declared, common }
    }

    /// After a barrier, a thread group sees its own writes to any view. Vulkan promises that only of a coherent one.
    fn passes_between_threads(&self, id: ResourceId) -> bool {
        self.has_view_barrier && self.needs[id].reads && self.needs[id].writes
    }

    pub fn share_a_binding(&self, first: ResourceId, second: ResourceId) -> bool {
        let [first, second] = [first, second].map(|id| (self.bindings[id].set, self.bindings[id].number));
        first == second
    }

    /// `element` is for an array that is [flattened](Options::flattened).
    pub fn declared(&mut self, writer: &mut Writer, id: ResourceId, part: Part, element: Option<u32>) -> Rc<Declared> {
        let key = (id, part, element);
        if let Some(known) = self.declared.get(&key) {
            return known.clone();
        }
        let declared = match self.common.declared.get(&key).cloned() {
            // A specialization constant is no variable.
            Some(earlier) if matches!(part, Part::Global(_)) && earlier.layout.is_none() => earlier,
            Some(earlier) => {
                writer.list(earlier.class, earlier.variable);
                earlier
            }
            None => Rc::new(self.declare(writer, id, part, element)),
        };
        if id.index() < self.common.needs.len() {
            self.common.declared.insert(key, declared.clone());
        }
        self.declared.insert(key, declared.clone());
        declared
    }

    /// Declares every resource that has a binding, used or not.
    pub fn declare_all(&mut self, writer: &mut Writer) {
        for (id, binding) in self.bindings.enumerate().filter(|(_, binding)| binding.has_variable) {
            match self.options.flattened(&self.interface.resources[id]) {
                Some(length) => {
                    (0..length).for_each(|element| drop(self.declared(writer, id, Part::Whole, Some(element))))
                }
                None => drop(self.declared(writer, id, Part::Whole, None)),
            }
            if binding.counter.is_some() {
                self.declared(writer, id, Part::Counter, None);
            }
        }
    }

    pub fn require_indexing(&self, writer: &mut Writer, resource: &Resource, is_non_uniform: bool) {
        use Capability::*;
        let descriptor = Descriptor::of(resource);
        let [dynamic, non_uniform] = match descriptor {
            Descriptor::UniformBuffer => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
            Descriptor::StorageBuffer => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
            Descriptor::StorageImage => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
            Descriptor::AccelerationStructure => [Shader, ShaderNonUniform],
            Descriptor::SampledImage | Descriptor::Sampler => {
                [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing]
            }
            Descriptor::InputAttachment => {
                [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
            }
            Descriptor::StorageTexelBuffer => {
                [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
            }
            Descriptor::UniformTexelBuffer => {
                [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
            }
        };
        writer.require(dynamic);
        if let Descriptor::InputAttachment | Descriptor::StorageTexelBuffer | Descriptor::UniformTexelBuffer =
            descriptor
        {
            writer.extend(DESCRIPTOR_INDEXING);
        }
        if is_non_uniform {
            writer.require(ShaderNonUniform);
            writer.require_extension(DESCRIPTOR_INDEXING, non_uniform);
        }
    }

    fn declare(&mut self, writer: &mut Writer, id: ResourceId, part: Part, element: Option<u32>) -> Declared {
        let (resource, binding) = (&self.interface.resources[id], self.bindings[id]);
        let mut declared = match (part, resource.kind, resource.buffer) {
            (Part::Global(index), _, Some(buffer)) => {
                return self.global(writer, &self.interface.buffers[buffer].variables[index]);
            }
            (Part::Counter, ..) => Declared::block(blocks::counter(writer)),
            (Part::Wide, ..) => Declared::block(blocks::wide_words(writer)),
            (_, ResourceKind::Sampler, _) => Declared::opaque(writer.ty(Spv::TypeSampler, &[])),
            (_, ResourceKind::AccelerationStructure, _) => {
                Declared::opaque(writer.ty(Spv::TypeAccelerationStructureKHR, &[]))
            }
            (_, ResourceKind::Texture | ResourceKind::TypedView, _) => self.image(writer, id),
            (_, ResourceKind::ConstantBuffer | ResourceKind::TextureBuffer, _) => {
                let registers = self.placement.usage[id].registers.max(resource.stated_registers);
                Declared::block(self.blocks.constants(writer, resource, registers))
            }
            _ => Declared::block(self.blocks.storage(writer, resource, self.needs[id].compares_floats)),
        };
        let ty = match (&resource.extent, resource.extent.count()) {
            _ if element.is_some() => declared.ty,
            (Extent::Single, _) => declared.ty,
            (_, Some(count)) => writer.array(declared.ty, count),
            (_, None) => {
                writer.require_extension(DESCRIPTOR_INDEXING, Capability::RuntimeDescriptorArray);
                writer.ty(Spv::TypeRuntimeArray, &[declared.ty])
            }
        };
        declared.variable = writer.variable(declared.class, ty, None);
        let (prefix, (set, number)) = match binding.counter {
            Some(place) if part == Part::Counter => ("counter.var.", place),
            _ => ("", (binding.set, binding.number.saturating_add(element.unwrap_or(0)))),
        };
        let suffix = element.map_or(String::new(), |element| format!("[{element}]"));
        writer.name(declared.variable, &[prefix, &resource.name, &suffix].concat());
        if !matches!(declared.class, StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR) {
            writer.decorate(declared.variable, Decoration::DescriptorSet, &[set]);
            writer.decorate(declared.variable, Decoration::Binding, &[number]);
        }
        self.decorate_use(writer, id, part, declared.variable);
        if self.options.settings.reflect {
            self.describe(writer, id, part, declared.variable);
        }
        declared
    }

    fn decorate_use(&mut self, writer: &mut Writer, id: ResourceId, part: Part, variable: Id) {
        let (resource, needs) = (&self.interface.resources[id], self.needs[id]);
        if let Some(index) = self.options.stated_at(resource.ordinal).attachment {
            writer.decorate(variable, Decoration::InputAttachmentIndex, &[index]);
        }
        let is_coherent = resource.flags.intersects(ResourceFlags::COHERENT | ResourceFlags::RASTERIZER_ORDERED)
            || self.passes_between_threads(id);
        let decorations = [
            (Decoration::Coherent, is_coherent),
            (Decoration::Aliased, needs.wide_atomics),
            (Decoration::NonReadable, part == Part::Whole && needs.writes && !needs.reads),
            (Decoration::NonWritable, part == Part::Whole && needs.reads && !needs.writes),
            (Decoration::RelaxedPrecision, resource.flags.contains(ResourceFlags::MINIMUM_PRECISION)),
        ];
        for (decoration, _) in decorations.into_iter().filter(|&(_, applies)| applies) {
            writer.decorate(variable, decoration, &[]);
        }
    }

    /// Says what a variable is in HLSL, for `-fspv-reflect`.
    fn describe(&mut self, writer: &mut Writer, id: ResourceId, part: Part, variable: Id) {
        let (interface, resource) = (self.interface, &self.interface.resources[id]);
        if part == Part::Counter {
            let buffer = self.declared(writer, id, Part::Whole, self.options.flattened(resource).map(|_| 0)).variable;
            writer.extend(HLSL_FUNCTIONALITY);
            return writer.decorate_with_id(buffer, Decoration::CounterBuffer, variable);
        }
        if resource.kind == ResourceKind::Sampler || resource.is_implicit() {
            return;
        }
        let name = match (resource.kind, resource.flags.contains(ResourceFlags::TEMPLATE)) {
            (ResourceKind::ConstantBuffer, true) => "ConstantBuffer".into(),
            (ResourceKind::TextureBuffer, true) => "TextureBuffer".into(),
            _ if resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED) => {
                resource.type_name().replace("RW", "RasterizerOrdered")
            }
            _ => resource.type_name(),
        };
        let argument = match blocks::element(interface, resource) {
            Some(ty) => format!(":<{}>", blocks::element_name(interface, ty)),
            None if resource.components > 0 => format!(":<{}>", texel_name(resource)),
            None => String::new(),
        };
        [HLSL_FUNCTIONALITY, USER_TYPE].into_iter().for_each(|extension| writer.extend(extension));
        writer.decorate_with_text(variable, Decoration::UserTypeGOOGLE, &(name.to_lowercase() + &argument));
    }

    /// A specialization constant has no layout, and its `variable` is its value.
    fn global(&mut self, writer: &mut Writer, variable: &Variable) -> Declared {
        let interface = self.interface;
        let attribute = self.options.global_attribute(&variable.name).expect("an attribute sets the variable apart");
        let declared = if let AttributeKind::ConstantId(number) = attribute.kind {
            let bits = variable.default.iter().flatten().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let kind = constant_kind(interface.types[variable.ty].scalar);
            let ty = writer.numeric(kind, 1);
            let constant = match (kind, bits) {
                (Kind::Bool, 0) => writer.global(Spv::SpecConstantFalse, ty, &[]),
                (Kind::Bool, _) => writer.global(Spv::SpecConstantTrue, ty, &[]),
                _ => writer.global(Spv::SpecConstant, ty, &kind.literal(bits).collect::<Vec<_>>()),
            };
            writer.decorate(constant, Decoration::SpecId, &[number]);
            Declared { variable: constant, ..Declared::opaque(ty) }
        } else {
            let block = Declared::block(self.blocks.pushed(writer, variable, attribute.location));
            Declared { variable: writer.variable(block.class, block.ty, None), ..block }
        };
        writer.name(declared.variable, &variable.name);
        declared
    }

    fn image(&mut self, writer: &mut Writer, id: ResourceId) -> Declared {
        let resource = &self.interface.resources[id];
        let (dimension, kind, is_view) =
            (resource.dimension, texel_kind(resource), resource.kind == ResourceKind::TypedView);
        let stated = self.options.stated_at(resource.ordinal);
        let (dim, capabilities): (_, &[Capability]) = match dimension {
            _ if resource.flags.contains(ResourceFlags::SUBPASS) => {
                (Dim::DimSubpassData, &[Capability::InputAttachment; 2])
            }
            Dimension::Buffer => (Dim::DimBuffer, &[Capability::SampledBuffer, Capability::ImageBuffer]),
            Dimension::Texture1D | Dimension::Texture1DArray => {
                (Dim::Dim1D, &[Capability::Sampled1D, Capability::Image1D])
            }
            Dimension::Texture3D => (Dim::Dim3D, &[]),
            Dimension::TextureCube => (Dim::DimCube, &[]),
            Dimension::TextureCubeArray => (Dim::DimCube, &[Capability::SampledCubeArray, Capability::ImageCubeArray]),
            _ => (Dim::Dim2D, &[]),
        };
        if is_view && dimension.is_multisampled() {
            writer.require(Capability::StorageImageMultisample);
            if dimension.is_array() {
                writer.require(Capability::ImageMSArray);
            }
        }
        capabilities.get(usize::from(is_view)).into_iter().for_each(|&it| writer.require(it));
        if kind.size() == 8 {
            writer.require_extension(IMAGE_INT64, Capability::Int64ImageEXT);
        }
        let settings = self.options.settings;
        let view_decides = settings.unknown_image_formats || self.options.is_direct3d;
        let implied = match dim {
            _ if self.needs[id].atomics => formats::of_atomics(kind),
            _ if !view_decides && (is_view || dim == Dim::DimBuffer) => formats::of_texels(resource),
            _ => ImageFormat::Unknown,
        };
        let format = stated.image_format.and_then(formats::find).unwrap_or(implied);
        if !formats::BASIC.contains(&format) {
            writer.require(Capability::StorageImageExtendedFormats);
        }
        let sampled = if is_view || dim == Dim::DimSubpassData { WITHOUT_SAMPLER } else { WITH_SAMPLER };
        let (texel, arrayed, multisampled) =
            (writer.numeric(kind, 1), dimension.is_array(), dimension.is_multisampled());
        let operands = [texel, dim as u32, ANY_DEPTH, arrayed.into(), multisampled.into(), sampled, format as u32];
        let image = writer.ty(Spv::TypeImage, &operands);
        let combined_image = if stated.is_combined && sampled == WITH_SAMPLER { Some(image) } else { None };
        let ty = combined_image.map_or(image, |image| writer.ty(Spv::TypeSampledImage, &[image]));
        Declared { has_format: format != ImageFormat::Unknown, combined_image, ..Declared::opaque(ty) }
    }
}

/// The template arguments of a texture or a typed buffer.
fn texel_name(resource: &Resource) -> String {
    let normalization = match resource.return_type {
        ReturnType::Unorm => "unorm ",
        ReturnType::Snorm => "snorm ",
        _ => "",
    };
    let precision = if resource.flags.contains(ResourceFlags::MINIMUM_PRECISION) { "min16" } else { "" };
    let scalar = match texel_kind(resource) {
        Kind::Float if resource.flags.contains(ResourceFlags::HALF) => "half",
        Kind::Float => "float",
        Kind::Int => "int",
        Kind::Int64 => "int64_t",
        Kind::Uint64 => "uint64_t",
        _ => "uint",
    };
    let width = resource.components / (1 + u8::from(resource.flags.contains(ResourceFlags::WIDE)));
    let width = if width > 1 { width.to_string() } else { String::new() };
    let samples = if resource.samples > 0 { format!(",{}", resource.samples) } else { String::new() };
    format!("{normalization}{precision}{scalar}{width}{samples}")
}

pub fn constant_kind(scalar: Scalar) -> Kind {
    if scalar == Scalar::Bool { Kind::Bool } else { declarer::kind_of(scalar) }
}
