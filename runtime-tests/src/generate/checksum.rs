//! Brings values and memory into the checksum. Each step is a bijection, so one wrong value always shows.

use ir::{
    Access, Align, BinOp, Builder, CallSite, CastOp, Def, Function, IntPredicate, Loc, Op, Signature, Symbol, TernOp,
    Type, Value,
};

use super::body::{Body, Scope};
use super::memory::{MAX_ACCESS_BYTES, Region};

/// `digest(checksum, start, end)` mixes one or more words of memory into a checksum.
pub(super) fn digest_signature() -> Signature {
    Signature::new([Type::I64, Type::PTR, Type::PTR], Type::I64)
}

pub(super) fn build_digest(func: &mut Function) {
    let (entry, again, exit) = (func.entry(), func.add_block(), func.add_block());
    let [initial, start, end] = [0, 1, 2].map(|index| func.params().at(index));
    let mut build = Builder::at_end(func, entry, Loc::UNKNOWN);
    build.jump(again);

    build.switch_to(again);
    let phis = [Type::I64, Type::PTR].map(|ty| build.phi(ty, &[]));
    let [checksum, cursor] = phis.map(|phi| build.result(phi));
    let word = build.load(Type::I64, cursor, Access::aligned(Align::ONE));
    let (checksum, cursor) = (mix(&mut build, BinOp::Add, checksum, word), build.offset(cursor, 8));
    build.set_incoming(phis[0], [(entry, initial), (again, checksum)]);
    build.set_incoming(phis[1], [(entry, start), (again, cursor)]);
    let is_done = build.icmp(IntPredicate::Eq, cursor, end);
    build.branch(is_done, exit, again);

    build.switch_to(exit);
    build.ret(&[checksum]);
}

fn mix(build: &mut Builder, op: BinOp, checksum: Value, word: Value) -> Value {
    let amount = build.int(Type::I64, 7);
    let rotated = build.value(Op::Ternary(TernOp::Fshl), &[checksum, checksum, amount], Type::I64);
    build.binary(op, rotated, word)
}

impl Body<'_, '_> {
    pub fn absorb(&mut self, value: Value) {
        let ty = self.build.ty(value);
        if ty.is_vector() && ty.lanes() <= 4 && self.rng.bool() {
            for index in 0..ty.lanes() {
                let index = self.build.int(Type::I32, index.into());
                let lane = self.build.value(Op::ExtractElement, &[value, index], ty.element());
                self.absorb(lane);
            }
            return;
        }
        let value = self.hide_nan_bits(value);
        let bits = self.build.cast(CastOp::Bitcast, value, Type::int(ty.bits()));
        for offset in (0..ty.bits()).step_by(64) {
            let rest = if offset == 0 { bits } else { self.build.binary_imm(BinOp::LShr, bits, offset) };
            let (word, op) = (self.convert_integer(rest, Type::I64), self.pick(&[BinOp::Add, BinOp::Sub, BinOp::Xor]));
            self.checksum = mix(&mut self.build, op, self.checksum, word);
        }
    }

    fn absorb_region(&mut self, Region { start, size, .. }: Region) {
        // A call would keep the object in memory.
        if self.is_naive() && size <= MAX_ACCESS_BYTES && self.build.def_inst(start).is_some() {
            return self.absorb_in_pieces(start, size);
        }
        let (whole, rest) = (size / 8 * 8, size as u32 % 8);
        let end = self.build.offset(start, whole as i64);
        if whole != 0 {
            let digest = self.build.address_of(Symbol::Global(self.program.digest));
            self.checksum =
                self.build.call(CallSite::new(digest_signature()), digest, &[self.checksum, start, end]).at(0);
        }
        if rest != 0 {
            let rest = self.build.load(Type::int(8 * rest), end, Access::aligned(Align::ONE));
            self.absorb(rest);
        }
    }

    fn absorb_in_pieces(&mut self, start: Value, size: u64) {
        let step = self.pick(&[4, 8, 8, 16]);
        for offset in (0..size).step_by(step as usize) {
            let (ty, address) =
                (Type::int(8 * step.min(size - offset) as u32), self.build.offset(start, offset as i64));
            let piece = self.build.load(ty, address, Access::aligned(Align::ONE));
            self.absorb(piece);
        }
    }

    pub fn absorb_global_data(&mut self) {
        (0..self.program.data.len()).for_each(|index| self.absorb_region(self.regions[index]));
        self.objects.clone().into_iter().for_each(|object| self.absorb_object(object));
    }

    /// Absorbs what has come into scope since `scope`, unless it is known to be used, and forgets it.
    pub fn leave(&mut self, scope: Scope) {
        for value in self.pool.split_off(scope.values) {
            if !self.is_surely_used(value) {
                self.absorb(value);
            }
        }
        for cell in self.cells.split_off(scope.cells) {
            let value = self.build.load(cell.ty, cell.address, Access::aligned(cell.align));
            self.absorb(value);
        }
        for region in self.regions.split_off(scope.regions).into_iter().filter(|region| region.is_local) {
            self.absorb_region(region);
        }
        self.objects.split_off(scope.objects).into_iter().rev().for_each(|object| self.end_object(object));
    }

    /// A user in another block may never run.
    fn is_surely_used(&self, value: Value) -> bool {
        let home = match self.build.def(value) {
            Def::Inst(inst) => self.build.block_of(inst),
            Def::Param => self.build.entry(),
            Def::Constant(_) | Def::Placeholder => return true,
        };
        self.build.users(value).any(|user| self.build.block_of(user) == home || self.build.op(user) == Op::Phi)
    }

    /// Leaves every scope, and adds the function's checksum to the program's.
    pub fn end_function(&mut self) {
        self.leave(Scope::default());
        let (address, access) =
            (self.build.address_of(Symbol::Global(self.program.total)), Access::aligned(Align::at_least(8)));
        let total = self.build.load(Type::I64, address, access);
        let total = mix(&mut self.build, BinOp::Add, total, self.checksum);
        self.build.store(total, address, access);
    }
}
