//! Vectors of `i1`, held as masks: integer lanes of all ones or all zeros, as wide as what was compared.
//!
//! Such a value becomes a `trunc` of its mask, which the sweep leaves alone. Each user reads the mask instead, be it
//! lane by lane, so the `trunc` dies.

use ir::{ApInt, BinOp, CastOp, IntPredicate, MaskOp, Op, Position, Signedness, Type, UnOp, Value, ValueList};

use crate::legalize::sweep::{Legalizer, Node};

/// The bits of a longer mask would fill more than a word.
const MAX_GATHERED_LANES: u32 = 64;

impl Legalizer<'_> {
    pub fn held_mask(&self, value: Value) -> Option<Value> {
        self.def_inst(value).filter(|&inst| self.masks.contains(inst)).map(|inst| self.args(inst)[0])
    }

    fn hold(&mut self, mask: Value) -> Value {
        let ty = self.ty(mask).with_element(Type::I1);
        let inst = self.inst(Op::Cast(CastOp::Trunc), &[mask], &[ty], &[]);
        self.masks.insert(inst);
        self.result(inst)
    }

    fn mask_as(&mut self, value: Value, ty: Type) -> Value {
        let source = self.held_mask(value).unwrap_or(value);
        self.resize(source, ty, Signedness::Signed)
    }

    /// The type of the first mask that one of `values` is held as.
    fn held_type(&self, values: &[Value]) -> Option<Type> {
        values.iter().find_map(|&value| self.held_mask(value)).map(|mask| self.ty(mask))
    }

    /// The mask for a vector of `i1` that fills whole registers, if there is one.
    fn filling_mask(&self, ty: Type) -> Option<Type> {
        let bits = (self.target.widest_access().bits() >> ty.lanes().trailing_zeros()).clamp(8, 64);
        Some(ty.with_element(Type::int(bits))).filter(|&mask| ty.element() == Type::I1 && self.is_native(mask))
    }

    /// The instruction's result, if it makes a mask or reads one.
    pub(super) fn with_masks(&mut self, node: &Node) -> Option<Value> {
        let (ty, is_native) = (node.ty, self.is_native(node.operand));
        let mask = match (node.op, &node.args[..]) {
            (Op::ICmp(predicate), args) if is_native => self.compare_lanes(MaskOp::ICmp(predicate), args),
            (Op::FCmp(predicate), args) if is_native => self.compare_lanes(MaskOp::FCmp(predicate), args),
            (Op::Cast(CastOp::Trunc), &[value]) if is_native && ty.element() == Type::I1 => {
                let (bit, one) = (self.binary_imm(BinOp::And, value, 1), self.int(node.operand, 1));
                self.compare_lanes(MaskOp::ICmp(IntPredicate::Eq), &[bit, one])
            }
            _ if ty.is_vector() && ty.element() == Type::I1 => self.combine_masks(node)?,
            _ => return self.read_mask(node),
        };
        Some(self.hold(mask))
    }

    pub(super) fn compare_lanes(&mut self, compare: MaskOp, args: &[Value]) -> Value {
        let ty = self.ty(args[0]).as_ints();
        self.value(Op::Mask(compare), args, ty)
    }

    fn combine_masks(&mut self, node: &Node) -> Option<Value> {
        match (node.op, &node.args[..]) {
            (Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor) | Op::Unary(UnOp::Freeze), args) => {
                let ty = self.held_type(args)?;
                let masks: ValueList = args.iter().map(|&arg| self.mask_as(arg, ty)).collect();
                // Whatever the operand's bits are, a frozen lane must be all of one kind.
                let mask = self.value(node.op, &masks, ty);
                Some(if masks.len() == 1 { self.sign_mask(mask) } else { mask })
            }
            (Op::Select, args @ &[condition, then, otherwise]) => {
                let ty = self.held_type(args)?;
                let [then, otherwise] = [then, otherwise].map(|arm| self.mask_as(arm, ty));
                Some(self.select(condition, then, otherwise))
            }
            (Op::ShuffleVector, &[a, b, picks]) => {
                let ty = self.held_type(&[a, b]).or(self.filling_mask(node.operand))?;
                let result = Some(ty.vector(node.ty.lanes())).filter(|&result| self.is_native(result))?;
                let [a, b] = [a, b].map(|source| self.mask_as(source, ty));
                Some(self.value(node.op, &[a, b, picks], result))
            }
            _ => None,
        }
    }

    fn read_mask(&mut self, node: &Node) -> Option<Value> {
        let (ty, first) = (node.ty, node.args[0]);
        match (node.op, &node.args[..]) {
            (Op::Select, &[_, then, otherwise]) if node.operand.is_vector() && self.is_native(ty) => {
                let mask = self.mask_as(first, ty.as_ints());
                Some(self.value(Op::Mask(MaskOp::Blend), &[mask, then, otherwise], ty))
            }
            _ if self.held_mask(first).is_none() => None,
            (Op::Cast(CastOp::SExt), _) if self.is_native(ty) => Some(self.mask_as(first, ty)),
            (Op::Cast(CastOp::ZExt), _) if self.is_native(ty) => {
                let mask = self.mask_as(first, ty);
                Some(self.binary_imm(BinOp::And, mask, 1))
            }
            (Op::Reduce(op), _) => self.reduce_mask(op, first),
            _ => None,
        }
    }

    fn reduce_mask(&mut self, op: BinOp, value: Value) -> Option<Value> {
        use BinOp::*;
        let (lanes, bits) = (self.ty(value).lanes(), self.gather_mask(value)?);
        let ty = self.ty(bits);
        Some(match op {
            Or | UMax | SMin => self.icmp_imm(IntPredicate::Ne, bits, 0),
            Xor | Add => {
                let count = self.unary(UnOp::Ctpop, bits);
                self.cast(CastOp::Trunc, count, Type::I1)
            }
            _ => {
                let all = self.splat_bits(ty, ApInt::low_ones(ty.bits(), lanes));
                self.icmp(IntPredicate::Eq, bits, all)
            }
        })
    }

    /// An `i32` or an `i64` with a bit for each lane, if `value` is held as a mask.
    pub fn gather_mask(&mut self, value: Value) -> Option<Value> {
        let mut mask = self.held_mask(value).filter(|&mask| self.ty(mask).lanes() <= MAX_GATHERED_LANES)?;
        let ty = self.ty(mask);
        if let Some(narrow) = self.filling_mask(self.ty(value)).filter(|narrow| narrow.bits() < ty.bits()) {
            mask = self.cast(CastOp::Trunc, mask, narrow);
        }
        let parts = self.parts(mask);
        Some(self.join_bits(&parts, if ty.lanes() <= 32 { Type::I32 } else { Type::I64 }))
    }

    fn join_bits(&mut self, masks: &[Value], ty: Type) -> Value {
        let mut all = self.zero(ty);
        for (index, &mask) in (0..).zip(masks) {
            let start = index * self.ty(mask).lanes();
            let bits = self.value(Op::Mask(MaskOp::Bits), &[mask], Type::I32);
            let bits = self.cast(CastOp::ZExt, bits, ty);
            let bits = self.binary_imm(BinOp::Shl, bits, start);
            all = self.or(all, bits);
        }
        all
    }

    /// Each lane keeps its own bit, and the lanes are summed.
    pub(super) fn bits_by_weights(&mut self, mask: Value) -> Value {
        let ty = self.ty(mask);
        let lanes = self.part_of(ty).lanes().min(ty.element_bits());
        if lanes < ty.lanes() {
            let slices = self.slices(mask, lanes);
            return self.join_bits(&slices, Type::I32);
        }
        let weights: ValueList = (0..lanes).map(|lane| self.int(ty.element(), 1 << lane)).collect();
        let weights = self.join_lanes(&weights, ty);
        // The bits may be lanes again later, so a poison lane must not spoil the sum.
        let mask = self.freeze(mask);
        let kept = self.and(mask, weights);
        let sum = self.value(Op::Reduce(BinOp::Add), &[kept], ty.element());
        self.resize(sum, Type::I32, Signedness::Unsigned)
    }

    /// Before: a phi of `i1` lanes. After: a phi of masks, which are made at the ends of their blocks.
    pub fn phi_of_masks(&mut self, node: &Node) -> Option<Value> {
        let filling = self.filling_mask(node.ty)?;
        let ty = self.held_type(&node.args).unwrap_or(filling);
        let phi = self.phi(ty, &[]);
        self.stand_after_phis();
        let mask = self.result(phi);
        let held = self.hold(mask);
        self.after_phis = self.def_inst(held);

        let mut incoming = Vec::with_capacity(node.args.len());
        for (index, &value) in node.args.iter().enumerate() {
            let from = self.targets(node.inst)[index];
            self.position = Position::Before(self.terminator(from));
            incoming.push((from, self.mask_as(value, ty)));
        }
        self.set_incoming(phi, incoming);
        // Some of those blocks have been swept already.
        self.must_sweep_again = true;
        Some(held)
    }
}
