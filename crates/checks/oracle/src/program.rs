//! The tree of a generated program. It shares nothing with the compiler's.

use std::rc::Rc;

use hlslc_target::{Profile, Stage};

pub use crate::number::Element;
use crate::operation::Operation;
use crate::wave::Wave;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// With one lane it is a scalar.
    Vector(Element, usize),
    /// Of floats: rows, then columns.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    /// Its one component is the number of its register.
    Texture,
}

#[derive(Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Type>,
}

impl Type {
    pub const BOOL: Self = Self::Vector(Element::Bool, 1);
    pub const INT: Self = Self::Vector(Element::Int, 1);
    pub const FLOAT4: Self = Self::Vector(Element::Float, 4);

    /// The kind of each component, in order. A texture's is `None`.
    pub fn components(&self) -> Vec<Option<Element>> {
        match self {
            Self::Void => Vec::new(),
            Self::Vector(scalar, lanes) => vec![Some(*scalar); *lanes],
            Self::Matrix(rows, columns) => vec![Some(Element::Float); rows * columns],
            Self::Array(element, length) => element.components().repeat(*length),
            Self::Struct(record) => record.fields.iter().flat_map(Self::components).collect(),
            Self::Texture => vec![None],
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Void => 0,
            Self::Vector(_, lanes) => *lanes,
            Self::Matrix(rows, columns) => rows * columns,
            Self::Array(element, length) => element.size() * length,
            Self::Struct(record) => record.fields.iter().map(Self::size).sum(),
            Self::Texture => 1,
        }
    }

    pub fn has_texture(&self) -> bool {
        match self {
            Self::Array(element, _) => element.has_texture(),
            Self::Struct(record) => record.fields.iter().any(Self::has_texture),
            _ => *self == Self::Texture,
        }
    }

    /// The element of a vector or a matrix.
    pub fn scalar(&self) -> Option<Element> {
        match self {
            Self::Vector(scalar, _) => Some(*scalar),
            Self::Matrix(..) => Some(Element::Float),
            _ => None,
        }
    }

