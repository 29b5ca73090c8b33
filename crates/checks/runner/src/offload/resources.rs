//! The buffers of a description: their contents, their resources on the device, and the descriptors that name those.
//!
//! Each resource gets a run of registers, as a script's have, and each descriptor of a module is pointed at one.

use std::rc::Rc;

use ash::vk::{self, DescriptorType as Type, ImageViewType as View};
use hlslc::RegisterType;

use super::data::Data;
use super::description::{self, Address, Comparison, Description, DirectXBinding, Filter};
use super::rays;
use super::toolchain::Toolchain;
use crate::outcome::Result;
use crate::route::{Declared, Descriptor, HEAP_SPACE};
use crate::script::{CONSTANT_BUFFER_BYTES, Format, Sampler, Slot, Texture};
use crate::vulkan::{Bindings, Buffer, Device, Image, Resource};

const MOST_BYTES: usize = 1 << 28;
/// Of an array or a heap.
const MOST_ELEMENTS: u32 = 1 << 12;

/// What a buffer holds.
pub struct Contents {
    /// One for each resource of its array.
    pub elements: Vec<Vec<u8>>,
    pub counters: Vec<u32>,
}

impl Contents {
    pub fn new(buffer: &description::Buffer) -> Result<Self> {
        let (count, format) = (buffer.array_size as usize, buffer.format);
        if !(1..=MOST_ELEMENTS).contains(&buffer.array_size) || buffer.fill_size.saturating_mul(count) > MOST_BYTES {
            return Err(format!("the buffer '{}' is too large, or an array of nothing", buffer.name).into());
        }
        let elements = match &buffer.data {
            Some(Data::List(rows)) if count > 1 => rows.iter().map(|it| it.bytes(format)).collect::<Result<_>>()?,
            Some(data) => vec![data.bytes(format)?],
            None => {
                let value = buffer.fill_value.as_ref().map_or(Ok(vec![0]), |it| it.bytes(format))?;
                vec![value.into_iter().cycle().take(buffer.fill_size).collect(); count]
            }
        };
        if elements.len() != count {
            return Err(format!("the buffer '{}' needs {count} lists of data", buffer.name).into());
        }
        Ok(Self { elements, counters: Vec::new() })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Bound { set: u32, binding: u32 },
    Register { class: RegisterType, space: u32, number: u32 },
    Heap(u32),
}

/// The resources of one entry of a descriptor set, or their counters.
struct Run {
    place: Place,
    kind: Type,
    is_counter: bool,
    first: u32,
    count: u32,
    /// The buffer that gets what the shaders write.
    result: Option<usize>,
}

impl Run {
    /// Which of its resources is in the first register of a descriptor.
    fn element_at(&self, descriptor: &Descriptor) -> Option<u32> {
        let Place::Register { class, space, number } = self.place else { return None };
        let is_alike = (class, space, self.is_counter) == (descriptor.class, descriptor.space, descriptor.is_counter);
        descriptor.register.checked_sub(number).filter(|&element| is_alike && element < self.count)
    }
}

pub struct Resources<'a> {
    device: &'a Rc<Device>,
    toolchain: Toolchain<'a>,
    pub bindings: Bindings,
    runs: Vec<Run>,
}

impl<'a> Resources<'a> {
    pub fn new(
        device: &'a Rc<Device>,
        toolchain: Toolchain<'a>,
        description: &Description,
        contents: &[Contents],
    ) -> Result<Self> {
        let mut all = Self { device, toolchain, bindings: Bindings::default(), runs: Vec::new() };
        for (set, resources) in (0..).zip(&description.descriptor_sets) {
            for resource in &resources.resources {
                all.add(set, resource, description, contents)?;
            }
        }
        Ok(all)
    }

