//! The table of command-line options, and the help text that is made from it.

use hlslc::{
    BindingShift, BufferLayout, Dialect, DumpIr, FlowControl, LanguageVersion, MatrixPacking, Optimization, Options,
    RegisterBinding, RegisterType, RootSignatureVersion, VulkanVersion,
};
use hlslc_container::parts::Strip;

use self::Meaning::{BindGlobals, BindRegister, Hint, List, Missing, Sets, Shift, Switch, Text, Value};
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
    /// Takes a shift and a space.
    Shift(RegisterType),
    /// Takes the binding and the set of `$Globals`.
    BindGlobals,
    /// Takes a register, its space, a binding and a set.
    BindRegister,
    /// Accepted in silence: no program can tell whether it was obeyed.
    Hint,
    /// One of fxc's that is refused.
    Missing,
}

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    ("/T", "the target, such as ps_5_0", Value("profile", Command::set_profile)),
    ("/E", "the entry point (default: main)", Text("name", |it| &mut it.entry_point)),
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

    ("-HV", "the language of Shader Model 6: 2016, 2017, 2018 or 2021 (default)", Value("year", set_language_version)),
    ("-enable-16bit-types", "give half and the types of minimum precision 16 bits",
        Sets(|it| it.native_16_bit_types = true)),

    ("-spirv", "write SPIR-V, from source or from bytecode", Switch(|it| it.wants_spirv = true)),
    ("-fspv-target-env", "vulkan1.0 (default) to vulkan1.4", Value("name", set_vulkan_version)),
    ("-fspv-entrypoint-name", "the name of the SPIR-V entry point", Text("name", |it| &mut it.spirv.entry_point_name)),
    ("-fspv-extension", "allow only the extensions that are named so; KHR is all of Khronos's",
        Value("name", allow_extension)),
    ("-fspv-reflect", "record semantics and HLSL's types in the module", Switch(|it| it.spirv.reflect = true)),
    ("-fspv-preserve-bindings", "declare unused resources", Switch(|it| it.spirv.preserve_bindings = true)),
    ("-fspv-preserve-interface", "declare unused inputs", Switch(|it| it.spirv.preserve_interface = true)),
    ("-fspv-use-unknown-image-format", "let the view decide the format of a storage image",
        Switch(|it| it.spirv.unknown_image_formats = true)),
    ("-fvk-b-shift", "add n to the b registers of a space, or of all", Shift(RegisterType::B)),
    ("-fvk-t-shift", "the same for t registers", Shift(RegisterType::T)),
    ("-fvk-s-shift", "the same for s registers", Shift(RegisterType::S)),
    ("-fvk-u-shift", "the same for u registers", Shift(RegisterType::U)),
    ("-fvk-auto-shift-bindings", "shift resources that name no register too",
        Switch(|it| it.spirv.auto_shift_bindings = true)),
    ("-fvk-bind-globals", "put $Globals at this binding of this set", BindGlobals),
    ("-fvk-bind-register", "put a register such as t1 at a binding", BindRegister),
    ("-fvk-stage-io-order=alpha", "give inputs and outputs their locations by semantic",
        Switch(|it| it.spirv.alphabetical_locations = true)),
    ("-fvk-stage-io-order=decl", "no effect: locations go in order of declaration by default", Hint),
    ("-fvk-invert-y", "negate the y of SV_Position outputs", Switch(|it| it.spirv.invert_y = true)),
    ("-fvk-use-gl-layout", "lay buffers out as std140 and std430", Switch(|it| it.spirv.layout = BufferLayout::Gl)),
    ("-fvk-use-scalar-layout", "lay buffers out as C does", Switch(|it| it.spirv.layout = BufferLayout::Scalar)),
    ("-fvk-use-dx-layout", "lay buffers out as Direct3D does", Switch(|it| it.spirv.layout = BufferLayout::Direct3D)),
    ("-fvk-use-dx-position-w", "give a pixel Direct3D's SV_Position.w",
        Switch(|it| it.spirv.direct3d_position_w = true)),
    ("-fvk-support-nonzero-base-vertex", "count SV_VertexID from the draw's first vertex",
        Switch(|it| it.spirv.subtract_base_vertex = true)),
    ("-fvk-support-nonzero-base-instance", "count SV_InstanceID from the draw's first instance",
        Switch(|it| it.spirv.subtract_base_instance = true)),

    ("--relaxed", "compile valid code that fxc refuses", Sets(|it| it.relaxed = true)),
    ("--time-passes", "print the time of each phase", Sets(|it| it.time_passes = true)),
    ("--dump-ir", "print the optimised IR", Sets(|it| it.dump_ir = DumpIr::Final)),
    ("--dump-ir=all", "print the IR after every pass", Sets(|it| it.dump_ir = DumpIr::EveryPass)),
    ("--skip-pass", "leave out an optimisation", List("name", |it| &mut it.skip_passes)),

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
    command.settings.push(match version.as_str() {
        "rootsig_1_0" => |options| options.root_signature_version = Some(RootSignatureVersion::V1_0),
        "rootsig_1_1" => |options| options.root_signature_version = Some(RootSignatureVersion::V1_1),
        _ => return Err(format!("'{version}' is neither rootsig_1_0 nor rootsig_1_1")),
    });
    Ok(())
}

