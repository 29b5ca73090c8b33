//! The table of command-line options, and the help text that is made from it.

use std::fmt::Write;

use hlslc::{
    BindingShift, BufferLayout, Dialect, DumpIr, FlowControl, MatrixPacking, Optimization, Options, RegisterBinding,
    RegisterType, RootSignatureVersion, VulkanVersion,
};
use hlslc_container::parts::Strip;

use crate::command::{Action, Command};
use crate::parts::Extraction;

pub struct Flag {
    /// As the help shows it. One with a single `/` or `-` may be written with either.
    pub name: &'static str,
    pub meaning: Meaning,
    pub help: &'static str,
}

pub enum Meaning {
    Switch(fn(&mut Command)),
    /// Sets one of the compiler's options.
    Sets(fn(&mut Options)),
    /// Takes a value, which has this name in the help.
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

const fn switch(name: &'static str, help: &'static str, set: fn(&mut Command)) -> Flag {
    Flag { name, meaning: Meaning::Switch(set), help }
}

const fn sets(name: &'static str, help: &'static str, set: fn(&mut Options)) -> Flag {
    Flag { name, meaning: Meaning::Sets(set), help }
}

const fn value(
    name: &'static str,
    placeholder: &'static str,
    help: &'static str,
    set: fn(&mut Command, String) -> Result<(), String>,
) -> Flag {
    Flag { name, meaning: Meaning::Value(placeholder, set), help }
}

const fn shift(name: &'static str, help: &'static str, registers: RegisterType) -> Flag {
    Flag { name, meaning: Meaning::Shift(registers), help }
}

const fn hint(name: &'static str, help: &'static str) -> Flag {
    Flag { name, meaning: Meaning::Hint, help }
}

const fn missing(name: &'static str) -> Flag {
    Flag { name, meaning: Meaning::Missing, help: "" }
}

fn keep(place: &mut impl Extend<String>, value: String) -> Result<(), String> {
    place.extend([value]);
    Ok(())
}

fn set(place: &mut Option<String>, value: String) -> Result<(), String> {
    *place = Some(value);
    Ok(())
}

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    value("/T", "profile", "the target, such as ps_5_0", Command::set_profile),
    value("/E", "name", "the entry point (default: main)", |command, name| set(&mut command.entry_point, name)),
    value("/D", "name=text", "define a macro; without =text it is 1", |command, text| keep(&mut command.defines, text)),
    value("/I", "folder", "look here for included files", |command, path| keep(&mut command.include_folders, path)),

    value("/Fo", "file", "write the bytecode", |command, path| set(&mut command.object, path)),
    value("/Fc", "file", "write a listing", |command, path| set(&mut command.listing, path)),
    value("/Fx", "file", "write a listing with each instruction's tokens", |command, path| {
        set(&mut command.hexadecimal_listing, path)
    }),
    switch("/Ni", "number the instructions in listings", |command| command.style.numbers = true),
    switch("/No", "show byte offsets in listings", |command| command.style.offsets = true),
    switch("/Lx", "list literals in hexadecimal", |command| command.style.hexadecimal_literals = true),
    value("/Fd", "file", "write a stand-in for a PDB", |command, path| set(&mut command.debug_file, path)),
    value("/Fh", "file", "write a C header that holds the bytecode", |command, path| set(&mut command.header, path)),
    value("/Vn", "name", "the name of the header's array", |command, name| set(&mut command.variable, name)),
    value("/Fe", "file", "write errors and warnings here too", |command, path| set(&mut command.messages, path)),
    value("-MF", "file", "write a depfile for Make or Ninja", |command, path| set(&mut command.depfile.path, path)),
    switch("-MD", "write a depfile beside the first output, with .d added", |command| command.depfile.is_wanted = true),
    value("-MT", "target", "the depfile's target, in Make's syntax", |command, it| keep(&mut command.depfile.targets, it)),
    switch("-MP", "give each included file an empty rule", |command| command.depfile.has_empty_rules = true),
    value("/P", "file", "only preprocess, to this file", |command, path| set(&mut command.preprocessed, path)),
    switch("/dumpbin", "the input is bytecode: compile nothing", |command| command.action = Action::Load),
    switch("/Vi", "print each included file", |command| command.shows_includes = true),