    fn add(
        &mut self,
        set: u32,
        resource: &description::Resource,
        all: &Description,
        contents: &[Contents],
    ) -> Result<()> {
        let (name, (kind, view)) = (&resource.name, descriptor_type(&resource.kind)?);
        let toolchain = self.toolchain;
        let place = |binding: Option<u32>| match (resource.heap_index, toolchain, binding, resource.direct_x_binding) {
            (Some(index @ ..MOST_ELEMENTS), ..) => Ok(Place::Heap(index)),
            (None, Toolchain::Vulkan(_), Some(binding), _) => Ok(Place::Bound { set, binding }),
            (None, Toolchain::DirectX(_), _, Some(DirectXBinding { register, space })) => {
                Ok(Place::Register { class: register_class(&resource.kind), space, number: register })
            }
            _ => Err(format!("'{name}' has no place for {}", toolchain.api())),
        };
        if kind == Type::ACCELERATION_STRUCTURE_KHR {
            let scenes = rays::scenes(self.device, all, name, &|name| Ok(&contents[all.buffer(name)?].elements[0]))?;
            let count = MOST_ELEMENTS.min(scenes.len() as u32);
            let first = self.start(place(resource.vulkan_binding.map(|it| it.binding))?, kind, false, count, None);
            self.bindings.scenes.extend((first..first + count).zip(scenes));
            return Ok(());
        }
        let index = if kind == Type::SAMPLER { None } else { Some(all.buffer(name)?) };
        let count = index.map_or(1, |index| all.buffers[index].array_size);
        let result = index.filter(|_| resource.kind.starts_with("RW") || resource.has_counter);
        let first = self.start(place(resource.vulkan_binding.map(|it| it.binding))?, kind, false, count, result);
        if matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) {
            let state = all
                .samplers
                .iter()
                .find(|it| it.name == *name)
                .ok_or_else(|| format!("there is no sampler '{name}'"))?;
            self.bindings.samplers.extend((first..first + count).map(|register| (register, sampler(state))));
        }
        let Some(index) = index else { return Ok(()) };
        for (register, data) in (first..).zip(&contents[index].elements) {
            let made = self.make(&all.buffers[index], kind, view, data)?;
            self.bindings.resources.insert(slot(kind, register), made);
        }
        if resource.has_counter {
            let place = place(resource.vulkan_binding.and_then(|it| it.counter_binding))?;
            let first = self.start(place, Type::STORAGE_BUFFER, true, count, result);
            for register in first..first + count {
                let counter = Buffer::new(self.device, Format::WORD, Format::WORD.bytes.into(), &[])?;
                self.bindings.resources.insert(Slot::Unordered(register), Resource::Buffer(counter));
            }
        }
        Ok(())
    }

    /// Adds a run, and returns its first register.
    fn start(&mut self, place: Place, kind: Type, is_counter: bool, count: u32, result: Option<usize>) -> u32 {
        let first = match place {
            Place::Heap(index) => heap(kind, is_counter) + index,
            Place::Bound { .. } | Place::Register { .. } => FIRST_BOUND + self.runs.len() as u32 * MOST_ELEMENTS,
        };
        self.runs.push(Run { place, kind, is_counter, first, count, result });
        first
    }

    fn make(&self, buffer: &description::Buffer, kind: Type, view: Option<View>, data: &[u8]) -> Result<Resource> {
        let (format, bytes) = match kind {
            Type::UNIFORM_BUFFER => (Format::WORD, CONSTANT_BUFFER_BYTES),
            // Translated DXIL reads whole words, even for the last number of 16 bits.
            Type::STORAGE_BUFFER if matches!(self.toolchain, Toolchain::DirectX(_)) => {
                (Format::WORD, data.len().next_multiple_of(4))
            }
            Type::STORAGE_BUFFER => (Format::WORD, data.len()),
            _ => (buffer.format.texel(buffer.channels)?, data.len()),
        };
        let Some(view) = view else {
            return Buffer::new(self.device, format, bytes as u64, data).map(Resource::Buffer);
        };
        let texture = texture(buffer, view)?;
        Image::new(self.device, slot(kind, 0), format, texture, &by_level(texture, format, data)).map(Resource::Image)
    }

    /// Gives a descriptor the registers of what the description has in its place, or else those of a heap.
    pub fn point(&self, descriptor: &mut Descriptor) -> Result<()> {
        let (found, place, can_be_heap) = match (self.toolchain, descriptor.declared) {
            (Toolchain::Vulkan(_), Some(Declared { set, binding })) => {
                let (run, place) = (
                    self.runs.iter().find(|it| it.place == Place::Bound { set, binding }),
                    format!("binding {binding} of set {set}"),
                );
                if let Some(Run { kind, .. }) = run.filter(|run| run.kind != descriptor.kind) {
                    return Err(format!("{place} is a {kind:?}, and in the shader a {:?}", descriptor.kind).into());
                }
                (run.map(|run| (run, 0)), place, descriptor.is_unbounded)
            }
            _ => {
                let place =
                    format!("register {:?}{} of space {}", descriptor.class, descriptor.register, descriptor.space);
                (
                    self.runs.iter().find_map(|run| Some((run, run.element_at(descriptor)?))),
                    place,
                    descriptor.space == HEAP_SPACE,
                )
            }
        };
        let heap_ends =
            self.runs.iter().filter_map(|it| if let Place::Heap(at) = it.place { Some(at + it.count) } else { None });
        let (kind, first, count) = match (found, heap_ends.max()) {
            (Some((run, element)), _) => (run.kind, run.first + element, run.count - element),
            (None, Some(count)) if can_be_heap => {
                (descriptor.kind, heap(descriptor.kind, descriptor.is_counter), count)
            }
            _ => return Err(format!("the shader uses {place}, which has nothing").into()),
        };
        (descriptor.class, descriptor.register, descriptor.space) = (class(kind), first, 0);
        if descriptor.is_unbounded {
            descriptor.count = count;
        }
        Ok(())
    }

    /// Copies what the shaders may have written.
    pub fn read_back(&self, contents: &mut [Contents]) -> Result<()> {
        for run in &self.runs {
            let Some(Contents { elements, counters }) = run.result.map(|index| &mut contents[index]) else { continue };
            for (register, data) in (run.first..).zip(elements) {
                let resource = &self.bindings.resources[&slot(run.kind, register)];
                if run.is_counter {
                    let mut word = [0; 4];
                    read(resource, &mut word)?;
                    counters.push(u32::from_le_bytes(word));
                } else {
                    read(resource, data)?;
                }
            }
        }
        Ok(())
    }
}

