//! The rules that hold for every type: folding, poison, canonical forms of addresses, and the way to the other rules.

use hlslc_interface::{REGISTER_BYTES, WORD_BYTES};
use smallvec::SmallVec;

use super::builder::{Builder, Rewrite};
use super::{float_rules, integer_rules, logic_rules};
use crate::evaluate::{evaluate, evaluate_with_denormals};
use crate::function::{Contents, Function, Instruction, Marks, Rules, Value};
use crate::op::{Family, Op};
use crate::types::Type;

impl Builder {
    /// One that applies as many of the rules as `rules` allows. `capacity` is a guess at the number of instructions.
    pub fn new(rules: Rules, capacity: usize) -> Self {
        let verbatim: Rewrite = |builder, instruction, operands| Some(builder.emit_verbatim(instruction, operands));
        Self::rewriting(if rules == Rules::Verbatim { verbatim } else { rewrite }, rules, capacity)
    }
}

fn rewrite(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    if builder.contents.contains(Contents::POISON)
        && let Some(value) = spread_poison(builder, instruction, operands)
    {
        return Some(value);
    }
    if !builder.measures.enter(instruction.op, operands) {
        return None;
    }
    let simpler = simplify(builder, instruction, operands);
    builder.measures.leave();
    simpler
}

#[inline]
fn simplify(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    let Instruction { op, ty, .. } = instruction;
    if !op.is_arithmetic() {
        return simplify_access(builder, instruction, operands);
    }
    let constants = operands.iter().filter(|&&operand| builder.wide_constant(operand).is_some()).count();
    if constants == operands.len() {
        return Some(fold(builder, instruction, operands));
    }
    if let &[left, right] = operands
        && constants == 1
        && op.is_commutative()
        && builder.wide_constant(left).is_some()
    {
        // The rules look for constants on the right alone.
        let swapped = [right, left];
        return simplify(builder, instruction, &swapped)
            .or_else(|| Some(builder.emit_unsimplified(instruction, &swapped)));
    }
    if constants + 1 == operands.len()
        && op != Op::NonUniform
        && let Some(value) = fold_in_both_arms(builder, instruction, operands)
    {
        return Some(value);
    }
    match (op.family(), op) {
        (_, Op::Select) => logic_rules::select(builder, operands[0], operands[1], operands[2]),
        (Family::Integer(_), _) if op.is_comparison() => {
            integer_rules::comparison(builder, op, operands[0], operands[1])
        }
        (Family::Integer(_), _) if ty == Type::Bool => logic_rules::connective(builder, op, operands),
        (Family::Integer(_), _) => integer_rules::arithmetic(builder, op, operands),
        (_, Op::UConvert | Op::IConvert) => integer_rules::resize(builder, op, ty, operands[0]),
        (_, Op::FLt | Op::FGe) if constants == 1 => float_rules::compare(builder, op, operands[0], operands[1]),
        (Family::Float(_) | Family::Convert(_), _) => float_rules::simplify(builder, op, ty, operands),
        (_, Op::Join) if instruction.is_precise() => None,
        _ => reinterpret(builder, op, ty, operands),
    }
}

