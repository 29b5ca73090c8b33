//! What the public options mean to each stage.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::api as message;
use hlslc_diagnostics::message::spirv::unsupported_profile;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Leniency};
use hlslc_interface::Interface;
use hlslc_ir::{Hint, Rules};
use hlslc_opt::PASSES;
use hlslc_sema::types::Majority;
use hlslc_syntax::MacroRules;
use hlslc_target::vulkan::VulkanVersion;
use hlslc_target::{LanguageVersion, Model, Stage, Switches, vulkan};

use crate::options::{Dialect, FlowControl, MatrixPacking, Optimization, Options, Profile, Target};

#[cfg(any(feature = "dxbc", feature = "d3d9", feature = "dxil"))]
pub const CREATOR: &str = concat!("hlslc ", env!("CARGO_PKG_VERSION"));

/// Refuses options that ask for what cannot be.
pub fn check(options: &Options) -> Result<(), Diagnostic> {
    let can_be_skipped = |name: &String| PASSES.iter().any(|it| it.name == name && !it.is_required);
    if let Some(name) = options.skip_passes.iter().find(|name| !can_be_skipped(name)) {
        return Err(message::unknown_pass(Location::NONE, name));
    }
    if is_for_vulkan(options) && !vulkan::has_profile(options.profile.0) {
        return Err(unsupported_profile(Location::NONE, options.profile.0));
    }
    if options.profile.0.is_model_6() { check_model_6(options) } else { Ok(()) }
}

fn check_model_6(options: &Options) -> Result<(), Diagnostic> {
    let profile = options.profile.0;
    let has_16_bit_types = profile.model >= Model::new(6, 2) && options.language_version >= LanguageVersion::V2018;
    if options.native_16_bit_types && !has_16_bit_types {
        return Err(message::needs_16_bit_types(Location::NONE));
    }
    if is_for_vulkan(options)
        && options.spirv.invert_y
        && !matches!(profile.stage, Stage::Vertex | Stage::Domain | Stage::Geometry | Stage::Mesh | Stage::Library)
    {
        return Err(message::nothing_to_invert(Location::NONE, profile));
    }
    Ok(())
}

/// The options that stand in for these, if `/Gec` changes their profile.
pub fn promoted(options: &Options, diagnostics: &mut Diagnostics) -> Option<Options> {
    let profile = options.profile.0.without_version_1();
    if profile == options.profile.0 || options.dialect != Dialect::BackwardsCompatible {
        return None;
    }
    diagnostics.push(message::promoted(Location::NONE));
    Some(Options { profile: Profile(profile), ..options.clone() })
}

pub fn is_for_vulkan(options: &Options) -> bool {
    options.target == Target::SpirV
}

/// Both compilers have the `rootsig` profiles.
pub fn follows_dxc(options: &Options) -> bool {
    options.profile.0.is_model_6()
        || options.profile.0.stage == Stage::RootSignature && options.dxil.root_signature_profiles
}

/// The profile that the predefined macros describe.
pub fn profile_of_macros(options: &Options) -> hlslc_target::Profile {
    match options.profile.0 {
        profile if profile.stage == Stage::RootSignature && follows_dxc(options) => {
            hlslc_target::Profile::new(Stage::Library, Model::V6_0)
        }
        profile => profile,
    }
}

pub fn leniency(options: &Options) -> Leniency {
    match options.relaxed {
        _ if follows_dxc(options) => Leniency::Dxc,
        _ if is_for_vulkan(options) => Leniency::Vulkan,
        true => Leniency::Relaxed,
        false => Leniency::None,
    }
}

/// What `--relaxed` allows is refused only for DXBC's sake.
fn is_relaxed(options: &Options) -> bool {
    leniency(options) > Leniency::None
}

pub fn macro_rules(options: &Options) -> MacroRules {
    match follows_dxc(options) {
        true if options.legacy_macro_expansion => MacroRules::LegacyC,
        true => MacroRules::C,
        false => MacroRules::Fxc,
    }
}

pub fn switches(options: &Options) -> Switches {
    Switches {
        backwards_compatible: options.dialect == Dialect::BackwardsCompatible,
        strict: options.dialect == Dialect::Strict,
        relaxed: is_relaxed(options),
        vulkan: is_for_vulkan(options),
        oldest_vulkan: options.spirv.environment == VulkanVersion::V1_0,
        version: options.language_version,
        native_16_bit_types: options.native_16_bit_types,
    }
}

