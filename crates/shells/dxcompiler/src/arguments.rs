//! The words of a command line, from the pieces that the older methods take, and `IDxcCompilerArgs`.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

use crate::com::{Class, Face, Guid, Method, Status, methods, slice};
use crate::text::{Wide, WideText, to_wide};

/// `DxcDefine`: a name, and a text or null.
pub type Define = [WideText; 2];

/// # Safety
/// There are so many words.
pub unsafe fn words(start: *const WideText, count: u32) -> Vec<String> {
    // SAFETY: the caller's promise.
    unsafe { slice(start, count as usize) }.iter().filter_map(|word| word.get()).collect()
}

/// # Safety
/// There are so many macros.
pub unsafe fn defines(start: *const Define, count: u32) -> Vec<String> {
    let words = |[name, text]: &Define| {
        let name = name.get().unwrap_or_default();
        ["-D".into(), text.get().map_or_else(|| name.clone(), |text| format!("{name}={text}"))]
    };
    // SAFETY: the caller's promise.
    unsafe { slice(start, count as usize) }.iter().flat_map(words).collect()
}

/// An entry point or a profile that is given takes the place of any among the words.
pub fn join([name, entry_point, profile]: [WideText; 3], words: Vec<String>, defines: Vec<String>) -> Vec<String> {
    let (mut all, mut replaced) = (Vec::from_iter(name.get()), Vec::new());
    for (letter, value) in [("E", entry_point), ("T", profile)] {
        if let Some(value) = value.get().filter(|value| !value.is_empty()) {
            all.extend([format!("-{letter}"), value]);
            replaced.push(letter);
        }
    }
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        // A word with more slashes is a Unix path.
        let body = word.strip_prefix(['-', '/']).filter(|body| !body.contains('/'));
        match replaced.iter().find_map(|letter| body?.strip_prefix(letter)).map(str::trim_start) {
            // A folder such as `/Engine` is no flag.
            _ if body == Some("I") => all.extend([word].into_iter().chain(words.next())),
            Some("") => _ = words.next(),
            Some(_) => {}
            None => all.push(word),
        }
    }
    all.extend(defines);
    all
}

#[derive(Default)]
pub struct Arguments {
    words: RefCell<Vec<Vec<Wide>>>,
    pointers: RefCell<Vec<WideText>>,
}

impl Class for Arguments {
    const FACES: &[(&[Method], &[Guid])] =
        &[(methods![list, count, add, add_utf_8, add_defines], &[Guid::new(0x73effe2a_70dc_45f8_9690_eff64c02429d)])];
}

impl Arguments {
    pub fn extend(&self, words: Vec<String>) -> Status {
        for word in words.iter().map(|word| to_wide(word)) {
            self.pointers.borrow_mut().push(WideText(word.as_ptr()));
            self.words.borrow_mut().push(word);
        }
        Status::OK
    }
}

unsafe extern "system" fn list(this: &Face<Arguments>) -> *const WideText {
    this.pointers.borrow().as_ptr()
}

unsafe extern "system" fn count(this: &Face<Arguments>) -> u32 {
    this.pointers.borrow().len() as u32
}

unsafe extern "system" fn add(this: &Face<Arguments>, start: *const WideText, count: u32) -> Status {
    // SAFETY: the arguments are the caller's.
    this.extend(unsafe { words(start, count) })
}

unsafe extern "system" fn add_utf_8(this: &Face<Arguments>, start: *const *const c_char, count: u32) -> Status {
    // SAFETY: there are so many strings, each with a NUL.
    let words = unsafe { slice(start, count as usize).iter().filter(|it| !it.is_null()).map(|&it| CStr::from_ptr(it)) };
    this.extend(words.map(|word| word.to_string_lossy().into()).collect())
}

unsafe extern "system" fn add_defines(this: &Face<Arguments>, start: *const Define, count: u32) -> Status {
    // SAFETY: the arguments are the caller's.
    this.extend(unsafe { defines(start, count) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_point_replaces_only_the_flag_for_one() {
        let (entry_point, null) = (to_wide("go"), WideText(std::ptr::null()));
        let words = ["-E ", "a", "-I", "/Engine", "/Eb", "-Tps_6_0"].map(String::from).to_vec();
        let all = join([null, WideText(entry_point.as_ptr()), null], words, Vec::new());
        assert_eq!(all, ["-E", "go", "-I", "/Engine", "-Tps_6_0"]);
    }
}
