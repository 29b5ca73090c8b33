//! Dynamic indexes that a root cannot address: a table, a return to the constant buffer, selects, or else memory.

use hlslc_ir::{Builder, Op, Value};
use hlslc_sema::types::{Contents, TypeKind};

use super::{Place, Root, Term};
use crate::context::{Context, Values};
use crate::error::{LOOP_IS_KEPT, NOT_ADDRESSABLE, Result, fail};
use crate::lanes::Lanes;
use crate::needs::{ArrayPart, Prospect};
use crate::variables;

/// Up to this length, selects take no more instructions than filling an indexable temp does.
const MOST_SELECTED: u32 = 4;

pub fn read(cx: &mut Context<'_>, place: &Place, position: usize) -> Result<Values> {
    let term = place.terms[position];
    let array = movable_array(cx, place, &term);
    if array.is_some_and(|array| cx.needs.arrays.contains(&array)) {
        return cx.filled(place.ty, Builder::distinct_undefined);
    }
    if has_objects(cx, place) {
        cx.needs.make_constant(&cx.builder, term.index);
    }
    let mut candidates = Vec::with_capacity(term.length as usize);
    for index in 0..term.length {
        candidates.push(super::read(cx, &place.at(position, index))?);
    }
    // On Direct3D 9 an index past the end is defined, so it matters even then.
    if !cx.is_for_direct3d9() && candidates.iter().all(|candidate| *candidate == candidates[0]) {
        return Ok(candidates.pop().unwrap_or_default());
    }
    if cx.can_index_constants()
        && let Some(values) =
            from_uniforms(cx, &candidates, term.index).or_else(|| from_table(cx, &candidates, term.index))
    {
        return Ok(values);
    }
    if let Some(array) = array.filter(|_| term.length > MOST_SELECTED) {
        cx.needs.keep_in_memory(array);
        return cx.filled(place.ty, Builder::distinct_undefined);
    }
    // As with fxc, an index past the end reads 0 on Direct3D 9.
    if cx.is_for_direct3d9() && !has_objects(cx, place) {
        candidates.push(cx.filled(place.ty, |builder, ty| builder.bits(ty, 0))?);
    }
    let Some(mut chosen) = candidates.pop().filter(|last| !last.is_empty()) else { return Ok(Values::new()) };
    let matches = matches(cx, term.index, candidates.len() as u32);
    for (candidate, &is_match) in candidates.iter().zip(&matches).rev() {
        chosen = Lanes(&mut cx.builder).select(&[is_match], candidate, &chosen);
    }
    Ok(chosen)
}

pub fn write(cx: &mut Context<'_>, place: &Place, position: usize, values: &[Value]) -> Result<()> {
    let term = place.terms[position];
    if let Some(array) = movable_array(cx, place, &term) {
        cx.needs.keep_in_memory(array);
        return Ok(());
    }
    if has_objects(cx, place) {
        cx.needs.make_constant(&cx.builder, term.index);
    } else if (term.is_lane || cx.is_for_direct3d9()) && !cx.options.relaxed {
        let message = "array reference cannot be used as an l-value; not natively addressable (--relaxed allows it)";
        match cx.needs.make_constant(&cx.builder, term.index) {
            Prospect::Unrolling => {}
            Prospect::LoopIsKept => {
                return fail(
                    LOOP_IS_KEPT,
                    cx.location(),
                    format!("can't unroll loops marked with loop attribute: {message}"),
                );
            }
            Prospect::Hopeless => return fail(NOT_ADDRESSABLE, cx.location(), message),
        }
    }
    for (index, is_match) in (0..).zip(matches(cx, term.index, term.length)) {
        let element = place.at(position, index);
        let old = super::read(cx, &element)?;
        let new = Lanes(&mut cx.builder).select(&[is_match], values, &old);
        super::write(cx, &element, &new)?;
    }
    Ok(())
}

fn has_objects(cx: &Context<'_>, place: &Place) -> bool {
    cx.types.contents(place.ty).contains(Contents::OBJECTS)
}

