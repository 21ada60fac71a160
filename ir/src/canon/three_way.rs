//! Before: a test of the result of `llvm.scmp` or `llvm.ucmp`, or a switch on it. After: tests of its operands.
//!
//! Rust's `Ord::cmp` and C++'s `<=>` are nearly always used so, and the number itself takes five instructions to make.

use super::Subject;
use crate::edges::{EdgeEdits, remove_terminator};
use crate::{ApInt, BlockId, Builder, Function, InstId, IntPredicate, Op, Signedness, Value};

#[derive(Clone, Copy)]
struct Comparison {
    signedness: Signedness,
    operands: [Value; 2],
}

pub(super) fn run(subject: &mut Subject) {
    let mut edits = None;
    subject.for_each(
        |op| matches!(op, Op::ThreeWayCmp(_)),
        |func, inst| {
            let (Op::ThreeWayCmp(signedness), result) = (func.op(inst), func.result(inst)) else { return };
            let comparison = Comparison { signedness, operands: func.args_array(inst) };
            let outcomes = [-1, 0, 1].map(|number| ApInt::signed(func.ty(result).element_bits(), number));
            for user in func.users(result).collect::<Vec<_>>() {
                match (func.op(user), func.args(user)) {
                    (Op::ICmp(predicate), &[_, bound]) if let Some(bound) = func.as_int(bound) => {
                        let accepted = outcomes.each_ref().map(|outcome| predicate.holds(outcome, bound));
                        let test = comparison.test(&mut Builder::before(func, user), accepted);
                        func.supersede(func.result(user), test);
                    }
                    (Op::Switch, cases) => {
                        let case = |outcome| cases.iter().position(|&case| func.as_int(case) == Some(outcome));
                        let targets = outcomes.each_ref().map(|outcome| func.targets(user)[case(outcome).unwrap_or(0)]);
                        comparison.replace_switch(func, user, targets, edits.get_or_insert_default());
                    }
                    _ => {}
                }
            }
            func.remove_if_dead(inst);
        },
    );
    if let Some(edits) = edits {
        edits.finish(subject.func);
        subject.forget_control_flow();
    }
}

impl Comparison {
    /// `accepted` says whether the test holds for less, equal and greater.
    fn test(self, build: &mut Builder, accepted: [bool; 3]) -> Value {
        use IntPredicate::*;
        let predicate = match accepted {
            [true, false, false] => Slt,
            [true, true, false] => Sle,
            [false, true, false] => Eq,
            [true, false, true] => Ne,
            [false, true, true] => Sge,
            [false, false, true] => Sgt,
            [always, ..] => return build.int(crate::Type::I1, always.into()),
        };
        let [a, b] = self.operands;
        build.icmp(if self.signedness == Signedness::Signed { predicate } else { predicate.unsigned() }, a, b)
    }

    /// `targets` are those for less, equal and greater. The order is tested first, since equality is the rarest.
    fn replace_switch(self, func: &mut Function, switch: InstId, targets: [BlockId; 3], edits: &mut EdgeEdits) {
        let (block, loc, [less, equal, greater]) = (func.block_of(switch), func.loc(switch), targets);
        remove_terminator(func, switch);
        let mut build = Builder::at_end(func, block, loc);
        let is_greater = self.test(&mut build, targets.map(|target| target == greater));
        let mut other = if less == greater { equal } else { less };
        if less != greater && equal != greater && less != equal {
            other = edits.add_block(&mut build, block);
            let mut build = Builder::at_end(&mut build, other, loc);
            let is_equal = self.test(&mut build, [false, true, false]);
            build.branch(is_equal, equal, less);
        }
        build.branch(is_greater, greater, other);
    }
}
