//! Reads input registers and writes output registers. Outputs wait in slots until the shader ends or emits a vertex.

use std::ops::Range;

use hlslc_bytecode::dxbc::{Index, Operand, RegisterKind};
use hlslc_bytecode::{Lane, Result, present, require};
use hlslc_interface::{ComponentType, Row, Signature, SystemValue, Varying, VaryingId};
use hlslc_ir::{Op, Rules, Slot, Type, Value, VaryingComponent};
use hlslc_target::Stage;

use super::context::{Context, cast};
use super::interface::{LANES, SPECIAL_OUTPUTS};

/// The registers that an index may name.
fn candidates(cx: &Context<'_>, kind: RegisterKind, index: Value) -> Result<Range<u32>> {
    if let Some(register) = cx.builder.constant(index) {
        require(register < cx.numbered(), "an instruction names too high an input or output")?;
        return Ok(register..register + 1);
    }
    let ranges = cx.index_ranges.iter().filter(|range| range.0 == kind).map(|range| range.1.clone());
    Ok(ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end)).unwrap_or(0..cx.numbered()))
}

fn row_type(row: &Varying) -> Type {
    if row.component_type == ComponentType::Float { Type::Float } else { Type::Int }
}

pub type Finish<'a> = &'a dyn Fn(&mut Context<'_>, Value) -> Value;

pub fn read(cx: &mut Context<'_>, kind: RegisterKind, at: &[Value], lane: Lane, then: Finish<'_>) -> Result<Value> {
    let (stage, zero) = (cx.stage(), cx.builder.zero());
    let has_vertices = matches!(stage, Stage::Geometry | Stage::Hull | Stage::Domain);
    let (signature, indexes) = match (kind, stage) {
        (RegisterKind::Input | RegisterKind::InputControlPoint, _) => (Signature::Input, 1 + usize::from(has_vertices)),
        (RegisterKind::OutputControlPoint, Stage::Hull) => (Signature::Output, 2),
        (RegisterKind::PatchConstant, Stage::Hull | Stage::Domain) => (Signature::PatchConstant, 1),
        _ => return special(cx, kind, lane),
    };
    require(at.len() == indexes, "an input has the wrong number of indexes")?;
    let (vertex, index, mut result) = (if indexes > 1 { at[0] } else { zero }, at[indexes - 1], None);
    for register in candidates(cx, kind, index)? {
        let found = match signature {
            Signature::PatchConstant if stage == Stage::Hull => Some(cx.slots.get(output_slot(cx, register, lane))),
            _ => numbered(cx, signature, register, lane, vertex).map(|input| then(cx, input)),
        };
        let Some(found) = found else { continue };
        result = Some(result.map_or(found, |earlier| {
            let is_this = cx.builder.binary_with(Op::IEq, index, register);
            let ty = cx.builder[earlier].ty;
            let found = cast(&mut cx.builder, ty, found);
            cx.builder.select(is_this, found, earlier)
        }));
    }
    // A swizzle may name lanes that no row has, where the result does not matter.
    Ok(result.unwrap_or(zero))
}

fn numbered(cx: &mut Context<'_>, signature: Signature, register: u32, lane: Lane, vertex: Value) -> Option<Value> {
    let is_here = |row: Row<'_>| row.register.index() == Some(register) && row.lanes() >> lane.index() & 1 != 0;
    let (varying, row) = cx.declared.interface.varyings(signature).enumerate().find(|it| is_here(Row::stated(it.1)))?;
    let component = VaryingComponent { signature, varying, component: lane as u8 - Row::stated(row).first_lane() };
    Some(cx.builder.input(row_type(row), component, vertex, cx.builder.zero()))
}

fn special(cx: &mut Context<'_>, kind: RegisterKind, lane: Lane) -> Result<Value> {
    let is_kind = |row: &Varying| row.is_special() && RegisterKind::special(row.system_value, Signature::Input) == kind;
    let found = cx.declared.interface.inputs.enumerate().find(|(_, row)| is_kind(row) && row.components > 0);
    let (varying, row) = present(found, "an instruction reads a register that is not declared")?;
    let component =
        VaryingComponent { signature: Signature::Input, varying, component: (lane as u8).min(row.components - 1) };
    let zero = cx.builder.zero();
    Ok(cx.builder.input(row_type(row), component, zero, zero))
}

fn output_slot(cx: &Context<'_>, register: u32, lane: Lane) -> Slot {
    cx.outputs.plus(register as usize * LANES + lane.index())
}

fn special_output(cx: &Context<'_>, kind: RegisterKind) -> Option<u32> {
    SPECIAL_OUTPUTS.iter().position(|&special| special == kind).map(|at| cx.numbered() + at as u32)
}

/// The slots that writing a lane of an operand may change, if it is an output.
pub fn slots_of(cx: &Context<'_>, operand: &Operand, lane: Lane) -> impl Iterator<Item = Slot> {
    let registers = match (operand.kind, operand.index(0)) {
        (RegisterKind::Output, Some(Index { offset, relative: None })) if offset < cx.numbered() => offset..offset + 1,
        (RegisterKind::Output, _) => 0..cx.numbered(),
        (kind, _) => special_output(cx, kind).map_or(0..0, |register| register..register + 1),
    };
    registers.map(move |register| output_slot(cx, register, lane))
}

pub fn write(cx: &mut Context<'_>, kind: RegisterKind, index: Option<Value>, lane: Lane, value: Value) -> Result<()> {
    if kind != RegisterKind::Output {
        let register = present(special_output(cx, kind), "an instruction writes a register that is read-only")?;
        cx.slots.set(output_slot(cx, register, lane), value);
        return Ok(());
    }
    let index = present(index, "an output has no index")?;
    let registers = candidates(cx, kind, index)?;
    if let Some(register) = cx.builder.constant(index) {
        cx.slots.set(output_slot(cx, register, lane), value);
        return Ok(());
    }
    for register in registers {
        let (slot, is_this) = (output_slot(cx, register, lane), cx.builder.binary_with(Op::IEq, index, register));
        let old = cx.slots.get(slot);
        // A choice with an undefined value would fold to the other one.
        let would_fold = cx.builder[old].op == Op::Undefined && cx.builder.rules != Rules::Verbatim;
        let old = if would_fold { cx.builder.zero() } else { old };
        cx.slots.set(slot, cx.builder.select(is_this, value, old));
    }
    Ok(())
}

/// Writes the rows of one stream from the output registers.
pub fn flush(cx: &mut Context<'_>, stream: u32) {
    let mut stores = Vec::new();
    let rows = cx.declared.interface.varyings(cx.written).enumerate();
    for (varying, row) in rows.filter(|(_, row)| u32::from(row.stream) == stream) {
        let special = || special_output(cx, RegisterKind::special(row.system_value, cx.written));
        let Some(register) = (if row.is_special() { special() } else { row.stated_register.index() }) else { continue };
        let is_scalar = register >= cx.numbered() || row.system_value == SystemValue::IsFrontFace;
        for component in 0..if is_scalar { 1 } else { row.components } {
            let lane = Lane::new((Row::stated(row).first_lane() + component).into());
            let value = cx.slots.get(output_slot(cx, register, lane));
            if cx.builder[value].op != Op::Undefined {
                stores.push((varying, component, cast(&mut cx.builder, row_type(row), value)));
            }
        }
    }
    stores.into_iter().for_each(|(varying, component, value)| store(cx, cx.written, varying, component, value));
}

fn store(cx: &mut Context<'_>, signature: Signature, varying: VaryingId, component: u8, value: Value) {
    cx.builder.output(VaryingComponent { signature, varying, component }, cx.builder.zero(), value);
}

/// Ends the shader, if this place is reachable.
pub fn finish(cx: &mut Context<'_>) {
    if cx.stage() != Stage::Geometry {
        flush(cx, 0);
    }
    if let Some(executed) = cx.declared.executed {
        store(cx, Signature::Output, executed, 0, cx.slots.get(cx.executed));
    }
    cx.builder.ret();
}
