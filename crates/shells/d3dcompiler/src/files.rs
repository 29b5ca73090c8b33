//! The exports that move blobs to and from files.

use std::fs::{self, File};
use std::io::Write;

use crate::blob::Blob;
use crate::com::{self, Status};

windows_abi! {
    #[unsafe(export_name = "D3DReadFileToBlob")]
    pub unsafe fn read(path: *const u16, contents: *mut *mut Blob) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe {
            com::make(contents, || {
                let path = com::path(path).ok_or(Status::INVALID_ARGUMENT)?;
                fs::read(path).map(Blob::create).map_err(|error| Status::of_file(&error))
            })
        }
    }

    #[unsafe(export_name = "D3DWriteBlobToFile")]
    pub unsafe fn write(blob: *mut Blob, path: *const u16, overwrites: i32) -> Status {
        com::guard(|| {
            // SAFETY: the arguments are as documented.
            let (path, contents) = unsafe {
                (com::path(path).filter(|_| !blob.is_null()).ok_or(Status::INVALID_ARGUMENT)?, Blob::contents(blob))
            };
            let file = if overwrites != 0 { File::create(path) } else { File::create_new(path) };
            file.and_then(|mut file| file.write_all(contents)).map_err(|error| Status::of_file(&error))
        })
    }
}
