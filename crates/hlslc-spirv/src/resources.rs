//! Declares the variables of buffers, images and samplers.

use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_base::interface::{
    Dimension, Extent, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType, Scalar, Variable,
};
use hlslc_ir::{Barrier, Effect, Liveness, Marks, Module, Op, Value};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Dim, ImageFormat, Op as Spv, StorageClass};

use crate::bindings::Bindings;
use crate::context::{Context, Globals};
use crate::layout::{Layout, Packing, ROW_BYTES, WORD_BYTES};
use crate::path::Path;
use crate::values::scalar;
use crate::writer::{Id, Kind, Writer};
use crate::{AttributeKind, formats};

const DESCRIPTOR_INDEXING: &str = "SPV_EXT_descriptor_indexing";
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
}

#[derive(Clone, Copy, Default)]
struct Needs {
    /// Some offset into an element is not a constant, so no member can be named.
    words: bool,
    atomics: bool,
    reads: bool,
    writes: bool,
}

pub struct Resources<'a> {
    bindings: &'a Bindings,
    needs: IdVec<ResourceId, Needs>,
    has_view_barrier: bool,
    declared: FxHashMap<(ResourceId, Part), Rc<Declared>>,
}

impl<'a> Resources<'a> {
    pub fn new(module: &Module, liveness: &[Liveness], bindings: &'a Bindings) -> Self {
        let untouched = |resource: &Resource| Needs { words: resource.buffer.is_none(), ..Needs::default() };
        let mut needs: IdVec<ResourceId, _> = module.interface.resources.iter().map(untouched).collect();
        let mut has_view_barrier = false;
        for (function, liveness) in module.bodies.iter().map(|body| &body.function).zip(liveness) {
            for value in function.values().filter(|&value| liveness.is_live(value)) {
                let (op, operands) = (function[value].op, function.operands(value));
                let is_addressed = matches!(op, Op::LoadBuffer | Op::LoadMemory | Op::StoreMemory | Op::Atomic);
                if op == Op::Barrier {
                    let flags = Barrier::from_bits_truncate(function[value].immediate);
                    has_view_barrier |= flags.intersects(Barrier::GROUP_VIEWS | Barrier::DEVICE_VIEWS);
                } else if (is_addressed || matches!(op, Op::LoadView | Op::Store))
                    && function[operands[0]].op == Op::Object
                {
                    let needs = &mut needs[function[operands[0]].resource()];
                    needs.words |= is_addressed && function.constant(operands[2]).is_none();
                    needs.atomics |= op == Op::Atomic;
                    needs.reads |= matches!(op, Op::LoadMemory | Op::LoadView | Op::Atomic);
                    needs.writes |= op.effect() == Effect::Write;
                }
            }
        }
        Self { bindings, needs, has_view_barrier, declared: FxHashMap::default() }
    }

    /// After a barrier, a thread group sees its own writes to any view. Vulkan promises that only of a coherent one.
    fn passes_between_threads(&self, id: ResourceId) -> bool {
        self.has_view_barrier && self.needs[id].reads && self.needs[id].writes
    }

    pub fn share_a_binding(&self, first: ResourceId, second: ResourceId) -> bool {
        let [first, second] = [first, second].map(|id| (self.bindings[id].set, self.bindings[id].number));
        first == second
    }

    /// Whether a raw or structured buffer is declared as an array of words.
    pub fn holds_words(&self, id: ResourceId) -> bool {
        self.needs[id].words
    }
}

pub fn texel_kind(resource: &Resource) -> Kind {
    match resource.return_type {
        ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm => Kind::Float,
        ReturnType::Int => Kind::Int,
        _ => Kind::Uint,
    }
}

