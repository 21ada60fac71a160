//! Float operations on one lane. Signs, compares and classes are exact; arithmetic is an unknown function to the solver.

use anyhow::{Result, bail};
use ir::eval::float;
use ir::{ApInt, BinOp, CastOp, Flags, FloatKind, FloatPredicate, MathFn, Op, TernOp, Type, UnOp};

use super::{Lane, Run};
use crate::prove::logic::{Question, Role, Term};

pub(super) struct Format {
    infinity: Term,
}

impl Format {
    pub fn of(ty: Type) -> Result<Self> {
        let Some(kind) = ty.float_kind().filter(|&kind| kind != FloatKind::Fp80) else { bail!("tests of {ty}") };
        Ok(Self { infinity: Term::constant(ApInt::new(kind.bits() - 1, float::from_f64(kind, f64::INFINITY))) })
    }

    pub fn is_nan(&self, a: Term) -> Term {
        self.infinity.below(magnitude(a))
    }

    fn compare(&self, predicate: FloatPredicate, a: Term, b: Term) -> Term {
        let unordered = self.is_nan(a) | self.is_nan(b);
        let equal = a.equals(b) | magnitude(a).is_zero() & magnitude(b).is_zero();
        let rank = |a: Term| (!a.sign()).above(a.sign().choose(!magnitude(a), magnitude(a)));
        let holds = |outcome| Term::truth(predicate.holds(outcome));
        let [less, same, greater] = [-1, 0, 1].map(|order| holds(Some(order.cmp(&0))));
        unordered.choose(holds(None), equal.choose(same, rank(a).below(rank(b)).choose(less, greater)))
    }

    /// The mask is that of `llvm.is.fpclass`.
    fn is_in(&self, mask: u16, a: Term) -> Term {
        let has = |bit: u32| Term::truth(mask >> bit & 1 == 1);
        let by_sign = |steps_from_zero: u32| a.sign().choose(has(5 - steps_from_zero), has(6 + steps_from_zero));
        let fraction_bits = self.infinity.as_constant().map_or(0, |bits| bits.trailing_zeros());
        let is_normal = !(magnitude(a) >> self.infinity.like(fraction_bits.into())).is_zero();
        let finite = magnitude(a).is_zero().choose(by_sign(0), is_normal.choose(by_sign(2), by_sign(1)));
        let ordered = magnitude(a).equals(self.infinity).choose(by_sign(3), finite);
        self.is_nan(a).choose(a.slice(fraction_bits - 1, 1).choose(has(1), has(0)), ordered)
    }
}

fn magnitude(a: Term) -> Term {
    a.slice(0, a.width() - 1)
}

impl Run<'_> {
    /// `from` and `to` are the types of the first operand and the result.
    pub(super) fn float_lane(&mut self, op: Op, flags: Flags, args: &[Term], from: Type, to: Type) -> Result<Lane> {
        let (a, ask) = (args[0], |op, args: &[Term]| Lane::ask(Question::Float(op, from, to), args, to.bits()));
        let mut lane = match op {
            Op::Unary(UnOp::FNeg) => Lane::defined((!a.sign()).above(magnitude(a))),
            Op::Unary(UnOp::FAbs) => Lane::defined(magnitude(a).zext(a.width())),
            Op::Binary(BinOp::CopySign) => Lane::defined(args[1].sign().above(magnitude(a))),
            Op::FCmp(predicate) => Lane::defined(Format::of(from)?.compare(predicate, a, args[1])),
            Op::IsFpClass(mask) => Lane::defined(Format::of(from)?.is_in(mask, a)),
            Op::Math(MathFn::Frexp | MathFn::Modf | MathFn::SinCos) => bail!("float functions with two results"),
            _ => {
                self.doubts("float arithmetic");
                self.makes_nans = true;
                match op {
                    Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => ask(op, args),
                    Op::Ternary(TernOp::FMulAdd) => {
                        let product = ask(Op::Binary(BinOp::FMul), &args[..2]).bits;
                        let apart = ask(Op::Binary(BinOp::FAdd), &[product, args[2]]).bits;
                        Lane::defined(
                            self.choice(Role::Choice, 1).choose(ask(Op::Ternary(TernOp::Fma), args).bits, apart),
                        )
                    }
                    _ => Lane::new(ask(op, args).bits, a.sign() & Term::truth(flags.contains(Flags::NNEG))),
                }
            }
        };
        let has_int_operand = matches!(op, Op::Math(MathFn::Powi | MathFn::Ldexp));
        let operands = args[..args.len() - usize::from(has_int_operand)].iter().map(|&arg| (from, arg));
        for (ty, bits) in operands.chain([(to, lane.bits)]).filter(|(ty, _)| ty.is_float()) {
            for (flag, classes) in [(Flags::NNAN, float::CLASS_NAN), (Flags::NINF, float::CLASS_INFINITE)] {
                if flags.contains(flag) {
                    lane = lane.poison_if(Format::of(ty)?.is_in(classes, bits));
                }
            }
        }
        Ok(lane)
    }
}
