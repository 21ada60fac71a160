//! The numbers of `--entry`, between their text and their bits.

use std::fmt::Display;
use std::str::FromStr;

use ir::{ApInt, FloatKind, Type};
use num_bigint::BigUint;
use rustc_apfloat::{Float, ieee};

/// An integer may be signed or unsigned, and decimal or `0x` hexadecimal, but it must fit. `ty` is a scalar.
pub fn parse(text: &str, ty: Type) -> Option<ApInt> {
    fn bits<F: Float + FromStr>(text: &str) -> Option<u128> {
        text.parse::<F>().ok().map(F::to_bits)
    }
    let bits = match ty.float_kind() {
        None => return parse_integer(text, ty.bits()),
        Some(FloatKind::Half) => bits::<ieee::Half>(text),
        Some(FloatKind::BFloat) => bits::<ieee::BFloat>(text),
        Some(FloatKind::Float) => bits::<ieee::Single>(text),
        Some(FloatKind::Double) => bits::<ieee::Double>(text),
        Some(FloatKind::Fp80) => bits::<ieee::X87DoubleExtended>(text),
        Some(FloatKind::Fp128) => bits::<ieee::Quad>(text),
    };
    Some(ApInt::new(ty.bits(), bits?))
}

fn parse_integer(text: &str, width: u32) -> Option<ApInt> {
    if let (Ok(truth), 1) = (text.parse::<bool>(), width) {
        return Some(ApInt::new(1, truth));
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => BigUint::parse_bytes(digits.as_bytes(), 16),
        None => BigUint::parse_bytes(digits.as_bytes(), 10),
    };
    let magnitude = ApInt::from_big(width, magnitude.filter(|magnitude| magnitude.bits() <= width.into())?);
    if digits == text {
        Some(magnitude)
    } else {
        Some(-&magnitude).filter(|value| value.is_negative() || value.is_zero())
    }
}

/// Integers are signed, but for `i1`. A float has enough digits to be read back.
pub fn format(bits: &ApInt, ty: Type) -> String {
    fn digits<F: Float + Display>(bits: u128) -> String {
        match F::from_bits(bits) {
            float if float.is_infinite() => if float.is_negative() { "-inf" } else { "inf" }.to_owned(),
            float => float.to_string(),
        }
    }
    let raw = bits.to_u128().unwrap_or_default();
    match ty.float_kind() {
        None if ty == Type::I1 => raw.to_string(),
        None => bits.to_string(),
        Some(FloatKind::Half) => digits::<ieee::Half>(raw),
        Some(FloatKind::BFloat) => digits::<ieee::BFloat>(raw),
        Some(FloatKind::Float) => format!("{:?}", f32::from_bits(raw as u32)),
        Some(FloatKind::Double) => format!("{:?}", f64::from_bits(raw as u64)),
        Some(FloatKind::Fp80) => digits::<ieee::X87DoubleExtended>(raw),
        Some(FloatKind::Fp128) => digits::<ieee::Quad>(raw),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn echo(text: &str, ty: Type) -> Option<String> {
        parse(text, ty).map(|bits| format(&bits, ty))
    }

    #[test]
    fn integers_must_fit_in_one_reading() {
        for (text, printed) in [("255", "-1"), ("-128", "-128"), ("0x7f", "127"), ("-0x1", "-1"), ("-0", "0")] {
            assert_eq!(echo(text, Type::I8).as_deref(), Some(printed));
        }
        for text in ["256", "-129", "", "-", "0x", "1.0", "true"] {
            assert_eq!(echo(text, Type::I8), None, "{text}");
        }
        assert_eq!(echo("true", Type::I1).as_deref(), Some("1"));
    }

    #[test]
    fn floats_come_back_as_they_went_in() {
        for ty in [Type::F16, Type::F32, Type::F64, Type::F80, Type::F128] {
            for text in ["1.5", "-0.25", "inf", "-inf", "NaN"] {
                assert_eq!(echo(text, ty).as_deref(), Some(text), "{ty}");
            }
            for text in ["", "-", "0x", "one"] {
                assert_eq!(echo(text, ty), None, "{text}");
            }
        }
    }
}
