//! The `DXIL` and `STAT` parts: a module behind a header.

use hlslc_bitcode::Module;
use hlslc_container::{Block, Cursor, Result, Tag, require};
use hlslc_target::Profile;

use crate::description::stage_number;

/// The words that give the model and the size of the part.
const OUTER_BYTES: u32 = 8;
/// Those that follow, from which the offset of the bitcode counts.
const INNER_BYTES: u32 = 16;

pub fn write(out: &mut Block<'_>, profile: Profile, bitcode: &[u8]) {
    let (major, minor, size) = (u32::from(profile.model.major), u32::from(profile.model.minor), bitcode.len() as u32);
    out.words(&[stage_number(profile.stage) << 16 | major << 4 | minor, (OUTER_BYTES + INNER_BYTES + size) / 4]);
    out.words(&[u32::from_le_bytes(Tag::DXIL.0), 1 << 8 | minor, INNER_BYTES, size]);
    out.bytes(bitcode);
}

pub fn has_magic(part: &[u8]) -> bool {
    part.get(OUTER_BYTES as usize..).is_some_and(|rest| rest.starts_with(&Tag::DXIL.0))
}

pub fn read(part: &[u8]) -> Result<Module> {
    require(has_magic(part), "a part is not DXIL")?;
    let mut header = Cursor::new(part, "the DXIL").at(OUTER_BYTES)?;
    let [_magic, _version, offset, size] = header.array()?;
    hlslc_bitcode::read(header.at(offset.saturating_add(OUTER_BYTES))?.bytes(size)?)
}
