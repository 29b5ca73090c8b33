//! DXBC and Direct3D 9 bytecode translate to SPIR-V, or get an error of their own.

#![no_main]

use hlslc_fuzz::{accepted, repaired, spirv_options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    accepted(hlslc::translate(repaired(bytes).as_deref().unwrap_or(bytes), &spirv_options()));
});
