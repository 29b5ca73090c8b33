//! Compiles the expression of a state or an index to a preshader.

use std::ops::Range;

use hlslc_bytecode::d3d9::Shader;
use hlslc_diagnostics::Code;
use hlslc_interface::{ComponentType, Interface};
use hlslc_ir::{Op, Value, VaryingComponent};
use hlslc_sema::tree::FunctionId;
use hlslc_sema::types as hlsl;

use super::{Context, Result};
use crate::model::Scalar;
use crate::preshader::{Dialect, Generator, Opcode, Operand, Preshader, Table, Unsupported, inputs};

const NOT_A_PRESHADER: Code = Code(3535);
const TOO_LARGE: Code = Code(3536);

/// From `fx_4_0` on the result has the type that its state wants, and before it is floats. It has at most `count`
/// components, and a scalar fills them all.
pub(super) fn preshader(cx: &mut Context<'_>, function: FunctionId, result: Scalar, count: u32) -> Result<Preshader> {
    let (module, liveness) = cx.compiler.expression(function)?;
    let (interface, body) = (&module.interface, &module.bodies[0].function);
    let dialect = if cx.is_direct3d9() { Dialect::Floats } else { Dialect::Typed };
    let returns_bools =
        cx.program.types.component_scalar(cx.program[function].return_type, 0) == Some(hlsl::Scalar::Bool);
    let mut generator = Generator::new(body, dialect);
    let mut translate = |value: Value| match body[value].op {
        Op::Constant | Op::Object | Op::Return => Ok(()),
        Op::Uniform => inputs::define(&mut generator, interface, body, value),
        Op::LoadTable => generator.define_table_load(value),
        Op::Output => {
            let (place, stored) = (body[value].varying(), body.operand(value, 1));
            // A bool leaves a shader as a mask, which as a number would be -1.
            let is_mask = returns_bools && (dialect == Dialect::Floats || result != Scalar::Bool);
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
        let message = format!("an effect's runtime cannot compute this: it has no '{}'", body[value].op.name());
        return cx.fail(NOT_A_PRESHADER, body.location(value), message);
    }
    let preshader = generator.finish();
    if dialect == Dialect::Floats && preshader.to_comments(None).len() > Shader::LARGEST_TABLE {
        return cx.fail(TOO_LARGE, cx.program[function].location, "the state's preshader is too large");
    }
    Ok(preshader)
}

fn conversion(from: ComponentType, to: Scalar) -> Opcode {
    match (from, to) {
        (ComponentType::Int, Scalar::Float) => Opcode::IToF,
        (ComponentType::Uint, Scalar::Float) => Opcode::UToF,
        (ComponentType::Float, Scalar::Uint) => Opcode::FToU,
        (ComponentType::Float, Scalar::Int) => Opcode::FToI,
        (ComponentType::Float, Scalar::Bool) => Opcode::FToB,
        (_, Scalar::Bool) => Opcode::IToB,
        _ => Opcode::Mov,
    }
}

/// Which of the `count` results an output is.
fn components(interface: &Interface, place: VaryingComponent, count: u32) -> Range<u32> {
    let widths = interface.outputs.iter().map(|row| u32::from(row.components));
    let first = widths.clone().take(place.varying.index()).sum::<u32>() + u32::from(place.component);
    if widths.eq([1]) { 0..count } else { first..count.min(first + 1) }
}
