//! The functions. `flow` walks each body once, and `pack` finds the lanes of each vector operation, which then go
//! together to `arithmetic`, `matrix`, `memory`, `atomic`, `image`, `ray`, `search`, `varyings` or `wave`.

mod arithmetic;
mod atomic;
mod context;
pub mod entry;
mod flow;
mod image;
mod matrix;
mod memory;
mod mesh;
mod pack;
mod ray;
mod search;
mod values;
mod varyings;
mod wave;
