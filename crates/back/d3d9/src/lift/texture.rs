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
pub(super) fn coordinates(registers: &mut Registers<'_>, instruction: &Instruction) -> Result<Vector> {
    let register = destination(instruction)?;
    match instruction.sources.first() {
        Some(&source) => registers.read(source),
        None if register.file == RegisterFile::Texture => Ok(stage_coordinates(registers, register.number)),
        None => registers.read(register.into()),
    }
}

fn stage_coordinates(registers: &mut Registers<'_>, stage: u32) -> Vector {
    Lane::ALL.map(|lane| registers.input(RegisterFile::Texture.at(stage), lane))
}

pub(super) fn compute(registers: &mut Registers<'_>, instruction: &Instruction) -> Result<Vector> {
    let (first, stage) = (coordinates(registers, instruction)?, destination(instruction)?.number);
    let ([x, y, z, w], [zero, one]) = (first, [0.0, 1.0].map(|it| registers.builder.float(it)));
    let at = match instruction.opcode {
        Opcode::TexCoord if instruction.sources.is_empty() => {
            return Ok([x, y, z, one].map(|value| registers.builder.unary(Op::Saturate, value)));
        }
        Opcode::TexCoord | Opcode::TexM3x2Pad | Opcode::TexM3x3Pad => return Ok(first),
        Opcode::TexDp3 => return Ok([products(registers, stage, first, 1)[0]; 4]),
        Opcode::TexM3x3 => return Ok(products(registers, stage, first, 3)),
        Opcode::TexDepth => return replace_depth(registers, first),
        Opcode::TexM3x2Depth => {
            let fraction = products(registers, stage, first, 2);
            return replace_depth(registers, fraction);
        }
        Opcode::Tex if instruction.control == Instruction::PROJECT => {
            first.map(|value| registers.builder.binary(Op::FDiv, value, w))
        }
        Opcode::TexReg2Ar => [w, x, zero, zero],
        Opcode::TexReg2Gb => [y, z, zero, zero],
        Opcode::TexDp3Tex => products(registers, stage, first, 1),
        Opcode::TexM3x2Tex => products(registers, stage, first, 2),
        Opcode::TexM3x3Tex => products(registers, stage, first, 3),
        Opcode::TexM3x3Spec | Opcode::TexM3x3VSpec => {
            let eye = match instruction.sources.get(1) {
                Some(&eye) => registers.read(eye)?,
                None => [2, 1, 0, 0].map(|back| stage_coordinates(registers, stage.wrapping_sub(back))[3]),
            };
            let normal = products(registers, stage, first, 3);
            reflect(&mut registers.builder, eye, normal)
        }
        Opcode::TexBem | Opcode::TexBemL => {
            let own = stage_coordinates(registers, stage);
            bump(registers, instruction, own, first)?
        }
        _ => first,
    };
    let texel = sample(registers, instruction, at)?;
    if instruction.opcode != Opcode::TexBemL {
        return Ok(texel);
    }
    let [scale, offset] = [LUMINANCE, LUMINANCE + 1].map(|word| bump_state(registers, stage, word));
    let luminance = registers.builder.apply(Op::Fma, &[z, scale?, offset?]);
    Ok(texel.map(|value| registers.builder.binary(Op::FMul, value, luminance)))
}

/// A colour times the matrix whose rows are the coordinates of the stages up to `last`. The rest is that of a point.
fn products(registers: &mut Registers<'_>, last: u32, color: Vector, rows: u32) -> Vector {
    let mut result = [0.0, 0.0, 0.0, 1.0].map(|it| registers.builder.float(it));
    for (back, value) in (0..rows).rev().zip(&mut result) {
        let row = stage_coordinates(registers, last.wrapping_sub(back));
        *value = registers.builder.dot(&row[..3], &color[..3]);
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
fn replace_depth(registers: &mut Registers<'_>, fraction: Vector) -> Result<Vector> {
    let (is_far, builder) = (registers.with(Op::FEq, fraction[1], 0.0), &mut registers.builder);
    let (quotient, far) = (builder.binary(Op::FDiv, fraction[0], fraction[1]), builder.float(1.0));
    let depth = builder.select(is_far, far, quotient);
    registers.write(Destination::whole(Register::DEPTH), None, [depth; 4]).map(|()| fraction)
}

fn bump_state(registers: &mut Registers<'_>, stage: u32, word: u32) -> Result<Value> {
    let (buffer, zero) = (present(registers.links.bump, "no bump mapping is bound")?, registers.builder.zero());
    let buffer = registers.builder.object(buffer, zero);
    Ok(registers.builder.uniform(Type::Float, buffer, stage * BUMP_WORDS + word, zero))
}

/// Moves two coordinates by an offset times the stage's matrix.
pub(super) fn bump(
    registers: &mut Registers<'_>,
    instruction: &Instruction,
    mut at: Vector,
    offset: Vector,
) -> Result<Vector> {
    for (word, (row, column)) in (0..).zip([(0, 0), (0, 1), (1, 0), (1, 1)]) {
        let factor = bump_state(registers, destination(instruction)?.number, word)?;
        at[column] = registers.builder.apply(Op::Fma, &[offset[row], factor, at[column]]);
    }
    Ok(at)
}

fn sample(registers: &mut Registers<'_>, instruction: &Instruction, at: Vector) -> Result<Vector> {
    let (links, number) = (registers.links, sampler_number(instruction));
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
    let gradients = instruction.sources.iter().skip(2).map(|&it| registers.read(it)).collect::<Result<Vec<_>>>()?;
    let [ddx, ddy] = [0, 1].map(|index| gradients.get(index).map_or(&[][..], |gradient| &gradient[..axes]));
    let (builder, reference) = (&mut registers.builder, compares.then_some(at[2]));
    let [resource, sampler] = [texture, sampler].map(|id| Some(builder.object(id, builder.zero())));
    let access =
        Access { resource, sampler, coordinates: &at[..axes], level, reference, ddx, ddy, ..Access::default() };
    let texel = builder.access(hlslc_ir::Instruction::of(op), &access);
    let swizzle =
        instruction.sources.get(1).filter(|it| it.register.file == RegisterFile::Sampler).map(|it| it.swizzle);
    let component = |lane: Lane| if compares { Lane::X } else { swizzle.map_or(lane, |swizzle| swizzle.get(lane)) };
    Ok(Lane::ALL.map(|lane| builder.extract(Type::Float, texel, component(lane) as u32)))
}
