//! Shifts, rotates and bit counts.

use ir::{BinOp, TernOp, Type, UnOp, Value};
use isel::machine::Reg;

use super::{bit_fields, operand};
use crate::aarch64::Selector;
use crate::aarch64::forms::*;

pub fn shift(sel: &mut Selector, op: BinOp, result: Value, value: Value, amount: Value) -> Reg {
    if let Some(field) = bit_fields::select(sel, result) {
        return field;
    }
    let forms = match op {
        BinOp::Shl => &LSL,
        BinOp::LShr => &LSR,
        _ => &ASR,
    };
    let ty = sel.func.ty(value);
    let inputs = (sel.reg(value), sel.shift_amount(ty, amount));
    sel.emit(forms.of(ty), inputs)
}

pub fn funnel_shift(sel: &mut Selector, op: TernOp, high: Value, low: Value, amount: Value) -> Reg {
    let (ty, is_left) = (sel.func.ty(high), op == TernOp::Fshl);
    let bits = u64::from(ty.bits());
    if let Some(amount) = sel.func.as_u64(amount).map(|amount| amount % bits) {
        let right = if is_left { bits - amount } else { amount } as i64;
        return match amount {
            0 => sel.reg(if is_left { high } else { low }),
            _ if high == low => {
                let value = sel.reg(high);
                sel.emit(ROR_IMM.of(ty), (value, right))
            }
            _ => {
                let inputs = (operand::or_zero(sel, high), operand::or_zero(sel, low), right);
                sel.emit(EXTR.of(ty), inputs)
            }
        };
    }
    let amount = sel.shift_amount(ty, amount);
    if high == low {
        let inputs = (sel.reg(high), if is_left { sel.emit(NEG.reg.of(ty), (amount,)) } else { amount });
        return sel.emit(ROR.of(ty), inputs);
    }
    // The filler moves in two steps, since the processor takes a shift by the whole width as none.
    let (kept, filler, toward, away, away_by_one) =
        if is_left { (high, low, &LSL, &LSR, &LSR_IMM) } else { (low, high, &LSR, &LSL, &LSL_IMM) };
    let (kept, filler, rest) = (sel.reg(kept), sel.reg(filler), sel.emit(MVN.reg.of(ty), (amount,)));
    let filler = sel.emit(away_by_one.of(ty), (filler, 1));
    let halves = (sel.emit(toward.of(ty), (kept, amount)), sel.emit(away.of(ty), (filler, rest)));
    sel.emit(ORR.reg.of(ty), halves)
}

pub fn unary(sel: &mut Selector, op: UnOp, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    let steps: &[_] = match op {
        UnOp::Bswap => &[REV.of(ty)],
        UnOp::BitReverse => &[RBIT.of(ty)],
        UnOp::Ctlz => &[CLZ.of(ty)],
        UnOp::Cttz => &[RBIT.of(ty), CLZ.of(ty)],
        // Writing a scalar clears the rest of a V register.
        _ => &[FMOV_IN.of(ty), &CNT, &ADDV, FMOV_OUT.of(Type::I32)],
    };
    steps.iter().fold(sel.reg(value), |reg, form| sel.emit(form, (reg,)))
}
