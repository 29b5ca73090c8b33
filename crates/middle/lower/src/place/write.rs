//! Stores to a place.

use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Access, Builder, Instruction, Op, Type, Value};
use hlslc_sema::tree::Modifiers;
use hlslc_sema::types::{TypeId, TypeKind, Types};
use smallvec::SmallVec;

use super::address::{Addresses, cell, is_addressable, row};
use super::{Local, Memory, Place, Root, Texel, choose, exported, parts, row_layout, to_words};
use crate::context::{Context, Values, is_unset};
use crate::error::{NOT_ADDRESSABLE, OUT_OF_BOUNDS, PARTIAL_TEXEL, Result, WRITE_TO_UNIFORM, fail};
use crate::overrun;

pub fn write(cx: &mut Context<'_>, place: &Place, values: &[Value]) -> Result<()> {
    cx.spend(values.len() as u32)?;
    overrun::note_store(cx, place, values);
    if !cx.input.entry.mentions_precise {
        return store(cx, place, values);
    }
    let mut values = Values::from_slice(values);
    mark_precise(&mut cx.builder, cx.types, place.ty, place.is_precise, &mut values);
    store(cx, place, &values)
}

/// Marks all of a value that `is_precise`, or else its `precise` fields.
pub fn mark_precise(builder: &mut Builder, types: &Types, ty: TypeId, is_precise: bool, values: &mut [Value]) {
    match types.kind(ty) {
        _ if is_precise => {
            for value in values {
                if !matches!(builder[*value].ty, Type::Object) && builder[*value].op != Op::Undefined {
                    *value = builder.unary(Op::Precise, *value);
                }
            }
        }
        TypeKind::Array(array) => {
            for element in values.chunks_mut(types.components(array.element).max(1) as usize) {
                mark_precise(builder, types, array.element, false, element);
            }
        }
        _ => {
            for field in types.fields(ty) {
                let part = &mut values[field.first_component as usize..][..types.components(field.ty) as usize];
                mark_precise(builder, types, field.ty, field.modifiers.contains(Modifiers::PRECISE), part);
            }
        }
    }
}

fn store(cx: &mut Context<'_>, place: &Place, values: &[Value]) -> Result<()> {
    if let Some(position) = place.terms.iter().position(|term| !is_addressable(cx, place, term)) {
        return cx.nested(|cx| choose::write(cx, place, position, values));
    }
    let location = cx.location();
    match place.root {
        Root::Slots(Local { first, has_arrays: false, .. }) => {
            for (component, &value) in (0..).zip(values) {
                cx.slots.set(first.plus(place.component(component) as usize), value);
            }
        }
        Root::Slots(local) => store_local(cx, place, local, values),
        Root::Memory(memory) => store_memory(cx, place, memory, values),
        Root::Texel(texel) => return store_texel(cx, place, &texel, values),
        Root::Parts(number) => return parts::write(cx, number, place.ty, values),
        Root::Overrun => {}
        Root::OutOfRange { is_literal: true } => return fail(OUT_OF_BOUNDS, location, "array index out of bounds"),
        Root::OutOfRange { is_literal: false } => {
            cx.description.warnings.push(Diagnostic::warning(OUT_OF_BOUNDS, location, "array index out of bounds"));
        }
        Root::Uniform(_) => {
            return fail(WRITE_TO_UNIFORM, location, "a method cannot write to a uniform: copy that to a local first");
        }
        Root::Constant(_) | Root::Input { .. } => {
            return fail(NOT_ADDRESSABLE, location, "this cannot be written to");
        }
    }
    Ok(())
}

fn store_local(cx: &mut Context<'_>, place: &Place, local: Local, values: &[Value]) {
    for (component, &value) in (0..values.len() as u32).map(|component| place.component(component)).zip(values) {
        let ty = cx.builder[value].ty;
        match cx.variables.array_at(cx.types, local, component).filter(|_| ty != Type::Object) {
            None => cx.slots.set(local.first.plus(component as usize), value),
            Some(_) if is_unset(&cx.builder, value) => {}
            Some(array) => {
                let row = row(cx, place, row_layout(array.ty), array.first);
                let words = if ty == Type::Double { to_words(&mut cx.builder, value) } else { [value][..].into() };
                for (word, value) in (0..).zip(words) {
                    let cell = cell(&mut cx.builder, cx.types, array, row, component, word);
                    cx.builder.store_array(cell, value);
                }
            }
        }
    }
}

fn store_memory(cx: &mut Context<'_>, place: &Place, memory: Memory, values: &[Value]) {
    let mut addresses = Addresses::new(cx, place, memory);
    let mut stores = SmallVec::<[_; 4]>::new();
    for (component, &value) in (0..).zip(values) {
        if is_unset(&cx.builder, value) {
            continue;
        }
        let value = exported(cx, value);
        for (word, value) in (0..).zip(to_words(&mut cx.builder, value)) {
            stores.push((addresses.of(&mut cx.builder, cx.types, place.component(component), word), value));
        }
    }
    stores.into_iter().for_each(|(address, value)| cx.builder.store(address, value));
}

fn store_texel(cx: &mut Context<'_>, place: &Place, texel: &Texel, values: &[Value]) -> Result<()> {
    let mut in_order = match texel.object.element {
        whole if cx.types.components(whole) as usize == values.len() => Values::from_slice(values),
        whole if !cx.options.has_dxbc_limits => super::read(cx, &Place::new(place.root, whole))?,
        _ => return fail(PARTIAL_TEXEL, cx.location(), "typed UAV stores must write all declared components"),
    };
    (0..).zip(values).for_each(|(component, &value)| in_order[place.component(component) as usize] = value);
    in_order.iter_mut().for_each(|value| *value = exported(cx, *value));
    let data: Values = in_order.into_iter().flat_map(|value| to_words(&mut cx.builder, value)).collect();
    let access =
        Access { resource: Some(texel.resource), coordinates: texel.coordinates(), data: &data, ..Access::default() };
    cx.builder.access(Instruction::of(Op::Store), &access);
    Ok(())
}
