//! What is known on an edge of a branch or a switch, and which comparisons that decides.

use smallvec::SmallVec;

use super::Interval;
use crate::{ApInt, BinOp, BlockId, Flags, Function, IntPredicate, Op, Value};

/// How many parts of a condition that is made with `&&` or `||` count.
const MAX_PARTS: usize = 8;

/// Something that holds of `subject`.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub subject: Value,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug)]
pub enum Claim {
    Within(Interval),
    /// The subject is on the left.
    Relation(IntPredicate, Value),
}

/// `a && b` or `a || b`, spelled with logic or with a select.
#[derive(Clone, Copy)]
pub struct Junction {
    pub first: Value,
    pub second: Value,
    /// The outcome that either part decides alone: true for `||`.
    pub decisive: bool,
}

impl Junction {
    /// `condition` is an `i1`.
    pub fn of(func: &Function, condition: Value) -> Option<Self> {
        let (first, second, decisive) = match func.expr(condition)? {
            (Op::Binary(BinOp::And), &[first, second]) => (first, second, false),
            (Op::Binary(BinOp::Or), &[first, second]) => (first, second, true),
            (Op::Select, &[first, second, no]) if func.as_u64(no) == Some(0) => (first, second, false),
            (Op::Select, &[first, yes, second]) if func.as_u64(yes) == Some(1) => (first, second, true),
            _ => return None,
        };
        Some(Self { first, second, decisive })
    }
}

/// The value that a comparison with a constant tests, with any constant addend taken off, and what it accepts of that.
pub fn tested_interval(func: &Function, condition: Value) -> Option<(Value, Interval)> {
    let (Op::ICmp(predicate), &[value, bound]) = func.expr(condition)? else { return None };
    let accepted = Interval::satisfying(predicate, func.as_int(bound)?)?;
    Some(match func.match_op(value, Op::Binary(BinOp::Add)) {
        Some([operand, addend]) if let Some(addend) = func.as_int(addend) => (operand, accepted.plus(&-addend)),
        _ => (value, accepted),
    })
}

/// What holds when a branch goes to its first target, or to its second.
pub fn facts_of_condition(func: &Function, condition: Value, holds: bool) -> SmallVec<[Fact; 4]> {
    let mut facts = SmallVec::new();
    let mut add = |subject, claim: Option<Claim>| facts.extend(claim.map(|claim| Fact { subject, claim }));
    let mut pending: SmallVec<[Value; 4]> = smallvec::smallvec![condition];
    for _ in 0..MAX_PARTS {
        let Some(part) = pending.pop() else { break };
        add(part, Interval::single(&ApInt::new(1, holds)).map(Claim::Within));
        if let Some(junction) = Junction::of(func, part).filter(|junction| junction.decisive != holds) {
            pending.extend([junction.first, junction.second]);
        } else if let Some((subject, accepted)) = tested_interval(func, part) {
            add(subject, if holds { Some(accepted) } else { accepted.complement() }.map(Claim::Within));
        } else if let Some((Op::ICmp(predicate), &[a, b])) = func.expr(part) {
            let predicate = if holds { predicate } else { predicate.inverse() };
            add(a, Some(Claim::Relation(predicate, b)));
            add(b, Some(Claim::Relation(predicate.swapped(), a)));
        }
    }
    facts.retain(|fact: &mut Fact| func.as_constant(fact.subject).is_none());
    facts
}

/// What holds on the way from one block to a successor. The cases of a large switch are not searched.
pub fn facts_on_edge(func: &Function, from: BlockId, to: BlockId) -> SmallVec<[Fact; 4]> {
    const MAX_CASES: usize = 256;
    let terminator = func.terminator(from);
    let (args, targets) = (func.args(terminator), func.targets(terminator));
    match func.op(terminator) {
        Op::Branch if targets[0] != targets[1] => facts_of_condition(func, args[0], targets[0] == to),
        Op::Switch if targets[0] != to && targets.len() <= MAX_CASES && func.as_constant(args[0]).is_none() => {
            let mut cases = (1..args.len()).filter(|&case| targets[case] == to).map(|case| args[case]);
            let only = cases.next().filter(|_| cases.next().is_none());
            let claim = only.and_then(|case| Interval::single(func.as_int(case)?)).map(Claim::Within);
            claim.map(|claim| Fact { subject: args[0], claim }).into_iter().collect()
        }
        _ => SmallVec::new(),
    }
}

/// Narrows what a value can be by some claims about it.
pub fn narrow_by(start: Interval, claims: impl Iterator<Item = Claim>) -> Interval {
    claims.fold(start, |known, claim| match claim {
        Claim::Within(interval) => known.narrowed(interval),
        Claim::Relation(..) => known,
    })
}

/// The outcome of `a predicate b`, if it follows from the claims about `a`.
pub fn decide(
    func: &Function,
    predicate: IntPredicate,
    [a, b]: [Value; 2],
    mut claims: impl Iterator<Item = Claim>,
) -> Option<bool> {
    match func.as_int(b) {
        Some(bound) => narrow_by(Interval::of(func, a)?, claims).decides(predicate, bound),
        None => claims.find_map(|claim| match claim {
            Claim::Relation(known, other) if other == b => [true, false]
                .into_iter()
                .find(|&holds| known.implies(if holds { predicate } else { predicate.inverse() })),
            _ => None,
        }),
    }
}

/// Whether the value is a pointer that is not null, by what it is made from.
pub fn is_never_null(func: &Function, value: Value) -> bool {
    let Some(inst) = func.def_inst(value).filter(|_| func.ty(value) == crate::Type::PTR) else { return false };
    match func.op(inst) {
        Op::Alloca { .. } => true,
        Op::PtrAdd { stride } => {
            let moves = stride != 0 && func.as_u64(func.args(inst)[1]).is_some_and(|index| index != 0);
            moves && func.flags(inst).contains(Flags::NUW)
        }
        _ => false,
    }
}
