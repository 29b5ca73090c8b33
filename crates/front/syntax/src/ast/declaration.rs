//! Declarations: variables, functions, buffers, namespaces and the techniques of effects.

use hlslc_base::{List, Location, Symbol};
use hlslc_diagnostics::Reported;

use super::{DeclarationId, Dimension, ExpressionId, FunctionId, Modifiers, Name, Path, StatementId, Template, TypeId};

#[derive(Clone, Copy, Debug)]
pub enum Declaration {
    /// Globals, locals, fields or annotations of one type. `struct S { ... };` has no variables.
    Variables {
        attributes: List<Attribute>,
        specifier: TypeId,
        variables: List<Variable>,
    },
    /// Each of `names` has a name and dimensions only. `using A = T;` is one too.
    Typedef {
        specifier: TypeId,
        names: List<Variable>,
    },
    Function(FunctionId),
    Buffer(Buffer),
    Namespace {
        name: Name,
        members: List<DeclarationId>,
    },
    Technique(Technique),
    Group(Group),
    Template(Template),
    /// `using a::b;`
    Using(Path),
    /// `using namespace a;`
    UsingNamespace(Path),
    /// `_Static_assert(condition, "message");`
    StaticAssert {
        condition: ExpressionId,
        message: Option<ExpressionId>,
    },
    /// What means nothing to DXC: a technique, an object of effects, or an explicit instantiation.
    Ignored,
    /// The tokens that the parser skipped after a syntax error.
    Error(Reported),
}

/// `name[2] : SEMANTIC : register(c0) <annotations> = initializer`
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// The `S` of `int S::count`, which defines a static field.
    pub qualifier: Path,
    pub name: Name,
    /// Outermost first.
    pub dimensions: List<Dimension>,
    pub bindings: Bindings,
    /// Each is `Variables`.
    pub annotations: List<DeclarationId>,
    pub initializer: Option<ExpressionId>,
}

/// All that follows colons after a declared name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bindings {
    /// As written, with its index: `TexCoord3`. Of several, the last.
    pub semantic: Option<Name>,
    pub registers: List<Register>,
    pub pack_offset: Option<PackOffset>,
    /// Of a bit field.
    pub width: Option<ExpressionId>,
    /// `read(...)` and `write(...)`, of a field of a payload.
    pub access: Option<hlslc_interface::PayloadAccess>,
}

/// `register(t3)`, `register(ps_5_0, t3[2], space1)` or `register(space1)`
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// A profile or its prefix, such as `ps`.
    pub profile: Option<Symbol>,
    /// The first letter in lower case, whichever it is. `None` when there is only a space.
    pub class: Option<u8>,
    /// `None` when what follows the letter is not a number.
    pub index: Option<u32>,
    /// What is in brackets, to be added to the index.
    pub offset: Option<ExpressionId>,
    pub space: Option<u32>,
    pub location: Location,
}

/// `packoffset(c3.y)`
#[derive(Clone, Copy, Debug)]
pub struct PackOffset {
    /// The first letter in lower case. Only `c` means anything.
    pub class: u8,
    pub register: u32,
    /// 0 to 3.
    pub component: u8,
    pub location: Location,
}

/// `[name(arguments)]` or `[[namespace::name(arguments)]]`
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub namespace: Option<Symbol>,
    pub name: Name,
    pub arguments: List<ExpressionId>,
}

pub type Attributes = List<Attribute>;

/// A function or a method.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub attributes: List<Attribute>,
    /// It carries the function's modifiers too, such as `inline` and `static`.
    pub result: TypeId,
    /// The `S` of `float S::area() { ... }`.
    pub qualifier: Path,
    pub name: Name,
    /// Empty for `(void)`.
    pub parameters: List<Parameter>,
    pub bindings: Bindings,
    /// A `Block`, or `None` for a prototype.
    pub body: Option<StatementId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub attributes: List<Attribute>,
    pub specifier: TypeId,
    /// Its initializer is the default argument.
    pub variable: Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    /// `cbuffer`
    Constant,
    /// `tbuffer`
    Texture,
    /// `$Globals` and `$Params`, which only the checker makes.
    Globals,
    Parameters,
}

#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub kind: BufferKind,
    pub attributes: List<Attribute>,
    pub modifiers: Modifiers,
    pub name: Name,
    pub bindings: Bindings,
    pub annotations: List<DeclarationId>,
    /// Mostly `Variables`, but fxc allows here all that it allows in a file.
    pub members: List<DeclarationId>,
}

spelled_enum! {
    pub enum TechniqueKind {
        Direct3d9 = "technique",
        Direct3d10 = "technique10",
        Direct3d11 = "technique11",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Technique {
    pub kind: TechniqueKind,
    pub name: Option<Name>,
    pub annotations: List<DeclarationId>,
    pub passes: List<Pass>,
    pub location: Location,
}

/// `fxgroup name { ... }`
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub name: Name,
    pub annotations: List<DeclarationId>,
    /// Each is a `Technique`.
    pub techniques: List<DeclarationId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub name: Option<Name>,
    pub annotations: List<DeclarationId>,
    pub states: List<State>,
    pub location: Location,
}

/// One line of a pass or a state block. Its names, such as `LINEAR`, need not be declared anywhere.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub name: Name,
    /// The 1 of `BlendEnable[1] = true`.
    pub index: Option<u32>,
    pub value: StateValue,
}

#[derive(Clone, Copy, Debug)]
pub enum StateValue {
    /// `Name = value;`
    Assign(ExpressionId),
    /// `Name = <value>;`
    Reference(ExpressionId),
    /// `SetBlendState(arguments);`
    Call(List<ExpressionId>),
}
