//! Takes the parts of a compiled shader out, puts them in, and strips them.

use bitflags::bitflags;
use hlslc_interface::numbered;

use crate::bytes::ReadError;
use crate::container::{Chunk, Container, Tag};

numbered! {
    /// A `D3D_BLOB_PART`. The name has the tags that each of its chunks may have.
    pub enum Part: "part" {
        Inputs = 0 "ISGN|ISG1",
        Outputs = 1 "OSGN|OSG5|OSG1",
        InputsAndOutputs = 2 "ISGN|ISG1 OSGN|OSG5|OSG1",
        PatchConstants = 3 "PCSG|PSG1",
        AllSignatures = 4 "ISGN|ISG1 OSGN|OSG5|OSG1 PCSG|PSG1",
        DebugInformation = 5 "SDBG",
        Level9Shader = 6 "Aon9",
        XnaPrepassShader = 7 "XNAP",
        XnaShader = 8 "XNAS",
        Pdb = 9 "SPDB",
        PrivateData = 10 "PRIV",
        RootSignature = 11 "RTS0",
        DebugName = 12 "ILDN",
    }
}

impl Part {
    fn holds(self, chunk: &Chunk<'_>) -> bool {
        self.name().split([' ', '|']).any(|tag| tag.as_bytes() == chunk.tag.0)
    }

    /// Whether it stands in a container of its own outside the shader, and not as bare bytes.
    fn is_wrapped(self) -> bool {
        self <= Self::AllSignatures || self == Self::RootSignature
    }
}

pub fn get(shader: &[u8], part: Part) -> Result<Vec<u8>, ReadError> {
    let mut container = Container::read(shader)?;
    container.chunks.retain(|chunk| part.holds(chunk));
    if container.chunks.len() != part.name().split(' ').count() {
        return Err(ReadError::Missing("such part"));
    }
    Ok(if part.is_wrapped() { container.to_bytes() } else { container.chunks[0].data.into() })
}

/// The shader with a part added or replaced. `contents` has the form that [`get`] gives.
pub fn set(shader: &[u8], part: Part, contents: &[u8]) -> Result<Vec<u8>, ReadError> {
    let mut container = Container::read(shader)?;
    let chunk = match part {
        Part::PrivateData => Chunk { tag: Tag::PRIVATE, data: contents },
        Part::DebugName => Chunk { tag: Tag::DEBUG_NAME, data: contents },
        Part::RootSignature => {
            let data = Container::read(contents)?.chunk(Tag::ROOT_SIGNATURE);
            Chunk { tag: Tag::ROOT_SIGNATURE, data: data.ok_or(ReadError::Missing("root signature"))? }
        }
        _ => return Err(ReadError::Invalid("this part cannot be replaced")),
    };
    container.chunks.retain(|chunk| !part.holds(chunk));
    container.chunks.push(chunk);
    Ok(container.to_bytes())
}

bitflags! {
    /// The `D3DCOMPILER_STRIP_*` flags.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Strip: u32 {
        const REFLECTION = 1;
        const DEBUG_INFORMATION = 2;
        const PRIVATE_DATA = 8;
        const ROOT_SIGNATURE = 0x10;
    }
}

const STRIPPED: [(Strip, &[&[u8; 4]]); 4] = [
    (Strip::REFLECTION, &[b"RDEF", b"STAT"]),
    (Strip::DEBUG_INFORMATION, &[b"SDBG", b"SPDB", b"ILDB"]),
    (Strip::PRIVATE_DATA, &[b"PRIV"]),
    (Strip::ROOT_SIGNATURE, &[b"RTS0"]),
];

pub fn strip(shader: &[u8], what: Strip) -> Result<Vec<u8>, ReadError> {
    let mut container = Container::read(shader)?;
    for (_, tags) in STRIPPED.iter().filter(|(flag, _)| what.contains(*flag)) {
        container.chunks.retain(|chunk| !tags.contains(&&chunk.tag.0));
    }
    Ok(container.to_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn container(tags: &[&[u8; 4]]) -> Vec<u8> {
        Container { chunks: tags.iter().map(|&tag| Chunk { tag: Tag(*tag), data: tag }).collect() }.to_bytes()
    }

    #[test]
    fn signatures_come_in_a_container_and_only_if_all_are_there() {
        let shader = container(&[b"RDEF", b"ISGN", b"OSG5", b"SHEX"]);
        assert_eq!(get(&shader, Part::InputsAndOutputs), Ok(container(&[b"ISGN", b"OSG5"])));
        assert!(get(&shader, Part::AllSignatures).is_err());
    }

    #[test]
    fn a_part_is_replaced_and_goes_last() {
        let shader = set(&container(&[b"SHEX", b"PRIV"]), Part::PrivateData, b"odd").unwrap();
        let shader = set(&shader, Part::RootSignature, &container(&[b"RTS0"])).unwrap();
        assert_eq!(get(&shader, Part::PrivateData).unwrap(), b"odd");
        assert!(shader.ends_with(b"RTS0"));
        assert_eq!(strip(&shader, Strip::PRIVATE_DATA), Ok(container(&[b"SHEX", b"RTS0"])));
    }
}
