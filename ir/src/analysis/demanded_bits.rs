//! How many low bits of an integer its users read. Only the users themselves are looked at, not theirs.

use crate::{ApInt, BinOp, CastOp, Function, Op, Use, Value};

pub fn demanded_bits(func: &Function, value: Value) -> u32 {
    func.uses(value).map(|at| demanded_bits_at(func, at)).max().unwrap_or(0)
}

/// Whoever changes the other bits must drop the flags of a truncate. Those of any other user count as reading them.
pub fn demanded_bits_at(func: &Function, at: Use) -> u32 {
    let (user, index) = func.use_site(at);
    let width = func.ty(func.args(user)[index]).element_bits();
    let constant = || func.as_splat(func.args(user)[1 - index]);
    match func.op(user) {
        Op::Cast(CastOp::Trunc) => func.ty(func.result(user)).element_bits(),
        Op::Binary(BinOp::And) => constant().map_or(width, ApInt::active_bits),
        Op::Binary(BinOp::Shl) if index == 0 && func.flags(user).is_empty() => {
            u64::from(width).saturating_sub(constant().and_then(ApInt::to_u64).unwrap_or(0)) as u32
        }
        _ => width,
    }
}
