//! What a compiled shader reads and writes, and what an effect holds. [`reflect`](crate::reflect) gives it.

#[cfg(feature = "dxil")]
mod dxil;
mod effect;
#[cfg(feature = "effects")]
mod fx;
mod kinds;
mod model;
mod shader;
#[cfg(feature = "spirv")]
mod spirv;
mod types;

use hlslc_bytecode::ReadError;

pub use self::effect::{Effect, Group, Literal, Parameter, ParameterBuffer, Pass, Technique};
pub use self::kinds::{BindingKind, Dimension, ScalarType, SystemValue, TypeKind};
pub use self::model::{Binding, Buffer, Descriptor, Reflection, SpecializationConstant, Varying};
pub use self::types::{Member, Type, Variable};

pub(crate) fn read(bytecode: &[u8]) -> Result<Reflection, ReadError> {
    #[cfg(feature = "spirv")]
    if hlslc_spirv::decode::Decoded::has_magic(bytecode) {
        return spirv::read(bytecode);
    }
    #[cfg(feature = "effects")]
    if let Some(effect) = hlslc_fx::Effect::read(bytecode) {
        return fx::read(&effect?);
    }
    #[cfg(feature = "dxil")]
    if hlslc_container::is_dxil(bytecode) {
        return dxil::read(bytecode);
    }
    shader::read(bytecode)
}
