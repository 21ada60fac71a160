//! Integer operations in terms of simpler ones on the same type, whatever its width.

use ir::{ApInt, BinOp, Builder, CastOp, IntPredicate, Op, OverflowOp, Signedness, TernOp, Type, UnOp, Value};

use super::sweep::{Legalizer, Node, Rewrite, one, two};

impl Legalizer<'_> {
    pub fn expand(&mut self, node: &Node) -> Rewrite {
        use BinOp::*;
        match (node.op, &node.args[..]) {
            (Op::Unary(UnOp::Abs), &[value]) => {
                let (negated, is_negative) = (self.neg(value), self.icmp_imm(IntPredicate::Slt, value, 0));
                one(self.select(is_negative, negated, value))
            }
            (Op::Unary(op), &[value]) => self.bit_trick(op, value).and_then(one),
            (Op::Binary(SMin), &[a, b]) => one(self.choose(IntPredicate::Slt, a, b)),
            (Op::Binary(SMax), &[a, b]) => one(self.choose(IntPredicate::Sgt, a, b)),
            (Op::Binary(UMin), &[a, b]) => one(self.choose(IntPredicate::Ult, a, b)),
            (Op::Binary(UMax), &[a, b]) => one(self.choose(IntPredicate::Ugt, a, b)),
            (Op::Binary(op), &[a, b]) => self.saturate(op, a, b).and_then(one),
            (Op::Ternary(op), &[high, low, amount]) => one(self.funnel_shift(op, high, low, amount)),
            (Op::ThreeWayCmp(signedness), &[a, b]) => one(self.three_way_compare(signedness, a, b, node.ty)),
            (Op::Overflow(op), &[a, b]) => two(overflow_by_comparison(self, op, a, b)),
            (Op::AddCarry, &[a, b, carry]) => two(self.in_two_steps(OverflowOp::UAdd, a, b, carry)),
            (Op::SubBorrow, &[a, b, borrow]) => two(self.in_two_steps(OverflowOp::USub, a, b, borrow)),
            (Op::MulWide(signedness), &[a, b]) => two(self.multiply_doubled(signedness, a, b)),
            _ => None,
        }
    }

    fn choose(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let takes_first = self.icmp(predicate, a, b);
        self.select(takes_first, a, b)
    }

    fn saturate(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        use BinOp::*;
        let ty = self.ty(a);
        let (wrapped, overflows) = match op {
            UAddSat => self.overflow(OverflowOp::UAdd, a, b),
            SAddSat => self.overflow(OverflowOp::SAdd, a, b),
            USubSat => self.overflow(OverflowOp::USub, a, b),
            SSubSat => self.overflow(OverflowOp::SSub, a, b),
            UShlSat | SShlSat => {
                let shifted = self.shl(a, b);
                let back = self.binary(if op == UShlSat { LShr } else { AShr }, shifted, b);
                (shifted, self.icmp(IntPredicate::Ne, back, a))
            }
            _ => return None,
        };
        let limit = match op {
            USubSat => self.zero(ty),
            UAddSat | UShlSat => self.int(ty, -1),
            // A signed result overflows on the side that its first operand is on.
            _ => {
                let sign = self.sign_mask(a);
                self.binary_bits(Xor, sign, ApInt::signed_max(ty.element_bits()))
            }
        };
        Some(self.select(overflows, limit, wrapped))
    }

    fn funnel_shift(&mut self, op: TernOp, high: Value, low: Value, amount: Value) -> Value {
        let (ty, width) = (self.ty(high), self.ty(high).element_bits());
        let (main, other, toward, away) = match op {
            TernOp::Fshl => (high, low, BinOp::Shl, BinOp::LShr),
            _ => (low, high, BinOp::LShr, BinOp::Shl),
        };
        if width == 1 {
            return main;
        }
        let last = self.int(ty, (width - 1).into());
        let amount =
            if width.is_power_of_two() { self.and(amount, last) } else { self.binary_imm(BinOp::URem, amount, width) };
        let main = self.binary(toward, main, amount);
        // Two steps, since one shift by the whole width would be poison.
        let rest = if width.is_power_of_two() { self.xor(amount, last) } else { self.sub(last, amount) };
        let other = self.binary_imm(away, other, 1);
        let other = self.binary(away, other, rest);
        self.or(main, other)
    }

    fn three_way_compare(&mut self, signedness: Signedness, a: Value, b: Value, ty: Type) -> Value {
        let less = if signedness == Signedness::Signed { IntPredicate::Slt } else { IntPredicate::Ult };
        let [greater, less] = [less.swapped(), less].map(|predicate| {
            let holds = self.icmp(predicate, a, b);
            self.cast(CastOp::ZExt, holds, ty)
        });
        self.sub(greater, less)
    }

    fn in_two_steps(&mut self, op: OverflowOp, a: Value, b: Value, carry: Value) -> (Value, Value) {
        let ty = self.ty(a);
        let carry = self.cast(CastOp::ZExt, carry, ty);
        let (partial, first) = self.overflow(op, a, b);
        let (result, second) = self.overflow(op, partial, carry);
        (result, self.or(first, second))
    }

    fn multiply_doubled(&mut self, signedness: Signedness, a: Value, b: Value) -> (Value, Value) {
        let ty = self.ty(a);
        let doubled = ty.with_element(Type::int(2 * ty.element_bits()));
        let wide = if ty.is_vector() { doubled } else { self.padded(doubled) };
        let [a, b] = [a, b].map(|factor| self.resize(factor, wide, signedness));
        let product = self.mul(a, b);
        let high = self.binary_imm(BinOp::LShr, product, ty.element_bits());
        (self.cast(CastOp::Trunc, product, ty), self.cast(CastOp::Trunc, high, ty))
    }
}

/// The results of `Op::Overflow`, from operations that need no flag.
pub(crate) fn overflow_by_comparison(build: &mut Builder, op: OverflowOp, a: Value, b: Value) -> (Value, Value) {
    let (arithmetic, signedness) = op.parts();
    if arithmetic == BinOp::Mul {
        let (ty, (low, high)) = (build.ty(a), build.mul_wide(signedness, a, b));
        let expected = if signedness == Signedness::Signed { build.sign_mask(low) } else { build.zero(ty) };
        return (low, build.icmp(IntPredicate::Ne, high, expected));
    }
    let result = build.binary(arithmetic, a, b);
    let overflows = match op {
        OverflowOp::UAdd => build.icmp(IntPredicate::Ult, result, a),
        OverflowOp::USub => build.icmp(IntPredicate::Ult, a, b),
        // A sum overflows if its sign is that of neither addend, and `a` is the sum of a difference and `b`.
        _ => {
            let (sum, addend) = if op == OverflowOp::SAdd { (result, a) } else { (a, result) };
            let (first, second) = (build.xor(sum, addend), build.xor(sum, b));
            let both = build.and(first, second);
            build.icmp_imm(IntPredicate::Slt, both, 0)
        }
    };
    (result, overflows)
}
