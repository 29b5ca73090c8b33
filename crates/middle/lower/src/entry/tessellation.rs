//! The patches and factors of hull and domain shaders.

use hlslc_base::source::Location;
use hlslc_interface::{ComponentType, Interface, Signature, Site, SystemValue, Varying};
use hlslc_ir::{Function, Op, Phase, Type, Value, VaryingComponent};
use hlslc_sema::tree::{Variable, VariableId};
use hlslc_sema::types::{Array, ArrayRole, TypeId};
use hlslc_target::{Stage, Target};

use super::ports::{Declared, Ports};
use super::rows::Rows;
use super::system_values::factors;
use crate::emit::Emitter;
use crate::error::{Result, ensure, fail, message};

pub const MOST_CONTROL_POINTS: u32 = 32;

/// Checks a parameter that is a patch or names a primitive, and says which signature its control points have.
pub fn declare_patch(ports: &Ports, code: &mut Emitter<'_>, parameter: &Variable, array: Array) -> Result<Signature> {
    let (program, profile) = (code.program, code.target.profile);
    ensure!(array.role != ArrayRole::Plain, message::primitive_needs_geometry(parameter.location));

    let has_role =
        |id: &_| program.types.array(program.variables[*id].ty).is_some_and(|other| other.role == array.role);
    ensure!(!ports.inputs.iter().any(|(id, _)| has_role(id)), message::patch_repeated(parameter.location));
    let main = &program[code.checked.entry.function];
    let control_point = passed_patch(code).map_or(main.return_type, |(_, patch)| patch.element);
    let (settings, by_semantics) = (&mut code.interface.properties.tessellation, code.target.varyings_are_elements);
    match (profile.stage, ports.phase, array.role) {
        (Stage::Hull, _, ArrayRole::InputPatch) => {
            let in_main = program[main.parameters].iter().copied().find(has_role).map(|id| program[id].ty);
            let agrees = |ty| {
                ty == parameter.ty || by_semantics && code.types.array(ty).is_some_and(|it| it.length == array.length)
            };
            ensure!(in_main.is_none_or(agrees), message::input_patches_differ(parameter.location));
        }
        (Stage::Hull, Phase::PatchConstant, ArrayRole::OutputPatch) => {
            let agrees =
                (by_semantics || array.element == control_point) && array.length == settings.output_control_points;
            ensure!(agrees, message::output_patches_differ(parameter.location));
            return Ok(Signature::Output);
        }
        (Stage::Domain, _, ArrayRole::OutputPatch) => {}
        _ => return fail(message::misplaced_patch(parameter.location, profile)),
    }
    settings.input_control_points = array.length;
    Ok(Signature::Input)
}

/// The input patch of a control point function that returns nothing, and so passes that patch on.
fn passed_patch(code: &Emitter<'_>) -> Option<(VariableId, Array)> {
    let (program, entry) = (code.program, code.checked.entry);
    let (main, count) = (&program[entry.function], entry.attributes.output_control_points?);
    let mut arrays = program[main.parameters].iter().filter_map(|&id| Some((id, code.types.array(program[id].ty)?)));
    let passes = main.return_type == TypeId::VOID && code.target.passes_patches;
    arrays.find(|(_, it)| passes && (it.role, it.length) == (ArrayRole::InputPatch, count))
}

/// Copies each invocation's control point to the outputs, if the function passes its patch on.
pub fn pass_patch_through(ports: &mut Ports, code: &mut Emitter<'_>) -> Result<()> {
    let (Phase::Main, Some((id, patch))) = (ports.phase, passed_patch(code)) else { return Ok(()) };
    let Some((_, inputs)) = ports.inputs.iter().find(|(input, _)| *input == id).cloned() else { return Ok(()) };
    let declared = Declared { ty: patch.element, ..Declared::variable(code.program, id) };
    let outputs = Rows::outputs(ports, code, 0).declare(declared)?;
    let number = Varying::new("SV_OutputControlPointID", 0, ComponentType::Uint, 1);
    let (signature, varying) = Rows::new(ports, code, Signature::Input, Site::Input).add(number, 0)?;
    let zero = code.zero();
    let own = code.builder.input(Type::Int, VaryingComponent { signature, varying, component: 0 }, zero, zero);
    for (input, output) in inputs.into_iter().flatten().zip(outputs.into_iter().flatten()) {
        let ty = Type::of_component(code.interface.inputs[input.varying].component_type);
        let value = code.builder.input(ty, input, own, zero);
        code.builder.output(output, zero, value);
    }
    Ok(())
}

