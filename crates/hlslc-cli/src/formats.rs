//! The text files that builds read: C headers and depfiles.

use std::path::PathBuf;

use hlslc::Options;
use hlslc_base::profile::Profile;

/// The text of `/Fh`.
pub fn header(listing: &str, variable: &str, bytecode: &[u8]) -> String {
    const BYTES_PER_LINE: usize = 6;
    let line = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:3}")).collect::<Vec<_>>().join(", ");
    let lines = bytecode.chunks(BYTES_PER_LINE).map(line).collect::<Vec<_>>().join(", \n    ");
    format!("#if 0\n{}\n#endif\n\nconst BYTE {variable}[] =\n{{\n    {lines}\n}};\n", listing.trim_end())
}

/// `g_main`, or `g_ps20_main` and the like for Direct3D 9.
pub fn default_variable(options: Option<&Options>) -> String {
    let Some(options) = options else { return "g_main".into() };
    let profile = options.profile.to_string();
    if Profile::parse(&profile).is_some_and(Profile::is_direct3d9) {
        format!("g_{}_{}", profile.replace('_', ""), options.entry_point)
    } else {
        format!("g_{}", options.entry_point)
    }
}

/// A rule for Make or Ninja that names each file that was read, once.
pub fn depfile(target: &str, source: Option<&str>, included: &[PathBuf]) -> String {
    let mut included: Vec<_> = included.iter().map(|path| escape(&path.to_string_lossy())).collect();
    included.sort();
    included.dedup();
    let files: String = source.map(escape).into_iter().chain(included).map(|path| format!(" \\\n  {path}")).collect();
    format!("{}:{files}\n", escape(target))
}

fn escape(path: &str) -> String {
    const AFTER_DRIVE_LETTER: usize = 1;
    let mut text = String::new();
    for (at, character) in path.char_indices() {
        if matches!(character, ' ' | '#') || character == ':' && at != AFTER_DRIVE_LETTER {
            // The backslashes before an escape are doubled.
            let backslashes = at - path[..at].trim_end_matches('\\').len();
            text.extend(std::iter::repeat_n('\\', backslashes + 1));
        } else if character == '$' {
            text.push('$');
        }
        text.push(character);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_has_six_decimal_bytes_a_line() {
        assert_eq!(
            header("ret\n", "g_x", &[68, 88, 66, 67, 0, 255, 7]),
            "#if 0\nret\n#endif\n\nconst BYTE g_x[] =\n{\n     68,  88,  66,  67,   0, 255, \n      7\n};\n"
        );
    }

    #[test]
    fn direct3d9_variables_name_the_profile() {
        let name = |profile: &str| default_variable(Some(&Options::new(profile.parse().unwrap())));
        assert_eq!((name("ps_2_0"), name("ps_4_0")), ("g_ps20_main".into(), "g_main".into()));
    }

    #[test]
    fn a_depfile_escapes_what_make_would_misread() {
        let included = ["$#.h".into(), "$#.h".into()];
        assert_eq!(depfile("a b.o", Some("a.hlsl"), &included), "a\\ b.o: \\\n  a.hlsl \\\n  $$\\#.h\n");
        assert_eq!(escape(r"C:\a\ b:c"), r"C:\a\\\ b\:c");
    }
}
