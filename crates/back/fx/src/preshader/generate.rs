//! Translates straight-line IR to a preshader, one scalar at a time. It keeps to the opcodes that every runtime has.

use hlslc_base::id::IdVec;
use hlslc_bytecode::d3d9::{Constant, ConstantType, RegisterSet};
use hlslc_interface::Interface;
use hlslc_ir::{ConvertOp as C, Family, FloatOp as F, Function, IntegerOp as I, MoveOp as M, NameOp, Op, Type, Value};

use super::{Dialect, Instruction, LANES, Opcode, Operand, Preshader, Table, WORD_BYTES};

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
        self.literal(if self.is_typed() { number.to_bits().into() } else { f64::from(number).to_bits() })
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
            (Dialect::Floats, None) => self.on_floats(F::FAbs, &[source]),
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

    /// Defines a `Uniform` as an input. The variable that it reads gets its registers, if it has none yet.
    pub fn define_uniform(&mut self, interface: &Interface, uniform: Value) -> Result<(), Unsupported> {
        let (function, constants) = (self.function, &mut self.preshader.inputs.constants);
        let [buffer, row] = [0, 1].map(|at| function.operand(uniform, at));
        let byte = function[uniform].offset();
        let variable = interface.variable_at(function[buffer].resource(), byte).ok_or(Unsupported(uniform))?;
        let known = constants.iter().find(|constant| constant.name == variable.name).map(|constant| constant.register);
        let register = known.unwrap_or_else(|| constants.last().map_or(0, |last| last.register + last.count));
        if known.is_none() {
            let (name, ty) = (variable.name.clone(), ConstantType::of(interface, variable.ty));
            let (set, count) = (RegisterSet::Float, variable.size.div_ceil(LANES * WORD_BYTES));
            constants.push(Constant { name, set, register, count, is_placed: false, ty, default: None });
        }
        let mut input = Operand::new(Table::Input, register * LANES + (byte - variable.offset) / WORD_BYTES);
        if function.constant(row).is_none() {
            input.index = self.operand(row).map(|row| Some((row.table, row.offset)))?;
            input = self.emit(Opcode::Mov, &[input]);
        }
        self.operands[uniform] = Some(input);
        Ok(())
    }

    /// Compares the row with each of the table's, as not every runtime can index literals.
    pub fn define_table_load(&mut self, load: Value) -> Result<(), Unsupported> {
        let (instruction, row) = (self.function[load], self.operand(self.function.operand(load, 0))?);
        let array = &self.function.storage.arrays[instruction.array()];
        let cells = array.table.as_deref().unwrap_or_default();
        let column = cells.iter().skip(instruction.column().into()).step_by(array.columns.into());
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
        let result = match function[value].op.family() {
            _ if function[value].ty == Type::Double => None,
            Family::Move(op) => self.moved(op, value, &sources),
            Family::Convert(op) => self.converted(op, sources[0]),
            Family::Float(op) => Some(self.on_floats(op, &sources)),
            Family::Integer(op) if self.is_typed() => self.on_bits(op, &sources),
            Family::Integer(op) => self.on_whole_floats(op, value, &sources),
            Family::Name(NameOp::Undefined) => Some(self.float(0.0)),
            Family::Name(_) | Family::Device(_) | Family::Load(_) | Family::Fetch(_) => None,
            Family::Query(_)
            | Family::Write(_)
            | Family::Wave(_)
            | Family::Link(_)
            | Family::Mesh(_)
            | Family::Search(_)
            | Family::Control(_) => None,
        };
        self.operands[value] = Some(result.ok_or(Unsupported(value))?);
        Ok(())
    }

    fn moved(&mut self, op: M, value: Value, sources: &[Operand]) -> Option<Operand> {
        let first = self.function[self.function.operand(value, 0)];
        Some(match op {
            M::Precise | M::NonUniform => sources[0],
            M::Bitcast if self.is_typed() => sources[0],
            M::Bitcast if first.ty == Type::Bool => self.emit(Opcode::Neg, sources),
            M::Select if self.is_typed() => self.emit(Opcode::Movc, sources),
            M::Select => {
                let negated = self.emit(Opcode::Neg, &sources[..1]);
                self.emit(Opcode::Cmp, &[negated, sources[2], sources[1]])
            }
            M::Bitcast | M::Join | M::LowWord | M::HighWord => return None,
        })
    }

    fn converted(&mut self, op: C, x: Operand) -> Option<Operand> {
        Some(match op {
            C::IToF | C::UToF if !self.is_typed() => x,
            C::FToI | C::FToU if !self.is_typed() => self.on_floats(F::Trunc, &[x]),
            C::IToF => self.emit(Opcode::IToF, &[x]),
            C::UToF => self.emit(Opcode::UToF, &[x]),
            C::FToU => self.emit(Opcode::FToU, &[x]),
            C::FToI => {
                let (size, zero) = (self.on_floats(F::FAbs, &[x]), self.float(0.0));
                let size = self.emit(Opcode::FToU, &[size]);
                let choice = [self.on_floats(F::FLt, &[x, zero]), self.emit(Opcode::INeg, &[size]), size];
                self.emit(Opcode::Movc, &choice)
            }
            C::FConvert | C::UConvert | C::IConvert | C::F32ToF16 | C::F16ToF32 => return None,
        })
    }

    /// Gives each operation as its last instruction, with those before it among the sources.
    fn on_floats(&mut self, op: F, sources: &[Operand]) -> Operand {
        let (x, y) = (sources[0], sources[sources.len().min(2) - 1]);
        let (opcode, sources): (_, &[Operand]) = match op {
            F::FNeg => (Opcode::Neg, sources),
            F::FAdd => (Opcode::Add, sources),
            F::FMul => (Opcode::Mul, sources),
            F::Rcp => (Opcode::Rcp, sources),
            F::FMin => (Opcode::Min, sources),
            F::FMax => (Opcode::Max, sources),
            F::Rsq => (Opcode::Rsq, sources),
            F::Exp2 => (Opcode::Exp, sources),
            F::Log2 => (Opcode::Log, sources),
            F::Sin => (Opcode::Sin, sources),
            F::Cos => (Opcode::Cos, sources),
            F::Frac => (Opcode::Frc, sources),
            F::SelectBySign => (Opcode::Cmp, sources),
            F::FAbs => (Opcode::Max, &[x, self.emit(Opcode::Neg, sources)]),
            F::Saturate => (Opcode::Min, &[self.with(Opcode::Max, x, 0.0), self.float(1.0)]),
            F::Sqrt => (Opcode::Rcp, &[self.emit(Opcode::Rsq, sources)]),
            F::FDiv => (Opcode::Mul, &[x, self.emit(Opcode::Rcp, &[y])]),
            F::Fma => (Opcode::Add, &[self.emit(Opcode::Mul, &[x, y]), sources[2]]),
            F::Floor => return self.floor(x),
            F::Ceil => (Opcode::Add, &[x, self.chain(&[Opcode::Neg, Opcode::Frc], x)]),
            F::Round => {
                let raised = self.with(Opcode::Add, x, 0.5);
                return self.floor(raised);
            }
            // One of the two roundings is 0.
            F::Trunc => {
                let (positive, negative) = (self.with(Opcode::Max, x, 0.0), self.with(Opcode::Min, x, 0.0));
                (Opcode::Add, &[self.floor(positive), self.on_floats(F::Ceil, &[negative])])
            }
            F::Dot => {
                let (left, right) = sources.split_at(sources.len() / 2);
                let products: Vec<_> = left.iter().zip(right).map(|(&a, &b)| self.emit(Opcode::Mul, &[a, b])).collect();
                return products[1..].iter().fold(products[0], |sum, &product| self.emit(Opcode::Add, &[sum, product]));
            }
            F::FLt if self.is_typed() => (Opcode::FToB, &[self.emit(Opcode::Lt, sources)]),
            F::FGe if self.is_typed() => (Opcode::FToB, &[self.emit(Opcode::Ge, sources)]),
            F::FNe if self.is_typed() => (Opcode::FToB, &[self.differ(x, y)]),
            F::FEq if self.is_typed() => (Opcode::Not, &[self.on_floats(F::FNe, sources)]),
            F::FLt | F::SetLess => (Opcode::Lt, sources),
            F::FGe | F::SetAtLeast => (Opcode::Ge, sources),
            F::FRem | F::Tan | F::Asin | F::Acos | F::Atan | F::Atan2 | F::Sinh | F::Cosh | F::Tanh => {
                unreachable!("the elaborator writes {op:?} out")
            }
            F::FNe => return self.differ(x, y),
            F::FEq => (Opcode::Lt, &[self.differ(x, y), self.float(0.5)]),
        };
        self.emit(opcode, sources)
    }

    fn on_whole_floats(&mut self, op: I, value: Value, sources: &[Operand]) -> Option<Operand> {
        let (function, x, is_bool) = (self.function, sources[0], self.function[value].ty == Type::Bool);
        let constant = function.operands(value).get(1).and_then(|&right| function.constant(right));
        let on_floats = match op {
            I::INeg => F::FNeg,
            I::IAdd => F::FAdd,
            I::IMul => F::FMul,
            I::IMin | I::UMin => F::FMin,
            I::IMax | I::UMax => F::FMax,
            I::ILt | I::ULt => F::FLt,
            I::IGe | I::UGe => F::FGe,
            I::IEq => F::FEq,
            I::INe => F::FNe,
            I::And if is_bool => F::FMul,
            I::Or if is_bool => F::FMax,
            I::Xor if is_bool => F::FNe,
            I::Xor if is_only_a_sign(function, value) => F::FMul,
            I::Not if is_bool => return Some(self.with(Opcode::Lt, x, 0.5)),
            I::UDiv => return Some(self.quotient(x, sources[1])),
            I::URem => return Some(self.remainder(x, sources[1])),
            I::UShr => {
                let power = self.float((1_u32 << (constant? % u32::BITS)) as f32);
                return Some(self.quotient(x, power));
            }
            I::And => {
                let power = self.float(constant.filter(|mask| mask.wrapping_add(1).is_power_of_two())? as f32 + 1.0);
                return Some(self.remainder(x, power));
            }
            I::Not | I::Or | I::Xor | I::Shl | I::IShr | I::UMulHigh | I::IMulHigh | I::Msad => return None,
            I::CountBits | I::ReverseBits | I::ULeadingBit | I::ILeadingBit | I::TrailingBit => return None,
            I::UExtractBits | I::IExtractBits | I::InsertBits => return None,
            I::IDiv | I::IRem | I::UDotBytes | I::IDotBytes => return None,
        };
        Some(self.on_floats(on_floats, sources))
    }

    fn on_bits(&mut self, op: I, sources: &[Operand]) -> Option<Operand> {
        let opcode = match op {
            I::Not => Opcode::Not,
            I::INeg => Opcode::INeg,
            I::And => Opcode::And,
            I::Or => Opcode::Or,
            I::Xor => Opcode::Xor,
            I::IAdd => Opcode::IAdd,
            I::IMul => Opcode::IMul,
            I::Shl => Opcode::IShl,
            I::UShr => Opcode::UShr,
            I::IShr => Opcode::IShr,
            I::UDiv => Opcode::UDiv,
            I::UMin => Opcode::UMin,
            I::UMax => Opcode::UMax,
            I::IMin => Opcode::IMin,
            I::IMax => Opcode::IMax,
            I::IEq => Opcode::IEq,
            I::INe => Opcode::INe,
            I::ULt => Opcode::ULt,
            I::UGe => Opcode::UGe,
            I::ILt => Opcode::ILt,
            I::IGe => Opcode::IGe,
            I::URem => {
                let quotient = self.emit(Opcode::UDiv, sources);
                let whole = self.emit(Opcode::IMul, &[quotient, sources[1]]);
                let negated = self.emit(Opcode::INeg, &[whole]);
                return Some(self.emit(Opcode::IAdd, &[sources[0], negated]));
            }
            I::CountBits | I::ReverseBits | I::ULeadingBit | I::ILeadingBit | I::TrailingBit => return None,
            I::UMulHigh | I::IMulHigh | I::Msad | I::UExtractBits | I::IExtractBits | I::InsertBits => return None,
            I::IDiv | I::IRem | I::UDotBytes | I::IDotBytes => return None,
        };
        Some(self.emit(opcode, sources))
    }

    fn is_typed(&self) -> bool {
        self.preshader.dialect == Dialect::Typed
    }

    fn chain(&mut self, opcodes: &[Opcode], x: Operand) -> Operand {
        opcodes.iter().fold(x, |x, &opcode| self.emit(opcode, &[x]))
    }

    /// 1 if the floats differ, and else 0.
    fn differ(&mut self, a: Operand, b: Operand) -> Operand {
        let either = [self.emit(Opcode::Lt, &[a, b]), self.emit(Opcode::Lt, &[b, a])];
        self.emit(Opcode::Add, &either)
    }

    fn remainder(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        let quotient = self.quotient(dividend, divisor);
        let whole = self.emit(Opcode::Mul, &[quotient, divisor]);
        self.subtract(dividend, whole)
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

    /// The half keeps an exact quotient from being rounded to just below itself.
    fn quotient(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        let factors = [self.with(Opcode::Add, dividend, 0.5), self.emit(Opcode::Rcp, &[divisor])];
        let ratio = self.emit(Opcode::Mul, &factors);
        self.floor(ratio)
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
        let cells = source.index.into_iter().chain([(source.table, source.offset)]);
        cells.filter(|&(table, _)| table == Table::Temporary).for_each(|(_, offset)| reads[offset as usize] += 1);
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
