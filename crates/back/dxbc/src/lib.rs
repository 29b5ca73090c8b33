//! The DXBC back end: optimised IR to DXBC.
//!
//! Each body goes through four steps, which share the machine code of [`hlslc_machine`]:
//!
//! 1. [`select`] picks an instruction for each scalar operation;
//! 2. the packer merges those into vector instructions;
//! 3. the allocator gives each scalar a register and a lane;
//! 4. [`emit`] writes the tokens.

mod declare;
mod emit;
mod lift;
mod profile;
mod select;

use hlslc_bytecode::dxbc::{GlobalFlags, Metadata, Opcode, ProgramWriter, assemble, declare_interface, end_hull_phase};
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_interface::{allocate_bindings, pack_varyings};
use hlslc_ir::{Liveness, Module, Phase, Rules, mark_usage};
use hlslc_target::Stage;

use self::declare::Tables;
use self::emit::Calls;
pub use self::lift::lift;

pub struct Options<'a> {
    pub rules: Rules,
    pub flags: GlobalFlags,
    pub metadata: Metadata<'a>,
}

/// `liveness` has an entry for each of the module's bodies. The module's interface ends up packed and bound.
pub fn generate(
    module: &mut Module,
    liveness: &[Liveness],
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>, Reported> {
    let Module { interface, bodies } = module;
    for (body, liveness) in bodies.iter().zip(liveness) {
        mark_usage(interface, &body.function, liveness);
    }
    pack_varyings(interface, diagnostics)?;
    allocate_bindings(interface, diagnostics)?;
    profile::check(interface, bodies, liveness).map_err(|error| diagnostics.fail(*error))?;

    let profile = interface.profile;
    let mut writer = ProgramWriter::new(profile);
    let mut tables = Tables::default();
    let mut calls = Calls::default();
    let mut declarations = Vec::new();
    for (body, liveness) in bodies.iter().zip(liveness) {
        let arrays = declare::number_arrays(&body.function, liveness, &mut tables);
        let mut code = select::select(interface, body, liveness, options.rules, &arrays);
        hlslc_machine::pack(&mut code);
        let allocation = hlslc_machine::allocate(&mut code, body.function.last_location())
            .map_err(|error| diagnostics.fail(*error))?;
        let temporaries = emit::emit(&code, &allocation, profile.model, &mut calls, &mut writer);

        let own = declare::storage(interface, body, liveness, &arrays, temporaries, diagnostics)?;
        if profile.stage == Stage::Hull {
            let phase = match body.phase {
                Phase::Main => Opcode::ControlPointPhase,
                Phase::PatchConstant => Opcode::ForkPhase,
                Phase::Join => Opcode::JoinPhase,
            };
            end_hull_phase(
                &mut writer,
                interface,
                phase,
                &declare::phase_usage(interface, &body.function, liveness),
                &own,
            );
        } else {
            declarations = own;
        }
    }
    declarations.extend(tables.declaration(diagnostics)?);
    declarations.extend(calls.declarations(&interface.linkage));
    declare_interface(&mut writer, interface, options.flags, &declarations);
    Ok(assemble(interface, &writer.finish(), options.metadata))
}
