//! The digits of a finite float's magnitude, exactly rounded at any precision and for any format.

use num_bigint::BigUint;

use super::printf::Spec;
use crate::FloatKind;
use crate::eval::float;

/// `significand * 2^exponent`
#[derive(Clone, Copy)]
struct Exact {
    significand: u128,
    exponent: i32,
}

impl Exact {
    /// The digits of `self * 10^places`, rounded to the nearest integer, a tie to the even one.
    fn scaled(self, places: i32) -> String {
        let factor = |twos: i32, tens: i32| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0);
        let (numerator, denominator) =
            (factor(self.exponent, places) * self.significand, factor(-self.exponent, -places));
        let (quotient, twice_rest) = (&numerator / &denominator, (numerator % &denominator) << 1);
        let rounds_up = twice_rest > denominator || twice_rest == denominator && quotient.bit(0);
        (quotient + u8::from(rounds_up)).to_string()
    }

    /// The first `places + 1` digits, and the power of ten that the first stands for.
    fn scientific(self, places: i32) -> (String, i32) {
        let Some(top_bit) = self.significand.checked_ilog2() else { return ("0".into(), 0) };
        let lowest_power = (f64::from(top_bit as i32 + self.exponent) * std::f64::consts::LOG10_2).floor() as i32;
        let mut candidates = (lowest_power..).map(|power| (self.scaled(places - power), power));
        candidates.find(|(digits, _)| digits.len() <= places as usize + 1).expect("a higher power has fewer digits")
    }
}

/// `%e`, `%f` or `%g`.
pub(super) fn decimal(spec: &Spec, kind: FloatKind, bits: u128) -> String {
    let (significand, exponent) = float::magnitude(kind, bits).expect("the float is finite");
    let value = Exact { significand, exponent };
    let precision = spec.precision.unwrap_or(6) as i32;
    let style = spec.conversion.to_ascii_lowercase();

    let with_point = |digits: String, places: i32| {
        let digits = "0".repeat((places as usize + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places as usize);
        let fraction = if style == b'g' && !spec.has(b'#') { fraction.trim_end_matches('0') } else { fraction };
        if fraction.is_empty() && !spec.has(b'#') { whole.into() } else { format!("{whole}.{fraction}") }
    };
    if style == b'f' {
        return with_point(value.scaled(precision), precision);
    }
    let places = if style == b'g' { precision.max(1) - 1 } else { precision };
    match value.scientific(places) {
        (digits, power) if style == b'g' && (-4..=places).contains(&power) => with_point(digits, places - power),
        (digits, power) => format!("{}e{power:+03}", with_point(digits, places)),
    }
}

/// `%a` of a `double`, after the `0x`.
pub(super) fn hexadecimal(bits: u64) -> String {
    let (biased, fraction) = ((bits >> 52 & 0x7FF) as i32, bits & ((1 << 52) - 1));
    let exponent = if biased == 0 && fraction == 0 { 0 } else { biased.max(1) - 1023 };
    let digits = format!("{}.{fraction:013x}", u8::from(biased != 0));
    format!("{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}
