//! The messages of the checker.

table! {}
