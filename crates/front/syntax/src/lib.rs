//! HLSL text to a syntax tree: the lexer, the preprocessor and the parser. Nothing here knows types or files.

/// Declares an enum whose variants each have a spelling in the source.
macro_rules! spelled_enum {
    ($(#[$attribute:meta])* $visibility:vis enum $name:ident { $($variant:ident = $spelling:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($variant,)*
        }

        impl $name {
            /// Every variant, in order.
            #[allow(dead_code)]
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)*
                }
            }
        }
    };
}

pub mod ast;

mod lexer;
mod literal;
mod parse;
mod preprocess;
mod token;
mod words;

use hlslc_base::source::{Location, SourceMap};
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_target::Model;

use preprocess::Purpose;
pub use preprocess::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile, Input, WarningPragmas};

/// What is needed to show the diagnostics of every stage, whether or not the source parses.
#[derive(Debug, Default)]
pub struct Sources {
    pub map: SourceMap,
    pub warnings: WarningPragmas,
}

/// Preprocesses and parses a source. Which words are keywords depends on the shader model.
pub fn parse(
    input: Input,
    model: Model,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Result<ast::Ast, Reported> {
    let tokens = preprocess::run(input, None, Purpose::Parse, sources, diagnostics)?;
    parse::run(tokens, model, sources.map.text(), diagnostics)
}

/// Preprocesses a source, to text that compiles as the source does.
pub fn preprocess(input: Input, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Result<Vec<u8>, Reported> {
    let tokens = preprocess::run(input, None, Purpose::Print, sources, diagnostics)?;
    Ok(preprocess::print(&tokens, &sources.map))
}

/// The text of the string literals that a macro of the source expands to, and their place. `None` if it gives
/// anything else.
pub fn string_macro(
    input: Input,
    name: &str,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Result<Option<(String, Location)>, Reported> {
    let tokens = preprocess::run(input, Some(name), Purpose::Parse, sources, diagnostics)?.tokens;
    let strings = &tokens[..tokens.len() - 1];
    if strings.iter().any(|token| token.kind != token::TokenKind::String) {
        return Ok(None);
    }
    let text = strings.iter().flat_map(|token| literal::unescape(token.text(sources.map.text()))).map(char::from);
    Ok(strings.first().map(|first| (text.collect(), first.location)))
}
