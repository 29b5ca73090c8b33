//! Reorders straight code to save registers.

use hlslc_base::id::IdVec;
use smallvec::SmallVec;

use crate::machine::{Code, InstructionId, Kind, Scalar};

/// Moves each copy to an output up to the last of its values, within the final block.
pub(super) fn hoist_outputs(code: &mut Code) {
    let is_flow = |id: &InstructionId| code.instructions[*id].kind == Kind::Flow;
    let end = code.order.len() - usize::from(code.order.last().is_some_and(is_flow));
    let start = code.order[..end].iter().rposition(is_flow).map_or(0, |flow| flow + 1);
    for at in start..end {
        let (copy, mut read) = (code.order[at], SmallVec::<[Scalar; 4]>::new());
        if code.instructions[copy].kind != Kind::Copy || code.instructions[copy].target.is_none() {
            continue;
        }
        code.for_each_read(copy, |scalar| read.push(scalar));
        let defines = |&id: &InstructionId| code.instructions[id].temporaries().any(|it| read.contains(&it));
        let last = code.order[start..at].iter().rposition(defines).map(|last| start + last);
        if let Some(last) = last.filter(|&last| !code.instructions[code.order[last]].declares_variables()) {
            code.order[last + 1..=at].rotate_right(1);
        }
    }
}

/// Computes each value just before it is first needed.
pub(super) fn sink(code: &mut Code) {
    if code.order.iter().filter(|&&id| code.instructions[id].kind == Kind::Flow).count() > 1 {
        return;
    }
    let mut definers: IdVec<Scalar, Option<InstructionId>> = IdVec::filled(code.scalar_count, None);
    // The longest chain that ends in each instruction.
    let mut depths = IdVec::filled(code.instructions.len(), 0_u32);
    for &id in &code.order {
        code.for_each_read(id, |scalar| depths[id] = definers[scalar].map_or(0, |it| depths[it] + 1).max(depths[id]));
        code.instructions[id].temporaries().for_each(|scalar| definers[scalar] = Some(id));
    }
    let roots = code.order.iter().rev().filter(|&&id| code.instructions[id].temporaries().next().is_none());
    let mut pending: Vec<(InstructionId, bool)> = roots.map(|&id| (id, false)).collect();
    let (mut is_placed, mut order) =
        (IdVec::filled(code.instructions.len(), false), Vec::with_capacity(code.order.len()));
    while let Some((id, is_ready)) = pending.pop() {
        if is_placed[id] {
            continue;
        }
        if is_ready {
            is_placed[id] = true;
            order.push(id);
            continue;
        }
        let mut operands = SmallVec::<[InstructionId; 12]>::new();
        code.for_each_read(id, |scalar| operands.extend(definers[scalar]));
        operands.sort_by_key(|&operand| depths[operand]);
        pending.push((id, true));
        pending.extend(operands.into_iter().map(|operand| (operand, false)));
    }
    code.order = order;
}
