//! Directives, and the skipping of dead `#if` blocks.

use hlslc_base::id::List;
use hlslc_base::intern::Symbol;
use hlslc_base::source::Location;
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::expand::{self, Context};
use super::macros::Form;
use super::state::{Conditional, Preprocessor};
use super::{condition, include, pragma};
use crate::literal;
use crate::token::{Token, TokenKind};

/// Obeys the directive whose `#` was just read, and moves to the end of its line or of the block that it rules out.
pub fn obey(preprocessor: &mut Preprocessor, location: Location) -> Result<(), Reported> {
    let name = preprocessor.next_in_line();
    match preprocessor.spelling(name) {
        b"define" => define(preprocessor)?,
        b"undef" => {
            if let Some(name) = macro_name(preprocessor) {
                preprocessor.macros.bind(name, None);
            }
        }
        spelling @ (b"if" | b"ifdef" | b"ifndef") => {
            let was_taken = match spelling {
                b"if" => condition::evaluate(preprocessor)?,
                b"ifdef" => is_defined(preprocessor, location)?,
                _ => !is_defined(preprocessor, location)?,
            };
            preprocessor.conditionals.push(Conditional { location, was_taken, has_else: false });
            if !was_taken {
                skip_dead_blocks(preprocessor)?;
            }
        }
        b"elif" | b"else" => {
            if !next_branch(preprocessor, name)? {
                skip_dead_blocks(preprocessor)?;
            }
        }
        b"endif" if preprocessor.conditionals.len() > preprocessor.includes.outer_conditionals() => {
            preprocessor.conditionals.pop();
        }
        b"endif" => preprocessor.complain(message::unexpected_endif(location)),
        b"include" => return include::obey(preprocessor, location),
        b"line" => line(preprocessor)?,
        b"pragma" => pragma::obey(preprocessor, location)?,
        b"error" => {
            let line = preprocessor.skip_line();
            let text = String::from_utf8_lossy(&preprocessor.sources.map.text()[line]);
            let words = text.split_whitespace().filter(|word| *word != "\\");
            let spaced: String = words.flat_map(|word| [" ", word]).collect();
            return Err(preprocessor.diagnostics.fail(message::error_directive(location, spaced)));
        }
        b"" => {}
        // A C preprocessor that ran first writes `# 12 "file"`.
        _ if name.kind == TokenKind::Number => {
            let file = preprocessor.next_in_line();
            renumber(preprocessor, name, file);
        }
        spelling => {
            preprocessor.complain(message::unknown_directive(name.location, spelling.escape_ascii()));
        }
    }
    preprocessor.skip_line();
    Ok(())
}

fn macro_name(preprocessor: &mut Preprocessor) -> Option<Symbol> {
    let token = preprocessor.next_in_line();
    if !token.is_name() {
        preprocessor.complain_of(token, "a name");
        return None;
    }
    Some(token.symbol())
}

fn is_defined(preprocessor: &mut Preprocessor, location: Location) -> Result<bool, Reported> {
    let Some(name) = macro_name(preprocessor) else { return Ok(false) };
    Ok(expand::expandable(preprocessor, name, location)?.is_some() && preprocessor.macros.is_defined(name))
}

/// Reads what follows `#define`.
pub fn define(preprocessor: &mut Preprocessor) -> Result<(), Reported> {
    let Some(name) = macro_name(preprocessor) else { return Ok(()) };
    let location = Location(preprocessor.lexer.location().0 - preprocessor.names[name].len() as u32);
    let form = if preprocessor.lexer.rest(preprocessor.sources.map.text()).starts_with(b"(") {
        let Some(parameters) = parameters(preprocessor) else { return Ok(()) };
        Form::Function(parameters)
    } else {
        Form::Object
    };
    let text = preprocessor.skip_line();
    // The body is read when it is first needed, and each name in it is then looked for among the parameters.
    let parameters = if let Form::Function(parameters) = form { parameters.len() } else { 0 };
    preprocessor.charge((text.len() / 4).saturating_mul(1 + parameters / 64), location)?;
    let id = preprocessor.macros.add(form, text);
    // The caller's definitions override in silence: as in fxc, they never fail under `/WX`.
    if let Some(earlier) = preprocessor.macros.bind(name, Some(id))
        && preprocessor.includes.has_begun()
        && !preprocessor.macros.are_alike([earlier, id], preprocessor.sources.map.text(), &mut preprocessor.names)
    {
        preprocessor.diagnostics.push(message::macro_redefined(location, &preprocessor.names[name]));
    }
    Ok(())
}

