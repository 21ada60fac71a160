//! What the selection of vectors asks on every CPU. A shuffle is read byte by byte, so its type does not matter.

use ir::{BinOp, CastOp, Constant, Diagnostic, InstId, Op, Result, Symbol, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::Target;

/// For each byte of a register, the byte that it takes: below 16 of a first source, and from there of a second.
/// `None` leaves it arbitrary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BytePicks(pub [Option<u8>; 16]);

impl BytePicks {
    /// From picks of units of `size` bytes.
    pub fn of_units(size: u8, pick: impl Fn(u8) -> Option<u8>) -> Self {
        Self(std::array::from_fn(|byte| Some(pick(byte as u8 / size)? * size + byte as u8 % size)))
    }

    /// The unit of `size` bytes that goes to each place, if units move whole.
    pub fn units(self, size: u8) -> Option<SmallVec<[Option<u8>; 8]>> {
        let first = |bytes: &[Option<u8>]| bytes.iter().flatten().next().map(|byte| byte / size);
        let units: SmallVec<[_; 8]> = self.0.chunks(size.into()).map(first).collect();
        self.fits(size, |place| units[usize::from(place)].unwrap_or(0)).then_some(units)
    }

    /// Whether moving units of `size` bytes by `pattern` does the job.
    pub fn fits(self, size: u8, pattern: impl Fn(u8) -> u8) -> bool {
        self.defined().all(|(place, byte)| byte / size == pattern(place / size) && byte % size == place % size)
    }

    /// Each place that is not arbitrary, with its pick.
    pub fn defined(self) -> impl Iterator<Item = (u8, u8)> + Clone {
        (0..).zip(self.0).filter_map(|(place, pick)| Some((place, pick?)))
    }

    pub fn filter_map(self, change: impl Fn(u8) -> Option<u8>) -> Self {
        Self(self.0.map(|pick| pick.and_then(&change)))
    }

    /// For the sources in the other order.
    pub fn swapped(self) -> Self {
        self.filter_map(|byte| Some(byte ^ 16))
    }

    /// The picks from the first source, and those from the second as if that were the first.
    pub fn by_source(self) -> [Self; 2] {
        [self, self.swapped()].map(|picks| picks.filter_map(|byte| (byte < 16).then_some(byte)))
    }

    pub fn is_empty(self) -> bool {
        self.0 == [None; 16]
    }

    /// The operand of a table lookup, which gives zero for the arbitrary bytes.
    pub fn table(self) -> u128 {
        u128::from_le_bytes(self.0.map(|pick| pick.unwrap_or(0xff)))
    }

    /// Ones in the bytes that are not arbitrary.
    pub fn mask(self) -> u128 {
        u128::from_le_bytes(self.0.map(|pick| pick.map_or(0, |_| 0xff)))
    }
}

impl<'a, T: Target> Selector<'a, T> {
    /// The sources and picks of a shuffle. If it reads only one source, that is both, and the picks name the first.
    pub fn shuffle_of(&self, value: Value) -> Option<([Value; 2], BytePicks)> {
        let [a, b, picks] = self.func.match_op(value, Op::ShuffleVector)?;
        let (ty, lanes) = (self.func.ty(a), self.func.shuffle_picks(picks));
        let size = ty.element().store_size() as u8;
        let picks = BytePicks::of_units(size, |place| {
            let at = (*lanes.get(usize::from(place))?)?;
            let (source, lane) = (if at < ty.lanes() { a } else { b }, (at % ty.lanes()) as u8);
            (!self.is_undefined(source)).then_some(if source == a { lane } else { 16 / size + lane })
        });
        Some(match picks.by_source() {
            [first, second] if second.is_empty() => ([a, a], first),
            [first, second] if first.is_empty() => ([b, b], second),
            _ => ([a, b], picks),
        })
    }

    /// The register whose upper half `value` is.
    pub fn upper_half_of(&self, value: Value) -> Option<Value> {
        let ([whole, _], picks) = self.shuffle_of(value)?;
        picks.defined().all(|(place, byte)| byte == place + 8 && byte < 16).then_some(whole)
    }

    /// Skips casts between vectors that change no bit.
    pub fn bare_vector(&self, value: Value) -> Value {
        let source = |&value: &Value| {
            self.func
                .match_op(value, Op::Cast(CastOp::Bitcast))
                .map(|[source]| source)
                .filter(|&source| self.func.ty(source).is_vector())
        };
        std::iter::successors(Some(value), source).take(4).last().unwrap_or(value)
    }

    /// The bits of a constant vector.
    pub fn vector_bits(&self, value: Value) -> Option<u128> {
        let value = self.bare_vector(value);
        self.func.as_constant(value).map(|_| self.constant_bits(value))
    }

    pub fn is_all_ones(&self, vector: Value) -> bool {
        self.vector_bits(vector).is_some_and(|bits| bits.trailing_ones() >= self.func.ty(vector).bits())
    }

    /// What `vector` is the complement of, if that may be folded.
    pub fn complemented(&self, vector: Value) -> Option<Value> {
        let (Op::Binary(BinOp::Xor), &[inner, ones]) = self.foldable(self.bare_vector(vector))? else { return None };
        self.is_all_ones(ones).then_some(inner)
    }

    /// The amount of a shift of all lanes, if it is a constant. One that gives poison is taken modulo the width.
    pub fn constant_amount(&self, amount: Value) -> Option<i64> {
        let bits = self.vector_bits(amount).filter(|_| self.func.is_uniform(amount))?;
        Some(bits as i64 & i64::from(self.func.ty(amount).element_bits() - 1))
    }

    /// What follows `llvm.` in the callee's name, if it is an intrinsic of some CPU.
    pub fn cpu_intrinsic(&self, call: InstId) -> Option<&'a str> {
        let &Constant::Address(Symbol::Global(id), 0) = self.func.as_constant(self.func.args(call)[0])? else {
            return None;
        };
        self.cx.module.globals[id].cpu_intrinsic()
    }

    pub fn refuse_intrinsic(&self, name: &str) -> Result<()> {
        Err(Diagnostic::unsupported(self.func.loc(self.root), format_args!("the intrinsic `llvm.{name}`")))
    }

    pub fn misused_intrinsic(&self, name: &str) -> Result<()> {
        Err(Diagnostic::new(self.func.loc(self.root), format!("wrong arguments or result type for `llvm.{name}`")))
    }
}
