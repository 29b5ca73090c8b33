//! DXC's command line, for the program, the `dxcompiler` library and the runner of tests. It reads no file.
//!
//! `flag` has the syntax, `flags` the table of DXC's own options, and `rules` the combinations that DXC refuses.
//! [`shared`] has the options that hlslc takes on fxc's command line too, and [`parts`] what is made of a container.

mod flag;
mod flags;
mod parse;
pub mod parts;
mod request;
mod rules;
pub mod shared;

pub use self::flag::suggestion;
pub use self::parse::{Caller, help, names_model_6, parse};
pub use self::request::{Action, Files, Refusal, Request, macro_parts};
