//! `float` and `double`, in SSE2.

use ir::{BinOp, Type, UnOp, Value};
use isel::machine::{Arg, Reg};

use super::operand;
use crate::x86_64::Selector;
use crate::x86_64::forms::*;

/// For an instruction that reads one scalar: outside loops, a constant is read where it lies.
pub fn operand(sel: &mut Selector, value: Value) -> Arg {
    match sel.func.as_constant(value).map(|_| sel.constant_bits(value)) {
        Some(bits @ 1..) if !sel.is_in_loop() => sel.in_memory(bits, sel.func.ty(value).store_size()).into(),
        _ => operand::exact(sel, value),
    }
}

pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let forms = match op {
        BinOp::FAdd => &FADD,
        BinOp::FSub => &FSUB,
        BinOp::FMul => &FMUL,
        _ => &FDIV,
    };
    let (a, b) = if op.is_commutative() { operand::ordered(sel, a, b) } else { (a, b) };
    apply(sel, forms, a, b)
}

pub fn apply(sel: &mut Selector, forms: &'static Wide, a: Value, b: Value) -> Reg {
    let inputs = (sel.reg(a), operand(sel, b));
    sel.emit(forms.of(sel.func.ty(a)), inputs)
}

/// The sign is the top bit in every format, so `fneg` and `fabs` work on all.
pub fn unary(sel: &mut Selector, op: UnOp, value: Value) -> Reg {
    let (ty, value) = (sel.func.ty(value), sel.reg(value));
    let sign = 1 << (ty.bits() - 1);
    let (form, mask) = match op {
        UnOp::FNeg => (&XORPS, sign),
        UnOp::FAbs => (&ANDPS, sign - 1),
        _ => return sel.emit(SQRT.of(ty), (value,)),
    };
    let mask = sel.in_memory(mask, 16);
    sel.emit(form, (value, mask))
}

/// Between the two formats, and to and from signed integers.
pub fn convert(sel: &mut Selector, value: Value, to: Type) -> Reg {
    let from = sel.func.ty(value);
    if from.is_int() {
        // The conversion keeps the upper lanes, so a cleared register spares it a wait.
        let inputs = (sel.emit(&ZERO_XMM, ()), operand::exact(sel, value));
        sel.emit(if to == Type::F32 { &INT_TO_FLOAT } else { &INT_TO_DOUBLE }.of(from), inputs)
    } else if to.is_int() {
        let input = operand(sel, value);
        sel.emit(if from == Type::F32 { &FLOAT_TO_INT } else { &DOUBLE_TO_INT }.of(to), (input,))
    } else {
        let input = sel.reg(value);
        sel.emit(TO_OTHER_FLOAT.of(from), (input,))
    }
}
