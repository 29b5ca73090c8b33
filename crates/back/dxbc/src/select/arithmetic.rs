//! Selects arithmetic, fusing what one instruction can do: `mad`, saturation, modifiers and bit fields.

use arrayvec::ArrayVec;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::dxbc::{Opcode, OperandType, Operation, Test};
use hlslc_ir::{ConvertOp, DeviceOp, Family, FloatOp, Function, IntegerOp, Marks, Op, Rules, Type, Value};
use hlslc_machine::{Argument, Kind, Modifier, Role, Source};
use hlslc_target::Model;

use super::context::{Context, offset};
use crate::machine::Instruction;

type Sources = ArrayVec<Source, 4>;

const SIGN: u32 = 1 << 31;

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
    let (kind, opcode, arguments): (_, _, ArrayVec<Argument, 4>) = match function[computed].op {
        Op::Dot => {
            let opcode = [Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][operands.len() / 2 - 2];
            (
                Kind::Whole,
                opcode,
                operands.chunks(operands.len() / 2).map(|side| context.vector(Role::Positional, side)).collect(),
            )
        }
        Op::IsMapped => {
            (Kind::Whole, Opcode::CheckAccess, [context.vector(Role::Scalar, operands)].into_iter().collect())
        }
        op @ (Op::EvaluateSample | Op::EvaluateSnapped) => {
            let (opcode, role) = if op == Op::EvaluateSample {
                (Opcode::EvaluateAtSample, Role::Scalar)
            } else {
                (Opcode::EvaluateSnapped, Role::Positional)
            };
            let arguments = [context.vector(Role::Lanewise, &operands[..1]), context.vector(role, &operands[1..])];
            (Kind::Packable, opcode, arguments.into_iter().collect())
        }
        _ => {
            let (opcode, sources) = fused(context, computed, is_exact).unwrap_or_else(|| plain(context, computed));
            (
                Kind::Packable,
                opcode,
                sources.into_iter().map(|source| Argument::single(Role::Lanewise, source)).collect(),
            )
        }
    };
    let writes_second =
        opcode.info().destinations.len() == 2 && matches!(function[computed].op, Op::IMul | Op::URem | Op::Cos);
    let is_minimum_precision =
        function[value].ty == Type::Float && function.allows_narrowing(value, Marks::MINIMUM_PRECISION);
    context.push(
        Instruction { writes_second, is_minimum_precision, ..Instruction::new(kind, operation(opcode)).giving(result) },
        arguments,
    );
}

fn can_saturate(function: &Function, value: Value) -> bool {
    let op = function[value].op;
    let is_modifier = matches!(op, Op::FNeg | Op::FAbs | Op::Saturate);
    matches!(op.family(), Family::Float(_)) && !op.is_comparison() && !is_modifier || op == Op::Select
}

/// The opcode of each operation that is one instruction on 32-bit lanes.
fn opcode(op: Op, model: Model) -> Opcode {
    let none = || unreachable!("{op:?} is not one instruction");
    match op.family() {
        Family::Integer(op) => match op {
            IntegerOp::Not => Opcode::Not,
            IntegerOp::INeg => Opcode::INeg,
            IntegerOp::And => Opcode::And,
            IntegerOp::Or => Opcode::Or,
            IntegerOp::Xor => Opcode::Xor,
            IntegerOp::IAdd => Opcode::IAdd,
            IntegerOp::IMul | IntegerOp::IMulHigh => Opcode::IMul,
            IntegerOp::UMulHigh => Opcode::UMul,
            IntegerOp::Shl => Opcode::IShl,
            IntegerOp::UShr => Opcode::UShr,
            IntegerOp::IShr => Opcode::IShr,
            IntegerOp::UDiv | IntegerOp::URem => Opcode::UDiv,
            IntegerOp::UMin => Opcode::UMin,
            IntegerOp::UMax => Opcode::UMax,
            IntegerOp::IMin => Opcode::IMin,
            IntegerOp::IMax => Opcode::IMax,
            IntegerOp::CountBits => Opcode::CountBits,
            IntegerOp::ReverseBits => Opcode::BitReverse,
            IntegerOp::ULeadingBit => Opcode::FirstBitHigh,
            IntegerOp::ILeadingBit => Opcode::FirstBitSignedHigh,
            IntegerOp::TrailingBit => Opcode::FirstBitLow,
            IntegerOp::UExtractBits => Opcode::UBitExtract,
            IntegerOp::IExtractBits => Opcode::IBitExtract,
            IntegerOp::InsertBits => Opcode::BitInsert,
            IntegerOp::Msad => Opcode::Msad,
            IntegerOp::IEq => Opcode::IEq,
            IntegerOp::INe => Opcode::INe,
            IntegerOp::ULt => Opcode::ULt,
            IntegerOp::UGe => Opcode::UGe,
            IntegerOp::ILt => Opcode::ILt,
            IntegerOp::IGe => Opcode::IGe,
        },
        Family::Float(op) => match op {
            FloatOp::Saturate => Opcode::Mov,
            FloatOp::FAdd => Opcode::Add,
            FloatOp::FMul => Opcode::Mul,
            FloatOp::Rcp => Opcode::Rcp,
            FloatOp::FDiv => Opcode::Div,
            FloatOp::FMin => Opcode::Min,
            FloatOp::FMax => Opcode::Max,
            FloatOp::Fma => Opcode::Mad,
            FloatOp::Sqrt => Opcode::Sqrt,
            FloatOp::Rsq => Opcode::Rsq,
            FloatOp::Exp2 => Opcode::Exp,
            FloatOp::Log2 => Opcode::Log,
            FloatOp::Sin | FloatOp::Cos => Opcode::SinCos,
            FloatOp::Frac => Opcode::Frc,
            FloatOp::Floor => Opcode::RoundDown,
            FloatOp::Ceil => Opcode::RoundUp,
            FloatOp::Round => Opcode::RoundNearestEven,
            FloatOp::Trunc => Opcode::RoundTowardZero,
            FloatOp::FEq => Opcode::Eq,
            FloatOp::FNe => Opcode::Ne,
            FloatOp::FLt => Opcode::Lt,
            FloatOp::FGe => Opcode::Ge,
            FloatOp::FNeg | FloatOp::FAbs | FloatOp::Dot => none(),
            FloatOp::SetLess | FloatOp::SetAtLeast | FloatOp::SelectBySign => none(),
        },
        Family::Convert(op) => match op {
            ConvertOp::FToI => Opcode::FloatToInt,
            ConvertOp::FToU => Opcode::FloatToUint,
            ConvertOp::IToF => Opcode::IntToFloat,
            ConvertOp::UToF => Opcode::UintToFloat,
            ConvertOp::F32ToF16 => Opcode::FloatToHalf,
            ConvertOp::F16ToF32 => Opcode::HalfToFloat,
            ConvertOp::FConvert => none(),
        },
        Family::Device(op) => match op {
            DeviceOp::EvaluateCentroid => Opcode::EvaluateCentroid,
            DeviceOp::DdxCoarse | DeviceOp::DdxFine if model < Model::V5_0 => Opcode::DerivativeX,
            DeviceOp::DdyCoarse | DeviceOp::DdyFine if model < Model::V5_0 => Opcode::DerivativeY,
            DeviceOp::DdxCoarse => Opcode::DerivativeXCoarse,
            DeviceOp::DdyCoarse => Opcode::DerivativeYCoarse,
            DeviceOp::DdxFine => Opcode::DerivativeXFine,
            DeviceOp::DdyFine => Opcode::DerivativeYFine,
            DeviceOp::IsMapped | DeviceOp::Counted | DeviceOp::EvaluateSample | DeviceOp::EvaluateSnapped => none(),
        },
        _ => none(),
    }
}

