//! Texture instructions. Before ps_1_4 the number of the destination is a stage, which names both coordinates and a
//! sampler.

use hlslc_bytecode::d3d9::{Destination, Instruction, Opcode, Register, RegisterFile};
use hlslc_bytecode::{Lane, Result, present};
use hlslc_interface::ResourceFlags;
use hlslc_ir::{Access, Builder, Op, Type, Value};

use super::links::{BUMP_WORDS, Sampler, sampler_number};
use super::registers::{Registers, Vector, subtract};

/// Where a stage's scale of the luminance lies among its [`BUMP_WORDS`]. Its offset follows.
const LUMINANCE: u32 = 4;

fn destination(instruction: &Instruction) -> Result<Register> {
    Ok(present(instruction.destination, "a texture instruction has no destination")?.register)
}

/// The coordinates of a texture instruction. Before version 1.4 they are those that its destination starts with.
pub(super) fn coordinates(cx: &mut Registers<'_>, instruction: &Instruction) -> Result<Vector> {
    let register = destination(instruction)?;
    Ok(match instruction.sources.first() {
        Some(&source) => cx.read(source),
        None if register.file == RegisterFile::Texture => stage_coordinates(cx, register.number),
        None => cx.read(register.into()),
    })
}

fn stage_coordinates(cx: &mut Registers<'_>, stage: u32) -> Vector {
    Lane::ALL.map(|lane| cx.input(RegisterFile::Texture.at(stage), lane))
}

pub(super) fn compute(cx: &mut Registers<'_>, instruction: &Instruction) -> Result<Vector> {
    let (first, stage) = (coordinates(cx, instruction)?, destination(instruction)?.number);
    let ([x, y, z, w], [zero, one]) = (first, [0.0, 1.0].map(|it| cx.builder.float(it)));
    let at = match instruction.opcode {
        Opcode::TexCoord if instruction.sources.is_empty() => {
            return Ok([x, y, z, one].map(|value| cx.builder.unary(Op::Saturate, value)));
        }
        Opcode::TexCoord | Opcode::TexM3x2Pad | Opcode::TexM3x3Pad => return Ok(first),
        Opcode::TexDp3 => return Ok([products(cx, stage, first, 1)[0]; 4]),
        Opcode::TexM3x3 => return Ok(products(cx, stage, first, 3)),
        Opcode::TexDepth => return replace_depth(cx, first),
        Opcode::TexM3x2Depth => {
            let fraction = products(cx, stage, first, 2);
            return replace_depth(cx, fraction);
        }
        Opcode::Tex if instruction.control == Instruction::PROJECT => {
            first.map(|value| cx.builder.binary(Op::FDiv, value, w))
        }
        Opcode::TexReg2Ar => [w, x, zero, zero],
        Opcode::TexReg2Gb => [y, z, zero, zero],
        Opcode::TexDp3Tex => products(cx, stage, first, 1),
        Opcode::TexM3x2Tex => products(cx, stage, first, 2),
        Opcode::TexM3x3Tex => products(cx, stage, first, 3),
        Opcode::TexM3x3Spec | Opcode::TexM3x3VSpec => {
            let eye = match instruction.sources.get(1) {
                Some(&eye) => cx.read(eye),
                None => [2, 1, 0, 0].map(|back| stage_coordinates(cx, stage.wrapping_sub(back))[3]),
            };
            let normal = products(cx, stage, first, 3);
            reflect(&mut cx.builder, eye, normal)
        }
        Opcode::TexBem | Opcode::TexBemL => {
            let own = stage_coordinates(cx, stage);
            bump(cx, instruction, own, first)?
        }
        _ => first,
    };
    let texel = sample(cx, instruction, at)?;
    if instruction.opcode != Opcode::TexBemL {
        return Ok(texel);
    }
    let [scale, offset] = [LUMINANCE, LUMINANCE + 1].map(|word| bump_state(cx, stage, word));
    let luminance = cx.builder.apply(Op::Fma, &[z, scale?, offset?]);
    Ok(texel.map(|value| cx.builder.binary(Op::FMul, value, luminance)))
}

