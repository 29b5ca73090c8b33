//! The input primitive and the output streams of a geometry shader.

use hlslc_base::source::Location;
use hlslc_interface::{InputPrimitive, OutputTopology, Signature, Site};
use hlslc_ir::{Instruction, Op, Value};
use hlslc_sema::tree::{Direction, Modifiers, Variable, VariableId};
use hlslc_sema::types::{Array, ArrayRole, ObjectKind, StreamKind};
use hlslc_target::{Model, Stage};

use super::ports::{Port, Stores};
use super::rows::{self, Declared};
use super::tessellation::MOST_CONTROL_POINTS;
use crate::context::{Context, Values};
use crate::error::{BAD_PRIMITIVE, Result, fail};
use crate::place;
use crate::variables::{self, Initial};

const PRIMITIVES: [(Modifiers, InputPrimitive); 5] = [
    (Modifiers::POINT, InputPrimitive::Point),
    (Modifiers::LINE, InputPrimitive::Line),
    (Modifiers::TRIANGLE, InputPrimitive::Triangle),
    (Modifiers::LINE_ADJACENCY, InputPrimitive::LineAdjacency),
    (Modifiers::TRIANGLE_ADJACENCY, InputPrimitive::TriangleAdjacency),
];

/// As a value, a stream is its number.
pub struct Stream {
    vertex: Declared,
    topology: OutputTopology,
    /// fxc checks a stream only if it is used, and gives it rows only if it is appended to.
    is_used: bool,
    port: Option<Port>,
}

fn has_primitive(cx: &Context<'_>) -> bool {
    let is_array_of_vertices = |parameter: &Variable| {
        parameter.modifiers.intersects(Modifiers::PRIMITIVE)
            || cx.types.array(parameter.ty).is_some_and(|array| array.role != ArrayRole::Plain)
    };
    cx.ports.inputs.iter().any(|&(id, _)| is_array_of_vertices(&cx.program[id]))
}

pub fn declare_primitive(cx: &mut Context<'_>, parameter: &Variable, array: Array) -> Result<Signature> {
    let refuse = |message: &str| fail(BAD_PRIMITIVE, parameter.location, message);
    let named = PRIMITIVES.iter().find(|(modifier, _)| parameter.modifiers.contains(*modifier)).map(|row| row.1);
    if let Some(vertices) = named.map(InputPrimitive::vertices).filter(|&vertices| vertices != array.length) {
        return refuse(&format!("the input primitive has {vertices} vertices, and the array has {}", array.length));
    }
    let primitive = match (array.role, named) {
        (ArrayRole::Plain, Some(primitive)) => primitive,
        (ArrayRole::InputPatch, _)
            if cx.options.profile.model >= Model::V5_0 && array.length <= MOST_CONTROL_POINTS =>
        {
            InputPrimitive::Patch(array.length as u8)
        }
        _ => return refuse(&format!("{} cannot take this patch", cx.options.profile)),
    };
    if has_primitive(cx) && cx.description.interface.properties.geometry.input != primitive {
        return refuse("the input primitive differs from that of an earlier parameter");
    }
    cx.description.interface.properties.geometry.input = primitive;
    Ok(Signature::Input)
}

pub fn check_input(cx: &Context<'_>, location: Location) -> Result<()> {
    if has_primitive(cx) {
        Ok(())
    } else {
        fail(BAD_PRIMITIVE, location, "a geometry shader must take an input primitive")
    }
}

