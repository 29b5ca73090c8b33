//! Translates straight-line IR to a preshader, one scalar at a time. It keeps to the opcodes that every runtime has.

use hlslc_base::id::IdVec;
use hlslc_ir::{Function, Op, Type, Value};

use super::{Dialect, Instruction, LANES, Opcode, Operand, Preshader, Table};

/// In both dialects.
#[rustfmt::skip]
const FLOAT_OPCODES: &[(Op, Opcode)] = &[
    (Op::FNeg, Opcode::Neg), (Op::FAdd, Opcode::Add), (Op::FMul, Opcode::Mul), (Op::Rcp, Opcode::Rcp),
    (Op::FMin, Opcode::Min), (Op::FMax, Opcode::Max), (Op::Rsq, Opcode::Rsq), (Op::Exp2, Opcode::Exp),
    (Op::Log2, Opcode::Log), (Op::Sin, Opcode::Sin), (Op::Cos, Opcode::Cos), (Op::Frac, Opcode::Frc),
];
/// Where integers and bools are floats.
#[rustfmt::skip]
const NUMBER_OPCODES: &[(Op, Opcode)] = &[
    (Op::INeg, Opcode::Neg), (Op::IAdd, Opcode::Add), (Op::IMul, Opcode::Mul), (Op::IMin, Opcode::Min),
    (Op::UMin, Opcode::Min), (Op::IMax, Opcode::Max), (Op::UMax, Opcode::Max), (Op::FLt, Opcode::Lt),
    (Op::ILt, Opcode::Lt), (Op::ULt, Opcode::Lt), (Op::SetLess, Opcode::Lt), (Op::FGe, Opcode::Ge),
    (Op::IGe, Opcode::Ge), (Op::UGe, Opcode::Ge), (Op::SetAtLeast, Opcode::Ge), (Op::SelectBySign, Opcode::Cmp),
];
/// Where they are bits.
#[rustfmt::skip]
const BIT_OPCODES: &[(Op, Opcode)] = &[
    (Op::Not, Opcode::Not), (Op::INeg, Opcode::INeg), (Op::And, Opcode::And), (Op::Or, Opcode::Or),
    (Op::Xor, Opcode::Xor), (Op::IAdd, Opcode::IAdd), (Op::IMul, Opcode::IMul), (Op::Shl, Opcode::IShl),
    (Op::UShr, Opcode::UShr), (Op::IShr, Opcode::IShr), (Op::UDiv, Opcode::UDiv), (Op::UMin, Opcode::UMin),
    (Op::UMax, Opcode::UMax), (Op::IMin, Opcode::IMin), (Op::IMax, Opcode::IMax), (Op::FToU, Opcode::FToU),
    (Op::IToF, Opcode::IToF), (Op::UToF, Opcode::UToF), (Op::IEq, Opcode::IEq), (Op::INe, Opcode::INe),
    (Op::ULt, Opcode::ULt), (Op::UGe, Opcode::UGe), (Op::ILt, Opcode::ILt), (Op::IGe, Opcode::IGe),
    (Op::Select, Opcode::Movc),
];

fn opcode_in(table: &[(Op, Opcode)], op: Op) -> Option<Opcode> {
    table.iter().find(|&&(own, _)| own == op).map(|&(_, opcode)| opcode)
}

/// An instruction that a preshader cannot compute.
#[derive(Clone, Copy, Debug)]
pub struct Unsupported(pub Value);

pub struct Generator<'a> {
    function: &'a Function,
    operands: IdVec<Value, Option<Operand>>,
    pub preshader: Preshader,
}

impl<'a> Generator<'a> {
    pub fn new(function: &'a Function, dialect: Dialect) -> Self {
        let preshader = Preshader { dialect, ..Preshader::default() };
        Self { function, operands: IdVec::filled(function.size(), None), preshader }
    }

    /// Literals come in whole registers.
    pub fn finish(mut self) -> Preshader {
        write_results_directly(&mut self.preshader.instructions);
        self.preshader.literals.resize(self.preshader.literals.len().next_multiple_of(LANES as usize), 0);
        self.preshader
    }

    fn literal(&mut self, bits: u64) -> Operand {
        let literals = &mut self.preshader.literals;
        let at = literals.iter().position(|&known| known == bits).unwrap_or_else(|| {
            literals.push(bits);
            literals.len() - 1
        });
        Operand::new(Table::Literal, at as u32)
    }

