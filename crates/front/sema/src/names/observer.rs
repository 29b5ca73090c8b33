//! A way to watch the checker resolve names and give types.

use hlslc_base::source::{Location, Span};
use hlslc_syntax::ast;

use super::{Definition, Scope};
use crate::types::TypeId;

/// The checker tells an observer all of this in the order of the source, whatever errors that has. A compilation has
/// none.
pub trait Observer {
    fn define(&mut self, definition: Definition);

    /// The name at `location` stands for a definition: for a function, the overload that is chosen.
    fn refer(&mut self, location: Location, definition: Definition);

    /// A block or a namespace has ended. [`Scopes::visible`](super::Scopes::visible) gives the names at its end.
    fn scope(&mut self, span: Span, scope: Scope);

    /// The type is that before any conversion: [`TypeId::ERROR`] if the expression has none.
    fn expression(&mut self, id: ast::ExpressionId, ty: TypeId);
}
