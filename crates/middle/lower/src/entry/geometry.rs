//! The input primitive and the output streams of a geometry shader.

use hlslc_base::source::Location;
use hlslc_interface::{InputPrimitive, OutputTopology};
use hlslc_ir::{Instruction, Op, Value};
use hlslc_sema::tree::{Direction, Modifiers, Variable, VariableId};
use hlslc_sema::types::{Array, ArrayRole, Object, ObjectKind, StreamKind};
use hlslc_target::Stage;

use super::outputs::Stores;
use super::ports::{Declared, Ports, Stream};
use super::rows::Rows;
use super::tessellation::MOST_CONTROL_POINTS;
use crate::emit::{Emitter, Values};
use crate::error::{Result, ensure, fail, message};

const PRIMITIVES: [(Modifiers, InputPrimitive); 5] = [
    (Modifiers::POINT, InputPrimitive::Point),
    (Modifiers::LINE, InputPrimitive::Line),
    (Modifiers::TRIANGLE, InputPrimitive::Triangle),
    (Modifiers::LINE_ADJACENCY, InputPrimitive::LineAdjacency),
    (Modifiers::TRIANGLE_ADJACENCY, InputPrimitive::TriangleAdjacency),
];

fn has_primitive(ports: &Ports, code: &Emitter<'_>) -> bool {
    let is_array_of_vertices = |parameter: &Variable| {
        parameter.modifiers.intersects(Modifiers::PRIMITIVE)
            || code.types.array(parameter.ty).is_some_and(|array| array.role != ArrayRole::Plain)
    };
    ports.inputs.iter().any(|&(id, _)| is_array_of_vertices(&code.program[id]))
}

pub fn declare_primitive(ports: &Ports, code: &mut Emitter<'_>, parameter: &Variable, array: Array) -> Result<()> {
    let named = PRIMITIVES.iter().find(|(modifier, _)| parameter.modifiers.contains(*modifier)).map(|row| row.1);
    let vertices = named.map_or(array.length, InputPrimitive::vertices);
    ensure!(vertices == array.length, message::wrong_vertex_count(parameter.location, vertices, array.length));
    let primitive = match (array.role, named) {
        (ArrayRole::Plain, Some(primitive)) => primitive,
        (ArrayRole::InputPatch, _) if code.target.streams > 1 && array.length <= MOST_CONTROL_POINTS => {
            InputPrimitive::Patch(array.length as u8)
        }
        _ => return fail(message::geometry_patch(parameter.location, code.target.profile)),
    };
    let agrees = !has_primitive(ports, code) || code.interface.properties.geometry.input == primitive;
    ensure!(agrees, message::primitives_differ(parameter.location));
    code.interface.properties.geometry.input = primitive;
    Ok(())
}

pub fn check_input(ports: &Ports, code: &Emitter<'_>, location: Location) -> Result<()> {
    if has_primitive(ports, code) || code.target.varyings_are_elements {
        Ok(())
    } else {
        fail(message::no_primitive(location))
    }
}

/// Gives the stream's number.
pub fn declare_stream(ports: &mut Ports, code: &mut Emitter<'_>, id: VariableId) -> Result<Value> {
    let parameter = &code.program[id];
    ensure!(code.target.profile.stage == Stage::Geometry, message::streams_need_geometry(parameter.location));
    ensure!(parameter.modifiers.direction() == Direction::InOut, message::stream_not_inout(parameter.location));
    let (object, count) =
        (code.types.object(code.types.component_type(parameter.ty, 0)), code.types.components(parameter.ty));
    let (Some(object @ Object { kind: ObjectKind::Stream(kind), .. }), 1) = (object, count) else {
        return fail(message::stream_not_alone(parameter.location));
    };
    let is_in_struct = code.types.object(code.types.innermost(parameter.ty).0).is_none();
    ensure!(!is_in_struct || code.target.streams > 1, message::stream_in_struct(parameter.location));
    let topology = match kind {
        StreamKind::Point => OutputTopology::PointList,
        StreamKind::Line => OutputTopology::LineStrip,
        StreamKind::Triangle => OutputTopology::TriangleStrip,
    };
    // A stream's own semantic does not override those of its vertex.
    let has_semantics = code.types.fields(object.element).iter().any(|field| field.semantic.is_some());
    let semantic = if has_semantics { None } else { parameter.semantic };
    let vertex =
        Declared { ty: object.element, majority: object.majority, semantic, ..Declared::variable(code.program, id) };
    let number = code.builder.int(ports.streams.len() as u32);
    ports.streams.push(Stream { vertex, topology, is_used: false, port: None });
    Ok(number)
}

