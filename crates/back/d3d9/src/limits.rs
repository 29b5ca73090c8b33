//! The errors for a shader that does not fit its profile, under fxc's numbers.

use hlslc_bytecode::d3d9::{ConstantMapping, Fault, GRADIENT_IN_DYNAMIC_FLOW, Limit, RegisterFile};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_diagnostics::message::interface::register_too_high;
use hlslc_interface::{Resource, ResourceFlags, ResourceKind};
use hlslc_target::Capabilities;

use crate::uniforms::Uses;
use crate::unit::{Result, Unit};

/// Refuses a sampler in use whose `register` the profile lacks. Before level 9, a pair is placed by its texture.
pub(super) fn check_named_samplers(unit: Unit<'_>) -> Result<()> {
    let (interface, most) = (unit.interface, unit.capabilities.samplers);
    let is_past =
        |it: &Resource| it.kind == ResourceKind::Sampler && it.requested_register.is_some_and(|it| it >= most);
    if !interface.resources.iter().any(is_past) {
        return Ok(());
    }
    match Uses::of(unit)
        .samples
        .iter()
        .filter(|it| {
            interface.profile.is_level9()
                || interface.resources[it.texture.resource].flags.contains(ResourceFlags::LEGACY)
        })
        .filter_map(|it| interface.resources.get(it.sampler.resource))
        .find(|it| is_past(it))
    {
        Some(sampler) => Err(register_too_high(sampler.location, &sampler.name, interface.profile, most)),
        None => Ok(()),
    }
}

/// A level 9 device has as many slots for textures as for samplers, and an array that is indexed must fit whole.
pub(super) fn check_level9_slots(unit: Unit<'_>, mappings: &[ConstantMapping]) -> Result<()> {
    let (profile, &Capabilities { samplers, constants, .. }) = (unit.interface.profile, unit.capabilities);
    let ends =
        mappings.iter().filter(|it| it.target < ConstantMapping::FIRST_CLIP_PLANE).map(|it| it.target + it.count);
    if let Some(count) = ends.max()
        && count > constants
    {
        return Err(message::too_many_constants(unit.location, count, profile, constants));
    }
    for bound in unit.placement.all_bound() {
        let Resource { kind, location, name, .. } = bound.resource;
        if *kind == ResourceKind::Texture && bound.binding.register >= samplers {
            return Err(register_too_high(*location, name, profile, samplers));
        }
    }
    Ok(())
}

/// Of two attempts, the one that came nearer to fitting.
pub(super) fn lesser(earlier: Option<Fault>, new: Fault) -> Fault {
    let excess = |fault: &Fault| match *fault {
        Fault::Over { count, most, .. } => 1000 * u64::from(count) / u64::from(most.max(1)),
        Fault::Illegal { .. } => 0,
    };
    std::cmp::min_by_key(earlier.unwrap_or(new), new, excess)
}

pub(super) fn explain(unit: Unit<'_>, fault: Fault) -> Diagnostic {
    let (at, profile) = (unit.location, unit.interface.profile);
    match fault {
        Fault::Over { limit, count, most } => {
            let too_many = match limit {
                Limit::ArithmeticSlots => message::too_many_arithmetic_slots,
                Limit::Slots => message::too_many_slots,
                Limit::TextureSlots => message::too_many_texture_slots,
                Limit::DependentReads => message::too_many_dependent_reads,
                Limit::NestedLoops => message::too_many_nested_loops,
                Limit::NestedBranches => message::too_many_nested_branches,
                Limit::Registers(RegisterFile::Temporary) => message::too_many_temporaries,
                Limit::Registers(RegisterFile::Constant) => message::too_many_constants,
                Limit::Registers(RegisterFile::Sampler) => message::too_many_samplers,
                Limit::Registers(RegisterFile::Integer) => message::too_many_loop_registers,
                Limit::Registers(RegisterFile::Boolean) => message::too_many_bools,
                Limit::Registers(RegisterFile::Input | RegisterFile::Texture) => message::too_many_inputs,
                Limit::Registers(_) => message::too_many_outputs,
            };
            too_many(at, count, profile, most)
        }
        Fault::Illegal { rule: GRADIENT_IN_DYNAMIC_FLOW, .. } => message::gradient_in_dynamic_flow(at, profile),
        Fault::Illegal { instruction, rule } => message::illegal_instruction(at, instruction, profile, rule),
    }
}

pub(super) fn is_far_too_long(fault: &Fault) -> bool {
    let Fault::Over { limit: Limit::Slots | Limit::ArithmeticSlots, count, most } = *fault else { return false };
    count - most > most / 2
}
