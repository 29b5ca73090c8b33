//! The syntax tree: all of fxc's grammar, for shaders and effects, and all of DXC's.
//!
//! Nodes are small `Copy` values in the arenas of one [`Ast`], which every id, [`List`] and [`Symbol`] indexes:
//! `ast[id]` is a node, `ast[list]` a slice and `ast[symbol]` a `str`.
//!
//! - The tree is at most [`NESTING`](hlslc_base::limits::NESTING) deep. Runs of binary operators, of commas and of
//!   `else if` are lists. A chain that starts with a chain does not count, nor does a `?:` at the end of another:
//!   follow those in a loop.
//! - The parser tells type names from other names, and no more. Whether a modifier, semantic, register or initializer
//!   may stand where it does is the checker's to say.
//! - Every source gives a tree. A statement or declaration with a syntax error is an `Error` node.
//! - A node holds where it starts. Where it ends is in a side table: see [`Ast::expression_span`] and its like.

mod declaration;
mod expression;
mod ids;
mod numeric;
pub(crate) mod object;
mod path;
mod statement;
mod types;

pub use declaration::{
    Attribute, Attributes, Bindings, Buffer, BufferKind, Declaration, Function, Group, PackOffset, Parameter, Pass,
    Register, State, StateValue, Technique, TechniqueKind, Variable,
};
pub use expression::{BinaryOperator, Expression, ExpressionKind, Operation, UnaryOperator};
use hlslc_base::{IdVec, Interner, List, Location, Pool, Span, Symbol, index_fields};
pub use ids::{DeclarationId, EnumId, ExpressionId, FunctionId, Name, RecordId, StatementId, TypeId};
pub use numeric::{Majority, ScalarType, Shape};
pub use object::{ArrayRole, Dialect, EffectObject, ObjectKind, ObjectType, Permission, StreamKind};
pub use path::{Path, Segment, Template, TemplateParameter, TemplateParameterKind, TypeOrValue};
pub use statement::{Arm, Case, Label, Statement, StatementKind};
pub use types::{Dimension, Direction, Enum, Enumerator, Modifiers, Record, RecordKind, TypeKind, TypeSpecifier};

/// The last token of each node.
#[derive(Debug)]
pub(crate) struct Ends {
    pub expressions: IdVec<ExpressionId, Location>,
    pub statements: IdVec<StatementId, Location>,
    pub types: IdVec<TypeId, Location>,
    /// With the first token, which a declaration does not hold.
    pub declarations: IdVec<DeclarationId, Span>,
}

/// A number in brackets says how many tokens of typical code make one item.
macro_rules! define_ast {
    (
        arenas { $($arena:ident$([$per_node:literal])?: $id:ty => $node:ty,)* }
        pools { $($pool:ident$([$per_item:literal])?: $item:ty,)* }
    ) => {
        /// One parsed source, with all that it includes.
        #[derive(Debug)]
        pub struct Ast {
            pub names: Interner,
            /// The file's declarations, in order.
            pub top_level: List<DeclarationId>,
            pub(crate) ends: Ends,
            $(pub $arena: IdVec<$id, $node>,)*
            $(pub $pool: Pool<$item>,)*
        }

        impl Ast {
            /// A tree with no nodes, and room for those of this many tokens.
            pub(crate) fn new(names: Interner, tokens: usize) -> Self {
                // A small source is far from typical.
                let tokens = tokens + 128;
                Self {
                    names,
                    top_level: List::EMPTY,
                    ends: Ends {
                        expressions: IdVec::with_capacity(tokens / 2),
                        statements: IdVec::with_capacity(tokens / 10),
                        types: IdVec::with_capacity(tokens / 8),
                        declarations: IdVec::with_capacity(tokens / 12),
                    },
                    $($arena: IdVec::with_capacity(0 $(+ tokens / $per_node)?),)*
                    $($pool: Pool::with_capacity(0 $(+ tokens / $per_item)?),)*
                }
            }
        }

        index_fields!(Ast {
            names: Symbol => str,
            $($arena: $id => $node,)*
            $($pool: List<$item> => [$item],)*
        });
    };
}

define_ast! {
    arenas {
        expressions[2]: ExpressionId => Expression,
        statements[10]: StatementId => Statement,
        declarations[12]: DeclarationId => Declaration,
        types[8]: TypeId => TypeSpecifier,
        records: RecordId => Record,
        enums: EnumId => Enum,
        functions: FunctionId => Function,
    }
    pools {
        expression_lists[8]: ExpressionId,
        statement_lists[10]: StatementId,
        declaration_lists[12]: DeclarationId,
        type_lists: TypeId,
        lines: Name,
        paths: Segment,
        template_arguments: TypeOrValue,
        template_parameters: TemplateParameter,
        enumerators: Enumerator,
        operations[12]: Operation,
        arms: Arm,
        cases: Case,
        dimensions: Dimension,
        variables[12]: Variable,
        parameters: Parameter,
        attributes: Attribute,
        registers: Register,
        states: State,
        passes: Pass,
    }
}

impl Ast {
    pub fn expression_span(&self, id: ExpressionId) -> Span {
        Span { first: self[id].location, last: self.ends.expressions[id] }
    }

    pub fn statement_span(&self, id: StatementId) -> Span {
        Span { first: self[id].location, last: self.ends.statements[id] }
    }

    pub fn type_span(&self, id: TypeId) -> Span {
        Span { first: self[id].location, last: self.ends.types[id] }
    }

    pub fn declaration_span(&self, id: DeclarationId) -> Span {
        self.ends.declarations[id]
    }
}

const _: () = assert!(size_of::<Expression>() <= 24);
const _: () = assert!(size_of::<Statement>() <= 32);
