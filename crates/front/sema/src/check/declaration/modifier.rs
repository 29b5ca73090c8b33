//! Which modifiers may stand where.

use hlslc_diagnostics::Code;
use hlslc_syntax::ast::{Modifiers as Written, Name};

use super::Position;
use crate::check::Checked;
use crate::check::context::Context;
use crate::codes;
use crate::tree::Modifiers;

const INTERPOLATIONS: Written = Written::LINEAR
    .union(Written::CENTROID)
    .union(Written::NOINTERPOLATION)
    .union(Written::NOPERSPECTIVE)
    .union(Written::SAMPLE);
const PRIMITIVES: Written =
    Written::POINT.union(Written::LINE).union(Written::TRIANGLE).union(Written::LINEADJ).union(Written::TRIANGLEADJ);

/// The modifiers that only some positions allow, with the error for the others.
const RESTRICTED: &[(Written, &[Position], Code)] = &[
    (
        Written::STATIC,
        &[Position::Global, Position::Local, Position::LoopStart, Position::Field, Position::Result],
        codes::STATIC,
    ),
    (Written::UNIFORM, &[Position::Global, Position::Parameter], codes::UNIFORM),
    (Written::EXTERN, &[Position::Global], codes::EXTERN),
    (Written::SHARED, &[Position::Global, Position::Result], codes::SHARED),
    (Written::GROUPSHARED, &[Position::Global, Position::Result], codes::GROUPSHARED),
    (Written::INLINE.union(Written::EXPORT), &[Position::Result], codes::INLINE),
    (Written::INOUT.union(PRIMITIVES), &[Position::Parameter], codes::SYNTAX),
];

/// Pairs of sets whose members exclude each other.
const CONFLICTS: &[(Written, Written, Code)] = &[
    (Written::STATIC, Written::UNIFORM.union(Written::EXTERN), codes::STATIC),
    (Written::GROUPSHARED, Written::UNIFORM.union(Written::EXTERN), codes::GROUPSHARED),
    (Written::OUT, Written::UNIFORM, codes::UNIFORM_OUT),
    (Written::NOINTERPOLATION, INTERPOLATIONS.difference(Written::NOINTERPOLATION), codes::MODIFIER),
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
    for &(set, positions, code) in RESTRICTED {
        if written.intersects(set) && !positions.contains(&position) {
            return cx.fail_at(code, name, &format!("cannot be declared '{}' here", spell(set)));
        }
    }
    for &(first, second, code) in CONFLICTS {
        if written.intersects(first) && written.intersects(second) {
            return cx.fail_at(code, name, &format!("cannot be both '{}' and '{}'", spell(first), spell(second)));
        }
    }
    if (written & PRIMITIVES).bits().count_ones() > 1 {
        return cx.fail_at(codes::PRIMITIVE_CONFLICT, name, "conflicting geometry types");
    }
    if written & (Written::INOUT | Written::CONST) == Written::OUT | Written::CONST {
        return cx.fail_at(codes::CONST_OUTPUT, name, "output parameters cannot be declared 'const'");
    }
    if written.contains(Written::PRECISE) {
        cx.body.mentions_precise = true;
        cx.program.declares_precise |= matches!(position, Position::Global | Position::Field);
    }
    Ok(KEPT.iter().filter(|(flag, _)| written.contains(*flag)).map(|&(_, kept)| kept).collect())
}
