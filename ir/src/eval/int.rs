//! Integer operations at any width. Each panics on an operation of another family.

use super::{Fault, poison_if};
use crate::{ApInt, BinOp, CastOp, Flags, IntPredicate, OverflowOp, Signedness, TernOp, UnOp};

pub fn unary(op: UnOp, flags: Flags, a: &ApInt) -> Result<ApInt, Fault> {
    let width = a.width();
    let at_edge = |is_edge: bool, result| poison_if(is_edge && flags.contains(Flags::POISON_AT_EDGE), result);
    match op {
        UnOp::Freeze => Ok(a.clone()),
        UnOp::Abs => at_edge(*a == ApInt::signed_min(width), a.abs()),
        UnOp::Ctpop => Ok(ApInt::new(width, a.count_ones())),
        UnOp::Ctlz => at_edge(a.is_zero(), ApInt::new(width, a.leading_zeros())),
        UnOp::Cttz => at_edge(a.is_zero(), ApInt::new(width, a.trailing_zeros())),
        UnOp::Bswap => Ok(reverse_bytes(a, |byte| byte)),
        UnOp::BitReverse => Ok(reverse_bytes(a, u8::reverse_bits)),
        _ => panic!("`{op}` is no integer operation"),
    }
}

fn reverse_bytes(a: &ApInt, map: fn(u8) -> u8) -> ApInt {
    let bytes: Vec<u8> = a.to_le_bytes().into_iter().rev().map(map).collect();
    let padded = a.width().next_multiple_of(8);
    ApInt::from_le_bytes(padded, &bytes).extract(padded - a.width(), a.width())
}

pub fn binary(op: BinOp, flags: Flags, a: &ApInt, b: &ApInt) -> Result<ApInt, Fault> {
    use OverflowOp::*;
    let wraps = |flag, op| flags.contains(flag) && overflow(op, a, b).1;
    let pick = |first: bool| Ok(if first { a } else { b }.clone());
    let saturate = |op, limit| {
        let (result, overflowed) = overflow(op, a, b);
        Ok(if overflowed { limit } else { result })
    };
    match op {
        BinOp::Add => poison_if(wraps(Flags::NUW, UAdd) || wraps(Flags::NSW, SAdd), a + b),
        BinOp::Sub => poison_if(wraps(Flags::NUW, USub) || wraps(Flags::NSW, SSub), a - b),
        BinOp::Mul => poison_if(wraps(Flags::NUW, UMul) || wraps(Flags::NSW, SMul), a * b),
        BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem => divide(op, flags, a, b),
        BinOp::Shl | BinOp::LShr | BinOp::AShr | BinOp::UShlSat | BinOp::SShlSat => shift(op, flags, a, b),
        BinOp::And => Ok(a & b),
        BinOp::Or => poison_if(flags.contains(Flags::DISJOINT) && !(a & b).is_zero(), a | b),
        BinOp::Xor => Ok(a ^ b),
        BinOp::SMin => pick(a.scmp(b).is_le()),
        BinOp::SMax => pick(a.scmp(b).is_ge()),
        BinOp::UMin => pick(a.ucmp(b).is_le()),
        BinOp::UMax => pick(a.ucmp(b).is_ge()),
        BinOp::UAddSat => saturate(UAdd, ApInt::all_ones(a.width())),
        BinOp::USubSat => saturate(USub, ApInt::zero(a.width())),
        BinOp::SAddSat => saturate(SAdd, signed_limit(a)),
        BinOp::SSubSat => saturate(SSub, signed_limit(a)),
        _ => panic!("`{op}` is no integer operation"),
    }
}

/// The end of the signed range on `a`'s side of zero.
fn signed_limit(a: &ApInt) -> ApInt {
    if a.is_negative() { ApInt::signed_min(a.width()) } else { ApInt::signed_max(a.width()) }
}

fn divide(op: BinOp, flags: Flags, a: &ApInt, b: &ApInt) -> Result<ApInt, Fault> {
    let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
    if signed && b.is_all_ones() && *a == ApInt::signed_min(a.width()) {
        return Err(Fault::Undefined("signed division overflows"));
    }
    let quotient = if signed { a.sdiv(b) } else { a.udiv(b) }.ok_or(Fault::Undefined("division by zero"))?;
    let remainder = a - &(&quotient * b);
    match op {
        BinOp::URem | BinOp::SRem => Ok(remainder),
        _ => poison_if(flags.contains(Flags::EXACT) && !remainder.is_zero(), quotient),
    }
}

