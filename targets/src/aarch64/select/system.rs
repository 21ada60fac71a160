//! The intrinsics for hints, barriers and system registers.

use ir::{InstId, Result, Type};

use super::vector;
use crate::aarch64::Selector;
use crate::aarch64::forms::*;

/// Where the rounding mode lies in `fpcr`.
const ROUNDING_BIT: i64 = 22;

/// `name` is without `llvm.`. Those of NEON are passed on.
pub fn call(sel: &mut Selector, inst: InstId, name: &str) -> Result<()> {
    let (form, result) = match name {
        "aarch64.hint" => (&HINT, None),
        "aarch64.isb" => (&ISB, None),
        "aarch64.dsb" => (&DSB, None),
        "aarch64.dmb" => (&DMB_ANY, None),
        "thread.pointer" | "thread.pointer.p0" => (&THREAD_POINTER, Some(Type::PTR)),
        "readcyclecounter" => (&VIRTUAL_COUNT, Some(Type::I64)),
        "get.rounding" => (&FLOAT_CONTROL, Some(Type::I32)),
        _ => return vector::call(sel, inst, name),
    };
    let func = sel.func;
    let is_option = |option: &i64| (0..if form.is(&HINT) { 128 } else { 16 }).contains(option);
    match (result, &func.args(inst)[1..]) {
        _ if !func.results(inst).map(|value| func.ty(value)).eq(result) => return sel.misused_intrinsic(name),
        (None, &[option]) if let Some(option) = func.as_i64(option).filter(is_option) => {
            _ = sel.effect(form, (option,))
        }
        (Some(_), []) => {
            let mut reg = sel.emit(form, ());
            if form.is(&FLOAT_CONTROL) {
                // C's `FLT_ROUNDS` has the modes in the same order, but starts one earlier.
                let next = sel.emit(ADD.imm.of(Type::I32), (reg, 1 << ROUNDING_BIT));
                reg = sel.emit(UBFX.of(Type::I32), (next, ROUNDING_BIT, 2));
            }
            sel.define(func.result(inst), reg);
        }
        _ => return sel.misused_intrinsic(name),
    }
    Ok(())
}
