//! `atomicrmw` as a loop around `cmpxchg`, and a narrow `cmpxchg` as a loop around that of the word that holds it.
//! What is wider than a pointer, or may cross a cache line, is left to libatomic.

use ir::{
    Access, Align, AtomicOrdering, BinOp, CastOp, Diagnostic, InstId, IntPredicate, Op, RmwOp, Shape, Type, Value,
    ValueList,
};

use super::sweep::{Legalizer, Node, Rewrite};

/// A pointer's size.
const LOCK_FREE_BYTES: u32 = 8;

/// C's numbers for an ordering, and for what is left of it in a `cmpxchg` that fails.
fn memory_orders(ordering: AtomicOrdering) -> [i64; 2] {
    match ordering {
        AtomicOrdering::Unordered | AtomicOrdering::Monotonic => [0, 0],
        AtomicOrdering::Acquire => [2, 2],
        AtomicOrdering::Release => [3, 0],
        AtomicOrdering::AcqRel => [4, 2],
        AtomicOrdering::SeqCst => [5, 5],
    }
}

impl Legalizer<'_> {
    pub fn is_for_libatomic(&self, inst: InstId) -> ir::Result<bool> {
        let (access, value) = match self.op(inst) {
            Op::Store(access) => (access, self.args(inst)[0]),
            Op::Load(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access) => (access, self.results(inst).at(0)),
            _ => return Ok(false),
        };
        if access.atomic.is_none() {
            return Ok(false);
        }
        let size = self.ty(value).store_size();
        let is_misaligned = access.align.bytes() < size.into();
        if is_misaligned && !self.target.has_libraries() {
            return Err(Diagnostic::unsupported(self.loc(inst), "an atomic access aligned to less than its size"));
        }
        Ok(self.target.has_libraries() && (is_misaligned || size > LOCK_FREE_BYTES))
    }

    /// Calls the function for objects of any size, which takes and gives values through pointers.
    pub fn call_libatomic(&mut self, node: &Node) -> Rewrite {
        let (name, pointer, values, access) = match (node.op, &node.args[..]) {
            (Op::Load(access), &[pointer]) => ("__atomic_load", pointer, &[][..], access),
            (Op::Store(access), [value, pointer]) => ("__atomic_store", *pointer, std::slice::from_ref(value), access),
            (Op::CmpXchg(access), [pointer, values @ ..]) => ("__atomic_compare_exchange", *pointer, values, access),
            _ => return None,
        };
        let (slots, accesses): (ValueList, Vec<_>) = (0..values.len().max(1)).map(|_| self.slot_for(node.ty)).unzip();
        let in_slot = accesses[0];
        values.iter().zip(&slots).for_each(|(&value, &slot)| _ = self.store(value, slot, in_slot));

        let is_exchange = matches!(node.op, Op::CmpXchg(_));
        let size = self.int(Type::I64, node.ty.store_size().into());
        let orders = memory_orders(access.atomic?).map(|order| self.int(Type::I32, order));
        let args = [&[size, pointer], &slots[..], &orders[..if is_exchange { 2 } else { 1 }]].concat();
        let succeeded = self.call_for(name, &args, if is_exchange { Type::I1.into() } else { Shape::Void })?;
        let found = (!node.results.is_empty()).then(|| self.load(node.ty, slots[0], in_slot));
        Some(found.into_iter().chain(succeeded).collect())
    }

    pub fn updates_in_loop(&self, node: &Node, op: RmwOp, access: Access) -> bool {
        let int = Type::int(node.ty.bits().min(Type::MAX_INT_BITS));
        let is_integer_exchange = op == RmwOp::Xchg && !node.ty.is_int();
        !is_integer_exchange && (self.has(Op::CmpXchg(access), int, Type::PTR) || self.exchanges_in_word(int, access))
    }

    pub fn exchanges_in_word(&self, ty: Type, access: Access) -> bool {
        let of_word = Op::CmpXchg(Access { align: Align::at_least(4), ..access });
        let is_inside_word = matches!(ty, Type::I8 | Type::I16) && access.align.bytes() >= ty.store_size().into();
        is_inside_word && self.has(of_word, Type::I32, Type::PTR)
    }

    /// Guesses the word's other bits, and tries again for as long as only that guess was wrong.
    pub fn exchange_in_word(&mut self, node: &Node, access: Access) -> [Value; 2] {
        let (pointer, before) = (node.args[0], self.block());
        let (after, body) = (self.split_block(node.inst), self.add_block());
        let access = Access { align: Align::at_least(4), tbaa: None, ..access };
        self.switch_to(before);
        let address = self.bits_of(pointer);
        let offset = self.binary_imm(BinOp::And, address, 3);
        let (back, ty) = (self.neg(offset), self.ty(pointer));
        let word = self.value(Op::PtrAdd { stride: 1 }, &[pointer, back], ty);
        let offset = self.cast(CastOp::Trunc, offset, Type::I32);
        let shift = self.binary_imm(BinOp::Shl, offset, 3);
        let [mask, expected, new] = [self.int(node.ty, -1), node.args[1], node.args[2]].map(|narrow| {
            let wide = self.cast(CastOp::ZExt, narrow, Type::I32);
            self.shl(wide, shift)
        });
        let (outside, first_guess) = (self.not(mask), self.zero(Type::I32));
        self.jump(body);

        self.switch_to(body);
        let phi = self.phi(Type::I32, &[]);
        let guess = self.result(phi);
        let args = [word, self.or(guess, expected), self.or(guess, new)];
        let (seen, succeeded) = self.pair(Op::CmpXchg(access), &args, [Type::I32, Type::I1]);
        let others = self.and(seen, outside);
        let old = self.binary(BinOp::LShr, seen, shift);
        let old = self.cast(CastOp::Trunc, old, node.ty);
        let guessed_right = self.icmp(IntPredicate::Eq, others, guess);
        self.branch(guessed_right, after, body);
        self.set_incoming(phi, [(before, first_guess), (body, others)]);
        [old, succeeded]
    }

    pub fn update_in_loop(&mut self, node: &Node, op: RmwOp, access: Access) -> Value {
        let (pointer, int, before) = (node.args[0], Type::int(node.ty.bits()), self.block());
        let (after, body) = (self.split_block(node.inst), self.add_block());
        self.switch_to(before);
        let first = self.load(int, pointer, Access { atomic: Some(AtomicOrdering::Monotonic), ..access });
        self.jump(body);

        self.switch_to(body);
        let phi = self.phi(int, &[]);
        let expected = self.result(phi);
        let old = self.bits_as(expected, node.ty);
        let new = self.updated(op, old, node.args[1]);
        let new = self.bits_of(new);
        let (seen, is_done) = self.pair(Op::CmpXchg(access), &[pointer, expected, new], [int, Type::I1]);
        self.branch(is_done, after, body);
        self.set_incoming(phi, [(before, first), (body, seen)]);
        old
    }

    fn updated(&mut self, op: RmwOp, old: Value, operand: Value) -> Value {
        match op {
            RmwOp::Xchg => operand,
            RmwOp::Nand => {
                let both = self.and(old, operand);
                self.not(both)
            }
            RmwOp::UIncWrap => {
                let (next, zero) = (self.binary_imm(BinOp::Add, old, 1), self.binary_imm(BinOp::And, old, 0));
                let is_below = self.icmp(IntPredicate::Ult, old, operand);
                self.select(is_below, next, zero)
            }
            RmwOp::UDecWrap => {
                let previous = self.binary_imm(BinOp::Sub, old, 1);
                self.binary(BinOp::UMin, previous, operand)
            }
            RmwOp::USubCond => {
                // A difference that wraps is above the old value.
                let difference = self.binary(BinOp::Sub, old, operand);
                self.binary(BinOp::UMin, difference, old)
            }
            _ => self.binary(op.arithmetic().expect("the others are one operation"), old, operand),
        }
    }
}
