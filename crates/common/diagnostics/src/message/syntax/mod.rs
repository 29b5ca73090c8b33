//! The messages of the preprocessor and the parser.

mod parser;
mod preprocessor;

pub use parser::*;
pub use preprocessor::*;
