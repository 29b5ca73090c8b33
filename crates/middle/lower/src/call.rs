//! Inlines calls. Arguments are copied in, and `out` ones are copied back. A method's object is a reference.

use hlslc_diagnostics::Code;
use hlslc_ir::{Hint, Op, Value};
use hlslc_sema::tree::{Argument, Direction, ExpressionId, Function, FunctionId, Modifiers};
use hlslc_sema::types::{StructId, TypeId};
use smallvec::SmallVec;

use crate::context::{Context, Values};
use crate::error::{RECURSION, Result, fail};
use crate::expression::scalar;
use crate::instances::{self, Instance};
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
    if cx.path.functions().any(|open| open == id) {
        return recursion(cx, call, function);
    }
    cx.path.push(Step::Call(call, id));
    let mut values = run_body(cx, function)?;
    cx.path.pop();
    cx.begin_operation(cx.program[call].location);
    if cx.input.entry.mentions_precise {
        let is_precise = function.return_modifiers.contains(Modifiers::PRECISE);
        place::mark_precise(&mut cx.builder, cx.types, function.return_type, is_precise, &mut values);
    }
    copy_back(cx, id, outputs)?;
    Ok(values)
}

/// The checker has found all but the recursion that goes through an interface.
#[cold]
fn recursion(cx: &Context<'_>, call: ExpressionId, function: &Function) -> Result<Values> {
    let name = &cx.input.names[function.name];
    let message = format!("'{name}': recursive functions not allowed in {}", cx.options.profile);
    fail(RECURSION, cx.program[call].location, message)
}

/// Gives what the function returns.
#[inline]
pub fn run_body(cx: &mut Context<'_>, function: &Function) -> Result<Values> {
    let result = variables::allocate_unset(cx, function.return_type)?;
    if cx.builder.is_reachable() {
        let scope = function.returns_early.then(|| statement::begin_scope(cx)).transpose()?;
        let outer =
            std::mem::replace(&mut cx.jumps, Jumps::new(Return::Call { scope, result, ty: function.return_type }));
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
            let is_this = position == 0 && cx.program[id].has_this && !matches!(place.root, Root::Texel(_));
            if is_this || cx.needs.references.contains(&parameter) && place.ty == argument.ty && is_memory(cx, &place) {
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
    matches!(place.root, Root::Memory(_) | Root::Texel(_) | Root::Overrun)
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
    let count = cx.types.components(node.ty) as usize;
    let result = variables::allocate_unset(cx, node.ty)?;
    let call = |cx: &mut Context<'_>, class: StructId, object: Option<Initial>| {
        let method = cx.program.implementation(class, id).expect("a class implements all of its interfaces");
        let (parameters, inner) = (&cx.program[cx.program[method].parameters], variables::mark(cx));
        // The method may be a base class's, whose fields come first.
        let ty = cx.program[parameters[0]].ty;
        let mut settled = Initials::from_iter([match object {
            Some(Initial::Alias(place)) => Initial::Alias(Place { ty, ..place }),
            Some(Initial::Values(values)) => Initial::Values(values[..cx.types.components(ty) as usize].into()),
            _ => Initial::Alias(This { pointer: instance, class, ty }.place(cx)),
        }]);
        // The method may write what the interface's declaration does not.
        for (&parameter, initial) in parameters[1..].iter().zip(initials.clone()) {
            settled.push(match initial {
                Initial::Alias(place) => variables::initial_from(cx, parameter, place)?,
                other => other,
            });
        }
        bind_parameters(cx, method, settled)?;
        let values = cx.nested(|cx| run(cx, site, method, &outputs))?;
        values.iter().enumerate().for_each(|(component, &value)| cx.slots.set(result.plus(component), value));
        variables::release(cx, inner);
        Result::Ok(())
    };
    if cx.builder.is_reachable() && !cx.builder.is_poison(instance) {
        if let Some(classes) = linkage::classes(cx, instance) {
            cx.slots.begin_switch(&mut cx.builder, instance, Hint::Keep);
            for (number, &class) in (0..).zip(&classes) {
                let label = cx.builder.int(number);
                cx.slots.begin_case(&mut cx.builder, &[label], number == 0);
                call(cx, class, None)?;
            }
            cx.slots.end(&mut cx.builder);
        } else if let Some(candidates) = instances::candidates(cx, instance) {
            choose(cx, instance, &candidates, |cx, chosen| call(cx, chosen.class, Some(chosen.object)))?;
        } else {
            return fail(UNKNOWN_INTERFACE, node.location, "which interface this is must be known at compile time");
        }
    }
    let values = (0..count).map(|component| cx.slots.get(result.plus(component))).collect();
    variables::release(cx, mark);
    Ok(values)
}

/// Does `call` for each of the instances that an interface may be, under a branch where there are several.
fn choose(
    cx: &mut Context<'_>,
    interface: Value,
    candidates: &[u32],
    call: impl Fn(&mut Context<'_>, Instance) -> Result<()>,
) -> Result<()> {
    let scope = statement::begin_scope(cx)?;
    for &index in &candidates[1..] {
        let is_chosen = cx.builder.binary_with(Op::IEq, interface, index);
        let branch = cx.slots.begin_if(&mut cx.builder, is_chosen, Hint::None);
        call(cx, cx.instances[index as usize].clone())?;
        cx.slots.exit(&mut cx.builder, scope);
        cx.slots.end_if(&mut cx.builder, branch);
    }
    call(cx, cx.instances[candidates[0] as usize].clone())?;
    cx.slots.end(&mut cx.builder);
    Ok(())
}

fn copy_in(cx: &mut Context<'_>, argument: &Argument, place: &Place) -> Result<Initial> {
    if argument.direction == Direction::Out {
        return Ok(Initial::Unset);
    }
    cx.begin_operation(cx.program[argument.value].location);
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
    let location = cx.location();
    let target = place::locate_target(cx, argument.value)?;
    cx.begin_operation(location);
    store_converted(cx, &target, Values::from_slice(values), argument.ty)
}
