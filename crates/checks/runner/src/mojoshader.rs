//! MojoShader's parser, loaded at run time. FNA reads all of its Direct3D 9 bytecode through it.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

use libloading::Library;

use crate::outcome::Result;

/// How the library's errors start.
#[repr(C)]
struct ParseError {
    message: *const c_char,
}

/// How the library's results start.
#[repr(C)]
struct Parsed {
    error_count: c_int,
    errors: *const ParseError,
}

type Opaque = *const c_void;
/// The profile, the name of the function, the bytecode, swizzles, samplers, and an allocator.
type Parse = unsafe extern "C" fn(
    *const c_char,
    *const c_char,
    *const u8,
    c_uint,
    Opaque,
    c_uint,
    Opaque,
    c_uint,
    Opaque,
    Opaque,
    Opaque,
) -> *const Parsed;

pub struct MojoShader {
    parse: Parse,
    free: unsafe extern "C" fn(*const Parsed),
    _library: Library,
}

impl MojoShader {
    pub fn load() -> Result<Self> {
        // SAFETY: the library has no harmful initialiser, and each function has the type that its header declares.
        let load = || unsafe {
            let library = Library::new(libloading::library_filename("mojoshader"))?;
            Ok(Self {
                parse: *library.get(b"MOJOSHADER_parse")?,
                free: *library.get(b"MOJOSHADER_freeParseData")?,
                _library: library,
            })
        };
        load().map_err(|error: libloading::Error| format!("cannot load MojoShader: {error}").into())
    }

    /// Its first complaint when it turns the bytecode into GLSL, if it has one.
    pub fn complaint(&self, bytecode: &[u8]) -> Option<String> {
        let (words, none): (Vec<u32>, _) =
            (bytecode.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect(), ptr::null());
        // SAFETY: the words outlive the call, the library never returns null, and the message is copied before it is freed.
        unsafe {
            let size = size_of_val(&words[..]) as c_uint;
            let parsed = (self.parse)(
                c"glsl120".as_ptr(),
                c"main".as_ptr(),
                words.as_ptr().cast(),
                size,
                none,
                0,
                none,
                0,
                none,
                none,
                none,
            );
            let message = ((*parsed).error_count > 0)
                .then(|| CStr::from_ptr((*(*parsed).errors).message).to_string_lossy().into_owned());
            (self.free)(parsed);
            message
        }
    }
}
