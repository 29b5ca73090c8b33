//! A cursor over one line of a script.

use ash::vk;
use hlslc_target::Model;

use crate::outcome::{Error, Result};

const COMPARISONS: &[(&str, vk::CompareOp)] = &[
    ("less equal", vk::CompareOp::LESS_OR_EQUAL),
    ("greater equal", vk::CompareOp::GREATER_OR_EQUAL),
    ("not equal", vk::CompareOp::NOT_EQUAL),
    ("less", vk::CompareOp::LESS),
    ("greater", vk::CompareOp::GREATER),
    ("equal", vk::CompareOp::EQUAL),
    ("never", vk::CompareOp::NEVER),
    ("always", vk::CompareOp::ALWAYS),
];

/// Spaces and commas part the words of a line, a parenthesis is a word, and `%`, `#` and `;` end the line.
#[derive(Clone, Copy)]
pub struct Words<'a>(&'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_gap = |character: char| character.is_whitespace() || character == ',';
        let rest = self.0.trim_start_matches(is_gap);
        let length = rest.find(|character| is_gap(character) || "()".contains(character)).unwrap_or(rest.len());
        let word;
        (word, self.0) = rest.split_at_checked(length.max(1))?;
        Some(word)
    }
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(line.split(['%', '#', ';']).next().unwrap_or(""))
    }

    pub fn is_empty(&self) -> bool {
        { *self }.next().is_none()
    }

    /// Takes these words if they come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let mut after = *self;
        let matches = phrase.split(' ').all(|word| after.next() == Some(word));
        if matches {
            *self = after;
        }
        matches
    }

    /// Takes the first phrase of a table that comes next.
    pub fn eat_any<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(phrase, _)| self.eat(phrase)).map(|(_, value)| *value)
    }

    pub fn one_of<T: Copy>(&mut self, table: &[(&str, T)], what: &str) -> Result<T> {
        self.eat_any(table).ok_or_else(|| self.expected(what))
    }

    pub fn expect(&mut self, phrase: &str) -> Result<()> {
        if self.eat(phrase) { Ok(()) } else { Err(self.expected(&format!("'{phrase}'"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.0.trim() {
            "" => format!("expected {what} at the end of the line").into(),
            rest => format!("expected {what} at '{rest}'").into(),
        }
    }

    /// Takes the next word if `read` makes sense of it.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let mut after = *self;
        let value = after.next().and_then(read).ok_or_else(|| self.expected(what))?;
        *self = after;
        Ok(value)
    }

    pub fn unsigned(&mut self) -> Result<u32> {
        self.read("a number", |word| integer(word)?.try_into().ok())
    }

    pub fn float(&mut self) -> Result<f32> {
        self.read("a number", |word| float(word).map(|value| value as f32))
    }

    pub fn comparison(&mut self) -> Result<vk::CompareOp> {
        self.one_of(COMPARISONS, "a comparison")
    }

    /// Takes text in parentheses, if that comes next.
    pub fn parenthesised(&mut self) -> Option<&'a str> {
        let inside;
        (inside, self.0) = self.0.trim_start().strip_prefix('(')?.split_once(')')?;
        Some(inside)
    }
}

/// A decimal or hexadecimal integer. A negative one wraps.
pub fn integer(word: &str) -> Option<u64> {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => digits.parse().ok()?,
    };
    Some(if word.starts_with('-') { value.wrapping_neg() } else { value })
}

pub fn float(word: &str) -> Option<f64> {
    let plain = word.parse().or_else(|_| word.trim_end_matches('f').parse()).ok();
    plain.or_else(|| Some(integer(word)?.cast_signed() as f64)).or_else(|| hexadecimal_float(word))
}

/// C's form, such as `-0x1.8p-3`.
fn hexadecimal_float(word: &str) -> Option<f64> {
    let (sign, rest) = word.strip_prefix('-').map_or((1.0, word), |rest| (-1.0, rest));
    let (digits, exponent) = rest.strip_prefix("0x")?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let bits = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let scale = f64::from(exponent.trim_end_matches('f').parse::<i32>().ok()?).exp2();
    Some(sign * bits as f64 / 16f64.powi(fraction.len() as i32) * scale)
}

/// `4` or `4.1`
pub fn model(word: &str) -> Option<Model> {
    let (major, minor) = word.split_once('.').unwrap_or((word, "0"));
    Some(Model::new(major.parse().ok()?, minor.parse().ok()?))
}
