//! The bytecode of shader models 1 to 3, and the chunk that carries it inside a level 9 shader.
//!
//! A [`Shader`] is plain data. [`Shader::read`] and [`Shader::to_bytes`] convert it, its `Display` is the listing, and
//! [`validate`] checks it against a profile. [`assemble`] makes one from text.

mod assembler;
mod constants;
mod instruction;
mod level9;
mod listing;
mod opcode;
mod shader;
#[cfg(test)]
mod tests;
mod token;
mod validate;
mod version;

pub use assembler::assemble;
pub use constants::{Constant, ConstantClass, ConstantKind, ConstantTable, ConstantType, RegisterSet};
pub use instruction::{
    Comparison, Declaration, Definition, Destination, Instruction, Meaning, Operation, Register, RegisterFile,
    Relative, ResultFlags, Source, SourceModifier, TextureKind, Usage,
};
pub use level9::{ConstantMapping, Conversion, Level9, SamplerMapping, WordMapping};
pub(crate) use listing::list;
pub use opcode::{Opcode, OpcodeInfo, Reads};
pub use shader::{Comment, Shader};
pub use validate::{DependentReads, Fault, GRADIENT_IN_DYNAMIC_FLOW, Limit, MODEL_2_SWIZZLES, Slots, validate};
pub use version::Version;
