//! What only an effect needs: techniques, annotations and the values of objects. Other profiles leave it empty.

use hlslc_base::{Location, Symbol};
pub use hlslc_syntax::ast::{Name as Line, TechniqueKind};
use hlslc_target::Profile;
use rustc_hash::FxHashMap;

use super::{BufferId, ExpressionId, FunctionId, Variable, VariableId};

#[derive(Debug, Default)]
pub struct Effect {
    pub globals: FxHashMap<VariableId, Global>,
    pub buffers: FxHashMap<BufferId, Buffer>,
    /// Those outside any group.
    pub techniques: Vec<Technique>,
    pub groups: Vec<Group>,
    /// The values of the expressions that only effects have, until a state or an initializer takes them.
    pub(crate) literals: FxHashMap<ExpressionId, Value>,
}

#[derive(Debug)]
pub struct Buffer {
    pub is_shared: bool,
    pub annotations: Vec<Annotation>,
}

#[derive(Debug, Default)]
pub struct Global {
    pub annotations: Vec<Annotation>,
    /// The initializer of an object, element by element.
    pub objects: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub variable: Variable,
    pub objects: Vec<Value>,
}

#[derive(Debug)]
pub struct Group {
    pub name: Symbol,
    pub location: Location,
    pub annotations: Vec<Annotation>,
    pub techniques: Vec<Technique>,
    /// How many techniques outside any group come before it.
    pub techniques_before: usize,
}

#[derive(Debug)]
pub struct Technique {
    pub kind: TechniqueKind,
    pub name: Option<Symbol>,
    pub location: Location,
    pub annotations: Vec<Annotation>,
    pub passes: Vec<Pass>,
}

#[derive(Debug)]
pub struct Pass {
    pub name: Option<Symbol>,
    pub annotations: Vec<Annotation>,
    pub states: Vec<State>,
}

/// `Name[index] = value;` or `Name(values);`
#[derive(Clone, Debug)]
pub struct State {
    pub name: Symbol,
    pub location: Location,
    pub index: Option<u32>,
    pub is_call: bool,
    pub values: Vec<Value>,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// Constant expressions, whose components follow each other.
    Constants(Vec<ExpressionId>),
    String(Symbol),
    /// A uniform.
    Variable(VariableId),
    /// A uniform array, and an index that counts through all its dimensions.
    Element(VariableId, Box<Value>),
    /// Numbers that depend on uniforms, as a function without parameters that returns them.
    Computed(FunctionId),
    /// A numeric variable or element, and the same as a function, for a state that has to convert it.
    Number(Box<Value>, FunctionId),
    States(Vec<State>),
    Compile(Compile),
    /// The lines of an `asm` block, and its keyword.
    Assembly(Vec<Line>, Location),
    /// The arguments of `ConstructGSWithSO`.
    StreamOut(Vec<Value>),
    /// The arguments of `BindInterfaces`.
    Bind(Vec<Value>),
    /// Anything else, which no state can take.
    Other,
}

/// `compile ps_2_0 f(x)` or `CompileShader(ps_4_0, f(x))`.
#[derive(Clone, Debug)]
pub struct Compile {
    pub profile: Profile,
    pub function: FunctionId,
    /// The function's uniform parameters, and their values.
    pub arguments: Vec<(VariableId, ExpressionId)>,
    pub location: Location,
}
