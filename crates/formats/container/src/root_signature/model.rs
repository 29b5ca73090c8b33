//! What a root signature holds.

use hlslc_interface::RegisterClass;

use super::names;

/// The count of an unbounded range, and the offset of one that follows the range before it.
pub(super) const UNSPECIFIED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1_0 = 1,
    V1_1 = 2,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RootSignature {
    pub(super) version: Version,
    pub(super) flags: u32,
    pub(super) parameters: Vec<Parameter>,
    pub(super) samplers: Vec<StaticSampler>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parameter {
    pub visibility: u32,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ParameterKind {
    /// Descriptors in a heap.
    Table(Vec<Range>),
    /// `count` words of a constant buffer.
    Constants { register: u32, space: u32, count: u32 },
    /// One buffer, whose range has a count of 1.
    Descriptor(Range),
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub class: RegisterClass,
    pub register: u32,
    pub count: u32,
    pub space: u32,
    pub flags: u32,
    /// In descriptors from the start of the table.
    pub offset: u32,
}

impl Range {
    pub fn single(class: RegisterClass, register: u32, space: u32) -> Self {
        Self { class, register, count: 1, space, flags: 0, offset: UNSPECIFIED }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct StaticSampler {
    /// The words for `names::SAMPLER_STATES`, in that order.
    pub states: [u32; names::SAMPLER_STATES.len()],
    pub register: u32,
    pub space: u32,
    pub visibility: u32,
}
