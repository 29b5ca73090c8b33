//! What passes between the functions of libraries, or the stages of ray tracing: parameters, calls and payloads. All of
//! it passes scalar by scalar.

use hlslc_diagnostics::message::{library as message, not_built};
use hlslc_interface::{Formal, Routine};
use hlslc_ir::{Builder, Instruction, Op, Type, Value};
use hlslc_sema::intrinsic::RayCall;
use hlslc_sema::tree::{Argument, Direction, Expression, FunctionId, Modifiers, VariableId};
use hlslc_sema::types::{Majority, Shape, TypeId};
use hlslc_target::Stage;

use super::expression::evaluate;
use super::locate::locate_target;
use super::walker::Walker;
use crate::emit::{Emitter, Values, convert, ir_type, is_unset, shape_of};
use crate::error::{Result, ensure, fail};
use crate::lvalue::{Initial, Lvalue};

/// Whether the entry point takes values, and no signatures.
pub fn is_routine(code: &Emitter<'_>) -> bool {
    let profile = code.target.profile;
    profile.stage.traces_rays() || profile.stage == Stage::Library && profile.is_model_6()
}

fn describe(code: &mut Emitter<'_>, id: FunctionId) -> Result<Routine> {
    let (program, function) = (code.program, &code.program[id]);
    let (name, parameters) = (code.name(function.name), &program[function.parameters]);
    let types = parameters.iter().map(|&parameter| program[parameter].ty).chain([function.return_type]);
    let passes_query = types.clone().any(|ty| code.types.has_queries(ty));
    ensure!(!passes_query, not_built(code.location(), "a RayQuery that passes between libraries"));
    ensure!(!types.into_iter().any(|ty| code.types.has_objects(ty)), message::linked_object(code.location(), name));
    let formal = |&id: &VariableId| Formal {
        name: code.name(program[id].name).into(),
        ty: code.describe(program[id].ty, program[id].majority),
        passes_in: program[id].modifiers.direction() != Direction::Out,
        passes_out: program[id].modifiers.direction() != Direction::In,
    };
    let parameters = parameters.iter().map(formal).collect();
    let result = Some(function.return_type).filter(|&ty| ty != TypeId::VOID);
    let result = result.map(|ty| code.describe(ty, function.return_majority));
    Ok(Routine { name: name.into(), symbol: program.symbol(id).unwrap_or(name).into(), parameters, result })
}

/// A value of `ty` whose scalars have the places from `first` on.
fn placed(code: &mut Emitter<'_>, op: Op, operands: &[Value], ty: TypeId, first: u32) -> Result<Values> {
    let mut places = first..;
    code.filled(ty, |builder, ty| {
        builder.emit(Instruction::new(op, ty).with_place(places.next().unwrap_or(0)), operands)
    })
}

/// Binds the parameters of the entry point.
#[cold]
pub fn take_arguments(cx: &mut Walker<'_>, id: FunctionId) -> Result<()> {
    cx.code.interface.routine = Some(Box::new(describe(&mut cx.code, id)?));
    cx.code.builder.storage_mut().shares_with_others = true;
    let mut first = 0;
    for &parameter in &cx.program[cx.program[id].parameters] {
        let (ty, is_read) = (cx.program[parameter].ty, cx.program[parameter].modifiers.direction() != Direction::Out);
        let values = if is_read { Some(placed(&mut cx.code, Op::Argument, &[], ty, first)?) } else { None };
        cx.bind(parameter, values.map_or(Initial::Unset, Initial::Values))?;
        first += cx.types.components(ty);
    }
    Ok(())
}

/// Gives the caller the result, and what has changed of the outputs.
#[cold]
pub fn answer(cx: &mut Walker<'_>, result: &[Value]) -> Result<()> {
    let mut first = 0;
    for &parameter in &cx.program[cx.program[cx.store.ports.function].parameters] {
        if cx.program[parameter].modifiers.contains(Modifiers::OUT) {
            let lvalue = cx.variable(parameter)?;
            let values = cx.read(&lvalue)?;
            answer_from(&mut cx.code.builder, first, &values);
        }
        first += cx.types.components(cx.program[parameter].ty);
    }
    answer_from(&mut cx.code.builder, first, result);
    Ok(())
}

fn answer_from(builder: &mut Builder, first: u32, values: &[Value]) {
    for (place, &value) in (first..).zip(values) {
        let is_kept = builder[value].op == Op::Argument && builder[value].place() == place;
        if !is_kept && !is_unset(builder, value) {
            builder.emit(Instruction::of(Op::Answer).with_place(place), &[value]);
        }
    }
}

/// A static keeps its value from one call of an exported function to the next, which the IR cannot say. So it is an
/// error to use what such a function finds there.
#[cold]
pub fn withhold_statics(cx: &mut Walker<'_>) -> Result<()> {
    for &id in cx.program.statics.iter().filter(|&&id| cx.program[id].is_written) {
        let error =
            not_built(cx.program[id].location, "an exported function that reads a static variable which changes");
        let (lvalue, values) =
            (cx.variable(id)?, cx.code.filled(cx.program[id].ty, |it, ty| it.faulty(ty, error.clone()))?);
        cx.write(&lvalue, &values)?;
    }
    Ok(())
}

