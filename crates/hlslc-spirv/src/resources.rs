//! Declares the variables of buffers, images and samplers.

use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_base::interface::{
    Dimension, Extent, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType, Scalar, Variable,
};
use hlslc_ir::{Liveness, Marks, Module, Op, Value};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Dim, ImageFormat, Op as Spv, StorageClass};

use crate::AttributeKind;
use crate::bindings::Bindings;
use crate::context::{Context, Globals};
use crate::layout::{Layout, Packing, ROW_BYTES, WORD_BYTES};
use crate::path::Path;
use crate::values::scalar;
use crate::writer::{Id, Kind, Writer};

const DESCRIPTOR_INDEXING: &str = "SPV_EXT_descriptor_indexing";
/// Whether an image holds depths is not known.
const ANY_DEPTH: u32 = 2;

/// In the order of SPIR-V's numbers, from 1 on. Those up to `r32ui` that [`is_basic`] leaves out need a capability.
const IMAGE_FORMATS: [&str; 39] = [
    "rgba32f",
    "rgba16f",
    "r32f",
    "rgba8",
    "rgba8snorm",
    "rg32f",
    "rg16f",
    "r11g11b10f",
    "r16f",
    "rgba16",
    "rgb10a2",
    "rg16",
    "rg8",
    "r16",
    "r8",
    "rgba16snorm",
    "rg16snorm",
    "rg8snorm",
    "r16snorm",
    "r8snorm",
    "rgba32i",
    "rgba16i",
    "rgba8i",
    "r32i",
    "rg32i",
    "rg16i",
    "rg8i",
    "r16i",
    "r8i",
    "rgba32ui",
    "rgba16ui",
    "rgba8ui",
    "r32ui",
    "rgb10a2ui",
    "rg32ui",
    "rg16ui",
    "rg8ui",
    "r16ui",
    "r8ui",
];

pub fn image_format(name: &str) -> Option<u32> {
    if name == "unknown" {
        Some(0)
    } else {
        IMAGE_FORMATS.iter().position(|&known| known == name).map(|at| at as u32 + 1)
    }
}

fn is_basic(format: u32) -> bool {
    use ImageFormat::{R32i, R32ui, Rgba8Snorm, Rgba32i, Rgba32ui, Unknown};
    [(Unknown, Rgba8Snorm), (Rgba32i, R32i), (Rgba32ui, R32ui)]
        .iter()
        .any(|&(first, last)| (first as u32..=last as u32).contains(&format))
}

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
}

#[derive(Clone, Copy, Default)]
struct Needs {
    /// Some offset into an element is not a constant, so no member can be named.
    words: bool,
    atomics: bool,
}

pub struct Resources<'a> {
    bindings: &'a Bindings,
    needs: IdVec<ResourceId, Needs>,
    declared: FxHashMap<(ResourceId, Part), Rc<Declared>>,
}

impl<'a> Resources<'a> {
    pub fn new(module: &Module, liveness: &[Liveness], bindings: &'a Bindings) -> Self {
        let mut needs: IdVec<ResourceId, _> =
            module.interface.resources.iter().map(|it| Needs { words: it.buffer.is_none(), atomics: false }).collect();
        for (function, liveness) in module.bodies.iter().map(|body| &body.function).zip(liveness) {
            for value in function.values().filter(|&value| liveness.is_live(value)) {
                let (op, operands) = (function[value].op, function.operands(value));
                if matches!(op, Op::LoadBuffer | Op::LoadMemory | Op::StoreMemory | Op::Atomic)
                    && function[operands[0]].op == Op::Object
                {
                    let needs = &mut needs[function[operands[0]].resource()];
                    needs.words |= function.constant(operands[2]).is_none();
                    needs.atomics |= op == Op::Atomic;
                }
            }
        }
        Self { bindings, needs, declared: FxHashMap::default() }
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
            require_indexing(cx.writer(), resource, &path);
        }
    }
    (declared, path)
}

fn require_indexing(writer: &mut Writer, resource: &Resource, path: &Path) {
    use Capability as Can;
    let (dynamic, non_uniform) = match (path.class, resource.kind, resource.dimension == Dimension::Buffer) {
        (StorageClass::Uniform, ..) => {
            (Can::UniformBufferArrayDynamicIndexing, Can::UniformBufferArrayNonUniformIndexing)
        }
        (StorageClass::StorageBuffer, ..) => {
            (Can::StorageBufferArrayDynamicIndexing, Can::StorageBufferArrayNonUniformIndexing)
        }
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
        Can::StorageTexelBufferArrayDynamicIndexing | Can::UniformTexelBufferArrayDynamicIndexing => {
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
        (_, ResourceKind::Sampler, _) => opaque(globals.writer.ty(Spv::TypeSampler, &[]), false),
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
    if resource.flags.intersects(ResourceFlags::COHERENT | ResourceFlags::RASTERIZER_ORDERED) {
        writer.decorate(declared.variable, Decoration::Coherent, &[]);
    }
    declared
}

fn opaque(ty: Id, has_format: bool) -> Declared {
    Declared { variable: 0, class: StorageClass::UniformConstant, ty, layout: None, has_format }
}

fn block(writer: &mut Writer, class: StorageClass, name: &str, members: Vec<(&str, u32, Layout)>) -> Declared {
    let layout = Layout::record(writer, &format!("type.{name}"), members);
    writer.decorate(layout.id, Decoration::Block, &[]);
    Declared { variable: 0, class, ty: layout.id, layout: Some(layout), has_format: false }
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
        Declared { variable: constant, ..opaque(ty, false) }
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
    let is_pushed = options.attributes_at(resource.location).any(|kind| kind == AttributeKind::PushConstant);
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
    let (dim, capabilities) = match dimension {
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
    let implied = match kind {
        _ if !globals.resources.needs[id].atomics => ImageFormat::Unknown,
        Kind::Float => ImageFormat::R32f,
        Kind::Int => ImageFormat::R32i,
        _ => ImageFormat::R32ui,
    };
    let mut attributes = globals.options.attributes_at(resource.location);
    let stated =
        attributes.find_map(|it| if let AttributeKind::ImageFormat(name) = it { image_format(name) } else { None });
    let format = stated.unwrap_or(implied as u32);
    if !is_basic(format) {
        writer.require(Capability::StorageImageExtendedFormats);
    }
    let (texel, sampled) = (writer.numeric(kind, 1), if is_view { 2 } else { 1 });
    let operands = [
        texel,
        dim as u32,
        ANY_DEPTH,
        dimension.is_array().into(),
        dimension.is_multisampled().into(),
        sampled,
        format,
    ];
    opaque(writer.ty(Spv::TypeImage, &operands), format != ImageFormat::Unknown as u32)
}
