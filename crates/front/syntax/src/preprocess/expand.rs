//! Macro expansion. It is C's, but for these ways of fxc's:
//!
//! - The `(` of a call must be on the line of the macro's name.
//! - Brackets and braces hide commas, as parentheses do.
//! - A macro is not expanded at all if the names in its body lead to a macro that names itself.
//! - Arguments are expanded before `#` quotes them or `##` pastes them, and a `##` inside one pastes too.
//! - `#@` makes a character literal.
//! - `#` and `##` mean nothing in a macro that has no parameter list.
//! - A call with the wrong number of arguments leaves the macro's name alone.

use std::ops::Range;

use hlslc_base::id::List;
use hlslc_base::intern::Symbol;
use hlslc_base::limits;
use hlslc_base::source::{Location, TooLarge};
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::macros::{Form, MacroId};
use super::print;
use super::state::Preprocessor;
use crate::lexer::Lexer;
use crate::token::{Flags, Token, TokenKind};
use crate::words::Special;

/// Gives the next token of the files. Directives may stand among the arguments of a call, and it obeys them.
pub type NextInFiles = fn(&mut Preprocessor) -> Result<Token, Reported>;

#[derive(Clone, Copy)]
pub enum Context {
    /// A call may go on past the pending tokens, into the file.
    File(NextInFiles),
    /// An argument, or the line of a directive.
    Closed,
    /// The line of an `#if`, where `defined` shields a name.
    Condition,
}

/// The tokens that one expansion may read.
#[derive(Clone, Copy)]
struct Reach {
    /// Pending tokens below this belong to an outer expansion.
    floor: usize,
    context: Context,
}

/// One use of a macro, which gives the tokens of its body their locations.
#[derive(Clone, Copy)]
struct Expansion {
    used_at: Location,
    /// How far its offsets lie above the body's, if it has any of its own.
    shift: Option<u32>,
}

impl Expansion {
    fn new(preprocessor: &mut Preprocessor, id: MacroId, used_at: Location) -> Self {
        let body = preprocessor.macros.all[id].text.clone();
        Self { used_at, shift: preprocessor.sources.map.add_expansion(body, used_at) }
    }

    fn relocate(self, token: Token) -> Token {
        Token { location: self.shift.map_or(self.used_at, |shift| Location(token.location.0 + shift)), ..token }
    }
}

/// The arguments of a call, as ranges of the output.
type Arguments = SmallVec<[Range<usize>; 6]>;

/// Appends the expansion of a token from the file to the output.
pub fn expand_in_file(preprocessor: &mut Preprocessor, token: Token, next: NextInFiles) -> Result<(), Reported> {
    let floor = preprocessor.pending.len();
    preprocessor.pending.push(token);
    drain(preprocessor, Reach { floor, context: Context::File(next) })
}

/// Appends the expansion of the rest of a directive's line to the output, and returns where it starts.
pub fn expand_line(preprocessor: &mut Preprocessor, context: Context) -> Result<usize, Reported> {
    let (start, floor) = (preprocessor.output.len(), preprocessor.pending.len());
    loop {
        let token = preprocessor.next_in_line();
        preprocessor.pending.push(token);
        if token.kind == TokenKind::End {
            break;
        }
    }
    preprocessor.pending[floor..].reverse();
    drain(preprocessor, Reach { floor, context })?;
    Ok(start)
}

fn drain(preprocessor: &mut Preprocessor, reach: Reach) -> Result<(), Reported> {
    let mut follows_defined = false;
    while let Some(token) = next_pending(preprocessor, reach) {
        if token.is_name() {
            let is_defined = matches!(reach.context, Context::Condition) && token.symbol() == Special::Defined.symbol();
            if std::mem::replace(&mut follows_defined, is_defined) {
                // The condition asks about it next.
                expandable(preprocessor, token.symbol(), token.location)?;
            } else if let Some(id) = expandable(preprocessor, token.symbol(), token.location)? {
                invoke(preprocessor, id, token, reach)?;
                continue;
            }
        }
        preprocessor.output.push(token);
    }
    Ok(())
}

/// The macro that a name stands for, unless it is circular.
#[inline]
pub fn expandable(preprocessor: &mut Preprocessor, name: Symbol, at: Location) -> Result<Option<MacroId>, Reported> {
    let Some(id) = preprocessor.macros.find(name) else { return Ok(None) };
    let (text, names) = (preprocessor.sources.map.text(), &mut preprocessor.names);
    let (is_circular, tokens_read) = preprocessor.macros.is_circular(id, text, names);
    preprocessor.charge(tokens_read, at)?;
    Ok(if is_circular { None } else { Some(id) })
}

