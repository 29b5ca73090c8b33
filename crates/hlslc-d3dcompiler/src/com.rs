//! The few types and constants of COM that the interface uses, and the reading of C's arguments.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

/// `HRESULT`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(u32);

impl Status {
    pub const OK: Self = Self(0);
    pub const NO_INTERFACE: Self = Self(0x8000_4002);
    pub const FAIL: Self = Self(0x8000_4005);
    pub const OUT_OF_MEMORY: Self = Self(0x8007_000e);
    pub const INVALID_ARGUMENT: Self = Self(0x8007_0057);

    pub fn is_failure(self) -> bool {
        self.0.cast_signed() < 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Guid(pub u32, pub u16, pub u16, pub [u8; 8]);

pub const IID_UNKNOWN: Guid = Guid(0, 0, 0, [0xc0, 0, 0, 0, 0, 0, 0, 0x46]);

/// # Safety
/// `pointer` is null, or a string that ends in NUL and lives for `'a`.
pub unsafe fn string<'a>(pointer: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// # Safety
/// `pointer` is null, or `size` bytes that live for `'a`.
pub unsafe fn bytes<'a>(pointer: *const c_void, size: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if pointer.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(pointer.cast(), size) } }
}

/// Stores a result, unless the caller passed null for it. What was there before may be uninitialised.
///
/// # Safety
/// `place` is null, or may be written.
pub unsafe fn store<T>(place: *mut T, value: impl FnOnce() -> T) {
    if !place.is_null() {
        // SAFETY: the caller's promise.
        unsafe { place.write(value()) }
    }
}
