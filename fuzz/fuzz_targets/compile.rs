//! The whole pipeline. The last byte picks the profile and the options, and what compiles must read back.

#![no_main]

use hlslc::{Dialect, Optimization, Options, Source, Target};

const PROFILES: [&str; 16] = [
    "ps_5_0",
    "ps_4_0",
    "ps_5_1",
    "ps_3_0",
    "ps_2_0",
    "ps_4_0_level_9_1",
    "vs_5_0",
    "vs_4_0",
    "vs_3_0",
    "vs_1_1",
    "cs_5_0",
    "cs_5_1",
    "gs_5_0",
    "hs_5_0",
    "ds_5_0",
    "ps_4_1",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, text)) = data.split_last() else { return };
    let mut options = Options::new(PROFILES[usize::from(choice) % PROFILES.len()].parse().unwrap());
    match choice >> 4 {
        1 => options.relaxed = true,
        2 => options.dialect = Dialect::BackwardsCompatible,
        3 => options.optimization = Optimization::Disabled,
        4 => options.ieee_strict = true,
        5 | 6 => options.target = Target::SpirV,
        _ => {}
    }
    if let Ok(output) = hlslc::compile(Source::new("fuzz", text), &options)
        && options.target == Target::Direct3D
    {
        hlslc::disassemble(&output.bytes).unwrap();
    }
});