fn shift(op: BinOp, flags: Flags, a: &ApInt, amount: &ApInt) -> Result<ApInt, Fault> {
    let amount = amount.to_u64().filter(|&amount| amount < a.width().into()).ok_or(Fault::Poison)? as u32;
    let inexact = || flags.contains(Flags::EXACT) && a.trailing_zeros() < amount;
    let wraps_unsigned = || a.leading_zeros() < amount;
    let wraps_signed = || a.shl(amount).ashr(amount) != *a;
    match op {
        BinOp::LShr => poison_if(inexact(), a.lshr(amount)),
        BinOp::AShr => poison_if(inexact(), a.ashr(amount)),
        BinOp::UShlSat if wraps_unsigned() => Ok(ApInt::all_ones(a.width())),
        BinOp::SShlSat if wraps_signed() => Ok(signed_limit(a)),
        _ => {
            let broken = flags.contains(Flags::NUW) && wraps_unsigned() || flags.contains(Flags::NSW) && wraps_signed();
            poison_if(broken, a.shl(amount))
        }
    }
}

/// `fshl` or `fshr`.
pub fn funnel_shift(op: TernOp, high: &ApInt, low: &ApInt, amount: &ApInt) -> ApInt {
    let width = high.width();
    let amount = amount.urem(&ApInt::new(width, width)).and_then(|amount| amount.to_u64());
    let amount = amount.expect("every width fits in that many bits") as u32;
    let left = match op {
        TernOp::Fshl => amount,
        TernOp::Fshr => width - amount,
        _ => panic!("`{op}` is no funnel shift"),
    };
    &high.shl(left) | &low.lshr(width - left)
}

/// The wrapped result, and whether it wrapped.
pub fn overflow(op: OverflowOp, a: &ApInt, b: &ApInt) -> (ApInt, bool) {
    let same_sign = |a: &ApInt, b: &ApInt| a.is_negative() == b.is_negative();
    match op {
        OverflowOp::UAdd => add_carry(a, b, false),
        OverflowOp::USub => sub_borrow(a, b, false),
        OverflowOp::SAdd => (a + b, same_sign(a, b) && !same_sign(a, &(a + b))),
        OverflowOp::SSub => (a - b, !same_sign(a, b) && !same_sign(a, &(a - b))),
        OverflowOp::UMul | OverflowOp::SMul => {
            let signedness = op.parts().1;
            let (low, high) = mul_wide(signedness, a, b);
            let overflowed = high != extend(&low, 2 * a.width(), signedness).extract(a.width(), a.width());
            (low, overflowed)
        }
    }
}

pub fn add_carry(a: &ApInt, b: &ApInt, carry: bool) -> (ApInt, bool) {
    let sum = &(a + b) + &ApInt::new(a.width(), carry);
    let carry_out = if carry { sum.ucmp(a).is_le() } else { sum.ucmp(a).is_lt() };
    (sum, carry_out)
}

pub fn sub_borrow(a: &ApInt, b: &ApInt, borrow: bool) -> (ApInt, bool) {
    let (difference, carry) = add_carry(a, &!b, !borrow);
    (difference, !carry)
}

/// The low and the high half of the product.
pub fn mul_wide(signedness: Signedness, a: &ApInt, b: &ApInt) -> (ApInt, ApInt) {
    let width = a.width();
    let product = &extend(a, 2 * width, signedness) * &extend(b, 2 * width, signedness);
    (product.trunc(width), product.extract(width, width))
}

/// Extends, or truncates if `width` is smaller.
pub fn extend(a: &ApInt, width: u32, signedness: Signedness) -> ApInt {
    match signedness {
        Signedness::Unsigned => a.zext(width),
        Signedness::Signed => a.sext(width),
    }
}

pub fn compare(predicate: IntPredicate, flags: Flags, a: &ApInt, b: &ApInt) -> Result<bool, Fault> {
    poison_if(flags.contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative(), predicate.holds(a, b))
}

/// -1, 0 or 1, in `width` bits.
pub fn three_way_compare(signedness: Signedness, a: &ApInt, b: &ApInt, width: u32) -> ApInt {
    let order = if signedness == Signedness::Signed { a.scmp(b) } else { a.ucmp(b) };
    ApInt::signed(width, order as i8)
}

/// A cast that involves no float's value.
pub fn cast(op: CastOp, flags: Flags, a: &ApInt, width: u32) -> Result<ApInt, Fault> {
    match op {
        CastOp::Trunc => {
            let result = a.trunc(width);
            let loses = |flag, signedness| flags.contains(flag) && extend(&result, a.width(), signedness) != *a;
            poison_if(loses(Flags::NUW, Signedness::Unsigned) || loses(Flags::NSW, Signedness::Signed), result)
        }
        CastOp::ZExt => poison_if(flags.contains(Flags::NNEG) && a.is_negative(), a.zext(width)),
        CastOp::SExt => Ok(a.sext(width)),
        CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast | CastOp::AddrSpaceCast => Ok(a.zext(width)),
        _ => panic!("`{op}` is no integer cast"),
    }
}

/// Joins the parts, lowest first, and keeps `width` bits.
pub fn pack<'a>(parts: impl IntoIterator<Item = &'a ApInt>, width: u32) -> ApInt {
    let append =
        |(whole, offset): (ApInt, u32), part: &ApInt| (&whole | &part.zext(width).shl(offset), offset + part.width());
    parts.into_iter().fold((ApInt::zero(width), 0), append).0
}