/// Whether `index` is each of the first `count` numbers.
fn matches(cx: &mut Context<'_>, index: Value, count: u32) -> Values {
    let numbers: Values = (0..count).map(|number| cx.builder.int(number)).collect();
    numbers.into_iter().map(|number| cx.builder.binary(Op::IEq, index, number)).collect()
}

/// The outermost array around the term, if putting it in memory would make the term addressable.
fn movable_array(cx: &Context<'_>, place: &Place, term: &Term) -> Option<ArrayPart> {
    let Root::Slots(local) = place.root else { return None };
    if term.is_lane
        || cx.is_for_direct3d9()
        || has_objects(cx, place)
        || cx.variables.array_at(cx.types, local, term.first).is_some()
    {
        return None;
    }
    let mut part = ArrayPart { variable: local.variable?, first: 0, ty: local.ty };
    while let TypeKind::Struct(id) = cx.types.kind(part.ty) {
        let field = cx.types.structs[id].field_at(term.first - part.first);
        (part.first, part.ty) = (part.first + field.first_component, field.ty);
    }
    cx.types.array(part.ty).map(|_| part)
}

/// Indexes the constant buffer that the candidates were copied from, if they lie there at equal steps.
fn from_uniforms(cx: &mut Context<'_>, candidates: &[Values], index: Value) -> Option<Values> {
    let builder = &mut cx.builder;
    let (first, second) = (candidates.first()?, candidates.get(1)?);
    let word = |value: Value| builder.matches::<2>(value, Op::Uniform).map(|_| builder[value].word());
    let step = word(*second.first()?)?.checked_sub(word(first[0])?)?;
    let is_regular = (0..).zip(candidates).all(|(position, candidate): (u32, _)| {
        candidate.iter().zip(first).all(|(&value, &start)| {
            builder[value].op == Op::Uniform
                && builder.operands(value) == builder.operands(start)
                && Some(builder[value].word()) == step.checked_mul(position).map(|skip| builder[start].word() + skip)
        })
    });
    if !is_regular || cx.options.typed_buffers || step == 0 || !step.is_multiple_of(4) {
        return None;
    }
    let is_in_one_variable = |(&start, &end): (&Value, &Value)| {
        let buffer = &builder[builder.operand(start, 0)];
        buffer.op == Op::Object
            && cx.description.resources.in_one_variable(
                cx.input,
                buffer.resource(),
                builder[start].word(),
                builder[end].word(),
            )
    };
    if !first.iter().zip(candidates.last()?).all(is_in_one_variable) {
        return None;
    }
    let rows = builder.binary_with(Op::IMul, index, step / 4);
    let values = first.iter().map(|&start| {
        let row = builder.binary(Op::IAdd, builder.operand(start, 1), rows);
        builder.uniform(builder[start].ty, builder.operand(start, 0), builder[start].word(), row)
    });
    Some(values.collect())
}

/// Looks the candidates up in tables, if they are all 32-bit constants.
fn from_table(cx: &mut Context<'_>, candidates: &[Values], index: Value) -> Option<Values> {
    let is_constant = |&value: &Value| cx.builder.constant(value).is_some();
    if candidates.len() <= 2 || !candidates.iter().flatten().all(is_constant) {
        return None;
    }
    let mut values = Values::new();
    for (start, lanes) in (0..).step_by(4).zip(candidates[0].chunks(4)) {
        let cells = candidates.iter().flat_map(|candidate| &candidate[start..start + lanes.len()]);
        let bits = cells.map(|&value| cx.builder[value].bits()).collect();
        let array = variables::intern_table(&mut cx.builder, bits, lanes.len() as u8);
        for (column, &lane) in (0..).zip(lanes) {
            let ty = cx.builder[lane].ty;
            values.push(cx.builder.load_array(ty, hlslc_ir::ArrayCell { array, row: index, column }));
        }
    }
    Some(values)
}
