//! What a compiled shader reads and writes, and what an effect holds. [`reflect`](crate::reflect) gives it.

mod effect;
mod shader;

use hlslc_base::profile;
use hlslc_bytecode::ReadError;

pub use self::effect::{Effect, Group, Literal, Parameter, ParameterBuffer, Pass, Technique};
use crate::Profile;

/// The interface of a shader or an effect. Stripped bytecode has no bindings or buffers, and Direct3D 9's has only
/// bindings.
#[derive(Clone, Debug, PartialEq)]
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
    /// For an effect, which leaves the lists above empty.
    pub effect: Option<Effect>,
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

/// The type of a [`Variable`], a [`Parameter`] or a [`Member`].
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

pub(crate) fn read(bytecode: &[u8]) -> Result<Reflection, ReadError> {
    let Some(effect) = hlslc_fx::Effect::read(bytecode).transpose()? else { return shader::read(bytecode) };
    let profile = profile::Profile::parse(&format!("fx_{}_{}", effect.model.major, effect.model.minor));
    let profile = profile.ok_or(ReadError::Invalid("the effect's version is unknown"))?;
    Ok(Reflection { effect: Some(effect::describe(&effect)), ..Reflection::empty(profile) })
}

impl Reflection {
    fn empty(profile: profile::Profile) -> Self {
        Self {
            profile: Profile(profile),
            bindings: Vec::new(),
            buffers: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            patch_constants: Vec::new(),
            threads: None,
            effect: None,
        }
    }
}
