//! A library: a container with a whole container for each function, and a `LIBH` chunk that names them.

use hlslc_container::{Container, ContainerWriter, Cursor, ReadError, Result, Tag, require};
use hlslc_interface::Prototype;
use hlslc_target::Stage;

use super::Shader;
use crate::d3d9::Level9;

const VERSION: u32 = 1;
const HEADER_BYTES: u32 = 20;
const RECORD_BYTES: u32 = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    pub creator: String,
    pub flags: u32,
    pub functions: Vec<LibraryFunction>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LibraryFunction {
    /// Its own container.
    pub bytes: Vec<u8>,
    pub shader: Shader,
    /// Its programs for level 9 vertex shaders and pixel shaders.
    pub level9: Vec<Level9>,
}

impl Library {
    pub fn is_library(bytes: &[u8]) -> bool {
        Container::read(bytes).is_ok_and(|container| container.chunk(Tag::LIBRARY).is_some())
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let container = Container::read(bytes)?;
        let mut header = Cursor::new(container.chunk(Tag::LIBRARY).ok_or(ReadError::Missing("library"))?, "a library");
        let [_version, creator, flags, count] = header.array()?;
        let functions = chunks(&container, Tag::FUNCTION, bytes.len())?.into_iter().map(LibraryFunction::read);
        require(functions.len() == count as usize, "the library miscounts its functions")?;
        Ok(Self { creator: header.text(creator)?, flags, functions: functions.collect::<Result<_>>()? })
    }

    pub fn find(&self, name: &str) -> Option<&LibraryFunction> {
        self.functions.iter().find(|function| function.prototype().name() == name)
    }
}

/// All with one tag. Chunks that overlap must not make a small file take long.
fn chunks<'a>(container: &Container<'a>, tag: Tag, size: usize) -> Result<Vec<&'a [u8]>> {
    let all: Vec<_> = container.chunks.iter().filter(|chunk| chunk.tag == tag).map(|chunk| chunk.data).collect();
    require(all.iter().fold(0, |sum, data| data.len().saturating_add(sum)) <= size, "chunks overlap").and(Ok(all))
}

impl LibraryFunction {
    fn read(bytes: &[u8]) -> Result<Self> {
        let shader = Shader::read(bytes)?;
        require(shader.prototype.is_some(), "a function has no parameter list")?;
        let level9 = chunks(&Container::read(bytes)?, Tag::LEVEL_9, bytes.len())?.into_iter().map(Level9::read);
        Ok(Self { bytes: bytes.into(), shader, level9: level9.collect::<Result<_>>()? })
    }

    pub fn prototype(&self) -> &Prototype {
        self.shader.prototype.as_ref().expect("it is checked on reading")
    }

    pub fn level9_for(&self, stage: Stage) -> Option<&Level9> {
        self.level9.iter().find(|program| program.shader.version.stage == stage)
    }
}

/// Each function has its name, its container, and the stages for which that has a Direct3D 9 program.
pub fn assemble_library(creator: &str, functions: &[(&str, Vec<u8>, Vec<Stage>)]) -> Vec<u8> {
    const HAS_VERTEX_PROGRAM: u32 = 1;
    const HAS_PIXEL_PROGRAM: u32 = 2;
    let mut container = ContainerWriter::new(functions.len() + 1, functions.iter().map(|it| it.1.len()).sum());
    functions.iter().for_each(|(_, bytes, _)| container.chunk(Tag::FUNCTION, |out| _ = out.bytes(bytes)));
    container.chunk(Tag::LIBRARY, |out| {
        let count = functions.len() as u32;
        out.reserve(HEADER_BYTES + RECORD_BYTES * count);
        let creator = out.text(creator);
        out.set(0, &[VERSION, creator, 0, count, HEADER_BYTES]);
        for (position, (name, _, stages)) in (0..).zip(functions) {
            let flag = |&stage| if stage == Stage::Vertex { HAS_VERTEX_PROGRAM } else { HAS_PIXEL_PROGRAM };
            let record = [stages.iter().map(flag).sum(), out.text(name)];
            out.set(HEADER_BYTES + RECORD_BYTES * position, &record);
        }
    });
    container.finish()
}
