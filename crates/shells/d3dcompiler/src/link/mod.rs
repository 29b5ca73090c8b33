//! The COM objects of linking. Each holds a type of `hlslc_link`, and a pointer to one of these interfaces must be to an
//! object of ours.

mod graph;
mod linker;
mod log;
mod module;
