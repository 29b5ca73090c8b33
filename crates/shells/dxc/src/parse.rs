//! Reads the words of a command line into a request.

use std::path::Path;

use hlslc::{BufferLayout, Options, Target};
use hlslc_container::parts::Strip;
use hlslc_target::{Model, Profile, Stage};

use crate::flag::{self, suggestion};
use crate::flags::{COMPILER, Draft, PROGRAM};
use crate::parts::Extract;
use crate::request::{Action, Files, Refusal, Request};
use crate::{rules, shared};

/// With no profile, these say that the input is compiled.
const ON_BYTECODE: [&str; 2] = ["/extractrootsignature", "/verifyrootsignature"];

/// Whose words they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Program,
    Library,
}

/// Whether the last `-T` among the words names a profile of Shader Model 6.
pub fn names_model_6(words: &[String]) -> bool {
    let profile = |at: usize| {
        let joined = words[at].strip_prefix(['-', '/'])?.strip_prefix('T')?.trim_start();
        let name = if joined.is_empty() { words.get(at + 1)? } else { joined };
        if name.contains(['/', '.']) { None } else { Some(name) }
    };
    (0..words.len()).rev().find_map(profile).is_some_and(|name| name.contains("_6_"))
}

pub fn parse(words: Vec<String>, caller: Caller) -> Result<Request, Refusal> {
    let (mut draft, mut given, mut after_p) = (blank(), Vec::new(), None);
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let of_program = if caller == Caller::Program { flag::find(PROGRAM, &word) } else { None };
        let own = of_program.or_else(|| flag::find(COMPILER, &word));
        if let Some((flag, joined)) = own.filter(|(flag, joined)| !is_path(&word, flag.0, joined)) {
            flag::obey(flag, joined, &mut words, &mut draft)?;
            given.push(flag.0);
            if flag.0 == "/P" {
                after_p = Some(draft.request.inputs.len());
            }
        } else if let Some((flag, joined)) = flag::find(shared::FLAGS, &word) {
            flag::obey(flag, joined, &mut words, &mut draft.request.options)?;
            given.push(flag.0);
        } else if word.starts_with('-') && word != "-" {
            let names = COMPILER.iter().chain(PROGRAM).map(|(name, ..)| format!("-{}", &name[1..]));
            let others = names.chain(shared::names()).filter(|name| *name != word);
            return Err(format!("unknown option '{word}'{}", suggestion(&word, others)).into());
        } else if !word.is_empty() {
            draft.request.inputs.push(word);
        }
    }
    // The older form is `-P output input`.
    let Request { inputs, files, .. } = &mut draft.request;
    if let Some(at) = after_p.filter(|&at| at < inputs.len() && inputs.len() > 1 && files.preprocessed.is_none()) {
        files.preprocessed = Some(inputs.remove(at));
    }
    // What no one will ask for is not made.
    let Request { options, strip, files, .. } = &mut draft.request;
    let is_wanted = caller == Caller::Library || files.extracts[Extract::Reflection as usize].is_some();
    options.dxil.strip_reflection = strip.contains(Strip::REFLECTION) && !is_wanted;
    finish(draft, &given)
}

/// Whether a word that spells a flag with a joined value is a Unix path. No macro, entry point or profile has a slash in
/// its name, so `/Engine/a.usf` is one, though it may name no file. Of `/Include/a.hlsl` only the disk can tell.
fn is_path(word: &str, flag: &str, joined: &str) -> bool {
    let is_no_name = ["/D", "/E", "/T"].contains(&flag) && joined.split('=').take(1).any(|name| name.contains('/'));
    word.starts_with('/') && !joined.is_empty() && (is_no_name || Path::new(word).exists())
}

/// Its profile serves a request that needs none.
fn blank() -> Draft {
    let request = Request {
        action: Action::Compile,
        inputs: Vec::new(),
        options: Options::new(Profile::new(Stage::Pixel, Model::V6_0).into()),
        defines: Vec::new(),
        include_folders: Vec::new(),
        shows_includes: false,
        strip: Strip::empty(),
        files: Files::default(),
    };
    Draft { request, profile: None, entry_point: None }
}

