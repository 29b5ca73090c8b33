//! `ID3DBlob`: bytes with a reference count.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::com::{self, Guid, IID_UNKNOWN, Status};

const IID_BLOB: Guid = Guid(0x8ba5_fb08, 0x5195, 0x40e2, [0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02]);

#[repr(C)]
pub struct Blob {
    methods: &'static Methods,
    references: AtomicU32,
    /// From a `Box`. It is raw because callers may write through it.
    bytes: *mut [u8],
}

impl Blob {
    /// A blob whose one reference belongs to the caller.
    pub fn create(bytes: Vec<u8>) -> *mut Self {
        let bytes = Box::into_raw(bytes.into_boxed_slice());
        Box::into_raw(Box::new(Self { methods: &METHODS, references: AtomicU32::new(1), bytes }))
    }

    /// A blob of text, with a NUL that its size counts.
    pub fn create_text(text: impl Into<Vec<u8>>) -> *mut Self {
        let mut bytes = text.into();
        bytes.push(0);
        Self::create(bytes)
    }

    /// The bytes of any `ID3DBlob`, ours or the caller's.
    ///
    /// # Safety
    /// `blob` is a blob that lives for `'a`.
    pub unsafe fn contents<'a>(blob: *mut Self) -> &'a [u8] {
        // SAFETY: the caller's promise. Every blob starts with its methods.
        unsafe {
            let methods = blob.cast::<&Methods>().read();
            com::bytes((methods.pointer)(blob), (methods.size)(blob))
        }
    }

    /// Copies a blob's bytes, and releases it.
    ///
    /// # Safety
    /// `blob` is null or a live blob.
    #[cfg(test)]
    pub unsafe fn take(blob: *mut Self) -> Option<Vec<u8>> {
        // SAFETY: the caller's promise.
        unsafe {
            let methods = blob.as_ref()?.methods;
            let bytes = Self::contents(blob).to_vec();
            (methods.release)(blob);
            Some(bytes)
        }
    }
}

windows_abi! {
    type QueryInterface = fn(*mut Blob, *const Guid, *mut *mut Blob) -> Status;
    type Count = fn(*mut Blob) -> u32;
    type Pointer = fn(*mut Blob) -> *mut c_void;
    type Size = fn(*mut Blob) -> usize;
}

#[repr(C)]
struct Methods {
    query_interface: QueryInterface,
    add_reference: Count,
    release: Count,
    pointer: Pointer,
    size: Size,
}

static METHODS: Methods = Methods { query_interface, add_reference, release, pointer, size };

windows_abi! {
    #[unsafe(export_name = "D3DCreateBlob")]
    pub unsafe fn create_blob(size: usize, output: *mut *mut Blob) -> Status {
        let mut bytes = Vec::new();
        if output.is_null() {
            return Status::INVALID_ARGUMENT;
        } else if bytes.try_reserve_exact(size).is_err() {
            return Status::OUT_OF_MEMORY;
        }
        bytes.resize(size, 0);
        // SAFETY: the arguments are as documented.
        unsafe { output.write(Blob::create(bytes)) };
        Status::OK
    }

    unsafe fn query_interface(blob: *mut Blob, interface: *const Guid, result: *mut *mut Blob) -> Status {
        // SAFETY: a method is called on a live blob, and its other pointers are null or valid.
        unsafe {
            if result.is_null() || !matches!(interface.as_ref(), Some(&IID_BLOB | &IID_UNKNOWN)) {
                com::store(result, ptr::null_mut);
                return Status::NO_INTERFACE;
            }
            add_reference(blob);
            result.write(blob);
        }
        Status::OK
    }

    unsafe fn add_reference(blob: *mut Blob) -> u32 {
        // SAFETY: a method is called on a live blob.
        unsafe { (*blob).references.fetch_add(1, Ordering::Relaxed) + 1 }
    }

    unsafe fn release(blob: *mut Blob) -> u32 {
        // SAFETY: a method is called on a live blob. With the last reference gone, both boxes are ours alone.
        unsafe {
            let left = (*blob).references.fetch_sub(1, Ordering::AcqRel) - 1;
            if left == 0 {
                drop(Box::from_raw(Box::from_raw(blob).bytes));
            }
            left
        }
    }

    unsafe fn pointer(blob: *mut Blob) -> *mut c_void {
        // SAFETY: a method is called on a live blob.
        unsafe { (*blob).bytes.cast() }
    }

    unsafe fn size(blob: *mut Blob) -> usize {
        // SAFETY: a method is called on a live blob.
        unsafe { (*blob).bytes.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blob_lives_until_its_last_reference_goes() {
        let (blob, mut other) = (Blob::create_text("ab"), ptr::null_mut());
        // SAFETY: each call holds a reference.
        unsafe {
            assert_eq!(query_interface(blob, &Guid(1, 2, 3, [4; 8]), &mut other), Status::NO_INTERFACE);
            assert_eq!(query_interface(blob, &IID_BLOB, &mut other), Status::OK);
            assert_eq!(release(blob), 1);
            assert_eq!(Blob::take(other).unwrap(), b"ab\0");
        }
    }
}
