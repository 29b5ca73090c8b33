//! Typed expressions.

use hlslc_base::{List, Location, Symbol};
use hlslc_syntax::ast::{BinaryOperator, Direction};

use super::{Bits, ExpressionId, FunctionId, MethodCallId, UnaryOperator, VariableId};
use crate::builtins::intrinsic::Intrinsic;
use crate::types::{BitRange, TypeId};

#[derive(Clone, Copy, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: TypeId,
    pub location: Location,
}

/// Operands are evaluated from left to right unless stated, and all of them always: `&&`, `||` and `?:`
/// short-circuit only where they are marked as lazy.
///
/// An *l-value*, which can be stored to, is a `Variable` or a writable `Element`, or a `Field`, `Index`, `Swizzle` or
/// `Convert` of an l-value. A `Convert` in an l-value only picks components: it never changes them.
#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind {
    /// All components, in [`Program::constants`](super::Program::constants).
    Constant(List<Bits>),
    String(Symbol),
    /// An object that names no resource: `NULL`, a `sampler_state` or a compiled shader.
    Null,
    Variable(VariableId),
    /// `index` counts in [`Types::fields`](crate::types::Types::fields) of the base's type.
    Field {
        base: ExpressionId,
        index: u32,
    },
    /// Bits of an integer, extended as this node's type asks. It may be the place of an `Assign` or an `Update`, but is
    /// no l-value otherwise.
    BitField {
        word: ExpressionId,
        bits: BitRange,
    },
    /// An element of an array, a row of a matrix or a lane of a vector. The index is an `int` or a `uint`. Even a
    /// `Constant` may be out of range: fxc minds that only in code that survives.
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    /// Components of a scalar, vector or matrix.
    Swizzle {
        base: ExpressionId,
        components: Swizzle,
    },
    /// `resource[coordinates]` of a texture, a typed buffer or a structured buffer, and its `Load`. The coordinates
    /// are `uint`s. `level` is the `uint` of `.mips[level]` or `.sample[level]`.
    Element {
        resource: ExpressionId,
        coordinates: ExpressionId,
        level: Option<ExpressionId>,
    },
    /// The struct in a `ConstantBuffer<T>` or a `TextureBuffer<T>`.
    BufferContents(ExpressionId),
    /// The operand as this node's type: see [`Reshape`](crate::types::Reshape).
    Convert(ExpressionId),
    /// A class instance as one of its interfaces. If it is an l-value, the interface refers to that.
    AsInterface(ExpressionId),
    /// An initializer or constructor: the operands' components in order, each converted to the type of the component
    /// that it fills. The counts match.
    Construct(List<ExpressionId>),
    /// The operand has the type of the result.
    Unary {
        operator: UnaryOperator,
        operand: ExpressionId,
    },
    /// `first`, then each step applied to the value so far.
    Binary {
        first: ExpressionId,
        steps: List<Step>,
    },
    /// `then` and `otherwise` have the type of the result. The condition is one `bool`, or one for each component.
    Select {
        condition: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
        /// Only the chosen arm is evaluated. The condition is then one `bool`.
        is_lazy: bool,
    },
    /// `value` has the type of the place. The result is the value, or as an l-value that place.
    Assign {
        place: ExpressionId,
        value: ExpressionId,
    },
    /// `+=`, `++` and their like. Converts the place's value to the operand's
    /// type, applies the operator, converts the result back and stores it.
    Update {
        place: ExpressionId,
        operator: BinaryOperator,
        operand: ExpressionId,
        yields: Yields,
    },
    /// The comma operator: the value is that of the last, unless the type is `void`.
    Sequence(List<ExpressionId>),
    /// One argument for each parameter, `this` included. If the function belongs to an interface, `this` is an `In`
    /// argument, and [`Program::implementation`](super::Program::implementation) says what to run for each class.
    Call {
        function: FunctionId,
        arguments: List<Argument>,
    },
    Intrinsic {
        intrinsic: Intrinsic,
        arguments: List<Argument>,
    },
    Method(MethodCallId),
    /// It stands for an expression with an error. A program that has one is not compiled.
    Error,
}

/// Up to four indexes into a value's components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swizzle {
    length: u8,
    components: [u8; 4],
}

impl Swizzle {
    /// Fails for more than four components.
    pub fn new(components: &[u8]) -> Option<Self> {
        let mut swizzle = Self { length: components.len() as u8, ..Self::default() };
        swizzle.components.get_mut(..components.len())?.copy_from_slice(components);
        Some(swizzle)
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.components[..usize::from(self.length)]
    }
}

/// One link of an operator chain. The value so far is converted to the operand's type, if it has another, and is the
/// left side.
///
/// Arithmetic never has `bool` operands. Shifts have integers. `BitAnd`, `BitOr` and `BitXor` have integers, `And`
/// and `Or` have `bool`s. Only `Equal` and `NotEqual` compare `bool`s.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub operator: BinaryOperator,
    /// Of `And` and `Or` on scalars: the operand is evaluated only if it decides.
    pub is_lazy: bool,
    pub operand: ExpressionId,
    /// The type of the result.
    pub ty: TypeId,
    pub location: Location,
}

/// Which value of the place an [`ExpressionKind::Update`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Old,
    New,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// For `In`, a value of type `ty`. Otherwise an l-value, which may have another type: convert it to `ty` on the way
    /// in, and from `ty` on the way out.
    pub value: ExpressionId,
    /// The parameter's type.
    pub ty: TypeId,
    /// `this` is `InOut` where it is an l-value, which is not copied: the method works on that. Otherwise it is `In`.
    pub direction: Direction,
}

const _: () = assert!(size_of::<Expression>() <= 24);
