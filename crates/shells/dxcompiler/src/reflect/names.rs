//! The strings that reflection hands to C, and those that C asks for.

use std::ffi::{CStr, CString, c_char};

/// `LPCSTR`, which may be null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub const NULL: Self = Self(std::ptr::null());
    pub const INVALID: Self = Self(c"$Invalid".as_ptr());

    pub fn is(self, other: Self) -> bool {
        // SAFETY: each is the caller's, or belongs to an object that it is calling.
        !self.0.is_null() && !other.0.is_null() && unsafe { CStr::from_ptr(self.0) == CStr::from_ptr(other.0) }
    }
}

/// It must outlive the texts that it gives.
#[derive(Default)]
pub struct Names(Vec<Vec<u8>>);

impl Names {
    pub fn add(&mut self, name: &str) -> Text {
        let bytes = CString::new(name).unwrap_or_default().into_bytes_with_nul();
        let text = Text(bytes.as_ptr().cast());
        self.0.push(bytes);
        text
    }
}
