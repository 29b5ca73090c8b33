//! Lifts the operations on inputs, outputs and streams. Whatever its type, a row is read and written in words.

use hlslc_base::source::Location;
use hlslc_container::{Result, present, require};
use hlslc_interface::{ComponentType, Signature};
use hlslc_ir::{Array, ArrayCell, Builder, Instruction, Op, Purpose, Type, Value, VaryingComponent};
use hlslc_target::Stage;

use super::call::Call;
use super::context::{Context, Held};
use super::convert::{cast, from_word, to_word};
use crate::description::STREAMS;
use crate::operation::Operation;

pub const MISPLACED: &str = "it has an operation of another stage";

/// The semantic of the system value that an operation reads, and how many components that has.
fn system_value(operation: Operation) -> Option<(&'static str, u8)> {
    Some(match operation {
        Operation::SampleIndex => ("SV_SampleIndex", 1),
        Operation::Coverage => ("SV_Coverage", 1),
        Operation::InnerCoverage => ("SV_InnerCoverage", 1),
        Operation::ThreadId => ("SV_DispatchThreadID", 3),
        Operation::GroupId => ("SV_GroupID", 3),
        Operation::ThreadIdInGroup => ("SV_GroupThreadID", 3),
        Operation::FlattenedThreadIdInGroup => ("SV_GroupIndex", 1),
        Operation::GSInstanceID => ("SV_GSInstanceID", 1),
        Operation::DomainLocation => ("SV_DomainLocation", 3),
        Operation::OutputControlPointID => ("SV_OutputControlPointID", 1),
        Operation::PrimitiveID => ("SV_PrimitiveID", 1),
        Operation::ViewID => ("SV_ViewID", 1),
        Operation::StartVertexLocation => ("SV_StartVertexLocation", 1),
        Operation::StartInstanceLocation => ("SV_StartInstanceLocation", 1),
        _ => return None,
    })
}

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    use Operation as O;
    let stage = cx.declared.stage();
    let only_in = |wanted: Stage| require(stage == wanted, MISPLACED);
    match call.operation {
        O::LoadInput => return Ok(Some(read(cx, call, Signature::Input)?.into())),
        O::LoadOutputControlPoint => {
            return only_in(Stage::Hull).and_then(|()| Ok(Some(read(cx, call, Signature::Output)?.into())));
        }
        O::LoadPatchConstant => {
            return only_in(Stage::Domain).and_then(|()| Ok(Some(read(cx, call, Signature::PatchConstant)?.into())));
        }
        O::EvalCentroid | O::EvalSampleIndex | O::EvalSnapped | O::AttributeAtVertex => {
            return only_in(Stage::Pixel).and_then(|()| Ok(Some(read(cx, call, Signature::Input)?.into())));
        }
        O::StoreOutput => require(!stage.has_threads(), MISPLACED).and_then(|()| write(cx, call, Signature::Output))?,
        O::StoreVertexOutput => only_in(Stage::Mesh).and_then(|()| write(cx, call, Signature::Output))?,
        O::StorePrimitiveOutput => only_in(Stage::Mesh).and_then(|()| write(cx, call, Signature::PatchConstant))?,
        O::StorePatchConstant => only_in(Stage::Hull).and_then(|()| write(cx, call, Signature::PatchConstant))?,
        O::Discard => {
            only_in(Stage::Pixel)?;
            let condition = cx.scalar(call.arguments[0])?;
            cx.builder.emit(Instruction::of(Op::Discard), &[condition]);
        }
        O::EmitStream | O::CutStream | O::EmitThenCutStream => {
            let stream = call.number(0)?;
            require(stage == Stage::Geometry && stream < STREAMS as u32, MISPLACED)?;
            for (op, other) in [(Op::Emit, O::CutStream), (Op::Cut, O::EmitStream)] {
                if call.operation != other {
                    cx.builder.emit(Instruction::of(op).with_stream(stream), &[]);
                }
            }
        }
        operation => {
            return system_value(operation).map(|row| Ok(read_system_value(cx, call, row)?.into())).transpose();
        }
    }
    Ok(Some(Held::numbers([])))
}

