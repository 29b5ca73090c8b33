//! The entry point: its parameters become inputs and uniforms, and its results become outputs.

mod geometry;
mod ports;
mod rows;
mod tessellation;

use hlslc_base::limits::ELABORATED_CARRIES;
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{Interface, Signature, Site};
use hlslc_ir::{Body, Builder, Phase, Rules, Slots};
use hlslc_sema::tree::{Direction, FunctionId, Modifiers, VariableId};
use hlslc_sema::types::{ArrayRole, Contents, TypeId};
use hlslc_target::{Profile, Stage};

pub use self::geometry::{append, restart_strip};
use self::ports::Port;
pub use self::ports::{Ports, read_varying};
use self::rows::Declared;
use crate::budget::{Budget, too_many_carries};
use crate::context::{Context, Values};
use crate::error::{BAD_PRIMITIVE, BAD_SIGNATURE, INCOMPLETE_OUTPUT, Result, fail};
use crate::linkage::Linkage;
use crate::needs::Needs;
use crate::place::{self, Place, Root};
use crate::resources::{self, Resources};
use crate::sites::Path;
use crate::statement::{self, Jumps, Return};
use crate::variables::{self, Initial, Variables};
use crate::{Input, Options, call};

/// What the bodies of one shader share.
pub struct Description {
    pub interface: Interface,
    pub resources: Resources,
    pub linkage: Linkage,
    pub warnings: Vec<Diagnostic>,
}

impl Description {
    pub fn new(input: Input<'_>, profile: Profile) -> Self {
        let mut interface = Interface::new(profile);
        let (attributes, properties) = (&input.entry.attributes, &mut interface.properties);
        properties.threads = attributes.thread_group_size.unwrap_or_default();
        properties.early_depth_stencil = attributes.early_depth_stencil;
        properties.geometry.max_vertex_count = attributes.max_vertex_count.unwrap_or(0);
        properties.geometry.instances = attributes.instance_count;
        let tessellation = &mut properties.tessellation;
        tessellation.domain = attributes.domain.unwrap_or_default();
        tessellation.partitioning = attributes.partitioning.unwrap_or_default();
        tessellation.output = attributes.output_topology.unwrap_or_default();
        tessellation.output_control_points = attributes.output_control_points.unwrap_or(0);
        tessellation.max_factor = attributes.max_tessellation_factor;
        Self {
            resources: Resources::declare(input, &mut interface),
            interface,
            linkage: Linkage::default(),
            warnings: Vec::new(),
        }
    }
}

pub fn bodies(
    input: Input<'_>,
    options: &Options,
    description: &mut Description,
    needs: &mut Needs,
    budget: &mut Budget,
) -> Result<Vec<Body>> {
    let mut bodies = vec![body(input, options, description, needs, budget, Phase::Main, input.entry.function)?];
    if let Some(function) = input.entry.attributes.patch_constant_function {
        bodies.push(body(input, options, description, needs, budget, Phase::PatchConstant, function)?);
        tessellation::check_factors(&description.interface, input.program[function].location)?;
        let settings = &mut description.interface.properties.tessellation;
        settings.input_control_points = settings.input_control_points.max(1);
        if settings.output_control_points == 0 && description.interface.outputs.is_empty() {
            // fxc declares as many empty control points as come in.
            settings.output_control_points = settings.input_control_points;
        }
        if tessellation::passes_through(&mut description.interface, &bodies[0].function) {
            bodies.remove(0);
        }
    }
    Ok(bodies)
}

fn body(
    input: Input<'_>,
    options: &Options,
    description: &mut Description,
    needs: &mut Needs,
    budget: &mut Budget,
    phase: Phase,
    id: FunctionId,
) -> Result<Body> {
    /// A guess at the instructions of a small shader.
    const CAPACITY: usize = 256;
    let (program, function) = (input.program, &input.program[id]);
    let mut context = Context {
        input,
        program,
        types: &program.types,
        options,
        description,
        needs,
        builder: Builder::new(if input.entry.mentions_precise { Rules::Exact } else { options.rules }, CAPACITY),
        slots: Slots::sparse(),
        variables: Variables::new(program.variables.len()),
        jumps: Jumps::new(Return::Entry),
        path: Path::new(id),
        watch: None,
        ports: Ports::new(id, phase),
        instances: Vec::new(),
        constructed: Vec::new(),
        budget,
    };
    let cx = &mut context;
    cx.begin_operation(function.location);
    variables::begin(cx)?;
    if function.return_type != TypeId::VOID {
        cx.ports.result = Some(declare_output(cx, Declared::result(program, id))?);
    }
    program[function.parameters].iter().try_for_each(|&parameter| declare_parameter(cx, parameter))?;
    if options.profile.stage == Stage::Geometry {
        geometry::check_input(cx, function.location)?;
    }
    tessellation::pass_patch_through(cx)?;
    ports::declare_clip_distances(cx)?;
    let result = if cx.is_for_direct3d9() {
        // Direct3D 9 has no early return, so the body is walked as that of a call is.
        call::run_body(cx, function)?
    } else {
        statement::function_body(cx, function)?;
        cx.filled(function.return_type, Builder::undefined)?
    };
    if cx.builder.is_reachable() {
        cx.begin_operation(function.location);
        finish(cx, result)?;
    }
    if options.profile.stage == Stage::Geometry {
        geometry::declare_streams(cx)?;
    }
    let Some(function) = context.slots.finish(context.builder, ELABORATED_CARRIES) else {
        return too_many_carries(function.location);
    };
    hlslc_ir::check_carries(&function)?;
    Ok(Body { phase, function })
}

