//! Atomic updates and fences: one instruction with LSE, and else a loop that `exclusive` writes out.

use ir::{Access, AtomicOrdering, InstId, RmwOp, Signedness, SyncScope, Type, Value};
use isel::machine::{Address, Reg};

use super::{carry, casts, operand};
use crate::aarch64::exclusive::{Loop, Order, keeping_predicate};
use crate::aarch64::forms::*;
use crate::aarch64::regs::cc;
use crate::aarch64::{Features, Selector};

pub fn read_modify_write(sel: &mut Selector, op: RmwOp, access: Access, pointer: Value, value: Value) -> Reg {
    let (ty, order, pointer) = (sel.func.ty(value), Order::of(access.atomic), sel.reg(pointer));
    let (forms, preparation) = match op {
        RmwOp::Xchg => (Some(&SWP), None),
        RmwOp::Add => (Some(&LDADD), None),
        RmwOp::Sub => (Some(&LDADD), Some(&NEG)),
        RmwOp::And => (Some(&LDCLR), Some(&MVN)),
        RmwOp::Or => (Some(&LDSET), None),
        RmwOp::Xor => (Some(&LDEOR), None),
        RmwOp::Max => (Some(&LDSMAX), None),
        RmwOp::Min => (Some(&LDSMIN), None),
        RmwOp::UMax => (Some(&LDUMAX), None),
        RmwOp::UMin => (Some(&LDUMIN), None),
        _ => (None, None),
    };
    if let Some(forms) = forms.filter(|_| sel.target.has(Features::LSE)) {
        let value = operand::or_zero(sel, value);
        let value = preparation.map_or(value, |forms| sel.emit(forms.reg.of(ty), (value,)).into());
        return sel.emit(forms.of(ty), (value, Address::at(pointer), order.bits()));
    }
    let value = match keeping_predicate(op) {
        Some(predicate) => casts::extend(sel, value, Type::I32, predicate.signedness()),
        None => sel.reg(value),
    };
    sel.emit(&READ_MODIFY_WRITE, (pointer, value, Loop { op, ty, order }.pack()))
}

pub fn compare_and_exchange(sel: &mut Selector, inst: InstId, access: Access) {
    let [pointer, expected, new] = sel.func.args_array(inst);
    let (ty, order, pointer, new) = (sel.func.ty(new), Order::of(access.atomic), sel.reg(pointer), sel.reg(new));
    let expected = casts::extend(sel, expected, Type::I32, Signedness::Unsigned);
    let old = if sel.target.has(Features::LSE) {
        let old = sel.emit(CAS.of(ty), (expected, new, Address::at(pointer), order.bits()));
        sel.effect(CMP.reg.of(ty), (old, expected));
        old
    } else {
        sel.emit(&COMPARE_AND_SWAP, (pointer, expected, new, Loop { op: RmwOp::Xchg, ty, order }.pack()))
    };
    sel.define(sel.func.result(inst), old);
    carry::define_flag(sel, inst, cc::EQUAL);
}

pub fn fence(sel: &mut Selector, ordering: AtomicOrdering, scope: SyncScope) {
    let form = match (scope, ordering) {
        (SyncScope::SingleThread, _) => &BARRIER,
        (_, AtomicOrdering::Acquire) => &DMB_LOADS,
        _ => &DMB,
    };
    sel.effect(form, ());
}
