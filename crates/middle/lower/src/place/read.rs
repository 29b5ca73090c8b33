//! Reads the components of a place.

use hlslc_diagnostics::Diagnostic;
use hlslc_interface::Dimension;
use hlslc_ir::{Access, Builder, Instruction, Marks, Op, Type, Value};
use hlslc_sema::layout::REGISTER;
use hlslc_sema::tree::{ExpressionId, VariableId};
use hlslc_sema::types::{Contents, ObjectKind, TypeId};

use super::address::{Addresses, cell, is_addressable, row, weighted_sum};
use super::{Local, Memory, Place, Root, Texel, Uniform, choose, from_words, parts, row_layout};
use crate::context::{Context, Values, ir_type, scalar_of};
use crate::entry::read_varying;
use crate::error::{INVALID_SEMANTIC, OUT_OF_BOUNDS, Result};
use crate::variables::{self, MemoryArray};
use crate::{linkage, operators, resources};

pub fn read(cx: &mut Context<'_>, place: &Place) -> Result<Values> {
    let count = cx.types.components(place.ty);
    cx.spend(count)?;
    if let Some(position) = place.terms.iter().position(|term| !is_addressable(cx, place, term)) {
        return cx.nested(|cx| choose::read(cx, place, position));
    }
    match place.root {
        Root::Slots(Local { first, has_arrays: false, .. }) => {
            Ok((0..count).map(|component| cx.slots.get(first.plus(place.component(component) as usize))).collect())
        }
        Root::Slots(local) => Ok(read_local(cx, place, local)),
        Root::Constant(constant) => read_constant(cx, place, constant),
        Root::Uniform(uniform) => read_uniform(cx, place, uniform),
        Root::Memory(memory) => Ok(read_memory(cx, place, memory)),
        Root::Texel(texel) => Ok(load_texel(cx, place, &texel)),
        Root::Input { port, vertex } => read_input(cx, place, port, vertex),
        Root::Parts(number) => parts::read(cx, number, place.ty),
        Root::Overrun => cx.filled(place.ty, Builder::poison),
        Root::OutOfRange { .. } => {
            let error = Diagnostic::error(OUT_OF_BOUNDS, cx.location(), "array index out of bounds");
            cx.filled(place.ty, |builder, ty| builder.faulty(ty, error.clone()))
        }
    }
}

/// `load` gets each component's number in the root, and its type.
#[inline]
fn each(cx: &mut Context<'_>, place: &Place, mut load: impl FnMut(&mut Context<'_>, u32, Type) -> Value) -> Values {
    let mut values = Values::new();
    cx.types.for_each_component(place.ty, &mut |ty| {
        values.push(with_marks(cx, ty, |cx| load(cx, place.component(values.len() as u32), ir_type(ty))));
    });
    values
}

/// Marks the loads of minimum precision, for which a shader needs the feature. A `half` loads as any float does.
#[inline]
fn with_marks(cx: &mut Context<'_>, ty: TypeId, load: impl FnOnce(&mut Context<'_>) -> Value) -> Value {
    cx.builder.load_marks.set(Marks::MINIMUM_PRECISION, scalar_of(ty).is_minimum_precision());
    let value = load(cx);
    cx.builder.load_marks = Marks::empty();
    value
}

fn load_cell(cx: &mut Context<'_>, array: MemoryArray, row: Value, component: u32, ty: Type) -> Value {
    let types = cx.types;
    let load = |builder: &mut Builder, ty, word| {
        let cell = cell(builder, types, array, row, component, word);
        builder.load_array(ty, cell)
    };
    if ty == Type::Double { from_words(&mut cx.builder, ty, load) } else { load(&mut cx.builder, ty, 0) }
}

fn read_local(cx: &mut Context<'_>, place: &Place, local: Local) -> Values {
    each(cx, place, |cx, component, ty| match cx.variables.array_at(cx.types, local, component) {
        Some(array) if ty != Type::Object => {
            let row = row(cx, place, row_layout(array.ty), array.first);
            load_cell(cx, array, row, component, ty)
        }
        _ => cx.slots.get(local.first.plus(component as usize)),
    })
}

fn read_constant(cx: &mut Context<'_>, place: &Place, constant: ExpressionId) -> Result<Values> {
    let bits = cx.program.constant(constant).unwrap_or_default();
    // An index does not matter where all elements are alike.
    if place.terms.is_empty() || !cx.is_for_direct3d9() && bits.iter().all(|&each| each == bits[0]) {
        return Ok(each(cx, place, |cx, component, ty| {
            operators::constant(&mut cx.builder, ty, bits[component as usize])
        }));
    }
    let table = variables::table(cx, constant)?;
    let row = row(cx, place, row_layout(table.ty), 0);
    Ok(each(cx, place, |cx, component, ty| load_cell(cx, table, row, component, ty)))
}

