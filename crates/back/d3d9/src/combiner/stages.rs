//! The texture instructions before ps_1_4. Each `t#` register is a stage with its own coordinates and sampler, and a
//! later stage may take its coordinates from an earlier one's texel in one of a few fixed ways.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane::{self, W, X, Y, Z};
use hlslc_bytecode::d3d9::{Opcode, RegisterFile, SourceModifier};
use hlslc_interface::Interface;
use hlslc_ir::{Op, Value};
use rustc_hash::FxHashMap;

use super::patterns::{Patterns, common};
use crate::uniforms::Uses;
use crate::unit::Unit;

/// The lanes of a texel that can be coordinates as they are.
const LOOKUPS: [(&[Lane], Opcode); 4] = [
    (&[W, X], Opcode::TexReg2Ar),
    (&[Y, Z], Opcode::TexReg2Gb),
    (&[X, Y], Opcode::TexReg2Rgb),
    (&[X, Y, Z], Opcode::TexReg2Rgb),
];

/// By the number of its rows, the instructions that multiply a texel by a matrix and sample with the product.
const TRANSFORMS: [&[Opcode]; 3] = [
    &[Opcode::TexDp3Tex],
    &[Opcode::TexM3x2Pad, Opcode::TexM3x2Tex],
    &[Opcode::TexM3x3Pad, Opcode::TexM3x3Pad, Opcode::TexM3x3Tex],
];

/// Instructions for consecutive stages.
pub(super) struct Addressing {
    pub opcodes: ArrayVec<Opcode, 3>,
    /// The last stage, if its coordinates are read.
    pub stage: Option<u32>,
    /// The earlier sample that they read.
    pub texel: Option<(Value, SourceModifier)>,
}

impl Addressing {
    pub fn of_sample(patterns: Patterns<'_>, sample: Value) -> Option<Self> {
        let axes = patterns.function.access(sample).coordinates;
        if let Some(register) = patterns.coordinates(axes) {
            let opcodes = ArrayVec::from_iter([Opcode::Tex]);
            return Some(Self { opcodes, stage: Some(register.number), texel: None });
        }
        Self::of_lookup(patterns, axes).or_else(|| Self::of_rows(patterns, axes, TRANSFORMS.get(axes.len() - 1)?))
    }

    /// The quotient of two dot products.
    pub fn of_depth(patterns: Patterns<'_>, depth: Value) -> Option<Self> {
        Self::of_rows(patterns, &patterns.quotient(depth)?, &[Opcode::TexM3x2Pad, Opcode::TexM3x2Depth])
    }

    fn of_lookup(patterns: Patterns<'_>, axes: &[Value]) -> Option<Self> {
        let (sample, lanes) = texel_lanes(patterns, axes.iter().copied())?;
        let (_, opcode) = LOOKUPS.into_iter().find(|&(own, _)| *own == *lanes)?;
        Some(Self { opcodes: ArrayVec::from_iter([opcode]), stage: None, texel: Some((sample, SourceModifier::None)) })
    }

    fn of_rows(patterns: Patterns<'_>, products: &[Value], opcodes: &[Opcode]) -> Option<Self> {
        let rows: ArrayVec<_, 3> = products.iter().map(|&it| row(patterns, it)).collect::<Option<_>>()?;
        let (&(last, _), texel) = (rows.last()?, common(rows.iter().map(|&(_, texel)| texel))?);
        let are_consecutive = rows.iter().zip(rows[0].0..).all(|(&(stage, _), wanted)| stage == wanted);
        let opcodes = opcodes.iter().copied().collect();
        if are_consecutive { Some(Self { opcodes, stage: Some(last), texel: Some(texel) }) } else { None }
    }
}

/// The one sample that these values come from, and their lanes in it.
fn texel_lanes(patterns: Patterns<'_>, values: impl Iterator<Item = Value>) -> Option<(Value, ArrayVec<Lane, 4>)> {
    let places: ArrayVec<_, 4> = values.map(|value| patterns.texel_lane(value)).collect::<Option<_>>()?;
    Some((common(places.iter().map(|&(sample, _)| sample))?, places.iter().map(|&(_, lane)| lane).collect()))
}

/// The stage and the texel, for the dot product of a stage's coordinates and a texel's colour.
fn row(patterns: Patterns<'_>, product: Value) -> Option<(u32, (Value, SourceModifier))> {
    let operands: [Value; 6] = patterns.function.matches(product, Op::Dot)?;
    let (left, right) = operands.split_at(3);
    [(left, right), (right, left)].into_iter().find_map(|(coordinates, color)| {
        let modifier = common(color.iter().map(|&it| patterns.peel(it).1))?;
        let (sample, lanes) = texel_lanes(patterns, color.iter().map(|&it| patterns.peel(it).0))?;
        let is_readable = *lanes == [X, Y, Z] && matches!(modifier, SourceModifier::None | SourceModifier::Signed);
        if is_readable { Some((patterns.coordinates(coordinates)?.number, (sample, modifier))) } else { None }
    })
}

/// A sampler must have the number of its stage. This asks for that, where the source leaves it open.
pub(super) fn tie_samplers(unit: Unit<'_>, patterns: Patterns<'_>) -> Interface {
    let (mut interface, mut stages) = (unit.interface.clone(), FxHashMap::<Value, u32>::default());
    let read = patterns.varyings.inputs.iter().flatten().filter(|port| port.register.file == RegisterFile::Texture);
    let mut taken: Vec<u32> = read.map(|port| port.register.number).collect();
    for sample in Uses::of(unit).samples {
        let Some(Addressing { stage, texel, .. }) = Addressing::of_sample(patterns, sample.value) else { continue };
        let first = texel.and_then(|(earlier, _)| stages.get(&earlier)).map_or(0, |earlier| earlier + 1);
        let stage = stage.or_else(|| (first..).find(|stage| !taken.contains(stage))).unwrap_or(first);
        let requested = &mut interface.resources[sample.sampler.resource].requested_register;
        *requested = requested.or(stage.checked_sub(sample.sampler.element));
        stages.insert(sample.value, stage);
        taken.push(stage);
    }
    interface
}
