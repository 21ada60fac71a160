//! The identities that are applied as terms are built.
//!
//! They decide constant branches and addresses, and turn masks and constant shifts into slices, which arithmetic on
//! integers can follow. Whatever is harder is left to the solver, since these have to be trusted.

use ir::{ApInt, Op};

use super::term::{Kind, Node, Question, Term};

pub(super) fn fold(node: &Node) -> Option<Term> {
    let (kind, width) = (node.kind.clone(), node.width);
    node.args.first()?;
    if let Some(constants) = node.args.iter().map(|arg| arg.as_constant()).collect::<Option<Vec<_>>>() {
        return node.compute(&constants.iter().collect::<Vec<_>>()).map(Term::constant);
    }
    let rank = |term: Term| (term.as_constant().is_some(), term);
    match (&kind, &node.args[..]) {
        (_, &[a, b]) if commutes(&kind) && rank(a) > rank(b) => Some(Term::new(kind, width, &[b, a])),
        (Kind::Not, &[a]) => a.operands(Kind::Not).map(|[inner]| inner),
        (Kind::And | Kind::Or | Kind::Xor, &[a, b]) => logic(kind, a, b),
        (Kind::Add | Kind::Sub | Kind::Mul, &[a, b]) => arithmetic(kind, a, b),
        (Kind::Shl | Kind::LShr | Kind::AShr, &[a, b]) => shift(kind, a, b.as_constant()?.to_u64()?),
        (Kind::Concat, &[high, low]) => rejoin(high, low),
        (&Kind::Extract(low), &[a]) => extract(a, low, width),
        (Kind::Equal, &[a, b]) => equal(a, b),
        (Kind::Below, &[a, b]) => (a == b || b.as_u64() == Some(0)).then(|| Term::truth(false)),
        (Kind::Choose, &[condition, then, otherwise]) => choose(condition, then, otherwise),
        _ => None,
    }
}

fn commutes(kind: &Kind) -> bool {
    match kind {
        Kind::Oracle(Question::Float(Op::Binary(op), ..)) => op.is_commutative(),
        _ => matches!(kind, Kind::And | Kind::Or | Kind::Xor | Kind::Add | Kind::Mul | Kind::Equal),
    }
}

fn are_opposite(a: Term, b: Term) -> bool {
    a.operands(Kind::Not) == Some([b]) || b.operands(Kind::Not) == Some([a])
}

fn logic(kind: Kind, a: Term, b: Term) -> Option<Term> {
    let (width, constant) = (a.width(), b.as_constant());
    let (is_zero, is_ones) = constant.as_ref().map_or((false, false), |bits| (bits.is_zero(), bits.is_all_ones()));
    match kind {
        Kind::And if is_zero || are_opposite(a, b) => Some(a.like(0)),
        Kind::And if is_ones || a == b => Some(a),
        Kind::Or | Kind::Xor if is_zero => Some(a),
        Kind::Or if is_ones || are_opposite(a, b) => Some(a.like(-1)),
        Kind::Or if a == b => Some(a),
        Kind::Or if width == 1 => both_ways(a, b),
        Kind::Xor if is_ones => Some(!a),
        Kind::Xor if a == b => Some(a.like(0)),
        _ => {
            let at = constant.and_then(|mask| edge_of_mask(&mask)).or_else(|| seam(a)).or_else(|| seam(b))?;
            let part = |low, width| Term::new(kind.clone(), width, &[a.slice(low, width), b.slice(low, width)]);
            Some(part(at, width - at).above(part(0, at)))
        }
    }
}

/// `reached & c | reached & !c`, as after a diamond.
fn both_ways(a: Term, b: Term) -> Option<Term> {
    let ([p, q], [r, s]) = (a.operands(Kind::And)?, b.operands(Kind::And)?);
    let orders = [[p, q, r, s], [p, q, s, r], [q, p, r, s], [q, p, s, r]];
    orders.into_iter().find(|&[p, q, r, s]| p == r && are_opposite(q, s)).map(|[common, ..]| common)
}

