//! The target, the entry point and the `D3DCOMPILE_*` flags: the options that they make, and those that fxc refuses.

use hlslc::{Dialect, FlowControl, MatrixPacking, Optimization, Options, RootSignatureVersion};
use hlslc_base::source::Location;
use hlslc_bytecode::CompileFlags;
use hlslc_diagnostics::message::api as message;
use hlslc_target::{Model, Profile, Stage};

use crate::arguments::Text;
use crate::com::Status;
use crate::results::Refusal;

type Setter = fn(&mut Options);

/// Of two that match, the later wins.
const FLAGS: &[(CompileFlags, Setter)] = &[
    (CompileFlags::DEBUG, |options| options.debug_information = true),
    (CompileFlags::SKIP_VALIDATION, |options| options.skip_validation = true),
    (CompileFlags::LEVEL_3, |options| options.optimization = Optimization::Level3),
    (CompileFlags::LEVEL_0, |options| options.optimization = Optimization::Level0),
    (CompileFlags::LEVEL_2, |options| options.optimization = Optimization::Level2),
    (CompileFlags::SKIP_OPTIMIZATION, |options| options.optimization = Optimization::Disabled),
    (CompileFlags::COLUMN_MAJOR, |options| options.matrix_packing = MatrixPacking::ColumnMajor),
    (CompileFlags::ROW_MAJOR, |options| options.matrix_packing = MatrixPacking::RowMajor),
    (CompileFlags::PARTIAL_PRECISION, |options| options.partial_precision = true),
    (CompileFlags::NO_PRESHADER, |options| options.no_preshaders = true),
    (CompileFlags::AVOID_FLOW_CONTROL, |options| options.flow_control = FlowControl::Avoid),
    (CompileFlags::PREFER_FLOW_CONTROL, |options| options.flow_control = FlowControl::Prefer),
    (CompileFlags::STRICTNESS, |options| options.dialect = Dialect::Strict),
    (CompileFlags::BACKWARDS_COMPATIBILITY, |options| options.dialect = Dialect::BackwardsCompatible),
    (CompileFlags::IEEE_STRICTNESS, |options| options.ieee_strict = true),
    (CompileFlags::WARNINGS_ARE_ERRORS, |options| options.warnings_are_errors = true),
    (CompileFlags::RESOURCES_MAY_ALIAS, |options| options.resources_may_alias = true),
    (CompileFlags::UNBOUNDED_DESCRIPTOR_TABLES, |options| options.unbounded_descriptor_tables = true),
    (CompileFlags::ALL_RESOURCES_BOUND, |options| options.all_resources_bound = true),
];

/// The bits of `Flags2`: two `D3DCOMPILE_EFFECT_*`, and two `D3DCOMPILE_FLAGS2_FORCE_ROOT_SIGNATURE_*`.
const SECOND_FLAGS: &[(u32, Setter)] = &[
    (0x1, |options| options.child_effect = true),
    (0x2, |options| options.allow_slow_effect_operations = true),
    (ROOT_SIGNATURE_1_0, |options| options.root_signature_version = Some(RootSignatureVersion::V1_0)),
    (ROOT_SIGNATURE_1_1, |options| options.root_signature_version = Some(RootSignatureVersion::V1_1)),
];

const ROOT_SIGNATURE_1_0: u32 = 0x10;
const ROOT_SIGNATURE_1_1: u32 = 0x20;

/// The two `D3DCOMPILE_DEBUG_NAME_FOR_*`.
const DEBUG_NAMES: u32 = 0xc0_0000;

pub fn options(entry_point: Text, target: Text, first: u32, second: u32) -> Result<Options, Refusal> {
    let target = target.get().unwrap_or_default();
    let (Some(profile), Ok(parsed)) = (Profile::of_fxc(&target), target.parse()) else {
        return Err(Refusal::new(Status::INVALID_CALL, message::unknown_profile(Location::NONE, &target)));
    };
    let mut options = Options::new(parsed);
    let first = CompileFlags::from_bits_retain(first);
    // fxc checks no argument of an effect.
    if profile.stage != Stage::Effect {
        check_arguments(profile, entry_point, first, second)?;
        check_profile(profile, first)?;
    }
    options.entry_point = entry_point.get().unwrap_or_default().into();
    apply(&mut options, first, second);
    Ok(options)
}

fn check_arguments(profile: Profile, entry_point: Text, first: CompileFlags, second: u32) -> Result<(), Refusal> {
    const ROOT_SIGNATURES: u32 = ROOT_SIGNATURE_1_0 | ROOT_SIGNATURE_1_1;
    let (status, fault) = if entry_point.get().is_none() && profile.stage != Stage::Library {
        (Status::INVALID_CALL, "the entry point is null")
    } else if first.bits() & DEBUG_NAMES == DEBUG_NAMES {
        (Status::INVALID_CALL, "a debug name cannot come from both the source and the binary")
    } else if second & ROOT_SIGNATURES == ROOT_SIGNATURES {
        (Status::FAIL, "two versions of root signature are forced")
    } else if profile.stage == Stage::Library && entry_point.get().is_some_and(|name| !name.is_empty()) {
        return Err(Refusal::new(Status::INVALID_CALL, message::entry_point_of_library(Location::NONE)));
    } else {
        return Ok(());
    };
    Err(Refusal::of_arguments(status, fault))
}

fn check_profile(profile: Profile, flags: CompileFlags) -> Result<(), Refusal> {
    let (at, has) = (Location::NONE, |flag| flags.contains(flag));
    let is_for_12 = profile.model >= Model::V5_1;
    let may_alias = profile.stage == Stage::Compute && profile.model >= Model::V5_0;
    let error = if has(CompileFlags::STRICTNESS | CompileFlags::BACKWARDS_COMPATIBILITY) {
        message::two_dialects(at)
    } else if has(CompileFlags::RESOURCES_MAY_ALIAS) && !may_alias {
        message::aliasing_needs_compute(at)
    } else if has(CompileFlags::PARTIAL_PRECISION) && profile.is_level9() {
        message::partial_precision_at_level9(at)
    } else if has(CompileFlags::AVOID_FLOW_CONTROL) && is_for_12 && !has(CompileFlags::ALL_RESOURCES_BOUND) {
        message::flattening_needs_bound_resources(at)
    } else if has(CompileFlags::BACKWARDS_COMPATIBILITY) && is_for_12 {
        return Err(Refusal::new(Status::FAIL, message::no_backwards_compatibility(at, profile)));
    } else {
        return Ok(());
    };
    Err(Refusal::new(Status::INVALID_CALL, error))
}

fn apply(options: &mut Options, first: CompileFlags, second: u32) {
    options.recorded_flags = first.bits();
    FLAGS.iter().filter(|(flag, _)| first.contains(*flag)).for_each(|(_, set)| set(options));
    SECOND_FLAGS.iter().filter(|(bit, _)| second & bit != 0).for_each(|(_, set)| set(options));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_is_a_field_of_two_bits() {
        let levels = [0x4000, 0, 0xc000, 0x8000, 0x8004].map(|flags| {
            let mut options = Options::new("vs_4_0".parse().unwrap());
            apply(&mut options, CompileFlags::from_bits_retain(flags), 0);
            format!("{:?}", options.optimization)
        });
        assert_eq!(levels, ["Level0", "Level1", "Level2", "Level3", "Disabled"]);
    }
}
