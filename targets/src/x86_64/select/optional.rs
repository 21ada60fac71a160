//! What only some CPUs have an instruction for: BMI1, BMI2, MOVBE, FMA, and the rounding of SSE4.1.

use ir::{BinOp, Flags, Op, TernOp, Type, UnOp, Value};
use isel::machine::{Arg, Reg};
use isel::registers::is_wide;

use super::{address, float, operand, vector};
use crate::x86_64::forms::*;
use crate::x86_64::{Features, Selector, X86_64};

/// For an operation on `float` or `double`, or on vectors of them.
pub fn supports(target: &X86_64, op: Op) -> bool {
    match op {
        Op::Unary(op) => rounding_mode(op).is_some() && target.has(Features::SSE41),
        _ => matches!(op, Op::Ternary(TernOp::Fma | TernOp::FMulAdd)) && target.has(Features::FMA),
    }
}

/// The immediate of `roundss`: a direction, or 4 for the current one, plus 8 to raise no inexact exception.
fn rounding_mode(op: UnOp) -> Option<i64> {
    use UnOp::*;
    [(Rint, 4), (RoundEven, 8), (Floor, 9), (Ceil, 10), (Trunc, 11), (NearbyInt, 12)]
        .into_iter()
        .find(|row| row.0 == op)
        .map(|row| row.1)
}

/// The register for `result`, if such an instruction computes it.
pub fn expression(sel: &mut Selector, result: Value) -> Option<Reg> {
    let (ty, target) = (sel.func.ty(result), sel.target);
    if !target.features.intersects(Features::SSE41 | Features::BMI | Features::BMI2 | Features::MOVBE) {
        return None;
    }
    match sel.func.expr(result)? {
        (Op::Unary(op), &[value]) if let Some(mode) = rounding_mode(op) => {
            let value = sel.reg(value);
            Some(sel.emit(if ty.is_vector() { &PACKED_ROUND } else { &ROUND }.of(ty), (value, mode)))
        }
        (Op::Ternary(TernOp::Fma | TernOp::FMulAdd), &[a, b, addend]) => Some(fuse(sel, [a, b], addend, [false; 2])),
        (Op::Binary(op @ (BinOp::FAdd | BinOp::FSub)), &[a, b]) if target.has(Features::FMA) && ty != Type::F80 => {
            contract(sel, result, op, a, b)
        }
        _ if !is_wide(ty) => None,
        (Op::Unary(UnOp::Bswap), &[value]) if target.has(Features::MOVBE) => {
            let from = address::of(sel, sel.foldable_load(value)?);
            Some(sel.emit(LOAD_SWAPPED.of(ty), (from,)))
        }
        (Op::Binary(BinOp::And), &[a, b]) => mask(sel, a, b).or_else(|| mask(sel, b, a)),
        _ if !target.has(Features::BMI2) => None,
        (Op::Binary(op), &[value, amount]) if op.is_shift() && sel.func.as_constant(amount).is_none() => {
            let forms = [&SHLX, &SHRX, &SARX][op as usize - BinOp::Shl as usize];
            let inputs = (operand::exact(sel, value), sel.shift_amount(ty, amount));
            Some(sel.emit(forms.of(ty), inputs))
        }
        (Op::Ternary(op), &[high, low, amount]) if high == low => {
            let amount = sel.func.as_i64(amount)?;
            let right = if op == TernOp::Fshr { amount } else { amount.wrapping_neg() };
            let value = sel.reg(high);
            Some(sel.emit(RORX.of(ty), (value, right & i64::from(ty.bits() - 1))))
        }
        _ => None,
    }
}

