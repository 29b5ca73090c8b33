//! Which modifiers may stand where.

use hlslc_base::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::mesh;

use self::Position::{Field, Global, Local, LoopStart, Parameter};
use crate::report::message;
use crate::tree::Modifiers;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Global,
    Local,
    /// The first clause of a `for`.
    LoopStart,
    Parameter,
    Field,
    Result,
    Typedef,
}

/// A message with a declared name and one modifier, or two.
type Misplaced = fn(Location, String, &'static str) -> Diagnostic;
type Conflict = fn(Location, String, &'static str, &'static str) -> Diagnostic;

/// The modifiers that only some positions allow, with the error for the others. The parser has refused the rest.
const RESTRICTED: &[(Modifiers, &[Position], Misplaced)] = &[
    (Modifiers::STATIC, &[Global, Local, LoopStart, Field, Position::Result], message::misplaced_static),
    (Modifiers::UNIFORM, &[Global, Parameter], message::misplaced_uniform),
    (Modifiers::EXTERN, &[Global], message::misplaced_extern),
    (Modifiers::SHARED, &[Global, Position::Result], message::misplaced_shared),
    (Modifiers::GROUPSHARED, &[Global, Position::Result], message::misplaced_groupshared),
    (Modifiers::INLINE, &[Position::Result], message::misplaced_function_modifier),
];

/// Pairs of sets whose members exclude each other.
const CONFLICTS: &[(Modifiers, Modifiers, Conflict)] = &[
    (Modifiers::STATIC, Modifiers::UNIFORM.union(Modifiers::EXTERN), message::static_conflict),
    (Modifiers::GROUPSHARED, Modifiers::UNIFORM.union(Modifiers::EXTERN), message::groupshared_conflict),
    (Modifiers::OUT, Modifiers::UNIFORM, message::output_conflict),
    (Modifiers::NO_INTERPOLATION, INTERPOLATED, message::interpolation_conflict),
];
const INTERPOLATED: Modifiers = Modifiers::INTERPOLATION.difference(Modifiers::NO_INTERPOLATION);

/// These become a variable's storage or majority, or mean nothing. The typed tree has the others.
const CONSUMED: Modifiers = Modifiers::STATIC
    .union(Modifiers::EXTERN)
    .union(Modifiers::GROUPSHARED)
    .union(Modifiers::INLINE)
    .union(Modifiers::EXPORT)
    .union(Modifiers::SINGLE)
    .union(Modifiers::ROW_MAJOR)
    .union(Modifiers::COLUMN_MAJOR);

/// The modifiers of the declared `name` that reach the typed tree.
pub fn kept(written: Modifiers, position: Position, name: &str, at: Location) -> Result<Modifiers, Diagnostic> {
    let spell = |set: Modifiers| (written & set).spelling();
    for &(set, positions, row) in RESTRICTED {
        if written.intersects(set) && !positions.contains(&position) {
            return Err(row(at, name.into(), spell(set)));
        }
    }
    for &(first, second, row) in CONFLICTS {
        if written.intersects(first) && written.intersects(second) {
            return Err(row(at, name.into(), spell(first), spell(second)));
        }
    }
    if (written & Modifiers::PRIMITIVE).bits().count_ones() > 1 {
        return Err(message::conflicting_primitives(at, name));
    }
    if written & (Modifiers::INOUT | Modifiers::CONST) == Modifiers::OUT | Modifiers::CONST {
        return Err(message::const_output(at, name));
    }
    if written.intersects(Modifiers::MESH) {
        check_mesh_role(written, name, at)?;
    }
    Ok(written - CONSUMED)
}

#[cold]
fn check_mesh_role(written: Modifiers, name: &str, at: Location) -> Result<(), Diagnostic> {
    let role = written & Modifiers::MESH;
    let direction = if role == Modifiers::PAYLOAD { Modifiers::IN } else { Modifiers::OUT };
    if role.bits().count_ones() > 1 {
        Err(mesh::conflicting_roles(at, name))
    } else if written.contains(direction) {
        Ok(())
    } else {
        Err(mesh::wrong_direction(at, name, role.spelling(), direction.spelling()))
    }
}
