//! Before: a small loop with a constant number of rounds. After: one copy of its body for each, and no loop.

use super::peel::{Peeler, size_of_copy};
use super::{Loop, keep_edge, natural_loops};
use crate::analysis::{Address, Cfg, Loops, Root, SimpleLoop};
use crate::canon::{Signs, Subject};
use crate::{ApInt, BlockId, Function, GlobalKind, Module, Op, Value};

const MAX_ROUNDS: usize = 64;
/// The size of all copies together. It may be larger where an array then becomes registers or constants.
const MAX_SIZE: usize = 160;
const MAX_SIZE_WITH_ARRAY: usize = 1024;
/// The step, the comparison and the branch.
const LOOP_OVERHEAD: usize = 3;

pub(in crate::canon) fn run(subject: &mut Subject) {
    let Some((loops, all)) = natural_loops(subject) else { return };
    let module = subject.module;
    let (func, cfg) = subject.with_cfg();
    let plan = |of: Loop| Some((of, rounds_if_small(module, func, cfg, &loops, of.header)?));
    let plans: Vec<_> = all.into_iter().filter_map(plan).collect();
    if plans.is_empty() {
        return;
    }

    let mut peeler = Peeler::default();
    for (of, rounds) in plans {
        let blocks = loops.body(of.header);
        let latch = blocks[blocks.len() - 1];
        let stay = usize::from(func.successors(latch)[1] == of.header);
        peeler.peel(func, of, blocks, rounds - 1).into_iter().for_each(|copy| keep_edge(func, copy, stay));
        keep_edge(func, latch, 1 - stay);
    }
    peeler.finish(subject);
    subject.signs |= Signs::UNROLLED;
}

fn rounds_if_small(module: &Module, func: &Function, cfg: &Cfg, loops: &Loops, header: BlockId) -> Option<usize> {
    let simple = SimpleLoop::new(func, cfg, loops, header)?;
    let blocks =
        Some(simple.blocks()).filter(|blocks| blocks.len() <= MAX_SIZE && blocks.last() == Some(&simple.latch))?;
    let rounds = count_rounds(func, &simple)?;
    let size = rounds * size_of_copy(func, blocks)?.saturating_sub(LOOP_OVERHEAD);
    (rounds == 1 || size <= MAX_SIZE || size <= MAX_SIZE_WITH_ARRAY && indexes_array(module, func, &simple))
        .then_some(rounds)
}

/// How often the latch is reached, unless another exit is taken.
fn count_rounds(func: &Function, simple: &SimpleLoop) -> Option<usize> {
    let test = simple.exit_test(func)?;
    let (mut value, bound) = (func.as_int(test.induction.start)?.clone(), func.as_int(test.bound)?);
    let step = ApInt::signed(value.width(), test.induction.constant_step(func)?);
    (1..=MAX_ROUNDS).find(|_| {
        let next = &value + &step;
        let goes_on = test.predicate.holds(if test.tested == test.induction.next { &next } else { &value }, bound);
        value = next;
        !goes_on
    })
}

/// Whether the loop indexes a stack object or a constant table.
fn indexes_array(module: &Module, func: &Function, simple: &SimpleLoop) -> bool {
    let insts = simple.blocks().iter().flat_map(|&block| func.insts(block));
    let mut addresses = insts
        .filter(|&inst| matches!(func.op(inst), Op::PtrAdd { .. }))
        .map(|inst| Address::of(func, func.result(inst)));
    addresses.any(|address| {
        address.index.is_some_and(|(index, _)| follows_counter(func, simple, index, 4))
            && match address.root {
                Root::Value(root) => matches!(func.expr(root), Some((Op::Alloca { .. }, _))),
                Root::Global(id) => matches!(&module.globals[id].kind, GlobalKind::Variable(table) if table.constant),
            }
    })
}

/// Whether the value is a constant in each round.
fn follows_counter(func: &Function, simple: &SimpleLoop, value: Value, depth: u8) -> bool {
    match func.expr(value) {
        Some((Op::Cast(_) | Op::Binary(_), args)) => {
            depth > 0 && args.iter().all(|&arg| follows_counter(func, simple, arg, depth - 1))
        }
        _ => func.as_int(simple.induction(func, value).map_or(value, |induction| induction.start)).is_some(),
    }
}
