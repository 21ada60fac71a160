//! What a rule works with.
//!
//! A simple rule needs only [`Combiner::if_cheaper`]. One that builds in several steps opens a [`Draft`] and settles it.
//! One that changes control flow prices a [`Region`] both ways itself, and asks [`Combiner::decide`].

use std::cell::OnceCell;

use ir::analysis::Frequencies;
use ir::{BlockId, Builder, Function, InstId, Value};

use super::draft::Draft;
use super::{Decision, Stages};
use crate::Context;
use crate::cost::{self, Flow, Price, Region};

pub(super) struct Combiner<'a> {
    pub func: &'a mut Function,
    pub context: &'a Context<'a>,
    pub stage: Stages,
    /// The name of the rule that is running.
    pub rule: &'static str,
    flow: OnceCell<Flow>,
    frequencies: OnceCell<Frequencies>,
}

/// What the same code costs without a rewrite, and with it.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    pub before: Price,
    pub after: Price,
}

impl<'a> Combiner<'a> {
    pub fn new(func: &'a mut Function, context: &'a Context<'a>, stage: Stages) -> Self {
        Self { func, context, stage, rule: "", flow: OnceCell::new(), frequencies: OnceCell::new() }
    }

    /// Keeps what `build` makes if that is a gain, and else leaves the function as it was.
    ///
    /// The builder starts before `inst` and may go anywhere. `build` gives pairs of an old value and the one to use in
    /// its place, or `None` to give up. It changes no old instruction, and adds none that has side effects.
    pub fn if_cheaper<Pairs: IntoIterator<Item = (Value, Value)>>(
        &mut self,
        inst: InstId,
        build: impl FnOnce(&mut Builder) -> Option<Pairs>,
    ) -> Option<()> {
        let mut draft = Draft::new(self.func, inst);
        let Some(pairs) = build(&mut Builder::before(self.func, inst)) else {
            draft.discard(self.func);
            return None;
        };
        pairs.into_iter().for_each(|(old, new)| draft.replace(old, new));
        self.settle(draft)
    }

    /// Commits the draft if that is a gain, and else discards it.
    pub fn settle(&mut self, draft: Draft) -> Option<()> {
        self.settle_unless(draft, |_| None)
    }

    /// As [`Self::settle`], but the rule may object to what it sees in the prices.
    pub fn settle_unless(&mut self, mut draft: Draft, object: fn(&Prices) -> Option<&'static str>) -> Option<()> {
        let prices = draft.prices(self);
        let is_gain = prices.is_some_and(|prices| self.decide_unless(draft.subject, prices, object(&prices)));
        if is_gain {
            draft.commit(self.func)
        } else {
            draft.discard(self.func)
        }
        is_gain.then_some(())
    }

    /// Whether to make a rewrite at `inst`. `--explain` shows the answer.
    pub fn decide(&self, inst: InstId, prices: Prices) -> bool {
        self.decide_unless(inst, prices, None)
    }

    /// An objection declines the rewrite whatever it gains.
    pub fn decide_unless(&self, inst: InstId, Prices { before, after }: Prices, objection: Option<&str>) -> bool {
        let taken = after < before && objection.is_none();
        self.context.options.decisions.record(&self.context.module.globals[self.func.id], |function| Decision {
            rule: self.rule,
            function,
            loc: self.func.text_loc(inst),
            before,
            after,
            taken,
            remark: objection.map(str::to_owned),
        });
        taken
    }

    pub fn price(&self, region: &Region) -> Price {
        cost::price(self.func, self.context, region)
    }

    /// Computed when it is first asked for.
    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(self.func))
    }

    /// The function to change, beside what the change reads.
    pub fn parts(&mut self) -> (&mut Function, &Flow, &'a Context<'a>) {
        let flow = self.flow.get_or_init(|| Flow::new(self.func));
        (self.func, flow, self.context)
    }

    /// How often the block runs in one call.
    pub fn frequency(&self, block: BlockId) -> f32 {
        let Flow { cfg, loops, probabilities } = self.flow();
        self.frequencies.get_or_init(|| Frequencies::new(cfg, loops, probabilities)).of(block)
    }

    /// For a rule that has changed the control flow.
    pub fn forget_flow(&mut self) {
        (self.flow, self.frequencies) = Default::default();
    }
}
