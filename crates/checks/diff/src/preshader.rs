//! Runs preshaders, which compute states and a shader's constant registers from an effect's parameters.
//!
//! The inputs and outputs of one inside a shader join the shader's constant table, so that each is a buffer after
//! lifting. The world then answers a read of an output by running the preshader on the buffers of the inputs.

use std::cell::Cell;

use hlslc_bytecode::ReadError;
use hlslc_bytecode::d3d9::{Constant, ConstantClass, ConstantKind, ConstantType, RegisterSet, Shader};
use hlslc_fx::preshader::{Dialect, Opcode, Preshader, Table};
use rustc_hash::FxHashMap;

use crate::series;
use crate::trial::{Rounding, Trial};

const REGISTERS: u16 = 256;

/// No parameter can have these names.
const OUTPUTS: [(&str, Table, RegisterSet, ConstantKind); 3] = [
    ("$c", Table::Output, RegisterSet::Float, ConstantKind::Float),
    ("$i", Table::IntOutput, RegisterSet::Int, ConstantKind::Int),
    ("$b", Table::BoolOutput, RegisterSet::Bool, ConstantKind::Bool),
];

/// Reads a shader's preshader, if it has one, and adds to its constant table.
pub fn attach(shader: &mut Shader) -> Result<Option<Preshader>, ReadError> {
    let Some(preshader) = Preshader::of_shader(shader)? else { return Ok(None) };
    let constants = &mut shader.constants.as_mut().ok_or(ReadError::Missing("constant table"))?.constants;
    constants.extend(preshader.inputs.constants.iter().map(|input| Constant { count: 0, ..input.clone() }));
    // Earlier constants come first, so these get the registers that are left.
    constants.extend(OUTPUTS.map(|(name, _, set, kind)| {
        let (class, members) = (ConstantClass::Vector, Vec::new());
        let ty = ConstantType { class, kind, rows: 1, columns: 4, elements: REGISTERS, members };
        Constant { name: name.into(), set, register: 0, count: REGISTERS.into(), is_placed: false, ty, default: None }
    }));
    Ok(Some(spread(preshader)))
}

/// Moves the inputs far apart, so that an index past the end of one reads no other.
pub fn spread(preshader: Preshader) -> Preshader {
    const GAP: u32 = 1 << 16;
    const MOST_INPUTS: u32 = 1 << 13;
    let (mut spread, moved) = (preshader.clone(), |register: u32| register % MOST_INPUTS * GAP);
    let relocate = |table: Table, offset: &mut u32| {
        if table == Table::Input
            && let Some((constant, within)) = input(&preshader, *offset)
        {
            *offset = 4 * moved(constant.register) + within;
        }
    };
    for operand in spread.instructions.iter_mut().flat_map(|it| &mut it.sources) {
        relocate(operand.table, &mut operand.offset);
        operand.index.iter_mut().for_each(|(table, offset)| relocate(*table, offset));
    }
    spread.inputs.constants.iter_mut().for_each(|it| it.register = moved(it.register));
    spread
}

/// The outputs that a buffer stands for.
pub fn table(buffer: &str) -> Option<Table> {
    OUTPUTS.iter().find(|it| it.0 == buffer).map(|it| it.1)
}

/// The parameter at an offset of the inputs, and the offset in it.
fn input(preshader: &Preshader, offset: u32) -> Option<(&Constant, u32)> {
    let holds = |it: &&Constant| (it.register..it.register + it.count).contains(&(offset / 4));
    preshader.inputs.constants.iter().find(holds).map(|it| (it, offset - 4 * it.register))
}

/// In `fx_2_0` every input is a float.
pub fn as_float(kind: ConstantKind, bits: u32) -> u32 {
    match kind {
        ConstantKind::Bool => f32::from(bits != 0).to_bits(),
        ConstantKind::Int => (bits as i32 as f32).to_bits(),
        _ => bits,
    }
}

/// What a preshader has written.
#[derive(Default)]
pub struct Computed {
    pub cells: FxHashMap<(Table, u32), u32>,
    /// An index has left its array, or a function its domain.
    pub is_undefined: bool,
}

/// `word` gives the bits at an offset in a parameter. The inputs are [`spread`].
pub fn run(
    preshader: &Preshader,
    trial: &Trial<'_>,
    rounding: Rounding,
    word: impl Fn(&Constant, u32) -> Option<u32>,
) -> Computed {
    let is_undefined = Cell::new(false);
    let read = |offset: u32| {
        let bits = input(preshader, offset).and_then(|(constant, offset)| word(constant, offset));
        is_undefined.set(is_undefined.get() || bits.is_none());
        bits.unwrap_or(0)
    };
    let cells = preshader.run_with(read, |opcode, [x, y], exact| {
        // These two drop the sign, which only Direct3D 9 promises.
        let has_bad_sign =
            matches!(opcode, Opcode::Log | Opcode::Rsq) && x < 0.0 && preshader.dialect == Dialect::Typed;
        is_undefined.set(is_undefined.get() || has_bad_sign || exact.is_nan());
        let (result, scale) = match opcode {
            Opcode::Sin if trial.uses_series => (series::sin(x), 1.0),
            Opcode::Cos if trial.uses_series => (series::cos(x), 1.0),
            Opcode::Asin if trial.uses_series => (series::asin(x), 1.0),
            Opcode::Acos if trial.uses_series => (series::acos(x), 1.0),
            Opcode::Atan if trial.uses_series => (series::atan2(x, 1.0), 1.0),
            Opcode::Atan2 if trial.uses_series => (series::atan2(x, y), 1.0),
            Opcode::Add => (exact, x.abs().max(y.abs())),
            Opcode::Mul | Opcode::Div | Opcode::Rcp | Opcode::Sqrt | Opcode::Rsq | Opcode::Exp | Opcode::Log => {
                (exact, exact.abs())
            }
            _ => return exact,
        };
        // Whole numbers stand for integers and bools.
        if result.fract() == 0.0 { result } else { rounding.apply(trial, opcode as u32, result, scale) }
    });
    Computed { cells, is_undefined: is_undefined.get() }
}
