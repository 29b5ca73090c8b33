//! The functions that a library exports. Each is an entry point whose parameters pass in registers.

use hlslc_base::{Interner, Location, Symbol};
use hlslc_diagnostics::message::library as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_interface::{Interpolation, Parameter, Prototype, Type};
use rustc_hash::FxHashSet;

use crate::describe::numeric_type;
use crate::entry::{Entry, EntryAttributes, entry_with_arguments};
use crate::options::Options;
use crate::tree::{Buffer, BufferKind, Direction, Function, Modifiers, Program, Variable};
use crate::types::{ScalarType, TypeId, TypeKind};

/// In order of declaration.
pub fn exports(
    program: &Program,
    names: &Interner,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Entry>, Reported> {
    check_declarations(program, names).map_err(|error| diagnostics.fail(error))?;
    if let Some(class) = program.types.structs.iter().find(|declared| declared.is_class) {
        diagnostics.push(message::class(class.location));
        diagnostics.check()?;
    }
    let (mut entries, mut taken) = (Vec::new(), FxHashSet::<Symbol>::default());
    for (id, function) in program.functions.enumerate().filter(|(_, function)| function.is_exported) {
        if !taken.insert(function.name) {
            return Err(diagnostics.fail(message::overloaded_export(function.location, &names[function.name])));
        }
        let prototype = Some(prototype(program, names, function).map_err(|error| diagnostics.fail(error))?);
        let entry = entry_with_arguments(program, names, (id, &[]), options, diagnostics)?;
        // A `uniform` parameter passes as any other does.
        let parameters = Buffer { members: Vec::new(), size: 0, ..entry.parameters };
        entries.push(Entry { prototype, parameters, attributes: EntryAttributes::default(), ..entry });
    }
    if entries.is_empty() { Err(diagnostics.fail(message::no_exports(Location::NONE))) } else { Ok(entries) }
}

/// fxc refuses these even where no exported function uses them.
fn check_declarations(program: &Program, names: &Interner) -> Result<(), Diagnostic> {
    let buffers = program.buffers.iter().filter(|buffer| buffer.kind == BufferKind::Texture);
    if let Some(member) = buffers.flat_map(|buffer| &buffer.members).next() {
        let variable = &program[member.variable];
        return Err(message::texture_buffer(variable.location, &names[variable.name]));
    }
    program.types.structs.iter().try_for_each(|declared| match program.types.kind(declared.ty) {
        TypeKind::Interface(_) => Err(message::interface(declared.location)),

        _ => Ok(()),
    })
}

fn prototype(program: &Program, names: &Interner, function: &Function) -> Result<Prototype, Diagnostic> {
    let (name, mut prototype) = (&names[function.name], Prototype::default());
    let describe = |variable: &Variable| {
        let (own, location) = (&names[variable.name], variable.location);
        let ty = match variable.ty.numeric() {
            Some(numeric) if numeric.scalar == ScalarType::Double => {
                return Err(message::double_parameter(location, name, own));
            }
            Some(numeric) => Type { name: String::new(), ..numeric_type(numeric, variable.majority) },
            None if variable.ty == TypeId::VOID => Type::default(),
            None => return Err(message::invalid_parameter(location, name, own)),
        };
        let semantic = variable.semantic.map(|semantic| names[semantic.text].into());
        Ok(Parameter::new(own.into(), semantic, ty, interpolation(variable.modifiers)))
    };
    let result = Variable {
        majority: function.return_majority,
        modifiers: function.return_modifiers,
        semantic: function.return_semantic,
        ..Variable::local(function.name, function.return_type, function.location)
    };
    prototype.push(describe(&result)?, false, result.ty != TypeId::VOID);
    for &id in &program[function.parameters] {
        let direction = program[id].modifiers.direction();
        prototype.push(describe(&program[id])?, direction != Direction::Out, direction != Direction::In);
    }
    if !prototype.fits_registers() {
        return Err(message::too_many_parameters(function.location, name, Prototype::MOST_REGISTERS));
    }
    Ok(prototype)
}

/// What fxc records. It tells few modes apart, and linking reads none.
fn interpolation(modifiers: Modifiers) -> Option<Interpolation> {
    if modifiers.contains(Modifiers::NO_INTERPOLATION) {
        Some(Interpolation::Constant)
    } else if modifiers.contains(Modifiers::SAMPLE) {
        Some(Interpolation::NoPerspectiveSample)
    } else if modifiers.intersects(Modifiers::INTERPOLATION) {
        Some(Interpolation::NoPerspectiveCentroid)
    } else {
        None
    }
}