    switch("/Qstrip_reflect", "remove the reflection data", |command| command.parts.strip |= Strip::REFLECTION),
    switch("/Qstrip_debug", "remove debug information", |command| command.parts.strip |= Strip::DEBUG_INFORMATION),
    switch("/Qstrip_priv", "remove private data", |command| command.parts.strip |= Strip::PRIVATE_DATA),
    switch("/Qstrip_rootsignature", "remove the root signature", |command| command.parts.strip |= Strip::ROOT_SIGNATURE),
    value("/setprivate", "file", "add private data", |command, path| set(&mut command.parts.new_private_data, path)),
    value("/getprivate", "file", "write the private data", |command, path| set(&mut command.parts.private_data, path)),
    value("/setrootsignature", "file", "add a compiled root signature", |command, path| {
        set(&mut command.parts.new_root_signature, path)
    }),
    value("/verifyrootsignature", "file", "check that a root signature fits", |command, path| {
        set(&mut command.parts.tested_root_signature, path)
    }),
    switch("/extractrootsignature", "write the root signature, to the file after it or to /Fo", |command| {
        command.parts.extraction = Extraction::Before(command.inputs.len());
    }),

    sets("/Od", "do not optimise", |options| options.optimization = Optimization::Disabled),
    sets("/O0", "optimise at level 0", |options| options.optimization = Optimization::Level0),
    sets("/O1", "optimise at level 1 (default)", |options| options.optimization = Optimization::Level1),
    sets("/O2", "optimise at level 2", |options| options.optimization = Optimization::Level2),
    sets("/O3", "optimise at level 3", |options| options.optimization = Optimization::Level3),
    sets("/Op", "make no preshaders", |options| options.no_preshaders = true),
    sets("/Zpc", "pack matrices by columns (default)", |options| options.matrix_packing = MatrixPacking::ColumnMajor),
    sets("/Zpr", "pack matrices by rows", |options| options.matrix_packing = MatrixPacking::RowMajor),
    sets("/Gec", "accept Direct3D 9's HLSL", |options| options.dialect = Dialect::BackwardsCompatible),
    sets("/Ges", "refuse Direct3D 9's HLSL", |options| options.dialect = Dialect::Strict),
    sets("/Gis", "keep strictly to IEEE 754", |options| options.ieee_strict = true),
    sets("/Gpp", "use partial precision", |options| options.partial_precision = true),
    sets("/Gfa", "avoid flow control", |options| options.flow_control = FlowControl::Avoid),
    sets("/Gfp", "prefer flow control", |options| options.flow_control = FlowControl::Prefer),
    sets("/Gch", "compile a child effect", |options| options.child_effect = true),
    sets("/Gdp", "allow slow operations in an effect", |options| options.allow_slow_effect_operations = true),
    sets("/WX", "treat warnings as errors", |options| options.warnings_are_errors = true),
    sets("/Zi", "mark the bytecode as a debug build", |options| options.debug_information = true),
    sets("/Vd", "skip validation", |options| options.skip_validation = true),
    sets("/res_may_alias", "views may share memory", |options| options.resources_may_alias = true),
    sets("/all_resources_bound", "every resource is bound", |options| options.all_resources_bound = true),
    sets("/enable_unbounded_descriptor_tables", "allow resource arrays with no size", |options| {
        options.unbounded_descriptor_tables = true;
    }),
    value("/force_rootsig_ver", "version", "rootsig_1_0 or rootsig_1_1", force_root_signature_version),

