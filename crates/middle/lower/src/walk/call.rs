//! Inlines calls. Arguments are copied in, and `out` ones are copied back. A method's object is a reference.

use hlslc_diagnostics::message::lower as message;
use hlslc_diagnostics::message::sema::recursion;
use hlslc_ir::{Hint, Op, Value};
use hlslc_sema::tree::{Argument, Direction, ExpressionId, Function, FunctionId, Modifiers};
use hlslc_sema::types::{StructId, TypeId};
use smallvec::SmallVec;

use super::expression::scalar;
use super::locate::{initial, locate_target};
use super::walker::{Instance, Jumps, Return, Walker};
use super::{instances, statement};
use crate::emit::{Emitter, Values, convert};
use crate::error::{Result, fail};
use crate::lvalue::{Initial, Lvalue, Root, This, allocate_unset, initial_from, linkage};
use crate::plan::Step;

type Initials = SmallVec<[Initial; 2]>;

/// The lvalues of `out` arguments, each with its position.
type Outputs = Vec<(usize, Lvalue)>;

#[inline(never)]
pub fn inline(cx: &mut Walker<'_>, call: ExpressionId, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    if cx.program.is_abstract(id) {
        return dispatch(cx, call, id, arguments);
    }
    let mark = cx.mark();
    let outputs = cx.nested(|cx| {
        let (initials, outputs) = evaluate_arguments(cx, id, arguments, 0)?;
        bind_parameters(cx, id, initials).map(|()| outputs)
    })?;
    let values = run(cx, call, id, &outputs)?;
    cx.release(mark);
    Ok(values)
}

/// Walks a function whose parameters are bound.
#[inline]
fn run(cx: &mut Walker<'_>, call: ExpressionId, id: FunctionId, outputs: &Outputs) -> Result<Values> {
    let function = &cx.program[id];
    if cx.path.functions().any(|open| open == id) {
        // The checker has found all but the recursion that goes through an interface.
        return fail(recursion(cx.program[call].location, cx.code.name(function.name), cx.code.target.profile));
    }
    cx.path.push(Step::Call(call, id));
    let mut values = run_body(cx, function)?;
    cx.path.pop();
    cx.code.begin_operation(cx.program[call].location);
    cx.code.mark_precise(function.return_type, function.return_modifiers.contains(Modifiers::PRECISE), &mut values);
    copy_back(cx, id, outputs)?;
    Ok(values)
}

/// Gives what the function returns.
#[inline]
pub fn run_body(cx: &mut Walker<'_>, function: &Function) -> Result<Values> {
    let result = allocate_unset(&mut cx.code, function.return_type)?;
    if cx.code.is_reachable() {
        let scope = cx.code.scope_if(function.returns_early)?;
        let outer =
            std::mem::replace(&mut cx.jumps, Jumps::new(Return::Call { scope, result, ty: function.return_type }));
        statement::function_body(cx, function)?;
        cx.jumps = outer;
        cx.code.end_scope(scope);
    }
    Ok(cx.code.slots.get_all(result, cx.types.components(function.return_type)).collect())
}

/// What the parameters from `first` on start as.
#[inline(never)]
fn evaluate_arguments(
    cx: &mut Walker<'_>,
    id: FunctionId,
    arguments: &[Argument],
    first: usize,
) -> Result<(Initials, Outputs)> {
    let parameters = &cx.program[cx.program[id].parameters];
    let (mut initials, mut outputs) = (Initials::with_capacity(arguments.len()), Outputs::new());
    for (position, (argument, &parameter)) in arguments.iter().zip(parameters).enumerate().skip(first) {
        initials.push(if argument.direction == Direction::In {
            initial(cx, parameter, argument.value)?
        } else {
            let lvalue = locate_target(cx, argument.value)?;
            let is_this = position == 0 && cx.program[id].has_this && !matches!(lvalue.root, Root::Texel(_));
            let may_refer = cx.code.needs.references.contains(&parameter) && lvalue.ty == argument.ty;
            if is_this || may_refer && is_memory(&mut cx.code, &lvalue) {
                Initial::Alias(lvalue)
            } else {
                let initial = copy_in(cx, argument, &lvalue)?;
                outputs.push((position, lvalue));
                initial
            }
        });
    }
    Ok((initials, outputs))
}

/// Whether the argument for the target of an atomic can be one. If it is a parameter too, it may be next time.
fn is_memory(code: &mut Emitter<'_>, lvalue: &Lvalue) -> bool {
    if let Some(parameter) = lvalue.parameter(code.program) {
        code.needs.pass_by_reference(parameter);
    }
    matches!(lvalue.root, Root::Memory(_) | Root::Texel(_) | Root::Overrun)
}

/// Comes after all the arguments, as one of them may call the same function.
fn bind_parameters(cx: &mut Walker<'_>, id: FunctionId, initials: impl IntoIterator<Item = Initial>) -> Result<()> {
    let parameters = cx.program[cx.program[id].parameters].iter();
    parameters.zip(initials).try_for_each(|(&parameter, initial)| cx.bind(parameter, initial))
}

