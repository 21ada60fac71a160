//! The call instruction itself, and the start of a variadic function's argument list.

use ir::{Type, Value};
use isel::code::{Reference, Via};
use isel::machine::{Address, Area, Arg, Bank, Base, CallKind, CallPlan};
use smallvec::SmallVec;

use super::{address, constants, memory, operand};
use crate::x86_64::Selector;
use crate::x86_64::abi::{self, va_list};
use crate::x86_64::forms::*;
use crate::x86_64::regs::RAX;

pub fn call(sel: &mut Selector, callee: Value, kind: CallKind, plan: &CallPlan, fixed: &[Arg]) {
    let named = sel.named_callee(callee);
    let is_by_slot = named.is_some_and(|named| sel.target.relocation.is_called_by_slot(sel.cx.module, named.symbol));
    let (form, callee) = match (named, kind) {
        (Some(named), CallKind::Returning) if is_by_slot => {
            (&CALL_INDIRECT, Address::new(Base::Symbol(Reference { via: Via::Got, ..named }), 0).into())
        }
        (Some(named), CallKind::Returning) => (&CALL, named.into()),
        (Some(named), CallKind::Tail) if !is_by_slot => (&TAIL_CALL, named.into()),
        (None, CallKind::Returning) => (&CALL_INDIRECT, operand::exact(sel, callee)),
        (_, CallKind::Tail) => (&TAIL_CALL_INDIRECT, sel.reg(callee).into()),
    };
    let mut args: SmallVec<[Arg; 8]> = [callee].iter().chain(fixed).copied().collect();
    if plan.spare.is_some() {
        let xmms = fixed.iter().filter(|arg| matches!(arg, Arg::In(_, reg) if reg.bank() == Bank::Float)).count();
        args.push(Arg::In(constants::integer(sel, xmms as u64), RAX));
    }
    sel.effect(form, &args[..]);
}

pub fn start_va_list(sel: &mut Selector, list: Value) {
    let (plan, list) = (abi::plan(sel.target, &sel.func.signature), address::of(sel, list));
    let banks =
        [(Bank::Int, va_list::INT_OFFSET, va_list::INTS_END), (Bank::Float, va_list::XMM_OFFSET, va_list::XMMS_END)];
    for (bank, field, end) in banks {
        let first_spare =
            plan.spare.iter().flatten().find(|(reg, _)| reg.bank() == bank).map_or(end, |&(_, offset)| offset);
        sel.effect(STORE_IMM.of(Type::I32), (list.plus(field), i64::from(first_spare)));
    }
    let overflow_area = Address::new(Base::Frame(Area::Incoming), plan.stack_bytes as i32);
    for (field, area) in [(va_list::OVERFLOW_AREA, overflow_area), (va_list::SAVE_AREA, sel.register_save_area())] {
        let pointer = sel.emit(LEA.of(Type::PTR), (area,));
        memory::store_to(sel, Type::PTR, pointer, list.plus(field));
    }
}
