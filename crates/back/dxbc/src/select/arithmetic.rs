//! Selects arithmetic, fusing what one instruction can do: `mad`, saturation, modifiers and bit fields.

use arrayvec::ArrayVec;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::dxbc::{Opcode, OperandType, Operation, Test};
use hlslc_ir::{Family, Function, Marks, Op, Rules, Type, Value};
use hlslc_machine::{Argument, Kind, Modifier, Role, Source};
use hlslc_target::Model;

use super::context::Context;
use crate::machine::Instruction;
use crate::opcodes::opcodes;

type Sources = ArrayVec<Source, 4>;

pub(super) fn select(cx: &mut Context<'_>, value: Value) {
    let function = cx.function;
    let op = function[value].op;
    if matches!(op, Op::Bitcast | Op::Precise | Op::NonUniform | Op::LowWord | Op::HighWord) {
        return cx.move_to_temporary(value);
    }
    let result = cx.out.scalar(value);
    let computed = match function.matches(value, Op::Saturate) {
        Some([inner]) if cx.liveness.uses(inner) == 1 && can_saturate(function, inner) => inner,
        _ => value,
    };
    let is_exact = function[computed].is_precise() || cx.rules < Rules::Relaxed;
    let operation = |opcode: Opcode| Operation {
        saturate: op == Op::Saturate,
        precise: if is_exact { WriteMask::ALL } else { WriteMask::NONE },
        ..Operation::new(opcode)
    };
    let operands = function.operands(computed);
    if function[value].ty == Type::Double || function[operands[0]].ty == Type::Double {
        let (opcode, arguments) = double(cx, computed);
        let kind = if function[value].ty == Type::Double { Kind::Double } else { Kind::Whole };
        let results = cx.out.results(value).collect();
        return cx.out.push(Instruction { results, ..Instruction::new(kind, operation(opcode)) }, arguments);
    }
    let (kind, opcode, arguments) = single(cx, computed, is_exact);
    let writes_second =
        opcode.info().destinations.len() == 2 && matches!(function[computed].op, Op::IMul | Op::URem | Op::Cos);
    let is_minimum_precision =
        function[value].ty == Type::Float && function.allows_narrowing(value, Marks::MINIMUM_PRECISION);
    let instruction = Instruction::new(kind, operation(opcode)).giving(result);
    cx.out.push(Instruction { writes_second, is_minimum_precision, ..instruction }, arguments);
}

/// The instruction for an operation on 32-bit lanes.
fn single(cx: &mut Context<'_>, value: Value, is_exact: bool) -> (Kind, Opcode, ArrayVec<Argument, 4>) {
    let (op, operands) = (cx.function[value].op, cx.function.operands(value));
    match op {
        Op::Dot => {
            let sides = operands.chunks(operands.len() / 2).map(|side| cx.vector(Role::Positional, side));
            (Kind::Whole, [Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][operands.len() / 2 - 2], sides.collect())
        }
        Op::IsMapped => (Kind::Whole, opcodes(op)[0], ArrayVec::from_iter([cx.vector(Role::Scalar, operands)])),
        Op::EvaluateSample | Op::EvaluateSnapped => {
            let role = if op == Op::EvaluateSample { Role::Scalar } else { Role::Positional };
            let arguments = [cx.vector(Role::Lanewise, &operands[..1]), cx.vector(role, &operands[1..])];
            (Kind::Packable, opcodes(op)[0], arguments.into_iter().collect())
        }
        _ => {
            let (opcode, sources) = fused(cx, value, is_exact).unwrap_or_else(|| plain(cx, value));
            (Kind::Packable, opcode, sources.into_iter().map(|it| Argument::single(Role::Lanewise, it)).collect())
        }
    }
}

fn can_saturate(function: &Function, value: Value) -> bool {
    let op = function[value].op;
    let is_modifier = matches!(op, Op::FNeg | Op::FAbs | Op::Saturate);
    matches!(op.family(), Family::Float(_)) && !op.is_comparison() && !is_modifier || op == Op::Select
}

fn plain(cx: &mut Context<'_>, value: Value) -> (Opcode, Sources) {
    let opcode = match cx.function[value].op {
        Op::DdxCoarse | Op::DdxFine if cx.model() < Model::V5_0 => Opcode::DerivativeX,
        Op::DdyCoarse | Op::DdyFine if cx.model() < Model::V5_0 => Opcode::DerivativeY,
        op => opcodes(op)[0],
    };
    let negates = matches!(opcode, Opcode::IAdd | Opcode::IMul | Opcode::IMin | Opcode::IMax)
        || opcode.info().sources == [OperandType::Int; 2] && cx.function[value].ty == Type::Bool;
    let operands = cx.function.operands(value).iter();
    (opcode, operands.map(|&operand| if negates { cx.integer(operand) } else { cx.float(operand) }).collect())
}