fn read_uniform(cx: &mut Context<'_>, place: &Place, uniform: Uniform) -> Result<Values> {
    if let Some(variable) = uniform.variable.filter(|_| cx.types.contents(place.ty).contains(Contents::INTERFACES)) {
        let (dynamic, count) =
            (weighted_sum(&mut cx.builder, &place.terms, |term| term.step), cx.types.components(place.ty));
        let pointer = |component| {
            let element = cx.builder.binary_with(Op::IAdd, dynamic, place.component(component));
            linkage::pointer(cx, variable, element)
        };
        return (0..count).map(pointer).collect();
    }
    let has_objects = check_objects(cx, place);
    let mut row = if has_objects { cx.builder.zero() } else { row(cx, place, uniform.layout, 0) };
    if let Some(this) = uniform.this.filter(|_| cx.types.contents(place.ty).contains(Contents::NUMBERS)) {
        let first = this.first_row(cx);
        row = cx.builder.binary(Op::IAdd, first, row);
    }
    let is_fetched = uniform.is_texture && !cx.options.typed_buffers;
    Ok(each(cx, place, |cx, component, ty| {
        let Some(buffer) = uniform.buffer.filter(|_| ty != Type::Object) else {
            let Some(this) = uniform.this else { return read_object(cx, place, uniform.variable, component) };
            let dynamic = weighted_sum(&mut cx.builder, &place.terms, |term| term.step);
            return this.object(cx, component, dynamic);
        };
        let first = (uniform.offset + uniform.layout.component_offset(cx.types, component)) / 4;
        from_words(&mut cx.builder, ty, |builder, ty, word| {
            if !is_fetched {
                return builder.uniform(ty, buffer, first + word, row);
            }
            const WORDS: u32 = REGISTER / 4;
            let coordinates = &[builder.binary_with(Op::IAdd, row, (first + word) / WORDS)];
            let level = (row != builder.zero()).then(|| builder.int((first + word) / WORDS));
            let access = Access { resource: Some(buffer), coordinates, level, ..Access::default() };
            let texel = builder.access(Instruction::of(Op::Load), &access);
            builder.extract(ty, texel, (first + word) % WORDS)
        })
    }))
}

/// Whether the place holds objects. Their indexes may have to become constants.
fn check_objects(cx: &mut Context<'_>, place: &Place) -> bool {
    let has_objects = cx.types.contents(place.ty).contains(Contents::OBJECTS);
    if has_objects && !cx.options.indexes_resources {
        place.terms.iter().for_each(|term| _ = cx.needs.make_constant(&cx.builder, term.index));
    }
    has_objects
}

fn read_object(cx: &mut Context<'_>, place: &Place, variable: Option<VariableId>, component: u32) -> Value {
    let Some((resource, first)) = variable.and_then(|variable| cx.description.resources.find(variable, component))
    else {
        return cx.builder.undefined(Type::Object);
    };
    let dynamic = weighted_sum(&mut cx.builder, &place.terms, |term| term.step);
    let element = cx.builder.binary_with(Op::IAdd, dynamic, component - first);
    resources::object(cx, resource, element)
}

fn read_memory(cx: &mut Context<'_>, place: &Place, memory: Memory) -> Values {
    let op = if memory.is_writable { Op::LoadMemory } else { Op::LoadBuffer };
    let mut addresses = Addresses::new(cx, place, memory);
    each(cx, place, |cx, component, ty| {
        from_words(&mut cx.builder, ty, |builder, ty, word| {
            let address = addresses.of(builder, cx.types, component, word);
            builder.load(op, ty, address)
        })
    })
}

fn load_texel(cx: &mut Context<'_>, place: &Place, texel: &Texel) -> Values {
    let ObjectKind::Texture(dimension, access) = texel.object.kind else { unreachable!("only textures have texels") };
    let has_levels = !access.is_writable() && dimension != Dimension::Buffer;
    let level = texel.level.or(has_levels.then(|| cx.builder.zero()));
    let op = if access.is_writable() { Op::LoadView } else { Op::Load };
    let access =
        Access { resource: Some(texel.resource), coordinates: texel.coordinates(), level, ..Access::default() };
    let tuple = cx.builder.access(Instruction::of(op), &access);
    let whole = read_texel(cx, tuple, texel.object.element);
    (0..cx.types.components(place.ty)).map(|component| whole[place.component(component) as usize]).collect()
}

/// The result of a load or a sample, as a value of `ty`.
pub fn read_texel(cx: &mut Context<'_>, tuple: Value, ty: TypeId) -> Values {
    let (mut values, mut lanes) = (Values::new(), 0..);
    cx.types.for_each_component(ty, &mut |ty| {
        let extract = |builder: &mut Builder, ty, _| builder.extract(ty, tuple, lanes.next().unwrap_or(0));
        values.push(with_marks(cx, ty, |cx| from_words(&mut cx.builder, ir_type(ty), extract)));
    });
    values
}

fn read_input(cx: &mut Context<'_>, place: &Place, port: usize, vertex: Option<Value>) -> Result<Values> {
    let row = if check_objects(cx, place) {
        cx.builder.zero()
    } else {
        let step = |term: &_| cx.ports.row_step(&cx.description.interface, port, place.start, term).unwrap_or(0);
        weighted_sum(&mut cx.builder, &place.terms, step)
    };
    Ok(each(cx, place, |cx, component, ty| {
        let (variable, port) = &cx.ports.inputs[port];
        let each = port.len() as u32;
        let Some(varying) = port[(component % each) as usize] else {
            if ty == Type::Object {
                return read_object(cx, place, Some(*variable), component);
            }
            let message = format!("{} has this system value only in a patch", cx.options.profile);
            return cx.builder.faulty(ty, Diagnostic::error(INVALID_SEMANTIC, cx.program[*variable].location, message));
        };
        let vertex = vertex.unwrap_or_else(|| cx.builder.int(component / each));
        read_varying(cx, varying, ty, vertex, row)
    }))
}
