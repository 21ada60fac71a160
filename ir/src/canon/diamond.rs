//! If-conversion: finds a branch whose arms are safe to run either way, and turns its phis into selects.
//!
//! ```text
//!     head            head
//!    /    \           |   \
//!  then   else        |   arm
//!    \    /           |   /
//!     join            join
//! ```
//!
//! This is the mechanism alone. Whether an arm is cheap enough is for the caller of [`flatten_all`] to say.

use smallvec::SmallVec;

use super::entries::Entries;
use crate::analysis::Cfg;
use crate::edges::remove_terminator;
use crate::{BinOp, BlockId, Builder, Function, InstId, Op, Position, Value};

/// Arrays hold the side that is taken when the condition is true, then the other.
#[derive(Clone, Copy, Debug)]
pub struct Diamond {
    pub head: BlockId,
    /// `None` where the head branches straight to the join.
    pub arms: [Option<BlockId>; 2],
    /// It may have other predecessors too.
    pub join: BlockId,
}

/// Offers each diamond with at most `max_arm_length` instructions an arm to `accept`, and flattens those that it takes.
/// What is left of one may be an arm of another, which is offered next. `cfg` must be fresh, with no block unreachable.
///
/// Says whether anything changed, and `cfg` is stale. No block is added, and each head keeps its number.
pub fn flatten_all(
    func: &mut Function,
    cfg: &Cfg,
    max_arm_length: usize,
    mut accept: impl FnMut(&mut Function, &Diamond) -> bool,
) -> bool {
    let mut entries = Entries::new(func, cfg);
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        let mut candidates: SmallVec<[BlockId; 4]> = smallvec::smallvec![block];
        while let Some(head) = candidates.pop() {
            if let Some(diamond) = Diamond::find(func, &entries, head, max_arm_length)
                && accept(func, &diamond)
            {
                diamond.flatten(func, &mut entries);
                candidates.extend(entries.sole_predecessor(head));
                candidates.push(head);
                changed = true;
            }
        }
    }
    changed
}

/// Whether the instruction may run where it did not before. Its result may be poison there, since no select takes it.
pub fn is_safe_to_speculate(func: &Function, inst: InstId) -> bool {
    use Op::*;
    let divisor = || func.as_splat(func.args(inst)[1]).filter(|divisor| !divisor.is_zero());
    match func.op(inst) {
        Binary(BinOp::UDiv | BinOp::URem) => divisor().is_some(),
        Binary(BinOp::SDiv | BinOp::SRem) => divisor().is_some_and(|divisor| !divisor.is_all_ones()),
        // These become calls of the library, which may set `errno`.
        Binary(BinOp::FRem) | Math(_) => false,
        Unary(_) | Binary(_) | Ternary(_) | Cast(_) | ICmp(_) | FCmp(_) | ThreeWayCmp(_) | IsFpClass(_) => true,
        Select | Overflow(_) | AddCarry | SubBorrow | MulWide(_) | Pack | Unpack | PtrAdd { .. } => true,
        ExtractElement | InsertElement | ShuffleVector | Reduce(_) => true,
        _ => false,
    }
}

impl Diamond {
    pub fn branch(&self, func: &Function) -> InstId {
        func.terminator(self.head)
    }

    /// The instructions of one side, without its jump.
    pub fn arm_insts(&self, func: &Function, side: usize) -> impl Iterator<Item = InstId> {
        let insts = self.arms[side].into_iter().flat_map(|arm| func.insts(arm));
        insts.filter(|&inst| func.op(inst) != Op::Jump)
    }

    /// The join's phis that need a select, each with the values to choose between.
    pub fn choices(&self, func: &Function) -> impl Iterator<Item = (InstId, [Value; 2])> {
        let all = func.phis(self.join).map(|phi| (phi, self.operands(func, phi)));
        all.filter(|(_, [then, otherwise])| then != otherwise)
    }

    fn find(func: &Function, entries: &Entries, head: BlockId, max_arm_length: usize) -> Option<Self> {
        let branch = func.last_inst(head).filter(|&inst| func.op(inst) == Op::Branch)?;
        let targets = [func.targets(branch)[0], func.targets(branch)[1]];
        let after = targets.map(|arm| {
            let jump = entries
                .sole_predecessor(arm)
                .map(|_| func.terminator(arm))
                .filter(|&inst| func.op(inst) == Op::Jump)?;
            Some(func.targets(jump)[0])
        });
        let (arms, join) = match after {
            _ if targets[0] == targets[1] => return None,
            [Some(first), Some(second)] if first == second => (targets.map(Some), first),
            [Some(join), _] if join == targets[1] => ([Some(targets[0]), None], join),
            [_, Some(join)] if join == targets[0] => ([None, Some(targets[1])], join),
            _ => return None,
        };
        let diamond = Self { head, arms, join };
        let is_safe = |side| {
            let mut insts = diamond.arm_insts(func, side).enumerate();
            insts.all(|(index, inst)| index < max_arm_length && is_safe_to_speculate(func, inst))
        };
        (join != head && !entries.is_crowded(func, join) && is_safe(0) && is_safe(1)).then_some(diamond)
    }

    /// The block from which each side enters the join.
    pub fn sources(&self) -> [BlockId; 2] {
        self.arms.map(|arm| arm.unwrap_or(self.head))
    }

    fn operands(&self, func: &Function, phi: InstId) -> [Value; 2] {
        let from = |source| func.incoming(phi).find(|&(block, _)| block == source);
        self.sources().map(|source| from(source).expect("a phi has an operand for each predecessor").1)
    }

    fn flatten(self, func: &mut Function, entries: &mut Entries) {
        let branch = self.branch(func);
        for inst in self.arm_insts(func, 0).chain(self.arm_insts(func, 1)).collect::<SmallVec<[InstId; 8]>>() {
            func.move_inst(inst, Position::Before(branch));
            func.note_hoisted(inst);
        }
        for phi in func.phis(self.join).collect::<SmallVec<[InstId; 8]>>() {
            let chosen = self.choose(func, phi);
            let others = func.incoming(phi).filter(|(from, _)| !self.sources().contains(from));
            let incoming: SmallVec<[_; 4]> = others.chain([(self.head, chosen)]).collect();
            func.set_incoming(phi, incoming);
        }

        let condition = func.def_inst(func.args(branch)[0]);
        Builder::before(func, branch).jump(self.join);
        remove_terminator(func, branch);
        condition.into_iter().for_each(|inst| func.remove_if_dead(inst));
        self.arms.into_iter().flatten().for_each(|arm| func.remove_block(arm));

        entries.merge_predecessors(self.join, self.head);
        entries.append_successor(func, self.head);
    }

    /// What the phi takes from the diamond, with all that was known about the branch.
    fn choose(&self, func: &mut Function, phi: InstId) -> Value {
        let (branch, [then, otherwise]) = (self.branch(func), self.operands(func, phi));
        if then == otherwise {
            return then;
        }
        let condition = func.args(branch)[0];
        let chosen = Builder::before(func, branch).select(condition, then, otherwise);
        let select = func.def_inst(chosen).expect("the builder does not fold");
        func.notes.copy_odds(branch, select);
        chosen
    }
}
