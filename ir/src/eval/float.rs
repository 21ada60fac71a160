//! Float operations on the bits of any [`FloatKind`], in software, so that no result depends on the host.
//!
//! All is correctly rounded but [`math`]'s transcendental functions, which have a `double`'s precision at most.
//! Where LLVM leaves a choice, `fmuladd` is not fused, and -0 is less than +0 in `minnum` and its like.

use std::cmp::Ordering;

use num_bigint::BigUint;
use rustc_apfloat::{Category, Float, FloatConvert, Round, ieee};

use super::{Fault, poison_if};
use crate::{ApInt, BinOp, FloatKind, MathFn, Signedness, TernOp, UnOp};

/// Evaluates `$body` with `$format` naming the software type of `$kind`.
macro_rules! with_format {
    ($format:ident = $kind:expr, $body:expr) => {
        with_format!($format = $kind, $body, Half Half, BFloat BFloat, Float Single, Double Double,
            Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($format:ident = $kind:expr, $body:expr, $($variant:ident $soft:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = ieee::$soft;
                $body
            })*
        }
    };
}

/// Bits of `llvm.is.fpclass`'s mask.
pub const CLASS_NAN: u16 = 0b00_0000_0011;
pub const CLASS_INFINITE: u16 = 0b10_0000_0100;

pub fn unary(op: UnOp, kind: FloatKind, a: u128) -> u128 {
    let integral = |round| with_format!(F = kind, F::from_bits(a).round_to_integral(round).value.to_bits());
    match op {
        UnOp::Freeze => a,
        UnOp::FNeg => a ^ sign_bit(kind),
        UnOp::FAbs => a & !sign_bit(kind),
        UnOp::Sqrt => with_format!(F = kind, sqrt(F::from_bits(a)).to_bits()),
        UnOp::Floor => integral(Round::TowardNegative),
        UnOp::Ceil => integral(Round::TowardPositive),
        UnOp::Trunc => integral(Round::TowardZero),
        UnOp::Rint | UnOp::NearbyInt | UnOp::RoundEven => integral(Round::NearestTiesToEven),
        UnOp::Round => integral(Round::NearestTiesToAway),
        UnOp::Canonicalize => binary(BinOp::FMul, kind, a, from_f64(kind, 1.0)),
        _ => panic!("`{op}` is no float operation"),
    }
}

fn sign_bit(kind: FloatKind) -> u128 {
    1 << (kind.bits() - 1)
}

/// The absolute value of a finite float, as `significand * 2^exponent`.
pub fn magnitude(kind: FloatKind, a: u128) -> Option<(u128, i32)> {
    with_format!(F = kind, Some(F::from_bits(a)).filter(|a| a.is_finite()).map(decompose))
}

fn decompose<F: Float>(a: F) -> (u128, i32) {
    let exponent = if a.is_zero() { 0 } else { a.ilogb() - (F::PRECISION as i32 - 1) };
    (a.abs().scalbn(-exponent).to_u128(128).value, exponent)
}

fn sqrt<F: Float>(a: F) -> F {
    match a.category() {
        Category::NaN | Category::Zero => return (a + a).value,
        _ if a.is_negative() => return F::NAN,
        Category::Infinity => return a,
        Category::Normal => {}
    }
    // The root gets two bits more than the format has, and the lowest says whether anything follows.
    let (significand, exponent) = decompose(a);
    let shift = F::PRECISION as i32 + 4 + (exponent + F::PRECISION as i32).rem_euclid(2);
    let square = BigUint::from(significand) << shift;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    let root = u128::try_from(root).expect("no significand has more than 113 bits");
    F::from_u128(root | u128::from(inexact)).value.scalbn((exponent - shift) / 2)
}

pub fn binary(op: BinOp, kind: FloatKind, a: u128, b: u128) -> u128 {
    match op {
        BinOp::CopySign => a & !sign_bit(kind) | b & sign_bit(kind),
        _ => with_format!(F = kind, arithmetic(op, F::from_bits(a), F::from_bits(b)).to_bits()),
    }
}