    fn float(&mut self, number: f32) -> Operand {
        self.literal(if self.preshader.dialect == Dialect::Floats {
            f64::from(number).to_bits()
        } else {
            number.to_bits().into()
        })
    }

    /// The operand of a constant, or of a value that has been [defined](Self::define).
    pub fn operand(&mut self, value: Value) -> Result<Operand, Unsupported> {
        match self.function.constant(value) {
            Some(bits) => Ok(self.constant(self.function[value].ty, bits)),
            None => self.operands[value].ok_or(Unsupported(value)),
        }
    }

    /// 1 or 0, for an integer that is a mask.
    pub fn lowest_bit(&mut self, mask: Value) -> Result<Operand, Unsupported> {
        let (dialect, source) = (self.preshader.dialect, self.operand(mask)?);
        Ok(match (dialect, self.function.matches(mask, Op::Bitcast)) {
            (Dialect::Floats, Some([truth])) => self.operand(truth)?,
            (Dialect::Floats, None) => self.absolute(source),
            (Dialect::Typed, _) => {
                let one = self.literal(1);
                self.emit(Opcode::And, &[source, one])
            }
        })
    }

    fn constant(&mut self, ty: Type, bits: u32) -> Operand {
        match (self.preshader.dialect, ty) {
            (Dialect::Typed, _) => self.literal(bits.into()),
            (_, Type::Float) => self.float(f32::from_bits(bits)),
            (_, Type::Bool) => self.float((bits != 0).into()),
            _ => self.float(bits as i32 as f32),
        }
    }

    pub fn write(&mut self, opcode: Opcode, sources: &[Operand], destination: Operand) {
        let instruction =
            Instruction { opcode, lanes: 1, spreads_first: false, sources: sources.to_vec(), destination };
        self.preshader.instructions.push(instruction);
    }

    pub fn emit(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        let result = Operand::new(Table::Temporary, self.preshader.instructions.len() as u32);
        self.write(opcode, sources, result);
        result
    }

    /// Defines a `Uniform` as the input at `offset`, moved on by its row.
    pub fn define_input(&mut self, uniform: Value, offset: u32) -> Result<(), Unsupported> {
        let (mut input, row) = (Operand::new(Table::Input, offset), self.function.operand(uniform, 1));
        if self.function.constant(row).is_none() {
            let row = self.operand(row)?;
            input.index = Some((row.table, row.offset));
            input = self.emit(Opcode::Mov, &[input]);
        }
        self.operands[uniform] = Some(input);
        Ok(())
    }

    /// Compares the row with each of the table's, as not every runtime can index literals.
    pub fn define_table_load(&mut self, load: Value) -> Result<(), Unsupported> {
        let (instruction, row) = (self.function[load], self.operand(self.function.operand(load, 0))?);
        let array = &self.function.storage.arrays[instruction.array()];
        let column = array
            .table
            .as_deref()
            .unwrap_or_default()
            .iter()
            .skip(instruction.column().into())
            .step_by(array.columns.into());
        let mut chosen = self.float(0.0);
        for (number, &bits) in (0..).zip(column) {
            let (cell, number) = (self.constant(instruction.ty, bits), self.constant(Type::Int, number));
            let (test, choose) = match self.preshader.dialect {
                Dialect::Floats => (self.subtract(row, number), Opcode::Cmp),
                Dialect::Typed => (self.emit(Opcode::IEq, &[row, number]), Opcode::Movc),
            };
            chosen = self.emit(choose, &[test, cell, chosen]);
        }
        self.operands[load] = Some(chosen);
        Ok(())
    }

    /// Computes an arithmetic instruction, whose operands have been defined.
    pub fn define(&mut self, value: Value) -> Result<(), Unsupported> {
        let function = self.function;
        let sources =
            function.operands(value).iter().map(|&operand| self.operand(operand)).collect::<Result<Vec<_>, _>>()?;
        let op = function[value].op;
        let result = match self.preshader.dialect {
            _ if function[value].ty == Type::Double => None,
            _ if op == Op::Undefined => Some(self.float(0.0)),
            Dialect::Floats => self.on_floats(value, &sources),
            Dialect::Typed => self.on_bits(op, &sources),
        };
        self.operands[value] = Some(result.or_else(|| self.common(op, &sources)).ok_or(Unsupported(value))?);
        Ok(())
    }

