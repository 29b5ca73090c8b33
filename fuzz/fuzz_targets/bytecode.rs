//! The readers of bytecode. A container gets a new checksum, so that its chunks are read whatever happened to them.

#![no_main]

use hlslc_bytecode::dxbc::{Chunk, Container, Shader, Tag};

/// Where the number of chunks is. Their offsets follow, and then the chunks.
const COUNT_AT: usize = 28;

fn signed_again(bytes: &[u8]) -> Option<Vec<u8>> {
    let count = usize::from(*bytes.get(COUNT_AT)?);
    let mut rest = bytes.get(COUNT_AT + (1 + count) * size_of::<u32>()..).filter(|_| Container::has_magic(bytes))?;
    let chunks = std::iter::from_fn(|| {
        let (tag, after_tag) = rest.split_first_chunk()?;
        let (size, after_size) = after_tag.split_first_chunk()?;
        let data;
        (data, rest) = after_size.split_at(after_size.len().min(u32::from_le_bytes(*size) as usize));
        Some(Chunk { tag: Tag(*tag), data })
    });
    Some(Container { chunks: chunks.collect() }.to_bytes())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for bytes in [bytes].into_iter().chain(signed_again(bytes).as_deref()) {
        _ = hlslc::disassemble(bytes);
        _ = hlslc::reflect(bytes);
        _ = Shader::read(bytes).map(|shader| shader.interface());
    }
});
