//! Before: a division or remainder by a constant. After: shifts, or a multiplication by its reciprocal.
//!
//! The method is that of Granlund and Montgomery, "Division by Invariant Integers using Multiplication", 1994.

use ir::analysis::KnownBits;
use ir::{ApInt, BinOp, Builder, Constant, Flags, Function, InstId, IntPredicate, Op, Signedness, Type, Value, fold};

use crate::Context;
use crate::legality::Legality;

/// A wider product would be more code than the division.
const MAX_BITS: u32 = 256;

pub fn run(func: &mut Function, cx: &Context) -> ir::Result<()> {
    let is_division = |&inst: &InstId| matches!(func.op(inst), Op::Binary(op) if op.is_division());
    for inst in func.all_insts().filter(is_division).collect::<Vec<_>>() {
        let (Op::Binary(op), [dividend, divisor]) = (func.op(inst), func.args_array(inst)) else { continue };
        let Some(divisors) = nonzero_lanes(func, divisor) else { continue };
        let is_exact = func.flags(inst).contains(Flags::EXACT);
        let mut divider = Divider { build: Builder::before(func, inst).folding(), op, is_exact, target: cx.target };
        let result = divider.each_lane(dividend, &divisors);
        func.replace_inst(inst, &[result]);
    }
    Ok(())
}

fn nonzero_lanes(func: &Function, divisor: Value) -> Option<Vec<ApInt>> {
    let lane = |&lane: &Value| func.as_int(lane).filter(|int| !int.is_zero() && int.width() <= MAX_BITS).cloned();
    match func.as_constant(divisor)? {
        Constant::Vector(lanes) => lanes.iter().map(lane).collect(),
        _ => Some(vec![lane(&divisor)?]),
    }
}

struct Divider<'a> {
    build: Builder<'a>,
    op: BinOp,
    is_exact: bool,
    target: &'a dyn Legality,
}

