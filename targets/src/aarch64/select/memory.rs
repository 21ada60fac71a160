//! Loads and stores. A plain aligned one is atomic, though not ordered.

use ir::{Access, CastOp, Constant, Op, Signedness, Type, Value};
use isel::machine::{Address, Arg, Bank, Reg, RegType};

use super::{address, constants};
use crate::aarch64::exclusive::Order;
use crate::aarch64::forms::*;
use crate::aarch64::{Form, Selector};

/// A load with more users than this extends with zeros.
const MAX_USERS: u32 = 8;

pub fn load(sel: &mut Selector, access: Access, loaded: Value, pointer: Value) -> Reg {
    let ty = sel.func.ty(loaded);
    if Order::of(access.atomic).contains(Order::ACQUIRE) {
        let from = Address::at(sel.reg(pointer));
        return sel.emit(LDAR.of(ty), (from,));
    }
    let form = match (sign_extension(sel, loaded), ty) {
        (Some(to), Type::I8) => &LDRSB.0[usize::from(to == Type::I64)],
        (Some(to), Type::I16) => &LDRSH.0[usize::from(to == Type::I64)],
        (Some(_), _) => LDRSW.of(ty),
        (None, _) => load_form(ty),
    };
    let from = address::of(sel, pointer, ty.store_size());
    let reg = sel.emit(form, with_mark(access, &[from.into(), KEEP_APART]));
    as_type(sel, ty, reg)
}

/// An argument beyond an access's roles, which keeps `merge` from moving or joining it.
const KEEP_APART: Arg = Arg::Imm(0);

/// Drops [`KEEP_APART`] from the end of a simple access's arguments.
fn with_mark(access: Access, args: &[Arg]) -> &[Arg] {
    &args[..args.len() - usize::from(access.is_simple())]
}

pub fn load_from(sel: &mut Selector, ty: Type, from: Address) -> Reg {
    let reg = sel.emit(load_form(ty), (from,));
    as_type(sel, ty, reg)
}

fn as_type(sel: &mut Selector, ty: Type, loaded: Reg) -> Reg {
    if ty == Type::I1 { sel.emit(&LOW_BIT, (loaded,)) } else { loaded }
}

fn load_form(ty: Type) -> &'static Form {
    if RegType::of(ty).bank == Bank::Int { &LOAD } else { &LOAD_FLOAT }.of(Type::int(ty.bits()))
}

pub fn store_form(ty: Type) -> &'static Form {
    if RegType::of(ty).bank == Bank::Int { &STORE } else { &STORE_FLOAT }.of(Type::int(ty.bits()))
}

/// The type to which the load of `value` extends its sign: it does if some user asks for that, and none for zeros. The
/// access keeps its place and its width.
pub fn sign_extension(sel: &Selector, value: Value) -> Option<Type> {
    let (func, ty) = (sel.func, sel.func.ty(value));
    let (Op::Load(access), _) = func.expr(value)? else { return None };
    if !matches!(ty, Type::I8 | Type::I16 | Type::I32) || access.atomic.is_some() || func.use_count(value) > MAX_USERS {
        return None;
    }
    let mut widest = None;
    for user in func.users(value) {
        match func.op(user) {
            Op::Cast(CastOp::SExt) => widest = widest.max(Some(func.ty(func.result(user)).bits().max(32))),
            Op::ICmp(predicate) if ty != Type::I32 && predicate.signedness() == Signedness::Signed => {
                widest = widest.max(Some(32))
            }
            Op::Cast(CastOp::ZExt) => return None,
            _ => {}
        }
    }
    widest.map(Type::int)
}

/// The extension that costs least, where either will do.
pub fn natural_extension(sel: &Selector, value: Value) -> Signedness {
    if sign_extension(sel, value).is_some() { Signedness::Signed } else { Signedness::Unsigned }
}

pub fn store(sel: &mut Selector, access: Access, value: Value, pointer: Value) {
    let ty = sel.func.ty(value);
    let bits = sel
        .func
        .as_constant(value)
        .filter(|constant| !matches!(constant, Constant::Address(..)))
        .map(|_| sel.constant_bits(value));
    // A constant of any type is made more quickly in a general register.
    let (form, data) = match bits {
        Some(0) if ty.bits() <= 64 => (STORE.of(Type::int(ty.bits())), Arg::Imm(0)),
        Some(0)
            if access.is_simple()
                && let Some(to) = address::for_pair(sel, pointer) =>
        {
            return [0, 8].into_iter().for_each(|half| _ = sel.effect(STORE.of(Type::I64), (0, to.plus(half))));
        }
        Some(bits) if ty.bits() <= 64 => (STORE.of(Type::int(ty.bits())), constants::integer(sel, bits as u64).into()),
        _ => (store_form(ty), sel.reg(value).into()),
    };
    if Order::of(access.atomic).contains(Order::RELEASE) {
        let to = Address::at(sel.reg(pointer));
        sel.effect(STLR.of(ty), (data, to));
    } else {
        let to = address::of(sel, pointer, ty.store_size());
        sel.effect(form, with_mark(access, &[data, to.into(), KEEP_APART]));
    }
}

/// `is_write` and `locality` are the intrinsic's operands. No locality means that the data streams through the first cache.
pub fn prefetch(sel: &mut Selector, pointer: Value, is_write: u64, locality: u64) {
    let cache = if locality == 0 { 1 } else { 3_u64.saturating_sub(locality) << 1 };
    let at = Address::at(sel.reg(pointer));
    sel.effect(&PRFM, (((is_write & 1) << 4 | cache) as i64, at));
}