pub fn checker(options: &Options) -> hlslc_sema::Options {
    hlslc_sema::Options {
        majority: if options.matrix_packing == MatrixPacking::RowMajor { Majority::Row } else { Majority::Column },
        has_payload_qualifiers: options.profile.0.stage == Stage::Library
            && !is_for_vulkan(options)
            && options.dxil.payload_qualifiers.unwrap_or(options.profile.0.model >= Model::V6_7),
        #[cfg(feature = "effects")]
        named_values: if options.profile.0.stage == Stage::Effect { Some(hlslc_fx::states::named_value) } else { None },
        ..hlslc_sema::Options::new(options.profile.0, switches(options))
    }
}

pub fn rules(options: &Options) -> Rules {
    if options.ieee_strict { Rules::Ieee } else { Rules::Relaxed }
}

pub fn elaborator<'a>(options: &Options, target: &'a hlslc_target::Target) -> hlslc_lower::Options<'a> {
    hlslc_lower::Options {
        rules: rules(options),
        relaxed: is_relaxed(options),
        optimise: default_hint(options) != Hint::Keep,
        backwards_compatible: options.dialect == Dialect::BackwardsCompatible,
        avoid_loops: options.flow_control == FlowControl::Avoid,
        target,
        orders_as_dxc: options.profile.0.is_model_6(),
        outputs_keep_values: options.profile.0.is_model_6(),
        describes_unused_buffers: is_for_vulkan(options) && options.spirv.preserve_bindings,
    }
}

/// `/Od` implies `/Gfp`.
fn default_hint(options: &Options) -> Hint {
    match (options.flow_control, options.optimization) {
        (FlowControl::Avoid, _) => Hint::Flatten,
        (FlowControl::Prefer, _) | (_, Optimization::Disabled) => Hint::Keep,
        _ => Hint::None,
    }
}

pub fn optimiser<'a>(
    options: &'a Options,
    target: &'a hlslc_target::Target,
    interface: &'a Interface,
) -> hlslc_opt::Options<'a> {
    let (rules, default_hint) = (rules(options), default_hint(options));
    hlslc_opt::Options { target, interface, rules, default_hint, skipped: &options.skip_passes }
}

/// The `D3DCOMPILE_*` flags that reflection reports.
#[cfg(any(feature = "dxbc", feature = "d3d9"))]
pub fn recorded_flags(options: &Options) -> u32 {
    use hlslc_bytecode::CompileFlags;
    // On 5.1, fxc records `/Gfp` unless all resources are bound.
    let keeps_flow = options.profile.0.model >= Model::V5_1 && !options.all_resources_bound;
    let flags = [
        (CompileFlags::DEBUG, options.debug_information),
        (CompileFlags::SKIP_VALIDATION, options.skip_validation),
        (CompileFlags::SKIP_OPTIMIZATION, options.optimization == Optimization::Disabled),
        (CompileFlags::ROW_MAJOR, options.matrix_packing == MatrixPacking::RowMajor),
        (CompileFlags::COLUMN_MAJOR, options.matrix_packing == MatrixPacking::ColumnMajor),
        (CompileFlags::PARTIAL_PRECISION, options.partial_precision),
        (CompileFlags::AVOID_FLOW_CONTROL, options.flow_control == FlowControl::Avoid),
        (CompileFlags::PREFER_FLOW_CONTROL, options.flow_control == FlowControl::Prefer || keeps_flow),
        (CompileFlags::STRICTNESS, options.dialect == Dialect::Strict),
        (CompileFlags::BACKWARDS_COMPATIBILITY, options.dialect == Dialect::BackwardsCompatible),
        (CompileFlags::IEEE_STRICTNESS, options.ieee_strict),
        (CompileFlags::LEVEL_0, options.optimization == Optimization::Level0),
        (CompileFlags::LEVEL_2, options.optimization == Optimization::Level2),
        (CompileFlags::LEVEL_3, options.optimization == Optimization::Level3),
        (CompileFlags::WARNINGS_ARE_ERRORS, options.warnings_are_errors),
        (CompileFlags::RESOURCES_MAY_ALIAS, options.resources_may_alias),
        (CompileFlags::UNBOUNDED_DESCRIPTOR_TABLES, options.unbounded_descriptor_tables),
        (CompileFlags::ALL_RESOURCES_BOUND, options.all_resources_bound),
    ];
    let flags: CompileFlags = flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).collect();
    flags.bits() | options.recorded_flags
}
