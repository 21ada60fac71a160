//! Extensions, truncates, and round trips through another type.

use super::{Site, bitwise};
use crate::{ApInt, BinOp, CastOp, Flags, Op, Signedness, Type, Value};

pub(super) fn rewrite(site: &mut Site, op: CastOp, value: Value, to: Type) -> Option<Value> {
    let source_of = |site: &Site, first| site.cast_source(value, first).filter(|&source| site.ty(source) == to);
    match op {
        CastOp::ZExt => zero_extend(site, value, to),
        CastOp::SExt => sign_extend(site, value, to),
        CastOp::Trunc => {
            let read = ApInt::low_ones(site.ty(value).bits(), to.bits());
            let operand = bitwise::without_unread_bits(site, value, &read)?;
            site.turn_into(Op::Cast(op), Flags::empty(), &[operand])
        }
        // The reverse trip would change what the pointer is based on.
        CastOp::PtrToInt if site.ty(value) == Type::PTR => {
            source_of(site, CastOp::IntToPtr).filter(|_| to == Type::I64)
        }
        CastOp::FpTrunc => source_of(site, CastOp::FpExt),
        CastOp::UiToFp if site.known(value).is_non_negative() => site.promise(Flags::NNEG),
        _ => None,
    }
}

fn zero_extend(site: &mut Site, value: Value, to: Type) -> Option<Value> {
    let bits = site.ty(value).bits();
    if let Some(source) = site.cast_source(value, CastOp::Trunc) {
        if site.flags_of(value).contains(Flags::NUW) || site.known(source).active_bits() <= bits {
            return Some(site.resize(source, to, Signedness::Unsigned));
        }
        if site.ty(source) == to && site.has_one_use(value) {
            return Some(site.binary_bits(BinOp::And, source, ApInt::low_ones(to.bits(), bits)));
        }
    }
    (!site.own_flags().contains(Flags::NNEG) && site.known(value).is_non_negative()).then_some(())?;
    site.promise(Flags::NNEG)
}

fn sign_extend(site: &mut Site, value: Value, to: Type) -> Option<Value> {
    if site.known(value).is_non_negative() {
        return site.turn_into(Op::Cast(CastOp::ZExt), Flags::NNEG, &[value]);
    }
    let source = site.cast_source(value, CastOp::Trunc)?;
    let dropped = site.ty(source).bits() - site.ty(value).bits();
    let has_spare_signs = site.shifted(source, BinOp::AShr).is_some_and(|(_, amount)| amount >= dropped);
    if has_spare_signs || site.flags_of(value).contains(Flags::NSW) {
        return Some(site.resize(source, to, Signedness::Signed));
    }
    let (operand, _) = site.shifted(source, BinOp::LShr).filter(|&(_, amount)| amount == dropped)?;
    (site.ty(source) == to && site.has_one_use(value)).then(|| site.binary_imm(BinOp::AShr, operand, dropped))
}
