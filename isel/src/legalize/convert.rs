//! Scalar casts that the target lacks, mostly those between integers and floats.

use ir::{ApInt, BinOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, POINTER_BITS, Signedness, Type, UnOp, Value};

use super::float::Format;
use super::library::mode;
use super::sweep::{Legalizer, Node, Rewrite, one};

/// The bits of a signed integer that a scaled value leaves unused. The rest hold any significand with two to spare.
const HEADROOM: u32 = 4;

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
            FpExt if from.bits() == 16 && to != Type::F32 => self.by_way_of(Type::F32, [FpExt, FpExt], value, to),
            FpExt if from == Type::BFLOAT => self.widen_bfloat(value),
            FpTrunc | SiToFp | UiToFp if to == Type::BFLOAT => self.round_to_bfloat(op, value)?,
            FpExt => self.call_conversion("extend", "2", value, to)?,
            FpTrunc => self.call_conversion("trunc", "2", value, to)?,
            // `float` is exact up to where `half` overflows.
            SiToFp | UiToFp if to == Type::F16 => self.by_way_of(Type::F32, [op, FpTrunc], value, to),
            FpToSi | FpToUi if from.bits() == 16 => self.by_way_of(Type::F32, [FpExt, op], value, to),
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

    pub fn by_way_of(&mut self, middle: Type, [first, second]: [CastOp; 2], value: Value, to: Type) -> Value {
        let value = self.cast(first, value, middle);
        self.cast(second, value, to)
    }

    /// Wider integers are scaled down to this type.
    fn widest_converted(&self) -> Type {
        if self.target.has_libraries() { Type::I128 } else { Type::I64 }
    }

    fn call_conversion(&mut self, stem: &str, suffix: &str, value: Value, to: Type) -> Option<Value> {
        self.call_runtime(&format!("__{stem}{}{}{suffix}", mode(self.ty(value))?, mode(to)?), &[value], to)
    }

    fn int_to_float(&mut self, signedness: Signedness, value: Value, to: Type) -> Option<Value> {
        let (from, is_signed) = (self.ty(value), signedness == Signedness::Signed);
        if let Some(wider) = wider_signed_type(from, signedness) {
            return Some(self.by_way_of(wider, [signedness.extension(), CastOp::SiToFp], value, to));
        }
        if from.bits() > self.widest_converted().bits() {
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
        let (ty, narrow) = (self.ty(value), self.widest_converted());
        let (size, shift) = match signedness {
            Signedness::Signed => (self.unary(UnOp::Abs, value), BinOp::AShr),
            Signedness::Unsigned => (value, BinOp::LShr),
        };
        let (spare, zeros) =
            (self.int(ty, (ty.bits() - narrow.bits() + HEADROOM).into()), self.unary(UnOp::Ctlz, size));
        let dropped = self.binary(BinOp::USubSat, spare, zeros);
        let leading = self.binary(shift, value, dropped);
        let restored = self.shl(leading, dropped);
        let is_inexact = self.icmp(IntPredicate::Ne, restored, value);
        let (leading, sticky) =
            (self.cast(CastOp::Trunc, leading, narrow), self.cast(CastOp::ZExt, is_inexact, narrow));
        let leading = self.or(leading, sticky);
        let converted = self.cast(CastOp::SiToFp, leading, to);

        // The largest power of two that the format has is enough to overflow.
        let (format, dropped) = (Format::of(to), self.cast(CastOp::Trunc, dropped, Type::I32));
        let exponent = self.binary_imm(BinOp::UMin, dropped, format.bias());
        let one = self.splat_bits(to, format.power_of_two(0));
        let scale = self.move_exponent(BinOp::Add, one, exponent);
        self.binary(BinOp::FMul, converted, scale)
    }

    /// Adds to or subtracts from the exponent of a number that is normal before and after, unless the amount is zero.
    fn move_exponent(&mut self, op: BinOp, value: Value, amount: Value) -> Value {
        let (ty, bits) = (self.ty(value), self.bits_of(value));
        let amount = self.resize(amount, Type::int(ty.bits()), Signedness::Unsigned);
        let amount = self.binary_imm(BinOp::Shl, amount, Format::of(ty).significand);
        let moved = self.binary(op, bits, amount);
        self.bits_as(moved, ty)
    }

    fn float_to_int(&mut self, signedness: Signedness, value: Value, to: Type) -> Option<Value> {
        let is_signed = signedness == Signedness::Signed;
        if let Some(wider) = wider_signed_type(to, signedness) {
            return Some(self.by_way_of(wider, [CastOp::FpToSi, CastOp::Trunc], value, to));
        }
        if to.bits() > self.widest_converted().bits() {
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

    /// Scales the value down into a narrower integer, which loses no bit of it, and shifts the result back.
    fn scale_to_int(&mut self, value: Value, to: Type) -> Value {
        let (format, narrow, bits) = (Format::of(self.ty(value)), self.widest_converted(), self.bits_of(value));
        let exponent = self.binary_imm(BinOp::LShr, bits, format.significand);
        let exponent = self.resize(exponent, Type::I32, Signedness::Unsigned);
        let exponent = self.binary_imm(BinOp::And, exponent, 2 * format.bias() + 1);
        let excess = self.binary_imm(BinOp::Sub, exponent, format.bias() + narrow.bits() - HEADROOM);
        let excess = self.binary_imm(BinOp::SMax, excess, 0);
        let scaled = self.move_exponent(BinOp::Sub, value, excess);
        let leading = self.by_way_of(narrow, [CastOp::FpToSi, CastOp::SExt], scaled, to);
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
