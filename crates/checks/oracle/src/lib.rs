//! An oracle for the compiler: seeded HLSL programs whose results are known without it.
//!
//! [`generate`] makes a [`Program`], `evaluate` computes its result from the tree alone, and `print` writes it as HLSL
//! or as a `.shader_test`. [`check`] compiles it, and runs the IR after each pass. [`shrink`] makes a failure small.
//!
//! Every float in a program is a short binary fraction, so no rounding happens and every legal rewrite gives exactly
//! the same number. The generator throws away a program that strays from that.

mod check;
mod evaluate;
mod generate;
mod number;
mod operation;
mod print;
mod program;
mod shrink;
mod wave;

pub use check::{Failure, check, check_on_device, dxil};
pub use generate::generate;
pub use print::shader_test;
pub use program::Program;
pub use shrink::shrink;