/// Records the topologies, once it is known which streams are used.
pub fn declare_streams(ports: &mut Ports, code: &mut Emitter<'_>) -> Result<()> {
    if code.target.varyings_are_elements {
        ensure!(!ports.streams.is_empty(), message::no_stream(code.location()));
        ensure!(
            ports.streams.len() <= code.target.streams,
            message::too_many_streams(code.location(), code.target.profile, code.target.streams)
        );
        ports.streams.iter_mut().for_each(|stream| stream.is_used = true);
    }
    if code.target.varyings_are_variables || code.target.varyings_are_elements {
        declare_unwritten_streams(ports, code)?;
    }
    let streams = &mut code.interface.properties.geometry.streams;
    let used = || ports.streams.iter().enumerate().filter(|(_, stream)| stream.is_used);
    for (number, stream) in used() {
        let is_points = stream.topology == OutputTopology::PointList;
        ensure!(is_points || used().count() == 1, message::streams_not_points(stream.vertex.location));
        streams[number] = Some(stream.topology);
    }
    Ok(())
}

/// DXC gives every stream its locations, and takes the topology from the declaration.
fn declare_unwritten_streams(ports: &mut Ports, code: &mut Emitter<'_>) -> Result<()> {
    for number in 0..ports.streams.len().min(code.target.streams) {
        if let Stream { vertex, port: None, .. } = ports.streams[number] {
            Rows::outputs(ports, code, number).declare(vertex)?;
        }
    }
    if ports.streams.iter().all(|stream| !stream.is_used) {
        code.interface.properties.geometry.streams[0] = ports.streams.first().map(|it| it.topology);
    }
    Ok(())
}

fn use_stream(ports: &mut Ports, code: &Emitter<'_>, stream: Value) -> Result<usize> {
    let most = code.target.streams;
    match code.constant(stream).map(|number| number as usize) {
        Some(number) if number < most.min(ports.streams.len()) => {
            ports.streams[number].is_used = true;
            Ok(number)
        }
        Some(_) => fail(message::too_many_streams(code.location(), code.target.profile, most)),
        None => fail(message::stream_not_known(code.location())),
    }
}

pub fn append(ports: &mut Ports, code: &mut Emitter<'_>, stream: Value, mut vertex: Values) -> Result<()> {
    let number = use_stream(ports, code, stream)?;
    let declared = ports.streams[number].vertex;
    let port = match ports.streams[number].port.take() {
        Some(port) => port,
        None => Rows::outputs(ports, code, number).declare(declared)?,
    };
    code.mark_precise(declared.ty, false, &mut vertex);
    let mut stores = Stores::default();
    stores.add(code, &port, &vertex);
    stores.emit(code);
    ports.streams[number].port = Some(port);
    code.builder.emit(Instruction::of(Op::Emit).with_stream(number as u32), &[]);
    Ok(())
}

pub fn restart_strip(ports: &mut Ports, code: &mut Emitter<'_>, stream: Value) -> Result<()> {
    let number = use_stream(ports, code, stream)?;
    code.builder.emit(Instruction::of(Op::Cut).with_stream(number as u32), &[]);
    Ok(())
}
