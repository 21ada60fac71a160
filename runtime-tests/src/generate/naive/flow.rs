//! Control flow as C spells it: loops that test at the top, and branches whose outcome follows from earlier ones.

use ir::{Access, Align, ApInt, BinOp, Flags, IntPredicate, Layout, Op, Type, Value, eval};
use strum::IntoEnumIterator;

use crate::generate::body::Body;
use crate::generate::palette::{interesting, machine_int};

const MAX_TRIPS: u32 = 6;

/// A scalar that a front end keeps in memory, or an earlier pass has left in SSA values.
#[derive(Clone, Copy)]
struct Variable {
    ty: Type,
    slot: Option<Value>,
}

/// `for (i = start; i predicate limit; i += step)`.
struct Count {
    start: Value,
    predicate: IntPredicate,
    limit: Value,
    step: i64,
    /// Set if the counter runs up from zero and stays below this.
    bound: Option<u64>,
}

/// Branches.
impl Body<'_, '_> {
    /// Each arm gives new values for `variables`, and the phis of those are returned.
    pub(super) fn if_else(
        &mut self,
        condition: Value,
        variables: &[Value],
        mut arm: impl FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let (blocks, exit, checksum) = ([(); 2].map(|()| self.build.add_block()), self.node(variables), self.checksum);
        self.branch(condition, blocks[0], blocks[1]);
        for (block, holds) in blocks.into_iter().zip([true, false]) {
            self.build.switch_to(block);
            self.checksum = checksum;
            let (scope, values) = (self.scope(), self.nested(|body| arm(body, holds)));
            self.leave(scope);
            self.edge(&exit, &values);
            self.build.jump(exit.block);
        }
        self.enter(&exit)
    }

    pub(super) fn if_then(&mut self, condition: Value, mut arm: impl FnMut(&mut Self)) {
        self.if_else(condition, &[], |body, holds| {
            if holds {
                arm(body);
            }
            Vec::new()
        });
    }

    /// Makes the checksum show that control came this way.
    fn leave_mark(&mut self) {
        let mark = self.build.int(Type::I64, self.rng.i64(1..1000));
        self.absorb(mark);
        self.statements(1);
    }

    fn variable(&mut self, ty: Type) -> Variable {
        let layout = Layout { size: 8, align: Align::at_least(8) };
        Variable { ty, slot: self.chance(70).then(|| self.build.stack_slot(layout)) }
    }

    fn assign(&mut self, variable: Variable, value: Value) -> Value {
        variable.slot.map(|slot| self.build.store(value, slot, Access::aligned(Align::at_least(8))));
        value
    }

    /// `in_ssa` is its value if it has no slot.
    fn read(&mut self, variable: Variable, in_ssa: Value) -> Value {
        variable.slot.map_or(in_ssa, |slot| self.build.load(variable.ty, slot, Access::aligned(Align::at_least(8))))
    }

    /// Tests of the same operands, or nearly, within and after one another.
    pub(super) fn correlated_branches(&mut self) {
        let ty = self.int_type(Type::I1);
        let operands = match self.rng.bool() {
            true => self.comparands(ty),
            false => [self.below_or_any(ty), self.build.int(ty, self.rng.i64(0..2))],
        };
        let predicate = self.int_predicate();
        let (first, variable) = (self.short_circuit(predicate, operands), self.variable(Type::I32));

        // The variable is set on one side only, and read only where the same test holds.
        let unset = self.build.poison(Type::I32);
        let set = self.if_else(first, &[unset], |body, holds| {
            let related = body.related_test(predicate, operands);
            body.if_then(related, Self::leave_mark);
            let value = holds.then(|| body.operand(Type::I32));
            vec![value.map_or(unset, |value| body.assign(variable, value))]
        });
        self.nested(|body| body.statements(1));
        let related = self.related_test(predicate, operands);
        self.if_then(related, Self::leave_mark);
        self.if_then(first, |body| {
            let value = body.read(variable, set[0]);
            body.absorb(value);
        });
    }

    fn below_or_any(&mut self, ty: Type) -> Value {
        if ty.bits() >= 8 { self.below(ty, 4) } else { self.value(ty) }
    }

