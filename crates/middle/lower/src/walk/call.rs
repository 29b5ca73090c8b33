//! Inlines calls. Arguments are copied in, and `out` ones are copied back. A method's object is a reference, and a
//! class instance as an interface is an index into a list of the lvalues that such interfaces stand for.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::notes;
use hlslc_diagnostics::message::sema::recursion;
use hlslc_ir::{Hint, Op, Value};
use hlslc_sema::tree::{
    Argument, Direction, ExpressionId, ExpressionKind, Function, FunctionId, Modifiers, VariableId,
};
use hlslc_sema::types::{TypeId, TypeKind};
use hlslc_target::Stage;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::expression::scalar;
use super::locate::{initial, locate, locate_target};
use super::walker::{Instance, Jumps, Return, Walker};
use super::{link, statement};
use crate::emit::{Emitter, Values, convert, is_unset};
use crate::error::{Result, ensure, fail, message};
use crate::lvalue::{Initial, Local, Lvalue, Root, This, allocate_unset, initial_from, linkage};
use crate::plan::Step;

type Initials = SmallVec<[Initial; 2]>;

/// The lvalues of `out` arguments, each with its position.
type Outputs = Vec<(usize, Lvalue)>;

#[inline(never)]
pub fn inline(cx: &mut Walker<'_>, call: ExpressionId, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    if cx.program[id].body.is_none() {
        let is_abstract = cx.program.is_abstract(id);
        return if is_abstract {
            dispatch(cx, call, id, arguments)
        } else {
            link::import(cx, &cx.program[call], id, arguments)
        };
    }
    let mark = cx.mark();
    let outputs = cx.nested(|cx| {
        let (initials, outputs) = evaluate_arguments(cx, id, arguments)?;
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
    let mut values = run_body(cx, function).map_err(|error| in_call(cx, error, call, function))?;
    cx.path.pop();
    cx.code.begin_operation(cx.program[call].location);
    cx.code.mark_precise(function.return_type, function.return_modifiers.contains(Modifiers::PRECISE), &mut values);
    copy_back(cx, id, outputs)?;
    Ok(values)
}

#[cold]
fn in_call(cx: &Walker<'_>, mut error: Box<Diagnostic>, call: ExpressionId, function: &Function) -> Box<Diagnostic> {
    error.add(notes::called_here(cx.program[call].location, cx.code.name(function.name)));
    error
}

/// Gives what the function returns.
#[inline]
pub fn run_body(cx: &mut Walker<'_>, function: &Function) -> Result<Values> {
    let result = allocate_unset(&mut cx.code, function.return_type)?;
    if cx.code.is_reachable() {
        let scope = cx.code.scope_if(function.returns_early)?;
        let outer =
            std::mem::replace(&mut cx.jumps, Jumps::new(Return::Call { scope, result, ty: function.return_type }));
        let returns_met = std::mem::take(&mut cx.returns_met);
        statement::function_body(cx, function)?;
        (cx.jumps, cx.returns_met) = (outer, returns_met);
        cx.code.end_scope(scope);
    }
    Ok(cx.code.slots.get_all(result, cx.types.components(function.return_type)).collect())
}

/// What the parameters start as, but for the object of an interface's method.
#[inline(never)]
fn evaluate_arguments(cx: &mut Walker<'_>, id: FunctionId, arguments: &[Argument]) -> Result<(Initials, Outputs)> {
    let (parameters, first) = (&cx.program[cx.program[id].parameters], usize::from(cx.program.is_abstract(id)));
    let (mut initials, mut outputs) = (Initials::with_capacity(arguments.len()), Outputs::new());
    for (position, (argument, &parameter)) in arguments.iter().zip(parameters).enumerate().skip(first) {
        initials.push(if argument.direction == Direction::In {
            initial(cx, parameter, argument.value)?
        } else {
            let lvalue = locate_target(cx, argument.value)?;
            let is_this = position == 0 && cx.program[id].has_this && !matches!(lvalue.root, Root::Texel(_));
            let may_refer = cx.code.needs.references.contains(&parameter) && lvalue.ty == argument.ty;
            let has_no_length = cx.types.is_unbounded(cx.program[parameter].ty);
            if is_this
                || has_no_length
                || matches!(lvalue.root, Root::Mesh { element: None, .. }) && lvalue.ty == argument.ty
                || may_refer && is_memory(&mut cx.code, &lvalue)
                || is_payload(cx, &lvalue, argument)
            {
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

/// As with DXC, a function that ends an any-hit shader has changed the payload itself, and no copy.
fn is_payload(cx: &Walker<'_>, lvalue: &Lvalue, argument: &Argument) -> bool {
    cx.code.target.profile.stage == Stage::AnyHit
        && lvalue.ty == argument.ty
        && matches!(lvalue.root, Root::Slots(Local { variable: Some(id), .. })
            if id == cx.program[cx.program[cx.store.ports.function].parameters][0])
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
    let (initials, outputs) = cx.nested(|cx| evaluate_arguments(cx, id, arguments))?;
    let result = allocate_unset(&mut cx.code, node.ty)?;
    let call = |cx: &mut Walker<'_>, chosen: Instance| -> Result<()> {
        let method = cx.program.implementation(chosen.class, id).expect("a class implements all of its interfaces");
        let (inner, copy) = (cx.mark(), copy_of_uniform(cx, &chosen)?);
        bind_method(cx, method, instance, chosen, &initials)?;
        let values = cx.nested(|cx| run(cx, site, method, &outputs))?;
        if let Some((uniform, lvalue, before)) = copy
            && cx.code.is_reachable()
            && cx.read(&lvalue)? != before
        {
            cx.code.object(message::interface_writes_uniform(node.location, cx.code.name(cx.program[uniform].name)));
        }
        cx.code.slots.set_all(result, &values);
        cx.release(inner);
        Ok(())
    };
    if cx.code.is_reachable() && !cx.code.is_poison(instance) {
        if let Some(classes) = linkage::classes(&cx.store.linkage, &cx.code, instance) {
            cx.code.slots.begin_switch(&mut cx.code.builder, instance, Hint::Keep);
            for (number, &class) in (0..).zip(&classes) {
                let label = cx.code.builder.int(number);
                cx.code.slots.begin_case(&mut cx.code.builder, &[label], number == 0);
                call(cx, Instance { class, object: Initial::Unset })?;
            }
        } else {
            let candidates = candidates(cx, instance);
            ensure!(!candidates.is_empty(), message::interface_not_known(node.location));
            let scope = cx.code.begin_scope()?;
            for &index in &candidates[1..] {
                let is_chosen = cx.code.builder.binary_with(Op::IEq, instance, index);
                let branch = cx.code.begin_if(is_chosen, Hint::None);
                call(cx, cx.instances[index as usize].clone())?;
                cx.code.exit(scope);
                cx.code.end_if(branch);
            }
            call(cx, cx.instances[candidates[0] as usize].clone())?;
        }
        cx.code.end();
    }
    let values = cx.code.slots.get_all(result, cx.types.components(node.ty)).collect();
    cx.release(mark);
    Ok(values)
}

/// The uniform that an instance is a copy of, if it is one, with the place and the values of that copy.
fn copy_of_uniform(cx: &mut Walker<'_>, instance: &Instance) -> Result<Option<(VariableId, Lvalue, Values)>> {
    match &instance.object {
        Initial::Alias(
            lvalue @ Lvalue { root: Root::Slots(Local { variable: Some(id), has_arrays: false, .. }), .. },
        ) if cx.program[*id].is_global_uniform() => Ok(Some((*id, lvalue.clone(), cx.read(lvalue)?))),
        _ => Ok(None),
    }
}

/// Binds the parameters of the method that a call through `pointer` reaches.
fn bind_method(cx: &mut Walker<'_>, id: FunctionId, pointer: Value, chosen: Instance, rest: &Initials) -> Result<()> {
    let parameters = &cx.program[cx.program[id].parameters];
    // The method may be a base class's, whose fields come first.
    let this @ This { ty, .. } = This { pointer, class: chosen.class, ty: cx.program[parameters[0]].ty };
    let mut initials = Initials::from_iter([match chosen.object {
        Initial::Alias(lvalue) => Initial::Alias(Lvalue { ty, ..lvalue }),
        Initial::Values(values) => Initial::Values(values[..cx.types.components(ty) as usize].into()),
        Initial::Unset => Initial::Alias(linkage::this_lvalue(&mut cx.store.linkage, &mut cx.code, this)),
    }]);
    // The method may write what the interface's declaration does not.
    for (&parameter, initial) in parameters[1..].iter().zip(rest.clone()) {
        initials.push(match initial {
            Initial::Alias(lvalue) => initial_from(&mut cx.store, &mut cx.code, parameter, lvalue)?,
            other => other,
        });
    }
    bind_parameters(cx, id, initials)
}

fn copy_in(cx: &mut Walker<'_>, argument: &Argument, lvalue: &Lvalue) -> Result<Initial> {
    let keeps_value = cx.code.options.outputs_keep_values
        && matches!(lvalue.root, Root::Slots(Local { has_arrays: false, .. }))
        && lvalue.ty == argument.ty;
    if argument.direction == Direction::Out && !keeps_value {
        return Ok(Initial::Unset);
    }
    cx.code.begin_operation(cx.program[argument.value].location);
    let values = cx.read(lvalue)?;
    convert(&mut cx.code, values, lvalue.ty, argument.ty).map(Initial::Values)
}

#[inline(never)]
fn copy_back(cx: &mut Walker<'_>, function: FunctionId, outputs: &Outputs) -> Result<()> {
    for (position, target) in outputs {
        let id = cx.program[cx.program[function].parameters][*position];
        let parameter = cx.variable(id)?;
        let values = cx.read(&parameter)?;
        if values.iter().any(|&it| is_unset(&cx.code, it)) && is_incomplete(&cx.code, parameter.ty, &values) {
            let [function, name] = [cx.program[function].name, cx.program[id].name].map(|name| cx.code.name(name));
            cx.code.object(message::incomplete_parameter(cx.program[id].location, function, name));
        }
        store_converted(cx, target, values, parameter.ty)?;
    }
    Ok(())
}

/// Whether a part of a value is set on no path. fxc does not look into arrays.
fn is_incomplete(code: &Emitter<'_>, ty: TypeId, values: &[Value]) -> bool {
    match code.types.kind(ty) {
        TypeKind::Array(_) => false,
        TypeKind::Struct(_) => code.types.fields(ty).iter().any(|field| {
            is_incomplete(
                code,
                field.ty,
                &values[field.first_component as usize..][..code.types.components(field.ty) as usize],
            )
        }),
        _ => code.is_reachable() && values.iter().any(|&value| is_unset(code, value)),
    }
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

#[cold]
#[inline(never)]
pub fn as_interface(cx: &mut Walker<'_>, operand: ExpressionId) -> Result<Values> {
    let is_store = matches!(cx.program[operand].kind, ExpressionKind::Assign { .. });
    let lvalue = if is_store { locate_target(cx, operand)? } else { locate(cx, operand)? };
    let TypeKind::Struct(class) = cx.types.kind(lvalue.ty) else { return cx.read(&lvalue) };
    let lasts = match lvalue.root {
        Root::Slots(Local { variable: Some(id), .. }) if cx.program[id].is_written && !is_this(cx, id) => {
            cx.code.needs.keep_for_interface(id)
        }
        Root::Uniform(_) | Root::Memory(_) => true,
        _ => false,
    };
    let object = if lasts { Initial::Alias(lvalue) } else { Initial::Values(cx.read(&lvalue)?) };
    cx.instances.push(Instance { class, object });
    Ok(Values::from_slice(&[cx.code.builder.int(cx.instances.len() as u32 - 1)]))
}

/// A `this` has slots of its own only if the method's object is no lvalue.
fn is_this(cx: &Walker<'_>, variable: VariableId) -> bool {
    let mut open = cx.path.functions().map(|id| &cx.program[id]);
    open.any(|function| function.has_this && cx.program[function.parameters][0] == variable)
}

/// The indexes that `interface` may be. None at all if one of them is not known or cannot be used here.
fn candidates(cx: &Walker<'_>, interface: Value) -> Vec<u32> {
    let (builder, mut found) = (&cx.code, Vec::new());
    let (mut pending, mut seen) = (vec![interface], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match builder[value].op {
            _ if !seen.insert(value) => {}
            Op::Constant => found.push(builder[value].bits()),
            Op::Select => pending.extend(&builder.operands(value)[1..]),
            Op::Phi => pending.extend(builder.operands(value)),
            Op::Undefined => {}
            _ => return Vec::new(),
        }
    }
    let is_usable = |&index: &u32| match &cx.instances[index as usize].object {
        Initial::Alias(lvalue) => addresses(lvalue).all(|value| builder.is_visible(value)),
        Initial::Values(values) => values.iter().all(|&value| builder.is_visible(value)),
        Initial::Unset => true,
    };
    if found.iter().all(is_usable) { found } else { Vec::new() }
}

/// The values that say where an lvalue is.
fn addresses(lvalue: &Lvalue) -> impl Iterator<Item = Value> {
    let of_root = match lvalue.root {
        Root::Memory(memory) => [Some(memory.object), memory.element],
        Root::Uniform(uniform) => [uniform.buffer, None],
        _ => [None; 2],
    };
    of_root.into_iter().flatten().chain(lvalue.terms.iter().map(|term| term.index))
}
