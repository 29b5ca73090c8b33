//! The options of both command lines: DXC's for SPIR-V, and hlslc's own.

use hlslc::{
    BindingShift, BufferLayout, Denormals, DumpIr, Options, RegisterBinding, RegisterType, Target, VulkanVersion,
};

use crate::flag::Meaning::{Hint, Joined, Switch, Value, Words};
use crate::flag::{self, Flag};
use crate::request::Refusal;

const SHIFT: &str = "number space|all";
const PLACE: &str = "binding set";
const REGISTER: &str = "register space binding set";

#[rustfmt::skip]
pub(crate) const FLAGS: &[Flag<Options>] = &[
    ("-spirv", "write SPIR-V", Switch(|it| it.target = Target::SpirV)),
    ("-fspv-target-env=", "vulkan1.0 (default) to vulkan1.4", Joined("name", set_vulkan_version)),
    ("-fspv-entrypoint-name=", "the name of the SPIR-V entry point", Joined("name", name_entry_point)),
    ("-fspv-extension=", "allow only the extensions that are named so; KHR is all of Khronos's",
        Joined("name", allow_extension)),
    ("-fspv-reflect", "record semantics and HLSL's types in the module", Switch(|it| it.spirv.reflect = true)),
    ("-fspv-preserve-bindings", "declare unused resources", Switch(|it| it.spirv.preserve_bindings = true)),
    ("-fspv-preserve-interface", "declare unused inputs", Switch(|it| it.spirv.preserve_interface = true)),
    ("-fspv-use-unknown-image-format", "let the view decide the format of a storage image",
        Switch(|it| it.spirv.unknown_image_formats = true)),
    ("-fspv-flatten-resource-arrays", "give each element of an array of resources a binding",
        Switch(|it| it.spirv.flatten_resource_arrays = true)),
    ("-fspv-enable-maximal-reconvergence", "ask that lanes meet again as early as they can",
        Switch(|it| it.spirv.maximal_reconvergence = true)),
    ("-fspv-use-legacy-buffer-matrix-order", "load and store the matrices of raw buffers by rows",
        Switch(|it| it.spirv.legacy_buffer_matrix_order = true)),
    ("-fspv-debug=", "no effect: there is no debug information", Joined("kind", check_debug_kind)),
    ("-fspv-max-id", "", Hint("number")),
    ("-fspv-reduce-load-size", "", Hint("")),
    ("-fspv-fix-func-call-arguments", "", Hint("")),
    ("-fspv-use-vulkan-memory-model", "", Hint("")),
    ("-fspv-print-all", "", Hint("")),
    ("/denorm", "any (default), preserve or ftz, from Shader Model 6.2", Value("mode", set_denormals)),
    ("/auto-binding-space", "the space or set of the resources that name none", Words("space", set_binding_space)),

    ("-fvk-b-shift", "add to the b registers of a space, or of all", Words(SHIFT, |it, by| shift(it, RegisterType::B, by))),
    ("-fvk-t-shift", "the same for t registers", Words(SHIFT, |it, by| shift(it, RegisterType::T, by))),
    ("-fvk-s-shift", "the same for s registers", Words(SHIFT, |it, by| shift(it, RegisterType::S, by))),
    ("-fvk-u-shift", "the same for u registers", Words(SHIFT, |it, by| shift(it, RegisterType::U, by))),
    ("-fvk-auto-shift-bindings", "shift resources that name no register too",
        Switch(|it| it.spirv.auto_shift_bindings = true)),
    ("-fvk-bind-globals", "put $Globals at this binding of this set",
        Words(PLACE, |it, words| place(&mut it.spirv.globals_binding, words))),
    ("-fvk-bind-resource-heap", "the same for ResourceDescriptorHeap",
        Words(PLACE, |it, words| place(&mut it.spirv.resource_heap_binding, words))),
    ("-fvk-bind-sampler-heap", "the same for SamplerDescriptorHeap",
        Words(PLACE, |it, words| place(&mut it.spirv.sampler_heap_binding, words))),
    ("-fvk-bind-counter-heap", "the same for the counters of the resource heap",
        Words(PLACE, |it, words| place(&mut it.spirv.counter_heap_binding, words))),
    ("-fvk-bind-register", "put a register such as t1 at a binding", Words(REGISTER, bind_register)),
    ("-vkbr", "", Words(REGISTER, bind_register)),
    ("-fvk-stage-io-order=", "give locations by declaration (decl, the default) or by semantic (alpha)",
        Joined("order", set_location_order)),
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

    ("--relaxed", "compile valid code that fxc refuses", Switch(|it| it.relaxed = true)),
    ("--time-passes", "print the time of each phase", Switch(|it| it.time_passes = true)),
    ("--dump-ir", "print the optimised IR", Switch(|it| it.dump_ir = DumpIr::Final)),
    ("--dump-ir=all", "print the IR after every pass", Switch(|it| it.dump_ir = DumpIr::EveryPass)),
    ("--skip-pass", "leave out an optimisation", Value("name", skip_pass)),
];

