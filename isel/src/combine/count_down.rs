//! Before: a loop that compares an induction variable with a bound. After: one that counts its rounds down to zero.
//!
//! The decrement's own flags then end the loop. That frees the bound's register, and leaves the carry alone.

use ir::analysis::{Rounds, SimpleLoop};
use ir::{BinOp, Builder, Function, IntPredicate, Op, Type, Value};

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
    let ends_at_zero = func.as_u64(test.bound) == Some(0) && test.tested == test.induction.next;
    (!ends_at_zero || test.predicate != IntPredicate::Ne || test.induction.constant_step(func) != Some(-1))
        .then_some(())?;
    let rounds = Rounds::of(func, simple, test)?.build(&mut Builder::before(func, entry).folding());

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
