//! The instructions of the functions. It knows what defines each id, and at the end drops what nothing reads.

use spirv::Op;

pub type Id = u32;

/// The set of extended instructions that is GLSL's.
pub const GLSL: Id = 1;
/// An instruction's first word has its opcode below this bit, and its length from here on.
pub const LENGTH_SHIFT: u32 = 16;

pub fn put(section: &mut Vec<u32>, op: Op, head: &[u32], tail: &[u32]) {
    section.push(((1 + head.len() + tail.len()) as u32) << LENGTH_SHIFT | op as u32);
    section.extend_from_slice(head);
    section.extend_from_slice(tail);
}

/// An instruction that has a result.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub op: Op,
    pub ty: Id,
    pub operands: &'a [u32],
}

#[derive(Default)]
pub struct Code {
    words: Vec<u32>,
    /// The opcode and the first word of each instruction.
    instructions: Vec<(Op, u32)>,
    /// By id: the number of its instruction.
    definers: Vec<Option<u32>>,
}

impl Code {
    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        self.instructions.push((op, self.words.len() as u32));
        put(&mut self.words, op, operands, &[]);
    }

    pub fn define(&mut self, id: Id, op: Op, ty: Id, operands: &[u32]) {
        self.definers.resize(self.definers.len().max(id as usize + 1), None);
        self.definers[id as usize] = Some(self.instructions.len() as u32);
        self.instructions.push((op, self.words.len() as u32));
        put(&mut self.words, op, &[ty, id], operands);
    }

    pub fn definition(&self, id: Id) -> Option<Definition<'_>> {
        let (op, start) = self.instructions[(*self.definers.get(id as usize)?)? as usize];
        let [_, ty, _, operands @ ..] = self.instruction(start) else { unreachable!("it has a type and a result") };
        Some(Definition { op, ty: *ty, operands })
    }

    /// The operands of the instruction that defines `id`, if that is an `op` with so many.
    pub fn matches<const N: usize>(&self, id: Id, op: Op) -> Option<[u32; N]> {
        self.definition(id).filter(|it| it.op == op)?.operands.try_into().ok()
    }

    fn instruction(&self, start: u32) -> &[u32] {
        let rest = &self.words[start as usize..];
        &rest[..(rest[0] >> LENGTH_SHIFT) as usize]
    }

    /// The words of an instruction that may be ids which it reads. A literal among them can only keep dead code.
    fn reads(&self, op: Op, start: u32) -> &[u32] {
        match (op, self.instruction(start)) {
            (Op::ExtInst, [_, _, _, _, _, operands @ ..]) => operands,
            (_, [_, _, _, operands @ ..]) if may_die(op) => operands,
            (_, words) => &words[1..],
        }
    }

    /// Adds the live instructions to `module`. `decorated` are ids that must stay.
    pub fn finish(&self, bound: Id, decorated: impl Iterator<Item = Id>, module: &mut Vec<u32>) {
        let mut is_read = vec![false; bound as usize];
        let mark = |is_read: &mut [bool], id: Id| is_read.get_mut(id as usize).into_iter().for_each(|it| *it = true);
        // Only a phi reads what comes after it.
        let phis = self.instructions.iter().filter(|it| it.0 == Op::Phi);
        let carried = phis.flat_map(|&(op, start)| self.reads(op, start)).copied();
        decorated.chain(carried).for_each(|id| mark(&mut is_read, id));
        let mut live = Vec::with_capacity(self.instructions.len());
        for &(op, start) in self.instructions.iter().rev() {
            let words = self.instruction(start);
            let is_pure = may_die(op) || op == Op::ExtInst && words[3] == GLSL;
            if !is_pure || is_read[words[2] as usize] {
                self.reads(op, start).iter().for_each(|&id| mark(&mut is_read, id));
                live.push(words);
            }
        }
        live.iter().rev().for_each(|words| module.extend_from_slice(words));
    }
}

/// The instructions that a peephole may leave without a reader. The IR has no other dead code to write.
fn may_die(op: Op) -> bool {
    use Op::*;
    matches!(op, Load | AccessChain | Bitcast | CompositeConstruct | CompositeExtract | VectorShuffle | Transpose)
        || matches!(op, FNegate | FAdd | FSub | FMul | Dot | VectorTimesScalar)
        || gives_either_sign(op)
}

/// Whether the integers that it reads and gives may each have a sign or none.
pub fn gives_either_sign(op: Op) -> bool {
    use Op::*;
    matches!(op, SNegate | IAdd | ISub | IMul | SDiv | SRem | SConvert | ConvertFToS | Not)
        || matches!(
            op,
            BitwiseAnd | BitwiseOr | BitwiseXor | ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic
        )
}
