//! The preprocessor: a source and all that it includes, to one run of tokens.
//!
//! This file holds the loop over the tokens of files.

mod condition;
mod directive;
mod expand;
mod files;
mod macros;
mod pragma;
mod prelude;
mod print;
mod state;
#[cfg(test)]
mod tests;

use hlslc_base::limits;
use hlslc_diagnostics::Diagnostics;
use hlslc_diagnostics::message::syntax as message;
pub use pragma::pack_matrix;
pub use print::{print, print_run};
pub use state::Purpose;

use self::files::Includes;
use self::state::Preprocessor;
use crate::lexer::Lexer;
use crate::sources::{Sources, TranslationUnit};
use crate::token::{Flags, Parsed, Token, TokenKind, Tokens};

/// `epilogue` is text to read after the source, with its macros. After an error that stops it, the tokens are those so
/// far.
pub fn run(
    unit: TranslationUnit,
    epilogue: Option<&str>,
    purpose: Purpose,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Tokens {
    let TranslationUnit { name, contents, defines, includes, rules } = unit;
    let mut cx = Preprocessor::new(purpose, rules, contents.len(), Includes::new(includes), sources, diagnostics);
    let mut after = Vec::new();
    let read = predefine(&mut cx, defines).and_then(|()| {
        let text = cx.add_file(name, contents)?;
        directive::enter_file(&mut cx, name.into(), text);
        read_all(&mut cx)?;
        if rules.is_c() && purpose == Purpose::Parse {
            prelude::add(&mut cx)?;
        }
        let Some(text) = epilogue else { return Ok(()) };
        cx.lexer = Lexer::new(cx.add_file("<entry point>", text.as_bytes())?, rules);
        let start = cx.output.len();
        let read = read_all(&mut cx);
        after = cx.output.drain(start..).filter(|token| token.kind != TokenKind::End).collect();
        read
    });
    if read.is_err() {
        cx.output.push(Token::new(TokenKind::End, cx.lexer.location()));
    }
    Tokens { tokens: cx.output, epilogue: after, names: cx.names, is_plain: cx.is_plain }
}

fn predefine(cx: &mut Preprocessor, defines: &[(String, String)]) -> Parsed<()> {
    for (name, text) in defines {
        let line = format!("{name} {text}").replace('\n', " ");
        cx.lexer = Lexer::new(cx.add_file("<defines>", line.as_bytes())?, cx.rules);
        directive::define(cx)?;
    }
    Ok(())
}

fn read_all(cx: &mut Preprocessor) -> Parsed<()> {
    loop {
        let token = cx.copy_ordinary_tokens();
        if cx.output.len() >= limits::TOKENS {
            return Err(cx.diagnostics.fail(message::token_limit(token.location, limits::TOKENS)));
        }
        let start = cx.output.len();
        if obey(cx, token).inspect_err(|_| cx.output.truncate(start))? {
            continue;
        }
        if token.kind == TokenKind::End {
            cx.output.push(token);
            return Ok(());
        }
        expand::expand_in_file(cx, token, next_in_files).inspect_err(|_| cx.output.truncate(start))?;
        cx.is_plain &= cx.output[start..].iter().all(|token| token.kind != TokenKind::QualifiedName);
    }
}

/// The next token of the files, with directives obeyed and no macro expanded.
fn next_in_files(cx: &mut Preprocessor) -> Parsed<Token> {
    loop {
        let token = cx.lexer.next(cx.sources.map.text(), &mut cx.names);
        if !obey(cx, token)? {
            return cx.charge(1, token.location).map(|()| token);
        }
    }
}

/// Acts on a token that starts a directive or ends an included file, and says whether it was one.
fn obey(cx: &mut Preprocessor, token: Token) -> Parsed<bool> {
    match token.kind {
        TokenKind::Hash if token.flags.contains(Flags::STARTS_LINE) => {
            directive::obey(cx, token.location)?;
            cx.charge(1, token.location)?;
        }
        TokenKind::UnclosedComment => cx.complain(message::unclosed_comment(token.location)),
        TokenKind::End => {
            if !cx.lexer.rest(cx.sources.map.text()).is_empty() {
                cx.sources.first_cut.get_or_insert(token.location);
            }
            return Ok(directive::leave_file(cx));
        }
        _ => return Ok(false),
    }
    Ok(true)
}
