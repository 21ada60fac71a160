//! Integer operations on several words, lowest first. The word size is the target's.

use ir::{
    ApInt, BinOp, CastOp, Flags, IntPredicate, Op, OverflowOp, Signedness, TernOp, Type, UnOp, Value, ValueList, fold,
};
use smallvec::smallvec;

use super::multiply::MAX_UNROLLED_WORDS;
use super::sweep::{Legalizer, Node, Rewrite, one, two};

impl Legalizer<'_> {
    /// The operation's type is whole words.
    pub fn split(&mut self, node: &Node) -> Rewrite {
        use BinOp::*;
        let args = &node.args;
        if node.ty.bits().max(node.operand.bits()) <= self.word.bits() {
            return None;
        }
        let words = match node.op {
            Op::Binary(And | Or | Xor) | Op::Unary(UnOp::Freeze) | Op::Select => return Some(self.by_parts(node)),
            Op::Binary(Add) | Op::Overflow(OverflowOp::UAdd) | Op::AddCarry => {
                return self.split_sum(node, Op::AddCarry);
            }
            Op::Binary(Sub) | Op::Overflow(OverflowOp::USub) | Op::SubBorrow => {
                return self.split_sum(node, Op::SubBorrow);
            }
            Op::Binary(op) if op.is_division() => return self.divide_wide(node, op),
            Op::ICmp(predicate) => return one(self.compare_words(predicate, args[0], args[1])),
            Op::Binary(Mul) => self.multiply_words(node),
            Op::Binary(op) if op.is_shift() => self.shift_words(op, args[0], args[1]),
            Op::Ternary(op) if node.ty.is_int() => self.funnel_words(op, args[0], args[1], self.as_u64(args[2])?),
            Op::Unary(op @ (UnOp::Bswap | UnOp::BitReverse)) => {
                self.words(args[0]).into_iter().rev().map(|word| self.unary(op, word)).collect()
            }
            Op::Unary(op @ (UnOp::Ctpop | UnOp::Ctlz | UnOp::Cttz)) => {
                let count = self.count_in_words(op, node.flags, args[0]);
                return one(self.cast(CastOp::ZExt, count, node.ty));
            }
            _ => return None,
        };
        one(self.join(&words, node.ty))
    }

    /// The same operation on each part. Operands that have one part, such as a condition, serve them all.
    pub fn by_parts(&mut self, node: &Node) -> ValueList {
        let args: Vec<ValueList> = node.args.iter().map(|&arg| self.parts(arg)).collect();
        let types: Vec<Type> = node.results.iter().map(|&ty| self.part_of(ty)).collect();
        self.zip(node, &args, &types, Self::join)
    }

    fn split_sum(&mut self, node: &Node, step: Op) -> Rewrite {
        let (mut sum, addend) = (self.words(node.args[0]), self.words(node.args[1]));
        let carry = node.args.get(2).copied();
        let carry = self.carry_chain(step, &mut sum, &addend, carry);
        self.mark_if_exact(node, carry);
        let sum = self.join(&sum, node.ty);
        if node.results.len() == 1 { one(sum) } else { two((sum, carry)) }
    }

    /// Gives the last step of a chain `nuw` if the whole operation never wraps, since that is hard to see from the words.
    fn mark_if_exact(&mut self, whole: &Node, carry: Value) {
        if let Some(top) = self.def_inst(carry)
            && self.exact.contains(whole.inst)
        {
            self.set_flags(top, Flags::NUW);
        }
    }

    /// Adds to or subtracts from `sum` in place, and gives the carry or borrow out.
    fn carry_chain(&mut self, step: Op, sum: &mut [Value], other: &[Value], carry: Option<Value>) -> Value {
        let (types, mut carry) = ([self.word, Type::I1], carry.unwrap_or_else(|| self.zero(Type::I1)));
        for (word, &other) in sum.iter_mut().zip(other) {
            (*word, carry) = self.pair(step, &[*word, other, carry], types);
        }
        carry
    }

    /// The schoolbook product. A row's multiplications come before its additions, which then pass a carry undisturbed.
    fn multiply_words(&mut self, node: &Node) -> ValueList {
        let (word, mut factors) = (self.word, [node.args[0], node.args[1]]);
        if node.ty.bits() > MAX_UNROLLED_WORDS * word.bits() {
            factors.sort_by_key(|&factor| self.rows_of(factor));
        }
        let [a, b] = factors.map(|factor| self.words(factor));
        if let (&[a_low, a_high], &[b_low, b_high]) = (&a[..], &b[..])
            && !(fold::is_zero(self, a_high) && fold::is_zero(self, b_high))
            && fold::is_sign_of(self, a_high, a_low)
            && fold::is_sign_of(self, b_high, b_low)
        {
            let (low, high) = self.mul_wide(Signedness::Signed, a_low, b_low);
            return smallvec![low, high];
        }
        let mut product: ValueList = smallvec![self.zero(word); a.len()];
        for (row, &factor) in a.iter().enumerate() {
            if fold::is_zero(self, factor) {
                continue;
            }
            let (&last, rest) = b[..b.len() - row].split_last().expect("a row has a column");
            let (mut lows, highs): (ValueList, ValueList) =
                rest.iter().map(|&other| self.mul_wide(Signedness::Unsigned, factor, other)).unzip();
            lows.push(self.mul(factor, last));
            for (start, halves) in [(row, lows), (row + 1, highs)] {
                let carry = self.carry_chain(Op::AddCarry, &mut product[start..], &halves, None);
                self.mark_if_exact(node, carry);
            }
        }
        product
    }

    /// Moves whole words by each high bit of the amount, then bits by the rest. A constant amount folds the selects.
    fn shift_words(&mut self, op: BinOp, value: Value, amount: Value) -> ValueList {
        let (word, mut words, amount) = (self.word, self.words(value), self.words(amount)[0]);
        let fill = if op == BinOp::AShr { self.sign_mask(words[words.len() - 1]) } else { self.zero(word) };
        // From here on, bits move toward the first word.
        if op == BinOp::Shl {
            words.reverse();
        }
        let count = words.len();
        for distance in (0..).map(|log2| 1 << log2).take_while(|&distance| distance < count) {
            let bit = self.binary_imm(BinOp::And, amount, distance as u32 * word.bits());
            let moves = self.icmp_imm(IntPredicate::Ne, bit, 0);
            for index in 0..count {
                words[index] = self.select(moves, *words.get(index + distance).unwrap_or(&fill), words[index]);
            }
        }
        let within = self.binary_imm(BinOp::And, amount, word.bits() - 1);
        for index in 0..count {
            words[index] = match (op, words.get(index + 1)) {
                (_, None) => self.binary(op, words[index], within),
                (BinOp::Shl, Some(&next)) => self.value(Op::Ternary(TernOp::Fshl), &[words[index], next, within], word),
                (_, Some(&next)) => self.value(Op::Ternary(TernOp::Fshr), &[next, words[index], within], word),
            };
        }
        if op == BinOp::Shl {
            words.reverse();
        }
        words
    }

    /// A funnel shift by a constant: each word of the result comes from two neighbours among those of `high` and `low`.
    fn funnel_words(&mut self, op: TernOp, high: Value, low: Value, amount: u64) -> ValueList {
        let (word, width) = (self.word, u64::from(self.ty(low).bits()));
        let right = if op == TernOp::Fshr { amount % width } else { width - amount % width };
        let mut words = self.words(low);
        let count = words.len();
        words.extend(self.words(high));
        words.push(self.zero(word));
        let within = self.int(word, (right % u64::from(word.bits())) as i64);
        let neighbours = words.windows(2).skip((right / u64::from(word.bits())) as usize).take(count);
        neighbours.map(|pair| self.value(Op::Ternary(TernOp::Fshr), &[pair[1], pair[0], within], word)).collect()
    }

    fn compare_words(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        use IntPredicate::*;
        let (word, mut a, mut b) = (self.word, self.words(a), self.words(b));
        if predicate.is_equality() {
            let mut difference = self.zero(word);
            for (a, b) in a.into_iter().zip(b) {
                let in_word = self.xor(a, b);
                difference = self.or(difference, in_word);
            }
            return self.icmp_imm(predicate, difference, 0);
        }

        let mut predicate = predicate;
        while a.len() > 1 && a.last() == b.last() {
            (_, _, predicate) = (a.pop(), b.pop(), predicate.unsigned());
        }
        // Nothing is below a low word of zeros, or above one of ones.
        let asks_below = matches!(predicate.unsigned(), Ult | Uge);
        let top = a.len() - 1;
        let first =
            b[..top].iter().take_while(|&&word| self.as_i64(word) == Some(if asks_below { 0 } else { -1 })).count();
        if first == top {
            return self.icmp(predicate, a[top], b[top]);
        }
        if predicate.signedness() == Signedness::Signed {
            for words in [&mut a, &mut b] {
                words[top] = self.binary_bits(BinOp::Xor, words[top], ApInt::signed_min(word.bits()));
            }
        }
        let (mut minuend, subtrahend) = if asks_below { (a, b) } else { (b, a) };
        let borrow = self.carry_chain(Op::SubBorrow, &mut minuend[first..], &subtrahend[first..], None);
        if matches!(predicate.unsigned(), Ult | Ugt) { borrow } else { self.not(borrow) }
    }

    /// `ctpop`, `ctlz` or `cttz`, in one word.
    fn count_in_words(&mut self, op: UnOp, flags: Flags, value: Value) -> Value {
        let (ty, mut words) = (self.word, self.words(value));
        // The word at which counting would end comes first.
        if op == UnOp::Cttz {
            words.reverse();
        }
        let mut count = self.values(Op::Unary(op), flags, &words[..1], &[ty])[0];
        for &word in &words[1..] {
            count = if op == UnOp::Ctpop {
                let here = self.unary(op, word);
                self.add(count, here)
            } else {
                let here = self.values(Op::Unary(op), Flags::POISON_AT_EDGE, &[word], &[ty])[0];
                let beyond = self.binary_imm(BinOp::Add, count, ty.bits());
                let is_zero = self.icmp_imm(IntPredicate::Eq, word, 0);
                self.select(is_zero, beyond, here)
            };
        }
        count
    }

    /// `trunc`, `zext` or `sext`, where either type has parts.
    pub fn resize_words(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        if op == CastOp::Trunc {
            let words = self.words(value);
            return self.join_words(&words, to);
        }

        let word = self.word_of(to);
        let mut words = if self.part_of(from) == from { smallvec![value] } else { self.words(value) };
        let top = words.pop().expect("an integer has a word");
        let garbage = if self.part_of(from) == from { 0 } else { self.padded(from).bits() - from.bits() };
        let top = self.extend_in_place(op, top, garbage);
        let top = self.cast(op, top, word);
        words.push(top);
        let count = self.part_types(to).len();
        if count > words.len() {
            let fill = if op == CastOp::SExt { self.sign_mask(top) } else { self.zero(word) };
            words.resize(count, fill);
        }
        self.join_words(&words, to)
    }

    /// Overwrites the top `garbage` bits of a word as the extension `op` would.
    fn extend_in_place(&mut self, op: CastOp, word: Value, garbage: u32) -> Value {
        let width = self.ty(word).bits();
        if op == CastOp::ZExt {
            return self.binary_bits(BinOp::And, word, ApInt::low_ones(width, width - garbage));
        }
        let at_top = self.binary_imm(BinOp::Shl, word, garbage);
        self.binary_imm(BinOp::AShr, at_top, garbage)
    }
}
