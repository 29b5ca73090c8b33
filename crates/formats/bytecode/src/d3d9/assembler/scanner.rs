//! Takes words, signs and numbers from the text, and skips what lies between them.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::assembly as message;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    /// It starts with a token, unless it is empty.
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, rest: text };
        scanner.advance(0);
        scanner
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn at(&self) -> Location {
        Location((self.text.len() - self.rest.len()) as u32)
    }

    /// A `#` starts a line that the preprocessor has left.
    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, mut rest) = self.rest.split_at(bytes);
        loop {
            rest = rest.trim_start_matches(|it: char| it.is_ascii_whitespace() || it == '\0');
            if rest.starts_with([';', '#']) || rest.starts_with("//") {
                rest = rest.split_once('\n').map_or("", |(_, after)| after);
            } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|inside| inside.split_once("*/")) {
                rest = after;
            } else {
                self.rest = rest;
                return taken;
            }
        }
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|it| !belongs(it)).unwrap_or(self.rest.len()))
    }

    pub fn is_at(&self, sign: char) -> bool {
        self.rest.starts_with(sign)
    }

    pub fn eat(&mut self, sign: char) -> bool {
        self.is_at(sign) && !self.advance(1).is_empty()
    }

    pub fn expect(&mut self, sign: char) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(message::expected_sign(self.at(), sign)) }
    }

    /// In lower case. It is empty if something else comes next.
    pub fn word(&mut self) -> String {
        self.take_while(|it| it.is_ascii_alphanumeric() || it == '_').to_ascii_lowercase()
    }

    /// In lower case.
    pub fn letters(&mut self) -> String {
        self.take_while(|it| it.is_ascii_alphabetic()).to_ascii_lowercase()
    }

    /// Also the infinities and NaNs of a listing.
    pub fn number(&mut self) -> Result<f64> {
        let start = *self;
        let sign = if !self.eat('+') && self.eat('-') { -1.0 } else { 1.0 };
        let mut previous = ' ';
        let spelling = self.take_while(|it| {
            let follows_exponent = matches!(std::mem::replace(&mut previous, it), 'e' | 'E');
            it.is_ascii_alphanumeric() || matches!(it, '.' | '#') || follows_exponent && matches!(it, '+' | '-')
        });
        let magnitude = match spelling {
            "1.#INF" => Some(f64::INFINITY),
            "1.#QNAN" | "1.#IND" => Some(f64::NAN),
            _ if spelling.starts_with(char::is_alphabetic) => None,
            _ => spelling.strip_suffix(['f', 'F']).unwrap_or(spelling).parse().ok(),
        };
        magnitude.map_or_else(|| Err(message::expected_number(start.at())), |it| Ok(it.copysign(sign)))
    }

    pub fn integer(&mut self) -> Result<i32> {
        let (start, number) = (*self, self.number()?);
        if f64::from(number as i32) == number { Ok(number as i32) } else { Err(message::expected_integer(start.at())) }
    }
}

/// The letters of a name, and the number after them.
pub(super) fn split_number(name: &str) -> (&str, Option<u32>) {
    let letters = name.trim_end_matches(|it: char| it.is_ascii_digit());
    name[letters.len()..].parse().map_or((name, None), |number| (letters, Some(number)))
}
