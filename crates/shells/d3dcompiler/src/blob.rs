//! `ID3DBlob`: bytes with a reference count, which may come from a file or go to one.

use std::cell::Cell;
use std::ffi::c_void;
use std::fs::{self, File};
use std::io::Write;

use crate::arguments::{self, Out, WidePath};
use crate::com::{Class, Guid, Method, Object, Status, add_reference, guard, methods, query_interface, release};

const IID_BLOB: Guid = Guid(0x8ba5_fb08, 0x5195, 0x40e2, [0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02]);

pub type Blob = Object<Bytes>;

/// Callers may write to them.
pub struct Bytes(Box<[Cell<u8>]>);

impl Class for Bytes {
    const METHODS: &[Method] = methods![query_interface::<Self>, add_reference::<Self>, release::<Self>, pointer, size];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == IID_BLOB
    }
}

impl Blob {
    pub fn of_bytes(bytes: Vec<u8>) -> *mut Self {
        Self::create(Bytes(bytes.into_iter().map(Cell::new).collect()))
    }

    /// With a NUL that its size counts.
    pub fn of_text(text: impl Into<Vec<u8>>) -> *mut Self {
        let mut bytes = text.into();
        bytes.push(0);
        Self::of_bytes(bytes)
    }
}

/// Any `ID3DBlob`, ours or the caller's.
#[repr(transparent)]
pub struct AnyBlob(*const &'static Methods);

#[repr(C)]
struct Methods {
    unknown: [Method; 3],
    pointer: Pointer,
    size: Size,
}

windows_abi! {
    type Pointer = fn(*const &'static Methods) -> *mut c_void;
    type Size = fn(*const &'static Methods) -> usize;
}

impl AnyBlob {
    pub fn contents(&self) -> Option<&[u8]> {
        // SAFETY: a blob starts with its methods, and its bytes live as long as it does.
        unsafe { self.0.as_ref().map(|methods| arguments::bytes((methods.pointer)(self.0), (methods.size)(self.0))) }
    }
}

windows_abi! {
    #[unsafe(export_name = "D3DCreateBlob")]
    pub fn create_blob(size: usize, output: Out<*mut Blob>) -> Status {
        let mut bytes = Vec::new();
        if output.is_null() {
            return Status::INVALID_CALL;
        } else if bytes.try_reserve_exact(size).is_err() {
            output.store(std::ptr::null_mut);
            return Status::OUT_OF_MEMORY;
        }
        bytes.resize(size, 0);
        output.store(|| Blob::of_bytes(bytes));
        Status::OK
    }

    #[unsafe(export_name = "D3DReadFileToBlob")]
    pub fn read(path: WidePath, contents: Out<*mut Blob>) -> Status {
        contents.make(|| {
            let path = path.get().unwrap_or_default();
            fs::read(&path).map(Blob::of_bytes).map_err(|error| Status::of_file(&path, &error))
        })
    }

    #[unsafe(export_name = "D3DWriteBlobToFile")]
    pub fn write(blob: AnyBlob, path: WidePath, overwrites: i32) -> Status {
        guard(|| {
            let (path, contents) = (path.get().unwrap_or_default(), blob.contents().ok_or(Status::INVALID_ARGUMENT)?);
            let file = if overwrites != 0 { File::create(&path) } else { File::create_new(&path) };
            file.and_then(|mut file| file.write_all(contents)).map_err(|error| Status::of_file(&path, &error))
        })
    }

    fn pointer(this: &Blob) -> *const Cell<u8> {
        this.0.as_ptr()
    }

    fn size(this: &Blob) -> usize {
        this.0.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Blob {
        /// Copies a blob's bytes, and releases it.
        pub fn take(blob: *mut Self) -> Option<Vec<u8>> {
            let bytes = AnyBlob(blob.cast()).contents()?.to_vec();
            // SAFETY: the test owns a reference.
            unsafe { release(blob) };
            Some(bytes)
        }
    }

    #[test]
    fn a_blob_lives_until_its_last_reference_goes() {
        let (blob, mut other) = (Blob::of_text("ab"), std::ptr::null_mut());
        // SAFETY: each call holds a reference.
        unsafe {
            assert_eq!(query_interface(blob, Some(&Guid(1, 2, 3, [4; 8])), &mut other), Status::NO_INTERFACE);
            assert_eq!(query_interface(blob, Some(&IID_BLOB), &mut other), Status::OK);
            assert_eq!(release(blob), 1);
        }
        assert_eq!(Blob::take(other).unwrap(), b"ab\0");
    }
}