/// Of a texture it reads the first level.
pub fn read(resource: &Resource, data: &mut [u8]) -> Result<()> {
    let bytes = match resource {
        Resource::Buffer(buffer) => buffer.read(0..data.len())?,
        Resource::Image(image) => {
            let Texture { extent, layers, .. } = image.texture;
            let layers = (0..layers * extent.depth).map(|layer| image.read([0, 0, extent.width, extent.height], layer));
            layers.collect::<Result<Vec<_>>>()?.concat()
        }
    };
    data.iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
    Ok(())
}

/// The registers before it are those of the heaps.
const FIRST_BOUND: u32 = 32 * MOST_ELEMENTS;

/// The first register of a heap. Each type of descriptor has its own, so that the others' elements read as blank.
fn heap(kind: Type, is_counter: bool) -> u32 {
    /// What the one type that comes from an extension counts as.
    const LAST: i32 = 15;
    (2 * kind.as_raw().min(LAST) as u32 + u32::from(is_counter)) * MOST_ELEMENTS
}

fn class(kind: Type) -> RegisterType {
    match kind {
        Type::UNIFORM_BUFFER => RegisterType::B,
        Type::STORAGE_BUFFER | Type::STORAGE_IMAGE | Type::STORAGE_TEXEL_BUFFER => RegisterType::U,
        _ => RegisterType::T,
    }
}

/// That of a type of HLSL's.
fn register_class(name: &str) -> RegisterType {
    match name {
        "ConstantBuffer" => RegisterType::B,
        "Sampler" | "SamplerComparison" => RegisterType::S,
        _ if ["RW", "Append", "Consume"].iter().any(|start| name.starts_with(start)) => RegisterType::U,
        _ => RegisterType::T,
    }
}

fn slot(kind: Type, register: u32) -> Slot {
    match class(kind) {
        RegisterType::B => Slot::Constants(register),
        RegisterType::U => Slot::Unordered(register),
        _ => Slot::ShaderResource(register),
    }
}

