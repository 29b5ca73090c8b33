//! Runs a preshader, as the effect runtimes do. It judges the compiler, so it shares no arithmetic with it.

use rustc_hash::FxHashMap;

use super::{Dialect, LANES, Opcode, Operand, Preshader, Table};

impl Preshader {
    /// `input` gives the 32 bits at an offset of the inputs. Gives the bits that are written to each output.
    pub fn run(&self, input: impl Fn(u32) -> u32) -> FxHashMap<(Table, u32), u32> {
        self.run_with(input, |_, _, result| result)
    }

    /// `rounded` sees each float result with its first two operands, and may give another.
    pub fn run_with(
        &self,
        input: impl Fn(u32) -> u32,
        mut rounded: impl FnMut(Opcode, [f32; 2], f32) -> f32,
    ) -> FxHashMap<(Table, u32), u32> {
        let (dialect, mut written) = (self.dialect, FxHashMap::default());
        for instruction in &self.instructions {
            let cell = |table: Table, offset: u32| match (table, self.literals.get(offset as usize), dialect) {
                (Table::Literal, Some(&bits), Dialect::Floats) => (f64::from_bits(bits) as f32).to_bits(),
                (Table::Literal, Some(&bits), Dialect::Typed) => bits as u32,
                (Table::Input, ..) => input(offset),
                _ => written.get(&(table, offset)).copied().unwrap_or(0),
            };
            let read = |operand: &Operand, lane: u32| {
                let rows = operand.index.map_or(0, |(table, offset)| match dialect {
                    // An index that is far out of range must not wrap back into it.
                    Dialect::Floats => f32::from_bits(cell(table, offset)).round() as i16 as u32,
                    Dialect::Typed => cell(table, offset),
                });
                cell(operand.table, operand.offset.wrapping_add(rows.wrapping_mul(LANES)).wrapping_add(lane))
            };
            let lane = |lane: u32| -> Vec<u32> {
                let sources = instruction.sources.iter().enumerate();
                sources
                    .map(|(at, source)| read(source, if at == 0 && instruction.spreads_first { 0 } else { lane }))
                    .collect()
            };
            let results: Vec<u32> = match instruction.opcode {
                Opcode::Dot => {
                    let products = (0..instruction.lanes).map(|at| dot(&lane(at)));
                    vec![products.fold(0.0, |sum, term| rounded(Opcode::Add, [sum, term], sum + term)).to_bits()]
                }
                opcode => (0..instruction.lanes).map(|at| apply(opcode, &lane(at), &mut rounded)).collect(),
            };
            let Operand { table, offset, .. } = instruction.destination;
            written.extend((0..).zip(results).map(|(lane, bits)| ((table, offset.wrapping_add(lane)), bits)));
        }
        written.retain(|&(table, _), _| table != Table::Temporary);
        written
    }
}

fn dot(words: &[u32]) -> f32 {
    let (left, right) = words.split_at(words.len() / 2);
    left.iter().zip(right).map(|(&a, &b)| f32::from_bits(a) * f32::from_bits(b)).sum()
}

fn apply(opcode: Opcode, words: &[u32], rounded: &mut impl FnMut(Opcode, [f32; 2], f32) -> f32) -> u32 {
    let [a, b, c] = std::array::from_fn(|at| words.get(at).copied().unwrap_or(0));
    let ([x, y], [i, j]) = ([a, b].map(f32::from_bits), [a as i32, b as i32]);
    let mask = |truth: bool| if truth { u32::MAX } else { 0 };
    let float = match opcode {
        Opcode::Neg => -x,
        Opcode::Rcp => 1.0 / x,
        Opcode::Frc => x - x.floor(),
        Opcode::Exp => x.exp2(),
        Opcode::Log => x.abs().log2(),
        Opcode::Rsq => 1.0 / x.abs().sqrt(),
        Opcode::Sqrt => x.sqrt(),
        Opcode::Sin => x.sin(),
        Opcode::Cos => x.cos(),
        Opcode::Asin => x.asin(),
        Opcode::Acos => x.acos(),
        Opcode::Atan => x.atan(),
        Opcode::Atan2 => x.atan2(y),
        Opcode::Min => x.min(y),
        Opcode::Max => x.max(y),
        Opcode::Lt => f32::from(x < y),
        Opcode::Ge => f32::from(x >= y),
        Opcode::Add => x + y,
        Opcode::Mul => x * y,
        Opcode::Div => x / y,
        Opcode::Round => x.round_ties_even(),
        Opcode::Floor => x.floor(),
        Opcode::Ceil => x.ceil(),
        Opcode::IToF => i as f32,
        Opcode::UToF => a as f32,
        Opcode::BToF => f32::from(a != 0),
        Opcode::Dot | Opcode::DotSwizzled => dot(words),
        Opcode::Mov => return a,
        Opcode::INeg => return a.wrapping_neg(),
        Opcode::Not => return !a,
        Opcode::FToI => return x as i32 as u32,
        Opcode::FToU => return x as u32,
        Opcode::BToI => return (a != 0).into(),
        Opcode::IToB => return mask(a != 0),
        Opcode::FToB => return mask(x != 0.0),
        Opcode::BLt => return mask(x < y),
        Opcode::BGe => return mask(x >= y),
        Opcode::BEq => return mask(x == y),
        Opcode::BNe => return mask(x != y),
        Opcode::ILt => return mask(i < j),
        Opcode::IGe => return mask(i >= j),
        Opcode::IEq => return mask(a == b),
        Opcode::INe => return mask(a != b),
        Opcode::UGe => return mask(a >= b),
        Opcode::ULt => return mask(a < b),
        Opcode::IAdd => return a.wrapping_add(b),
        Opcode::IMul => return a.wrapping_mul(b),
        Opcode::UDiv => return a.checked_div(b).unwrap_or(u32::MAX),
        Opcode::IMin => return i.min(j) as u32,
        Opcode::IMax => return i.max(j) as u32,
        Opcode::UMin => return a.min(b),
        Opcode::UMax => return a.max(b),
        Opcode::And => return a & b,
        Opcode::Or => return a | b,
        Opcode::Xor => return a ^ b,
        Opcode::IShl => return a.wrapping_shl(b),
        Opcode::IShr => return i.wrapping_shr(b) as u32,
        Opcode::UShr => return a.wrapping_shr(b),
        Opcode::Cmp => return if x >= 0.0 { b } else { c },
        Opcode::Movc => return if a != 0 { b } else { c },
    };
    rounded(opcode, [x, y], float).to_bits()
}