fn plain(context: &mut Context<'_>, value: Value) -> (Opcode, Sources) {
    let opcode = opcode(context.function[value].op, context.model());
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
            let a = if modifier == Modifier::Negate { negate_float(a) } else { a };
            Some((Opcode::Mad, sources([a, b, context.float(addend)])))
        }
        (Op::IAdd, &[left, right]) => {
            let (product, addend) = choose_product(context, left, right, Op::IMul)?;
            let negated = function.matches(product, Op::INeg);
            let [a, b] = function
                .matches(negated.map_or(product, |[inner]| inner), Op::IMul)?
                .map(|factor| context.integer(factor));
            Some((Opcode::IMad, sources([if negated.is_some() { negate(a) } else { a }, b, context.integer(addend)])))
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

fn negate(source: Source) -> Source {
    match (source, source.modifier()) {
        (Source::Literal(bits), _) => Source::Literal(bits.wrapping_neg()),
        (_, Modifier::None) => source.with_modifier(Modifier::Negate),
        (_, Modifier::Negate) => source.with_modifier(Modifier::None),
        (_, Modifier::Absolute) => source.with_modifier(Modifier::NegatedAbsolute),
        (_, Modifier::NegatedAbsolute) => source.with_modifier(Modifier::Absolute),
    }
}

fn negate_float(source: Source) -> Source {
    if let Source::Literal(bits) = source { Source::Literal(bits ^ SIGN) } else { negate(source) }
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
            return Some((
                Opcode::UBitExtract,
                sources([width(constant)?, Source::Literal(inner), context.source(source)]),
            ));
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
        Op::Saturate => Opcode::DMov,
        Op::FAdd => Opcode::DAdd,
        Op::FMul => Opcode::DMul,
        Op::FDiv => Opcode::DDiv,
        Op::Rcp => Opcode::DRcp,
        Op::FMin => Opcode::DMin,
        Op::FMax => Opcode::DMax,
        Op::Fma => Opcode::DFma,
        Op::FEq => Opcode::DEq,
        Op::FNe => Opcode::DNe,
        Op::FLt => Opcode::DLt,
        Op::FGe => Opcode::DGe,
        Op::Select => Opcode::DMovIf,
        Op::FToI => Opcode::DoubleToInt,
        Op::FToU => Opcode::DoubleToUint,
        Op::IToF => Opcode::IntToDouble,
        Op::UToF => Opcode::UintToDouble,
        Op::FConvert if function[value].ty == Type::Double => Opcode::FloatToDouble,
        Op::FConvert => Opcode::DoubleToFloat,
        op => unreachable!("{op:?} takes no doubles"),
    };
    let arguments = operands.iter().map(|&operand| match function[operand].ty {
        Type::Double => Argument::new(Role::Double, context.double(operand)),
        _ => Argument::single(Role::Scalar, context.float(operand)),
    });
    (opcode, arguments.collect())
}