    fn with(&mut self, opcode: Opcode, source: Operand, number: f32) -> Operand {
        let number = self.float(number);
        self.emit(opcode, &[source, number])
    }

    fn subtract(&mut self, a: Operand, b: Operand) -> Operand {
        let negated = self.emit(Opcode::Neg, &[b]);
        self.emit(Opcode::Add, &[a, negated])
    }

    fn floor(&mut self, x: Operand) -> Operand {
        let fraction = self.emit(Opcode::Frc, &[x]);
        self.subtract(x, fraction)
    }

    fn ceil(&mut self, x: Operand) -> Operand {
        let negated = self.emit(Opcode::Neg, &[x]);
        let fraction = self.emit(Opcode::Frc, &[negated]);
        self.emit(Opcode::Add, &[x, fraction])
    }

    /// One of the two roundings is 0.
    fn truncate(&mut self, x: Operand) -> Operand {
        let (positive, negative) = (self.with(Opcode::Max, x, 0.0), self.with(Opcode::Min, x, 0.0));
        let parts = [self.floor(positive), self.ceil(negative)];
        self.emit(Opcode::Add, &parts)
    }

    /// 1 if the floats differ, and else 0.
    fn differ(&mut self, a: Operand, b: Operand) -> Operand {
        let either = [self.emit(Opcode::Lt, &[a, b]), self.emit(Opcode::Lt, &[b, a])];
        self.emit(Opcode::Add, &either)
    }

    fn absolute(&mut self, x: Operand) -> Operand {
        let negated = self.emit(Opcode::Neg, &[x]);
        self.emit(Opcode::Max, &[x, negated])
    }

    /// What is the same in both dialects.
    fn common(&mut self, op: Op, sources: &[Operand]) -> Option<Operand> {
        Some(match (op, sources) {
            (Op::Precise | Op::NonUniform, &[x]) => x,
            (Op::Floor, &[x]) => self.floor(x),
            (Op::Ceil, &[x]) => self.ceil(x),
            (Op::Trunc, &[x]) => self.truncate(x),
            (Op::FAbs, &[x]) => self.absolute(x),
            (Op::Round, &[x]) => {
                let raised = self.with(Opcode::Add, x, 0.5);
                self.floor(raised)
            }
            (Op::Saturate, &[x]) => {
                let raised = self.with(Opcode::Max, x, 0.0);
                self.with(Opcode::Min, raised, 1.0)
            }
            (Op::Sqrt, _) => {
                let inverse = self.emit(Opcode::Rsq, sources);
                self.emit(Opcode::Rcp, &[inverse])
            }
            (Op::FDiv, &[dividend, divisor]) => {
                let inverse = self.emit(Opcode::Rcp, &[divisor]);
                self.emit(Opcode::Mul, &[dividend, inverse])
            }
            (Op::Fma, &[a, b, sum]) => {
                let product = self.emit(Opcode::Mul, &[a, b]);
                self.emit(Opcode::Add, &[product, sum])
            }
            (Op::Dot, _) => {
                let (left, right) = sources.split_at(sources.len() / 2);
                let products: Vec<_> = left.iter().zip(right).map(|(&a, &b)| self.emit(Opcode::Mul, &[a, b])).collect();
                products.into_iter().reduce(|sum, product| self.emit(Opcode::Add, &[sum, product]))?
            }
            _ => self.emit(opcode_in(FLOAT_OPCODES, op)?, sources),
        })
    }

    fn on_floats(&mut self, value: Value, sources: &[Operand]) -> Option<Operand> {
        let (function, x) = (self.function, *sources.first()?);
        let constant = function.operands(value).get(1).and_then(|&right| function.constant(right));
        Some(match (function[value].op, function[value].ty) {
            (Op::IToF | Op::UToF, _) => x,
            (Op::FToI | Op::FToU, _) => self.truncate(x),
            (Op::Bitcast, _) if function[function.operand(value, 0)].ty == Type::Bool => {
                self.emit(Opcode::Neg, sources)
            }
            (Op::And, Type::Bool) => self.emit(Opcode::Mul, sources),
            (Op::Or, Type::Bool) => self.emit(Opcode::Max, sources),
            (Op::Not, Type::Bool) => self.with(Opcode::Lt, x, 0.5),
            (Op::FNe | Op::INe, _) | (Op::Xor, Type::Bool) => self.differ(x, sources[1]),
            (Op::FEq | Op::IEq, _) => {
                let differ = self.differ(x, sources[1]);
                self.with(Opcode::Lt, differ, 0.5)
            }
            (Op::Select, _) => {
                let negated = self.emit(Opcode::Neg, &[x]);
                self.emit(Opcode::Cmp, &[negated, sources[2], sources[1]])
            }
            (Op::Xor, _) if is_only_a_sign(function, value) => self.emit(Opcode::Mul, sources),
            (Op::UDiv, _) => self.quotient(x, sources[1]),
            (Op::URem, _) => self.remainder(x, sources[1]),
            (Op::UShr, _) => {
                let power = self.float((1_u32 << (constant? % u32::BITS)) as f32);
                self.quotient(x, power)
            }
            (Op::And, _) => {
                let power = self.float(constant.filter(|mask| mask.wrapping_add(1).is_power_of_two())? as f32 + 1.0);
                self.remainder(x, power)
            }
            (op, _) => self.emit(opcode_in(NUMBER_OPCODES, op)?, sources),
        })
    }

