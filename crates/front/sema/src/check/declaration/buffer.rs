//! `cbuffer`, `tbuffer` and `$Globals`: which variables they hold, and where.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;

use super::register;
use crate::check::context::Context;
use crate::check::{Checked, attribute, effect};
use crate::layout::REGISTER;
use crate::tree::{Buffer, BufferId, BufferKind, Member, Modifiers, Reservation, Storage, VariableId, VulkanTarget};
use crate::types::{Contents, Shape};

/// The size of one component in `packoffset`.
const LANE: u32 = 4;

/// A buffer that can still gain members. Offsets are given when it closes.
pub struct OpenBuffer {
    pub id: BufferId,
    has_placed_member: bool,
    unplaced_member: Option<Location>,
}

impl OpenBuffer {
    pub fn new(id: BufferId) -> Self {
        Self { id, has_placed_member: false, unplaced_member: None }
    }
}

pub fn declare(cx: &mut Context, declared: &ast::Buffer) {
    let kind = match declared.kind {
        ast::BufferKind::Constant => BufferKind::Constant,
        ast::BufferKind::Texture => BufferKind::Texture,
    };
    let buffer =
        Buffer { ordinal: cx.next_ordinal(), ..Buffer::new(declared.name.symbol, kind, declared.name.location) };
    let id = cx.program.buffers.push(buffer);
    cx.scopes.add_buffer(id);
    check_header(cx, declared, id).ok();
    let outer = cx.buffer.replace(OpenBuffer::new(id));
    super::check_all(cx, declared.members);
    if let Some(OpenBuffer { has_placed_member: true, unplaced_member: Some(location), .. }) = cx.buffer
        && !cx.options.vulkan
    {
        cx.error(message::mixed_pack_offsets(location));
    }
    // DXC binds a buffer after the resources that are declared in it.
    if cx.options.vulkan {
        cx.program.buffers[id].ordinal = cx.next_ordinal();
    }
    cx.buffer = outer;
    close(cx, id);
}

fn check_header(cx: &mut Context, declared: &ast::Buffer, id: BufferId) -> Checked<()> {
    let annotations = effect::annotations(cx, declared.annotations);
    if effect::is_kept(cx) {
        let is_shared = declared.modifiers.contains(ast::Modifiers::SHARED);
        cx.program.effect.buffers.insert(id, crate::tree::effect::Buffer { is_shared, annotations });
    }
    attribute::vulkan(cx, declared.attributes, VulkanTarget::Buffer(id))?;
    if !(declared.modifiers - ast::Modifiers::SINGLE - ast::Modifiers::SHARED).is_empty() {
        return cx.fail_at(declared.name, message::buffer_modifier);
    }
    if declared.bindings.pack_offset.is_some() {
        return cx.fail_at(declared.name, message::pack_offset_on_buffer);
    }
    let reservations = register::check_for_buffer(cx, declared.bindings.registers)?;
    cx.program.buffers[id].reservations = reservations;
    let letter = if declared.kind == ast::BufferKind::Constant { b'b' } else { b't' };
    let is_wrong = cx.program[reservations]
        .iter()
        .any(|given| ![letter, Reservation::SPACE_ONLY].contains(&given.letter) || given.index == u32::MAX);
    if is_wrong && !cx.options.profile.is_direct3d9() && !effect::is_kept(cx) {
        return cx.fail(message::buffer_register(
            declared.name.location,
            &cx.ast[declared.name.symbol],
            char::from(letter),
        ));
    }
    Ok(())
}

/// The buffer that a uniform declared now belongs to.
pub fn current(cx: &Context) -> BufferId {
    cx.buffer.as_ref().unwrap_or(&cx.globals).id
}

/// Adds a global uniform or resource to the open buffer.
pub fn add(cx: &mut Context, variable: VariableId, bindings: &ast::Bindings) -> Checked<()> {
    let (declared, profile) = (cx.program[variable], cx.options.profile);
    let requested = match (bindings.pack_offset, &mut cx.buffer) {
        (Some(offset), None) => return misplaced_pack_offset(cx, offset),
        (Some(offset), Some(open)) => {
            open.has_placed_member = true;
            cx.program.variables[variable].modifiers |= Modifiers::PACK_OFFSET;
            Some(pack_offset(cx, variable, offset)?)
        }
        (None, Some(open)) => {
            // fxc takes a resource register, even on a number, as placing the member. It ignores `c` registers here.
            if cx.program[declared.reservations].iter().any(|given| matches!(given.letter, b's' | b't' | b'u')) {
                open.has_placed_member = true;
            } else {
                open.unplaced_member.get_or_insert(declared.location);
            }
            None
        }
        (None, None) => {
            let reservation = cx.program.reservation(declared.reservations, b'c', profile);
            reservation.map(|reservation| reservation.index.saturating_mul(REGISTER))
        }
    };
    if Member::is_needed_for(&cx.program.types, declared.ty) {
        let names = |&letter: &u8| cx.program.reservation(declared.reservations, letter, profile).is_some();
        let is_placed = requested.is_some() && declared.storage != Storage::Resource;
        let is_early = requested.is_some() || b"stu".iter().any(names);
        let buffer = current(cx);
        cx.program.buffers[buffer].members.push(Member {
            variable,
            offset: requested.unwrap_or(0),
            is_placed,
            is_early,
        });
    }
    Ok(())
}

#[cold]
pub fn misplaced_pack_offset<T>(cx: &mut Context, offset: ast::PackOffset) -> Checked<T> {
    cx.fail(message::pack_offset_outside_buffer(offset.location))
}

fn pack_offset(cx: &mut Context, variable: VariableId, written: ast::PackOffset) -> Checked<u32> {
    let (declared, types) = (&cx.program[variable], &cx.program.types);
    let start = u32::from(written.component) * LANE;
    let size = declared.layout().size(types);
    let is_vector =
        matches!(declared.ty.numeric().map(|numeric| numeric.shape), Some(Shape::Scalar | Shape::Vector(_)));
    let fits = start == 0
        || !types.contents(declared.ty).contains(Contents::NUMBERS)
        || (is_vector && start + size <= REGISTER);
    if written.class != b'c' || !(fits || cx.options.profile.is_direct3d9()) {
        return cx.fail(message::invalid_pack_offset(written.location));
    }
    Ok(written.register.saturating_mul(REGISTER).saturating_add(start))
}

pub fn finish_globals(cx: &mut Context) {
    close(cx, cx.globals.id);
    cx.program.start_requirements = std::mem::take(&mut cx.requirements);
}

fn close(cx: &mut Context, id: BufferId) {
    let program = &mut cx.program;
    program.buffers[id].lay_out(&program.types, &program.variables);
    for member in &program.buffers[id].members {
        program.variables[member.variable].storage = Storage::Uniform { buffer: id, offset: member.offset };
    }
}
