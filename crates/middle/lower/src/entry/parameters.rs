//! Declares the entry point's inputs and outputs, and reads the inputs.

use hlslc_diagnostics::message::lower as message;
use hlslc_interface::{Signature, Site, SystemValue};
use hlslc_ir::{Op, Phase, Type, Value, VaryingComponent};
use hlslc_sema::tree::{Modifiers, VariableId};
use hlslc_sema::types::{ArrayRole, Contents};
use hlslc_target::Stage;

use super::ports::{Declared, Port, Ports};
use super::{geometry, rows, tessellation};
use crate::emit::{Emitter, from_words};
use crate::error::{Result, fail};

/// Gives the number of its port, and its vertex unless it spans several.
pub fn declare_input(ports: &mut Ports, code: &mut Emitter<'_>, id: VariableId) -> Result<(usize, Option<Value>)> {
    let (parameter, stage) = (&code.program[id], code.target.profile.stage);
    let (declared, array) = (Declared::variable(code.program, id), code.types.array(parameter.ty));
    let is_patch = array.is_some_and(|array| array.role != ArrayRole::Plain);
    let (port, vertex) = if is_patch || parameter.modifiers.intersects(Modifiers::PRIMITIVE) {
        let Some(array) = array else {
            return fail(message::primitive_not_array(parameter.location));
        };
        let signature = if stage == Stage::Geometry {
            geometry::declare_primitive(ports, code, parameter, array)?
        } else {
            tessellation::declare_patch(ports, code, parameter, array)?
        };
        (rows::declare(ports, code, Declared { ty: array.element, ..declared }, signature, Site::Vertex, 0)?, None)
    } else {
        let signature = if stage == Stage::Domain { Signature::PatchConstant } else { Signature::Input };
        let site = if ports.phase == Phase::PatchConstant { Site::PatchInput } else { Site::Input };
        (rows::declare(ports, code, declared, signature, site, 0)?, Some(code.builder.zero()))
    };
    ports.inputs.push((id, port));
    Ok((ports.inputs.len() - 1, vertex))
}

pub fn declare_output(ports: &mut Ports, code: &mut Emitter<'_>, declared: Declared) -> Result<Port> {
    if code.target.profile.stage == Stage::Geometry {
        return fail(message::geometry_output(declared.location));
    }
    if code.types.contents(declared.ty).contains(Contents::OBJECTS) {
        return fail(message::returns_object(declared.location));
    }
    match ports.phase {
        Phase::Main => rows::declare(ports, code, declared, Signature::Output, Site::Output, 0),
        Phase::PatchConstant | Phase::Join => {
            rows::declare(ports, code, declared, Signature::PatchConstant, Site::PatchOutput, 0)
        }
    }
}

pub fn read_varying(code: &mut Emitter<'_>, component: VaryingComponent, ty: Type, vertex: Value, row: Value) -> Value {
    let declared = &code.interface.varyings(component.signature)[component.varying];
    let builder = &mut code.builder;
    let vertex = if declared.is_special() { builder.zero() } else { vertex };
    if !code.target.has_system_values && is_face(&declared.semantic) {
        let (side, zero) = (builder.input(Type::Float, component, vertex, row), builder.float(0.0));
        let is_front = builder.binary(Op::FGe, side, zero);
        let (front, back) = match ty {
            Type::Bool => return is_front,
            Type::Int => (builder.int(1), builder.int(u32::MAX)),
            _ => (builder.float(1.0), builder.float(-1.0)),
        };
        return builder.select(is_front, front, back);
    }
    if declared.system_value == SystemValue::GroupThreadId
        && code.interface.properties.threads.get(usize::from(component.component)) == Some(&1)
    {
        return builder.bits(ty, 0);
    }
    if ty == Type::Float && declared.system_value == SystemValue::IsFrontFace {
        // `VFACE` is a sign.
        let is_front = from_words(builder, Type::Bool, |builder, ty, _| builder.input(ty, component, vertex, row));
        let (front, back) = (builder.float(1.0), builder.float(-1.0));
        return builder.select(is_front, front, back);
    }
    from_words(builder, ty, |builder, ty, _| builder.input(ty, component, vertex, row))
}

fn is_face(semantic: &str) -> bool {
    ["VFACE", "SV_IsFrontFace"].iter().any(|name| name.eq_ignore_ascii_case(semantic))
}
