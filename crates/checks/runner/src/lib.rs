//! Runs `.shader_test` files: it compiles their shaders with hlslc, draws with them on a Vulkan driver, and probes the
//! results. `docs/testing.md` describes the format.
//!
//! `offload` does the same for the `.test` files of the HLSL working group.
//!
//! `script` parses a file. A [`Route`] turns shaders into SPIR-V and a description of their descriptors, and `vulkan`
//! knows no more of them than that. `scene` holds what the sections have set, and obeys commands.

mod compile;
mod dxc;
mod isolate;
mod offload;
mod outcome;
mod probe;
mod route;
mod runner;
mod scene;
mod script;
mod vulkan;

pub use self::compile::check_verdicts;
pub use self::dxc::Dxc;
pub use self::isolate::{run_isolated, run_offload_isolated};
pub use self::offload::{OffloadTest, Toolchain};
pub use self::outcome::{Error, Failure, Outcome};
pub use self::route::{Dxil, Model6, Own, Route, Vkd3d};
pub use self::runner::{Runner, find_scripts};
pub use self::script::{Script, Target};
