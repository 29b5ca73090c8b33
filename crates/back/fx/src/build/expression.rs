//! Compiles the expression of a state or an index to a preshader.

use std::ops::Range;

use hlslc_bytecode::d3d9::Shader;
use hlslc_diagnostics::message::effects as message;
use hlslc_interface::{ComponentType, Interface};
use hlslc_ir::{Op, Value, VaryingComponent};
use hlslc_sema::tree::FunctionId;
use hlslc_sema::types as hlsl;

use super::context::{Context, Result};
use crate::preshader::{Dialect, Generator, Opcode, Operand, Preshader, Table, Unsupported};
use crate::types::NumberType;

/// From `fx_4_0` on the result has the type that its state wants, and before it is floats. It has at most `count`
/// components, and a scalar fills them all.
pub fn preshader(cx: &mut Context<'_>, function: FunctionId, result: NumberType, count: u32) -> Result<Preshader> {
    let (module, liveness) = cx.compiler.expression(function)?;
    let (interface, body) = (&module.interface, &module.bodies[0].function);
    let dialect = if cx.is_direct3d9() { Dialect::Floats } else { Dialect::Typed };
    let returns_bools =
        cx.program.types.component_scalar(cx.program[function].return_type, 0) == Some(hlsl::ScalarType::Bool);
    let mut generator = Generator::new(body, dialect);
    let mut translate = |value: Value| match body[value].op {
        Op::Constant | Op::Object | Op::Return => Ok(()),
        Op::Uniform => generator.define_uniform(interface, value),
        Op::LoadTable => generator.define_table_load(value),
        Op::Output => {
            let (place, stored) = (body[value].varying(), body.operand(value, 1));
            // A bool leaves a shader as a mask, which as a number would be -1.
            let is_mask = returns_bools && (dialect == Dialect::Floats || result != NumberType::Bool);
            let source = if is_mask { generator.lowest_bit(stored) } else { generator.operand(stored) }?;
            let opcode = match dialect {
                Dialect::Floats => Opcode::Mov,
                Dialect::Typed => conversion(interface.outputs[place.varying].component_type, result),
            };
            for component in components(interface, place, count) {
                generator.write(opcode, &[source], Operand::new(Table::Output, component));
            }
            Ok(())
        }
        _ => generator.define(value),
    };
    if let Err(Unsupported(value)) = body.values().filter(|&value| liveness.is_live(value)).try_for_each(&mut translate)
    {
        return cx.fail(message::not_a_preshader(body.location(value), body[value].op.name()));
    }
    let preshader = generator.finish();
    if dialect == Dialect::Floats && preshader.to_comments(None).len() > Shader::LARGEST_TABLE {
        return cx.fail(message::preshader_too_large(cx.program[function].location));
    }
    Ok(preshader)
}

fn conversion(from: ComponentType, to: NumberType) -> Opcode {
    match (from, to) {
        (ComponentType::Int, NumberType::Float) => Opcode::IToF,
        (ComponentType::Uint, NumberType::Float) => Opcode::UToF,
        (ComponentType::Float, NumberType::Uint) => Opcode::FToU,
        (ComponentType::Float, NumberType::Int) => Opcode::FToI,
        (ComponentType::Float, NumberType::Bool) => Opcode::FToB,
        (_, NumberType::Bool) => Opcode::IToB,
        _ => Opcode::Mov,
    }
}

/// Which of the `count` results an output is.
fn components(interface: &Interface, place: VaryingComponent, count: u32) -> Range<u32> {
    let widths = interface.outputs.iter().map(|row| u32::from(row.components));
    let first = widths.clone().take(place.varying.index()).sum::<u32>() + u32::from(place.component);
    if widths.eq([1]) { 0..count } else { first..count.min(first + 1) }
}
