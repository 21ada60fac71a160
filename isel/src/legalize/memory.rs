//! Loads and stores that lack a register or their alignment. They touch exactly the bytes of the type, lowest first.

use ir::{Access, BinOp, CastOp, Op, RmwOp, Signedness, Type, Value, ValueList};

use super::sweep::{Legalizer, Node, Rewrite, one};

impl Legalizer<'_> {
    pub fn access(&mut self, node: &Node, access: Access) -> Rewrite {
        let ty = node.ty;
        if self.is_register(ty) {
            return self.access_misaligned(node, access);
        }
        let must_stay_whole = access.volatile && ty.lanes() > 1 && ty.bits() <= 64;
        if ty.is_vector() && (must_stay_whole || !ty.element_bits().is_multiple_of(8)) {
            return self.access_as_integer(node);
        }
        if self.has_packed_lanes(ty) {
            return self.access_packed(node);
        }
        if node.op == Op::Load(access) {
            return one(self.load_parts(ty, node.args[0], access));
        }
        self.store_parts(node.args[0], node.args[1], access);
        Some(ValueList::new())
    }

    /// Whether a vector has several words of narrow lanes, on a target with no vector registers.
    fn has_packed_lanes(&self, ty: Type) -> bool {
        ty.is_vector()
            && ty.element_bits() < self.word.bits()
            && (self.word.bits() + 1..=ir::limits::INT_BITS).contains(&ty.bits())
            && !self.is_register(self.target.widest_access())
    }

    /// Moves words rather than lanes. What is loaded only to be stored is never taken apart.
    fn access_packed(&mut self, node: &Node) -> Rewrite {
        let Op::Load(access) = node.op else { return self.access_as_integer(node) };
        let bits = self.values(Op::Load(access), node.flags, &node.args, &[Type::int(node.ty.bits())])[0];
        let users = self.users(self.result(node.inst));
        for store in users.filter(|&user| matches!(self.op(user), Op::Store(_))).collect::<Vec<_>>() {
            self.set_arg(store, 0, bits);
        }
        one(self.bits_as(bits, node.ty))
    }

    /// Before: an access that lacks the alignment that the target needs. After: one to each half.
    fn access_misaligned(&mut self, node: &Node, access: Access) -> Rewrite {
        let (ty, pointer) = (node.ty, *node.args.last()?);
        if access.align.bytes() >= ty.store_size().into() {
            return None;
        }
        let (half, offsets) = (Type::int(ty.bits() / 2), [0, ty.store_size() / 2]);
        if node.op == Op::Load(access) {
            let halves = offsets.map(|offset| self.load_at(half, pointer, offset, access));
            let bits = self.value(Op::Pack, &halves, Type::int(ty.bits()));
            return one(self.bits_as(bits, ty));
        }
        let bits = self.bits_of(node.args[0]);
        let (low, high) = self.pair(Op::Unpack, &[bits], [half; 2]);
        [low, high].into_iter().zip(offsets).for_each(|(half, offset)| self.store_at(half, pointer, offset, access));
        Some(ValueList::new())
    }

    /// The same access to an integer of the same size.
    pub fn access_as_integer(&mut self, node: &Node) -> Rewrite {
        let int = Type::int(Some(node.ty.bits()).filter(|&bits| bits <= Type::MAX_INT_BITS)?);
        let mut args = node.args.clone();
        match node.op {
            _ if node.ty == int => return None,
            Op::Load(_) => {}
            Op::Store(_) => args[0] = self.bits_of(args[0]),
            Op::AtomicRmw(RmwOp::Xchg, _) => args[1] = self.bits_of(args[1]),
            _ => return None,
        }
        let results = self.values(node.op, node.flags, &args, &[int][..node.results.len()]);
        Some(results.into_iter().map(|bits| self.bits_as(bits, node.ty)).collect())
    }

    fn load_parts(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        let part = self.part_of(ty);
        let mut parts = ValueList::new();
        for start in (0..ty.store_size()).step_by(part.store_size() as usize) {
            let size = ty.store_size() - start;
            if size >= part.store_size() {
                parts.push(self.load_at(part, pointer, start, access));
                continue;
            }
            let mut word = self.zero(part);
            for (offset, piece) in pieces(size) {
                let bits = self.load_at(piece, pointer, start + offset, access);
                let bits = self.cast(CastOp::ZExt, bits, part);
                let bits = self.binary_imm(BinOp::Shl, bits, 8 * offset);
                word = self.or(word, bits);
            }
            parts.push(word);
        }
        self.join(&parts, ty)
    }

    fn store_parts(&mut self, value: Value, pointer: Value, access: Access) {
        let ty = self.ty(value);
        let part = self.part_of(ty);
        if !ty.bits().is_multiple_of(8) {
            // As in LLVM's back ends, the rest of the last byte is zeros.
            let bytes = self.resize(value, Type::int(8 * ty.store_size()), Signedness::Unsigned);
            self.store(bytes, pointer, access);
            return;
        }
        for (start, value) in (0..).step_by(part.store_size() as usize).zip(self.parts(value)) {
            let size = ty.store_size() - start;
            if size >= part.store_size() {
                self.store_at(value, pointer, start, access);
                continue;
            }
            for (offset, piece) in pieces(size) {
                let bits = self.binary_imm(BinOp::LShr, value, 8 * offset);
                let bits = self.cast(CastOp::Trunc, bits, piece);
                self.store_at(bits, pointer, start + offset, access);
            }
        }
    }

    pub fn load_at(&mut self, ty: Type, base: Value, offset: u32, access: Access) -> Value {
        let pointer = self.offset(base, offset.into());
        self.load(ty, pointer, access.at_offset(offset.into()))
    }

    pub fn store_at(&mut self, value: Value, base: Value, offset: u32, access: Access) {
        let pointer = self.offset(base, offset.into());
        self.store(value, pointer, access.at_offset(offset.into()));
    }
}

/// The offsets and types of the accesses that make up fewer than eight bytes.
fn pieces(size: u32) -> impl Iterator<Item = (u32, Type)> {
    [4, 2, 1]
        .into_iter()
        .filter(move |bytes| size & bytes != 0)
        .map(move |bytes| (size & !(2 * bytes - 1), Type::int(8 * bytes)))
}
