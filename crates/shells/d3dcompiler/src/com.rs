//! The few types and constants of COM that the interface uses, and the reading of C's arguments.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

/// `HRESULT`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(u32);

impl Status {
    pub const OK: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const NOT_IMPLEMENTED: Self = Self(0x8000_4001);
    pub const NO_INTERFACE: Self = Self(0x8000_4002);
    pub const FAIL: Self = Self(0x8000_4005);
    pub const OUT_OF_MEMORY: Self = Self(0x8007_000e);
    pub const INVALID_ARGUMENT: Self = Self(0x8007_0057);
    const FILE_NOT_FOUND: Self = Self(0x8007_0002);
    const ACCESS_DENIED: Self = Self(0x8007_0005);
    const FILE_EXISTS: Self = Self(0x8007_0050);

    /// `D3DERR_INVALIDCALL`
    pub const INVALID_CALL: Self = Self(0x8876_086c);

    /// The `HRESULT` of the nearest Win32 error.
    pub fn of_file(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::FILE_NOT_FOUND,
            io::ErrorKind::PermissionDenied | io::ErrorKind::IsADirectory => Self::ACCESS_DENIED,
            io::ErrorKind::AlreadyExists => Self::FILE_EXISTS,
            _ => Self::FAIL,
        }
    }

    /// The answer to a question.
    pub fn truth(is_true: bool) -> Self {
        if is_true { Self::OK } else { Self::FALSE }
    }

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

/// # Safety
/// `pointer` is null, or UTF-16 that ends in NUL.
pub unsafe fn path(pointer: *const u16) -> Option<PathBuf> {
    // SAFETY: the caller's promise.
    let units = (!pointer.is_null()).then(|| (0..).map(|at| unsafe { pointer.add(at).read() }))?;
    Some(String::from_utf16_lossy(&units.take_while(|&unit| unit != 0).collect::<Vec<_>>()).into())
}

/// Runs the body of an export.
pub fn guard(work: impl FnOnce() -> Result<(), Status>) -> Status {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Status::FAIL)).err().unwrap_or(Status::OK)
}

/// Runs the body of an export that makes one object. The result is null unless it succeeds.
///
/// # Safety
/// `result` is null, or may be written.
pub unsafe fn make<T>(result: *mut *mut T, work: impl FnOnce() -> Result<*mut T, Status>) -> Status {
    if result.is_null() {
        return Status::INVALID_CALL;
    }
    // SAFETY: the caller's promise.
    unsafe {
        result.write(std::ptr::null_mut());
        guard(|| work().map(|made| result.write(made)))
    }
}

/// A place in a table of methods, whatever the method's signature.
#[repr(transparent)]
pub struct Method(pub *const ());

// SAFETY: it points to code.
unsafe impl Sync for Method {}

/// Declares a table of methods, in the order of its interface.
macro_rules! methods {
    ($name:ident: $($method:ident),+ $(,)?) => {
        static $name: &[$crate::com::Method] = &[$($crate::com::Method($method as *const ())),+];
    };
}
pub(crate) use methods;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_failure_with_a_null_result() {
        let mut result = std::ptr::dangling_mut::<u8>();
        // SAFETY: the result may be written.
        assert_eq!(unsafe { make(&mut result, || panic!("broken")) }, Status::FAIL);
        assert!(result.is_null());
    }
}
