//! Files that another `#include` would add nothing of, so that each is held once.

use std::ops::Range;

use hlslc_base::intern::{Interner, Symbol};
use rustc_hash::FxHashMap;

use crate::lexer::Lexer;
use crate::token::TokenKind;

#[derive(Clone, Copy)]
pub enum Guard {
    /// It said `#pragma once`.
    Once,
    /// All of it is under an `#ifndef` of this macro.
    Macro(Symbol),
    None,
}

/// The texts of the files so far, by length. Paths cannot tell files apart: a handler may not resolve them.
#[derive(Default)]
pub struct Guards(FxHashMap<usize, Vec<Text>>);

struct Text {
    start: usize,
    /// A macro is looked for once the text comes a second time.
    guard: Option<Guard>,
}

impl Guards {
    /// The guard of the earlier file with the same text, if there is one.
    pub fn of_earlier(&mut self, file: Range<usize>, text: &[u8], names: &mut Interner) -> Guard {
        let Text { start, guard } = self.first_like(file.clone(), text);
        let find = || guarding_macro(file.clone(), text, names).map_or(Guard::None, Guard::Macro);
        if *start == file.start { Guard::None } else { *guard.get_or_insert_with(find) }
    }

    pub fn set_once(&mut self, file: Range<usize>, text: &[u8]) {
        self.first_like(file, text).guard = Some(Guard::Once);
    }

    fn first_like(&mut self, file: Range<usize>, text: &[u8]) -> &mut Text {
        let rivals = self.0.entry(file.len()).or_default();
        let position = rivals.iter().position(|rival| text[rival.start..].starts_with(&text[file.clone()]));
        let position = position.unwrap_or_else(|| {
            rivals.push(Text { start: file.start, guard: None });
            rivals.len() - 1
        });
        &mut rivals[position]
    }
}

/// The `X` of a file that is one `#ifndef X` or `#if !defined(X)`, with no other branch.
fn guarding_macro(file: Range<usize>, text: &[u8], names: &mut Interner) -> Option<Symbol> {
    let mut lexer = Lexer::new(file);
    if lexer.next(text, names).kind != TokenKind::Hash {
        return None;
    }
    let line = std::iter::repeat_with(|| lexer.next_in_line(text, names));
    let line: Vec<_> = line.take_while(|token| token.kind != TokenKind::End).take(8).collect();
    let name = match line.iter().map(|token| token.spelling(text, names)).collect::<Vec<_>>()[..] {
        [b"ifndef", _] => line[1],
        [b"if", b"!", b"defined", _] => line[3],
        [b"if", b"!", b"defined", b"(", _, b")"] => line[4],
        _ => return None,
    };
    let mut depth = 1;
    while depth > 0 {
        lexer.skip_to_directive(text)?;
        match lexer.next_in_line(text, names).spelling(text, names) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" => depth -= 1,
            b"elif" | b"else" if depth == 1 => return None,
            _ => {}
        }
    }
    lexer.skip_line(text);
    if name.is_name() && lexer.next(text, names).kind == TokenKind::End { Some(name.symbol()) } else { None }
}
