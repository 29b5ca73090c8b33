//! Lists bytecode of any kind.

use hlslc_container::{Container, ReadError, Tag};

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

pub fn list(bytes: &[u8], style: &Style) -> Result<Listing, ReadError> {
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
