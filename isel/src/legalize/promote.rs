//! Integer operations in a wider type: odd widths in whole words, and narrow registers in `i32`.

use ir::{ApInt, BinOp, CastOp, Flags, Op, Signedness, TernOp, Type, UnOp, Value, ValueList};

use super::sweep::{Legalizer, Node, Rewrite, one};

/// What the bits above a promoted value must be.
#[derive(Clone, Copy)]
enum Fill {
    Garbage,
    Extension(Signedness),
}

const ZEROS: Fill = Fill::Extension(Signedness::Unsigned);
const SIGN: Fill = Fill::Extension(Signedness::Signed);

impl Legalizer<'_> {
    /// `ty` is the type that the operation works on.
    pub fn promote(&mut self, node: &Node, ty: Type) -> Rewrite {
        use BinOp::*;
        let wide = self.padded(ty);
        let fills: &[Fill] = match node.op {
            Op::Binary(Add | Sub | Mul | And | Or | Xor) => &[Fill::Garbage; 2],
            Op::Binary(LShr | UDiv | URem | UMin | UMax) => &[ZEROS; 2],
            Op::Binary(SDiv | SRem | SMin | SMax) => &[SIGN; 2],
            Op::Binary(Shl) => &[Fill::Garbage, ZEROS],
            Op::Binary(AShr) => &[SIGN, ZEROS],
            Op::Unary(UnOp::Freeze) => &[Fill::Garbage],
            Op::Unary(UnOp::Ctpop) => &[ZEROS],
            Op::Unary(UnOp::Abs) => &[SIGN],
            Op::Unary(op) => return self.promote_by_position(op, node),
            Op::ICmp(predicate) => {
                let [a, b] = [0, 1].map(|index| self.resize(node.args[index], wide, predicate.signedness()));
                return one(self.icmp(predicate, a, b));
            }
            Op::Select => {
                let [then, otherwise] = [1, 2].map(|index| self.widen(node.args[index], Fill::Garbage));
                let chosen = self.select(node.args[0], then, otherwise);
                return one(self.cast(CastOp::Trunc, chosen, ty));
            }
            _ => return None,
        };
        let args: ValueList = node.args.iter().zip(fills).map(|(&arg, &fill)| self.widen(arg, fill)).collect();
        let result = self.value(node.op, &args, wide);
        one(self.cast(CastOp::Trunc, result, ty))
    }

    /// The operations for which it matters where the value ends.
    fn promote_by_position(&mut self, op: UnOp, node: &Node) -> Rewrite {
        let (narrow, wide) = (node.ty.bits(), self.padded(node.ty));
        if op == UnOp::Bswap && narrow == 16 && self.has(Op::Ternary(TernOp::Fshl), node.ty, node.ty) {
            let half = self.int(node.ty, 8);
            return one(self.value(Op::Ternary(TernOp::Fshl), &[node.args[0], node.args[0], half], node.ty));
        }
        let (value, padding) = (self.widen(node.args[0], Fill::Garbage), wide.bits() - narrow);
        // A one just past the value's end stops a count at its width.
        let count = |this: &mut Self, value, stop| {
            let stopped = this.binary_bits(BinOp::Or, value, ApInt::one(wide.bits()).shl(stop));
            this.values(node.op, Flags::POISON_AT_EDGE, &[stopped], &[wide])[0]
        };
        let result = match op {
            UnOp::Cttz => count(self, value, narrow),
            UnOp::Ctlz => {
                let at_top = self.binary_imm(BinOp::Shl, value, padding);
                count(self, at_top, padding - 1)
            }
            _ => {
                let reversed = self.unary(op, value);
                self.binary_imm(BinOp::LShr, reversed, padding)
            }
        };
        one(self.cast(CastOp::Trunc, result, node.ty))
    }

    fn widen(&mut self, value: Value, fill: Fill) -> Value {
        let wide = self.padded(self.ty(value));
        match fill {
            Fill::Extension(signedness) => self.resize(value, wide, signedness),
            Fill::Garbage => {
                let words = self.words(value);
                self.join_words(&words, wide)
            }
        }
    }

    /// A comparison or selection of pointers, on a target that has them only for integers.
    pub fn pointers_as_integers(&mut self, node: &Node) -> Rewrite {
        match node.op {
            Op::ICmp(predicate) => {
                let [a, b] = [0, 1].map(|index| self.bits_of(node.args[index]));
                one(self.icmp(predicate, a, b))
            }
            Op::Select => one(self.select_bits(node)),
            _ => None,
        }
    }

    pub fn select_bits(&mut self, node: &Node) -> Value {
        let [then, otherwise] = [1, 2].map(|index| self.bits_of(node.args[index]));
        let chosen = self.select(node.args[0], then, otherwise);
        self.bits_as(chosen, node.ty)
    }
}
