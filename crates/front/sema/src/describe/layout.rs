//! The variables and types inside buffers.

use hlslc_base::{Interner, Symbol};
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_interface::{self as interface, Encoding, Extent, Interface, Relatives, TypeClass};
use rustc_hash::FxHashMap;

use super::names::cxx_name;
use super::resource::base_name;
use crate::layout::{Layout, Packing, REGISTER, round_up};
use crate::report::message;
use crate::tree::{Annotated, Bits, Buffer, BufferKind, Member, Modifiers, Program, VariableId};
use crate::types::{BitField, Majority, Numeric, Object, ObjectKind, ScalarType, Shape, StructId, TypeId, TypeKind};

const LARGEST_CONSTANT_BUFFER: u32 = 4096 * REGISTER;
const LARGEST_BUFFER: u32 = 1 << 30;
const LARGEST_STRUCTURE: u32 = 2048;

/// Adds layouts to one [`Interface`], each type once.
pub struct Layouts<'a> {
    program: &'a Program,
    names: &'a Interner,
    described: FxHashMap<(Layout, Option<Symbol>), interface::TypeId>,
    /// Direct3D limits the sizes of buffers, and its reflection leaves empty structs out.
    pub is_for_bytecode: bool,
}

impl<'a> Layouts<'a> {
    pub fn new(program: &'a Program, names: &'a Interner) -> Self {
        Self { program, names, described: FxHashMap::default(), is_for_bytecode: true }
    }

    /// The layout of a buffer. It fails if the members of a constant buffer overlap or one cannot fit, which fxc minds
    /// only in a buffer that is used.
    pub fn buffer(
        &mut self,
        buffer: &Buffer,
        interface: &mut Interface,
        diagnostics: &mut Diagnostics,
    ) -> Result<interface::BufferId, Reported> {
        let variables: Vec<_> =
            buffer.members.iter().map(|member| self.variable(member, Packing::Registers, interface)).collect();
        let cannot_fit = |variable: &&interface::Variable| match buffer.kind {
            _ if !self.is_for_bytecode => {
                variable.offset.checked_add(variable.size).is_none_or(|end| end > LARGEST_BUFFER)
            }
            BufferKind::Texture => false,
            _ if variable.is_placed && variable.offset >= LARGEST_CONSTANT_BUFFER => true,
            kind => kind == BufferKind::Constant && variable.size > LARGEST_CONSTANT_BUFFER,
        };
        if let Some(variable) = variables.iter().find(cannot_fit) {
            if self.is_for_bytecode && variable.offset >= LARGEST_CONSTANT_BUFFER && buffer.kind == BufferKind::Constant
            {
                return Err(diagnostics.fail(message::pack_offset_too_high(buffer.location, &variable.name)));
            }
            let most = if self.is_for_bytecode { "4096 registers" } else { "1 GiB" };
            return Err(diagnostics.fail(message::member_does_not_fit(buffer.location, &variable.name, most)));
        }
        if buffer.kind != BufferKind::Texture && buffer.members.iter().any(|member| member.is_placed) {
            let mut order: Vec<_> =
                variables.iter().zip(&buffer.members).filter(|(variable, _)| variable.size > 0).collect();
            order.sort_by_key(|(variable, _)| variable.offset);
            let mut overlap = order
                .windows(2)
                .find(|pair| pair[0].0.offset.saturating_add(pair[0].0.size) > pair[1].0.offset)
                .map(|pair| [pair[0].1, pair[1].1]);
            if self.program.types.has_dxil_buffers {
                // DXC lets globals overlap, and other variables if the later starts a register or with the earlier.
                overlap.take_if(|[earlier, later]| {
                    buffer.kind == BufferKind::Globals || later.offset % REGISTER == 0 || later.offset == earlier.offset
                });
            } else if overlap.is_some() && self.is_for_bytecode {
                overlap = self.members_with_one_word(order.iter().map(|&(_, member)| member));
            }
            if let Some(pair) = overlap {
                let [first, second] = pair.map(|member| &self.program[member.variable]);
                let (earlier, later) = (&self.names[first.name], &self.names[second.name]);
                return Err(diagnostics.fail(message::overlapping_members(second.location, earlier, later)));
            }
        }
        let keeps_empty = !self.is_for_bytecode && buffer.kind != BufferKind::Globals;
        let is_kept = |member: &Member| {
            self.program.types.has_dxil_buffers
                || keeps_empty && self.program.types.is_empty_struct(self.program[member.variable].ty)
        };
        let kept = variables.into_iter().zip(&buffer.members).filter(|(it, member)| it.size > 0 || is_kept(member));
        let variables = kept.map(|(variable, _)| variable).collect();
        Ok(interface.buffers.push(interface::Buffer { size: buffer.size, variables }))
    }