fn arithmetic<F: Float>(op: BinOp, a: F, b: F) -> F {
    use BinOp::*;
    match op {
        FAdd => (a + b).value,
        FSub => (a - b).value,
        FMul => (a * b).value,
        FDiv => (a / b).value,
        FRem => a.c_fmod(b).value,
        MinNum | MaxNum | MinimumNum | MaximumNum if a.is_nan() && !b.is_nan() => b,
        MinNum | MaxNum | MinimumNum | MaximumNum if b.is_nan() && !a.is_nan() => a,
        MinNum | MinimumNum | Minimum => a.minimum(b),
        MaxNum | MaximumNum | Maximum => a.maximum(b),
        _ => panic!("`{op}` is no float operation"),
    }
}

/// `fma` or `fmuladd`.
pub fn multiply_add(op: TernOp, kind: FloatKind, a: u128, b: u128, c: u128) -> u128 {
    match op {
        TernOp::Fma => {
            with_format!(F = kind, F::from_bits(a).mul_add(F::from_bits(b), F::from_bits(c)).value.to_bits())
        }
        TernOp::FMulAdd => binary(BinOp::FAdd, kind, binary(BinOp::FMul, kind, a, b), c),
        _ => panic!("`{op}` is no float operation"),
    }
}

/// `None` stands for unordered.
pub fn compare(kind: FloatKind, a: u128, b: u128) -> Option<Ordering> {
    with_format!(F = kind, F::from_bits(a).partial_cmp(&F::from_bits(b)))
}

/// The one bit of `llvm.is.fpclass`'s mask that describes `a`.
pub fn class(kind: FloatKind, a: u128) -> u16 {
    with_format!(F = kind, {
        let a = F::from_bits(a);
        let steps_from_zero = match a.category() {
            Category::NaN => return if a.is_signaling() { 0b01 } else { 0b10 },
            Category::Zero => 0,
            Category::Normal if a.is_denormal() => 1,
            Category::Normal => 2,
            Category::Infinity => 3,
        };
        1 << if a.is_negative() { 5 - steps_from_zero } else { 6 + steps_from_zero }
    })
}

/// `fpext` or `fptrunc`.
pub fn convert(from: FloatKind, to: FloatKind, a: u128) -> u128 {
    // `fp128` holds every other format exactly, so this rounds once.
    let exact: ieee::Quad = with_format!(F = from, F::from_bits(a).convert(&mut false).value);
    with_format!(F = to, FloatConvert::<F>::convert(exact, &mut false).value.to_bits())
}

pub fn from_f64(kind: FloatKind, value: f64) -> u128 {
    convert(FloatKind::Double, kind, value.to_bits().into())
}

pub fn to_f64(kind: FloatKind, a: u128) -> f64 {
    f64::from_bits(convert(kind, FloatKind::Double, a) as u64)
}

pub fn from_int(kind: FloatKind, signedness: Signedness, a: &ApInt) -> u128 {
    let negative = signedness == Signedness::Signed && a.is_negative();
    let magnitude = if negative { -a } else { a.clone() };
    // Past the top 128 bits, it only matters whether any is set.
    let dropped = magnitude.active_bits().saturating_sub(128);
    let top = magnitude.lshr(dropped).to_u128().expect("128 bits are left");
    let top = top | u128::from(magnitude.trailing_zeros() < dropped);
    let bits = with_format!(F = kind, F::from_u128(top).value.scalbn(dropped as i32).to_bits());
    if negative { bits | sign_bit(kind) } else { bits }
}

/// Rounds toward zero. A NaN or a value out of range is poison.
pub fn to_int(kind: FloatKind, signedness: Signedness, a: u128, width: u32) -> Result<ApInt, Fault> {
    let (significand, exponent) = magnitude(kind, a).ok_or(Fault::Poison)?;
    let whole = significand.unbounded_shr(exponent.min(0).unsigned_abs());
    let shift = exponent.max(0).unsigned_abs();
    let too_large = 128 - whole.leading_zeros() + shift > width;
    let magnitude = ApInt::new(width, whole).shl(shift);

    let negative = a & sign_bit(kind) != 0 && whole != 0;
    let result = if negative { -&magnitude } else { magnitude };
    let reads_negative = signedness == Signedness::Signed && result.is_negative();
    poison_if(too_large || reads_negative != negative, result)
}