    fn related_test(&mut self, predicate: IntPredicate, [a, mut b]: [Value; 2]) -> Value {
        if let Some(bound) = self.build.as_int(b).cloned() {
            let ty = self.build.ty(b);
            b = self.build.splat_bits(ty, &bound + &ApInt::signed(ty.bits(), self.rng.i8(-1..=1)));
        }
        let predicate = if self.chance(40) { predicate } else { self.int_predicate() };
        if self.chance(20) { self.build.icmp(predicate, b, a) } else { self.build.icmp(predicate, a, b) }
    }

    /// The test alone, or as the left side of `&&` or `||`.
    fn short_circuit(&mut self, predicate: IntPredicate, [a, b]: [Value; 2]) -> Value {
        let test = self.build.icmp(predicate, a, b);
        if self.chance(60) {
            return test;
        }
        let decisive = self.rng.bool();
        let arm = |body: &mut Self, holds| match holds == decisive {
            true => vec![body.build.int(Type::I1, -i64::from(holds))],
            false => vec![body.condition(Type::I1)],
        };
        self.if_else(test, &[test], arm)[0]
    }

    /// Branches set a state, mostly to constants, and a `switch` or a test of it follows.
    pub(super) fn dispatch_on_state(&mut self) {
        let ty = machine_int(&mut self.rng);
        let variable = self.variable(ty);
        let state = self.set_state(variable, 2);
        if self.chance(30) {
            self.nested(|body| body.statements(1));
        }
        let state = self.read(variable, state);
        if self.chance(40) {
            let (predicate, bound) = (self.int_predicate(), self.rng.i64(0..4));
            let test = self.build.icmp_imm(predicate, state, bound);
            return self.if_then(test, Self::leave_mark);
        }
        let nodes: Vec<_> = (0..4).map(|_| self.node(&[])).collect();
        let args: Vec<_> = [state].into_iter().chain((0..3).map(|case| self.build.int(ty, case))).collect();
        let mut targets: Vec<_> = nodes.iter().map(|node| node.block).collect();
        self.rng.shuffle(&mut targets);
        nodes.iter().for_each(|node| self.edge(node, &[]));
        self.build.inst(Op::Switch, &args, &[], &targets);
        for (node, next) in nodes.iter().zip(&nodes[1..]) {
            let (scope, _) = (self.scope(), self.enter(node));
            self.nested(Self::leave_mark);
            self.leave(scope);
            let next = if self.chance(25) { next } else { &nodes[3] };
            self.edge(next, &[]);
            self.build.jump(next.block);
        }
        self.enter(&nodes[3]);
    }

    fn set_state(&mut self, variable: Variable, depth: u32) -> Value {
        if depth == 0 || depth == 1 && self.rng.bool() {
            let state = if self.chance(80) {
                self.build.int(variable.ty, self.rng.i64(0..4))
            } else {
                self.below(variable.ty, 4)
            };
            return self.assign(variable, state);
        }
        let (condition, like) = (self.condition(Type::I1), self.build.zero(variable.ty));
        self.if_else(condition, &[like], |body, _| vec![body.set_state(variable, depth - 1)])[0]
    }

    pub(super) fn early_return(&mut self) {
        let Some(exit) = self.exit else { return self.store() };
        let (condition, leaving, staying) = (self.condition(Type::I1), self.build.add_block(), self.build.add_block());
        self.branch(condition, leaving, staying);
        self.build.switch_to(leaving);
        let kept = (self.pool.clone(), self.regions.clone(), self.cells.clone(), self.objects.clone(), self.checksum);
        exit(self);
        (self.pool, self.regions, self.cells, self.objects, self.checksum) = kept;
        self.build.switch_to(staying);
    }
}

