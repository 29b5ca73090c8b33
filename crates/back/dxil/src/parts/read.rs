//! Reads a container of DXIL.

use hlslc_bitcode::Module;
use hlslc_container::{Container, ReadError, Result, Tag, require};

use super::program;
use super::runtime::Runtime;
use crate::description::{Description, Range};
use crate::metadata::{self, Contents, Entries};

/// A shader or a library of Model 6, from hlslc or from DXC.
pub struct Program {
    pub module: Module,
    /// With the names, layouts and counters of the `STAT` part, if there is one.
    pub description: Description,
    /// A library has none, but members.
    pub entries: Option<Entries>,
    pub library: Contents,
    pub runtime: Runtime,
    /// That of the `HASH` part.
    pub hash: Option<[u8; 16]>,
}

impl Program {
    /// The module of a container that has only reflection has no code.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let container = Container::read(bytes)?;
        let module = program::read(container.dxil().ok_or(ReadError::Missing("DXIL"))?)?;
        let (mut description, entries) = metadata::read(&module)?;
        if let (Some(_), Some(part)) = (container.chunk(Tag::DXIL), container.chunk(Tag::STATISTICS)) {
            let (reflection, _) = metadata::read(&program::read(part)?)?;
            let key = |range: &Range| (range.ty.class, range.ty.kind, range.id);
            let agrees = description.ranges.iter().map(key).eq(reflection.ranges.iter().map(key));
            require(agrees, "its reflection is that of other resources")?;
            for (range, named) in description.ranges.iter_mut().zip(reflection.ranges) {
                (range.name, range.layout, range.ty.size) =
                    (named.name, named.layout, range.ty.size.max(named.ty.size));
            }
            (description.structs, description.counters) = (reflection.structs, reflection.counters);
        }
        let hash = container.chunk(Tag::HASH).and_then(|part| part.last_chunk().copied());
        let library = if entries.is_none() { Contents::read(&module, &description)? } else { Contents::default() };
        let runtime = container.chunk(Tag::RUNTIME_DATA).map(|part| Runtime::read(part, &description)).transpose()?;
        Ok(Self { module, description, entries, library, runtime: runtime.unwrap_or_default(), hash })
    }
}
