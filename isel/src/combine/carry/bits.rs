//! Numbers that are really one bit, and the phis that carry one around a loop.

use ir::analysis::KnownBits;
use ir::{BinOp, Builder, CastOp, Function, InstId, IntPredicate, Op, Signedness, Type, Value, fold};

use super::{MAX_DEPTH, Rewriter, Sign};

/// An `i1` that a number is made of: the number is 0 or 1 with `Sign::Plus`, and 0 or -1 with `Sign::Minus`.
#[derive(Clone, Copy)]
pub(super) struct Bit {
    pub flag: Value,
    pub sign: Sign,
}

impl Bit {
    /// What `value` plainly is, through casts, masks and shifts.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        Self::within(func, value, MAX_DEPTH)
    }

    fn within(func: &Function, value: Value, depth: u32) -> Option<Self> {
        let (op, args) = func.expr(value).filter(|_| depth > 0 && func.ty(value).is_int())?;
        let inner = |index: usize| Self::within(func, args[index], depth - 1);
        let constant = || func.as_u64(args[1]);
        let negative = || inner(0).filter(|bit| bit.sign == Sign::Minus);
        match op {
            Op::Cast(CastOp::ZExt) if func.ty(args[0]) == Type::I1 => Some(Self { flag: args[0], sign: Sign::Plus }),
            Op::Cast(CastOp::SExt) if func.ty(args[0]) == Type::I1 => Some(Self { flag: args[0], sign: Sign::Minus }),
            Op::Cast(CastOp::ZExt) => inner(0).filter(|bit| bit.sign == Sign::Plus),
            Op::Cast(CastOp::SExt | CastOp::Trunc) => inner(0),
            Op::Binary(BinOp::And) if constant() == Some(1) => Self::lowest(func, args[0], depth - 1),
            Op::Binary(BinOp::LShr) if constant() == Some(u64::from(func.ty(value).bits()) - 1) => {
                negative().map(Self::negated)
            }
            Op::Binary(BinOp::AShr) if constant().is_some() => negative(),
            Op::Binary(BinOp::Sub) if fold::is_zero(func, args[0]) => inner(1).map(Self::negated),
            _ => None,
        }
    }

    /// The lowest bit of `value`, which every cast keeps.
    fn lowest(func: &Function, value: Value, depth: u32) -> Option<Self> {
        match func.expr(value)? {
            (Op::Cast(CastOp::ZExt | CastOp::Trunc), &[source]) if depth > 0 && func.ty(source) != Type::I1 => {
                Self::lowest(func, source, depth - 1)
            }
            _ => Self::within(func, value, depth).map(|bit| Self { sign: Sign::Plus, ..bit }),
        }
    }

    fn negated(self) -> Self {
        Self { sign: -self.sign, ..self }
    }

    pub fn extend(self, build: &mut Builder, ty: Type) -> Value {
        build.resize(self.flag, ty, if self.sign == Sign::Plus { Signedness::Unsigned } else { Signedness::Signed })
    }
}

/// A phi that is taken to be a bit until [`Rewriter::prove_guesses`] has looked at what comes into it.
pub(super) struct Guess {
    /// It has lost its users, and only remembers its operands.
    wide: InstId,
    narrow: InstId,
    sign: Sign,
}

