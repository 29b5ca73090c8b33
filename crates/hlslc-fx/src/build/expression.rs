//! Compiles the expression of a state or an index to a preshader.

use hlslc_base::diagnostic::Code;
use hlslc_base::interface::ComponentType;
use hlslc_ir::{Op, Value};
use hlslc_sema::tree::FunctionId;
use hlslc_sema::types as hlsl;

use super::{Context, Result};
use crate::model::Scalar;
use crate::preshader::{Dialect, Generator, Opcode, Operand, Preshader, Table, Unsupported, inputs};

const NOT_A_PRESHADER: Code = Code(3535);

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
        Op::Uniform => inputs::define(&mut generator, dialect, interface, body, value),
        Op::LoadTable => generator.define_table_load(value),
        Op::Output => {
            let place = body[value].varying();
            let earlier: u32 =
                interface.outputs.iter().take(place.varying.index()).map(|row| u32::from(row.components)).sum();
            let conversion = match (interface.outputs[place.varying].component_type, result) {
                _ if dialect == Dialect::Floats => Opcode::Mov,
                (ComponentType::Int, Scalar::Float) => Opcode::IToF,
                (ComponentType::Uint, Scalar::Float) => Opcode::UToF,
                (ComponentType::Float, Scalar::Uint) => Opcode::FToU,
                (ComponentType::Float, Scalar::Int) => Opcode::FToI,
                (ComponentType::Float, Scalar::Bool) => Opcode::FToB,
                (_, Scalar::Bool) => Opcode::IToB,
                _ => Opcode::Mov,
            };
            let source = match body.operand(value, 1) {
                // A bool leaves a shader as a mask, which among floats would be -1.
                mask if dialect == Dialect::Floats && body[mask].op == Op::Bitcast && returns_bools => {
                    body.operand(mask, 0)
                }
                other => other,
            };
            let source = generator.operand(source)?;
            let first = earlier + u32::from(place.component);
            let is_scalar = interface.outputs.iter().map(|row| row.components).eq([1]);
            for component in first..count.min(first + if is_scalar { count } else { 1 }) {
                generator.write(conversion, &[source], Operand::new(Table::Output, component));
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
    Ok(generator.finish())
}
