//! Which modifiers may stand where.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{Modifiers as Written, Name};

use super::Position;
use crate::check::Checked;
use crate::check::context::Context;
use crate::tree::Modifiers;

const INTERPOLATIONS: Written = Written::LINEAR
    .union(Written::CENTROID)
    .union(Written::NOINTERPOLATION)
    .union(Written::NOPERSPECTIVE)
    .union(Written::SAMPLE);
const PRIMITIVES: Written =
    Written::POINT.union(Written::LINE).union(Written::TRIANGLE).union(Written::LINEADJ).union(Written::TRIANGLEADJ);

/// A message with a declared name and one modifier, or two.
type Misplaced = fn(Location, String, String) -> Diagnostic;
type Conflict = fn(Location, String, String, String) -> Diagnostic;

/// The modifiers that only some positions allow, with the error for the others.
const RESTRICTED: &[(Written, &[Position], Misplaced)] = &[
    (
        Written::STATIC,
        &[Position::Global, Position::Local, Position::LoopStart, Position::Field, Position::Result],
        message::misplaced_static,
    ),
    (Written::UNIFORM, &[Position::Global, Position::Parameter], message::misplaced_uniform),
    (Written::EXTERN, &[Position::Global], message::misplaced_extern),
    (Written::SHARED, &[Position::Global, Position::Result], message::misplaced_shared),
    (Written::GROUPSHARED, &[Position::Global, Position::Result], message::misplaced_groupshared),
    (Written::INLINE.union(Written::EXPORT), &[Position::Result], message::misplaced_function_modifier),
    (Written::INOUT.union(PRIMITIVES), &[Position::Parameter], message::misplaced_parameter_modifier),
];

/// Pairs of sets whose members exclude each other.
const CONFLICTS: &[(Written, Written, Conflict)] = &[
    (Written::STATIC, Written::UNIFORM.union(Written::EXTERN), message::static_conflict),
    (Written::GROUPSHARED, Written::UNIFORM.union(Written::EXTERN), message::groupshared_conflict),
    (Written::OUT, Written::UNIFORM, message::output_conflict),
    (Written::NOINTERPOLATION, INTERPOLATIONS.difference(Written::NOINTERPOLATION), message::interpolation_conflict),
];

/// The modifiers that reach the typed tree.
const KEPT: &[(Written, Modifiers)] = &[
    (Written::CONST, Modifiers::CONST),
    (Written::PRECISE, Modifiers::PRECISE),
    (Written::UNIFORM, Modifiers::UNIFORM),
    (Written::IN, Modifiers::IN),
    (Written::OUT, Modifiers::OUT),
    (Written::GLOBALLYCOHERENT, Modifiers::GLOBALLY_COHERENT),
    (Written::SHARED, Modifiers::SHARED),
    (Written::VOLATILE, Modifiers::VOLATILE),
    (Written::UNORM, Modifiers::UNORM),
    (Written::SNORM, Modifiers::SNORM),
    (Written::LINEAR, Modifiers::LINEAR),
    (Written::CENTROID, Modifiers::CENTROID),
    (Written::NOINTERPOLATION, Modifiers::NO_INTERPOLATION),
    (Written::NOPERSPECTIVE, Modifiers::NO_PERSPECTIVE),
    (Written::SAMPLE, Modifiers::SAMPLE),
    (Written::POINT, Modifiers::POINT),
    (Written::LINE, Modifiers::LINE),
    (Written::TRIANGLE, Modifiers::TRIANGLE),
    (Written::LINEADJ, Modifiers::LINE_ADJACENCY),
    (Written::TRIANGLEADJ, Modifiers::TRIANGLE_ADJACENCY),
];

#[inline]
pub fn check(cx: &mut Context, position: Position, written: Written, name: Name) -> Checked<Modifiers> {
    if written.is_empty() { Ok(Modifiers::empty()) } else { check_some(cx, position, written, name) }
}

fn check_some(cx: &mut Context, position: Position, written: Written, name: Name) -> Checked<Modifiers> {
    let spell = |set: Written| (written & set).iter_names().next().map_or("", |(name, _)| name).to_ascii_lowercase();
    for &(set, positions, row) in RESTRICTED {
        if written.intersects(set) && !positions.contains(&position) {
            return cx.fail(row(name.location, cx.ast[name.symbol].into(), spell(set)));
        }
    }
    for &(first, second, row) in CONFLICTS {
        if written.intersects(first) && written.intersects(second) {
            return cx.fail(row(name.location, cx.ast[name.symbol].into(), spell(first), spell(second)));
        }
    }
    if (written & PRIMITIVES).bits().count_ones() > 1 {
        return cx.fail_at(name, message::conflicting_primitives);
    }
    if written & (Written::INOUT | Written::CONST) == Written::OUT | Written::CONST {
        return cx.fail_at(name, message::const_output);
    }
    if written.contains(Written::PRECISE) {
        cx.body.mentions_precise = true;
        cx.program.declares_precise |= matches!(position, Position::Global | Position::Field);
    }
    Ok(KEPT.iter().filter(|(flag, _)| written.contains(*flag)).map(|&(_, kept)| kept).collect())
}
