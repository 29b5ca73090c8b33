//! What an application can look up in an effect.

use super::types::Type;

/// The parameters and techniques of an effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The constant and texture buffers. `fx_2_0` has none.
    pub buffers: Vec<ParameterBuffer>,
    /// Its uniforms and objects.
    pub parameters: Vec<Parameter>,
    /// The techniques outside any `fxgroup` are in a group with no name.
    pub groups: Vec<Group>,
}

/// A buffer that holds parameters of an [`Effect`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterBuffer {
    /// As in the source, or `$Globals`.
    pub name: String,
    /// In bytes.
    pub size: u32,
    /// What stands in its angle brackets.
    pub annotations: Vec<Parameter>,
}

/// A parameter of an [`Effect`], or an annotation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// As in the source.
    pub name: String,
    /// Its type. In `fx_2_0` the members of a struct have no offsets.
    pub ty: Type,
    /// Empty if it has none.
    pub semantic: String,
    /// Whether effects share it through a pool.
    pub is_shared: bool,
    /// The name of its buffer and its offset there, if it is in one.
    pub place: Option<(String, u32)>,
    /// The numbers or strings of its initializer, in order.
    pub value: Option<Vec<Literal>>,
    /// What stands in its angle brackets.
    pub annotations: Vec<Parameter>,
}

/// One component of the value of a [`Parameter`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Literal {
    /// `float` or `half`.
    Float(f32),
    /// `int`
    Int(i32),
    /// `uint`
    Uint(u32),
    /// `bool`
    Bool(bool),
    /// `string`
    String(String),
}

/// An `fxgroup`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// As in the source.
    pub name: String,
    /// What stands in its angle brackets.
    pub annotations: Vec<Parameter>,
    /// In order of declaration.
    pub techniques: Vec<Technique>,
}

/// A `technique`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Technique {
    /// Empty if it has none.
    pub name: String,
    /// What stands in its angle brackets.
    pub annotations: Vec<Parameter>,
    /// In order of declaration.
    pub passes: Vec<Pass>,
}

/// A `pass`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// Empty if it has none.
    pub name: String,
    /// What stands in its angle brackets.
    pub annotations: Vec<Parameter>,
    /// The name and the index of each state that it sets.
    pub states: Vec<(&'static str, u32)>,
}