fn set_language_version(command: &mut Command, year: String) -> Result<(), String> {
    command.settings.push(match year.as_str() {
        "2016" => |options| options.language_version = LanguageVersion::V2016,
        "2017" => |options| options.language_version = LanguageVersion::V2017,
        "2018" => |options| options.language_version = LanguageVersion::V2018,
        "2021" => |options| options.language_version = LanguageVersion::V2021,
        _ => return Err(format!("'{year}' is no version of HLSL: there are 2016, 2017, 2018 and 2021")),
    });
    Ok(())
}

fn set_vulkan_version(command: &mut Command, name: String) -> Result<(), String> {
    command.spirv.environment = match name.as_str() {
        "vulkan1.0" => VulkanVersion::V1_0,
        "vulkan1.1" => VulkanVersion::V1_1,
        "vulkan1.1spirv1.4" => VulkanVersion::V1_1Spirv1_4,
        "vulkan1.2" => VulkanVersion::V1_2,
        "vulkan1.3" | "vulkan1.4" => VulkanVersion::V1_3,
        _ => return Err(format!("'{name}' is no target environment: hlslc has vulkan1.0 to vulkan1.4")),
    };
    Ok(())
}

fn allow_extension(command: &mut Command, name: String) -> Result<(), String> {
    if !name.to_ascii_uppercase().starts_with("SPV_") && !name.eq_ignore_ascii_case("KHR") {
        return Err(format!("'{name}' is no SPIR-V extension: a name starts with SPV_, or is KHR"));
    }
    command.spirv.extensions.push(name);
    Ok(())
}

/// The four words after `-fvk-bind-register`.
pub fn register_binding([register, numbers @ ..]: [Option<String>; 4]) -> Option<RegisterBinding> {
    let ([space, binding, set], register) = (numbers.map(|word| word?.parse().ok()), register?.to_ascii_lowercase());
    let (letter, number) = register.split_at_checked(1)?;
    let registers = [RegisterType::B, RegisterType::T, RegisterType::S, RegisterType::U]["btsu".find(letter)?];
    Some(RegisterBinding::new(registers, number.parse().ok()?, space?, binding?, set?))
}

/// The two words after `-fvk-b-shift` or its like.
pub fn binding_shift(registers: RegisterType, [amount, space]: [Option<String>; 2]) -> Option<BindingShift> {
    let space = if space.as_deref()? == "all" { None } else { Some(space?.parse().ok()?) };
    Some(BindingShift::new(registers, amount?.parse().ok()?, space))
}

pub fn help() -> String {
    let mut text = String::from(
        "hlslc compiles HLSL, and takes fxc's options.\n\n\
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
            Shift(_) => "n space",
            BindGlobals => "binding set",
            BindRegister => "register space binding set",
            _ => "",
        };
        text += &format!("  {:<27} {help}\n", format!("{name} {placeholder}"));
    }
    text
}
