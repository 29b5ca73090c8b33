//! The values of number, character and string tokens.

use std::num::IntErrorKind;

use crate::ast::{ExpressionKind, ScalarType};
use crate::token::{Token, TokenKind};
use hlslc_target::{Language, Literals};

/// The value of a `Number` token, unless it is malformed.
pub fn number(text: &[u8]) -> Option<ExpressionKind> {
    if let [b'0', b'x' | b'X', digits @ ..] = text {
        return integer(digits, 16);
    }
    let whole = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match text.get(whole) {
        None | Some(b'u' | b'U' | b'l' | b'L') => integer(text, if text[0] == b'0' { 8 } else { 10 }),
        Some(b'.' | b'e' | b'E') => float(text),
        Some(_) => None,
    }
}

/// The same, as DXC reads it.
pub fn c_number(text: &[u8], language: &Language) -> Option<ExpressionKind> {
    use ScalarType::{Float, Int, Int64, LiteralFloat, LiteralFloat64, LiteralInt64, Uint, Uint64};
    let is_typed = language.literals == Literals::Typed;
    let Some(CInteger { value, is_decimal, is_unsigned, longs }) = c_integer(text) else {
        return match float(text).filter(|_| text.iter().any(|byte| b".eEpP".contains(byte)))? {
            ExpressionKind::Float(value, LiteralFloat) => {
                Some(ExpressionKind::Float(value, if is_typed { Float } else { LiteralFloat64 }))
            }
            ExpressionKind::Float(value, ScalarType::Half) => {
                Some(ExpressionKind::Float(value, if language.has_16_bit_types { ScalarType::Float16 } else { Float }))
            }
            suffixed => Some(suffixed),
        };
    };
    // Before literals are typed a `long` has 32 bits, and cuts a larger number short.
    let is_wide = longs == 2 || is_typed && (longs == 1 || value > u32::MAX.into());
    let scalar = match (is_wide, is_unsigned) {
        (true, true) => Uint64,
        (true, false) => Int64,
        (false, true) => Uint,
        _ if longs == 0 && !is_typed => LiteralInt64,
        _ if value as u32 <= i32::MAX as u32 => Int,
        _ if is_decimal && is_typed => Int64,
        _ => Uint,
    };
    Some(ExpressionKind::Integer(if scalar.size() == 8 { value } else { u64::from(value as u32) }, scalar))
}

/// An integer as C writes it.
pub struct CInteger {
    pub value: u64,
    is_decimal: bool,
    pub is_unsigned: bool,
    /// How many `l`s its suffix has.
    longs: usize,
}

#[inline]
fn split_radix(text: &[u8]) -> (u32, &[u8]) {
    match text {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        [b'0', ..] => (8, text),
        _ => (10, text),
    }
}

pub fn c_integer(text: &[u8]) -> Option<CInteger> {
    let (radix, text) = split_radix(text);
    let (value, suffix) = digits(text, radix);
    let (is_unsigned, longs) = match suffix {
        [b'u' | b'U', rest @ ..] | [rest @ .., b'u' | b'U'] => (true, rest),
        _ => (false, suffix),
    };
    let written = &text[..text.len() - suffix.len()];
    let fits = || str::from_utf8(written).is_ok_and(|written| u64::from_str_radix(written, radix).is_ok());
    let is_valid = matches!(longs, b"" | b"l" | b"L" | b"ll" | b"LL") && (matches!(written.len(), 1..16) || fits());
    if is_valid { Some(CInteger { value, is_decimal: radix == 10, is_unsigned, longs: longs.len() }) } else { None }
}

/// The value of a token, if it is a well-formed integer.
pub fn integer_token(token: Token, source: &[u8]) -> Option<u32> {
    let literal = if token.kind == TokenKind::Number { number(token.text(source)) } else { None };
    if let Some(ExpressionKind::Integer(value, _)) = literal { Some(value as u32) } else { None }
}

/// The wrapped value of the digits at the start of `text`, and what follows them.
fn digits(text: &[u8], radix: u32) -> (u64, &[u8]) {
    let (mut value, mut rest) = (0u64, text);
    while let [first, after @ ..] = rest
        && let Some(digit) = char::from(*first).to_digit(radix)
    {
        (value, rest) = (value.wrapping_mul(radix.into()).wrapping_add(digit.into()), after);
    }
    (value, rest)
}

/// The radix of an integer that 64 bits cannot hold.
#[cold]
pub fn overflow(text: &[u8]) -> Option<u32> {
    let (radix, text) = split_radix(text);
    let (written, suffix) = text.split_at(text.len() - digits(text, radix).1.len());
    let error = u64::from_str_radix(str::from_utf8(written).ok()?, radix).err()?;
    let is_integer = suffix.iter().all(|byte| b"uUlL".contains(byte));
    if is_integer && *error.kind() == IntErrorKind::PosOverflow { Some(radix) } else { None }
}