fn read_system_value(cx: &mut Context<'_>, call: &Call<'_>, (semantic, components): (&str, u8)) -> Result<Value> {
    let ty = if call.operation == Operation::DomainLocation { ComponentType::Float } else { ComponentType::Uint };
    let varying = cx.declared.system_value(semantic, ty, components)?;
    let component = if components > 1 { call.pick(0, &[0, 1, 2])? } else { 0 };
    let (place, zero) = (VaryingComponent { signature: Signature::Input, varying, component }, cx.builder.zero());
    let word = cx.builder.input(Type::of_component(ty), place, zero, zero);
    Ok(from_word(&mut cx.builder, word, call.ty()?))
}

/// The component that the first three arguments name, the rows on from there, and the type of its word.
fn locate(
    cx: &mut Context<'_>,
    call: &Call<'_>,
    signature: Signature,
) -> Result<(VaryingComponent, Value, ComponentType)> {
    let (description, id, column) = (cx.declared.description, call.number(0)? as usize, call.number(2)?);
    let element = present(description.signature(signature).get(id), "it names an element that its signature lacks")?;
    let (row, last) = (call.int(cx, 1)?, element.rows() - 1);
    require(
        column < element.columns.into() && element.component.bits() <= 32,
        "it names a column that its signature lacks",
    )?;
    let first = VaryingComponent { signature, varying: description.first_row(signature, id), component: column as u8 };
    let (place, row) = match cx.builder.constant(row) {
        Some(row) => (first.plus_rows(row.min(last)), cx.builder.zero()),
        None if cx.declared.purpose != Purpose::Translation => (first, checked_row(&mut cx.builder, row, last + 1)),
        None if last == 0 => (first, cx.builder.zero()),
        None => (first, cx.builder.binary_with(Op::UMin, row, last)),
    };
    Ok((place, row, element.component.plain().as_word()))
}

/// Looks a row up in a table of all rows, so that one out of range is 0, and a judge sees it as an index past an array.
fn checked_row(builder: &mut Builder, row: Value, rows: u32) -> Value {
    let table = Array { rows, columns: 1, table: Some((0..rows).collect()), location: Location::NONE };
    let array = builder.storage_mut().arrays.push(table);
    builder.load_array(Type::Int, ArrayCell { array, row, column: 0 })
}

fn read(cx: &mut Context<'_>, call: &Call<'_>, signature: Signature) -> Result<Value> {
    let (place, row, ty) = locate(cx, call, signature)?;
    let evaluation = match call.operation {
        Operation::EvalCentroid => Some(Op::EvaluateCentroid),
        Operation::EvalSampleIndex => Some(Op::EvaluateSample),
        Operation::EvalSnapped => Some(Op::EvaluateSnapped),
        _ => None,
    };
    let mut rest = call.run(cx, 3, call.arguments.len() as u8 - 3, Type::Int)?;
    let vertex = if evaluation.is_none() { rest.pop() } else { None };
    if call.operation == Operation::AttributeAtVertex {
        let inputs = &mut cx.declared.interface.inputs;
        let (first, rows) = inputs[place.varying].array.map_or((place.varying, 1), |array| (array.first, array.rows));
        inputs.iter_mut().skip(first.index()).take(rows as usize).for_each(|row| row.is_per_vertex = true);
    }
    let ty = Type::of_component(ty);
    let mut word = cx.builder.input(ty, place, vertex.unwrap_or(cx.builder.zero()), row);
    if let Some(op) = evaluation {
        rest.insert(0, word);
        word = cx.builder.emit(Instruction::new(op, ty), &rest);
    }
    Ok(from_word(&mut cx.builder, word, call.ty()?))
}

fn write(cx: &mut Context<'_>, call: &Call<'_>, signature: Signature) -> Result<()> {
    let ((place, row, ty), value) = (locate(cx, call, signature)?, cx.scalar(call.arguments[3])?);
    let word = to_word(&mut cx.builder, value, ty == ComponentType::Int);
    let word = cast(&mut cx.builder, word, Type::of_component(ty));
    if cx.declared.stage() == Stage::Mesh {
        let element = call.int(cx, 4)?;
        cx.builder.emit(Instruction::of(Op::MeshOutput).with_varying(place), &[row, element, word]);
    } else {
        cx.builder.output(place, row, word);
    }
    Ok(())
}
