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
use self::token::{TokenKind, Tokens};
pub use self::warnings::WarningPragmas;
pub use self::words::Special;

/// Preprocesses and parses a source. There is a tree whatever the errors: of all that could be read.
pub fn parse(
    unit: TranslationUnit,
    language: &Language,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> ast::Ast {
    parse_with_macro(unit, None, language, sources, diagnostics).0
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

/// What a macro expands to at the end of a source, and where. Strings are joined, and lose their quotation marks.
pub type MacroText = (String, Location);

/// The same as [`parse()`], with the text of a macro if the source defines it.
pub fn parse_with_macro(
    unit: TranslationUnit,
    name: Option<&str>,
    language: &Language,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> (ast::Ast, Option<MacroText>) {
    let rules = unit.rules;
    let tokens = preprocess::run(unit, name, Purpose::Parse, sources, diagnostics);
    let text = name.and_then(|name| macro_text(name, &tokens, rules, sources.map.text()));
    (parse::run(tokens, language, sources.map.text(), diagnostics), text)
}

/// The text of a macro alone. The source need not parse.
pub fn string_macro(
    unit: TranslationUnit,
    name: &str,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Result<Option<MacroText>, Reported> {
    let rules = unit.rules;
    let tokens = preprocess::run(unit, Some(name), Purpose::Parse, sources, diagnostics);
    diagnostics.check().map(|()| macro_text(name, &tokens, rules, sources.map.text()))
}

/// fxc takes only strings, and DXC any tokens.
fn macro_text(
    name: &str,
    Tokens { epilogue, names, .. }: &Tokens,
    rules: MacroRules,
    source: &[u8],
) -> Option<MacroText> {
    let text = if epilogue.iter().all(|token| token.kind == TokenKind::String) {
        epilogue.iter().flat_map(|token| literal::unescape(token.text(source))).map(char::from).collect()
    } else if rules.is_c() {
        String::from_utf8_lossy(&preprocess::print_run(epilogue, source, names)).replace('"', "")
    } else {
        return None;
    };
    match epilogue.first() {
        Some(first) if text != name || first.kind == TokenKind::String => Some((text, first.location)),
        None if rules.is_c() => Some((text, Location::NONE)),
        _ => None,
    }
}
