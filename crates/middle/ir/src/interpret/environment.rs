//! What lies outside a running shader: its inputs, its resources, and whoever watches its effects.

use hlslc_interface::{ImportId, PointerId, RayValue, ResourceId};
use smallvec::SmallVec;

use crate::function::{InstanceField, SharedId, Value, VaryingComponent};
use crate::op::Op;
use crate::types::Type;

/// The value of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Resource {
        id: ResourceId,
        index: u32,
    },
    /// The interpreter keeps shared memory itself, so an environment never sees this.
    Shared(SharedId),
    /// The device's memory. The element of a [`Word`] is the high half of its address, and the offset the low one.
    Device,
}

impl Handle {
    const SHARED: u64 = 1 << 63;

    pub(super) fn pack(self) -> u64 {
        match self {
            Self::Resource { id, index } => (id.index() as u64) << 32 | u64::from(index),
            Self::Shared(id) => Self::SHARED | id.index() as u64,
            Self::Device => u64::MAX,
        }
    }

    pub(super) fn unpack(bits: u64) -> Self {
        match bits & Self::SHARED {
            0 => Self::Resource { id: ResourceId::new((bits >> 32) as usize), index: bits as u32 },
            _ if bits == u64::MAX => Self::Device,
            _ => Self::Shared(SharedId::new(bits as u32 as usize)),
        }
    }
}

/// A word of a buffer. Raw memory has the one element 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word {
    pub element: u32,
    /// In bytes.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Output(VaryingComponent, u32),
    Discard,
    Emit(u32),
    Cut(u32),
    /// The place, the type and the bits of what the caller gets.
    Answer(u32, Type, u64),
    IgnoreHit,
    AcceptHit,
    /// An output of a vertex or a primitive, the number of that, and the bits.
    MeshOutput(VaryingComponent, u32, u32),
    Mesh(MeshWord, u32),
}

/// A word that a mesh or an amplification shader puts out beside its signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshWord {
    Vertices,
    Primitives,
    Index { primitive: u32, corner: u32 },
    Groups { axis: u32 },
    Payload { offset: u32 },
}

/// A `Call`, `TraceRay`, `CallShader`, `ReportHit` or `Feedback`, or a step of a ray query, with the bits of its operands.
#[derive(Clone, Debug)]
pub struct Callout {
    pub op: Op,
    pub import: Option<ImportId>,
    pub objects: Vec<Handle>,
    /// Those that are set, each with its position among the scalars.
    pub scalars: Vec<(u32, Type, u64)>,
}

pub type Words = SmallVec<[u32; 4]>;

/// An [`Access`](crate::Access) with the bits of its operands.
#[derive(Clone, Debug)]
pub struct Request {
    pub op: Op,
    pub ty: Type,
    /// Of a gather.
    pub channel: u8,
    pub resource: Option<Handle>,
    pub sampler: Option<Handle>,
    pub coordinates: Words,
    pub offsets: Words,
    pub level: Option<u32>,
    pub reference: Option<u32>,
    pub ddx: Words,
    pub ddy: Words,
    pub clamp: Option<u32>,
    pub data: Words,
}

/// The order in which invocations take their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    Forward,
    Backward,
    /// They also meet at each access to shared memory, as the threads of one wave do.
    Lockstep,
}

/// A float operation that hardware may round in its own way.
#[derive(Clone, Copy, Debug)]
pub struct Inexact {
    pub value: Value,
    pub op: Op,
    pub first_operand: f32,
    pub result: f32,
    /// The size that rounding is relative to.
    pub scale: f32,
}

/// It deals in words. A scalar of 16 bits in memory is half of one, and one of 64 bits is two. In a signature the high
/// word lies four components on.
pub trait Environment {
    fn input(&mut self, invocation: usize, component: VaryingComponent, vertex: u32) -> u32;

    fn uniform(&mut self, buffer: Handle, word: u32) -> u32;

    fn event(&mut self, invocation: usize, event: Event);

    /// Samples, loads, measures or stores. Gives four components and the status.
    fn access(&mut self, request: &Request) -> [u32; 5];

    fn load(&mut self, buffer: Handle, location: Word) -> u32;

    /// `ty` is the type of the value that is stored.
    fn store(&mut self, buffer: Handle, location: Word, bits: u32, ty: Type);

    /// The word that an atomic's coordinates name: a texel's, a byte offset, or an element and a byte offset.
    fn locate(&mut self, view: Handle, coordinates: &[u32]) -> Word;

    /// Adds to a view's counter, and gives the old count.
    fn count(&mut self, view: Handle, step: i32) -> u32;

    /// A field of what is bound to an element of a pointer.
    fn instance(&mut self, _pointer: PointerId, _element: u32, _field: InstanceField) -> u32 {
        0
    }

    /// What the caller passes in a place.
    fn argument(&mut self, _invocation: usize, _place: u32, _ty: Type) -> u64 {
        0
    }

    /// Gives a number that stands for all that comes back. For a `ReportHit` or a `Proceed` its lowest bit is the result.
    fn call(&mut self, _invocation: usize, _callout: &Callout) -> u64 {
        0
    }

    /// What comes back in a place from the [`call`](Self::call) that gave this `outcome`.
    fn returned(&mut self, _outcome: u64, _place: u32, _ty: Type) -> u64 {
        0
    }

    fn ray_value(&mut self, _invocation: usize, _which: RayValue, _component: u32) -> u32 {
        0
    }

    /// The word at a byte of the payload that a mesh shader receives.
    fn payload(&mut self, _offset: u32) -> u32 {
        0
    }

    /// An input elsewhere in its pixel. `place` holds the sample or the two offsets.
    fn interpolate(&mut self, _op: Op, input: u32, _place: [u32; 2]) -> u32 {
        input
    }

    /// The bits of an undefined value.
    fn undefined(&self) -> u32 {
        0
    }

    /// So many invocations in a row are a wave.
    fn wave_size(&self) -> usize {
        8
    }

    fn schedule(&self) -> Schedule {
        Schedule::Forward
    }

    /// Says that a word of shared memory is read or written.
    fn observe_shared(&mut self, _memory: SharedId, _location: Word, _is_store: bool) {}

    /// Says which way an invocation goes at an `if`.
    fn observe_branch(&mut self, _branch: Value, _holds: bool) {}

    /// Says which row of an array a load reads, and what it finds: nothing out of range, or before a write.
    fn observe_array_read(&mut self, _load: Value, _row: u32, _found: Option<u32>) {}

    /// Says which row a load of a uniform reads.
    fn observe_uniform_read(&mut self, _load: Value, _row: u32) {}

    /// Says that arithmetic reads a float that is denormal or NaN.
    fn observe_odd_float(&mut self, _number: f32) {}

    /// Says that an integer is divided by zero, or outgrows its minimum precision.
    fn observe_open_result(&mut self) {}

    /// May give another result for an inexact float operation.
    fn rounded(&mut self, operation: &Inexact) -> f32 {
        operation.result
    }
}
