//! Lane-wise arithmetic and shifts. The widths that SSE lacks are made of the next.

use ir::{BinOp, CastOp, InstId, Op, Signedness, Type, Value};
use isel::machine::{Arg, Reg};

use super::{ODD_QUARTERS, and_bits, apply, in_pool, operand, quarters, repeated};
use crate::x86_64::forms::*;
use crate::x86_64::{Features, Form, Selector, X86_64};

/// The instruction for a lane-wise operation, if there is one.
pub fn binary_form(target: &X86_64, op: BinOp, ty: Type) -> Option<&'static Form> {
    use BinOp::*;
    // SSE2 has each of these for one width, and SSE4.1 for the others.
    let first_for =
        |forms: &'static Sized, first| forms.get(ty).filter(|_| ty.element() == first || target.has(Features::SSE41));
    match op {
        And => Some(&ANDPS),
        Or => Some(&ORPS),
        Xor => Some(&XORPS),
        Add => PADD.get(ty),
        Sub => PSUB.get(ty),
        Mul => first_for(&PMULL, Type::I16),
        SMin => first_for(&PMINS, Type::I16),
        SMax => first_for(&PMAXS, Type::I16),
        UMin => first_for(&PMINU, Type::I8),
        UMax => first_for(&PMAXU, Type::I8),
        SAddSat => PADDS.get(ty),
        UAddSat => PADDUS.get(ty),
        SSubSat => PSUBS.get(ty),
        USubSat => PSUBUS.get(ty),
        FAdd => PACKED_FADD.get(ty),
        FSub => PACKED_FSUB.get(ty),
        FMul => PACKED_FMUL.get(ty),
        FDiv => PACKED_FDIV.get(ty),
        _ => None,
    }
}

pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let ty = sel.func.ty(a);
    match (op, binary_form(sel.target, op, ty)) {
        (BinOp::And, _) if let Some(inverse) = sel.complemented(a) => apply(sel, &ANDNPS, inverse, b),
        (BinOp::And, _) if let Some(inverse) = sel.complemented(b) => apply(sel, &ANDNPS, inverse, a),
        (_, Some(form)) => apply(sel, form, a, b),
        _ if ty.element() == Type::I8 => multiply_bytes(sel, a, b),
        _ if ty.element() == Type::I32 => multiply_quarters(sel, a, b),
        _ => multiply_halves(sel, a, b),
    }
}

fn multiply_bytes(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let (a, b, multiply) = (sel.reg(a), sel.reg(b), PMULL.of(Type::I16));
    let even = sel.emit(multiply, (a, b));
    let even = and_bits(sel, even, repeated(0xff, 16));
    let factors = (sel.emit(PSRL.imm.of(Type::I16), (a, 8)), and_bits(sel, b, repeated(0xff00, 16)));
    let odd = sel.emit(multiply, factors);
    sel.emit(&ORPS, (even, odd))
}

/// `pmuludq` multiplies the even lanes, so the odd ones take a second.
fn multiply_quarters(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let [(a, odd_a), (b, odd_b)] = [a, b].map(|factor| {
        let reg = sel.reg(factor);
        (reg, if sel.func.is_uniform(factor) { reg } else { sel.emit(&PSHUFD, (reg, ODD_QUARTERS)) })
    });
    let (even, odd) = (sel.emit(&PMULUDQ, (a, b)), sel.emit(&PMULUDQ, (odd_a, odd_b)));
    let low_halves = sel.emit(&SHUFPS, (even, odd, quarters([0, 2, 0, 2])));
    sel.emit(&PSHUFD, (low_halves, quarters([0, 2, 1, 3])))
}

/// The product of the low halves, plus the cross products that are not known to be zero.
fn multiply_halves(sel: &mut Selector, a: Value, b: Value) -> Reg {
    if sel.target.has(Features::SSE41) && fits_signed_half(sel, a) && fits_signed_half(sel, b) {
        return apply(sel, &PMULDQ, a, b);
    }
    if fits_half(sel, a) && fits_half(sel, b) {
        return apply(sel, &PMULUDQ, a, b);
    }
    let (regs, mut crossed) = ([sel.reg(a), sel.reg(b)], None);
    for (index, factor) in [a, b].into_iter().enumerate() {
        if !fits_half(sel, factor) {
            let high = sel.emit(&PSHUFD, (regs[index], ODD_QUARTERS));
            let product = sel.emit(&PMULUDQ, (high, regs[1 - index]));
            crossed = Some(crossed.map_or(product, |sum| sel.emit(PADD.of(Type::I64), (sum, product))));
        }
    }
    let high = sel.emit(PSLL.imm.of(Type::I64), (crossed.expect("a factor has an upper half"), 32));
    let low = sel.emit(&PMULUDQ, (regs[0], regs[1]));
    sel.emit(PADD.of(Type::I64), (low, high))
}

