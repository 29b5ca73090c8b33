//! Declares what only the code knows of: temporaries, arrays, tables, shared memory and index ranges. The limits on
//! them are checked here.

use hlslc_base::source::Location;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::dxbc::{Declaration, Operand, PhaseUsage, RegisterKind, register_file};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::dxbc as message;
use hlslc_interface::{Interface, Placement, VaryingRegister, WORD_BYTES};
use hlslc_ir::{Body, Function, Liveness, Op, Value, touched_rows};
use hlslc_machine::WIDTH;

use crate::select::{Arrays, input_kind};

/// Temporaries and array rows together.
const MOST_TEMPORARIES: u64 = 4096;
const MOST_TABLE_ROWS: usize = 4096;

/// The immediate constant buffer, which all of a shader's tables share.
#[derive(Default)]
pub struct Tables {
    rows: Vec<[u32; WIDTH]>,
    last: Location,
}

impl Tables {
    pub fn declaration(self) -> Result<Option<Declaration>, Diagnostic> {
        if self.rows.len() > MOST_TABLE_ROWS {
            return Err(message::tables_too_large(self.last, self.rows.len(), MOST_TABLE_ROWS));
        }
        Ok(if self.rows.is_empty() { None } else { Some(Declaration::ImmediateConstantBuffer(self.rows)) })
    }
}

pub fn live_values<'a>(function: &'a Function, liveness: &'a Liveness, ops: &'a [Op]) -> impl Iterator<Item = Value> {
    liveness.values().filter(|&value| ops.contains(&function[value].op))
}

pub fn number_arrays(function: &Function, liveness: &Liveness, tables: &mut Tables) -> Arrays {
    let mut numbers = Arrays::filled(function.storage.arrays.len(), None);
    if numbers.is_empty() {
        return numbers;
    }
    let mut count = 0;
    for load in live_values(function, liveness, &[Op::LoadArray, Op::LoadTable]) {
        let array = &function.storage.arrays[function[load].array()];
        numbers[function[load].array()].get_or_insert_with(|| match &array.table {
            Some(table) => {
                let padded = |row: &[u32]| std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0));
                let first = tables.rows.len() as u32;
                tables.rows.extend(table.chunks(array.columns.into()).map(padded));
                tables.last = array.location;
                first
            }
            None => {
                count += 1;
                count - 1
            }
        });
    }
    numbers
}

pub fn storage(
    placement: &Placement<'_>,
    body: &Body,
    liveness: &Liveness,
    arrays: &Arrays,
    temporaries: u32,
) -> Result<Vec<Declaration>, Diagnostic> {
    let function = &body.function;
    let mut declarations = if temporaries > 0 { vec![Declaration::Temps(temporaries)] } else { Vec::new() };
    let (mut registers, mut location) = (u64::from(temporaries), Location::NONE);
    for (array, number) in function.storage.arrays.iter().zip(arrays.iter()) {
        if let (None, &Some(register)) = (&array.table, number) {
            declarations.push(Declaration::IndexableTemp { register, length: array.rows, lanes: array.columns.into() });
            (registers, location) = (registers + u64::from(array.rows), array.location);
        }
    }
    if registers > MOST_TEMPORARIES {
        return Err(message::too_many_temporaries(location, registers, MOST_TEMPORARIES));
    }
    index_ranges(placement, body, liveness, &mut declarations);
    if !function.storage.shared.is_empty() {
        declarations.extend(live_values(function, liveness, &[Op::Shared]).map(|value| shared_memory(function, value)));
    }
    Ok(declarations)
}

fn index_ranges(placement: &Placement<'_>, body: &Body, liveness: &Liveness, declarations: &mut Vec<Declaration>) {
    let (function, interface) = (&body.function, placement.interface);
    // The first register of each range, its length, and the lanes that are indexed.
    let mut ranges: Vec<(Operand, u32, u8)> = Vec::new();
    for value in live_values(function, liveness, &[Op::Input, Op::Output]).filter(|&value| !function[value].is_free()) {
        let (signature, mut rows) = touched_rows(interface, function, value);
        let Some(first) = rows.next() else { continue };
        let (first, count) = (placement.rows(signature)[first], rows.count() as u32 + 1);
        let (VaryingRegister::Numbered { index, .. }, 2..) = (first.register, count) else { continue };
        let (is_output, stage) = (function[value].op == Op::Output, interface.profile.stage);
        let kind = if is_output { RegisterKind::Output } else { input_kind(stage, body.phase, signature) };
        let file = register_file(interface, kind);
        let (start, lane) = (file.at(index), 1 << (first.first_lane() + function[value].varying().component));
        match ranges.iter_mut().find(|range| range.0 == start) {
            Some((.., lanes)) => *lanes |= lane,
            None => ranges.push((start, count, lane)),
        }
    }
    for (start, count, lanes) in ranges {
        declarations.push(Declaration::IndexRange { first: start.mask(WriteMask::from_bits(lanes)), count });
    }
}

fn shared_memory(function: &Function, value: Value) -> Declaration {
    let (register, shared) =
        (function[value].shared().index() as u32, function.storage.shared[function[value].shared()]);
    match shared.stride {
        0 => Declaration::SharedRaw { register, bytes: shared.elements * WORD_BYTES },
        stride => Declaration::SharedStructured { register, stride, count: shared.elements },
    }
}

pub fn phase_usage(interface: &Interface, function: &Function, liveness: &Liveness) -> PhaseUsage {
    let mut usage = PhaseUsage::default();
    for value in live_values(function, liveness, &[Op::Input, Op::Output]) {
        let (signature, rows) = touched_rows(interface, function, value);
        let touched = if function[value].op == Op::Input { &mut usage.read } else { &mut usage.written };
        touched.extend(rows.map(|row| (signature, row, function[value].varying().component)));
    }
    usage
}