    switch("-spirv", "write SPIR-V, from source or from bytecode", |command| command.wants_spirv = true),
    value("-fspv-target-env", "name", "vulkan1.0 (default) to vulkan1.4", set_vulkan_version),
    value("-fspv-entrypoint-name", "name", "the name of the SPIR-V entry point", |command, name| {
        set(&mut command.spirv.entry_point_name, name)
    }),
    value("-fspv-extension", "name", "allow only the extensions that are named so; KHR is all of Khronos's", allow_extension),
    switch("-fspv-reflect", "record semantics and HLSL's types in the module", |command| command.spirv.reflect = true),
    switch("-fspv-preserve-bindings", "declare unused resources", |command| command.spirv.preserve_bindings = true),
    switch("-fspv-preserve-interface", "declare unused inputs", |command| command.spirv.preserve_interface = true),
    switch("-fspv-use-unknown-image-format", "let the view decide the format of a storage image", |command| {
        command.spirv.unknown_image_formats = true;
    }),
    shift("-fvk-b-shift", "add n to the b registers of a space, or of all", RegisterType::B),
    shift("-fvk-t-shift", "the same for t registers", RegisterType::T),
    shift("-fvk-s-shift", "the same for s registers", RegisterType::S),
    shift("-fvk-u-shift", "the same for u registers", RegisterType::U),
    switch("-fvk-auto-shift-bindings", "shift resources that name no register too", |command| {
        command.spirv.auto_shift_bindings = true;
    }),
    Flag { name: "-fvk-bind-globals", meaning: Meaning::BindGlobals, help: "put $Globals at this binding of this set" },
    Flag { name: "-fvk-bind-register", meaning: Meaning::BindRegister, help: "put a register such as t1 at a binding" },
    switch("-fvk-stage-io-order=alpha", "give inputs and outputs their locations by semantic", |command| {
        command.spirv.alphabetical_locations = true;
    }),
    hint("-fvk-stage-io-order=decl", "no effect: locations go in order of declaration by default"),
    switch("-fvk-invert-y", "negate the y of SV_Position outputs", |command| command.spirv.invert_y = true),
    switch("-fvk-use-gl-layout", "lay buffers out as std140 and std430", |command| command.spirv.layout = BufferLayout::Gl),
    switch("-fvk-use-scalar-layout", "lay buffers out as C does", |command| command.spirv.layout = BufferLayout::Scalar),
    switch("-fvk-use-dx-layout", "lay buffers out as Direct3D does", |command| {
        command.spirv.layout = BufferLayout::Direct3D;
    }),
    switch("-fvk-use-dx-position-w", "give a pixel Direct3D's SV_Position.w", |command| {
        command.spirv.direct3d_position_w = true;
    }),
    switch("-fvk-support-nonzero-base-vertex", "count SV_VertexID from the draw's first vertex", |command| {
        command.spirv.subtract_base_vertex = true;
    }),
    switch("-fvk-support-nonzero-base-instance", "count SV_InstanceID from the draw's first instance", |command| {
        command.spirv.subtract_base_instance = true;
    }),

    sets("--relaxed", "compile valid code that fxc refuses", |options| options.relaxed = true),
    sets("--time-passes", "print the time of each phase", |options| options.time_passes = true),
    sets("--dump-ir", "print the optimised IR", |options| options.dump_ir = DumpIr::Final),
    sets("--dump-ir=all", "print the IR after every pass", |options| options.dump_ir = DumpIr::EveryPass),
    value("--skip-pass", "name", "leave out an optimisation", |command, name| keep(&mut command.skip_passes, name)),

    hint("/nologo", "no effect: there is no banner"),
    hint("/Cc", "no effect: listings have no colour"),
    hint("/LD", "no effect: the old profiles need no other compiler"),
    hint("/Zss", "no effect: there is no debug information to name"),
    hint("/Zsb", "the same"),
    switch("/help", "print this text", |command| command.action = Action::Help),
    switch("/?", "", |command| command.action = Action::Help),
    switch("-h", "", |command| command.action = Action::Help),
    switch("--help", "", |command| command.action = Action::Help),
    switch("--version", "print the version", |command| command.action = Action::Version),

    missing("/Fl"), missing("/compress"), missing("/decompress"),
    missing("/shtemplate"), missing("/mergeUAVs"), missing("/matchUAVs"),
];

fn force_root_signature_version(command: &mut Command, version: String) -> Result<(), String> {
    command.settings.push(match version.as_str() {
        "rootsig_1_0" => |options| options.root_signature_version = Some(RootSignatureVersion::V1_0),
        "rootsig_1_1" => |options| options.root_signature_version = Some(RootSignatureVersion::V1_1),
        _ => return Err(format!("'{version}' is neither rootsig_1_0 nor rootsig_1_1")),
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
    keep(&mut command.spirv.extensions, name)
}

/// The four words after `-fvk-bind-register`.
pub fn register_binding([register, numbers @ ..]: [Option<String>; 4]) -> Option<RegisterBinding> {
    let ([space, binding, set], register) = (numbers.map(|word| word?.parse().ok()), register?.to_ascii_lowercase());
    let (registers, number) = match register.split_at_checked(1)? {
        ("b", number) => (RegisterType::B, number),
        ("t", number) => (RegisterType::T, number),
        ("s", number) => (RegisterType::S, number),
        ("u", number) => (RegisterType::U, number),
        _ => return None,
    };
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
    for flag in FLAGS.iter().filter(|flag| !flag.help.is_empty()) {
        let placeholder = match flag.meaning {
            Meaning::Value(placeholder, _) => placeholder,
            Meaning::Shift(_) => "n space",
            Meaning::BindGlobals => "binding set",
            Meaning::BindRegister => "register space binding set",
            _ => "",
        };
        _ = writeln!(text, "  {:<27} {}", format!("{} {placeholder}", flag.name), flag.help);
    }
    text
}
