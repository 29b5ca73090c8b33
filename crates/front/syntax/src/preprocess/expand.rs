//! Macro expansion. For DXC it is C's, with GNU's `, ## __VA_ARGS__`. For fxc it differs in these ways:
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
use super::state::Preprocessor;
use super::{files, pragma, print};
use crate::lexer::Lexer;
use crate::sources::MacroRules;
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
    while let Some(mut token) = next_pending(cx, reach) {
        if token.is_name() && !token.flags.contains(Flags::PAINTED) {
            let is_defined = matches!(reach.context, Context::Condition) && token.symbol() == Special::Defined.symbol();
            if std::mem::replace(&mut follows_defined, is_defined) {
                // The condition asks about it next.
                expandable(cx, token.symbol(), token.location)?;
            } else if let Some(id) = expandable(cx, token.symbol(), token.location)? {
                if !cx.macros.all[id].is_open {
                    invoke(cx, id, token, reach)?;
                    continue;
                }
                token.flags |= Flags::PAINTED;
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
    loop {
        let token = if cx.pending.len() > reach.floor { cx.pending.pop()? } else { return None };
        if token.kind != TokenKind::EndOfMacro {
            return Some(token);
        }
        cx.macros.all[MacroId::new(token.payload as usize)].is_open = false;
    }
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
    let Some(replacement) = replace(cx, id, name, reach)? else {
        cx.output.truncate(start);
        cx.output.push(name);
        return Ok(());
    };
    cx.charge(cx.output.len() - replacement + 1, name.location)?;
    if let Some(first) = cx.output.get_mut(replacement) {
        *first = spaced_like(*first, name);
    }
    if cx.rules.is_c() {
        cx.macros.all[id].is_open = true;
        cx.pending.push(Token { payload: id.index() as u32, ..Token::new(TokenKind::EndOfMacro, name.location) });
    }
    cx.pending.extend(cx.output[replacement..].iter().rev());
    cx.output.truncate(start);
    Ok(())
}

fn spaced_like(token: Token, model: Token) -> Token {
    Token { flags: model.flags.difference(Flags::PAINTED) | token.flags & Flags::PAINTED, ..token }
}

/// Appends what a macro's use becomes to the output, and returns where that starts. A call may be lacking.
#[inline]
fn replace(cx: &mut Preprocessor, id: MacroId, name: Token, reach: Reach) -> Parsed<Option<usize>> {
    let (start, form) = (cx.output.len(), cx.macros.all[id].form);
    let text = match form {
        Form::Object | Form::Function(_) => {
            let (mut arguments, mut is_inner) = (Arguments::new(), false);
            if let Form::Function(parameters) = form {
                is_inner = cx.pending.len() > reach.floor && matches!(reach.context, Context::File(_));
                let Some(read) = read_arguments(cx, name, (parameters.len(), cx.macros.all[id].is_variadic), reach)?
                else {
                    return Ok(None);
                };
                if !parameters.is_empty() && !cx.rules.is_c() && read.iter().any(|argument| argument.is_empty()) {
                    cx.object(message::empty_macro_argument(name.location, &cx.names[name.symbol()]));
                }
                arguments = read;
            }
            let body = cx.macros.body(id, cx.sources.map.text(), &mut cx.names);
            let expansion = Expansion::new(cx, id, name.location);
            return match form {
                _ if cx.rules.is_c() => {
                    substitute_as_c(cx, (body, cx.macros.all[id].is_variadic), &arguments, expansion).map(Some)
                }
                Form::Function(_) => substitute(cx, body, (&arguments, is_inner), expansion).map(Some),
                _ => {
                    cx.output.extend(cx.macros.bodies[body].iter().map(|&token| expansion.relocate(token)));
                    Ok(Some(start))
                }
            };
        }
        Form::HasInclude | Form::Query(_) | Form::Pragma => return operator(cx, form, name, reach),
        Form::Fixed(text) => text.into(),
        Form::Counter => {
            cx.macros.counter += 1;
            (cx.macros.counter - 1).to_string().into_bytes()
        }
        Form::IncludeLevel => cx.includes.depth().to_string().into_bytes(),
        Form::Line | Form::File => cx.sources.map.position(name.location).map_or(Vec::new(), |position| match form {
            Form::Line => position.line.to_string().into_bytes(),
            _ => print::quote(position.file.as_bytes()),
        }),
    };
    append_text(cx, &text, name).map(Some)
}

/// As [`replace`], for a predefined macro that takes an operand.
#[cold]
fn operator(cx: &mut Preprocessor, form: Form, name: Token, reach: Reach) -> Parsed<Option<usize>> {
    let Some(arguments) = read_arguments(cx, name, (1, true), reach)? else { return Ok(None) };
    let mut operand = arguments[0].clone();
    if cx.output[operand.clone()].first().is_some_and(|first| first.is_name()) {
        operand = expand_argument(cx, operand, name.location)?;
    }
    let answer = match (form, &cx.output[operand]) {
        (Form::Query(answer), _) => answer,
        (Form::Pragma, &[string @ Token { kind: TokenKind::String, .. }]) => {
            let start = cx.output.len();
            return pragma::operator(cx, string, name.location).map(|()| Some(start));
        }
        (Form::HasInclude, tokens)
            if let Some((file, kind)) =
                files::delimited(&print::print_run(tokens, cx.sources.map.text(), &cx.names)) =>
        {
            if cx.includes.fetch(&file, kind, name.location).is_ok() { "1" } else { "0" }
        }
        (_, tokens) => {
            cx.complain_of(tokens.first().copied().unwrap_or(name), "a string");
            "0"
        }
    };
    append_text(cx, answer.as_bytes(), name).map(Some)
}

fn is_call(cx: &mut Preprocessor, reach: Reach) -> bool {
    let next = match cx.pending[reach.floor..].iter().rfind(|token| token.kind != TokenKind::EndOfMacro) {
        Some(token) => *token,
        None if matches!(reach.context, Context::File(_)) && cx.rules.is_c() => {
            { cx.lexer }.next(cx.sources.map.text(), &mut cx.names)
        }
        None if matches!(reach.context, Context::File(_)) => {
            { cx.lexer }.next_in_line(cx.sources.map.text(), &mut cx.names)
        }
        None => return false,
    };
    next.kind == TokenKind::OpenParenthesis
}

/// Appends the unexpanded arguments to the output, if a well-formed call follows.
fn read_arguments(
    cx: &mut Preprocessor,
    name: Token,
    (expected, is_variadic): (usize, bool),
    reach: Reach,
) -> Parsed<Option<Arguments>> {
    if !is_call(cx, reach) {
        return Ok(None);
    }
    next_unexpanded(cx, reach)?;
    let (mut arguments, mut start, mut depth) = (Arguments::new(), cx.output.len(), 0usize);
    loop {
        let token = next_unexpanded(cx, reach)?;
        match token.kind {
            TokenKind::Comma if is_variadic && arguments.len() + 1 == expected => {}
            TokenKind::OpenBracket | TokenKind::OpenBrace | TokenKind::CloseBracket | TokenKind::CloseBrace
                if cx.rules.is_c() => {}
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
    if is_variadic && arguments.len() + 1 == expected {
        arguments.push(start..start);
    }
    if arguments.len() == expected || (expected == 0 && arguments.len() == 1 && arguments[0].is_empty()) {
        return Ok(Some(arguments));
    }
    let (spelling, found) = (&cx.names[name.symbol()], arguments.len());
    cx.complain(message::macro_argument_count(name.location, spelling, expected, found));
    Ok(None)
}

/// Appends a body to the output with its parameters replaced, and returns where it starts. An inner call is
/// one that another macro gave.
fn substitute(
    cx: &mut Preprocessor,
    body: List<Token>,
    (arguments, is_inner): (&Arguments, bool),
    expansion: Expansion,
) -> Parsed<usize> {
    let (mut expanded, location) = (Arguments::new(), expansion.used_at);
    for argument in arguments {
        let tokens = expand_argument(cx, argument.clone(), location)?;
        if tokens.start != argument.start && is_inner && !tokens.is_empty() {
            object_to_bare_macro(cx, cx.output[tokens.end - 1])?;
        }
        expanded.push(tokens);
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
            (TokenKind::HashHash, next) if (index == 0 || next.is_none()) && cx.depth == 0 => {
                cx.object(message::stray_paste(token.location));
            }
            _ => joint = append(cx, token, joint)?,
        }
    }
    Ok(start)
}

/// In an inner call, fxc loses the `,` or `)` after the name of a macro that has parameters.
#[inline]
fn object_to_bare_macro(cx: &mut Preprocessor, last: Token) -> Parsed<()> {
    if last.is_name() && expandable(cx, last.symbol(), last.location)?.is_some() {
        cx.object(message::macro_as_argument(last.location, &cx.names[last.symbol()]));
    }
    Ok(())
}

/// The same for C, where an argument is expanded unless it is an operand.
fn substitute_as_c(
    cx: &mut Preprocessor,
    (body, is_variadic): (List<Token>, bool),
    arguments: &Arguments,
    expansion: Expansion,
) -> Parsed<usize> {
    let kind = |cx: &Preprocessor, index: usize| cx.macros.bodies[body].get(index).map(|token| token.kind);
    let is_quoted = |cx: &Preprocessor, index: usize| kind(cx, index.wrapping_sub(1)) == Some(TokenKind::Hash);
    let is_operand = |cx: &Preprocessor, index: usize| {
        let is_pasted = [index.wrapping_sub(1), index + 1].iter().any(|&at| kind(cx, at) == Some(TokenKind::HashHash));
        is_quoted(cx, index) || is_pasted && cx.rules != MacroRules::LegacyC
    };
    let (mut expanded, location) = (SmallVec::<[_; 6]>::from_elem(None, arguments.len()), expansion.used_at);
    for index in 0..if arguments.is_empty() { 0 } else { body.len() } {
        let Token { kind, payload, .. } = cx.macros.bodies[body][index];
        if kind == TokenKind::Parameter && expanded[payload as usize].is_none() && !is_operand(cx, index) {
            expanded[payload as usize] = Some(expand_argument(cx, arguments[payload as usize].clone(), location)?);
        }
    }
    cx.charge(body.len() / 4, location)?;
    let (start, mut joint) = (cx.output.len(), Joint::Nothing);
    for index in 0..body.len() {
        let token = expansion.relocate(cx.macros.bodies[body][index]);
        joint = match token.kind {
            TokenKind::Hash if kind(cx, index + 1) == Some(TokenKind::Parameter) => joint,
            TokenKind::Parameter if is_quoted(cx, index) => {
                let argument = &cx.output[arguments[token.payload as usize].clone()];
                let text = print::stringify(argument, cx.sources.map.text(), &cx.names);
                append_text(cx, &text, expansion.relocate(cx.macros.bodies[body][index - 1]))?;
                Joint::Operand
            }
            TokenKind::Parameter => {
                let position = token.payload as usize;
                let argument = expanded[position]
                    .clone()
                    .filter(|_| !is_operand(cx, index))
                    .unwrap_or(arguments[position].clone());
                let follows_comma = joint == Joint::Paste && kind(cx, index - 2) == Some(TokenKind::Comma);
                if is_variadic && position + 1 == arguments.len() && follows_comma {
                    cx.output.pop_if(|_| argument.is_empty());
                    joint = Joint::Nothing;
                }
                append_argument(cx, argument, token, joint)?
            }
            _ => append(cx, token, joint)?,
        };
    }
    Ok(start)
}

/// Appends an argument for C, in which a `##` is no operator.
fn append_argument(cx: &mut Preprocessor, argument: Range<usize>, parameter: Token, joint: Joint) -> Parsed<Joint> {
    cx.charge(argument.len(), parameter.location)?;
    if argument.is_empty() {
        return Ok(if joint == Joint::Paste { Joint::Operand } else { Joint::Nothing });
    }
    join(cx, spaced_like(cx.output[argument.start], parameter), joint)?;
    cx.output.extend_from_within(argument.start + 1..argument.end);
    Ok(Joint::Operand)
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
    join(cx, token, joint)
}

/// Appends an operand, or pastes it to the one before.
#[inline]
fn join(cx: &mut Preprocessor, token: Token, joint: Joint) -> Parsed<Joint> {
    let Some(left) = cx.output.pop_if(|_| joint == Joint::Paste) else {
        cx.output.push(token);
        return Ok(Joint::Operand);
    };
    let text = [cx.spelling(left), cx.spelling(token)].concat();
    let start = append_text(cx, &text, left)?;
    if cx.rules == MacroRules::C && cx.output.len() != start + 1 {
        cx.complain(message::invalid_paste(left.location, text.escape_ascii()));
    }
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
    let mut lexer = Lexer::new(added.map_err(|TooLarge| cx.source_too_large(model.location))?, cx.rules);
    let (start, mut flags) = (cx.output.len(), model.flags - Flags::PAINTED);
    loop {
        let token = lexer.next_in_line(cx.sources.map.text(), &mut cx.names);
        if matches!(token.kind, TokenKind::End | TokenKind::UnclosedComment) {
            return Ok(start);
        }
        cx.output.push(Token { flags, location: model.location, ..token });
        flags = Flags::empty();
    }
}
