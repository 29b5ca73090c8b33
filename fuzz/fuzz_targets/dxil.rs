//! The reader and the listing of LLVM's bitcode, and DXIL's metadata and lifter.

#![no_main]

use hlslc_container::{Container, Tag};
use hlslc_fuzz::{accepted, repaired, spirv_options};

/// The headers of the part that come before its bitcode.
const HEADER_BYTES: usize = 24;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(bytes) = repaired(bytes) else { return };
    accepted(hlslc::disassemble(&bytes));
    accepted(hlslc::reflect(&bytes));
    accepted(hlslc::translate(&bytes, &spirv_options()));

    let part = Container::read(&bytes).ok().and_then(|container| container.chunk(Tag::DXIL));
    if let Some(Ok(module)) = part.and_then(|part| part.get(HEADER_BYTES..)).map(hlslc_bitcode::read) {
        hlslc_bitcode::print(&module, &|_, _| Ok(()), &mut String::new());
    }
});
