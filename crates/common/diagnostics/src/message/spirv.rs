//! The messages of the SPIR-V back end.

table! {}
