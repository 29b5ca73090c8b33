//! What each instruction that has a destination computes.

use hlslc_bytecode::d3d9::{Comparison, Instruction, Opcode, Reads, Register, Source};
use hlslc_bytecode::{Lane, ReadError, Result};
use hlslc_ir::{Builder, Op, Value};

use super::registers::{Registers, Vector, subtract};
use super::texture;
use crate::machine::opcode_of;

pub(super) fn compare(builder: &mut Builder, comparison: Comparison, a: Value, b: Value) -> Value {
    match comparison {
        Comparison::Greater => builder.binary(Op::FLt, b, a),
        Comparison::Equal => builder.binary(Op::FEq, a, b),
        Comparison::AtLeast => builder.binary(Op::FGe, a, b),
        Comparison::Less => builder.binary(Op::FLt, a, b),
        Comparison::Unequal => builder.binary(Op::FNe, a, b),
        Comparison::AtMost => builder.binary(Op::FGe, b, a),
    }
}

fn unit(builder: &mut Builder, comparison: Comparison, a: Value, b: Value) -> Value {
    let (holds, one, zero) = (compare(builder, comparison, a, b), builder.float(1.0), builder.float(0.0));
    builder.select(holds, one, zero)
}

/// Roots and logarithms ignore the sign.
fn of_size(builder: &mut Builder, op: Op, value: Value) -> Value {
    let size = builder.unary(Op::FAbs, value);
    builder.unary(op, size)
}

fn power(builder: &mut Builder, base: Value, exponent: Value) -> Value {
    let (logarithm, zero) = (of_size(builder, Op::Log2, base), builder.float(0.0));
    let (product, is_zero) = (builder.binary(Op::FMul, logarithm, exponent), builder.binary(Op::FEq, exponent, zero));
    let product = builder.select(is_zero, zero, product);
    builder.unary(Op::Exp2, product)
}

pub(super) fn compute(cx: &mut Registers<'_>, instruction: &Instruction) -> Result<Vector> {
    if instruction.opcode.info().reads == Reads::Texture {
        return texture::compute(cx, instruction);
    }
    let zeros = [cx.builder.float(0.0); 4];
    let sources = [0, 1, 2].map(|at| instruction.sources.get(at).map_or(zeros, |&source| cx.read(source)));
    let ([a, b, c], is_first) = (sources, cx.shader.version.model.major == 1);
    let written = instruction.destination.map(|it| it.register);
    let (sets_address, builder) =
        (!cx.shader.version.is_pixel() && written == Some(Register::ADDRESS), &mut cx.builder);
    let (zero, one) = (builder.float(0.0), builder.float(1.0));
    Ok(match instruction.opcode {
        Opcode::Mov if sets_address => a.map(|value| builder.unary(Op::Floor, value)),
        Opcode::Rcp => [builder.unary(Op::Rcp, a[3]); 4],
        Opcode::Rsq => [of_size(builder, Op::Rsq, a[3]); 4],
        Opcode::ExpPartial if is_first => {
            let whole = builder.unary(Op::Floor, a[3]);
            [builder.unary(Op::Exp2, whole), builder.unary(Op::Frac, a[3]), builder.unary(Op::Exp2, a[3]), one]
        }
        Opcode::Exp | Opcode::ExpPartial => [builder.unary(Op::Exp2, a[3]); 4],
        Opcode::Log | Opcode::LogPartial => [of_size(builder, Op::Log2, a[3]); 4],
        Opcode::Pow => [power(builder, a[3], b[3]); 4],
        Opcode::SinCos => [builder.unary(Op::Cos, a[3]), builder.unary(Op::Sin, a[3]), zero, zero],
        Opcode::Dp3 => [builder.dot(&a[..3], &b[..3]); 4],
        Opcode::Dp4 => [builder.dot(&a, &b); 4],
        Opcode::Dp2Add => {
            let product = builder.dot(&a[..2], &b[..2]);
            [builder.binary(Op::FAdd, product, c[3]); 4]
        }
        Opcode::Nrm => {
            let square = builder.dot(&a[..3], &a[..3]);
            let factor = builder.unary(Op::Rsq, square);
            a.map(|value| builder.binary(Op::FMul, value, factor))
        }
        Opcode::Crs => [(1, 2), (2, 0), (0, 1), (3, 3)].map(|(first, second)| {
            let [forward, backward] =
                [(first, second), (second, first)].map(|(x, y)| builder.binary(Op::FMul, a[x], b[y]));
            subtract(builder, forward, backward)
        }),
        Opcode::Dst => [one, builder.binary(Op::FMul, a[1], b[1]), a[2], b[3]],
        Opcode::Lit => {
            let ([faces, shines], specular) =
                ([a[0], a[1]].map(|it| builder.binary(Op::FLt, zero, it)), power(builder, a[1], a[3]));
            let is_lit = builder.binary(Op::And, faces, shines);
            [one, builder.binary(Op::FMax, a[0], zero), builder.select(is_lit, specular, zero), one]
        }
        Opcode::Bem => return texture::bump(cx, instruction, a, b),
        Opcode::M4x4 | Opcode::M4x3 | Opcode::M3x4 | Opcode::M3x3 | Opcode::M3x2 => transform(cx, instruction, a),
        _ => {
            let lanes =
                Lane::ALL.map(|lane| lanewise(builder, instruction, sources.map(|source| source[lane.index()])));
            let unknown = ReadError::Unknown { what: "instruction for the lifter", number: instruction.opcode as u32 };
            let [Some(x), Some(y), Some(z), Some(w)] = lanes else { return Err(unknown) };
            [x, y, z, w]
        }
    })
}

