//! `ID3DInclude`: the caller's include handler, or the standard one.

use std::ffi::{CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use hlslc::{FileIncludes, IncludeHandler, IncludeKind, IncludeRequest, IncludedFile};

use crate::arguments::bytes;
use crate::com::Status;

/// `D3D_COMPILE_STANDARD_FILE_INCLUDE`
const STANDARD_HANDLER: usize = 1;
/// `D3D_INCLUDE_LOCAL`
const LOCAL: u32 = 0;
/// `D3D_INCLUDE_SYSTEM`
const SYSTEM: u32 = 1;

/// An `ID3DInclude` starts with its methods.
type Include = *const Methods;

windows_abi! {
    type Open = fn(*mut Include, u32, *const c_char, *const c_void, *mut *const c_void, *mut u32) -> Status;
    type Close = fn(*mut Include, *const c_void) -> Status;
}

#[repr(C)]
struct Methods {
    open: Open,
    close: Close,
}

/// Null, the standard handler's number, or an `ID3DInclude` that lives through the call.
#[repr(transparent)]
pub struct Handler(*mut Include);

impl Handler {
    pub fn get(self) -> Option<Box<dyn IncludeHandler>> {
        match self.0.addr() {
            0 => None,
            STANDARD_HANDLER => Some(Box::new(Standard::default())),
            _ => Some(Box::new(Foreign { include: self.0, open: Vec::new() })),
        }
    }
}

/// Microsoft's looks beside the source and then in the working folder, whichever file holds the `#include`. Only where
/// that fails does this one look beside the files that led there.
#[derive(Default)]
struct Standard {
    /// The folder of each open file, the source's first.
    includers: Vec<PathBuf>,
    files: FileIncludes,
}

impl IncludeHandler for Standard {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let (working, name) = (PathBuf::new(), request.name.replace('\\', "/"));
        self.includers.truncate(request.depth);
        self.includers.push(Path::new(&request.includer.replace('\\', "/")).parent().unwrap_or(&working).into());
        let mut folders = [&self.includers[0], &working].into_iter().chain(self.includers[1..].iter().rev());
        let path = folders.find_map(|folder| self.files.locate(&folder.join(&name))).ok_or(io::ErrorKind::NotFound)?;
        Ok(IncludedFile::new(path.to_string_lossy(), fs::read(&path)?))
    }
}

struct Foreign {
    include: *mut Include,
    /// The data of each file that is not closed, outermost first. Handlers know a file's parent by this pointer.
    open: Vec<*const c_void>,
}

impl Foreign {
    fn close_down_to(&mut self, depth: usize) {
        for data in self.open.drain(depth..).rev().filter(|data| !data.is_null()) {
            // SAFETY: the handler is live, and gave this pointer, which is closed only here.
            unsafe { ((**self.include).close)(self.include, data) };
        }
    }
}

impl IncludeHandler for Foreign {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        self.close_down_to(request.depth);
        let name = CString::new(request.name)?;
        let kind = if request.kind == IncludeKind::Local { LOCAL } else { SYSTEM };
        let parent = self.open.last().copied().unwrap_or(ptr::null());
        let (mut data, mut size) = (ptr::null(), 0);
        // SAFETY: the handler is live. Its bytes last until they are closed, which needs `self` back.
        unsafe {
            let open = (**self.include).open;
            if open(self.include, kind, name.as_ptr(), parent, &mut data, &mut size).is_failure() {
                return Err(io::ErrorKind::NotFound.into());
            }
            self.open.push(data);
            Ok(IncludedFile::new(request.name, bytes(data, size as usize)))
        }
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        self.close_down_to(0);
    }
}

#[cfg(test)]
mod tests {
    use hlslc::Source;

    use super::*;

    impl Handler {
        pub const NONE: Self = Self(ptr::null_mut());
    }

    static FILES: [(&str, &str); 3] = [("outer", "#include <inner>\n"), ("inner", "1"), ("last", "2")];

    #[repr(C)]
    struct Recorder {
        include: Include,
        calls: Vec<String>,
    }

    fn name_of(data: *const c_void) -> &'static str {
        FILES.iter().find(|(_, text)| text.as_ptr() == data.cast()).map_or("nothing", |(name, _)| name)
    }

    windows_abi! {
        fn open(
            this: *mut Include,
            kind: u32,
            name: *const c_char,
            parent: *const c_void,
            data: *mut *const c_void,
            size: *mut u32,
        ) -> Status {
            // SAFETY: the arguments come from `Foreign::open`, and `this` is a `Recorder`.
            unsafe {
                let name = std::ffi::CStr::from_ptr(name).to_str().unwrap();
                (*this.cast::<Recorder>()).calls.push(format!("open {name} as {kind} in {}", name_of(parent)));
                let text = FILES.iter().find(|file| file.0 == name).unwrap().1;
                (*data, *size) = (text.as_ptr().cast(), text.len() as u32);
            }
            Status::OK
        }

        fn close(this: *mut Include, data: *const c_void) -> Status {
            // SAFETY: `this` is a `Recorder`.
            unsafe { (*this.cast::<Recorder>()).calls.push(format!("close {}", name_of(data))) };
            Status::OK
        }
    }

    #[test]
    fn a_handler_learns_each_parent_and_gets_each_file_back() {
        let methods = Methods { open, close };
        let mut recorder = Recorder { include: &methods, calls: Vec::new() };
        let mut handler = Handler((&raw mut recorder).cast()).get().unwrap();
        hlslc::preprocess(Source::new("main", "#include \"outer\"\n#include \"last\"").includes(&mut *handler))
            .unwrap();
        drop(handler);
        let expected = "open outer as 0 in nothing, open inner as 1 in outer, close inner, close outer, open last as 0 in nothing, \
             close last";
        assert_eq!(recorder.calls.join(", "), expected);
    }
}
