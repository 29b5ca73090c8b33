//! The C header that holds bytecode.

use std::borrow::Cow;

use hlslc::Options;
use hlslc_target::Profile;

use crate::command::Syntax;

/// The text of `/Fh`.
pub fn text(syntax: Syntax, listing: &str, variable: &str, bytecode: &[u8]) -> String {
    let lines = |count, spell: fn(&u8) -> String| {
        bytecode.chunks(count).map(|bytes| bytes.iter().map(spell).collect::<Vec<_>>().join(", ")).collect::<Vec<_>>()
    };
    let array = match syntax {
        Syntax::Fxc => format!("BYTE {variable}[] =\n{{\n    {}", lines(6, |it| format!("{it:3}")).join(", \n    ")),
        Syntax::Dxc => {
            format!("unsigned char {variable}[] = {{\n  {}", lines(12, |it| format!("{it:#04x}")).join(",\n  "))
        }
    };
    let listing = listing.trim_end().split(['\n', '\r']).map(harmless).collect::<Vec<_>>().join("\n");
    format!("#if 0\n{listing}\n#endif\n\nconst {array}\n}};\n")
}

/// A line of the listing that cannot end the `#if 0`, open a comment or a raw string, or swallow the next line.
fn harmless(line: &str) -> Cow<'_, str> {
    let is_comment = line.trim_start().starts_with("//");
    let is_active = line.trim_end().ends_with('\\')
        || line.trim_end().ends_with("??/")
        || !is_comment && ["#", "%:", "??", "/*", "R\""].iter().any(|text| line.contains(text));
    if is_active { format!("// {line} //").into() } else { line.into() }
}

/// Text as part of a C identifier.
pub fn identifier(text: &str) -> String {
    text.replace("::", "_").replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

/// `g_main`, or `g_ps20_main` and the like for Direct3D 9.
pub fn default_variable(options: Option<&Options>) -> String {
    let Some(options) = options else { return "g_main".into() };
    let (profile, entry_point) = (options.profile.to_string(), identifier(&options.entry_point));
    if Profile::parse(&profile).is_some_and(Profile::is_direct3d9) {
        format!("g_{}_{entry_point}", profile.replace('_', ""))
    } else {
        format!("g_{entry_point}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_has_six_decimal_bytes_a_line() {
        assert_eq!(
            text(Syntax::Fxc, "ret\n", "g_x", &[68, 88, 66, 67, 0, 255, 7]),
            "#if 0\nret\n#endif\n\nconst BYTE g_x[] =\n{\n     68,  88,  66,  67,   0, 255, \n      7\n};\n"
        );
    }

    #[test]
    fn direct3d9_variables_name_the_profile() {
        let name = |profile: &str| default_variable(Some(&Options::new(profile.parse().unwrap())));
        assert_eq!((name("ps_2_0"), name("ps_4_0")), ("g_ps20_main".into(), "g_main".into()));
    }

    #[test]
    fn a_listing_cannot_reach_out_of_its_block() {
        let text = text(Syntax::Fxc, "a\r#endif\n/* b\n// c\\", "g_x", &[1]);
        assert!(text.starts_with("#if 0\na\n// #endif //\n// /* b //\n// // c\\ //\n#endif\n"), "{text}");
    }
}
