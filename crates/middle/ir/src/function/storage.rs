//! The memory and the texts that a function declares.

use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_base::{Ordinal, source::Location};
use hlslc_interface::TypeId;

use super::ids::{ArrayId, MessageId, SharedId};

/// An array that is indexed at run time: rows of one to four 32-bit values.
#[derive(Clone, Debug)]
pub struct Array {
    pub rows: u32,
    pub columns: u8,
    /// The bits of a constant table, row by row.
    pub table: Option<Rc<[u32]>>,
    pub location: Location,
}

/// A `groupshared` variable.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    /// The bytes in one element; 0 for raw memory, whose elements are words and which only byte offsets address.
    pub stride: u32,
    pub elements: u32,
    /// That of an element, or of raw memory as a whole, if the back end declares it. An address then names a member.
    pub ty: Option<TypeId>,
    pub location: Location,
    /// Of its variable, which other functions of a library may share.
    pub ordinal: Ordinal,
}

/// The memory that passes from an amplification shader to its mesh shaders. Code reaches it as it does shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payload {
    pub memory: SharedId,
    pub kind: PayloadKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PayloadKind {
    /// A mesh shader only reads it.
    Received,
    Shared,
    /// Each thread fills its own.
    Private,
}

/// What `printf` or `errorf` tells a debugger.
#[derive(Clone, Debug)]
pub struct Message {
    pub is_error: bool,
    pub format: Vec<u8>,
    /// How many of the instruction's operands each argument is, at most four.
    pub widths: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub arrays: IdVec<ArrayId, Array>,
    pub shared: IdVec<SharedId, Shared>,
    pub messages: IdVec<MessageId, Message>,
    pub payload: Option<Payload>,
    /// A loop that writes to a view or to shared memory is unrolled where fxc may keep it, and so not know the addresses.
    pub has_unrolled_writes: bool,
    /// The functions that call this one, or that it calls, may read its shared memory.
    pub shares_with_others: bool,
    /// Floats keep their denormals, as doubles do.
    pub keeps_denormals: bool,
}

impl Storage {
    /// `None` unless the memory is the payload.
    pub fn payload_kind(&self, memory: SharedId) -> Option<PayloadKind> {
        let payload = self.payload?;
        if payload.memory == memory { Some(payload.kind) } else { None }
    }
}