fn sources<const N: usize>(sources: [Source; N]) -> Sources {
    sources.into_iter().collect()
}

/// The instruction for a value whose operands it takes in, or rearranges.
fn fused(cx: &mut Context<'_>, value: Value, is_exact: bool) -> Option<(Opcode, Sources)> {
    let function = cx.function;
    match (function[value].op, function.operands(value)) {
        (Op::FNeg | Op::FAbs, _) => Some((Opcode::Mov, sources([cx.float(value)]))),
        (Op::Rcp, &[divisor]) if cx.model() < Model::V5_0 => {
            Some((Opcode::Div, sources([Source::Literal(1f32.to_bits()), cx.float(divisor)])))
        }
        (Op::Select, &[condition, if_true, if_false]) => {
            let (condition, test) = cx.condition(condition);
            let arms = if test == Test::NonZero { [if_true, if_false] } else { [if_false, if_true] };
            Some((Opcode::MovIf, sources([condition, cx.float(arms[0]), cx.float(arms[1])])))
        }
        (Op::FAdd, &[left, right]) if !is_exact => {
            let (product, addend) = choose_product(cx, left, right, Op::FMul)?;
            let (product, modifier) = cx.peel(product);
            let [a, b] = function.matches(product, Op::FMul)?.map(|factor| cx.float(factor));
            let a = if modifier == Modifier::Negate { a.negated_float() } else { a };
            Some((Opcode::Mad, sources([a, b, cx.float(addend)])))
        }
        (Op::IAdd, &[left, right]) => {
            let (product, addend) = choose_product(cx, left, right, Op::IMul)?;
            let negated = function.matches(product, Op::INeg);
            let product = negated.map_or(product, |[inner]| inner);
            let [a, b] = function.matches(product, Op::IMul)?.map(|factor| cx.integer(factor));
            let a = if negated.is_some() { a.negated_integer() } else { a };
            Some((Opcode::IMad, sources([a, b, cx.integer(addend)])))
        }
        (Op::And | Op::IMul, &[left, right]) if cx.model() >= Model::V5_0 => {
            bit_field(cx, function[value].op, left, function.constant(right)?)
        }
        _ => None,
    }
}

/// Which operand of a sum to fuse, then the other. A product with no other use goes first, as that removes it.
fn choose_product(cx: &Context<'_>, left: Value, right: Value, op: Op) -> Option<(Value, Value)> {
    let function = cx.function;
    let uses = |term: Value| {
        let product = if matches!(function[term].op, Op::FNeg | Op::INeg) { function.operand(term, 0) } else { term };
        if function[product].op == op && !function[product].is_precise() {
            Some(cx.liveness.uses(product))
        } else {
            None
        }
    };
    match (uses(left), uses(right)) {
        (None, None) => None,
        (None, Some(_)) | (Some(2..), Some(1)) => Some((right, left)),
        (Some(_), _) => Some((left, right)),
    }
}

/// A shift and a mask, in either order, as one `ubfe` or `bfi`.
fn bit_field(cx: &mut Context<'_>, op: Op, operand: Value, constant: u32) -> Option<(Opcode, Sources)> {
    let function = cx.function;
    let &[source, inner] = function.operands(operand) else { return None };
    let inner = function.constant(inner)?;
    let shift = |factor: u32| if factor.is_power_of_two() { Some(factor.ilog2()) } else { None };
    let width = |mask: u32| if mask == 0 { None } else { shift(mask.checked_add(1)?).map(Source::Literal) };
    let (width, shift) = match (op, function[operand].op) {
        (Op::And, Op::UShr) => {
            let sources = sources([width(constant)?, Source::Literal(inner), cx.source(source)]);
            return Some((Opcode::UBitExtract, sources));
        }
        (Op::And, Op::IMul) => (width(constant >> shift(inner)?)?, shift(inner)?),
        (Op::IMul, Op::And) => (width(inner)?, shift(constant)?),
        _ => return None,
    };
    Some((Opcode::BitInsert, sources([width, Source::Literal(shift), cx.source(source), Source::Literal(0)])))
}

fn double(cx: &mut Context<'_>, value: Value) -> (Opcode, ArrayVec<Argument, 4>) {
    let function = cx.function;
    let is_move = matches!(function[value].op, Op::FNeg | Op::FAbs);
    let operands = if is_move { &[value] } else { function.operands(value) };
    let opcode = match function[value].op {
        _ if is_move => Opcode::DMov,
        Op::Select => Opcode::DMovIf,
        Op::FConvert if function[value].ty == Type::Double => Opcode::FloatToDouble,
        op => opcodes(op)[1],
    };
    let arguments = operands.iter().map(|&operand| match function[operand].ty {
        Type::Double => Argument::new(Role::Double, cx.double(operand)),
        _ => Argument::scalar(cx.float(operand)),
    });
    (opcode, arguments.collect())
}
