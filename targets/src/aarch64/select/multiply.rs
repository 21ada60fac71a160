//! Multiplication, with the additions that it absorbs, and division.

use ir::{BinOp, InstId, Op, Signedness, Type, Value};
use isel::machine::{Arg, Reg};

use super::{constants, operand};
use crate::aarch64::forms::*;
use crate::aarch64::operand::Shift;
use crate::aarch64::{Form, Selector};

pub fn product(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let (ty, (a, b)) = (sel.func.ty(a), operand::ordered(sel, a, b));
    if let Some(steps) = sel.func.as_i64(b).and_then(|factor| Steps::of(ty, factor)) {
        let a = sel.reg(a);
        return steps.emit(sel, ty, a);
    }
    let (signedness, factors) = factors(sel, a, b);
    sel.emit(pick(signedness, [MUL.of(ty), &UMULL, &SMULL]), factors)
}

/// `sum + term` or `sum - term`, if `term` is a product that takes a multiplication.
pub fn accumulate(sel: &mut Selector, op: BinOp, sum: Value, term: Value) -> Option<Reg> {
    let (Op::Binary(BinOp::Mul), &[a, b]) = sel.foldable(term)? else { return None };
    let ty = sel.func.ty(sum);
    if sel.func.as_int(sum).is_some() && op == BinOp::Add
        || sel.func.as_i64(b).and_then(|factor| Steps::of(ty, factor)).is_some_and(Steps::is_one)
    {
        return None;
    }
    let ((signedness, (a, b)), sum) = (factors(sel, a, b), operand::or_zero(sel, sum));
    let forms = if op == BinOp::Add { [MADD.of(ty), &UMADDL, &SMADDL] } else { [MSUB.of(ty), &UMSUBL, &SMSUBL] };
    Some(sel.emit(pick(signedness, forms), (a, b, sum)))
}

/// `base + index * stride`, for a stride that is no power of two.
pub fn add_scaled(sel: &mut Selector, base: Reg, index: Value, stride: u32) -> Reg {
    let (stride, narrow) = (i64::from(stride), word_in(sel, index).filter(|_| stride <= i32::MAX as u32));
    if let (None, Some(steps @ Steps { shift, .. })) = (narrow, Steps::of(Type::I64, stride)) {
        let index = sel.reg(index);
        let odd_multiple = Steps { shift: 0, ..steps }.emit(sel, Type::I64, index);
        return match shift {
            0 => sel.emit(ADD.reg.of(Type::I64), (base, odd_multiple)),
            _ => sel.emit(ADD.shifted.of(Type::I64), (base, odd_multiple, Shift::Left.by(shift))),
        };
    }
    let (index, stride) = (sel.reg(narrow.map_or(index, |narrow| narrow.0)), constants::integer(sel, stride as u64));
    sel.emit(pick(narrow.map(|narrow| narrow.1), [MADD.of(Type::I64), &UMADDL, &SMADDL]), (index, stride, base))
}

pub fn by_constant(sel: &mut Selector, value: Reg, factor: i64) -> Reg {
    match Steps::of(Type::I64, factor) {
        Some(steps) => steps.emit(sel, Type::I64, value),
        None => {
            let factor = constants::integer(sel, factor as u64);
            sel.emit(MUL.of(Type::I64), (value, factor))
        }
    }
}

