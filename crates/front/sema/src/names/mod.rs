//! What names mean, for the checker and for whoever watches it.

mod binding;
mod overloads;
mod scopes;
mod spaces;
pub(crate) mod suggestion;

use hlslc_base::{Location, Span};
use hlslc_syntax::ast;

pub(crate) use self::binding::NameKind;
pub use self::binding::{Binding, Definition, Family, OverloadId, SpaceId, Specified, TemplateId, VulkanFunction};
pub(crate) use self::overloads::Callee;
pub(crate) use self::scopes::{Context, Found, Mark, Within};
pub use self::scopes::{Scope, Scopes};
pub(crate) use self::spaces::SpaceKind;
use crate::types::TypeId;

/// The checker tells an observer all of this in the order of the source, whatever errors that has. A compilation has
/// none.
pub trait Observer {
    fn define(&mut self, definition: Definition);

    /// The name at `location` stands for a definition: for a function, the overload that is chosen.
    fn refer(&mut self, location: Location, definition: Definition);

    /// A block or a namespace has ended. [`Scopes::visible`] gives the names at its end.
    fn scope(&mut self, span: Span, scope: Scope);

    /// The type is that before any conversion: [`TypeId::ERROR`] if the expression has none.
    fn expression(&mut self, id: ast::ExpressionId, ty: TypeId);
}
