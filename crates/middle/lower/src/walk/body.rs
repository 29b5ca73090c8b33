//! The entry point: its parameters become inputs and uniforms, and its results become outputs.

use hlslc_diagnostics::message::sema::uniform_query;
use hlslc_ir::{Body, Builder, Phase};
use hlslc_sema::tree::{Direction, FunctionId, Modifiers, VariableId};
use hlslc_sema::types::{ArrayRole, Contents, TypeId};
use hlslc_target::Stage;

use super::call::run_body;
use super::expression::evaluate;
use super::locate::initial;
use super::statement::{function_body, initialise};
use super::walker::Walker;
use super::{link, mesh};
use crate::emit::Values;
use crate::entry::mesh::check_parameters;
use crate::entry::{
    Declared, Stores, clips_in_code, declare_clip_distances, declare_input, declare_output, geometry, tessellation,
};
use crate::error::{Result, ensure, message};
use crate::lvalue::{Initial, Lvalue, Root, declare_globals, initial_from};

/// Walks the entry point, and then a hull shader's patch-constant function.
pub fn bodies(cx: &mut Walker<'_>) -> Result<Vec<Body>> {
    let main = body(cx, cx.code.checked.entry.function)?;
    let Some(function) = cx.code.checked.entry.attributes.patch_constant_function else { return Ok(vec![main]) };
    cx.turn_to(function);
    let (constants, interface) = (body(cx, function)?, &mut cx.code.interface);
    tessellation::settle(interface, cx.code.target, cx.program[function].location)?;
    let is_implied = cx.code.target.passes_patches && tessellation::passes_through(interface, &main.function);
    Ok(if is_implied { vec![constants] } else { vec![main, constants] })
}

fn body(cx: &mut Walker<'_>, id: FunctionId) -> Result<Body> {
    let (program, function) = (cx.program, &cx.program[id]);
    cx.code.begin_operation(function.location);
    declare_globals(&mut cx.store, &mut cx.code)?;
    for &id in program.statics.iter().filter(|&&id| program.constant_value(id).is_none()) {
        if let Some(initializer) = program[id].initializer {
            initialise(cx, id, initializer)?;
        }
    }
    if cx.code.target.profile.stage == Stage::Library && link::is_routine(&cx.code) {
        link::withhold_statics(cx)?;
    }
    if link::is_routine(&cx.code) { link::take_arguments(cx, id) } else { declare_signatures(cx, id) }?;
    let result = if !cx.code.target.has_jumps {
        // With no early return, the body is walked as that of a call is.
        run_body(cx, function)?
    } else {
        function_body(cx, function)?;
        cx.code.filled(function.return_type, Builder::undefined)?
    };
    if cx.code.is_reachable() {
        cx.code.begin_operation(function.location);
        end_shader(cx, result)?;
    }
    if cx.code.target.profile.stage == Stage::Geometry {
        geometry::declare_streams(&mut cx.store.ports, &mut cx.code)?;
    }
    Ok(Body { phase: cx.store.ports.phase, function: cx.code.take_function(function.location)? })
}

fn declare_signatures(cx: &mut Walker<'_>, id: FunctionId) -> Result<()> {
    let (program, function) = (cx.program, &cx.program[id]);
    // The result is the first output, but as in fxc a fault of the inputs is found before one of it.
    let parameters = &program[function.parameters];
    let inputs = parameters.iter().take_while(|&&it| program[it].modifiers.direction() == Direction::In).count();
    parameters[..inputs].iter().try_for_each(|&parameter| declare_parameter(cx, parameter))?;
    if function.return_type != TypeId::VOID {
        cx.store.ports.result = Some(declare_output(&mut cx.store.ports, &mut cx.code, Declared::result(program, id))?);
    }
    parameters[inputs..].iter().try_for_each(|&parameter| declare_parameter(cx, parameter))?;
    tessellation::check_inputs(&mut cx.code, function.location)?;
    if cx.code.target.profile.stage == Stage::Geometry {
        geometry::check_input(&cx.store.ports, &cx.code, function.location)?;
    }
    if cx.code.target.profile.stage == Stage::Mesh {
        check_parameters(&cx.store.ports, &cx.code, function.location)?;
    }
    tessellation::pass_patch_through(&mut cx.store.ports, &mut cx.code)?;
    declare_clip_distances(&mut cx.store.ports, &mut cx.code)
}

