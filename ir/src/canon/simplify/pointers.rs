//! Chains of `PtrAdd`, and differences of pointers. A constant step has a stride of one.

use super::Site;
use crate::analysis::Address;
use crate::{ApInt, BinOp, CastOp, Constant, Flags, Op, POINTER_BITS, Type, Value};

const BYTES: Op = Op::PtrAdd { stride: 1 };

pub(super) fn add(site: &mut Site, base: Value, index: Value, stride: u32) -> Option<Value> {
    match site.as_i64(index) {
        Some(index) => constant_step(site, base, index, stride),
        None => rescale(site, base, index, stride).or_else(|| split_addend(site, base, index, stride)),
    }
}

fn constant_step(site: &mut Site, base: Value, index: i64, stride: u32) -> Option<Value> {
    let (offset, ty) = (index.checked_mul(stride.into())?, site.ty(base));
    let moved = match site.as_constant(base) {
        Some(&Constant::Address(symbol, start)) => Some(Constant::Address(symbol, start.wrapping_add(offset))),
        Some(Constant::Int(address)) => Some(Constant::Int(address + &ApInt::signed(POINTER_BITS, offset))),
        _ => None,
    };
    if let Some(moved) = moved {
        return Some(site.constant(ty, moved));
    }
    let (base, offset, flags) = match site.match_op(base, BYTES) {
        Some([root, first]) if let Some(total) = site.as_i64(first).and_then(|first| first.checked_add(offset)) => {
            (root, total, site.own_flags() & site.flags_of(base))
        }
        _ if stride == 1 => return None,
        _ => (base, offset, site.own_flags()),
    };
    let offset = site.int(Type::I64, offset);
    site.turn_into(BYTES, flags, &[base, offset])
}

/// Moves a shift of the index into the stride.
fn rescale(site: &mut Site, base: Value, index: Value, stride: u32) -> Option<Value> {
    let (operand, stride) = if let Some((operand, amount)) = site.shifted(index, BinOp::Shl) {
        (operand, stride.checked_mul(1u32.checked_shl(amount)?).filter(|_| site.has_one_use(index))?)
    } else {
        let (operand, amount) =
            site.shifted(index, BinOp::AShr).filter(|_| site.flags_of(index).contains(Flags::EXACT))?;
        (operand, (stride.trailing_zeros() >= amount).then(|| stride.checked_shr(amount))??)
    };
    site.turn_into(Op::PtrAdd { stride }, Flags::empty(), &[base, operand])
}

/// Before: `&p[i + c]`. After: `&p[i] + c * stride`, through an extension too if the sum does not wrap. Neighbouring
/// elements then share an address, and are seen not to overlap.
fn split_addend(site: &mut Site, base: Value, index: Value, stride: u32) -> Option<Value> {
    let (extension, sum) = site.extended(index).map_or((None, index), |(op, sum)| (Some(op), sum));
    let (operand, addend) = site.with_constant(sum, BinOp::Add)?;
    (site.has_one_use(index) && site.has_one_use(sum)).then_some(())?;
    let (flags, is_non_negative) = (site.flags_of(sum), site.flags_of(index).contains(Flags::NNEG));
    let (extension, addend) = match extension {
        None => (CastOp::SExt, addend),
        Some(CastOp::ZExt) if flags.contains(Flags::NUW) => (CastOp::ZExt, addend.zext(POINTER_BITS)),
        Some(op) if flags.contains(Flags::NSW) && (op == CastOp::SExt || is_non_negative) => (CastOp::SExt, addend),
        Some(_) => return None,
    };
    let offset = addend.to_i64()?.wrapping_mul(stride.into());
    let (index, ty) = (site.cast(extension, operand, Type::I64), site.ty(base));
    let element = site.values(Op::PtrAdd { stride }, Flags::empty(), &[base, index], &[ty])[0];
    Some(site.offset(element, offset))
}

/// Before: `ptrtoint (p + i) - ptrtoint p`. After: `i`.
pub(super) fn difference(site: &mut Site, a: Value, b: Value) -> Option<Value> {
    let (end, start) = (site.cast_source(a, CastOp::PtrToInt)?, site.cast_source(b, CastOp::PtrToInt)?);
    (site.ty(a) == Type::I64 && site.ty(end) == Type::PTR && site.ty(start) == Type::PTR).then_some(())?;
    let (to, from) = (Address::of(site, end), Address::of(site, start));
    if let Some(distance) = from.distance_to(&to) {
        return Some(site.int(Type::I64, distance));
    }
    let (Op::PtrAdd { stride }, &[base, index]) = site.expr(end)? else { return None };
    (base == start).then(|| site.binary_imm(BinOp::Mul, index, stride))
}
