//! What the options make of each warning.

use hlslc_diagnostics::Diagnostic;

use crate::options::Options;

/// DXC gives these only under their own flag, `-Wall` or `-Weverything`.
const OFF_BY_DEFAULT: [&str; 2] = ["uninitialized", "unknown-pragmas"];

/// DXC takes these for errors, unless a flag says otherwise.
const ERRORS_BY_DEFAULT: [&str; 1] = ["return-type"];

#[derive(Default)]
pub struct Warnings {
    are_hidden: bool,
    are_errors: bool,
    /// DXC's rules hold, under which a warning that DXC lacks must not fail a build that passes with DXC.
    go_by_flag: bool,
    flags: Vec<String>,
}

impl Warnings {
    pub fn new(options: &Options) -> Self {
        Self {
            are_hidden: options.no_warnings,
            are_errors: options.warnings_are_errors,
            go_by_flag: options.profile.0.is_model_6(),
            flags: options.warning_flags.clone(),
        }
    }

    pub fn shows(&self, warning: &Diagnostic) -> bool {
        let mut is_shown = !(self.go_by_flag && OFF_BY_DEFAULT.contains(&warning.flag));
        let is_its = |name: &str| name == "everything" || name == warning.flag && !name.is_empty();
        for flag in &self.flags {
            match flag.strip_prefix("no-") {
                Some(name) => is_shown &= !is_its(name),
                None if flag == "all" => is_shown |= OFF_BY_DEFAULT.contains(&warning.flag),
                None => is_shown |= is_its(flag.strip_prefix("error=").unwrap_or(flag)),
            }
        }
        is_shown && !self.are_hidden
    }

    pub fn makes_error_of(&self, flag: Option<&str>) -> bool {
        let last = |name: Option<&str>| {
            self.flags.iter().rev().find_map(|given| {
                let (switch, named) = given.split_once('=').map_or((&**given, None), |(it, name)| (it, Some(name)));
                if named == name && ["error", "no-error"].contains(&switch) { Some(switch == "error") } else { None }
            })
        };
        if flag.is_some_and(|flag| ERRORS_BY_DEFAULT.contains(&flag)) {
            return last(flag).unwrap_or(true);
        }
        (flag.is_some() || !self.go_by_flag) && last(flag).or(last(None)).unwrap_or(self.are_errors)
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::{MessageFormat, Options, Source, Target, compile};

    fn check(flags: &str, format: Option<MessageFormat>) -> String {
        let mut options = Options::new("ps_6_0".parse().unwrap());
        (options.target, options.message_format) = (Target::SpirV, format);
        options.warning_flags = flags.split_whitespace().map(String::from).collect();
        let source = Source::new("a.hlsl", "float2 main(float4 a : A) : SV_Target {\n return a; }");
        let all = compile(source, &options).map_or_else(|error| error.diagnostics, |output| output.warnings);
        all.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn later_flags_win() {
        let flags = ["", "no-conversion", "no-everything conversion", "error", "error no-error=conversion"];
        let lines = flags.map(|flags| format!("{flags}: {}\n", check(flags, None)));
        expect![[r#"
            : a.hlsl:2:9: warning: implicit truncation of vector type [-Wconversion]
            no-conversion: 
            no-everything conversion: a.hlsl:2:9: warning: implicit truncation of vector type [-Wconversion]
            error: a.hlsl:2:9: error: implicit truncation of vector type [-Werror,-Wconversion]
            error no-error=conversion: a.hlsl:2:9: warning: implicit truncation of vector type [-Wconversion]
        "#]]
        .assert_eq(&lines.concat());
        assert_eq!(check("no-conversion error=conversion", None), check("error", None));
    }

    #[test]
    fn a_pragma_holds_until_it_is_popped() {
        let text = "#pragma dxc diagnostic push\n#pragma dxc diagnostic ignored \"-Wmacro-redefined\"\n\
                    #define A 1\n#define A 2\n#pragma dxc diagnostic pop\n#define A 3";
        let source = Source::new("a", text).predefine(&Options::new("ps_6_0".parse().unwrap()));
        let warnings = crate::preprocess(source).unwrap().warnings;
        assert!(matches!(&warnings[..], [only] if only.to_string().starts_with("a:6:9: warning: ")), "{warnings:?}");
    }

    #[test]
    fn a_hundred_warnings_hide_no_error() {
        let mut options = Options::new("ps_6_0".parse().unwrap());
        options.target = Target::SpirV;
        let text = format!("float4 g; void main() {{ float2 a; {} }}\nfloat f() {{}}", "a = g;".repeat(120));
        let errors = compile(Source::new("a", &text), &options).unwrap_err().to_string();
        assert!(errors.ends_with("-Wreturn-type]\nnote: 20 more warnings are not shown"), "{errors}");
    }

    #[test]
    fn a_message_has_its_macros_expanded_and_can_be_hidden() {
        let text = "#define S \"\\x62\"\n#define P _Pragma(\"message P\")\n#pragma message \"a\" S\n#pragma message(P)";
        let printed = |flags: &[&str]| {
            let mut options = Options::new("ps_6_0".parse().unwrap());
            options.warning_flags = flags.iter().map(ToString::to_string).collect();
            let notes = crate::preprocess(Source::new("a", text).predefine(&options)).unwrap().warnings;
            notes.iter().map(ToString::to_string).collect::<String>()
        };
        assert_eq!([printed(&[]), printed(&["no-#pragma-messages"])], ["a:3:1: note: ab", ""]);
    }

    #[test]
    fn the_place_has_three_spellings() {
        assert!(check("", Some(MessageFormat::Msvc)).starts_with("a.hlsl(2,"));
        assert!(check("", Some(MessageFormat::Vi)).starts_with("a.hlsl +2:"));
    }
}
