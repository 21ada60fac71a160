//! Propagates constants, gives expressions their simplest form, and removes dead code.
//!
//! A worklist offers each instruction to [`fold`](crate::fold) and then to the rules of its family, a file each, and
//! comes back to it when an operand changes. A rule may turn poison into a value, never the reverse, and gives no value
//! a further use, since each use of `undef` may differ. Vectors are only folded.

mod arithmetic;
mod bitwise;
mod bytes;
mod casts;
mod compare;
mod control;
mod library;
mod memory;
mod pointers;
mod select;
mod shifts;
mod site;

pub(super) use library::bulk_operation;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::Subject;
use crate::edges::EdgeEdits;
use crate::{BinOp, BlockId, Constant, Function, InstId, Module, Op, Value};
pub(super) use compare::test_interval;
use site::Site;

/// How often branches that have become constant are folded, and the phis behind them looked at again.
const MAX_ROUNDS: usize = 12;
/// The budget of visits for each instruction that a round starts with.
const VISITS: usize = 16;
/// A visit may read all operands, so a user with more of them waits until the others are done.
const MAX_PROMPT_OPERANDS: usize = 16;

pub(super) fn run(subject: &mut Subject) {
    let mut order = Vec::new();
    subject.edit_control_flow(|func, cfg| {
        func.remove_dead_code();
        order.extend(cfg.reverse_postorder().iter().flat_map(|&block| func.insts(block)));
        false
    });
    revisit(subject, order);
}

/// Starts from some instructions, definitions before their uses.
pub(super) fn revisit(subject: &mut Subject, mut order: Vec<InstId>) {
    for _ in 0..MAX_ROUNDS {
        let func = &mut *subject.func;
        let has_swapped_targets = Worklist::new(func, order).drain(func, subject.module);
        let (mut edits, blocks) = (EdgeEdits::default(), func.blocks().collect::<Vec<BlockId>>());
        let folded = blocks.into_iter().filter(|&block| edits.fold_terminator(func, block)).count();
        if folded == 0 {
            if has_swapped_targets {
                subject.forget_control_flow();
            }
            break;
        }
        let cfg = edits.finish(func);
        order = cfg.reverse_postorder().iter().flat_map(|&block| func.phis(block)).collect();
        subject.forget_control_flow();
    }
    subject.func.remove_dead_code();
}

struct Worklist {
    /// The next one is last.
    pending: Vec<InstId>,
    /// These come after all that are pending.
    deferred: Vec<InstId>,
    is_pending: EntitySet<InstId>,
}

impl Worklist {
    fn new(func: &Function, mut pending: Vec<InstId>) -> Self {
        let mut is_pending = EntitySet::with_capacity(func.inst_bound());
        is_pending.extend(pending.iter().copied());
        pending.reverse();
        Self { pending, deferred: Vec::new(), is_pending }
    }

    /// Says whether any terminator changed.
    fn drain(&mut self, func: &mut Function, module: &Module) -> bool {
        let mut has_changed_terminator = false;
        for _ in 0..VISITS * func.inst_bound() {
            let Some(inst) = self.pending.pop().or_else(|| self.deferred.pop()) else { break };
            self.is_pending.remove(inst);
            if !func.is_removed(inst) {
                has_changed_terminator |= self.visit(func, module, inst) && func.op(inst).is_terminator();
            }
        }
        has_changed_terminator
    }

    fn visit(&mut self, func: &mut Function, module: &Module, inst: InstId) -> bool {
        if func.is_dead(inst) {
            self.remove_dead(func, inst);
            return false;
        }
        let (bound, operands) = (func.inst_bound(), operand_insts(func, inst, 3));
        let Some(change) = rewrite(&mut Site::new(func, module, inst)) else { return false };
        func.results(inst).for_each(|result| func.users(result).for_each(|user| self.push(func, user)));
        match change {
            Change::InPlace => self.push(func, inst),
            Change::Replace(values) => {
                func.results(inst).zip(&values).for_each(|(old, &new)| func.pass_name(old, new));
                func.replace_inst(inst, &values);
            }
        }
        operands.into_iter().for_each(|operand| self.remove_dead(func, operand));
        let added: SmallVec<[InstId; 8]> = func.insts_since(bound).collect();
        added.into_iter().rev().for_each(|new| self.push(func, new));
        true
    }

