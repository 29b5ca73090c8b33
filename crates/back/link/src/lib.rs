//! The linker: it makes a vertex or pixel shader of the functions of libraries, hlslc's or fxc's.
//!
//! A [`Graph`] says which functions are called and what passes between them, and an [`Instance`] of each library where
//! its resources are bound. [`link()`] then takes these steps:
//!
//! 1. `callee` finds each function, and lifts its bytecode to the IR;
//! 2. `signature` and `resources` make the interface of the shader;
//! 3. `compose` walks the graph, and has `inline` copy each function through one builder;
//! 4. the optimiser and the back end take the result as they take that of a source.
//!
//! For a level 9 shader, the last two steps run again on the functions' Direct3D 9 programs.

mod callee;
mod compose;
mod graph;
mod inline;
mod instance;
mod link;
mod macros;
mod resources;
mod signature;
mod text;

pub use self::graph::{Graph, NodeId, Port};
pub use self::instance::{Instance, Refusal, Source};
pub use self::link::{link, target};
pub use self::signature::ClipPlanes;
pub use self::text::hlsl;
