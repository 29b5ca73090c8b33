//! The messages of the elaborator.

table! {}
