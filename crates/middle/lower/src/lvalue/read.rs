//! Reads the components of an lvalue.

use hlslc_diagnostics::message::mesh::reads_output;
use hlslc_interface::Dimension;
use hlslc_ir::{Access, Builder, Instruction, Op, Type, Value};
use hlslc_sema::layout::REGISTER;
use hlslc_sema::tree::{ExpressionId, VariableId};
use hlslc_sema::types::{Contents, ObjectKind, TypeId};
use smallvec::SmallVec;

use super::address::{Addresses, is_addressable, row, rows_apart, weighted_sum};
use super::choose::{from_table, from_uniforms, has_objects, matches, movable_array};
use super::linkage::{self, Linkage};
use super::root::{Local, Lvalue, Memory, Root, Term, Texel, Uniform, row_layout};
use super::variables::{MemoryArray, Store, Variables};
use crate::emit::{
    Emitter, Values, Wide, constant_component, convert_component, from_words, ir_type, lanewise, read_texel, widened,
    with_marks,
};
use crate::entry::{Ports, read_varying};
use crate::error::{Result, fail, message};

/// Up to this length, selects take no more instructions than filling an indexable temp does.
const MOST_SELECTED: u32 = 4;

pub fn read(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue) -> Result<Values> {
    let count = code.types.components(lvalue.ty);
    code.spend(count)?;
    if let Some(position) = lvalue.terms.iter().position(|term| !is_addressable(store, code, lvalue, term)) {
        return code.nested(|code| read_by_choice(store, code, lvalue, position));
    }
    match lvalue.root {
        Root::Slots(Local { first, has_arrays: false, .. }) => {
            Ok((0..count).map(|component| code.slots.get(first.plus(lvalue.component(component) as usize))).collect())
        }
        Root::Slots(local) => Ok(read_local(&store.variables, code, lvalue, local)),
        Root::Constant(constant) => read_constant(store, code, lvalue, constant),
        Root::Uniform(uniform) => read_uniform(&mut store.linkage, code, lvalue, uniform),
        Root::Memory(memory) => Ok(read_memory(code, lvalue, memory)),
        Root::Texel(texel) => Ok(load_texel(code, lvalue, &texel)),
        Root::Input { port, vertex } => Ok(read_input(&store.ports, code, lvalue, port, vertex)),
        Root::Mesh { .. } => fail(reads_output(code.location())),
        Root::Parts(number) => read_parts(store, code, number, lvalue.ty),
        Root::Overrun => code.filled(lvalue.ty, Builder::poison),
        Root::OutOfRange { is_literal } => {
            let error = if is_literal { message::out_of_bounds } else { message::load_out_of_bounds }(code.location());
            code.filled(lvalue.ty, |builder, ty| builder.faulty(ty, error.clone()))
        }
    }
}

/// `load` gets each component's number in the root, and its type.
#[inline]
fn each(code: &mut Emitter<'_>, lvalue: &Lvalue, mut load: impl FnMut(&mut Emitter<'_>, u32, Type) -> Value) -> Values {
    let mut values = Values::new();
    code.types.for_each_component(lvalue.ty, &mut |ty| {
        values.push(with_marks(code, ty, |code| load(code, lvalue.component(values.len() as u32), ir_type(ty))));
    });
    values
}

fn load_cell(code: &mut Emitter<'_>, array: MemoryArray, row: Value, component: u32, ty: Type) -> Value {
    let load = |builder: &mut Builder, ty, bytes| {
        let cell = array.cell(builder, code.types, row, component, bytes);
        builder.load_array(ty, cell)
    };
    if ty.size() > 4 {
        return from_words(&mut code.builder, ty, Wide::AsWords, load);
    }
    let word = load(&mut code.builder, widened(ty), 0);
    code.builder.resize(word, ty, false)
}

fn read_local(variables: &Variables, code: &mut Emitter<'_>, lvalue: &Lvalue, local: Local) -> Values {
    each(code, lvalue, |code, component, ty| match variables.cell_at(code.types, local, component) {
        Some(array) => {
            let row = row(code, lvalue, row_layout(code.types, array.ty), array.first);
            load_cell(code, array, row, component, ty)
        }
        _ => code.slots.get(local.first.plus(component as usize)),
    })
}

