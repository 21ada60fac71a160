//! The call instruction itself, and what a function does with its own frame.

use ir::{Protection, Result, Type, Value};
use isel::machine::{Address, Area, Arg, Base, CallKind, Reg};
use smallvec::SmallVec;

use super::{constants, multiply};
use crate::aarch64::Selector;
use crate::aarch64::abi::{self, va_list};
use crate::aarch64::forms::*;
use crate::aarch64::regs::{FP, LR, SP, hint};

pub fn call(sel: &mut Selector, callee: Value, kind: CallKind, fixed: &[Arg]) {
    let (direct, indirect) = if kind == CallKind::Tail { (&TAIL_CALL, &TAIL_CALL_INDIRECT) } else { (&BL, &BLR) };
    let (form, callee) = match sel
        .named_callee(callee)
        .filter(|named| !sel.target.relocation.is_called_by_slot(sel.cx.module, named.symbol))
    {
        Some(named) => (direct, named.into()),
        None => (indirect, sel.reg(callee).into()),
    };
    let args: SmallVec<[Arg; 8]> = [callee].iter().chain(fixed).copied().collect();
    sel.effect(form, &args[..]);
}

pub fn start_va_list(sel: &mut Selector, list: Value) {
    let (plan, save_area) = (abi::plan(sel.target, &sel.func.signature), sel.register_save_area());
    let list = sel.slot(list).unwrap_or_else(|| Address::at(sel.reg(list)));
    let on_stack = Address::new(Base::Frame(Area::Incoming), plan.stack_bytes as i32);
    let tops = va_list::BANKS.map(|saved| (saved.top, save_area.plus(saved.end as i32)));
    for (field, address) in [(va_list::STACK, on_stack)].into_iter().chain(tops) {
        let pointer = sel.emit(&ADDRESS_OF, (address,));
        sel.effect(STORE.of(Type::PTR), (pointer, list.plus(field)));
    }
    for saved in va_list::BANKS {
        let spare = plan.spare.iter().flatten().filter(|(reg, _)| reg.bank() == saved.bank).count() as i64;
        let offset = constants::of_type(sel, Type::I32, -spare * i64::from(saved.bytes_each));
        sel.effect(STORE.of(Type::I32), (offset, list.plus(saved.next)));
    }
}

pub fn allocate(sel: &mut Selector, size: u64, count: Value) -> Reg {
    sel.machine.frame.is_dynamic = true;
    let count = sel.reg(count);
    let bytes = multiply::by_constant(sel, count, size as i64);
    sel.effect(&GROW_STACK, (bytes,));
    sel.emit(&ADDRESS_OF, (Address::new(Base::Frame(Area::Dynamic), 0),))
}

pub fn restore_stack(sel: &mut Selector, saved: Value) {
    sel.machine.frame.is_dynamic = true;
    let saved = sel.reg(saved);
    sel.effect(&SET_RESERVED, (SP, saved));
}

/// Where a frame has its caller's frame pointer, and then the return address.
pub fn frame_record(sel: &mut Selector, depth: u64) -> Result<Reg> {
    let own = sel.emit(&GET_RESERVED, (FP,));
    sel.outer_frame(own, depth)
}

pub fn return_address(sel: &mut Selector, depth: u64) -> Result<Reg> {
    let record = frame_record(sel, depth)?;
    let address = super::load_from(sel, Type::PTR, Address::at(record).plus(8));
    if !sel.cx.module.protection.contains(Protection::SIGNED_RETURNS) {
        return Ok(address);
    }
    // The link register is saved, and only there can every processor strip a signature.
    sel.effect(&SET_RESERVED, (LR, address));
    sel.effect(&HINT, (hint::XPACLRI,));
    Ok(sel.emit(&GET_RESERVED, (LR,)))
}
