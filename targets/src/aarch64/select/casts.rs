//! Conversions between register types.

use ir::{CastOp, Signedness, Type, Value};
use isel::machine::{Bank, Reg, RegType};

use super::bit_fields::{self, Field};
use super::{compare, float, memory};
use crate::aarch64::Selector;
use crate::aarch64::forms::*;

pub fn cast(sel: &mut Selector, op: CastOp, result: Value, value: Value) -> Reg {
    use CastOp::*;
    let (from, to) = (sel.func.ty(value), sel.func.ty(result));
    let is_composite = from != Type::I1 && memory::sign_extension(sel, value).is_none();
    match op {
        ZExt | SExt if is_composite && let Some(field) = bit_fields::select(sel, result) => field,
        SExt => extend(sel, value, to, Signedness::Signed),
        ZExt | IntToPtr if from.bits() < to.bits() => extend(sel, value, to, Signedness::Unsigned),
        Trunc | PtrToInt | IntToPtr | Bitcast | AddrSpaceCast => {
            let reg = sel.reg(value);
            if to == Type::I1 { sel.emit(&LOW_BIT, (reg,)) } else { reinterpret(sel, reg, from, to) }
        }
        _ => float::convert(sel, op, value, to),
    }
}

/// The same low bits, in the bank of `to`.
pub fn reinterpret(sel: &mut Selector, reg: Reg, from: Type, to: Type) -> Reg {
    let carrier = Type::int(from.bits().min(to.bits()));
    match (RegType::of(from).bank, RegType::of(to).bank) {
        (Bank::Int, Bank::Float) => sel.emit(FMOV_IN.of(carrier), (reg,)),
        (Bank::Float, Bank::Int) => sel.emit(FMOV_OUT.of(carrier), (reg,)),
        _ => reg,
    }
}

pub fn extend(sel: &mut Selector, value: Value, to: Type, signedness: Signedness) -> Reg {
    match (sel.func.ty(value), signedness) {
        (from, _) if from.bits() >= to.bits() => sel.reg(value),
        (Type::I1, Signedness::Unsigned) if to.bits() <= 32 => sel.reg(value),
        (Type::I1, Signedness::Signed) if compare::is_in_flags(sel, value) => {
            let cond = compare::condition(sel, value);
            sel.emit(CSETM.of(to), (cond,))
        }
        (_, Signedness::Signed) if memory::sign_extension(sel, value).is_some_and(|ty| ty.bits() >= to.bits()) => {
            sel.reg(value)
        }
        _ => Field::whole(sel, value, signedness).emit(sel, to),
    }
}
