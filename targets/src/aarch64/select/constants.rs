//! Puts constants and the addresses of symbols in registers, without touching the flags.

use ir::{Constant, Symbol, Type, Value};
use isel::code::Via;
use isel::machine::{Address, Bank, Base, Reg, RegType};

use super::{address, casts, integer::add_constant, memory, vector};
use crate::aarch64::Selector;
use crate::aarch64::forms::*;
use crate::aarch64::immediates::{Recipe, low_mask, small_float};

pub fn constant(sel: &mut Selector, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    match sel.func.as_constant(value) {
        _ if let Some(address) = address::symbol(sel, value) => sel.emit(&ADDRESS_OF, (address,)),
        Some(&Constant::Address(symbol, offset)) => far_address(sel, symbol, offset),
        _ if RegType::of(ty).bank == Bank::Int => integer(sel, sel.constant_bits(value) as u64),
        _ => in_v_register(sel, ty, sel.constant_bits(value)),
    }
}

pub fn integer(sel: &mut Selector, value: u64) -> Reg {
    sel.emit(&CONSTANT, (value as i64,))
}

/// As many bits of `value` as an instruction on `ty` reads.
pub fn of_type(sel: &mut Selector, ty: Type, value: i64) -> Reg {
    integer(sel, value as u64 & low_mask(ty.bits().max(32)))
}

/// Whether one instruction makes it.
pub fn is_cheap(ty: Type, value: i64) -> bool {
    Recipe::of(value as u64 & low_mask(ty.bits().max(32))).patches.is_empty()
}

pub fn in_v_register(sel: &mut Selector, ty: Type, bits: u128) -> Reg {
    let (size, bytes) = (ty.store_size(), bits.to_le_bytes());
    let number = match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits as u64),
        _ => f64::NAN,
    };
    if bytes[..size as usize].iter().all(|&byte| byte == bytes[0]) {
        sel.emit(MOVI.of(Type::I8.vector(size)), (i64::from(bytes[0]),))
    } else if ty.is_vector()
        && let Some(reg) = vector::small_splat(sel, size, bits)
    {
        reg
    } else if small_float(number).is_some() {
        sel.emit(FMOV_IMM.of(ty), (number.to_bits() as i64,))
    } else if size <= 4 || size == 8 && is_cheap(Type::I64, bits as i64) {
        let reg = integer(sel, bits as u64);
        casts::reinterpret(sel, reg, Type::I64, ty)
    } else {
        let address = sel.in_memory(bits, size);
        memory::load_from(sel, ty, address)
    }
}

/// Selects `llvm.threadlocal.address`, by way of the variable's descriptor.
pub fn find_thread_local(sel: &mut Selector, variable: Value) -> Reg {
    let variable = sel.named_thread_local(variable);
    let distance = sel.emit(&FIND_THREAD_LOCAL, (variable,));
    from_thread_pointer(sel, distance)
}

fn from_thread_pointer(sel: &mut Selector, distance: Reg) -> Reg {
    let thread = sel.emit(&THREAD_POINTER, ());
    sel.emit(ADD.reg.of(Type::PTR), (thread, distance))
}

/// An address that takes more than a page and an offset into it.
fn far_address(sel: &mut Selector, symbol: Symbol, offset: i64) -> Reg {
    let reference = sel.target.relocation.reference(sel.cx.module, symbol);
    let named = Address::new(Base::Symbol(reference), 0);
    let address = match reference.via {
        Via::Direct => sel.emit(&ADDRESS_OF, (named,)),
        Via::Got => memory::load_from(sel, Type::PTR, named),
        Via::TlsOffset => {
            let thread = sel.emit(&THREAD_POINTER, ());
            [&ADD_HIGH_BITS, &ADD_LOW_BITS].into_iter().fold(thread, |sum, form| sel.emit(form, (sum, named)))
        }
        Via::TlsGot => {
            let distance = memory::load_from(sel, Type::PTR, named);
            from_thread_pointer(sel, distance)
        }
        Via::Plt | Via::TlsDynamic => unreachable!("only a call goes this way"),
    };
    if offset == 0 { address } else { add_constant(sel, Type::PTR, address, offset) }
}
