//! Conversions of `bfloat`, which is the upper half of a `float`. Few versions of libgcc have them.

use ir::{BinOp, CastOp, FloatPredicate, Type, UnOp, Value};

use super::sweep::Legalizer;

const QUIET_BIT: u32 = 1 << 22;

impl Legalizer<'_> {
    pub fn widen_bfloat(&mut self, value: Value) -> Value {
        let bits = self.by_way_of(Type::I16, [CastOp::Bitcast, CastOp::ZExt], value, Type::I32);
        let bits = self.binary_imm(BinOp::Shl, bits, 16);
        self.bits_as(bits, Type::F32)
    }

    /// `None` for an integer that no float holds exactly.
    pub fn round_to_bfloat(&mut self, op: CastOp, value: Value) -> Option<Value> {
        let single = match (op, self.ty(value).bits()) {
            (CastOp::FpTrunc, 32) => return Some(self.round_upper_half(value)),
            (CastOp::FpTrunc, _) => self.round_to_odd(value),
            (_, ..=24) => self.cast(op, value, Type::F32),
            (_, ..=53) => return Some(self.by_way_of(Type::F64, [op, CastOp::FpTrunc], value, Type::BFLOAT)),
            (_, ..=113) => return Some(self.by_way_of(Type::F128, [op, CastOp::FpTrunc], value, Type::BFLOAT)),
            _ => return None,
        };
        Some(self.cast(CastOp::FpTrunc, single, Type::BFLOAT))
    }

    /// To the nearest, and on a tie to the even one.
    fn round_upper_half(&mut self, value: Value) -> Value {
        let bits = self.bits_of(value);
        let upper = self.binary_imm(BinOp::LShr, bits, 16);
        let odd = self.binary_imm(BinOp::And, upper, 1);
        let bias = self.binary_imm(BinOp::Add, odd, 0x7fff);
        let (rounded, quiet) = (self.add(bits, bias), self.binary_imm(BinOp::Or, bits, QUIET_BIT));
        let is_nan = self.fcmp(FloatPredicate::Uno, value, value);
        let bits = self.select(is_nan, quiet, rounded);
        let upper = self.binary_imm(BinOp::LShr, bits, 16);
        self.by_way_of(Type::I16, [CastOp::Trunc, CastOp::Bitcast], upper, Type::BFLOAT)
    }

    /// The `float` toward zero, with its last bit set if it is inexact. Rounding that again is as good as rounding once.
    fn round_to_odd(&mut self, value: Value) -> Value {
        let (ty, nearest) = (self.ty(value), self.cast(CastOp::FpTrunc, value, Type::F32));
        let widened = self.cast(CastOp::FpExt, nearest, ty);
        let [size, nearest_size] = [value, widened].map(|number| self.unary(UnOp::FAbs, number));
        let [is_beyond, is_inexact] = [FloatPredicate::Ogt, FloatPredicate::One].map(|predicate| {
            let holds = self.fcmp(predicate, nearest_size, size);
            self.cast(CastOp::ZExt, holds, Type::I32)
        });
        let bits = self.bits_of(nearest);
        let toward_zero = self.sub(bits, is_beyond);
        let odd = self.or(toward_zero, is_inexact);
        self.bits_as(odd, Type::F32)
    }
}
