//! What the public options mean to each stage.

use hlslc_bytecode::CompileFlags;
use hlslc_bytecode::dxbc::GlobalFlags;
use hlslc_interface::Interface;
use hlslc_ir::{Hint, Rules};
use hlslc_sema::types::Majority;
use hlslc_target::{Model, Stage, Switches};

use crate::{Dialect, FlowControl, MatrixPacking, Optimization, Options, Target};

fn is_for_vulkan(options: &Options) -> bool {
    options.target == Target::SpirV
}

/// What `--relaxed` allows is refused only for DXBC's sake.
fn is_relaxed(options: &Options) -> bool {
    options.relaxed || is_for_vulkan(options)
}

pub fn checker(options: &Options) -> hlslc_sema::Options {
    let switches = Switches {
        backwards_compatible: options.dialect == Dialect::BackwardsCompatible,
        strict: options.dialect == Dialect::Strict,
        relaxed: is_relaxed(options),
        vulkan: is_for_vulkan(options),
    };
    hlslc_sema::Options {
        majority: if options.matrix_packing == MatrixPacking::RowMajor { Majority::Row } else { Majority::Column },

        named_values: (options.profile.0.stage == Stage::Effect).then_some(hlslc_fx::states::named_value),
        ..hlslc_sema::Options::new(options.profile.0, switches)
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
    let (rules, default_hint, relaxed) = (rules(options), default_hint(options), is_relaxed(options));
    hlslc_opt::Options { target, interface, rules, default_hint, relaxed, skipped: &options.skip_passes }
}

/// For any output but Direct3D 9 bytecode.
pub fn target(options: &Options) -> hlslc_target::Target {
    match options.target {
        Target::SpirV if options.spirv.has_direct3d_conventions() => hlslc_target::Target::vulkan(options.profile.0),
        Target::SpirV => hlslc_target::Target::vulkan_as_dxc(options.profile.0),
        _ => hlslc_target::Target::dxbc(options.profile.0),
    }
}

pub fn global_flags(options: &Options) -> GlobalFlags {
    let mut flags = GlobalFlags::empty();
    flags.set(GlobalFlags::REFACTORING_ALLOWED, !options.ieee_strict);
    flags.set(GlobalFlags::SKIP_OPTIMIZATION, options.optimization == Optimization::Disabled);
    flags.set(GlobalFlags::ALL_RESOURCES_BOUND, options.all_resources_bound && options.profile.0.model >= Model::V5_1);
    flags
}

/// The `D3DCOMPILE_*` flags that reflection reports.
pub fn recorded_flags(options: &Options) -> u32 {
    let flags = [
        (CompileFlags::DEBUG, options.debug_information),
        (CompileFlags::SKIP_VALIDATION, options.skip_validation),
        (CompileFlags::SKIP_OPTIMIZATION, options.optimization == Optimization::Disabled),
        (CompileFlags::ROW_MAJOR, options.matrix_packing == MatrixPacking::RowMajor),
        (CompileFlags::COLUMN_MAJOR, options.matrix_packing == MatrixPacking::ColumnMajor),
        (CompileFlags::PARTIAL_PRECISION, options.partial_precision),
        (CompileFlags::AVOID_FLOW_CONTROL, options.flow_control == FlowControl::Avoid),
        (CompileFlags::PREFER_FLOW_CONTROL, options.flow_control == FlowControl::Prefer),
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
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).collect::<CompileFlags>().bits()
}
