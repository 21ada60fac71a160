//! The two ways out of an `invoke`, and what its pad catches.
//!
//! The call itself ends its block and defines nothing. Each successor has no other predecessor, and starts with a marker
//! that defines what arrives there in registers: the results, or the exception and its selector.

use ir::unwinding::Clause;
use ir::{InstId, Op, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::Native;
use crate::code::{Test, TypeNumber};
use crate::machine::{Arg, PhysReg};

impl<T: Native> Selector<'_, T> {
    /// `regs` are where the unwinder leaves the exception and the selector.
    pub fn select_pad(&mut self, pad: InstId, regs: [PhysReg; 2]) {
        let mut arrivals = SmallVec::new();
        for (result, from) in self.func.results(pad).zip(regs) {
            if self.is_wanted(result) {
                let reg = self.arriving(self.func.ty(result), from, &mut arrivals);
                self.define(result, reg);
            }
        }
        self.mark_arrivals(&arrivals);
    }

    /// The selector that a pad gets when it catches this type.
    pub fn type_number(&mut self, ty: Value) -> TypeNumber {
        TypeNumber(self.machine.catalog.types.insert_full(self.func.as_global(ty)).0 as u32 + 1)
    }

    pub(super) fn mark_arrivals(&mut self, arrivals: &[Arg]) {
        if !arrivals.is_empty() {
            self.effect(T::MARKER, arrivals);
        }
    }

    /// Ends the block at the call just before `code[rest..]`, and moves that code to the top of the normal successor.
    pub(super) fn finish_invoke(&mut self, invoke: InstId, rest: usize) {
        let normal = self.successors()[0];
        self.machine.blocks[normal].insts.splice(..0, self.code.drain(rest..));

        let (func, pad) = (self.func, self.func.landing_pad(self.func.targets(invoke)[1]));
        let test = |clause| match clause {
            Clause::Catch(ty) => Test::Catch(self.type_number(ty)),
            Clause::Filter(types) => Test::Filter(types.iter().map(|&ty| self.type_number(ty)).collect()),
        };
        let mut tests: Vec<Test> = func.clauses(pad).map(test).collect();
        if !tests.is_empty() && func.op(pad) == (Op::LandingPad { cleanup: true }) {
            tests.push(Test::Cleanup);
        }
        self.machine.pads[self.block] = Some(self.machine.catalog.add_pad(tests));
    }
}
