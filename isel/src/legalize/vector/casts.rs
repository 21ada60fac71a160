//! Conversions of vectors. Those between integers and floats go through the width at which the target has them.

use ir::{BinOp, CastOp, Flags, FloatPredicate, Op, Signedness, Type, Value};

use crate::legalize::float::Format;
use crate::legalize::sweep::{Legalizer, Node, Rewrite, one};

impl Legalizer<'_> {
    pub(super) fn convert_vector(&mut self, node: &mut Node, op: CastOp) -> Rewrite {
        use CastOp::*;
        let (value, from, to) = (node.args[0], node.operand, node.ty);
        match op {
            SiToFp | UiToFp if self.is_native(to) => self.lanes_to_float(node, op),
            _ if !self.is_native(from) || !self.is_native(to) => None,
            FpToSi | FpToUi => self.lanes_to_int(node, op),
            Trunc => self.truncate_lanes(value, to).and_then(one),
            // Doubling the width at each step shares the first steps among the pieces.
            ZExt | SExt if 2 * from.bits() < to.bits() => {
                node.args[0] = self.cast(op, value, halved(to));
                self.in_pieces(node)
            }
            _ => self.in_pieces(node),
        }
    }

    /// A shuffle picks the low part of each lane. Several registers are halved first, two at a time.
    fn truncate_lanes(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.ty(value);
        let step = if self.is_register(from) { to } else { halved(from) };
        let stride = from.bits() / step.bits();
        let lanes = Some(stride * from.lanes()).filter(|&lanes| lanes <= Type::MAX_LANES)?;
        let cut = self.cast(CastOp::Bitcast, value, step.vector(lanes));
        let low_parts = self.pick(&[cut], (0..lanes).step_by(stride as usize).map(Some));
        Some(self.cast(CastOp::Trunc, low_parts, to))
    }

    /// The narrowest integers from `int` up that a signed conversion to or from `float` takes.
    fn convertible(&self, op: CastOp, int: Type, float: Type) -> Option<Type> {
        let is_taken = |wide: &Type| {
            let lanes = self.target.widest_access().bits() / wide.bits().max(float.element_bits());
            let (wide, float) = (wide.vector(lanes), float.vector(lanes));
            let (to, from) = if op == CastOp::SiToFp { (float, wide) } else { (wide, float) };
            wide.element_bits() >= int.element_bits() && self.has(Op::Cast(op), to, from)
        };
        [Type::I32, Type::I64].into_iter().find(is_taken).map(|wide| int.with_element(wide))
    }

    fn lanes_to_float(&mut self, node: &Node, op: CastOp) -> Rewrite {
        let (value, from, to) = (node.args[0], node.operand, node.ty);
        let wide = self.convertible(CastOp::SiToFp, from, to)?;
        if wide != from || op == CastOp::UiToFp && node.flags.contains(Flags::NNEG) {
            let signedness = if op == CastOp::SiToFp { Signedness::Signed } else { Signedness::Unsigned };
            let value = self.resize(value, wide, signedness);
            return one(self.cast(CastOp::SiToFp, value, to));
        }
        if op == CastOp::SiToFp || from.element() != Type::I32 || !self.is_register(to) {
            return self.in_pieces(node);
        }
        // Both halves convert exactly, so only their sum is rounded.
        let halves = [self.binary_imm(BinOp::LShr, value, 16), self.binary_imm(BinOp::And, value, 0xffff)];
        let [high, low] = halves.map(|half| self.cast(CastOp::SiToFp, half, to));
        let high = self.binary_bits(BinOp::FMul, high, Format::of(to.element()).power_of_two(16));
        one(self.binary(BinOp::FAdd, high, low))
    }

    fn lanes_to_int(&mut self, node: &Node, op: CastOp) -> Rewrite {
        let (value, from, to) = (node.args[0], node.operand, node.ty);
        let wide = self.convertible(CastOp::FpToSi, to, from)?;
        if wide != to {
            let converted = self.cast(CastOp::FpToSi, value, wide);
            return one(self.cast(CastOp::Trunc, converted, to));
        }
        if op == CastOp::FpToSi || !self.is_register(from) {
            return self.in_pieces(node);
        }
        // A number that needs the top bit is converted without it.
        let top = to.element_bits() - 1;
        let limit = self.splat_bits(from, Format::of(from.element()).power_of_two(top));
        let (is_small, excess) = (self.fcmp(FloatPredicate::Olt, value, limit), self.binary(BinOp::FSub, value, limit));
        let [small, excess] = [value, excess].map(|float| self.cast(CastOp::FpToSi, float, to));
        let large = self.binary_imm(BinOp::Xor, excess, -1i64 << top);
        one(self.select(is_small, small, large))
    }
}

fn halved(ty: Type) -> Type {
    ty.with_element(Type::int(ty.element_bits() / 2))
}
