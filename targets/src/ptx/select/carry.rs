//! Arithmetic that gives or takes a carry. Each is saved to a predicate here, and the `flags` pass undoes that.

use ir::{InstId, Op, OverflowOp};

use super::operand;
use crate::ptx::Selector;
use crate::ptx::forms::{ADDITIONS, SUBTRACTIONS};

/// One link of a chain of additions or subtractions.
pub fn link(sel: &mut Selector, inst: InstId) {
    let func = sel.func;
    let is_addition = matches!(func.op(inst), Op::AddCarry | Op::Overflow(OverflowOp::UAdd));
    let chain = if is_addition { &ADDITIONS } else { &SUBTRACTIONS };
    let (args, sum, carry_out) = (func.args(inst), func.result(inst), func.results(inst).at(1));
    let inputs = (operand::of(sel, args[0]), operand::of(sel, args[1]));

    let family = match args.get(2).filter(|&&carry| func.as_u64(carry) != Some(0)) {
        Some(&carry) => {
            let carry = sel.reg(carry);
            sel.effect(&chain.restore, (carry, chain.flag));
            if sel.is_wanted(carry_out) { &chain.middle } else { &chain.last }
        }
        None => &chain.first,
    };
    let result = sel.emit(family.of(func.ty(sum)), inputs);
    sel.define(sum, result);
    if sel.is_wanted(carry_out) {
        let saved = sel.emit(&chain.save, (chain.flag,));
        sel.define(carry_out, saved);
    }
}
