//! Lifts LLVM's own instructions, but for those of flow.

use hlslc_bitcode::{self as llvm, BinaryOp, CastOp, Flags, Instruction, Predicate, TypeId, ValueId};
use hlslc_container::{ReadError, Result, present, require};
use hlslc_ir::{Access, AtomicOp, Builder, Marks, Op, Purpose, Type, Value};

use super::call::Call;
use super::context::{Context, Form, Held, Values};
use super::convert::{cast, resize};
use super::variables::{Variable, shared_address};
use super::{arithmetic, buffers, handles, link, mesh, search, textures, varyings, waves};

pub fn lift(cx: &mut Context<'_>, result: ValueId, instruction: &Instruction) -> Result<()> {
    let (module, ty) = (cx.module, cx.module[result].ty);
    require(ty != TypeId::I8, "it computes with bytes")?;
    cx.builder.marks = marks(cx, result, instruction);
    let held = match *instruction {
        Instruction::Binary { op, left, right, .. } => {
            let pairs = cx.numbers(left)?.into_iter().zip(cx.numbers(right)?);
            Held::numbers(pairs.map(|operands| binary(&mut cx.builder, op, operands.into())))
        }
        Instruction::Compare { predicate, left, right, .. } => {
            let pairs = cx.numbers(left)?.into_iter().zip(cx.numbers(right)?);
            Held::numbers(pairs.map(|operands| compare(&mut cx.builder, predicate, operands.into())))
        }
        Instruction::Cast { value, to, .. } if module.types.pointee(module[value].ty).is_some() => {
            cx.pointer_cast(value, to)?
        }
        Instruction::Cast { op, value, to } => {
            let (values, types) = (cx.numbers(value)?, cx.part_types(to)?);
            require(values.len() == types.len(), "it casts a vector to a scalar")?;
            Held::numbers(values.into_iter().zip(types).map(|(value, to)| convert(&mut cx.builder, op, value, to)))
        }
        Instruction::Select { condition, if_true, if_false } => {
            let (condition, first, second) = (cx.scalar(condition)?, cx.held(if_true)?, cx.held(if_false)?);
            require(first.form == second.form, "a pointer or a handle can name several things")?;
            let parts =
                first.parts.iter().zip(second.parts).map(|(&a, b)| cx.builder.select(condition, a, b)).collect();
            Held { form: first.form, parts }
        }
        Instruction::ExtractElement { .. } | Instruction::InsertElement { .. } | Instruction::Shuffle { .. } => {
            Held::numbers(lanes(cx, instruction)?)
        }
        Instruction::ExtractValue { aggregate, index } => {
            let index = cx.variables.field_start(module[aggregate].ty, index.into()).unwrap_or(u32::MAX);
            (*present(cx.held(aggregate)?.parts.get(index as usize), "a struct lacks a field")?).into()
        }
        Instruction::Call { callee, .. } if module[module[callee].name].starts_with("llvm.lifetime.") => return Ok(()),
        Instruction::Call { callee, arguments, .. } if !module[module[callee].name].starts_with("dx.op.") => {
            link::import(cx, callee, &module[arguments])?
        }
        Instruction::Call { .. } => call(cx, &Call::new(cx, result)?)?,
        Instruction::Phi { .. } => return Err(ReadError::Invalid("a phi is not at the start of its block")),
        _ => memory(cx, instruction, ty)?,
    };
    cx.builder.marks = Marks::empty();
    cx.define(result, held)
}

fn marks(cx: &Context<'_>, result: ValueId, instruction: &Instruction) -> Marks {
    let is_precise = match *instruction {
        Instruction::Binary { op, flags, .. } => op.is_float() && flags != Flags::FAST,
        Instruction::Compare { predicate, flags, .. } => predicate.is_float() && flags != Flags::FAST,
        _ => cx.precise.contains(&result),
    };
    // A judge must know where rounding is coarse, and a back end is better off without the hint.
    let ty = cx.module[result].ty;
    let is_narrow =
        matches!(cx.module.types.member(ty, 0).unwrap_or(ty), TypeId::HALF | TypeId::I16) && !cx.declared.is_native();
    let mut marks = if is_precise { Marks::PRECISE } else { Marks::empty() };
    marks.set(Marks::MINIMUM_PRECISION, is_narrow && cx.declared.purpose != Purpose::Translation);
    marks
}

