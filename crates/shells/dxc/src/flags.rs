//! The table of the options that only DXC's command line has.

use hlslc::{
    Dialect, DxilOptions, FlowControl, LanguageVersion, Linkage, MatrixPacking, MessageFormat, Optimization,
    RootSignatureVersion,
};
use hlslc_container::parts::Strip;

use crate::flag::Flag;
use crate::flag::Meaning::{Hint, Joined, NotBuilt, Switch, Text, Value, Words};
use crate::parts::Extract;
use crate::request::{Action, Request};

/// A request whose words are still being read.
pub struct Draft {
    pub request: Request,
    pub profile: Option<String>,
    pub entry_point: Option<String>,
}

impl Draft {
    fn optimise(&mut self, level: Optimization) {
        self.request.options.optimization = level;
    }

    fn dxil(&mut self) -> &mut DxilOptions {
        &mut self.request.options.dxil
    }

    fn extract(&mut self, what: Extract) -> &mut Option<String> {
        &mut self.request.files.extracts[what as usize]
    }
}

/// The options that both the program and the library take.
#[rustfmt::skip]
pub const COMPILER: &[Flag<Draft>] = &[
    ("/T", "the target, such as ps_6_0", Text("profile", |it| &mut it.profile)),
    ("/E", "the entry point (default: main)", Text("name", |it| &mut it.entry_point)),
    ("/D", "define a macro; without =text it is 1", Value("name=text", |it, text| push(&mut it.request.defines, text))),
    ("/I", "look here for included files", Value("folder", |it, path| push(&mut it.request.include_folders, path))),
    ("/HV", "the language (default: 2021)", Words("2016|2017|2018|2021|202x", set_language_version)),
    ("/enable-16bit-types", "give half and the types of minimum precision 16 bits",
        Switch(|it| it.request.options.native_16_bit_types = true)),
    ("/flegacy-macro-expansion", "expand the operands of ## first, as fxc does",
        Switch(|it| it.request.options.legacy_macro_expansion = true)),

    ("/Fo", "write the module", Text("file", |it| &mut it.request.files.object)),
    ("/Fre", "write the reflection of DXIL", Text("file", |it| it.extract(Extract::Reflection))),
    ("/Frs", "write its root signature, if it has one", Text("file", |it| it.extract(Extract::RootSignature))),
    ("/Fsh", "write its hash", Text("file", |it| it.extract(Extract::Hash))),
    ("/Fd", "write a placeholder: there is no debug information", Text("file", |it| &mut it.request.files.debug)),
    ("/Fe", "write errors and warnings here too", Text("file", |it| &mut it.request.files.messages)),
    ("/P", "only preprocess, to the file of -Fi", Switch(|it| it.request.action = Action::Preprocess)),
    ("/Fi", "the preprocessed text (default: the input, ending in .i)",
        Text("file", |it| &mut it.request.files.preprocessed)),
    ("/M", "only print the files that the source needs", Switch(|it| it.request.action = Action::ListIncludes)),
    ("/MD", "write a depfile beside the first output, with .d added", Switch(|it| it.request.files.wants_depfile = true)),
    ("/MF", "write a depfile for Make or Ninja", Text("file", |it| &mut it.request.files.depfile)),
    ("/Vi", "print each included file", Switch(|it| it.request.shows_includes = true)),
    ("-H", "", Switch(|it| it.request.shows_includes = true)),

    ("/Od", "do not optimise", Switch(|it| it.optimise(Optimization::Disabled))),
    ("/O0", "optimise at level 0", Switch(|it| it.optimise(Optimization::Level0))),
    ("/O1", "optimise at level 1", Switch(|it| it.optimise(Optimization::Level1))),
    ("/O2", "optimise at level 2", Switch(|it| it.optimise(Optimization::Level2))),
    ("/O3", "optimise at level 3", Switch(|it| it.optimise(Optimization::Level3))),
    ("/Zpc", "pack matrices by columns (default)",
        Switch(|it| it.request.options.matrix_packing = MatrixPacking::ColumnMajor)),
    ("/Zpr", "pack matrices by rows", Switch(|it| it.request.options.matrix_packing = MatrixPacking::RowMajor)),
    ("/Gis", "keep strictly to IEEE 754", Switch(|it| it.request.options.ieee_strict = true)),
    ("/Gfa", "avoid flow control", Switch(|it| it.request.options.flow_control = FlowControl::Avoid)),
    ("/Gfp", "prefer flow control", Switch(|it| it.request.options.flow_control = FlowControl::Prefer)),
    ("/Gec", "", Switch(|it| it.request.options.dialect = Dialect::BackwardsCompatible)),
    ("/Zi", "no effect: there is no debug information", Switch(|it| it.request.options.debug_information = true)),
    ("/Vd", "no effect: DXIL is always checked and signed", Switch(|it| it.request.options.skip_validation = true)),
    ("/res-may-alias", "views may share memory", Switch(|it| it.request.options.resources_may_alias = true)),
    ("/res_may_alias", "", Switch(|it| it.request.options.resources_may_alias = true)),
    ("/all-resources-bound", "every resource is bound", Switch(|it| it.request.options.all_resources_bound = true)),
    ("/all_resources_bound", "", Switch(|it| it.request.options.all_resources_bound = true)),
    ("/force-rootsig-ver", "rootsig_1_0 or rootsig_1_1", Value("version", force_root_signature_version)),
    ("/force_rootsig_ver", "", Value("version", force_root_signature_version)),
    ("/rootsig-define", "take the root signature from a macro", Text("macro", |it| &mut it.dxil().root_signature_macro)),
    ("/setrootsignature", "put this root signature in", Text("file", |it| &mut it.request.files.new_root_signature)),
    ("/setprivate", "put these bytes in", Text("file", |it| &mut it.request.files.new_private_data)),
    ("/validator-version", "write DXIL for an older validator than 1.9", Words("major.minor", set_validator_version)),
    ("/pack-prefix-stable", "place each element of a signature whatever follows it (default)", Hint("")),
    ("/pack-optimized", "pack signatures into the fewest rows", Switch(|it| it.dxil().pack_optimized = true)),
    ("/pack_prefix_stable", "", Hint("")), ("/pack_optimized", "", Switch(|it| it.dxil().pack_optimized = true)),
    ("/flegacy-resource-reservation", "unused resources keep their registers",
        Switch(|it| it.dxil().legacy_resource_reservation = true)),
    ("/precise-output", "for DXIL, the same as -Gis", Hint("semantic")),
    ("/Qstrip_reflect", "leave out the reflection", Switch(|it| it.request.strip |= Strip::REFLECTION)),
    ("/Qstrip_rootsignature", "leave out the root signature", Switch(|it| it.request.strip |= Strip::ROOT_SIGNATURE)),
    ("/Qstrip_priv", "leave out the private data", Switch(|it| it.request.strip |= Strip::PRIVATE_DATA)),
    ("/Qstrip_debug", "leave out debug information", Switch(|it| it.request.strip |= Strip::DEBUG_INFORMATION)),
    ("/Qkeep_reflect_in_dxil", "keep names and layouts in the code too", Switch(|it| it.dxil().reflection_in_code = Some(true))),
    ("/Qstrip_reflect_from_dxil", "", Switch(|it| it.dxil().reflection_in_code = Some(false))),

    ("/exports", "keep only these functions of a library: name;new,other=name", Value("names", add_exports)),
    ("/export-shaders-only", "keep only its shaders", Switch(|it| it.request.options.exports_shaders_only = true)),
    ("/default-linkage", "whether it exports functions that do not say export", Words("internal|external", set_linkage)),
    ("/enable-payload-qualifiers", "heed them in lib_6_6 too", Switch(|it| it.dxil().payload_qualifiers = Some(true))),
    ("/disable-payload-qualifiers", "ignore them", Switch(|it| it.dxil().payload_qualifiers = Some(false))),

    ("/WX", "treat warnings as errors", Switch(|it| it.request.options.warnings_are_errors = true)),
    ("-W", "no-NAME hides a kind of warning, and error=NAME makes it an error",
        Joined("flag", |it, flag| push(&mut it.request.options.warning_flags, flag))),
    ("/no-warnings", "show no warning", Switch(|it| it.request.options.no_warnings = true)),
    ("-fdiagnostics-format=", "clang (default), msvc or vi", Joined("format", set_message_format)),

    // These say how DXC's optimiser works, what it reports, or what debug information it writes.
    ("-Oconfig=", "", Joined("passes", ignore)), ("/opt-disable", "", Hint("name")), ("/opt-enable", "", Hint("name")),
    ("/opt-select", "", Hint("name variant")), ("/memdep-block-scan-limit", "", Hint("number")),
    ("-ffinite-math-only", "", Hint("")), ("-fno-finite-math-only", "", Hint("")), ("/Ges", "", Hint("")),
    ("/fnew-inlining-behavior", "", Hint("")), ("/preserve-intermediate-values", "", Hint("")),
    ("/enable-lifetime-markers", "", Hint("")), ("/disable-lifetime-markers", "", Hint("")),
    ("/fcgl", "", Hint("")), ("/force-zero-store-lifetimes", "", Hint("")), ("/skip-serialization", "", Hint("")),
    ("/ignore-opt-semdefs", "", Hint("")), ("/ignore-semdef", "", Hint("macro")), ("/override-semdef", "", Hint("macro")),
    ("/print-before-all", "", Hint("")), ("/print-before", "", Hint("pass")),
    ("/print-after-all", "", Hint("")), ("/print-after", "", Hint("pass")),
    ("--all-warnings", "", Hint("")), ("-Qunused-arguments", "", Hint("")), ("-fdiagnostics-color", "", Hint("")),
    ("-fdiagnostics-show-option", "", Hint("")), ("-fno-diagnostics-show-option", "", Hint("")),
    ("-ferror-limit=", "", Joined("number", ignore)), ("-fdisable-loc-tracking", "", Hint("")),
    ("-ftime-report", "", Hint("")), ("-ftime-trace", "", Joined("", ignore)), ("/ignore-line-directives", "", Hint("")),
    ("/no-legacy-cbuf-layout", "", Hint("")), ("/not_use_legacy_cbuf_load", "", Hint("")),
    ("/Zs", "", Hint("")), ("/Zss", "", Hint("")), ("/Zsb", "", Hint("")), ("/Qembed_debug", "", Hint("")),
    ("/Qsource_in_debug_module", "", Hint("")), ("/Qpdb_in_private", "", Hint("")),
    ("/encoding", "", Words("utf8", |_, words| if words[0].eq_ignore_ascii_case("utf8") { Some(()) } else { None })),

    ("/Odump", "", NotBuilt), ("/ast-dump", "", NotBuilt), ("/ast-dump-implicit", "", NotBuilt), ("-verify", "", NotBuilt),
    ("-metal", "", NotBuilt), ("/recompile", "", NotBuilt), ("/import-binding-table", "", NotBuilt),
    ("/binding-table-define", "", NotBuilt),
];

