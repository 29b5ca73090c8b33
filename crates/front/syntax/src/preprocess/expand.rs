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

use hlslc_base::source::TooLarge;
use hlslc_base::{List, Location, Symbol, limits};
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::macros::{Form, MacroId};
use super::print;
use super::state::Preprocessor;
use crate::lexer::Lexer;
use crate::token::{Flags, Parsed, Token, TokenKind};
use crate::words::Special;

/// Gives the next token of the files. Directives may stand among the arguments of a call, and it obeys them.
pub type NextInFiles = fn(&mut Preprocessor) -> Parsed<Token>;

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
    fn new(cx: &mut Preprocessor, id: MacroId, used_at: Location) -> Self {
        let body = cx.macros.all[id].text.clone();
        cx.sources.map.add_macro_use(used_at, cx.macros.all[id].location);
        Self { used_at, shift: cx.sources.map.add_expansion(body, used_at) }
    }

    fn relocate(self, token: Token) -> Token {
        Token { location: self.shift.map_or(self.used_at, |shift| Location(token.location.0 + shift)), ..token }
    }
}

/// The arguments of a call, as ranges of the output.
type Arguments = SmallVec<[Range<usize>; 6]>;

/// Appends the expansion of a token from the file to the output.
pub fn expand_in_file(cx: &mut Preprocessor, token: Token, next: NextInFiles) -> Parsed<()> {
    let floor = cx.pending.len();
    cx.pending.push(token);
    drain(cx, Reach { floor, context: Context::File(next) })
}

/// Appends the expansion of the rest of a directive's line to the output, and returns where it starts.
pub fn expand_line(cx: &mut Preprocessor, context: Context) -> Parsed<usize> {
    let (start, floor) = (cx.output.len(), cx.pending.len());
    loop {
        let token = cx.next_in_line();
        cx.pending.push(token);
        if token.kind == TokenKind::End {
            break;
        }
    }
    cx.pending[floor..].reverse();
    drain(cx, Reach { floor, context })?;
    Ok(start)
}

fn drain(cx: &mut Preprocessor, reach: Reach) -> Parsed<()> {
    let mut follows_defined = false;
    while let Some(token) = next_pending(cx, reach) {
        if token.is_name() {
            let is_defined = matches!(reach.context, Context::Condition) && token.symbol() == Special::Defined.symbol();
            if std::mem::replace(&mut follows_defined, is_defined) {
                // The condition asks about it next.
                expandable(cx, token.symbol(), token.location)?;
            } else if let Some(id) = expandable(cx, token.symbol(), token.location)? {
                invoke(cx, id, token, reach)?;
                continue;
            }
        }
        cx.output.push(token);
    }
    Ok(())
}

/// The macro that a name stands for, unless it is circular.
#[inline]
pub fn expandable(cx: &mut Preprocessor, name: Symbol, at: Location) -> Parsed<Option<MacroId>> {
    let Some(id) = cx.macros.find(name) else { return Ok(None) };
    let (text, names) = (cx.sources.map.text(), &mut cx.names);
    let (is_circular, tokens_read) = cx.macros.is_circular(id, text, names);
    cx.charge(tokens_read, at)?;
    Ok(if is_circular { None } else { Some(id) })
}

fn next_pending(cx: &mut Preprocessor, reach: Reach) -> Option<Token> {
    if cx.pending.len() > reach.floor { cx.pending.pop() } else { None }
}

fn next_unexpanded(cx: &mut Preprocessor, reach: Reach) -> Parsed<Token> {
    match (next_pending(cx, reach), reach.context) {
        (Some(token), _) => Ok(token),
        (None, Context::File(next)) => next(cx),
        (None, _) => Ok(Token::new(TokenKind::End, Location::NONE)),
    }
}

