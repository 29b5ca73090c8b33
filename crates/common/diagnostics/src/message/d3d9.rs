//! The messages of the Direct3D 9 back end.

table! {}
