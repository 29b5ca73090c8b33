//! The variables and types of the interface. Each is declared when the code first names it: by `ports`, or by
//! `resources` with the `blocks` of buffers.

pub mod bindings;
pub mod blocks;
pub mod built_ins;
mod declarer;
pub mod formats;
pub mod layout;
pub mod locations;
pub mod modes;
pub mod packing;
pub mod payload;
pub mod ports;
pub mod resources;
mod ruler;
pub mod shared;
pub mod subpass;
