//! Tells apart, lists and strips bytecode of any kind.

use hlslc_container::parts::{self, Strip};
use hlslc_container::{Container, Result, Tag, present};

use crate::style::{Listing, Style};
use crate::{d3d9, dxbc};

pub fn list(bytes: &[u8], style: &Style) -> Result<Listing> {
    if d3d9::Shader::has_magic(bytes) {
        return Ok(Listing { text: d3d9::list(bytes, style)?, end_offset: bytes.len() });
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
