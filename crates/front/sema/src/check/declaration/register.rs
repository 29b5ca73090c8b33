//! `register(...)` reservations.

use hlslc_base::List;
use hlslc_syntax::ast;
use hlslc_target::{Profile, Stage};
use smallvec::SmallVec;

use crate::build::Builder;
use crate::check::{Checker, expression};
use crate::report::{Checked, message};
use crate::tree::Reservation;
use crate::types::{ObjectKind, TypeId};

const STAGES: [Stage; 6] = [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

pub fn check(cx: &mut Checker, registers: List<ast::Register>) -> Checked<List<Reservation>> {
    check_all(cx, cx.ast[registers].iter().copied())
}

/// fxc overlooks the brackets in the register of a `cbuffer` or a `tbuffer`.
pub fn check_for_buffer(cx: &mut Checker, registers: List<ast::Register>) -> Checked<List<Reservation>> {
    let plain = |&register: &ast::Register| ast::Register {
        offset: if register.index.is_some() { None } else { register.offset },
        ..register
    };
    check_all(cx, cx.ast[registers].iter().map(plain))
}

#[inline]
fn check_all(cx: &mut Checker, registers: impl Iterator<Item = ast::Register>) -> Checked<List<Reservation>> {
    let mut checked = SmallVec::<[Reservation; 2]>::new();
    for register in registers {
        let Some(new) = reservation(cx, &register)? else { continue };
        let key = |reservation: &Reservation| (reservation.stage, reservation.model, reservation.letter);
        match checked.iter().find(|earlier| key(earlier) == key(&new)) {
            Some(earlier) if (earlier.index, earlier.space) == (new.index, new.space) => {}
            Some(_) => return cx.fail(message::conflicting_registers(register.location)),
            None => checked.push(new),
        }
    }
    Ok(cx.build.program.reservations.add(checked))
}

fn reservation(cx: &mut Checker, register: &ast::Register) -> Checked<Option<Reservation>> {
    let location = register.location;
    let (stage, model) = match register.profile.map(|profile| cx.ast[profile].to_ascii_lowercase()) {
        None => (None, None),
        Some(name) => {
            match (Profile::parse(&name), STAGES.into_iter().find(|stage| name.starts_with(stage.prefix()))) {
                (Some(profile), _) => (Some(profile.stage), Some(profile.model)),
                (None, Some(stage)) => (Some(stage), None),
                (None, None) => return cx.fail(message::invalid_register_target(location, name)),
            }
        }
    };
    let offset = match register.offset.map(|offset| expression::integer(cx, offset)).transpose()? {
        Some(None) => return cx.fail(message::register_offset_not_literal(location)),
        offset => offset.flatten(),
    };
    let (letter, index) = match (register.class, register.index) {
        (Some(letter), Some(index)) => (letter, index),
        (Some(letter), None) if offset.is_some() || letter == b'c' => (letter, 0),
        // Shader model 4 has no `b` registers for variables, and does not look at them.
        (Some(b'b'), None) if !cx.language().has_constant_registers => (b'b', u32::MAX),
        (None, _) if cx.language().has_vulkan_extensions => (Reservation::SPACE_ONLY, 0),
        _ => return cx.fail(message::invalid_register(location)),
    };
    let Ok(index) = u32::try_from(i64::from(index).saturating_add(offset.unwrap_or(0))) else {
        return cx.fail(message::register_out_of_range(location));
    };
    Ok(Some(Reservation { stage, model, letter, index, space: register.space.unwrap_or(0), location }))
}

/// Checks the letters of an object's reservations. Before shader model 5.1 fxc ignores most wrong ones.
pub fn check_letters(build: &mut Builder, reservations: List<Reservation>, ty: TypeId) -> Checked<()> {
    let Some(object) = build.program.types.object(build.program.types.innermost(ty).0) else { return Ok(()) };
    let (Some(letter), [first, ..]) = (object.kind.register_letter(), &build.program[reservations]) else {
        return Ok(());
    };
    let has = |letter: u8| build.program[reservations].iter().any(|reservation| reservation.letter == letter);
    let is_tolerated = !build.options.language.checks_object_registers
        && (!matches!(object.kind, ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler) || has(b't'));
    if has(letter) || has(Reservation::SPACE_ONLY) || is_tolerated {
        return Ok(());
    }
    build.fail(message::wrong_register_letter(first.location, build.spell(ty), char::from(letter)))
}