/// The plain form, or the one that extends 32-bit factors in this way.
fn pick(signedness: Option<Signedness>, forms: [&'static Form; 3]) -> &'static Form {
    forms[signedness.map_or(0, |signedness| 1 + signedness as usize)]
}

/// The factors' registers, and how the multiplication is to extend them, if both have only 32 bits.
fn factors(sel: &mut Selector, a: Value, b: Value) -> (Option<Signedness>, (Reg, Reg)) {
    let narrow = word_in(sel, a).and_then(|(a, signedness)| {
        let fits = |constant: i64| {
            if signedness == Signedness::Signed {
                i32::try_from(constant).is_ok()
            } else {
                u32::try_from(constant).is_ok()
            }
        };
        let constant = sel.func.as_i64(b).is_some_and(fits).then_some(b);
        Some((signedness, a, constant.or(word_in(sel, b).filter(|b| b.1 == signedness).map(|b| b.0))?))
    });
    let (a, b) = narrow.map_or((a, b), |(_, a, b)| (a, b));
    (narrow.map(|narrow| narrow.0), (sel.reg(a), sel.reg(b)))
}

/// The value whose low 32 bits `value` extends.
pub fn word_in(sel: &Selector, value: Value) -> Option<(Value, Signedness)> {
    let (narrow, kind) = operand::extension(sel, value)?;
    (kind.from == Type::I32).then_some((narrow, kind.signedness))
}

/// A multiplication by a constant as at most two shifts and additions, which take no longer and need no register.
#[derive(Clone, Copy)]
struct Steps {
    odd: Odd,
    shift: u32,
}

/// A factor's odd part.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Odd {
    One,
    /// `1 + 2^n`, `1 - 2^n` and `2^n - 1`
    Above(u32),
    NegatedBelow(u32),
    Below(u32),
}

impl Steps {
    fn of(ty: Type, factor: i64) -> Option<Self> {
        let shift = factor.trailing_zeros();
        let exponent =
            |power: i64| (power as u64).is_power_of_two().then(|| power.trailing_zeros()).filter(|&n| n < ty.bits());
        let odd = match factor.checked_shr(shift)? {
            1 => Odd::One,
            odd if let Some(n) = exponent(odd.wrapping_sub(1)) => Odd::Above(n),
            odd if let Some(n) = exponent(1_i64.wrapping_sub(odd)) => Odd::NegatedBelow(n),
            odd if shift == 0 => Odd::Below(exponent(odd.wrapping_add(1))?),
            _ => return None,
        };
        Some(Self { odd, shift })
    }

    fn is_one(self) -> bool {
        self.odd == Odd::One || self.shift == 0 && !matches!(self.odd, Odd::Below(_))
    }

    fn emit(self, sel: &mut Selector, ty: Type, value: Reg) -> Reg {
        let odd = match self.odd {
            Odd::One => value,
            Odd::Above(n) => sel.emit(ADD.shifted.of(ty), (value, value, Shift::Left.by(n))),
            Odd::NegatedBelow(n) => sel.emit(SUB.shifted.of(ty), (value, value, Shift::Left.by(n))),
            Odd::Below(n) => {
                let above = sel.emit(LSL_IMM.of(ty), (value, i64::from(n)));
                sel.emit(SUB.reg.of(ty), (above, value))
            }
        };
        if self.shift == 0 { odd } else { sel.emit(LSL_IMM.of(ty), (odd, i64::from(self.shift))) }
    }
}

/// Selects a `MulWide`.
pub fn both_halves(sel: &mut Selector, inst: InstId, signedness: Signedness) {
    let (func, [low, high]) = (sel.func, [0, 1].map(|half| sel.func.results(inst).at(half)));
    let [a, b] = func.args_array(inst).map(|factor| Arg::from(sel.reg(factor)));
    let (long, upper) = if signedness == Signedness::Signed { (&SMULL, &SMULH) } else { (&UMULL, &UMULH) };
    if func.ty(low) == Type::I32 {
        let whole = sel.emit(long, (a, b));
        let upper = sel.emit(LSR_IMM.of(Type::I64), (whole, 32));
        sel.define(low, whole);
        return sel.define(high, upper);
    }
    for (half, form) in [(low, MUL.of(Type::I64)), (high, upper)] {
        if sel.is_wanted(half) {
            let reg = sel.emit(form, (a, b));
            sel.define(half, reg);
        }
    }
}

pub fn divide(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let (ty, a, b) = (sel.func.ty(a), sel.reg(a), sel.reg(b));
    let quotient = sel.emit(if matches!(op, BinOp::SDiv | BinOp::SRem) { &SDIV } else { &UDIV }.of(ty), (a, b));
    if matches!(op, BinOp::SDiv | BinOp::UDiv) { quotient } else { sel.emit(MSUB.of(ty), (quotient, b, a)) }
}
