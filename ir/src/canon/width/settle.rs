//! Decides which members of a tree compute the same in the new width.
//!
//! A fill is a fact about the wider of a value's two forms: the old one when narrowing, the new one when widening.

use smallvec::SmallVec;

use super::{Fill, Leaf, Reach, Tree, node_of, resized_args};
use crate::analysis::{KnownBits, demanded_bits, demanded_bits_at};
use crate::{ApInt, BinOp, CastOp, Flags, Function, InstId, Op, Signedness, Value};

impl Tree {
    /// `proved` adds what the caller knows of the nodes of a narrowing tree. If the root drops out, the error lists all
    /// that did.
    pub fn settle(mut self, func: &Function, proved: impl Fn(Value) -> Fill) -> Result<Self, Vec<InstId>> {
        let mut dropped = Vec::new();
        loop {
            self.solve_fills(func, &proved);
            let count = dropped.len();
            while let Some(index) = self.members.iter().position(|&member| !self.is_sound(func, member)) {
                dropped.push(self.members.remove(index));
            }
            if dropped.contains(&self.root) {
                return Err(dropped);
            }
            if dropped.len() == count {
                return Ok(self);
            }
            let sound = self.members.clone();
            self.grow(func, |inst| sound.contains(&inst));
        }
    }

    /// How many masks and in-place sign extensions a wider tree needs, to clear bits that would be arbitrary.
    pub fn repairs(&self, func: &Function) -> usize {
        let users = self.nodes(func).flat_map(|(_, node)| func.users(node));
        let casts = users.filter(|&user| matches!(func.op(user), Op::Cast(_)));
        self.members.iter().copied().chain(casts).filter(|&inst| self.repair_for(func, inst).is_some()).count()
    }

    /// The fill that the first operand of a member, or of a cast of one, lacks in a wider tree.
    pub(super) fn repair_for(&self, func: &Function, inst: InstId) -> Option<Signedness> {
        let wanted = match func.op(inst) {
            _ if self.is_narrowing() => return None,
            Op::Binary(BinOp::LShr) | Op::Cast(CastOp::ZExt) => Signedness::Unsigned,
            Op::Cast(CastOp::SExt) => Signedness::Signed,
            _ => return None,
        };
        let is_non_negative = func.flags(inst).contains(Flags::NNEG);
        let accepted = if is_non_negative { Fill::all() } else { wanted.into() };
        (!self.fill(func.args(inst)[0]).intersects(accepted)).then_some(wanted)
    }

    pub(super) fn fill(&self, value: Value) -> Fill {
        self.fills.iter().find(|entry| entry.0 == value).map_or(Fill::empty(), |entry| entry.1)
    }

