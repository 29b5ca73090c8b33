//! A description in the terms that all targets share, for the lifter and for reflection.

use hlslc_base::Location;
use hlslc_interface::{
    Buffer, BufferId, ComponentType, Dimension, Interface, Member, Precision, REGISTER_BYTES, Resource, ResourceFlags,
    ResourceKind, ReturnType, Signature, Type, TypeClass, TypeId, Variable, Varying, VaryingArray, VaryingId,
    VaryingRegister,
};

use super::Description;
use super::element::{Component, Element};
use super::layout::{Field, Leaf, Shape, StructId};
use super::range::{HandleType, Kind, Range};

impl Description {
    /// Resource `n` is range `n`, and the rows of each element are consecutive. It has only the system values that the
    /// signatures have.
    pub fn interface(&self) -> Interface {
        let is_native = self.flags.is_native();
        let mut interface = Interface { properties: self.properties.clone(), ..Interface::new(self.profile) };
        for signature in Signature::ALL {
            let rows = interface.varyings_mut(signature);
            for element in self.signature(signature) {
                let first = rows.next_id();
                (0..element.rows()).for_each(|row| _ = rows.push(varying(element, first, row, is_native)));
            }
        }
        let mut types = Types { description: self, interface, structs: vec![[None; 2]; self.structs.len()] };
        for range in &self.ranges {
            let buffer = range.layout.map(|layout| types.buffer(range, layout));
            types.interface.resources.push(Resource { buffer, ..resource(range, is_native) });
        }
        types.interface
    }

    /// The first row of an element in [`Self::interface`].
    pub fn first_row(&self, signature: Signature, element: usize) -> VaryingId {
        VaryingId::new(self.signature(signature)[..element].iter().map(|it| it.indexes.len()).sum())
    }
}

fn varying(element: &Element, first: VaryingId, row: u32, is_native: bool) -> Varying {
    let (plain, precision) = (element.component.plain(), element.component.precision(is_native));
    let ty = if precision == Precision::Full { plain } else { plain.as_word() };
    let bare = Varying::new(&element.name, element.indexes[row as usize], ty, element.columns);
    Varying {
        system_value: element.system_value,
        precision,
        interpolation: element.interpolation.unwrap_or(bare.interpolation),
        stream: element.stream,
        array: if element.rows() > 1 { Some(VaryingArray { first, rows: element.rows(), vectors: 1 }) } else { None },
        stated_register: match element.start {
            Some(start) => VaryingRegister::Numbered { index: u32::from(start.row) + row, lane: start.lane },
            None => VaryingRegister::Special,
        },
        always_used: element.used,
        ..bare
    }
}

fn resource(range: &Range, is_native: bool) -> Resource {
    let mut resource = range.ty.resource(&range.name, is_native);
    let [register, space] = [range.first, range.space].map(|it| if it == Range::UNBOUND { None } else { Some(it) });
    (resource.requested_register, resource.space, resource.extent) =
        (register, space.unwrap_or(0), range.extent.clone());
    if let Some(wide) = range.wide {
        resource.components = (2 * resource.components).min(4);
        resource.flags.set(ResourceFlags::WIDE, !wide.is_float());
        resource.return_type = if wide.is_float() { ReturnType::Double } else { resource.return_type };
    }
    resource
}

impl HandleType {
    /// A single resource of this type, with no register and no layout.
    pub fn resource(self, name: &str, is_native: bool) -> Resource {
        let kind = match (self.kind, self.is_view()) {
            (Kind::ConstantBuffer, _) => ResourceKind::ConstantBuffer,
            (Kind::TextureBuffer, _) => ResourceKind::TextureBuffer,
            (Kind::Sampler, _) => ResourceKind::Sampler,
            (Kind::AccelerationStructure, _) => ResourceKind::AccelerationStructure,
            (Kind::Feedback2D | Kind::Feedback2DArray, _) => ResourceKind::FeedbackView,
            (Kind::RawBuffer, false) => ResourceKind::RawBuffer,
            (Kind::RawBuffer, true) => ResourceKind::RawView,
            (Kind::StructuredBuffer, false) => ResourceKind::StructuredBuffer,
            (Kind::StructuredBuffer, true) => ResourceKind::StructuredView,
            (_, false) => ResourceKind::Texture,
            (_, true) => ResourceKind::TypedView,
        };
        let mut resource = Resource::new(name, kind, Location::NONE);
        resource.flags.set(ResourceFlags::COMPARISON, self.compares);
        resource.flags.set(ResourceFlags::COHERENT, self.is_coherent);
        resource.flags.set(ResourceFlags::RASTERIZER_ORDERED, self.is_ordered);
        if let Some(dimension) = self.kind.dimension() {
            (resource.dimension, resource.components, resource.samples) =
                (dimension, self.components, self.samples.into());
            let narrow = if is_native { ResourceFlags::HALF } else { ResourceFlags::MINIMUM_PRECISION };
            resource.flags.set(narrow, self.component.bits() == 16);
            resource.return_type = match (self.component, self.component.plain().as_word()) {
                (Component::UnormF16 | Component::UnormF32, _) => ReturnType::Unorm,
                (Component::SnormF16 | Component::SnormF32, _) => ReturnType::Snorm,
                (_, ComponentType::Float) => ReturnType::Float,
                (_, ComponentType::Int) => ReturnType::Int,
                _ => ReturnType::Uint,
            };
        } else if self.kind.is_feedback() {
            resource.dimension =
                if self.kind == Kind::Feedback2D { Dimension::Texture2D } else { Dimension::Texture2DArray };
            resource.samples = self.size;
        } else if kind.is_structured() {
            resource.stride = self.size;
        } else if kind == ResourceKind::ConstantBuffer {
            resource.stated_registers = self.size.div_ceil(REGISTER_BYTES);
        }
        resource
    }
}

