//! The syntax tree: all of fxc's grammar, for shaders and effects.
//!
//! Nodes are small `Copy` values in the arenas of one [`Ast`], which every id, [`List`] and [`Symbol`] indexes:
//! `ast[id]` is a node, `ast[list]` a slice and `ast[symbol]` a `str`.
//!
//! - The tree is at most [`NESTING`](hlslc_base::limits::NESTING) deep. Runs of binary operators, of commas and of
//!   `else if` are lists. A chain that starts with a chain does not count, nor does a `?:` at the end of another:
//!   follow those in a loop.
//! - The parser tells type names from other names, and no more. Whether a modifier, semantic, register or initializer
//!   may stand where it does is the checker's to say.
//! - A source with a syntax error gives no tree, so there are no error nodes.

mod declaration;
mod expression;
mod statement;
mod types;

use std::ops::Index;

use hlslc_base::id::{IdVec, List, Pool};
use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::source::Location;

pub use declaration::{
    Attribute, Bindings, Buffer, BufferKind, Declaration, DeclarationId, Function, FunctionId, Group, PackOffset,
    Parameter, Pass, Register, State, StateValue, Technique, TechniqueKind, Variable,
};
pub use expression::{
    BinaryOperator, Expression, ExpressionId, ExpressionKind, FloatSuffix, IntegerSuffix, Operation, UnaryOperator,
};
pub use statement::{Arm, Case, Statement, StatementId, StatementKind};
pub use types::{
    Dimension, Majority, Modifiers, ObjectType, Record, RecordId, RecordKind, ScalarType, Shape, TypeId, TypeKind,
    TypeSpecifier,
};

/// An identifier, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub location: Location,
}

macro_rules! define_ast {
    (arenas { $($arena:ident: $id:ty => $node:ty,)* } pools { $($pool:ident: $item:ty,)* }) => {
        /// One parsed source, with all that it includes.
        #[derive(Debug)]
        pub struct Ast {
            pub names: Interner,
            /// The file's declarations, in order.
            pub top_level: List<DeclarationId>,
            $(pub $arena: IdVec<$id, $node>,)*
            $(pub $pool: Pool<$item>,)*
        }

        impl Ast {
            /// A tree with no nodes.
            pub fn new(names: Interner) -> Self {
                Self { names, top_level: List::EMPTY, $($arena: IdVec::new(),)* $($pool: Pool::default(),)* }
            }
        }

        $(impl Index<$id> for Ast {
            type Output = $node;

            #[inline]
            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        })*

        $(impl Index<List<$item>> for Ast {
            type Output = [$item];

            #[inline]
            fn index(&self, list: List<$item>) -> &[$item] {
                &self.$pool[list]
            }
        })*
    };
}

define_ast! {
    arenas {
        expressions: ExpressionId => Expression,
        statements: StatementId => Statement,
        declarations: DeclarationId => Declaration,
        types: TypeId => TypeSpecifier,
        records: RecordId => Record,
        functions: FunctionId => Function,
    }
    pools {
        expression_lists: ExpressionId,
        statement_lists: StatementId,
        declaration_lists: DeclarationId,
        type_lists: TypeId,
        paths: Name,
        operations: Operation,
        arms: Arm,
        cases: Case,
        dimensions: Dimension,
        variables: Variable,
        parameters: Parameter,
        attributes: Attribute,
        registers: Register,
        states: State,
        passes: Pass,
    }
}

impl Index<Symbol> for Ast {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.names[symbol]
    }
}

const _: () = assert!(size_of::<Expression>() <= 24);
const _: () = assert!(size_of::<Statement>() <= 32);
