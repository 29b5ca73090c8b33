//! What only an effect needs: techniques, annotations and the values of objects. Other profiles leave it empty.

use hlslc_base::intern::Symbol;
use hlslc_base::profile::Profile;
use hlslc_base::source::Location;
pub use hlslc_syntax::ast::TechniqueKind;
use rustc_hash::FxHashMap;

use super::{BufferId, ExpressionId, FunctionId, Variable, VariableId};

#[derive(Debug, Default)]
pub struct Effect {
    pub globals: FxHashMap<VariableId, Global>,
    /// Whether each is `shared`, and its annotations.
    pub buffers: FxHashMap<BufferId, (bool, Vec<Annotation>)>,
    /// Those outside any group.
    pub techniques: Vec<Technique>,
    pub groups: Vec<Group>,
    /// The values of the expressions that only effects have, until a state or an initializer takes them.
    pub(crate) literals: FxHashMap<ExpressionId, Value>,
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
    /// A uniform array and an index.
    Element(VariableId, Box<Value>),
    /// Numbers that depend on uniforms, as a function without parameters that returns them.
    Computed(FunctionId),
    States(Vec<State>),
    /// The arguments are those of the function's uniform parameters.
    Compile {
        profile: Profile,
        function: FunctionId,
        arguments: Vec<(VariableId, ExpressionId)>,
        location: Location,
    },
    Assembly(Symbol, Location),
    /// The arguments of `ConstructGSWithSO`.
    StreamOut(Vec<Value>),
    /// The arguments of `BindInterfaces`.
    Bind(Vec<Value>),
    /// Anything else, which no state can take.
    Other,
}
