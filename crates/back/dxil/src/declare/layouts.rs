//! The layouts of buffers as structs, under the names that DXC gives them.

use hlslc_base::IdVec;
use hlslc_interface::{BufferId, Member, Placement, Resource, ResourceFlags, Scalar, Type, TypeClass, TypeId};
use rustc_hash::FxHashMap;

use crate::description::{BitField, Component, Field, Leaf, Shape, Struct, StructId};

pub struct Layouts<'a> {
    placement: &'a Placement<'a>,
    is_native: bool,
    pub structs: IdVec<StructId, Struct>,
    of_types: FxHashMap<TypeId, StructId>,
    /// The structs that ask for each name.
    namesakes: FxHashMap<String, Vec<StructId>>,
}

impl<'a> Layouts<'a> {
    pub fn new(placement: &'a Placement<'a>, is_native: bool) -> Self {
        let (structs, of_types, namesakes) = Default::default();
        Self { placement, is_native, structs, of_types, namesakes }
    }

    /// Goes on with another function of a library, whose types have ids of their own.
    pub fn turn_to(&mut self, placement: &'a Placement<'a>) {
        self.placement = placement;
        self.of_types.clear();
    }

    /// Marks the variables that this function reads, in a layout that an earlier one has asked for.
    pub fn mark_used(&mut self, layout: StructId, buffer: BufferId) {
        for (index, field) in self.structs[layout].fields.iter_mut().enumerate() {
            field.is_used |= self.placement.reads_variable(buffer, index);
        }
    }

    /// That of a constant or texture buffer, and its size without padding.
    pub fn variables(&mut self, resource: &Resource, buffer: BufferId) -> (StructId, u32) {
        let variables = &self.placement.interface.buffers[buffer].variables;
        let size = variables.iter().map(|it| it.offset.saturating_add(it.size)).max().unwrap_or(0);
        let mut fields = Vec::with_capacity(variables.len());
        for (index, variable) in variables.iter().enumerate() {
            let field = Field::new(&variable.name, self.shape(variable.ty), variable.offset);
            fields.push(Field { is_used: self.placement.reads_variable(buffer, index), ..field });
        }
        (self.add(resource.name.clone(), Some(size), fields, false), size)
    }

    /// That of a structured buffer, and the logarithm of its alignment if its element is a struct.
    pub fn elements(&mut self, resource: &Resource, buffer: BufferId) -> (StructId, u8) {
        let ty = self.placement.interface.buffers[buffer].variables[0].ty;
        let (shape, element) = (self.shape(ty), &self.placement.interface.types[ty]);
        let alignment = if let Leaf::Struct(id) = shape.leaf { self.structs[id].alignment.ilog2() as u8 } else { 0 };
        let name = match resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED) {
            true => "RasterizerOrderedStructuredBuffer".into(),
            false => resource.type_name(),
        };
        let end = if element.name.ends_with('>') { " >" } else { ">" };
        let name = ["class.", &name, "<", &element.name, end].concat();
        (self.add(name, None, vec![Field::new("h", shape, 0)], true), alignment)
    }

    fn shape(&mut self, id: TypeId) -> Shape {
        let ty = &self.placement.interface.types[id];
        let leaf = numbers(ty).unwrap_or_else(|| Leaf::Struct(self.structure(id, ty)));
        Shape { leaf, lengths: ty.lengths[..].into() }
    }

    fn structure(&mut self, id: TypeId, ty: &Type) -> StructId {
        if let Some(&known) = self.of_types.get(&id) {
            return known;
        }
        let fields = ty.members.iter().map(|member| self.field(member)).collect();
        // Its count of components includes the resources in it, which are no members.
        let numbers: u32 = ty.members.iter().map(|member| self.placement.interface.types[member.ty].components()).sum();
        let host = if numbers < ty.columns { Struct::HOST_LAYOUT } else { "" };
        let added =
            self.add([host, if ty.is_class { "class." } else { "struct." }, &ty.name].concat(), None, fields, true);
        self.of_types.insert(id, added);
        added
    }

    fn field(&mut self, member: &Member) -> Field {
        let bits = |it: &hlslc_interface::BitField| {
            let component = component(it.scalar);
            BitField { name: it.name.clone(), component, offset: it.offset.into(), width: it.width.into() }
        };
        let name = if member.bit_fields.is_empty() { &member.name[..] } else { "" };
        Field {
            bit_fields: member.bit_fields.iter().map(bits).collect(),
            ..Field::new(name, self.shape(member.ty), member.offset)
        }
    }

    /// A struct that `may_repeat` is the earlier one of its name and fields, if there is one. No two keep one name.
    fn add(&mut self, mut name: String, size: Option<u32>, fields: Vec<Field>, may_repeat: bool) -> StructId {
        let (structs, is_native) = (&self.structs, self.is_native);
        let is_of_host = |field: &Field| match field.shape.leaf {
            Leaf::Scalar(component) | Leaf::Vector(component, _) => !is_native && component.bits() == 16,
            Leaf::Matrix { .. } => !is_native,
            Leaf::Struct(id) => structs[id].name.starts_with(Struct::HOST_LAYOUT),
        };
        if fields.iter().any(is_of_host) && !name.starts_with(Struct::HOST_LAYOUT) {
            name.insert_str(0, Struct::HOST_LAYOUT);
        }
        let namesakes = self.namesakes.entry(name.clone()).or_default();
        let is_alike = |id: &&StructId| {
            structs[**id]
                .fields
                .iter()
                .map(|it| (&it.name, &it.shape))
                .eq(fields.iter().map(|it| (&it.name, &it.shape)))
        };
        if may_repeat && let Some(&known) = namesakes.iter().find(is_alike) {
            return known;
        }
        if let Some(earlier) = namesakes.len().checked_sub(1) {
            name += &format!(".{earlier}");
        }
        let end = |field: &Field| field.offset.saturating_add(field.shape.size(structs, is_native));
        let size = size.unwrap_or_else(|| fields.iter().map(end).max().unwrap_or(0));
        namesakes.push(structs.next_id());
        self.structs.push(Struct::new(name, size, fields, &self.structs, is_native))
    }
}

/// The element of a type, unless that is a struct.
pub fn numbers(ty: &Type) -> Option<Leaf> {
    let (component, rows, columns) = (component(ty.scalar).encoded(ty.encoding), ty.rows as u8, ty.columns as u8);
    Some(match ty.class {
        TypeClass::Scalar => Leaf::Scalar(component),
        TypeClass::Vector => Leaf::Vector(component, columns),
        TypeClass::RowMajorMatrix => Leaf::Matrix { component, rows, columns, is_row_major: true },
        TypeClass::ColumnMajorMatrix => Leaf::Matrix { component, rows, columns, is_row_major: false },
        _ => return None,
    })
}

fn component(scalar: Scalar) -> Component {
    match scalar {
        Scalar::Bool => Component::Bool,
        Scalar::Int16 | Scalar::Min16Int | Scalar::Min12Int => Component::I16,
        Scalar::Uint16 | Scalar::Min16Uint => Component::U16,
        Scalar::Int => Component::I32,
        Scalar::Uint => Component::U32,
        Scalar::Int64 => Component::I64,
        Scalar::Uint64 => Component::U64,
        Scalar::Float16 | Scalar::Min16Float | Scalar::Min10Float => Component::F16,
        Scalar::Float => Component::F32,
        Scalar::Double => Component::F64,
        Scalar::Void | Scalar::Object(_) => Component::None,
    }
}
