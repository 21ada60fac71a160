//! Shifts, rotates and bit counts.

use ir::{BinOp, Flags, Op, TernOp, Type, UnOp, Value};
use isel::machine::{Arg, Reg};

use super::{casts, constants, operand};
use crate::x86_64::forms::*;
use crate::x86_64::regs::cc;
use crate::x86_64::{Features, Form, Selector};

pub fn shift(sel: &mut Selector, op: BinOp, value: Value, amount: Value) -> Reg {
    if let Some((inner, kept)) = sign_extended_in_place(sel, op, value, amount) {
        let (ty, inner) = (sel.func.ty(value), operand::exact(sel, inner));
        return sel.emit(casts::sign_extension(kept, ty), (inner,));
    }
    let forms = match op {
        BinOp::Shl => &SHL,
        BinOp::LShr => &SHR,
        _ => &SAR,
    };
    let ((form, amount), value) = (by_amount(sel, forms, amount), sel.reg(value));
    sel.emit(form, (value, amount))
}

/// `x` and the type of its low part, if the shift is the second of `(x << n) >> n`, which extends that part's sign.
fn sign_extended_in_place(sel: &Selector, op: BinOp, value: Value, amount: Value) -> Option<(Value, Type)> {
    let (Op::Binary(BinOp::Shl), &[inner, up]) = sel.foldable(value)? else { return None };
    let kept = u64::from(sel.func.ty(value).bits()).checked_sub(sel.func.as_u64(amount)?)?;
    let fits = matches!(kept, 8 | 16 | 32) && kept < sel.func.ty(value).bits().into();
    (op == BinOp::AShr && up == amount && fits).then(|| (inner, Type::int(kept as u32)))
}

pub fn funnel_shift(sel: &mut Selector, op: TernOp, high: Value, low: Value, amount: Value) -> Reg {
    let (rotate, double, kept, filler) = match op {
        TernOp::Fshl => (&ROL, &SHLD, high, low),
        _ => (&ROR, &SHRD, low, high),
    };
    if high == low {
        let ((form, amount), value) = (by_amount(sel, rotate, amount), sel.reg(high));
        return sel.emit(form, (value, amount));
    }
    let ((form, amount), kept, filler) = (by_amount(sel, double, amount), sel.reg(kept), sel.reg(filler));
    sel.emit(form, (kept, filler, amount))
}

fn by_amount(sel: &mut Selector, forms: &'static Shift, amount: Value) -> (&'static Form, Arg) {
    let ty = sel.func.ty(amount);
    match sel.func.as_i64(amount) {
        Some(amount) => (forms.imm.of(ty), (amount & amount_mask(ty)).into()),
        None => (forms.cl.of(ty), sel.shift_amount(ty, amount).into()),
    }
}

/// The bits of an amount that the processor looks at.
fn amount_mask(ty: Type) -> i64 {
    if ty == Type::I64 { 63 } else { 31 }
}

pub fn unary(sel: &mut Selector, op: UnOp, flags: Flags, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    let (bits, zero_is_poison) = (u64::from(ty.bits()), flags.contains(Flags::POISON_AT_EDGE));
    match op {
        UnOp::Bswap => {
            let value = sel.reg(value);
            sel.emit(BSWAP.of(ty), (value,))
        }
        UnOp::Ctpop => count(sel, &POPCNT, value),
        UnOp::Cttz if zero_is_poison || sel.target.has(Features::BMI) => count(sel, &TZCNT, value),
        UnOp::Cttz => scan_or(sel, &BSF, value, bits),
        UnOp::Ctlz if sel.target.has(Features::LZCNT) => count(sel, &LZCNT, value),
        _ => {
            let highest =
                if zero_is_poison { count(sel, &BSR, value) } else { scan_or(sel, &BSR, value, 2 * bits - 1) };
            sel.emit(XOR.imm.of(Type::I32), (highest, bits as i64 - 1))
        }
    }
}

fn count(sel: &mut Selector, forms: &'static Wide, value: Value) -> Reg {
    let input = operand::wide(sel, value);
    sel.emit(forms.of(sel.func.ty(value)), (input,))
}

/// The index of a set bit, or `if_zero` if there is none.
fn scan_or(sel: &mut Selector, forms: &'static Wide, value: Value, if_zero: u64) -> Reg {
    let (if_zero, index) = (constants::integer(sel, if_zero), count(sel, forms, value));
    sel.emit(CMOV.of(Type::I32), (index, if_zero, cc::EQUAL))
}
