//! Integer arithmetic.

use ir::{BinOp, InstId, Op, Signedness, Type, UnOp, Value};
use isel::machine::{Arg, Reg};

use super::operand::{self, is_extended, letter, low_word};
use super::{apply, casts, define_pair, text};
use crate::ptx::Selector;
use crate::ptx::forms::*;

const SIGNEDNESSES: [Signedness; 2] = [Signedness::Unsigned, Signedness::Signed];

pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    use BinOp::*;
    let ty = sel.func.ty(a);
    let mnemonic = match op {
        Add => return add(sel, a, b),
        Sub if sel.func.as_u64(a) == Some(0) => return apply(sel, NEG.of(ty), &[b]),
        Sub => return apply(sel, SUB.of(ty), &[a, b]),
        Mul => return multiply(sel, a, b),
        And => return apply(sel, AND.of(ty), &[a, b]),
        Or => return apply(sel, OR.of(ty), &[a, b]),
        Xor if sel.func.as_i64(b) == Some(-1) => return apply(sel, NOT.of(ty), &[a]),
        Xor => return apply(sel, XOR.of(ty), &[a, b]),
        Shl | LShr | AShr => return shift(sel, op, a, b),
        UDiv => "div.u",
        SDiv => "div.s",
        URem => "rem.u",
        SRem => "rem.s",
        UMin => "min.u",
        SMin => "min.s",
        UMax => "max.u",
        SMax => "max.s",
        _ => unreachable!("`{op}` is not legal"),
    };
    let inputs = (text(sel, mnemonic), operand::of(sel, a), operand::of(sel, b));
    sel.emit(BINARY.of(ty), inputs)
}

fn add(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let ty = sel.func.ty(a);
    for (product, addend) in [(a, b), (b, a)] {
        if let Some((Op::Binary(BinOp::Mul), &[x, y])) = sel.foldable(product)
            && widening(sel, x, y).is_none()
        {
            return apply(sel, MAD.of(ty), &[x, y, addend]);
        }
    }
    apply(sel, ADD.of(ty), &[a, b])
}

/// How both factors of a 64-bit product are extended from 32 bits, if they are.
fn widening(sel: &Selector, a: Value, b: Value) -> Option<Signedness> {
    let fits = |&signedness: &Signedness| [a, b].iter().all(|&factor| is_extended(sel, factor, signedness));
    SIGNEDNESSES.into_iter().filter(|_| sel.func.ty(a) == Type::I64).find(fits)
}

fn multiply(sel: &mut Selector, a: Value, b: Value) -> Reg {
    match widening(sel, a, b) {
        Some(signedness) => {
            let factors = [low_word(sel, a), low_word(sel, b)];
            mul_wide(sel, signedness, factors)
        }
        None => apply(sel, MUL.of(sel.func.ty(a)), &[a, b]),
    }
}

pub fn mul_wide(sel: &mut Selector, signedness: Signedness, [a, b]: [Arg; 2]) -> Reg {
    let letter = text(sel, letter(signedness));
    sel.emit(&MUL_WIDE, (letter, a, b))
}

/// An `i64` times a constant.
pub fn scale(sel: &mut Selector, value: Value, factor: i64) -> Arg {
    let widens = |&signedness: &Signedness| operand::fits(factor, signedness) && is_extended(sel, value, signedness);
    if let Some(constant) = sel.func.as_i64(value) {
        Arg::Imm(constant.wrapping_mul(factor))
    } else if let Some((Op::Binary(BinOp::Shl), &[inner, amount])) = sel.foldable(value)
        && let Some(amount @ ..32) = sel.func.as_u64(amount)
        && SIGNEDNESSES.into_iter().any(|signedness| is_extended(sel, inner, signedness))
    {
        scale(sel, inner, factor << amount)
    } else if factor == 1 {
        sel.reg(value).into()
    } else if let Some(signedness) = SIGNEDNESSES.into_iter().find(widens) {
        let narrow = low_word(sel, value);
        mul_wide(sel, signedness, [narrow, factor.into()]).into()
    } else {
        let value = sel.reg(value);
        match factor.cast_unsigned().is_power_of_two() {
            true => sel.emit(SHL.of(Type::I64), (value, i64::from(factor.trailing_zeros()))).into(),
            false => sel.emit(MUL.of(Type::I64), (value, factor)).into(),
        }
    }
}

fn shift(sel: &mut Selector, op: BinOp, value: Value, amount: Value) -> Reg {
    let family = match op {
        BinOp::Shl => &SHL,
        BinOp::LShr => &LSHR,
        _ => &ASHR,
    };
    let inputs = (operand::of(sel, value), low_word(sel, amount));
    sel.emit(family.of(sel.func.ty(value)), inputs)
}

pub fn multiply_wide(sel: &mut Selector, inst: InstId, signedness: Signedness, a: Value, b: Value) {
    let (ty, low) = (sel.func.ty(a), sel.func.result(inst));
    let [a, b] = [operand::of(sel, a), operand::of(sel, b)];
    let halves = if ty == Type::I32 && sel.is_wanted(low) {
        let product = mul_wide(sel, signedness, [a, b]);
        sel.emit_pair(&UNPACK, (product,))
    } else {
        let mnemonic = text(sel, format!("mul.hi.{}", letter(signedness)));
        let high = sel.emit(BINARY.of(ty), (mnemonic, a, b));
        (if sel.is_wanted(low) { sel.emit(MUL.of(ty), (a, b)) } else { high }, high)
    };
    define_pair(sel, inst, halves);
}

pub fn unary(sel: &mut Selector, op: UnOp, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    let count = match op {
        UnOp::Abs => return apply(sel, ABS.of(ty), &[value]),
        UnOp::Bswap => return apply(sel, &BSWAP, &[value]),
        UnOp::BitReverse => return apply(sel, BREV.of(ty), &[value]),
        UnOp::Ctpop => apply(sel, POPC.of(ty), &[value]),
        UnOp::Ctlz => apply(sel, CLZ.of(ty), &[value]),
        UnOp::Cttz => {
            let reversed = apply(sel, BREV.of(ty), &[value]);
            sel.emit(CLZ.of(ty), (reversed,))
        }
        _ => unreachable!("`{op}` is not legal"),
    };
    if ty == Type::I64 { casts::convert(sel, "u64.u32", count, ty) } else { count }
}
