//! Decides whether one function refines another: on every input on which the old one is defined, whatever the new one
//! may do, the old one may do too.

use anyhow::{Result, ensure};
use ir::{Function, Module};
use rustc_hash::FxHashMap;

use super::Counterexample;
use super::differences::{Difference, differences, is_defined, is_telling};
use super::logic::{Answer, Formula, Kind, Model, Question, Reading, Solver, Term, answer_oracles, substitute};
use super::semantics::{Places, Run, Semantics};

/// The new function may go round more often, since a pass may move a loop's test.
const SPARE_ROUNDS: u32 = 2;

/// Each byte that is read from unknown memory, and each float operation, is compared with all others.
const MAX_READINGS: usize = 40;

/// How many boundary inputs are tried before Z3 is asked for a defined one.
const QUICK_SAMPLES: usize = 24;

/// Where Z3 gives up, boundary inputs are tried until this many terms have been evaluated, within these limits.
const TESTED_TERMS: usize = 200_000;
const TESTS: std::ops::RangeInclusive<usize> = 40..=2000;

#[derive(Debug)]
pub enum Verdict {
    Proved,
    /// Proved for the runs that end within the bound on rounds.
    Bounded,
    /// Z3 gave up. The functions agree on this many boundary inputs on which the old one is defined.
    TimedOut(usize),
    /// The old function gives nothing but poison or undefined behaviour within the bound, so anything refines it.
    Vacuous,
    Unsupported(String),
    Wrong(Box<Counterexample>),
}

/// Two bodies of one of the module's functions.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub module: &'a Module,
    pub old: &'a Function,
    pub new: &'a Function,
    pub semantics: Semantics,
}

/// The conditions of a proof, with their oracles still in them.
struct Claim {
    is_telling: Term,
    /// Each holds only where the old function is defined.
    differences: Vec<(Difference, Term)>,
    /// Each choice of the old function, with a guess at one that does what the new function does.
    guesses: FxHashMap<Term, Term>,
    is_bounded: bool,
    doubt: Option<&'static str>,
}

/// A claim's differences, over variables alone but for float arithmetic.
struct Query {
    differences: Vec<(Difference, Term)>,
    any: Term,
    is_telling: Term,
    readings: Vec<Reading>,
}

