//! Carries and borrows that are spelled as compares.
//!
//! Before: `s = add a, b` and `icmp ult s, a`. After: `s, carry = uadd.with.overflow a, b`, where the add stood.

use ir::{BinOp, CastOp, Flags, Function, InstId, IntPredicate, Op, OverflowOp, Type, Value, fold};

use super::sums::flatten;
use super::{Bit, MAX_USERS, Rewriter, Sign};

/// An addition or subtraction whose carry a compare computes.
struct Step {
    op: OverflowOp,
    a: Value,
    b: Operand,
    /// The instruction's own result, if the program computes it.
    result: Option<Value>,
}

#[derive(Clone, Copy)]
enum Operand {
    Number(Value),
    Flag(Value),
}

impl Rewriter<'_> {
    /// Gives the instruction that now computes the flag.
    pub(super) fn recognize_compare(&mut self, compare: InstId) -> Option<InstId> {
        let (func, flag) = (&*self.func, self.func.result(compare));
        let step = step_of(func, flag).filter(|step| self.is_limb(func.ty(step.a)))?;
        let place = step
            .result
            .and_then(|result| func.def_inst(result))
            .filter(|&def| func.block_of(def) == func.block_of(compare));
        // A plain compare is better off beside its branch or select, which may be far from the subtraction.
        let pays = match (step.op, place) {
            (OverflowOp::UAdd, Some(_)) => {
                is_counted(func, flag)
                    || func.sole_user(flag).is_some_and(|user| func.block_of(user) == func.block_of(compare))
            }
            (_, Some(_)) => is_counted(func, flag),
            (_, None) => is_counted(func, flag) && step.result.is_none() && self.continues_chain(&step),
        };
        if !pays {
            return None;
        }

        let place = place.map_or(Some(compare), |def| self.earlier(def, compare))?;
        let local_operand = func.def_inst(step.a).filter(|&def| func.block_of(def) == func.block_of(place));
        if matches!(step.b, Operand::Flag(_)) && local_operand.is_some_and(|def| self.earlier(def, place) != Some(def))
        {
            return None;
        }
        let build = &mut self.before(place);
        let b = match step.b {
            Operand::Number(b) => b,
            Operand::Flag(flag) => Bit { flag, sign: Sign::Plus }.extend(build, build.ty(step.a)),
        };
        let (result, carry) = build.overflow(step.op, step.a, b);
        // `x == y` is defined even where `sub nsw x, y`, which now stands for it, is poison.
        if let (Operand::Flag(_), Some((Op::Binary(BinOp::Sub), _))) = (step.b, self.func.expr(step.a)) {
            self.func.set_flags(self.func.def_inst(step.a)?, Flags::empty());
        }
        self.replace(flag, carry);
        step.result.into_iter().for_each(|old| self.replace(old, result));
        self.func.def_inst(carry)
    }

    /// Before: `s = a + b + c`, and `c ? s <= a : s < a`. After: `add.carry a, b, c`, where the sum stood.
    pub(super) fn recognize_choice(&mut self, select: InstId) -> Option<()> {
        let (func, [condition, then, otherwise]) = (&*self.func, self.func.args_array(select));
        let (carry, with, without) = match func.match_op(condition, Op::ICmp(IntPredicate::Eq)) {
            Some([carry, zero]) if fold::is_zero(func, zero) => (carry, otherwise, then),
            _ => (condition, then, otherwise),
        };
        let [sum, a] = func.match_op(without, Op::ICmp(IntPredicate::Ult))?;
        let place =
            func.def_inst(sum).filter(|&def| func.op(def) == Op::Binary(BinOp::Add) && self.is_limb(func.ty(sum)))?;
        let mut terms = flatten(func, place).0;
        let is_carry = |value| {
            value == carry || Bit::of(func, value).is_some_and(|bit| bit.flag == carry && bit.sign == Sign::Plus)
        };
        let is_sum =
            terms.len() == 3 && terms.iter().all(|term| term.sign == Sign::Plus && func.ty(term.value) == func.ty(sum));
        (is_sum && func.match_op(with, Op::ICmp(IntPredicate::Ule)) == Some([sum, a])).then_some(())?;
        terms.remove(terms.iter().position(|term| term.value == a)?);
        let carry = terms.remove(terms.iter().position(|term| is_carry(term.value))?).value;

        let (old_flag, ty) = (func.result(select), func.ty(sum));
        let carry = self.bit_at(place, carry, Sign::Plus)?;
        let (result, flag) = self.before(place).pair(Op::AddCarry, &[a, terms[0].value, carry], [ty, Type::I1]);
        self.replace(sum, result);
        self.replace(old_flag, flag);
        Some(())
    }

    /// Whether a subtraction whose result nobody needs is the second half of a limb.
    fn continues_chain(&self, step: &Step) -> bool {
        let is_difference =
            matches!(self.func.expr(step.a), Some((Op::Binary(BinOp::Sub) | Op::Overflow(OverflowOp::USub), _)));
        step.op == OverflowOp::USub && is_difference
    }
}

