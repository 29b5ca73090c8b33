//! The messages of semantics, signatures and bindings.

table! {}
