//! Direct3D 12 root signatures, versions 1.0 and 1.1: the text of the `RootSignature` attribute, the `RTS0` chunk, and
//! the checks that a signature is sound and that it covers a shader.
//!
//! Enumerations and flags are kept as Direct3D's numbers, which `names` lists. Errors are messages without a place, as
//! the text is one string in the source.

mod chunk;
mod names;
mod parse;
#[cfg(test)]
mod tests;
mod validate;

use hlslc_interface::RegisterClass;

/// The count of an unbounded range, and the offset of one that follows the range before it.
const UNSPECIFIED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1_0 = 1,
    V1_1 = 2,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RootSignature {
    version: Version,
    flags: u32,
    parameters: Vec<Parameter>,
    samplers: Vec<StaticSampler>,
}

#[derive(Clone, Debug, PartialEq)]
struct Parameter {
    visibility: u32,
    kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq)]
enum ParameterKind {
    Table(Vec<Range>),
    Constants {
        register: u32,
        space: u32,
        count: u32,
    },
    /// One buffer, whose range has a count of 1.
    Descriptor(Range),
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Range {
    class: RegisterClass,
    register: u32,
    count: u32,
    space: u32,
    flags: u32,
    /// In descriptors from the start of the table.
    offset: u32,
}

impl Range {
    fn single(class: RegisterClass, register: u32, space: u32) -> Self {
        Self { class, register, count: 1, space, flags: 0, offset: UNSPECIFIED }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct StaticSampler {
    /// The words for `names::SAMPLER_STATES`, in that order.
    states: [u32; names::SAMPLER_STATES.len()],
    register: u32,
    space: u32,
    visibility: u32,
}
