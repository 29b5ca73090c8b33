//! The blocks of buffers and push constants, under the names that DXC gives their types.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{
    Interface, REGISTER_BYTES, RegisterClass, Resource, ResourceFlags, ResourceKind, TypeId, Variable, WORD_BYTES,
};
use spirv::{Capability, Decoration, StorageClass};

use super::declarer::{Declarer, Layouts};
use super::layout::Layout;
use super::packing::Packing;
use super::ruler::{self, Field, Footprints, Ruler};
use crate::extensions::Version;
use crate::options::{GLOBALS, Options};
use crate::writer::{Kind, Writer};

/// Before this version, a storage buffer is a `Uniform` variable whose type is a `BufferBlock`.
const HAS_STORAGE_BUFFERS: Version = (1, 3);

pub struct Block {
    pub class: StorageClass,
    pub layout: Layout,
}

/// Declares blocks, which share the types that are laid out alike.
pub struct Blocks<'a> {
    interface: &'a Interface,
    options: &'a Options<'a>,
    footprints: Footprints,
    layouts: Layouts,
    /// The first of each block that cannot be laid out.
    pub faults: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Uniform,
    Pushed,
    Record,
    ReadOnly,
    Writable,
}

fn block(writer: &mut Writer, role: Role, layout: Layout) -> Block {
    let (class, decoration) = match role {
        Role::Uniform => (StorageClass::Uniform, Decoration::Block),
        Role::Pushed => (StorageClass::PushConstant, Decoration::Block),
        Role::Record => (StorageClass::ShaderRecordBufferKHR, Decoration::Block),
        _ if writer.version < HAS_STORAGE_BUFFERS => (StorageClass::Uniform, Decoration::BufferBlock),
        _ => (StorageClass::StorageBuffer, Decoration::Block),
    };
    writer.decorate(layout.id, decoration, &[]);
    if layout.has_16_bits {
        writer.require_16_bit_storage(match role {
            Role::Uniform => Capability::UniformAndStorageBuffer16BitAccess,
            Role::Pushed => Capability::StoragePushConstant16,
            Role::Record | Role::ReadOnly | Role::Writable => Capability::StorageBuffer16BitAccess,
        });
    }
    if role == Role::ReadOnly {
        (0..layout.member_count()).for_each(|it| writer.decorate_member(layout.id, it, Decoration::NonWritable, &[]));
    }
    Block { class, layout }
}

/// The `T` of a structured buffer, a `ConstantBuffer<T>` or a `TextureBuffer<T>`.
pub fn element(interface: &Interface, resource: &Resource) -> Option<TypeId> {
    let has_element = resource.kind.is_structured() || resource.flags.contains(ResourceFlags::TEMPLATE);
    let variable = interface.buffers[resource.buffer?].variables.first()?;
    if has_element && variable.size > 0 { Some(variable.ty) } else { None }
}

/// As HLSL writes it. Direct3D's reflection calls a `uint` a `dword`.
pub fn element_name(interface: &Interface, ty: TypeId) -> &str {
    match interface.types[ty].name.as_str() {
        "dword" => "uint",
        name => name,
    }
}

fn field(variable: &Variable) -> Field<'_> {
    let offset = if variable.is_placed { Some(variable.offset) } else { None };
    Field { name: &variable.name, ty: variable.ty, address: variable.offset, offset }
}

pub fn counter(writer: &mut Writer) -> Block {
    let layout = Layout::vector(writer, Kind::Uint, 1, WORD_BYTES).wrapped(writer, "type.ACSBuffer.counter");
    writer.name_member(layout.id, 0, "counter");
    block(writer, Role::Writable, layout)
}

/// A raw buffer as integers of 64 bits, for the atomic operations on those.
pub fn wide_words(writer: &mut Writer) -> Block {
    let size = Kind::Uint64.size();
    let words = Layout::vector(writer, Kind::Uint64, 1, size).array(writer, None, size, size);
    let layout = words.wrapped(writer, "type.RWByteAddressBuffer.wide");
    block(writer, Role::Writable, layout)
}

impl<'a> Blocks<'a> {
    pub fn new(interface: &'a Interface, options: &'a Options<'a>) -> Self {
        Self { interface, options, footprints: Footprints::default(), layouts: Layouts::default(), faults: Vec::new() }
    }

