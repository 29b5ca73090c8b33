//! The messages of the DXBC back end.

table! {}
