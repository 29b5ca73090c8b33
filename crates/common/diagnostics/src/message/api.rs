//! The messages of the public API and the pipeline.

table! {}
