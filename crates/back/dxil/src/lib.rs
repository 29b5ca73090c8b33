//! Shader Model 6 for Direct3D 12: optimised IR to DXIL, and DXIL back to IR. `docs/dxil.md` describes the output.

pub mod immediate;
pub mod operation;
