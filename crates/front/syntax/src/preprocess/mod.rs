//! The preprocessor: a source and all that it includes, to one run of tokens.
//!
//! This file holds the loop over the tokens of files.

mod condition;
mod directive;
mod expand;
mod files;
mod guard;
mod include;
mod macros;
mod pragma;
mod print;
mod state;
#[cfg(test)]
mod tests;

use hlslc_base::limits;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::syntax as message;
use hlslc_diagnostics::{Diagnostics, Reported};

use self::files::Includes;
use self::state::Preprocessor;
use crate::lexer::Lexer;
use crate::sources::{Sources, TranslationUnit};
use crate::token::{Flags, Token, TokenKind, Tokens};
pub use pragma::pack_matrix;
pub use print::{print, print_run};
pub use state::Purpose;

/// `epilogue` is text to read after the source, with its macros. After an error that stops it, the tokens are those so
/// far.
pub fn run(
    unit: TranslationUnit,
    epilogue: Option<&str>,
    purpose: Purpose,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Tokens {
    let TranslationUnit { name, contents, defines, includes } = unit;
    let mut preprocessor = Preprocessor::new(purpose, contents.len(), Includes::new(includes), sources, diagnostics);
    let read = predefine(&mut preprocessor, defines).and_then(|()| {
        include::enter_main_file(&mut preprocessor, name, contents)?;
        read_all(&mut preprocessor)?;
        let Some(text) = epilogue else { return Ok(()) };
        preprocessor.output.clear();
        preprocessor.lexer = Lexer::new(preprocessor.add_file("<entry point>", text.as_bytes(), Location::NONE)?);
        read_all(&mut preprocessor)
    });
    if read.is_err() {
        preprocessor.output.push(Token::new(TokenKind::End, preprocessor.lexer.location()));
    }
    Tokens { tokens: preprocessor.output, names: preprocessor.names, is_plain: preprocessor.is_plain }
}

fn predefine(preprocessor: &mut Preprocessor, defines: &[(String, String)]) -> Result<(), Reported> {
    for (name, text) in defines {
        let line = format!("{name} {text}").replace('\n', " ");
        preprocessor.lexer = Lexer::new(preprocessor.add_file("<defines>", line.as_bytes(), Location::NONE)?);
        directive::define(preprocessor)?;
    }
    Ok(())
}

fn read_all(preprocessor: &mut Preprocessor) -> Result<(), Reported> {
    loop {
        let token = preprocessor.copy_ordinary_tokens();
        if preprocessor.output.len() >= limits::TOKENS {
            return Err(preprocessor.diagnostics.fail(message::token_limit(token.location, limits::TOKENS)));
        }
        let start = preprocessor.output.len();
        if obey(preprocessor, token).inspect_err(|_| preprocessor.output.truncate(start))? {
            continue;
        }
        if token.kind == TokenKind::End {
            preprocessor.output.push(token);
            return Ok(());
        }
        expand::expand_in_file(preprocessor, token, next_in_files)
            .inspect_err(|_| preprocessor.output.truncate(start))?;
        preprocessor.is_plain &=
            preprocessor.output[start..].iter().all(|token| token.kind != TokenKind::QualifiedName);
    }
}

/// The next token of the files, with directives obeyed and no macro expanded.
fn next_in_files(preprocessor: &mut Preprocessor) -> Result<Token, Reported> {
    loop {
        let token = preprocessor.lexer.next(preprocessor.sources.map.text(), &mut preprocessor.names);
        if !obey(preprocessor, token)? {
            return preprocessor.charge(1, token.location).map(|()| token);
        }
    }
}

/// Acts on a token that starts a directive or ends an included file, and says whether it was one.
fn obey(preprocessor: &mut Preprocessor, token: Token) -> Result<bool, Reported> {
    match token.kind {
        TokenKind::Hash if token.flags.contains(Flags::STARTS_LINE) => {
            directive::obey(preprocessor, token.location)?;
            preprocessor.charge(1, token.location)?;
        }
        TokenKind::UnclosedComment => {
            preprocessor.complain(message::unclosed_comment(token.location));
        }
        TokenKind::End => return Ok(include::leave_file(preprocessor)),
        _ => return Ok(false),
    }
    Ok(true)
}