/// The lowest place where the bits change, if they do so at most twice.
fn edge_of_mask(mask: &ApInt) -> Option<u32> {
    let edges = (mask ^ &mask.shl(1)).lshr(1);
    matches!(edges.count_ones(), 1 | 2).then(|| edges.trailing_zeros() + 1)
}

/// Where a constant part of the term meets the rest.
fn seam(term: Term) -> Option<u32> {
    let [high, low] = term.operands(Kind::Concat)?;
    high.as_constant().or(low.as_constant()).map(|_| low.width())
}

fn arithmetic(kind: Kind, a: Term, b: Term) -> Option<Term> {
    match (kind, b.as_constant()) {
        (Kind::Mul, _) if a.width() == 1 => Some(a & b),
        (_, _) if a.width() == 1 => Some(a ^ b),
        (Kind::Mul, Some(factor)) if factor.is_zero() => Some(b),
        (Kind::Mul, Some(factor)) => shift(Kind::Shl, a, factor.exact_log2()?.into()),
        (Kind::Sub, Some(bits)) => Some(a + Term::constant(-&bits)),
        (Kind::Sub, None) if a == b => Some(a.like(0)),
        (Kind::Add, Some(bits)) if bits.is_zero() => Some(a),
        (Kind::Add, Some(_)) => {
            let [base, offset] = a.operands(Kind::Add)?;
            offset.as_constant().map(|_| base + (offset + b))
        }
        _ => None,
    }
}

fn shift(kind: Kind, a: Term, amount: u64) -> Option<Term> {
    let width = a.width();
    let amount = u32::try_from(amount).ok().filter(|&amount| amount < width)?;
    Some(match kind {
        _ if amount == 0 => a,
        Kind::Shl => a.slice(0, width - amount).above(Term::number(amount, 0)),
        Kind::LShr => a.slice(amount, width - amount).zext(width),
        _ => a.slice(amount, width - amount).sext(width),
    })
}

/// Neighbouring slices of one term.
fn rejoin(high: Term, low: Term) -> Option<Term> {
    let (high, low) = (high.node(), low.node());
    let (&Kind::Extract(upper), &Kind::Extract(lower)) = (&high.kind, &low.kind) else { return None };
    (high.args == low.args && upper == lower + low.width).then(|| low.args[0].slice(lower, low.width + high.width))
}

fn extract(a: Term, from: u32, width: u32) -> Option<Term> {
    let node = a.node();
    match (&node.kind, &node.args[..]) {
        _ if width == node.width => Some(a),
        (Kind::Extract(low), &[inner]) => Some(inner.slice(low + from, width)),
        (Kind::Concat, &[high, low]) => Some(match low.width() {
            seam if from >= seam => high.slice(from - seam, width),
            seam if from + width <= seam => low.slice(from, width),
            seam => high.slice(0, from + width - seam).above(low.slice(from, seam - from)),
        }),
        (Kind::Choose, &[condition, then, otherwise]) => {
            then.as_constant().map(|_| condition.choose(then.slice(from, width), otherwise.slice(from, width)))
        }
        _ => None,
    }
}

fn equal(a: Term, b: Term) -> Option<Term> {
    if a == b {
        return Some(Term::truth(true));
    }
    if a.width() == 1 {
        return Some(!(a ^ b));
    }
    let node = b.as_constant().map(|_| a.node())?;
    match (&node.kind, &node.args[..]) {
        (Kind::Add, &[base, offset]) => offset.as_constant().map(|_| base.equals(b - offset)),
        (Kind::Choose, &[condition, then, otherwise]) => then
            .as_constant()
            .or(otherwise.as_constant())
            .map(|_| condition.choose(then.equals(b), otherwise.equals(b))),
        _ => None,
    }
}

fn choose(condition: Term, then: Term, otherwise: Term) -> Option<Term> {
    match (condition.as_u64(), then.as_u64(), otherwise.as_u64()) {
        (Some(holds), ..) => Some(if holds == 1 { then } else { otherwise }),
        _ if then == otherwise => Some(then),
        (_, Some(_), _) | (_, _, Some(_)) if then.width() == 1 => Some(condition & then | !condition & otherwise),
        _ => condition.operands(Kind::Not).map(|[opposite]| opposite.choose(otherwise, then)),
    }
}
