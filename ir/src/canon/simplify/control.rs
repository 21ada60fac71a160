//! Phis, and the conditions of branches and switches. No edge comes or goes here.

use smallvec::{SmallVec, smallvec};

use super::{Change, Site};
use crate::{BinOp, Constant, Op, Value, fold};

/// The most phis, and operands of one, that a web is followed through.
const MAX_WEB: usize = 8;

/// A phi that can only ever be one value is that value.
pub(super) fn phi(site: &mut Site) -> Option<Value> {
    let own = site.value();
    let mut operands = site.args(site.inst).iter().copied().filter(|&arg| arg != own);
    let first = operands.clone().next()?;
    if operands.clone().all(|arg| arg == first) {
        return Some(first);
    }
    if let Some(source) = only_source(site, own) {
        return Some(source);
    }
    // A constant is available everywhere, and is no more poison than `undef` is.
    let constant = operands.clone().find(|&arg| !fold::is_undefined(site, arg))?;
    let is_plain = matches!(site.as_constant(constant)?, Constant::Int(_) | Constant::Float(_) | Constant::Address(..));
    (is_plain && operands.all(|arg| arg == constant || fold::is_undefined(site, arg))).then_some(constant)
}

/// The one value that enters a web of phis, which may feed each other in cycles.
fn only_source(site: &Site, phi: Value) -> Option<Value> {
    let mut web: SmallVec<[Value; MAX_WEB]> = smallvec![phi];
    let (mut source, mut next) = (None, 0);
    while let Some(&value) = web.get(next) {
        next += 1;
        match site.expr(value) {
            Some((Op::Phi, operands)) if operands.len() <= MAX_WEB && next <= MAX_WEB => {
                for operand in operands {
                    if !web.contains(operand) {
                        web.push(*operand);
                    }
                }
            }
            _ => source.replace(value).is_none().then_some(())?,
        }
    }
    source.filter(|&source| source != phi)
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
    let (inst, sum) = (site.inst, site.args(site.inst)[0]);
    let (operand, addend) = site.with_constant(sum, BinOp::Add).filter(|_| site.has_one_use(sum))?;
    let mut args = vec![operand];
    for case in 1..site.args(inst).len() {
        let number = site.as_int(site.args(inst)[case])? - &addend;
        args.push(site.number(number));
    }
    site.set_args(inst, &args);
    Some(Change::InPlace)
}