/// The descriptor for a type of HLSL's, and the kind of its texture.
fn descriptor_type(name: &str) -> Result<(Type, Option<View>)> {
    const TEXTURES: [(&str, View); 7] = [
        ("1D", View::TYPE_1D),
        ("1DArray", View::TYPE_1D_ARRAY),
        ("2D", View::TYPE_2D),
        ("2DArray", View::TYPE_2D_ARRAY),
        ("3D", View::TYPE_3D),
        ("Cube", View::CUBE),
        ("CubeArray", View::CUBE_ARRAY),
    ];
    let texture =
        name.split_once("Texture").and_then(|(use_, shape)| Some((use_, TEXTURES.iter().find(|it| it.0 == shape)?.1)));
    Ok(match (name, texture) {
        (_, Some(("", view))) => (Type::SAMPLED_IMAGE, Some(view)),
        (_, Some(("RW", view))) => (Type::STORAGE_IMAGE, Some(view)),
        (_, Some(("Sampled", view))) => (Type::COMBINED_IMAGE_SAMPLER, Some(view)),
        ("AccelerationStructure", _) => (Type::ACCELERATION_STRUCTURE_KHR, None),
        ("Buffer", _) => (Type::UNIFORM_TEXEL_BUFFER, None),
        ("RWBuffer", _) => (Type::STORAGE_TEXEL_BUFFER, None),
        ("ConstantBuffer", _) => (Type::UNIFORM_BUFFER, None),
        ("Sampler" | "SamplerComparison", _) => (Type::SAMPLER, None),
        _ if name.ends_with("StructuredBuffer") || name.ends_with("ByteAddressBuffer") => (Type::STORAGE_BUFFER, None),
        _ => return Err(format!("'{name}' is no kind of resource").into()),
    })
}

pub fn texture(buffer: &description::Buffer, kind: View) -> Result<Texture> {
    let size = buffer.output_props.ok_or_else(|| format!("the texture '{}' needs OutputProps", buffer.name))?;
    let (depth, layers) = match kind {
        View::TYPE_3D => (size.depth, 1),
        View::CUBE => (1, Texture::CUBE_FACES),
        _ => (1, size.array_slices.unwrap_or(size.depth)),
    };
    let extent = vk::Extent3D { width: size.width, height: size.height, depth };
    if size.mip_levels > u32::BITS || layers > MOST_ELEMENTS {
        return Err(format!("the texture '{}' has too many levels or slices", buffer.name).into());
    }
    Ok(Texture { kind, extent, layers, levels: size.mip_levels, samples: 1 })
}

/// A description has each layer with all its levels, and the device wants each level with all its layers.
fn by_level(texture: Texture, format: Format, mut data: &[u8]) -> Vec<u8> {
    let (vk::Extent3D { width, height, depth }, mut levels) =
        (texture.extent, vec![Vec::new(); texture.levels as usize]);
    for _ in 0..texture.layers {
        for (level, texels) in levels.iter_mut().enumerate() {
            let sides = [width, height, depth].map(|side| (side >> level).max(1) as usize);
            let bytes = sides.into_iter().fold(format.bytes as usize, usize::saturating_mul);
            texels.extend_from_slice(data.split_off(..bytes.min(data.len())).unwrap_or_default());
        }
    }
    levels.concat()
}

fn sampler(state: &description::Sampler) -> Sampler {
    let filters =
        [(state.min_filter, Filter::Linear), (state.mag_filter, Filter::Linear), (state.mip_filter, Filter::Nearest)];
    Sampler {
        filters: filters.map(|(filter, usual)| vk::Filter::from_raw(filter.unwrap_or(usual) as i32)),
        address: [vk::SamplerAddressMode::from_raw(state.address.unwrap_or(Address::Clamp) as i32); 3],
        comparison: vk::CompareOp::from_raw(state.comparison_op.unwrap_or(Comparison::Never) as i32),
        levels: [state.least_level.unwrap_or(0.0), state.most_level.unwrap_or(vk::LOD_CLAMP_NONE)],
        bias: state.bias.unwrap_or(0.0),
    }
}
