//! How a value is held in parts.
//!
//! An integer is held in words, or in one `i32` if that is enough; the bits above its width are garbage. A vector is
//! held in the widest register vectors that divide it, or else in its lanes, which may have parts of their own.

use ir::analysis::KnownBits;
use ir::{CastOp, Constant, Flags, InstId, Op, Position, Type, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use super::check::is_address_vector;
use super::sweep::{Legalizer, Node, Rewrite, one};

pub(super) type Types = SmallVec<[Type; 4]>;

impl Legalizer<'_> {
    /// The type of each of the words of an integer.
    pub fn word_of(&self, ty: Type) -> Type {
        if ty.bits() <= 32 { Type::I32 } else { self.word }
    }

    /// The integer type that has the words of `ty` and no garbage.
    pub fn padded(&self, ty: Type) -> Type {
        Type::int(ty.bits().next_multiple_of(self.word_of(ty).bits()))
    }

    pub fn is_whole_words(&self, ty: Type) -> bool {
        self.padded(ty) == ty
    }

    /// The type of each of the parts of a value. It is `ty` itself if the value is never taken apart.
    pub fn part_of(&self, ty: Type) -> Type {
        match ty {
            _ if ty.is_int() && (ty.bits() > self.word.bits() || !self.is_register(ty)) => self.word_of(ty),
            _ if !ty.is_vector() || self.is_register(ty) => ty,
            _ => {
                let mut sizes = (1..=ty.lanes().trailing_zeros()).rev().map(|log2| ty.vector(1 << log2));
                sizes.find(|&piece| self.is_register(piece)).unwrap_or(ty.element())
            }
        }
    }

    pub fn part_types(&self, ty: Type) -> Types {
        let part = self.part_of(ty);
        smallvec![part; ty.bits().div_ceil(part.bits()) as usize]
    }

    pub fn are_parts_of(&self, ty: Type, parts: &[Type]) -> bool {
        parts != [ty] && *self.part_types(ty) == *parts
    }

    pub fn parts(&mut self, value: Value) -> ValueList {
        let ty = self.ty(value);
        let types = self.part_types(ty);
        if types[0] == ty {
            return smallvec![value];
        }
        if let Some(mask) = self.held_mask(value) {
            return self.lanes(mask).into_iter().map(|lane| self.cast(CastOp::Trunc, lane, Type::I1)).collect();
        }
        let mut parts = self.values(Op::Unpack, Flags::empty(), &[value], &types);
        if ty.is_int() && self.def_inst(value).is_some_and(|inst| self.op(inst) != Op::Pack) {
            // The value comes around a loop or stays whole, so its zero words do not show yet.
            let needed = KnownBits::of(self, value).active_bits().div_ceil(types[0].bits());
            let zero = self.zero(types[0]);
            parts[needed as usize..].fill(zero);
        }
        parts
    }

    pub fn join(&mut self, parts: &[Value], ty: Type) -> Value {
        match *parts {
            [only] if self.part_of(ty) == ty => only,
            _ if self.is_register(ty) => self.value(Op::Pack, parts, ty),
            // A fold could bring back a parameter or a call's result, which nothing else may use.
            _ => {
                let pack = self.inst(Op::Pack, parts, &[ty], &[]);
                self.result(pack)
            }
        }
    }

    /// Like [`Self::parts`], but a narrow register is widened to a word as well.
    pub fn words(&mut self, value: Value) -> ValueList {
        let ty = self.ty(value);
        let word = self.word_of(ty);
        match self.match_op(value, Op::Cast(CastOp::Trunc)) {
            _ if self.part_of(ty) == word => self.parts(value),
            Some([wide]) if self.is_register(self.ty(wide)) && self.ty(wide).bits() >= word.bits() => {
                smallvec![self.cast(CastOp::Trunc, wide, word)]
            }
            _ => smallvec![self.cast(CastOp::ZExt, value, word)],
        }
    }

    /// The integer that the low bits of these words make.
    pub fn join_words(&mut self, words: &[Value], ty: Type) -> Value {
        let types = self.part_types(ty);
        let parts: ValueList =
            words.iter().zip(types).map(|(&word, part)| self.cast(CastOp::Trunc, word, part)).collect();
        self.join(&parts, ty)
    }

    pub fn lanes(&mut self, vector: Value) -> ValueList {
        let mut lanes = ValueList::new();
        for part in self.parts(vector) {
            match self.ty(part) {
                ty if ty.is_vector() => lanes.extend((0..ty.lanes()).map(|lane| self.extract_lane(part, lane))),
                _ => lanes.push(part),
            }
        }
        lanes
    }

    pub fn join_lanes(&mut self, lanes: &[Value], ty: Type) -> Value {
        let part = self.part_of(ty);
        if !part.is_vector() {
            return self.join(lanes, ty);
        }
        let parts: ValueList =
            lanes.chunks(part.lanes() as usize).map(|lanes| self.fill_register(lanes, part)).collect();
        self.join(&parts, ty)
    }

    /// Inserts lanes into the vector that has most of them already: a constant, or the source of the first.
    fn fill_register(&mut self, lanes: &[Value], ty: Type) -> Value {
        let source_of = |(index, &lane): (u64, &Value)| {
            let [source, from] = self.match_op(lane, Op::ExtractElement)?;
            (self.ty(source) == ty && self.as_u64(from) == Some(index)).then_some(source)
        };
        let is_plain = |lane| self.as_constant(lane).is_some_and(|lane| !matches!(lane, Constant::Address(..)));
        let source = (0..).zip(lanes).find_map(source_of);
        let is_there = |(index, &lane)| match source {
            Some(_) => source_of((index, &lane)) == source,
            None => is_plain(lane),
        };
        let present: SmallVec<[bool; 16]> = (0..).zip(lanes).map(is_there).collect();

        let mut vector = source.unwrap_or_else(|| {
            let poison = self.poison(ty.element());
            let constants = lanes.iter().zip(&present).map(|(&lane, &present)| if present { lane } else { poison });
            let is_empty = constants.clone().all(|lane| lane == poison);
            self.constant(ty, if is_empty { Constant::Poison } else { Constant::Vector(constants.collect()) })
        });
        for (index, &lane) in (0..).zip(lanes).filter(|&(index, _)| !present[index as usize]) {
            vector = self.insert_lane(vector, lane, index);
        }
        vector
    }

    /// Before: one phi. After: a phi for each part, with the operands taken apart at the ends of their blocks.
    pub fn split_phi(&mut self, node: &Node) -> Rewrite {
        let phis: SmallVec<[InstId; 4]> = self.part_types(node.ty).into_iter().map(|ty| self.phi(ty, &[])).collect();
        let results: ValueList = phis.iter().map(|&phi| self.result(phi)).collect();
        self.stand_after_phis();
        let whole = self.join(&results, node.ty);
        self.after_phis = self.def_inst(whole);

        let mut incoming = Vec::with_capacity(node.args.len());
        for (index, &value) in node.args.iter().enumerate() {
            let from = self.targets(node.inst)[index];
            self.position = Position::Before(self.terminator(from));
            incoming.push((from, self.parts(value)));
        }
        for (index, &phi) in phis.iter().enumerate() {
            self.set_incoming(phi, incoming.iter().map(|(from, parts)| (*from, parts[index])));
        }
        one(whole)
    }

    /// Builds each operand that is a constant register vector with addresses in it, and says whether there was one.
    pub fn build_address_vectors(&mut self, inst: InstId) -> bool {
        let mut found = false;
        for index in 0..self.args(inst).len() {
            let arg = self.args(inst)[index];
            if is_address_vector(self, arg) && self.is_register(self.ty(arg)) {
                if self.op(inst) == Op::Phi {
                    self.position = Position::Before(self.terminator(self.targets(inst)[index]));
                }
                let (ty, lanes) = (self.ty(arg), self.lanes(arg));
                let built = self.join_lanes(&lanes, ty);
                self.set_arg(inst, index, built);
                found = true;
            }
        }
        found
    }
}
