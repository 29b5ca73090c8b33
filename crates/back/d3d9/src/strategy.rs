//! Nothing can spill, so a shader that does not fit is made again in other ways.

use hlslc_ir::{Function, Op};
use hlslc_target::Capabilities;

/// The choices that trade one limit against another.
#[derive(Clone, Copy)]
pub struct Strategy {
    /// Merge instructions that have nothing to do with each other. That saves slots and costs registers.
    pub packs_leftovers: bool,
    /// Compute each value as late as possible.
    pub sinks: bool,
    /// Keep the copy of a constant for later instructions.
    pub keeps_copies: bool,
    /// Use `pow` and `expp` even where several lanes could share other instructions.
    pub favours_macros: bool,
    /// Compute the coordinates of each sample apart.
    pub recomputes_taps: bool,
    /// Compute a product again in each sum, even where that `mad` needs a `mov` for a second constant.
    pub repeats_products: bool,
}

/// In the order that they are tried.
pub fn strategies(capabilities: &Capabilities) -> [Strategy; 10] {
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

/// What to legalise a function for again, if no strategy fits it: a series for each sine may take fewer slots.
pub fn fallback(function: &Function, capabilities: Capabilities) -> Option<Capabilities> {
    let has_sincos = function.values().any(|value| matches!(function[value].op, Op::Sin | Op::Cos));
    if has_sincos { Some(Capabilities { has_sincos: false, ..capabilities }) } else { None }
}
