//! Vector operations that the target lacks.
//!
//! A vector is *native* if its parts are vector registers. Operations on such vectors become others that the target
//! has, and whatever is left goes lane by lane.
//!
//! | File | Job |
//! |---|---|
//! | `masks` | vectors of `i1`, held as lanes of all ones or all zeros |
//! | `pieces` | vectors of several registers, and reductions |
//! | `casts` | between widths, and between integers and floats |
//! | `arithmetic` | operations on one register, by other operations |
//! | `lanes` | single lanes, and the fallback |

mod arithmetic;
mod casts;
mod lanes;
mod masks;
mod pieces;

use ir::{BinOp, MaskOp, Op, Type};

use super::sweep::{Legalizer, Node, Rewrite, one};

impl Legalizer<'_> {
    pub fn vector(&mut self, node: &mut Node) -> Rewrite {
        match (node.op, &node.args[..]) {
            (Op::ExtractElement, &[vector, index]) => self.extract(vector, index).and_then(one),
            (Op::InsertElement, &[vector, value, index]) => self.insert_into(vector, value, index).and_then(one),
            _ => self.with_masks(node).and_then(one).or_else(|| self.natively(node)).or_else(|| self.by_lanes(node)),
        }
    }

    pub fn is_native(&self, ty: Type) -> bool {
        self.part_of(ty).is_vector()
    }

    fn natively(&mut self, node: &mut Node) -> Rewrite {
        match (node.op, &node.args[..]) {
            (Op::Cast(op), _) => self.convert_vector(node, op),
            (Op::Select, _) => self.in_pieces(node),
            _ if !self.is_native(self.ty(*node.args.last()?)) && node.op != Op::ShuffleVector => None,
            (Op::ShuffleVector, &[a, b, picks]) => self.shuffle_pieces([a, b], picks, node.ty).and_then(one),
            (Op::Reduce(op), _) => self.reduce_in_halves(node, op).and_then(one),
            (Op::Mask(MaskOp::Bits), &[mask]) => one(self.bits_by_weights(mask)),
            // These give lanes of another width, so they are expanded whole.
            (Op::Overflow(_) | Op::ThreeWayCmp(_), _) if node.operand.element_bits() < 64 => self.expand(node),
            _ if self.is_register(node.ty) => self.expand_vector(node),
            _ => self.in_pieces(node),
        }
    }

    /// Tidies up after the rewrites, which build on vectors without looking at them.
    pub fn fold_vector(&mut self, node: &Node) -> Rewrite {
        if !self.is_register(node.ty) {
            return None;
        }
        let is_constant = |&arg| self.as_constant(arg).is_some();
        let inverse = |value| {
            let [inner, ones] = self.match_op(value, Op::Binary(BinOp::Xor))?;
            self.as_splat(ones)?.is_all_ones().then_some(inner)
        };
        match (node.op, &node.args[..]) {
            (op, args) if folds_by_lanes(op) && args.iter().all(is_constant) => self.by_lanes(node),
            (Op::Binary(op), &[value, amount]) if op.is_shift() && self.as_splat(amount)?.is_zero() => one(value),
            (Op::Binary(BinOp::Xor), _) => inverse(inverse(self.result(node.inst))?).and_then(one),
            (Op::Mask(MaskOp::Blend), &[mask, then, otherwise]) => {
                let mask = inverse(mask)?;
                one(self.value(node.op, &[mask, otherwise, then], node.ty))
            }
            _ => None,
        }
    }
}

/// Whether constant operands surely give constant lanes.
fn folds_by_lanes(op: Op) -> bool {
    use ir::CastOp::*;
    match op {
        Op::Binary(op) => !op.is_float() && !op.is_division(),
        _ => matches!(op, Op::Cast(Trunc | ZExt | SExt) | Op::ShuffleVector),
    }
}
