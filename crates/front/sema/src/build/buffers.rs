//! The buffers that can still gain members. Offsets are given when one closes.

use hlslc_base::Location;
use hlslc_syntax::{Special, ast};
use smallvec::SmallVec;

use super::Builder;
use crate::layout::REGISTER;
use crate::names::SpaceId;
use crate::report::{Checked, message};
use crate::tree::{Buffer, BufferId, BufferKind, Member, Modifiers, Program, Storage, VariableId};
use crate::types::Shape;

/// The size of one component in `packoffset`.
const LANE: u32 = 4;

pub struct OpenBuffers {
    globals: BufferId,
    /// The `cbuffer`s and `tbuffer`s whose members are being declared, innermost last.
    declared: SmallVec<[OpenBuffer; 1]>,
}

struct OpenBuffer {
    id: BufferId,
    /// The namespace that it is in.
    space: Option<SpaceId>,
    has_placed_member: bool,
    unplaced_member: Option<Location>,
}

impl OpenBuffers {
    /// Opens `$Globals`.
    pub fn new(build: &mut Builder) -> Self {
        let globals = Buffer::new(Special::Globals.symbol(), BufferKind::Globals, Location::NONE);
        Self { globals: build.program.buffers.push(globals), declared: SmallVec::new() }
    }

    pub fn is_in_declared(&self) -> bool {
        !self.declared.is_empty()
    }

    pub fn is_directly_in_declared(&self, space: Option<SpaceId>) -> bool {
        self.declared.last().is_some_and(|open| open.space == space)
    }

    /// The buffer that a uniform declared now belongs to.
    pub fn current(&self) -> BufferId {
        self.declared.last().map_or(self.globals, |open| open.id)
    }

    pub fn open(&mut self, id: BufferId, space: Option<SpaceId>) {
        self.declared.push(OpenBuffer { id, space, has_placed_member: false, unplaced_member: None });
    }

    /// Adds a global uniform or resource to the current buffer.
    pub fn add(&mut self, build: &mut Builder, variable: VariableId, placed: Option<ast::PackOffset>) -> Checked<()> {
        let (declared, options) = (build.program[variable], build.options);
        let reserved = |program: &Program, letter| program.reservation(declared.reservations, letter, options.profile);
        let requested = match (placed, self.declared.last_mut()) {
            (Some(offset), None) => return build.fail(message::pack_offset_outside_buffer(offset.location)),
            (Some(offset), Some(open)) => {
                open.has_placed_member = true;
                build.program.variables[variable].modifiers |= Modifiers::PACK_OFFSET;
                Some(pack_offset(build, variable, offset)?)
            }
            (None, Some(open)) => {
                // fxc takes a resource register, even on a number, as placing the member. It ignores `c` registers
                // here.
                if build.program[declared.reservations].iter().any(|given| matches!(given.letter, b's' | b't' | b'u')) {
                    open.has_placed_member = true;
                } else {
                    open.unplaced_member.get_or_insert(declared.location);
                }
                None
            }
            (None, None) => reserved(&build.program, b'c').map(|given| given.index.saturating_mul(REGISTER)),
        };
        build.program.variables[variable].modifiers.set(Modifiers::IN_BUFFER, self.is_in_declared());
        if Member::is_needed_for(&build.program.types, declared.ty) {
            let is_placed = requested.is_some() && declared.storage != Storage::Resource;
            let is_early =
                requested.is_some() || b"stu".iter().any(|&letter| reserved(&build.program, letter).is_some());
            let member = Member { variable, offset: requested.unwrap_or(0), is_placed, is_early };
            build.program.buffers[self.current()].members.push(member);
        }
        Ok(())
    }

    /// Closes the current buffer.
    pub fn close(&mut self, build: &mut Builder) {
        let id = self.current();
        if let Some(OpenBuffer { has_placed_member: true, unplaced_member: Some(location), .. }) = self.declared.pop()
            && !build.options.language.mixes_pack_offsets
        {
            build.report.error(message::mixed_pack_offsets(location));
        }
        let program = &mut build.program;
        program.buffers[id].lay_out(&program.types, &program.variables, &build.options.language);
        for member in &program.buffers[id].members {
            if let storage @ Storage::Uniform { .. } = &mut program.variables[member.variable].storage {
                *storage = Storage::Uniform { buffer: id, offset: member.offset };
            }
        }
    }
}

fn pack_offset(build: &mut Builder, variable: VariableId, written: ast::PackOffset) -> Checked<u32> {
    let (declared, types) = (&build.program[variable], &build.program.types);
    let start = u32::from(written.component) * LANE;
    let size = declared.layout().size(types);
    let is_vector =
        matches!(declared.ty.numeric().map(|numeric| numeric.shape), Some(Shape::Scalar | Shape::Vector(_)));
    let fits = start == 0 || !types.has_numbers(declared.ty) || (is_vector && start + size <= REGISTER);
    build.forbid(written.class != b'c', written.location, message::pack_offset_class)?;
    if !(fits || build.options.language.pack_offsets_straddle) {
        return build.fail(message::invalid_pack_offset(written.location));
    }
    Ok(written.register.saturating_mul(REGISTER).saturating_add(start))
}