fn integer(text: &[u8], radix: u32) -> Option<ExpressionKind> {
    let (value, rest) = digits(text, radix);
    let suffix = match rest {
        [] if radix == 16 || (radix == 8 && value > 0) => ScalarType::Uint,
        [] | b"l" | b"L" => ScalarType::LiteralInt,
        _ if [&b"u"[..], b"ul", b"lu"].iter().any(|suffix| suffix.eq_ignore_ascii_case(rest)) => ScalarType::Uint,
        _ => return None,
    };
    // Only a suffix lets a literal wrap.
    let overflows = rest.is_empty() && value > u32::MAX.into();
    if overflows || rest.len() == text.len() {
        None
    } else {
        Some(ExpressionKind::Integer(u64::from(value as u32), suffix))
    }
}

fn float(text: &[u8]) -> Option<ExpressionKind> {
    let (text, suffix) = match text {
        [.., b'N', b'F'] => (text, ScalarType::LiteralFloat),
        [rest @ .., b'f' | b'F'] => (rest, ScalarType::Float),
        [rest @ .., b'h' | b'H'] => (rest, ScalarType::Half),
        [rest @ .., b'l' | b'L'] => (rest, ScalarType::Double),
        _ => (text, ScalarType::LiteralFloat),
    };
    let value = match text {
        b"1.#INF" => f64::INFINITY,
        b"1.#IND" | b"1.#QNAN" | b"1.#SNAN" => f64::NAN,
        [b'0', b'x' | b'X', rest @ ..] => hex_float(str::from_utf8(rest).ok()?)?,
        _ => short_decimal(text).or_else(|| str::from_utf8(text).ok()?.parse().ok())?,
    };
    Some(ExpressionKind::Float(value, suffix))
}

/// `1.8p-3`
#[cold]
fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let value = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // Each half of the power is a normal number wherever the result is not zero or infinite.
    let power = |exponent: i32| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
    Some(value as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// With at most 15 digits and no exponent, both sides of the division are exact, so its result is rounded correctly.
fn short_decimal(text: &[u8]) -> Option<f64> {
    let (whole, [b'.', fraction @ ..]) = digits(text, 10) else { return None };
    let (part, []) = digits(fraction, 10) else { return None };
    if text.len() > 16 {
        return None;
    }
    let scale = 10u64.pow(fraction.len() as u32);
    Some((whole * scale + part) as f64 / scale as f64)
}

/// The bytes that a `String` or `Character` token stands for.
pub fn unescape(quoted: &[u8]) -> impl Iterator<Item = u8> {
    let mut rest = &quoted[1..quoted.len() - 1];
    std::iter::from_fn(move || {
        while let [b'\\', b'\n', after @ ..] | [b'\\', b'\r', b'\n', after @ ..] = rest {
            rest = after;
        }
        let (value, after) = match rest {
            [] => return None,
            [b'\\', b'0'..=b'7', ..] => {
                let octal = &rest[1..rest.len().min(4)];
                let (value, unused) = digits(octal, 8);
                (value as u8, &rest[1 + octal.len() - unused.len()..])
            }
            [b'\\', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let (value, after) = digits(&rest[2..], 16);
                (value as u8, after)
            }
            [b'\\', letter, after @ ..] => {
                let control = b"abtnvfr".iter().position(|known| known == letter);
                (control.map_or(*letter, |index| b'\x07' + index as u8), after)
            }
            [byte, after @ ..] => (*byte, after),
        };
        rest = after;
        Some(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &[u8], expected: ExpressionKind) {
        assert_eq!(format!("{:?}", number(text)), format!("{:?}", Some(expected)));
    }

    #[test]
    fn integers_have_three_bases() {
        check(b"017", ExpressionKind::Integer(15, ScalarType::Uint));
        check(b"0XfFu", ExpressionKind::Integer(255, ScalarType::Uint));
        check(b"90Lu", ExpressionKind::Integer(90, ScalarType::Uint));
    }

    #[test]
    fn floats_round_correctly() {
        for text in ["0.1", "3.14159265358979", "3.141592653589793238", ".000001", "09.5", "7.", "1e-45", "2.5E+3"] {
            check(text.as_bytes(), ExpressionKind::Float(text.parse().unwrap(), ScalarType::LiteralFloat));
        }
        check(b"2.f", ExpressionKind::Float(2.0, ScalarType::Float));
        check(b"1.#INF", ExpressionKind::Float(f64::INFINITY, ScalarType::LiteralFloat));
    }

    #[test]
    fn malformed_numbers_have_no_value() {
        for text in ["0x", "08", "4x4", "1e", "1.0ff", "1uu", "2.#INF", "2f", "1ll", "4294967296", "0x100000000"] {
            assert!(number(text.as_bytes()).is_none(), "{text}");
        }
    }

    #[test]
    fn unknown_escapes_lose_their_backslash() {
        assert_eq!(unescape(br#""\n\r\1012\x141z\q\"\x""#).collect::<Vec<_>>(), b"\n\rA2Az\x71\"x");
    }
}
