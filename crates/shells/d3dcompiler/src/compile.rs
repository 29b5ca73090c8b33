//! The exports that compile, assemble and preprocess.

use std::ffi::{CString, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::{fs, ptr};

use hlslc::{Diagnostic, Error, Options, Output, Source};

use crate::blob::Blob;
use crate::com::{self, Status};
use crate::flags;
use crate::include::{self, Include};

/// `D3D_SHADER_MACRO`. A null name ends the list.
#[repr(C)]
pub struct Macro {
    name: *const c_char,
    text: *const c_char,
}

/// The arguments that say what to read.
struct Input {
    data: *const c_void,
    size: usize,
    name: *const c_char,
    defines: *const Macro,
    include: *mut Include,
}

impl Input {
    /// # Safety
    /// The fields are what `D3DCompile` asks for.
    unsafe fn read<T>(self, work: impl FnOnce(Source<'_>) -> T) -> T {
        // SAFETY: the caller's promise.
        unsafe {
            // Tools take a diagnostic apart at its colons, so a source with no name still needs one.
            let name = com::string(self.name).unwrap_or("memory".into());
            let mut source = Source::new(&name, com::bytes(self.data, self.size));
            let mut define = self.defines;
            while let Some(name) = define.as_ref().and_then(|define| com::string(define.name)) {
                source = source.define(name, com::string((*define).text).unwrap_or_default());
                define = define.add(1);
            }
            match include::handler(self.include) {
                Some(mut handler) => work(source.includes(&mut *handler)),
                None => work(source),
            }
        }
    }
}

/// The arguments that take the results.
struct Results {
    output: *mut *mut Blob,
    messages: *mut *mut Blob,
}

impl Results {
    /// # Safety
    /// Each field is null, or may be written.
    unsafe fn give(self, work: impl FnOnce() -> Result<Output, Error>, create: fn(Vec<u8>) -> *mut Blob) -> Status {
        let lines = |all: &[Diagnostic]| all.iter().map(|diagnostic| format!("{diagnostic}\n")).collect::<String>();
        // SAFETY: the caller's promise.
        unsafe {
            let Output { bytes, warnings, .. } = match panic::catch_unwind(AssertUnwindSafe(work)) {
                Ok(Ok(output)) => output,
                Ok(Err(error)) => return self.refuse(Status::FAIL, lines(&error.diagnostics)),
                Err(_) => return self.refuse(Status::FAIL, "error X9999: internal error\n".into()),
            };
            com::store(self.output, || create(bytes));
            com::store(self.messages, || match warnings.len() {
                0 => ptr::null_mut(),
                _ => Blob::create_text(lines(&warnings)),
            });
        }
        Status::OK
    }

    /// # Safety
    /// Each field is null, or may be written.
    unsafe fn refuse(self, status: Status, messages: String) -> Status {
        // SAFETY: the caller's promise.
        unsafe {
            com::store(self.output, ptr::null_mut);
            com::store(self.messages, || Blob::create_text(messages));
        }
        status
    }
}

windows_abi! {
    #[unsafe(export_name = "D3DCompile")]
    pub unsafe fn compile(
        data: *const c_void,
        size: usize,
        name: *const c_char,
        defines: *const Macro,
        include: *mut Include,
        entry_point: *const c_char,
        target: *const c_char,
        first_flags: u32,
        second_flags: u32,
        output: *mut *mut Blob,
        messages: *mut *mut Blob,
    ) -> Status {
        let (input, results) = (Input { data, size, name, defines, include }, Results { output, messages });
        // SAFETY: the arguments are as documented.
        unsafe {
            let mut options = match com::string(target).unwrap_or_default().parse() {
                Ok(profile) => Options::new(profile),
                Err(error) => return results.refuse(Status::INVALID_ARGUMENT, format!("error X3506: {error}\n")),
            };
            if let Some(entry_point) = com::string(entry_point) {
                options.entry_point = entry_point.into();
            }
            flags::apply(&mut options, first_flags, second_flags);
            results.give(|| input.read(|source| hlslc::compile(source, &options)), Blob::create)
        }
    }

    #[unsafe(export_name = "D3DCompile2")]
    pub unsafe fn compile_with_template(
        data: *const c_void,
        size: usize,
        name: *const c_char,
        defines: *const Macro,
        include: *mut Include,
        entry_point: *const c_char,
        target: *const c_char,
        first_flags: u32,
        second_flags: u32,
        template_flags: u32,
        _template: *const c_void,
        template_size: usize,
        output: *mut *mut Blob,
        messages: *mut *mut Blob,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe {
            if template_flags != 0 && template_size != 0 {
                let message = "error X9998: aligning views with a template shader is not supported\n";
                return Results { output, messages }.refuse(Status::NOT_IMPLEMENTED, message.into());
            }
            compile(data, size, name, defines, include, entry_point, target, first_flags, second_flags, output, messages)
        }
    }

    #[unsafe(export_name = "D3DCompileFromFile")]
    pub unsafe fn compile_file(
        path: *const u16,
        defines: *const Macro,
        include: *mut Include,
        entry_point: *const c_char,
        target: *const c_char,
        first_flags: u32,
        second_flags: u32,
        output: *mut *mut Blob,
        messages: *mut *mut Blob,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe {
            let path = com::path(path).unwrap_or_default();
            let text = match fs::read(&path) {
                Ok(text) => text,
                Err(error) => {
                    let message = format!("error X1507: failed to open source file: '{}'\n", path.display());
                    return Results { output, messages }.refuse(Status::of_file(&error), message);
                }
            };
            let name = CString::new(path.to_string_lossy().as_bytes()).unwrap_or_default();
            let (data, size, name) = (text.as_ptr().cast(), text.len(), name.as_ptr());
            compile(data, size, name, defines, include, entry_point, target, first_flags, second_flags, output, messages)
        }
    }

    #[unsafe(export_name = "D3DAssemble")]
    pub unsafe fn assemble(
        data: *const c_void,
        size: usize,
        name: *const c_char,
        defines: *const Macro,
        include: *mut Include,
        _flags: u32,
        output: *mut *mut Blob,
        messages: *mut *mut Blob,
    ) -> Status {
        let (input, results) = (Input { data, size, name, defines, include }, Results { output, messages });
        // SAFETY: the arguments are as documented.
        unsafe { results.give(|| input.read(hlslc::assemble), Blob::create) }
    }

    #[unsafe(export_name = "D3DPreprocess")]
    pub unsafe fn preprocess(
        data: *const c_void,
        size: usize,
        name: *const c_char,
        defines: *const Macro,
        include: *mut Include,
        output: *mut *mut Blob,
        messages: *mut *mut Blob,
    ) -> Status {
        let (input, results) = (Input { data, size, name, defines, include }, Results { output, messages });
        // SAFETY: the arguments are as documented.
        unsafe { results.give(|| input.read(hlslc::preprocess), Blob::create_text) }
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::{dangling_mut, null, null_mut};

    use super::*;

    #[test]
    fn text_ends_in_nul_and_silence_is_a_null_blob() {
        let defines = [Macro { name: c"A".as_ptr(), text: c"7".as_ptr() }, Macro { name: null(), text: null() }];
        let (mut text, mut messages) = (dangling_mut(), dangling_mut());
        // SAFETY: the arguments are as documented.
        unsafe {
            let status =
                preprocess(c"A".as_ptr().cast(), 2, null(), defines.as_ptr(), null_mut(), &mut text, &mut messages);
            assert_eq!(status, Status::OK);
            assert_eq!(Blob::take(text).unwrap(), b"#line 1 \"memory\"\n7\n\0");
            assert!(messages.is_null());
        }
    }

    #[test]
    fn assembly_becomes_tokens() {
        let (text, mut code) = ("vs_1_1 mov oPos, c0", null_mut());
        // SAFETY: the arguments are as documented.
        let bytes = unsafe {
            assemble(text.as_ptr().cast(), text.len(), null(), null(), null_mut(), 0, &mut code, null_mut());
            Blob::take(code).unwrap()
        };
        assert_eq!(bytes, [0xfffe_0101, 1, 0xc00f_0000, 0xa0e4_0000, 0xffff].map(u32::to_le_bytes).as_flattened());
    }

    #[test]
    fn every_failure_has_a_message() {
        let cases = [(c"ps_5_0", "a(1,1): error X3000: "), (c"ps_9_9", "error X3506: unrecognized compiler target")];
        for (target, expected) in cases {
            let (mut code, mut messages) = (dangling_mut(), dangling_mut());
            let (source, name, target) = (c"?".as_ptr().cast(), c"a".as_ptr(), target.as_ptr());
            // SAFETY: the arguments are as documented.
            unsafe {
                let status =
                    compile(source, 1, name, null(), null_mut(), null(), target, 0, 0, &mut code, &mut messages);
                assert!(status.is_failure() && code.is_null());
                assert!(Blob::take(messages).unwrap().starts_with(expected.as_bytes()));
            }
        }
    }
}