    /// A value that is left with one user may now merge into it.
    fn remove_dead(&mut self, func: &mut Function, inst: InstId) {
        let mut candidates: SmallVec<[InstId; 8]> = smallvec::smallvec![inst];
        while let Some(inst) = candidates.pop() {
            if func.is_removed(inst) {
                continue;
            }
            if func.is_dead(inst) {
                candidates.extend(operand_insts(func, inst, usize::MAX));
                func.remove_inst(inst);
            } else if let Some(user) = func.results(inst).next().and_then(|result| func.sole_user(result)) {
                self.push(func, user);
            }
        }
    }

    fn push(&mut self, func: &Function, inst: InstId) {
        if self.is_pending.insert(inst) {
            let list = if func.args(inst).len() > MAX_PROMPT_OPERANDS { &mut self.deferred } else { &mut self.pending };
            list.push(inst);
        }
    }
}

fn operand_insts(func: &Function, inst: InstId, most: usize) -> SmallVec<[InstId; 4]> {
    func.args(inst).iter().take(most).filter_map(|&arg| func.def_inst(arg)).collect()
}

enum Change {
    InPlace,
    /// The instruction goes, and these stand for its results.
    Replace(crate::ValueList),
}

fn rewrite(site: &mut Site) -> Option<Change> {
    let op = site.op(site.inst);
    match op {
        Op::Branch => return control::branch(site),
        Op::Switch => return control::switch(site),
        Op::Store(_) | Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => return memory::write(site),
        Op::Call(_) => return library::call(site),
        Op::Intrinsic(intrinsic) => return library::intrinsic(site, intrinsic),
        _ if op.has_side_effects() => return None,
        _ => {}
    }
    let value = match op {
        Op::Phi => control::phi(site),
        Op::Load(_) => memory::load(site),
        _ if site.results(site.inst).len() > 1 => return site.fold().map(Change::Replace),
        _ => expression(site, op),
    }?;
    Some(if value == site.value() { Change::InPlace } else { Change::Replace(smallvec::smallvec![value]) })
}

/// A rule that changes the instruction in place gives its own result.
fn expression(site: &mut Site, op: Op) -> Option<Value> {
    let ty = site.ty(site.value());
    // Folding would drop the flags of these two.
    let early = order_operands(site, op).or_else(|| arithmetic::scale(site, op));
    if let Some(value) = early.or_else(|| Some(site.fold()?[0])) {
        return Some(value);
    }
    if ty.is_vector() || site.args(site.inst).iter().any(|&arg| site.ty(arg).is_vector()) {
        return None;
    }
    if let Some(value) = choose_for_undef(site, op).or_else(|| select::distribute(site, op)) {
        return Some(value);
    }
    match (op, site.args(site.inst)) {
        (Op::Binary(BinOp::FDiv), &[a, b]) => arithmetic::float_divide(site, a, b),
        (Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)), &[a, b]) => bitwise::rewrite(site, op, a, b),
        (Op::Binary(op), &[a, b]) if op.is_shift() => shifts::rewrite(site, op, a, b),
        (Op::Binary(op), &[a, b]) if ty.is_int() => arithmetic::rewrite(site, op, a, b),
        (Op::ICmp(predicate), &[a, b]) => compare::rewrite(site, predicate, a, b),
        (Op::Cast(op), &[value]) => casts::rewrite(site, op, value, ty),
        (Op::Select, &[condition, then, otherwise]) => select::rewrite(site, condition, then, otherwise),
        (Op::PtrAdd { stride }, &[base, index]) => pointers::add(site, base, index, stride),
        _ => None,
    }
}

/// A constant goes to the right.
fn order_operands(site: &mut Site, op: Op) -> Option<Value> {
    let &[a, b] = site.args(site.inst) else { return None };
    (site.as_constant(a).is_some() && site.as_constant(b).is_none()).then_some(())?;
    let swapped = match op {
        Op::Binary(binary) if binary.is_commutative() => op,
        Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
        Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
        _ => return None,
    };
    let flags = site.own_flags();
    site.turn_into(swapped, flags, &[b, a])
}

/// Each use of `undef` may be taken as any one number.
fn choose_for_undef(site: &mut Site, op: Op) -> Option<Value> {
    let is_undef = |&arg: &Value| site.as_constant(arg) == Some(&Constant::Undef);
    let index = site.args(site.inst).iter().position(is_undef);
    let index = index.filter(|_| matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_)))?;
    let (inst, ty) = (site.inst, site.ty(site.args(site.inst)[index]));
    let zero = site.zero(ty);
    site.set_arg(inst, index, zero);
    Some(site.value())
}
