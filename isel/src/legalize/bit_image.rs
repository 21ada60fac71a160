//! Reads the bits of some values as values of other types.

use ir::{Access, Align, BinOp, CastOp, Layout, Op, Signedness, Type, Value, ValueList};

use super::sweep::Legalizer;

const BITCAST: Op = Op::Cast(CastOp::Bitcast);

/// A value, and the number of the first bit that it holds.
type Field = (u32, Value);

impl Legalizer<'_> {
    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        if from == to {
            return value;
        }
        if let Some(bits) = self.gather_mask(value) {
            let bits = self.cast(CastOp::Trunc, bits, Type::int(to.bits()));
            return self.cast(CastOp::Bitcast, bits, to);
        }
        if let Some(words) = self.word_vector_between(from, to) {
            let words = self.cast(CastOp::Bitcast, value, words);
            return self.cast(CastOp::Bitcast, words, to);
        }
        if from.is_vector() || to.is_vector() {
            let parts = self.parts_or_whole(value);
            return self.assemble(&parts, to);
        }
        let (slot, access) = self.slot_for(to);
        self.store(value, slot, access);
        self.load(to, slot, access)
    }

    /// A register and a wide integer meet best in a vector of words.
    fn word_vector_between(&self, from: Type, to: Type) -> Option<Type> {
        let words = self
            .word
            .vector(Some(from.bits() / self.word.bits()).filter(|count| (2..=Type::MAX_LANES).contains(count))?);
        let is_shorter = words.bits() == from.bits() && from != words && to != words;
        let has_step = to.is_int() && self.can_bitcast(from, words) || from.is_int() && self.can_bitcast(words, to);
        (is_shorter && has_step).then_some(words)
    }

    fn can_bitcast(&self, from: Type, to: Type) -> bool {
        !from.element().is_ptr() && !to.element().is_ptr() && self.has(BITCAST, to, from)
    }

    /// A stack slot for a value, and the way to access it. No more alignment is asked than the frame has.
    pub fn slot_for(&mut self, ty: Type) -> (Value, Access) {
        let size = ty.store_size().into();
        let align = Align::at_least(size).min(self.target.stack_align());
        (self.stack_slot(Layout { size: align.round_up(size), align }), Access::aligned(align))
    }

    /// The value that the low bits of `sources` make.
    pub fn assemble(&mut self, sources: &[Value], ty: Type) -> Value {
        if !ty.is_vector() {
            return self.regroup(sources, &[ty])[0];
        }
        let parts = self.regroup(sources, &self.part_types(ty));
        self.join(&parts, ty)
    }

    /// The bits of `value` as these types, with zeros past its top.
    pub fn disassemble(&mut self, value: Value, types: &[Type]) -> ValueList {
        let parts = self.parts_or_whole(value);
        self.regroup(&parts, types)
    }

    /// An integer stays whole, since its parts have garbage in them.
    fn parts_or_whole(&mut self, value: Value) -> ValueList {
        if self.ty(value).is_vector() { self.parts(value) } else { [value][..].into() }
    }

    fn regroup(&mut self, sources: &[Value], types: &[Type]) -> ValueList {
        let starts = |types: &[Type]| {
            types.iter().scan(0, |next, ty| Some(std::mem::replace(next, *next + ty.bits()))).collect::<Vec<_>>()
        };
        let image: Vec<Field> = starts(&self.types_of(sources)).into_iter().zip(sources.iter().copied()).collect();
        starts(types).into_iter().zip(types).map(|(offset, &ty)| self.read(&image, offset, ty)).collect()
    }

    fn read(&mut self, image: &[Field], offset: u32, ty: Type) -> Value {
        let image = &image[image.partition_point(|&(start, value)| start + self.ty(value).bits() <= offset)..];
        let image = &image[..image.partition_point(|&(start, _)| start < offset + ty.bits())];
        if let [(start, value)] = *image
            && (start, self.ty(value).bits()) == (offset, ty.bits())
            && (self.ty(value) == ty || self.can_bitcast(self.ty(value), ty))
        {
            return self.cast(CastOp::Bitcast, value, ty);
        }
        if ty.is_vector() {
            let lane = |index| self.read(image, offset + index * ty.element_bits(), ty.element());
            let lanes: ValueList = (0..ty.lanes()).map(lane).collect();
            return self.join_lanes(&lanes, ty);
        }
        if image.iter().any(|&(_, value)| self.ty(value).is_vector()) {
            let scalars = self.scalar_fields(image);
            return self.read(&scalars, offset, ty);
        }

        let int = Type::int(ty.bits());
        let mut bits = self.zero(int);
        for &(start, value) in image {
            let field = self.bits_of(value);
            // A poison lane must not spoil its neighbours, which a store or a call keeps apart.
            let field = if image.len() > 1 { self.freeze(field) } else { field };
            let field = self.binary_imm(BinOp::LShr, field, offset.saturating_sub(start));
            let field = self.resize(field, int, Signedness::Unsigned);
            let field = self.binary_imm(BinOp::Shl, field, start.saturating_sub(offset));
            bits = self.or(bits, field);
        }
        self.bits_as(bits, ty)
    }

    fn scalar_fields(&mut self, image: &[Field]) -> Vec<Field> {
        let mut fields = Vec::new();
        for &(start, value) in image {
            let ty = self.ty(value);
            let lanes = if ty.is_vector() { self.lanes(value) } else { [value][..].into() };
            fields.extend((start..).step_by(ty.element_bits() as usize).zip(lanes));
        }
        fields
    }

    /// A value as an integer of its size.
    pub fn bits_of(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        self.cast(if ty.is_ptr() { CastOp::PtrToInt } else { CastOp::Bitcast }, value, Type::int(ty.bits()))
    }

    /// Each lane as an integer of its size.
    pub fn lane_bits(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        self.cast(if ty.element().is_ptr() { CastOp::PtrToInt } else { CastOp::Bitcast }, value, ty.as_ints())
    }

    /// The reverse of [`Self::bits_of`].
    pub fn bits_as(&mut self, bits: Value, ty: Type) -> Value {
        self.cast(if ty.is_ptr() { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty)
    }
}
