//! The exports that move blobs to and from files.

use std::fs::{self, File};
use std::io::Write;

use crate::arguments::{Out, WidePath};
use crate::blob::{AnyBlob, Blob};
use crate::com::{self, Status};

windows_abi! {
    #[unsafe(export_name = "D3DReadFileToBlob")]
    pub fn read(path: WidePath, contents: Out<*mut Blob>) -> Status {
        contents.make(|| {
            let path = path.get().ok_or(Status::INVALID_ARGUMENT)?;
            fs::read(path).map(Blob::of_bytes).map_err(|error| Status::of_file(&error))
        })
    }

    #[unsafe(export_name = "D3DWriteBlobToFile")]
    pub fn write(blob: AnyBlob, path: WidePath, overwrites: i32) -> Status {
        com::guard(|| {
            let (path, contents) = path.get().zip(blob.contents()).ok_or(Status::INVALID_ARGUMENT)?;
            let file = if overwrites != 0 { File::create(path) } else { File::create_new(path) };
            file.and_then(|mut file| file.write_all(contents)).map_err(|error| Status::of_file(&error))
        })
    }
}
