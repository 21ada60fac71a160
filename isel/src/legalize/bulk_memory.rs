//! `memcpy`, `memmove`, `memset` and `memcmp`: a few accesses if the length is a small constant, else a call.

use ir::{
    Access, Align, BinOp, CastOp, Constant, InstId, IntPredicate, Op, Shape, Signedness, Symbol, Type, Value,
    ValueList, fold,
};

use super::bit_tricks::repeat_byte;
use super::sweep::{Legalizer, Node, Rewrite};

/// The most accesses that stand for one call. `memmove` holds all of its data in registers.
const MAX_COPIES: u32 = 8;
const MAX_FILLS: u32 = 16;
const MAX_COMPARISONS: u32 = 4;

/// The offset and type of each access.
type Chunks = Vec<(u32, Type)>;

impl Legalizer<'_> {
    pub fn bulk_memory(&mut self, node: &Node, access: Access) -> Rewrite {
        let [to, source, length] = [node.args[0], node.args[1], node.args[2]];
        let limit = if matches!(node.op, Op::MemSet(_)) { MAX_FILLS } else { MAX_COPIES };
        match (node.op, self.chunks(length, self.target.widest_access(), limit)) {
            (Op::MemSet(_), Some(chunks)) => self.fill(to, source, &chunks, access),
            (Op::MemMove(_), Some(chunks)) => self.copy(to, source, &chunks, access),
            (_, Some(chunks)) => chunks.chunks(1).for_each(|chunk| self.copy(to, source, chunk, access)),
            (Op::MemSet(_), None) => {
                let byte = self.cast(CastOp::ZExt, source, Type::I32);
                return self.call_for("memset", &[to, byte, length], Shape::Void);
            }
            (Op::MemMove(_), None) => return self.call_for("memmove", &node.args, Shape::Void),
            (_, None) => return self.call_for("memcpy", &node.args, Shape::Void),
        }
        Some(ValueList::new())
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
        let &[callee, a, b, length] = self.args(call) else { return false };
        if !self.is_library_comparison(callee)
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

    fn is_library_comparison(&self, callee: Value) -> bool {
        let Some(&Constant::Address(Symbol::Global(id), 0)) = self.as_constant(callee) else { return false };
        let global = &self.cx.module.globals[id];
        matches!(&*global.name, b"memcmp" | b"bcmp") && !global.is_defined()
    }

    fn is_only_tested_for_zero(&self, value: Value) -> bool {
        let is_test = |user| {
            matches!(self.op(user), Op::ICmp(predicate) if predicate.is_equality())
                && fold::is_zero(self, self.args(user)[1])
        };
        self.ty(value).is_int() && self.users(value).all(is_test)
    }
}
