//! What a compiled shader reads and writes, and what an effect holds. [`reflect`](crate::reflect) gives it.

mod effect;
mod kinds;
mod model;
mod shader;
mod spirv;
mod types;

use hlslc_bytecode::ReadError;
use hlslc_spirv::decode::Decoded;

pub use self::effect::{Effect, Group, Literal, Parameter, ParameterBuffer, Pass, Technique};
pub use self::kinds::{BindingKind, Dimension, ScalarType, SystemValue, TypeKind};
pub use self::model::{Binding, Buffer, Descriptor, Reflection, SpecializationConstant, Varying};
pub use self::types::{Member, Type, Variable};

pub(crate) fn read(bytecode: &[u8]) -> Result<Reflection, ReadError> {
    if Decoded::has_magic(bytecode) {
        return spirv::read(bytecode);
    }
    let Some(effect) = hlslc_fx::Effect::read(bytecode).transpose()? else { return shader::read(bytecode) };
    let profile = hlslc_target::Profile::parse(&format!("fx_{}_{}", effect.model.major, effect.model.minor));
    let profile = profile.ok_or(ReadError::Invalid("the effect's version is unknown"))?;
    Ok(Reflection { effect: Some(effect::describe(&effect)), ..Reflection::empty(profile) })
}