    /// The layout of a structured buffer's element, or of a `ConstantBuffer<T>` or `TextureBuffer<T>`. It becomes
    /// the resource's. Other objects have none.
    pub fn object(
        &mut self,
        resource: interface::ResourceId,
        object: Object,
        interface: &mut Interface,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        let declared = &interface.resources[resource];
        let (name, packing, largest) = match object.kind {
            ObjectKind::ConstantBuffer => (declared.name.clone(), Packing::Registers, LARGEST_CONSTANT_BUFFER),
            ObjectKind::TextureBuffer => (declared.name.clone(), Packing::Registers, u32::MAX),
            _ if declared.kind.is_structured() => ("$Element".to_owned(), Packing::Tight, LARGEST_STRUCTURE),
            _ => return Ok(()),
        };
        let layout = Layout { ty: object.element, majority: object.majority, packing };
        let size = layout.size(&self.program.types);
        if size > largest && self.is_for_bytecode {
            let row = if packing == Packing::Tight { message::structure_too_large } else { message::buffer_too_large };
            return Err(diagnostics.fail(row(declared.location, &declared.name, size, largest)));
        }
        let (is_tight, is_array) = (packing == Packing::Tight, declared.extent != Extent::Single);
        let mut ty = self.ty(layout, None, interface);
        // fxc shows each buffer of an array as holding an array of one.
        if is_array && !is_tight && !self.program.types.has_dxil_buffers {
            ty = interface.types.push(interface::Type { elements: 1, ..interface.types[ty].clone() });
        }
        let variable = interface::Variable { name, ty, offset: 0, size, is_placed: false, default: None };
        let size = if is_tight { size } else { round_up(size, REGISTER) };
        interface.resources[resource].buffer =
            Some(interface.buffers.push(interface::Buffer { size, variables: vec![variable] }));
        Ok(())
    }

    /// The layout of a Direct3D 9 uniform, as a buffer of its own.
    pub fn constant(&mut self, variable: VariableId, interface: &mut Interface) -> interface::BufferId {
        let member = Member { variable, offset: 0, is_placed: false, is_early: false };
        let variable = self.variable(&member, Packing::Spread, interface);
        interface.buffers.push(interface::Buffer { size: round_up(variable.size, REGISTER), variables: vec![variable] })
    }

