//! How a loop's number of rounds follows from the distance between its start and its bound.

use super::{ExitTest, KnownBits, SimpleLoop};
use crate::{BinOp, Builder, CastOp, Function, IntPredicate, Op, Signedness, Type, Value};

pub struct Rounds {
    test: ExitTest,
    /// The step is a power of two.
    shift: u32,
    is_rising: bool,
    /// The variable goes by ones, and the step of its first round may wrap. No later one can, as the bound comes first.
    may_wrap_at_first: bool,
}

impl Rounds {
    pub fn of(func: &Function, simple: &SimpleLoop, test: ExitTest) -> Option<Self> {
        use IntPredicate::*;
        let (induction, step) = (test.induction, test.induction.constant_step(func)?);
        let shift = step.unsigned_abs().is_power_of_two().then_some(step.trailing_zeros())?;
        let never_wraps = |signedness| induction.never_wraps(func, signedness);
        let is_multiple = |value| (!&KnownBits::of(func, value).zeros).trailing_zeros() >= shift;
        let has_other_ends =
            || simple.blocks().len() > 1 || func.insts(simple.header).any(|inst| matches!(func.op(inst), Op::Call(_)));
        let is_towards_bound = match test.predicate {
            Ult | Slt => step > 0,
            Ugt | Sgt => step < 0,
            _ => false,
        };
        // `nuw` says nothing of a falling variable, which adds a large number.
        let stays_in_range = is_towards_bound && test.predicate != Ugt && never_wraps(test.predicate.signedness());
        let may_wrap_at_first = is_towards_bound && !stays_in_range && shift == 0;
        let is_known = match test.predicate {
            Ne if is_multiple(induction.start) && is_multiple(test.bound) => true,
            _ if test.tested != induction.next => false,
            // A variable that stepped over its bound would go on until it wrapped, unless something else ended the loop.
            Ne => (never_wraps(Signedness::Signed) || never_wraps(Signedness::Unsigned)) && !has_other_ends(),
            _ => stays_in_range || may_wrap_at_first,
        };
        is_known.then_some(Self { test, shift, is_rising: step > 0, may_wrap_at_first })
    }

    /// Zero stands for as many rounds as the type has values.
    pub fn build(&self, build: &mut Builder) -> Value {
        let (test, ty) = (self.test, Type::int(build.ty(self.test.bound).bits()));
        let [start, bound] = [test.induction.start, test.bound].map(|value| build.cast(CastOp::PtrToInt, value, ty));
        let distance = if self.is_rising { build.sub(bound, start) } else { build.sub(start, bound) };
        if test.predicate == IntPredicate::Ne && test.tested == test.induction.next && self.shift == 0 {
            return distance;
        }
        // The first round is left out, which rounds up, and keeps a whole turn of the type from looking like none.
        let distance =
            if test.tested == test.induction.next { build.binary_imm(BinOp::Add, distance, -1) } else { distance };
        let mut repeats = build.binary_imm(BinOp::LShr, distance, self.shift);
        if test.predicate != IntPredicate::Ne {
            let step = if self.is_rising { 1 } else { -1 };
            let first = if self.may_wrap_at_first { build.binary_imm(BinOp::Add, start, step) } else { start };
            let (has_room, none) = (build.icmp(test.predicate, first, bound), build.zero(ty));
            repeats = build.select(has_room, repeats, none);
        }
        build.binary_imm(BinOp::Add, repeats, 1)
    }
}
