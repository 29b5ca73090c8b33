//! Selects arithmetic, fusing what one instruction can do: `mad`, saturation, modifiers and bit fields.

use arrayvec::ArrayVec;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::dxbc::{Opcode, OperandType, Operation, Test};
use hlslc_ir::{Family, Function, Marks, Op, Rules, Type, Value};
use hlslc_machine::{Argument, Kind, Modifier, Role, Source};
use hlslc_target::Model;

use super::context::{Context, offset};
use crate::machine::Instruction;
use crate::opcodes::opcodes;

type Sources = ArrayVec<Source, 4>;

pub(super) fn select(context: &mut Context<'_>, value: Value) {
    let function = context.function;
    let op = function[value].op;
    if matches!(op, Op::Bitcast | Op::Precise | Op::NonUniform | Op::DoubleLow | Op::DoubleHigh) {
        return context.move_to_temporary(value);
    }
    let result = context.scalar(value);
    let computed = match function.matches(value, Op::Saturate) {
        Some([inner]) if context.liveness.uses(inner) == 1 && can_saturate(function, inner) => inner,
        _ => value,
    };
    let is_exact = function[computed].is_precise() || context.rules < Rules::Relaxed;
    let operation = |opcode: Opcode| Operation {
        saturate: op == Op::Saturate,
        precise: if is_exact { WriteMask::ALL } else { WriteMask::NONE },
        ..Operation::new(opcode)
    };
    let operands = function.operands(computed);
    if function[value].ty == Type::Double || function[operands[0]].ty == Type::Double {
        let (opcode, arguments) = double(context, computed);
        let instruction = match function[value].ty {
            Type::Double => Instruction::new(Kind::Double, operation(opcode)).giving(result).giving(offset(result, 1)),
            _ => Instruction::new(Kind::Whole, operation(opcode)).giving(result),
        };
        return context.push(instruction, arguments);
    }
    let (kind, opcode, arguments) = single(context, computed, is_exact);
    let writes_second =
        opcode.info().destinations.len() == 2 && matches!(function[computed].op, Op::IMul | Op::URem | Op::Cos);
    let is_minimum_precision =
        function[value].ty == Type::Float && function.allows_narrowing(value, Marks::MINIMUM_PRECISION);
    context.push(
        Instruction { writes_second, is_minimum_precision, ..Instruction::new(kind, operation(opcode)).giving(result) },
        arguments,
    );
}

/// The instruction for an operation on 32-bit lanes.
fn single(context: &mut Context<'_>, value: Value, is_exact: bool) -> (Kind, Opcode, ArrayVec<Argument, 4>) {
    let (op, operands) = (context.function[value].op, context.function.operands(value));
    match op {
        Op::Dot => {
            let sides = operands.chunks(operands.len() / 2).map(|side| context.vector(Role::Positional, side));
            (Kind::Whole, [Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][operands.len() / 2 - 2], sides.collect())
        }
        Op::IsMapped => (Kind::Whole, opcodes(op)[0], ArrayVec::from_iter([context.vector(Role::Scalar, operands)])),
        Op::EvaluateSample | Op::EvaluateSnapped => {
            let role = if op == Op::EvaluateSample { Role::Scalar } else { Role::Positional };
            let arguments = [context.vector(Role::Lanewise, &operands[..1]), context.vector(role, &operands[1..])];
            (Kind::Packable, opcodes(op)[0], arguments.into_iter().collect())
        }
        _ => {
            let (opcode, sources) = fused(context, value, is_exact).unwrap_or_else(|| plain(context, value));
            (Kind::Packable, opcode, sources.into_iter().map(|it| Argument::single(Role::Lanewise, it)).collect())
        }
    }
}

fn can_saturate(function: &Function, value: Value) -> bool {
    let op = function[value].op;
    let is_modifier = matches!(op, Op::FNeg | Op::FAbs | Op::Saturate);
    matches!(op.family(), Family::Float(_)) && !op.is_comparison() && !is_modifier || op == Op::Select
}

fn plain(context: &mut Context<'_>, value: Value) -> (Opcode, Sources) {
    let opcode = match context.function[value].op {
        Op::DdxCoarse | Op::DdxFine if context.model() < Model::V5_0 => Opcode::DerivativeX,
        Op::DdyCoarse | Op::DdyFine if context.model() < Model::V5_0 => Opcode::DerivativeY,
        op => opcodes(op)[0],
    };
    let negates = matches!(opcode, Opcode::IAdd | Opcode::IMul | Opcode::IMin | Opcode::IMax)
        || opcode.info().sources == [OperandType::Int; 2] && context.function[value].ty == Type::Bool;
    let operands = context.function.operands(value).iter();
    (opcode, operands.map(|&operand| if negates { context.integer(operand) } else { context.float(operand) }).collect())
}

