//! Shader Model 6 for Direct3D 12: optimised IR to DXIL, and DXIL back to IR. `docs/dxil.md` describes the output.

mod call;
pub mod declare;
pub mod description;
pub mod immediate;
mod lift;
pub mod listing;
mod metadata;
pub mod operation;
mod options;
pub mod parts;

pub use self::lift::lift;
pub use self::options::Options;