fn call(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Held> {
    for lift in [
        varyings::lift,
        handles::lift,
        buffers::lift,
        textures::lift,
        waves::lift,
        link::lift,
        mesh::lift,
        search::lift,
    ] {
        if let Some(held) = lift(cx, call)? {
            return Ok(held);
        }
    }
    arithmetic::lift(cx, call)
}

fn binary(builder: &mut Builder, op: BinaryOp, [left, right]: [Value; 2]) -> Value {
    if builder[left].ty == Type::Bool && !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
        let words = [left, right].map(|operand| resize(builder, operand, Type::Int, false));
        let word = binary(builder, op, words);
        return resize(builder, word, Type::Bool, false);
    }
    let is_negative_zero = builder.wide_constant(left) == Some(1 << (builder[left].ty.bits() - 1));
    let (op, right) = match op {
        BinaryOp::FSub if is_negative_zero => return builder.unary(Op::FNeg, right),
        BinaryOp::FSub => (Op::FAdd, builder.unary(Op::FNeg, right)),
        BinaryOp::Sub => (Op::IAdd, builder.unary(Op::INeg, right)),
        BinaryOp::Add => (Op::IAdd, right),
        BinaryOp::Mul => (Op::IMul, right),
        BinaryOp::UDiv => (Op::UDiv, right),
        BinaryOp::SDiv => (Op::IDiv, right),
        BinaryOp::URem => (Op::URem, right),
        BinaryOp::SRem => (Op::IRem, right),
        BinaryOp::Shl => (Op::Shl, right),
        BinaryOp::LShr => (Op::UShr, right),
        BinaryOp::AShr => (Op::IShr, right),
        BinaryOp::And => (Op::And, right),
        BinaryOp::Or => (Op::Or, right),
        BinaryOp::Xor => (Op::Xor, right),
        BinaryOp::FAdd => (Op::FAdd, right),
        BinaryOp::FMul => (Op::FMul, right),
        BinaryOp::FDiv => (Op::FDiv, right),
        BinaryOp::FRem => (Op::FRem, right),
    };
    builder.binary(op, left, right)
}

fn compare(builder: &mut Builder, predicate: Predicate, operands: [Value; 2]) -> Value {
    use Predicate as P;
    let is_signed = matches!(predicate, P::Sgt | P::Sge | P::Slt | P::Sle);
    let [a, b] =
        operands.map(|it| if builder[it].ty == Type::Bool { resize(builder, it, Type::Int, is_signed) } else { it });
    let mut either = |op, first: [Value; 2], second: [Value; 2]| {
        let tests = [first, second].map(|operands| builder.apply(op, &operands));
        builder.apply(Op::Or, &tests)
    };
    let holds = match predicate {
        P::FUno | P::FOrd => either(Op::FNe, [a, a], [b, b]),
        P::FOne | P::FUeq => either(Op::FLt, [a, b], [b, a]),
        P::FTrue | P::FFalse => builder.bool(predicate == P::FTrue),
        P::FOeq => builder.binary(Op::FEq, a, b),
        P::FUne => builder.binary(Op::FNe, a, b),
        P::FOlt | P::FUge => builder.binary(Op::FLt, a, b),
        P::FOgt | P::FUle => builder.binary(Op::FLt, b, a),
        P::FOge | P::FUlt => builder.binary(Op::FGe, a, b),
        P::FOle | P::FUgt => builder.binary(Op::FGe, b, a),
        P::Eq => builder.binary(Op::IEq, a, b),
        P::Ne => builder.binary(Op::INe, a, b),
        P::Ult => builder.binary(Op::ULt, a, b),
        P::Ugt => builder.binary(Op::ULt, b, a),
        P::Uge => builder.binary(Op::UGe, a, b),
        P::Ule => builder.binary(Op::UGe, b, a),
        P::Slt => builder.binary(Op::ILt, a, b),
        P::Sgt => builder.binary(Op::ILt, b, a),
        P::Sge => builder.binary(Op::IGe, a, b),
        P::Sle => builder.binary(Op::IGe, b, a),
    };
    let is_opposite = matches!(predicate, P::FOrd | P::FUeq | P::FUge | P::FUle | P::FUlt | P::FUgt);
    if is_opposite { builder.unary(Op::Not, holds) } else { holds }
}

fn convert(builder: &mut Builder, op: CastOp, value: Value, to: Type) -> Value {
    let (from, is_signed) = (builder[value].ty, matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi));
    match op {
        CastOp::UiToFp | CastOp::SiToFp => {
            let whole = if from == Type::Bool { resize(builder, value, Type::Int, is_signed) } else { value };
            builder.convert(if is_signed { Op::IToF } else { Op::UToF }, to, whole)
        }
        CastOp::FpToUi | CastOp::FpToSi => {
            let whole = builder.convert(if is_signed { Op::FToI } else { Op::FToU }, to.as_integer(), value);
            resize(builder, whole, to, is_signed)
        }
        CastOp::Bitcast => cast(builder, value, to),
        _ => resize(builder, value, to, is_signed),
    }
}

