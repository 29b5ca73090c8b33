//! Tells whether two compiled shaders do the same, with no GPU. `docs/diff.md` describes the method.
//!
//! Both are lifted to the IR. `interface` compares what they show to the application. Then each `trial` makes up a
//! world from a seed, `run` interprets both shaders in it, and `judge` compares what they did. `effect` does
//! that for each pair of shaders in two effects, and compares all the rest.

mod cost;
mod effect;
mod interface;
mod judge;
mod landmarks;
mod outcome;
mod preshader;
mod resources;
mod run;
mod scalars;
mod series;
mod shaders;
mod tables;
mod textures;
mod trial;
mod world;

pub use self::cost::{Cost, costs};
pub use self::effect::compare;
pub use self::shaders::{Verdict, compare_level9, compare_modules, lift};