    /// What `[]` gives, and how many of those there are.
    pub fn elements(&self) -> Option<(Self, usize)> {
        match self {
            Self::Vector(scalar, lanes @ 2..) => Some((Self::Vector(*scalar, 1), *lanes)),
            Self::Matrix(rows, columns) => Some((Self::Vector(Element::Float, *columns), *rows)),
            Self::Array(element, length) => Some((Self::clone(element), *length)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Variable {
    /// No two in a program have the same.
    pub name: String,
    pub ty: Type,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Private,
    /// Memory that atomic operations can reach, which only one thread has.
    Memory,
    /// The same, as this thread's element of an array.
    Element,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub ty: Type,
    pub kind: ExpressionKind,
    pub operands: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    /// A scalar.
    Literal(f64),
    Variable(Rc<Variable>),
    Field(usize),
    Index,
    /// Lanes of a vector, or components of a matrix, which are counted row by row.
    Swizzle(Vec<usize>),
    /// A scalar operand stands for each component.
    Operation(&'static Operation),
    Dot,
    /// Of two matrices, or of a matrix and a vector in either order.
    Mul,
    Cross,
    Transpose,
    Any,
    All,
    /// Converts each component, after repeating a scalar or dropping lanes.
    Cast,
    /// `float3(a, b)`: the operands' components, converted.
    Construct,
    /// The same in braces, to initialise a variable.
    List,
    /// A texture and a column of it.
    Load,
    Call(usize),
    /// `a ? b : c` in HLSL 2021, which evaluates only one arm. That may have effects.
    Choice,
    /// Likewise `a && b`, or `a || b` if the first operand decides by being true.
    ShortCircuit {
        decides: bool,
    },
    /// A statement has at most one of these, and a loop at most one more in its guard.
    Wave(&'static Wave),
    /// The `int` index of the thread in its wave.
    Lane,
}

impl Expression {
    pub fn new(ty: Type, kind: ExpressionKind, operands: impl Into<Vec<Self>>) -> Self {
        Self { ty, kind, operands: operands.into() }
    }

    pub fn literal(scalar: Element, value: f64) -> Self {
        Self::new(Type::Vector(scalar, 1), ExpressionKind::Literal(value), [])
    }

    pub fn int(value: usize) -> Self {
        Self::literal(Element::Int, value as f64)
    }

    pub fn variable(variable: &Rc<Variable>) -> Self {
        Self::new(variable.ty.clone(), ExpressionKind::Variable(variable.clone()), [])
    }

    /// An operation whose result has the type of its first operand.
    pub fn apply(operation: &'static Operation, operands: impl Into<Vec<Self>>) -> Self {
        let operands = operands.into();
        Self::new(operands[0].ty.clone(), ExpressionKind::Operation(operation), operands)
    }

    pub fn cast(self, ty: Type) -> Self {
        if self.ty == ty { self } else { Self::new(ty, ExpressionKind::Cast, [self]) }
    }

    pub fn swizzle(self, lanes: Vec<usize>) -> Self {
        let scalar = self.ty.scalar().expect("only numbers have swizzles");
        Self::new(Type::Vector(scalar, lanes.len()), ExpressionKind::Swizzle(lanes), [self])
    }
}

pub type Block = Vec<Statement>;

/// - `Atomic` declares its `result`, which gets what the place held.
/// - In `Rotate`, between two barriers, each thread takes the next one's element of a shared array. Only the entry
///   point's own block has these.
/// - In `Switch`, a case with no labels is the default. Each ends in a `break`, but for the first `falling`.
#[derive(Clone, Debug)]
pub enum Statement {
    Declare { variable: Rc<Variable>, value: Expression, is_precise: bool },
    Assign { place: Expression, operation: Option<&'static Operation>, value: Expression },
    Atomic { operation: &'static Operation, place: Expression, operands: Vec<Expression>, result: Option<Rc<Variable>> },
    Rotate(Rc<Variable>),
    Call(Expression),
    If { attribute: &'static str, condition: Expression, then: Block, otherwise: Block },
    Switch { attribute: &'static str, selector: Expression, cases: Vec<(Vec<usize>, Block)>, falling: usize },
    Loop(Box<Loop>),
    Break,
    Continue,
    Discard,
    Return(Option<Expression>),
}

/// A loop whose counter, which its body only reads, runs between 0 and a limit.
#[derive(Clone, Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub hint: LoopHint,
    pub counter: Rc<Variable>,
    pub limit: Expression,
    /// A further condition for going on.
    pub guard: Option<Expression>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopForm {
    /// `for (i = 0; i < limit; i++)`
    Up,
    /// `for (i = limit; i > 0; i -= 1)`
    Down,
    /// `while (i++ < limit)`
    While,
    /// `do ... while (++i < limit)`
    Do,
    /// `for (;;) { if (!(i++ < limit)) break; ... }`
    Forever,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    None,
    Loop,
    Unroll,
    UnrollAtMost(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    InOut,
    Out,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<(Direction, Rc<Variable>)>,
    pub result: Type,
    pub body: Block,
    pub purity: Purity,
    /// The types of its `in` vectors are deduced.
    pub is_template: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purity {
    /// It writes nothing but its own variables, so the order of evaluation around a call does not matter.
    Pure,
    Impure,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub storage: Storage,
    pub variable: Rc<Variable>,
    pub value: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Uniform,
    Texture,
    Table,
    Static,
    /// The entry point gives it its first value.
    Shared,
}

/// A compute shader of one thread or of two by two, or a pixel shader that draws one quad.
#[derive(Clone, Debug)]
pub struct Program {
    pub seed: u64,
    pub options: hlslc::Options,
    pub profile: Profile,
    pub invocations: usize,
    pub structs: Vec<Rc<Struct>>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    /// A `float2`: the column and the row of the pixel or the thread.
    pub position: Rc<Variable>,
    /// Vectors of four, which start as zeros: render targets, or a thread's elements of buffers.
    pub outputs: Vec<Rc<Variable>>,
    pub main: Block,
}

pub const QUAD: [[usize; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];
pub const TEXTURE_WIDTH: usize = 2;

/// What the textures hold.
pub fn texel(register: usize, column: usize) -> [f64; 4] {
    std::array::from_fn(|lane| (8 * register + 4 * column + lane) as f64 / 2.0)
}

impl Program {
    pub fn is_compute(&self) -> bool {
        self.profile.stage == Stage::Compute
    }

    /// The column and row of each invocation.
    pub fn positions(&self) -> &'static [[usize; 2]] {
        &QUAD[..self.invocations]
    }

    pub fn globals_in(&self, storage: Storage) -> impl Iterator<Item = &Global> {
        self.globals.iter().filter(move |global| global.storage == storage)
    }

    /// Each component of the constant buffer, in order.
    pub fn uniforms(&self) -> impl Iterator<Item = (Element, f64)> {
        let kinds = |global: &Global| global.variable.ty.components().into_iter().flatten();
        self.globals_in(Storage::Uniform).flat_map(move |global| kinds(global).zip(global.value.iter().copied()))
    }
}
