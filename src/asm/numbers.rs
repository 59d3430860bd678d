//! What a number becomes in an operand: an inline constant, a literal, or nothing.

use super::expression::Value;
use crate::model::{FloatFormat, Grammar, NumberFormat};
use half::{bf16, f16};

/// The bit pattern of a number in a format. None if it is too large or too small for it.
fn float_bits(number: f64, format: FloatFormat) -> Option<u64> {
    let (bits, rounded, is_normal) = match format {
        FloatFormat::F16 => {
            let rounded = f16::from_f64(number);
            (rounded.to_bits().into(), rounded.to_f64(), rounded.is_normal())
        }
        FloatFormat::Bf16 => {
            let rounded = bf16::from_f64(number);
            (rounded.to_bits().into(), rounded.to_f64(), rounded.is_normal())
        }
        FloatFormat::F32 => ((number as f32).to_bits().into(), f64::from(number as f32), (number as f32).is_normal()),
        FloatFormat::F64 => (number.to_bits(), number, true),
    };
    (is_normal || rounded == number).then_some(bits)
}

/// Whether so many bits hold the number, with or without a sign.
fn fits(number: i64, bits: u32) -> bool {
    bits >= 64 || (-(1_i64 << (bits - 1))..1_i64 << bits).contains(&number)
}

fn truncated(number: i64, bits: u32) -> u64 {
    number as u64 & (u64::MAX >> (64 - bits))
}

/// The bits that the operand would have.
pub fn bits(value: Value, format: NumberFormat) -> Option<u64> {
    match value {
        Value::Integer(number) => fits(number, format.bits).then(|| truncated(number, format.bits)),
        Value::Float(number) => float_bits(number, format.float),
        Value::Address | Value::Unknown => None,
    }
}

/// Whether the grammar lists the number, as an integer or as a floating-point number or its bit pattern.
pub fn is_listed(grammar: &Grammar, value: Value, format: NumberFormat) -> bool {
    let Some(bits) = bits(value, format) else { return false };
    let unused = 64 - format.bits;
    let signed = (bits << unused) as i64 >> unused;
    grammar.integers.is_some_and(|[low, high]| (low..=high).contains(&signed))
        || grammar.floats.iter().any(|&float| float_bits(float, format.float) == Some(bits))
}

/// What a literal of so many bits would hold. Of a floating-point number that is wider, it holds the high bits.
pub fn literal(value: Value, format: NumberFormat, width: u32) -> Option<u64> {
    let all = bits(value, format)?;
    match value {
        Value::Integer(number) => fits(number, width).then(|| truncated(all as i64, width)),
        _ if !format.float_literals => None,
        _ => Some(all >> format.bits.saturating_sub(width)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Value::{Float, Integer};

    const HALF: NumberFormat = NumberFormat { bits: 16, float: FloatFormat::F16, float_literals: true };
    const DOUBLE: NumberFormat = NumberFormat { bits: 64, float: FloatFormat::F64, float_literals: true };

    #[test]
    fn a_constant_goes_by_its_bits_in_the_operand_s_format() {
        let grammar = Grammar { integers: Some([-16, 64]), floats: vec![1.0], ..Grammar::default() };
        for value in [Integer(0xffff), Integer(0x3c00), Float(1.0), Float(0.0), Float(1.0001)] {
            assert!(is_listed(&grammar, value, HALF), "{value:?}");
        }
        for value in [Integer(65), Integer(0x1_0000), Float(1.5), Float(-0.0)] {
            assert!(!is_listed(&grammar, value, HALF), "{value:?}");
        }
        assert!(!is_listed(&grammar, Integer(0xffff_ffff), DOUBLE));
    }

    #[test]
    fn a_literal_must_fit_the_operand_and_its_own_bytes() {
        assert_eq!(literal(Integer(-100), HALF, 32), Some(0xff9c));
        assert_eq!(literal(Float(1.5), DOUBLE, 32), Some(0x3ff8_0000));
        assert_eq!(literal(Float(70000.0), HALF, 32), None);
        assert_eq!(literal(Integer(1 << 32), DOUBLE, 32), None);
    }
}
