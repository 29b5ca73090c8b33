//! All that can be seen of one run of a shader.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use hlslc_ir::interpret::{MeshWord, Word};

use crate::resources::{Kind, Register};
use crate::tables::Indexing;

/// Something that a shader can write. A cut is a strip that ends before its vertex.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    Discarded {
        invocation: usize,
    },
    Vertices {
        invocation: usize,
        stream: u32,
    },
    Cut {
        invocation: usize,
        stream: u32,
        vertex: u32,
    },
    Output {
        invocation: usize,
        vertex: u32,
        is_patch: bool,
        row: Rc<str>,
        component: u8,
    },
    /// What the function gives its caller. With no place, how it ends the search for a hit.
    Answer {
        invocation: usize,
        place: Option<u32>,
        word: u32,
    },
    /// What it passes in one of its calls. With no position, the callee.
    Passed {
        invocation: usize,
        call: u32,
        position: Option<u32>,
        word: u32,
    },
    Mesh(MeshWord),
    Memory(Register, Word),
    Counter(Register),
}

impl Destination {
    pub fn invocation(&self) -> Option<usize> {
        match *self {
            Self::Discarded { invocation }
            | Self::Vertices { invocation, .. }
            | Self::Cut { invocation, .. }
            | Self::Answer { invocation, .. }
            | Self::Passed { invocation, .. }
            | Self::Output { invocation, .. } => Some(invocation),
            Self::Mesh(_) | Self::Memory(..) | Self::Counter(_) => None,
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Discarded { invocation } => write!(f, "the discarding of pixel {invocation}"),
            Self::Vertices { invocation, stream } => {
                write!(f, "the vertex count of stream {stream} in invocation {invocation}")
            }
            Self::Cut { invocation, stream, vertex } => {
                write!(f, "the cut before vertex {vertex} of stream {stream} in invocation {invocation}")
            }
            Self::Output { invocation, vertex, row, component, .. } => {
                let vertex = if *vertex == 0 { String::new() } else { format!(" of vertex {vertex}") };
                write!(f, "output {row}.{}{vertex} in invocation {invocation}", letter(*component))
            }
            Self::Answer { invocation, place: None, .. } => write!(f, "the fate of the hit in invocation {invocation}"),
            Self::Answer { invocation, place: Some(place), .. } => {
                write!(f, "scalar {place} of the parameters and the result in invocation {invocation}")
            }
            Self::Passed { invocation, call, position: None, .. } => {
                write!(f, "the callee of call {call} in invocation {invocation}")
            }
            Self::Passed { invocation, call, position: Some(position), .. } => {
                write!(f, "scalar {position} of call {call} in invocation {invocation}")
            }
            Self::Mesh(MeshWord::Vertices) => write!(f, "the count of vertices"),
            Self::Mesh(MeshWord::Primitives) => write!(f, "the count of primitives"),
            Self::Mesh(MeshWord::Index { primitive, corner }) => write!(f, "index {corner} of primitive {primitive}"),
            Self::Mesh(MeshWord::Groups { axis }) => write!(f, "the count of groups in {}", letter(*axis as u8)),
            Self::Mesh(MeshWord::Payload { offset }) => write!(f, "word {} of the payload", offset / 4),
            Self::Memory(register, Word { element, offset }) => write!(f, "{register:?}[{element}] at byte {offset}"),
            Self::Counter(register) => write!(f, "the counter of {register:?}"),
        }
    }
}

pub fn letter(component: u8) -> char {
    ['x', 'y', 'z', 'w'][usize::from(component % 4)]
}

#[derive(Clone, Copy)]
pub struct Written {
    pub bits: u32,
    pub kind: Kind,
    /// What the place holds if the shader leaves it alone.
    pub otherwise: u32,
}

#[derive(Default)]
pub struct Outcome {
    pub writes: BTreeMap<Destination, Written>,
    /// It met a float that is not finite, or read what an array does not hold.
    pub is_undefined: bool,
    /// It read past the end of an element of a structured buffer, or past the last vertex. Or it is DXIL, and did
    /// something else that is undefined there.
    pub proves_nothing: bool,
    pub indexing: Indexing,
    /// A hash of its accesses to memory that threads can race for, in order.
    pub accesses: u64,
    /// It did float arithmetic on a word of no known type that is denormal or NaN, as most small integers are.
    pub takes_word_for_float: bool,
    /// Bytecode instructions for each invocation, if the module counts them.
    pub executed: f64,
    /// What the shader read, in order, if that is asked for.
    pub reads: Option<Vec<String>>,
    /// The one invocation whose inputs are among `reads`.
    pub watched: Option<usize>,
}

/// What an output holds until it is written: a NaN that no arithmetic gives.
pub const UNWRITTEN: u32 = 0x7fde_ad00;

pub fn show(kind: Kind, bits: u32) -> String {
    match kind {
        _ if bits == UNWRITTEN => "not written".into(),
        Kind::Float | Kind::WholeFloat | Kind::BoolFloat => format!("{:?}", f32::from_bits(bits)),
        Kind::Integer | Kind::Bool => (bits as i32).to_string(),
        _ => format!("{bits:#010x}"),
    }
}
