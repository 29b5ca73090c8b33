//! Builds hlslc for other systems, packs it, and uses it as others would. These tasks run on Linux.

pub mod bench;
pub mod clients;
pub mod cross;
pub mod dxcompiler;
pub mod release;
pub mod windows;