    /// A `cbuffer` or a `tbuffer`, or a template of either. It may be pushed. With no layout, it is `registers` vectors.
    pub fn constants(&mut self, writer: &mut Writer, resource: &Resource, registers: u32) -> Block {
        let (interface, options) = (self.interface, self.options);
        let (role, kind, template) = match (options.stated_at(resource.ordinal).home, resource.kind) {
            (Some(StorageClass::PushConstant), _) => (Role::Pushed, None, "PushConstant"),
            (Some(_), _) => (Role::Record, None, "ConstantBuffer"),
            (_, ResourceKind::TextureBuffer) => (Role::ReadOnly, Some(resource.kind), "TextureBuffer"),
            _ => (Role::Uniform, Some(resource.kind), "ConstantBuffer"),
        };
        let (name, fields) = match element(interface, resource).map(|ty| &interface.types[ty]) {
            Some(ty) if !ty.members.is_empty() => (format!("type.{template}.{}", ty.name), ruler::fields(ty)),
            _ => {
                let variables = resource.buffer.iter().flat_map(|&buffer| &interface.buffers[buffer].variables);
                let own = variables.filter(|it| !options.sets_apart(resource, it));
                (format!("type.{}", resource.name), own.map(field).collect())
            }
        };
        let layout = if fields.is_empty() {
            let is_texture = role == Role::ReadOnly;
            let (kind, length) = if is_texture { (Kind::Uint, None) } else { (Kind::Float, Some(registers.max(1))) };
            Layout::vector(writer, kind, 4, WORD_BYTES)
                .array(writer, length, REGISTER_BYTES, REGISTER_BYTES)
                .wrapped(writer, &name)
        } else {
            self.lay_out(writer, kind, resource.location, |it| it.block(&name, &fields, resource.name == GLOBALS))
        };
        block(writer, role, layout)
    }

    /// A struct among the globals.
    pub fn pushed(&mut self, writer: &mut Writer, variable: &Variable, location: Location) -> Block {
        let ty = &self.interface.types[variable.ty];
        let name = format!("type.PushConstant.{}", ty.name);
        let layout = self.lay_out(writer, None, location, |it| it.block(&name, &ruler::fields(ty), false));
        block(writer, Role::Pushed, layout)
    }

    /// A raw or structured buffer. One whose element is not described is an array of words.
    pub fn storage(&mut self, writer: &mut Writer, resource: &Resource, floats_are_words: bool) -> Block {
        let name = format!("type.{}", resource.type_name());
        let layout = match element(self.interface, resource) {
            Some(ty) => {
                let name = format!("{name}.{}", element_name(self.interface, ty));
                self.lay_out(writer, Some(resource.kind), resource.location, |it| {
                    it.floats_are_words = floats_are_words;
                    it.elements(&name, ty)
                })
            }
            None => Layout::vector(writer, Kind::Uint, 1, WORD_BYTES)
                .array(writer, None, WORD_BYTES, WORD_BYTES)
                .wrapped(writer, &name),
        };
        let is_view = resource.kind.class() == RegisterClass::View;
        block(writer, if is_view { Role::Writable } else { Role::ReadOnly }, layout)
    }

    /// A value in the device's memory, which lies as a structured buffer's element does.
    pub fn pointee(&mut self, writer: &mut Writer, ty: TypeId, location: Location) -> Layout {
        let layout = self.lay_out(writer, Some(ResourceKind::StructuredView), location, |it| it.pointee(ty));
        if layout.has_16_bits {
            writer.require_16_bit_storage(Capability::StorageBuffer16BitAccess);
        }
        layout
    }

    /// The distance between the elements of a structured buffer.
    pub fn stride(&mut self, resource: &Resource) -> u32 {
        let (interface, packing) = (self.interface, Packing::of(Some(resource.kind), self.options));
        let mut ruler = Ruler { interface, packing, known: &mut self.footprints };
        element(interface, resource).map_or(resource.stride, |ty| packing.stride(ruler.measure(ty)))
    }

    /// `kind` is `None` for push constants and shader records.
    fn lay_out(
        &mut self,
        writer: &mut Writer,
        kind: Option<ResourceKind>,
        location: Location,
        declare: impl FnOnce(&mut Declarer<'_>) -> Layout,
    ) -> Layout {
        let ruler =
            Ruler { interface: self.interface, packing: Packing::of(kind, self.options), known: &mut self.footprints };
        let has_tight_addresses = kind.is_some_and(ResourceKind::is_structured);
        let mut declarer = Declarer {
            writer,
            ruler,
            known: &mut self.layouts,
            has_tight_addresses,
            floats_are_words: false,
            faults: Vec::new(),
            location,
        };
        let layout = declare(&mut declarer);
        self.faults.extend(declarer.faults.into_iter().next());
        layout
    }
}
