//! `ID3D12ShaderReflectionType`.

use hlslc_dxil::description::{BitField, Component, Description, Field, Leaf, StructId};
use hlslc_interface::{Scalar, TypeClass};

use super::names::{Names, Text};
use crate::com::{Method, Out, Status, table};

/// `D3D_SVC_BIT_FIELD`
const BIT_FIELD: u32 = 8;

/// Each `D3D_SHADER_VARIABLE_TYPE`, with its name.
const SCALARS: [(Scalar, u32, &str); 13] = [
    (Scalar::Bool, 1, "bool"),
    (Scalar::Int, 2, "int"),
    (Scalar::Float, 3, "float"),
    (Scalar::Uint, 19, "uint"),
    (Scalar::Double, 39, "double"),
    (Scalar::Min16Float, 54, "min16float"),
    (Scalar::Min16Int, 56, "min16int"),
    (Scalar::Min16Uint, 57, "min16uint"),
    (Scalar::Int16, 58, "int16_t"),
    (Scalar::Uint16, 59, "uint16_t"),
    (Scalar::Float16, 60, "float16_t"),
    (Scalar::Int64, 61, "int64_t"),
    (Scalar::Uint64, 62, "uint64_t"),
];

/// `D3D12_SHADER_TYPE_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
struct TypeDescription {
    class: u32,
    scalar: u32,
    rows: u32,
    /// Of a struct, its scalars. Of a bit field, its bits, in which its offset counts too.
    columns: u32,
    elements: u32,
    members: u32,
    offset: u32,
    name: Text,
}

impl TypeDescription {
    fn new(class: TypeClass, scalar: u32, [rows, columns]: [u32; 2], name: Text) -> Self {
        Self { class: class.number(), scalar, rows, columns, elements: 0, members: 0, offset: 0, name }
    }
}

/// A type in one place: that of a member knows the member's offset.
#[repr(C)]
pub struct Type {
    methods: *const Method,
    description: Option<TypeDescription>,
    members: Members,
}

type Members = Vec<(Text, Type)>;

// SAFETY: nothing that it points to changes.
unsafe impl Sync for Type {}

impl Type {
    #[rustfmt::skip]
    const METHODS: &[Method] = table![
        description, member_by_index, member_by_name, member_name, relation, relative, relative, interface_count,
        interface_by_index, relation, relation,
    ];
    pub const INVALID: Self = Self { methods: Self::METHODS.as_ptr(), description: None, members: Vec::new() };

    fn new(description: TypeDescription, members: Members) -> Self {
        let description = Some(TypeDescription { members: members.len() as u32, ..description });
        Self { methods: Self::METHODS.as_ptr(), description, members }
    }

    /// The variable of an array of buffers is an array of one.
    pub fn make_array(&mut self) {
        self.description.iter_mut().for_each(|it| it.elements = 1);
    }

    fn scalars(&self) -> u32 {
        self.description.map_or(0, |it| it.elements.max(1).saturating_mul(it.rows * it.columns))
    }
}

/// Makes the types of one buffer. The reader has bounded their depth and their number.
pub struct Types<'a> {
    pub read: &'a Description,
    /// The buffer is a structured one.
    pub is_tight: bool,
    pub names: &'a mut Names,
}

impl Types<'_> {
    pub fn of(&mut self, Field { shape, bit_fields, .. }: &Field, offset: u32) -> Type {
        let (own, mut members) = match shape.leaf {
            Leaf::Scalar(component) => (self.numeric(TypeClass::Scalar, component, 1, 1), Vec::new()),
            Leaf::Vector(component, length) => (self.numeric(TypeClass::Vector, component, 1, length), Vec::new()),
            Leaf::Matrix { component, rows, columns, is_row_major } => {
                let class = if is_row_major { TypeClass::RowMajorMatrix } else { TypeClass::ColumnMajorMatrix };
                (self.numeric(class, component, rows, columns), Vec::new())
            }
            Leaf::Struct(id) => self.structure(id),
        };
        for &BitField { ref name, offset, width, .. } in bit_fields {
            let bits = TypeDescription { class: BIT_FIELD, columns: width, offset, ..own };
            members.push((self.names.add(name), Type::new(bits, Vec::new())));
        }
        let elements = if shape.lengths.is_empty() { 0 } else { shape.count() };
        Type::new(TypeDescription { elements, offset, ..own }, members)
    }

    fn numeric(&mut self, class: TypeClass, component: Component, rows: u8, columns: u8) -> TypeDescription {
        let scalar = component.scalar(self.read.flags.is_native());
        let &(_, number, name) = SCALARS.iter().find(|row| row.0 == scalar).expect("DXIL has no other scalar");
        let name = match class {
            TypeClass::Scalar if scalar == Scalar::Uint => "dword".into(),
            TypeClass::Scalar => name.into(),
            TypeClass::Vector => format!("{name}{columns}"),
            _ => format!("{name}{rows}x{columns}"),
        };
        TypeDescription::new(class, number, [rows.into(), columns.into()], self.names.add(&name))
    }

    fn structure(&mut self, id: StructId) -> (TypeDescription, Members) {
        let (declared, mut members, mut scalars) = (&self.read.structs[id], Vec::new(), 0);
        for field in &declared.fields {
            let ty = self.of(field, if self.is_tight { field.tight_offset } else { field.offset });
            scalars = ty.scalars().saturating_add(scalars);
            members.push((self.names.add(&field.name), ty));
        }
        (TypeDescription::new(TypeClass::Struct, 0, [1, scalars], self.names.add(declared.source_name())), members)
    }
}

unsafe extern "system" fn description(this: &Type, result: Out<TypeDescription>) -> Status {
    result.give(this.description.ok_or(Status::FAIL))
}

unsafe extern "system" fn member_by_index(this: &Type, index: u32) -> &Type {
    static INVALID: Type = Type::INVALID;
    this.members.get(index as usize).map_or(&INVALID, |(_, ty)| ty)
}

unsafe extern "system" fn member_by_name(this: &Type, name: Text) -> Option<&Type> {
    this.members.iter().find(|member| member.0.is(name)).map(|(_, ty)| ty).or(relative(this))
}

unsafe extern "system" fn member_name(this: &Type, index: u32) -> Text {
    let lacking = if this.description.is_some() { Text::NULL } else { Text::INVALID };
    this.members.get(index as usize).map_or(lacking, |&(name, _)| name)
}

/// DXC relates no type to another, nor to itself.
extern "system" fn relation(this: &Type, _: *const Type) -> Status {
    if this.description.is_some() { Status::FALSE } else { Status::FAIL }
}

extern "system" fn relative(this: &Type) -> Option<&Type> {
    if this.description.is_some() { None } else { Some(this) }
}

extern "system" fn interface_count(_: &Type) -> u32 {
    0
}

extern "system" fn interface_by_index(this: &Type, _: u32) -> Option<&Type> {
    relative(this)
}
