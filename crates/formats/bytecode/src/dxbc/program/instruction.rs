//! An executable instruction: its opcode, the settings that go with it, and its operands.

use arrayvec::ArrayVec;
use hlslc_interface::{Dimension, Numbered, Resource, ReturnType, numbered};

use super::{Opcode, Operand};
use crate::WriteMask;
use crate::bits::named_flags;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub operation: Operation,
    /// The destinations, then the sources.
    pub operands: ArrayVec<Operand, 8>,
}

impl Instruction {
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
    pub const fn new(opcode: Opcode) -> Self {
        Self::with(opcode, Control::None)
    }

    pub const fn with(opcode: Opcode, control: Control) -> Self {
        Self { opcode, saturate: false, precise: WriteMask::NONE, control, texel_offset: [0; 3], resource: None }
    }
}

impl From<Opcode> for Operation {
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

numbered! {
    pub enum Test: "test" {
        Zero = 0 "_z",
        NonZero = 1 "_nz",
    }

    /// How a size is returned.
    pub enum InfoType: "size type" {
        Float = 0 "",
        Reciprocal = 1 "_rcpFloat",
        Uint = 2 "_uint",
    }
}

named_flags! {
    pub struct SyncFlags: u8 {
        /// Orders accesses to views across the device.
        GLOBAL_VIEWS = 0x8 "_uglobal",
        /// Orders accesses to views within the group.
        GROUP_VIEWS = 0x4 "_ugroup",
        SHARED_MEMORY = 0x2 "_g",
        /// Waits for the threads of the group.
        THREADS = 0x1 "_t",
    }
}

numbered! {
    pub enum ResourceShape: "resource dimension" {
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

    /// What one lane of a texel holds.
    pub enum LaneType: "return type" {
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
}

const SHAPES: [(ResourceShape, Dimension); 10] = [
    (ResourceShape::Buffer, Dimension::Buffer),
    (ResourceShape::Texture1D, Dimension::Texture1D),
    (ResourceShape::Texture1DArray, Dimension::Texture1DArray),
    (ResourceShape::Texture2D, Dimension::Texture2D),
    (ResourceShape::Texture2DArray, Dimension::Texture2DArray),
    (ResourceShape::Texture2DMs, Dimension::Texture2DMs),
    (ResourceShape::Texture2DMsArray, Dimension::Texture2DMsArray),
    (ResourceShape::Texture3D, Dimension::Texture3D),
    (ResourceShape::TextureCube, Dimension::TextureCube),
    (ResourceShape::TextureCubeArray, Dimension::TextureCubeArray),
];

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
        // A texture buffer has no dimension of its own.
        let shape = SHAPES.iter().find(|row| row.1 == resource.dimension).map_or(ResourceShape::Buffer, |row| row.0);
        let lanes = match resource.return_type {
            ReturnType::Double if resource.components <= 2 => {
                [LaneType::Double, LaneType::Continued, LaneType::Unused, LaneType::Unused]
            }
            ReturnType::Double => [LaneType::Double, LaneType::Continued, LaneType::Double, LaneType::Continued],
            // The two are numbered alike.
            other => [LaneType::from_number(other.number()).unwrap_or(LaneType::Mixed); 4],
        };
        Self { shape, stride: 0, lanes }
    }

    /// What [`Self::of`] was given, for a typed resource.
    pub fn texels(self) -> Option<(Dimension, ReturnType)> {
        let (_, dimension) = SHAPES.into_iter().find(|row| row.0 == self.shape)?;
        Some((dimension, ReturnType::from_number(self.lanes[0].number()).unwrap_or(ReturnType::Mixed)))
    }
}
