//! `register(...)` reservations.

use hlslc_base::List;
use hlslc_interface::Dimension;
use hlslc_syntax::ast;
use hlslc_target::{Profile, Stage};
use smallvec::SmallVec;

use crate::build::Builder;
use crate::check::{Checker, expression};
use crate::options::Options;
use crate::report::{Checked, message};
use crate::tree::Reservation;
use crate::types::{Object, ObjectKind, TypeId};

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
            match (Profile::of_fxc(&name), STAGES.into_iter().find(|stage| name.starts_with(stage.prefix()))) {
                (Some(profile), _) => (Some(profile.stage), Some(profile.model)),
                (None, Some(stage)) => {
                    // Old sources name profiles that are no more, such as `ps_1_0`.
                    if !matches!(name.as_bytes(), [_, _] | [_, _, b'_', _, b'_', ..]) {
                        cx.build.report.object(message::inexact_register_target(location, name));
                    }
                    (Some(stage), None)
                }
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
        (None, _) if cx.language().has_bare_spaces => (Reservation::SPACE_ONLY, 0),
        (None, _) if register.space.is_some() && cx.language().has_register_classes => {
            return cx.fail(message::space_without_register(location));
        }
        _ => return cx.fail(message::invalid_register(location)),
    };
    let offset = if cx.language().adds_register_offsets { offset } else { None };
    let Ok(index) = u32::try_from(i64::from(index).saturating_add(offset.unwrap_or(0))) else {
        return cx.fail(message::register_out_of_range(location));
    };
    Ok(Some(Reservation { stage, model, letter, index, space: register.space, location }))
}

/// Checks an object's reservations.
pub fn check_letters(build: &mut Builder, reservations: List<Reservation>, ty: TypeId) -> Checked<()> {
    let Some(Object { kind, .. }) = build.program.types.object(build.program.types.innermost(ty).0) else {
        return Ok(());
    };
    let (Some(letter), all @ [first, ..]) = (kind.register_letter(), &build.program[reservations]) else {
        return Ok(());
    };
    let (Options { profile, language, .. }, location) = (build.options, first.location);
    // In Direct3D 9 a texture and its sampler are one, so either may name the register of the other.
    let is_paired = letter == b's'
        || kind == ObjectKind::UntypedTexture
        || letter == b't' && !matches!(kind.dimension(), Dimension::None | Dimension::Buffer);
    let is_foreign = |it: &Reservation| {
        !([letter, Reservation::SPACE_ONLY].contains(&it.letter) || is_paired && b"st".contains(&it.letter))
    };
    let has_foreign = all.iter().any(is_foreign);
    let has = |letter: u8| all.iter().any(|reservation| reservation.letter == letter);
    let is_tolerated = !language.checks_object_registers && (letter != b's' || has(b't'))
        || language.has_dxc_declarations && !has_foreign;
    if !has(letter) && !has(Reservation::SPACE_ONLY) && !is_tolerated {
        let row =
            if has_foreign && letter != b'b' { message::wrong_register_letter } else { message::wrong_register_class };
        return build.fail(row(location, build.spell(ty), char::from(letter)));
    }
    let applies = |it: &&Reservation| it.letter == letter && it.applies_to(*profile);
    let mut indexes = all.iter().filter(applies).map(|it| it.index);
    let is_ambiguous = indexes.next().is_some_and(|first| indexes.any(|other| other != first));
    if has_foreign && !language.keeps_effects {
        build.report.object(message::foreign_register(location, build.spell(ty), char::from(letter)));
    } else if is_ambiguous && language.registers_heed_profiles && !language.has_constant_registers {
        build.report.object(message::ambiguous_registers(location, profile));
    }
    Ok(())
}
