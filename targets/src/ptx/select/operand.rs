//! Values as operands: registers, immediates, and the 32-bit values that 64-bit ones were made from.

use ir::analysis::KnownBits;
use ir::{CastOp, Constant, Flags, Op, Signedness, Type, Value};
use isel::machine::{Arg, Reg};

use super::{address, casts};
use crate::ptx::Selector;
use crate::ptx::forms::MOV;

/// An immediate if instructions take one of this type, and else a register.
pub fn of(sel: &mut Selector, value: Value) -> Arg {
    let ty = sel.func.ty(value);
    let has_immediates = ty != Type::I1 && !(ty.is_float() && ty.bits() == 16);
    bits(sel, value).filter(|_| has_immediates).map_or_else(|| sel.reg(value).into(), Arg::Imm)
}

pub fn constant(sel: &mut Selector, value: Value) -> Reg {
    match bits(sel, value) {
        Some(bits) => sel.emit(MOV.of(sel.func.ty(value)), (bits,)),
        None => address::of_symbol(sel, value),
    }
}

fn bits(sel: &Selector, value: Value) -> Option<i64> {
    match sel.func.as_constant(value)? {
        Constant::Int(int) => int.to_i64(),
        &Constant::Float(bits) => Some(bits as i64),
        Constant::Undef | Constant::Poison => Some(0),
        Constant::Address(..) | Constant::Vector(_) => None,
    }
}

/// The low 32 bits of an `i32` or `i64`.
pub fn low_word(sel: &mut Selector, value: Value) -> Arg {
    match (bits(sel, value), sel.func.expr(value)) {
        (Some(bits), _) => Arg::Imm((bits as i32).into()),
        _ if sel.func.ty(value) == Type::I32 => sel.reg(value).into(),
        (_, Some((Op::Cast(CastOp::ZExt | CastOp::SExt) | Op::Pack, &[low, ..]))) if sel.func.ty(low) == Type::I32 => {
            of(sel, low)
        }
        (_, Some((Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[narrow]))) => {
            casts::cast(sel, op, narrow, Type::I32).into()
        }
        _ => {
            let whole = sel.reg(value);
            casts::convert(sel, "u32.u64", whole, Type::I32).into()
        }
    }
}

/// Whether an `i64` is its low word, extended in this way, and that word is at hand.
pub fn is_extended(sel: &Selector, value: Value, signedness: Signedness) -> bool {
    let func = sel.func;
    if let Some(constant) = func.as_i64(value) {
        return fits(constant, signedness);
    }
    let is_non_negative = |narrow| {
        func.def_inst(value).is_some_and(|inst| func.flags(inst).contains(Flags::NNEG))
            || KnownBits::of(func, narrow).is_non_negative()
    };
    match func.expr(value) {
        Some((Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[narrow])) => {
            op == signedness.extension() || op == CastOp::ZExt && func.ty(narrow).bits() < 32 || is_non_negative(narrow)
        }
        Some((Op::Pack, &[_, high])) => signedness == Signedness::Unsigned && func.as_u64(high) == Some(0),
        _ => false,
    }
}

pub fn fits(constant: i64, signedness: Signedness) -> bool {
    match signedness {
        Signedness::Signed => i32::try_from(constant).is_ok(),
        Signedness::Unsigned => u32::try_from(constant).is_ok(),
    }
}

/// The letter with which PTX's integer types start.
pub fn letter(signedness: Signedness) -> &'static str {
    if signedness == Signedness::Signed { "s" } else { "u" }
}

pub fn in_register(sel: &mut Selector, operand: Arg, ty: Type) -> Reg {
    if let Arg::Use(reg) = operand { reg } else { sel.emit(MOV.of(ty), (operand,)) }
}
