//! The contents of constant, texture and structured buffers: variables, their types and their layout.

use std::ops::Range;

use crate::{Interface, ResourceId, ResourceKind};
use hlslc_base::define_id;

const REGISTER_BYTES: u32 = 16;
const WORD_BYTES: u32 = 4;

define_id! {
    pub struct BufferId;
}

define_id! {
    pub struct TypeId;
}

/// The layout of one [`Resource`](super::Resource), which gives it its name and kind. A structured buffer has the one
/// variable `$Element`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    /// In bytes. A multiple of 16 for constant and texture buffers.
    pub size: u32,
    /// In order of declaration.
    pub variables: Vec<Variable>,
}

impl Buffer {
    /// Marks the variables that hold any of these bytes.
    pub fn mark_used(&mut self, bytes: Range<u32>) {
        for variable in &mut self.variables {
            variable.used |= variable.offset < bytes.end && bytes.start < variable.offset.saturating_add(variable.size);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    /// In bytes, from the start of the buffer.
    pub offset: u32,
    /// In bytes, without padding after the last component.
    pub size: u32,
    /// The offset comes from `packoffset` or `register(c#)`.
    pub is_placed: bool,
    pub used: bool,
    /// The initial value: `size` bytes, laid out as in the buffer.
    pub default: Option<Vec<u8>>,
}

/// A type with its layout. An array is its element's type with `elements` set; nested arrays are flattened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// As reflection shows it: `float4x4`, `Light`, or the name of a typedef.
    pub name: String,
    pub class: TypeClass,
    /// [`Scalar::Void`] for a struct.
    pub scalar: Scalar,
    /// 1 for all but matrices.
    pub rows: u32,
    /// For a struct, how many scalars it holds.
    pub columns: u32,
    /// 0 if this is no array.
    pub elements: u32,
    /// The length of each dimension of an array, outermost first. Bytecode does not store them.
    pub lengths: Vec<u32>,
    /// The bytes from one array element to the next. Bytecode does not store it.
    pub stride: u32,
    pub members: Vec<Member>,
    pub relatives: Relatives,
}

/// One 32-bit number of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// Among the variable's numbers, in the order of the source.
    pub index: u32,
    pub scalar: Scalar,
}

impl Interface {
    /// The variable that holds a byte of a constant buffer.
    pub fn variable_at(&self, buffer: ResourceId, offset: u32) -> Option<&Variable> {
        let resource = self.resources.get(buffer).filter(|it| it.kind == ResourceKind::ConstantBuffer)?;
        // A variable may lie in the gaps of a larger one.
        let variables = self.buffers[resource.buffer?].variables.iter();
        variables.filter(|it| (it.offset..it.offset + it.size).contains(&offset)).min_by_key(|it| it.size)
    }

    /// What a word of a constant buffer holds, unless it is padding.
    pub fn component_at(&self, buffer: ResourceId, word: u32) -> Option<Component> {
        let offset = word.checked_mul(WORD_BYTES)?;
        let variable = self.variable_at(buffer, offset)?;
        self.component_of(&self.types[variable.ty], offset - variable.offset)
    }

    fn component_of(&self, ty: &Type, offset: u32) -> Option<Component> {
        let stride = if ty.elements > 0 { ty.stride.max(1) } else { u32::MAX };
        let (mut index, offset) = (offset / stride * ty.rows * ty.columns, offset % stride);
        if let Some((member, earlier)) = ty.members[..ty.members.partition_point(|it| it.offset <= offset)].split_last()
        {
            index += earlier.iter().map(|it| self.types[it.ty].components()).sum::<u32>();
            let inner = self.component_of(&self.types[member.ty], offset - member.offset)?;
            return Some(Component { index: index + inner.index, ..inner });
        }
        let (register, lane) = (offset / REGISTER_BYTES, offset % REGISTER_BYTES / WORD_BYTES);
        let (row, column) = if ty.class == TypeClass::ColumnMajorMatrix { (lane, register) } else { (register, lane) };
        index += row * ty.columns + column;
        (row < ty.rows && column < ty.columns).then_some(Component { index, scalar: ty.scalar })
    }
}

impl Type {
    fn components(&self) -> u32 {
        self.elements.max(1) * self.rows * self.columns
    }
}

/// How a class or an interface is related to other types.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relatives {
    /// What an interface pointer points to.
    pub pointee: Option<TypeId>,
    pub base: Option<TypeId>,
    /// Those that it names itself, without its base's.
    pub interfaces: Vec<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
    /// In bytes, from the start of the struct.
    pub offset: u32,
    /// Its `[[vk::offset]]`.
    pub stated_offset: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeClass {
    Scalar,
    Vector,
    RowMajorMatrix,
    ColumnMajorMatrix,
    Object,
    Struct,
    InterfaceClass,
    InterfacePointer,
}

/// What a buffer's components hold. `half` is stored as `Float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Void,
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Min16Float,
    Min10Float,
    Min16Int,
    Min12Int,
    Min16Uint,
    /// A texture, sampler or other object inside a struct, by its `D3D_SHADER_VARIABLE_TYPE` number.
    Object(u16),
}
