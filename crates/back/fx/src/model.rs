//! What an effect holds, in whichever format.

use hlslc_target::Model;

use crate::preshader::Preshader;
use crate::states::State;
use crate::types::{NumberType, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub model: Model,
    /// `fx_2_0` has none.
    pub buffers: Vec<Buffer>,
    pub parameters: Vec<Parameter>,
    /// Before `fx_5_0` there is one, with no name.
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Buffer {
    pub name: String,
    pub size: u32,
    pub is_texture: bool,
    /// It lives in the pool of a child effect.
    pub is_shared: bool,
    pub register: Option<u32>,
    pub annotations: Vec<Parameter>,
}

/// A variable or an annotation.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub semantic: String,
    pub ty: Type,
    /// From `fx_4_0` on, only in a child effect.
    pub is_shared: bool,
    pub place: Position,
    pub value: Value,
    pub annotations: Vec<Parameter>,
}

impl Parameter {
    pub fn new(name: String, ty: Type, value: Value) -> Self {
        let (semantic, annotations) = Default::default();
        Self { name, semantic, ty, is_shared: false, place: Position::Anywhere, value, annotations }
    }
}

/// Where a parameter lies. An offset `is_explicit` if the source gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Anywhere,
    Register(u32),
    InBuffer { buffer: usize, offset: u32, is_explicit: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    /// Without padding. `fx_2_0` has matrices row by row, and the others as their majority says.
    Numbers(Vec<u32>),
    /// One for each element.
    Objects(Vec<Source>),
}

impl Value {
    /// The elements that are given.
    pub fn objects(&self) -> &[Source] {
        if let Self::Objects(sources) = self { sources } else { &[] }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub name: String,
    pub annotations: Vec<Parameter>,
    pub techniques: Vec<Technique>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Technique {
    pub name: String,
    pub annotations: Vec<Parameter>,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub name: String,
    pub annotations: Vec<Parameter>,
    pub states: Vec<Assignment>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub state: &'static State,
    pub index: u32,
    pub source: Source,
}

/// What a state or an object is set to.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Null,
    Constant(Vec<(NumberType, u32)>),
    String(String),
    Variable(String),
    Element(String, Index),
    Expression(Preshader),
    Shader(Shader),
    States(Vec<Assignment>),
}

/// The element of a class instance that is no array.
pub const NO_ELEMENT: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq)]
pub enum Index {
    Constant(u32),
    Variable(String),
    Expression(Preshader),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shader {
    pub bytecode: Vec<u8>,
    /// What a geometry shader streams out, for each stream.
    pub streams: Vec<String>,
    pub rasterized_stream: u32,
    /// The class instance, and its element, for each interface parameter.
    pub instances: Vec<(String, u32)>,
}

impl Effect {
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.groups.iter().flat_map(|group| &group.techniques).flat_map(|technique| &technique.passes)
    }
}