/// The options that the library lacks.
#[rustfmt::skip]
pub const PROGRAM: &[Flag<Draft>] = &[
    ("/Fc", "write a listing", Text("file", |it| &mut it.request.files.listing)),
    ("/Fh", "write a C header that holds the module", Text("file", |it| &mut it.request.files.header)),
    ("/Vn", "the name of the header's array", Text("name", |it| &mut it.request.files.variable)),
    ("-MT", "the depfile's target, in Make's syntax",
        Value("target", |it, target| push(&mut it.request.files.depfile_targets, target))),
    ("-MP", "give each included file an empty rule", Switch(|it| it.request.files.wants_empty_rules = true)),
    ("/dumpbin", "the input is a module: compile nothing", Switch(|it| it.request.action = Action::Load)),
    ("/extractrootsignature", "write the root signature in place of the shader",
        Switch(|it| it.request.files.extracts_root_signature = true)),
    ("/verifyrootsignature", "check that this root signature fits the shader",
        Text("file", |it| &mut it.request.files.tested_root_signature)),
    ("/getprivate", "write the private data", Text("file", |it| &mut it.request.files.private_data)),
    ("/help", "print this text", Switch(|it| it.request.action = Action::Help)),
    ("--help", "", Switch(|it| it.request.action = Action::Help)),
    ("/?", "", Switch(|it| it.request.action = Action::Help)),
    ("--version", "print the version", Switch(|it| it.request.action = Action::Version)),
    ("/nologo", "", Hint("")), ("/Cc", "", Hint("")), ("/Ni", "", Hint("")), ("/No", "", Hint("")), ("/Lx", "", Hint("")),
    ("/link", "", NotBuilt),
];

