//! Shader models 4 and 5: optimised IR to DXBC with [`generate`], and back with [`lift()`].
//!
//! The interface gets its registers first. Each body then goes through four steps:
//!
//! 1. `select` picks an instruction for each scalar operation;
//! 2. the packer merges those into vector instructions;
//! 3. the allocator gives each scalar a register and a lane;
//! 4. `emit` writes the tokens.

mod declare;
mod emit;
mod lift;
mod machine;
mod opcodes;
mod phases;
mod profile;
mod select;
mod signatures;

pub use hlslc_binding::Taken;
use hlslc_bytecode::dxbc::{Declarer, GlobalFlags, Metadata, Opcode, ProgramWriter, assemble};
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::Placement;
use hlslc_ir::{Liveness, Module, Phase, Rules, find_usage};
use hlslc_target::Stage;

use self::declare::Tables;
use self::emit::Calls;
pub use self::lift::lift;
pub use self::phases::split_patch_constants;

pub struct Options<'a> {
    pub rules: Rules,
    pub flags: GlobalFlags,
    pub metadata: Metadata<'a>,
}

/// `liveness` has an entry for each of the module's bodies.
pub fn generate<'a>(
    module: &'a Module,
    liveness: &[Liveness],
    options: &Options<'_>,
) -> Result<(Vec<u8>, Placement<'a>), Diagnostic> {
    let mut placement = find_usage(module, liveness);
    placement.use_kept();
    signatures::pack(&mut placement)?;
    hlslc_binding::bind(&mut placement)?;
    write(module, liveness, placement, options)
}

/// As [`generate`], for one function of a library. `taken` has the registers of the resources of the earlier ones.
pub fn generate_function<'a>(
    module: &'a Module,
    liveness: &[Liveness],
    options: &Options<'_>,
    taken: &mut Taken,
) -> Result<(Vec<u8>, Placement<'a>), Diagnostic> {
    let mut placement = find_usage(module, liveness);
    profile::check_function(&module.bodies[0].function, &liveness[0])?;
    hlslc_binding::bind_beside(&mut placement, Some(taken))?;
    write(module, liveness, placement, options)
}

fn write<'a>(
    module: &'a Module,
    liveness: &[Liveness],
    placement: Placement<'a>,
    options: &Options<'_>,
) -> Result<(Vec<u8>, Placement<'a>), Diagnostic> {
    profile::check(&placement, &module.bodies, liveness)?;

    let profile = module.interface.profile;
    let (mut writer, mut declarations) = (ProgramWriter::new(profile), Vec::new());
    let (mut tables, mut calls) = (Tables::default(), Calls::default());
    for (body, liveness) in module.bodies.iter().zip(liveness) {
        let function = &body.function;
        let arrays = declare::number_arrays(function, liveness, &mut tables);
        let mut code = select::select(&placement, body, liveness, options.rules, &arrays);
        hlslc_machine::pack(&mut code);
        let allocation = hlslc_machine::allocate(&mut code, function.last_location())?;
        let temporaries = emit::emit(&code, function, &allocation, &mut calls, &mut writer);

        let own = declare::storage(&placement, body, liveness, &arrays, temporaries)?;
        if profile.stage == Stage::Hull {
            let phase = match body.phase {
                Phase::Main => Opcode::ControlPointPhase,
                Phase::PatchConstant => Opcode::ForkPhase,
                Phase::Join => Opcode::JoinPhase,
            };
            let usage = declare::phase_usage(&module.interface, function, liveness);
            Declarer { writer: &mut writer, placement: &placement }.end_hull_phase(phase, &usage, &own);
        } else {
            declarations = own;
        }
    }
    declarations.extend(tables.declaration()?);
    declarations.extend(calls.declarations(&placement));
    Declarer { writer: &mut writer, placement: &placement }.declare(options.flags, &declarations);
    Ok((assemble(&placement, &writer.finish(), options.metadata), placement))
}
