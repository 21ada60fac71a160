//! Puts constants and the addresses of symbols in registers, without touching the flags.

use ir::{Constant, Symbol, Type, Value};
use isel::code::Via;
use isel::machine::{Address, Bank, Base, Reg, RegType};

use super::{address, memory};
use crate::x86_64::Selector;
use crate::x86_64::forms::*;

pub fn constant(sel: &mut Selector, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    match sel.func.as_constant(value) {
        _ if let Some(address) = address::symbol(sel, value) => sel.emit(LEA.of(Type::PTR), (address,)),
        Some(&Constant::Address(symbol, offset)) => far_address(sel, symbol, offset),
        _ if RegType::of(ty).bank == Bank::Int => integer(sel, sel.constant_bits(value) as u64),
        _ => match sel.constant_bits(value) {
            0 => sel.emit(&ZERO_XMM, ()),
            _ if ty.is_vector() && sel.is_all_ones(value) => sel.emit(&ONES_XMM, ()),
            bits => {
                let address = sel.in_memory(bits, ty.store_size());
                memory::load_from(
                    sel,
                    if ty.bits() > 64 { Type::F128 } else { Type::int(ty.bits().max(32) / 2).vector(2) },
                    address,
                )
            }
        },
    }
}

pub fn integer(sel: &mut Selector, value: u64) -> Reg {
    let form = match () {
        _ if u32::try_from(value).is_ok() => &MOV_IMM32,
        _ if i32::try_from(value as i64).is_ok() => &MOV_SIGNED_IMM32,
        _ => &MOV_IMM64,
    };
    sel.emit(form, (value as i64,))
}

/// A word of the C library's block for this thread. The first holds the block's own address.
pub fn from_thread(sel: &mut Selector, offset: i32) -> Reg {
    sel.emit(&LOAD_FROM_THREAD, (Address::new(Base::None, offset),))
}

/// Selects `llvm.threadlocal.address`.
pub fn find_thread_local(sel: &mut Selector, variable: Value) -> Reg {
    let variable = sel.named_thread_local(variable);
    sel.emit(&FIND_THREAD_LOCAL, (variable,))
}

/// An address that takes more than one `lea`.
fn far_address(sel: &mut Selector, symbol: Symbol, offset: i64) -> Reg {
    let reference = sel.target.relocation.reference(sel.cx.module, symbol);
    let named = Address::new(Base::Symbol(reference), 0);
    let address = match reference.via {
        Via::Direct => sel.emit(LEA.of(Type::PTR), (named,)),
        Via::Got => sel.emit(&MOV64, (named,)),
        Via::TlsOffset => {
            let thread = from_thread(sel, 0);
            sel.emit(LEA.of(Type::PTR), (named.indexed(thread, 1),))
        }
        Via::TlsGot => {
            let (distance, thread) = (sel.emit(&MOV64, (named,)), from_thread(sel, 0));
            sel.emit(LEA.of(Type::PTR), (Address::at(thread).indexed(distance, 1),))
        }
        Via::Plt | Via::TlsDynamic => unreachable!("only a call goes this way"),
    };
    let sum = match i32::try_from(offset) {
        Ok(0) => return address,
        Ok(offset) => Address::at(address).plus(offset),
        Err(_) => Address::at(address).indexed(integer(sel, offset as u64), 1),
    };
    sel.emit(LEA.of(Type::PTR), (sum,))
}
