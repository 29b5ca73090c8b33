//! The exports that compile, assemble and preprocess.

use std::ffi::c_void;
use std::{fs, ptr};

use hlslc::{Options, Output, Source, Template};
use hlslc_base::source::Location;
use hlslc_diagnostics::message::syntax::include_not_found;

use crate::arguments::{Out, Text, WidePath, bytes};
use crate::blob::Blob;
use crate::com::Status;
use crate::flags;
use crate::include::Handler;
use crate::macros::Macros;
use crate::results::{Refusal, Results};

// The `D3DCOMPILE_SECDATA_*` flags. The other two mean nothing without the first.
const MERGE_SLOTS: u32 = 0x1;
const PRESERVE_SLOTS: u32 = 0x2;
const REQUIRE_MATCH: u32 = 0x4;

/// The arguments that say what to read.
struct Request<'a> {
    name: &'a str,
    text: &'a [u8],
    macros: Macros,
    includes: Handler,
}

impl Request<'_> {
    fn read<T>(self, work: impl FnOnce(Source<'_>) -> T) -> T {
        let source = self.macros.define(Source::new(self.name, self.text));
        match self.includes.get() {
            Some(mut handler) => work(source.includes(&mut *handler)),
            None => work(source),
        }
    }

    fn compile(self, options: &Options) -> Result<Output, Refusal> {
        Ok(self.read(|source| hlslc::compile(source, options))?)
    }
}

/// Tools take a diagnostic apart at its colons, so a source with no name still needs one.
fn name_of(name: Text) -> String {
    name.get().unwrap_or("memory".into()).into()
}

/// What `D3DCompile2`'s secondary data asks for.
fn template(flags: u32, bytecode: &[u8]) -> Result<Option<Template>, Refusal> {
    if flags & !(MERGE_SLOTS | PRESERVE_SLOTS | REQUIRE_MATCH) != 0 || flags == 0 && !bytecode.is_empty() {
        return Err(Refusal::of_arguments(Status::INVALID_ARGUMENT, "the secondary data's flags are unknown, or none"));
    } else if flags & MERGE_SLOTS == 0 || bytecode.is_empty() {
        return Ok(None);
    }
    let mut template = Template::new(bytecode);
    (template.preserve_slots, template.require_match) = (flags & PRESERVE_SLOTS != 0, flags & REQUIRE_MATCH != 0);
    Ok(Some(template))
}

windows_abi! {
    #[unsafe(export_name = "D3DCompile")]
    pub fn compile(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler,
        entry_point: Text, target: Text, first_flags: u32, second_flags: u32,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe {
            compile_with_template(
                data, size, name, macros, includes, entry_point, target, first_flags, second_flags, 0, ptr::null(), 0,
                output, messages,
            )
        }
    }

    #[unsafe(export_name = "D3DCompile2")]
    pub fn compile_with_template(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler,
        entry_point: Text, target: Text, first_flags: u32, second_flags: u32,
        template_flags: u32, template_data: *const c_void, template_size: usize,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let (text, bytecode) = unsafe { (bytes(data, size), bytes(template_data, template_size)) };
        Results(output, messages).give(Blob::of_bytes, || {
            if text.len() != size {
                return Err(Refusal::of_arguments(Status::INVALID_CALL, "the source is null"));
            }
            let mut options = flags::options(entry_point, target, first_flags, second_flags)?;
            options.template = template(template_flags, bytecode)?;
            Request { name: &name_of(name), text, macros, includes }.compile(&options)
        })
    }

    #[unsafe(export_name = "D3DCompileFromFile")]
    pub fn compile_file(
        path: WidePath, macros: Macros, includes: Handler,
        entry_point: Text, target: Text, first_flags: u32, second_flags: u32,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        Results(output, messages).give(Blob::of_bytes, || {
            let path = path.get().ok_or_else(|| Refusal::of_arguments(Status::FAIL, "the path is null"))?;
            let name = &path.to_string_lossy();
            let unread = |error| Refusal::new(Status::of_file(&path, &error), include_not_found(Location::NONE, name));
            let request = Request { name, text: &fs::read(&path).map_err(unread)?, macros, includes };
            request.compile(&flags::options(entry_point, target, first_flags, second_flags)?)
        })
    }

    #[unsafe(export_name = "D3DAssemble")]
    pub fn assemble(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler, _flags: u32,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let request = Request { name: &name_of(name), text: unsafe { bytes(data, size) }, macros, includes };
        Results(output, messages).give(Blob::of_bytes, || {
            request.read(hlslc::assemble).map_err(|error| Refusal(Status::INVALID_DATA, Refusal::from(error).1))
        })
    }

    #[unsafe(export_name = "D3DPreprocess")]
    pub fn preprocess(
        data: *const c_void, size: usize, name: Text, macros: Macros, includes: Handler,
        output: Out<*mut Blob>, messages: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let request = Request { name: &name_of(name), text: unsafe { bytes(data, size) }, macros, includes };
        let is_null = data.is_null() || output.is_null();
        Results(output, messages).give(Blob::of_text, || {
            if is_null {
                return Err(Refusal::of_arguments(Status::INVALID_ARGUMENT, "the source or the result is null"));
            }
            Ok(request.read(hlslc::preprocess)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::dangling_mut;

    use super::*;

    #[test]
    fn text_ends_in_nul_and_silence_is_a_null_blob() {
        let (mut text, mut messages, macros) = (dangling_mut(), dangling_mut(), Macros::NONE);
        let (source, output, said) = (c"7".as_ptr().cast(), Out::from(&mut text), Out::from(&mut messages));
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
        unsafe { assemble(source, text.len(), Text::NULL, Macros::NONE, Handler::NONE, 0, output, Out::NULL) };
        let tokens = [0xfffe_0101, 1, 0xc00f_0000, 0xa0e4_0000, 0xffff].map(u32::to_le_bytes);
        assert_eq!(Blob::take(code).unwrap(), tokens.as_flattened());
    }
}
