//! The operands of the instructions that reach a texture or a typed view.

use smallvec::SmallVec;

use super::ids::Value;

/// Which parts an opcode takes is in [`Op`](crate::Op); the others stay empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access<'a> {
    pub resource: Option<Value>,
    pub sampler: Option<Value>,
    /// The axes, then the layer of an array.
    pub coordinates: &'a [Value],
    /// In texels, one for each axis.
    pub offsets: &'a [Value],
    pub level: Option<Value>,
    /// What a comparing sample compares with.
    pub reference: Option<Value>,
    pub ddx: &'a [Value],
    pub ddy: &'a [Value],
    /// The least level of detail.
    pub clamp: Option<Value>,
    /// What is written.
    pub data: &'a [Value],
}

/// The bits of the shape that hold the length of one part.
const LENGTH_BITS: u32 = 3;

impl<'a> Access<'a> {
    /// The component of a result that holds the residency of a tiled resource.
    pub const STATUS: u32 = 4;

    /// The channel of a gather that gives the bits of each texel, unconverted.
    pub const RAW: u8 = 4;

    pub const PART_NAMES: [&'static str; 10] =
        ["resource", "sampler", "at", "offset", "level", "reference", "ddx", "ddy", "clamp", "data"];

    pub fn parts(&self) -> [&[Value]; 10] {
        [
            self.resource.as_slice(),
            self.sampler.as_slice(),
            self.coordinates,
            self.offsets,
            self.level.as_slice(),
            self.reference.as_slice(),
            self.ddx,
            self.ddy,
            self.clamp.as_slice(),
            self.data,
        ]
    }

    pub fn from_parts(parts: [&'a [Value]; 10]) -> Self {
        let [resource, sampler, coordinates, offsets, level, reference, ddx, ddy, clamp, data] = parts;
        let [resource, sampler, level, reference, clamp] =
            [resource, sampler, level, reference, clamp].map(|part| part.first().copied());
        Self { resource, sampler, coordinates, offsets, level, reference, ddx, ddy, clamp, data }
    }

    /// The shape and the operands.
    pub(crate) fn pack(&self) -> (u32, SmallVec<[Value; 16]>) {
        let parts = self.parts();
        let lengths = parts.iter().rev().fold(0, |lengths, part| lengths << LENGTH_BITS | part.len() as u32);
        (lengths, parts.into_iter().flatten().copied().collect())
    }

    pub(crate) fn unpack(mut lengths: u32, mut operands: &'a [Value]) -> Self {
        Self::from_parts(std::array::from_fn(|_| {
            let part;
            (part, operands) = operands.split_at((lengths % (1 << LENGTH_BITS)) as usize);
            lengths >>= LENGTH_BITS;
            part
        }))
    }
}
