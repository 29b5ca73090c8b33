//! From an optimised module to the description of its DXIL. A declaration that DXC or the validator would refuse is an
//! error here. What depends on the very instructions is left to [`survey`].

mod bindings;
mod dependencies;
mod layouts;
mod needs;
mod packing;
mod resources;
mod rules;
mod signatures;
mod survey;

use hlslc_base::{IdVec, Ordinal};
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{Interface, ResourceId, Routine, Signature, Subobject, Type, TypeClass, TypeId, VaryingId};
use hlslc_ir::{Liveness, Module, find_usage};

pub use self::layouts::numbers;
pub use self::needs::Needs;
pub use self::resources::{Bound, Handle};
use self::resources::{Handles, User};
pub use self::signatures::Cell;
pub use self::survey::{survey, survey_library};
use crate::description::{Description, Flags, Library, Member, Parameter, Range, Validator};
use crate::options::{Export, Options, Source};

type Cells = [IdVec<VaryingId, Option<Cell>>; 3];

/// A description, and where each part of the interface lies in it.
pub struct Declared {
    pub description: Description,
    /// It is a function of a library, whose description has no resources.
    pub is_member: bool,
    cells: Cells,
    handles: Handles,
}

impl Declared {
    /// `None` for a system value that an operation of its own reads.
    pub fn cell(&self, signature: Signature, varying: VaryingId) -> Option<Cell> {
        self.cells[signature as usize][varying]
    }

    /// That of a resource which live code uses. `element` is the index into it, if that is a constant.
    pub fn handle(&self, resource: ResourceId, element: Option<u32>) -> Handle {
        self.handles.get(resource, element)
    }
}

/// `liveness` has an entry for each body.
pub fn declare(module: &Module, liveness: &[Liveness], options: &Options<'_>) -> Result<Declared, Diagnostic> {
    let user = User { module, liveness, placement: find_usage(module, liveness) };
    let (mut description, cells) = declare_stage(&user, options)?;
    description.flags |= of_options(options);
    let (mut handles, _) = resources::declare(&mut description, std::slice::from_ref(&user), options)?;
    if options.validator >= Validator::DEPENDENCIES {
        description.dependencies = dependencies::find(&description, module, liveness, &cells);
    }
    Ok(Declared { description, is_member: false, cells, handles: handles.remove(0) })
}

/// Gives a library that has no members yet, and what each is to declare.
pub fn declare_library(source: &Source<'_>, options: &Options<'_>) -> Result<(Library, Vec<Declared>), Diagnostic> {
    let mut whole = Description::new(source.profile, options.validator);
    (whole.creator, whole.flags) = (options.creator.into(), of_options(options));
    let users = source.members.iter().map(|&Export { module, liveness, .. }| User {
        module,
        liveness,
        placement: find_usage(module, liveness),
    });
    let users: Vec<_> = users.collect();
    let (handles, origins) = resources::declare(&mut whole, &users, options)?;
    let mut members = Vec::with_capacity(users.len());
    for ((user, handles), export) in users.iter().zip(handles).zip(source.members) {
        let (description, cells) = declare_stage(user, &Options { entry_name: export.symbol, ..*options })?;
        members.push(Declared { description, is_member: true, cells, handles });
    }
    let symbol = |(range, origin): (&Range, Ordinal)| match source.resources.binary_search_by_key(&origin, |it| it.0) {
        Ok(position) => source.resources[position].1.clone(),
        Err(_) => range.name.clone(),
    };
    let symbols = whole.ranges.iter().zip(origins).map(symbol).collect();
    let subobjects = source.subobjects.iter().map(|(it, data)| (Subobject::clone(it), data.clone())).collect();
    Ok((Library { subobjects, whole, symbols, binding_space: options.binding_space, members: Vec::new() }, members))
}

fn of_options(options: &Options<'_>) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::NOT_OPTIMISED, options.is_not_optimised);
    flags.set(Flags::ALL_RESOURCES_BOUND, options.all_resources_bound);
    flags.set(Flags::NATIVE_16_BITS, options.has_16_bit_types);
    flags
}

/// All but the resources.
fn declare_stage(user: &User<'_>, options: &Options<'_>) -> Result<(Description, Cells), Diagnostic> {
    let interface = &user.module.interface;
    let mut description = Description::new(interface.profile, options.validator);
    (description.creator, description.entry_name) = (options.creator.into(), options.entry_name.into());
    description.properties = interface.properties.clone();
    description.flags.set(Flags::EARLY_DEPTH_STENCIL, interface.properties.early_depth_stencil);
    description.flags.set(Flags::NATIVE_16_BITS, options.has_16_bit_types);
    let mut cells = Cells::default();
    for signature in Signature::ALL {
        cells[signature as usize] = signatures::declare(&mut description, interface, signature, options)?;
    }
    rules::check_stage(&description, &user.placement)?;
    Ok((description, cells))
}

/// The member that a declared function is, once its code is surveyed.
pub fn member(description: Description, interface: &Interface) -> Member {
    let Some(routine) = &interface.routine else {
        return Member { description, parameters: vec![Parameter::default()], payload: 0, attributes: 0 };
    };
    let size = |position: usize| match routine.parameters.get(position) {
        Some(formal) if interface.profile.stage.traces_rays() => interface.types[formal.ty].stride,
        _ => 0,
    };
    Member { description, parameters: parameters(interface, routine), payload: size(0), attributes: size(1) }
}

/// The result comes first.
pub fn parameters(interface: &Interface, routine: &Routine) -> Vec<Parameter> {
    let leaf = |ty: TypeId| numbers(&interface.types[ty]);
    let result = Parameter { passes_in: false, passes_out: true, leaf: routine.result.and_then(leaf) };
    let nothing = routine.result.filter(|&ty| !is_value(&interface.types[ty])).map(|_| Parameter::default());
    let own = routine.parameters.iter().map(|it| Parameter {
        passes_in: it.passes_in,
        passes_out: it.passes_out,
        leaf: leaf(it.ty),
    });
    nothing.into_iter().chain([result]).chain(own).collect()
}

/// Whether it is passed and returned itself. Anything else is passed by its address, and a result through a first parameter.
pub fn is_value(ty: &Type) -> bool {
    ty.elements == 0 && ty.class != TypeClass::Struct
}
