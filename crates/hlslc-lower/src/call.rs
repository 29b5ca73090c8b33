//! Inlines calls. Arguments are copied in, and `out` ones are copied back: nothing is a reference.

use hlslc_base::diagnostic::Code;
use hlslc_ir::{Builder, Hint, Value};
use hlslc_sema::tree::{Argument, Direction, ExpressionId, Function, FunctionId, Modifiers};
use hlslc_sema::types::{StructId, TypeId};
use smallvec::SmallVec;

use crate::context::{Context, Values};
use crate::error::{Result, fail};
use crate::expression::scalar;
use crate::linkage::{self, This};
use crate::operators::convert;
use crate::place::{self, Place, Root};
use crate::sites::Step;
use crate::statement::{self, Jumps, Return};
use crate::variables::{self, Initial};

const UNKNOWN_INTERFACE: Code = Code(3669);

type Initials = SmallVec<[Initial; 2]>;

/// The places of `out` arguments, each with its position.
type Outputs = Vec<(usize, Place)>;

#[inline(never)]
pub fn inline(cx: &mut Context<'_>, call: ExpressionId, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    if cx.program.is_abstract(id) {
        return dispatch(cx, call, id, arguments);
    }
    let mark = variables::mark(cx);
    let outputs = cx.nested(|cx| {
        let (initials, outputs) = evaluate_arguments(cx, id, arguments, 0)?;
        bind_parameters(cx, id, initials).map(|()| outputs)
    })?;
    let values = run(cx, call, id, &outputs)?;
    variables::release(cx, mark);
    Ok(values)
}

/// Walks a function whose parameters are bound.
#[inline]
fn run(cx: &mut Context<'_>, call: ExpressionId, id: FunctionId, outputs: &Outputs) -> Result<Values> {
    let function = &cx.program[id];
    cx.path.push(Step::Call(call, id));
    let mut values = run_body(cx, function)?;
    cx.path.pop();
    cx.builder.location = cx.program[call].location;
    if cx.input.entry.mentions_precise {
        let is_precise = function.return_modifiers.contains(Modifiers::PRECISE);
        place::mark_precise(&mut cx.builder, cx.types, function.return_type, is_precise, &mut values);
    }
    copy_back(cx, id, outputs)?;
    Ok(values)
}

/// Gives what the function returns.
#[inline]
pub fn run_body(cx: &mut Context<'_>, function: &Function) -> Result<Values> {
    let result = variables::allocate_unset(cx, function.return_type)?;
    if cx.builder.is_reachable() {
        let scope = function.returns_early.then(|| statement::begin_scope(cx)).transpose()?;
        let outer = std::mem::replace(&mut cx.jumps, Jumps::new(Return::Call { scope, result }));
        statement::function_body(cx, function)?;
        cx.jumps = outer;
        if scope.is_some() {
            cx.slots.end(&mut cx.builder);
        }
    }
    let count = cx.types.components(function.return_type) as usize;
    Ok((0..count).map(|component| cx.slots.get(result.plus(component))).collect())
}

/// What the parameters from `first` on start as.
#[inline(never)]
fn evaluate_arguments(
    cx: &mut Context<'_>,
    id: FunctionId,
    arguments: &[Argument],
    first: usize,
) -> Result<(Initials, Outputs)> {
    let parameters = &cx.program[cx.program[id].parameters];
    let (mut initials, mut outputs) = (Initials::with_capacity(arguments.len()), Outputs::new());
    for (position, (argument, &parameter)) in arguments.iter().zip(parameters).enumerate().skip(first) {
        initials.push(if argument.direction == Direction::In {
            variables::initial(cx, parameter, argument.value)?
        } else {
            let place = place::locate_target(cx, argument.value)?;
            if cx.needs.references.contains(&parameter) && place.ty == argument.ty && is_memory(cx, &place) {
                Initial::Alias(place)
            } else {
                let initial = copy_in(cx, argument, &place)?;
                outputs.push((position, place));
                initial
            }
        });
    }
    Ok((initials, outputs))
}

/// Whether the argument for the target of an atomic can be one. If it is a parameter too, it may be next time.
fn is_memory(cx: &mut Context<'_>, place: &Place) -> bool {
    if let Some(parameter) = place.parameter(cx.program) {
        cx.needs.pass_by_reference(parameter);
    }
    matches!(place.root, Root::Memory(_) | Root::Texel(_))
}

/// Comes after all the arguments, as one of them may call the same function.
fn bind_parameters(cx: &mut Context<'_>, id: FunctionId, initials: impl IntoIterator<Item = Initial>) -> Result<()> {
    let parameters = cx.program[cx.program[id].parameters].iter();
    parameters.zip(initials).try_for_each(|(&parameter, initial)| variables::bind(cx, parameter, initial))
}

/// Calls a method of an interface: that of the instance's class, or under a switch that of each class that it may have.
#[cold]
#[inline(never)]
fn dispatch(cx: &mut Context<'_>, site: ExpressionId, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    let (node, mark) = (&cx.program[site], variables::mark(cx));
    let instance = scalar(cx, arguments[0].value)?;
    let (initials, outputs) = cx.nested(|cx| evaluate_arguments(cx, id, arguments, 1))?;
    let call = |cx: &mut Context<'_>, class: StructId, data: Option<Values>| {
        let method = cx.program.implementation(class, id).expect("a class implements all of its interfaces");
        let parameters = &cx.program[cx.program[method].parameters];
        // The method may be a base class's, whose fields come first.
        let ty = cx.program[parameters[0]].ty;
        let this = match data {
            Some(values) => Initial::Values(Values::from_slice(&values[..cx.types.components(ty) as usize])),
            None => Initial::Alias(This { pointer: instance, ty }.place(cx)),
        };
        // The method may write what the interface's declaration does not.
        let settled =
            parameters.iter().zip([this].into_iter().chain(initials.clone())).map(
                |(&parameter, initial)| match initial {
                    Initial::Alias(place) => variables::initial_from(cx, parameter, place),
                    other => Ok(other),
                },
            );
        let settled: Initials = settled.collect::<Result<_>>()?;
        bind_parameters(cx, method, settled)?;
        cx.nested(|cx| run(cx, site, method, &outputs))
    };
    let values = match (cx.builder.constant(instance), linkage::classes(cx, instance)) {
        _ if !cx.builder.is_reachable() => cx.filled(node.ty, Builder::undefined)?,
        (Some(index), _) => {
            let (class, data) = cx.instances[index as usize].clone();
            call(cx, class, Some(data))?
        }
        (_, Some(classes)) => {
            let result = variables::allocate_unset(cx, node.ty)?;
            cx.slots.begin_switch(&mut cx.builder, instance, Hint::Keep);
            for (number, &class) in (0..).zip(&classes) {
                let (label, inner) = (cx.builder.int(number), variables::mark(cx));
                cx.slots.begin_case(&mut cx.builder, &[label], number == 0);
                let values = call(cx, class, None)?;
                values.iter().enumerate().for_each(|(component, &value)| cx.slots.set(result.plus(component), value));
                variables::release(cx, inner);
            }
            cx.slots.end(&mut cx.builder);
            (0..cx.types.components(node.ty) as usize).map(|component| cx.slots.get(result.plus(component))).collect()
        }
        _ => return fail(UNKNOWN_INTERFACE, node.location, "which interface this is must be known at compile time"),
    };
    variables::release(cx, mark);
    Ok(values)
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
