//! `memcpy`, `memmove`, `memset` and `memcmp`: a few accesses if the length is a small constant, else a call or a loop.

use ir::analysis::KnownBits;
use ir::{
    Access, Align, BinOp, CastOp, Flags, InstId, IntPredicate, Op, Shape, Signedness, Type, Value, ValueList, fold,
};

use super::bit_tricks::repeat_byte;
use super::sweep::{Legalizer, Node, Rewrite};

/// The most accesses that stand for one call. `memmove` holds all of its data in registers.
const MAX_COPIES: u32 = 8;
const MAX_FILLS: u32 = 16;
const MAX_COMPARISONS: u32 = 4;

/// The offset and type of each access.
type Chunks = Vec<(u32, Type)>;

fn routine(op: Op) -> &'static str {
    match op {
        Op::MemSet(_) => "memset",
        Op::MemMove(_) => "memmove",
        _ => "memcpy",
    }
}

impl Legalizer<'_> {
    pub fn bulk_memory(&mut self, node: &Node, access: Access) -> Rewrite {
        let [to, source, length] = [node.args[0], node.args[1], node.args[2]];
        match (node.op, self.chunks_of(node)) {
            (Op::MemSet(_), Some(chunks)) => self.fill(to, source, &chunks, access),
            (Op::MemMove(_), Some(chunks)) => self.copy(to, source, &chunks, access),
            (_, Some(chunks)) => {
                // Two whole registers at a time, which a target may move as a pair.
                let group = if chunks.get(1).is_some_and(|chunk| self.is_register(chunk.1) && chunk.1.is_vector()) {
                    2
                } else {
                    1
                };
                chunks.chunks(group).for_each(|chunks| self.copy(to, source, chunks, access));
            }
            (op, None) => {
                let source = if let Op::MemSet(_) = op { self.cast(CastOp::ZExt, source, Type::I32) } else { source };
                return self.call_for(routine(op), &[to, source, length], Shape::Void);
            }
        }
        Some(ValueList::new())
    }

    pub fn moves_in_loop(&self, node: &Node) -> bool {
        let may_call = self.target.has_libraries() && !self.may_recurse(node);
        (node.flags.contains(Flags::INLINE) || !may_call) && self.chunks_of(node).is_none()
    }

    /// One routine may forward to another. A constant length may be a struct's, where the source shows no call, so the
    /// other routine may in turn call this one.
    fn may_recurse(&self, node: &Node) -> bool {
        let caller = &self.cx.module.globals[self.id];
        caller.is_bulk_routine()
            && (*caller.name == *routine(node.op).as_bytes() || self.as_u64(node.args[2]).is_some())
    }

    /// Each round moves as much as both the alignment and the length allow. `memmove` runs backwards if it writes
    /// above what it reads.
    pub fn move_in_loop(&mut self, node: &Node, access: Access) {
        let [to, source, length] = [node.args[0], node.args[1], node.args[2]];
        let widest = self.target.widest_access();
        let divisor = 1 << KnownBits::of(self, length).max().trailing_zeros().min(widest.store_size().ilog2());
        let step = access.align.bytes().min(divisor);
        let ty = if step == widest.store_size().into() { widest } else { Type::int(8 * step as u32) };
        let (chunk, access) = ([(0, ty)], access.at_offset(step));

        let before = self.block();
        let (after, body) = (self.split_block(node.inst), self.add_block());
        self.switch_to(before);
        let (mut first, mut stride, mut end) = (self.zero(Type::I64), self.int(Type::I64, step as i64), length);
        if matches!(node.op, Op::MemMove(_)) {
            let [to, from] = [to, source].map(|pointer| self.cast(CastOp::AddrSpaceCast, pointer, Type::PTR));
            let goes_down = self.icmp(IntPredicate::Ugt, to, from);
            let (last, back) = (self.sub(length, stride), self.neg(stride));
            [first, stride, end] =
                [(last, first), (back, stride), (back, end)].map(|(down, up)| self.select(goes_down, down, up));
        }
        let is_empty = self.icmp_imm(IntPredicate::Eq, length, 0);
        self.branch(is_empty, after, body);

        self.switch_to(body);
        let phi = self.phi(Type::I64, &[]);
        let offset = self.result(phi);
        let mut at_offset = |base| {
            let ty = self.ty(base);
            if ty.is_ptr() { self.value(Op::PtrAdd { stride: 1 }, &[base, offset], ty) } else { base }
        };
        let (to, source) = (at_offset(to), at_offset(source));
        match node.op {
            Op::MemSet(_) => self.fill(to, source, &chunk, access),
            _ => self.copy(to, source, &chunk, access),
        }
        let next = self.add(offset, stride);
        let is_done = self.icmp(IntPredicate::Eq, next, end);
        self.branch(is_done, after, body);
        self.set_incoming(phi, [(before, first), (body, next)]);
    }

    fn chunks_of(&self, node: &Node) -> Option<Chunks> {
        let limit = if matches!(node.op, Op::MemSet(_)) { MAX_FILLS } else { MAX_COPIES };
        self.chunks(node.args[2], self.target.widest_access(), limit)
    }

    /// Covers a constant length. The last access may overlap the one before it.
    fn chunks(&self, length: Value, widest: Type, limit: u32) -> Option<Chunks> {
        let length =
            u32::try_from(self.as_u64(length)?).ok().filter(|&length| length <= limit * widest.store_size())?;
        let narrower = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().filter(|ty| ty.bits() < widest.bits());
        let mut types = narrower.chain([widest]);
        let Some(main) = types.clone().rfind(|ty| ty.store_size() <= length) else { return Some(Chunks::new()) };
        let mut chunks: Chunks =
            (0..length / main.store_size()).map(|index| (index * main.store_size(), main)).collect();
        let rest = length % main.store_size();
        if rest > 0 {
            let tail = types.find(|ty| ty.store_size() >= rest)?;
            chunks.push((length - tail.store_size(), tail));
        }
        Some(chunks)
    }

    /// Reads all before it writes any.
    fn copy(&mut self, to: Value, from: Value, chunks: &[(u32, Type)], access: Access) {
        let values: ValueList = chunks.iter().map(|&(offset, ty)| self.load_at(ty, from, offset, access)).collect();
        chunks.iter().zip(values).for_each(|(&(offset, _), value)| self.store_at(value, to, offset, access));
    }

    fn fill(&mut self, to: Value, byte: Value, chunks: &[(u32, Type)], access: Access) {
        for run in chunks.chunk_by(|a, b| a.1 == b.1) {
            let ty = run[0].1;
            let lane = self.resize(byte, Type::int(ty.element_bits()), Signedness::Unsigned);
            let lane = self.binary_bits(BinOp::Mul, lane, repeat_byte(1, ty.element_bits()));
            let lane = self.bits_as(lane, ty.element());
            let pattern = if ty.is_vector() { self.join_lanes(&vec![lane; ty.lanes() as usize], ty) } else { lane };
            run.iter().for_each(|&(offset, _)| self.store_at(pattern, to, offset, access));
        }
    }

    /// Replaces a call to the C library's `memcmp` or `bcmp` of which only equality is asked, and says if it did.
    pub fn inline_comparison(&mut self, call: InstId) -> bool {
        let &[_, a, b, length] = self.args(call) else { return false };
        if !matches!(self.cx.module.library_callee(self, call), Some(b"memcmp" | b"bcmp"))
            || self.types_of(&[a, b])[..] != [Type::PTR; 2]
            || self.results(call).len() != 1
            || !self.is_only_tested_for_zero(self.result(call))
        {
            return false;
        }
        let Some(chunks) = self.chunks(length, self.word, MAX_COMPARISONS) else { return false };

        self.stand_before(call);
        let (widest, ty) = (chunks.first().map_or(Type::I8, |chunk| chunk.1), self.ty(self.result(call)));
        let mut difference = self.zero(widest);
        for (offset, ty) in chunks {
            let [a, b] = [a, b].map(|pointer| self.load_at(ty, pointer, offset, Access::aligned(Align::ONE)));
            let here = self.xor(a, b);
            let here = self.cast(CastOp::ZExt, here, widest);
            difference = self.or(difference, here);
        }
        let differs = self.icmp_imm(IntPredicate::Ne, difference, 0);
        let result = self.cast(CastOp::ZExt, differs, ty);
        self.replace(call, &[result]);
        true
    }

    fn is_only_tested_for_zero(&self, value: Value) -> bool {
        let is_test = |user| {
            matches!(self.op(user), Op::ICmp(predicate) if predicate.is_equality())
                && fold::is_zero(self, self.args(user)[1])
        };
        self.ty(value).is_int() && self.users(value).all(is_test)
    }
}
