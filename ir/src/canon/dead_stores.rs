//! Removes a write whose bytes, on every path, are written again or cease to exist before anything may read them.

use smallvec::SmallVec;

use super::Subject;
use crate::analysis::{Aliases, Cfg, Location, Object};
use crate::{BlockId, Function, InstId, Intrinsic, Op};

/// How many instructions and edges after a write are looked at.
const BUDGET: usize = 100;

pub(super) fn run(subject: &mut Subject) {
    let module = subject.module;
    subject.edit_control_flow(|func, cfg| {
        let aliases = Aliases::new(module, func);
        for write in func.all_insts().filter(|&inst| is_simple_write(func, inst)).collect::<Vec<_>>() {
            if is_dead(func, cfg, &aliases, write).is_some() {
                let operands: SmallVec<[InstId; 3]> =
                    func.args(write).iter().filter_map(|&arg| func.def_inst(arg)).collect();
                func.remove_inst(write);
                operands.into_iter().for_each(|operand| func.remove_if_dead(operand));
            }
        }
        false
    });
}

fn is_simple_write(func: &Function, inst: InstId) -> bool {
    matches!(func.op(inst), Op::Store(access) | Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access) if access.is_simple())
}

fn is_dead(func: &Function, cfg: &Cfg, aliases: &Aliases, write: InstId) -> Option<()> {
    let location = aliases.accessed(func, write)?;
    let mut pending: SmallVec<[InstId; 8]> = smallvec::smallvec![func.next_inst(write)?];
    let mut entered = SmallVec::<[BlockId; 16]>::new();
    let mut budget = BUDGET;
    while let Some(inst) = pending.pop() {
        budget = budget.checked_sub(1 + func.targets(inst).len())?;
        if ends_life(func, aliases, inst, &location)? {
            continue;
        }
        pending.extend(func.next_inst(inst));
        let block = func.block_of(inst);
        for &next in cfg.successors(block).iter().filter(|_| func.op(inst).is_terminator()) {
            // In another round of a loop the same name may be another address.
            (!cfg.is_search_ancestor(next, block)).then_some(())?;
            if !entered.contains(&next) {
                entered.push(next);
                pending.push(func.first_after_phis(next));
            }
        }
    }
    Some(())
}

/// Whether what the location holds is gone after the instruction. `None` if it may be seen there.
fn ends_life(func: &Function, aliases: &Aliases, inst: InstId, location: &Location) -> Option<bool> {
    (!aliases.touches(&aliases.reads(func, inst), location)).then_some(())?;
    let is_local = matches!(location.object, Object::Stack(_));
    match func.op(inst) {
        Op::Return | Op::Resume => is_local.then_some(true),
        // A call that cannot see the location may still unwind to a caller that can.
        Op::Call(_) | Op::Invoke(_) if func.must_run(inst) => is_local.then_some(false),
        // A volatile access may be what ends the program.
        Op::Load(access) | Op::Store(access) if !access.is_simple() => is_local.then_some(false),
        Op::Unreachable => is_local.then_some(true),
        Op::Intrinsic(Intrinsic::LifetimeEnd) => Some(location.object == Object::Stack(func.args(inst)[0])),
        _ if is_simple_write(func, inst) => Some(covers(&aliases.accessed(func, inst)?, location).is_some()),
        _ => Some(false),
    }
}

fn covers(outer: &Location, inner: &Location) -> Option<()> {
    let start = u64::try_from(outer.address.distance_to(&inner.address)?).ok()?;
    (start.checked_add(inner.size?)? <= outer.size?).then_some(())
}
