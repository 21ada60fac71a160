//! Runs one rule on `@f`, checks the result against the interpreter, and says what the rule decided.

use fastrand::Rng;
use ir::{Function, Loc, Module};
use minicc_isel::combine::{self, Decision, Decisions};
use minicc_isel::cost::CostTable;
use minicc_isel::{Context, Options, legalize};

use crate::harness::{Expected, parse, subject, thorough_arguments};
use crate::mock::Mock;

pub struct Trial {
    rule: &'static str,
    target: Mock,
    costs: CostTable,
}

pub struct Outcome {
    /// After `combine`, and so before legalization.
    pub func: Function,
    /// The rule's own, of both stages.
    pub decisions: Vec<Decision>,
}

impl Outcome {
    pub fn firings(&self) -> usize {
        self.decisions.iter().filter(|decision| decision.taken).count()
    }
}

impl Trial {
    /// `changes` are lines of TOML that amend `costs.toml`. What neither lists takes one cycle.
    pub fn new(rule: &'static str, changes: &str) -> Self {
        assert!(combine::summaries().any(|(name, _)| name == rule), "there is no rule {rule}");
        Self { rule, target: Mock::Rich, costs: table(changes) }
    }

    pub fn on(self, target: Mock) -> Self {
        Self { target, ..self }
    }

    /// The function must refine the original after each of `combine`, `legalize` and `combine-late`: on all arguments
    /// if they have few bits, else on seeded ones, and with each in turn poison.
    pub fn run(&self, text: &str) -> Outcome {
        let mut module = parse(text);
        let expected = Expected::of(&module, thorough_arguments(subject(&module)), text);
        let disabled = combine::summaries().map(|(name, _)| name).filter(|&name| name != self.rule).collect();
        let options = Options { disabled, decisions: Decisions::recording(), ..Options::default() };

        self.apply(&mut module, &options, combine::run);
        expected.check(&module, "combine");
        let func = subject(&module).clone();
        self.apply(&mut module, &options, |func, cx| {
            legalize::run(func, cx)?;
            combine::run_late(func, cx)?;
            legalize::check(func, cx)
        });
        expected.check(&module, "combine-late");
        let decisions = options.decisions.in_order().into_iter().filter(|decision| decision.rule == self.rule);
        Outcome { func, decisions: decisions.collect() }
    }

    pub fn fires(&self, text: &str) -> Function {
        let outcome = self.run(text);
        assert!(outcome.firings() > 0, "{} did not fire: {:#?}\n{text}", self.rule, outcome.decisions);
        outcome.func
    }

    /// Whether or not the rule gets as far as asking the price.
    pub fn declines(&self, text: &str) {
        let outcome = self.run(text);
        assert_eq!(outcome.firings(), 0, "{} fired: {:#?}\n{text}", self.rule, outcome.decisions);
    }

    /// Runs a function from each of `count` seeds. The rule must fire on at least half of them.
    pub fn fires_on_generated(&self, count: u64, mut generate: impl FnMut(&mut Rng) -> String) {
        let fired = (0..count).filter(|&seed| self.run(&generate(&mut Rng::with_seed(seed))).firings() > 0).count();
        assert!(2 * fired as u64 >= count, "{} fired on {fired} of {count} functions", self.rule);
    }

    fn apply(&self, module: &mut Module, options: &Options, pass: fn(&mut Function, &Context) -> ir::Result<()>) {
        let mut functions = std::mem::take(&mut module.functions);
        let cx = Context { module, target: &self.target, costs: &self.costs, options };
        for func in &mut functions {
            pass(func, &cx).and_then(|()| ir::verify::function(module, func)).expect("the function stays valid");
        }
        module.functions = functions;
    }
}

fn table(changes: &str) -> CostTable {
    let read = |text: &str, base: &CostTable| {
        CostTable::parse(text, Loc(0), base).unwrap_or_else(|error| panic!("{}\n{text}", error.message))
    };
    let base = read(include_str!("costs.toml"), &CostTable::UNIFORM);
    read(&format!("version = 1\nbase = \"built-in\"\n{changes}"), &base)
}
