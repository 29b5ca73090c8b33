//! The whole pipeline, for every profile and target. What compiles to bytecode must read back.
//!
//! The first line of a sample names the profile, or is `asm` for the assembler. Any other line picks one by its bytes.
//! Each bit of the last two bytes sets an option.

#![no_main]

use hlslc::{Dialect, FlowControl, MatrixPacking, Optimization, Options, Profile, Source, Target, VulkanVersion};
use hlslc_fuzz::{accepted, spirv_options};

const SETTINGS: [fn(&mut Options); 16] = [
    |options| options.target = Target::SpirV,
    |options| options.relaxed = true,
    |options| options.dialect = Dialect::BackwardsCompatible,
    |options| options.optimization = Optimization::Disabled,
    |options| options.ieee_strict = true,
    |options| options.matrix_packing = MatrixPacking::RowMajor,
    |options| options.flow_control = FlowControl::Avoid,
    |options| options.flow_control = FlowControl::Prefer,
    |options| options.dialect = Dialect::Strict,
    |options| options.partial_precision = true,
    |options| options.debug_information = true,
    |options| options.no_preshaders = true,
    |options| (options.child_effect, options.allow_slow_effect_operations) = (true, true),
    |options| (options.unbounded_descriptor_tables, options.resources_may_alias) = (true, true),
    |options| (options.spirv.environment, options.spirv.invert_y) = (VulkanVersion::V1_3, true),
    |options| options.spirv.auto_shift_bindings = true,
];

fn profile(line: &[u8]) -> Profile {
    str::from_utf8(line).ok().and_then(|name| name.parse().ok()).unwrap_or_else(|| {
        let sum: usize = line.iter().copied().map(usize::from).sum();
        Profile::all().nth(sum % Profile::all().count()).unwrap()
    })
}

fn compile(line: &[u8], text: &[u8], bits: u16) -> Option<Vec<u8>> {
    let source = Source::new("fuzz", text);
    if line == b"asm" {
        return Some(accepted(hlslc::assemble(source))?.bytes);
    }
    let mut options = Options::new(profile(line));
    options.spirv = spirv_options();
    SETTINGS.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0).for_each(|(_, set)| set(&mut options));
    let output = accepted(hlslc::compile(source, &options))?;
    (options.target == Target::Direct3D).then_some(output.bytes)
}

libfuzzer_sys::fuzz_target!(|sample: &[u8]| {
    let Some((sample, &bits)) = sample.split_last_chunk() else { return };
    let (line, text) = sample.split_at(sample.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    if let Some(bytecode) = compile(line, text, u16::from_le_bytes(bits)) {
        hlslc::disassemble(&bytecode).unwrap();
    }
});
