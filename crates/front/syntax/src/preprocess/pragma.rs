//! `#pragma`, and C's `_Pragma`.

use hlslc_base::Location;
use hlslc_base::source::TooLarge;
use hlslc_diagnostics::message::{notes, syntax as message};

use super::print::print_run;
use super::state::Preprocessor;
use crate::ast::Majority;
use crate::lexer::Lexer;
use crate::literal;
use crate::token::{Parsed, Token, TokenKind};

/// Appends the rest of the line to the output, and returns where it starts.
type ReadLine = fn(&mut Preprocessor) -> Parsed<usize>;

fn copy_line(cx: &mut Preprocessor) -> Parsed<usize> {
    let start = cx.output.len();
    while let token = cx.next_in_line()
        && token.kind != TokenKind::End
    {
        cx.output.push(token);
    }
    Ok(start)
}

/// Obeys `_Pragma(string)`. It expands no macro, as one could lead back here without end.
pub fn operator(cx: &mut Preprocessor, string: Token, location: Location) -> Parsed<()> {
    let text: Vec<u8> = literal::unescape(string.text(cx.sources.map.text())).collect();
    cx.charge(text.len(), location)?;
    let added = cx.sources.map.add_text(&text);
    let line = Lexer::new(added.map_err(|TooLarge| cx.source_too_large(location))?, cx.rules);
    let file = std::mem::replace(&mut cx.lexer, line);
    let obeyed = pragma(cx, location, copy_line);
    cx.lexer = file;
    obeyed
}

/// Reads what follows `#pragma`. It stays in the output as one token, for the parser and for preprocessed text.
/// fxc expands no macro in a pragma, and DXC those of a message, which `read_message` appends to the output.
pub fn pragma(cx: &mut Preprocessor, location: Location, read_message: ReadLine) -> Parsed<()> {
    let name = cx.next_in_line();
    let name = String::from_utf8_lossy(cx.spelling(name)).into_owned();
    let start = if name == "message" && cx.rules.is_c() { read_message(cx)? } else { copy_line(cx)? };
    if name == "message" {
        print_message(cx, start, location);
    }
    let arguments = print_run(&cx.output[start..], cx.sources.map.text(), &cx.names);
    let arguments = String::from_utf8_lossy(&arguments);
    cx.output.truncate(start);
    let text = format!("#pragma {name} {arguments}");
    match name.as_str() {
        "once" => {
            cx.object(message::pragma_once(location));
            cx.includes.never_read_again(cx.rules, cx.sources.map.text(), &mut cx.names);
            return Ok(());
        }
        "dxc" if cx.rules.is_c() => _ = cx.sources.warnings.read_dxc(&arguments, location),
        "warning" if cx.rules.is_c() => {}
        // As in fxc, arguments that make no sense are passed over in silence.
        "warning" => _ = parenthesised(&arguments).and_then(|inside| cx.sources.warnings.read(inside, location)),
        "ruledisable" if !arguments.trim().is_empty() && literal::number(arguments.trim().as_bytes()).is_some() => {
            cx.object(message::disabled_rule(location))
        }
        "" | "def" | "message" | "pack_matrix" | "ruledisable" => {}
        _ => cx.diagnostics.push(message::unknown_pragma(location, name)),
    }
    let added = cx.sources.map.add_text(text.trim_end().as_bytes());
    let range = added.map_err(|TooLarge| cx.source_too_large(location))?;
    let (payload, length) = (range.start as u32, range.len().try_into().unwrap_or(u16::MAX));
    cx.output.push(Token { payload, length, ..Token::new(TokenKind::Pragma, location) });
    cx.is_plain = false;
    Ok(())
}

/// Prints the strings among the tokens of the output from `start` on. fxc wants them in parentheses.
fn print_message(cx: &mut Preprocessor, start: usize, location: Location) {
    let (tokens, mut text) = (&cx.output[start..], Vec::new());
    for quoted in tokens.iter().filter(|it| it.kind == TokenKind::String).map(|it| it.text(cx.sources.map.text())) {
        if cx.rules.is_c() { text.extend(literal::unescape(quoted)) } else { text.extend(&quoted[1..quoted.len() - 1]) }
    }
    if !text.is_empty() && (cx.rules.is_c() || tokens[0].kind == TokenKind::OpenParenthesis) {
        cx.diagnostics.push(notes::pragma_message(location, String::from_utf8_lossy(&text)));
    }
}

fn parenthesised(text: &str) -> Option<&str> {
    Some(text.trim().strip_prefix('(')?.trim_end_matches([';', ' ']).strip_suffix(')')?.trim())
}

/// What the text of a `Pragma` token sets the packing of matrices to, if it is a `pack_matrix`. `()` unsets it.
pub fn pack_matrix(text: &[u8]) -> Option<Option<Majority>> {
    match parenthesised(str::from_utf8(text).ok()?.strip_prefix("#pragma pack_matrix")?)? {
        "row_major" => Some(Some(Majority::Row)),
        "column_major" => Some(Some(Majority::Column)),
        "" => Some(None),
        _ => None,
    }
}
