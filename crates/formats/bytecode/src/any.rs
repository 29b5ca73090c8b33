//! Tells apart, lists and strips bytecode of any kind.

use hlslc_container::parts::{self, Strip};
use hlslc_container::{Container, Result, Tag, present};

use crate::{d3d9, dxbc};

/// What a listing of shader model 4 or 5 shows. Offsets are in bytes, from the program's first token.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// `/Ni`
    pub numbers: bool,
    /// `/No`
    pub offsets: bool,
    /// `/Lx`
    pub hexadecimal_literals: bool,
    /// `/Fx`: each statement is followed by its tokens.
    pub tokens: bool,
    /// No comments and no declarations.
    pub only_code: bool,
    pub first_offset: usize,
    pub most_instructions: Option<usize>,
}

pub struct Listing {
    pub text: String,
    /// Just past the last statement shown.
    pub end_offset: usize,
}

pub fn list(bytes: &[u8], style: &Style) -> Result<Listing> {
    if d3d9::Shader::has_magic(bytes) {
        return Ok(Listing { text: d3d9::Shader::read(bytes)?.to_string(), end_offset: bytes.len() });
    }
    if let [chunk] = Container::read(bytes)?.chunks[..]
        && chunk.tag == Tag::ROOT_SIGNATURE
    {
        return Ok(Listing { text: "//\n// A root signature, without a shader\n//\n".into(), end_offset: 0 });
    }
    dxbc::list(bytes, style)
}

/// Whether it starts with an effect's version, or is a container that holds one.
pub fn is_effect(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, 0xff, 0xfe, ..]) || Container::read(bytes).is_ok_and(|it| it.chunk(Tag(*b"FX10")).is_some())
}

pub fn strip(shader: &[u8], what: Strip) -> Result<Vec<u8>> {
    const DEBUG_COMMENT: u32 = u32::from_le_bytes(*b"DBUG");
    if !d3d9::Shader::has_magic(shader) {
        return parts::strip(shader, what);
    }
    let mut shader = d3d9::Shader::read(shader)?;
    if what.contains(Strip::REFLECTION) {
        shader.constants = None;
    }
    if what.contains(Strip::DEBUG_INFORMATION) {
        shader.comments.retain(|it| it.words.first() != Some(&DEBUG_COMMENT));
    }
    present(shader.to_bytes(), "the constant table is too large")
}
