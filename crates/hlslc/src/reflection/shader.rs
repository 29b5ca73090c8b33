//! Reads the interface of a shader from its bytecode.

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::BufferKind;
use hlslc_bytecode::{ReadError, d3d9, dxbc};
use hlslc_container::signature::{SignatureElement, SignatureValue};
use hlslc_interface as interface;
use hlslc_interface::{ComponentType, ResourceFlags, ResourceKind, Scalar, TypeClass, TypeId};
use hlslc_target::Stage;

use super::kinds::{BindingKind, Dimension, ScalarType, SystemValue, TypeKind};
use super::model::{Binding, Buffer, Reflection, Varying};
use super::types::{MOST_MEMBERS, Member, Type, Variable, numeric_name};

pub fn read(bytecode: &[u8]) -> Result<Reflection, ReadError> {
    if d3d9::Shader::has_magic(bytecode) {
        return d3d9::Shader::read(bytecode).map(of_direct3d9);
    }
    let shader = dxbc::Shader::read(bytecode)?;
    let stage = shader.program.profile.stage;
    let threads = if stage == Stage::Compute { Some(shader.properties().threads) } else { None };
    let dxbc::Reflection { resources, buffers, types, .. } = shader.reflection.unwrap_or_default();
    let mut types = Types::new(types);
    let buffers = buffers.into_iter().filter(|buffer| buffer.kind != BufferKind::Interfaces);
    let varyings = |rows: Option<Vec<SignatureElement>>, are_targets| {
        rows.into_iter().flatten().map(|row| varying(row, are_targets)).collect()
    };
    Ok(Reflection {
        bindings: resources.into_iter().map(|it| binding(it.resource, it.binding.register)).collect(),
        buffers: buffers.map(|it| types.buffer(it.name, it.layout, it.used)).collect::<Result<_, _>>()?,
        inputs: varyings(shader.inputs, false),
        outputs: varyings(shader.outputs, stage == Stage::Pixel),
        patch_constants: varyings(shader.patch_constants, false),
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
        let dimension = match kind {
            d3d9::ConstantKind::Sampler1D => Some(Dimension::Texture1D),
            d3d9::ConstantKind::Sampler2D => Some(Dimension::Texture2D),
            d3d9::ConstantKind::Sampler3D => Some(Dimension::Texture3D),
            d3d9::ConstantKind::SamplerCube => Some(Dimension::TextureCube),
            _ => None,
        };
        let d3d9::Constant { name, set, register, count, .. } = constant;
        let kind = if set == d3d9::RegisterSet::Sampler { BindingKind::Sampler } else { BindingKind::Uniform };
        let class = set.name().chars().next().expect("a register set has a letter");
        Binding { name, type_name, kind, dimension, class, register, count: Some(count), space: 0, descriptor: None }
    };
    let profile = shader.profile();
    let bindings = shader.constants.into_iter().flat_map(|table| table.constants).map(binding).collect();
    Reflection { bindings, ..Reflection::empty(profile) }
}

pub fn binding(resource: interface::Resource, register: u32) -> Binding {
    let type_name = resource.type_name();
    let kind = match resource.kind {
        ResourceKind::ConstantBuffer => BindingKind::ConstantBuffer,
        ResourceKind::TextureBuffer => BindingKind::TextureBuffer,
        ResourceKind::Sampler if resource.flags.contains(ResourceFlags::COMPARISON) => BindingKind::ComparisonSampler,
        ResourceKind::Sampler => BindingKind::Sampler,
        ResourceKind::Texture => BindingKind::Texture,
        ResourceKind::TypedView => BindingKind::RwTexture,
        ResourceKind::RawBuffer => BindingKind::ByteAddressBuffer,
        ResourceKind::RawView => BindingKind::RwByteAddressBuffer,
        ResourceKind::StructuredBuffer => BindingKind::StructuredBuffer,
        ResourceKind::StructuredView => BindingKind::RwStructuredBuffer,
        ResourceKind::AppendView => BindingKind::AppendStructuredBuffer,
        ResourceKind::ConsumeView => BindingKind::ConsumeStructuredBuffer,
        ResourceKind::AccelerationStructure => BindingKind::AccelerationStructure,
        ResourceKind::FeedbackView => BindingKind::FeedbackTexture,
    };
    let shape = type_name.trim_start_matches("RW").trim_start_matches("Feedback");
    let dimension = Dimension::ALL.iter().copied().find(|it| it.name() == shape);
    let (class, count) = (resource.kind.class().letter(), resource.extent.count());
    let interface::Resource { name, space, .. } = resource;
    Binding { name, type_name, kind, dimension, class, register, count, space, descriptor: None }
}

/// The name tells the system value of a row that `is_named`, as it does that of a row with a register of its own.
pub fn varying(row: SignatureElement, is_named: bool) -> Varying {
    let scalar = match row.component_type {
        ComponentType::Uint => ScalarType::Uint,
        ComponentType::Int => ScalarType::Int,
        ComponentType::Float => ScalarType::Float,
        ComponentType::Uint16 => ScalarType::Uint16,
        ComponentType::Int16 => ScalarType::Int16,
        ComponentType::Float16 => ScalarType::Float16,
        ComponentType::Uint64 => ScalarType::Uint64,
        ComponentType::Int64 => ScalarType::Int64,
        ComponentType::Double => ScalarType::Double,
    };
    let is_system_value = row.value != SignatureValue::None || row.register.is_none() || is_named;
    let system_value = if is_system_value { SystemValue::named(&row.semantic) } else { None };
    let SignatureElement { semantic, semantic_index, register, stream, .. } = row;
    let (mask, used, built_in) = (row.mask.bits(), row.used.bits(), None);
    let type_name = numeric_name(scalar.name(), 1, mask.count_ones());
    Varying { semantic, semantic_index, type_name, scalar, system_value, register, mask, used, stream, built_in }
}

pub struct Types {
    types: IdVec<TypeId, interface::Type>,
    members_left: usize,
}

impl Types {
    pub fn new(types: IdVec<TypeId, interface::Type>) -> Self {
        Self { types, members_left: MOST_MEMBERS }
    }

    /// `used` has an entry for each variable.
    pub fn buffer(&mut self, name: String, layout: interface::Buffer, used: Vec<bool>) -> Result<Buffer, ReadError> {
        let variable = |(interface::Variable { name, ty, offset, size, default, .. }, is_used)| {
            Ok(Variable { name, ty: self.expand(ty)?, offset, size, is_used, default })
        };
        let variables = layout.variables.into_iter().zip(used).map(variable).collect::<Result<_, _>>()?;
        Ok(Buffer { name, size: layout.size, variables })
    }

    fn expand(&mut self, id: TypeId) -> Result<Type, ReadError> {
        let interface::Type { name, class, scalar, rows, columns, elements, members, .. } = self.types[id].clone();
        self.members_left =
            self.members_left.checked_sub(members.len()).ok_or(ReadError::Invalid("types have too many members"))?;
        let named =
            |kind: TypeKind| Type::plain(if name.is_empty() { kind.name().into() } else { name }, kind, columns);
        let element = match (class, scalar_type(scalar)) {
            (TypeClass::Scalar, Some(scalar)) => Type::numeric(TypeKind::Scalar, scalar, rows, columns),
            (TypeClass::Vector, Some(scalar)) => Type::numeric(TypeKind::Vector, scalar, rows, columns),
            (_, Some(scalar)) => Type::numeric(TypeKind::Matrix, scalar, rows, columns),
            (TypeClass::Struct, _) => named(TypeKind::Struct),
            _ => named(TypeKind::Object),
        };
        let member = |interface::Member { name, ty, offset, .. }| Ok(Member { name, ty: self.expand(ty)?, offset });
        let members = members.into_iter().map(member).collect::<Result<_, _>>()?;
        let elements = if elements > 0 { Some(elements) } else { None };
        Ok(Type { is_row_major: class == TypeClass::RowMajorMatrix, elements, members, rows, ..element })
    }
}

fn scalar_type(scalar: Scalar) -> Option<ScalarType> {
    Some(match scalar {
        Scalar::Bool => ScalarType::Bool,
        Scalar::Int => ScalarType::Int,
        Scalar::Uint => ScalarType::Uint,
        Scalar::Float => ScalarType::Float,
        Scalar::Double => ScalarType::Double,
        Scalar::Min16Float => ScalarType::Min16Float,
        Scalar::Min10Float => ScalarType::Min10Float,
        Scalar::Min16Int => ScalarType::Min16Int,
        Scalar::Min12Int => ScalarType::Min12Int,
        Scalar::Min16Uint => ScalarType::Min16Uint,
        Scalar::Int16 => ScalarType::Int16,
        Scalar::Uint16 => ScalarType::Uint16,
        Scalar::Float16 => ScalarType::Float16,
        Scalar::Int64 => ScalarType::Int64,
        Scalar::Uint64 => ScalarType::Uint64,
        Scalar::Void | Scalar::Object(_) => return None,
    })
}
