//! Strips a shader of any model.

use hlslc_container::parts::{self, Strip};
use hlslc_container::{Result, present};

use crate::d3d9;

const DEBUG_COMMENT: u32 = u32::from_le_bytes(*b"DBUG");

pub fn strip(shader: &[u8], what: Strip) -> Result<Vec<u8>> {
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