fn next_pending(preprocessor: &mut Preprocessor, reach: Reach) -> Option<Token> {
    if preprocessor.pending.len() > reach.floor { preprocessor.pending.pop() } else { None }
}

fn next_unexpanded(preprocessor: &mut Preprocessor, reach: Reach) -> Result<Token, Reported> {
    match (next_pending(preprocessor, reach), reach.context) {
        (Some(token), _) => Ok(token),
        (None, Context::File(next)) => next(preprocessor),
        (None, _) => Ok(Token::new(TokenKind::End, Location::NONE)),
    }
}

/// Replaces one use of a macro with pending tokens, or else writes its name out.
fn invoke(preprocessor: &mut Preprocessor, id: MacroId, name: Token, reach: Reach) -> Result<(), Reported> {
    let start = preprocessor.output.len();
    let body = preprocessor.macros.body(id, preprocessor.sources.map.text(), &mut preprocessor.names);
    let replacement = match preprocessor.macros.all[id].form {
        Form::Object => {
            let expansion = Expansion::new(preprocessor, id, name.location);
            preprocessor.output.extend(preprocessor.macros.bodies[body].iter().map(|&token| expansion.relocate(token)));
            start
        }
        Form::Function(parameters) => {
            let Some(arguments) = read_arguments(preprocessor, name, parameters.len(), reach)? else {
                preprocessor.output.truncate(start);
                preprocessor.output.push(name);
                return Ok(());
            };
            let expansion = Expansion::new(preprocessor, id, name.location);
            substitute(preprocessor, body, &arguments, expansion)?
        }
        Form::Fixed(text) => {
            append_text(preprocessor, text.as_bytes(), name)?;
            start
        }
        form @ (Form::Line | Form::File) => {
            let text = preprocessor.sources.map.position(name.location).map(|position| match form {
                Form::Line => position.line.to_string().into_bytes(),
                _ => print::quote(position.file.as_bytes()),
            });
            append_text(preprocessor, &text.unwrap_or_default(), name)?;
            start
        }
    };
    preprocessor.charge(preprocessor.output.len() - replacement + 1, name.location)?;
    if let Some(first) = preprocessor.output.get_mut(replacement) {
        first.flags = name.flags;
    }
    preprocessor.pending.extend(preprocessor.output[replacement..].iter().rev());
    preprocessor.output.truncate(start);
    Ok(())
}

fn is_call(preprocessor: &mut Preprocessor, reach: Reach) -> bool {
    let next = match preprocessor.pending[reach.floor..].last() {
        Some(token) => *token,
        None if matches!(reach.context, Context::File(_)) => {
            { preprocessor.lexer }.next_in_line(preprocessor.sources.map.text(), &mut preprocessor.names)
        }
        None => return false,
    };
    next.kind == TokenKind::OpenParenthesis
}

/// Appends the unexpanded arguments to the output, if a well-formed call follows.
fn read_arguments(
    preprocessor: &mut Preprocessor,
    name: Token,
    expected: usize,
    reach: Reach,
) -> Result<Option<Arguments>, Reported> {
    if !is_call(preprocessor, reach) {
        return Ok(None);
    }
    next_unexpanded(preprocessor, reach)?;
    let (mut arguments, mut start, mut depth) = (Arguments::new(), preprocessor.output.len(), 0usize);
    loop {
        let token = next_unexpanded(preprocessor, reach)?;
        match token.kind {
            TokenKind::Comma | TokenKind::CloseParenthesis if depth == 0 => {
                arguments.push(start..preprocessor.output.len());
                start = preprocessor.output.len();
                if token.kind == TokenKind::Comma {
                    continue;
                }
                break;
            }
            TokenKind::OpenParenthesis | TokenKind::OpenBracket | TokenKind::OpenBrace => depth += 1,
            TokenKind::CloseParenthesis | TokenKind::CloseBracket | TokenKind::CloseBrace => {
                depth = depth.saturating_sub(1);
            }
            TokenKind::End => {
                preprocessor.complain(message::unclosed_macro_call(name.location, &preprocessor.names[name.symbol()]));
                return Ok(None);
            }
            _ => {}
        }
        preprocessor.output.push(token);
    }
    if arguments.len() == expected || (expected == 0 && arguments.len() == 1 && arguments[0].is_empty()) {
        return Ok(Some(arguments));
    }
    let (spelling, found) = (&preprocessor.names[name.symbol()], arguments.len());
    preprocessor.complain(message::macro_argument_count(name.location, spelling, expected, found));
    Ok(None)
}