    /// Starts from the hope that every node has both fills, so that a cycle keeps those that nothing spoils.
    fn solve_fills(&mut self, func: &Function, proved: impl Fn(Value) -> Fill) {
        let nodes: SmallVec<[_; 8]> = self.nodes(func).collect();
        let seen = |node| Fill::of(func, node, self.narrow_bits()) | proved(node);
        let facts: SmallVec<[Fill; 8]> =
            nodes.iter().map(|&(_, node)| if self.is_narrowing() { seen(node) } else { Fill::empty() }).collect();
        let leaves = self.leaves(func).into_iter().map(|(leaf, kind)| (leaf, self.leaf_fill(func, leaf, kind)));
        self.fills = nodes.iter().map(|&(_, node)| (node, Fill::all())).chain(leaves).collect();

        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, &(member, _)) in nodes.iter().enumerate().rev() {
                let fill = facts[index] | self.member_fill(func, member);
                changed |= std::mem::replace(&mut self.fills[index].1, fill) != fill;
            }
        }
    }

    pub(super) fn leaf_fill(&self, func: &Function, leaf: Value, kind: Leaf) -> Fill {
        let (bits, extended) = (self.narrow_bits(), Fill::from(self.search.signedness));
        match (kind, func.def_inst(leaf).map(|inst| (func.op(inst), func.flags(inst)))) {
            _ if self.is_narrowing() => Fill::of(func, leaf, bits),
            (Leaf::Cast(source), Some((Op::Cast(CastOp::Trunc), flags))) => {
                let fill = Fill::of(func, source, bits) | Fill::kept_by(flags);
                let is_extended = func.ty(source).element_bits() < self.to.element_bits();
                if is_extended && !fill.is_all() { fill & extended } else { fill }
            }
            (Leaf::Cast(_), Some((Op::Cast(CastOp::SExt), _))) => Fill::SIGN,
            _ if KnownBits::of(func, leaf).is_non_negative() => Fill::all(),
            _ => extended,
        }
    }

    fn member_fill(&self, func: &Function, member: InstId) -> Fill {
        match (func.op(member), resized_args(func, member)) {
            (Op::Binary(op), &[a, b]) => {
                // The flags of a wide instruction say nothing of the narrow type.
                let kept = if self.is_narrowing() { Fill::empty() } else { Fill::kept_by(func.flags(member)) };
                let is_repaired = self.repair_for(func, member).is_some();
                Fill::after(op, if is_repaired { Fill::ZERO } else { self.fill(a) }, self.fill(b), kept)
            }
            _ => self.common_fill(func, member),
        }
    }

    pub(super) fn common_fill(&self, func: &Function, member: InstId) -> Fill {
        resized_args(func, member).iter().fold(Fill::all(), |fill, &arg| fill & self.fill(arg))
    }

    fn is_sound(&self, func: &Function, member: InstId) -> bool {
        self.computes_the_same(func, member) && node_of(func, member).is_none_or(|node| self.serves_users(func, node))
    }

    fn computes_the_same(&self, func: &Function, member: InstId) -> bool {
        use BinOp::*;
        let (args, common) = (func.args(member), || self.common_fill(func, member));
        match func.op(member) {
            Op::Binary(op) if op.is_shift() && !self.keeps_amount(func, args[1]) => false,
            Op::Binary(LShr) if self.is_narrowing() => {
                self.fill(args[0]).contains(Fill::ZERO) || self.shifts_in_unread_bits(func, member)
            }
            Op::Binary(AShr) => self.fill(args[0]).contains(Fill::SIGN),
            Op::Binary(UDiv | URem) => common().contains(Fill::ZERO),
            Op::Binary(SMin | SMax) => common().contains(Fill::SIGN),
            Op::ICmp(predicate) if predicate.signedness() == Signedness::Signed && !self.is_narrowing() => {
                common().contains(Fill::SIGN)
            }
            // Either extension keeps the unsigned order.
            Op::Binary(UMin | UMax) | Op::ICmp(_) => !common().is_empty(),
            _ => true,
        }
    }

    fn keeps_amount(&self, func: &Function, amount: Value) -> bool {
        if self.is_narrowing() {
            KnownBits::of(func, amount).max().to_u64().is_some_and(|most| most < self.narrow_bits().into())
        } else {
            !self.fill(amount).is_empty()
        }
    }

    /// Whether no user of a right shift reads a bit that came from above the narrow type, as in `(x >> 8) & 255`.
    fn shifts_in_unread_bits(&self, func: &Function, shift: InstId) -> bool {
        let amount = func.as_splat(func.args(shift)[1]).and_then(ApInt::to_u64);
        let highest = amount.map(|amount| amount + u64::from(demanded_bits(func, func.result(shift))));
        self.search.reach == Reach::Web && highest.is_some_and(|highest| highest <= self.narrow_bits().into())
    }

    /// Whether the users outside can get all that they read of the old value from the new one.
    fn serves_users(&self, func: &Function, node: Value) -> bool {
        let is_served = |at| {
            let (user, _) = func.use_site(at);
            self.members.contains(&user)
                || demanded_bits_at(func, at) <= self.narrow_bits()
                || self.extends_again(func, user).is_some()
        };
        !self.is_narrowing() || !self.fill(node).is_empty() || func.uses(node).all(is_served)
    }

    /// The `ashr` with which `user`, a `shl`, spells a sign extension from the narrow type.
    pub(super) fn extends_again(&self, func: &Function, user: InstId) -> Option<InstId> {
        let shifted = (func.op(user) == Op::Binary(BinOp::Shl)).then(|| func.result(user))?;
        let ashr = func.sole_user(shifted).filter(|ashr| !self.members.contains(ashr))?;
        sign_extended_in_place(func, ashr, self.narrow_bits()).map(|_| ashr)
    }
}

/// `x`, if the instruction is `ashr (shl x, n), n` and so extends the low `bits` of `x`.
pub fn sign_extended_in_place(func: &Function, inst: InstId, bits: u32) -> Option<Value> {
    let &[shifted, amount] = func.args(inst) else { return None };
    let [value, first_amount] = func.match_op(shifted, Op::Binary(BinOp::Shl))?;
    let kept = u64::from(func.ty(value).element_bits()).checked_sub(func.as_splat(amount)?.to_u64()?)?;
    (func.op(inst) == Op::Binary(BinOp::AShr) && first_amount == amount && kept == bits.into()).then_some(value)
}