/// The variable of an object, and the path to the object's element of it.
pub fn object(cx: &mut Context<'_, '_>, object: Value, part: Part) -> (Rc<Declared>, Path) {
    let (instruction, index) = (cx.function[object], cx.function.operand(object, 0));
    let id = instruction.resource();
    let declared = cx.globals.resources.declared.get(&(id, part)).cloned().unwrap_or_else(|| {
        let declared = Rc::new(declare(cx.globals, id, part));
        cx.globals.resources.declared.insert((id, part), declared.clone());
        declared
    });
    let (resource, mut path) =
        (&cx.globals.interface.resources[id], Path::scalar(declared.class, Kind::Uint, &[declared.variable]));
    if resource.extent != Extent::Single {
        path.chain.push(scalar(cx, index));
        path.is_non_uniform = instruction.marks.contains(Marks::NON_UNIFORM);
        if cx.function.constant(index).is_none() {
            require_indexing(cx.globals, resource, &path);
        }
    }
    (declared, path)
}

fn require_indexing(globals: &mut Globals<'_>, resource: &Resource, path: &Path) {
    use Capability as Can;
    let (writer, is_attachment) =
        (&mut globals.writer, globals.options.stated_at(resource.ordinal).attachment.is_some());
    let (dynamic, non_uniform) = match (path.class, resource.kind, resource.dimension == Dimension::Buffer) {
        (StorageClass::Uniform, ..) => {
            (Can::UniformBufferArrayDynamicIndexing, Can::UniformBufferArrayNonUniformIndexing)
        }
        (StorageClass::StorageBuffer, ..) => {
            (Can::StorageBufferArrayDynamicIndexing, Can::StorageBufferArrayNonUniformIndexing)
        }
        _ if is_attachment => (Can::InputAttachmentArrayDynamicIndexing, Can::InputAttachmentArrayNonUniformIndexing),
        (_, ResourceKind::TypedView, true) => {
            (Can::StorageTexelBufferArrayDynamicIndexing, Can::StorageTexelBufferArrayNonUniformIndexing)
        }
        (_, ResourceKind::TypedView, false) => {
            (Can::StorageImageArrayDynamicIndexing, Can::StorageImageArrayNonUniformIndexing)
        }
        (.., true) => (Can::UniformTexelBufferArrayDynamicIndexing, Can::UniformTexelBufferArrayNonUniformIndexing),
        (.., false) => (Can::SampledImageArrayDynamicIndexing, Can::SampledImageArrayNonUniformIndexing),
    };
    match dynamic {
        Can::StorageTexelBufferArrayDynamicIndexing
        | Can::UniformTexelBufferArrayDynamicIndexing
        | Can::InputAttachmentArrayDynamicIndexing => {
            writer.require_extension(DESCRIPTOR_INDEXING, dynamic);
        }
        _ => writer.require(dynamic),
    }
    if path.is_non_uniform {
        [Can::ShaderNonUniform, non_uniform]
            .into_iter()
            .for_each(|it| writer.require_extension(DESCRIPTOR_INDEXING, it));
    }
}

