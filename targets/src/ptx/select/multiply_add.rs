//! Products that go into a carry chain: `mad.lo.cc`, `madc.hi.cc` and their kin.
//!
//! `ptxas` makes one instruction of the two halves of a product if they are neighbouring links. Any other product
//! whose halves are both needed is cheaper as a `mul.wide` of its own.

use ir::{BinOp, Function, InstId, Op, OverflowOp, Signedness, Type, Value};

use crate::ptx::Selector;
use crate::ptx::forms::{HIGH_PRODUCTS, LOW_PRODUCTS, Links};

/// The forms that compute `addend` as well as adding it, and the factors that they take in its place.
pub fn absorbing(sel: &Selector, addend: Value) -> Option<(&'static Links, [Value; 2])> {
    let func = sel.func;
    let product = func
        .def_inst(addend)
        .filter(|_| func.ty(addend) == Type::I32 && func.use_count(addend) == 1 && sel.is_local(addend))?;
    let is_low = addend == func.result(product);
    let fuses = match func.op(product) {
        Op::Binary(BinOp::Mul) => true,
        Op::MulWide(Signedness::Unsigned) => {
            func.use_count(func.result(product)) == 0 || halves_are_neighbours(func, product)
        }
        _ => false,
    };
    fuses.then(|| (if is_low { &LOW_PRODUCTS } else { &HIGH_PRODUCTS }, func.args_array(product)))
}

fn halves_are_neighbours(func: &Function, product: InstId) -> bool {
    let [Some(low), Some(high)] = [0, 1].map(|half| func.sole_user(func.results(product).at(half))) else {
        return false;
    };
    matches!(func.op(low), Op::Overflow(OverflowOp::UAdd) | Op::AddCarry)
        && func.op(high) == Op::AddCarry
        && func.args(high)[2] == func.results(low).at(1)
}