/// Rounds toward zero and clamps. A NaN gives zero.
pub fn to_int_saturating(kind: FloatKind, signedness: Signedness, a: u128, width: u32) -> ApInt {
    to_int(kind, signedness, a, width).unwrap_or_else(|_| match (compare(kind, a, 0), signedness) {
        (Some(Ordering::Greater), Signedness::Unsigned) => ApInt::all_ones(width),
        (Some(Ordering::Greater), Signedness::Signed) => ApInt::signed_max(width),
        (Some(Ordering::Less), Signedness::Signed) => ApInt::signed_min(width),
        _ => ApInt::zero(width),
    })
}

/// `b` holds the bits of the second operand, float or `i32`, if there is one. The second result is alike.
pub fn math(function: MathFn, kind: FloatKind, a: u128, b: u128) -> (u128, Option<u128>) {
    let one = |function: fn(f64) -> f64| from_f64(kind, function(to_f64(kind, a)));
    let two = |function: fn(f64, f64) -> f64| from_f64(kind, function(to_f64(kind, a), to_f64(kind, b)));
    let result = match function {
        MathFn::Sin => one(libm::sin),
        MathFn::Cos => one(libm::cos),
        MathFn::Tan => one(libm::tan),
        MathFn::Asin => one(libm::asin),
        MathFn::Acos => one(libm::acos),
        MathFn::Atan => one(libm::atan),
        MathFn::Atan2 => two(libm::atan2),
        MathFn::Sinh => one(libm::sinh),
        MathFn::Cosh => one(libm::cosh),
        MathFn::Tanh => one(libm::tanh),
        MathFn::Exp => one(libm::exp),
        MathFn::Exp2 => one(libm::exp2),
        MathFn::Exp10 => one(libm::exp10),
        MathFn::Log => one(libm::log),
        MathFn::Log2 => one(libm::log2),
        MathFn::Log10 => one(libm::log10),
        MathFn::Pow => two(libm::pow),
        MathFn::Powi => integer_power(kind, a, b as i32),
        MathFn::Ldexp => with_format!(F = kind, F::from_bits(a).scalbn(b as i32).to_bits()),
        MathFn::Frexp => return with_format!(F = kind, frexp(F::from_bits(a))),
        MathFn::Modf => return modf(kind, a),
        MathFn::SinCos => return (one(libm::sin), Some(one(libm::cos))),
    };
    (result, None)
}

/// By repeated squaring.
fn integer_power(kind: FloatKind, mut base: u128, exponent: i32) -> u128 {
    let one = from_f64(kind, 1.0);
    let (mut power, mut rest) = (one, exponent.unsigned_abs());
    while rest != 0 {
        if rest & 1 == 1 {
            power = binary(BinOp::FMul, kind, power, base);
        }
        base = binary(BinOp::FMul, kind, base, base);
        rest >>= 1;
    }
    if exponent < 0 { binary(BinOp::FDiv, kind, one, power) } else { power }
}

fn frexp<F: Float>(a: F) -> (u128, Option<u128>) {
    let mut exponent = 0;
    let fraction = if a.is_finite_non_zero() { a.frexp(&mut exponent) } else { a };
    (fraction.to_bits(), Some((exponent as u32).into()))
}

fn modf(kind: FloatKind, a: u128) -> (u128, Option<u128>) {
    let whole = unary(UnOp::Trunc, kind, a);
    let fraction = if class(kind, a) & CLASS_INFINITE != 0 { 0 } else { binary(BinOp::FSub, kind, a, whole) };
    (binary(BinOp::CopySign, kind, fraction, a), Some(whole))
}
