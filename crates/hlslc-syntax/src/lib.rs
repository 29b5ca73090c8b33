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
mod codes;
mod lexer;
mod literal;
mod parse;
mod preprocess;
mod token;
mod words;

use hlslc_base::diagnostic::{Diagnostics, Reported};
use hlslc_base::profile::Model;
use hlslc_base::source::SourceMap;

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
    let tokens = preprocess::run(input, Purpose::Parse, sources, diagnostics)?;
    parse::run(tokens, model, sources.map.text(), diagnostics)
}

/// Preprocesses a source, to text that compiles as the source does.
pub fn preprocess(input: Input, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Result<Vec<u8>, Reported> {
    let tokens = preprocess::run(input, Purpose::Print, sources, diagnostics)?;
    Ok(preprocess::print(&tokens, &sources.map))
}
