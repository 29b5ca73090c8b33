//! Bit fields as values, and as the items of initializers. A cast sees only their words, as in DXC.

use std::collections::VecDeque;

use hlslc_base::Location;
use hlslc_diagnostics::message::not_built;

use super::laziness::is_harmless;
use super::{Builder, Chain, Items, Operation, access, conversion};
use crate::report::{Checked, message};
use crate::tree::{BinaryOperator, ExpressionId, ExpressionKind};
use crate::types::{BitField, TypeId, TypeKind};

/// One of the bit fields of a struct, if it has so many.
pub fn of(build: &mut Builder, base: ExpressionId, index: u32) -> Option<ExpressionId> {
    let TypeKind::Struct(id) = build.program.types.kind(build.ty(base)) else { return None };
    let BitField { word, bits, ty, .. } = *build.program.types.structs[id].bit_fields.get(index as usize)?;
    let word = access::field(build, base, word);
    Some(build.node(ExpressionKind::BitField { word, bits }, ty, build.location(base)))
}

/// Joins the items for the bit fields of each word, in a list for `count` values of a type or for as many as it has.
#[inline]
pub fn pack(build: &mut Builder, items: &mut Items, ty: TypeId, count: Option<u32>, at: Location) -> Checked<()> {
    if !build.options.language.has_bit_fields || !build.program.types.has_bit_fields(ty) {
        return Ok(());
    }
    let mut packer = Packer { rest: std::mem::take(items).values.into_iter().collect(), packed: items, at };
    let mut filled = 0;
    while count.map_or(!packer.rest.is_empty(), |count| filled < count) {
        packer.fill(build, ty)?;
        filled += 1;
    }
    packer.rest.into_iter().try_for_each(|extra| items.push(build, extra))
}

/// For DXIL a field with no name takes no item in its place, but DXC wants one for it after those of the others.
fn is_passed_over(build: &Builder, field: &BitField) -> bool {
    build.options.language.bit_fields_merge_by_size && build.names[field.name].is_empty()
}

struct Packer<'a> {
    rest: VecDeque<ExpressionId>,
    packed: &'a mut Items,
    at: Location,
}

impl Packer<'_> {
    fn fill(&mut self, build: &mut Builder, ty: TypeId) -> Checked<()> {
        let types = &build.program.types;
        build.report.spend(1, self.at)?;
        match types.kind(ty) {
            _ if !types.has_bit_fields(ty) || self.rest.front().is_some_and(|&next| build.ty(next) == ty) => {
                let mut wanted = build.components(ty);
                while wanted > 0 {
                    let item = self.next(build, wanted)?;
                    wanted -= build.components(build.ty(item));
                    self.packed.push(build, item)?;
                }
                Ok(())
            }
            TypeKind::Array(array) => (0..array.length).try_for_each(|_| self.fill(build, array.element)),
            TypeKind::Struct(id) => {
                let (fields, bit_fields) = (types.structs[id].fields.clone(), types.structs[id].bit_fields.clone());
                let unnamed = bit_fields.iter().filter(|field| is_passed_over(build, field)).count();
                let spare = unnamed + types.structs[id].empty_bit_fields;
                let mut words = bit_fields.chunk_by(|a, b| a.word == b.word).peekable();
                (0..).zip(fields).try_for_each(|(index, field)| match words.next_if(|run| run[0].word == index) {
                    Some(run) => self.fill_word(build, run, field.ty),
                    None => self.fill(build, field.ty),
                })?;
                (0..spare).try_for_each(|_| self.next(build, 1).map(drop))
            }
            _ => Ok(()),
        }
    }

    /// The next item, which has `most` components or fewer. A constant vector or a variable is taken apart.
    fn next(&mut self, build: &mut Builder, most: u32) -> Checked<ExpressionId> {
        let Some(item) = self.rest.pop_front() else { return build.fail(message::too_few_items(self.at)) };
        let count = build.components(build.ty(item));
        if count <= most {
            return Ok(item);
        } else if build.ty(item).numeric().is_none_or(|it| it.shape.is_matrix()) || !is_harmless(&build.program, item) {
            return build.fail(not_built(build.location(item), "an initializer whose item spans several bit fields"));
        }
        for lane in (0..count).rev() {
            let lane = build.integer(lane.into(), TypeId::INT, self.at);
            self.rest.push_front(access::index(build, item, lane)?);
        }
        self.next(build, most)
    }

    fn fill_word(&mut self, build: &mut Builder, run: &[BitField], ty: TypeId) -> Checked<()> {
        let location = self.at;
        let zero = build.integer(0, ty, location);
        let mut word = Chain::new(build, zero)?;
        for field in run {
            if is_passed_over(build, field) {
                continue;
            }
            let item = self.next(build, 1)?;
            let item = conversion::explicit(build, item, field.ty, location)?;
            let item = conversion::convert(build, item, ty);
            let mut part = Chain::new(build, item)?;
            for (written, by) in
                [(BinaryOperator::BitAnd, field.bits.mask()), (BinaryOperator::ShiftLeft, field.bits.offset.into())]
            {
                let operand = build.integer(by as i64, ty, location);
                part.apply(build, Operation { written, operand, location })?;
            }
            let operand = part.finish(build);
            word.apply(build, Operation { written: BinaryOperator::BitOr, operand, location })?;
        }
        let word = word.finish(build);
        self.packed.push(build, word)
    }
}