fn parameters(preprocessor: &mut Preprocessor) -> Option<List<Symbol>> {
    let mut names = SmallVec::<[Symbol; 8]>::new();
    preprocessor.next_in_line();
    loop {
        let name = preprocessor.next_in_line();
        if name.kind == TokenKind::CloseParenthesis && names.is_empty() {
            return Some(List::EMPTY);
        } else if !name.is_name() {
            preprocessor.complain_of(name, "a parameter's name");
            return None;
        }
        names.push(name.symbol());
        let separator = preprocessor.next_in_line();
        if separator.kind == TokenKind::CloseParenthesis {
            return Some(preprocessor.macros.parameters.add(names));
        } else if separator.kind != TokenKind::Comma {
            preprocessor.complain_of(separator, "',' or ')'");
            return None;
        }
    }
}

/// Obeys an `#elif` or `#else`, and says whether what follows is live. One that is out of place changes nothing.
fn next_branch(preprocessor: &mut Preprocessor, name: Token) -> Result<bool, Reported> {
    let is_else = preprocessor.spelling(name) == b"else";
    let innermost = preprocessor.conditionals[preprocessor.includes.outer_conditionals()..].last();
    let Some(&Conditional { location, was_taken, .. }) = innermost.filter(|open| !open.has_else) else {
        complain_of_branch(preprocessor, name);
        return Ok(true);
    };
    let is_live = !was_taken && (is_else || condition::evaluate(preprocessor)?);
    preprocessor.conditionals.pop();
    preprocessor.conditionals.push(Conditional { location, was_taken: was_taken || is_live, has_else: is_else });
    Ok(is_live)
}

#[cold]
fn complain_of_branch(preprocessor: &mut Preprocessor, name: Token) {
    match preprocessor.spelling(name) {
        b"else" => preprocessor.complain(message::unexpected_else(name.location)),
        _ => preprocessor.complain(message::unexpected_elif(name.location)),
    }
}

/// Moves to the innermost conditional's next live branch, or to its `#endif`.
fn skip_dead_blocks(preprocessor: &mut Preprocessor) -> Result<(), Reported> {
    let mut depth = 0;
    preprocessor.skip_line();
    while preprocessor.lexer.skip_to_directive(preprocessor.sources.map.text()).is_some() {
        let name = preprocessor.next_in_line();
        match preprocessor.spelling(name) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" if depth > 0 => depth -= 1,
            b"endif" => {
                preprocessor.conditionals.pop();
                break;
            }
            b"elif" | b"else" if depth == 0 => {
                if preprocessor.conditionals.last().is_some_and(|open| open.has_else) {
                    complain_of_branch(preprocessor, name);
                } else if next_branch(preprocessor, name)? {
                    break;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn line(preprocessor: &mut Preprocessor) -> Result<(), Reported> {
    let start = expand::expand_line(preprocessor, Context::Closed)?;
    let end = Token::new(TokenKind::End, preprocessor.lexer.location());
    let [number, file] = [start, start + 1].map(|index| preprocessor.output.get(index).copied().unwrap_or(end));
    preprocessor.output.truncate(start);
    renumber(preprocessor, number, file);
    Ok(())
}

fn renumber(preprocessor: &mut Preprocessor, number: Token, file: Token) {
    let Some(line) = literal::integer_token(number, preprocessor.sources.map.text()) else {
        return preprocessor.complain_of(number, "a line number");
    };
    let name = match (file.kind, preprocessor.spelling(file)) {
        // Tools write Windows paths here both with and without escapes.
        (TokenKind::String, [_, name @ .., _]) => {
            Some(String::from_utf8_lossy(name).replace(r"\\", r"\").replace("\\\"", "\""))
        }
        (TokenKind::End, _) => None,
        _ => return preprocessor.complain_of(file, "a file's name in quotes"),
    };
    preprocessor.skip_line();
    preprocessor.sources.map.renumber(preprocessor.lexer.location(), line, name);
}
