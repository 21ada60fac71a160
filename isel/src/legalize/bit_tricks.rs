//! Counting and reversing the bits of one word, or of each lane, with shifts and masks.

use ir::{ApInt, BinOp, UnOp, Value};

use super::sweep::Legalizer;

impl Legalizer<'_> {
    pub fn bit_trick(&mut self, op: UnOp, value: Value) -> Option<Value> {
        let log2 = self.ty(value).element_bits().ilog2();
        Some(match op {
            UnOp::Ctpop => self.count_ones(value),
            UnOp::Cttz => {
                let (below, zeros) = (self.binary_imm(BinOp::Add, value, -1), self.not(value));
                let trailing = self.and(below, zeros);
                self.unary(UnOp::Ctpop, trailing)
            }
            UnOp::Ctlz => {
                let smeared = (0..log2).fold(value, |value, step| {
                    let shifted = self.binary_imm(BinOp::LShr, value, 1 << step);
                    self.or(value, shifted)
                });
                let leading = self.not(smeared);
                self.unary(UnOp::Ctpop, leading)
            }
            UnOp::Bswap => (3..log2).fold(value, |value, step| self.swap_fields(value, 1 << step)),
            UnOp::BitReverse => {
                let bytes = if log2 > 3 { self.unary(UnOp::Bswap, value) } else { value };
                (0..3).fold(bytes, |value, step| self.swap_fields(value, 1 << step))
            }
            _ => return None,
        })
    }

    /// Sums in fields of 2, 4 and 8 bits, and lets a multiplication add the bytes.
    fn count_ones(&mut self, value: Value) -> Value {
        let width = self.ty(value).element_bits();
        let odd_bits = self.odd_fields(value, 1);
        let pairs = self.sub(value, odd_bits);
        let (even, odd) = (self.even_fields(pairs, 2), self.odd_fields(pairs, 2));
        let nibbles = self.add(even, odd);
        let shifted = self.binary_imm(BinOp::LShr, nibbles, 4);
        let sums = self.add(nibbles, shifted);
        let bytes = self.even_fields(sums, 4);
        let total = if width > 8 { self.binary_bits(BinOp::Mul, bytes, repeat_byte(1, width)) } else { bytes };
        self.binary_imm(BinOp::LShr, total, width - 8)
    }

    fn swap_fields(&mut self, value: Value, size: u32) -> Value {
        let (even, odd) = (self.even_fields(value, size), self.odd_fields(value, size));
        let even = self.binary_imm(BinOp::Shl, even, size);
        self.or(even, odd)
    }

    /// Every other field of `size` bits, from the lowest.
    fn even_fields(&mut self, value: Value, size: u32) -> Value {
        let mask = u128::MAX / ((1 << size) + 1);
        let width = self.ty(value).element_bits();
        self.binary_bits(BinOp::And, value, ApInt::new(width, mask))
    }

    /// The other fields, moved down to the places of the even ones.
    fn odd_fields(&mut self, value: Value, size: u32) -> Value {
        let shifted = self.binary_imm(BinOp::LShr, value, size);
        self.even_fields(shifted, size)
    }
}

/// For a width of up to 128.
pub(super) fn repeat_byte(byte: u8, width: u32) -> ApInt {
    ApInt::new(width, u128::from_le_bytes([byte; 16]))
}
