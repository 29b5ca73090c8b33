//! An executable instruction: its opcode, the settings that go with it, and its operands.

use arrayvec::ArrayVec;
use bitflags::bitflags;
use hlslc_container::numbered;
use hlslc_interface::{Dimension, Resource, ReturnType};

use super::{Opcode, Operand};
use crate::WriteMask;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub operation: Operation,
    /// The destinations, then the sources.
    pub operands: ArrayVec<Operand, 8>,
}

impl Instruction {
    #[inline]
    pub fn new(operation: impl Into<Operation>, operands: &[Operand]) -> Self {
        Self { operation: operation.into(), operands: operands.iter().copied().collect() }
    }

    pub fn destinations(&self) -> &[Operand] {
        &self.operands[..self.operation.opcode.info().destinations.len()]
    }

    pub fn sources(&self) -> &[Operand] {
        &self.operands[self.operation.opcode.info().destinations.len()..]
    }
}

/// All of an instruction but its operands. An [`Opcode`] converts to the plain form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub opcode: Opcode,
    pub saturate: bool,
    /// The lanes that the driver must compute exactly as written.
    pub precise: WriteMask,
    pub control: Control,
    /// Each from -8 to 7.
    pub texel_offset: [i8; 3],
    /// Shader model 5.0 repeats the declaration of a resource at each read of it. Other models do not.
    pub resource: Option<ResourceForm>,
}

impl Operation {
    #[inline]
    pub const fn new(opcode: Opcode) -> Self {
        Self {
            opcode,
            saturate: false,
            precise: WriteMask::NONE,
            control: Control::None,
            texel_offset: [0; 3],
            resource: None,
        }
    }

    #[inline]
    pub const fn with(opcode: Opcode, control: Control) -> Self {
        Self { control, ..Self::new(opcode) }
    }
}

impl From<Opcode> for Operation {
    #[inline]
    fn from(opcode: Opcode) -> Self {
        Self::new(opcode)
    }
}

/// The setting that only some opcodes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    None,
    /// For the opcodes with [`Opcode::has_test`].
    Test(Test),
    /// For `resinfo` and `sampleinfo`.
    Info(InfoType),
    Sync(SyncFlags),
    /// For `fcall`: which function of the interface's table is called.
    CallSite(u32),
}

numbered!(
    enum Test, "test" {
        Zero = 0 "_z",
        NonZero = 1 "_nz",
    }
);

numbered!(
    /// How a size is returned.
    enum InfoType, "size type" {
        Float = 0 "",
        Reciprocal = 1 "_rcpFloat",
        Uint = 2 "_uint",
    }
);

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SyncFlags: u8 {
        /// Waits for the threads of the group.
        const THREADS = 1;
        const SHARED_MEMORY = 2;
        /// Orders accesses to views within the group.
        const GROUP_VIEWS = 4;
        /// Orders accesses to views across the device.
        const GLOBAL_VIEWS = 8;
    }
}

numbered!(
    enum ResourceShape, "resource dimension" {
        Unknown = 0 "unknown",
        Buffer = 1 "buffer",
        Texture1D = 2 "texture1d",
        Texture2D = 3 "texture2d",
        Texture2DMs = 4 "texture2dms",
        Texture3D = 5 "texture3d",
        TextureCube = 6 "texturecube",
        Texture1DArray = 7 "texture1darray",
        Texture2DArray = 8 "texture2darray",
        Texture2DMsArray = 9 "texture2dmsarray",
        TextureCubeArray = 10 "texturecubearray",
        RawBuffer = 11 "raw_buffer",
        StructuredBuffer = 12 "structured_buffer",
    }
);

numbered!(
    /// What one lane of a texel holds.
    enum LaneType, "return type" {
        Unorm = 1 "unorm",
        Snorm = 2 "snorm",
        Int = 3 "sint",
        Uint = 4 "uint",
        Float = 5 "float",
        Mixed = 6 "mixed",
        Double = 7 "double",
        Continued = 8 "<continued>",
        Unused = 9 "<unused>",
    }
);

/// What a program says about the contents of a texture, buffer or view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceForm {
    pub shape: ResourceShape,
    /// In bytes, for a structured buffer.
    pub stride: u32,
    pub lanes: [LaneType; 4],
}

impl ResourceForm {
    pub const RAW: Self = Self { shape: ResourceShape::RawBuffer, stride: 0, lanes: [LaneType::Mixed; 4] };

    pub const fn structured(stride: u32) -> Self {
        Self { shape: ResourceShape::StructuredBuffer, stride, ..Self::RAW }
    }

    /// The form of a resource that is neither a sampler nor a constant buffer.
    pub fn of(resource: &Resource) -> Self {
        if resource.kind.is_raw() {
            return Self::RAW;
        }
        if resource.kind.is_structured() {
            return Self::structured(resource.stride);
        }
        let shape = match resource.dimension {
            // A texture buffer has no dimension of its own.
            Dimension::None | Dimension::Buffer => ResourceShape::Buffer,
            Dimension::Texture1D => ResourceShape::Texture1D,
            Dimension::Texture1DArray => ResourceShape::Texture1DArray,
            Dimension::Texture2D => ResourceShape::Texture2D,
            Dimension::Texture2DArray => ResourceShape::Texture2DArray,
            Dimension::Texture2DMs => ResourceShape::Texture2DMs,
            Dimension::Texture2DMsArray => ResourceShape::Texture2DMsArray,
            Dimension::Texture3D => ResourceShape::Texture3D,
            Dimension::TextureCube => ResourceShape::TextureCube,
            Dimension::TextureCubeArray => ResourceShape::TextureCubeArray,
        };
        let lanes = match resource.return_type {
            ReturnType::Unorm => [LaneType::Unorm; 4],
            ReturnType::Snorm => [LaneType::Snorm; 4],
            ReturnType::Int => [LaneType::Int; 4],
            ReturnType::Uint => [LaneType::Uint; 4],
            ReturnType::Float => [LaneType::Float; 4],
            ReturnType::None | ReturnType::Mixed => [LaneType::Mixed; 4],
            ReturnType::Double if resource.components <= 2 => {
                [LaneType::Double, LaneType::Continued, LaneType::Unused, LaneType::Unused]
            }
            ReturnType::Double => [LaneType::Double, LaneType::Continued, LaneType::Double, LaneType::Continued],
        };
        Self { shape, stride: 0, lanes }
    }
}