fn read_constant(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, id: ExpressionId) -> Result<Values> {
    let bits = code.program.constant(id).unwrap_or_default();
    // An index does not matter where all elements are alike.
    if lvalue.terms.is_empty() || code.target.indexes_variables && bits.iter().all(|&each| each == bits[0]) {
        return Ok(each(code, lvalue, |code, at, ty| constant_component(&mut code.builder, ty, bits[at as usize])));
    }
    let table = store.variables.table(code, id)?;
    let row = row(code, lvalue, row_layout(code.types, table.ty), 0);
    Ok(each(code, lvalue, |code, component, ty| load_cell(code, table, row, component, ty)))
}

fn read_uniform(linkage: &mut Linkage, code: &mut Emitter<'_>, lvalue: &Lvalue, uniform: Uniform) -> Result<Values> {
    if let Some(variable) = uniform.variable
        && code.types.contents(lvalue.ty).contains(Contents::INTERFACES)
    {
        let (dynamic, count) =
            (weighted_sum(&mut code.builder, &lvalue.terms, |term| term.step), code.types.components(lvalue.ty));
        let pointer = |component| {
            let element = code.builder.binary_with(Op::IAdd, dynamic, lvalue.component(component));
            linkage::pointer(linkage, code, variable, element)
        };
        return (0..count).map(pointer).collect();
    }
    let mut row = if check_objects(code, lvalue) { code.zero() } else { row(code, lvalue, uniform.layout, 0) };
    if let Some(this) = uniform.this
        && code.types.contents(lvalue.ty).contains(Contents::NUMBERS)
    {
        let first = linkage::first_row(linkage, code, this);
        row = code.builder.binary(Op::IAdd, first, row);
    }
    let is_fetched = uniform.is_texture && !code.target.has_typed_buffers;
    let wide = if is_fetched { Wide::AsWords } else { Wide::of(code) };
    Ok(each(code, lvalue, |code, component, ty| {
        let (Some(buffer), false) = (uniform.buffer, ty == Type::Object) else {
            let Some(this) = uniform.this else { return read_object(code, lvalue, uniform.variable, component) };
            let dynamic = weighted_sum(&mut code.builder, &lvalue.terms, |term| term.step);
            return linkage::member(linkage, code, this, component, dynamic);
        };
        let first = uniform.offset + uniform.layout.component_offset(code.types, component);
        from_words(&mut code.builder, ty, wide, |builder, ty, bytes| {
            if is_fetched {
                fetch(builder, ty, buffer, first + bytes, row)
            } else {
                builder.uniform(ty, buffer, first + bytes, row)
            }
        })
    }))
}

/// A scalar of a texture buffer, whose rows are texels of four words.
#[inline(never)]
fn fetch(builder: &mut Builder, ty: Type, buffer: Value, offset: u32, row: Value) -> Value {
    let coordinates = &[builder.binary_with(Op::IAdd, row, offset / REGISTER)];
    let level = if row == builder.zero() { None } else { Some(builder.int(offset / REGISTER)) };
    let access = Access { resource: Some(buffer), coordinates, level, ..Access::default() };
    let (texel, component) = (builder.access(Instruction::of(Op::Load), &access), offset % REGISTER / 4);
    if ty.size() == 4 {
        return builder.extract(ty, texel, component);
    }
    let word = builder.extract(Type::Int, texel, component);
    let lowered = builder.binary_with(Op::UShr, word, 8 * (offset % 4));
    let bits = builder.resize(lowered, Type::Int16, false);
    builder.convert(Op::Bitcast, ty, bits)
}

/// Whether the lvalue holds objects. Their indexes may have to become constants.
fn check_objects(code: &mut Emitter<'_>, lvalue: &Lvalue) -> bool {
    let has_objects = has_objects(code, lvalue);
    if has_objects && !code.target.indexes_resources {
        lvalue.terms.iter().for_each(|term| _ = code.make_constant(term.index));
    }
    has_objects
}

fn read_object(code: &mut Emitter<'_>, lvalue: &Lvalue, variable: Option<VariableId>, component: u32) -> Value {
    let Some((resource, first)) = variable.and_then(|variable| code.resources.find(variable, component)) else {
        return code.builder.undefined(Type::Object);
    };
    let dynamic = weighted_sum(&mut code.builder, &lvalue.terms, |term| term.step);
    let element = code.builder.binary_with(Op::IAdd, dynamic, component - first);
    code.touch(resource, element)
}