/// Replaces one use of a macro with pending tokens, or else writes its name out.
fn invoke(cx: &mut Preprocessor, id: MacroId, name: Token, reach: Reach) -> Parsed<()> {
    let start = cx.output.len();
    let body = cx.macros.body(id, cx.sources.map.text(), &mut cx.names);
    let replacement = match cx.macros.all[id].form {
        Form::Object => {
            let expansion = Expansion::new(cx, id, name.location);
            cx.output.extend(cx.macros.bodies[body].iter().map(|&token| expansion.relocate(token)));
            start
        }
        Form::Function(parameters) => {
            let Some(arguments) = read_arguments(cx, name, parameters.len(), reach)? else {
                cx.output.truncate(start);
                cx.output.push(name);
                return Ok(());
            };
            if !parameters.is_empty() && arguments.iter().any(|argument| argument.is_empty()) {
                cx.object(message::empty_macro_argument(name.location, &cx.names[name.symbol()]));
            }
            let expansion = Expansion::new(cx, id, name.location);
            substitute(cx, body, &arguments, expansion)?
        }
        Form::Fixed(text) => append_text(cx, text.as_bytes(), name)?,
        form @ (Form::Line | Form::File) => {
            let text = cx.sources.map.position(name.location).map(|position| match form {
                Form::Line => position.line.to_string().into_bytes(),
                _ => print::quote(position.file.as_bytes()),
            });
            append_text(cx, &text.unwrap_or_default(), name)?
        }
    };
    cx.charge(cx.output.len() - replacement + 1, name.location)?;
    if let Some(first) = cx.output.get_mut(replacement) {
        first.flags = name.flags;
    }
    cx.pending.extend(cx.output[replacement..].iter().rev());
    cx.output.truncate(start);
    Ok(())
}

fn is_call(cx: &mut Preprocessor, reach: Reach) -> bool {
    let next = match cx.pending[reach.floor..].last() {
        Some(token) => *token,
        None if matches!(reach.context, Context::File(_)) => {
            { cx.lexer }.next_in_line(cx.sources.map.text(), &mut cx.names)
        }
        None => return false,
    };
    next.kind == TokenKind::OpenParenthesis
}

/// Appends the unexpanded arguments to the output, if a well-formed call follows.
fn read_arguments(cx: &mut Preprocessor, name: Token, expected: usize, reach: Reach) -> Parsed<Option<Arguments>> {
    if !is_call(cx, reach) {
        return Ok(None);
    }
    next_unexpanded(cx, reach)?;
    let (mut arguments, mut start, mut depth) = (Arguments::new(), cx.output.len(), 0usize);
    loop {
        let token = next_unexpanded(cx, reach)?;
        match token.kind {
            TokenKind::Comma | TokenKind::CloseParenthesis if depth == 0 => {
                arguments.push(start..cx.output.len());
                start = cx.output.len();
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
                cx.complain(message::unclosed_macro_call(name.location, &cx.names[name.symbol()]));
                return Ok(None);
            }
            _ => {}
        }
        cx.output.push(token);
    }
    if arguments.len() == expected || (expected == 0 && arguments.len() == 1 && arguments[0].is_empty()) {
        return Ok(Some(arguments));
    }
    let (spelling, found) = (&cx.names[name.symbol()], arguments.len());
    cx.complain(message::macro_argument_count(name.location, spelling, expected, found));
    Ok(None)
}

