//! The readers and the listings of DXBC, Direct3D 9 bytecode, effects and root signatures.

#![no_main]

use hlslc_bytecode::Style;
use hlslc_bytecode::dxbc::Shader;
use hlslc_container::parts::{self, Part, Strip};
use hlslc_container::root_signature::{Registers, RootSignature};
use hlslc_container::{Container, Tag};
use hlslc_fuzz::{accepted, repaired};

fn read(bytes: &[u8]) {
    accepted(hlslc::disassemble(bytes));
    accepted(hlslc::reflect(bytes));
    let style = Style { numbers: true, offsets: true, hexadecimal_literals: true, tokens: true, ..Style::default() };
    _ = hlslc_bytecode::list(bytes, &style);
    _ = hlslc_bytecode::strip(bytes, Strip::all());
    _ = parts::get(bytes, Part::ALL[bytes.len() % Part::ALL.len()]);

    let chunk = Container::read(bytes).ok().and_then(|container| container.chunk(Tag::ROOT_SIGNATURE));
    if let Some(signature) = chunk.and_then(RootSignature::from_chunk) {
        if let Ok(shader) = Shader::read(bytes) {
            let (profile, resources) = (shader.program.profile, shader.reflection.iter().flat_map(|it| &it.resources));
            let registers = resources.map(|it| Registers::of(it.bound(), profile.model));
            _ = signature.cover(profile.stage, registers, Default::default());
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Container::read(bytes);
    read(repaired(bytes).as_deref().unwrap_or(bytes));
});
