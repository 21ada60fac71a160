//! Division of integers of several words: in a narrower type, through libgcc, or one bit at a time.

use ir::analysis::KnownBits;
use ir::{BinOp, CastOp, Op, OverflowOp, Signedness, Type, UnOp, Value, fold};

use super::sweep::{Legalizer, Node, Rewrite, one};

impl Legalizer<'_> {
    pub fn divides_in_loop(&self, node: &Node) -> bool {
        let has_library = node.ty == Type::I128 && self.word == Type::I64 && self.target.has_libraries();
        node.ty.is_int() && node.ty.bits() > self.word.bits() && self.is_whole_words(node.ty) && !has_library
    }

    pub fn divide_wide(&mut self, node: &Node, op: BinOp) -> Rewrite {
        let (a, b) = (self.words(node.args[0]), self.words(node.args[1]));
        let is_unsigned = matches!(op, BinOp::UDiv | BinOp::URem);
        // One word is not enough for the signed minimum over -1.
        let quotient_fits = is_unsigned || [a[0], b[0]].iter().any(|&low| KnownBits::of(self, low).is_non_negative());
        let fits = |words: &[Value]| match is_unsigned {
            true => fold::is_zero(self, words[1]),
            false => fold::is_sign_of(self, words[1], words[0]),
        };
        if quotient_fits && fits(&a) && fits(&b) {
            let narrow = self.binary(op, a[0], b[0]);
            return one(self.cast(if is_unsigned { CastOp::ZExt } else { CastOp::SExt }, narrow, node.ty));
        }
        let name = match op {
            BinOp::UDiv => "__udivti3",
            BinOp::SDiv => "__divti3",
            BinOp::URem => "__umodti3",
            _ => "__modti3",
        };
        self.call_runtime(name, &node.args, node.ty).and_then(one)
    }

    pub fn divide_in_loop(&mut self, node: &Node, op: BinOp) -> Value {
        let [a, b] = [node.args[0], node.args[1]];
        if matches!(op, BinOp::UDiv | BinOp::URem) {
            let (quotient, remainder) = self.long_division(node, a, b);
            return if op == BinOp::UDiv { quotient } else { remainder };
        }
        let (a_size, b_size) = (self.unary(UnOp::Abs, a), self.unary(UnOp::Abs, b));
        let (quotient, remainder) = self.long_division(node, a_size, b_size);
        let (size, signed_like) = if op == BinOp::SDiv { (quotient, self.xor(a, b)) } else { (remainder, a) };
        let sign = self.sign_mask(signed_like);
        let flipped = self.xor(size, sign);
        self.sub(flipped, sign)
    }

    /// Shifts the dividend into the remainder, and the quotient in behind it. The remainder never has more bits than
    /// there were rounds.
    fn long_division(&mut self, node: &Node, dividend: Value, divisor: Value) -> (Value, Value) {
        let (ty, starts) = (node.ty, [dividend, self.zero(node.ty)]);
        let ends = self.repeat(node, ty.bits(), starts, |this, [quotient, remainder]| {
            let (quotient, next_bit) = this.overflow(OverflowOp::UAdd, quotient, quotient);
            let (remainder, _) = this.pair(Op::AddCarry, &[remainder, remainder, next_bit], [ty, Type::I1]);
            let (reduced, is_less) = this.overflow(OverflowOp::USub, remainder, divisor);
            let remainder = this.select(is_less, remainder, reduced);
            let goes_in = this.not(is_less);
            let digit = this.resize(goes_in, ty, Signedness::Unsigned);
            [this.or(quotient, digit), remainder]
        });
        ends.into()
    }
}