fn sources<const N: usize>(sources: [Source; N]) -> Sources {
    sources.into_iter().collect()
}

/// The instruction for a value whose operands it takes in, or rearranges.
fn fused(context: &mut Context<'_>, value: Value, is_exact: bool) -> Option<(Opcode, Sources)> {
    let function = context.function;
    match (function[value].op, function.operands(value)) {
        (Op::FNeg | Op::FAbs, _) => Some((Opcode::Mov, sources([context.float(value)]))),
        (Op::Rcp, &[divisor]) if context.model() < Model::V5_0 => {
            Some((Opcode::Div, sources([Source::Literal(1f32.to_bits()), context.float(divisor)])))
        }
        (Op::Select, &[condition, if_true, if_false]) => {
            let (condition, test) = context.condition(condition);
            let arms = if test == Test::NonZero { [if_true, if_false] } else { [if_false, if_true] };
            Some((Opcode::MovIf, sources([condition, context.float(arms[0]), context.float(arms[1])])))
        }
        (Op::FAdd, &[left, right]) if !is_exact => {
            let (product, addend) = choose_product(context, left, right, Op::FMul)?;
            let (product, modifier) = context.peel(product);
            let [a, b] = function.matches(product, Op::FMul)?.map(|factor| context.float(factor));
            let a = if modifier == Modifier::Negate { a.negated_float() } else { a };
            Some((Opcode::Mad, sources([a, b, context.float(addend)])))
        }
        (Op::IAdd, &[left, right]) => {
            let (product, addend) = choose_product(context, left, right, Op::IMul)?;
            let negated = function.matches(product, Op::INeg);
            let [a, b] = function
                .matches(negated.map_or(product, |[inner]| inner), Op::IMul)?
                .map(|factor| context.integer(factor));
            Some((
                Opcode::IMad,
                sources([if negated.is_some() { a.negated_integer() } else { a }, b, context.integer(addend)]),
            ))
        }
        (Op::And | Op::IMul, &[left, right]) if context.model() >= Model::V5_0 => {
            bit_field(context, function[value].op, left, function.constant(right)?)
        }
        _ => None,
    }
}

/// Which operand of a sum to fuse, then the other. A product with no other use goes first, as that removes it.
fn choose_product(context: &Context<'_>, left: Value, right: Value, op: Op) -> Option<(Value, Value)> {
    let function = context.function;
    let uses = |term: Value| {
        let product = if matches!(function[term].op, Op::FNeg | Op::INeg) { function.operand(term, 0) } else { term };
        (function[product].op == op && !function[product].is_precise()).then(|| context.liveness.uses(product))
    };
    match (uses(left), uses(right)) {
        (None, None) => None,
        (None, Some(_)) | (Some(2..), Some(1)) => Some((right, left)),
        (Some(_), _) => Some((left, right)),
    }
}

/// A shift and a mask, in either order, as one `ubfe` or `bfi`.
fn bit_field(context: &mut Context<'_>, op: Op, operand: Value, constant: u32) -> Option<(Opcode, Sources)> {
    let function = context.function;
    let &[source, inner] = function.operands(operand) else { return None };
    let inner = function.constant(inner)?;
    let width =
        |mask: u32| (mask != 0 && mask.checked_add(1)?.is_power_of_two()).then(|| Source::Literal(mask.count_ones()));
    let shift = |factor: u32| factor.is_power_of_two().then(|| factor.ilog2());
    let (width, shift) = match (op, function[operand].op) {
        (Op::And, Op::UShr) => {
            let sources = sources([width(constant)?, Source::Literal(inner), context.source(source)]);
            return Some((Opcode::UBitExtract, sources));
        }
        (Op::And, Op::IMul) => (width(constant >> shift(inner)?)?, shift(inner)?),
        (Op::IMul, Op::And) => (width(inner)?, shift(constant)?),
        _ => return None,
    };
    Some((Opcode::BitInsert, sources([width, Source::Literal(shift), context.source(source), Source::Literal(0)])))
}

fn double(context: &mut Context<'_>, value: Value) -> (Opcode, ArrayVec<Argument, 4>) {
    let function = context.function;
    let mut operands = function.operands(value);
    let itself = [value];
    let opcode = match function[value].op {
        Op::FNeg | Op::FAbs => {
            operands = &itself;
            Opcode::DMov
        }
        Op::Select => Opcode::DMovIf,
        Op::FConvert if function[value].ty == Type::Double => Opcode::FloatToDouble,
        op => opcodes(op)[1],
    };
    let arguments = operands.iter().map(|&operand| match function[operand].ty {
        Type::Double => Argument::new(Role::Double, context.double(operand)),
        _ => Argument::single(Role::Scalar, context.float(operand)),
    });
    (opcode, arguments.collect())
}
