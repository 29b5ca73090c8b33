//! The pointers that C passes. Only a caller makes one, and it is null or what Microsoft documents, so reading one is safe.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::path::PathBuf;
use std::ptr;

use crate::com::{Status, guard};

/// A string that ends in NUL.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub const NULL: Self = Self(ptr::null());

    /// # Safety
    /// The string outlives the result.
    pub unsafe fn of(string: &CStr) -> Self {
        Self(string.as_ptr())
    }

    pub fn get(&self) -> Option<Cow<'_, str>> {
        // SAFETY: the string goes on to a NUL.
        if self.0.is_null() { None } else { Some(unsafe { CStr::from_ptr(self.0) }.to_string_lossy()) }
    }

    /// Null is no name.
    pub fn is(self, other: Self) -> bool {
        !self.0.is_null() && self.get() == other.get()
    }
}

/// UTF-16 that ends in NUL.
#[repr(transparent)]
pub struct WidePath(*const u16);

impl WidePath {
    pub fn get(self) -> Option<PathBuf> {
        if self.0.is_null() {
            return None;
        }
        // SAFETY: the string goes on to a NUL.
        let units = (0..).map(|at| unsafe { self.0.add(at).read() }).take_while(|&unit| unit != 0);
        Some(String::from_utf16_lossy(&Vec::from_iter(units)).into())
    }
}

/// # Safety
/// `pointer` is null, or `size` bytes that live for `'a`.
pub unsafe fn bytes<'a>(pointer: *const c_void, size: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if pointer.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(pointer.cast(), size) } }
}

/// Where a result goes. What is there before may be uninitialised.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const NULL: Self = Self(ptr::null_mut());

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Makes the value only if the caller wants it.
    pub fn store(&self, value: impl FnOnce() -> T) {
        if !self.is_null() {
            // SAFETY: it may be written.
            unsafe { self.0.write(value()) }
        }
    }

    /// Copies a description, but for the bytes at its end that an older edition of the struct lacks.
    pub fn describe(self, description: Option<&T>, lacking: usize, failure: Status) -> Status {
        let (Some(description), false) = (description, self.is_null()) else { return failure };
        // SAFETY: the caller's edition has room for so many bytes.
        unsafe { self.0.cast::<u8>().copy_from(ptr::from_ref(description).cast(), size_of::<T>() - lacking) };
        Status::OK
    }
}

impl<T> Out<*mut T> {
    /// Runs the body of an export that makes one object. The result is null unless it succeeds.
    pub fn make(self, work: impl FnOnce() -> Result<*mut T, Status>) -> Status {
        if self.is_null() {
            return Status::INVALID_CALL;
        }
        self.store(ptr::null_mut);
        guard(|| work().map(|made| self.store(|| made)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl<T> From<&mut T> for Out<T> {
        fn from(place: &mut T) -> Self {
            Self(place)
        }
    }

    impl From<&'static CStr> for Text {
        fn from(string: &'static CStr) -> Self {
            Self(string.as_ptr())
        }
    }

    #[test]
    fn a_panic_becomes_a_failure_with_a_null_result() {
        let mut result = ptr::dangling_mut::<u8>();
        assert_eq!(Out::from(&mut result).make(|| panic!("broken")), Status::FAIL);
        assert!(result.is_null());
    }
}
