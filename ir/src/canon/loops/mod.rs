//! The loop passes. Each takes only natural loops, and first gives each a preheader: a block that jumps to the header,
//! and is the only way in.

pub(super) mod hoist;
pub(super) mod idioms;
pub(super) mod rotate;
pub(super) mod unroll;

mod peel;

use smallvec::SmallVec;

use super::{Signs, Subject};
use crate::analysis::{Cfg, Loops};
use crate::edges::remove_terminator;
use crate::{BlockId, Builder, Function, Op};

/// A pass visits a block once for each loop around it, so those that hold deeper nests are left alone.
const MAX_NESTING: u32 = 8;

#[derive(Clone, Copy)]
struct Loop {
    preheader: BlockId,
    header: BlockId,
}

/// Inner loops come before outer ones, and later loops before earlier ones. `None` if there are none.
fn natural_loops(subject: &mut Subject) -> Option<(Loops, Vec<Loop>)> {
    let (func, cfg) = subject.with_cfg();
    let mut loops = cfg.has_cycle().then(|| Loops::new(cfg))?;
    let deepest = loops.order().iter().map(|&block| loops.depth(block)).max()?;
    let is_taken = |&block: &BlockId| {
        loops.is_header(block) && loops.depth(block) + MAX_NESTING > deepest && is_natural(func, cfg, &loops, block)
    };
    let headers: Vec<BlockId> = loops.order().iter().rev().copied().filter(is_taken).collect();
    headers.first()?;

    let bound = func.block_bound();
    let add = |header| Loop { preheader: preheader(func, cfg, &loops, header), header };
    let all = headers.into_iter().map(add).collect();
    if func.block_bound() > bound {
        subject.forget_control_flow();
        loops = Loops::new(subject.with_cfg().1);
    }
    subject.signs |= Signs::LOOPS;
    Some((loops, all))
}

/// Whether only the header is entered from outside, and by edges that can be moved.
fn is_natural(func: &Function, cfg: &Cfg, loops: &Loops, header: BlockId) -> bool {
    let is_plain = |&from: &BlockId| matches!(func.op(func.terminator(from)), Op::Jump | Op::Branch | Op::Switch);
    let is_closed = |&block: &BlockId| cfg.predecessors(block).iter().all(|&from| loops.contains(header, from));
    cfg.predecessors(header).iter().all(is_plain) && loops.body(header)[1..].iter().all(is_closed)
}

fn preheader(func: &mut Function, cfg: &Cfg, loops: &Loops, header: BlockId) -> BlockId {
    let is_outside = |from: BlockId| !loops.contains(header, from);
    let entering: SmallVec<[BlockId; 2]> =
        cfg.predecessors(header).iter().copied().filter(|&from| is_outside(from)).collect();
    if let [only] = entering[..]
        && func.op(func.terminator(only)) == Op::Jump
    {
        return only;
    }

    let (preheader, loc) = (func.add_block(), func.loc(func.terminator(header)));
    for phi in func.phis(header).collect::<Vec<_>>() {
        let (outside, inside): (Vec<_>, Vec<_>) = func.incoming(phi).partition(|&(from, _)| is_outside(from));
        let (_, mut value) = outside[0];
        if outside.iter().any(|&(_, other)| other != value) {
            let ty = func.ty(value);
            let merge = Builder::at_end(func, preheader, loc).phi(ty, &outside);
            value = func.result(merge);
        }
        func.set_incoming(phi, [(preheader, value)].into_iter().chain(inside));
    }
    Builder::at_end(func, preheader, loc).jump(header);
    entering.into_iter().for_each(|from| retarget(func, from, header, preheader));
    preheader
}

fn retarget(func: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    func.targets_mut(func.terminator(block))
        .iter_mut()
        .filter(|target| **target == old)
        .for_each(|target| *target = new);
}

/// Turns the branch that ends the block into a jump to one of its targets.
fn keep_edge(func: &mut Function, block: BlockId, index: usize) {
    let (branch, target) = (func.terminator(block), func.successors(block)[index]);
    Builder::before(func, branch).jump(target);
    remove_terminator(func, branch);
}