impl Pair<'_> {
    /// Fails only if Z3 does.
    pub fn prove(self, solver: Solver) -> Result<Verdict> {
        Term::forget_all();
        let claim = match self.claim() {
            Ok(claim) => claim,
            Err(unsupported) => return Ok(Verdict::Unsupported(unsupported.to_string())),
        };
        let verdict = self.decide(&claim, solver)?;
        if !matches!(verdict, Verdict::Proved) {
            return Ok(verdict);
        }
        let is_telling = answer_oracles(&[claim.is_telling], is_about_inputs).0[0];
        let has_sample = Formula::new(&[is_telling]).samples().take(QUICK_SAMPLES).any(|all| all[&is_telling].is_one());
        Ok(
            match if has_sample { Answer::Example(Model::default()) } else { solver.solve_on_bits(is_telling, &[])? } {
                Answer::Example(_) if claim.is_bounded => Verdict::Bounded,
                Answer::Example(_) => Verdict::Proved,
                Answer::Never => Verdict::Vacuous,
                Answer::Unknown => Verdict::TimedOut(0),
            },
        )
    }

    fn claim(self) -> Result<Claim> {
        let mut old = Run::of(self.module, self.old, self.semantics, Places::default())?;
        let longer = Semantics { rounds: self.semantics.rounds + SPARE_ROUNDS, ..self.semantics };
        let mut new = Run::of(self.module, self.new, longer, old.memory.objects.places.clone())?;
        let mut differences = differences(self.old, &mut old, &mut new)?;
        differences.iter_mut().for_each(|(_, condition)| *condition = *condition & is_defined(&old));
        let is_telling = is_telling(&old);
        let conditions: Vec<Term> = differences.iter().map(|&(_, condition)| condition).chain([is_telling]).collect();
        let readings =
            Formula::new(&conditions).terms(|node| matches!(node.kind, Kind::Oracle(_)) && !node.args.is_empty());
        ensure!(readings.len() <= MAX_READINGS, "a function of this size");
        let guess = |(key, &choice): (_, &Term)| (choice, new.choices.get(key).copied().unwrap_or(choice.like(0)));
        Ok(Claim {
            is_telling,
            differences,
            guesses: old.choices.iter().map(guess).collect(),
            is_bounded: !old.unfinished.is_never(),
            doubt: old.doubt.or(new.doubt),
        })
    }

    /// A quantifier is dear, so the guesses at the old function's choices come first.
    fn decide(self, claim: &Claim, solver: Solver) -> Result<Verdict> {
        let conditions: Vec<Term> = claim.differences.iter().map(|&(_, condition)| condition).collect();
        let guessed = Query::new(claim, &substitute(&conditions, |_| true, |term| claim.guesses.get(&term).copied()));
        let answer = solver.solve(guessed.any)?;
        if let Answer::Never = answer {
            return Ok(Verdict::Proved);
        }
        let formula = Formula::new(&conditions);
        let choices: Vec<Term> = formula.variables().into_iter().filter(|it| claim.guesses.contains_key(it)).collect();
        match answer {
            Answer::Example(_) if !choices.is_empty() => self.decide_for_all(claim, &conditions, &choices, solver),
            Answer::Example(model) if guessed.formula().evaluate(model.clone())[&guessed.any].is_one() => {
                Ok(self.refute(&guessed, model, claim.doubt))
            }
            Answer::Example(_) => {
                ensure!(claim.doubt.is_some(), "z3's counterexample is none");
                Ok(match self.test(&guessed, claim.doubt) {
                    Verdict::TimedOut(_) => Verdict::Unsupported("float arithmetic, which is only tested".into()),
                    verdict => verdict,
                })
            }
            _ if choices.is_empty() => Ok(self.test(&guessed, claim.doubt)),
            _ => Ok(self.test(&guessed, Some("undef or freeze in a hard proof"))),
        }
    }

    fn decide_for_all(self, claim: &Claim, conditions: &[Term], choices: &[Term], solver: Solver) -> Result<Verdict> {
        // An oracle's answer becomes a variable, which cannot depend on a quantified one.
        let oracles = Formula::new(conditions).terms(|node| matches!(node.kind, Kind::Oracle(_)));
        if Formula::new(&oracles).variables().iter().any(|variable| choices.contains(variable)) {
            return Ok(Verdict::Unsupported("undef or freeze in an address or a float".into()));
        }
        let query = Query::new(claim, conditions);
        Ok(match solver.solve_on_bits(query.any, choices)? {
            Answer::Never => Verdict::Proved,
            Answer::Example(model) => self.refute(&query, model, claim.doubt),
            Answer::Unknown => Verdict::TimedOut(0),
        })
    }

    fn test(self, query: &Query, doubt: Option<&'static str>) -> Verdict {
        let formula = query.formula();
        let count = (TESTED_TERMS / formula.size()).clamp(*TESTS.start(), *TESTS.end());
        let mut defined = 0;
        for values in formula.samples().take(count) {
            if values[&query.any].is_one() {
                return self.refute(query, values, doubt);
            }
            defined += usize::from(values[&query.is_telling].is_one());
        }
        Verdict::TimedOut(defined)
    }

    /// Where the model is rough, a difference counts only if the interpreter shows it.
    fn refute(self, query: &Query, model: Model, doubt: Option<&'static str>) -> Verdict {
        let values = query.formula().evaluate(model);
        let found = query.differences.iter().find(|(_, condition)| values[condition].is_one());
        let difference = found.map_or(Difference::Result, |&(difference, _)| difference);
        let doubt = doubt.or((difference == Difference::Unfinished).then_some("a loop that goes past the bound"));
        let example = Counterexample::new(self, difference, &query.readings, &values);
        match doubt {
            Some(doubt) if !example.is_confirmed() => Verdict::Unsupported(doubt.into()),
            _ => Verdict::Wrong(Box::new(example)),
        }
    }
}

fn is_about_inputs(question: Question) -> bool {
    !matches!(question, Question::Float(..))
}

impl Query {
    fn new(claim: &Claim, conditions: &[Term]) -> Self {
        let (mut conditions, readings) = answer_oracles(&[conditions, &[claim.is_telling]].concat(), is_about_inputs);
        let is_telling = conditions.pop().expect("it was added");
        let differences = claim.differences.iter().map(|&(difference, _)| difference).zip(conditions.clone()).collect();
        Self { differences, any: Term::any(conditions), is_telling, readings }
    }

    /// With all that a counterexample shows.
    fn formula(&self) -> Formula {
        let readings = self.readings.iter().flat_map(|reading| reading.args.iter().copied().chain([reading.answer]));
        let conditions = self.differences.iter().map(|&(_, condition)| condition);
        Formula::new(&readings.chain(conditions).chain([self.any, self.is_telling]).collect::<Vec<_>>())
    }
}
