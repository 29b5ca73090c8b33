//! The exports that compile, assemble and preprocess.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::{fs, ptr};

use hlslc::{Diagnostic, Error, Options, Output, Source};

use crate::arguments::{Out, Text, WidePath, bytes};
use crate::blob::Blob;
use crate::com::Status;
use crate::flags;
use crate::include::Handler;

/// `D3D_SHADER_MACRO`s, each a name and a text, up to a null name.
#[repr(transparent)]
pub struct Macros(*const [Text; 2]);

/// The arguments that say what to read.
struct Request<'a> {
    name: &'a str,
    text: &'a [u8],
    macros: Macros,
    includes: Handler,
}

impl Request<'_> {
    fn read<T>(self, work: impl FnOnce(Source<'_>) -> T) -> T {
        let (mut source, mut next) = (Source::new(self.name, self.text), self.macros.0);
        // SAFETY: the list goes on to a null name.
        while let Some([name, text]) = unsafe { next.as_ref() }
            && let Some(name) = name.get()
        {
            (source, next) = (source.define(name, text.get().unwrap_or_default()), next.wrapping_add(1));
        }
        match self.includes.get() {
            Some(mut handler) => work(source.includes(&mut *handler)),
            None => work(source),
        }
    }

    fn compile(self, entry_point: Text, target: Text, [first, second]: [u32; 2], results: Results) -> Status {
        let mut options = match target.get().unwrap_or_default().parse() {
            Ok(profile) => Options::new(profile),
            Err(error) => return results.refuse(Status::INVALID_ARGUMENT, format!("error X3506: {error}\n")),
        };
        if let Some(entry_point) = entry_point.get() {
            options.entry_point = entry_point.into();
        }
        flags::apply(&mut options, first, second);
        results.give(|| self.read(|source| hlslc::compile(source, &options)), Blob::of_bytes)
    }
}

/// Tools take a diagnostic apart at its colons, so a source with no name still needs one.
fn name_of(name: Text) -> String {
    name.get().unwrap_or("memory".into()).into()
}

/// Where the output and the messages go.
struct Results(Out<*mut Blob>, Out<*mut Blob>);

impl Results {
    fn give(self, work: impl FnOnce() -> Result<Output, Error>, create: fn(Vec<u8>) -> *mut Blob) -> Status {
        let lines = |all: &[Diagnostic]| all.iter().map(|diagnostic| format!("{diagnostic}\n")).collect::<String>();
        let Output { bytes, warnings, .. } = match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(output)) => output,
            Ok(Err(error)) => return self.refuse(Status::FAIL, lines(&error.diagnostics)),
            Err(_) => return self.refuse(Status::FAIL, "error X9999: internal error\n".into()),
        };
        self.0.store(|| create(bytes));
        self.1.store(|| if warnings.is_empty() { ptr::null_mut() } else { Blob::of_text(lines(&warnings)) });
        Status::OK
    }

    fn refuse(self, status: Status, messages: String) -> Status {
        self.0.store(ptr::null_mut);
        self.1.store(|| Blob::of_text(messages));
        status
    }
}

windows_abi! {
    #[unsafe(export_name = "D3DCompile")]
    pub fn compile(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler,
        entry_point: Text, target: Text, first_flags: u32, second_flags: u32,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let request = Request { name: &name_of(name), text: unsafe { bytes(data, size) }, macros, includes };
        request.compile(entry_point, target, [first_flags, second_flags], Results(output, messages))
    }

    #[unsafe(export_name = "D3DCompile2")]
    pub fn compile_with_template(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler,
        entry_point: Text, target: Text, first_flags: u32, second_flags: u32,
        template_flags: u32, _template: *const c_void, template_size: usize,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        if template_flags != 0 && template_size != 0 {
            let message = "error X9998: aligning views with a template shader is not supported\n";
            return Results(output, messages).refuse(Status::NOT_IMPLEMENTED, message.into());
        }
        // SAFETY: the arguments are as documented.
        unsafe { compile(data, size, name, macros, includes, entry_point, target, first_flags, second_flags, output, messages) }
    }

    #[unsafe(export_name = "D3DCompileFromFile")]
    pub fn compile_file(
        path: WidePath, macros: Macros, includes: Handler,
        entry_point: Text, target: Text, first_flags: u32, second_flags: u32,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        let (path, results) = (path.get().unwrap_or_default(), Results(output, messages));
        let name = &path.to_string_lossy();
        match &fs::read(&path) {
            Ok(text) => Request { name, text, macros, includes }.compile(entry_point, target, [first_flags, second_flags], results),
            Err(error) => results.refuse(Status::of_file(error), format!("error X1507: failed to open source file: '{name}'\n")),
        }
    }

    #[unsafe(export_name = "D3DAssemble")]
    pub fn assemble(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler, _flags: u32,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let request = Request { name: &name_of(name), text: unsafe { bytes(data, size) }, macros, includes };
        Results(output, messages).give(|| request.read(hlslc::assemble), Blob::of_bytes)
    }

    #[unsafe(export_name = "D3DPreprocess")]
    pub fn preprocess(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let request = Request { name: &name_of(name), text: unsafe { bytes(data, size) }, macros, includes };
        Results(output, messages).give(|| request.read(hlslc::preprocess), Blob::of_text)
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::{dangling_mut, null};

    use super::*;

    #[test]
    fn text_ends_in_nul_and_silence_is_a_null_blob() {
        let macros = [[c"A".into(), c"7".into()], [Text::NULL; 2]];
        let (mut text, mut messages, macros) = (dangling_mut(), dangling_mut(), Macros(macros.as_ptr()));
        let (source, output, said) = (c"A".as_ptr().cast(), Out::from(&mut text), Out::from(&mut messages));
        // SAFETY: the arguments are as documented.
        assert_eq!(unsafe { preprocess(source, 2, Text::NULL, macros, Handler::NONE, output, said) }, Status::OK);
        assert_eq!(Blob::take(text).unwrap(), b"#line 1 \"memory\"\n7\n\0");
        assert!(messages.is_null());
    }

    #[test]
    fn assembly_becomes_tokens() {
        let (text, mut code) = ("vs_1_1 mov oPos, c0", dangling_mut());
        let (source, output) = (text.as_ptr().cast(), Out::from(&mut code));
        // SAFETY: the arguments are as documented.
        unsafe { assemble(source, text.len(), Text::NULL, Macros(null()), Handler::NONE, 0, output, Out::NULL) };
        let tokens = [0xfffe_0101, 1, 0xc00f_0000, 0xa0e4_0000, 0xffff].map(u32::to_le_bytes);
        assert_eq!(Blob::take(code).unwrap(), tokens.as_flattened());
    }

    #[test]
    fn every_failure_has_a_message() {
        let cases = [(c"ps_5_0", "a(1,1): error X3000: "), (c"ps_9_9", "error X3506: unrecognized compiler target")];
        for (target, expected) in cases {
            let (mut code, mut messages) = (dangling_mut(), dangling_mut());
            let request = Request { name: "a", text: b"?", macros: Macros(null()), includes: Handler::NONE };
            let results = Results(Out::from(&mut code), Out::from(&mut messages));
            assert!(request.compile(Text::NULL, target.into(), [0; 2], results).is_failure() && code.is_null());
            assert!(Blob::take(messages).unwrap().starts_with(expected.as_bytes()));
        }
    }
}
