//! Extensions and conversions of lanes.

use ir::{CastOp, Type, Value};
use isel::machine::Reg;

use super::masks::is_mask;
use crate::x86_64::forms::*;
use crate::x86_64::select::operand;
use crate::x86_64::{Features, Form, Selector};

pub fn supports(op: CastOp, from: Type, to: Type) -> bool {
    use CastOp::*;
    match op {
        Bitcast | AddrSpaceCast | ZExt | SExt => true,
        PtrToInt | IntToPtr => from.bits() == to.bits(),
        _ => conversion(op, from, to).is_some(),
    }
}

fn conversion(op: CastOp, from: Type, to: Type) -> Option<&'static Form> {
    match op {
        CastOp::SiToFp if from.element() == Type::I32 => Some(INTS_TO_FLOATS.of(to)),
        CastOp::FpToSi if to.element() == Type::I32 => Some(FLOATS_TO_INTS.of(from)),
        CastOp::FpExt | CastOp::FpTrunc => Some(TO_OTHER_FLOATS.of(from)),
        _ => None,
    }
}

/// One that widens reads only half a register's bytes, which need no alignment.
pub fn convert(sel: &mut Selector, op: CastOp, value: Value, to: Type) -> Option<Reg> {
    let from = sel.func.ty(value);
    let form = conversion(op, from, to)?;
    let input = if from.bits() < to.bits() { operand::exact(sel, value) } else { super::operand(sel, value) };
    Some(sel.emit(form, (input,)))
}

/// Without SSE4.1, and for an upper half, each doubling interleaves the lanes with what goes above them.
pub fn extend(sel: &mut Selector, op: CastOp, value: Value, to: Type) -> Reg {
    let (from, upper) = (sel.func.ty(value), sel.upper_half_of(value));
    let (is_signed, steps) = (op == CastOp::SExt, (to.bits() / from.bits()).ilog2());
    if sel.target.has(Features::SSE41) && upper.is_none() {
        let input = if to.bits() == 128 { operand::exact(sel, value) } else { sel.reg(value).into() };
        return sel.emit(if is_signed { &PMOVSX } else { &PMOVZX }[steps as usize - 1].of(from), (input,));
    }
    let repeats = is_signed && is_mask(sel, value, from.element_bits());
    let (mut reg, mut half) = (sel.reg(upper.unwrap_or(value)), usize::from(upper.is_some()));
    for step in 0..steps {
        let lane = Type::int(from.element_bits() << step);
        let above = match () {
            _ if !is_signed => sel.emit(&ZERO_XMM, ()),
            _ if repeats || lane != Type::I32 => reg,
            _ => {
                let zero = sel.emit(&ZERO_XMM, ());
                sel.emit(PCMPGT.of(lane), (zero, reg))
            }
        };
        reg = sel.emit(UNPACK[std::mem::take(&mut half)].of(lane), (reg, above));
        // A lane that was repeated has its sign on top, until that is shifted down.
        let doubled = 2 * lane.bits();
        if is_signed && !repeats && doubled == to.element_bits().min(32) {
            reg = sel.emit(PSRA.imm.of(Type::int(doubled)), (reg, i64::from(doubled - from.element_bits())));
        }
    }
    reg
}
