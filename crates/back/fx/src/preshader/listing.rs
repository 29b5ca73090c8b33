//! The text form of a preshader.

use std::fmt::{self, Display, Formatter};

use hlslc_bytecode::Lane;

use super::{Dialect, Instruction, LANES, Operand, Preshader, Table};

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = match self.table {
            Table::Literal => "l",
            Table::Input => "c",
            Table::Output => "out",
            Table::BoolOutput => "b",
            Table::IntOutput => "i",
            Table::Temporary => "r",
        };
        write!(f, "{name}{}", self.offset / LANES)?;
        self.index.iter().try_for_each(|&(table, offset)| write!(f, "[{}]", Self::new(table, offset)))?;
        write!(f, ".{}", Lane::new(self.offset as usize).letter())
    }
}

/// The number after an opcode counts the lanes from each operand's first.
impl Display for Preshader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for input in &self.inputs.constants {
            writeln!(f, "// c{} is {}", input.register, input.name)?;
        }
        let literal = |&bits: &u64| match self.dialect {
            Dialect::Floats => f64::from_bits(bits).to_string(),
            Dialect::Typed => format!("{bits:#x}"),
        };
        for (number, register) in self.literals.chunks(LANES as usize).enumerate() {
            writeln!(f, "// l{number} is {}", register.iter().map(literal).collect::<Vec<_>>().join(", "))?;
        }
        for Instruction { opcode, lanes, sources, destination, .. } in &self.instructions {
            write!(f, "{}{lanes} {destination}", format!("{opcode:?}").to_lowercase())?;
            sources.iter().try_for_each(|source| write!(f, ", {source}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