fn fold(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Value {
    let bits: SmallVec<[u64; 8]> = operands.iter().filter_map(|&operand| builder.wide_constant(operand)).collect();
    let (Instruction { op, ty, .. }, source) = (instruction, builder[operands[0]].ty);
    let result = if builder.storage.keeps_denormals {
        evaluate_with_denormals(op, ty, source, &bits)
    } else {
        evaluate(op, ty, source, &bits)
    };
    builder.bits(ty, result)
}

/// `f(c ? 1 : 2, 3)` is `c ? f(1, 3) : f(2, 3)`.
fn fold_in_both_arms(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    let at = operands.iter().position(|&operand| builder[operand].op == Op::Select)?;
    let [condition, if_true, if_false] = builder.matches(operands[at], Op::Select)?;
    builder.wide_constant(if_true).and(builder.wide_constant(if_false))?;
    let mut operands = SmallVec::<[Value; 8]>::from_slice(operands);
    let [if_true, if_false] = [if_true, if_false].map(|arm| {
        operands[at] = arm;
        fold(builder, instruction, &operands)
    });
    // Some targets have no literals for the others.
    let is_finite = |arm| instruction.ty != Type::Float || builder.float_constant(arm).is_none_or(f64::is_finite);
    if is_finite(if_true) && is_finite(if_false) { Some(builder.select(condition, if_true, if_false)) } else { None }
}

fn reinterpret(builder: &Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let first = operands[0];
    match op {
        Op::Bitcast if builder[first].ty == ty => Some(first),
        Op::Bitcast => {
            builder.matches(first, Op::Bitcast).map(|[inner]| inner).filter(|&inner| builder[inner].ty == ty)
        }
        Op::LowWord => builder.matches(first, Op::Join).map(|[low, _]| low),
        Op::HighWord => builder.matches(first, Op::Join).map(|[_, high]| high),
        Op::Join => {
            let [whole] = builder.matches(first, Op::LowWord)?;
            if builder.matches(operands[1], Op::HighWord)? == [whole] && builder[whole].ty == ty {
                Some(whole)
            } else {
                None
            }
        }
        _ if builder[first].op == op || builder[first].is_free() && op == Op::Precise => Some(first),
        _ => None,
    }
}

/// Moves constant indexes into the payload, so that equal addresses are equal instructions.
fn simplify_access(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    let index_at = match instruction.op {
        Op::Output | Op::MeshOutput => 0,
        Op::Input | Op::Uniform => 1,
        Op::LoadBuffer | Op::LoadMemory | Op::StoreMemory | Op::BufferStatus => 2,
        Op::LoadTable => return read_table(builder, instruction, operands[0]),
        Op::Object if builder.contents.contains(Contents::NON_UNIFORM) && may_vary(builder, operands[0], 4) => {
            let marked = instruction.with_marks(instruction.marks | Marks::NON_UNIFORM);
            return Some(builder.emit_unsimplified(marked, operands));
        }
        Op::Discard if builder.constant(operands[0]) == Some(0) => return Some(builder.undefined(Type::Void)),
        Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine if is_of_uniforms(builder, operands[0], 4) => {
            return Some(builder.float(0.0));
        }
        _ => return None,
    };
    let index = builder.constant(operands[index_at]).filter(|&index| index != 0)?;
    let instruction = match instruction.op {
        Op::Uniform => instruction.with_offset(instruction.offset().wrapping_add(index.wrapping_mul(REGISTER_BYTES))),
        Op::Input | Op::Output | Op::MeshOutput => instruction.with_varying(instruction.varying().plus_rows(index)),
        op => {
            // The low bits of an address are ignored.
            let ty = if op == Op::StoreMemory { builder[operands[3]].ty } else { instruction.ty };
            instruction.with_offset(instruction.offset().wrapping_add(index - index % ty.size().min(WORD_BYTES)))
        }
    };
    let mut operands = SmallVec::<[Value; 4]>::from_slice(operands);
    operands[index_at] = builder.zero();
    Some(builder.emit_unsimplified(instruction, &operands))
}

fn is_of_uniforms(function: &Function, value: Value, reach: u32) -> bool {
    match function[value].op {
        Op::Constant | Op::Uniform => function[value].is_free(),
        op => {
            let are_uniform = || function.operands(value).iter().all(|&it| is_of_uniforms(function, it, reach - 1));
            reach > 0 && op.is_arithmetic() && are_uniform()
        }
    }
}

/// A row past the end reads as 0, as it does at run time.
fn read_table(builder: &mut Builder, load: Instruction, row: Value) -> Option<Value> {
    /// The longest column that is searched for a number other than 0, which makes the cost a constant.
    const REACH: usize = 256;
    let array = &builder.storage.arrays[load.array()];
    let mut column = array.table.as_ref()?.iter().skip(load.column().into()).step_by(array.columns.into());
    let bits = match builder.constant(row) {
        Some(row) => column.nth(row as usize).copied().unwrap_or(0),
        None if column.len() <= REACH && column.all(|&bits| bits == 0) => 0,
        None => return None,
    };
    Some(builder.bits(load.ty, bits.into()))
}

/// Whether an index may be marked as non-uniform. Where the search gives up the answer is yes, which costs only speed.
fn may_vary(function: &Function, index: Value, reach: u32) -> bool {
    let is_behind = |&operand: &Value| reach == 0 || may_vary(function, operand, reach - 1);
    match function[index].op {
        Op::NonUniform | Op::Phi | Op::Param | Op::LoadArray => true,
        op => op.is_arithmetic() && function.operands(index).iter().any(is_behind),
    }
}

/// The result of a request, if [poison](Builder::poison) decides it. An effect that needs poison is left out. Only the
/// builder that made it treats it so: what remains is undefined operands of phis.
#[cold]
fn spread_poison(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    let poisoned = operands.iter().filter(|&&operand| builder.is_poison(operand)).count();
    match instruction.op {
        _ if poisoned == 0 => None,
        Op::Select if !builder.is_poison(operands[0]) => None,
        // In a valid run the other operand has decided.
        Op::And | Op::Or if instruction.ty == Type::Bool && poisoned == 1 => {
            Some(builder.bool(instruction.op == Op::Or))
        }
        _ => Some(builder.poison(instruction.ty)),
    }
}
