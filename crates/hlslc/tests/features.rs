//! Each output is there just when its Cargo features are. Run it with `--no-default-features` and some of them too.

use hlslc::{Options, Source, SpirvOptions, Target};

const TEXT: &str = "float4 main() : SV_Target { return 1; }";
const FEATURES: [(&str, bool); 4] = [
    ("dxbc", cfg!(feature = "dxbc")),
    ("d3d9", cfg!(feature = "d3d9")),
    ("spirv", cfg!(feature = "spirv")),
    ("effects", cfg!(feature = "effects")),
];

fn check(result: Result<hlslc::Output, hlslc::Error>, needs: &[&str]) {
    let lacking = needs.iter().find(|&&name| FEATURES.contains(&(name, false)));
    let expected = lacking.map(|name| format!("error X9998: this build of hlslc lacks the Cargo feature '{name}'"));
    assert_eq!(result.err().map(|error| error.to_string()), expected);
}

fn compile(profile: &str, target: Target) -> Result<hlslc::Output, hlslc::Error> {
    let mut options = Options::new(profile.parse().unwrap());
    options.target = target;
    hlslc::compile(Source::new("a.hlsl", TEXT), &options)
}

#[test]
fn a_back_end_compiles_or_names_its_feature() {
    check(compile("ps_5_0", Target::Direct3D), &["dxbc"]);
    check(compile("ps_3_0", Target::Direct3D), &["d3d9"]);
    check(compile("ps_4_0_level_9_1", Target::Direct3D), &["dxbc", "d3d9"]);
    check(compile("fx_5_0", Target::Direct3D), &["effects"]);
    check(compile("ps_5_0", Target::SpirV), &["spirv"]);
}

#[test]
fn translation_needs_the_back_end_of_its_input_too() {
    let bytecode = hlslc::assemble(Source::new("a.psh", "ps_1_1 mov r0, v0")).unwrap().bytes;
    check(hlslc::translate(&bytecode, &SpirvOptions::default()), &["spirv", "d3d9"]);
}
