//! Evaluates expressions to lvalues, and to what variables start as.

use hlslc_diagnostics::message::not_built;
use hlslc_ir::{Op, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{Expression, ExpressionId, ExpressionKind, Modifiers, Storage, Variable, VariableId};
use hlslc_sema::types::{ObjectKind, Reshape, TypeId};

use super::builtins::used_object;
use super::expression::{assign, evaluate, scalar};
use super::walker::Walker;
use crate::emit::{convert_component, scalar_of, shape_of};
use crate::error::{Result, ensure, message};
use crate::lvalue::{Initial, Lvalue, Root, Texel, Uniform, apply_index, initial_from, temporary};
use crate::plan::Constancy;

/// Where the value of any expression lies. One that is no lvalue is evaluated into a temporary.
pub fn locate(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Lvalue> {
    find(cx, id, Purpose::Read)
}

/// An lvalue that is stored to.
pub fn locate_target(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Lvalue> {
    find(cx, id, Purpose::Write)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Read,
    Write,
}

fn find(cx: &mut Walker<'_>, id: ExpressionId, purpose: Purpose) -> Result<Lvalue> {
    let node = &cx.program[id];
    let mut lvalue = match node.kind {
        ExpressionKind::Variable(variable) => return cx.variable(variable),
        ExpressionKind::Constant(_) => return Ok(Lvalue::new(Root::Constant(id), node.ty)),
        ExpressionKind::Element { resource, coordinates, level } => return element(cx, resource, coordinates, level),
        ExpressionKind::BufferContents(buffer) => return contents(cx, buffer),
        ExpressionKind::Index { .. } => return indexed(cx, node, purpose),
        ExpressionKind::Field { base, .. } | ExpressionKind::Swizzle { base, .. } => {
            cx.nested(|cx| find(cx, base, purpose))?
        }
        ExpressionKind::Convert(base) if gives_length(cx, node, base) => return with_length(cx, node, base),
        ExpressionKind::Convert(base) if purpose == Purpose::Write => cx.nested(|cx| find(cx, base, purpose))?,
        ExpressionKind::Construct(operands) if purpose == Purpose::Write => {
            return locate_parts(cx, &cx.program[operands], node.ty);
        }
        ExpressionKind::Assign { .. } | ExpressionKind::Update { .. } if purpose == Purpose::Write => {
            return cx.nested(|cx| assign(cx, node, |lvalue, _| lvalue));
        }
        _ => return computed(cx, id),
    };
    match node.kind {
        ExpressionKind::Field { index, .. } => {
            let field = &cx.types.fields(lvalue.ty)[index as usize];
            lvalue.skip(field.first_component);
            lvalue.is_precise |= field.modifiers.contains(Modifiers::PRECISE);
        }
        ExpressionKind::Swizzle { components, .. } => {
            lvalue.pick(components.as_slice().iter().map(|&each| each.into()))
        }
        _ => match cx.types.reshape(lvalue.ty, node.ty) {
            Reshape::Prefix => {}
            reshape => lvalue.pick((0..cx.types.components(node.ty)).map(|component| reshape.source(component))),
        },
    }
    lvalue.ty = node.ty;
    Ok(lvalue)
}

/// Whether a conversion takes the start of an array of no length.
pub fn gives_length(cx: &Walker<'_>, node: &Expression, operand: ExpressionId) -> bool {
    let (Some(to), from) = (cx.types.array(node.ty), cx.program.type_of(operand)) else { return false };
    cx.types.is_unbounded(from) && cx.types.array(from).is_some_and(|from| from.element == to.element)
}

#[cold]
pub fn with_length(cx: &mut Walker<'_>, node: &Expression, operand: ExpressionId) -> Result<Lvalue> {
    let whole = cx.nested(|cx| locate(cx, operand))?;
    let fits = cx.types.is_unbounded(whole.ty) || cx.types.components(whole.ty) >= cx.types.components(node.ty);
    ensure!(fits, message::out_of_bounds(node.location));
    Ok(Lvalue { ty: node.ty, ..whole })
}

#[inline(never)]
fn computed(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Lvalue> {
    let values = evaluate(cx, id)?;
    Ok(temporary(&mut cx.code, cx.program.type_of(id), &values))
}

#[inline(never)]
fn element(cx: &mut Walker<'_>, base: ExpressionId, at: ExpressionId, level: Option<ExpressionId>) -> Result<Lvalue> {
    let (resource, object) = used_object(cx, base)?;
    let level = level.map(|level| scalar(cx, level)).transpose()?;
    let values = evaluate(cx, at)?;
    if !matches!(object.kind, ObjectKind::Texture(..)) {
        return Ok(Lvalue::element(resource, object, values[0]));
    }
    let coordinates = std::array::from_fn(|axis| values[axis.min(values.len() - 1)]);
    let texel = Texel { resource, object, coordinates, coordinate_count: values.len() as u8, level };
    Ok(Lvalue::new(Root::Texel(texel), object.element))
}

#[inline(never)]
fn contents(cx: &mut Walker<'_>, buffer: ExpressionId) -> Result<Lvalue> {
    let (buffer, object) = used_object(cx, buffer)?;
    let layout = Layout { ty: object.element, majority: object.majority, packing: Packing::Registers };
    let is_texture = object.kind == ObjectKind::TextureBuffer;
    let uniform = Uniform { buffer: Some(buffer), is_texture, layout, offset: 0, variable: None, this: None };
    Ok(Lvalue::new(Root::Uniform(uniform), object.element))
}

/// fxc evaluates the index before what it indexes.
#[inline(never)]
fn indexed(cx: &mut Walker<'_>, node: &Expression, purpose: Purpose) -> Result<Lvalue> {
    let ExpressionKind::Index { base, index } = node.kind else { unreachable!("it is an index") };
    let early = if cx.code.options.orders_as_dxc { Some(cx.nested(|cx| find(cx, base, purpose))?) } else { None };
    let value = if cx.code.target.has_integers() { scalar(cx, index)? } else { float_index(cx, index)? };
    let mut lvalue = match early {
        Some(lvalue) => lvalue,
        None => cx.nested(|cx| find(cx, base, purpose))?,
    };

    let stores_to_swizzle = purpose == Purpose::Write && lvalue.picks.is_some();
    if stores_to_swizzle && cx.code.options.relaxed && cx.code.constant(value).is_none() {
        let can_unroll = matches!(cx.code.make_constant(value), Constancy::OnceUnrolled);
        let is_prefix = (0..cx.types.components(lvalue.ty)).all(|lane| lvalue.component(lane) == lvalue.start + lane);
        if !can_unroll
            && !is_prefix
            && cx.code.options.orders_as_dxc
            && let Some(whole) = unswizzled(cx, base)
        {
            let swizzle = std::mem::replace(&mut lvalue.ty, whole);
            return picked_component(cx, lvalue, swizzle, (index, value));
        }
        ensure!(can_unroll || is_prefix, message::swizzle_indexed(cx.program[index].location));
        lvalue.picks.take_if(|_| !can_unroll);
    }
    apply_index(&mut cx.store, &mut cx.code, &mut lvalue, index, value, node.ty)?;
    lvalue.ty = node.ty;
    Ok(lvalue)
}

/// The type of what an expression is a swizzle of, unless that is converted.
fn unswizzled(cx: &Walker<'_>, mut id: ExpressionId) -> Option<TypeId> {
    while let ExpressionKind::Swizzle { base, .. } = cx.program[id].kind {
        id = base;
    }
    let is_plain = match cx.program[id].kind {
        ExpressionKind::Index { base, .. } => {
            !matches!(cx.program[base].kind, ExpressionKind::Convert(_) | ExpressionKind::Swizzle { .. })
        }
        ExpressionKind::Variable(_) | ExpressionKind::Field { .. } | ExpressionKind::Element { .. } => true,
        _ => false,
    };
    if is_plain { Some(cx.program[id].ty) } else { None }
}

/// The component of a vector or a matrix that an index into a swizzle of it names.
#[cold]
#[inline(never)]
fn picked_component(
    cx: &mut Walker<'_>,
    mut whole: Lvalue,
    swizzle: TypeId,
    (id, index): (ExpressionId, Value),
) -> Result<Lvalue> {
    let (picks, builder) = (whole.picks.take().unwrap_or_default(), &mut cx.code.builder);
    let mut lane = builder.int(picks[0].into());
    for position in 1..cx.types.components(swizzle) {
        let (is_meant, pick) =
            (builder.binary_with(Op::IEq, index, position), builder.int(picks[position as usize].into()));
        lane = builder.select(is_meant, pick, lane);
    }
    let scalar = scalar_of(whole.ty);
    if whole.ty.is_matrix() {
        let columns = shape_of(whole.ty).columns();
        let [row, column] = [Op::UDiv, Op::URem].map(|op| cx.code.builder.binary_with(op, lane, columns.into()));
        let vector = TypeId::vector(scalar, columns);
        apply_index(&mut cx.store, &mut cx.code, &mut whole, id, row, vector)?;
        (whole.ty, lane) = (vector, column);
    }
    apply_index(&mut cx.store, &mut cx.code, &mut whole, id, lane, TypeId::scalar(scalar))?;
    Ok(Lvalue { ty: TypeId::scalar(scalar), ..whole })
}

/// Evaluates an index, which may be a float of any sign and is then rounded down.
fn float_index(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Value> {
    let operand = match cx.program[id].kind {
        ExpressionKind::Convert(operand) if scalar_of(cx.program[operand].ty).is_float() => operand,
        _ => return scalar(cx, id),
    };
    let value = scalar(cx, operand)?;
    let is_cast_to_int = !scalar_of(cx.program[id].ty).is_unsigned();
    let rounded = if is_cast_to_int { value } else { cx.code.builder.unary(Op::Floor, value) };
    Ok(convert_component(&mut cx.code.builder, rounded, cx.program[operand].ty, TypeId::INT))
}

/// A constructor of lvalues: `int2(a, b) += c`.
#[cold]
#[inline(never)]
fn locate_parts(cx: &mut Walker<'_>, operands: &[ExpressionId], ty: TypeId) -> Result<Lvalue> {
    let parts = operands.iter().map(|&part| cx.nested(|cx| locate_target(cx, part))).collect::<Result<_>>()?;
    cx.store.constructed.push(parts);
    Ok(Lvalue::new(Root::Parts(cx.store.constructed.len() - 1), ty))
}

/// Evaluates the initializer or the argument of a variable.
pub fn initial(cx: &mut Walker<'_>, variable: VariableId, value: ExpressionId) -> Result<Initial> {
    if cx.program[variable].ty.numeric().is_some_and(|numeric| !numeric.shape.is_matrix()) {
        return evaluate(cx, value).map(Initial::Values);
    }
    let lvalue = cx.nested(|cx| locate(cx, value))?;
    cx.code.begin_operation(cx.program[value].location);
    if cx.types.is_unbounded(cx.program[variable].ty) {
        return of_any_length(cx, variable, lvalue).map(Initial::Alias);
    }
    initial_from(&mut cx.store, &mut cx.code, variable, lvalue)
}

/// What an array of no length stands for. It is a copy if the original could change meanwhile.
#[cold]
fn of_any_length(cx: &mut Walker<'_>, variable: VariableId, lvalue: Lvalue) -> Result<Lvalue> {
    let Variable { is_written, location, .. } = cx.program[variable];
    ensure!(!is_written, not_built(location, "a store to an array of no length that is not 'out'"));
    let may_change = match lvalue.root {
        Root::Slots(local) => local.variable.is_some_and(|id| cx.program[id].storage != Storage::Local),
        Root::Memory(memory) => memory.is_writable,
        _ => false,
    };
    if !may_change {
        return Ok(lvalue);
    }
    let values = cx.read(&lvalue)?;
    Ok(temporary(&mut cx.code, lvalue.ty, &values))
}