fn declare_parameter(cx: &mut Walker<'_>, id: VariableId) -> Result<()> {
    let parameter = &cx.program[id];
    let (contents, direction) = (cx.types.contents(parameter.ty), parameter.modifiers.direction());
    cx.code.begin_operation(parameter.location);
    ensure!(!cx.types.has_queries(parameter.ty), uniform_query(parameter.location, cx.code.name(parameter.name)));
    if parameter.modifiers.intersects(Modifiers::MESH) {
        return mesh::declare_parameter(cx, id);
    }
    if contents.contains(Contents::STREAMS) {
        let number = geometry::declare_stream(&mut cx.store.ports, &mut cx.code, id)?;
        return cx.bind(id, Initial::Values(Values::from_slice(&[number])));
    }
    let argument = cx.code.checked.entry.arguments.iter().find(|(parameter, _)| *parameter == id);
    let initial = if direction == Direction::Out {
        Initial::Unset
    } else if let Some(&(_, argument)) = argument {
        initial(cx, id, argument)?
    } else {
        // A patch of empty structs still says how many control points there are.
        let is_patch = cx.types.array(parameter.ty).is_some_and(|array| array.role != ArrayRole::Plain)
            || cx.code.target.varyings_are_elements && parameter.modifiers.intersects(Modifiers::PRIMITIVE);
        let is_uniform =
            parameter.modifiers.contains(Modifiers::UNIFORM) || !contents.contains(Contents::NUMBERS) && !is_patch;
        let source = if is_uniform && cx.code.interface.prototype.is_none() {
            Lvalue::uniform(&mut cx.code, id)
        } else {
            let (port, vertex) = declare_input(&mut cx.store.ports, &mut cx.code, id)?;
            Lvalue::new(Root::Input { port, vertex }, parameter.ty)
        };
        initial_from(&mut cx.store, &mut cx.code, id, source)?
    };
    if direction != Direction::In {
        let is_control_point = cx.code.target.profile.stage == Stage::Hull && cx.store.ports.phase == Phase::Main;
        ensure!(
            !is_control_point || cx.code.target.varyings_are_elements,
            message::hull_output_parameter(parameter.location)
        );
        let port = declare_output(&mut cx.store.ports, &mut cx.code, Declared::variable(cx.program, id))?;
        cx.store.ports.outputs.push((id, port));
    }
    cx.bind(id, initial)
}

/// Stores the outputs and ends the shader.
pub fn end_shader(cx: &mut Walker<'_>, mut result: Values) -> Result<()> {
    let function = &cx.program[cx.store.ports.function];
    cx.code.mark_precise(function.return_type, function.return_modifiers.contains(Modifiers::PRECISE), &mut result);
    if cx.code.interface.routine.is_some() {
        return link::answer(cx, &result).map(|()| cx.code.builder.ret());
    }
    let mut stores = Stores::default();
    let mut incomplete = match &cx.store.ports.result {
        Some(port) if !stores.add(&cx.code, port, &result) => Some(function.name),
        _ => None,
    };
    for position in 0..cx.store.ports.outputs.len() {
        let id = cx.store.ports.outputs[position].0;
        let parameter = cx.variable(id)?;
        let values = cx.read(&parameter)?;
        if !stores.add(&cx.code, &cx.store.ports.outputs[position].1, &values) {
            incomplete = Some(cx.program[id].name);
        }
    }
    if let Some(name) = incomplete
        && cx.code.is_reachable()
    {
        cx.code.object(message::incomplete_output(function.location, cx.code.name(name)));
    }
    for (position, &plane) in cx.code.checked.entry.attributes.clip_planes.iter().enumerate() {
        let (distance, values) = (cx.store.ports.clip_distances[position], evaluate(cx, plane)?);
        if clips_in_code(&mut cx.code, &values, cx.program[plane].location)? {
            stores.add_clip_distance(&mut cx.code, distance, &values);
        }
    }
    if incomplete.is_some() && cx.code.is_reachable() && cx.code.target.needs_whole_writes {
        stores.check_system_values(&cx.code, function.location)?;
    }
    stores.emit(&mut cx.code);
    cx.code.builder.ret();
    Ok(())
}
