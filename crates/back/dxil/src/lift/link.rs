//! Lifts the parameters of a library's function, its calls of other functions, and the operations of ray tracing. What
//! passes by its address is a local array, which is filled from the places and read back into them.

use hlslc_bitcode::{FunctionId, ValueId};
use hlslc_container::{ReadError, Result, present, require};
use hlslc_ir::{Instruction, Op, Type, Value};

use super::call::Call;
use super::context::{Context, Form, Held};
use super::handles::object;
use super::passing::{contents, describe, routine};
use super::variables::Variable;
use crate::immediate::RAY_VALUES;
use crate::operation::Operation;

/// A scalar of each type, at the places from `first` on.
fn placed(cx: &mut Context<'_>, op: Op, operands: &[Value], first: u32, types: &[Type]) -> Vec<Value> {
    (first..)
        .zip(types)
        .map(|(place, &ty)| cx.builder.emit(Instruction::new(op, ty).with_place(place), operands))
        .collect()
}

/// Binds the parameters, unless the function has signatures.
pub fn enter(cx: &mut Context<'_>, id: FunctionId) -> Result<()> {
    let (module, stage) = (cx.module, cx.declared.stage());
    if !stage.traces_rays() && stage != hlslc_target::Stage::Library {
        return Ok(());
    }
    let mut routine = routine(cx, id)?;
    // DXC may leave out the annotations, but the attributes of a hit only ever pass in.
    if stage.traces_rays() {
        routine.parameters.iter_mut().skip(1).for_each(|attributes| attributes.passes_out = false);
    }
    cx.builder.storage_mut().shares_with_others = true;
    for (&argument, formal) in module[id].arguments.iter().zip(&routine.parameters) {
        let (ty, first, zero) = (contents(cx, module[argument].ty), cx.result, cx.builder.zero());
        let types = cx.scalar_types(ty)?;
        let scalars = placed(cx, Op::Argument, &[], first, &types);
        cx.result += types.len() as u32;
        if ty == module[argument].ty {
            cx.define(argument, Held::numbers(scalars))?;
            continue;
        }
        let variable = cx.variables.local(&mut cx.builder, ty)?;
        variable.store_all(&mut cx.builder, zero, &scalars)?;
        cx.define(argument, Held::indexed(Form::Pointer(variable), zero))?;
        if formal.passes_out {
            cx.outputs.push((variable, first, types));
        }
    }
    cx.declared.interface.routine = Some(routine.into());
    Ok(())
}

/// Gives the caller what passes out.
pub fn answer(cx: &mut Context<'_>, result: Option<ValueId>) -> Result<()> {
    let (mut runs, zero) = (Vec::new(), cx.builder.zero());
    for (variable, first, types) in &cx.outputs {
        runs.push((*first, variable.load_all(&mut cx.builder, zero, types)?));
    }
    runs.extend(result.map(|value| Ok((cx.result, cx.numbers(value)?.to_vec()))).transpose()?);
    for (place, value) in runs.into_iter().flat_map(|(first, values)| (first..).zip(values)) {
        if cx.builder[value].op != Op::Undefined {
            cx.builder.emit(Instruction::of(Op::Answer).with_place(place), &[value]);
        }
    }
    Ok(())
}

/// Where an address leads, and the types of the scalars there.
fn pointee(cx: &mut Context<'_>, address: ValueId) -> Result<(Variable, Value, Vec<Type>)> {
    let ((variable, index), ty) = (cx.pointer(address)?, contents(cx, cx.module[address].ty));
    Ok((variable, index, cx.scalar_types(ty)?))
}

pub fn import(cx: &mut Context<'_>, callee: FunctionId, arguments: &[ValueId]) -> Result<Held> {
    let module = cx.module;
    let symbol = &module[module[callee].name];
    if !module[callee].blocks.is_empty() || symbol.starts_with("llvm.") || cx.library.members.is_empty() {
        return Err(ReadError::NotBuilt("lifting DXIL that calls its own functions, or copies memory"));
    }
    let known = cx.declared.interface.imports.enumerate().find(|(_, it)| it.symbol == symbol).map(|it| it.0);
    let import = match known {
        Some(import) => import,
        None => routine(cx, callee).map(|routine| cx.declared.interface.imports.push(routine))?,
    };
    let (mut scalars, mut outputs) = (Vec::new(), Vec::new());
    for (&argument, formal) in arguments.iter().zip(cx.declared.interface.imports[import].parameters.clone()) {
        if module.types.pointee(module[argument].ty).is_none() {
            scalars.extend(cx.numbers(argument)?);
            continue;
        }
        let (first, (variable, index, types)) = (scalars.len() as u32, pointee(cx, argument)?);
        if formal.passes_in {
            scalars.extend(variable.load_all(&mut cx.builder, index, &types)?);
        } else {
            scalars.extend(types.iter().map(|&ty| cx.builder.undefined(ty)));
        }
        require(scalars.len() <= u16::MAX.into(), "a call passes too much")?;
        if formal.passes_out {
            outputs.push((variable, index, first, types));
        }
    }
    cx.builder.storage_mut().shares_with_others = true;
    let call = cx.builder.emit(Instruction::of(Op::Call).with_import(import), &scalars);
    let (result, _) = present(module.types.signature(module[callee].ty), "a function has no type")?;
    let result = placed(cx, Op::Returned, &[call], scalars.len() as u32, &cx.part_types(result)?);
    let returned: Vec<_> =
        outputs.iter().map(|(_, _, first, types)| placed(cx, Op::Returned, &[call], *first, types)).collect();
    for ((variable, index, ..), values) in outputs.into_iter().zip(returned) {
        variable.store_all(&mut cx.builder, index, &values)?;
    }
    Ok(Held::numbers(result))
}

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    let op = match call.operation {
        Operation::TraceRay => Op::TraceRay,
        Operation::CallShader => Op::CallShader,
        Operation::ReportHit => Op::ReportHit,
        Operation::IgnoreHit | Operation::AcceptHitAndEndSearch => {
            answer(cx, None)?;
            cx.builder.emit(
                Instruction::of(if call.operation == Operation::IgnoreHit { Op::IgnoreHit } else { Op::AcceptHit }),
                &[],
            );
            return Ok(Some(Held::numbers([])));
        }
        operation => {
            let Some(&(value, _)) = RAY_VALUES.iter().find(|row| row.1 == operation) else { return Ok(None) };
            let indexes = (0..call.arguments.len()).map(|position| call.number(position));
            let place = indexes.collect::<Result<Vec<_>>>()?.into_iter().fold(0, |place, index| place * 4 + index % 4);
            let asked = Instruction::new(Op::RayValue, call.ty()?).with_ray_value(value).with_place(place);
            return Ok(Some(cx.builder.emit(asked, &[]).into()));
        }
    };
    let (last, mut operands) = (call.arguments.len() - 1, Vec::new());
    if op == Op::TraceRay {
        operands.push(object(cx, call, 0)?.value);
    }
    operands.extend(call.values(cx, operands.len()..last)?);
    let (variable, index, types) = pointee(cx, call.arguments[last])?;
    operands.extend(variable.load_all(&mut cx.builder, index, &types)?);
    let layout = describe(cx, contents(cx, cx.module[call.arguments[last]].ty))?;
    let made = cx.builder.emit(Instruction::of(op).with_layout(layout), &operands);
    if op == Op::ReportHit {
        return Ok(Some(made.into()));
    }
    let values = placed(cx, Op::Returned, &[made], 0, &types);
    variable.store_all(&mut cx.builder, index, &values).map(|()| Some(Held::numbers([])))
}
