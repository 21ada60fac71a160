//! Float literals. A decimal or plain hexadecimal literal is a `double`, whatever its type, and must convert exactly.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatKind;

const DOUBLE_FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The bits of a literal, or `None` if it is no value of this kind.
pub fn parse(literal: &str, kind: FloatKind) -> Option<u128> {
    let Some(digits) = literal.strip_prefix("0x") else {
        return from_double(literal.parse().ok().filter(|_| literal.contains('.'))?, kind);
    };
    match bit_pattern_form(kind).and_then(|(letter, length)| Some((digits.strip_prefix(letter)?, length))) {
        Some((digits, length)) if digits.len() == length => {
            Some(written_order(u128::from_str_radix(digits, 16).ok()?, kind))
        }
        _ => from_double(f64::from_bits(u64::from_str_radix(digits, 16).ok()?), kind),
    }
}

pub fn print(bits: u128, kind: FloatKind) -> String {
    if let Some((letter, length)) = bit_pattern_form(kind) {
        return format!("0x{letter}{:0length$X}", written_order(bits, kind));
    }
    let double =
        if kind == FloatKind::Float { widen(f32::from_bits(bits as u32)) } else { f64::from_bits(bits as u64) };
    let decimal = format!("{double:.6e}");
    if parse(&decimal, kind) == Some(bits) { decimal } else { format!("0x{:016X}", double.to_bits()) }
}

/// The letter after `0x` and the number of digits, for the kinds that are written as their own bits.
fn bit_pattern_form(kind: FloatKind) -> Option<(char, usize)> {
    let letter = match kind {
        FloatKind::Half => 'H',
        FloatKind::BFloat => 'R',
        FloatKind::Fp80 => 'K',
        FloatKind::Fp128 => 'L',
        FloatKind::Float | FloatKind::Double => return None,
    };
    Some((letter, kind.bits() as usize / 4))
}

/// An `fp128` is written with its low half first.
fn written_order(bits: u128, kind: FloatKind) -> u128 {
    if kind == FloatKind::Fp128 { bits.rotate_left(64) } else { bits }
}

fn from_double(value: f64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Half => convert::<Half>(value),
        FloatKind::BFloat => convert::<BFloat>(value),
        FloatKind::Float => convert::<Single>(value),
        FloatKind::Double => Some(value.to_bits().into()),
        FloatKind::Fp80 => convert::<X87DoubleExtended>(value),
        FloatKind::Fp128 => convert::<Quad>(value),
    }
}

fn convert<To: Float>(value: f64) -> Option<u128>
where
    Double: FloatConvert<To>,
{
    let (double, mut is_inexact) = (Double::from_bits(value.to_bits().into()), false);
    let bits = double.convert(&mut is_inexact).value.to_bits();
    // Conversion makes a signalling NaN quiet, but a literal keeps it as it is.
    let quiet_bit = u128::from(double.is_signaling()) << (To::PRECISION - 2);
    (!is_inexact).then_some(bits & !quiet_bit)
}

/// Unlike `as`, keeps every bit of a NaN.
fn widen(value: f32) -> f64 {
    if !value.is_nan() {
        return value.into();
    }
    let bits = u64::from(value.to_bits());
    let fraction = bits << (DOUBLE_FRACTION_BITS + 1 - f32::MANTISSA_DIGITS);
    f64::from_bits(bits >> 31 << 63 | f64::INFINITY.to_bits() | fraction)
}
