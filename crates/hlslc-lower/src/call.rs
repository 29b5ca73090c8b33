//! Inlines calls. Arguments are copied in, and `out` ones are copied back: nothing is a reference.

use hlslc_base::diagnostic::Code;
use hlslc_ir::Value;
use hlslc_sema::tree::{Argument, Direction, Expression, FunctionId, Modifiers};
use hlslc_sema::types::TypeId;
use smallvec::SmallVec;

use crate::context::{Context, Values};
use crate::error::{Result, fail};
use crate::expression::scalar;
use crate::operators::convert;
use crate::place::{self, Place};
use crate::statement::{self, Jumps, Return};
use crate::variables::{self, Initial};

/// The places of `out` arguments, each with its position.
type Outputs = Vec<(usize, Place)>;

#[inline(never)]
pub fn inline(cx: &mut Context<'_>, node: &Expression, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    let mark = variables::mark(cx);
    let (id, outputs) = cx.nested(|cx| pass_arguments(cx, node, id, arguments))?;
    let function = &cx.program[id];
    let result = variables::allocate_unset(cx, function.return_type)?;
    if let Some(body) = function.body.filter(|_| cx.builder.is_reachable()) {
        let scope = function.returns_early.then(|| statement::begin_scope(cx)).transpose()?;
        let jumps = Jumps { open_ended_trip: cx.jumps.open_ended_trip, ..Jumps::new(Return::Call { scope, result }) };
        let outer = std::mem::replace(&mut cx.jumps, jumps);
        statement::block(cx, body)?;
        cx.jumps = outer;
        if scope.is_some() {
            cx.slots.end(&mut cx.builder);
        }
    }
    cx.builder.location = node.location;
    let count = cx.types.components(function.return_type) as usize;
    let mut values: Values = (0..count).map(|component| cx.slots.get(result.plus(component))).collect();
    if cx.input.entry.mentions_precise {
        let is_precise = function.return_modifiers.contains(Modifiers::PRECISE);
        place::mark_precise(&mut cx.builder, cx.types, function.return_type, is_precise, &mut values);
    }
    copy_back(cx, id, &outputs)?;
    variables::release(cx, mark);
    Ok(values)
}

/// Binds the parameters of the function that runs, which for a method of an interface is that of the instance's class.
#[inline(never)]
fn pass_arguments(
    cx: &mut Context<'_>,
    node: &Expression,
    mut id: FunctionId,
    arguments: &[Argument],
) -> Result<(FunctionId, Outputs)> {
    let mut initials: SmallVec<[Initial; 2]> = SmallVec::with_capacity(arguments.len());
    if cx.program.is_abstract(id) {
        let instance = scalar(cx, arguments[0].value)?;
        let (method, this) = implementation(cx, node, id, instance)?;
        initials.push(Initial::Values(this));
        id = method;
    }
    let parameters = &cx.program[cx.program[id].parameters];
    let mut outputs = Outputs::new();
    for (position, (argument, &parameter)) in arguments.iter().zip(parameters).enumerate().skip(initials.len()) {
        initials.push(if argument.direction == Direction::In {
            variables::initial(cx, parameter, argument.value)?
        } else {
            let place = place::locate_target(cx, argument.value)?;
            if cx.needs.references.contains(&parameter) && place.ty == argument.ty {
                Initial::Alias(place)
            } else {
                let initial = copy_in(cx, argument, &place)?;
                outputs.push((position, place));
                initial
            }
        });
    }
    // Only now, as an argument may call the same function.
    for (&parameter, initial) in parameters.iter().zip(initials) {
        variables::bind(cx, parameter, initial)?;
    }
    Ok((id, outputs))
}

fn implementation(
    cx: &Context<'_>,
    node: &Expression,
    method: FunctionId,
    instance: Value,
) -> Result<(FunctionId, Values)> {
    let found = cx.builder.constant(instance).and_then(|index| {
        let (class, values) = cx.instances.get(index as usize)?;
        let method = cx.program.implementation(*class, method)?;
        // The method may be a base class's, whose fields come first.
        let this = cx.program[*cx.program[cx.program[method].parameters].first()?].ty;
        Some((method, Values::from_slice(&values[..cx.types.components(this) as usize])))
    });
    found.map_or_else(|| fail(Code::NOT_BUILT, node.location, "dynamic linkage of interfaces is not built yet"), Ok)
}

fn copy_in(cx: &mut Context<'_>, argument: &Argument, place: &Place) -> Result<Initial> {
    if argument.direction == Direction::Out {
        return Ok(Initial::Unset);
    }
    cx.builder.location = cx.program[argument.value].location;
    let values = place::read(cx, place)?;
    convert(cx, values, place.ty, argument.ty).map(Initial::Values)
}

#[inline(never)]
fn copy_back(cx: &mut Context<'_>, function: FunctionId, outputs: &Outputs) -> Result<()> {
    for (position, target) in outputs {
        let parameter = variables::place(cx, cx.program[cx.program[function].parameters][*position])?;
        let values = place::read(cx, &parameter)?;
        store_converted(cx, target, values, parameter.ty)?;
    }
    Ok(())
}

fn store_converted(cx: &mut Context<'_>, target: &Place, values: Values, ty: TypeId) -> Result<()> {
    let values = convert(cx, values, ty, target.ty)?;
    place::write(cx, target, &values)
}

/// Stores to an `out` argument of an intrinsic or a method.
pub fn store_output(cx: &mut Context<'_>, argument: &Argument, values: &[Value]) -> Result<()> {
    let location = cx.builder.location;
    let target = place::locate_target(cx, argument.value)?;
    cx.builder.location = location;
    store_converted(cx, &target, Values::from_slice(values), argument.ty)
}
