//! The checker: from a syntax tree to an immutable typed [`Program`](tree::Program).
//!
//! The typed tree leaves its consumer no HLSL rule to apply:
//!
//! - Every value is a flat run of *components*: scalars and objects, in declaration order, matrices row by row.
//! - Names are resolved to ids, overloads are chosen and default arguments are filled in. Blocks are gone.
//! - Every conversion is explicit, and all follow one rule: see [`types::Reshape`]. Operands of component-wise
//!   operators and intrinsics are of one type.
//! - Operations on constants are folded, unless the result deserves a diagnostic. No reachable node has a literal
//!   type.
//! - Operator chains and `else if` chains are lists. Other nesting is bounded by a small multiple of
//!   [`hlslc_base::limits::NESTING`], within each function.
//!
//! A file is checked once, by [`check()`]. Then [`entry()`] picks an entry point from it, and [`describe`] gives the
//! buffers and resources that a shader uses in the terms of [`hlslc_interface`].
//!
//! `check` walks the syntax tree and looks names up in `names`. It hands typed operands to `build`, which makes the
//! nodes by the rules of `types`, `overload` and `constant`, and the tables of `builtins`.

mod build;
mod builtins;
mod check;
mod constant;
pub mod describe;
mod entry;
mod exports;
pub mod layout;
mod library;
pub mod names;
mod options;
mod overload;
mod payload;
mod report;
mod symbol;
mod templates;
pub mod tree;
pub mod types;
mod vulkan;

pub use self::builtins::{flag, intrinsic};
pub use self::check::{Analysis, check};
pub use self::constant::overflows;
pub use self::entry::{entry, entry_with_arguments};
pub use self::exports::exports;
pub use self::library::{Member, members};
pub use self::options::Options;
pub use self::tree::method;
