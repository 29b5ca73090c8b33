//! The strings and descriptions that reflection hands to C.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use crate::com::Status;

/// Keeps the strings and default values that descriptions point to.
#[derive(Default)]
pub struct Storage(Vec<Vec<u8>>);

impl Storage {
    pub fn bytes(&mut self, bytes: Vec<u8>) -> *const c_void {
        let pointer = bytes.as_ptr();
        self.0.push(bytes);
        pointer.cast()
    }

    pub fn text(&mut self, text: &str) -> *const c_char {
        self.bytes(CString::new(text).unwrap_or_default().into_bytes_with_nul()).cast()
    }
}

/// # Safety
/// Each is null, or a string that ends in NUL.
pub unsafe fn is_named(name: *const c_char, wanted: *const c_char) -> bool {
    // SAFETY: the caller's promise.
    !name.is_null() && !wanted.is_null() && unsafe { CStr::from_ptr(name) == CStr::from_ptr(wanted) }
}

/// Copies the first `size` bytes of a description, which are all that the caller's edition has room for.
///
/// # Safety
/// `result` is null, or has room for `size` bytes, which are no more than a `T` has.
pub unsafe fn describe<T>(description: Option<&T>, size: usize, result: *mut T, failure: Status) -> Status {
    let Some(description) = description else { return failure };
    if result.is_null() {
        return failure;
    }
    // SAFETY: the caller's promise.
    unsafe { ptr::copy_nonoverlapping(ptr::from_ref(description).cast::<u8>(), result.cast(), size) };
    Status::OK
}