    /// In Direct3D a member may lie in the gaps of an array or a matrix.
    #[cold]
    fn members_with_one_word<'m>(&self, members: impl Iterator<Item = &'m Member>) -> Option<[&'m Member; 2]> {
        let (types, mut owners) = (&self.program.types, FxHashMap::default());
        for member in members {
            let layout = self.program[member.variable].layout();
            for component in 0..types.components(layout.ty) {
                let words = types.component_scalar(layout.ty, component).map_or(0, |scalar| scalar.size() / 4);
                let first = member.offset.saturating_add(layout.component_offset(types, component)) / 4;
                if let Some(owner) = (first..first + words).find_map(|word| owners.insert(word, member)) {
                    return Some([owner, member]);
                }
            }
        }
        None
    }

    fn variable(&mut self, member: &Member, packing: Packing, interface: &mut Interface) -> interface::Variable {
        let variable = &self.program[member.variable];
        let layout = Layout { packing, ..variable.layout() };
        let size = layout.size(&self.program.types);
        let default = variable.initializer.and_then(|value| self.program.constant(value)).map(|components| {
            let mut bytes = vec![0; size as usize];
            self.fill(layout, components, &mut bytes);
            bytes
        });
        let (name, ty) = (
            self.names[variable.name].to_owned(),
            self.declared(layout, variable.type_alias, variable.modifiers, interface),
        );
        interface::Variable { name, ty, offset: member.offset, size, is_placed: member.is_early, default }
    }

    /// Writes a constant as it lies in a buffer.
    fn fill(&self, layout: Layout, components: &[Bits], bytes: &mut [u8]) {
        let types = &self.program.types;
        match types.kind(layout.ty) {
            _ if !types.has_numbers(layout.ty) => {}
            TypeKind::Numeric(numeric @ Numeric { scalar, shape }) => {
                let (rows, columns) = (u32::from(shape.rows()), u32::from(shape.columns()));
                let ((row_step, column_step), size) = (layout.steps(numeric), scalar.size() as usize);
                for (at, &bits) in (0..rows * columns).zip(components) {
                    // From shader model 4 on, fxc fills the columns of a default first, whatever its majority.
                    let (row, column) = match layout.packing {
                        Packing::Spread => (at / columns, at % columns),
                        _ => (at % rows, at / rows),
                    };
                    let bits = if scalar == ScalarType::Bool { bits.wrapping_neg() } else { bits };
                    let start = (row * row_step + column * column_step) as usize;
                    bytes[start..start + size].copy_from_slice(&bits.to_le_bytes()[..size]);
                }
            }
            TypeKind::Array(array) => {
                let element = Layout { ty: array.element, ..layout };
                let values = components.chunks(types.components(array.element) as usize).take(array.length as usize);
                for (values, bytes) in values.zip(bytes.chunks_mut(element.stride(types) as usize)) {
                    self.fill(element, values, bytes);
                }
            }
            _ => {
                for field in types.fields(layout.ty).iter().filter(|field| types.has_numbers(field.ty)) {
                    let (offset, layout) = layout.field(field);
                    self.fill(layout, &components[field.first_component as usize..], &mut bytes[offset as usize..]);
                }
            }
        }
    }

    /// The type of a variable or a field. DXIL shows `unorm` and `snorm`, some enums as unsigned, and no typedef.
    fn declared(
        &mut self,
        layout: Layout,
        alias: Option<Symbol>,
        modifiers: Modifiers,
        interface: &mut Interface,
    ) -> interface::TypeId {
        if !self.program.types.has_dxil_buffers {
            return self.ty(layout, alias, interface);
        }
        let plain = self.ty(layout, None, interface);
        let mut marked = match modifiers.intersects(Modifiers::UNORM | Modifiers::SNORM | Modifiers::UNSIGNED_ENUM) {
            true => interface::Type { encoding: encoding(modifiers), ..interface.types[plain].clone() },
            false => return plain,
        };
        if modifiers.contains(Modifiers::UNSIGNED_ENUM) && marked.scalar == interface::Scalar::Int {
            marked.scalar = interface::Scalar::Uint;
        }
        interface.types.push(marked)
    }

    /// A type with numbers in it. `alias` is the typedef that its declaration uses.
    pub fn ty(&mut self, layout: Layout, alias: Option<Symbol>, interface: &mut Interface) -> interface::TypeId {
        if let Some(&known) = self.described.get(&(layout, alias)) {
            return known;
        }
        let types = &self.program.types;
        let (leaf, count) = types.innermost(layout.ty);
        let element = Layout { ty: leaf, ..layout };
        let mut described = match types.kind(leaf) {
            TypeKind::Numeric(numeric) => numeric_type(numeric, layout.majority),
            TypeKind::Struct(id) | TypeKind::Interface(id) => self.structure(id, element, interface),
            _ => unreachable!("only numbers and structs lie in buffers"),
        };
        if leaf != layout.ty {
            let arrays = std::iter::successors(types.array(layout.ty), |array| types.array(array.element));
            (described.elements, described.lengths) = (count, arrays.map(|array| array.length).collect());
        }
        described.stride = element.stride(types);
        if let Some(alias) = alias {
            described.name = self.names[alias].to_owned();
        } else if types.has_dxil_buffers {
            described.name = cxx_name(types, self.names, leaf);
        }
        let id = interface.types.push(described);
        self.described.insert((layout, alias), id);
        id
    }

    fn structure(&mut self, id: StructId, layout: Layout, interface: &mut Interface) -> interface::Type {
        let (types, mut members) = (&self.program.types, Vec::new());
        let declared = &types.structs[id];
        let base = declared.base.map(|base| &types.structs[base]);
        let inherited = |id: &&StructId| base.is_some_and(|base| base.interfaces.contains(id));
        let own = declared.interfaces.iter().filter(|id| !inherited(id));
        let relatives = Relatives {
            interfaces: own.map(|&id| interface_type(self.program, self.names, id, interface)).collect(),
            base: base.map(|base| self.ty(Layout { ty: base.ty, ..layout }, None, interface)),
            pointee: None,
        };
        if let (Some(base), Some(ty)) = (base, relatives.base)
            && !(types.has_dxil_buffers && base.fields.is_empty())
        {
            members.push(interface::Member::new(base_name(types, self.names, base.ty), ty, 0));
        }
        let keeps_empty = !self.is_for_bytecode && types.has_numbers(declared.ty);
        let own_fields = (0..).zip(&declared.fields).skip(base.map_or(0, |base| base.fields.len()));
        let is_kept = |ty| match types.has_dxil_buffers {
            true => types.object(types.innermost(ty).0).is_none(),
            false => types.has_numbers(ty) || keeps_empty && types.is_empty_struct(ty),
        };
        for (index, field) in own_fields.filter(|(_, field)| is_kept(field.ty)) {
            let stated_offset = self.program.stated_offset(Annotated::Field(id, index));
            let bit_fields =
                declared.bit_fields.iter().filter(|it| it.word == index).map(|it| self.bit_field(it)).collect();
            let (offset, layout) = layout.field(field);
            let ty = self.declared(layout, field.type_alias, field.modifiers, interface);
            members.push(interface::Member {
                stated_offset,
                access: if declared.is_payload { Some(field.access.unwrap_or_default()) } else { None },
                bit_fields,
                ..interface::Member::new(&self.names[field.name], ty, offset)
            });
        }
        let whole = bare_type(types.qualified_name(id, self.names), TypeClass::Struct);
        interface::Type {
            columns: types.components(declared.ty),
            members,
            relatives,
            is_class: declared.is_class,
            ..whole
        }
    }

    fn bit_field(&self, &BitField { name, bits, ty, .. }: &BitField) -> interface::BitField {
        let scalar = ty.numeric().map_or_else(Default::default, |it| numeric_type(it, Majority::Column).scalar);
        interface::BitField { name: self.names[name].to_owned(), scalar, offset: bits.offset, width: bits.width }
    }
}