fn finish(Draft { mut request, profile, entry_point }: Draft, given: &[&str]) -> Result<Request, Refusal> {
    request.defines.retain(|define| !define.is_empty());
    let options = &mut request.options;
    if let Some(name) = entry_point.filter(|name| !name.is_empty()) {
        options.entry_point = name;
    }
    // Whatever their order, DXC prefers Direct3D's layout to OpenGL's, and that to C's.
    let layouts = [("-fvk-use-dx-layout", BufferLayout::Direct3D), ("-fvk-use-gl-layout", BufferLayout::Gl)];
    if let Some((_, layout)) = layouts.into_iter().find(|(name, _)| given.contains(name)) {
        options.spirv.layout = layout;
    }
    options.dxil.root_signature_profiles = true;
    // To keep all arithmetic exact keeps that of one output so.
    options.ieee_strict |= given.contains(&"/precise-output") && options.target != Target::SpirV;
    match (profile, request.action) {
        (_, Action::Help | Action::Version) => {}
        (Some(name), _) => {
            let profile = read_profile(&name)?;
            options.profile = profile.into();
            rules::check(given, profile, options)?;
        }
        (None, Action::Preprocess | Action::Load) => {}
        (None, _) if ON_BYTECODE.iter().any(|name| given.contains(name)) => request.action = Action::Load,
        (None, _) => return Err(Refusal::Invalid("no target: name one with -T, such as -T ps_6_0".into())),
    }
    Ok(request)
}

/// DXC lifts the profiles of models 4 and 5 to 6.0.
fn read_profile(name: &str) -> Result<Profile, Refusal> {
    match Profile::parse(name) {
        Some(profile) if profile.is_model_6() || profile.stage == Stage::RootSignature => return Ok(profile),
        Some(profile) if hlslc_target::vulkan::has_profile(profile) && !profile.is_level9() => {
            return Ok(Profile::new(profile.stage, Model::V6_0));
        }
        _ => {}
    }
    let is_of_dxc = match name.split_once("_6_") {
        Some(("lib", minor)) => matches!(minor.as_bytes(), [b'1'..=b'9' | b'x']),
        Some((stage, "9")) => Profile::parse(&format!("{stage}_6_8")).is_some(),
        _ => false,
    };
    if is_of_dxc {
        return Err(Refusal::NotBuilt(format!("the profile {name}")));
    }
    let names = Profile::all().filter(|it| it.is_model_6()).map(|it| it.to_string());
    Err(format!("unrecognized compiler target '{name}'{}", suggestion(name, names)).into())
}