/// Obeys `word` if it is one of these options, and says whether it is. As with all of fxc's, its letter case is free,
/// it may start with `/`, and its value may be the next word.
pub fn read_as_fxc(word: &str, rest: &mut dyn Iterator<Item = String>, options: &mut Options) -> Result<bool, Refusal> {
    let Some(body) = word.strip_prefix(['-', '/']) else { return Ok(false) };
    let (stem, value) = body.split_once('=').map_or((body, None), |(stem, value)| (stem, Some(value)));
    let named = |text: &str| FLAGS.iter().find(|(name, ..)| name[1..].trim_end_matches('=').eq_ignore_ascii_case(text));
    let (flag, joined) = match (named(body), named(stem), value) {
        (Some(flag @ (name, _, Joined(placeholder, _))), ..) => {
            (flag, rest.next().ok_or_else(|| format!("{name} needs to be followed by: {placeholder}"))?)
        }
        (Some(flag), ..) => (flag, String::new()),
        (None, Some(flag @ (.., Joined(..) | Value(..))), Some(value)) => (flag, value.into()),
        _ => return Ok(false),
    };
    flag::obey(flag, &joined, rest, options).map(|()| true)
}

pub fn names() -> impl Iterator<Item = String> {
    FLAGS.iter().map(|(name, ..)| format!("-{}", name[1..].trim_end_matches('=')))
}

pub fn help() -> String {
    flag::help(FLAGS)
}

fn set_vulkan_version(options: &mut Options, name: String) -> Result<(), String> {
    options.spirv.environment = match name.as_str() {
        "vulkan1.0" => VulkanVersion::V1_0,
        "vulkan1.1" => VulkanVersion::V1_1,
        "vulkan1.1spirv1.4" => VulkanVersion::V1_1Spirv1_4,
        "vulkan1.2" | "universal1.5" => VulkanVersion::V1_2,
        "vulkan1.3" | "vulkan1.4" => VulkanVersion::V1_3,
        _ => return Err(format!("'{name}' is no target environment: hlslc has vulkan1.0 to vulkan1.4")),
    };
    Ok(())
}

fn name_entry_point(options: &mut Options, name: String) -> Result<(), String> {
    options.spirv.entry_point_name = if name.is_empty() { None } else { Some(name) };
    Ok(())
}

fn allow_extension(options: &mut Options, name: String) -> Result<(), String> {
    if !name.to_ascii_uppercase().starts_with("SPV_") && !name.eq_ignore_ascii_case("KHR") {
        return Err(format!("'{name}' is no SPIR-V extension: a name starts with SPV_, or is KHR"));
    }
    options.spirv.extensions.push(name);
    Ok(())
}

fn check_debug_kind(_: &mut Options, kind: String) -> Result<(), String> {
    const KINDS: [&str; 8] =
        ["file", "source", "line", "tool", "rich", "rich-with-source", "vulkan", "vulkan-with-source"];
    if KINDS.contains(&kind.as_str()) { Ok(()) } else { Err(format!("'{kind}' is no kind of debug information")) }
}

fn set_denormals(options: &mut Options, mode: String) -> Result<(), String> {
    options.spirv.denormals = match mode.to_ascii_lowercase().as_str() {
        "any" => Denormals::Any,
        "preserve" => Denormals::Preserve,
        "ftz" => Denormals::FlushToZero,
        _ => return Err(format!("'{mode}' is no mode for denormals: there are any, preserve and ftz")),
    };
    options.dxil.denormals = Some(options.spirv.denormals);
    Ok(())
}

fn set_binding_space(options: &mut Options, words: &[String]) -> Option<()> {
    let space = words[0].parse().ok()?;
    (options.spirv.default_set, options.dxil.binding_space) = (space, Some(space));
    Some(())
}

fn set_location_order(options: &mut Options, order: String) -> Result<(), String> {
    options.spirv.alphabetical_locations = match order.as_str() {
        "alpha" => true,
        "decl" => false,
        _ => return Err(format!("'{order}' is no order of locations: there are decl and alpha")),
    };
    Ok(())
}

fn skip_pass(options: &mut Options, name: String) -> Result<(), String> {
    options.skip_passes.push(name.trim_start_matches('=').into());
    Ok(())
}

fn shift(options: &mut Options, registers: RegisterType, words: &[String]) -> Option<()> {
    let space = if words[1] == "all" { None } else { Some(words[1].parse().ok()?) };
    options.spirv.shifts.push(BindingShift::new(registers, words[0].parse().ok()?, space));
    Some(())
}

fn place(field: &mut Option<(u32, u32)>, words: &[String]) -> Option<()> {
    *field = Some((words[0].parse().ok()?, words[1].parse().ok()?));
    Some(())
}

fn bind_register(options: &mut Options, words: &[String]) -> Option<()> {
    let ([space, binding, set], register) = ([1, 2, 3].map(|at| words[at].parse().ok()), words[0].to_ascii_lowercase());
    let (letter, number) = register.split_at_checked(1)?;
    let registers = [RegisterType::B, RegisterType::T, RegisterType::S, RegisterType::U]["btsu".find(letter)?];
    options.spirv.register_bindings.push(RegisterBinding::new(registers, number.parse().ok()?, space?, binding?, set?));
    Some(())
}