/// Loops.
impl Body<'_, '_> {
    /// One that may run no time at all, and may have a `break` or a `continue`.
    pub(super) fn while_loop(&mut self) {
        let ty = machine_int(&mut self.rng);
        let count = if self.chance(60) { self.constant_count(ty) } else { self.variable_count(ty) };
        let counter = self.variable(ty);
        let mut variables = self.initial_variables();
        variables.push(self.assign(counter, count.start));
        let [header, latch, exit] = [(); 3].map(|()| self.node(&variables));
        self.edge(&header, &variables);
        self.build.jump(header.block);

        let variables = self.enter(&header);
        let (&in_ssa, carried) = variables.split_last().expect("the counter has a phi");
        let (index, inside) = (self.read(counter, in_ssa), self.build.add_block());
        let goes_on = self.build.icmp(count.predicate, index, count.limit);
        self.edge(&exit, &variables);
        self.branch(goes_on, inside, exit.block);

        self.build.switch_to(inside);
        let (scope, index) = (self.scope(), self.read(counter, in_ssa));
        let mut next = self.loop_body(&count, index, carried);
        next.push(in_ssa);
        let jumps = self.chance(30).then(|| self.condition(Type::I1));
        self.leave(scope);
        if let Some(condition) = jumps {
            let (target, rest) = (self.pick(&[&exit, &latch]), self.build.add_block());
            self.edge(target, &next);
            self.branch(condition, target.block, rest);
            self.build.switch_to(rest);
            self.nested(Self::leave_mark);
            self.leave(scope);
        }
        self.edge(&latch, &next);
        self.build.jump(latch.block);

        let mut next = self.enter(&latch);
        let index = self.read(counter, in_ssa);
        let advanced = self.build.binary_imm(BinOp::Add, index, count.step);
        *next.last_mut().expect("the counter has a phi") = self.assign(counter, advanced);
        self.edge(&header, &next);
        self.build.jump(header.block);

        let mut results = self.enter(&exit);
        let last = results.pop().expect("the counter has a phi");
        results.extend(self.chance(30).then(|| self.read(counter, last)));
        self.pool.extend(results);
    }

    fn loop_body(&mut self, count: &Count, index: Value, carried: &[Value]) -> Vec<Value> {
        let counters = self.counters.len();
        self.counters.extend(count.bound.map(|bound| (index, bound)));
        self.pool.push(index);
        if count.bound.is_some() && self.chance(40) {
            self.trap_without_trips(count.limit);
        }
        self.nested(Self::read_modify_write);
        let next = self.update(carried);
        self.counters.truncate(counters);
        next
    }

    /// Something invariant that is undefined if `trips` is zero, and so must stay behind the loop's test.
    fn trap_without_trips(&mut self, trips: Value) {
        let value = if self.rng.bool() {
            let (dividend, op) = (self.value(self.build.ty(trips)), self.pick(&[BinOp::UDiv, BinOp::SRem]));
            self.build.binary(op, dividend, trips)
        } else {
            let (is_empty, far) = (self.build.icmp_imm(IntPredicate::Eq, trips, 0), self.build.zero(Type::PTR));
            let near = self.window(4, Align::ONE).start;
            let address = self.build.select(is_empty, far, near);
            self.build.load(Type::I32, address, Access::aligned(Align::ONE))
        };
        self.pool.push(value);
    }

    fn variable_count(&mut self, ty: Type) -> Count {
        let bound = self.rng.u32(2..=MAX_TRIPS);
        let (start, limit) = (self.build.zero(ty), self.below(ty, bound + 1));
        let predicate = self.pick(&[IntPredicate::Slt, IntPredicate::Ult, IntPredicate::Ne]);
        Count { start, predicate, limit, step: 1, bound: Some(bound.into()) }
    }

    /// The counter may wrap, and the test is any that holds for just so many trips.
    fn constant_count(&mut self, ty: Type) -> Count {
        let (trips, step) = (self.rng.u32(..=MAX_TRIPS), self.pick(&[1, 1, 1, 1, -1, 2, -3, 16]));
        let start = if self.chance(60) { ApInt::zero(ty.bits()) } else { interesting(&mut self.rng, ty) };
        let after = |trips: i64| &start + &ApInt::signed(ty.bits(), trips * step);
        let end = after(trips.into());
        let limits = [after(i64::from(trips) - 1), &end - &ApInt::one(ty.bits()), end];
        let is_exact = |(predicate, limit): &(IntPredicate, ApInt)| {
            let holds = |trip: u32| eval::int::compare(*predicate, Flags::empty(), &after(trip.into()), limit);
            (0..=trips).all(|trip| holds(trip).is_ok_and(|holds| holds == (trip < trips)))
        };
        let tests = IntPredicate::iter().flat_map(|predicate| limits.clone().map(|limit| (predicate, limit)));
        let (predicate, limit) = self.rng.choice(tests.filter(is_exact).collect::<Vec<_>>()).expect("`ne` is exact");

        // Only a limit that is the number of trips can stand for it.
        let is_plain = start.is_zero() && step == 1 && limit == ApInt::new(ty.bits(), trips);
        let [start, limit] = [start, limit].map(|bits| self.build.splat_bits(ty, bits));
        Count { start, predicate, limit, step, bound: is_plain.then_some(trips.into()) }
    }
}
