//! The table of fxc's options, and the help text that is made from it.

use hlslc::{Dialect, FlowControl, MatrixPacking, Optimization, Options, RootSignatureVersion};
use hlslc_container::parts::Strip;

use self::Meaning::{Hint, List, Missing, Sets, Switch, Text, Value};
use crate::command::{Action, Command};
use crate::parts::Extraction;

/// A name as the help shows it, its line of help, and its meaning. One `/` or `-` may be written as the other.
pub type Flag = (&'static str, &'static str, Meaning);

pub enum Meaning {
    Switch(fn(&mut Command)),
    /// Sets one of the compiler's options.
    Sets(fn(&mut Options)),
    /// Keeps a value, which has this name in the help.
    Text(&'static str, fn(&mut Command) -> &mut Option<String>),
    /// Keeps each of its values.
    List(&'static str, fn(&mut Command) -> &mut Vec<String>),
    /// Makes sense of a value.
    Value(&'static str, fn(&mut Command, String) -> Result<(), String>),
    /// Accepted in silence: no program can tell whether it was obeyed.
    Hint,
    /// One of fxc's that is refused.
    Missing,
}

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    ("/T", "the target, such as ps_5_0", Value("profile", Command::set_profile)),
    ("/E", "the entry point (default: main)", Value("name", Command::set_entry_point)),
    ("/D", "define a macro; without =text it is 1", List("name=text", |it| &mut it.defines)),
    ("/I", "look here for included files", List("folder", |it| &mut it.include_folders)),

    ("/Fo", "write the bytecode", Text("file", |it| &mut it.object)),
    ("/Fl", "write a library, as /Fo does", Text("file", |it| &mut it.object)),
    ("/Fc", "write a listing", Text("file", |it| &mut it.listing)),
    ("/Fx", "write a listing with each instruction's tokens", Text("file", |it| &mut it.hexadecimal_listing)),
    ("/Ni", "number the instructions in listings", Switch(|it| it.style.numbers = true)),
    ("/No", "show byte offsets in listings", Switch(|it| it.style.offsets = true)),
    ("/Lx", "list literals in hexadecimal", Switch(|it| it.style.hexadecimal_literals = true)),
    ("/Fd", "write a stand-in for a PDB", Text("file", |it| &mut it.debug_file)),
    ("/Fh", "write a C header that holds the bytecode", Text("file", |it| &mut it.header)),
    ("/Vn", "the name of the header's array", Text("name", |it| &mut it.variable)),
    ("/Fe", "write errors and warnings here too", Text("file", |it| &mut it.messages)),
    ("-MF", "write a depfile for Make or Ninja", Text("file", |it| &mut it.depfile.path)),
    ("-MD", "write a depfile beside the first output, with .d added", Switch(|it| it.depfile.is_wanted = true)),
    ("-MT", "the depfile's target, in Make's syntax", List("target", |it| &mut it.depfile.targets)),
    ("-MP", "give each included file an empty rule", Switch(|it| it.depfile.has_empty_rules = true)),
    ("/P", "only preprocess, to this file", Text("file", |it| &mut it.preprocessed)),
    ("/dumpbin", "the input is bytecode: compile nothing", Switch(|it| it.action = Action::Load)),
    ("/Vi", "print each included file", Switch(|it| it.shows_includes = true)),

    ("/Qstrip_reflect", "remove the reflection data", Switch(|it| it.parts.strip |= Strip::REFLECTION)),
    ("/Qstrip_debug", "remove debug information", Switch(|it| it.parts.strip |= Strip::DEBUG_INFORMATION)),
    ("/Qstrip_priv", "remove private data", Switch(|it| it.parts.strip |= Strip::PRIVATE_DATA)),
    ("/Qstrip_rootsignature", "remove the root signature", Switch(|it| it.parts.strip |= Strip::ROOT_SIGNATURE)),
    ("/setprivate", "add private data", Text("file", |it| &mut it.parts.new_private_data)),
    ("/getprivate", "write the private data", Text("file", |it| &mut it.parts.private_data)),
    ("/setrootsignature", "add a compiled root signature", Text("file", |it| &mut it.parts.new_root_signature)),
    ("/verifyrootsignature", "check that a root signature fits",
        Text("file", |it| &mut it.parts.tested_root_signature)),
    ("/extractrootsignature", "write the root signature, to the file after it or to /Fo",
        Switch(|it| it.parts.extraction = Extraction::Before(it.inputs.len()))),

    ("/Od", "do not optimise", Sets(|it| it.optimization = Optimization::Disabled)),
    ("/O0", "optimise at level 0", Sets(|it| it.optimization = Optimization::Level0)),
    ("/O1", "optimise at level 1 (default)", Sets(|it| it.optimization = Optimization::Level1)),
    ("/O2", "optimise at level 2", Sets(|it| it.optimization = Optimization::Level2)),
    ("/O3", "optimise at level 3", Sets(|it| it.optimization = Optimization::Level3)),
    ("/Op", "make no preshaders", Sets(|it| it.no_preshaders = true)),
    ("/Zpc", "pack matrices by columns (default)", Sets(|it| it.matrix_packing = MatrixPacking::ColumnMajor)),
    ("/Zpr", "pack matrices by rows", Sets(|it| it.matrix_packing = MatrixPacking::RowMajor)),
    ("/Gec", "accept Direct3D 9's HLSL", Sets(|it| it.dialect = Dialect::BackwardsCompatible)),
    ("/Ges", "refuse Direct3D 9's HLSL", Sets(|it| it.dialect = Dialect::Strict)),
    ("/Gis", "keep strictly to IEEE 754", Sets(|it| it.ieee_strict = true)),
    ("/Gpp", "use partial precision", Sets(|it| it.partial_precision = true)),
    ("/Gfa", "avoid flow control", Sets(|it| it.flow_control = FlowControl::Avoid)),
    ("/Gfp", "prefer flow control", Sets(|it| it.flow_control = FlowControl::Prefer)),
    ("/Gch", "compile a child effect", Sets(|it| it.child_effect = true)),
    ("/Gdp", "allow slow operations in an effect", Sets(|it| it.allow_slow_effect_operations = true)),
    ("/WX", "treat warnings as errors", Sets(|it| it.warnings_are_errors = true)),
    ("/Zi", "mark the bytecode as a debug build", Sets(|it| it.debug_information = true)),
    ("/Vd", "skip validation", Sets(|it| it.skip_validation = true)),
    ("/res_may_alias", "views may share memory", Sets(|it| it.resources_may_alias = true)),
    ("/all_resources_bound", "every resource is bound", Sets(|it| it.all_resources_bound = true)),
    ("/enable_unbounded_descriptor_tables", "allow resource arrays with no size",
        Sets(|it| it.unbounded_descriptor_tables = true)),
    ("/force_rootsig_ver", "rootsig_1_0 or rootsig_1_1", Value("version", force_root_signature_version)),
    ("/shtemplate", "the compiled shader for the next two", Text("file", |it| &mut it.template)),
    ("/mergeUAVs", "declare the template's UAVs too, in their registers", Switch(|it| it.merges_views = true)),
    ("/matchUAVs", "the same, and refuse any other UAV", Switch(|it| it.matches_views = true)),

    ("/nologo", "no effect: there is no banner", Hint),
    ("/Cc", "no effect: listings have no colour", Hint),
    ("/LD", "no effect: the old profiles need no other compiler", Hint),
    ("/Zss", "no effect: there is no debug information to name", Hint),
    ("/Zsb", "the same", Hint),
    ("/help", "print this text", Switch(|it| it.action = Action::Help)),
    ("/?", "", Switch(|it| it.action = Action::Help)),
    ("-h", "", Switch(|it| it.action = Action::Help)),
    ("--help", "", Switch(|it| it.action = Action::Help)),
    ("--version", "print the version", Switch(|it| it.action = Action::Version)),

    ("/compress", "", Missing), ("/decompress", "", Missing),
];

fn force_root_signature_version(command: &mut Command, version: String) -> Result<(), String> {
    command.options.root_signature_version = Some(match version.as_str() {
        "rootsig_1_0" => RootSignatureVersion::V1_0,
        "rootsig_1_1" => RootSignatureVersion::V1_1,
        _ => return Err(format!("'{version}' is neither rootsig_1_0 nor rootsig_1_1")),
    });
    Ok(())
}

pub fn help() -> String {
    let mut text = String::from(
        "hlslc compiles HLSL, and takes fxc's options.\n\
         With a profile of Shader Model 6 it takes DXC's: see hlslc -T ps_6_0 --help.\n\n\
         Usage: hlslc /T profile [options] file\n       \
                hlslc build [options] [shaders.toml]\n       \
                hlslc reflect [--json] file\n       \
                hlslc diff [options] first second\n       \
                hlslc test [options] path...\n\n\
         An option starts with / or -. Its value follows directly, or after a space or a colon.\n\
         The file - is standard input or output, and @file holds more options.\n\n",
    );
    for (name, help, meaning) in FLAGS.iter().filter(|(_, help, _)| !help.is_empty()) {
        let placeholder = match meaning {
            Text(placeholder, _) | List(placeholder, _) | Value(placeholder, _) => placeholder,
            _ => "",
        };
        text += &format!("  {:<27} {help}\n", format!("{name} {placeholder}"));
    }
    text + &hlslc_dxc::shared::help()
}