/// A colour times the matrix whose rows are the coordinates of the stages up to `last`. The rest is that of a point.
fn products(cx: &mut Registers<'_>, last: u32, color: Vector, rows: u32) -> Vector {
    let mut result = [0.0, 0.0, 0.0, 1.0].map(|it| cx.builder.float(it));
    for (back, value) in (0..rows).rev().zip(&mut result) {
        let row = stage_coordinates(cx, last.wrapping_sub(back));
        *value = cx.builder.dot(&row[..3], &color[..3]);
    }
    result
}

/// The normal may have any length.
fn reflect(builder: &mut Builder, eye: Vector, normal: Vector) -> Vector {
    let [along, square] = [eye, normal].map(|other| builder.dot(&normal[..3], &other[..3]));
    let share = builder.binary(Op::FDiv, along, square);
    let twice = builder.binary(Op::FAdd, share, share);
    std::array::from_fn(|lane| {
        let mirrored = builder.binary(Op::FMul, normal[lane], twice);
        subtract(builder, mirrored, eye[lane])
    })
}

/// The depth is the first lane over the second, or 1 where that is 0.
fn replace_depth(cx: &mut Registers<'_>, fraction: Vector) -> Result<Vector> {
    let (is_far, builder) = (cx.with(Op::FEq, fraction[1], 0.0), &mut cx.builder);
    let (quotient, far) = (builder.binary(Op::FDiv, fraction[0], fraction[1]), builder.float(1.0));
    let depth = builder.select(is_far, far, quotient);
    cx.write(Destination::whole(Register::DEPTH), None, [depth; 4]).map(|()| fraction)
}

fn bump_state(cx: &mut Registers<'_>, stage: u32, word: u32) -> Result<Value> {
    let (buffer, zero) = (present(cx.links.bump, "no bump mapping is bound")?, cx.builder.zero());
    let buffer = cx.builder.object(buffer, zero);
    Ok(cx.builder.uniform(Type::Float, buffer, 4 * (stage * BUMP_WORDS + word), zero))
}

/// Moves two coordinates by an offset times the stage's matrix.
pub(super) fn bump(
    cx: &mut Registers<'_>,
    instruction: &Instruction,
    mut at: Vector,
    offset: Vector,
) -> Result<Vector> {
    for (word, (row, column)) in (0..).zip([(0, 0), (0, 1), (1, 0), (1, 1)]) {
        let factor = bump_state(cx, destination(instruction)?.number, word)?;
        at[column] = cx.builder.apply(Op::Fma, &[offset[row], factor, at[column]]);
    }
    Ok(at)
}

fn sample(cx: &mut Registers<'_>, instruction: &Instruction, at: Vector) -> Result<Vector> {
    let (links, number) = (cx.links, sampler_number(instruction));
    let &Sampler { texture, sampler, .. } =
        present(links.samplers.iter().find(|it| Some(it.number) == number), "a sampler is not bound")?;
    let compares = links.interface.resources[sampler].flags.contains(ResourceFlags::COMPARISON);
    let (op, level) = match (instruction.opcode, instruction.control) {
        _ if compares => (links.comparison, None),
        (Opcode::Tex, Instruction::BIAS) => (Op::SampleBias, Some(at[3])),
        (Opcode::TexLevel, _) => (Op::SampleLevel, Some(at[3])),
        (Opcode::TexGradient, _) => (Op::SampleGradient, None),
        _ => (Op::Sample, None),
    };
    let axes = usize::from(links.interface.resources[texture].dimension.axes());
    let gradients = instruction.sources.iter().skip(2).map(|&it| cx.read(it)).collect::<Vec<_>>();
    let [ddx, ddy] = [0, 1].map(|index| gradients.get(index).map_or(&[][..], |gradient| &gradient[..axes]));
    let (builder, reference) = (&mut cx.builder, if compares { Some(at[2]) } else { None });
    let [resource, sampler] = [texture, sampler].map(|id| Some(builder.object(id, builder.zero())));
    let access =
        Access { resource, sampler, coordinates: &at[..axes], level, reference, ddx, ddy, ..Access::default() };
    let texel = builder.access(hlslc_ir::Instruction::of(op), &access);
    let component = |lane: Lane| match instruction.sources.get(1) {
        _ if compares => Lane::X,
        Some(sampler) if sampler.register.file == RegisterFile::Sampler => sampler.swizzle.get(lane),
        _ => lane,
    };
    Ok(Lane::ALL.map(|lane| builder.extract(Type::Float, texel, component(lane) as u32)))
}