pub fn declare_stream(cx: &mut Context<'_>, id: VariableId) -> Result<()> {
    let parameter = &cx.program[id];
    let refuse = |message| fail(BAD_PRIMITIVE, parameter.location, message);
    if cx.options.profile.stage != Stage::Geometry {
        return refuse("only a geometry shader has output streams");
    }
    if parameter.modifiers.direction() != Direction::InOut {
        return refuse("an output stream must be 'inout'");
    }
    let object =
        cx.types.object(cx.types.component_type(parameter.ty, 0)).filter(|_| cx.types.components(parameter.ty) == 1);
    let Some((object, ObjectKind::Stream(kind))) = object.map(|object| (object, object.kind)) else {
        return refuse("an output stream must be a parameter of its own");
    };
    if cx.types.object(cx.types.innermost(parameter.ty).0).is_none() && cx.options.profile.model < Model::V5_0 {
        return refuse("before shader model 5, an output stream cannot be a member of a struct");
    }
    let topology = match kind {
        StreamKind::Point => OutputTopology::PointList,
        StreamKind::Line => OutputTopology::LineStrip,
        StreamKind::Triangle => OutputTopology::TriangleStrip,
    };
    // A stream's own semantic does not override those of its vertex.
    let has_semantics = cx.types.fields(object.element).iter().any(|field| field.semantic.is_some());
    let semantic = parameter.semantic.filter(|_| !has_semantics);
    let vertex =
        Declared { ty: object.element, majority: object.majority, semantic, ..Declared::variable(cx.program, id) };
    let number = cx.builder.int(cx.ports.streams.len() as u32);
    cx.ports.streams.push(Stream { vertex, topology, is_used: false, port: None });
    variables::bind(cx, id, Initial::Values(Values::from_slice(&[number])))
}

/// Records the topologies, once it is known which streams are used.
pub fn declare_streams(cx: &mut Context<'_>) -> Result<()> {
    if cx.options.varyings_are_variables {
        declare_unwritten_streams(cx)?;
    }
    let streams = &mut cx.description.interface.properties.geometry.streams;
    let used = || cx.ports.streams.iter().enumerate().filter(|(_, stream)| stream.is_used);
    for (number, stream) in used() {
        if used().count() > 1 && stream.topology != OutputTopology::PointList {
            return fail(
                BAD_PRIMITIVE,
                stream.vertex.location,
                "with several output streams, all must be point streams",
            );
        }
        streams[number] = Some(stream.topology);
    }
    Ok(())
}

/// DXC gives every stream its locations, and takes the topology from the declaration.
fn declare_unwritten_streams(cx: &mut Context<'_>) -> Result<()> {
    for number in 0..cx.ports.streams.len().min(most_streams(cx)) {
        if let Stream { vertex, port: None, .. } = cx.ports.streams[number] {
            rows::declare(cx, vertex, Signature::Output, Site::Output, number as u8)?;
        }
    }
    if cx.ports.streams.iter().all(|stream| !stream.is_used) {
        cx.description.interface.properties.geometry.streams[0] = cx.ports.streams.first().map(|it| it.topology);
    }
    Ok(())
}

fn most_streams(cx: &Context<'_>) -> usize {
    if cx.options.profile.model >= Model::V5_0 { 4 } else { 1 }
}

fn use_stream(cx: &mut Context<'_>, stream: Value) -> Result<usize> {
    let most = most_streams(cx);
    let message = match cx.builder.constant(stream).map(|number| number as usize) {
        Some(number) if number < most.min(cx.ports.streams.len()) => {
            cx.ports.streams[number].is_used = true;
            return Ok(number);
        }
        Some(_) => format!("{} has only {most} output streams", cx.options.profile),
        None => "the stream must be one parameter of the entry point, known at compile time".to_owned(),
    };
    fail(BAD_PRIMITIVE, cx.location(), message)
}

pub fn append(cx: &mut Context<'_>, stream: Value, mut vertex: Values) -> Result<()> {
    let number = use_stream(cx, stream)?;
    let declared = cx.ports.streams[number].vertex;
    let port = match cx.ports.streams[number].port.take() {
        Some(port) => port,
        None => rows::declare(cx, declared, Signature::Output, Site::Output, number as u8)?,
    };
    if cx.input.entry.mentions_precise {
        place::mark_precise(&mut cx.builder, cx.types, declared.ty, false, &mut vertex);
    }
    let mut stores = Stores::default();
    stores.add(&cx.builder, &port, &vertex);
    stores.emit(cx);
    cx.ports.streams[number].port = Some(port);
    cx.builder.emit(Instruction::of(Op::Emit).with_stream(number as u32), &[]);
    Ok(())
}

pub fn restart_strip(cx: &mut Context<'_>, stream: Value) -> Result<()> {
    let number = use_stream(cx, stream)?;
    cx.builder.emit(Instruction::of(Op::Cut).with_stream(number as u32), &[]);
    Ok(())
}
