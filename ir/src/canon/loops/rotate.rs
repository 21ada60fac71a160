//! Before: `while (test) body`. After: `if (test) do body while (test)`.
//!
//! A round then takes one branch, and the body surely runs once the loop is entered, so its loads can be hoisted.

use super::peel::{Peeler, size_of_copy};
use super::{Loop, natural_loops};
use crate::analysis::{Cfg, Loops};
use crate::canon::Subject;
use crate::{BlockId, Function, Op};

const MAX_HEADER_SIZE: usize = 16;

pub(in crate::canon) fn run(subject: &mut Subject) {
    let Some((loops, mut all)) = natural_loops(subject) else { return };
    let (func, cfg) = subject.with_cfg();
    all.retain(|&Loop { header, .. }| tests_first(func, cfg, &loops, header));
    if !all.is_empty() {
        let mut peeler = Peeler::default();
        all.into_iter().for_each(|of| _ = peeler.peel(func, of, &[of.header], 1));
        peeler.finish(subject);
    }
}

fn tests_first(func: &Function, cfg: &Cfg, loops: &Loops, header: BlockId) -> bool {
    let exits = |block| cfg.successors(block).iter().any(|&next| !loops.contains(header, next));
    let mut latches = cfg.predecessors(header).iter().filter(|&&from| loops.contains(header, from));
    func.op(func.terminator(header)) == Op::Branch
        && exits(header)
        && !latches.all(|&latch| exits(latch))
        && size_of_copy(func, &[header]).is_some_and(|size| size <= MAX_HEADER_SIZE)
}
