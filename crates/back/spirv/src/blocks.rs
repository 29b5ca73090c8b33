//! The blocks of buffers and push constants, under the names that DXC gives their types.

use hlslc_base::source::Location;
use hlslc_interface::{Interface, RegisterClass, Resource, ResourceFlags, ResourceKind, TypeId, Variable};
use spirv::{Decoration, StorageClass};

use crate::context::Globals;
use crate::declarer::Declarer;
use crate::layout::Layout;
use crate::packing::{Packing, ROW_BYTES, WORD_BYTES};
use crate::ruler::{self, Field, Ruler};
use crate::writer::{Kind, Version};
use crate::{BAD_ATTRIBUTE, GLOBALS};

/// Before this version, a storage buffer is a `Uniform` variable whose type is a `BufferBlock`.
const HAS_STORAGE_BUFFERS: Version = (1, 3);

pub struct Block {
    pub class: StorageClass,
    pub layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Uniform,
    Pushed,
    ReadOnly,
    Writable,
}

fn block(globals: &mut Globals<'_>, role: Role, layout: Layout) -> Block {
    let writer = &mut globals.writer;
    let (class, decoration) = match role {
        Role::Uniform => (StorageClass::Uniform, Decoration::Block),
        Role::Pushed => (StorageClass::PushConstant, Decoration::Block),
        _ if writer.version < HAS_STORAGE_BUFFERS => (StorageClass::Uniform, Decoration::BufferBlock),
        _ => (StorageClass::StorageBuffer, Decoration::Block),
    };
    writer.decorate(layout.id, decoration, &[]);
    if role == Role::ReadOnly {
        (0..layout.member_count()).for_each(|it| writer.decorate_member(layout.id, it, Decoration::NonWritable, &[]));
    }
    Block { class, layout }
}

/// `kind` is `None` for push constants.
fn lay_out(
    globals: &mut Globals<'_>,
    kind: Option<ResourceKind>,
    location: Location,
    declare: impl FnOnce(&mut Declarer<'_>) -> Layout,
) -> Layout {
    let ruler = Ruler {
        interface: globals.interface,
        packing: Packing::of(kind, globals.options),
        known: &mut globals.footprints,
    };
    let has_tight_addresses = kind.is_some_and(ResourceKind::is_structured);
    let mut declarer = Declarer {
        writer: &mut globals.writer,
        ruler,
        known: &mut globals.layouts,
        has_tight_addresses,
        faults: Vec::new(),
    };
    let layout = declare(&mut declarer);
    if let Some(fault) = declarer.faults.into_iter().next() {
        globals.diagnostics.error(BAD_ATTRIBUTE, location, fault);
    }
    layout
}

/// The `T` of a structured buffer, a `ConstantBuffer<T>` or a `TextureBuffer<T>`.
pub fn element(interface: &Interface, resource: &Resource) -> Option<TypeId> {
    let has_element = resource.kind.is_structured() || resource.flags.contains(ResourceFlags::TEMPLATE);
    let variable = interface.buffers[resource.buffer.filter(|_| has_element)?].variables.first()?;
    (variable.size > 0).then_some(variable.ty)
}

/// As HLSL writes it. Direct3D's reflection calls a `uint` a `dword`.
pub fn element_name(interface: &Interface, ty: TypeId) -> &str {
    match interface.types[ty].name.as_str() {
        "dword" => "uint",
        name => name,
    }
}

/// The distance between the elements of a structured buffer.
pub fn stride(globals: &mut Globals<'_>, resource: &Resource) -> u32 {
    let (interface, packing) = (globals.interface, Packing::of(Some(resource.kind), globals.options));
    let mut ruler = Ruler { interface, packing, known: &mut globals.footprints };
    element(interface, resource).map_or(resource.stride, |ty| packing.stride(ruler.measure(ty)))
}

/// A `cbuffer` or a `tbuffer`, or a template of either. It may be pushed.
pub fn constants(globals: &mut Globals<'_>, resource: &Resource) -> Block {
    let (interface, options) = (globals.interface, globals.options);
    let (role, kind, template) = match resource.kind {
        _ if options.stated_at(resource.ordinal).is_pushed => (Role::Pushed, None, "PushConstant"),
        ResourceKind::TextureBuffer => (Role::ReadOnly, Some(resource.kind), "TextureBuffer"),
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
        let (writer, is_texture) = (&mut globals.writer, role == Role::ReadOnly);
        let (kind, length) =
            if is_texture { (Kind::Uint, None) } else { (Kind::Float, Some(resource.usage.registers.max(1))) };
        Layout::vector(writer, kind, 4, WORD_BYTES).array(writer, length, ROW_BYTES, ROW_BYTES).wrapped(writer, &name)
    } else {
        lay_out(globals, kind, resource.location, |it| it.block(&name, &fields, resource.name == GLOBALS))
    };
    block(globals, role, layout)
}

fn field(variable: &Variable) -> Field<'_> {
    let offset = variable.is_placed.then_some(variable.offset);
    Field { name: &variable.name, ty: variable.ty, address: variable.offset, offset }
}

/// A struct among the globals.
pub fn pushed(globals: &mut Globals<'_>, variable: &Variable, location: Location) -> Block {
    let ty = &globals.interface.types[variable.ty];
    let name = format!("type.PushConstant.{}", ty.name);
    let layout = lay_out(globals, None, location, |it| it.block(&name, &ruler::fields(ty), false));
    block(globals, Role::Pushed, layout)
}

/// A raw or structured buffer. One whose element is not described is an array of words.
pub fn storage(globals: &mut Globals<'_>, resource: &Resource) -> Block {
    let name = format!("type.{}", resource.type_name());
    let layout = match element(globals.interface, resource) {
        Some(ty) => {
            let name = format!("{name}.{}", element_name(globals.interface, ty));
            lay_out(globals, Some(resource.kind), resource.location, |it| it.elements(&name, ty))
        }
        None => {
            let writer = &mut globals.writer;
            let words = Layout::vector(writer, Kind::Uint, 1, WORD_BYTES).array(writer, None, WORD_BYTES, WORD_BYTES);
            words.wrapped(writer, &name)
        }
    };
    block(globals, if resource.kind.class() == RegisterClass::View { Role::Writable } else { Role::ReadOnly }, layout)
}

pub fn counter(globals: &mut Globals<'_>) -> Block {
    let writer = &mut globals.writer;
    let layout = Layout::vector(writer, Kind::Uint, 1, WORD_BYTES).wrapped(writer, "type.ACSBuffer.counter");
    writer.name_member(layout.id, 0, "counter");
    block(globals, Role::Writable, layout)
}
