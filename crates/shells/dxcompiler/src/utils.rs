//! `IDxcUtils` and the older `IDxcLibrary`, which make blobs, include handlers, command lines and reflection.

use hlslc_container::{Container, Tag};

use crate::arguments::{self, Arguments, Define};
use crate::blob::{Blob, Buffer, Owner, bytes_of, text_of};
use crate::com::{Class, Face, Foreign, Guid, Method, Out, Status, Unknown, methods, slice};
use crate::include::{self, Files};
use crate::reflect;
use crate::text::{CodePage, WideText};

const UTILS: Guid = Guid::new(0x4605c4cb_2019_492a_ada4_65f20bb7d67f);
const LIBRARY: Guid = Guid::new(0xe5204dc7_d18c_4c3c_bdfb_851673980fe7);

pub struct Utils;

type Made = Out<Option<Unknown>>;

impl Class for Utils {
    const FACES: &[(&[Method], &[Guid])] = &[
        (
            methods![part, pin, take, copy, load, stream, includes, as_utf_8, as_wide, dxil_part, reflect, join, debug],
            &[UTILS],
        ),
        (methods![set_allocator, part, load, pin, copy, take, includes, stream, as_utf_8, as_wide], &[LIBRARY]),
    ];
}

unsafe extern "system" fn set_allocator(_: &Face<Utils>, _: Foreign) -> Status {
    Status::OK
}

unsafe extern "system" fn part(_: &Face<Utils>, whole: Foreign, offset: u32, size: u32, blob: Made) -> Status {
    blob.make(|| {
        let whole = whole.as_ref().ok_or(Status::NULL_POINTER)?;
        let rest = bytes_of(whole).get(offset as usize..).ok_or(Status::INVALID_ARGUMENT)?;
        let bytes = if size == 0 { rest } else { rest.get(..size as usize).ok_or(Status::INVALID_ARGUMENT)? };
        // SAFETY: a blob keeps its bytes.
        Ok(unsafe { Blob::over(bytes.as_ptr(), bytes.len(), None, Owner::Blob(whole.clone())) })
    })
}

unsafe extern "system" fn pin(_: &Face<Utils>, start: *const u8, size: u32, code_page: CodePage, blob: Made) -> Status {
    // SAFETY: the caller keeps the bytes while the blob lives.
    blob.make(|| Ok(unsafe { Blob::over(start, size as usize, Some(code_page), Owner::Caller) }))
}

unsafe extern "system" fn take(
    _: &Face<Utils>,
    start: *const u8,
    allocator: Foreign,
    size: u32,
    code_page: CodePage,
    blob: Made,
) -> Status {
    let owner = allocator.as_ref().map_or(Owner::Caller, |allocator| Owner::Allocator(allocator.clone()));
    // SAFETY: the bytes are the blob's from here on.
    blob.make(|| Ok(unsafe { Blob::over(start, size as usize, Some(code_page), owner) }))
}

unsafe extern "system" fn copy(
    _: &Face<Utils>,
    start: *const u8,
    size: u32,
    code_page: CodePage,
    blob: Made,
) -> Status {
    // SAFETY: there are so many bytes.
    blob.make(|| Ok(Blob::of_text(unsafe { slice(start, size as usize) }.to_vec(), code_page)))
}

unsafe extern "system" fn load(_: &Face<Utils>, name: WideText, code_page: Option<&CodePage>, blob: Made) -> Status {
    blob.make(|| include::read(name, code_page.copied()))
}

unsafe extern "system" fn includes(_: &Face<Utils>, handler: Made) -> Status {
    handler.make(|| Ok(Unknown::new(Files)))
}

unsafe extern "system" fn as_utf_8(_: &Face<Utils>, source: Foreign, blob: Made) -> Status {
    blob.make(|| Ok(Blob::of_text(text_of(source.as_ref().ok_or(Status::NULL_POINTER)?).into(), CodePage::UTF_8)))
}

unsafe extern "system" fn as_wide(_: &Face<Utils>, source: Foreign, blob: Made) -> Status {
    blob.make(|| Ok(Blob::of_wide(&String::from_utf8_lossy(&text_of(source.as_ref().ok_or(Status::NULL_POINTER)?)))))
}

unsafe extern "system" fn join(
    _: &Face<Utils>,
    name: WideText,
    entry_point: WideText,
    profile: WideText,
    words: *const WideText,
    word_count: u32,
    defines: *const Define,
    define_count: u32,
    result: Made,
) -> Status {
    // SAFETY: the arguments are the caller's.
    let (words, defines) = unsafe { (arguments::words(words, word_count), arguments::defines(defines, define_count)) };
    let all = Arguments::default();
    all.extend(arguments::join([name, entry_point, profile], words, defines));
    result.make(|| Ok(Unknown::new(all)))
}

unsafe extern "system" fn dxil_part(
    _: &Face<Utils>,
    shader: Option<&Buffer>,
    tag: u32,
    start: Out<*const u8>,
    size: Out<u32>,
) -> Status {
    let find = || {
        let container = Container::read_unchecked(shader.ok_or(Status::INVALID_ARGUMENT)?.bytes());
        container.or(Err(Status::NO_CONTAINER))?.chunk(Tag(tag.to_le_bytes())).ok_or(Status::MISSING_PART)
    };
    let part = find();
    size.store(part.map_or(0, |part| part.len() as u32));
    start.store(std::ptr::null());
    start.give(part.map(<[u8]>::as_ptr))
}

unsafe extern "system" fn reflect(_: &Face<Utils>, shader: Option<&Buffer>, interface: &Guid, made: Made) -> Status {
    made.make(|| reflect::create(shader.ok_or(Status::INVALID_ARGUMENT)?.bytes(), interface))
}

// What follows is not built. On 32 bits each must still pop its own arguments.

unsafe extern "system" fn stream(_: &Face<Utils>, _: Foreign, stream: Made) -> Status {
    stream.make(|| Err(Status::NOT_IMPLEMENTED))
}

unsafe extern "system" fn debug(_: &Face<Utils>, _: Foreign, hash: Made, container: Made) -> Status {
    hash.store(None);
    container.make(|| Err(Status::NOT_IMPLEMENTED))
}
