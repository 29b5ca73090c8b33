//! The messages of the analyses of optimised code.

table! {}
