//! Stores to an lvalue.

use hlslc_ir::{Access, Builder, Hint, Instruction, Op, Type, Value};
use hlslc_sema::tree::Modifiers;
use hlslc_sema::types::TypeId;
use smallvec::{SmallVec, smallvec};

use super::address::{Addresses, is_addressable, row, rows_apart, weighted_sum};
use super::choose::{has_objects, matches, movable_array};
use super::overrun;
use super::read::read;
use super::root::{Local, Lvalue, Memory, Root, row_layout};
use super::variables::{Store, Variables};
use crate::emit::{
    Emitter, Unrolled, Values, Wide, convert_component, exported, is_unset, lanewise, texel_data, to_words, widened,
};
use crate::entry::{Port, mesh};
use crate::error::{Result, fail, message};
use crate::plan::Constancy;

pub fn write(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, values: &[Value]) -> Result<()> {
    code.spend(values.len() as u32)?;
    overrun::note_store(&mut store.trip, code, lvalue, values);
    if !code.checked.entry.mentions_precise {
        return store_values(store, code, lvalue, values);
    }
    let mut values = Values::from_slice(values);
    code.mark_precise(lvalue.ty, lvalue.is_precise, &mut values);
    store_values(store, code, lvalue, &values)
}

fn store_values(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, values: &[Value]) -> Result<()> {
    if let Some(position) = lvalue.terms.iter().position(|term| !is_addressable(store, code, lvalue, term)) {
        let write = if matches!(lvalue.root, Root::Mesh { .. }) { write_one } else { write_each };
        return code.nested(|code| write(store, code, lvalue, position, values));
    }
    let location = code.location();
    match lvalue.root {
        Root::Slots(Local { first, has_arrays: false, .. }) => {
            for (component, &value) in (0..).zip(values) {
                code.slots.set(first.plus(lvalue.component(component) as usize), value);
            }
        }
        Root::Slots(local) => store_local(&store.variables, code, lvalue, local, values),
        Root::Memory(memory) => store_memory(code, lvalue, memory, values),
        Root::Texel(_) => return store_texel(store, code, lvalue, values),
        Root::Mesh { port, element } => return store_mesh(&store.ports.mesh[port], code, lvalue, element, values),
        Root::Parts(number) => return write_parts(store, code, number, lvalue.ty, values),
        Root::Overrun => {}
        Root::OutOfRange { is_literal: true } => return fail(message::out_of_bounds(location)),
        Root::OutOfRange { .. } if code.unrolled == Unrolled::AsByFxc && !code.is_in_branch() => {
            code.object(message::loop_out_of_bounds(location))
        }
        Root::OutOfRange { is_literal: false } => code.object(message::store_out_of_bounds(location)),
        Root::Uniform(_) => return fail(message::method_writes_uniform(location)),
        Root::Constant(_) | Root::Input { .. } => return fail(message::not_writable(location)),
    }
    Ok(())
}

fn store_local(variables: &Variables, code: &mut Emitter<'_>, lvalue: &Lvalue, local: Local, values: &[Value]) {
    for (component, &value) in (0..values.len() as u32).map(|component| lvalue.component(component)).zip(values) {
        match variables.cell_at(code.types, local, component) {
            None => code.slots.set(local.first.plus(component as usize), value),
            Some(_) if is_unset(code, value) => {}
            Some(array) => {
                let row = row(code, lvalue, row_layout(code.types, array.ty), array.first);
                for (bytes, value) in [0, 4].into_iter().zip(cells(&mut code.builder, value)) {
                    let cell = array.cell(&mut code.builder, code.types, row, component, bytes);
                    code.builder.store_array(cell, value);
                }
            }
        }
    }
}

/// What an array holds of a scalar.
fn cells(builder: &mut Builder, value: Value) -> SmallVec<[Value; 2]> {
    match builder[value].ty {
        Type::Double | Type::Int64 => to_words(builder, value, Wide::AsWords),
        ty => smallvec![builder.resize(value, widened(ty), false)],
    }
}

fn store_memory(code: &mut Emitter<'_>, lvalue: &Lvalue, memory: Memory, values: &[Value]) {
    let mut addresses = Addresses::new(code, lvalue, memory);
    let mut stores = SmallVec::<[_; 4]>::new();
    for (component, &value) in (0..).zip(values) {
        if is_unset(code, value) && !code.target.stores_unset_values {
            continue;
        }
        for (bytes, value) in [0, 4].into_iter().zip(exported(code, value, Wide::in_memory(code, memory.object))) {
            stores.push((addresses.of(&mut code.builder, code.types, lvalue.component(component), bytes), value));
        }
    }
    stores.into_iter().for_each(|(address, value)| code.builder.store(address, value));
}