/// Adds layouts to an interface.
struct Types<'a> {
    description: &'a Description,
    interface: Interface,
    /// Each struct as it is in a constant buffer, and in a structured one.
    structs: Vec<[Option<TypeId>; 2]>,
}

impl Types<'_> {
    fn buffer(&mut self, range: &Range, layout: StructId) -> BufferId {
        let (structs, is_native) = (&self.description.structs, self.description.flags.is_native());
        let is_tight = range.ty.kind == Kind::StructuredBuffer;
        let variable = |field: &Field| {
            let (name, offset, size) = match is_tight {
                true => ("$Element", 0, range.ty.size),
                false => (&field.name[..], field.offset, field.shape.size(structs, is_native)),
            };
            Variable {
                name: name.into(),
                ty: self.ty(&field.shape, is_tight),
                offset,
                size,
                is_placed: false,
                default: None,
            }
        };
        let variables = structs[layout].fields.iter().map(variable).collect();
        let size = if is_tight { range.ty.size } else { padded(range.ty.size.max(structs[layout].size)) };
        self.interface.buffers.push(Buffer { size, variables })
    }

    fn ty(&mut self, shape: &Shape, is_tight: bool) -> TypeId {
        let (structs, is_native) = (&self.description.structs, self.description.flags.is_native());
        let numeric = |class, component: Component, rows: u8, columns: u8| Type {
            class,
            scalar: component.scalar(is_native),
            rows: rows.into(),
            columns: columns.into(),
            ..Type::default()
        };
        let mut ty = match shape.leaf {
            Leaf::Scalar(component) => numeric(TypeClass::Scalar, component, 1, 1),
            Leaf::Vector(component, length) => numeric(TypeClass::Vector, component, 1, length),
            Leaf::Matrix { component, rows, columns, is_row_major } => {
                let class = if is_row_major { TypeClass::RowMajorMatrix } else { TypeClass::ColumnMajorMatrix };
                numeric(class, component, rows, columns)
            }
            Leaf::Struct(id) => match self.structure(id, is_tight) {
                known if shape.lengths.is_empty() => return known,
                known => self.interface.types[known].clone(),
            },
        };
        ty.stride =
            if is_tight { shape.tight_leaf(structs, is_native).0 } else { padded(shape.leaf_size(structs, is_native)) };
        if !shape.lengths.is_empty() {
            (ty.elements, ty.lengths) = (shape.count(), shape.lengths.to_vec());
        }
        self.interface.types.push(ty)
    }

    fn structure(&mut self, id: StructId, is_tight: bool) -> TypeId {
        if let Some(known) = self.structs[id.index()][usize::from(is_tight)] {
            return known;
        }
        let declared = &self.description.structs[id];
        let mut whole =
            Type { name: declared.source_name().into(), class: TypeClass::Struct, rows: 1, ..Type::default() };
        whole.stride = if is_tight { declared.tight_size } else { padded(declared.size) };
        for field in &declared.fields {
            let ty = self.ty(&field.shape, is_tight);
            let Type { elements, rows, columns, .. } = self.interface.types[ty];
            whole.columns = whole.columns.saturating_add(elements.max(1).saturating_mul(rows * columns));
            whole.members.push(Member::new(&field.name, ty, if is_tight { field.tight_offset } else { field.offset }));
        }
        *self.structs[id.index()][usize::from(is_tight)].insert(self.interface.types.push(whole))
    }
}

fn padded(size: u32) -> u32 {
    size.checked_next_multiple_of(REGISTER_BYTES).unwrap_or(size)
}