/// The first kind of factor of which the patch constants have too few or too many, and the right count.
fn inexact_factors(interface: &Interface) -> Option<(&'static str, usize)> {
    let is_inexact = |&(value, _, count): &(SystemValue, &str, usize)| {
        let rows = || interface.patch_constants.iter().filter(|row| row.system_value == value);
        rows().count() != count || rows().any(|row| row.semantic_index as usize >= count)
    };
    factors(interface.properties.tessellation.domain).into_iter().find(is_inexact).map(|(_, name, count)| (name, count))
}

/// Checks the inputs as a whole. A domain shader links only if it takes the factors that the hull shader gives.
pub fn check_inputs(code: &mut Emitter<'_>, location: Location) -> Result<()> {
    if code.target.profile.stage == Stage::Domain
        && let Some((name, count)) = inexact_factors(&code.interface)
    {
        code.object(message::unread_factors(location, count, name));
    }
    let points = code.interface.properties.tessellation.input_control_points;
    ensure!(points <= MOST_CONTROL_POINTS, message::too_many_control_points(location));
    Ok(())
}

/// Checks that a hull shader gives exactly the factors of its domain, and counts its control points.
pub fn settle(interface: &mut Interface, target: &Target, location: Location) -> Result<()> {
    // For DXC's SPIR-V any one will do.
    let has_edges = || interface.patch_constants.iter().any(|row| row.system_value == SystemValue::TessFactor);
    if !(target.varyings_are_strict && has_edges())
        && let Some((name, count)) = inexact_factors(interface)
    {
        return fail(message::missing_factors(location, count, name));
    }
    let settings = &mut interface.properties.tessellation;
    settings.input_control_points = settings.input_control_points.max(1);
    if settings.output_control_points == 0 && interface.outputs.is_empty() {
        // fxc declares as many empty control points as come in.
        settings.output_control_points = settings.input_control_points;
    }
    Ok(())
}

/// Whether a control point function only copies its input, which the pipeline does when there is none. If so, this
/// marks the copied rows as used.
pub fn passes_through(interface: &mut Interface, function: &Function) -> bool {
    let inputs: Vec<_> = interface.inputs.enumerate().filter(|(_, row)| !row.is_special()).collect();
    let settings = &interface.properties.tessellation;
    let shape = |(position, row): (usize, &Varying)| {
        let packing = (row.starts_register || position == 0, row.array.map(|array| array.rows), row.interpolation);
        (row.system_value, row.component_type, row.components, packing)
    };
    let shapes = inputs.iter().map(|&(_, row)| row).enumerate().map(shape);
    let are_alike = shapes.eq(interface.outputs.iter().enumerate().map(shape));
    if settings.input_control_points != settings.output_control_points || !are_alike {
        return false;
    }
    let is_own_point = |vertex: Value| {
        let row = || &interface.varyings(function[vertex].varying().signature)[function[vertex].varying().varying];
        function[vertex].op == Op::Input && row().system_value == SystemValue::OutputControlPointId
    };
    let is_copy = |store: Value| {
        let Some([_, value]) = function.matches(store, Op::Output) else { return false };
        let Some([vertex, row]) = function.matches(value, Op::Input) else { return false };
        let output = function[store].varying();
        let input =
            VaryingComponent { signature: Signature::Input, varying: inputs[output.varying.index()].0, ..output };
        function[value].varying() == input && is_own_point(vertex) && function.constant(row) == Some(0)
    };
    let writes = || function.values().filter(|&value| function[value].op.writes());
    let components: usize = interface.outputs.iter().map(|row| usize::from(row.components)).sum();
    if !function.contents.is_empty() || writes().count() != components || !writes().all(is_copy) {
        return false;
    }
    let copied = interface.inputs.iter_mut().chain(interface.outputs.iter_mut()).filter(|row| !row.is_special());
    copied.for_each(|row| row.always_used = (1 << row.components) - 1);
    true
}
