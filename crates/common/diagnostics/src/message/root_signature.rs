//! The messages of root signatures.

table! {}
