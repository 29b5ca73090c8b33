//! `cbuffer` and `tbuffer`.

use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;

use super::register;
use crate::check::checker::Checker;
use crate::check::{attribute, declaration, effect};
use crate::report::Checked;
use crate::tree::{Buffer, BufferId, BufferKind, Reservation, VulkanTarget};

pub fn declare(cx: &mut Checker, declared: &ast::Buffer) {
    let kind = match declared.kind {
        ast::BufferKind::Constant => BufferKind::Constant,
        ast::BufferKind::Texture => BufferKind::Texture,
    };
    let buffer =
        Buffer { ordinal: cx.build.next_ordinal(), ..Buffer::new(declared.name.symbol, kind, declared.name.location) };
    let id = cx.build.program.buffers.push(buffer);
    cx.scopes.add_buffer(id);
    check_header(cx, declared, id).ok();
    cx.buffers.open(id);
    declaration::check_all(cx, declared.members);
    cx.buffers.close(&mut cx.build);
    if cx.language().binds_members_first {
        cx.build.program.buffers[id].ordinal = cx.build.next_ordinal();
    }
}

fn check_header(cx: &mut Checker, declared: &ast::Buffer, id: BufferId) -> Checked<()> {
    let annotations = effect::annotations(cx, declared.annotations);
    if cx.language().keeps_effects {
        let is_shared = declared.modifiers.contains(ast::Modifiers::SHARED);
        cx.build.program.effect.buffers.insert(id, crate::tree::effect::Buffer { is_shared, annotations });
    }
    attribute::vulkan(cx, declared.attributes, VulkanTarget::Buffer(id))?;
    if !(declared.modifiers - ast::Modifiers::SINGLE - ast::Modifiers::SHARED).is_empty() {
        return cx.fail_at(declared.name, message::buffer_modifier);
    }
    if declared.bindings.pack_offset.is_some() {
        return cx.fail_at(declared.name, message::pack_offset_on_buffer);
    }
    let reservations = register::check_for_buffer(cx, declared.bindings.registers)?;
    cx.build.program.buffers[id].reservations = reservations;
    let letter = if declared.kind == ast::BufferKind::Constant { b'b' } else { b't' };
    let is_wrong = cx.build.program[reservations]
        .iter()
        .any(|given| ![letter, Reservation::SPACE_ONLY].contains(&given.letter) || given.index == u32::MAX);
    if is_wrong && cx.language().checks_buffer_registers {
        return cx.fail(message::buffer_register(
            declared.name.location,
            &cx.ast[declared.name.symbol],
            char::from(letter),
        ));
    }
    Ok(())
}