/// An argument that passes out: where its scalars start among all, their type, and where they go back to.
type Output = (u32, TypeId, Lvalue);

/// Gives the scalars of all the arguments, and those arguments that pass out.
fn pass(cx: &mut Walker<'_>, arguments: &[Argument]) -> Result<(Values, Vec<Output>)> {
    let (mut scalars, mut outputs) = (Values::new(), Vec::new());
    for &Argument { value, ty, direction } in arguments {
        if direction == Direction::In {
            scalars.extend(evaluate(cx, value)?);
            continue;
        }
        let lvalue = locate_target(cx, value)?;
        let values = if direction == Direction::Out {
            cx.code.filled(ty, Builder::undefined)?
        } else {
            let values = cx.read(&lvalue)?;
            convert(&mut cx.code, values, lvalue.ty, ty)?
        };
        outputs.push((scalars.len() as u32, ty, lvalue));
        scalars.extend(values);
    }
    Ok((scalars, outputs))
}

/// Stores what a call has given back. Its places start at the scalar `skipped`.
fn take_back(cx: &mut Walker<'_>, call: Value, outputs: &[Output], skipped: u32) -> Result<()> {
    let returned = |&(first, ty, _): &(u32, _, _)| placed(&mut cx.code, Op::Returned, &[call], ty, first - skipped);
    let all = outputs.iter().map(returned).collect::<Result<Vec<_>>>()?;
    for (values, (_, ty, lvalue)) in all.into_iter().zip(outputs) {
        let values = convert(&mut cx.code, values, *ty, lvalue.ty)?;
        cx.write(lvalue, &values)?;
    }
    Ok(())
}

/// Calls a function of another library.
#[cold]
#[inline(never)]
pub fn import(cx: &mut Walker<'_>, node: &Expression, id: FunctionId, arguments: &[Argument]) -> Result<Values> {
    let (scalars, outputs) = cx.nested(|cx| pass(cx, arguments))?;
    cx.code.begin_operation(node.location);
    let symbol = cx.program.symbol(id);
    let known = cx.code.interface.imports.enumerate().find(|(_, it)| Some(it.symbol.as_str()) == symbol);
    let import = match known {
        Some((import, _)) => import,
        None => describe(&mut cx.code, id).map(|routine| cx.code.interface.imports.push(routine))?,
    };
    cx.code.builder.storage_mut().shares_with_others = true;
    let call = cx.code.builder.emit(Instruction::of(Op::Call).with_import(import), &scalars);
    let result = placed(&mut cx.code, Op::Returned, &[call], node.ty, scalars.len() as u32)?;
    take_back(cx, call, &outputs, 0).map(|()| result)
}

/// Each component of a value of a ray. A matrix of four rows is the transpose.
pub fn ask(builder: &mut Builder, asked: Instruction, operands: &[Value], shape: Shape) -> Values {
    let place = |at: u32| if shape.rows() == 4 { at % 3 * 4 + at / 3 } else { at };
    (0..shape.components()).map(|at| builder.emit(asked.with_place(place(at)), operands)).collect()
}

#[cold]
#[inline(never)]
pub fn ray(cx: &mut Walker<'_>, node: &Expression, which: RayCall, arguments: &[Argument]) -> Result<Values> {
    let (scalars, outputs) = cx.nested(|cx| pass(cx, arguments))?;
    cx.code.begin_operation(node.location);
    if cx.code.is_reachable() && !which.stages().contains(&cx.code.target.profile.stage) {
        let stages = Stage::NAMED.iter().filter(|(_, stage)| which.stages().contains(stage));
        return fail(message::not_in_ray_stage(node.location, stages.map(|it| it.0).collect::<Vec<_>>().join(", ")));
    }
    let op = match which {
        RayCall::Value(value) => {
            let (asked, shape) =
                (Instruction::new(Op::RayValue, ir_type(node.ty)).with_ray_value(value), shape_of(node.ty));
            return Ok(ask(&mut cx.code.builder, asked, &[], shape));
        }
        RayCall::Ignore | RayCall::Accept => {
            if cx.code.is_reachable() {
                answer(cx, &[])?;
                cx.code
                    .builder
                    .emit(Instruction::of(if which == RayCall::Ignore { Op::IgnoreHit } else { Op::AcceptHit }), &[]);
                cx.code.builder.ret();
            }
            return Ok(Values::new());
        }
        RayCall::Trace => Op::TraceRay,
        RayCall::Shader => Op::CallShader,
        RayCall::Report => Op::ReportHit,
    };
    let layout = cx.code.describe(arguments[arguments.len() - 1].ty, Majority::Column);
    let call = cx.code.builder.emit(Instruction::of(op).with_layout(layout), &scalars);
    take_back(cx, call, &outputs, outputs.first().map_or(0, |payload| payload.0))?;
    Ok(if cx.code[call].ty == Type::Bool { Values::from_slice(&[call]) } else { Values::new() })
}
