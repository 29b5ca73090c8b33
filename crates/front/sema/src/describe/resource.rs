//! What a declaration binds.

use hlslc_base::{Interner, Location};
use hlslc_interface::{
    Extent, Interface, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType, StaticRegisters,
};
use hlslc_target::Language;
use smallvec::SmallVec;

use super::names::unqualified;
use crate::layout::{Layout, Packing};
use crate::tree::{Buffer, BufferKind, Modifiers, Program, Reservation, Storage, Variable, VariableId};
use crate::types::{Array, Normalization, Object, ObjectKind, Permission, ScalarType, TypeId, TypeKind, Types};

/// The size in bytes of one component of a texel.
const TEXEL_COMPONENT: u32 = 4;

/// One object of a variable, or one array of them.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredResource {
    pub resource: ResourceId,
    /// Element `n` of the resource is component `first_component + n` of the variable.
    pub first_component: u32,
    pub object: Object,
}

/// Adds a `cbuffer`, a `tbuffer`, `$Globals` or `$Params`, without its layout.
pub fn buffer(program: &Program, names: &Interner, buffer: &Buffer, interface: &mut Interface) -> ResourceId {
    let (kind, letter) = match buffer.kind {
        BufferKind::Texture => (ResourceKind::TextureBuffer, b't'),
        BufferKind::Globals | BufferKind::Parameters | BufferKind::Constant => (ResourceKind::ConstantBuffer, b'b'),
    };
    let mut resource = Resource::new(bound_name(program, &names[buffer.name]), kind, buffer.location);
    resource.ordinal = buffer.ordinal;
    resource.flags.set(ResourceFlags::EMPTY, buffer.size == 0);
    let reserved = |letter| program.reservation(buffer.reservations, letter, interface.profile);
    resource.requested_register = reserved(letter).map(|reservation| reservation.index);
    place(&mut resource, reserved(letter).or(reserved(Reservation::SPACE_ONLY)).and_then(|it| it.space));
    interface.resources.push(resource)
}

/// DXIL leaves out the namespaces of a resource.
fn bound_name<'a>(program: &Program, name: &'a str) -> &'a str {
    if program.types.has_dxil_buffers { unqualified(name) } else { name }
}

fn place(resource: &mut Resource, space: Option<u32>) {
    resource.space = space.unwrap_or(0);
    resource.flags.set(ResourceFlags::NAMES_SPACE, space.is_some());
}

/// Adds a Direct3D 9 uniform, without its layout.
pub fn constant(program: &Program, names: &Interner, variable: VariableId, interface: &mut Interface) -> ResourceId {
    let variable = &program[variable];
    let requested = |letter| program.reservation(variable.reservations, letter, interface.profile).map(|it| it.index);
    let mut resource = Resource::new(name(names, variable, interface), ResourceKind::ConstantBuffer, variable.location);
    resource.requested_register = requested(b'c');
    resource.requested_static_registers = StaticRegisters { count: requested(b'i'), condition: requested(b'b') };
    resource.stride = Layout { packing: Packing::Spread, ..variable.layout() }.size(&program.types);
    interface.resources.push(resource)
}

/// fxc marks the entry point's `uniform` parameters with a `$`, and on Direct3D 9 its other objects too.
fn name(names: &Interner, variable: &Variable, interface: &Interface) -> String {
    let is_marked = variable.storage == Storage::Parameter
        && (Language::of(interface.profile).has_constant_registers || variable.modifiers.contains(Modifiers::UNIFORM));
    [if is_marked { "$" } else { "" }, &names[variable.name]].concat()
}

/// Adds the resources in a global or an entry point's parameter, without their layouts, in the order of its
/// components. A legacy sampler is only a sampler here. Objects that bind nothing, such as strings, are left out.
pub fn resources(
    program: &Program,
    names: &Interner,
    variable: VariableId,
    interface: &mut Interface,
) -> SmallVec<[DeclaredResource; 1]> {
    let variable = &program[variable];
    if !program.types.has_objects(variable.ty) {
        return SmallVec::new();
    }
    let mut path = name(names, variable, interface);
    path.drain(..path.len() - bound_name(program, &path).len());
    let mut walk = Walk { program, names, variable, interface, path, taken: [0; 4], found: SmallVec::new() };
    walk.visit(variable.ty, 0, variable.modifiers);
    walk.found
}

