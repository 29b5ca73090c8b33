//! Reads the interface of a shader from its bytecode.

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::BufferKind;
use hlslc_bytecode::{ReadError, d3d9, dxbc};
use hlslc_container::signature::SignatureElement;
use hlslc_interface::{self as interface, ComponentType, Resource, TypeClass, TypeId};
use hlslc_target::Stage;

use super::{Binding, Buffer, Member, Reflection, Type, Variable, Varying};

/// Types name one another, so a small file could stand for more members than memory holds.
pub const MOST_MEMBERS: usize = 1 << 20;

pub fn read(bytecode: &[u8]) -> Result<Reflection, ReadError> {
    if d3d9::Shader::has_magic(bytecode) {
        return d3d9::Shader::read(bytecode).map(of_direct3d9);
    }
    let shader = dxbc::Shader::read(bytecode)?;
    let threads = (shader.program.profile.stage == Stage::Compute).then(|| shader.properties().threads);
    let dxbc::Reflection { resources, buffers, types, .. } = shader.reflection.unwrap_or_default();
    let mut types = Types { types, members_left: MOST_MEMBERS };
    let buffers = buffers.into_iter().filter(|buffer| buffer.kind != BufferKind::Interfaces);
    let varyings = |rows: Option<Vec<SignatureElement>>| rows.into_iter().flatten().map(varying).collect();
    Ok(Reflection {
        bindings: resources.into_iter().map(binding).collect(),
        buffers: buffers.map(|buffer| types.buffer(buffer.name, buffer.layout)).collect::<Result<_, _>>()?,
        inputs: varyings(shader.inputs),
        outputs: varyings(shader.outputs),
        patch_constants: varyings(shader.patch_constants),
        threads,
        ..Reflection::empty(shader.program.profile)
    })
}

fn of_direct3d9(shader: d3d9::Shader) -> Reflection {
    let binding = |constant: d3d9::Constant| {
        let d3d9::ConstantType { class, kind, rows, columns, .. } = constant.ty;
        let type_name = match class {
            d3d9::ConstantClass::Struct => "struct".into(),
            d3d9::ConstantClass::Object => kind.name().into(),
            _ => numeric_name(kind.name(), rows.into(), columns.into()),
        };
        let class = constant.set.name().chars().next().expect("a register set has a letter");
        Binding {
            name: constant.name,
            type_name,
            class,
            register: constant.register,
            count: Some(constant.count),
            space: 0,
            descriptor: None,
        }
    };
    let profile = shader.profile();
    let bindings = shader.constants.into_iter().flat_map(|table| table.constants).map(binding).collect();
    Reflection { bindings, ..Reflection::empty(profile) }
}

fn binding(resource: Resource) -> Binding {
    Binding {
        type_name: resource.type_name(),
        descriptor: None,
        class: resource.kind.class().letter(),
        register: resource.binding.map_or(0, |binding| binding.register),
        count: resource.extent.count(),
        space: resource.space,
        name: resource.name,
    }
}

fn varying(row: SignatureElement) -> Varying {
    let scalar = match row.component_type {
        ComponentType::Uint => "uint",
        ComponentType::Int => "int",
        ComponentType::Float => "float",
    };
    let SignatureElement { semantic, semantic_index, register, stream, mask, used, .. } = row;
    let type_name = numeric_name(scalar, 1, mask.bits().count_ones());
    Varying {
        semantic,
        semantic_index,
        type_name,
        register,
        mask: mask.bits(),
        used: used.bits(),
        stream,
        built_in: None,
    }
}

pub fn numeric_name(scalar: &str, rows: u32, columns: u32) -> String {
    match (rows, columns) {
        (1, 1) => scalar.into(),
        (1, _) => format!("{scalar}{columns}"),
        _ => format!("{scalar}{rows}x{columns}"),
    }
}

struct Types {
    types: IdVec<TypeId, interface::Type>,
    members_left: usize,
}

impl Types {
    fn buffer(&mut self, name: String, layout: interface::Buffer) -> Result<Buffer, ReadError> {
        let variable = |interface::Variable { name, ty, offset, size, used, default, .. }| {
            Ok(Variable { name, ty: self.expand(ty)?, offset, size, is_used: used, default })
        };
        let variables = layout.variables.into_iter().map(variable).collect::<Result<_, _>>()?;
        Ok(Buffer { name, size: layout.size, variables })
    }

    fn expand(&mut self, id: TypeId) -> Result<Type, ReadError> {
        let interface::Type { name, class, scalar, rows, columns, elements, members, .. } = self.types[id].clone();
        self.members_left =
            self.members_left.checked_sub(members.len()).ok_or(ReadError::Invalid("types have too many members"))?;
        let name = match class {
            TypeClass::Scalar | TypeClass::Vector | TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix => {
                numeric_name(&format!("{scalar:?}").to_lowercase(), rows, columns)
            }
            _ if !name.is_empty() => name,
            TypeClass::Struct => "struct".into(),
            _ => "object".into(),
        };
        let member = |interface::Member { name, ty, offset, .. }| Ok(Member { name, ty: self.expand(ty)?, offset });
        let members = members.into_iter().map(member).collect::<Result<_, _>>()?;
        let (is_row_major, elements) = (class == TypeClass::RowMajorMatrix, (elements > 0).then_some(elements));
        Ok(Type { is_row_major, elements, members, ..Type::plain(name, rows, columns) })
    }
}
