//! Names the characters that get into a source from a word processor, a web page or another keyboard.

use std::ops::RangeInclusive;

use hlslc_base::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::notes;

const NAMES: &[(RangeInclusive<char>, &str)] = &[
    ('\0'..='\x1f', "a control character"),
    ('\u{a0}'..='\u{a0}', "a no-break space"),
    ('\u{ad}'..='\u{ad}', "a soft hyphen"),
    ('\u{d7}'..='\u{d7}', "a multiplication sign, not '*'"),
    ('\u{37e}'..='\u{37e}', "a Greek question mark, not ';'"),
    ('\u{2000}'..='\u{200a}', "a typographic space"),
    ('\u{200b}'..='\u{200f}', "a space or mark of zero width"),
    ('\u{2010}'..='\u{2015}', "a dash, not '-'"),
    ('\u{2018}'..='\u{201f}', "a curly quotation mark"),
    ('\u{2212}'..='\u{2212}', "a minus sign, not '-'"),
    ('\u{3000}'..='\u{3000}', "an ideographic space"),
    ('\u{feff}'..='\u{feff}', "a byte order mark"),
    ('\u{ff01}'..='\u{ff5e}', "the full-width form of an ASCII character"),
    ('\u{80}'..=char::MAX, "which is not ASCII"),
];

/// Adds a note on the character that a text starts with, unless it is one that anybody can read.
pub fn explain(error: &mut Diagnostic, text: &[u8]) {
    let start = &text[..text.len().min(size_of::<char>())];
    if let Some(character) = start.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next())
        && let Some((_, name)) = NAMES.iter().find(|(range, _)| range.contains(&character))
    {
        error.add(notes::stray_character(Location::NONE, format_args!("{:04X}", u32::from(character)), name));
    }
}
