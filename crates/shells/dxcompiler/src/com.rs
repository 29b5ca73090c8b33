//! The little of COM that the interface uses: statuses, counted references, and objects with several tables of methods.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

/// `HRESULT`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(u32);

impl Status {
    pub const OK: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const NOT_IMPLEMENTED: Self = Self(0x8000_4001);
    pub const NO_INTERFACE: Self = Self(0x8000_4002);
    pub const NULL_POINTER: Self = Self(0x8000_4003);
    pub const FAIL: Self = Self(0x8000_4005);
    pub const CLASS_NOT_REGISTERED: Self = Self(0x8004_0154);
    pub const FILE_NOT_FOUND: Self = Self(0x8007_0002);
    pub const INVALID_ARGUMENT: Self = Self(0x8007_0057);
    pub const OUT_OF_BOUNDS: Self = Self(0x8000_000b);
    pub const NOT_FOUND: Self = Self(0x8007_0490);
    pub const WRONG_STATE: Self = Self(0x8007_139f);

    // DXC's own.
    pub const NO_CONTAINER: Self = Self(0x80aa_000d);
    pub const MISSING_DXIL: Self = Self(0x80aa_000e);
    pub const DUPLICATE_PART: Self = Self(0x80aa_0011);
    pub const MISSING_PART: Self = Self(0x80aa_0012);
    pub const WRONG_ROOT_SIGNATURE: Self = Self(0x80aa_0014);

    pub fn is_failure(self) -> bool {
        self.0.cast_signed() < 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Guid(u32, u16, u16, [u8; 8]);

impl Guid {
    const UNKNOWN: Self = Self::new(0xc000_0000_0000_0046);

    /// From its digits, in the order in which they are written.
    pub const fn new(digits: u128) -> Self {
        Self((digits >> 96) as u32, (digits >> 80) as u16, (digits >> 64) as u16, (digits as u64).to_be_bytes())
    }
}

/// Runs the body of a method.
pub fn guard(work: impl FnOnce() -> Result<(), Status>) -> Status {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Status::FAIL)).err().unwrap_or(Status::OK)
}

/// Where the caller wants a result, if it does. What lies there before is no value.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Gives the caller a value, or else the reason.
    pub fn give(self, value: Result<T, Status>) -> Status {
        match value {
            _ if self.is_null() => Status::NULL_POINTER,
            Ok(value) => {
                self.store(value);
                Status::OK
            }
            Err(status) => status,
        }
    }

    pub fn store(&self, value: T) {
        if !self.is_null() {
            // SAFETY: it may be written.
            unsafe { self.0.write(value) }
        }
    }
}

impl Out<Option<Unknown>> {
    /// Gives the caller an object, or else null and the reason.
    pub fn make(self, work: impl FnOnce() -> Result<Unknown, Status>) -> Status {
        self.store(None);
        if self.is_null() { Status::NULL_POINTER } else { guard(|| work().map(|made| self.store(Some(made)))) }
    }
}

/// The elements of an array of the caller's, which may be null.
///
/// # Safety
/// There are so many, and they outlive their use.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// A place in a table of methods, whatever the method's signature.
#[repr(transparent)]
pub struct Method(pub *const ());

/// A table of methods, in the order of its interface.
macro_rules! table {
    ($($method:expr),+ $(,)?) => { &[$($crate::com::Method($method as *const ())),+] };
}

/// That of an interface of a class: `IUnknown`'s methods, and then these.
macro_rules! methods {
    ($($method:expr),+ $(,)?) => {
        $crate::com::table![
            $crate::com::query_interface::<Self>,
            $crate::com::add_reference::<Self>,
            $crate::com::release::<Self>,
            $($method),+
        ]
    };
}
pub(crate) use {methods, table};

/// Any object, as the address of a pointer to its methods.
pub type This = NonNull<*const Method>;

/// One reference to any object, ours or the caller's.
#[repr(transparent)]
pub struct Unknown(This);

