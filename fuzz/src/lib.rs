//! What the fuzz targets share.

use hlslc::{BindingShift, Error, RegisterType, SpirvOptions};
use hlslc_container::{Chunk, Container, Tag};

/// Where a container keeps the number of its chunks. Their offsets follow, and then the chunks.
const COUNT_AT: usize = 28;
const INTERNAL_ERROR: u16 = 9999;

/// A container with the sizes and the checksum that its chunks need. Nothing that is changed at random has them, and
/// the readers would stop there.
pub fn repaired(bytes: &[u8]) -> Option<Vec<u8>> {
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

/// Any input may be refused, but none with an internal error.
pub fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    let check = |error: &Error| assert!(error.diagnostics.iter().all(|it| it.code != INTERNAL_ERROR), "{error}");
    result.inspect_err(check).ok()
}

/// Without shifts, most shaders would stop at two resources on one binding.
pub fn spirv_options() -> SpirvOptions {
    let mut options = SpirvOptions::default();
    let shifts = [(RegisterType::S, 16), (RegisterType::U, 32), (RegisterType::T, 96)];
    options.shifts = shifts.map(|(registers, amount)| BindingShift::new(registers, amount, None)).into();
    options
}
