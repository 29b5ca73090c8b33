//! The text of a compilation, and positions in it.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use crate::limits;

/// A position in one of the files of a compilation, or in one expansion of a macro. All share one range of offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location(pub u32);

impl Location {
    /// No place in the source. No file has this offset.
    pub const NONE: Self = Self(0);
}

/// The tokens from one to another, each given by its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: Location,
    pub last: Location,
}

/// The rank of a declaration or a semantic in the order of reading. A [`Location`] can neither tell apart those that
/// one macro writes, nor order those of two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ordinal(pub u32);

impl Ordinal {
    /// Of what the source does not declare. It sorts last.
    pub const NONE: Self = Self(u32::MAX);
}

impl Default for Ordinal {
    fn default() -> Self {
        Self::NONE
    }
}

/// A location as people name it, after `#line`. Lines and columns count from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    /// In bytes.
    pub column: u32,
}

/// The files of a compilation have passed [`limits::SOURCE_BYTES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

/// One inclusion of a file.
#[derive(Debug)]
struct File {
    name: String,
    range: Range<usize>,
    included_at: Location,
    /// The offset of each line, found when first asked for: most compilations never ask.
    line_starts: OnceCell<Vec<u32>>,
    renumberings: Vec<Renumbering>,
}

/// A `#line`.
#[derive(Debug)]
struct Renumbering {
    /// The line break that ends the directive.
    after: Location,
    line: u32,
    name: Option<Arc<str>>,
}

/// One use of a macro. It has an offset for each byte of the body.
#[derive(Debug)]
struct Expansion {
    offsets: Range<u32>,
    spelled_at: Location,
    used_at: Location,
}

/// The offsets of expansions lie above those of any text.
const FIRST_EXPANDED: u32 = limits::SOURCE_BYTES as u32 + 1;

/// All files of a compilation, end to end in one buffer that [`Location`]s index.
#[derive(Debug, Default)]
pub struct SourceMap {
    text: Vec<u8>,
    files: Vec<File>,
    /// `None` unless they are traced.
    expansions: Option<Vec<Expansion>>,
    /// Each use of a macro, with where its name is in its definition.
    macro_uses: Vec<(Location, Location)>,
}

impl SourceMap {
    /// A map in which each token of a macro's body has a location of its own, which leads to its
    /// [`spelling`](Self::spelling) and its [`use_site`](Self::use_site). In the default map it has that of the use.
    pub fn tracing_macros() -> Self {
        Self { expansions: Some(Vec::new()), ..Self::default() }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Adds a file as it was saved, and returns where its text lies. The text has no byte order mark, is not UTF-16,
    /// and has a line feed in each line break.
    pub fn add_file(&mut self, name: String, contents: &[u8], included_at: Location) -> Result<Range<usize>, TooLarge> {
        let converted = from_utf16(contents);
        let mut contents = converted.as_ref().map_or(contents, |text| text.as_bytes());
        contents = contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(contents);
        const CONTROL_Z: u8 = 0x1a;
        while let [rest @ .., 0 | CONTROL_Z] = contents {
            contents = rest;
        }
        let range = self.add_text(contents)?;
        if memchr::memchr(b'\n', contents).is_none() {
            feed_lines(&mut self.text[range.clone()]);
        }
        let (line_starts, renumberings) = (OnceCell::new(), Vec::new());
        self.files.push(File { name, range: range.clone(), included_at, line_starts, renumberings });
        Ok(range)
    }

    pub fn text_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        &mut self.text[range]
    }

    /// Takes back the file that has just been added.
    pub fn remove_last_file(&mut self) {
        if let Some(file) = self.files.pop() {
            self.text.truncate(file.range.start);
        }
    }

    /// Adds text that is in no file, such as the spelling of a pasted token.
    pub fn add_text(&mut self, text: &[u8]) -> Result<Range<usize>, TooLarge> {
        // Offset 0 is `Location::NONE`.
        let start = self.text.len().max(1);
        if text.len() > limits::SOURCE_BYTES.saturating_sub(start) {
            return Err(TooLarge);
        }
        // The gap gives the end of a file a location of its own. The slack spares small additions a copy of it all.
        self.text.reserve(text.len() + 256);
        self.text.resize(start, 0);
        self.text.extend_from_slice(text);
        self.text.push(0);
        Ok(start..start + text.len())
    }