fn declare(globals: &mut Globals<'_>, id: ResourceId, part: Part) -> Declared {
    let (resource, binding) = (&globals.interface.resources[id], globals.resources.bindings[id]);
    let mut declared = match (part, resource.kind, resource.buffer) {
        (Part::Global(index), _, Some(buffer)) => {
            return global(globals, &globals.interface.buffers[buffer].variables[index]);
        }
        (Part::Counter, ..) => {
            let count = Layout::vector(&mut globals.writer, Kind::Uint, 1);
            block(&mut globals.writer, StorageClass::StorageBuffer, "counter", vec![("counter", 0, count)])
        }
        (_, ResourceKind::Sampler, _) => Declared::opaque(globals.writer.ty(Spv::TypeSampler, &[])),
        (_, ResourceKind::Texture | ResourceKind::TypedView, _) => image(globals, id),
        (_, ResourceKind::ConstantBuffer, _) => constant_buffer(globals, resource),
        _ => storage_buffer(globals, id),
    };
    let writer = &mut globals.writer;
    let ty = match (&resource.extent, resource.extent.count()) {
        (Extent::Single, _) => declared.ty,
        (_, Some(count)) => writer.array(declared.ty, count),
        (_, None) => {
            writer.require_extension(DESCRIPTOR_INDEXING, Capability::RuntimeDescriptorArray);
            writer.ty(Spv::TypeRuntimeArray, &[declared.ty])
        }
    };
    declared.variable = writer.variable(declared.class, ty, None);
    let (prefix, number) = if part == Part::Counter { ("counter.var.", binding.counter) } else { ("", binding.number) };
    writer.name(declared.variable, &format!("{prefix}{}", resource.name));
    if declared.class != StorageClass::PushConstant {
        writer.decorate(declared.variable, Decoration::DescriptorSet, &[binding.set]);
        writer.decorate(declared.variable, Decoration::Binding, &[number]);
    }
    if let Some(index) = globals.options.stated_at(resource.ordinal).attachment {
        writer.decorate(declared.variable, Decoration::InputAttachmentIndex, &[index]);
    }
    if resource.flags.intersects(ResourceFlags::COHERENT | ResourceFlags::RASTERIZER_ORDERED)
        || globals.resources.passes_between_threads(id)
    {
        writer.decorate(declared.variable, Decoration::Coherent, &[]);
    }
    declared
}

fn block(writer: &mut Writer, class: StorageClass, name: &str, members: Vec<(&str, u32, Layout)>) -> Declared {
    let layout = Layout::record(writer, &format!("type.{name}"), members);
    writer.decorate(layout.id, Decoration::Block, &[]);
    let ty = layout.id;
    Declared { class, layout: Some(layout), ..Declared::opaque(ty) }
}

/// A specialization constant has no layout, and its `variable` is its value.
fn global(globals: &mut Globals<'_>, variable: &Variable) -> Declared {
    let (interface, writer) = (globals.interface, &mut globals.writer);
    let declared = if let Some(AttributeKind::ConstantId(number)) = globals.options.global_attribute(&variable.name) {
        let bits =
            variable.default.as_deref().and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let kind = constant_kind(interface.types[variable.ty].scalar);
        let ty = writer.numeric(kind, 1);
        let constant = match kind {
            Kind::Bool => {
                writer.global(if bits == 0 { Spv::SpecConstantFalse } else { Spv::SpecConstantTrue }, ty, &[])
            }
            _ => writer.global(Spv::SpecConstant, ty, &[bits]),
        };
        writer.decorate(constant, Decoration::SpecId, &[number]);
        Declared { variable: constant, ..Declared::opaque(ty) }
    } else {
        let members = Layout::members(writer, interface, variable.ty, Packing::Rows);
        let block = block(writer, StorageClass::PushConstant, &variable.name, members);
        Declared { variable: writer.variable(block.class, block.ty, None), ..block }
    };
    writer.name(declared.variable, &variable.name);
    declared
}

pub fn constant_kind(scalar: Scalar) -> Kind {
    match scalar {
        Scalar::Bool => Kind::Bool,
        Scalar::Float | Scalar::Min16Float | Scalar::Min10Float => Kind::Float,
        Scalar::Uint | Scalar::Min16Uint => Kind::Uint,
        _ => Kind::Int,
    }
}

fn constant_buffer(globals: &mut Globals<'_>, resource: &Resource) -> Declared {
    let (interface, options, writer) = (globals.interface, globals.options, &mut globals.writer);
    let variables = resource.buffer.iter().flat_map(|&buffer| &interface.buffers[buffer].variables);
    let mut members: Vec<_> = variables
        .filter(|variable| options.global_attribute(&variable.name).is_none())
        .filter_map(|it| Some((&*it.name, it.offset, Layout::of(writer, interface, it.ty, Packing::Rows)?)))
        .collect();
    if members.is_empty() {
        let rows =
            Layout::vector(writer, Kind::Float, 4).array(writer, Some(resource.usage.registers.max(1)), ROW_BYTES);
        members.push(("rows", 0, rows));
    }
    let is_pushed = options.stated_at(resource.ordinal).is_pushed;
    block(writer, if is_pushed { StorageClass::PushConstant } else { StorageClass::Uniform }, &resource.name, members)
}

