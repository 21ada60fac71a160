//! `x86_fp80`. Its bits live in an XMM register like any other float's, and visit the x87 stack, by way of memory, for
//! each operation. So phis, selects and spills need nothing special, and that stack is empty between operations.

use ir::{BinOp, Type, Value};
use isel::machine::{Address, Reg};

use super::memory::{load_from, store_to};
use crate::x86_64::Selector;
use crate::x86_64::forms::*;

/// The bits of the control word that make conversions round toward zero.
const TRUNCATE: i64 = 0xc00;

pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let form = match op {
        BinOp::FAdd => &FADDP,
        BinOp::FSub => &FSUBP,
        BinOp::FMul => &FMULP,
        _ => &FDIVP,
    };
    push_values(sel, &[a, b]);
    sel.effect(form, ());
    pop(sel, Type::F80)
}

pub fn sqrt(sel: &mut Selector, value: Value) -> Reg {
    push_values(sel, &[value]);
    sel.effect(&FSQRT, ());
    pop(sel, Type::F80)
}

/// Sets the flags as `ucomisd a, b` does.
pub fn compare(sel: &mut Selector, a: Value, b: Value) {
    push_values(sel, &[b, a]);
    sel.effect(&FUCOMIP, ());
    sel.effect(&FPOP, ());
}

/// To or from the other floats and signed integers.
pub fn convert(sel: &mut Selector, value: Value, to: Type) -> Reg {
    push_values(sel, &[value]);
    pop(sel, to)
}

/// As C's `FLT_ROUNDS` numbers it.
pub fn rounding_mode(sel: &mut Selector) -> Reg {
    /// Two bits for each of the control word's modes: to nearest, down, up, and toward zero.
    const NUMBERS: u64 = 0b00_10_11_01;
    let scratch = sel.scratch();
    sel.effect(&FNSTCW, (scratch,));
    let word = load_from(sel, Type::I16, scratch);
    let mode = sel.emit(AND.imm.of(Type::I32), (word, TRUNCATE));
    let (place, numbers) = (sel.emit(SHR.imm.of(Type::I32), (mode, 9)), super::integer(sel, NUMBERS));
    let shifted = sel.emit(SHR.cl.of(Type::I32), (numbers, place));
    sel.emit(AND.imm.of(Type::I32), (shifted, 3))
}

fn push_values(sel: &mut Selector, values: &[Value]) {
    for &value in values {
        let reg = sel.reg(value);
        push(sel, sel.func.ty(value), reg);
    }
}

pub fn push(sel: &mut Selector, ty: Type, value: Reg) {
    let scratch = sel.scratch();
    let (stored, load) = match ty {
        Type::F80 => (Type::F128, &FLD80),
        _ if ty.is_float() => (ty, FLD.of(ty)),
        _ => (ty, FILD.of(ty)),
    };
    store_to(sel, stored, value, scratch);
    sel.effect(load, (scratch,));
}

pub fn pop(sel: &mut Selector, ty: Type) -> Reg {
    let scratch = sel.scratch();
    match ty {
        Type::F80 => _ = sel.effect(&FSTP80, (scratch,)),
        _ if ty.is_float() => _ = sel.effect(FSTP.of(ty), (scratch,)),
        _ => pop_truncated(sel, ty, scratch),
    }
    load_from(sel, ty, scratch)
}

/// `fistp` rounds as the control word says, so that is changed around it.
fn pop_truncated(sel: &mut Selector, ty: Type, scratch: Address) {
    let (original, truncating) = (scratch.plus(8), scratch.plus(10));
    sel.effect(&FNSTCW, (original,));
    sel.effect(&FNSTCW, (truncating,));
    sel.effect(OR.mem_imm.of(Type::I16), (truncating, TRUNCATE));
    sel.effect(&FLDCW, (truncating,));
    sel.effect(FISTP.of(ty), (scratch,));
    sel.effect(&FLDCW, (original,));
}