/// `value & mask`, by what the mask is made of.
fn mask(sel: &mut Selector, value: Value, mask: Value) -> Option<Reg> {
    let (func, ty) = (sel.func, sel.func.ty(value));
    let (Op::Binary(op), &[left, right]) = sel.foldable(mask)? else { return None };
    let bit_count = |base| {
        let (Op::Binary(BinOp::Shl), &[shifted, count]) = sel.foldable(left)? else { return None };
        (func.as_i64(shifted) == Some(base) && sel.target.has(Features::BMI2)).then_some(count)
    };
    let (forms, first, second) = match (op, func.as_i64(right)) {
        (BinOp::Add, Some(-1)) if let Some(count) = bit_count(1) => (&BZHI, value, Some(count)),
        (BinOp::Xor, Some(-1)) if let Some(count) = bit_count(-1) => (&BZHI, value, Some(count)),
        _ if !sel.target.has(Features::BMI) => return None,
        (BinOp::Add, Some(-1)) if left == value => (&BLSR, value, None),
        (BinOp::Sub, _) if right == value && func.as_i64(left) == Some(0) => (&BLSI, value, None),
        (BinOp::Xor, Some(-1)) if func.as_constant(value).is_none() => (&ANDN, left, Some(value)),
        _ => return None,
    };
    let inputs: Vec<Arg> = [first].into_iter().chain(second).map(|input| sel.reg(input).into()).collect();
    Some(sel.emit(forms.of(ty), &inputs[..]))
}

/// A sum takes in a product if both allow that.
fn contract(sel: &mut Selector, sum: Value, op: BinOp, a: Value, b: Value) -> Option<Reg> {
    let allows = |value| sel.func.def_inst(value).is_some_and(|inst| sel.func.flags(inst).contains(Flags::CONTRACT));
    let factors = |value| match sel.foldable(value) {
        Some((Op::Binary(BinOp::FMul), &[x, y])) if allows(value) && allows(sum) => Some([x, y]),
        _ => None,
    };
    let subtracts = op == BinOp::FSub;
    let (factors, addend, negated) = match factors(a) {
        Some(factors) => (factors, b, [false, subtracts]),
        None => (factors(b)?, a, [subtracts, false]),
    };
    Some(fuse(sel, factors, addend, negated))
}

/// `negated` is for the product and for the addend.
fn fuse(sel: &mut Selector, factors: [Value; 2], addend: Value, mut negated: [bool; 2]) -> Reg {
    let ty = sel.func.ty(addend);
    let mut bare = |value, which: usize| {
        let Some((Op::Unary(UnOp::FNeg), &[inner])) = sel.foldable(value) else { return value };
        negated[which] ^= true;
        inner
    };
    let (a, b, addend) = (bare(factors[0], 0), bare(factors[1], 0), bare(addend, 1));
    let (a, b) = operand::ordered(sel, a, b);
    let inputs =
        (sel.reg(addend), sel.reg(a), if ty.is_vector() { vector::operand(sel, b) } else { float::operand(sel, b) });
    let forms = &FUSED_MULTIPLY[usize::from(negated[0])][usize::from(negated[1])][usize::from(ty.is_vector())];
    sel.emit(forms.of(ty), inputs)
}

/// Stores a `bswap` with `movbe`, and says whether `value` is one.
pub fn store_swapped(sel: &mut Selector, value: Value, pointer: Value) -> bool {
    let swap = sel.target.has(Features::MOVBE).then(|| sel.foldable(value)).flatten();
    let Some((Op::Unary(UnOp::Bswap), &[source])) = swap else { return false };
    let inputs = (address::of(sel, pointer), sel.reg(source));
    sel.effect(STORE_SWAPPED.of(sel.func.ty(source)), inputs);
    true
}

/// The low and the high half of an unsigned product. `mulx` leaves the flags alone, and both factors.
pub fn multiply_wide(sel: &mut Selector, a: Value, b: Value) -> (Reg, Reg) {
    let (a, b) = if operand::is_wide_load(sel, a) { (b, a) } else { (a, b) };
    let inputs = (operand::wide(sel, b), sel.reg(a));
    let (high, low) = sel.emit_pair(MULX.of(sel.func.ty(a)), inputs);
    (low, high)
}
