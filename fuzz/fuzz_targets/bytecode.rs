//! The readers and the listings of DXBC, Direct3D 9 bytecode, effects and root signatures.

#![no_main]

use hlslc_bytecode::Style;
use hlslc_bytecode::dxbc::{Container, Shader, Tag};
use hlslc_bytecode::parts::{self, Part, Strip};
use hlslc_fuzz::{accepted, repaired};
use hlslc_rootsig::RootSignature;

fn read(bytes: &[u8]) {
    accepted(hlslc::disassemble(bytes));
    accepted(hlslc::reflect(bytes));
    let style = Style { numbers: true, offsets: true, hexadecimal_literals: true, tokens: true, ..Style::default() };
    _ = hlslc_bytecode::list(bytes, &style);
    _ = parts::strip(bytes, Strip::all());
    _ = parts::get(bytes, Part::ALL[bytes.len() % Part::ALL.len()]);

    let interface = Shader::read(bytes).map(|shader| shader.interface());
    let chunk = Container::read(bytes).ok().and_then(|container| container.chunk(Tag::ROOT_SIGNATURE));
    if let Some(signature) = chunk.and_then(RootSignature::from_chunk) {
        _ = signature.validate();
        _ = interface.map(|interface| signature.cover(&interface));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Container::read(bytes);
    read(repaired(bytes).as_deref().unwrap_or(bytes));
});
