//! `#pragma`. Each stays in the output as one token, for the parser and for preprocessed text.

use hlslc_base::source::{Location, TooLarge};
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::syntax as message;

use super::print::print_run;
use super::state::Preprocessor;
use crate::ast::Majority;
use crate::token::{Token, TokenKind};

/// Reads what follows `#pragma`.
pub fn obey(preprocessor: &mut Preprocessor, location: Location) -> Result<(), Reported> {
    let name = preprocessor.next_in_line();
    let name = String::from_utf8_lossy(preprocessor.spelling(name)).into_owned();
    // fxc expands no macro here.
    let start = preprocessor.output.len();
    while let token = preprocessor.next_in_line()
        && token.kind != TokenKind::End
    {
        preprocessor.output.push(token);
    }
    let arguments = print_run(&preprocessor.output[start..], preprocessor.sources.map.text(), &preprocessor.names);
    let arguments = String::from_utf8_lossy(&arguments);
    preprocessor.output.truncate(start);
    let text = format!("#pragma {name} {arguments}");
    let is_understood = match name.as_str() {
        "once" => {
            preprocessor.includes.never_read_again(preprocessor.sources.map.text());
            return Ok(());
        }
        "pack_matrix" => pack_matrix(text.as_bytes()).is_some(),
        "warning" => {
            parenthesised(&arguments).and_then(|inside| preprocessor.sources.warnings.read(inside, location)).is_some()
        }
        "" | "def" | "message" | "ruledisable" => true,
        _ => false,
    };
    if !is_understood {
        preprocessor.diagnostics.push(message::unknown_pragma(location, name));
    }
    let added = preprocessor.sources.map.add_text(text.trim_end().as_bytes());
    let range = added.map_err(|TooLarge| preprocessor.source_too_large(location))?;
    let (payload, length) = (range.start as u32, range.len().try_into().unwrap_or(u16::MAX));
    preprocessor.output.push(Token { payload, length, ..Token::new(TokenKind::Pragma, location) });
    preprocessor.is_plain = false;
    Ok(())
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
