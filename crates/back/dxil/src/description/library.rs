//! What a library declares: resources, which all its functions share, and for each function what a shader does.

use hlslc_interface::Subobject;

use super::{Description, Leaf};

#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    /// It has no signatures. Its flags are those of all the members.
    pub whole: Description,
    /// The name of the global variable that stands for each range.
    pub symbols: Vec<String>,
    /// `-auto-binding-space`. Without one, a resource that names no register has none.
    pub binding_space: Option<u32>,
    pub members: Vec<Member>,
    /// A root signature has its bytes beside it.
    pub subobjects: Vec<(Subobject, Vec<u8>)>,
}

/// A shader, or an exported function, whose stage is `Library`.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// It has no resources. The name of its entry is its symbol.
    pub description: Description,
    /// The result comes first.
    pub parameters: Vec<Parameter>,
    /// In bytes, of a stage of ray tracing.
    pub payload: u32,
    pub attributes: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    pub passes_in: bool,
    pub passes_out: bool,
    /// What it holds, unless that is a struct.
    pub leaf: Option<Leaf>,
}
