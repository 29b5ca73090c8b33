//! Constant and texture buffers, and the packing of their members.

use hlslc_base::{IdVec, List, Location, Ordinal, Symbol};
use hlslc_syntax::ast::BufferKind;
use hlslc_target::Language;

use super::{Reservation, Variable, VariableId};
use crate::layout::{End, REGISTER, round_up};
use crate::types::{Contents, Numeric, ObjectKind, ScalarType, TypeId, Types};

/// A `cbuffer`, a `tbuffer`, `$Globals` or `$Params`.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: Symbol,
    pub location: Location,
    pub ordinal: Ordinal,
    pub kind: BufferKind,
    pub reservations: List<Reservation>,
    /// In the order of declaration.
    pub members: Vec<Member>,
    /// In bytes, a whole number of registers.
    pub size: u32,
}

impl Buffer {
    pub(crate) fn new(name: Symbol, kind: BufferKind, location: Location) -> Self {
        Self { name, location, ordinal: Ordinal::NONE, kind, reservations: List::EMPTY, members: Vec::new(), size: 0 }
    }

    /// Packs the members that the source does not place, the early ones first. fxc goes on from the last one that it
    /// does place, which need not be the highest. Members that hold only objects have their effect here and are then
    /// dropped.
    pub(crate) fn lay_out(&mut self, types: &Types, variables: &IdVec<VariableId, Variable>, language: &Language) {
        if language.has_dxil_buffers {
            return self.lay_out_for_dxil(types, variables, language);
        }
        let is_objects = |member: &Member| {
            types.contents(variables[member.variable].ty) & (Contents::OBJECTS | Contents::NUMBERS) == Contents::OBJECTS
        };
        let last_placed = self.members.iter().rposition(|member| member.is_placed).unwrap_or(0);
        let mut order: Vec<usize> = (0..self.members.len()).collect();
        order.retain(|&at| {
            let member = &self.members[at];
            !(member.is_placed || (member.is_early && at < last_placed && is_objects(member)))
        });
        order.sort_by_key(|&at| !self.members[at].is_early);

        let end_of = |member: &Member, before| variables[member.variable].layout().end(types, member.offset, before);
        let placed = self.members.iter().filter(|member| member.is_placed);
        let mut placed: Vec<_> = placed.map(|member| (member.offset, end_of(member, End::default()))).collect();
        let mut end = placed.last().map_or(End::default(), |&(_, end)| end);
        placed.sort_unstable_by_key(|&(start, _)| start);
        let mut obstacles = placed.iter().peekable();
        for at in order {
            let member = &mut self.members[at];
            let layout = variables[member.variable].layout();
            member.offset = layout.place_after(types, end);
            while let Some(&(_, obstacle)) = obstacles.next_if(|&&(start, _)| start < end_of(member, end).offset) {
                member.offset = layout.place_after(types, obstacle).max(member.offset);
            }
            end = end_of(member, end);
        }
        self.size = round_up(placed.iter().map(|(_, end)| end.offset).fold(end.offset, u32::max), REGISTER);
        self.members.retain(|member| !is_objects(member));
    }

    /// The members that the source does not place follow all that it does. A change between full and minimum precision
    /// starts a register, but an array counts as no change, any struct as full, and a matrix of bools as minimum.
    fn lay_out_for_dxil(&mut self, types: &Types, variables: &IdVec<VariableId, Variable>, language: &Language) {
        self.members.retain(|member| types.object(types.innermost(variables[member.variable].ty).0).is_none());
        let end_of = |member: &Member| member.offset.saturating_add(variables[member.variable].layout().size(types));
        let mut end = self.members.iter().filter(|member| member.is_placed).map(end_of).max().unwrap_or(0);
        let mut is_minimum = false;
        for member in self.members.iter_mut().filter(|member| !member.is_placed) {
            let layout = variables[member.variable].layout();
            member.offset = end;
            if types.has_numbers(layout.ty) {
                let was_minimum = is_minimum;
                if types.array(layout.ty).is_none() {
                    is_minimum = layout.ty.numeric().is_some_and(|Numeric { scalar, shape }| {
                        scalar.is_minimum_precision()
                            || scalar == ScalarType::Bool && shape.is_matrix() && !language.has_16_bit_types
                    });
                }
                let start = if is_minimum == was_minimum { end } else { round_up(end, REGISTER) };
                member.offset = layout.place_after(types, End::open(start));
                end = end_of(member);
            }
        }
        self.size = round_up(end, REGISTER);
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub variable: VariableId,
    /// In bytes.
    pub offset: u32,
    /// Whether the offset comes from `packoffset` or `register(c#)`.
    pub is_placed: bool,
    /// Whether it names any register that counts. fxc packs and lists these before the others.
    pub is_early: bool,
}

impl Member {
    /// Whether a uniform has a part in the layout of its buffer. An array or a struct of objects takes no room, but fxc
    /// starts a new register after it.
    pub(crate) fn is_needed_for(types: &Types, ty: TypeId) -> bool {
        let leaf = types.innermost(ty).0;
        match types.object(leaf).map(|object| object.kind) {
            Some(ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer) => false,
            Some(_) => leaf != ty,
            None => !types.contents(ty).contains(Contents::INTERFACES),
        }
    }
}
