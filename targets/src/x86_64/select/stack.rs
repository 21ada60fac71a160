//! Operations on the stack and frame pointers.

use ir::{Result, Type, Value};
use isel::machine::{Address, Area, Base, Reg};

use super::integer;
use crate::x86_64::Selector;
use crate::x86_64::forms::*;
use crate::x86_64::regs::{RBP, RSP};

/// Where glibc and musl keep the stack protector's secret, from the thread pointer.
pub const GUARD_OFFSET: i32 = 40;

pub fn allocate(sel: &mut Selector, size: u64, count: Value) -> Reg {
    sel.machine.frame.is_dynamic = true;
    let count = sel.reg(count);
    let bytes = integer::multiply_by(sel, Type::I64, count, size as i64);
    sel.effect(&GROW_STACK, (bytes,));
    sel.emit(LEA.of(Type::PTR), (Address::new(Base::Frame(Area::Dynamic), 0),))
}

pub fn save(sel: &mut Selector) -> Reg {
    sel.emit(&GET_RESERVED, (RSP,))
}

pub fn restore(sel: &mut Selector, saved: Value) {
    sel.machine.frame.is_dynamic = true;
    let saved = sel.reg(saved);
    sel.effect(&SET_RESERVED, (RSP, saved));
}

pub fn frame_address(sel: &mut Selector, depth: u64) -> Result<Reg> {
    let own = sel.emit(&GET_RESERVED, (RBP,));
    sel.outer_frame(own, depth)
}

pub fn return_address(sel: &mut Selector, depth: u64) -> Result<Reg> {
    let at = match depth {
        0 => Address::new(Base::Frame(Area::Incoming), -8),
        _ => Address::at(frame_address(sel, depth)?).plus(8),
    };
    Ok(sel.emit(&MOV64, (at,)))
}
