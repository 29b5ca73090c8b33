//! HLSL text to a syntax tree: the lexer, the preprocessor and the parser. Nothing here knows types or files.

use hlslc_base::Location;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_target::Language;
use preprocess::Purpose;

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

/// A `for` over a slice, which constants lack.
macro_rules! each {
    ($item:pat in $items:expr => $body:expr) => {{
        let mut rest = $items;
        while let [$item, after @ ..] = rest {
            $body;
            rest = after;
        }
    }};
}

pub mod ast;

mod lexer;
mod literal;
mod parse;
mod preprocess;
mod sources;
mod stray;
mod token;
mod warnings;
mod words;

pub use self::sources::{
    IncludeHandler, IncludeKind, IncludeRequest, IncludedFile, MacroRules, Sources, TranslationUnit,
};
pub use self::warnings::WarningPragmas;
pub use self::words::Special;

/// Preprocesses and parses a source. There is a tree whatever the errors: of all that could be read.
pub fn parse(
    unit: TranslationUnit,
    language: &Language,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> ast::Ast {
    let tokens = preprocess::run(unit, None, Purpose::Parse, sources, diagnostics);
    parse::run(tokens, language, sources.map.text(), diagnostics)
}

/// Preprocesses a source, to text that compiles as the source does.
pub fn preprocess(
    unit: TranslationUnit,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>, Reported> {
    let tokens = preprocess::run(unit, None, Purpose::Print, sources, diagnostics);
    diagnostics.check()?;
    Ok(preprocess::print(&tokens, &sources.map))
}

/// The text of the string literals that a macro of the source expands to, and their location. `None` if it gives
/// anything else.
pub fn string_macro(
    unit: TranslationUnit,
    name: &str,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Result<Option<(String, Location)>, Reported> {
    let tokens = preprocess::run(unit, Some(name), Purpose::Parse, sources, diagnostics).tokens;
    diagnostics.check()?;
    let strings = &tokens[..tokens.len() - 1];
    if strings.iter().any(|token| token.kind != token::TokenKind::String) {
        return Ok(None);
    }
    let text = strings.iter().flat_map(|token| literal::unescape(token.text(sources.map.text()))).map(char::from);
    Ok(strings.first().map(|first| (text.collect(), first.location)))
}
