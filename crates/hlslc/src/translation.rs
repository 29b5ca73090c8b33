//! The stages from bytecode to SPIR-V: lift, optimise and write.

use hlslc_base::source::Location;
use hlslc_bytecode::d3d9;
use hlslc_container::{Container, Tag};
use hlslc_diagnostics::message::spirv;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_ir::{Hint, Module, Rules};
use hlslc_target::Target;
use hlslc_target::vulkan::SpirvOptions;

#[cfg(any(feature = "dxbc", feature = "d3d9", feature = "dxil"))]
use crate::diagnostic::unreadable;

pub fn translate(bytecode: &[u8], options: &SpirvOptions, diagnostics: &mut Diagnostics) -> Result<Vec<u8>, Reported> {
    let (mut module, rules) = lift(bytecode).map_err(|error| diagnostics.fail(error))?;
    if module
        .interface
        .resources
        .iter()
        .any(|resource| resource.requested_register.is_none() && resource.heap.is_none())
    {
        return Err(diagnostics.fail(spirv::no_linkage(Location::NONE)));
    }
    // Bytecode does not record the strides of arrays, so buffers are declared as plain rows and words.
    module.interface.resources.iter_mut().for_each(|resource| resource.buffer = None);

    let target = &Target { has_flat_inputs: false, ..Target::vulkan(module.interface.profile) };
    let (interface, default_hint) = (&module.interface, Hint::Keep);
    let optimiser = hlslc_opt::Options { target, interface, rules: Rules::Exact, default_hint, skipped: &[] };
    let liveness: Vec<_> =
        module.bodies.iter_mut().map(|body| hlslc_opt::optimise(&mut body.function, &optimiser, |_, _| {})).collect();

    let mut settings = options.clone();
    settings.use_direct3d_conventions();
    let back_end = hlslc_spirv::Options {
        settings: &settings,
        entry_point: options.entry_point_name.as_deref().unwrap_or("main"),
        rules,
        is_direct3d: true,
        is_translation: true,
        states_offsets: false,
        attributes: &[],
    };
    hlslc_spirv::generate(&mut [hlslc_spirv::EntryPoint { module, liveness, options: back_end }], diagnostics)
}

/// Also gives the rules that the bytecode allows a driver.
fn lift(bytecode: &[u8]) -> Result<(Module, Rules), Diagnostic> {
    if Container::read(bytecode).is_ok_and(|container| container.chunk(Tag::DXIL).is_some()) {
        return lift_dxil(bytecode).map(|module| (module, Rules::Relaxed));
    }
    match d3d9::Shader::has_magic(bytecode) {
        #[cfg(feature = "d3d9")]
        true => {
            let shader = d3d9::Shader::read(bytecode).map_err(unreadable)?;
            Ok((hlslc_d3d9::lift(&shader, hlslc_ir::Purpose::Translation).map_err(unreadable)?, Rules::Relaxed))
        }
        #[cfg(feature = "dxbc")]
        false => {
            let shader = hlslc_bytecode::dxbc::Shader::read(bytecode).map_err(unreadable)?;
            let rules = if shader.allows_refactoring() { Rules::Relaxed } else { Rules::Ieee };
            Ok((hlslc_dxbc::lift(&shader, hlslc_ir::Purpose::Translation).map_err(unreadable)?, rules))
        }
        #[cfg(not(all(feature = "d3d9", feature = "dxbc")))]
        is_direct3d9 => {
            Err(hlslc_diagnostics::message::api::left_out(Location::NONE, if is_direct3d9 { "d3d9" } else { "dxbc" }))
        }
    }
}

#[cfg(feature = "dxil")]
fn lift_dxil(bytes: &[u8]) -> Result<Module, Diagnostic> {
    let program = hlslc_dxil::parts::Program::read(bytes).map_err(unreadable)?;
    hlslc_dxil::lift(&program, hlslc_ir::Purpose::Translation).map_err(unreadable)
}

#[cfg(not(feature = "dxil"))]
fn lift_dxil(_: &[u8]) -> Result<Module, Diagnostic> {
    Err(hlslc_diagnostics::message::api::left_out(Location::NONE, "dxil"))
}
