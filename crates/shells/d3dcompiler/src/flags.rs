//! The `D3DCOMPILE_*` flags.

use hlslc::{Dialect, FlowControl, MatrixPacking, Optimization, Options, RootSignatureVersion};
use hlslc_bytecode::CompileFlags;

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
    (0x10, |options| options.root_signature_version = Some(RootSignatureVersion::V1_0)),
    (0x20, |options| options.root_signature_version = Some(RootSignatureVersion::V1_1)),
];

/// Sets the options that `Flags1` and `Flags2` ask for. The bits that are left out are hints.
pub fn apply(options: &mut Options, first: u32, second: u32) {
    let first = CompileFlags::from_bits_retain(first);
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
            apply(&mut options, flags, 0);
            format!("{:?}", options.optimization)
        });
        assert_eq!(levels, ["Level0", "Level1", "Level2", "Level3", "Disabled"]);
    }
}
