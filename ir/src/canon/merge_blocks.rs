//! Before: a block that ends in a jump to a block with no other predecessor. After: one block.

use super::Subject;
use super::entries::Entries;
use crate::analysis::Cfg;
use crate::{BlockId, Function, Op};

pub(super) fn run(subject: &mut Subject) {
    subject.edit_control_flow(merge);
}

pub(super) fn merge(func: &mut Function, cfg: &Cfg) -> bool {
    let is_followed = |&block: &BlockId| match cfg.successors(block) {
        &[next] => cfg.predecessors(next).len() == 1 && func.op(func.terminator(block)) == Op::Jump,
        _ => false,
    };
    let heads: Vec<BlockId> = cfg.reverse_postorder().iter().copied().filter(is_followed).collect();
    if heads.is_empty() {
        return false;
    }
    let mut entries = Entries::new(func, cfg);
    let mut changed = false;
    for head in heads {
        while func.has_block(head) && entries.append_successor(func, head) {
            changed = true;
        }
    }
    changed
}