pub fn encoding(modifiers: Modifiers) -> Encoding {
    match modifiers & (Modifiers::UNORM | Modifiers::SNORM) {
        Modifiers::UNORM => Encoding::Unsigned,
        Modifiers::SNORM => Encoding::Signed,
        _ => Encoding::Plain,
    }
}

/// The type of an interface itself. Reflection tells that a class implements it by its identity, so there is one.
pub fn interface_type(
    program: &Program,
    names: &Interner,
    id: StructId,
    interface: &mut Interface,
) -> interface::TypeId {
    let name = program.types.structs[id].name.map_or("", |name| &names[name]);
    let ty = bare_type(name.to_owned(), TypeClass::InterfaceClass);
    let known = interface.types.enumerate().find(|(_, other)| **other == ty).map(|(id, _)| id);
    known.unwrap_or_else(|| interface.types.push(ty))
}

/// A type with no numbers in it yet.
fn bare_type(name: String, class: TypeClass) -> interface::Type {
    interface::Type { name, class, rows: 1, ..interface::Type::default() }
}

pub(crate) fn numeric_type(numeric: Numeric, majority: Majority) -> interface::Type {
    let name = if numeric.id() == TypeId::UINT { "dword".to_owned() } else { numeric.to_string() };
    let class = match (numeric.shape, majority) {
        (Shape::Scalar, _) => TypeClass::Scalar,
        (Shape::Vector(_), _) => TypeClass::Vector,
        (Shape::Matrix { .. }, Majority::Row) => TypeClass::RowMajorMatrix,
        (Shape::Matrix { .. }, Majority::Column) => TypeClass::ColumnMajorMatrix,
    };
    interface::Type {
        scalar: match numeric.scalar {
            ScalarType::Bool => interface::Scalar::Bool,
            ScalarType::LiteralInt | ScalarType::LiteralInt64 | ScalarType::Int => interface::Scalar::Int,
            ScalarType::Uint | ScalarType::PackedInt8 | ScalarType::PackedUint8 => interface::Scalar::Uint,
            ScalarType::Int16 | ScalarType::PromotedMin12Int | ScalarType::PromotedMin16Int => interface::Scalar::Int16,
            ScalarType::Uint16 | ScalarType::PromotedMin16Uint => interface::Scalar::Uint16,
            ScalarType::Float16 | ScalarType::PromotedMin10Float | ScalarType::PromotedMin16Float => {
                interface::Scalar::Float16
            }
            ScalarType::Int64 => interface::Scalar::Int64,
            ScalarType::Uint64 => interface::Scalar::Uint64,
            ScalarType::LiteralFloat | ScalarType::LiteralFloat64 | ScalarType::Half | ScalarType::Float => {
                interface::Scalar::Float
            }
            ScalarType::Double => interface::Scalar::Double,
            ScalarType::Min16Float => interface::Scalar::Min16Float,
            ScalarType::Min10Float => interface::Scalar::Min10Float,
            ScalarType::Min16Int => interface::Scalar::Min16Int,
            ScalarType::Min12Int => interface::Scalar::Min12Int,
            ScalarType::Min16Uint => interface::Scalar::Min16Uint,
        },
        encoding: match numeric.scalar {
            ScalarType::PackedUint8 => Encoding::Unsigned,
            ScalarType::PackedInt8 => Encoding::Signed,
            _ => Encoding::Plain,
        },
        rows: numeric.shape.rows().into(),
        columns: numeric.shape.columns().into(),
        ..bare_type(name, class)
    }
}