fn lanewise(builder: &mut Builder, instruction: &Instruction, [a, b, c]: [Value; 3]) -> Option<Value> {
    let (zero, half) = (builder.float(0.0), builder.float(0.5));
    Some(match instruction.opcode {
        Opcode::Mov => a,
        Opcode::Mova => builder.unary(Op::Round, a),
        Opcode::Add => builder.binary(Op::FAdd, a, b),
        Opcode::Sub => subtract(builder, a, b),
        Opcode::Slt => unit(builder, Comparison::Less, a, b),
        Opcode::Sge => unit(builder, Comparison::AtLeast, a, b),
        Opcode::SetPredicate => unit(builder, instruction.comparison()?, a, b),
        Opcode::Sgn => {
            let [positive, negative] = [Comparison::Greater, Comparison::Less].map(|it| unit(builder, it, a, zero));
            subtract(builder, positive, negative)
        }
        Opcode::Lrp => {
            let step = subtract(builder, b, c);
            builder.apply(Op::Fma, &[a, step, c])
        }
        Opcode::Cmp | Opcode::Cnd => {
            let is_cmp = instruction.opcode == Opcode::Cmp;
            let holds = if is_cmp { builder.binary(Op::FGe, a, zero) } else { builder.binary(Op::FLt, half, a) };
            builder.select(holds, b, c)
        }
        opcode => {
            let &op = Op::ALL.iter().find(|&&op| opcode_of(op) == Some(opcode))?;
            builder.apply(op, &[a, b, c][..opcode.info().sources.into()])
        }
    })
}

/// The matrix has a register for each lane of the result, and so a slot for each.
fn transform(cx: &mut Registers<'_>, instruction: &Instruction, vector: Vector) -> Vector {
    let (first, mut result) = (instruction.sources[1], vector);
    let length = if instruction.opcode.info().reads == Reads::First(3) { 3 } else { 4 };
    for (row, value) in (0..instruction.opcode.info().slots.into()).zip(&mut result) {
        let row = cx.read(Source { register: first.register.file.at(first.register.number + row), ..first });
        *value = cx.builder.dot(&vector[..length], &row[..length]);
    }
    result
}
