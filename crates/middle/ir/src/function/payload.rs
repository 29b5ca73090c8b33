//! The types of what an instruction holds beside its operands, and how each is packed.

use bitflags::bitflags;
use hlslc_interface::{ImportId, PointerId, QueryValue, RayValue, ResourceId, Signature, TypeId, VaryingId};

use super::ids::{ArrayId, MessageId, SharedId, Value};
use crate::op::Op;

/// What fits a part of an instruction's payload.
pub(crate) trait Packed: Copy {
    fn pack(self) -> u32;
    fn unpack(bits: u32) -> Self;
}

/// One scalar of a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VaryingComponent {
    pub signature: Signature,
    pub varying: VaryingId,
    pub component: u8,
}

/// What the source asks of a branch or loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    /// `[branch]` or `[loop]`.
    Keep,
    /// `[flatten]`, or `[unroll]` on a loop that was not unrolled.
    Flatten,
}

/// What the application has bound to an interface pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceField {
    /// The register of the constant buffer that holds the instance.
    Buffer,
    /// Its first row there.
    Row,
    Texture,
    Sampler,
    /// Which of the pointer's classes it has. Only a switch reads this, and that switch is a call.
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    And,
    Or,
    Xor,
    IMin,
    IMax,
    UMin,
    UMax,
    Exchange,
    CompareExchange,
}

bitflags! {
    /// What a barrier orders.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Barrier: u32 {
        /// Waits for every thread of the group.
        const THREADS = 1;
        const SHARED_MEMORY = 2;
        /// Writes to views, as the group sees them.
        const GROUP_VIEWS = 4;
        /// Writes to views, as the whole device sees them.
        const DEVICE_VIEWS = 8;
    }
}

impl VaryingComponent {
    pub(crate) const SIGNATURES: [Signature; 3] = [Signature::Input, Signature::Output, Signature::PatchConstant];

    /// The same component, so many rows on.
    pub fn plus_rows(self, rows: u32) -> Self {
        Self { varying: VaryingId::new(self.varying.index().saturating_add(rows as usize)), ..self }
    }
}

macro_rules! packed {
    ($($($ty:ty),+: |$it:ident| $pack:expr, |$bits:ident| $unpack:expr;)*) => {$($(
        impl Packed for $ty {
            #[inline]
            fn pack(self) -> u32 {
                let $it = self;
                $pack
            }

            fn unpack($bits: u32) -> Self {
                $unpack
            }
        }
    )+)*};
}

packed! {
    u32: |it| it, |bits| bits;
    u8: |it| it.into(), |bits| bits as u8;
    usize: |it| it as u32, |bits| bits as usize;
    bool: |it| it.into(), |bits| bits != 0;
    Value, ResourceId, PointerId, SharedId, ArrayId, MessageId, TypeId, ImportId:
        |it| it.index() as u32, |bits| Self::new(bits as usize);
    Barrier: |it| it.bits(), |bits| Self::from_bits_retain(bits);
    Hint, AtomicOp, InstanceField, Op, RayValue, QueryValue: |it| it as u32, |bits| Self::ALL[bits as usize];
    VaryingComponent: |it| (it.varying.index() as u32) << 4 | (it.signature as u32) << 2 | u32::from(it.component),
        |bits| Self {
            signature: Self::SIGNATURES[(bits >> 2 & 3) as usize],
            varying: VaryingId::new(bits as usize >> 4),
            component: bits as u8 & 3,
        };
}

impl Hint {
    pub(crate) const ALL: [Self; 3] = [Self::None, Self::Keep, Self::Flatten];
}

impl InstanceField {
    pub(crate) const ALL: [Self; 5] = [Self::Buffer, Self::Row, Self::Texture, Self::Sampler, Self::Class];
}

impl AtomicOp {
    pub(crate) const ALL: [Self; 10] = {
        use AtomicOp::{Add, And, CompareExchange, Exchange, IMax, IMin, Or, UMax, UMin, Xor};
        [Add, And, Or, Xor, IMin, IMax, UMin, UMax, Exchange, CompareExchange]
    };
}