/// Calls a method of an interface: that of the instance's class, or under a switch that of each class that it may have.
#[cold]
#[inline(never)]
fn dispatch(cx: &mut Walker<'_>, site: ExpressionId, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    let (node, mark) = (&cx.program[site], cx.mark());
    let instance = scalar(cx, arguments[0].value)?;
    let (initials, outputs) = cx.nested(|cx| evaluate_arguments(cx, id, arguments, 1))?;

    let result = allocate_unset(&mut cx.code, node.ty)?;
    let call = |cx: &mut Walker<'_>, class: StructId, object: Option<Initial>| {
        let method = cx.program.implementation(class, id).expect("a class implements all of its interfaces");
        let (parameters, inner) = (&cx.program[cx.program[method].parameters], cx.mark());
        // The method may be a base class's, whose fields come first.
        let ty = cx.program[parameters[0]].ty;
        let this = This { pointer: instance, class, ty };
        let mut settled = Initials::from_iter([match object {
            Some(Initial::Alias(lvalue)) => Initial::Alias(Lvalue { ty, ..lvalue }),
            Some(Initial::Values(values)) => Initial::Values(values[..cx.types.components(ty) as usize].into()),
            _ => Initial::Alias(linkage::this_lvalue(&mut cx.store.linkage, &mut cx.code, this)),
        }]);
        // The method may write what the interface's declaration does not.
        for (&parameter, initial) in parameters[1..].iter().zip(initials.clone()) {
            settled.push(match initial {
                Initial::Alias(lvalue) => initial_from(&mut cx.store, &mut cx.code, parameter, lvalue)?,
                other => other,
            });
        }
        bind_parameters(cx, method, settled)?;
        let values = cx.nested(|cx| run(cx, site, method, &outputs))?;
        cx.code.slots.set_all(result, &values);
        cx.release(inner);
        Result::Ok(())
    };
    if cx.code.is_reachable() && !cx.code.builder.is_poison(instance) {
        if let Some(classes) = linkage::classes(&cx.store.linkage, &cx.code, instance) {
            cx.code.slots.begin_switch(&mut cx.code.builder, instance, Hint::Keep);
            for (number, &class) in (0..).zip(&classes) {
                let label = cx.code.builder.int(number);
                cx.code.slots.begin_case(&mut cx.code.builder, &[label], number == 0);
                call(cx, class, None)?;
            }
            cx.code.end();
        } else if let Some(candidates) = instances::candidates(cx, instance) {
            choose(cx, instance, &candidates, |cx, chosen| call(cx, chosen.class, Some(chosen.object)))?;
        } else {
            return fail(message::interface_not_known(node.location));
        }
    }
    let values = cx.code.slots.get_all(result, cx.types.components(node.ty)).collect();
    cx.release(mark);
    Ok(values)
}

/// Does `call` for each of the instances that an interface may be, under a branch where there are several.
fn choose(
    cx: &mut Walker<'_>,
    interface: Value,
    candidates: &[u32],
    call: impl Fn(&mut Walker<'_>, Instance) -> Result<()>,
) -> Result<()> {
    let scope = cx.code.begin_scope()?;
    for &index in &candidates[1..] {
        let is_chosen = cx.code.builder.binary_with(Op::IEq, interface, index);
        let branch = cx.code.begin_if(is_chosen, Hint::None);
        call(cx, cx.instances[index as usize].clone())?;
        cx.code.exit(scope);
        cx.code.end_if(branch);
    }
    call(cx, cx.instances[candidates[0] as usize].clone())?;
    cx.code.end();
    Ok(())
}

fn copy_in(cx: &mut Walker<'_>, argument: &Argument, lvalue: &Lvalue) -> Result<Initial> {
    if argument.direction == Direction::Out {
        return Ok(Initial::Unset);
    }
    cx.code.begin_operation(cx.program[argument.value].location);
    let values = cx.read(lvalue)?;
    convert(&mut cx.code, values, lvalue.ty, argument.ty).map(Initial::Values)
}

#[inline(never)]
fn copy_back(cx: &mut Walker<'_>, function: FunctionId, outputs: &Outputs) -> Result<()> {
    for (position, target) in outputs {
        let parameter = cx.variable(cx.program[cx.program[function].parameters][*position])?;
        let values = cx.read(&parameter)?;
        store_converted(cx, target, values, parameter.ty)?;
    }
    Ok(())
}

fn store_converted(cx: &mut Walker<'_>, target: &Lvalue, values: Values, ty: TypeId) -> Result<()> {
    let values = convert(&mut cx.code, values, ty, target.ty)?;
    cx.write(target, &values)
}

/// Stores to an `out` argument of an intrinsic or a method.
pub fn store_output(cx: &mut Walker<'_>, argument: &Argument, values: &[Value]) -> Result<()> {
    let location = cx.code.location();
    let target = locate_target(cx, argument.value)?;
    cx.code.begin_operation(location);
    store_converted(cx, &target, Values::from_slice(values), argument.ty)
}
