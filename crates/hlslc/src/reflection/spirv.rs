//! Reads the interface of a SPIR-V module, in HLSL's terms.

use hlslc_bytecode::ReadError;
use hlslc_spirv::decode::{self, Decoded, Marks, Type as Declared};
use hlslc_target::{Model, Profile, Stage};
use spirv::{BuiltIn, Decoration, Dim, ExecutionModel, StorageClass};

use super::kinds::{BindingKind, Dimension, ScalarType, SystemValue, TypeKind};
use super::model::{Binding, Buffer, Descriptor, Reflection, SpecializationConstant, Varying};
use super::types::{MOST_MEMBERS, Member, Type, Variable, numeric_name};

const DEEPEST_TYPE: u32 = 256;
const MOST_ROWS: u32 = 1 << 16;

type Result<T> = std::result::Result<T, ReadError>;

pub fn read(bytes: &[u8]) -> Result<Reflection> {
    let module = Decoded::read(bytes).ok_or(ReadError::Truncated("the SPIR-V module"))?;
    let (model, entry_point) = module.entry_point.clone().ok_or(ReadError::Invalid("there is no entry point"))?;
    let stage = match model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::Hull,
        ExecutionModel::TessellationEvaluation => Stage::Domain,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Pixel,
        ExecutionModel::GLCompute => Stage::Compute,
        ExecutionModel::TaskEXT | ExecutionModel::TaskNV => Stage::Amplification,
        ExecutionModel::MeshEXT | ExecutionModel::MeshNV => Stage::Mesh,
        ExecutionModel::RayGenerationKHR
        | ExecutionModel::IntersectionKHR
        | ExecutionModel::AnyHitKHR
        | ExecutionModel::ClosestHitKHR
        | ExecutionModel::MissKHR
        | ExecutionModel::CallableKHR => Stage::Library,
        other => return Err(ReadError::Unknown { what: "stage", number: other as u32 }),
    };
    let latest = Profile::new(stage, Model::V5_1);
    let recorded =
        |it: &Profile| Some(100 * u32::from(it.model.major) + 10 * u32::from(it.model.minor)) == module.source_model;
    let profile = Profile::all().find(|it| *it == Profile::new(stage, it.model) && recorded(it)).unwrap_or(latest);

    let reflection =
        Reflection { entry_point: Some(entry_point), threads: module.threads, ..Reflection::empty(profile) };
    let mut reader = Reader { module: &module, stage, members_left: MOST_MEMBERS, rows_left: MOST_ROWS, reflection };
    module.variables.iter().try_for_each(|variable| reader.variable(variable))?;
    for constant in &module.constants {
        let marks = module.marks(constant.id, None);
        let Some(id) = marks.get(Decoration::SpecId) else { continue };
        let (name, scalar, default) = (marks.name.clone(), reader.scalar(constant.ty)?.0, constant.bytes.clone());
        let described = SpecializationConstant { name, id, type_name: scalar.name().into(), scalar, default };
        reader.reflection.specialization_constants.push(described);
    }
    let mut reflection = reader.reflection;
    reflection.bindings.sort_by_key(|it| (it.space, it.register));
    // A raw buffer with atomics of 64 bits has two variables.
    reflection.bindings.dedup();
    reflection.specialization_constants.sort_by_key(|it| it.id);
    for rows in [&mut reflection.inputs, &mut reflection.outputs, &mut reflection.patch_constants] {
        rows.sort_by_key(|row| (row.register, row.mask));
    }
    Ok(reflection)
}

struct Reader<'a> {
    module: &'a Decoded,
    stage: Stage,
    members_left: usize,
    rows_left: u32,
    reflection: Reflection,
}

