//! The text form, for `--dump-ir` and for tests. A function prints as
//!
//! ```text
//! %0: float = input<Input 0 0> 0, 0
//! %1: bool = flt %0, 0.5
//! %2 = if<Keep> %1
//!   exit %2
//! else
//!   exit %2
//! end
//! %3: float = phi 1.0, %0
//! output<Output 0 0> 0, %3
//! return
//! ```
//!
//! and parses back. Constants are written where they are used: `1i16`, `1`, `1i64`, `1.0h`, `1.0`, `1.0L`, `true`, or
//! a NaN as `nan:0x7fc00000`. Angle brackets hold the payload's fields in the order of the opcode's row, where the
//! structure does not imply them.

mod fields;
mod module;
mod parse;
mod print;

pub use self::module::parse_module;
pub use self::parse::parse;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_parses_back() {
        let text = "array 0 is 2 by 1 0x1 0x2
%0: object = object<1> 0
%1: int = input<Input 0 0> 0, 0
%2 = loop<Keep>
  %3: int = param 0, %7
  %4 = switch %3
  case 1, 2
    exit %2
  case<default>
    exit %4
  end
  %5: tuple = load resource %0 at %3, %1 level 0
  %6: int = [precise] extract<2> %5
  %7: int = iadd %6, -1
  continue %2
end
%8: int = phi %3
%9: float = load_table<0 0> %8
%10: float = fmax %9, nan:0x7fc00001
output<Output 0 1> 0, %10
return
";
        assert_eq!(parse(text).unwrap().to_string(), text);
    }

    #[test]
    fn every_width_parses_back() {
        let text = "%0: int16 = input<Input 0 0> 0, 0
%1: int16 = iadd %0, -2i16
%2: int64 = iconvert %1
%3: int64 = shl %2, 40i64
%4: half = itof %3
%5: half = fmul %4, 0.5h
output<Output 0 0> 0, %5
return
";
        assert_eq!(parse(text).unwrap().to_string(), text);
    }

    #[test]
    fn widths_do_not_mix() {
        for mixed in
            ["%a: int = iadd 1, 1i16", "%a: float = bitcast 1i64", "%a: int = uconvert 1", "%a: double = sin 1.0L"]
        {
            assert!(parse(&format!("{mixed}\nreturn")).unwrap_err().starts_with("wrong types"), "{mixed}");
        }
    }

    #[test]
    fn a_value_is_not_visible_outside_its_region() {
        let text = "%s = scope\n%a: int = not 1\nexit %s\nend\noutput<Output 0 0> 0, %a\nreturn";
        assert!(parse(text).unwrap_err().starts_with("an operand is not visible"));
    }
}
