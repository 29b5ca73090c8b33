//! The rules by which a description's `Results` compare two buffers.

use half::f16;

use super::description::{DenormalMode, Description, Expectation, Rule};
use super::resources::Contents;
use crate::outcome::Result;
use crate::probe::{little_endian, rank, show};
use crate::script::Number;

pub fn check(expectation: &Expectation, description: &Description, contents: &[Contents]) -> Result<()> {
    let (name, index) = (&expectation.result, description.buffer(&expectation.actual)?);
    let [actual, expected] =
        [index, description.buffer(&expectation.expected)?].map(|it| contents[it].elements.concat());
    if actual.len() != expected.len() {
        return Err(format!("{name}: expected {} bytes, got {}", expected.len(), actual.len()).into());
    }
    let format = description.buffers[index].format;
    let [actual, expected] = [&actual, &expected].map(|bytes| bytes.chunks(format.bytes()).map(little_endian));
    let mut pairs = actual.zip(expected).enumerate();
    match pairs.find(|&(_, (actual, expected))| !agree(expectation, format.number(), actual, expected)) {
        Some((at, (actual, expected))) => {
            let [actual, expected] = [actual, expected].map(|bits| show(format.number(), [bits].into_iter()));
            Err(format!("{name}: at {}[{at}]: expected {expected}, got {actual}", expectation.actual).into())
        }
        None => Ok(()),
    }
}

/// The value of a float, and the least normal value of its type.
fn float(number: Number, bits: u64) -> Option<(f64, f64)> {
    match number {
        Number::F16 => Some((f16::from_bits(bits as u16).into(), f16::MIN_POSITIVE.into())),
        Number::F32 => Some((f32::from_bits(bits as u32).into(), f32::MIN_POSITIVE.into())),
        Number::F64 => Some((f64::from_bits(bits), f64::MIN_POSITIVE)),
        _ => None,
    }
}

fn agree(expectation: &Expectation, number: Number, actual: u64, expected: u64) -> bool {
    let (Some((got, least)), Some((wanted, _)), false) =
        (float(number, actual), float(number, expected), expectation.rule == Rule::Exact)
    else {
        return actual == expected;
    };
    let is_flushed = got == 0.0 && wanted.abs() < least && got.is_sign_negative() == wanted.is_sign_negative();
    match expectation.rule {
        _ if got.is_nan() || wanted.is_nan() => got.is_nan() && wanted.is_nan(),
        _ if got == wanted || is_flushed && expectation.denorm_mode != Some(DenormalMode::Preserve) => true,
        Rule::Epsilon => (got - wanted).abs() <= expectation.epsilon,
        _ => rank(number, actual).abs_diff(rank(number, expected)) <= expectation.ulps.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees(rule: &str, actual: f32, expected: f32) -> bool {
        let expectation =
            yaml_serde::from_str(&format!("{{ Result: a, Actual: b, Expected: c, Rule: {rule} }}")).unwrap();
        agree(&expectation, Number::F32, actual.to_bits().into(), expected.to_bits().into())
    }

    #[test]
    fn only_the_exact_rule_tells_zeros_and_nans_apart() {
        assert!(!agrees("BufferExact", -0.0, 0.0) && !agrees("BufferExact", -f32::NAN, f32::NAN));
        assert!(agrees("BufferFloatULP", -0.0, 0.0) && agrees("BufferFloatEpsilon", -f32::NAN, f32::NAN));
        assert!(!agrees("BufferFloatULP, ULPT: 99", f32::from_bits(0x7f80_0001), f32::INFINITY));
    }

    #[test]
    fn a_tolerance_is_the_most_that_is_allowed() {
        assert!(
            agrees("BufferFloatULP, ULPT: 1", 1_f32.next_up(), 1.0) && !agrees("BufferFloatULP", 1_f32.next_up(), 1.0)
        );
        assert!(
            agrees("BufferFloatEpsilon, Epsilon: 0.5", 1.5, 1.0)
                && !agrees("BufferFloatEpsilon, Epsilon: 0.4", 1.5, 1.0)
        );
    }

    #[test]
    fn a_denormal_may_be_flushed_unless_it_is_to_be_preserved() {
        assert!(agrees("BufferFloatULP", 0.0, 1e-40) && !agrees("BufferFloatULP, DenormMode: Preserve", 0.0, 1e-40));
    }
}
