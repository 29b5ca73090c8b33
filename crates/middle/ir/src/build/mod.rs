//! Makes functions. The builder hands each request to the rules, and a rule makes its result by further requests;
//! [`measure`] says why that ends.

mod builder;
mod float_rules;
mod integer_rules;
mod logic_rules;
mod measure;
mod memory;
mod nesting;
mod numbering;
mod simplify;
mod slots;
mod sparse;
#[cfg(test)]
mod tests;

pub use builder::{Address, ArrayCell, Builder};
pub use slots::{Branch, Label, Slot, Slots};
