//! Declares the entry point's inputs and outputs, and reads the inputs.

use hlslc_diagnostics::message::mesh::plain_output;
use hlslc_interface::{ComponentType, Prototype, Signature, Site, SystemValue, VaryingId};
use hlslc_ir::{Builder, Op, Phase, Type, Value, VaryingComponent};
use hlslc_sema::tree::{Modifiers, VariableId};
use hlslc_sema::types::{ArrayRole, Contents};
use hlslc_target::Stage;

use super::ports::{Declared, Port, Ports};
use super::rows::Rows;
use super::{geometry, tessellation};
use crate::emit::{Emitter, Wide, from_words};
use crate::error::{Result, ensure, fail, message};

/// Gives the number of its port, and its vertex unless it spans several.
pub fn declare_input(ports: &mut Ports, code: &mut Emitter<'_>, id: VariableId) -> Result<(usize, Option<Value>)> {
    let (parameter, stage) = (&code.program[id], code.target.profile.stage);
    let (declared, array) = (Declared::variable(code.program, id), code.types.array(parameter.ty));
    let is_patch = array.is_some_and(|array| array.role != ArrayRole::Plain);
    let (port, vertex) = if let Some(prototype) = &code.interface.prototype {
        (registers_of(prototype, Signature::Input, ports.inputs.len()), Some(code.zero()))
    } else if is_patch || parameter.modifiers.intersects(Modifiers::PRIMITIVE) {
        let Some(array) = array else { return fail(message::primitive_not_array(parameter.location)) };
        let signature = if stage == Stage::Geometry {
            geometry::declare_primitive(ports, code, parameter, array).and(Ok(Signature::Input))?
        } else {
            tessellation::declare_patch(ports, code, parameter, array)?
        };
        (Rows::new(ports, code, signature, Site::Vertex).declare(Declared { ty: array.element, ..declared })?, None)
    } else {
        let signature = if stage == Stage::Domain { Signature::PatchConstant } else { Signature::Input };
        let site = if ports.phase == Phase::PatchConstant { Site::PatchInput } else { Site::Input };
        (Rows::new(ports, code, signature, site).declare(declared)?, Some(code.zero()))
    };
    ports.inputs.push((id, port));
    Ok((ports.inputs.len() - 1, vertex))
}

pub fn declare_output(ports: &mut Ports, code: &mut Emitter<'_>, declared: Declared) -> Result<Port> {
    if let Some(prototype) = &code.interface.prototype {
        return Ok(registers_of(
            prototype,
            Signature::Output,
            usize::from(ports.result.is_some()) + ports.outputs.len(),
        ));
    }
    ensure!(code.target.profile.stage != Stage::Geometry, message::geometry_output(declared.location));
    ensure!(code.target.profile.stage != Stage::Mesh, plain_output(declared.location));
    ensure!(!code.types.contents(declared.ty).contains(Contents::OBJECTS), message::returns_object(declared.location));
    match ports.phase {
        Phase::Main => Rows::outputs(ports, code, 0).declare(declared),
        _ => Rows::new(ports, code, Signature::PatchConstant, Site::PatchOutput).declare(declared),
    }
}

/// The port of an exported function's parameter, after `earlier` others that pass the same way.
fn registers_of(prototype: &Prototype, signature: Signature, earlier: usize) -> Port {
    let (parameter, first) = prototype.passing(signature).nth(earlier).expect("the prototype has every parameter");
    let place =
        |(row, component)| Some(VaryingComponent { signature, varying: VaryingId::new(row as usize), component });
    parameter.components(first).map(place).collect()
}

pub fn read_varying(code: &mut Emitter<'_>, component: VaryingComponent, ty: Type, vertex: Value, row: Value) -> Value {
    let declared = &code.interface.varyings(component.signature)[component.varying];
    let builder = &mut code.builder;
    let vertex = if declared.is_special() { builder.zero() } else { vertex };
    let read = |builder: &mut Builder, ty, _| builder.input(ty, component, vertex, row);
    let has_name = |name: &str| name.eq_ignore_ascii_case(&declared.semantic);
    let threads = code.interface.properties.threads.get(usize::from(component.component));
    let is_front = match declared.system_value {
        _ if !code.target.has_system_values && (has_name("VFACE") || has_name("SV_IsFrontFace")) => {
            let (side, zero) = (read(builder, Type::Float, 0), builder.float(0.0));
            builder.binary(Op::FGe, side, zero)
        }
        SystemValue::IsFrontFace if ty == Type::Float => from_words(builder, Type::Bool, Wide::Whole, read),
        // A primitive that is culled has no pixels.
        SystemValue::CullPrimitive => return builder.bits(ty, 0),
        SystemValue::GroupThreadId if threads == Some(&1) => return builder.bits(ty, 0),
        _ if ty.size() != Type::of_component(declared.component_type).size() => {
            // A system value is a word, whatever the source makes of it.
            let word = read(builder, if ty.is_float() { Type::Float } else { Type::Int }, 0);
            return builder.resize(word, ty, declared.component_type == ComponentType::Int);
        }
        _ => return from_words(builder, ty, Wide::Whole, read),
    };
    // As a number, the face is a sign.
    let (front, back) = match ty {
        Type::Bool => return is_front,
        Type::Int => (builder.int(1), builder.int(u32::MAX)),
        _ => (builder.float(1.0), builder.float(-1.0)),
    };
    builder.select(is_front, front, back)
}
