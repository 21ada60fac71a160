//! Before: a loop that compares an induction variable with a bound. After: one that counts its rounds down to zero.
//!
//! The decrement's own flags then end the loop. That frees the bound's register, and leaves the carry alone.

use ir::analysis::{ExitTest, KnownBits, SimpleLoop};
use ir::{BinOp, Builder, CastOp, Function, IntPredicate, Op, Signedness, Type, Value};

use crate::Context;
use crate::legality::Operation;

/// Does nothing if the number of rounds is not known on entry.
pub(super) fn rewrite(func: &mut Function, cx: &Context, simple: &SimpleLoop) -> Option<()> {
    let test = simple.exit_test(func)?;
    let (branch, entry) = (func.terminator(simple.latch), func.terminator(simple.entering));
    let old_condition = func.def_inst(func.args(branch)[0]).filter(|&def| func.use_count(func.result(def)) == 1)?;
    let ty = Type::int(func.ty(test.bound).bits());
    let is_native = |op| cx.target.is_register_type(ty) && cx.target.supports(Operation::on(op, ty));
    is_native(Op::Binary(BinOp::LShr)).then_some(())?;
    let rounds = Rounds::of(func, simple, &test)?.build(&mut Builder::before(func, entry).folding(), &test, ty);

    let top = func.first_inst(simple.header)?;
    let phi = Builder::before(func, top).phi(ty, &[]);
    let predicate = if func.targets(branch)[0] == simple.header { IntPredicate::Ne } else { IntPredicate::Eq };
    let build = &mut Builder::before(func, branch);
    let left = build.binary_imm(BinOp::Add, build.result(phi), -1);
    let condition = build.icmp_imm(predicate, left, 0);
    func.set_incoming(phi, [(simple.entering, rounds), (simple.latch, left)]);
    func.set_arg(branch, 0, condition);
    func.remove_if_dead(old_condition);
    remove_if_unused(func, test.induction.value, test.induction.next);
    Some(())
}

/// Removes an induction variable that only feeds itself.
fn remove_if_unused(func: &mut Function, value: Value, next: Value) {
    if let (1, 1, Some(phi)) = (func.use_count(value), func.use_count(next), func.def_inst(value)) {
        let operands: Vec<_> = func.args(phi).iter().filter_map(|&arg| func.def_inst(arg)).collect();
        func.remove_inst(phi);
        operands.into_iter().for_each(|def| func.remove_if_dead(def));
    }
}

/// How a loop's number of rounds follows from the distance between its start and its bound.
struct Rounds {
    /// The step is a power of two.
    shift: u32,
    is_rising: bool,
}

impl Rounds {
    fn of(func: &Function, simple: &SimpleLoop, test: &ExitTest) -> Option<Self> {
        use IntPredicate::*;
        let (induction, step) = (test.induction, test.induction.constant_step(func)?);
        let shift = step.unsigned_abs().is_power_of_two().then_some(step.trailing_zeros())?;
        let never_wraps = |signedness| induction.never_wraps(func, signedness);
        let is_multiple = |value| (!&KnownBits::of(func, value).zeros).trailing_zeros() >= shift;
        let has_other_ends =
            || simple.blocks().len() > 1 || func.insts(simple.header).any(|inst| matches!(func.op(inst), Op::Call(_)));
        let is_known = match test.predicate {
            Ne if step == -1 && func.as_u64(test.bound) == Some(0) && test.tested == induction.next => false,
            Ne if is_multiple(induction.start) && is_multiple(test.bound) => true,
            _ if test.tested != induction.next => false,
            // A variable that stepped over its bound would go on until it wrapped, unless something else ended the loop.
            Ne => (never_wraps(Signedness::Signed) || never_wraps(Signedness::Unsigned)) && !has_other_ends(),
            Ult | Slt => step > 0 && never_wraps(test.predicate.signedness()),
            Sgt => step < 0 && never_wraps(Signedness::Signed),
            _ => false,
        };
        is_known.then_some(Self { shift, is_rising: step > 0 })
    }

    /// Zero stands for as many rounds as the type has values.
    fn build(&self, build: &mut Builder, test: &ExitTest, ty: Type) -> Value {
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
            let (has_room, none) = (build.icmp(test.predicate, start, bound), build.zero(ty));
            repeats = build.select(has_room, repeats, none);
        }
        build.binary_imm(BinOp::Add, repeats, 1)
    }
}
