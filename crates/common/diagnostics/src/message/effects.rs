//! The messages of effects.

table! {}