/// Whether the flag goes into a sum, on its own or joined with another.
fn is_counted(func: &Function, flag: Value) -> bool {
    func.users(flag).take(MAX_USERS).any(|user| match func.op(user) {
        Op::Cast(CastOp::ZExt | CastOp::SExt) | Op::Binary(BinOp::Or | BinOp::Xor) | Op::AddCarry | Op::SubBorrow => {
            true
        }
        op => op == Op::Select && func.as_u64(func.args(user)[1]) == Some(1) && func.ty(func.result(user)) == Type::I1,
    })
}

fn step_of(func: &Function, flag: Value) -> Option<Step> {
    match func.expr(flag)? {
        (Op::ICmp(IntPredicate::Ult), &[low, high]) | (Op::ICmp(IntPredicate::Ugt), &[high, low]) => {
            below(func, low, high)
        }
        (Op::ICmp(IntPredicate::Eq), &[sum, zero]) if fold::is_zero(func, zero) => {
            let [a, one] = func.match_op(sum, Op::Binary(BinOp::Add))?;
            (func.as_u64(one) == Some(1) && is_counted(func, flag)).then_some(addition(a, one, Some(sum)))
        }
        (Op::Binary(BinOp::And), &[x, y]) => ripple(func, x, y).or_else(|| ripple(func, y, x)),
        _ => None,
    }
}

fn addition(a: Value, b: Value, result: Option<Value>) -> Step {
    Step { op: OverflowOp::UAdd, a, b: Operand::Number(b), result }
}

fn subtraction(a: Value, b: Value, result: Option<Value>) -> Step {
    Step { op: OverflowOp::USub, a, b: Operand::Number(b), result }
}

/// The step that wraps exactly if `low < high`.
fn below(func: &Function, low: Value, high: Value) -> Option<Step> {
    let is_complement = |x: Value, y| match (func.as_int(x), func.as_int(y)) {
        (Some(x), Some(y)) => !x == *y,
        _ => func
            .match_op(x, Op::Binary(BinOp::Xor))
            .is_some_and(|[inner, ones]| inner == y && func.as_i64(ones) == Some(-1)),
    };
    let is_negation = |x, y| func.as_int(x).zip(func.as_int(y)).is_some_and(|(x, y)| -x == *y);
    Some(match (func.expr(low), func.expr(high)) {
        _ if !func.ty(low).is_int() => return None,
        (Some((Op::Binary(BinOp::Add), &[a, b])), _) if high == a || high == b => addition(a, b, Some(low)),
        (_, Some((Op::Binary(BinOp::Sub), &[a, b]))) if low == a => subtraction(a, b, Some(high)),
        // `~b < a` says that `a + b` wraps.
        _ if let Some((sum, b)) = find(func, BinOp::Add, high, |b| is_complement(low, b)) => {
            addition(high, b, Some(sum))
        }
        _ => {
            let difference = find(func, BinOp::Sub, low, |b| b == high)
                .or_else(|| find(func, BinOp::Add, low, |b| is_negation(b, high)));
            subtraction(low, high, difference.map(|(difference, _)| difference))
        }
    })
}

/// The step of `carry` alone, if `condition` says that it passes right through a number.
fn ripple(func: &Function, condition: Value, carry: Value) -> Option<Step> {
    let [x, y] = func.match_op(condition, Op::ICmp(IntPredicate::Eq))?;
    let is_carry = |sign| move |b| Bit::of(func, b).is_some_and(|bit| bit.flag == carry && bit.sign == sign);
    let step = |op, a, result| Step { op, a, b: Operand::Flag(carry), result };
    let difference = match func.as_i64(y) {
        Some(-1) => {
            return find(func, BinOp::Add, x, is_carry(Sign::Plus))
                .map(|(sum, _)| step(OverflowOp::UAdd, x, Some(sum)));
        }
        Some(0) => x,
        _ => find(func, BinOp::Sub, x, |b| b == y).or_else(|| find(func, BinOp::Sub, y, |b| b == x))?.0,
    };
    let result = find(func, BinOp::Sub, difference, is_carry(Sign::Plus))
        .or_else(|| find(func, BinOp::Add, difference, is_carry(Sign::Minus)))?;
    Some(step(OverflowOp::USub, difference, Some(result.0)))
}

/// The result of `a op b`, and `b`, for some `b` that is accepted.
fn find(func: &Function, op: BinOp, a: Value, accepts: impl Fn(Value) -> bool) -> Option<(Value, Value)> {
    func.users(a).take(MAX_USERS).find_map(|user| {
        let is_op =
            func.op(user) == Op::Binary(op) || op == BinOp::Sub && func.op(user) == Op::Overflow(OverflowOp::USub);
        let b = match *func.args(user) {
            [first, b] if is_op && first == a => b,
            [b, _] if is_op && op.is_commutative() => b,
            _ => return None,
        };
        accepts(b).then(|| (func.result(user), b))
    })
}
