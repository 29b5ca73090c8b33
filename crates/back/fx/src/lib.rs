//! Effects: `fx_2_0` for Direct3D 9, and `fx_4_0` to `fx_5_0` for Direct3D 10 and 11.
//!
//! An [`Effect`] is what all four formats hold. [`build`] makes one from a checked file, and asks its caller for each
//! shader, so the file is parsed and checked once. [`Effect::to_bytes`] and [`Effect::read`] are the formats, and
//! `Display` is the listing.

mod build;
mod fx2;
mod fx4;
mod listing;
mod model;
mod pool;
pub mod preshader;
pub mod states;
mod types;

use hlslc_bytecode::{Listing, ReadError, Style};
use hlslc_target::Model;

pub use self::build::{Checked, Compiler, build};
pub use self::model::{
    Assignment, Buffer, Effect, Group, Index, Parameter, Pass, Position, Shader, Source, Technique, Value,
};
pub use self::pool::readable;
pub use self::types::{Kind, Member, NumberType, Numeric, ObjectType, Shape, Type};

impl Effect {
    pub fn to_bytes(&self) -> Vec<u8> {
        if self.model < Model::V4_0 { fx2::write(self) } else { fx4::write(self) }
    }

    /// `None` if the bytes are no effect.
    pub fn read(bytes: &[u8]) -> Option<Result<Self, ReadError>> {
        fx2::read(bytes).or_else(|| fx4::read(bytes))
    }
}

/// Lists an effect or a shader. The style is for shaders alone.
pub fn list(bytes: &[u8], style: &Style) -> Result<Listing, ReadError> {
    match Effect::read(bytes) {
        Some(effect) => Ok(Listing { text: effect?.to_string(), end_offset: bytes.len() }),
        None => hlslc_bytecode::list(bytes, style),
    }
}