/// Appends a body to the output with its parameters replaced, and returns where it starts.
fn substitute(
    preprocessor: &mut Preprocessor,
    body: List<Token>,
    arguments: &Arguments,
    expansion: Expansion,
) -> Result<usize, Reported> {
    let (mut expanded, location) = (Arguments::new(), expansion.used_at);
    for argument in arguments {
        expanded.push(expand_argument(preprocessor, argument.clone(), location)?);
    }
    let start = preprocessor.output.len();
    let (mut joint, mut indexes) = (Joint::Nothing, 0..body.len());
    while let Some(index) = indexes.next() {
        let rest = &preprocessor.macros.bodies[body][index..];
        let token = expansion.relocate(rest[0]);
        match (token.kind, rest.get(1).copied()) {
            (TokenKind::Hash, Some(Token { kind: TokenKind::Parameter, payload, .. })) => {
                let argument = &preprocessor.output[expanded[payload as usize].clone()];
                let text = print::stringify(argument, preprocessor.sources.map.text(), &preprocessor.names);
                append_text(preprocessor, &text, token)?;
                joint = Joint::Operand;
                indexes.next();
            }
            (TokenKind::Hash, Some(mark))
                if preprocessor.spelling(mark) == b"@"
                    && rest.get(2).is_some_and(|it| it.kind == TokenKind::Parameter) =>
            {
                let argument = &preprocessor.output[expanded[rest[2].payload as usize].clone()];
                let text = print::print_run(argument, preprocessor.sources.map.text(), &preprocessor.names);
                append_text(preprocessor, &[b"'", text.trim_ascii(), b"'"].concat(), token)?;
                joint = Joint::Operand;
                indexes.nth(1);
            }
            (TokenKind::Parameter, _) => {
                let argument = expanded[token.payload as usize].clone();
                preprocessor.charge(argument.len(), location)?;
                if argument.is_empty() {
                    joint = if joint == Joint::Paste { Joint::Operand } else { Joint::Nothing };
                }
                for index in argument.clone() {
                    let mut piece = preprocessor.output[index];
                    if index == argument.start {
                        piece.flags = token.flags;
                    }
                    joint = append(preprocessor, piece, joint)?;
                }
            }
            _ => joint = append(preprocessor, token, joint)?,
        }
    }
    Ok(start)
}

/// What a substitution has last met.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// Its start, or an empty argument.
    Nothing,
    Operand,
    /// An operand and `##`.
    Paste,
}

/// Appends one token of a substitution to the output.
fn append(preprocessor: &mut Preprocessor, token: Token, joint: Joint) -> Result<Joint, Reported> {
    if token.kind == TokenKind::HashHash {
        return Ok(if joint == Joint::Nothing { Joint::Nothing } else { Joint::Paste });
    }
    let Some(left) = preprocessor.output.pop_if(|_| joint == Joint::Paste) else {
        preprocessor.output.push(token);
        return Ok(Joint::Operand);
    };
    let (text, length) =
        ([preprocessor.spelling(left), preprocessor.spelling(token)].concat(), preprocessor.output.len());
    append_text(preprocessor, &text, left)?;
    // Two slashes make a comment, and so no token.
    Ok(if preprocessor.output.len() > length { Joint::Operand } else { Joint::Nothing })
}

/// Returns where the expansion of a range of the output lies in the output.
fn expand_argument(
    preprocessor: &mut Preprocessor,
    argument: Range<usize>,
    location: Location,
) -> Result<Range<usize>, Reported> {
    preprocessor.charge(argument.len(), location)?;
    let tokens = &preprocessor.output[argument.clone()];
    if !tokens.iter().any(|token| token.is_name() && preprocessor.macros.find(token.symbol()).is_some()) {
        return Ok(argument);
    }
    if preprocessor.depth == limits::NESTING {
        return Err(preprocessor.diagnostics.fail(message::macro_nesting_limit(location, limits::NESTING)));
    }
    let (start, floor) = (preprocessor.output.len(), preprocessor.pending.len());
    preprocessor.pending.extend(tokens.iter().rev());
    preprocessor.depth += 1;
    drain(preprocessor, Reach { floor, context: Context::Closed })?;
    preprocessor.depth -= 1;
    Ok(start..preprocessor.output.len())
}

/// Appends the tokens of new text to the output, in the place of `model`.
fn append_text(preprocessor: &mut Preprocessor, text: &[u8], model: Token) -> Result<(), Reported> {
    preprocessor.charge(text.len() / size_of::<Token>(), model.location)?;
    let added = preprocessor.sources.map.add_text(text);
    let mut lexer = Lexer::new(added.map_err(|TooLarge| preprocessor.source_too_large(model.location))?);
    let mut flags = model.flags;
    loop {
        let token = lexer.next_in_line(preprocessor.sources.map.text(), &mut preprocessor.names);
        if matches!(token.kind, TokenKind::End | TokenKind::UnclosedComment) {
            return Ok(());
        }
        preprocessor.output.push(Token { flags, location: model.location, ..token });
        flags = Flags::empty();
    }
}
