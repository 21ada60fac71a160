//! Carries and borrows that are spelled as the top half of a sum of twice the width.
//!
//! Before: `t = zext a + zext b + zext c`, with `trunc t` and `lshr t, 64`. After: `add.carry a, b, c`. A difference's top
//! half is 0 or -1, and the optimizer may have turned its subtractions into additions of negative numbers.

use ir::{ApInt, BinOp, CastOp, Function, InstId, IntPredicate, Op, Signedness, Type, Value};
use smallvec::SmallVec;

use super::sums::{Term, flatten};
use super::{Bit, MAX_USERS, Rewriter, Sign};

/// `a + b + flag` or `a - b - flag`. The words are still wide, and only their low halves count.
struct Limb {
    sign: Sign,
    a: Word,
    b: Word,
    flag: Option<Value>,
}

#[derive(Clone)]
enum Word {
    LowHalfOf(Value),
    Constant(ApInt),
}

impl Rewriter<'_> {
    /// `sum` is a whole sum.
    pub(super) fn narrow_wide_sum(&mut self, sum: InstId) {
        let (func, result) = (&*self.func, self.func.result(sum));
        let wide = func.ty(result);
        if !wide.is_int()
            || !wide.bits().is_multiple_of(2)
            || !self.is_limb(Type::int(wide.bits() / 2))
            || !self.is_read_by_halves(result)
        {
            return;
        }
        let half = Type::int(wide.bits() / 2);
        let Some(Limb { sign, a, b, flag }) = self.as_limb(sum, half) else { return };

        let build = &mut self.before(sum);
        let [a, b] = [a, b].map(|word| match word {
            Word::LowHalfOf(value) => build.resize(value, half, Signedness::Unsigned),
            Word::Constant(bits) => build.splat_bits(half, bits),
        });
        let flag = flag.unwrap_or_else(|| build.zero(Type::I1));
        let (low, flag) = build.pair(sign.step(), &[a, b, flag], [half, Type::I1]);
        let top = Bit { flag, sign };
        for user in self.func.users(result).collect::<SmallVec<[InstId; 4]>>() {
            self.read_halves(user, low, top);
        }
        if self.func.use_count(result) > 0 {
            let build = &mut self.before(sum);
            let high = top.extend(build, half);
            let whole = build.value(Op::Pack, &[low, high], wide);
            self.replace(result, whole);
        }
    }

    /// Whether something reads the top half, and the whole number need not be put together again in one register.
    fn is_read_by_halves(&self, sum: Value) -> bool {
        let func = &*self.func;
        let readings = || func.users(sum).map(|user| Reading::of(func, user));
        func.use_count(sum) as usize <= MAX_USERS
            && readings().any(|reading| reading.is_some_and(|reading| reading != Reading::Low))
            && (!self.cx.target.is_register_type(func.ty(sum)) || readings().all(|reading| reading.is_some()))
    }

    fn as_limb(&mut self, sum: InstId, half: Type) -> Option<Limb> {
        let func = &*self.func;
        let mut constant = ApInt::zero(2 * half.bits());
        let mut terms = flatten(func, sum).0;
        // The carry into an inner step is no number of the sum's type, which all that follows takes for granted.
        terms.iter().all(|term| func.ty(term.value) != Type::I1).then_some(())?;
        terms.retain(|term| {
            let int = func.as_int(term.value);
            int.inspect(|&int| constant = if term.sign == Sign::Plus { &constant + int } else { &constant - int })
                .is_none()
        });

        // What is no word must be the flag, and so must one of three addends.
        let is_word = |term: &Term| low_half(func, term.value, half).is_some() && Bit::of(func, term.value).is_none();
        let (mut words, others): (SmallVec<[Term; 3]>, SmallVec<[Term; 3]>) = terms.into_iter().partition(is_word);
        let is_crowded = words.len() + usize::from(!constant.is_zero()) > 2;
        let flag = match others[..] {
            [] if !is_crowded => None,
            [] => {
                let (index, flag) =
                    (0..words.len()).find_map(|index| Some((index, self.flag_term(sum, words[index])?)))?;
                words.remove(index);
                Some(flag)
            }
            [other] if !is_crowded => Some(self.flag_term(sum, other)?),
            _ => return None,
        };

        let is_negative = |term: &Term| term.sign == Sign::Minus;
        let subtracts = words.iter().chain(&flag).any(is_negative) || constant.is_negative();
        let sign = if subtracts { Sign::Minus } else { Sign::Plus };
        let magnitude =
            Some(constant.abs()).filter(|magnitude| magnitude.active_bits() <= half.bits())?.trunc(half.bits());
        let constant_sign = if constant.is_negative() { Sign::Minus } else { Sign::Plus };
        let word = |term: &Term| Some((Word::LowHalfOf(low_half(self.func, term.value, half)?), term.sign));
        let mut words: SmallVec<[_; 3]> = words.iter().map(word).collect::<Option<_>>()?;
        words.extend((!magnitude.is_zero()).then_some((Word::Constant(magnitude), constant_sign)));
        let mut take = |sign| {
            words
                .iter()
                .position(|word| word.1 == sign)
                .map_or(Word::Constant(ApInt::zero(half.bits())), |index| words.remove(index).0)
        };
        let (a, b) = (take(Sign::Plus), take(sign));
        (words.is_empty() && flag.is_none_or(|flag| flag.sign == sign)).then_some(Limb {
            sign,
            a,
            b,
            flag: flag.map(|flag| flag.value),
        })
    }

    /// The flag in a term that is a bit, with the sign that it has in the sum.
    fn flag_term(&mut self, sum: InstId, term: Term) -> Option<Term> {
        let likelier = if matches!(self.func.expr(term.value), Some((Op::Cast(CastOp::SExt), _))) {
            Sign::Minus
        } else {
            Sign::Plus
        };
        let with_sign = |sign| Some(Term { value: self.bit_at(sum, term.value, sign)?, sign: term.sign * sign });
        [likelier, -likelier].into_iter().find_map(with_sign)
    }

    fn read_halves(&mut self, user: InstId, low: Value, top: Bit) {
        let Some(reading) = Reading::of(self.func, user) else { return };
        let result = self.func.result(user);
        let (ty, half) = (self.func.ty(result), self.func.ty(low));
        let build = &mut self.before(user);
        let value = match reading {
            Reading::Low => build.resize(low, ty, Signedness::Unsigned),
            Reading::Top(signedness) => {
                let high = top.extend(build, half);
                build.resize(high, ty, signedness)
            }
            Reading::Sign if top.sign == Sign::Plus => build.zero(ty),
            Reading::Sign | Reading::Exceeds => build.resize(top.flag, ty, Signedness::Unsigned),
            Reading::Fits => build.not(top.flag),
        };
        self.replace(result, value);
    }
}