fn declare_output(cx: &mut Context<'_>, declared: Declared) -> Result<Port> {
    if cx.options.profile.stage == Stage::Geometry {
        return fail(BAD_SIGNATURE, declared.location, "a geometry shader has no outputs but its streams");
    }
    if cx.types.contents(declared.ty).contains(Contents::OBJECTS) {
        return fail(BAD_SIGNATURE, declared.location, "an entry point cannot return an object");
    }
    match cx.ports.phase {
        Phase::Main => rows::declare(cx, declared, Signature::Output, Site::Output, 0),
        Phase::PatchConstant | Phase::Join => {
            rows::declare(cx, declared, Signature::PatchConstant, Site::PatchOutput, 0)
        }
    }
}

fn declare_parameter(cx: &mut Context<'_>, id: VariableId) -> Result<()> {
    let parameter = &cx.program[id];
    let (contents, direction) = (cx.types.contents(parameter.ty), parameter.modifiers.direction());
    cx.begin_operation(parameter.location);
    if contents.contains(Contents::STREAMS) {
        return geometry::declare_stream(cx, id);
    }
    let initial = if direction == Direction::Out {
        Initial::Unset
    } else if let Some(&(_, argument)) = cx.input.entry.arguments.iter().find(|(parameter, _)| *parameter == id) {
        variables::initial(cx, id, argument)?
    } else {
        // A patch of empty structs still says how many control points there are.
        let is_patch = cx.types.array(parameter.ty).is_some_and(|array| array.role != ArrayRole::Plain);
        let is_uniform =
            parameter.modifiers.contains(Modifiers::UNIFORM) || !contents.contains(Contents::NUMBERS) && !is_patch;
        let source = if is_uniform { resources::place(cx, id) } else { declare_input(cx, id)? };
        variables::initial_from(cx, id, source)?
    };
    if direction != Direction::In {
        if cx.options.profile.stage == Stage::Hull && cx.ports.phase == Phase::Main {
            return fail(BAD_SIGNATURE, parameter.location, "a hull shader must return its control point");
        }
        let port = declare_output(cx, Declared::variable(cx.program, id))?;
        cx.ports.outputs.push((id, port));
    }
    variables::bind(cx, id, initial)
}

fn declare_input(cx: &mut Context<'_>, id: VariableId) -> Result<Place> {
    let (parameter, stage) = (&cx.program[id], cx.options.profile.stage);
    let (declared, array) = (Declared::variable(cx.program, id), cx.types.array(parameter.ty));
    let is_patch = array.is_some_and(|array| array.role != ArrayRole::Plain);
    let (port, vertex) = if is_patch || parameter.modifiers.intersects(Modifiers::PRIMITIVE) {
        let Some(array) = array else {
            return fail(BAD_PRIMITIVE, parameter.location, "an input primitive must be an array");
        };
        let signature = if stage == Stage::Geometry {
            geometry::declare_primitive(cx, parameter, array)?
        } else {
            tessellation::declare_patch(cx, parameter, array)?
        };
        (rows::declare(cx, Declared { ty: array.element, ..declared }, signature, Site::Vertex, 0)?, None)
    } else {
        let signature = if stage == Stage::Domain { Signature::PatchConstant } else { Signature::Input };
        let site = if cx.ports.phase == Phase::PatchConstant { Site::PatchInput } else { Site::Input };
        (rows::declare(cx, declared, signature, site, 0)?, Some(cx.builder.zero()))
    };
    cx.ports.inputs.push((id, port));
    Ok(Place::new(Root::Input { port: cx.ports.inputs.len() - 1, vertex }, parameter.ty))
}

/// Stores the outputs and ends the shader.
pub fn finish(cx: &mut Context<'_>, mut result: Values) -> Result<()> {
    let function = &cx.program[cx.ports.function];
    if cx.input.entry.mentions_precise {
        let is_precise = function.return_modifiers.contains(Modifiers::PRECISE);
        place::mark_precise(&mut cx.builder, cx.types, function.return_type, is_precise, &mut result);
    }
    let mut stores = ports::Stores::default();
    let mut incomplete =
        cx.ports.result.as_ref().filter(|port| !stores.add(&cx.builder, port, &result)).map(|_| function.name);
    for position in 0..cx.ports.outputs.len() {
        let id = cx.ports.outputs[position].0;
        let parameter = variables::place(cx, id)?;
        let values = place::read(cx, &parameter)?;
        if !stores.add(&cx.builder, &cx.ports.outputs[position].1, &values) {
            incomplete = Some(cx.program[id].name);
        }
    }
    if let Some(name) = incomplete.filter(|_| cx.builder.is_reachable()) {
        let message = format!("Output value '{}' is not completely initialized", &cx.input.names[name]);
        cx.description.warnings.push(Diagnostic::warning(INCOMPLETE_OUTPUT, function.location, message));
    }
    stores.add_clip_distances(cx)?;
    if incomplete.is_some() && cx.builder.is_reachable() && cx.options.has_dxbc_limits {
        stores.check_system_values(cx, function.location)?;
    }
    stores.emit(cx);
    cx.builder.ret();
    Ok(())
}