impl<'a> Reader<'a> {
    fn declared(&self, id: u32) -> Result<&'a Declared> {
        self.module.types.get(&id).ok_or(ReadError::Invalid("a type is not declared"))
    }

    fn variable(&mut self, variable: &decode::Variable) -> Result<()> {
        let (ty, marks) = (variable.ty, self.module.marks(variable.id, None));
        match (variable.class, marks.get(Decoration::Binding)) {
            (StorageClass::Input | StorageClass::Output, _) => self.varying(variable, marks)?,
            (StorageClass::PushConstant, _) => self.reflection.push_constants = Some(self.buffer(variable, ty)?),
            (_, Some(register)) => self.binding(variable, marks, register)?,
            _ => {}
        }
        Ok(())
    }

    fn binding(&mut self, variable: &decode::Variable, marks: &Marks, register: u32) -> Result<()> {
        let (ty, count) = match *self.declared(variable.ty)? {
            Declared::Array { element, length } => (element, length),
            _ => (variable.ty, Some(1)),
        };
        let (descriptor, kind, dimension) = match *self.declared(ty)? {
            Declared::Sampler => (Descriptor::Sampler, BindingKind::Sampler, None),
            Declared::AccelerationStructure => {
                (Descriptor::AccelerationStructure, BindingKind::AccelerationStructure, None)
            }
            Declared::SampledImage(image) => {
                (Descriptor::CombinedImageSampler, BindingKind::Texture, self.image(image)?.2)
            }
            Declared::Struct(_) => {
                let (kind, buffer) = (self.block(variable, ty), self.buffer(variable, ty)?);
                if !matches!(kind, BindingKind::ByteAddressBuffer | BindingKind::RwByteAddressBuffer) {
                    self.reflection.buffers.push(buffer);
                }
                let is_uniform = kind == BindingKind::ConstantBuffer;
                (if is_uniform { Descriptor::UniformBuffer } else { Descriptor::StorageBuffer }, kind, None)
            }
            _ => self.image(ty)?,
        };
        let type_name = match (kind, dimension) {
            (BindingKind::SubpassInput, Some(Dimension::Texture2DMs)) => "SubpassInputMS".into(),
            (BindingKind::Texture, Some(dimension)) => dimension.name().into(),
            (BindingKind::RwTexture, Some(dimension)) => format!("RW{}", dimension.name()),
            _ => kind.name().into(),
        };
        let class = match descriptor {
            Descriptor::Sampler => 's',
            Descriptor::UniformBuffer => 'b',
            Descriptor::StorageBuffer if !self.is_read_only(ty) => 'u',
            Descriptor::StorageImage | Descriptor::StorageTexelBuffer => 'u',
            _ => 't',
        };
        let (name, space, descriptor) =
            (marks.name.clone(), marks.get(Decoration::DescriptorSet).unwrap_or(0), Some(descriptor));
        let binding = Binding { name, type_name, kind, dimension, class, register, count, space, descriptor };
        self.reflection.bindings.push(binding);
        Ok(())
    }

    fn image(&self, id: u32) -> Result<(Descriptor, BindingKind, Option<Dimension>)> {
        let &Declared::Image { dim, is_array, is_multisampled, is_storage } = self.declared(id)? else {
            return Err(ReadError::Invalid("a descriptor is no image, sampler or buffer"));
        };
        let (descriptor, kind) = match (dim, is_storage) {
            (Dim::DimSubpassData, _) => (Descriptor::InputAttachment, BindingKind::SubpassInput),
            (Dim::DimBuffer, false) => (Descriptor::UniformTexelBuffer, BindingKind::Texture),
            (Dim::DimBuffer, true) => (Descriptor::StorageTexelBuffer, BindingKind::RwTexture),
            (_, false) => (Descriptor::SampledImage, BindingKind::Texture),
            (_, true) => (Descriptor::StorageImage, BindingKind::RwTexture),
        };
        let alone_or_array = match dim {
            Dim::DimBuffer => [Dimension::Buffer; 2],
            Dim::Dim1D => [Dimension::Texture1D, Dimension::Texture1DArray],
            Dim::Dim3D => [Dimension::Texture3D; 2],
            Dim::DimCube => [Dimension::TextureCube, Dimension::TextureCubeArray],
            _ if is_multisampled => [Dimension::Texture2DMs, Dimension::Texture2DMsArray],
            _ => [Dimension::Texture2D, Dimension::Texture2DArray],
        };
        Ok((descriptor, kind, Some(alone_or_array[usize::from(is_array)])))
    }

    fn is_read_only(&self, block: u32) -> bool {
        self.module.marks(block, Some(0)).get(Decoration::NonWritable).is_some()
    }

    /// The name of a block's type tells what HLSL declared, where hlslc or DXC has given it.
    fn block(&self, variable: &decode::Variable, ty: u32) -> BindingKind {
        let marks = self.module.marks(ty, None);
        let name = marks.name.split('.').nth(1).unwrap_or_default().replace("RasterizerOrdered", "RW");
        match BindingKind::ALL.iter().find(|it| it.name() == name && name.ends_with("Buffer")) {
            _ if variable.class == StorageClass::Uniform && marks.get(Decoration::BufferBlock).is_none() => {
                BindingKind::ConstantBuffer
            }
            Some(&kind) => kind,
            None if name == "ACSBuffer" => BindingKind::Counter,
            None if self.is_read_only(ty) => BindingKind::TextureBuffer,
            None => BindingKind::RwStructuredBuffer,
        }
    }

    /// As in Direct3D, a structured buffer is described by its element.
    fn buffer(&mut self, variable: &decode::Variable, block: u32) -> Result<Buffer> {
        let name = self.module.marks(variable.id, None).name.clone();
        if let Declared::Struct(members) = self.declared(block)?
            && let [array] = members[..]
            && let &Declared::Array { element, length: None } = self.declared(array)?
        {
            let (ty, size) = self.ty(element, self.module.marks(block, Some(0)), DEEPEST_TYPE)?;
            let is_used = self.module.is_used(variable.id);
            let variables = vec![Variable { name: "$Element".into(), ty, offset: 0, size, is_used, default: None }];
            let stride = self.module.marks(array, None).get(Decoration::ArrayStride);
            return Ok(Buffer { name, size: stride.unwrap_or(size), variables });
        }
        let members = self.members(block, DEEPEST_TYPE)?;
        let describe = |(index, (Member { name, ty, offset }, size))| {
            let is_used = self.module.is_member_used(variable.id, index);
            Variable { name, ty, offset, size, is_used, default: None }
        };
        Ok(Buffer { name, size: end(&members), variables: (0..).zip(members).map(describe).collect() })
    }

    /// Each with its size.
    fn members(&mut self, id: u32, depth: u32) -> Result<Vec<(Member, u32)>> {
        let Declared::Struct(members) = self.declared(id)? else {
            return Err(ReadError::Invalid("a block is no struct"));
        };
        self.members_left =
            self.members_left.checked_sub(members.len()).ok_or(ReadError::Invalid("types have too many members"))?;
        let member = |(index, &ty)| {
            let marks = self.module.marks(id, Some(index));
            let (ty, size) = self.ty(ty, marks, depth)?;
            Ok((Member { name: marks.name.clone(), ty, offset: marks.get(Decoration::Offset).unwrap_or(0) }, size))
        };
        (0..).zip(members).map(member).collect()
    }

    /// With its size.
    fn scalar(&self, id: u32) -> Result<(ScalarType, u32)> {
        Ok(match *self.declared(id)? {
            Declared::Bool => (ScalarType::Bool, 4),
            Declared::Float { bits: 16 } => (ScalarType::Float16, 2),
            Declared::Float { bits: 32 } => (ScalarType::Float, 4),
            Declared::Float { bits: 64 } => (ScalarType::Double, 8),
            Declared::Int { bits: 16, is_signed: true } => (ScalarType::Int16, 2),
            Declared::Int { bits: 16, is_signed: false } => (ScalarType::Uint16, 2),
            Declared::Int { bits: 32, is_signed: true } => (ScalarType::Int, 4),
            Declared::Int { bits: 32, is_signed: false } => (ScalarType::Uint, 4),
            Declared::Int { bits: 64, is_signed: true } => (ScalarType::Int64, 8),
            Declared::Int { bits: 64, is_signed: false } => (ScalarType::Uint64, 8),
            _ => return Err(ReadError::Invalid("a scalar has a type that HLSL lacks")),
        })
    }

    /// A type and its size. `member` are the marks of the member that it is or lies in.
    fn ty(&mut self, id: u32, member: &Marks, depth: u32) -> Result<(Type, u32)> {
        let depth = depth.checked_sub(1).ok_or(ReadError::Invalid("types nest too deeply"))?;
        let numbers = |kind, (scalar, size): (ScalarType, u32), rows, columns: u32| match (rows, columns) {
            (1..=4, 1..=4) => Ok((Type::numeric(kind, scalar, rows, columns), size)),
            _ => Err(ReadError::Invalid("a vector has more than four lanes")),
        };
        match *self.declared(id)? {
            Declared::Array { element, length } => {
                let (ty, size) = self.ty(element, member, depth)?;
                let (length, stride) = (length.unwrap_or(0), self.module.marks(id, None).get(Decoration::ArrayStride));
                let size = stride.unwrap_or(size).saturating_mul(length.saturating_sub(1)).saturating_add(size);
                let elements = Some(ty.elements.unwrap_or(1).saturating_mul(length));
                Ok((Type { elements, stride: ty.stride.or(stride), ..ty }, size))
            }
            Declared::Struct(_) => {
                let members = self.members(id, depth)?;
                let (size, members) = (end(&members), members.into_iter().map(|it| it.0).collect::<Vec<_>>());
                let count =
                    |it: &Member| it.ty.columns.saturating_mul(it.ty.rows).saturating_mul(it.ty.elements.unwrap_or(1));
                let scalars = members.iter().map(count).fold(0, u32::saturating_add);
                let name = self.module.marks(id, None).name.clone();
                Ok((Type { members, ..Type::plain(name, TypeKind::Struct, scalars) }, size))
            }
            // HLSL's rows are SPIR-V's columns.
            Declared::Matrix { vector, count: rows } => {
                let &Declared::Vector { element, width: columns } = self.declared(vector)? else {
                    return Err(ReadError::Invalid("a matrix is not of vectors"));
                };
                let (ty, lane) = numbers(TypeKind::Matrix, self.scalar(element)?, rows, columns)?;
                let (is_row_major, matrix_stride) =
                    (member.get(Decoration::ColMajor).is_some(), member.get(Decoration::MatrixStride));
                let (count, width) = if is_row_major { (rows, columns) } else { (columns, rows) };
                let size = matrix_stride.unwrap_or(width * lane).saturating_mul(count - 1).saturating_add(width * lane);
                Ok((Type { is_row_major, matrix_stride, ..ty }, size))
            }
            Declared::Vector { element, width } => {
                numbers(TypeKind::Vector, self.scalar(element)?, 1, width).map(|(ty, lane)| (ty, lane * width))
            }
            _ => numbers(TypeKind::Scalar, self.scalar(id)?, 1, 1),
        }
    }

    /// Adds a row for each location that an input or an output takes, or one for a built-in.
    fn varying(&mut self, variable: &decode::Variable, marks: &Marks) -> Result<()> {
        let is_input = variable.class == StorageClass::Input;
        let is_patch = marks.get(Decoration::Patch).or(marks.get(Decoration::PerPrimitiveEXT)).is_some();
        let has_vertices = match self.stage {
            Stage::Hull => !is_patch,
            Stage::Mesh => !is_input,
            Stage::Domain | Stage::Geometry => is_input && !is_patch,
            _ => false,
        };
        let id = match *self.declared(variable.ty)? {
            Declared::Array { element, .. } if has_vertices => element,
            _ => variable.ty,
        };
        let (ty, location) = (self.ty(id, marks, DEEPEST_TYPE)?.0, marks.get(Decoration::Location));
        // Only GLSL gathers varyings in blocks.
        let Some(scalar) = ty.scalar else { return Ok(()) };
        let built_in = marks.get(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let name = marks.semantic.as_deref().or(marks.name.split_once(".var.").map(|it| it.1));
        let system_value = match built_in {
            Some(built_in) => system_value(built_in, self.stage, name),
            None if self.stage == Stage::Pixel && !is_input => Some(SystemValue::Target),
            None => None,
        };
        let built_in = built_in.map(|it| format!("{it:?}"));
        let (semantic, index) = hlslc_interface::split_semantic(name.or(built_in.as_deref()).unwrap_or(&marks.name));
        let count = if location.is_some() { ty.elements.unwrap_or(1).saturating_mul(ty.rows) } else { 1 };
        self.rows_left = self.rows_left.checked_sub(count).ok_or(ReadError::Invalid("there are too many varyings"))?;
        let mask = (((1_u8 << ty.columns) - 1) << (marks.get(Decoration::Component).unwrap_or(0) % 4)) & 0xf;
        let rows = (0..count).map(|row| Varying {
            semantic: semantic.into(),
            semantic_index: index.saturating_add(row),
            type_name: numeric_name(scalar.name(), 1, ty.columns),
            scalar,
            system_value,
            register: location.map(|first| first.saturating_add(row)),
            mask,
            used: if self.module.is_used(variable.id) { mask } else { 0 },
            stream: marks.get(Decoration::Stream).unwrap_or(0),
            built_in: built_in.clone(),
        });
        let Reflection { inputs, outputs, patch_constants, .. } = &mut self.reflection;
        match (is_patch, is_input) {
            (true, _) => patch_constants.extend(rows),
            (_, true) => inputs.extend(rows),
            _ => outputs.extend(rows),
        }
        Ok(())
    }
}

