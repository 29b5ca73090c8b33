//! What nodes refer to each other by.

use hlslc_base::{Location, Symbol, define_id};

define_id! {
    pub struct DeclarationId;
    pub struct FunctionId;
    pub struct ExpressionId;
    pub struct StatementId;
    /// One place where a type is written.
    pub struct TypeId;
    pub struct RecordId;
    pub struct EnumId;
}

/// An identifier, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub location: Location,
}