fn storage_buffer(globals: &mut Globals<'_>, id: ResourceId) -> Declared {
    let (interface, writer) = (globals.interface, &mut globals.writer);
    let resource = &interface.resources[id];
    let buffer = resource.buffer.filter(|_| resource.kind.is_structured() && !globals.resources.needs[id].words);
    let element = buffer
        .and_then(|buffer| Layout::of(writer, interface, interface.buffers[buffer].variables[0].ty, Packing::Tight));
    globals.resources.needs[id].words = element.is_none();
    let (element, stride) = match element {
        Some(element) => (element, resource.stride),
        None if resource.kind == ResourceKind::TextureBuffer => (Layout::vector(writer, Kind::Uint, 4), ROW_BYTES),
        None => (Layout::vector(writer, Kind::Uint, 1), WORD_BYTES),
    };
    let elements = element.array(writer, None, stride);
    let declared = block(writer, StorageClass::StorageBuffer, &resource.name, vec![("elements", 0, elements)]);
    if resource.kind.class() != RegisterClass::View {
        writer.decorate_member(declared.ty, 0, Decoration::NonWritable, &[]);
    }
    declared
}

fn image(globals: &mut Globals<'_>, id: ResourceId) -> Declared {
    let (resource, writer) = (&globals.interface.resources[id], &mut globals.writer);
    let (dimension, kind, is_view) =
        (resource.dimension, texel_kind(resource), resource.kind == ResourceKind::TypedView);
    let stated = globals.options.stated_at(resource.ordinal);
    let (dim, capabilities) = match dimension {
        _ if stated.attachment.is_some() => (Dim::DimSubpassData, Some([Capability::InputAttachment; 2])),
        Dimension::Buffer => (Dim::DimBuffer, Some([Capability::SampledBuffer, Capability::ImageBuffer])),
        Dimension::Texture1D | Dimension::Texture1DArray => {
            (Dim::Dim1D, Some([Capability::Sampled1D, Capability::Image1D]))
        }
        Dimension::Texture3D => (Dim::Dim3D, None),
        Dimension::TextureCube => (Dim::DimCube, None),
        Dimension::TextureCubeArray => (Dim::DimCube, Some([Capability::SampledCubeArray, Capability::ImageCubeArray])),
        _ => (Dim::Dim2D, None),
    };
    capabilities.into_iter().for_each(|either| writer.require(either[usize::from(is_view)]));
    // As in Direct3D the view decides the format, but atomics need it to be stated.
    let implied = if globals.resources.needs[id].atomics { formats::of_one_word(kind) } else { ImageFormat::Unknown };
    let format = stated.image_format.and_then(formats::find).unwrap_or(implied);
    if !formats::BASIC.contains(&format) {
        writer.require(Capability::StorageImageExtendedFormats);
    }
    let sampled = if is_view || dim == Dim::DimSubpassData { WITHOUT_SAMPLER } else { WITH_SAMPLER };
    let (texel, arrayed, multisampled) = (writer.numeric(kind, 1), dimension.is_array(), dimension.is_multisampled());
    let operands = [texel, dim as u32, ANY_DEPTH, arrayed.into(), multisampled.into(), sampled, format as u32];
    let image = writer.ty(Spv::TypeImage, &operands);
    let combined_image = (stated.is_combined && sampled == WITH_SAMPLER).then_some(image);
    let ty = combined_image.map_or(image, |image| writer.ty(Spv::TypeSampledImage, &[image]));
    Declared { has_format: format != ImageFormat::Unknown, combined_image, ..Declared::opaque(ty) }
}
