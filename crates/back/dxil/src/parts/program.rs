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

pub fn read(part: &[u8]) -> Result<Module> {
    hlslc_bitcode::read(bitcode(part)?)
}

pub fn bitcode(part: &[u8]) -> Result<&[u8]> {
    let mut header = Cursor::new(part, "the DXIL").at(OUTER_BYTES)?;
    let [magic, _version, offset, size] = header.array()?;
    require(magic.to_le_bytes() == Tag::DXIL.0, "a part is not DXIL")?;
    header.at(offset.saturating_add(OUTER_BYTES))?.bytes(size)
}