/// Appends a body to the output with its parameters replaced, and returns where it starts.
fn substitute(cx: &mut Preprocessor, body: List<Token>, arguments: &Arguments, expansion: Expansion) -> Parsed<usize> {
    let (mut expanded, location) = (Arguments::new(), expansion.used_at);
    for argument in arguments {
        expanded.push(expand_argument(cx, argument.clone(), location)?);
    }
    let start = cx.output.len();
    let is_parameter = |token: Option<&Token>| token.is_some_and(|it| it.kind == TokenKind::Parameter);
    let (mut joint, mut indexes) = (Joint::Nothing, 0..body.len());
    while let Some(index) = indexes.next() {
        let rest = &cx.macros.bodies[body][index..];
        let token = expansion.relocate(rest[0]);
        match (token.kind, rest.get(1).copied()) {
            (TokenKind::Hash, Some(Token { kind: TokenKind::Parameter, payload, .. })) => {
                let argument = &cx.output[expanded[payload as usize].clone()];
                let text = print::stringify(argument, cx.sources.map.text(), &cx.names);
                append_text(cx, &text, token)?;
                joint = Joint::Operand;
                indexes.next();
            }
            (TokenKind::Hash, Some(mark)) if cx.spelling(mark) == b"@" && is_parameter(rest.get(2)) => {
                let argument = &cx.output[expanded[rest[2].payload as usize].clone()];
                let text = print::print_run(argument, cx.sources.map.text(), &cx.names);
                append_text(cx, &[b"'", text.trim_ascii(), b"'"].concat(), token)?;
                joint = Joint::Operand;
                indexes.nth(1);
            }
            (TokenKind::Parameter, _) => {
                let argument = expanded[token.payload as usize].clone();
                cx.charge(argument.len(), location)?;
                if argument.is_empty() {
                    joint = if joint == Joint::Paste { Joint::Operand } else { Joint::Nothing };
                }
                for index in argument.clone() {
                    let mut piece = cx.output[index];
                    if index == argument.start {
                        piece.flags = token.flags;
                    }
                    joint = append(cx, piece, joint)?;
                }
            }
            _ => joint = append(cx, token, joint)?,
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
fn append(cx: &mut Preprocessor, token: Token, joint: Joint) -> Parsed<Joint> {
    if token.kind == TokenKind::HashHash {
        return Ok(if joint == Joint::Nothing { Joint::Nothing } else { Joint::Paste });
    }
    let Some(left) = cx.output.pop_if(|_| joint == Joint::Paste) else {
        cx.output.push(token);
        return Ok(Joint::Operand);
    };
    let text = [cx.spelling(left), cx.spelling(token)].concat();
    let start = append_text(cx, &text, left)?;
    // Two slashes make a comment, and so no token.
    Ok(if cx.output.len() > start { Joint::Operand } else { Joint::Nothing })
}

/// Returns where the expansion of a range of the output lies in the output.
fn expand_argument(cx: &mut Preprocessor, argument: Range<usize>, location: Location) -> Parsed<Range<usize>> {
    cx.charge(argument.len(), location)?;
    let tokens = &cx.output[argument.clone()];
    if !tokens.iter().any(|token| token.is_name() && cx.macros.find(token.symbol()).is_some()) {
        return Ok(argument);
    }
    if cx.depth == limits::NESTING {
        return Err(cx.diagnostics.fail(message::macro_nesting_limit(location, limits::NESTING)));
    }
    let (start, floor) = (cx.output.len(), cx.pending.len());
    cx.pending.extend(tokens.iter().rev());
    cx.depth += 1;
    drain(cx, Reach { floor, context: Context::Closed })?;
    cx.depth -= 1;
    Ok(start..cx.output.len())
}

/// Appends the tokens of new text to the output, in the place of `model`, and returns where they start.
fn append_text(cx: &mut Preprocessor, text: &[u8], model: Token) -> Parsed<usize> {
    cx.charge(text.len() / size_of::<Token>(), model.location)?;
    let added = cx.sources.map.add_text(text);
    let mut lexer = Lexer::new(added.map_err(|TooLarge| cx.source_too_large(model.location))?);
    let (start, mut flags) = (cx.output.len(), model.flags);
    loop {
        let token = lexer.next_in_line(cx.sources.map.text(), &mut cx.names);
        if matches!(token.kind, TokenKind::End | TokenKind::UnclosedComment) {
            return Ok(start);
        }
        cx.output.push(Token { flags, location: model.location, ..token });
        flags = Flags::empty();
    }
}
