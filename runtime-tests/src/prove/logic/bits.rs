//! Spells a condition in SMT-LIB's bit vectors, exactly. Terms of one bit are Booleans there.

use super::formula::Formula;
use super::term::{Kind, Node, Term};

/// Asks for values of the other variables with which the condition holds for all values of those in `universal`.
pub(super) fn script(condition: Term, universal: &[Term]) -> String {
    let formula = Formula::new(&[condition]);
    let free: Vec<Term> = formula.variables().into_iter().filter(|variable| !universal.contains(variable)).collect();
    let declarations = list(&free, |variable| format!("(declare-const {variable} {})\n", sort(variable)));
    let inner = formula.terms(|node| !matches!(node.kind, Kind::Variable(..)));
    let bindings = list(&inner, |term| format!("(let (({term} {}))\n", expression(&term.node())));
    let body = format!("{bindings}{condition}{}", ")".repeat(inner.len()));
    let (logic, assertion) = match list(universal, |variable| format!("({variable} {})", sort(variable))) {
        bound if bound.is_empty() => ("QF_BV", body),
        bound => ("BV", format!("(forall ({bound}) {body})")),
    };
    let values = list(&free, |variable| format!(" {variable}"));
    format!("(set-logic {logic})\n{declarations}(assert {assertion})\n(check-sat)\n(get-value (true{values}))\n")
}

fn list(terms: &[Term], spell: impl FnMut(Term) -> String) -> String {
    terms.iter().copied().map(spell).collect()
}

fn sort(term: Term) -> String {
    if term.width() == 1 { "Bool".into() } else { format!("(_ BitVec {})", term.width()) }
}

fn expression(node: &Node) -> String {
    let is_boolean = node.width == 1;
    let on_terms = |operator: &str| format!("({operator}{})", list(&node.args, |arg| format!(" {arg}")));
    let vector = |arg: Term| if arg.width() == 1 { format!(" (ite {arg} #b1 #b0)") } else { format!(" {arg}") };
    let on_vectors = |operator: &str| format!("({operator}{})", list(&node.args, vector));
    let bits = match &node.kind {
        Kind::Constant(bits) => format!("(_ bv{} {})", bits.to_big(), node.width),
        Kind::Not | Kind::And | Kind::Or | Kind::Xor if is_boolean => return on_terms(&name(&node.kind)),
        Kind::Choose => return on_terms("ite"),
        Kind::Equal => return on_terms("="),
        Kind::Below => return on_vectors("bvult"),
        Kind::Concat => on_vectors("concat"),
        Kind::Extract(low) => on_vectors(&format!("(_ extract {} {low})", low + node.width - 1)),
        Kind::Variable(..) | Kind::Oracle(_) => unreachable!("variables are declared, and oracles answered"),
        kind => on_vectors(&format!("bv{}", name(kind))),
    };
    if is_boolean { format!("(= {bits} #b1)") } else { bits }
}

/// SMT-LIB's name for an operation, without its `bv`.
pub(super) fn name(kind: &Kind) -> String {
    format!("{kind:?}").to_lowercase()
}
