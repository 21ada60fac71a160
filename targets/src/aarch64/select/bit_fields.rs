//! Shifts by constants, masks and extensions, as many in a row as one bit-field move can do.

use ir::{BinOp, CastOp, Op, Signedness, Type, Value};
use isel::machine::Reg;

use crate::aarch64::Selector;
use crate::aarch64::forms::*;
use crate::aarch64::immediates::low_mask;

/// How many operations under the root one move takes over.
const MAX_DEPTH: u32 = 3;

/// `width` bits of `source`, moved from bit `from` to bit `to`, with zeros below them and an extension above.
#[derive(Clone, Copy)]
pub struct Field {
    source: Value,
    from: u32,
    to: u32,
    width: u32,
    fill: Signedness,
}

/// Selects `value` if it is such a field.
pub fn select(sel: &mut Selector, value: Value) -> Option<Reg> {
    let field = (0..=MAX_DEPTH)
        .rev()
        .find_map(|depth| Field::of(sel, value, depth).filter(|field| field.from == 0 || field.to == 0))?;
    Some(field.emit(sel, sel.func.ty(value)))
}

/// `a | b`, if `a` is masked to leave room for just the field that `b` is.
pub fn insert(sel: &mut Selector, a: Value, b: Value) -> Option<Reg> {
    let (ty, (Op::Binary(BinOp::And), &[kept, mask])) = (sel.func.ty(a), sel.foldable(a)?) else { return None };
    let (start, end) = run_of_ones(!sel.func.as_u64(mask)? & low_mask(ty.bits()))?;
    let field = Field::of(sel, b, MAX_DEPTH)
        .filter(|field| field.has_zeros_above(ty) && (field.to, field.end()) == (start, end))?;
    let (forms, position) = match (field.from, field.to) {
        _ if field.width == ty.bits() || field.from + field.width > ty.bits().max(32) => return None,
        (from, 0) => (&BFXIL, from),
        (0, to) => (&BFI, to),
        _ => return None,
    };
    let inputs = (sel.reg(kept), sel.reg(field.source), i64::from(position), i64::from(field.width));
    Some(sel.emit(forms.of(ty), inputs))
}

/// Where the ones start and end, if they are all next to each other.
fn run_of_ones(mask: u64) -> Option<(u32, u32)> {
    let (start, end) = (mask.trailing_zeros(), 64 - mask.leading_zeros());
    (mask != 0 && mask.count_ones() == end - start).then_some((start, end))
}

impl Field {
    /// All of a value, and an extension of it.
    pub fn whole(sel: &Selector, source: Value, fill: Signedness) -> Self {
        Self { source, from: 0, to: 0, width: sel.func.ty(source).bits(), fill }
    }

    /// Looks through the operation that makes `value`, and up to `depth` more.
    fn of(sel: &Selector, value: Value, depth: u32) -> Option<Self> {
        let func = sel.func;
        let (op, args) = func.expr(value).filter(|_| func.ty(value).is_int() && func.ty(value) != Type::I1)?;
        let constant = match (op, args) {
            (Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), _) => 0,
            (Op::Binary(op), &[_, constant]) if op.is_shift() || op == BinOp::And => func.as_u64(constant)?,
            _ => return None,
        };
        let (bits, inner_ty) = (func.ty(value).bits(), func.ty(args[0]));
        let deeper =
            (depth > 0 && sel.foldable(args[0]).is_some()).then(|| Self::of(sel, args[0], depth - 1)).flatten();
        let inner = deeper.unwrap_or(Self::whole(sel, args[0], Signedness::Unsigned));
        let zero_filled = inner.has_zeros_above(inner_ty).then_some(Self { fill: Signedness::Unsigned, ..inner });
        let sign_filled =
            if inner.end() == inner_ty.bits() { Self { fill: Signedness::Signed, ..inner } } else { inner };
        let amount = (constant % u64::from(bits)) as u32;
        match op {
            Op::Cast(CastOp::ZExt) => zero_filled,
            Op::Cast(CastOp::SExt) => Some(sign_filled),
            Op::Cast(_) => inner.clipped(0, bits),
            Op::Binary(BinOp::Shl) => Self { to: inner.to + amount, ..inner }.clipped(0, bits),
            Op::Binary(BinOp::LShr) => zero_filled?.shifted_down(amount),
            Op::Binary(BinOp::AShr) => sign_filled.shifted_down(amount),
            _ => {
                let (start, end) = run_of_ones(constant)?;
                if end <= inner.end() { Self { fill: Signedness::Unsigned, ..inner } } else { zero_filled? }
                    .clipped(start, end)
            }
        }
    }

    fn end(self) -> u32 {
        self.to + self.width
    }

    fn has_zeros_above(self, ty: Type) -> bool {
        self.fill == Signedness::Unsigned || self.end() == ty.bits()
    }

    /// The part that lies between these bits of the result, if any does.
    fn clipped(self, start: u32, end: u32) -> Option<Self> {
        let (start, end) = (start.max(self.to), end.min(self.end()));
        (start < end).then(|| Self { from: self.from + start - self.to, to: start, width: end - start, ..self })
    }

    fn shifted_down(self, amount: u32) -> Option<Self> {
        self.clipped(amount, self.end()).map(|field| Self { to: field.to - amount, ..field })
    }

    /// The field starts at bit 0 of its source or of the result, which has the type `ty`.
    pub fn emit(self, sel: &mut Selector, ty: Type) -> Reg {
        let is_signed = !self.has_zeros_above(ty);
        let needs_64 = self.from.max(self.to) + self.width > 32 || is_signed && ty.bits() > 32;
        let (register, source) = (if needs_64 { Type::I64 } else { Type::I32 }, sel.reg(self.source));
        let (from, to, width) = (i64::from(self.from), i64::from(self.to), i64::from(self.width));
        let reaches_top = self.from.max(self.to) + self.width == register.bits();
        match (from, to, width, is_signed) {
            (0, 0, ..) if self.width == ty.bits() => source,
            (0, 0, 1, false) => sel.emit(&LOW_BIT, (source,)),
            (0, 0, 8, _) => sel.emit(if is_signed { SXTB.of(register) } else { &UXTB }, (source,)),
            (0, 0, 16, _) => sel.emit(if is_signed { SXTH.of(register) } else { &UXTH }, (source,)),
            (0, 0, 32, _) => sel.emit(if is_signed { &SXTW } else { &MOV32 }, (source,)),
            (0, 0, _, false) => sel.emit(AND_IMM.of(register), (source, low_mask(self.width) as i64)),
            (_, 0, ..) if reaches_top => {
                sel.emit(if is_signed { &ASR_IMM } else { &LSR_IMM }.of(register), (source, from))
            }
            (_, 0, ..) => sel.emit(if is_signed { &SBFX } else { &UBFX }.of(register), (source, from, width)),
            _ if reaches_top => sel.emit(LSL_IMM.of(register), (source, to)),
            _ => sel.emit(if is_signed { &SBFIZ } else { &UBFIZ }.of(register), (source, to, width)),
        }
    }
}