/// An unnamed resource that holds such an object, if it binds anything.
pub fn object(types: &Types, object: Object, location: Location) -> Option<Resource> {
    use ObjectKind::{ByteAddressBuffer, StructuredBuffer, Texture};
    let mut resource = Resource::new("", resource_kind(object.kind)?, location);
    resource.flags.set(ResourceFlags::COMPARISON, object.kind == ObjectKind::ComparisonSampler);
    let is_template = matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer);
    resource.flags.set(ResourceFlags::TEMPLATE, is_template);
    if let Texture(_, permission) | StructuredBuffer(permission) | ByteAddressBuffer(permission) = object.kind {
        resource.flags.set(ResourceFlags::RASTERIZER_ORDERED, permission == Permission::RasterizerOrdered);
    }
    let size = || Layout { ty: object.element, majority: object.majority, packing: Packing::Tight }.size(types);
    if let (Texture(dimension, _), Some(scalar)) = (object.kind, types.component_scalar(object.element, 0)) {
        resource.dimension = dimension;
        resource.flags.set(ResourceFlags::HALF, scalar == ScalarType::Half || scalar.size() == 2);
        resource.flags.set(ResourceFlags::WIDE, scalar.is_integer() && scalar.size() == 8);
        resource.flags.set(ResourceFlags::MINIMUM_PRECISION, scalar.is_minimum_precision());
        resource.samples = object.number.into();
        resource.components = (size() / TEXEL_COMPONENT.min(scalar.size())) as u8;
        resource.return_type = match (object.normalization, scalar) {
            (Normalization::Unsigned, _) => ReturnType::Unorm,
            (Normalization::Signed, _) => ReturnType::Snorm,
            (_, ScalarType::Double) => ReturnType::Double,
            _ if scalar.is_float() => ReturnType::Float,
            _ if scalar.is_unsigned() || scalar == ScalarType::Bool => ReturnType::Uint,
            _ => ReturnType::Int,
        };
    } else if resource.kind.is_structured() {
        resource.stride = size();
    } else if let ObjectKind::Feedback(dimension) = object.kind {
        (resource.dimension, resource.samples) = (dimension, object.number.into());
    }
    Some(resource)
}

struct Walk<'a> {
    program: &'a Program,
    names: &'a Interner,
    variable: &'a Variable,
    interface: &'a mut Interface,
    path: String,
    /// How many registers of each class the earlier objects span.
    taken: [u32; 4],
    found: SmallVec<[DeclaredResource; 1]>,
}

