//! Any bytecode translates to SPIR-V or gets an error of its own, never an internal one.

#![no_main]

use hlslc_bytecode::dxbc::Container;

const INTERNAL_ERROR: u16 = 9999;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Nothing that is changed at random has the right checksum, so the container is written again.
    let repaired = Container::read(bytes).map(|container| container.to_bytes());
    if let Err(error) = hlslc::translate(repaired.as_deref().unwrap_or(bytes), &hlslc::SpirvOptions::default()) {
        assert!(error.diagnostics.iter().all(|diagnostic| diagnostic.code != INTERNAL_ERROR), "{error}");
    }
});
