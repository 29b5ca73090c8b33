//! `IDxcCompiler` 1 to 3, and the version that they report.

use std::ffi::c_char;

use hlslc_container::Container;

use crate::arguments::{self, Define};
use crate::blob::{Blob, Buffer, bytes_of, text_of};
use crate::com::{Class, Face, Foreign, Guid, Method, Out, Status, Unknown, methods};
use crate::compile;
use crate::result::{Kind, Outcome};
use crate::text::{CodePage, WideText};

const COMPILER_1: Guid = Guid::new(0x8c210bf3_011f_4422_8d70_6f9acb8db617);
const COMPILER_2: Guid = Guid::new(0xa005a9d9_b8bb_4594_b5c9_0e633bec4d37);
const COMPILER_3: Guid = Guid::new(0x228b4687_5a6a_4730_900c_9702b2203f54);
const VERSION_1: Guid = Guid::new(0xb04f5b50_2059_4f12_a8ff_a1e0cde1cc7e);
const VERSION_2: Guid = Guid::new(0xfb6904c4_42f0_4b62_9c46_983af7da7c83);

/// Of the DXC whose place it takes. Callers choose their options by it.
const VERSION: [u32; 2] = [1, 9];

pub struct Compiler;

impl Class for Compiler {
    const FACES: &[(&[Method], &[Guid])] = &[
        (methods![compile, disassemble], &[COMPILER_3]),
        (methods![compile_blob, preprocess_blob, disassemble_blob, compile_with_debug], &[COMPILER_1, COMPILER_2]),
        (methods![version, version_flags, commit], &[VERSION_1, VERSION_2]),
    ];
}

unsafe extern "system" fn compile(
    _: &Face<Compiler>,
    source: Option<&Buffer>,
    words: *const WideText,
    count: u32,
    includes: Foreign,
    interface: &Guid,
    result: Out<Option<Unknown>>,
) -> Status {
    result.make(|| {
        let source = source.ok_or(Status::INVALID_ARGUMENT)?;
        // SAFETY: the arguments are the caller's.
        let words = unsafe { arguments::words(words, count) };
        Unknown::new(compile::run(&source.code_page.decode(source.bytes()), words, includes.as_ref())).query(interface)
    })
}

unsafe extern "system" fn disassemble(
    _: &Face<Compiler>,
    shader: Option<&Buffer>,
    interface: &Guid,
    result: Out<Option<Unknown>>,
) -> Status {
    result.make(|| {
        let listing = list(shader.ok_or(Status::INVALID_ARGUMENT)?.bytes())?;
        Unknown::new(Outcome::made(Kind::DISASSEMBLY, listing)).query(interface)
    })
}

fn list(shader: &[u8]) -> Result<Unknown, Status> {
    Container::read(shader).or(Err(Status::FAIL))?.dxil().ok_or(Status::MISSING_DXIL)?;
    Ok(Blob::of_text(hlslc::disassemble(shader).or(Err(Status::FAIL))?.into(), CodePage::UTF_8))
}

fn run_on_blob(source: &Foreign, words: Vec<String>, includes: &Foreign, result: Out<Option<Unknown>>) -> Status {
    result.make(|| {
        let source = source.as_ref().ok_or(Status::INVALID_ARGUMENT)?;
        Ok(Unknown::new(compile::run(&text_of(source), words, includes.as_ref())))
    })
}

unsafe extern "system" fn compile_blob(
    _: &Face<Compiler>,
    source: Foreign,
    name: WideText,
    entry_point: WideText,
    profile: WideText,
    words: *const WideText,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    includes: Foreign,
    result: Out<Option<Unknown>>,
) -> Status {
    // SAFETY: the arguments are the caller's.
    let (words, defines) = unsafe { (arguments::words(words, word_count), arguments::defines(defines, define_count)) };
    run_on_blob(&source, arguments::join([name, entry_point, profile], words, defines), &includes, result)
}

unsafe extern "system" fn preprocess_blob(
    _: &Face<Compiler>,
    source: Foreign,
    name: WideText,
    words: *const WideText,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    includes: Foreign,
    result: Out<Option<Unknown>>,
) -> Status {
    // SAFETY: the arguments are the caller's.
    let (words, defines) = unsafe { (arguments::words(words, word_count), arguments::defines(defines, define_count)) };
    let words = name.get().into_iter().chain(words).chain(defines).chain(["-P".into()]);
    run_on_blob(&source, words.collect(), &includes, result)
}

unsafe extern "system" fn disassemble_blob(
    _: &Face<Compiler>,
    shader: Foreign,
    listing: Out<Option<Unknown>>,
) -> Status {
    listing.make(|| list(bytes_of(shader.as_ref().ok_or(Status::INVALID_ARGUMENT)?)))
}

/// There is no debug information to give.
unsafe extern "system" fn compile_with_debug(
    this: &Face<Compiler>,
    source: Foreign,
    name: WideText,
    entry: WideText,
    profile: WideText,
    words: *const WideText,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    includes: Foreign,
    result: Out<Option<Unknown>>,
    debug_name: Out<WideText>,
    debug_blob: Out<Option<Unknown>>,
) -> Status {
    debug_name.store(WideText(std::ptr::null()));
    debug_blob.store(None);
    // SAFETY: the arguments are the caller's.
    unsafe {
        compile_blob(this, source, name, entry, profile, words, word_count, defines, define_count, includes, result)
    }
}

unsafe extern "system" fn version(_: &Face<Compiler>, major: Out<u32>, minor: Out<u32>) -> Status {
    major.store(VERSION[0]);
    minor.store(VERSION[1]);
    Status::OK
}

unsafe extern "system" fn version_flags(_: &Face<Compiler>, flags: Out<u32>) -> Status {
    flags.store(0);
    Status::OK
}

// The allocator whose memory callers give to `CoTaskMemFree`.
#[cfg_attr(windows, link(name = "ole32"))]
unsafe extern "system" {
    #[cfg_attr(windows, link_name = "CoTaskMemAlloc")]
    safe fn malloc(size: usize) -> *mut c_char;
}

/// Engines put the hash in the keys of their caches, so it tells hlslc and its releases apart.
unsafe extern "system" fn commit(_: &Face<Compiler>, count: Out<u32>, hash: Out<*mut c_char>) -> Status {
    const HASH: &str = concat!("hlslc-", env!("CARGO_PKG_VERSION"), "\0");
    let copy = malloc(HASH.len());
    count.store(0);
    hash.store(copy);
    if copy.is_null() {
        return Status::FAIL;
    }
    // SAFETY: there is room for it.
    unsafe { copy.copy_from_nonoverlapping(HASH.as_ptr().cast(), HASH.len()) };
    Status::OK
}