impl Rewriter<'_> {
    /// `value` as a bit with this sign, for use at `user`. It may be plain, proved by known bits, or a guess about a phi.
    pub(super) fn bit_at(&mut self, user: InstId, value: Value, sign: Sign) -> Option<Value> {
        if let Some(bit) = Bit::of(self.func, value) {
            return (bit.sign == sign).then_some(bit.flag);
        }
        let source = match self.func.expr(value) {
            Some((Op::Cast(CastOp::SExt | CastOp::Trunc), &[source])) => source,
            Some((Op::Cast(CastOp::ZExt), &[source])) if sign == Sign::Plus => source,
            _ => value,
        };
        if let Some(phi) = self.likely_carry_phi(source, sign) {
            return Some(self.guess(phi, sign));
        }
        let is_proved = sign == Sign::Plus && KnownBits::of(self.func, value).active_bits() <= 1;
        is_proved.then(|| self.before(user).cast(CastOp::Trunc, value, Type::I1))
    }

    fn likely_carry_phi(&self, value: Value, sign: Sign) -> Option<InstId> {
        let phi = self.func.def_inst(value).filter(|&inst| self.func.op(inst) == Op::Phi)?;
        let is_likely = !self.refuted.contains(&phi)
            && self.func.args(phi).iter().all(|&arg| resembles_bit(self.func, arg, sign, MAX_DEPTH));
        is_likely.then_some(phi)
    }

    fn guess(&mut self, wide: InstId, sign: Sign) -> Value {
        let (old, body) = (self.func.result(wide), self.func.first_after_phis(self.func.block_of(wide)));
        let narrow = self.before(wide).phi(Type::I1, &[]);
        let (flag, ty) = (self.func.result(narrow), self.func.ty(old));
        let extended = Bit { flag, sign }.extend(&mut self.before(body), ty);
        self.func.replace_uses(old, extended);
        self.guesses.push(Guess { wide, narrow, sign });
        flag
    }

    /// Checks that all that comes into the guessed phis has turned out to be a bit, and gives those where it has not.
    ///
    /// That proves the guesses by induction: as long as they have held, the new code has computed what the old did, so
    /// the old code's next values are bits too.
    pub(super) fn prove_guesses(&mut self) -> Vec<InstId> {
        let mut refuted = Vec::new();
        while let Some(Guess { wide, narrow, sign }) = self.guesses.pop() {
            let count = self.func.args(wide).len();
            let flag_from = |index| {
                let (from, value) = self.func.incoming(wide).nth(index)?;
                let flag = match self.func.as_i64(value) {
                    _ if fold::is_undefined(self.func, value) => self.func.zero(Type::I1),
                    Some(number) => (number == 0 || number == sign.unit()).then(|| self.func.int(Type::I1, number))?,
                    None => self.bit_at(self.func.terminator(from), value, sign)?,
                };
                Some((from, flag))
            };
            match (0..count).map(flag_from).collect::<Option<Vec<_>>>() {
                Some(_) if self.func.is_removed(narrow) => {}
                Some(incoming) => self.func.set_incoming(narrow, incoming),
                None => refuted.push(wide),
            }
            self.func.remove_if_dead(wide);
        }
        refuted
    }

    /// Rewrites a bit that takes a detour through wider numbers, once the rule has made it one.
    pub(super) fn tidy_bit(&mut self, inst: InstId) {
        let (func, result) = (&*self.func, self.func.result(inst));
        let (ty, first) = (func.ty(result), func.args(inst)[0]);
        let tested = || Bit::of(func, first).filter(|_| fold::is_zero(func, func.args(inst)[1]));
        let (bit, is_inverted) = match func.op(inst) {
            _ if func.ty(first) == Type::I1 => return,
            Op::ICmp(IntPredicate::Slt) => (tested().filter(|bit| bit.sign == Sign::Minus), false),
            Op::ICmp(predicate) if predicate.is_equality() => (tested(), predicate == IntPredicate::Eq),
            _ => (Bit::of(func, result), false),
        };
        if let Some(bit) = bit {
            let build = &mut self.before(inst);
            let value = if is_inverted { build.not(bit.flag) } else { bit.extend(build, ty) };
            self.replace(result, value);
        }
    }
}

/// Whether `value` may well be a carry. A wrong answer costs only time.
fn resembles_bit(func: &Function, value: Value, sign: Sign, depth: u32) -> bool {
    let all_resemble = |args: &[Value]| depth > 0 && args.iter().all(|&arg| resembles_bit(func, arg, sign, depth - 1));
    match func.expr(value) {
        _ if func.ty(value) == Type::I1 => true,
        None => {
            fold::is_undefined(func, value)
                || func.as_i64(value).is_some_and(|number| number == 0 || number == sign.unit())
        }
        Some((Op::Phi, _)) => true,
        Some((Op::Binary(BinOp::AShr), _)) if sign == Sign::Plus => false,
        Some((Op::Binary(BinOp::Sub), &[zero, negated])) if fold::is_zero(func, zero) => {
            depth > 0 && resembles_bit(func, negated, -sign, depth - 1)
        }
        Some((Op::Binary(BinOp::LShr | BinOp::AShr), &[sum, amount])) => {
            func.as_u64(amount).is_some_and(|amount| 2 * amount >= func.ty(sum).bits().into())
        }
        Some((Op::Binary(BinOp::And), &[_, mask])) => func.as_u64(mask) == Some(1),
        Some((Op::Cast(_) | Op::Binary(BinOp::Add | BinOp::Or | BinOp::Xor), args)) => {
            all_resemble(args) && args.iter().all(|&arg| func.as_constant(arg).is_none())
        }
        _ => false,
    }
}
