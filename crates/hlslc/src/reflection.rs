//! What a compiled shader reads and writes. [`reflect`](crate::reflect) gives it.

use hlslc_base::id::IdVec;
use hlslc_base::interface::{self, ComponentType, Dimension, Resource, ResourceFlags, ResourceKind, TypeClass, TypeId};
use hlslc_base::profile::Stage;
use hlslc_bytecode::dxbc::{BufferKind, SignatureElement};
use hlslc_bytecode::{ReadError, d3d9, dxbc};

use crate::Profile;

/// The interface of a shader. Stripped bytecode has no bindings or buffers, and Direct3D 9's has only bindings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection {
    /// What the code is for.
    pub profile: Profile,
    /// The resources that the code uses.
    pub bindings: Vec<Binding>,
    /// The layouts of its constant, texture and structured buffers.
    pub buffers: Vec<Buffer>,
    /// The input signature.
    pub inputs: Vec<Varying>,
    /// The output signature.
    pub outputs: Vec<Varying>,
    /// What a hull shader hands to a domain shader for each patch.
    pub patch_constants: Vec<Varying>,
    /// The size of a compute shader's thread group.
    pub threads: Option<[u32; 3]>,
}

/// A resource, and the registers that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// As in the source. Uniforms outside any buffer are in `$Globals`.
    pub name: String,
    /// Its type in HLSL, without a template argument: `Texture2D`, `RWStructuredBuffer`, `cbuffer`.
    pub type_name: String,
    /// The letter in `register(t0)`.
    pub class: char,
    /// The first register.
    pub register: u32,
    /// How many registers, or `None` for an unbounded array.
    pub count: Option<u32>,
    /// The register space.
    pub space: u32,
}

/// The layout of the binding of the same name. A structured buffer has the one variable `$Element`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// The name of its binding.
    pub name: String,
    /// In bytes.
    pub size: u32,
    /// In order of declaration.
    pub variables: Vec<Variable>,
}

/// A variable of a [`Buffer`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// As in the source.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// In bytes, from the start of the buffer.
    pub offset: u32,
    /// In bytes, without padding at the end.
    pub size: u32,
    /// Whether the code reads it.
    pub is_used: bool,
    /// The bytes of its initializer, laid out as in the buffer.
    pub default: Option<Vec<u8>>,
}

/// The type of a [`Variable`] or a [`Member`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Type {
    /// In HLSL, without the array: `float3`, `int2x2`, `Light`. Before shader model 5 a struct is just `struct`.
    pub name: String,
    /// 1 for all but matrices.
    pub rows: u32,
    /// For a struct, how many scalars it holds.
    pub columns: u32,
    /// Whether it is a matrix that is stored by rows.
    pub is_row_major: bool,
    /// The length of an array, with all its dimensions multiplied.
    pub elements: Option<u32>,
    /// Those of a struct.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// As in the source.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// In bytes, from the start of the struct.
    pub offset: u32,
}

/// A row of a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying {
    /// Without its number.
    pub semantic: String,
    /// The number.
    pub semantic_index: u32,
    /// In HLSL: `float4`, `uint`.
    pub type_name: String,
    /// `None` for one with a register of its own, such as `SV_Depth`.
    pub register: Option<u32>,
    /// A bit for each lane of the register that it takes. Bit 0 is `x`.
    pub mask: u8,
    /// The lanes that the code reads or writes.
    pub used: u8,
    /// The stream of a geometry shader's output.
    pub stream: u32,
}

/// Types name one another, so a small file could stand for more members than memory holds.
const MOST_MEMBERS: usize = 1 << 20;

pub(crate) fn read(bytecode: &[u8]) -> Result<Reflection, ReadError> {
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
        profile: Profile(shader.program.profile),
        bindings: resources.into_iter().map(binding).collect(),
        buffers: buffers.map(|buffer| types.buffer(buffer.name, buffer.layout)).collect::<Result<_, _>>()?,
        inputs: varyings(shader.inputs),
        outputs: varyings(shader.outputs),
        patch_constants: varyings(shader.patch_constants),
        threads,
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
        }
    };
    Reflection {
        profile: Profile(shader.profile()),
        bindings: shader.constants.into_iter().flat_map(|table| table.constants).map(binding).collect(),
        buffers: Vec::new(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        patch_constants: Vec::new(),
        threads: None,
    }
}

fn binding(resource: Resource) -> Binding {
    let typed = match resource.dimension {
        Dimension::None => "Texture",
        Dimension::Buffer => "Buffer",
        Dimension::Texture1D => "Texture1D",
        Dimension::Texture1DArray => "Texture1DArray",
        Dimension::Texture2D => "Texture2D",
        Dimension::Texture2DArray => "Texture2DArray",
        Dimension::Texture2DMs => "Texture2DMS",
        Dimension::Texture2DMsArray => "Texture2DMSArray",
        Dimension::Texture3D => "Texture3D",
        Dimension::TextureCube => "TextureCube",
        Dimension::TextureCubeArray => "TextureCubeArray",
    };
    let type_name = match resource.kind {
        ResourceKind::ConstantBuffer => "cbuffer",
        ResourceKind::TextureBuffer => "tbuffer",
        ResourceKind::Sampler if resource.flags.contains(ResourceFlags::COMPARISON) => "SamplerComparisonState",
        ResourceKind::Sampler => "SamplerState",
        ResourceKind::Texture => typed,
        ResourceKind::RawBuffer => "ByteAddressBuffer",
        ResourceKind::StructuredBuffer => "StructuredBuffer",
        ResourceKind::TypedView => &format!("RW{typed}"),
        ResourceKind::RawView => "RWByteAddressBuffer",
        ResourceKind::StructuredView => "RWStructuredBuffer",
        ResourceKind::AppendView => "AppendStructuredBuffer",
        ResourceKind::ConsumeView => "ConsumeStructuredBuffer",
    };
    Binding {
        type_name: type_name.into(),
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
    Varying { semantic, semantic_index, type_name, register, mask: mask.bits(), used: used.bits(), stream }
}

fn numeric_name(scalar: &str, rows: u32, columns: u32) -> String {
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
        let member = |interface::Member { name, ty, offset }| Ok(Member { name, ty: self.expand(ty)?, offset });
        let members = members.into_iter().map(member).collect::<Result<_, _>>()?;
        let (is_row_major, elements) = (class == TypeClass::RowMajorMatrix, (elements > 0).then_some(elements));
        Ok(Type { name, rows, columns, is_row_major, elements, members })
    }
}
