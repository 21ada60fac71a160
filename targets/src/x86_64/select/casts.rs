//! Conversions between register types.

use ir::{CastOp, Op, Signedness, Type, Value};
use isel::machine::{Bank, Reg, RegType};

use super::{float, operand, x87};
use crate::x86_64::forms::*;
use crate::x86_64::{Form, Selector};

pub fn cast(sel: &mut Selector, op: CastOp, value: Value, to: Type) -> Reg {
    let from = sel.func.ty(value);
    match op {
        CastOp::SExt if sign_extending_load(sel, value).is_some() => sel.reg(value),
        CastOp::SExt => extend(sel, value, to, Signedness::Signed),
        CastOp::ZExt | CastOp::IntToPtr if from.bits() < to.bits() => extend(sel, value, to, Signedness::Unsigned),
        CastOp::FpExt | CastOp::FpTrunc | CastOp::SiToFp | CastOp::FpToSi => match from == Type::F80 || to == Type::F80
        {
            true => x87::convert(sel, value, to),
            false => float::convert(sel, value, to),
        },
        _ => {
            let reg = sel.reg(value);
            if to == Type::I1 { low_bit(sel, reg) } else { reinterpret(sel, reg, from, to) }
        }
    }
}

/// The same low bits, in the bank of `to`.
pub fn reinterpret(sel: &mut Selector, reg: Reg, from: Type, to: Type) -> Reg {
    let carrier = Type::int(from.bits().min(to.bits()));
    match (RegType::of(from).bank, RegType::of(to).bank) {
        (Bank::Int, Bank::Float) => sel.emit(TO_XMM.of(carrier), (reg,)),
        (Bank::Float, Bank::Int) => sel.emit(FROM_XMM.of(carrier), (reg,)),
        _ => reg,
    }
}

pub fn low_bit(sel: &mut Selector, reg: Reg) -> Reg {
    sel.emit(AND.imm.of(Type::I32), (reg, 1))
}

pub fn extend(sel: &mut Selector, value: Value, to: Type, signedness: Signedness) -> Reg {
    let (from, input) = (sel.func.ty(value), operand::exact(sel, value));
    match signedness {
        Signedness::Unsigned => sel.emit(zero_extension(from), (input,)),
        Signedness::Signed if from == Type::I1 => {
            let one = sel.emit(&MOVZX8, (input,));
            sel.emit(NEG.of(to), (one,))
        }
        Signedness::Signed => sel.emit(sign_extension(from, to), (input,)),
    }
}

/// Fills the whole register. On a whole register it is a plain move or load.
pub fn zero_extension(from: Type) -> &'static Form {
    match from.bits() {
        ..=8 => &MOVZX8,
        16 => &MOVZX16,
        32 => &MOV32,
        _ => &MOV64,
    }
}

pub fn sign_extension(from: Type, to: Type) -> &'static Form {
    match from {
        Type::I8 => MOVSX8.of(to),
        Type::I16 => MOVSX16.of(to),
        _ => &MOVSX32,
    }
}

/// The form with which a load takes over the `sext` that is its only user. The access keeps its place and its width.
pub fn sign_extending_load(sel: &Selector, loaded: Value) -> Option<&'static Form> {
    let func = sel.func;
    let user = func.sole_user(loaded).filter(|&user| func.op(user) == Op::Cast(CastOp::SExt))?;
    let is_load = matches!(func.expr(loaded), Some((Op::Load(_), _)));
    (is_load && func.ty(loaded).is_int() && func.ty(loaded) != Type::I1)
        .then(|| sign_extension(func.ty(loaded), func.ty(func.result(user))))
}
