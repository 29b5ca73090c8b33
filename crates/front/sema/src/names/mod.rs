//! What names mean, for the checker and for whoever watches it.

mod observer;
mod scopes;
pub(crate) mod suggestion;

pub use self::observer::Observer;
pub use self::scopes::{Binding, Definition, Scope, Scopes, SpaceId, Specified};
pub(crate) use self::scopes::{Mark, NameKind};
