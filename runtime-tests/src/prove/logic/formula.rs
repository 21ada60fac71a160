//! Walks over terms: substitution, evaluation, and variables in the place of oracles.

use std::rc::Rc;

use ir::ApInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Kind, Node, Question, Role, Term};

/// The values of some terms. A variable that is left out is zero.
pub type Model = FxHashMap<Term, ApInt>;

/// Some terms and all that they are made of, operands first.
pub struct Formula {
    pub(super) nodes: Vec<(Term, Rc<Node>)>,
}

impl Formula {
    pub fn new(roots: &[Term]) -> Self {
        Self::within(roots, |_| true)
    }

    fn within(roots: &[Term], is_wanted: impl Fn(Term) -> bool) -> Self {
        let (mut pending, mut seen, mut nodes) = (roots.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            if seen.insert(term) && is_wanted(term) {
                let node = term.node();
                pending.extend(&node.args);
                nodes.push((term, node));
            }
        }
        nodes.sort_unstable_by_key(|&(term, _)| term);
        Self { nodes }
    }

    pub fn terms(&self, is_wanted: impl Fn(&Node) -> bool) -> Vec<Term> {
        self.nodes.iter().filter(|(_, node)| is_wanted(node)).map(|&(term, _)| term).collect()
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn variables(&self) -> Vec<Term> {
        self.terms(|node| matches!(node.kind, Kind::Variable(..)))
    }

    /// The value of every term, given those of the variables.
    pub fn evaluate(&self, mut values: Model) -> Model {
        for (term, node) in &self.nodes {
            let args: Vec<&ApInt> = node.args.iter().map(|arg| &values[arg]).collect();
            let value = node.compute(&args);
            values.entry(*term).or_insert(value.unwrap_or(ApInt::zero(node.width)));
        }
        values
    }
}

/// Builds the terms anew from the bottom up, looking only into those that are wanted. `replace` sees each with its new
/// operands.
pub fn substitute(
    roots: &[Term],
    is_wanted: impl Fn(Term) -> bool,
    mut replace: impl FnMut(Term) -> Option<Term>,
) -> Vec<Term> {
    let mut twins = FxHashMap::default();
    let twin = |twins: &FxHashMap<Term, Term>, term| *twins.get(&term).unwrap_or(&term);
    for (term, node) in Formula::within(roots, is_wanted).nodes {
        let args: Vec<Term> = node.args.iter().map(|&arg| twin(&twins, arg)).collect();
        let rebuilt = if args == node.args { term } else { Term::new(node.kind.clone(), node.width, &args) };
        twins.insert(term, replace(rebuilt).unwrap_or(rebuilt));
    }
    roots.iter().map(|&root| twin(&twins, root)).collect()
}

/// One use of an oracle.
pub struct Reading {
    pub question: Question,
    pub args: Vec<Term>,
    pub answer: Term,
}

/// Ackermann's reduction: each use of an oracle gives the answer of an earlier one with equal operands, or else a new
/// variable.
pub fn answer_oracles(roots: &[Term], is_wanted: impl Fn(Question) -> bool) -> (Vec<Term>, Vec<Reading>) {
    let (mut readings, mut variables) = (Vec::<Reading>::new(), Vec::new());
    let widths = |answer: Term, args: &[Term]| args.iter().chain([&answer]).map(|it| it.width()).collect::<Vec<_>>();
    let answer = |term: Term| {
        let node = term.node();
        let Kind::Oracle(question) = node.kind else { return None };
        is_wanted(question).then_some(())?;
        let fresh = Term::variable(Role::Poison, 1).above(Term::variable(Role::Input, node.width - 1));
        let mut answer = fresh;
        for (earlier, &variable) in readings.iter().zip(&variables).rev() {
            if earlier.question == question && widths(variable, &earlier.args) == widths(fresh, &node.args) {
                let same = earlier.args.iter().zip(&node.args).map(|(&a, &b)| a.distance_from(b).is_zero());
                answer = Term::all(same).choose(variable, answer);
            }
        }
        readings.push(Reading { question, args: node.args.clone(), answer });
        variables.push(fresh);
        Some(answer)
    };
    (substitute(roots, |_| true, answer), readings)
}
