//! Conversions between types.

use ir::{CastOp, Signedness, Type, Value};
use isel::machine::{Reg, RegType};

use super::operand::{letter, low_word};
use super::{address, text};
use crate::ptx::Selector;
use crate::ptx::class::Class;
use crate::ptx::forms::*;
use crate::ptx::space::Space;

pub fn cast(sel: &mut Selector, op: CastOp, value: Value, to: Type) -> Reg {
    use CastOp::*;
    let from = sel.func.ty(value);
    let (source, result) = (from.bits(), to.bits());
    let modifiers = match op {
        Trunc => return truncate(sel, value, to),
        ZExt => return extend(sel, value, to, Signedness::Unsigned),
        SExt => return extend(sel, value, to, Signedness::Signed),
        AddrSpaceCast => return address::convert(sel, value, Space::of(to)),
        Bitcast | PtrToInt | IntToPtr => {
            let reg = sel.reg(value);
            return reinterpret(sel, reg, from, to);
        }
        FpExt if from == Type::BFLOAT => return widen_bfloat(sel, value),
        FpTrunc if to == Type::BFLOAT => "rn.bf16.f32".to_owned(),
        FpExt => format!("f{result}.f{source}"),
        FpTrunc => format!("rn.f{result}.f{source}"),
        SiToFp => format!("rn.f{result}.s{source}"),
        UiToFp => format!("rn.f{result}.u{source}"),
        FpToSi | FpToSiSat => format!("rzi.s{result}.f{source}"),
        FpToUi | FpToUiSat => format!("rzi.u{result}.f{source}"),
    };
    let reg = sel.reg(value);
    convert(sel, &modifiers, reg, to)
}

pub fn convert(sel: &mut Selector, modifiers: &str, reg: Reg, to: Type) -> Reg {
    let modifiers = text(sel, modifiers);
    sel.emit(CVT.of(to), (modifiers, reg))
}

/// The same bits, in the class of another type of the same size.
pub fn reinterpret(sel: &mut Selector, reg: Reg, from: Type, to: Type) -> Reg {
    match [from, to].map(|ty| Class::of(RegType::of(ty))) {
        [from, to] if from == to => reg,
        [Class::B16, _] => convert(sel, "u32.u16", reg, to),
        [_, Class::B16] => convert(sel, "u16.u32", reg, to),
        _ => sel.emit(MOV.of(to), (reg,)),
    }
}

/// A `bfloat` is the upper half of a `float`.
fn widen_bfloat(sel: &mut Selector, value: Value) -> Reg {
    let half = sel.reg(value);
    let low = reinterpret(sel, half, Type::BFLOAT, Type::I16);
    let high = sel.emit(SHL.of(Type::I32), (low, 16));
    reinterpret(sel, high, Type::I32, Type::F32)
}

fn truncate(sel: &mut Selector, value: Value, to: Type) -> Reg {
    let word = match sel.func.ty(value) {
        Type::I64 => low_word(sel, value),
        _ => sel.reg(value).into(),
    };
    let word = super::operand::in_register(sel, word, Type::I32);
    if to == Type::I1 { low_bit(sel, word) } else { word }
}

pub fn low_bit(sel: &mut Selector, word: Reg) -> Reg {
    let (bit, relation) = (sel.emit(AND.of(Type::I32), (word, 1)), text(sel, "ne.u"));
    sel.emit(SETP.of(Type::I32), (relation, bit, 0))
}

pub fn extend(sel: &mut Selector, value: Value, to: Type, signedness: Signedness) -> Reg {
    let reg = sel.reg(value);
    extend_reg(sel, reg, sel.func.ty(value), to, signedness)
}

pub fn extend_reg(sel: &mut Selector, reg: Reg, from: Type, to: Type, signedness: Signedness) -> Reg {
    let word = match (from, signedness) {
        (Type::I1, Signedness::Unsigned) => return sel.emit(SELP.of(to), (1, 0, reg)),
        (Type::I1, Signedness::Signed) => return sel.emit(SELP.of(to), (-1, 0, reg)),
        (Type::I8, Signedness::Unsigned) => sel.emit(&ZEXT8, (reg,)),
        (Type::I16, Signedness::Unsigned) => sel.emit(&ZEXT16, (reg,)),
        (Type::I8 | Type::I16, Signedness::Signed) => convert(sel, &format!("s32.s{}", from.bits()), reg, Type::I32),
        _ => reg,
    };
    if to == Type::I64 { convert(sel, &format!("{0}64.{0}32", letter(signedness)), word, to) } else { word }
}