/// An object that the caller lends, or null.
pub type Foreign = ManuallyDrop<Option<Unknown>>;

impl Unknown {
    /// A new object, by its first interface.
    pub fn new<T: Class>(value: T) -> Self {
        let faces = [const { Face { methods: std::ptr::null(), object: std::ptr::null_mut() } }; MOST_FACES];
        let object = Box::into_raw(Box::new(Object { faces, references: AtomicU32::new(1), value }));
        for (index, (methods, _)) in T::FACES.iter().enumerate() {
            // SAFETY: nothing else knows the object yet.
            unsafe { (*object).faces[index] = Face { methods: methods.as_ptr(), object } };
        }
        Self(NonNull::new(object.cast()).expect("a box is not null"))
    }

    pub fn this(&self) -> This {
        self.0
    }

    /// # Safety
    /// The object has a method at this index, and `F` is its type.
    pub unsafe fn method<F: Copy>(&self, index: usize) -> F {
        // SAFETY: the caller's promise.
        unsafe { self.0.read().add(index).cast::<F>().read() }
    }

    pub fn query(&self, interface: &Guid) -> Result<Self, Status> {
        type Query = unsafe extern "system" fn(This, &Guid, &mut Option<Unknown>) -> Status;
        let mut found = None;
        // SAFETY: it is the first method of every object.
        let status = unsafe { self.method::<Query>(0)(self.0, interface, &mut found) };
        found.ok_or(status)
    }
}

type Count = unsafe extern "system" fn(This) -> u32;

impl Clone for Unknown {
    fn clone(&self) -> Self {
        // SAFETY: it is the second method of every object.
        unsafe { self.method::<Count>(1)(self.0) };
        Self(self.0)
    }
}

impl Drop for Unknown {
    fn drop(&mut self) {
        // SAFETY: it is the third method of every object.
        unsafe { self.method::<Count>(2)(self.0) };
    }
}

/// What one of our objects holds.
pub trait Class {
    /// Each table of methods, with the interfaces that it serves.
    const FACES: &[(&[Method], &[Guid])];

    /// Whether this object has an interface of its class.
    fn has(&self, _interface: &Guid) -> bool {
        true
    }
}

const MOST_FACES: usize = 3;

/// What a method gets as its object.
#[repr(C)]
pub struct Face<T> {
    methods: *const Method,
    object: *mut Object<T>,
}

#[repr(C)]
struct Object<T> {
    faces: [Face<T>; MOST_FACES],
    references: AtomicU32,
    value: T,
}

impl<T> Deref for Face<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: a face is part of its object.
        unsafe { &(*self.object).value }
    }
}

pub unsafe extern "system" fn query_interface<T: Class>(
    this: &Face<T>,
    interface: &Guid,
    result: Out<Option<Unknown>>,
) -> Status {
    result.make(|| {
        let serves =
            |(_, all): &(_, &[Guid])| *interface == Guid::UNKNOWN || all.contains(interface) && this.has(interface);
        let index = T::FACES.iter().position(serves).ok_or(Status::NO_INTERFACE)?;
        // SAFETY: the object lives, and has a face for each table.
        unsafe {
            add_reference(this);
            Ok(Unknown(NonNull::new_unchecked(&raw mut (*this.object).faces[index]).cast()))
        }
    })
}

pub unsafe extern "system" fn add_reference<T>(this: &Face<T>) -> u32 {
    // SAFETY: a face is part of its object.
    unsafe { (*this.object).references.fetch_add(1, Ordering::Relaxed) + 1 }
}

pub unsafe extern "system" fn release<T>(this: *const Face<T>) -> u32 {
    // SAFETY: a method is called on a live object. With the last reference gone, the box is ours alone.
    unsafe {
        let object = (*this).object;
        let left = (*object).references.fetch_sub(1, Ordering::AcqRel) - 1;
        if left == 0 {
            drop(Box::from_raw(object));
        }
        left
    }
}
