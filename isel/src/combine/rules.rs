//! The table of rules. One scan of a function finds the candidates of all, and then each rule has its turn.

use ir::{Function, InstId, Op, Result};

use super::{
    Combiner, carry, expand_overflow, narrow, regroup, speculate, strength_reduce, unmerge_select, unselect, widen,
};
use crate::Context;

/// In the order in which they run. A rule also sees what those before it built.
const RULES: &[Rule] = &[
    speculate::RULE,
    unselect::RULE,
    regroup::RULE,
    carry::RULE,
    unmerge_select::RULE,
    expand_overflow::RULE,
    narrow::RULE,
    widen::RULE,
    strength_reduce::RULE,
];

pub(super) struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    pub stages: Stages,
    /// Which instructions are the rule's candidates.
    pub trigger: fn(Op) -> bool,
    pub action: Action,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Stages: u8 {
        /// Before legalization.
        const EARLY = 1 << 0;
        /// After it. A draft with an illegal instruction is dropped.
        const LATE = 1 << 1;
    }
}

pub(super) enum Action {
    /// Takes each candidate that is still there, block by block. `None` says that the rule changed nothing.
    Each(fn(&mut Combiner, InstId) -> Option<()>),
    /// Takes all candidates at once, if there are any.
    All(fn(&mut Combiner, &[InstId])),
}

pub fn run(func: &mut Function, cx: &Context) -> Result<()> {
    run_stage(func, cx, Stages::EARLY);
    Ok(())
}

/// Takes a legal function, and keeps it legal.
pub fn run_late(func: &mut Function, cx: &Context) -> Result<()> {
    run_stage(func, cx, Stages::LATE);
    Ok(())
}

/// Each rule's name, and what it does.
pub fn summaries() -> impl Iterator<Item = (&'static str, &'static str)> {
    RULES.iter().map(|rule| (rule.name, rule.summary))
}

/// The rules that have not had their turn, with their candidates.
type Agenda = Vec<(&'static Rule, Vec<InstId>)>;

fn run_stage(func: &mut Function, cx: &Context, stage: Stages) {
    let rules = RULES.iter().rev().filter(|rule| rule.stages.contains(stage) && cx.options.enables(rule.name));
    let mut agenda: Agenda = rules.map(|rule| (rule, Vec::with_capacity(func.inst_bound() / 4))).collect();
    if !agenda.is_empty() {
        enlist(&mut agenda, func, func.all_insts());
    }

    let mut cx = Combiner::new(func, cx, stage);
    while let Some((rule, mut candidates)) = agenda.pop() {
        let bound = cx.func.inst_bound();
        candidates.retain(|&inst| !cx.func.is_removed(inst));
        cx.rule = rule.name;
        match rule.action {
            _ if candidates.is_empty() => {}
            Action::All(apply) => apply(&mut cx, &candidates),
            Action::Each(apply) => {
                for inst in candidates {
                    if !cx.func.is_removed(inst) {
                        apply(&mut cx, inst);
                    }
                }
            }
        }
        cx.context.options.show(rule.name, cx.func);
        enlist(&mut agenda, cx.func, cx.func.insts_since(bound));
    }
}

fn enlist(agenda: &mut Agenda, func: &Function, insts: impl Iterator<Item = InstId>) {
    for inst in insts {
        let op = func.op(inst);
        agenda.iter_mut().filter(|(rule, _)| (rule.trigger)(op)).for_each(|(_, candidates)| candidates.push(inst));
    }
}
