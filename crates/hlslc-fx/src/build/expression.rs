//! Compiles the expression of a state or an index to a preshader.

use hlslc_base::diagnostic::Code;
use hlslc_base::interface::{self, ComponentType, Interface, TypeClass};
use hlslc_bytecode::d3d9::{Constant, ConstantClass, ConstantKind, ConstantType, RegisterSet};
use hlslc_ir::{Function, Op, Value};
use hlslc_sema::tree::FunctionId;

use super::{Context, Result};
use crate::model::Scalar;
use crate::preshader::{Dialect, Generator, Opcode, Operand, Preshader, Table, Unsupported};

const NOT_A_PRESHADER: Code = Code(3535);
const WORD_BYTES: u32 = 4;
const REGISTER_BYTES: u32 = 16;

/// From `fx_4_0` on the result has the type that its state wants, and before it is floats. A scalar fills all `count`.
pub(super) fn preshader(cx: &mut Context<'_>, function: FunctionId, result: Scalar, count: u32) -> Result<Preshader> {
    let (module, liveness) = cx.compiler.expression(function)?;
    let (interface, body) = (&module.interface, &module.bodies[0].function);
    let dialect = if cx.is_direct3d9() { Dialect::Floats } else { Dialect::Typed };
    let mut generator = Generator::new(body, dialect);
    let mut translate = |value: Value| match body[value].op {
        Op::Constant | Op::Object | Op::Return => Ok(()),
        Op::Uniform => input(&mut generator, dialect, interface, body, value),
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
            let source = generator.operand(body.operand(value, 1))?;
            let first = earlier + u32::from(place.component);
            let is_scalar = interface.outputs.iter().map(|row| row.components).eq([1]);
            for component in first..first + if is_scalar { count } else { 1 } {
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

/// Gives the variable that a `Uniform` reads its registers, if it has none yet.
fn input(
    generator: &mut Generator<'_>,
    dialect: Dialect,
    interface: &Interface,
    body: &Function,
    uniform: Value,
) -> std::result::Result<(), Unsupported> {
    let byte = body[uniform].immediate * WORD_BYTES;
    let buffer = interface.resources[body[body.operand(uniform, 0)].resource()].buffer;
    let mut variables = buffer.iter().flat_map(|&buffer| &interface.buffers[buffer].variables);
    let variable = variables.find(|it| (it.offset..it.offset + it.size).contains(&byte)).ok_or(Unsupported(uniform))?;
    let constants = &mut generator.preshader.inputs.constants;
    let first = constants
        .iter()
        .find(|constant| constant.name == variable.name)
        .map(|constant| constant.register)
        .unwrap_or_else(|| {
            let (register, ty) =
                (constants.last().map_or(0, |last| last.register + last.count), constant_type(interface, variable.ty));
            let count = if dialect == Dialect::Floats {
                registers(interface, variable.ty)
            } else {
                variable.size.div_ceil(REGISTER_BYTES)
            };
            constants.push(Constant {
                name: variable.name.clone(),
                set: RegisterSet::Float,
                register,
                count,
                is_placed: false,
                ty,
                default: None,
            });
            register
        });
    let bytes = if dialect == Dialect::Floats {
        unpacked(interface, variable.ty, byte - variable.offset)
    } else {
        byte - variable.offset
    };
    generator.define_input(uniform, (first * REGISTER_BYTES + bytes) / WORD_BYTES)
}

/// How many registers a type takes on Direct3D 9, where every vector and every member starts one.
fn registers(interface: &Interface, id: interface::TypeId) -> u32 {
    let ty = &interface.types[id];
    let each = match ty.class {
        TypeClass::Struct => ty.members.iter().map(|member| registers(interface, member.ty)).sum(),
        TypeClass::ColumnMajorMatrix => ty.columns,
        _ => ty.rows,
    };
    each * ty.elements.max(1)
}

/// Where the byte at an offset of a constant buffer's layout lies in those registers.
fn unpacked(interface: &Interface, id: interface::TypeId, offset: u32) -> u32 {
    let ty = &interface.types[id];
    let (element, within) = if ty.elements > 0 { (offset / ty.stride, offset % ty.stride) } else { (0, offset) };
    let start = element * registers(interface, id) / ty.elements.max(1) * REGISTER_BYTES;
    let Some(at) = ty.members.iter().rposition(|member| member.offset <= within) else { return start + within };
    let earlier: u32 = ty.members[..at].iter().map(|member| registers(interface, member.ty)).sum();
    start + earlier * REGISTER_BYTES + unpacked(interface, ty.members[at].ty, within - ty.members[at].offset)
}

fn constant_type(interface: &Interface, id: interface::TypeId) -> ConstantType {
    let ty = &interface.types[id];
    let class = match ty.class {
        TypeClass::Scalar => ConstantClass::Scalar,
        TypeClass::Vector => ConstantClass::Vector,
        TypeClass::RowMajorMatrix => ConstantClass::RowMajorMatrix,
        TypeClass::ColumnMajorMatrix => ConstantClass::ColumnMajorMatrix,
        _ => ConstantClass::Struct,
    };
    let kind = match ty.scalar {
        interface::Scalar::Void => ConstantKind::Void,
        interface::Scalar::Bool => ConstantKind::Bool,
        interface::Scalar::Int | interface::Scalar::Uint => ConstantKind::Int,
        _ => ConstantKind::Float,
    };
    let members = ty.members.iter().map(|member| (member.name.clone(), constant_type(interface, member.ty))).collect();
    ConstantType {
        class,
        kind,
        rows: ty.rows as u16,
        columns: ty.columns as u16,
        elements: ty.elements.max(1) as u16,
        members,
    }
}
