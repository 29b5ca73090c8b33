//! The `D3DCOMPILE_*` flags.

use hlslc::{Dialect, FlowControl, MatrixPacking, Optimization, Options, RootSignatureVersion};

/// A flag's bits, and what it sets. Of two that match, the later wins.
type Flag = (u32, fn(&mut Options));

const FLAGS: &[Flag] = &[
    (0x1, |options| options.debug_information = true),
    (0x2, |options| options.skip_validation = true),
    (0x8000, |options| options.optimization = Optimization::Level3),
    (0x4000, |options| options.optimization = Optimization::Level0),
    (0xc000, |options| options.optimization = Optimization::Level2),
    (0x4, |options| options.optimization = Optimization::Disabled),
    (0x10, |options| options.matrix_packing = MatrixPacking::ColumnMajor),
    (0x8, |options| options.matrix_packing = MatrixPacking::RowMajor),
    (0x20, |options| options.partial_precision = true),
    (0x100, |options| options.no_preshaders = true),
    (0x200, |options| options.flow_control = FlowControl::Avoid),
    (0x400, |options| options.flow_control = FlowControl::Prefer),
    (0x800, |options| options.dialect = Dialect::Strict),
    (0x1000, |options| options.dialect = Dialect::BackwardsCompatible),
    (0x2000, |options| options.ieee_strict = true),
    (0x4_0000, |options| options.warnings_are_errors = true),
    (0x8_0000, |options| options.resources_may_alias = true),
    (0x10_0000, |options| options.unbounded_descriptor_tables = true),
    (0x20_0000, |options| options.all_resources_bound = true),
];

const SECOND_FLAGS: &[Flag] = &[
    (0x1, |options| options.child_effect = true),
    (0x2, |options| options.allow_slow_effect_operations = true),
    (0x10, |options| options.root_signature_version = Some(RootSignatureVersion::V1_0)),
    (0x20, |options| options.root_signature_version = Some(RootSignatureVersion::V1_1)),
];

/// Sets the options that `Flags1` and `Flags2` ask for. The bits that are left out are hints.
pub fn apply(options: &mut Options, first: u32, second: u32) {
    for (table, given) in [(FLAGS, first), (SECOND_FLAGS, second)] {
        table.iter().filter(|(bits, _)| given & bits == *bits).for_each(|(_, set)| set(options));
    }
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
