//! Scalar casts that the target lacks, mostly those between integers and floats.

use ir::{
    ApInt, BinOp, CastOp, Flags, FloatPredicate, IntPredicate, MathFn, Op, POINTER_BITS, Signedness, Type, UnOp, Value,
};

use super::float::Format;
use super::library::mode;
use super::sweep::{Legalizer, Node, Rewrite, one};

/// An integer of this many bits holds any significand with two bits to spare, and fits an `i128` with its sign.
const SCALED_BITS: u32 = 120;

impl Legalizer<'_> {
    pub fn convert(&mut self, node: &Node, op: CastOp) -> Rewrite {
        use CastOp::*;
        use Signedness::*;
        let (value, from, to, address) = (node.args[0], node.operand, node.ty, Type::int(POINTER_BITS));
        one(match op {
            Trunc | ZExt | SExt => self.resize_words(op, value, to),
            PtrToInt if to != address => {
                let bits = self.bits_of(value);
                self.resize(bits, to, Unsigned)
            }
            IntToPtr if from != address => {
                let bits = self.resize(value, address, Unsigned);
                self.bits_as(bits, to)
            }
            FpExt if from == Type::F16 && to != Type::F32 => self.by_way_of(Type::F32, [FpExt, FpExt], value, to),
            FpExt => self.call_conversion("extend", "2", value, to)?,
            FpTrunc => self.call_conversion("trunc", "2", value, to)?,
            // `float` is exact up to where `half` overflows.
            SiToFp | UiToFp if to == Type::F16 => self.by_way_of(Type::F32, [op, FpTrunc], value, to),
            FpToSi | FpToUi if from == Type::F16 => self.by_way_of(Type::F32, [FpExt, op], value, to),
            SiToFp => self.int_to_float(Signed, value, to)?,
            UiToFp if node.flags.contains(Flags::NNEG) => self.cast(SiToFp, value, to),
            UiToFp => self.int_to_float(Unsigned, value, to)?,
            FpToSi => self.float_to_int(Signed, value, to)?,
            FpToUi => self.float_to_int(Unsigned, value, to)?,
            FpToSiSat => self.clamp_to_int(Signed, value, to),
            FpToUiSat => self.clamp_to_int(Unsigned, value, to),
            _ => return None,
        })
    }

    fn by_way_of(&mut self, middle: Type, [first, second]: [CastOp; 2], value: Value, to: Type) -> Value {
        let value = self.cast(first, value, middle);
        self.cast(second, value, to)
    }

    fn call_conversion(&mut self, stem: &str, suffix: &str, value: Value, to: Type) -> Option<Value> {
        self.call_runtime(&format!("__{stem}{}{}{suffix}", mode(self.ty(value))?, mode(to)?), &[value], to)
    }

    fn int_to_float(&mut self, signedness: Signedness, value: Value, to: Type) -> Option<Value> {
        let (from, is_signed) = (self.ty(value), signedness == Signedness::Signed);
        if let Some(wider) = wider_signed_type(from, signedness) {
            return Some(self.by_way_of(wider, [signedness.extension(), CastOp::SiToFp], value, to));
        }
        if from.bits() > 128 {
            Some(self.scale_to_float(signedness, value, to))
        } else if !is_signed && self.has(Op::Cast(CastOp::SiToFp), to, from) {
            Some(self.unsigned_to_float(value, to))
        } else {
            self.call_conversion(if is_signed { "float" } else { "floatun" }, "", value, to)
        }
    }

    fn unsigned_to_float(&mut self, value: Value, to: Type) -> Value {
        let is_large = self.icmp_imm(IntPredicate::Slt, value, 0);
        let (small, large);
        if to.bits() > 64 {
            // The format holds every bit, so the sum is exact.
            small = self.cast(CastOp::SiToFp, value, to);
            let width = self.ty(value).bits();
            large = self.binary_bits(BinOp::FAdd, small, Format::of(to).power_of_two(width));
        } else {
            // The bit that is shifted out still takes part in rounding.
            let (half, odd) = (self.binary_imm(BinOp::LShr, value, 1), self.binary_imm(BinOp::And, value, 1));
            let half = self.or(half, odd);
            let signed = self.select(is_large, half, value);
            small = self.cast(CastOp::SiToFp, signed, to);
            large = self.binary(BinOp::FAdd, small, small);
        }
        self.select(is_large, large, small)
    }

    /// Converts the leading bits, with a one at their end if any of the rest is set, and scales the result.
    fn scale_to_float(&mut self, signedness: Signedness, value: Value, to: Type) -> Value {
        let ty = self.ty(value);
        let (size, shift) = match signedness {
            Signedness::Signed => (self.unary(UnOp::Abs, value), BinOp::AShr),
            Signedness::Unsigned => (value, BinOp::LShr),
        };
        let (spare, zeros) = (self.int(ty, (ty.bits() - SCALED_BITS).into()), self.unary(UnOp::Ctlz, size));
        let dropped = self.binary(BinOp::USubSat, spare, zeros);
        let leading = self.binary(shift, value, dropped);
        let restored = self.shl(leading, dropped);
        let is_inexact = self.icmp(IntPredicate::Ne, restored, value);
        let (leading, sticky) =
            (self.cast(CastOp::Trunc, leading, Type::I128), self.cast(CastOp::ZExt, is_inexact, Type::I128));
        let leading = self.or(leading, sticky);
        let args = [self.cast(CastOp::SiToFp, leading, to), self.cast(CastOp::Trunc, dropped, Type::I32)];
        self.value(Op::Math(MathFn::Ldexp), &args, to)
    }

    fn float_to_int(&mut self, signedness: Signedness, value: Value, to: Type) -> Option<Value> {
        let is_signed = signedness == Signedness::Signed;
        if let Some(wider) = wider_signed_type(to, signedness) {
            return Some(self.by_way_of(wider, [CastOp::FpToSi, CastOp::Trunc], value, to));
        }
        if to.bits() > 128 {
            Some(self.scale_to_int(value, to))
        } else if !is_signed && self.has(Op::Cast(CastOp::FpToSi), to, self.ty(value)) {
            Some(self.float_to_unsigned(value, to))
        } else {
            self.call_conversion(if is_signed { "fix" } else { "fixuns" }, "", value, to)
        }
    }

    fn float_to_unsigned(&mut self, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        let half_range = self.splat_bits(from, Format::of(from).power_of_two(to.bits() - 1));
        let reduced = self.binary(BinOp::FSub, value, half_range);
        let [small, large] = [value, reduced].map(|value| self.cast(CastOp::FpToSi, value, to));
        let large = self.binary_bits(BinOp::Xor, large, ApInt::signed_min(to.bits()));
        let is_large = self.fcmp(FloatPredicate::Oge, value, half_range);
        self.select(is_large, large, small)
    }

    /// Scales the value down into an `i128`, which loses no bit of it, and shifts the result back.
    fn scale_to_int(&mut self, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        let (_, exponent) = self.pair(Op::Math(MathFn::Frexp), &[value], [from, Type::I32]);
        let excess = self.binary_imm(BinOp::Sub, exponent, SCALED_BITS);
        let excess = self.binary_imm(BinOp::SMax, excess, 0);
        let down = self.neg(excess);
        let scaled = self.value(Op::Math(MathFn::Ldexp), &[value, down], from);
        let leading = self.by_way_of(Type::I128, [CastOp::FpToSi, CastOp::SExt], scaled, to);
        let excess = self.cast(CastOp::ZExt, excess, to);
        self.shl(leading, excess)
    }

    /// The plain conversion is poison only where a select discards it.
    fn clamp_to_int(&mut self, signedness: Signedness, value: Value, to: Type) -> Value {
        use FloatPredicate::*;
        let (from, width) = (self.ty(value), to.bits());
        let (format, zero) = (Format::of(from), ApInt::zero(from.bits()));
        let (op, cases) = match signedness {
            Signedness::Signed => {
                let bound = format.power_of_two(width - 1);
                let below = (Ole, &bound | &ApInt::signed_min(from.bits()), ApInt::signed_min(width));
                (CastOp::FpToSi, vec![below, (Oge, bound, ApInt::signed_max(width)), (Uno, zero, ApInt::zero(width))])
            }
            Signedness::Unsigned => {
                let above = (Oge, format.power_of_two(width), ApInt::all_ones(width));
                (CastOp::FpToUi, vec![above, (Ule, zero, ApInt::zero(width))])
            }
        };
        let converted = self.cast(op, value, to);
        cases.into_iter().fold(converted, |result, (predicate, bound, limit)| {
            let (bound, limit) = (self.splat_bits(from, bound), self.splat_bits(to, limit));
            let is_outside = self.fcmp(predicate, value, bound);
            self.select(is_outside, limit, result)
        })
    }
}

/// The type in which to convert an integer as a signed one, if that takes a wider type.
fn wider_signed_type(ty: Type, signedness: Signedness) -> Option<Type> {
    match ty.bits() {
        32 if signedness == Signedness::Unsigned => Some(Type::I64),
        32 | 64 | 128.. => None,
        bits => Some(Type::int(bits.next_power_of_two().max(32))),
    }
}
