//! Shader models 1 to 3: IR that has been through [`STEPS`] to bytecode with [`generate`], and back with [`lift()`].
//!
//! 1. `varyings` and `uniforms` give the interface its registers;
//! 2. `select` picks an instruction for each scalar operation, and the packer merges them;
//! 3. the allocator bundles the scalars into virtual registers, and `lanes` orders the lanes of each;
//! 4. `emit` writes instructions over those, through a `writer` that keeps each within the profile's rules;
//! 5. `temporaries` gives each virtual register a real one.
//!
//! Nothing can spill, so a shader that does not fit is made again by the other `Strategy`s. Version 1 pixel shaders
//! take the way of `combiner` from step 2 on.

mod combiner;
mod emit;
mod lanes;
mod legalise;
mod level9;
mod lift;
mod limits;
mod literals;
mod machine;
mod order;
mod select;
mod strategy;
mod table;
mod uniforms;
mod unit;
mod varyings;

use hlslc_base::limits::DIRECT3D9_SIZE;
use hlslc_bytecode::d3d9::{ConstantTable, Fault, Shader, validate};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_target::Capabilities;

use self::emit::{temporaries, writer};
pub use self::legalise::{STEPS, read_precomputed};
pub use self::level9::check_level9;
pub use self::lift::{lift, lift_alike, lift_function, lift_level9};
pub use self::strategy::fallback;
use self::strategy::{Strategy, strategies};
use self::uniforms::Uniforms;
use self::unit::Result;
pub use self::unit::Unit;
use self::varyings::Varyings;

/// A shader of model 1 to 3. `table` gives the creator and the flags of its constant table.
pub fn generate(unit: Unit<'_>, table: ConstantTable) -> Result<Vec<u8>> {
    let varyings = Varyings::by_semantic(unit)?;
    limits::check_named_samplers(unit)?;
    let (mut shader, constants) = if unit.capabilities.is_combiner() {
        combiner::generate(unit, &varyings)?
    } else {
        let (uniforms, constants) = table::place(unit)?;
        (program(unit, &varyings, &uniforms)?, constants)
    };
    shader.constants = Some(ConstantTable { target: unit.interface.profile.to_string(), constants, ..table });
    shader.to_bytes().ok_or_else(|| message::table_too_large(unit.location, Shader::LARGEST_TABLE))
}

/// The contents of a level 9 shader's `Aon9` chunk.
pub fn generate_level9(unit: Unit<'_>) -> Result<Vec<u8>> {
    let capabilities = &Capabilities { is_function: unit.interface.prototype.is_some(), ..*unit.capabilities };
    let unit = Unit { capabilities, ..unit };
    let (uniforms, mut chunk) = level9::place(unit);
    limits::check_level9_slots(unit, &chunk.constants)?;
    chunk.shader = program(unit, &Varyings::by_signature(unit)?, &uniforms)?;
    chunk.to_bytes().ok_or_else(|| message::table_too_large(unit.location, Shader::LARGEST_TABLE))
}

fn program(unit: Unit<'_>, varyings: &Varyings, uniforms: &Uniforms) -> Result<Shader> {
    let (mut best, mut fault): (Option<Shader>, Option<Fault>) = (None, None);
    let affordable = DIRECT3D9_SIZE / unit.function.size();
    for (tried, strategy) in strategies(unit.capabilities).into_iter().take(affordable).enumerate() {
        let (shader, has_split) = attempt(unit, varyings, uniforms, strategy)?;
        match validate(&shader, unit.capabilities) {
            Ok(()) => best = best.into_iter().chain([shader]).min_by_key(|shader| shader.instructions.len()),
            Err(new) => fault = Some(limits::lesser(fault, new)),
        }
        // Where packs had to be split again for their swizzles, fewer packs may give less code.
        if (tried > 0 || !has_split)
            && let Some(shader) = best
        {
            return Ok(shader);
        }
        // The later strategies save registers, and hardly any slots.
        if strategy.sinks && fault.as_ref().is_some_and(limits::is_far_too_long) {
            break;
        }
    }
    match (best, fault) {
        (Some(shader), _) => Ok(shader),
        (None, Some(fault)) => Err(limits::explain(unit, fault)),
        (None, None) => Err(message::too_large(unit.location, DIRECT3D9_SIZE)),
    }
}

/// Also says whether an instruction was split.
fn attempt(unit: Unit<'_>, varyings: &Varyings, uniforms: &Uniforms, strategy: Strategy) -> Result<(Shader, bool)> {
    let code = &mut select::select(unit, varyings, uniforms, strategy);
    let pack = if strategy.packs_leftovers { hlslc_machine::pack } else { hlslc_machine::pack_related };
    pack(code);
    if strategy.sinks {
        order::sink(code);
    }
    order::hoist_outputs(code);
    let mut allocation = hlslc_machine::bundle(code, unit.location)?;
    lanes::arrange(code, &mut allocation, unit.capabilities);
    let mut writer = writer::Writer::new(unit, uniforms, allocation.registers, strategy);
    writer.contested = select::contested_constants(code);
    emit::emit(code, &allocation, &mut writer);
    let has_split = writer.has_split;
    let mut shader = writer.finish();
    shader.declarations = varyings.declarations(unit, &shader.instructions);
    shader.declarations.extend(uniforms.sampler_declarations());
    temporaries::assign(&mut shader, uniforms, unit.capabilities);
    Ok((shader, has_split))
}
