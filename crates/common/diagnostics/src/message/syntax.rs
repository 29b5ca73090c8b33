//! The messages of the preprocessor and the parser.

table! {}
