//! Arithmetic that gives or takes a carry. Each is saved to a predicate here, and the `flags` pass undoes that.

use ir::{InstId, Op, OverflowOp, Value, ValueList};
use isel::machine::Arg;
use smallvec::SmallVec;

use super::{multiply_add, operand};
use crate::ptx::Selector;
use crate::ptx::forms::{ADDITIONS, SUBTRACTIONS};

/// One link of a chain of additions or subtractions.
pub fn link(sel: &mut Selector, inst: InstId) {
    let func = sel.func;
    let is_addition = matches!(func.op(inst), Op::AddCarry | Op::Overflow(OverflowOp::UAdd));
    let chain = if is_addition { &ADDITIONS } else { &SUBTRACTIONS };
    let (args, sum, carry_out) = (func.args(inst), func.result(inst), func.results(inst).at(1));
    let with_product = |(product, addend): (Value, Value)| {
        let (links, [a, b]) = multiply_add::absorbing(sel, product).filter(|_| is_addition)?;
        Some((links, ValueList::from_slice(&[a, b, addend])))
    };
    let fused = [(args[0], args[1]), (args[1], args[0])].into_iter().find_map(with_product);
    let (links, values) = fused.unwrap_or((&chain.links, args[..2].into()));
    let inputs: SmallVec<[Arg; 3]> = values.into_iter().map(|value| operand::of(sel, value)).collect();

    let family = match args.get(2).filter(|&&carry| func.as_u64(carry) != Some(0)) {
        Some(&carry) => {
            let carry = sel.reg(carry);
            sel.effect(&chain.restore, (carry, chain.flag));
            if sel.is_wanted(carry_out) { &links.middle } else { &links.last }
        }
        None => &links.first,
    };
    let result = sel.emit(family.of(func.ty(sum)), &inputs[..]);
    sel.define(sum, result);
    if sel.is_wanted(carry_out) {
        let saved = sel.emit(&chain.save, (chain.flag,));
        sel.define(carry_out, saved);
    }
}
