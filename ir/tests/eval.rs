//! Checks `ir::eval` against arithmetic that shares no code with it: plain `i64`s, and the host's floats.

use minicc_ir::eval::{Fault, float, int};
use minicc_ir::{ApInt, BinOp, Flags, FloatKind, OverflowOp, Signedness, TernOp, UnOp};
use strum::IntoEnumIterator;

/// Every value of a width, read as unsigned and as signed.
fn values(width: u32) -> impl Iterator<Item = (ApInt, i64, i64)> + Clone {
    (0..1i64 << width).map(move |bits| (ApInt::signed(width, bits), bits, bits << (64 - width) >> (64 - width)))
}

/// The result without any wrapping, for the unsigned and for the signed reading.
fn unbounded(op: BinOp, [a, b]: [i64; 2], [sa, sb]: [i64; 2]) -> [i64; 2] {
    use BinOp::*;
    match op {
        Add | UAddSat | SAddSat => [a + b, sa + sb],
        Sub | USubSat | SSubSat => [a - b, sa - sb],
        Mul => [a * b, sa * sb],
        Shl | UShlSat | SShlSat => [a << b, sa << b],
        UDiv => [a / b; 2],
        SDiv => [sa / sb; 2],
        URem => [a % b; 2],
        SRem => [sa % sb; 2],
        LShr => [a >> b; 2],
        AShr => [sa >> b; 2],
        And => [a & b; 2],
        Or => [a | b; 2],
        Xor => [a ^ b; 2],
        UMin => [a.min(b); 2],
        UMax => [a.max(b); 2],
        SMin => [sa.min(sb); 2],
        _ => [sa.max(sb); 2],
    }
}

#[test]
fn binary_operations_on_all_small_integers() {
    use BinOp::*;
    for (width, op) in (1..=5).flat_map(|width| BinOp::iter().filter(|op| !op.is_float()).map(move |op| (width, op))) {
        let (max, signed_max) = ((1i64 << width) - 1, (1i64 << (width - 1)) - 1);
        for ((x, a, sa), (y, b, sb)) in values(width).flat_map(|x| values(width).map(move |y| (x.clone(), y))) {
            let with = |flags| int::binary(op, flags, &x, &y);
            if op.is_division() && b == 0 || matches!(op, SDiv | SRem) && (sa, sb) == (!signed_max, -1) {
                assert!(matches!(with(Flags::empty()), Err(Fault::Undefined(_))), "{op} {x:?}, {y:?}");
                continue;
            }
            if matches!(op, Shl | LShr | AShr | UShlSat | SShlSat) && b >= width.into() {
                assert_eq!(with(Flags::empty()), Err(Fault::Poison), "{op} {x:?}, {y:?}");
                continue;
            }
            let [unsigned, signed] = unbounded(op, [a, b], [sa, sb]);
            let clamped = [unsigned.clamp(0, max), signed.clamp(!signed_max, signed_max)];
            let expected = match op {
                UAddSat | USubSat | UShlSat => clamped[0],
                SAddSat | SSubSat | SShlSat => clamped[1],
                _ => unsigned,
            };
            assert_eq!(with(Flags::empty()), Ok(ApInt::signed(width, expected)), "{op} {x:?}, {y:?}");

            let promises: &[(Flags, bool)] = match op {
                Add | Sub | Mul | Shl => &[(Flags::NUW, unsigned == clamped[0]), (Flags::NSW, signed == clamped[1])],
                UDiv => &[(Flags::EXACT, a % b == 0)],
                SDiv => &[(Flags::EXACT, sa % sb == 0)],
                LShr | AShr => &[(Flags::EXACT, a % (1 << b) == 0)],
                Or => &[(Flags::DISJOINT, a + b == a | b)],
                _ => &[],
            };
            promises
                .iter()
                .for_each(|&(flag, holds)| assert_eq!(with(flag).is_ok(), holds, "{op} {flag:?} {x:?}, {y:?}"));
        }
    }
}

