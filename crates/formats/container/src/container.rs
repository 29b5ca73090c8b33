//! The `DXBC` container: a checksum and a list of tagged chunks.

use smallvec::SmallVec;

use crate::bytes::{Block, Cursor, ReadError};
use crate::checksum::checksum;

const MAGIC: &[u8; 4] = b"DXBC";
const VERSION: u32 = 1;
const CHECKSUM_AT: u32 = 4;
/// The version, the size and the number of chunks lie here, and the checksum covers all from here on.
const SUMMED_AT: u32 = 20;
const OFFSETS_AT: u32 = 32;

/// The four letters that say what a chunk holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub [u8; 4]);

impl Tag {
    pub const RESOURCES: Self = Self(*b"RDEF");
    pub const CODE: Self = Self(*b"SHDR");
    pub const EXTENDED_CODE: Self = Self(*b"SHEX");
    pub const FEATURES: Self = Self(*b"SFI0");
    pub const STATISTICS: Self = Self(*b"STAT");
    pub const CLASSES: Self = Self(*b"IFCE");
    pub const ROOT_SIGNATURE: Self = Self(*b"RTS0");
    pub const LEVEL_9: Self = Self(*b"Aon9");
    pub const LIBRARY: Self = Self(*b"LIBH");
    pub const FUNCTION: Self = Self(*b"LIBF");
    pub const PROTOTYPE: Self = Self(*b"LFS0");
    pub const DXIL: Self = Self(*b"DXIL");
    pub const PIPELINE_STATE: Self = Self(*b"PSV0");
    pub const RUNTIME_DATA: Self = Self(*b"RDAT");
    pub const HASH: Self = Self(*b"HASH");
    pub const PRIVATE: Self = Self(*b"PRIV");
    pub const DEBUG_NAME: Self = Self(*b"ILDN");
    pub const DEBUG_MODULE: Self = Self(*b"ILDB");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk<'a> {
    pub tag: Tag,
    pub data: &'a [u8],
}

impl<'a> Chunk<'a> {
    fn read(mut cursor: Cursor<'a>) -> Result<Self, ReadError> {
        let [tag, size] = cursor.array()?;
        Ok(Self { tag: Tag(tag.to_le_bytes()), data: cursor.bytes(size)? })
    }

    /// With its tag and its size.
    pub fn to_bytes(self) -> Vec<u8> {
        [&self.tag.0, &(self.data.len() as u32).to_le_bytes(), self.data].concat()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container<'a> {
    pub chunks: Vec<Chunk<'a>>,
}

impl<'a> Container<'a> {
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// The bytes that a container says that it has.
    pub fn stated_size(bytes: &[u8]) -> Option<usize> {
        let [_version, size] = Cursor::new(bytes, "the container").at(SUMMED_AT).ok()?.array().ok()?;
        if Self::has_magic(bytes) { Some(size as usize) } else { None }
    }

    /// Fails unless the checksum is right. DXIL that no validator has seen has zeros for one.
    pub fn read(bytes: &'a [u8]) -> Result<Self, ReadError> {
        if let Some(container) = Self::of_reflection(bytes) {
            return Ok(container);
        }
        let mut header = Self::header(bytes)?.at(CHECKSUM_AT)?;
        let sum = header.array()?;
        let [_version, size, _count] = header.array()?;
        let is_right = checksum(header.at(SUMMED_AT)?.bytes(size.saturating_sub(SUMMED_AT))?) == sum;
        let container = Self::read_unchecked(bytes);
        let is_unsigned = sum == [0; 4] && container.as_ref().is_ok_and(|it| it.dxil().is_some());
        if is_right || is_unsigned { container } else { Err(ReadError::Invalid("the checksum is wrong")) }
    }

    /// DXC gives the reflection of DXIL as one chunk, or for a library two, with no container around them.
    fn of_reflection(bytes: &'a [u8]) -> Option<Self> {
        if !bytes.starts_with(&Tag::STATISTICS.0) {
            return None;
        }
        let cursor = Cursor::new(bytes, "the reflection");
        let first = Chunk::read(cursor.at(0).ok()?).ok()?;
        let second = cursor.at(8 + first.data.len() as u32).and_then(Chunk::read).ok();
        let container = Self { chunks: [first].into_iter().chain(second).collect() };
        container.dxil().map(|_| container)
    }