impl Walk<'_> {
    fn visit(&mut self, ty: TypeId, first_component: u32, modifiers: Modifiers) {
        let (types, length) = (&self.program.types, self.path.len());
        if let Some(object) = types.object(types.innermost(ty).0) {
            return self.add(ty, object, first_component, modifiers);
        }
        match types.kind(ty) {
            _ if !types.has_objects(ty) => {}
            TypeKind::Array(array) => {
                for index in 0..array.length {
                    self.path += &format!("[{index}]");
                    self.visit(array.element, first_component + index * types.components(array.element), modifiers);
                    self.path.truncate(length);
                }
            }
            _ => {
                let names_bases = !Language::of(self.interface.profile).has_constant_registers;
                for (index, field) in types.fields(ty).iter().enumerate() {
                    // An inherited field is named through each base that has it.
                    let base = |&ty: &TypeId| match types.kind(ty) {
                        TypeKind::Struct(id) => Some(types.structs[types.structs[id].base?].ty),
                        _ => None,
                    };
                    let bases = std::iter::successors(base(&ty), base).take_while(|&it| index < types.fields(it).len());
                    self.path
                        .extend(bases.filter(|_| names_bases).flat_map(|it| [".", base_name(types, self.names, it)]));
                    self.path.extend([".", &self.names[field.name]]);
                    self.visit(field.ty, first_component + field.first_component, modifiers | field.modifiers);
                    self.path.truncate(length);
                }
            }
        }
    }

    fn add(&mut self, ty: TypeId, object: Object, first_component: u32, modifiers: Modifiers) {
        let (types, profile) = (&self.program.types, self.interface.profile);
        let described = self::object(types, object, self.variable.location);
        let Some((mut resource, letter)) = described.zip(object.kind.register_letter()) else { return };
        // Direct3D 9 has no textures' registers: a texture places the sampler that is made for it.
        let letter = if Language::of(profile).has_constant_registers { b's' } else { letter };
        resource.name = self.path.clone();
        (resource.extent, resource.ordinal) = (extent(types, ty), self.variable.ordinal);
        resource.flags.set(ResourceFlags::COHERENT, modifiers.contains(Modifiers::GLOBALLY_COHERENT));
        resource
            .flags
            .set(ResourceFlags::IN_BUFFER, types.has_dxil_buffers && modifiers.contains(Modifiers::IN_BUFFER));

        let reservation = |letter| self.program.reservation(self.variable.reservations, letter, profile);
        // In DXIL the last register of a plain resource counts, whatever its letter and its profile.
        let is_plain = types.has_dxil_buffers && types.object(types.innermost(self.variable.ty).0).is_some();
        let last = self.program[self.variable.reservations].last().copied().filter(|_| is_plain);
        let taken = &mut self.taken[resource.kind.class() as usize];
        if let Some(reservation) =
            last.filter(|it| it.letter != Reservation::SPACE_ONLY).or_else(|| reservation(letter))
        {
            resource.requested_register = Some(reservation.index.saturating_add(*taken));
            place(&mut resource, reservation.space);
        } else if let Some(reservation) = last.or_else(|| reservation(Reservation::SPACE_ONLY)) {
            place(&mut resource, reservation.space);
        } else {
            let names_any = |letters: &[u8]| letters.iter().any(|&other| reservation(other).is_some());
            let must_be_placed = match resource.kind.class() {
                RegisterClass::Sampler => names_any(b"tu") || modifiers.contains(Modifiers::PACK_OFFSET),
                _ if ty != self.variable.ty => false,
                RegisterClass::Texture => names_any(b"u"),
                RegisterClass::View | RegisterClass::ConstantBuffer => names_any(b"stu"),
            };
            resource.flags.set(ResourceFlags::MUST_BE_PLACED, must_be_placed);
            resource.flags.set(ResourceFlags::NAMES_OTHER_CLASS, names_any(b"stuc"));
        }
        *taken = taken.saturating_add(types.components(ty));
        if ty != self.variable.ty {
            resource.group =
                Some(self.found.first().map_or(self.interface.resources.next_id(), |first| first.resource));
        }
        let resource = self.interface.resources.push(resource);
        self.found.push(DeclaredResource { resource, first_component, object });
    }
}

/// The name of the member that a base is.
pub(super) fn base_name<'a>(types: &Types, names: &'a Interner, base: TypeId) -> &'a str {
    match types.kind(base) {
        TypeKind::Struct(id) if types.has_dxil_buffers => {
            types.structs[id].name.map_or("", |name| unqualified(&names[name]))
        }
        _ => "$super",
    }
}

fn resource_kind(kind: ObjectKind) -> Option<ResourceKind> {
    Some(match kind {
        ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler => ResourceKind::Sampler,
        ObjectKind::Texture(_, Permission::Read) | ObjectKind::UntypedTexture => ResourceKind::Texture,
        ObjectKind::Texture(..) => ResourceKind::TypedView,
        ObjectKind::StructuredBuffer(Permission::Read) => ResourceKind::StructuredBuffer,
        ObjectKind::StructuredBuffer(_) => ResourceKind::StructuredView,
        ObjectKind::ByteAddressBuffer(Permission::Read) => ResourceKind::RawBuffer,
        ObjectKind::AccelerationStructure => ResourceKind::AccelerationStructure,
        ObjectKind::ByteAddressBuffer(_) => ResourceKind::RawView,
        ObjectKind::AppendBuffer => ResourceKind::AppendView,
        ObjectKind::ConsumeBuffer => ResourceKind::ConsumeView,
        ObjectKind::ConstantBuffer => ResourceKind::ConstantBuffer,
        ObjectKind::TextureBuffer => ResourceKind::TextureBuffer,
        ObjectKind::Feedback(_) => ResourceKind::FeedbackView,
        ObjectKind::Descriptor
        | ObjectKind::RayQuery
        | ObjectKind::Stream(_)
        | ObjectKind::String
        | ObjectKind::Effect(_) => return None,
    })
}

fn extent(types: &Types, ty: TypeId) -> Extent {
    let arrays = std::iter::successors(types.array(ty), |array| types.array(array.element));
    let lengths: SmallVec<[u32; 2]> = arrays.map(|array| array.length).collect();
    match lengths.first() {
        None => Extent::Single,
        Some(&Array::UNBOUNDED) => Extent::Unbounded,
        Some(_) => Extent::Array(lengths),
    }
}
