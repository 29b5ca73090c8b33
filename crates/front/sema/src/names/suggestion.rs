//! Guesses what a mistyped name was meant to be.

use hlslc_diagnostics::Diagnostics;

/// A shorter name is one edit from too many others.
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=64;
/// Later errors get no suggestion, so that a file of nothing but mistakes is refused quickly.
const MOST_DIAGNOSTICS: usize = 16;
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// A known name that is one edit away or in one letter case.
#[cold]
pub fn suggestion(wrong: &str, diagnostics: &Diagnostics, is_known: impl Fn(&str) -> bool) -> Option<String> {
    if !LENGTHS.contains(&wrong.len()) || diagnostics.iter().len() >= MOST_DIAGNOSTICS {
        return None;
    }
    let bytes = wrong.as_bytes();
    let spliced =
        |at: usize, removed: usize, added: &[u8]| Some([&bytes[..at], added, bytes.get(at + removed..)?].concat());
    let swapped = (1..bytes.len()).filter_map(|at| spliced(at - 1, 2, &[bytes[at], bytes[at - 1]]));
    let shortened = (0..bytes.len()).filter_map(|at| spliced(at, 1, &[]));
    let places = (0..=bytes.len()).flat_map(|at| [(at, 0), (at, 1)]);
    let retyped = places.flat_map(|(at, removed)| LETTERS.iter().filter_map(move |&it| spliced(at, removed, &[it])));
    let recased = [bytes.to_ascii_lowercase(), bytes.to_ascii_uppercase()];
    let mut names = recased.into_iter().chain(swapped).chain(shortened).chain(retyped).flat_map(String::from_utf8);
    names.find(|name| name != wrong && is_known(name))
}