    /// Gives offsets to one use of a macro's body, if macros are traced and offsets are left. Returns how far they lie
    /// above the body's own.
    #[inline]
    pub fn add_expansion(&mut self, body: Range<usize>, used_at: Location) -> Option<u32> {
        let expansions = self.expansions.as_mut()?;
        let start = expansions.last().map_or(FIRST_EXPANDED, |last| last.offsets.end);
        let offsets = start..start.checked_add(body.len() as u32)?;
        expansions.push(Expansion { offsets, spelled_at: Location(body.start as u32), used_at });
        Some(start - body.start as u32)
    }

    #[inline]
    pub fn add_macro_use(&mut self, used_at: Location, defined_at: Location) {
        // They only serve notes, and each diagnostic searches them.
        const MOST: usize = 1 << 18;
        if self.macro_uses.len() < MOST {
            self.macro_uses.push((used_at, defined_at));
        }
    }

    /// The first few macros that are expanded at a place, from the outermost on, each with where it is defined.
    pub fn macros_used_at(&self, location: Location) -> Vec<(String, Location)> {
        const MOST: usize = 8;
        let mut found = Vec::<(String, Location)>::new();
        for &(_, defined_at) in self.macro_uses.iter().filter(|it| it.0 == location) {
            if found.len() < MOST && found.iter().all(|it| it.1 != defined_at) {
                let name = self.text[defined_at.0 as usize..]
                    .iter()
                    .take_while(|&&it| it.is_ascii_alphanumeric() || it == b'_');
                found.push((name.map(|&byte| char::from(byte)).collect(), defined_at));
            }
        }
        found
    }

    /// Where a token is written: for one that a macro gave, in the macro's definition.
    pub fn spelling(&self, location: Location) -> Location {
        match self.expansion(location) {
            Some(expansion) => Location(expansion.spelled_at.0 + (location.0 - expansion.offsets.start)),
            None => location,
        }
    }

    /// Where messages show a token: for one that a macro gave, at the name of the outermost macro.
    pub fn use_site(&self, mut location: Location) -> Location {
        while let Some(expansion) = self.expansion(location) {
            location = expansion.used_at;
        }
        location
    }

    fn expansion(&self, location: Location) -> Option<&Expansion> {
        let all = self.expansions.as_ref()?;
        all[..all.partition_point(|expansion| expansion.offsets.start <= location.0)].last()
    }

    /// Records a `#line` whose directive ends at `after`.
    pub fn renumber(&mut self, after: Location, line: u32, name: Option<String>) {
        if let Some(index) = self.file_index(after) {
            let renumberings = &mut self.files[index].renumberings;
            let name = name.map(Arc::from).or_else(|| renumberings.last()?.name.clone());
            renumberings.push(Renumbering { after, line, name });
        }
    }

