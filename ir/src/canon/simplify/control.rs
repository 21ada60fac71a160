//! Phis, and the conditions of branches and switches. No edge comes or goes here.

use super::{Change, Site};
use crate::{BinOp, Constant, Value, fold};

/// A phi whose operands are all one value, or itself, is that value.
pub(super) fn phi(site: &mut Site) -> Option<Value> {
    let own = site.value();
    let mut operands = site.args(site.inst).iter().copied().filter(|&arg| arg != own);
    let first = operands.clone().next()?;
    if operands.clone().all(|arg| arg == first) {
        return Some(first);
    }
    // A constant is available everywhere, and is no more poison than `undef` is.
    let constant = operands.clone().find(|&arg| !fold::is_undefined(site, arg))?;
    let is_plain = matches!(site.as_constant(constant)?, Constant::Int(_) | Constant::Float(_) | Constant::Address(..));
    (is_plain && operands.all(|arg| arg == constant || fold::is_undefined(site, arg))).then_some(constant)
}

pub(super) fn branch(site: &mut Site) -> Option<Change> {
    let inst = site.inst;
    let inverse = site.inverted(site.args(inst)[0])?;
    site.set_arg(inst, 0, inverse);
    site.targets_mut(inst).reverse();
    site.swap_odds();
    Some(Change::InPlace)
}

/// Before: `switch (x + c)`. After: `switch x`, with `c` taken off each case.
pub(super) fn switch(site: &mut Site) -> Option<Change> {
    let inst = site.inst;
    let mut args = site.args(inst).first().filter(|&&sum| site.has_one_use(sum)).map(|&sum| vec![sum])?;
    let (operand, addend) = site.with_constant(args[0], BinOp::Add)?;
    args[0] = operand;
    for case in 1..site.args(inst).len() {
        let number = site.as_int(site.args(inst)[case])? - &addend;
        args.push(site.number(number));
    }
    site.set_args(inst, &args);
    Some(Change::InPlace)
}