fn push(list: &mut Vec<String>, value: String) -> Result<(), String> {
    list.push(value);
    Ok(())
}

fn ignore(_: &mut Draft, _: String) -> Result<(), String> {
    Ok(())
}

fn set_validator_version(draft: &mut Draft, words: &[String]) -> Option<()> {
    let (major, minor) = words[0].split_once('.')?;
    draft.dxil().validator_version = Some((major.parse().ok()?, minor.parse().ok()?));
    Some(())
}

fn set_language_version(draft: &mut Draft, words: &[String]) -> Option<()> {
    draft.request.options.language_version = match words[0].as_str() {
        "2016" => LanguageVersion::V2016,
        "2017" => LanguageVersion::V2017,
        "2018" => LanguageVersion::V2018,
        "2021" => LanguageVersion::V2021,
        "202x" => LanguageVersion::V202x,
        _ => return None,
    };
    Some(())
}

fn force_root_signature_version(draft: &mut Draft, version: String) -> Result<(), String> {
    draft.request.options.root_signature_version = Some(match version.as_str() {
        "rootsig_1_0" => RootSignatureVersion::V1_0,
        "rootsig_1_1" => RootSignatureVersion::V1_1,
        _ => return Err(format!("'{version}' is neither rootsig_1_0 nor rootsig_1_1")),
    });
    Ok(())
}

