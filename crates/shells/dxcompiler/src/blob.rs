//! `IDxcBlob` and its kin: bytes with a reference count, and perhaps an encoding.

use std::borrow::Cow;
use std::cell::Cell;

use crate::com::{Class, Face, Guid, Method, Out, Status, This, Unknown, methods, slice};
use crate::text::{CodePage, to_wide};

const BLOB: Guid = Guid::new(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102);
const WITH_ENCODING: Guid = Guid::new(0x7241d424_2646_4191_97c0_98e96e42fc68);
const UTF_8_STRING: Guid = Guid::new(0x3da636c9_ba71_4024_a301_30cbf125305b);
const WIDE_STRING: Guid = Guid::new(0xa3f84eab_0faa_497e_a39c_ee6ed60b2d84);

/// What keeps the bytes alive.
pub enum Owner {
    /// The caller may write to them.
    Itself(Box<[Cell<u8>]>),
    Caller,
    Blob(#[expect(dead_code, reason = "it is only dropped")] Unknown),
    /// An `IMalloc`, which is to free them.
    Allocator(Unknown),
}

pub struct Blob {
    start: *const u8,
    size: usize,
    code_page: Option<CodePage>,
    owner: Owner,
}

impl Class for Blob {
    const FACES: &[(&[Method], &[Guid])] =
        &[(methods![pointer, size, encoding, string, length], &[BLOB, WITH_ENCODING, UTF_8_STRING, WIDE_STRING])];

    fn has(&self, interface: &Guid) -> bool {
        let is_string = |code_page| self.code_page == Some(code_page) && (self.size == 0 || self.is_terminated());
        match *interface {
            UTF_8_STRING => is_string(CodePage::UTF_8),
            WIDE_STRING => is_string(CodePage::WIDE),
            _ => true,
        }
    }
}

impl Blob {
    /// # Safety
    /// The bytes live as long as their owner does.
    pub unsafe fn over(start: *const u8, size: usize, code_page: Option<CodePage>, owner: Owner) -> Unknown {
        Unknown::new(Self { start, size, code_page, owner })
    }

    pub fn of_bytes(bytes: Vec<u8>, code_page: Option<CodePage>) -> Unknown {
        let bytes: Box<[_]> = bytes.into_iter().map(Cell::new).collect();
        let mut blob = Self { start: std::ptr::null(), size: bytes.len(), code_page, owner: Owner::Itself(bytes) };
        if let (Owner::Itself(bytes), 1..) = (&blob.owner, blob.size) {
            blob.start = bytes.as_ptr().cast();
        }
        Unknown::new(blob)
    }

    /// A string that is not empty gets a NUL if it lacks one, and the size counts that.
    pub fn of_text(mut bytes: Vec<u8>, code_page: CodePage) -> Unknown {
        if let Some(terminator) = code_page.terminator()
            && !bytes.is_empty()
            && !bytes.ends_with(terminator)
        {
            bytes.extend(terminator);
        }
        Self::of_bytes(bytes, Some(code_page))
    }

    pub fn of_wide(text: &str) -> Unknown {
        Self::of_bytes(to_wide(text).iter().flat_map(|unit| unit.to_le_bytes()).collect(), Some(CodePage::WIDE))
    }

    fn is_terminated(&self) -> bool {
        // SAFETY: the owner keeps the bytes.
        let bytes = unsafe { slice(self.start, self.size) };
        self.code_page.and_then(CodePage::terminator).is_some_and(|terminator| bytes.ends_with(terminator))
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        const FREE: usize = 5;
        if let Owner::Allocator(allocator) = &self.owner {
            // SAFETY: the bytes came from this allocator.
            unsafe {
                allocator.method::<unsafe extern "system" fn(This, *const u8)>(FREE)(allocator.this(), self.start)
            }
        }
    }
}

/// `DxcBuffer`
#[repr(C)]
pub struct Buffer {
    start: *const u8,
    size: usize,
    pub code_page: CodePage,
}

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: only a caller makes one, and keeps the bytes during its call.
        unsafe { slice(self.start, self.size) }
    }
}

/// The bytes of any blob, ours or the caller's.
pub fn bytes_of(blob: &Unknown) -> &[u8] {
    const POINTER: usize = 3;
    const SIZE: usize = 4;
    // SAFETY: it is a blob, and its bytes live as long as it does.
    unsafe {
        let start = blob.method::<unsafe extern "system" fn(This) -> *const u8>(POINTER)(blob.this());
        slice(start, blob.method::<unsafe extern "system" fn(This) -> usize>(SIZE)(blob.this()))
    }
}

/// The [decoded](CodePage::decode) text of any blob.
pub fn text_of(blob: &Unknown) -> Cow<'_, [u8]> {
    const ENCODING: usize = 5;
    type Encoding = unsafe extern "system" fn(This, &mut i32, &mut CodePage) -> Status;
    let (mut is_known, mut code_page) = (0, CodePage::DEFAULT);
    if let Ok(blob) = blob.query(&WITH_ENCODING) {
        // SAFETY: that interface has this method.
        unsafe { blob.method::<Encoding>(ENCODING)(blob.this(), &mut is_known, &mut code_page) };
    }
    if is_known != 0 { code_page } else { CodePage::DEFAULT }.decode(bytes_of(blob))
}

unsafe extern "system" fn pointer(this: &Face<Blob>) -> *const u8 {
    // Callers print messages without a look at their size.
    // SAFETY: it is the caller's object.
    if this.code_page.is_some() { unsafe { string(this) } } else { this.start }
}

unsafe extern "system" fn size(this: &Face<Blob>) -> usize {
    this.size
}

unsafe extern "system" fn encoding(this: &Face<Blob>, is_known: Out<i32>, code_page: Out<CodePage>) -> Status {
    is_known.store(this.code_page.is_some().into());
    code_page.store(this.code_page.unwrap_or(CodePage::DEFAULT));
    Status::OK
}

unsafe extern "system" fn string(this: &Face<Blob>) -> *const u8 {
    static EMPTY: u32 = 0;
    if this.size == 0 { (&raw const EMPTY).cast() } else { this.start }
}

unsafe extern "system" fn length(this: &Face<Blob>) -> usize {
    (this.size / this.code_page.and_then(CodePage::terminator).map_or(1, <[u8]>::len)).saturating_sub(1)
}
