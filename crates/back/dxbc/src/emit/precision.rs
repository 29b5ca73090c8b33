//! Which temporaries are written and read with 16 bits. An operand has one precision, so a `min16float` result keeps
//! its own only if every scalar that it shares an operand with can have it too. More bits are always allowed.

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::Opcode;
use hlslc_machine::{ScalarId, Source, WIDTH};
use smallvec::SmallVec;

use crate::machine::Code;

/// Empty if there is none.
pub(super) fn narrow_scalars(code: &Code) -> IdVec<ScalarId, bool> {
    if !code.program().any(|it| it.is_minimum_precision) {
        return IdVec::new();
    }
    let mut is_narrow = IdVec::filled(code.scalar_count, false);
    let mut companions = IdVec::<ScalarId, SmallVec<[ScalarId; WIDTH]>>::filled(code.scalar_count, SmallVec::new());
    let mut kept_wide = Vec::new();
    for &id in &code.order {
        let instruction = &code.instructions[id];
        instruction.temporaries().for_each(|scalar| is_narrow[scalar] = instruction.is_minimum_precision);
        let read = code.arguments_of(id).iter().map(|it| it.lanes.iter().copied().filter_map(Source::scalar).collect());
        for operand in read.chain([instruction.temporaries().collect::<SmallVec<[ScalarId; WIDTH]>>()]) {
            operand.iter().for_each(|&scalar| companions[scalar].extend_from_slice(&operand));
        }
        // What is read as bits needs all 32, and a variable may be in the very lane of what is copied to it.
        let is_narrow_choice = instruction.operation.opcode == Opcode::MovIf && instruction.is_minimum_precision;
        for (index, argument) in code.arguments_of(id).iter().enumerate() {
            if !instruction.reads_floats(index) && !is_narrow_choice {
                kept_wide.extend(argument.lanes.iter().copied().filter_map(Source::scalar));
            }
        }
    }
    kept_wide.into_iter().for_each(|scalar| is_narrow[scalar] = false);
    let mut wide: Vec<ScalarId> = is_narrow.ids().filter(|&scalar| !is_narrow[scalar]).collect();
    while let Some(scalar) = wide.pop() {
        wide.extend(companions[scalar].iter().filter(|&&other| std::mem::take(&mut is_narrow[other])));
    }
    is_narrow
}