fn store_texel(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, values: &[Value]) -> Result<()> {
    let Root::Texel(texel) = lvalue.root else { unreachable!("it is a texel") };
    let mut in_order = match texel.object.element {
        whole if code.types.components(whole) as usize == values.len() => Values::from_slice(values),
        whole if !code.target.needs_whole_writes => read(store, code, &Lvalue::new(lvalue.root, whole))?,
        _ => return fail(hlslc_diagnostics::message::sema::partial_typed_store(code.location())),
    };
    (0..).zip(values).for_each(|(component, &value)| in_order[lvalue.component(component) as usize] = value);
    let data = texel_data(code, &in_order, texel.object.element);
    code.builder.access(Instruction::of(Op::Store), &Access { data: &data, ..texel.access() });
    Ok(())
}

#[cold]
#[inline(never)]
fn store_mesh(
    port: &(Modifiers, Port),
    code: &mut Emitter<'_>,
    lvalue: &Lvalue,
    element: Option<Value>,
    values: &[Value],
) -> Result<()> {
    let mut steps = lvalue.terms.clone();
    for term in &mut steps {
        // A row must stay in its array, even if the index turns out to be a constant.
        term.index = code.builder.binary_with(Op::UMin, term.index, term.length - 1);
        term.step = rows_apart(code, &port.1, lvalue, term).unwrap_or(0);
    }
    let (row, each) = (weighted_sum(&mut code.builder, &steps, |term| term.step), port.1.len() as u32);
    let placed: Vec<_> = (0..).zip(values).map(|(component, &value)| (lvalue.component(component), value)).collect();
    placed.chunk_by(|a, b| a.0 / each == b.0 / each).try_for_each(|run| {
        let element = element.unwrap_or_else(|| code.builder.int(run[0].0 / each));
        mesh::store(code, port, (element, row), run.iter().map(|&(component, value)| (component % each, value)))
    })
}

/// The same as [`write_each`] for what cannot be read.
#[cold]
#[inline(never)]
fn write_one(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, at: usize, values: &[Value]) -> Result<()> {
    let term = lvalue.terms[at];
    code.check_depth()?;
    for (index, is_match) in (0..).zip(matches(code, term.index, term.length)) {
        let branch = code.begin_if(is_match, Hint::None);
        write(store, code, &lvalue.at(at, index), values)?;
        code.end_if(branch);
    }
    Ok(())
}

/// Gives each element that the term `at` may index a choice between `values` and what it holds.
fn write_each(store: &mut Store, code: &mut Emitter<'_>, lvalue: &Lvalue, at: usize, values: &[Value]) -> Result<()> {
    let term = lvalue.terms[at];
    if let Some(array) = movable_array(&store.variables, code, lvalue, &term) {
        code.needs.keep_in_memory(array);
        return Ok(());
    }
    if has_objects(code, lvalue) {
        code.make_constant(term.index);
    } else if (term.is_lane || !code.target.indexes_variables) && !code.options.relaxed {
        match code.make_constant(term.index) {
            Constancy::OnceUnrolled => {}
            Constancy::LoopIsKept => return fail(message::store_in_kept_loop(code.location())),
            Constancy::Never => return fail(message::store_not_addressable(code.location())),
        }
    }
    for (index, is_match) in (0..).zip(matches(code, term.index, term.length)) {
        let element = lvalue.at(at, index);
        let old = read(store, code, &element)?;
        let new = lanewise(&mut code.builder, Op::Select, [&[is_match], values, &old]);
        write(store, code, &element, &new)?;
    }
    Ok(())
}

#[cold]
#[inline(never)]
fn write_parts(store: &mut Store, code: &mut Emitter<'_>, parts: usize, ty: TypeId, mut rest: &[Value]) -> Result<()> {
    for part in store.constructed[parts].clone() {
        let own;
        (own, rest) = rest.split_at(code.types.components(part.ty) as usize);
        let convert = |(component, &value)| {
            convert_component(&mut code.builder, value, ty, code.types.component_type(part.ty, component))
        };
        let values: Values = (0..).zip(own).map(convert).collect();
        code.nested(|code| write(store, code, &part, &values))?;
    }
    Ok(())
}