#[test]
fn carries_and_funnel_shifts_on_all_small_integers() {
    for width in 1..=5 {
        let int = |value: i64| ApInt::signed(width, value);
        for ((x, a, sa), (y, b, sb)) in values(width).flat_map(|x| values(width).map(move |y| (x.clone(), y))) {
            assert_eq!(int::add_carry(&x, &y, true), (int(a + b + 1), (a + b + 1) >> width != 0));
            assert_eq!(int::sub_borrow(&x, &y, true), (int(a - b - 1), a - b - 1 < 0));
            assert_eq!(int::mul_wide(Signedness::Signed, &x, &y), (int(sa * sb), int((sa * sb) >> width)));
            assert_eq!(int::overflow(OverflowOp::UMul, &x, &y), (int(a * b), (a * b) >> width != 0));
            for (amount, bits, _) in values(width) {
                let (joined, bits) = (a << width | b, bits % i64::from(width));
                assert_eq!(int::funnel_shift(TernOp::Fshl, &x, &y, &amount), int(joined << bits >> width));
                assert_eq!(int::funnel_shift(TernOp::Fshr, &x, &y, &amount), int(joined >> bits));
            }
        }
    }
}

#[test]
fn bits_are_reversed_and_counted_at_odd_widths() {
    let unary = |op, value: &ApInt| int::unary(op, Flags::POISON_AT_EDGE, value);
    assert_eq!(unary(UnOp::BitReverse, &ApInt::new(35, 0b110u8)), Ok(ApInt::new(35, 0b011u64 << 32)));
    assert_eq!(unary(UnOp::Bswap, &ApInt::new(208, 0x0102u16)), Ok(ApInt::new(208, 0x0201u16).shl(192)));
    assert_eq!(unary(UnOp::Ctlz, &ApInt::one(35)), Ok(ApInt::new(35, 34u8)));
    assert_eq!(unary(UnOp::Cttz, &ApInt::zero(200)), Err(Fault::Poison));
}

fn doubles() -> impl Iterator<Item = f64> {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges =
        [0.0, -0.0, 0.5, -0.5, -1.0, 2.5, 5e-324, 2f64.powi(63), -(2f64.powi(63)), f64::MAX, f64::INFINITY, f64::NAN];
    let random =
        move || if rng.bool() { f64::from_bits(rng.u64(..)) } else { (rng.i64(..) >> rng.u8(..64)) as f64 / 4.0 };
    edges.into_iter().chain(std::iter::repeat_with(random).take(2000))
}

#[test]
fn floats_agree_with_the_host() {
    let check = |what: &str, found: u128, expected: f64| {
        let found = f64::from_bits(found as u64);
        assert!(
            found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
            "{what}: {found} is not {expected}"
        );
    };
    let kind = FloatKind::Double;
    for (a, b) in doubles().zip(doubles().skip(3)) {
        let (x, y) = (a.to_bits().into(), b.to_bits().into());
        check("sqrt", float::unary(UnOp::Sqrt, kind, x), a.sqrt());
        check("round", float::unary(UnOp::Round, kind, x), a.round());
        check("floor", float::unary(UnOp::Floor, kind, x), a.floor());
        check("frem", float::binary(BinOp::FRem, kind, x, y), a % b);
        check("fma", float::multiply_add(TernOp::Fma, kind, x, y, x), a.mul_add(b, a));

        let single = float::unary(UnOp::Sqrt, FloatKind::Float, float::convert(kind, FloatKind::Float, x));
        check("sqrtf", float::convert(FloatKind::Float, kind, single), (a as f32).sqrt().into());
        assert_eq!(float::to_int_saturating(kind, Signedness::Signed, x, 64), ApInt::signed(64, a as i64), "{a}");
        assert_eq!(float::to_int_saturating(kind, Signedness::Unsigned, x, 128), ApInt::new(128, a as u128), "{a}");
    }
}

#[test]
fn a_bit_far_below_breaks_a_tie() {
    let tie = ApInt::new(300, (1u64 << 53) + 1).shl(200);
    let round = |value: &ApInt| f64::from_bits(float::from_int(FloatKind::Double, Signedness::Signed, value) as u64);
    assert_eq!(round(&tie), 2f64.powi(253));
    assert_eq!(round(&-&(&tie + &ApInt::one(300))), -2f64.powi(253).next_up());
}

#[test]
fn every_format_has_exact_roots() {
    use FloatKind::*;
    for kind in [Half, BFloat, Float, Double, Fp80, Fp128] {
        for root in [0.125, 1.0, 1.5, 13.0] {
            assert_eq!(float::unary(UnOp::Sqrt, kind, float::from_f64(kind, root * root)), float::from_f64(kind, root));
        }
    }
    assert_eq!(float::unary(UnOp::Sqrt, Fp128, float::from_f64(Fp128, 2.0)), 0x3FFF_6A09_E667_F3BC_C908_B2FB_1366_EA95);
}
