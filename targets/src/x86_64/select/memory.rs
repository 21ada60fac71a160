//! Loads, stores and atomic operations. A plain aligned move is atomic, and ordered as acquire or release.

use ir::{Access, AtomicOrdering, Constant, InstId, Op, RmwOp, SyncScope, Type, Value};
use isel::machine::{Address, Bank, Reg, RegType};

use super::{address, carry, casts, integer, operand, optional};
use crate::x86_64::Selector;
use crate::x86_64::forms::{self, *};
use crate::x86_64::regs::cc;

/// The word of an `x86_fp80` that holds its sign and exponent.
const EXPONENT_WORD: i64 = 4;

pub fn load(sel: &mut Selector, loaded: Value, pointer: Value) -> Reg {
    let from = address::of(sel, pointer);
    match casts::sign_extending_load(sel, loaded) {
        Some(form) => sel.emit(form, (from,)),
        None => load_from(sel, sel.func.ty(loaded), from),
    }
}

/// Narrow integers are zero-extended, which costs nothing and spares a wait for the register's old value.
pub fn load_from(sel: &mut Selector, ty: Type, from: Address) -> Reg {
    match (RegType::of(ty).bank, ty.bits()) {
        (Bank::Int, bits) => {
            let loaded = sel.emit(casts::zero_extension(ty), (from,));
            if bits == 1 { casts::low_bit(sel, loaded) } else { loaded }
        }
        (_, 16) => {
            let bits = load_from(sel, Type::I16, from);
            casts::reinterpret(sel, bits, Type::I16, ty)
        }
        (_, bits @ (32 | 64)) => sel.emit(LOAD_SCALAR.of(Type::int(bits)), (from,)),
        (_, 80) => {
            let significand = load_from(sel, Type::F64, from);
            sel.emit(&PINSRW, (significand, from.plus(8), EXPONENT_WORD))
        }
        _ => sel.emit(&LOAD_MOVUPS, (from,)),
    }
}

pub fn store(sel: &mut Selector, access: Access, value: Value, pointer: Value) {
    if access.atomic == Some(AtomicOrdering::SeqCst) {
        read_modify_write(sel, RmwOp::Xchg, pointer, value);
    } else if !(access.is_simple()
        && (update_in_place(sel, value, pointer) || optional::store_swapped(sel, value, pointer)))
    {
        let (ty, to) = (sel.func.ty(value), address::of(sel, pointer));
        match storable_immediate(sel, value) {
            Some(bits) => _ = sel.effect(STORE_IMM.of(Type::int(ty.bits())), (to, bits)),
            None => {
                let value = sel.reg(value);
                store_to(sel, ty, value, to);
            }
        }
    }
}

/// The bits of a constant of any type, if one immediate holds them.
fn storable_immediate(sel: &Selector, value: Value) -> Option<i64> {
    if let Constant::Int(_) | Constant::Address(..) = sel.func.as_constant(value)? {
        return operand::immediate(sel, value);
    }
    let unused = 64u32.checked_sub(sel.func.ty(value).bits())?;
    let bits = (sel.constant_bits(value) as i64) << unused >> unused;
    i32::try_from(bits).is_ok().then_some(bits)
}

/// Selects `*pointer = *pointer op x` as one instruction, if `value` is that.
fn update_in_place(sel: &mut Selector, value: Value, pointer: Value) -> bool {
    let ty = sel.func.ty(value);
    let Some((Op::Binary(op), &[a, b])) = sel.foldable(value).filter(|_| ty.is_int() && ty != Type::I1) else {
        return false;
    };
    let Some(forms) = integer::alu_of(op) else { return false };
    let other = match () {
        _ if sel.foldable_load(a) == Some(pointer) => b,
        _ if sel.foldable_load(b) == Some(pointer) && op.is_commutative() => a,
        _ => return false,
    };
    let (forms, other) = match operand::immediate(sel, other) {
        Some(other) => (&forms.mem_imm, other.into()),
        None => (&forms.mem_reg, isel::machine::Arg::from(sel.reg(other))),
    };
    let at = address::of(sel, pointer);
    sel.effect(forms.of(ty), (at, other));
    true
}

pub fn store_to(sel: &mut Selector, ty: Type, value: Reg, to: Address) {
    match (RegType::of(ty).bank, ty.bits()) {
        (Bank::Int, _) => _ = sel.effect(STORE.of(ty), (to, value)),
        (_, 16) => store_word(sel, value, 0, to),
        (_, bits @ (32 | 64)) => _ = sel.effect(STORE_SCALAR.of(Type::int(bits)), (to, value)),
        (_, 80) => {
            store_to(sel, Type::F64, value, to);
            store_word(sel, value, EXPONENT_WORD, to.plus(8));
        }
        _ => _ = sel.effect(&STORE_MOVUPS, (to, value)),
    }
}

fn store_word(sel: &mut Selector, vector: Reg, index: i64, to: Address) {
    let word = sel.emit(&PEXTRW, (vector, index));
    store_to(sel, Type::I16, word, to);
}

pub fn read_modify_write(sel: &mut Selector, op: RmwOp, pointer: Value, value: Value) -> Reg {
    let (ty, at, mut value) = (sel.func.ty(value), address::of(sel, pointer), sel.reg(value));
    if op == RmwOp::Sub {
        value = sel.emit(NEG.of(ty), (value,));
    }
    sel.emit(if op == RmwOp::Xchg { &XCHG } else { &LOCK_XADD }.of(ty), (at, value))
}

pub fn compare_and_exchange(sel: &mut Selector, inst: InstId) {
    let [pointer, expected, new] = sel.func.args_array(inst);
    let inputs = (address::of(sel, pointer), sel.reg(new), sel.reg(expected));
    let found = sel.emit(LOCK_CMPXCHG.of(sel.func.ty(new)), inputs);
    carry::define_with_flag(sel, inst, found, cc::EQUAL);
}

pub fn fence(sel: &mut Selector, ordering: AtomicOrdering, scope: SyncScope) {
    if ordering == AtomicOrdering::SeqCst && scope != SyncScope::SingleThread {
        sel.effect(&MFENCE, ());
    }
}

pub fn prefetch(sel: &mut Selector, pointer: Value, locality: u64) {
    let at = address::of(sel, pointer);
    sel.effect(forms::prefetch(locality), (at,));
}
