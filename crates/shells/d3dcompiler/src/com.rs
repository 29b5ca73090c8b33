//! The few types and constants of COM that the interface uses, and its counted objects.

use std::io;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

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
    const PATH_NOT_FOUND: Self = Self(0x8007_0003);
    const ACCESS_DENIED: Self = Self(0x8007_0005);
    const FILE_EXISTS: Self = Self(0x8007_0050);

    /// `D3DERR_INVALIDCALL`
    pub const INVALID_CALL: Self = Self(0x8876_086c);
    /// `D3DXERR_INVALIDDATA`
    pub const INVALID_DATA: Self = Self(0x8876_0b59);

    /// The `HRESULT` of the nearest Win32 error.
    pub fn of_file(path: &Path, error: &io::Error) -> Self {
        let has_folder = path.parent().is_some_and(|folder| folder.join(".").is_dir());
        match error.kind() {
            io::ErrorKind::NotFound if has_folder => Self::FILE_NOT_FOUND,
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::PATH_NOT_FOUND,
            io::ErrorKind::PermissionDenied | io::ErrorKind::IsADirectory => Self::ACCESS_DENIED,
            io::ErrorKind::AlreadyExists => Self::FILE_EXISTS,
            _ => Self::FAIL,
        }
    }

    pub fn is_failure(self) -> bool {
        self.0.cast_signed() < 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Guid(pub u32, pub u16, pub u16, pub [u8; 8]);

const IID_UNKNOWN: Guid = Guid(0, 0, 0, [0xc0, 0, 0, 0, 0, 0, 0, 0x46]);

/// Runs the body of an export.
pub fn guard(work: impl FnOnce() -> Result<(), Status>) -> Status {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Status::FAIL)).err().unwrap_or(Status::OK)
}

/// A place in a table of methods, whatever the method's signature.
#[repr(transparent)]
pub struct Method(pub *const ());

/// A table of methods, in the order of its interface.
macro_rules! methods {
    ($($method:expr),+ $(,)?) => { &[$($crate::com::Method($method as *const ())),+] };
}
pub(crate) use methods;

/// What a counted [`Object`] holds.
pub trait Class {
    /// They start with [`query_interface`], [`add_reference`] and [`release`].
    const METHODS: &[Method];

    fn implements(&self, interface: &Guid) -> bool;
}

#[repr(C)]
pub struct Object<T> {
    methods: *const Method,
    references: AtomicU32,
    value: T,
}

impl<T: Class> Object<T> {
    /// An object whose one reference belongs to the caller.
    pub fn create(value: T) -> *mut Self {
        Box::into_raw(Box::new(Self { methods: T::METHODS.as_ptr(), references: AtomicU32::new(1), value }))
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

windows_abi! {
    pub fn query_interface<T>(this: *mut Object<T>, interface: Option<&Guid>, result: *mut *mut Object<T>) -> Status {
        // SAFETY: a method is called on a live object, and the result is null or may be written.
        unsafe {
            if result.is_null() {
                return Status::NO_INTERFACE;
            } else if !interface.is_some_and(|id| *id == IID_UNKNOWN || (*this).value.implements(id)) {
                result.write(std::ptr::null_mut());
                return Status::NO_INTERFACE;
            }
            add_reference(&*this);
            result.write(this);
        }
        Status::OK
    }

    pub fn add_reference<T>(this: &Object<T>) -> u32 {
        this.references.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn release<T>(this: *mut Object<T>) -> u32 {
        // SAFETY: a method is called on a live object. With the last reference gone, the box is ours alone.
        unsafe {
            let left = (*this).references.fetch_sub(1, Ordering::AcqRel) - 1;
            if left == 0 {
                drop(Box::from_raw(this));
            }
            left
        }
    }
}
