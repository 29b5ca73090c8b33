//! Legalised IR to Direct3D 9 bytecode.
//!
//! 1. [`varyings`] and [`uniforms`] give the interface its registers;
//! 2. [`select`] picks an instruction for each scalar operation, and the packer merges them;
//! 3. the allocator groups the scalars into virtual registers, and [`lanes`] orders the lanes of each;
//! 4. [`emit`] writes instructions over those, through a [`writer`] that keeps each within the profile's rules;
//! 5. [`temporaries`] gives each virtual register a real one.
//!
//! Nothing can spill, so a shader that does not fit is made again by the other [`Strategy`]s. Version 1 pixel shaders
//! take the way of [`combiner`] from step 2 on.

mod combiner;
mod emit;
mod lanes;
mod level9;
mod lift;
mod limits;
mod literals;
mod order;
mod select;
mod table;
mod uniforms;
mod varyings;

use hlslc_base::limits::DIRECT3D9_SIZE;
use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{ConstantTable, Fault, Shader, validate};
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::Interface;
use hlslc_ir::{Function, Liveness};
use hlslc_target::Capabilities;

use self::emit::{temporaries, writer};
pub use self::lift::{lift, lift_alike, lift_level9};
use self::uniforms::Uniforms;
use self::varyings::Varyings;

pub type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// A legalised function, and what it is compiled for.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    /// For a level 9 shader, that of its Direct3D 10 program, packed and bound.
    pub interface: &'a Interface,
    pub capabilities: &'a Capabilities,
    /// `/Gpp`
    pub is_partial_precision: bool,
    /// Where errors about the whole shader point.
    pub location: Location,
}

/// The choices that trade one limit against another.
#[derive(Clone, Copy)]
struct Strategy {
    /// Merge instructions that have nothing to do with each other. That saves slots and costs registers.
    packs_leftovers: bool,
    /// Compute each value as late as possible.
    sinks: bool,
    /// Keep the copy of a constant for later instructions.
    keeps_copies: bool,
    /// Use `pow` and `expp` even where several lanes could share other instructions.
    favours_macros: bool,
    /// Compute the coordinates of each sample apart.
    recomputes_taps: bool,
    /// Compute a product again in each sum, even where that `mad` needs a `mov` for a second constant.
    repeats_products: bool,
}

/// In the order that they are tried.
fn strategies(capabilities: &Capabilities) -> [Strategy; 10] {
    // Without swizzles, a lane that several taps share needs a `mov` for each.
    let recomputes_taps = !capabilities.has_any_swizzle;
    let first = Strategy {
        packs_leftovers: true,
        sinks: false,
        keeps_copies: true,
        favours_macros: true,
        recomputes_taps,
        repeats_products: false,
    };
    let few_slots = Strategy { favours_macros: false, ..first };
    let few_registers = Strategy { packs_leftovers: false, sinks: true, ..few_slots };
    [
        first,
        Strategy { packs_leftovers: false, ..first },
        few_slots,
        Strategy { recomputes_taps: !recomputes_taps, ..few_slots },
        Strategy { sinks: true, ..few_slots },
        few_registers,
        Strategy { recomputes_taps: !recomputes_taps, ..few_registers },
        Strategy { keeps_copies: false, packs_leftovers: true, ..few_registers },
        Strategy { keeps_copies: false, ..few_registers },
        Strategy { keeps_copies: false, repeats_products: true, ..few_registers },
    ]
}

/// A shader of model 1 to 3. `table` gives the creator and the flags of its constant table.
pub fn generate(input: Input<'_>, table: ConstantTable) -> Result<Vec<u8>> {
    let varyings = Varyings::by_semantic(input)?;
    let (mut shader, constants) = if input.capabilities.is_combiner() {
        combiner::generate(input, &varyings)?
    } else {
        let (uniforms, constants) = table::place(input)?;
        (program(input, &varyings, &uniforms)?, constants)
    };
    shader.constants = Some(ConstantTable { target: input.interface.profile.to_string(), constants, ..table });
    shader.to_bytes().ok_or_else(|| limits::table_too_large(input))
}

/// The contents of a level 9 shader's `Aon9` chunk.
pub fn generate_level9(input: Input<'_>) -> Result<Vec<u8>> {
    let (uniforms, mut chunk) = level9::place(input);
    chunk.shader = program(input, &Varyings::by_signature(input)?, &uniforms)?;
    chunk.to_bytes().ok_or_else(|| limits::table_too_large(input))
}

fn program(input: Input<'_>, varyings: &Varyings, uniforms: &Uniforms) -> Result<Shader> {
    let (mut best, mut fault): (Option<Shader>, Option<Fault>) = (None, None);
    let affordable = DIRECT3D9_SIZE / input.function.size();
    for (tried, strategy) in strategies(input.capabilities).into_iter().take(affordable).enumerate() {
        let (shader, has_split) = attempt(input, varyings, uniforms, strategy)?;
        match validate(&shader, input.capabilities) {
            Ok(()) => best = best.into_iter().chain([shader]).min_by_key(|shader| shader.instructions.len()),
            Err(new) => fault = Some(limits::lesser(fault, new)),
        }
        // Where packs had to be split again for their swizzles, fewer packs may give less code.
        if let Some(shader) = best.take_if(|_| tried > 0 || !has_split) {
            return Ok(shader);
        }
        // The later strategies save registers, and hardly any slots.
        if strategy.sinks && fault.as_ref().is_some_and(limits::is_far_too_long) {
            break;
        }
    }
    best.ok_or_else(|| fault.map_or_else(|| limits::too_large(input), |fault| limits::explain(input, fault)))
}

/// Also says whether an instruction was split.
fn attempt(input: Input<'_>, varyings: &Varyings, uniforms: &Uniforms, strategy: Strategy) -> Result<(Shader, bool)> {
    let mut selection = select::select(input, varyings, uniforms, strategy);
    let code = &mut selection.code;
    if strategy.packs_leftovers {
        hlslc_machine::pack(code)
    } else {
        hlslc_machine::pack_related(code)
    }
    if strategy.sinks {
        order::sink(code);
    }
    order::hoist_outputs(code);
    let mut allocation = hlslc_machine::group(code, input.location)?;
    lanes::arrange(code, &mut allocation, input.capabilities);
    let mut writer = writer::Writer::new(input, uniforms, allocation.registers, strategy);
    writer.contested = selection.contested_constants();
    emit::emit(&selection, &allocation, &mut writer);
    let has_split = writer.has_split;
    let mut shader = writer.finish();
    shader.declarations = varyings.declarations(input, &shader.instructions);
    shader.declarations.extend(uniforms.sampler_declarations());
    temporaries::assign(&mut shader, uniforms, input.capabilities);
    Ok((shader, has_split))
}