pub fn help() -> String {
    [flag::help(COMPILER), flag::help(PROGRAM), shared::help()].concat()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use hlslc::LanguageVersion;

    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    fn check(line: &str) -> Result<Request, Refusal> {
        parse(words(line), Caller::Program)
    }

    #[test]
    fn a_value_follows_directly_or_as_the_next_word() {
        for line in ["-T cs_6_2 -E go -D A=1 -HV 2018 -spirv /home/a", "/home/a /Tcs_6_2 -Ego /DA=1 /HV 2018 -spirv"] {
            let Request { inputs, options, defines, .. } = check(line).unwrap();
            assert_eq!((inputs, defines), (words("/home/a"), words("A=1")));
            assert_eq!((options.profile.to_string(), options.entry_point), ("cs_6_2".into(), "go".into()));
            assert_eq!((options.language_version, options.target), (LanguageVersion::V2018, Target::SpirV));
        }
    }

    #[test]
    fn spaces_may_part_a_flag_from_its_one_value_within_a_word() {
        let given = ["-T cs_6_2", "-E  go", "-I ", "a", "/I b c", "-HV 2018", "-D", "", "-D A", "-opt-disable x"];
        let given = given.map(String::from).to_vec();
        assert!(names_model_6(&given));
        let Request { inputs, options, defines, include_folders, .. } = parse(given, Caller::Library).unwrap();
        assert_eq!((inputs, defines, include_folders), (vec![], words("A"), vec!["a".into(), "b c".into()]));
        assert_eq!((options.profile.to_string(), options.entry_point), ("cs_6_2".into(), "go".into()));
        assert_eq!(options.language_version, LanguageVersion::V2018);
    }

    #[test]
    fn a_path_need_not_name_a_file() {
        let Request { inputs, defines, .. } = check("-Tps_6_0 /Engine/a /Data/b /Textures/c /DA=1/2").unwrap();
        assert_eq!((inputs, defines), (words("/Engine/a /Data/b /Textures/c"), words("A=1/2")));
    }

    #[test]
    fn what_cannot_change_the_meaning_of_a_module_is_accepted() {
        let line = "-Tps_6_6 -spirv -fcgl -fspv-use-vulkan-memory-model -enable-payload-qualifiers -ignore-semdef A a";
        assert_eq!(check(line).unwrap().inputs, ["a"]);
    }

    #[test]
    fn older_profiles_are_lifted() {
        assert_eq!(check("-T gs_4_1").unwrap().options.profile.to_string(), "gs_6_0");
    }

    #[test]
    fn the_last_profile_selects_the_command_line() {
        assert!(names_model_6(&words("-T ps_5_0 -Tlib_6_3 /Tmp/a.hlsl")));
        assert!(!names_model_6(&words("-Tps_6_0 /T ps_5_0 -DA_6_0 -T")));
    }

    #[test]
    fn the_word_after_p_is_the_output_only_if_another_is_the_input() {
        let output = |line| check(line).unwrap().files.preprocessed;
        assert_eq!(
            [output("-P a.i a"), output("a -P a.i"), output("-P a -Fi a.i")],
            [(); 3].map(|()| Some("a.i".into()))
        );
        assert_eq!(output("-P a"), None);
    }

    #[test]
    fn the_library_lacks_the_options_of_the_program() {
        assert!(parse(words("-Tps_6_0 -Fh a.h"), Caller::Library).is_err() && check("-Tps_6_0 -Fh a.h").is_ok());
    }

    #[test]
    fn refusals_are_explained() {
        let lines = [
            "-spriv",
            "-HV 2019",
            "-D",
            "-fvk-b-shift -1 0",
            "-Zpr -Zpc",
            "-spirv -Qstrip_reflect",
            "-Qembed_debug",
            "-Gfa",
            "-fvk-t-shift 1 0",
            "-exports a",
            "-denorm ftz",
            "-spirv -fvk-t-shift 1 all -fvk-t-shift 2 0",
            "-T ps_3_0",
            "-T lib_6_x",
            "-T ms_6_9",
            "-ast-dump",
        ];
        let refusal = |line| format!("{}\n", check(&format!("-T ps_6_0 {line}")).unwrap_err());
        expect![[r#"
            error: unknown option '-spriv'; did you mean '-spirv'?
            error: -HV needs to be followed by: 2016|2017|2018|2021|202x
            error: -D needs to be followed by: name=text
            error: -fvk-b-shift needs to be followed by: number space|all
            error: -Zpr does not go with -Zpc
            error: -Qstrip_reflect does not go with -spirv
            error: -Qembed_debug needs -Zi
            error: -Gfa needs -all-resources-bound
            error: -fvk-t-shift needs -spirv
            error: -exports needs the profile of a library
            error: -denorm needs Shader Model 6.2
            error: a shift for all spaces must be the only one for its registers
            error: unrecognized compiler target 'ps_3_0'; did you mean 'ps_6_0'?
            error X9998: the profile lib_6_x is not built yet
            error X9998: the profile ms_6_9 is not built yet
            error X9998: the option -ast-dump is not built yet
        "#]]
        .assert_eq(&lines.map(refusal).concat());
    }
}