fn end(members: &[(Member, u32)]) -> u32 {
    members.iter().map(|(member, size)| member.offset.saturating_add(*size)).max().unwrap_or(0)
}

fn system_value(built_in: BuiltIn, stage: Stage, semantic: Option<&str>) -> Option<SystemValue> {
    Some(match built_in {
        BuiltIn::Position | BuiltIn::FragCoord => SystemValue::Position,
        BuiltIn::ClipDistance => SystemValue::ClipDistance,
        BuiltIn::CullDistance => SystemValue::CullDistance,
        BuiltIn::Layer => SystemValue::RenderTargetArrayIndex,
        BuiltIn::ViewportIndex => SystemValue::ViewportArrayIndex,
        BuiltIn::VertexIndex => SystemValue::VertexId,
        BuiltIn::InstanceIndex => SystemValue::InstanceId,
        BuiltIn::PrimitiveId => SystemValue::PrimitiveId,
        BuiltIn::FrontFacing => SystemValue::IsFrontFace,
        BuiltIn::SampleId => SystemValue::SampleIndex,
        BuiltIn::InvocationId if stage == Stage::Hull => SystemValue::OutputControlPointId,
        BuiltIn::InvocationId => SystemValue::GsInstanceId,
        BuiltIn::TessCoord => SystemValue::DomainLocation,
        BuiltIn::TessLevelOuter => SystemValue::TessFactor,
        BuiltIn::TessLevelInner => SystemValue::InsideTessFactor,
        BuiltIn::SampleMask => SystemValue::Coverage,
        BuiltIn::FullyCoveredEXT => SystemValue::InnerCoverage,
        BuiltIn::FragStencilRefEXT => SystemValue::StencilRef,
        BuiltIn::GlobalInvocationId => SystemValue::DispatchThreadId,
        BuiltIn::WorkgroupId => SystemValue::GroupId,
        BuiltIn::LocalInvocationId => SystemValue::GroupThreadId,
        BuiltIn::LocalInvocationIndex => SystemValue::GroupIndex,
        BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => SystemValue::Barycentrics,
        BuiltIn::ViewIndex => SystemValue::ViewId,
        BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => SystemValue::ShadingRate,
        BuiltIn::BaseVertex if semantic.is_some() => SystemValue::StartVertexLocation,
        BuiltIn::BaseInstance if semantic.is_some() => SystemValue::StartInstanceLocation,
        BuiltIn::FragDepth => semantic.and_then(SystemValue::named).unwrap_or(SystemValue::Depth),
        _ => return None,
    })
}