    pub fn position(&self, location: Location) -> Option<Position<'_>> {
        let location = self.use_site(location);
        let file = &self.files[self.file_index(location)?];
        let (line, start) = self.line(file, location);
        let mut position = Position { file: &file.name, line, column: location.0 - start + 1 };
        let earlier = file.renumberings.partition_point(|renumbering| renumbering.after < location);
        if let Some(renumbering) = file.renumberings[..earlier].last() {
            let lines_since = line.saturating_sub(self.line(file, renumbering.after).0 + 1);
            position.line = renumbering.line.saturating_add(lines_since);
            position.file = renumbering.name.as_deref().unwrap_or(&file.name);
        }
        Some(position)
    }

    /// The line that holds a location, without its line break.
    pub fn line_text(&self, location: Location) -> Option<&[u8]> {
        let location = self.use_site(location);
        let file = &self.files[self.file_index(location)?];
        let rest = &self.text[self.line(file, location).1 as usize..file.range.end];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }

    /// A key that sorts locations in the order in which the compiler reads them, through `#include`s.
    pub fn reading_order(&self, location: Location) -> Vec<Location> {
        let location = self.use_site(location);
        let includer = |location: &Location| Some(self.files[self.file_index(*location)?].included_at);
        let mut chain: Vec<_> = std::iter::successors(Some(location), includer).collect();
        chain.reverse();
        chain
    }

    fn file_index(&self, location: Location) -> Option<usize> {
        let offset = location.0 as usize;
        let index = self.files.partition_point(|file| file.range.start <= offset).checked_sub(1)?;
        if offset <= self.files[index].range.end { Some(index) } else { None }
    }

    /// The number and the first offset of the line that holds a location, before any `#line`.
    fn line(&self, file: &File, location: Location) -> (u32, u32) {
        let starts = file.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', &self.text[file.range.clone()]).map(|offset| offset + 1);
            std::iter::once(0).chain(later).map(|offset| (file.range.start + offset) as u32).collect()
        });
        let line = starts.partition_point(|&start| start <= location.0);
        (line as u32, starts[line - 1])
    }
}

/// Makes a line feed of each carriage return that has none after it.
pub fn feed_lines(text: &mut [u8]) {
    let mut start = 0;
    while let Some(found) = memchr::memchr(b'\r', &text[start..]) {
        start += found + 1;
        if text.get(start) != Some(&b'\n') {
            text[start - 1] = b'\n';
        }
    }
}

/// The text of a file that starts with UTF-16's byte order mark, or with two ASCII characters in UTF-16.
pub fn from_utf16(contents: &[u8]) -> Option<String> {
    let unit = match contents {
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, ..] => u16::from_be_bytes,
        _ => return None,
    };
    let units = contents.as_chunks().0.iter().map(|&pair| unit(pair));
    Some(char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(sources: &mut SourceMap, name: &str, contents: &[u8], included_at: Location) -> u32 {
        sources.add_file(name.into(), contents, included_at).unwrap().start as u32
    }

    fn shown(sources: &SourceMap, offset: u32) -> String {
        let Position { file, line, column } = sources.position(Location(offset)).unwrap();
        format!("{file}({line},{column})")
    }

    #[test]
    fn files_read_the_same_however_they_were_saved() {
        let saved: [&[u8]; 6] = [
            b"\xef\xbb\xbfa\nb",
            b"a\rb",
            b"a\nb\x1a\0",
            b"\xff\xfea\0\n\0b\0",
            b"\xfe\xff\0a\0\n\0b",
            b"a\0\n\0b\0\0\0",
        ];
        for contents in saved {
            let mut sources = SourceMap::default();
            let range = sources.add_file("f".into(), contents, Location::NONE).unwrap();
            assert_eq!(&sources.text()[range], b"a\nb");
        }
    }

    #[test]
    fn line_directives_renumber_what_follows_them() {
        let mut sources = SourceMap::default();
        let start = add(&mut sources, "a.hlsl", b"one\r\n#\ntwo\n#\n  three", Location::NONE);
        sources.renumber(Location(start + 6), 40, Some("b.hlsl".into()));
        sources.renumber(Location(start + 12), 7, None);
        assert_eq!(shown(&sources, start + 2), "a.hlsl(1,3)");
        assert_eq!(shown(&sources, start + 7), "b.hlsl(40,1)");
        assert_eq!(shown(&sources, start + 15), "b.hlsl(7,3)");
        assert_eq!(sources.line_text(Location(start + 1)), Some(&b"one"[..]));
        assert_eq!(sources.position(Location::NONE), None);
    }

    #[test]
    fn an_included_file_is_read_before_the_rest_of_its_includer() {
        let mut sources = SourceMap::default();
        let outer = add(&mut sources, "outer", b"abc", Location::NONE);
        let inner = add(&mut sources, "inner", b"d", Location(outer + 1));
        let order = |offset| sources.reading_order(Location(offset));
        assert!(order(outer) < order(inner) && order(inner) < order(outer + 2));
    }
}
