//! The patches and factors of hull and domain shaders.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::lower as message;
use hlslc_interface::{ComponentType, Domain, Interface, Signature, Site, SystemValue, Varying};
use hlslc_ir::{Function, Op, Phase, Type, Value, VaryingComponent};
use hlslc_sema::tree::{Modifiers, Variable, VariableId};
use hlslc_sema::types::{Array, ArrayRole, TypeId};
use hlslc_target::Stage;

use super::ports::{Declared, Ports};
use super::rows;
use crate::emit::Emitter;
use crate::error::{Result, fail};

pub const MOST_CONTROL_POINTS: u32 = 32;

/// Checks a patch parameter, and says which signature its control points have.
pub fn declare_patch(ports: &Ports, code: &mut Emitter<'_>, parameter: &Variable, array: Array) -> Result<Signature> {
    let (program, profile) = (code.program, code.target.profile);
    if parameter.modifiers.intersects(Modifiers::PRIMITIVE) && array.role == ArrayRole::Plain {
        return fail(message::primitive_needs_geometry(parameter.location));
    }
    if array.length > MOST_CONTROL_POINTS {
        return fail(message::too_many_control_points(parameter.location));
    }
    let has_role =
        |id: &_| program.types.array(program.variables[*id].ty).is_some_and(|other| other.role == array.role);
    if ports.inputs.iter().any(|(id, _)| has_role(id)) {
        return fail(message::patch_repeated(parameter.location));
    }
    let main = &program[code.checked.entry.function];
    let control_point = passed_patch(code).map_or(main.return_type, |(_, patch)| patch.element);
    let settings = &mut code.interface.properties.tessellation;
    match (profile.stage, ports.phase, array.role) {
        (Stage::Hull, _, ArrayRole::InputPatch) => {
            if program[main.parameters].iter().copied().find(has_role).is_some_and(|id| program[id].ty != parameter.ty)
            {
                return fail(message::input_patches_differ(parameter.location));
            }
        }
        (Stage::Hull, Phase::PatchConstant, ArrayRole::OutputPatch) => {
            if (array.element, array.length) != (control_point, settings.output_control_points) {
                return fail(message::output_patches_differ(parameter.location));
            }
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
    let (main, count) =
        (&code.program[code.checked.entry.function], code.checked.entry.attributes.output_control_points?);
    let mut arrays =
        code.program[main.parameters].iter().filter_map(|&id| Some((id, code.types.array(code.program[id].ty)?)));
    arrays.find(|(_, array)| {
        main.return_type == TypeId::VOID && (array.role, array.length) == (ArrayRole::InputPatch, count)
    })
}

/// Copies each invocation's control point to the outputs, if the function passes its patch on.
pub fn pass_patch_through(ports: &mut Ports, code: &mut Emitter<'_>) -> Result<()> {
    let Some((id, patch)) = passed_patch(code).filter(|_| ports.phase == Phase::Main) else { return Ok(()) };
    let Some((_, inputs)) = ports.inputs.iter().find(|(input, _)| *input == id).cloned() else { return Ok(()) };
    let declared = Declared { ty: patch.element, ..Declared::variable(code.program, id) };
    let outputs = rows::declare(ports, code, declared, Signature::Output, Site::Output, 0)?;
    let number = Varying::new("SV_OutputControlPointID", 0, ComponentType::Uint, 1);
    let (signature, varying) = rows::add(ports, code, number, Signature::Input, Site::Input, 0)?;
    let zero = code.builder.zero();
    let own = code.builder.input(Type::Int, VaryingComponent { signature, varying, component: 0 }, zero, zero);
    for (input, output) in inputs.into_iter().flatten().zip(outputs.into_iter().flatten()) {
        let is_float = code.interface.inputs[input.varying].component_type == ComponentType::Float;
        let value = code.builder.input(if is_float { Type::Float } else { Type::Int }, input, own, zero);
        code.builder.output(output, zero, value);
    }
    Ok(())
}

/// A hull shader must give exactly the factors of its domain.
pub fn check_factors(interface: &Interface, location: Location) -> Result<()> {
    let (edges, inside) = match interface.properties.tessellation.domain {
        Domain::Isoline => (2, 0),
        Domain::Triangle => (3, 1),
        Domain::Quad => (4, 2),
    };
    for (value, name, count) in [
        (SystemValue::TessFactor, "SV_TessFactor", edges),
        (SystemValue::InsideTessFactor, "SV_InsideTessFactor", inside),
    ] {
        let rows = || interface.patch_constants.iter().filter(|row| row.system_value == value);
        if rows().count() != count || rows().any(|row| row.semantic_index as usize >= count) {
            return fail(message::wrong_factor_count(location, count, name));
        }
    }
    Ok(())
}

/// Whether a control point function only copies its input, which the pipeline does when there is none. If so, this
/// marks the copied rows as used.
pub fn passes_through(interface: &mut Interface, function: &Function) -> bool {
    let is_numbered = |row: &&Varying| !row.is_special();
    let inputs: Vec<_> = interface.inputs.enumerate().filter(|(_, row)| is_numbered(row)).collect();
    let settings = &interface.properties.tessellation;
    let is_alike = |position: usize, input: &Varying, output: &Varying| {
        let shape = |row: &Varying| {
            let packing = (row.starts_register || position == 0, row.array.map(|array| array.rows), row.interpolation);
            (row.system_value, row.component_type, row.components, packing)
        };
        shape(input) == shape(output)
    };
    if settings.input_control_points != settings.output_control_points
        || inputs.len() != interface.outputs.len()
        || !inputs
            .iter()
            .zip(interface.outputs.enumerate())
            .all(|((_, input), (id, output))| is_alike(id.index(), input, output))
    {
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
    let copied = interface.inputs.iter_mut().chain(interface.outputs.iter_mut()).filter(|row| is_numbered(&&**row));
    copied.for_each(|row| row.always_used = (1 << row.components) - 1);
    true
}