impl Divider<'_> {
    fn each_lane(&mut self, dividend: Value, divisors: &[ApInt]) -> Value {
        let ty = self.build.ty(dividend);
        if fold::is_undefined(&self.build, dividend) {
            return self.build.zero(ty);
        }
        // Shifts and masks may stay whole vectors, and so may products of narrow lanes in vector registers.
        let multiplies =
            ty.lanes().is_multiple_of(4) && ty.element_bits() < 64 && self.target.is_register_type(ty.vector(4));
        let stays_whole = |divisor: &ApInt| *divisor == divisors[0] && (multiplies || divisor.exact_log2().is_some());
        if !ty.is_vector() || divisors.iter().all(stays_whole) {
            return self.divide(dividend, &divisors[0]);
        }
        (0..).zip(divisors).fold(self.build.poison(ty), |vector, (lane, divisor)| {
            let value = self.build.extract_lane(dividend, lane);
            let value = self.divide(value, divisor);
            self.build.insert_lane(vector, value, lane)
        })
    }

    fn divide(&mut self, value: Value, divisor: &ApInt) -> Value {
        let known = self.build.ty(value).is_int().then(|| KnownBits::of(&self.build, value));
        let bits = known.map_or(divisor.width(), |known| known.active_bits());
        let is_signed =
            matches!(self.op, BinOp::SDiv | BinOp::SRem) && (bits == divisor.width() || divisor.is_negative());
        let wants_remainder = matches!(self.op, BinOp::URem | BinOp::SRem);
        if wants_remainder && !is_signed && divisor.exact_log2().is_some() {
            return self.build.binary_bits(BinOp::And, value, divisor - &ApInt::one(divisor.width()));
        }
        let quotient = match is_signed {
            _ if self.is_exact => self.exact_quotient(value, divisor, is_signed),
            true => self.signed_quotient(value, divisor),
            false => self.unsigned_quotient(value, bits, divisor),
        };
        if !wants_remainder {
            return quotient;
        }
        let multiple = self.build.binary_bits(BinOp::Mul, quotient, divisor.clone());
        self.build.sub(value, multiple)
    }

    /// Shifts out the divisor's twos, and multiplies by the inverse of its odd part.
    fn exact_quotient(&mut self, value: Value, divisor: &ApInt, is_signed: bool) -> Value {
        let twos = divisor.trailing_zeros();
        let (shift, odd) =
            if is_signed { (BinOp::AShr, divisor.ashr(twos)) } else { (BinOp::LShr, divisor.lshr(twos)) };
        // Each of Newton's steps doubles the number of low bits that are right.
        let mut inverse = odd.clone();
        while !(&inverse * &odd).is_one() {
            inverse = &inverse * &(&ApInt::new(odd.width(), 2u8) - &(&inverse * &odd));
        }
        let shifted = self.build.binary_imm(shift, value, twos);
        if inverse.is_one() { shifted } else { self.build.binary_bits(BinOp::Mul, shifted, inverse) }
    }

    /// `value` has at most `bits` bits.
    fn unsigned_quotient(&mut self, value: Value, bits: u32, divisor: &ApInt) -> Value {
        let (ty, width) = (self.build.ty(value), divisor.width());
        if let Some(twos) = divisor.exact_log2() {
            return self.build.binary_imm(BinOp::LShr, value, twos);
        }
        if divisor.active_bits() >= bits {
            let divisor = self.build.splat_bits(ty, divisor.clone());
            let goes_in = self.build.icmp(IntPredicate::Uge, value, divisor);
            return self.build.resize(goes_in, ty, Signedness::Unsigned);
        }
        let (factor, shift) = reciprocal(divisor, bits);
        if let Some(wide) = self.type_holding(value, bits + factor.active_bits()) {
            return self.multiply_and_shift(Signedness::Unsigned, value, &factor, shift, wide);
        }
        if factor.active_bits() <= width {
            // Scaling the factor up changes nothing, and it is below 2^shift.
            let factor = factor.shl(width.saturating_sub(shift));
            let high = self.high_product(Signedness::Unsigned, value, &factor);
            return self.build.binary_imm(BinOp::LShr, high, shift.saturating_sub(width));
        }
        if let twos @ 1.. = divisor.trailing_zeros() {
            let shifted = self.build.binary_imm(BinOp::LShr, value, twos);
            return self.unsigned_quotient(shifted, bits - twos, &divisor.lshr(twos));
        }
        // The factor's top bit adds `value` to the high half. Averaging the two keeps the sum from overflowing.
        let high = self.high_product(Signedness::Unsigned, value, &factor);
        let difference = self.build.sub(value, high);
        let half = self.build.binary_imm(BinOp::LShr, difference, 1);
        let average = self.build.add(half, high);
        self.build.binary_imm(BinOp::LShr, average, shift - width - 1)
    }

    fn signed_quotient(&mut self, value: Value, divisor: &ApInt) -> Value {
        let (size, width) = (divisor.abs(), divisor.width());
        let quotient = match size.exact_log2() {
            Some(0) => value,
            Some(twos) => {
                let sign = self.build.sign_mask(value);
                let bias = self.build.binary_imm(BinOp::LShr, sign, width - twos);
                let biased = self.build.add(value, bias);
                self.build.binary_imm(BinOp::AShr, biased, twos)
            }
            None => {
                let floor = self.signed_floor(value, &size);
                let is_negative = self.build.binary_imm(BinOp::LShr, value, width - 1);
                self.build.add(floor, is_negative)
            }
        };
        if divisor.is_negative() { self.build.neg(quotient) } else { quotient }
    }

    /// The quotient for a value that is not negative, and one less than it for one that is.
    fn signed_floor(&mut self, value: Value, divisor: &ApInt) -> Value {
        let width = divisor.width();
        let (factor, shift) = reciprocal(divisor, width - 1);
        if let Some(wide) = self.type_holding(value, width + factor.active_bits()) {
            return self.multiply_and_shift(Signedness::Signed, value, &factor, shift, wide);
        }
        let factor = factor.shl(width.saturating_sub(shift));
        let mut high = self.high_product(Signedness::Signed, value, &factor);
        if factor.bit(width - 1) {
            // The multiplication took the factor to be 2^width less than it is.
            high = self.build.add(high, value);
        }
        self.build.binary_imm(BinOp::AShr, high, shift.saturating_sub(width))
    }

    /// A type in which one plain multiplication of a scalar `value` gives a product of this many bits.
    fn type_holding(&self, value: Value, bits: u32) -> Option<Type> {
        [Type::I32, self.target.word()].into_iter().find(|ty| ty.bits() >= bits && self.build.ty(value).is_int())
    }

    fn multiply_and_shift(
        &mut self,
        signedness: Signedness,
        value: Value,
        factor: &ApInt,
        shift: u32,
        wide: Type,
    ) -> Value {
        let ty = self.build.ty(value);
        let value = self.build.resize(value, wide, signedness);
        let product = self.build.binary_bits(BinOp::Mul, value, factor.zext(wide.bits()));
        let op = if signedness == Signedness::Signed { BinOp::AShr } else { BinOp::LShr };
        let quotient = self.build.binary_imm(op, product, shift);
        self.build.resize(quotient, ty, signedness)
    }

    /// The high half of the product with the low bits of `factor`.
    fn high_product(&mut self, signedness: Signedness, value: Value, factor: &ApInt) -> Value {
        let ty = self.build.ty(value);
        let factor = self.build.splat_bits(ty, factor.trunc(ty.element_bits()));
        self.build.mul_wide(signedness, value, factor).1
    }
}

/// The smallest `factor` and `shift` with `x * factor >> shift == x / divisor` for all `x` below `2^bits`. They also
/// serve down to `-2^bits`, where they give one less than the quotient. The divisor is no power of two.
fn reciprocal(divisor: &ApInt, bits: u32) -> (ApInt, u32) {
    let divisor = divisor.zext(divisor.width().max(bits + divisor.active_bits() + 1));
    let one = ApInt::one(divisor.width());
    let attempt = |shift| {
        let factor = &one.shl(shift).udiv(&divisor)? + &one;
        let error = &(&factor * &divisor) - &one.shl(shift);
        error.ucmp(&one.shl(shift - bits)).is_le().then_some((factor, shift))
    };
    (bits..).find_map(attempt).expect("the error is below the divisor")
}
