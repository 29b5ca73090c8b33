//! What DXC gives beside a container of DXIL, and whether a root signature fits one.

use hlslc_base::Location;
use hlslc_container::root_signature::RootSignature;
use hlslc_container::{Chunk, Container, Tag};
use hlslc_dxil::description::Range;
use hlslc_dxil::parts::Program;

/// An output of its own, which stripping the shader does not touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extract {
    /// `-Fsh`
    Hash,
    /// `-Fre`
    Reflection,
    /// `-Frs`
    RootSignature,
}

impl Extract {
    pub const ALL: [Self; 3] = [Self::Hash, Self::Reflection, Self::RootSignature];

    /// `None` if the shader lacks it, or is no DXIL.
    pub fn take(self, shader: &[u8]) -> Option<Vec<u8>> {
        let container = Container::read_unchecked(shader).ok()?;
        let chunk = |tag| container.chunk(tag).map(|data| Chunk { tag, data });
        chunk(Tag::DXIL)?;
        match self {
            Self::Hash => hlslc_dxil::parts::hash(&container),
            Self::Reflection => {
                let mut bytes = chunk(Tag::STATISTICS)?.to_bytes();
                bytes.extend(chunk(Tag::RUNTIME_DATA).map_or(Vec::new(), Chunk::to_bytes));
                Some(bytes)
            }
            Self::RootSignature => Some(Container { chunks: vec![chunk(Tag::ROOT_SIGNATURE)?] }.to_bytes()),
        }
    }
}

/// That in a container. The error goes on from "the root signature", as that of [`fit`] does.
pub fn root_signature(container: &[u8]) -> Result<RootSignature, String> {
    let chunk = Container::read(container).ok().and_then(|container| container.chunk(Tag::ROOT_SIGNATURE));
    chunk.and_then(RootSignature::from_chunk).ok_or_else(|| "cannot be read".into())
}

pub fn fit(signature: &RootSignature, shader: &[u8]) -> Result<(), String> {
    let shader = Program::read(shader).map_err(|error| format!("has no shader to fit: {error}"))?.description;
    let covered = signature.cover(shader.profile.stage, shader.ranges.iter().map(Range::registers), Location::NONE);
    covered.map_err(|error| error.message.replacen("the root signature ", "", 1))
}
