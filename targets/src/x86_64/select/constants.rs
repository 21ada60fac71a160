//! Puts constants and the addresses of symbols in registers, without touching the flags.

use ir::{Constant, Function, GlobalKind, Linkage, Symbol, Type, Value, Visibility};
use isel::code::{Reference, Via};
use isel::machine::{Address, Bank, Base, Data, Reg, RegType};
use smallvec::SmallVec;

use super::{address, memory};
use crate::RelocationModel;
use crate::x86_64::Selector;
use crate::x86_64::forms::*;

pub fn constant(sel: &mut Selector, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    match sel.func.as_constant(value) {
        _ if let Some(address) = address::symbol(sel, value) => sel.emit(LEA.of(Type::PTR), (address,)),
        Some(&Constant::Address(symbol, offset)) => far_address(sel, symbol, offset),
        _ if RegType::of(ty).bank == Bank::Int => integer(sel, bits(sel.func, value) as u64),
        _ => match bits(sel.func, value) {
            0 => sel.emit(&ZERO_XMM, ()),
            bits => {
                let address = in_memory(sel, bits, ty.store_size());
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

/// The bits of a constant that holds no address. What is undefined is zero.
pub fn bits(func: &Function, value: Value) -> u128 {
    match func.as_constant(value) {
        Some(Constant::Int(int)) => int.to_u128().expect("it fits a register"),
        Some(&Constant::Float(bits)) => bits,
        Some(Constant::Vector(lanes)) => {
            lanes.iter().rfold(0, |high, &lane| high << func.ty(lane).bits() | bits(func, lane))
        }
        Some(Constant::Undef | Constant::Poison) => 0,
        other => unreachable!("{other:?} has no bits yet"),
    }
}

/// Read-only memory that holds at least `size` bytes of `bits`, aligned to its size.
pub fn in_memory(sel: &mut Selector, bits: u128, size: u32) -> Address {
    sel.data(Data::Constant(SmallVec::from_slice(&bits.to_le_bytes()[..size.next_power_of_two().max(4) as usize])))
}

/// How code gets at a symbol's address.
pub fn reference(sel: &Selector, symbol: Symbol) -> Reference {
    let Symbol::Global(id) = symbol else { return Reference { symbol, via: Via::Got } };
    let global = &sel.cx.module.globals[id];
    let is_static = sel.target.relocation == RelocationModel::Static;
    let is_near = match &global.kind {
        _ if let Some(via) = isel::thread_local::via(sel.cx.module, symbol) => return Reference { symbol, via },
        _ if global.linkage == Linkage::ExternWeak => false,
        _ if global.is_defined() => is_static || global.is_dso_local(),
        // The linker copies a library's variable into the executable.
        GlobalKind::Variable(_) if is_static && global.dso_local => true,
        _ => global.visibility == Visibility::Hidden,
    };
    Reference { symbol, via: if is_near { Via::Direct } else { Via::Got } }
}

/// A word of the C library's block for this thread. The first holds the block's own address.
pub fn from_thread(sel: &mut Selector, offset: i32) -> Reg {
    sel.emit(&LOAD_FROM_THREAD, (Address::new(Base::None, offset),))
}

/// Selects `llvm.threadlocal.address`.
pub fn find_thread_local(sel: &mut Selector, variable: Value) -> Reg {
    let Some(&Constant::Address(symbol, 0)) = sel.func.as_constant(variable) else { unreachable!("it names a symbol") };
    sel.emit(&FIND_THREAD_LOCAL, (Reference { symbol, via: Via::TlsDynamic },))
}

/// An address that takes more than one `lea`.
fn far_address(sel: &mut Selector, symbol: Symbol, offset: i64) -> Reg {
    let reference = reference(sel, symbol);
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