/// What a user takes from a number of two halves.
#[derive(PartialEq)]
enum Reading {
    Low,
    Top(Signedness),
    Sign,
    /// Whether the top half is not zero, and whether it is.
    Exceeds,
    Fits,
}

impl Reading {
    fn of(func: &Function, user: InstId) -> Option<Self> {
        let (sum, constant) = match *func.args(user) {
            [sum] => (sum, None),
            [sum, constant] => (sum, Some(func.as_int(constant)?)),
            _ => return None,
        };
        let (bits, amount) = (func.ty(sum).bits(), constant.and_then(ApInt::to_u64));
        match func.op(user) {
            Op::Cast(CastOp::Trunc) if 2 * func.ty(func.result(user)).bits() <= bits => Some(Self::Low),
            Op::Binary(BinOp::And) if constant == Some(&ApInt::low_ones(bits, bits / 2)) => Some(Self::Low),
            Op::Binary(BinOp::LShr) if amount == Some(u64::from(bits / 2)) => Some(Self::Top(Signedness::Unsigned)),
            Op::Binary(BinOp::AShr) if amount == Some(u64::from(bits / 2)) => Some(Self::Top(Signedness::Signed)),
            Op::Binary(BinOp::LShr) if amount == Some(u64::from(bits - 1)) => Some(Self::Sign),
            Op::ICmp(IntPredicate::Ugt) if constant == Some(&ApInt::low_ones(bits, bits / 2)) => Some(Self::Exceeds),
            Op::ICmp(IntPredicate::Ult) if constant?.exact_log2() == Some(bits / 2) => Some(Self::Fits),
            Op::ICmp(IntPredicate::Slt) if amount == Some(0) => Some(Self::Sign),
            _ => None,
        }
    }
}

/// A value whose low half is `value`, if the top half of that is zero.
fn low_half(func: &Function, value: Value, half: Type) -> Option<Value> {
    let bits = half.bits();
    match func.expr(value)? {
        (Op::Cast(CastOp::ZExt), &[narrow]) if func.ty(narrow).bits() <= bits => Some(narrow),
        (Op::Binary(BinOp::And), &[whole, mask]) if func.as_int(mask) == Some(&ApInt::low_ones(2 * bits, bits)) => {
            Some(whole)
        }
        (Op::Binary(BinOp::LShr), &[_, amount]) if func.as_u64(amount)? >= bits.into() => Some(value),
        _ => None,
    }
}
