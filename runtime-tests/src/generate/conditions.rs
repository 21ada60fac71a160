//! Values of `i1`, and vectors of them.

use ir::eval::float::CLASS_NAN;
use ir::{ApInt, BinOp, FloatPredicate, IntPredicate, Op, Type, Value};
use strum::IntoEnumIterator;

use super::body::{Body, Recipe};

impl Body<'_, '_> {
    /// Mostly a new one, for its user to fold.
    pub fn condition(&mut self, ty: Type) -> Value {
        match self.pooled(|found| found == ty).filter(|_| self.chance(30)) {
            Some(pooled) => pooled,
            None => {
                let condition = self.operation(ty);
                if self.chance(12) {
                    self.pool.push(condition);
                }
                condition
            }
        }
    }

    pub fn condition_recipe(&mut self) -> Recipe<Self> {
        self.choose::<Recipe<Self>>(&[
            (30, Self::integer_compare),
            (6, Self::sign_or_zero_test),
            (7, Self::bit_test),
            (8, Self::combined_conditions),
            (6, Self::overflow_flag),
            (25, Self::float_compare),
            (4, Self::float_class),
            (1, Self::pointer_compare),
        ])
    }

    pub fn int_predicate(&mut self) -> IntPredicate {
        self.rng.choice(IntPredicate::iter()).expect("there are some")
    }

    /// Two integers that are often equal, or nearly. Independent ones would hardly ever be.
    pub fn comparands(&mut self, ty: Type) -> [Value; 2] {
        if self.chance(70) {
            return self.operands(ty);
        }
        let (value, width) = (self.value(ty), ty.element_bits());
        let (noise, bit) = (self.value(ty), self.constant_from(ty, |rng| ApInt::one(width).shl(rng.u32(..width))));
        let (difference, op) = (self.build.and(noise, bit), self.pick(&[BinOp::Xor, BinOp::Add, BinOp::Sub]));
        [value, self.build.binary(op, value, difference)]
    }

    fn integer_compare(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let (predicate, [a, b]) = (self.int_predicate(), self.comparands(source));
        Some(self.build.icmp(predicate, a, b))
    }

    fn sign_or_zero_test(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let (predicate, value, bound) = (self.int_predicate(), self.value(source), self.pick(&[0, 0, 0, -1, 1]));
        Some(self.build.icmp_imm(predicate, value, bound))
    }

    fn bit_test(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let (mut value, width) = (self.value(source), source.element_bits());
        let mask = match self.rng.u8(..4) {
            0 => self.operand(source),
            1 => self.constant_from(source, |rng| ApInt::one(width).shl(rng.u32(..width))),
            2 => self.single_bit(source),
            _ => {
                let amount = self.shift_amount(source);
                value = self.build.lshr(value, amount);
                self.build.int(source, 1)
            }
        };
        let (masked, zero) = (self.build.and(value, mask), self.build.zero(source));
        let (predicate, expected) =
            (self.pick(&[IntPredicate::Eq, IntPredicate::Ne]), self.pick(&[zero, zero, zero, mask]));
        Some(self.build.icmp(predicate, masked, expected))
    }

    fn combined_conditions(&mut self, ty: Type) -> Option<Value> {
        let first = self.value(ty);
        if self.chance(15) {
            return Some(self.build.not(first));
        }
        let second = self.integer_compare(ty)?;
        let [no, yes] = [0, -1].map(|bits| self.build.int(ty, bits));
        Some(match self.rng.u8(..5) {
            0 => self.build.select(first, second, no),
            1 => self.build.select(first, yes, second),
            2 => self.build.and(first, second),
            3 => self.build.or(first, second),
            _ => self.build.xor(first, second),
        })
    }

    fn overflow_flag(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let (result, flag) = self.overflowing(source);
        if self.chance(80) {
            self.pool.push(result);
        }
        Some(flag)
    }

    pub fn float_predicate(&mut self) -> FloatPredicate {
        self.rng.choice(FloatPredicate::iter()).expect("there are some")
    }

    fn float_compare(&mut self, ty: Type) -> Option<Value> {
        let source = self.float_type(ty)?;
        let (predicate, [a, b]) = (self.float_predicate(), self.operands(source));
        Some(self.build.fcmp(predicate, a, b))
    }

    fn float_class(&mut self, ty: Type) -> Option<Value> {
        let source = self.float_type(ty)?;
        // Whether a NaN is quiet is left open, so the mask takes both kinds or neither.
        let mask = self.rng.u16(..1 << 10) & !CLASS_NAN | self.pick(&[0, CLASS_NAN]);
        let value = self.value(source);
        Some(self.build.value(Op::IsFpClass(mask), &[value], ty))
    }
}