fn set_message_format(draft: &mut Draft, name: String) -> Result<(), String> {
    draft.request.options.message_format = Some(match name.as_str() {
        "clang" => MessageFormat::Clang,
        "msvc" | "msvc-fallback" => MessageFormat::Msvc,
        "vi" => MessageFormat::Vi,
        _ => return Err(format!("'{name}' is no format of messages: there are clang, msvc and vi")),
    });
    Ok(())
}

/// A symbol starts with a byte that is written as `\01`.
fn add_exports(draft: &mut Draft, list: String) -> Result<(), String> {
    let exports = &mut draft.request.options.exports;
    for entry in list.replace("\\01", "\u{1}").split(';').filter(|entry| !entry.is_empty()) {
        let (names, own) = entry.split_once('=').unwrap_or((entry, entry));
        if own.is_empty() || own.contains(',') || names.split(',').any(str::is_empty) {
            return Err(format!("'{entry}' is no export: write name, or new,other=name"));
        }
        for export in names.split(',').map(|name| (name.into(), own.into())) {
            if !exports.contains(&export) {
                exports.push(export);
            }
        }
    }
    Ok(())
}

fn set_linkage(draft: &mut Draft, words: &[String]) -> Option<()> {
    draft.request.options.default_linkage = match words[0].to_ascii_lowercase().as_str() {
        "internal" => Linkage::Internal,
        "external" => Linkage::External,
        _ => return None,
    };
    Some(())
}