fn read_memory(code: &mut Emitter<'_>, lvalue: &Lvalue, memory: Memory) -> Values {
    let op = if memory.is_writable || code[memory.object].op == Op::Shared { Op::LoadMemory } else { Op::LoadBuffer };
    let (mut addresses, wide) = (Addresses::new(code, lvalue, memory), Wide::in_memory(code, memory.object));
    each(code, lvalue, |code, component, ty| {
        from_words(&mut code.builder, ty, wide, |builder, ty, bytes| {
            let address = addresses.of(builder, code.types, component, bytes);
            builder.load(op, ty, address)
        })
    })
}

fn load_texel(code: &mut Emitter<'_>, lvalue: &Lvalue, texel: &Texel) -> Values {
    let ObjectKind::Texture(dimension, access) = texel.object.kind else { unreachable!("only textures have texels") };
    let has_levels = !access.is_writable() && dimension != Dimension::Buffer;
    let level = texel.level.or(if has_levels { Some(code.zero()) } else { None });
    let op = if access.is_writable() { Op::LoadView } else { Op::Load };
    let tuple = code.builder.access(Instruction::of(op), &Access { level, ..texel.access() });
    let whole = read_texel(code, tuple, texel.object.element);
    (0..code.types.components(lvalue.ty)).map(|component| whole[lvalue.component(component) as usize]).collect()
}

fn read_input(ports: &Ports, code: &mut Emitter<'_>, lvalue: &Lvalue, port: usize, vertex: Option<Value>) -> Values {
    let terms = if check_objects(code, lvalue) { &[] } else { &lvalue.terms[..] };
    let step = |term: &Term| rows_apart(code, &ports.inputs[port].1, lvalue, term).unwrap_or(0);
    let steps: SmallVec<[_; 1]> = terms.iter().map(|term| Term { step: step(term), ..*term }).collect();
    let row = weighted_sum(&mut code.builder, &steps, |term| term.step);
    each(code, lvalue, |code, component, ty| {
        let (variable, port) = &ports.inputs[port];
        let each = port.len() as u32;
        let Some(varying) = port[(component % each) as usize] else {
            if ty == Type::Object {
                return read_object(code, lvalue, Some(*variable), component);
            }
            let error = message::system_value_needs_patch(code.program[*variable].location, code.target.profile);
            return code.builder.faulty(ty, error);
        };
        let vertex = vertex.unwrap_or_else(|| code.builder.int(component / each));
        read_varying(code, varying, ty, vertex, row)
    })
}

fn read_by_choice(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, position: usize) -> Result<Values> {
    let term = lvalue.terms[position];
    let array = movable_array(&store.variables, code, lvalue, &term);
    if array.is_some_and(|array| code.needs.arrays.contains(&array)) {
        return code.filled(lvalue.ty, Builder::distinct_undefined);
    }
    if has_objects(code, lvalue) {
        code.make_constant(term.index);
    }
    let mut candidates = Vec::with_capacity(term.length as usize);
    for index in 0..term.length {
        candidates.push(read(store, code, &lvalue.at(position, index))?);
    }
    // Where an index past the end is defined, it matters even then.
    if code.target.indexes_variables && candidates.iter().all(|candidate| *candidate == candidates[0]) {
        return Ok(candidates.pop().unwrap_or_default());
    }
    if code.target.indexes_constants
        && let Some(values) =
            from_uniforms(code, &candidates, term.index).or_else(|| from_table(code, &candidates, term.index))
    {
        return Ok(values);
    }
    if let Some(array) = array
        && term.length > MOST_SELECTED
    {
        code.needs.keep_in_memory(array);
        return code.filled(lvalue.ty, Builder::distinct_undefined);
    }
    // As with fxc, an index past the end then reads 0.
    if !code.target.indexes_variables && !has_objects(code, lvalue) {
        candidates.push(code.filled(lvalue.ty, Builder::zero_of)?);
    }
    let Some(mut chosen) = candidates.pop().filter(|last| !last.is_empty()) else { return Ok(Values::new()) };
    let matches = matches(code, term.index, candidates.len() as u32);
    for (candidate, &is_match) in candidates.iter().zip(&matches).rev() {
        chosen = lanewise(&mut code.builder, Op::Select, [&[is_match], candidate, &chosen]);
    }
    Ok(chosen)
}

#[cold]
#[inline(never)]
fn read_parts(store: &mut Store, code: &mut Emitter<'_>, parts: usize, ty: TypeId) -> Result<Values> {
    let mut whole = Values::new();
    for part in store.constructed[parts].clone() {
        for (component, value) in (0..).zip(code.nested(|code| read(store, code, &part))?) {
            whole.push(convert_component(&mut code.builder, value, code.types.component_type(part.ty, component), ty));
        }
    }
    Ok(whole)
}
