//! Expressions, with the initializer lists and effect values that stand in their places.

use hlslc_base::{List, Location, Symbol};

use super::{DeclarationId, ExpressionId, Name, Path, ScalarType, State, TypeId, TypeOrValue};

/// Parentheses leave no node.
#[derive(Clone, Copy, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    /// The expression's first token.
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind {
    Bool(bool),
    /// A decimal, octal, hexadecimal or character literal. It has no sign.
    Integer(u64, ScalarType),
    /// `1.5`, `1e3f`, `1.#INF`. The value is not yet rounded to the suffix's type.
    Float(f64, ScalarType),
    /// Adjacent literals are joined, and escapes are resolved. Each `char` stands for one byte, as in Latin-1.
    String(Symbol),
    /// `NULL`
    Null,
    Name(Symbol),
    /// More than a name: `a::b` or `f<T>`.
    Path(Path),
    Unary(UnaryOperator, ExpressionId),
    /// Binary operators, folded from the left whatever their precedence: `a * b + c * d` is `a`, then `* b`, then
    /// `+ (c * d)`. There is one operation at least.
    Chain {
        first: ExpressionId,
        rest: List<Operation>,
    },
    /// `target = value`, or `target += value` and the like.
    Assign {
        operator: Option<BinaryOperator>,
        target: ExpressionId,
        value: ExpressionId,
    },
    Conditional {
        condition: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
    },
    /// `a, b, c`, with two expressions or more.
    Comma(List<ExpressionId>),
    /// `(T)operand`
    Cast {
        target: TypeId,
        operand: ExpressionId,
    },
    /// `T(arguments)`, where `T` is a built-in type, or for fxc a declared one.
    Construct {
        target: TypeId,
        arguments: List<ExpressionId>,
    },
    /// For fxc the callee is a `Name`, a `Path`, or a `Member` for a method call.
    Call {
        callee: ExpressionId,
        arguments: List<ExpressionId>,
    },
    /// A field or a swizzle.
    Member {
        base: ExpressionId,
        member: Name,
    },
    /// `base.Base::member` or `base.method<T>`
    MemberPath {
        base: ExpressionId,
        path: Path,
    },
    SizeOf(TypeOrValue),
    /// A condition that declares one variable: the `int a = b` of `if (int a = b)`.
    Declared(DeclarationId),
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    /// `{ a, { b, c } }`. Only an initializer, a default argument, a state's value or an item of other braces.
    Braces(List<ExpressionId>),
    /// `sampler_state { ... }`, `stateblock_state { ... }`, or the block in `BlendState b { ... };`. Such bare blocks,
    /// one or more, are the items of `Braces`.
    States(List<State>),
    /// `compile ps_2_0 f(x)` or `CompileShader(ps_4_0, f(x))`. `call` is a `Call`. `ConstructGSWithSO(...)` is an
    /// ordinary call around this.
    Compile {
        profile: Name,
        call: ExpressionId,
    },
    /// `asm { ... }`: the preprocessed text of each line between the braces.
    Assembly(List<Name>),
}

/// One step of a chain: the value so far is the left operand.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub operator: BinaryOperator,
    pub operand: ExpressionId,
    /// The operator's token.
    pub location: Location,
}

spelled_enum! {
    pub enum UnaryOperator {
        Plus = "+",
        Negate = "-",
        LogicalNot = "!",
        BitNot = "~",
        PreIncrement = "++",
        PreDecrement = "--",
        PostIncrement = "++",
        PostDecrement = "--",
    }
}

spelled_enum! {
    pub enum BinaryOperator {
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Remainder = "%",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        BitAnd = "&",
        BitOr = "|",
        BitXor = "^",
        And = "&&",
        Or = "||",
        Less = "<",
        LessEqual = "<=",
        Greater = ">",
        GreaterEqual = ">=",
        Equal = "==",
        NotEqual = "!=",
    }
}

impl BinaryOperator {
    /// The result for two `bool`s, or two 32-bit integers extended by their signs. A division by zero has none.
    pub fn on_integers(self, left: i64, right: i64) -> Option<u32> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
            Self::ShiftLeft => left << (right & 31),
            Self::ShiftRight => left >> (right & 31),
            Self::BitAnd | Self::And => left & right,
            Self::BitOr | Self::Or => left | right,
            Self::BitXor => left ^ right,
            _ => self.compare(left, right)?.into(),
        } as u32)
    }

    /// The result, if this is a comparison.
    pub fn compare<T: PartialOrd>(self, left: T, right: T) -> Option<bool> {
        Some(match self {
            Self::Less => left < right,
            Self::LessEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterEqual => left >= right,
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            _ => return None,
        })
    }
}
