//! The strings and default values that reflection hands to C.

use std::ffi::{CString, c_void};

use crate::arguments::Text;

#[derive(Default)]
pub struct Storage(Vec<Vec<u8>>);

impl Storage {
    pub fn bytes(&mut self, bytes: Vec<u8>) -> *const c_void {
        let pointer = bytes.as_ptr();
        self.0.push(bytes);
        pointer.cast()
    }

    pub fn text(&mut self, text: &str) -> Text {
        let string = CString::new(text).unwrap_or_default();
        // SAFETY: the bytes stay where they are for as long as the descriptions live.
        let text = unsafe { Text::of(&string) };
        self.0.push(string.into_bytes_with_nul());
        text
    }
}
