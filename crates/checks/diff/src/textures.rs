//! Made-up textures: their sizes, and texels that vary smoothly with the coordinates.

use hlslc_ir::interpret::Request;
use hlslc_ir::{Op, Type};

use crate::resources::Register;
use crate::trial::Trial;

/// The answer to a query about a resource's size or samples.
pub fn measure(trial: &Trial<'_>, register: Option<Register>, declared_samples: u32, request: &Request) -> [u32; 4] {
    let samples = if declared_samples > 0 { declared_samples } else { 1 << (trial.random(register) % 4) };
    let level = request.level.unwrap_or(0);
    std::array::from_fn(|component| {
        let size = 1 + (trial.random((register, component)) % 64) as u32;
        match request.op {
            Op::SamplePosition => (trial.fraction((register, level, component)) - 0.5).to_bits(),
            Op::SampleCount if request.ty == Type::Float => (samples as f32).to_bits(),
            Op::SampleCount => samples,
            Op::FloatSize => ((size + level % 64) as f32).to_bits(),
            _ => size + level % 64,
        }
    })
}

/// A texture is a wave in everything that selects a texel. It is smooth, so a rounding error in a coordinate stays small.
pub fn sample(trial: &Trial<'_>, registers: [Option<Register>; 2], request: &Request) -> [u32; 4] {
    // Implicit gradients play no part: where neighbours part ways, they are undefined.
    let Request { coordinates, level, reference, clamp, ddx, ddy, .. } = request;
    let floats = [&coordinates[..], level.as_slice(), reference.as_slice(), clamp.as_slice(), ddx, ddy];
    let offsets: [u32; 3] = std::array::from_fn(|axis| request.offsets.get(axis).copied().unwrap_or(0));
    // A bias of 0 is a plain sample.
    let op = if request.op == Op::SampleBias { Op::Sample } else { request.op };
    let is_one_value = matches!(op, Op::SampleCompare | Op::SampleCompareLevelZero);
    std::array::from_fn(|component| {
        let key =
            trial.random((registers, op.name(), request.channel, offsets, if is_one_value { 0 } else { component }));
        let mut phase = std::f32::consts::TAU * trial.fraction(key);
        for (part, words) in floats.iter().enumerate() {
            for (axis, &bits) in words.iter().enumerate() {
                // The wave slows down far from the origin, where rounding errors are large.
                let position = if f32::from_bits(bits).is_finite() { libm::asinhf(f32::from_bits(bits)) } else { 0.0 };
                phase += (1.0 + 3.0 * trial.fraction((key, part, axis))) * position;
            }
        }
        let fraction = 0.5 + 0.5 * libm::sinf(phase);
        if request.reference.is_some() { fraction } else { trial.spread(fraction) }.to_bits()
    })
}
