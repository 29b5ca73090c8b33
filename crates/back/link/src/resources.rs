//! The resources of the linked shader: one for each register that the instances bind something to.

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library as message;
use hlslc_interface::{
    Buffer, Dimension, Interface, REGISTER_BYTES, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind,
    Type, TypeClass, TypeId, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::callee::Callee;
use crate::instance::Destination;

/// Where a resource of a function lies in the shader.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub resource: ResourceId,
    /// At which a constant buffer starts.
    pub offset: u32,
}

pub type Relocations = IdVec<ResourceId, Relocation>;

#[derive(Default)]
pub struct Resources {
    by_register: FxHashMap<(RegisterClass, u32), ResourceId>,
    /// The buffers whose variables are described, each with its name and its offset.
    described: FxHashSet<(ResourceId, String, u32)>,
}

impl Resources {
    pub fn add_all(&mut self, interface: &mut Interface, callee: &Callee<'_>) -> Result<Relocations, Diagnostic> {
        let own = &callee.module.interface;
        let mut relocations = Relocations::default();
        for resource in own.resources.iter() {
            let (moved, offset) = moved(resource, callee)?;
            let (name, id) = (moved.name.clone(), self.add(interface, moved)?);
            let is_new = resource.kind == ResourceKind::ConstantBuffer || interface.resources[id].buffer.is_none();
            if let Some(layout) = resource.buffer
                && is_new
                && self.described.insert((id, name, offset))
            {
                describe(interface, id, own, &own.buffers[layout], offset);
            }
            relocations.push(Relocation { resource: id, offset });
        }
        Ok(relocations)
    }

    /// The constant buffer at a register, which holds the `index`th clip plane.
    pub fn plane_buffer(
        &mut self,
        interface: &mut Interface,
        index: usize,
        register: u32,
    ) -> Result<ResourceId, Diagnostic> {
        let buffer =
            Resource::new(format!("$CBufferForClipPlane_{index}"), ResourceKind::ConstantBuffer, Location::NONE);
        self.add(interface, Resource { requested_register: Some(register), ..buffer })
    }

    /// Resources of one type may share a register. The first one names it.
    fn add(&mut self, interface: &mut Interface, resource: Resource) -> Result<ResourceId, Diagnostic> {
        let (class, register) = (resource.kind.class(), resource.requested_register.unwrap_or(0));
        let Some(&id) = self.by_register.get(&(class, register)) else {
            self.by_register.insert((class, register), interface.resources.next_id());
            return Ok(interface.resources.push(resource));
        };
        let earlier = &mut interface.resources[id];
        let form = |it: &Resource| {
            (it.kind, it.dimension, it.return_type, it.samples, it.stride, it.flags & ResourceFlags::COMPARISON)
        };
        if form(earlier) != form(&resource) {
            return Err(message::bound_together(
                Location::NONE,
                &earlier.name,
                &resource.name,
                class.letter(),
                register,
            ));
        }
        earlier.flags |= resource.flags;
        earlier.components = earlier.components.max(resource.components);
        earlier.stated_registers = earlier.stated_registers.max(resource.stated_registers);
        Ok(id)
    }
}

/// A function's resource as its instance binds it, without a layout, and its offset in bytes.
fn moved(resource: &Resource, callee: &Callee<'_>) -> Result<(Resource, u32), Diagnostic> {
    let (from, at, function) = (resource.kind.class(), Location::NONE, callee.name());
    let own = resource.requested_register.unwrap_or(u32::MAX);
    let Destination { class, register, offset } = callee.instance.destination(from, own).ok_or_else(|| match from {
        RegisterClass::ConstantBuffer => message::buffer_not_bound(at, own, function),
        RegisterClass::Sampler => message::sampler_not_bound(at, own, function),
        RegisterClass::Texture | RegisterClass::View => message::resource_not_bound(at, from.letter(), own, function),
    })?;
    let kind = match (resource.kind, resource.dimension) {
        (kind, _) if class == from => kind,
        (ResourceKind::RawBuffer, _) => ResourceKind::RawView,
        (ResourceKind::StructuredBuffer, _) => ResourceKind::StructuredView,
        (ResourceKind::Texture, Dimension::Buffer) => ResourceKind::TypedView,
        _ => return Err(message::texture_as_view(at, own, function)),
    };
    let name = match &*callee.instance.namespace {
        "" => resource.name.clone(),
        namespace => format!("{namespace}::{}", resource.name),
    };
    let (requested_register, stated_registers) = (Some(register), resource.stated_registers + offset / REGISTER_BYTES);
    Ok((Resource { name, kind, requested_register, stated_registers, buffer: None, ..resource.clone() }, offset))
}

/// Adds the variables of a function's buffer to the layout of a resource, `offset` bytes on.
fn describe(interface: &mut Interface, id: ResourceId, own: &Interface, layout: &Buffer, offset: u32) {
    let first = interface.types.len();
    let renumbered = |ty: TypeId| TypeId::new(first + ty.index());
    for ty in own.types.iter() {
        let mut ty = Type { relatives: Default::default(), ..ty.clone() };
        ty.members.iter_mut().for_each(|member| member.ty = renumbered(member.ty));
        interface.types.push(Type { stride: stride(interface, &ty), ..ty });
    }
    let buffer = *interface.resources[id].buffer.get_or_insert_with(|| interface.buffers.push(Buffer::default()));
    let buffer = &mut interface.buffers[buffer];
    buffer.size = buffer.size.max(layout.size.saturating_add(offset));
    // Only a corrupt library has a variable whose end has no address.
    let moved = |it: &Variable| {
        let offset = it.offset.checked_add(offset)?;
        offset.checked_add(it.size)?;
        Some(Variable { ty: renumbered(it.ty), offset, is_placed: false, ..it.clone() })
    };
    buffer.variables.extend(layout.variables.iter().filter_map(moved));
}

/// From one element to the next in a constant buffer. Bytecode does not store it, and level 9 needs it to tell what a
/// word holds. The types of the members are in the interface already.
fn stride(interface: &Interface, ty: &Type) -> u32 {
    let ends = ty.members.iter().map(|member| {
        let (own, start) = (&interface.types[member.ty], member.offset / REGISTER_BYTES * REGISTER_BYTES);
        own.stride.saturating_mul(own.elements.max(1)).saturating_add(start)
    });
    ends.max().unwrap_or(REGISTER_BYTES * if ty.class == TypeClass::ColumnMajorMatrix { ty.columns } else { ty.rows })
}
