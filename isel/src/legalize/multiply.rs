//! Products of very wide integers, a word of one factor at a time. Written out, they take the square of the words.

use ir::{BinOp, CastOp, IntPredicate, Op, Type, Value, fold};

use super::sweep::{Legalizer, Node};

/// A product of more words than this is a loop, unless a factor leaves only a few rows to write.
pub const MAX_UNROLLED_WORDS: u32 = 32;
const FEW_ROWS: u32 = 2;

impl Legalizer<'_> {
    pub fn multiplies_in_loop(&self, node: &Node) -> bool {
        let is_wide = node.ty.is_int() && self.is_whole_words(node.ty) && self.word_count(node.ty) > MAX_UNROLLED_WORDS;
        is_wide && node.args.iter().all(|&factor| self.rows_of(factor) > FEW_ROWS)
    }

    fn word_count(&self, ty: Type) -> u32 {
        ty.bits() / self.word.bits()
    }

    /// How many of a factor's words may be other than zero.
    pub fn rows_of(&self, factor: Value) -> u32 {
        match self.expr(factor) {
            Some((Op::Pack, words)) => words.iter().filter(|&&word| !fold::is_zero(self, word)).count() as u32,
            _ if self.as_u64(factor).is_some() => FEW_ROWS,
            _ => self.word_count(self.ty(factor)),
        }
    }

    pub fn multiply_in_loop(&mut self, node: &Node) -> Value {
        let (ty, word) = (node.ty, self.word);
        let (starts, rounds) = ([self.zero(ty), node.args[0], node.args[1]], self.word_count(ty));
        let [product, ..] = self.repeat(node, rounds, starts, |this, [product, a, b]| {
            let digit = this.cast(CastOp::Trunc, b, word);
            let digit = this.cast(CastOp::ZExt, digit, ty);
            let row = this.mul(digit, a);
            let a = this.binary_imm(BinOp::Shl, a, word.bits());
            [this.add(product, row), a, this.binary_imm(BinOp::LShr, b, word.bits())]
        });
        product
    }

    /// Builds a loop before the node that applies `step` to the values, and gives its last results. The number of
    /// rounds is fixed, so that no branch depends on an operand, which may be poison.
    pub fn repeat<const N: usize>(
        &mut self,
        node: &Node,
        rounds: u32,
        starts: [Value; N],
        step: impl FnOnce(&mut Self, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let before = self.block();
        let (after, body) = (self.split_block(node.inst), self.add_block());
        self.switch_to(before);
        self.jump(body);

        self.switch_to(body);
        let phis = starts.map(|start| {
            let ty = self.ty(start);
            self.phi(ty, &[])
        });
        let (counter, rounds) = (self.phi(Type::I32, &[]), self.int(Type::I32, rounds.into()));
        let (values, left) = (phis.map(|phi| self.result(phi)), self.result(counter));
        let ends = step(self, values);
        let left = self.binary_imm(BinOp::Add, left, -1);
        let goes_on = self.icmp_imm(IntPredicate::Ne, left, 0);
        self.branch(goes_on, body, after);
        for ((phi, start), end) in phis.into_iter().zip(starts).zip(ends).chain([((counter, rounds), left)]) {
            self.set_incoming(phi, [(before, start), (body, end)]);
        }
        self.stand_before(node.inst);
        ends
    }
}
