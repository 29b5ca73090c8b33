//! `D3D_SHADER_MACRO`: the macros that a caller defines.

use hlslc::Source;

use crate::arguments::Text;

/// Each is a name and a text, up to a null name.
#[repr(transparent)]
pub struct Macros(*const [Text; 2]);

impl Macros {
    /// fxc takes a name as it stands, so no source can use one such as `F(x)` or `A=4`.
    pub fn define(self, mut source: Source<'_>) -> Source<'_> {
        let mut next = self.0;
        // SAFETY: the list goes on to a null name.
        while let Some([name, text]) = unsafe { next.as_ref() }
            && let Some(name) = name.get()
        {
            if is_identifier(&name) {
                source = source.define(name, first_line(&text.get().unwrap_or_default()));
            }
            next = next.wrapping_add(1);
        }
        source
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// What a `#define` would take of a text: up to a line break that is neither continued nor in a comment.
fn first_line(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace("\\\n", " ");
    let (mut length, mut is_in_comment) = (0, false);
    for line in text.split('\n') {
        let (opening, closing) = (line.rfind("/*"), line.rfind("*/"));
        is_in_comment = opening > closing || is_in_comment && closing.is_none();
        length += line.len();
        if !is_in_comment {
            break;
        }
        length += 1;
    }
    text.truncate(length);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Macros {
        pub const NONE: Self = Self(std::ptr::null());
    }

    #[test]
    fn a_text_ends_where_a_directive_would() {
        let texts = ["1\n2", "1\r\n2", "\n2", "1\\\n2", "1\\\r\n2\n3", "/* a\n\n */ 2\n3", "1\\"];
        assert_eq!(texts.map(first_line), ["1", "1", "", "1 2", "1 2", "/* a\n\n */ 2", "1\\"]);
    }

    #[test]
    fn only_identifiers_are_defined() {
        let names = [c"", c"7", c"F(x)", c"A=4", c" A", c"_b2"].map(|name| [name.into(), c"1".into()]);
        let list = [&names[..], &[[Text::NULL; 2]]].concat();
        let output = hlslc::preprocess(Macros(list.as_ptr()).define(Source::new("a", "F(3) A _b2"))).unwrap();
        assert_eq!(output.bytes, b"#line 1 \"a\"\nF(3) A 1\n");
        assert!(output.warnings.is_empty());
    }
}
