//! The checker from source text to the typed tree, its diagnostics and its descriptions of buffers.

mod buffers;
mod calls;
mod cxx;
mod diagnostics;
mod entry_points;
mod expressions;
mod language;
mod observer;
mod print;
mod statements;
mod templates;
mod unbuilt;

use hlslc_base::intern::Interner;
use hlslc_diagnostics::{Diagnostics, Leniency};
use hlslc_sema::Options;
use hlslc_sema::tree::{Entry, Program};
use hlslc_syntax::{MacroRules, Sources, TranslationUnit};
use hlslc_target::{LanguageVersion, Profile, Switches};

use self::print::Printer;

struct Checked {
    program: Program,
    names: Interner,
    entry: Entry,
}

fn options(profile: &str) -> Options {
    switched(profile, Switches::default())
}

fn switched(profile: &str, switches: Switches) -> Options {
    Options::new(Profile::parse(profile).unwrap(), switches)
}

/// Checks a source and its `main`. The text is what `show` makes of them, then a line for each diagnostic.
fn run(source: &str, options: Options, show: impl FnOnce(&Checked, &mut Diagnostics) -> String) -> String {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    if options.profile.is_model_6() {
        diagnostics.leniency = Leniency::Dxc;
    }
    let input = TranslationUnit {
        name: "test.hlsl",
        contents: source.as_bytes(),
        defines: &[],
        includes: None,
        rules: if options.profile.is_model_6() { MacroRules::C } else { MacroRules::Fxc },
    };
    let mut ast = hlslc_syntax::parse(input, &options.language, &mut sources, &mut diagnostics);
    let program = hlslc_sema::check(&mut ast, &options, None, &mut diagnostics).program;
    let checked = diagnostics.check().and_then(|()| {
        let entry = hlslc_sema::entry(&program, &ast.names, "main", &options, &mut diagnostics)?;
        Ok(Checked { program, names: ast.names, entry })
    });
    let mut text = checked.map(|checked| show(&checked, &mut diagnostics)).unwrap_or_default();
    for diagnostic in diagnostics.iter() {
        let line = sources.map.position(diagnostic.location).map_or(0, |position| position.line);
        text += &format!("{line}: {:?} X{}: {}\n", diagnostic.severity, diagnostic.code.0, diagnostic.message);
    }
    text
}

/// The typed body of `void main() { body }` in a compute shader.
fn body(globals: &str, body: &str) -> String {
    let source = format!("{globals}\n[numthreads(1, 1, 1)] void main() {{ {body} }}");
    run(&source, options("cs_5_1"), |Checked { program, names, entry }, _| {
        let mut text = String::new();
        Printer { program, names }.block(program[entry.function].body.unwrap(), 0, &mut text);
        text
    })
}

/// The diagnostics of a source for Shader Model 6. `HOLDS(condition);` asserts a constant.
fn in_version(version: LanguageVersion, source: &str) -> String {
    let source = format!("#define HOLDS(a) _Static_assert(a, #a)\n{source}\n[numthreads(1, 1, 1)] void main() {{}}");
    run(&source, switched("cs_6_0", Switches { version, vulkan: true, ..Switches::default() }), |_, _| String::new())
}

#[track_caller]
fn accepted(source: &str) {
    assert_eq!(in_version(LanguageVersion::V2021, source), "");
}

#[track_caller]
fn refused(source: &str, reason: &str) {
    let messages = in_version(LanguageVersion::V2021, source);
    assert!(messages.lines().next().is_some_and(|first| first.contains(reason)), "{messages}");
}
