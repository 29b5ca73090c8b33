//! The stages from bytecode to SPIR-V: lift, optimise and write.

use hlslc_base::source::Location;
use hlslc_bytecode::d3d9;
use hlslc_container::{Container, Tag};
use hlslc_diagnostics::message::spirv;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_interface::Resource;
use hlslc_ir::{Hint, Liveness, Module, Rules};
use hlslc_spirv::EntryPoint;
use hlslc_target::Target;
use hlslc_target::vulkan::SpirvOptions;

#[cfg(any(feature = "dxbc", feature = "d3d9", feature = "dxil"))]
use crate::diagnostic::unreadable;

/// A shader, with its name if it is one of a library.
type Lifted = (Module, Option<String>);

pub fn translate(bytecode: &[u8], options: &SpirvOptions, diagnostics: &mut Diagnostics) -> Result<Vec<u8>, Reported> {
    let (shaders, rules) = lift(bytecode).map_err(|error| diagnostics.fail(error))?;
    let (modules, names): (Vec<_>, Vec<_>) = shaders.into_iter().unzip();
    let mut settings = options.clone();
    settings.use_direct3d_conventions();
    let mut entries = Vec::with_capacity(modules.len());
    for (mut module, name) in modules.into_iter().zip(&names) {
        let lacks_register = |resource: &Resource| resource.requested_register.is_none() && resource.heap.is_none();
        if name.is_none() && module.interface.resources.iter().any(lacks_register) {
            return Err(diagnostics.fail(spirv::no_linkage(Location::NONE)));
        }
        let options = hlslc_spirv::Options {
            settings: &settings,
            entry_point: name.as_deref().or(options.entry_point_name.as_deref()).unwrap_or("main"),
            rules,
            is_direct3d: true,
            is_translation: true,
            states_offsets: false,
            attributes: &[],
        };
        entries.push(EntryPoint { liveness: optimise(&mut module), module, options });
    }
    if entries.is_empty() {
        return Err(diagnostics.fail(spirv::no_shaders(Location::NONE)));
    }
    hlslc_spirv::generate(&mut entries, diagnostics)
}

fn optimise(module: &mut Module) -> Vec<Liveness> {
    // Bytecode does not record the strides of arrays, so buffers are declared as plain rows and words.
    module.interface.resources.iter_mut().for_each(|resource| resource.buffer = None);
    let target = &Target { has_flat_inputs: false, ..Target::vulkan(module.interface.profile) };
    let (interface, default_hint) = (&module.interface, Hint::Keep);
    let optimiser = hlslc_opt::Options { target, interface, rules: Rules::Exact, default_hint, skipped: &[] };
    module.bodies.iter_mut().map(|body| hlslc_opt::optimise(&mut body.function, &optimiser, |_, _| {})).collect()
}

/// Also gives the rules that the bytecode allows a driver.
fn lift(bytecode: &[u8]) -> Result<(Vec<Lifted>, Rules), Diagnostic> {
    if Container::read(bytecode).is_ok_and(|container| container.chunk(Tag::DXIL).is_some()) {
        return lift_dxil(bytecode).map(|shaders| (shaders, Rules::Relaxed));
    }
    match d3d9::Shader::has_magic(bytecode) {
        #[cfg(feature = "d3d9")]
        true => {
            let shader = d3d9::Shader::read(bytecode).map_err(unreadable)?;
            Ok((
                vec![(hlslc_d3d9::lift(&shader, hlslc_ir::Purpose::Translation).map_err(unreadable)?, None)],
                Rules::Relaxed,
            ))
        }
        #[cfg(feature = "dxbc")]
        false => {
            let shader = hlslc_bytecode::dxbc::Shader::read(bytecode).map_err(unreadable)?;
            let rules = if shader.allows_refactoring() { Rules::Relaxed } else { Rules::Ieee };
            Ok((vec![(hlslc_dxbc::lift(&shader, hlslc_ir::Purpose::Translation).map_err(unreadable)?, None)], rules))
        }
        #[cfg(not(all(feature = "d3d9", feature = "dxbc")))]
        is_direct3d9 => {
            Err(hlslc_diagnostics::message::api::left_out(Location::NONE, if is_direct3d9 { "d3d9" } else { "dxbc" }))
        }
    }
}

#[cfg(feature = "dxil")]
fn lift_dxil(bytes: &[u8]) -> Result<Vec<Lifted>, Diagnostic> {
    let program = hlslc_dxil::parts::Program::read(bytes).map_err(unreadable)?;
    let purpose = hlslc_ir::Purpose::Translation;
    if program.entries.is_some() {
        return Ok(vec![(hlslc_dxil::lift(&program, purpose).map_err(unreadable)?, None)]);
    }
    let shaders =
        program.library.members.iter().filter(|it| it.description.profile.stage != hlslc_target::Stage::Library);
    let lifted = |shader: &hlslc_dxil::parts::Defined| {
        let name = hlslc_interface::plain_name(&shader.description.entry_name);
        Ok((hlslc_dxil::lift_member(&program, shader, purpose).map_err(unreadable)?, Some(name.into())))
    };
    shaders.map(lifted).collect()
}

#[cfg(not(feature = "dxil"))]
fn lift_dxil(_: &[u8]) -> Result<Vec<Lifted>, Diagnostic> {
    Err(hlslc_diagnostics::message::api::left_out(Location::NONE, "dxil"))
}
