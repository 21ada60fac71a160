//! Operations on one vector register, in terms of others that the target has.

use ir::{ApInt, BinOp, CastOp, FloatPredicate, IntPredicate, MaskOp, Op, TernOp, Type, UnOp, Value};

use crate::legalize::sweep::{Legalizer, Node, Rewrite, one};

impl Legalizer<'_> {
    pub(super) fn expand_vector(&mut self, node: &Node) -> Rewrite {
        use BinOp::*;
        let ty = node.ty;
        // Two lanes of a long expansion are no faster than two scalar instructions.
        let is_long = ty.lanes() > 2;
        match (node.op, &node.args[..]) {
            (Op::Mask(MaskOp::ICmp(predicate)), &[a, b]) => self.compare_ints(predicate, a, b).and_then(one),
            (Op::Mask(MaskOp::FCmp(predicate)), &[a, b]) => self.compare_floats(predicate, a, b).and_then(one),
            (Op::Unary(UnOp::FNeg | UnOp::FAbs) | Op::Ternary(TernOp::FMulAdd), _) => self.float(node),
            (Op::Binary(op), _) if op as u8 >= CopySign as u8 => self.float(node),
            _ if !ty.element().is_int() => None,
            (Op::Binary(op), &[value, amount]) if op.is_shift() => self.shift_lanes(op, value, amount).and_then(one),
            (Op::Binary(op), &[a, b]) => self.by_relative(op, a, b).and_then(one).or_else(|| self.expand(node)),
            (Op::Unary(UnOp::Abs), &[value]) => one(self.absolute(value)),
            (Op::Unary(UnOp::Bswap), &[value]) => one(self.swap_bytes(value)),
            (Op::Unary(UnOp::Ctpop), &[value]) if ty.element() != Type::I8 => one(self.count_by_bytes(value)),
            (Op::Ternary(op), &[high, low, amount]) if self.as_splat(amount).is_some() => {
                self.funnel_by_constant(op, high, low, amount).and_then(one)
            }
            (Op::Ternary(_) | Op::Unary(UnOp::BitReverse), _) => self.expand(node),
            (Op::Unary(_), _) if is_long => self.expand(node),
            (Op::MulWide(_), _) if ty.element() != Type::I64 => self.expand(node),
            _ => None,
        }
    }

    fn has_binary(&self, op: BinOp, ty: Type) -> bool {
        self.has(Op::Binary(op), ty, ty)
    }

    fn compare_ints(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        use IntPredicate::*;
        let ty = self.ty(a);
        let (predicate, args) = match predicate {
            _ if ty != ty.as_ints() => (predicate, [a, b].map(|pointers| self.lane_bits(pointers))),
            _ if self.has(Op::Mask(MaskOp::ICmp(predicate.swapped())), ty, ty) => (predicate.swapped(), [b, a]),
            Eq | Sgt | Slt => return None,
            Uge => (Ule, [b, a]),
            Ule if self.has_binary(BinOp::UMin, ty) => (Eq, [self.binary(BinOp::UMin, a, b), a]),
            Ule if self.has_binary(BinOp::USubSat, ty) => (Eq, [self.binary(BinOp::USubSat, a, b), self.zero(ty)]),
            Ult | Ugt => {
                let flip = |value| self.binary_bits(BinOp::Xor, value, ApInt::signed_min(ty.element_bits()));
                (if predicate == Ult { Slt } else { Sgt }, [a, b].map(flip))
            }
            Ne | Ule | Sle | Sge => {
                let opposite = self.compare_lanes(MaskOp::ICmp(predicate.inverse()), &[a, b]);
                return Some(self.not(opposite));
            }
        };
        Some(self.compare_lanes(MaskOp::ICmp(predicate), &args))
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Option<Value> {
        use FloatPredicate::*;
        let ty = self.ty(a);
        Some(match predicate {
            _ if self.has(Op::Mask(MaskOp::FCmp(predicate.swapped())), ty.as_ints(), ty) => {
                self.compare_lanes(MaskOp::FCmp(predicate.swapped()), &[b, a])
            }
            Oeq | Ogt | Oge | Olt | Ole => return None,
            False => self.zero(ty.as_ints()),
            One | Ord => {
                let sides = [Olt, if predicate == One { Ogt } else { Oge }];
                let [less, rest] = sides.map(|side| self.compare_lanes(MaskOp::FCmp(side), &[a, b]));
                self.or(less, rest)
            }
            _ => {
                let opposite = self.compare_lanes(MaskOp::FCmp(predicate.inverse()), &[a, b]);
                self.not(opposite)
            }
        })
    }

    /// The unsigned minimum, maximum and saturating operations make one another without a compare.
    fn by_relative(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        use BinOp::*;
        let relative = match op {
            UMin | UMax => USubSat,
            USubSat => UMax,
            UAddSat => UMin,
            _ => return None,
        };
        self.has_binary(relative, self.ty(a)).then_some(())?;
        let bound = if op == UAddSat { self.not(b) } else { b };
        let step = self.binary(relative, a, bound);
        Some(match op {
            UMin => self.sub(a, step),
            USubSat => self.sub(step, b),
            _ => self.add(step, b),
        })
    }

    fn absolute(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        if let Some(op) = [BinOp::SMax, BinOp::UMin].into_iter().find(|&op| self.has_binary(op, ty)) {
            let negated = self.neg(value);
            return self.binary(op, negated, value);
        }
        let sign = self.sign_mask(value);
        let flipped = self.xor(value, sign);
        self.sub(flipped, sign)
    }

    fn bytes_of(&mut self, value: Value) -> Value {
        let ty = Type::I8.vector(self.ty(value).store_size());
        self.cast(CastOp::Bitcast, value, ty)
    }

    fn swap_bytes(&mut self, value: Value) -> Value {
        let (ty, bytes) = (self.ty(value), self.bytes_of(value));
        let swapped =
            self.pick(&[bytes], (0..ty.store_size()).map(|byte| Some(byte ^ (ty.element().store_size() - 1))));
        self.cast(CastOp::Bitcast, swapped, ty)
    }

    /// Counts in each byte, and sums a lane's counts in its top byte.
    fn count_by_bytes(&mut self, value: Value) -> Value {
        let (ty, bytes) = (self.ty(value), self.bytes_of(value));
        let counts = self.unary(UnOp::Ctpop, bytes);
        let mut sums = self.cast(CastOp::Bitcast, counts, ty);
        for log2 in 3..ty.element_bits().ilog2() {
            let moved = self.binary_imm(BinOp::Shl, sums, 1 << log2);
            sums = self.add(sums, moved);
        }
        self.binary_imm(BinOp::LShr, sums, ty.element_bits() - 8)
    }

    fn funnel_by_constant(&mut self, op: TernOp, high: Value, low: Value, amount: Value) -> Option<Value> {
        let width = self.ty(high).element_bits();
        let amount = (self.as_splat(amount)?.to_u64()? % u64::from(width)) as u32;
        if amount == 0 {
            return Some(if op == TernOp::Fshl { high } else { low });
        }
        let left = if op == TernOp::Fshl { amount } else { width - amount };
        let (high, low) = (self.binary_imm(BinOp::Shl, high, left), self.binary_imm(BinOp::LShr, low, width - left));
        Some(self.or(high, low))
    }

    /// In terms of shifts that move all lanes by one amount.
    fn shift_lanes(&mut self, op: BinOp, value: Value, amount: Value) -> Option<Value> {
        let ty = self.ty(value);
        let (width, lanes) = (ty.element_bits(), ty.lanes());
        if !self.has(Op::Binary(op), ty, ty.element()) {
            return (op == BinOp::AShr).then(|| self.shift_in_sign(value, amount));
        }
        if op == BinOp::Shl && width < 64 && self.as_constant(amount).is_some() && self.has_binary(BinOp::Mul, ty) {
            let one = self.int(ty, 1);
            let factors = self.shl(one, amount);
            return Some(self.mul(value, factors));
        }
        if lanes > 4 {
            return Some((0..width.ilog2()).fold(value, |value, log2| {
                let bit = self.binary_imm(BinOp::And, amount, 1 << log2);
                let (stays, moved) = (self.icmp_imm(IntPredicate::Eq, bit, 0), self.binary_imm(op, value, 1 << log2));
                self.select(stays, value, moved)
            }));
        }
        // One shift for each lane's amount. The results are merged in pairs, each with its own lanes at the bottom.
        let shifted = |lane| {
            let amount = self.pick(&[amount], (0..lanes).map(|_| Some(lane)));
            self.binary(op, value, amount)
        };
        let shifted: Vec<Value> = (0..lanes).map(shifted).collect();
        let pair = |(index, pair): (u32, &[Value])| {
            self.pick(pair, (0..lanes).map(|lane| (lane < 2).then_some(lane * lanes + 2 * index + lane)))
        };
        let pairs: Vec<Value> = (0..).zip(shifted.chunks(2)).map(pair).collect();
        Some(self.pick(&pairs, (0..lanes).map(|lane| Some(lane / 2 * lanes + lane % 2))))
    }

    /// An arithmetic shift from logical ones: the moved sign bit is extended by flipping and subtracting it.
    fn shift_in_sign(&mut self, value: Value, amount: Value) -> Value {
        let ty = self.ty(value);
        let sign = self.splat_bits(ty, ApInt::signed_min(ty.element_bits()));
        let (moved, sign) = (self.lshr(value, amount), self.lshr(sign, amount));
        let flipped = self.xor(moved, sign);
        self.sub(flipped, sign)
    }
}