/// Whether the upper 32 bits of each lane are surely zero.
fn fits_half(sel: &Selector, value: Value) -> bool {
    let is_small = |value| sel.vector_bits(value).is_some_and(|bits| bits & !repeated(u32::MAX.into(), 64) == 0);
    match sel.func.expr(value) {
        Some((Op::Cast(CastOp::ZExt), _)) => true,
        Some((Op::Binary(BinOp::And), &[_, mask])) => is_small(mask),
        Some((Op::Binary(BinOp::LShr), &[_, amount])) => sel.constant_amount(amount) >= Some(32),
        _ => is_small(value),
    }
}

fn fits_signed_half(sel: &Selector, value: Value) -> bool {
    let is_small = |bits: u128| [bits, bits >> 64].iter().all(|&lane| i32::try_from(lane as i64).is_ok());
    matches!(sel.func.expr(value), Some((Op::Cast(CastOp::SExt), _))) || sel.vector_bits(value).is_some_and(is_small)
}

/// Of 16-bit lanes.
pub fn multiply_wide(sel: &mut Selector, inst: InstId, signedness: Signedness) {
    let [a, b] = sel.func.args_array(inst);
    let high = if signedness == Signedness::Signed { &PMULHW } else { &PMULHUW };
    let inputs = (sel.reg(a), operand(sel, b));
    for (result, form) in sel.func.results(inst).zip([PMULL.of(Type::I16), high]) {
        if sel.is_wanted(result) {
            let half = sel.emit(form, inputs);
            sel.define(result, half);
        }
    }
}

pub fn shift_forms(op: BinOp) -> &'static LaneShift {
    match op {
        BinOp::Shl => &PSLL,
        BinOp::LShr => &PSRL,
        _ => &PSRA,
    }
}

pub fn shift(sel: &mut Selector, op: BinOp, value: Value, amount: Value) -> Reg {
    let (ty, forms, value) = (sel.func.ty(value), shift_forms(op), sel.reg(value));
    let (forms, amount) = match sel.constant_amount(amount) {
        Some(1) if op == BinOp::Shl => return sel.emit(PADD.of(ty), (value, value)),
        Some(amount) => (&forms.imm, Arg::Imm(amount)),
        None if sel.func.is_uniform(amount) => {
            // Any amount that is no poison fits the lowest byte.
            let amounts = sel.reg(amount);
            (&forms.reg, and_bits(sel, amounts, 0xff).into())
        }
        None => (&forms.each, operand(sel, amount)),
    };
    match forms.get(ty) {
        Some(form) => sel.emit(form, (value, amount)),
        None => shift_bytes(sel, op, forms.of(Type::I16), value, amount),
    }
}

/// `form` is the same shift of 16-bit lanes.
fn shift_bytes(sel: &mut Selector, op: BinOp, form: &'static Form, value: Reg, amount: Arg) -> Reg {
    match (op, amount) {
        (BinOp::Shl | BinOp::LShr, Arg::Imm(count)) => {
            let (moved, kept) =
                (sel.emit(form, (value, amount)), if op == BinOp::Shl { 0xffu8 << count } else { 0xff >> count });
            and_bits(sel, moved, repeated(kept.into(), 8))
        }
        (_, Arg::Imm(7)) => {
            let zero = sel.emit(&ZERO_XMM, ());
            sel.emit(PCMPGT.of(Type::I8), (zero, value))
        }
        // Each byte is shifted at the top of a lane of its own.
        _ => {
            let upper = in_pool(sel, repeated(0xff00, 16));
            let bytes = [sel.emit(PSLL.imm.of(Type::I16), (value, 8)), sel.emit(&ANDPS, (value, upper))];
            let [even, odd] = bytes.map(|bytes| sel.emit(form, (bytes, amount)));
            let placed = (sel.emit(PSRL.imm.of(Type::I16), (even, 8)), sel.emit(&ANDPS, (odd, upper)));
            sel.emit(&ORPS, placed)
        }
    }
}
