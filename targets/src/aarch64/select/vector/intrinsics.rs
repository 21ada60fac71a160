//! Calls of `llvm.aarch64.neon.*`. Most are named after their instruction, and have its operands.

use ir::{InstId, Result, Type, Value};
use isel::legality::Legality;
use isel::machine::{Arg, Reg, Role};

use super::lanes::first_lane;
use crate::aarch64::declare::Family;
use crate::aarch64::forms::*;
use crate::aarch64::operand::{Operand, Syntax, register_type};
use crate::aarch64::{Form, Selector};

pub fn named(name: &str) -> Option<&'static Family> {
    match name {
        "umull" => Some(&MULL[0][0]),
        "smull" => Some(&MULL[1][0]),
        "tbl1" => Some(&TBL),
        "tbx1" => Some(&TBX),
        "uaddv" | "saddv" => named("addv"),
        _ => ROWS.iter().map(|row| &row.forms).find(|forms| forms.0[0].encoding.mnemonic == name),
    }
}

/// `full_name` is without `llvm.`.
pub fn call(sel: &mut Selector, inst: InstId, full_name: &str) -> Result<()> {
    let func = sel.func;
    let name = full_name.strip_prefix("aarch64.neon.").and_then(|rest| rest.split('.').next()).unwrap_or_default();
    let values: Vec<Value> = func.results(inst).chain(func.args(inst)[1..].iter().copied()).collect();
    if let [result, vector] = values[..]
        && let Some(sum) = sum_by_pairs(sel, name, vector, func.ty(result))
    {
        sel.define(result, sum);
        return Ok(());
    }
    // Some have scalar variants, and variants on types that no register holds.
    let fitting =
        |forms: &'static Family| forms.0.iter().find(|form| func.results(inst).len() == 1 && fits(sel, form, &values));
    let Some(form) = named(name).and_then(fitting) else { return sel.refuse_intrinsic(full_name) };

    let input = |&value: &Value| func.as_i64(value).map_or_else(|| sel.reg(value).into(), Arg::Imm);
    let inputs: Vec<Arg> = values[1..].iter().map(input).collect();
    let mut result = sel.emit(form, &inputs[..]);
    if !func.ty(values[0]).is_vector() {
        result = total(sel, result, func.ty(values[1]).element(), name.starts_with('s'));
    }
    sel.define(values[0], result);
    Ok(())
}

/// The sums that start by adding neighbours: those of floats, and those that widen.
fn sum_by_pairs(sel: &mut Selector, name: &str, vector: Value, result: Type) -> Option<Reg> {
    let ty =
        Some(sel.func.ty(vector)).filter(|&ty| ty.is_vector() && ty.bits() >= 64 && sel.target.is_register_type(ty))?;
    if name == "faddv" && ty.element().is_float() && result == ty.element() {
        let (form, vector) = (named("faddp")?.with_lanes(ty)?, sel.reg(vector));
        return Some((0..ty.lanes().ilog2()).fold(vector, |sums, _| sel.emit(form, (sums, sums))));
    }
    let first = match name {
        "uaddlv" if result == Type::I32 && ty.lanes() >= 8 => "uaddlp",
        "saddlv" if result == Type::I32 && ty.lanes() >= 8 => "saddlp",
        _ => return None,
    };
    let (wide, vector) = (Type::int(2 * ty.element_bits()).vector(ty.lanes() / 2), sel.reg(vector));
    let pairs = sel.emit(named(first)?.of(ty), (vector,));
    let sum = sel.emit(named("addv")?.of(wide), (pairs,));
    Some(total(sel, sum, wide.element(), name.starts_with('s')))
}

/// Whether the result and the arguments are what the form's operands hold.
fn fits(sel: &Selector, form: &Form, values: &[Value]) -> bool {
    let (bits, unit) = (form.encoding.bits, u32::from(form.encoding.unit));
    let tied = form.encoding.operands.iter().filter(|operand| matches!(operand.role(), Some(Role::Tied(_))));
    let operands: Vec<&Operand> = tied.chain(form.encoding.operands).collect();
    let holds = |(&operand, &value): (&&Operand, &Value)| {
        let ty = sel.func.ty(value);
        match *operand {
            _ if !sel.target.is_register_type(ty) => false,
            Operand::Register { syntax: Syntax::OneLane, .. } => {
                ty == if sel.func.ty(values[1]).element().is_float() { Type::F32 } else { Type::I32 }
            }
            Operand::Register { role, syntax, .. } => {
                let lane = if syntax == Syntax::Widened { 2 * unit } else { unit };
                ty.is_vector() && (ty.bits(), ty.element_bits()) == (register_type(role, bits).bits.into(), lane)
            }
            _ => sel.func.as_i64(value).is_some_and(|amount| (1..=unit.into()).contains(&amount)),
        }
    };
    operands.len() == values.len() && operands.iter().zip(values).all(holds)
}

/// The result of a reduction, which fills an `i32` if it is an integer.
fn total(sel: &mut Selector, reg: Reg, lane: Type, is_signed: bool) -> Reg {
    match SIGNED_LANE_TO_INT.with_lanes(lane).filter(|_| is_signed) {
        Some(form) => sel.emit(form, (reg, 0)),
        None => first_lane(sel, reg, lane),
    }
}
