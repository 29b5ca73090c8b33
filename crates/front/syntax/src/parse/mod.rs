//! The parser: recursive descent over the preprocessor's tokens.
//!
//! After an error the parser skips to the end of the statement or declaration, leaves an error node and goes on, so
//! that one run finds several.

mod ahead;
mod cxx;
mod declaration;
mod effect;
mod expression;
mod parser;
mod path;
mod scopes;
mod statement;
mod template;
#[cfg(test)]
mod tests;
mod types;

use hlslc_diagnostics::Diagnostics;
use hlslc_target::Language;

use self::declaration::Enclosure;
pub use self::parser::Parser;
use crate::ast::Ast;
use crate::token::{TokenKind, Tokens};

pub fn run(tokens: Tokens, language: &Language, source: &[u8], diagnostics: &mut Diagnostics) -> Ast {
    let mut parser = Parser::new(tokens, language, source, diagnostics);
    let top_level = declaration::sequence(&mut parser, Enclosure::Global, TokenKind::End);
    Ast { top_level, ..parser.ast }
}
