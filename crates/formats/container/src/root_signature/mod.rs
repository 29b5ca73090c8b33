//! Direct3D 12 root signatures, versions 1.0 and 1.1: the text of the `RootSignature` attribute, the `RTS0` chunk, and
//! the checks that a signature is sound and that it covers a shader.
//!
//! Enumerations and flags are kept as Direct3D's numbers, which `names` lists. The text is one string in
//! the source, so all errors point to the start of that.

mod chunk;
mod model;
mod names;
mod parse;
#[cfg(test)]
mod tests;
mod validate;

pub use model::{RootSignature, Version};
pub use validate::Registers;