    fn header(bytes: &'a [u8]) -> Result<Cursor<'a>, ReadError> {
        if Self::has_magic(bytes) { Ok(Cursor::new(bytes, "the container")) } else { Err(ReadError::NotBytecode) }
    }

    pub fn read_unchecked(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let mut header = Self::header(bytes)?.at(SUMMED_AT)?;
        let [_version, _size, count] = header.array()?;
        let chunks = (0..count).map(|_| {
            let offset = header.word()?;
            Chunk::read(header.at(offset)?)
        });
        Ok(Self { chunks: chunks.collect::<Result<_, _>>()? })
    }

    pub fn chunk(&self, tag: Tag) -> Option<&'a [u8]> {
        self.chunks.iter().find(|chunk| chunk.tag == tag).map(|chunk| chunk.data)
    }

    /// The `DXIL` part, or without one a `STAT` part that holds a module too.
    pub fn dxil(&self) -> Option<&'a [u8]> {
        let is_module = |part: &&[u8]| part.get(8..12) == Some(&Tag::DXIL.0);
        self.chunk(Tag::DXIL).or(self.chunk(Tag::STATISTICS).filter(is_module))
    }

    pub fn code(&self) -> Result<&'a [u8], ReadError> {
        let missing = || if self.chunk(Tag::LIBRARY).is_some() { "shader, as it is a library" } else { "shader code" };
        self.chunk(Tag::EXTENDED_CODE).or(self.chunk(Tag::CODE)).ok_or_else(|| ReadError::Missing(missing()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let size = self.chunks.iter().map(|chunk| chunk.data.len()).sum();
        let mut writer = ContainerWriter::new(self.chunks.len(), size);
        for chunk in &self.chunks {
            writer.chunk(chunk.tag, |block| _ = block.bytes(chunk.data));
        }
        writer.finish()
    }
}

/// Whether the bytes are a container of DXIL, or of its reflection alone, whatever its checksum.
pub fn is_dxil(bytes: &[u8]) -> bool {
    Container::read_unchecked(bytes).is_ok_and(|container| container.dxil().is_some())
        || Container::of_reflection(bytes).is_some()
}

/// Writes chunks straight into their container.
pub struct ContainerWriter {
    bytes: Vec<u8>,
    /// The offset of each chunk.
    offsets: SmallVec<[u32; 8]>,
}

impl ContainerWriter {
    /// Exactly `chunks` chunks must follow. `size` is a guess at their data.
    pub fn new(chunks: usize, size: usize) -> Self {
        let header = OFFSETS_AT as usize + 4 * chunks;
        let mut bytes = Vec::with_capacity(header + 8 * chunks + size);
        bytes.extend(MAGIC);
        bytes.resize(header, 0);
        Self { bytes, offsets: SmallVec::new() }
    }

    pub fn chunk(&mut self, tag: Tag, write: impl FnOnce(&mut Block<'_>)) {
        let start = self.bytes.len();
        self.offsets.push(start as u32);
        self.bytes.extend(tag.0);
        self.bytes.extend([0; 4]);
        let mut block = Block::new(&mut self.bytes);
        write(&mut block);
        let size = block.offset();
        Block::whole(&mut self.bytes).set(start as u32 + 4, &[size]);
    }

    pub fn finish(mut self) -> Vec<u8> {
        let size = self.bytes.len() as u32;
        let mut header = Block::whole(&mut self.bytes);
        header.set(SUMMED_AT, &[VERSION, size, self.offsets.len() as u32]);
        header.set(OFFSETS_AT, &self.offsets);
        let sum = checksum(&self.bytes[SUMMED_AT as usize..]);
        Block::whole(&mut self.bytes).set(CHECKSUM_AT, &sum);
        self.bytes
    }
}
