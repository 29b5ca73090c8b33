//! How the components of the entry point's parameters map to signature rows.

use hlslc_base::intern::Symbol;
use hlslc_base::source::Location;
use hlslc_interface::{Interface, OutputTopology, Signature, SystemValue, VaryingId};
use hlslc_ir::{Phase, VaryingComponent};
use hlslc_sema::tree::{Annotated, FunctionId, Modifiers, Program, Semantic, Variable, VariableId};
use hlslc_sema::types::{Field, Majority, StructId, TypeId};
use hlslc_target::{Stage, Target};
use smallvec::SmallVec;

/// For each component of a parameter, or of one vertex of it, where it lies. An object lies nowhere, and neither does
/// an input that the stage lacks.
pub type Port = SmallVec<[Option<VaryingComponent>; 16]>;

pub struct Ports {
    pub function: FunctionId,
    pub phase: Phase,
    pub inputs: Vec<(VariableId, Port)>,
    pub outputs: Vec<(VariableId, Port)>,
    pub result: Option<Port>,
    pub(super) streams: Vec<Stream>,
    /// Each array that a mesh shader puts out, by its modifier, with the port of one element.
    pub mesh: Vec<(Modifiers, Port)>,
    /// Each input row, and whether it is a row of a row-major matrix.
    pub(super) row_majors: SmallVec<[((Signature, VaryingId), bool); 16]>,
    /// One for each plane of the `clipplanes` attribute.
    pub clip_distances: Vec<VaryingComponent>,
}

impl Ports {
    pub fn new(function: FunctionId, phase: Phase) -> Self {
        let (inputs, outputs, streams, mesh, row_majors, clip_distances) = Default::default();
        Self { function, phase, inputs, outputs, result: None, streams, mesh, row_majors, clip_distances }
    }
}

/// The rows from one of `length` elements of `step` components to the next, if they are rows of one array that can
/// be indexed.
pub fn row_step(
    interface: &Interface,
    target: &Target,
    port: &Port,
    start: u32,
    (step, length): (u32, u32),
) -> Option<u32> {
    let at = |component: u32| port.get(component as usize).copied().flatten();
    let (first, second) = (at(start)?, at(start + step)?);
    let rows = interface.varyings(first.signature);
    let row = &rows[first.varying];
    // Index ranges must not overlap, as that of a matrix would if it were packed beside an array.
    let has_own_registers =
        rows[row.array?.first].starts_register || row.components == 4 || interface.profile.stage == Stage::Vertex;
    let is_indexable = match target.varyings_are_elements {
        // DXC indexes the elements of any array, and never the vectors of a matrix.
        true => step.is_multiple_of(u32::from(row.array?.vectors) * u32::from(row.components)),
        false => has_own_registers && row.system_value == SystemValue::None,
    };
    let is_alike = first.component == second.component && row.array == rows.get(second.varying)?.array;
    let step = second.varying.index().checked_sub(first.varying.index()).filter(|&step| step > 0)?;
    if length > 1 && is_indexable && is_alike { Some(step as u32) } else { None }
}

/// A parameter, a result or a field.
#[derive(Clone, Copy)]
pub struct Declared {
    pub name: Symbol,
    pub ty: TypeId,
    pub majority: Majority,
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic>,
    pub location: Location,
    pub stated_location: Option<u32>,
}

impl Declared {
    pub fn variable(program: &Program, id: VariableId) -> Self {
        let Variable { name, ty, majority, modifiers, semantic, location, .. } = program[id];
        let stated_location = program.stated_location(Annotated::Variable(id));
        Self { name, ty, majority, modifiers, semantic, location, stated_location }
    }

    pub fn field(program: &Program, owner: StructId, index: u32) -> Self {
        let Field { name, ty, majority, modifiers, semantic, location, .. } =
            program.types.structs[owner].fields[index as usize];
        let stated_location = program.stated_location(Annotated::Field(owner, index));
        Self { name, ty, majority, modifiers, semantic, location, stated_location }
    }

    pub fn result(program: &Program, id: FunctionId) -> Self {
        let function = &program[id];
        Self {
            name: function.name,
            ty: function.return_type,
            majority: function.return_majority,
            modifiers: function.return_modifiers,
            semantic: function.return_semantic,
            location: function.location,
            stated_location: program.stated_location(Annotated::Return(id)),
        }
    }
}

/// As a value, a stream is its number.
pub struct Stream {
    pub(super) vertex: Declared,
    pub(super) topology: OutputTopology,
    /// fxc checks a stream only if it is used, and gives it rows only if it is appended to.
    pub(super) is_used: bool,
    pub(super) port: Option<Port>,
}
