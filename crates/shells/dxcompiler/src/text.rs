//! Strings of the host's `wchar_t`, and the code pages of blobs.

use std::borrow::Cow;

use crate::com::slice;

#[cfg(windows)]
pub type Wide = u16;
#[cfg(not(windows))]
pub type Wide = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct CodePage(u32);

impl CodePage {
    /// That of the system, unless a byte order mark names another.
    pub const DEFAULT: Self = Self(0);
    pub const UTF_8: Self = Self(65001);
    const UTF_16: Self = Self(1200);
    const UTF_32: Self = Self(12000);
    pub const WIDE: Self = if cfg!(windows) { Self::UTF_16 } else { Self::UTF_32 };

    /// The bytes of the NUL that ends a string, if blobs have an interface for such strings.
    pub fn terminator(self) -> Option<&'static [u8]> {
        match self {
            Self::UTF_8 => Some(&[0]),
            Self::WIDE => Some(&[0; size_of::<Wide>()]),
            _ => None,
        }
    }

    /// Text with no byte order mark and no NUL at its end. It is UTF-8, unless it was in another extension of ASCII.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let (code_page, bytes) = match (self, bytes) {
            (Self::DEFAULT | Self::UTF_32, [0xff, 0xfe, 0, 0, rest @ ..]) => (Self::UTF_32, rest),
            (Self::DEFAULT | Self::UTF_16, [0xff, 0xfe, rest @ ..]) => (Self::UTF_16, rest),
            // The compiler reads big-endian text itself.
            (Self::DEFAULT, [0xfe, 0xff, ..]) => return bytes.into(),
            _ => (self, bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
        };
        let text = match code_page {
            Self::UTF_16 => from_utf_16(bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit))),
            Self::UTF_32 => from_utf_32(bytes.as_chunks().0.iter().map(|&unit| u32::from_le_bytes(unit))),
            _ => return bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)].into(),
        };
        text.trim_end_matches('\0').as_bytes().to_vec().into()
    }
}

fn from_utf_16(units: impl Iterator<Item = u16>) -> String {
    char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn from_utf_32(units: impl Iterator<Item = u32>) -> String {
    units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// With a NUL at its end.
pub fn to_wide(text: &str) -> Vec<Wide> {
    #[cfg(windows)]
    let units = text.encode_utf16();
    #[cfg(not(windows))]
    let units = text.chars().map(u32::from);
    units.chain([0]).collect()
}

/// `LPCWSTR`, which may be null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct WideText(pub *const Wide);

impl WideText {
    pub fn get(self) -> Option<String> {
        if self.0.is_null() {
            return None;
        }
        // SAFETY: the string goes on to a NUL.
        let units = unsafe { slice(self.0, (0..).take_while(|&at| *self.0.add(at) != 0).count()) }.iter().copied();
        #[cfg(windows)]
        return Some(from_utf_16(units));
        #[cfg(not(windows))]
        Some(from_utf_32(units))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_code_page() {
        let saved: [&[u8]; 3] = [b"\xef\xbb\xbf\xc3\xa9\0", b"\xff\xfe\xe9\0\0\0", b"\xff\xfe\0\0\xe9\0\0\0"];
        assert_eq!(saved.map(|bytes| CodePage::DEFAULT.decode(bytes)), ["é".as_bytes(); 3]);
    }

    #[test]
    fn wide_text_comes_back_whole() {
        assert_eq!(WideText(to_wide("a😀").as_ptr()).get().unwrap(), "a😀");
    }
}