/// An instruction that moves the lanes of vectors.
fn lanes(cx: &mut Context<'_>, instruction: &Instruction) -> Result<Values> {
    let pick = |builder: &mut Builder, index: Value, lane: u32, picked: Value, otherwise: Value| match builder
        .constant(index)
    {
        Some(index) if index == lane => picked,
        Some(_) => otherwise,
        None => {
            let is_picked = builder.binary_with(Op::IEq, index, lane);
            builder.select(is_picked, picked, otherwise)
        }
    };
    let element = |builder: &mut Builder, all: &[Value], index| {
        (0..).zip(all).skip(1).fold(all[0], |otherwise, (lane, &it)| pick(builder, index, lane, it, otherwise))
    };
    let index_of = |cx: &mut Context<'_>, index: ValueId| match cx.module.as_scalar(index) {
        Some(index) => Ok(cx.builder.int(index as u32)),
        None => cx.scalar(index).map(|index| resize(&mut cx.builder, index, Type::Int, false)),
    };
    let vector_of = |cx: &mut Context<'_>, vector| {
        present(Some(cx.numbers(vector)?).filter(|it| !it.is_empty()), "a vector is empty")
    };
    Ok(match *instruction {
        Instruction::ExtractElement { vector, index } => {
            let (all, index) = (vector_of(cx, vector)?, index_of(cx, index)?);
            Values::from_slice(&[element(&mut cx.builder, &all, index)])
        }
        Instruction::InsertElement { vector, value, index } => {
            let (all, value, index) = (cx.numbers(vector)?, cx.scalar(value)?, index_of(cx, index)?);
            (0..).zip(all).map(|(lane, old)| pick(&mut cx.builder, index, lane, value, old)).collect()
        }
        Instruction::Shuffle { left, right, mask } => {
            let (all, mask) = ([vector_of(cx, left)?, cx.numbers(right)?].concat(), cx.numbers(mask)?);
            mask.into_iter().map(|index| all[cx.builder.constant(index).unwrap_or(0) as usize % all.len()]).collect()
        }
        _ => unreachable!("it moves no lanes"),
    })
}

/// `ty` is that of the result.
fn memory(cx: &mut Context<'_>, instruction: &Instruction, ty: TypeId) -> Result<Held> {
    Ok(match *instruction {
        Instruction::Alloca { ty, .. } => {
            Held::indexed(Form::Pointer(cx.variables.local(&mut cx.builder, ty)?), cx.builder.zero())
        }
        Instruction::Gep { operands, .. } => cx.element_pointer(&cx.module[operands])?,
        Instruction::Load { pointer, .. }
            if let resource @ Held { form: Form::Handle(_), .. } = cx.held(pointer)? =>
        {
            resource
        }
        Instruction::Load { pointer, .. } => {
            let ((variable, index), types) = (cx.pointer(pointer)?, cx.part_types(ty)?);
            Held::numbers(variable.load_all(&mut cx.builder, index, &types)?)
        }
        Instruction::Store { pointer, value, .. } => {
            let ((variable, index), values) = (cx.pointer(pointer)?, cx.numbers(value)?);
            variable.store_all(&mut cx.builder, index, &values)?;
            Held::numbers([])
        }
        Instruction::Atomic { op, pointer, value } => {
            let value = cx.scalar(value)?;
            let operand = if op == llvm::AtomicOp::Sub { cx.builder.unary(Op::INeg, value) } else { value };
            atomic(cx, atomic_op(op)?, pointer, &[operand])?.into()
        }
        Instruction::CompareExchange { pointer, expected, value } => {
            let data = [cx.scalar(expected)?, cx.scalar(value)?];
            let old = atomic(cx, AtomicOp::CompareExchange, pointer, &data)?;
            Held::numbers([old, cx.builder.binary(Op::IEq, old, data[0])])
        }
        _ => return Err(ReadError::NotBuilt("lifting DXIL that builds structs")),
    })
}

fn atomic_op(op: llvm::AtomicOp) -> Result<AtomicOp> {
    Ok(match op {
        llvm::AtomicOp::Exchange => AtomicOp::Exchange,
        llvm::AtomicOp::Add | llvm::AtomicOp::Sub => AtomicOp::Add,
        llvm::AtomicOp::And => AtomicOp::And,
        llvm::AtomicOp::Or => AtomicOp::Or,
        llvm::AtomicOp::Xor => AtomicOp::Xor,
        llvm::AtomicOp::Max => AtomicOp::IMax,
        llvm::AtomicOp::Min => AtomicOp::IMin,
        llvm::AtomicOp::UMax => AtomicOp::UMax,
        llvm::AtomicOp::UMin => AtomicOp::UMin,
        llvm::AtomicOp::Nand => return Err(ReadError::Invalid("it has an atomic operation that Direct3D lacks")),
    })
}

fn atomic(cx: &mut Context<'_>, op: AtomicOp, pointer: ValueId, data: &[Value]) -> Result<Value> {
    let ((variable, index), ty) = (cx.pointer(pointer)?, cx.builder[data[0]].ty);
    let Variable::Shared(id) = variable else {
        return Err(ReadError::Invalid("an atomic operation names private memory"));
    };
    let cell = if variable.is_wide(&cx.builder) { Type::Int64 } else { Type::Int };
    require(ty == cell, "an atomic operation has the wrong type")?;
    let address = shared_address(&mut cx.builder, id, index);
    let access =
        Access { resource: Some(address.object), coordinates: &[index, address.offset], data, ..Access::default() };
    Ok(cx.builder.access(hlslc_ir::Instruction::new(Op::Atomic, ty).with_atomic_op(op), &access))
}