    /// The half keeps an exact quotient from being rounded to just below itself.
    fn quotient(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        let factors = [self.with(Opcode::Add, dividend, 0.5), self.emit(Opcode::Rcp, &[divisor])];
        let ratio = self.emit(Opcode::Mul, &factors);
        self.floor(ratio)
    }

    fn remainder(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        let quotient = self.quotient(dividend, divisor);
        let whole = self.emit(Opcode::Mul, &[quotient, divisor]);
        self.subtract(dividend, whole)
    }

    fn on_bits(&mut self, op: Op, sources: &[Operand]) -> Option<Operand> {
        Some(match (op, sources) {
            (Op::Bitcast, &[x]) => x,
            (Op::FLt | Op::FGe, _) => {
                let holds = self.emit(if op == Op::FLt { Opcode::Lt } else { Opcode::Ge }, sources);
                self.emit(Opcode::FToB, &[holds])
            }
            (Op::FNe | Op::FEq, &[a, b]) => {
                let differ = self.differ(a, b);
                let mask = self.emit(Opcode::FToB, &[differ]);
                if op == Op::FEq { self.emit(Opcode::Not, &[mask]) } else { mask }
            }
            (Op::URem, &[dividend, divisor]) => {
                let quotient = self.emit(Opcode::UDiv, sources);
                let whole = self.emit(Opcode::IMul, &[quotient, divisor]);
                let negated = self.emit(Opcode::INeg, &[whole]);
                self.emit(Opcode::IAdd, &[dividend, negated])
            }
            (Op::FToI, &[x]) => {
                let (size, zero) = (self.absolute(x), self.float(0.0));
                let size = self.emit(Opcode::FToU, &[size]);
                let choice = [self.on_bits(Op::FLt, &[x, zero])?, self.emit(Opcode::INeg, &[size]), size];
                self.emit(Opcode::Movc, &choice)
            }
            _ => self.emit(opcode_in(BIT_OPCODES, op)?, sources),
        })
    }
}

/// Whether an integer is only compared with 0, as the `xor` that settles the sign of a quotient is.
fn is_only_a_sign(function: &Function, value: Value) -> bool {
    let mut users = function.values().filter(|&user| function.operands(user).contains(&value));
    users.all(|user| {
        matches!(function[user].op, Op::ILt | Op::IGe) && function.constant(function.operand(user, 1)) == Some(0)
    })
}

/// Lets an instruction write an output itself, where a `mov` to it is all that reads the result. Not every runtime has
/// `mov`. A temporary has the number of the instruction that writes it.
fn write_results_directly(instructions: &mut Vec<Instruction>) {
    let mut reads = vec![0; instructions.len()];
    for source in instructions.iter().flat_map(|instruction| &instruction.sources) {
        let places = source.index.into_iter().chain([(source.table, source.offset)]);
        places.filter(|&(table, _)| table == Table::Temporary).for_each(|(_, offset)| reads[offset as usize] += 1);
    }
    for at in 0..instructions.len() {
        if let Instruction { opcode: Opcode::Mov, destination, ref sources, .. } = instructions[at]
            && let [Operand { table: Table::Temporary, offset, .. }] = sources[..]
            && destination.table != Table::Temporary
            && reads[offset as usize] == 1
        {
            instructions[offset as usize].destination = destination;
            instructions[at].lanes = 0;
        }
    }
    instructions.retain(|instruction| instruction.lanes > 0);
}
