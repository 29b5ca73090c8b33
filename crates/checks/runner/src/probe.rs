//! Compares what was read back with what a probe expects.

use half::f16;

use crate::outcome::Result;
use crate::script::{Number, Probe};

/// Checks the elements of the probe's area, which lie row by row in `data`, each `stride` bytes long.
pub fn check(probe: &Probe, data: &[u8], stride: usize) -> Result<()> {
    let (size, [left, top, right, _]) = (probe.number.bytes(), probe.area);
    if probe.expected.len() * size > stride {
        return Err(format!("the probe has more values than fit an element of {stride} bytes").into());
    }
    for (index, element) in (0..).zip(data.chunks_exact(stride)) {
        let actual = element.chunks(size).take(probe.expected.len()).map(little_endian);
        let is_near = |(actual, &expected)| {
            rank(probe.number, actual).abs_diff(rank(probe.number, expected)) <= probe.tolerance.into()
        };
        if !actual.clone().zip(&probe.expected).all(is_near) {
            let (x, y) = (left + index % (right - left), top + index / (right - left));
            let (expected, actual) = (show(probe.number, probe.expected.iter().copied()), show(probe.number, actual));
            return Err(format!("at ({x}, {y}): expected ({expected}), got ({actual})").into());
        }
    }
    Ok(())
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The place of a value among all of its type. The two zeros of a float share one.
pub fn rank(number: Number, bits: u64) -> i128 {
    let by_sign = |sign: u64| if bits & sign == 0 { i128::from(bits) } else { -i128::from(bits - sign) };
    match number {
        Number::F16 => by_sign(1 << 15),
        Number::F32 => by_sign(1 << 31),
        Number::F64 => by_sign(1 << 63),
        Number::I16 => (bits as i16).into(),
        Number::I32 => (bits as i32).into(),
        Number::I64 => bits.cast_signed().into(),
        Number::U16 | Number::U32 | Number::U64 => bits.into(),
    }
}

pub fn show(number: Number, values: impl Iterator<Item = u64>) -> String {
    let one = |bits: u64| match number {
        Number::F16 => format!("{:?}", f16::from_bits(bits as u16)),
        Number::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Number::F64 => format!("{:?}", f64::from_bits(bits)),
        Number::I16 | Number::I32 | Number::I64 => rank(number, bits).to_string(),
        Number::U16 | Number::U32 | Number::U64 => format!("{bits:#x}"),
    };
    values.map(one).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::Slot;

    fn compare(expected: f32, tolerance: u32, actual: [f32; 4]) -> Result<()> {
        let (slot, expected) = (Slot::Depth, vec![expected.to_bits().into()]);
        let probe = Probe { slot, area: [3, 5, 5, 7], layer: 0, number: Number::F32, expected, tolerance };
        check(&probe, actual.map(f32::to_le_bytes).as_flattened(), 4)
    }

    #[test]
    fn tolerance_counts_floats_across_zero() {
        let least = f32::from_bits(1);
        assert_eq!(compare(0.0, 0, [-0.0; 4]), Ok(()));
        assert_eq!(compare(least, 2, [-least; 4]), Ok(()));
        assert!(compare(least, 1, [-least; 4]).is_err());
    }

    #[test]
    fn a_failure_names_the_first_wrong_texel() {
        assert_eq!(compare(1.0, 4, [1.0, 1.0, f32::NAN, 2.0]), Err("at (3, 6): expected (1.0), got (NaN)".into()));
    }
}
