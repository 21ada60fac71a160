//! Folds of values that are taken apart and put together: `Pack`, `Unpack`, and the lanes of vectors.

use super::{bits_of, is_poison, is_undefined};
use crate::{Builder, CastOp, Constant, Op, Signedness, Type, Value, ValueList, eval};

/// How many insertions into other lanes an extraction looks through.
const MAX_INSERTIONS: usize = 32;

pub(super) fn pack(build: &mut Builder, parts: &[Value], ty: Type) -> Option<Value> {
    if let Some(unpack) = build.def_inst(parts[0]).filter(|&inst| build.op(inst) == Op::Unpack) {
        let whole = build.args(unpack)[0];
        return (build.ty(whole) == ty && build.results(unpack).eq(parts.iter().copied())).then_some(whole);
    }
    let parts: Vec<_> = parts.iter().map(|&part| build.as_int(part)).collect::<Option<_>>()?;
    let bits = eval::int::pack(parts, ty.bits());
    ty.is_int().then(|| build.splat_bits(ty, bits))
}

pub(super) fn unpack(build: &mut Builder, whole: Value, types: &[Type]) -> Option<ValueList> {
    if build.as_constant(whole).is_some() {
        return unpack_constant(build, whole, types);
    }
    match (build.expr(whole)?, types) {
        ((Op::Pack, parts), _) if parts.iter().map(|&part| build.ty(part)).eq(types.iter().copied()) => {
            Some(parts.into())
        }
        ((Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[narrow]), &[word, high_word])
            if word == high_word
                && word.is_int()
                && build.ty(whole).is_int()
                && build.ty(narrow).bits() <= word.bits() =>
        {
            let signedness = if op == CastOp::ZExt { Signedness::Unsigned } else { Signedness::Signed };
            let low = build.resize(narrow, word, signedness);
            Some([low, if op == CastOp::ZExt { build.zero(word) } else { build.sign_mask(low) }][..].into())
        }
        _ => None,
    }
}

fn unpack_constant(build: &mut Builder, whole: Value, types: &[Type]) -> Option<ValueList> {
    let (element, constant) = (build.ty(whole).element(), build.as_constant(whole)?.clone());
    let mut offset = 0;
    let part = |&ty: &Type| {
        let start = offset;
        offset += ty.bits();
        match &constant {
            Constant::Undef | Constant::Poison => Some(build.constant(ty, constant.clone())),
            Constant::Int(bits) if ty.is_int() => Some(build.splat_bits(ty, bits.extract(start, ty.bits()))),
            Constant::Vector(lanes) if ty.element() == element => {
                let lanes = lanes.get((start / element.bits()) as usize..(offset / element.bits()) as usize)?;
                Some(if ty.is_vector() { build.constant(ty, Constant::Vector(lanes.into())) } else { lanes[0] })
            }
            _ => None,
        }
    };
    types.iter().map(part).collect()
}

pub(super) fn extract(build: &mut Builder, vector: Value, index: Value) -> Option<Value> {
    let ty = build.ty(vector);
    let Some(lane) = build.as_int(index)?.to_u64().filter(|&lane| lane < ty.lanes().into()) else {
        return Some(build.poison(ty.element()));
    };
    let mut source = vector;
    for _ in 0..MAX_INSERTIONS {
        let Some([below, value, at]) = build.match_op(source, Op::InsertElement) else { break };
        match build.as_u64(at) {
            Some(at) if at == lane => return Some(value),
            Some(_) => source = below,
            None => break,
        }
    }
    match build.as_constant(source) {
        Some(Constant::Vector(lanes)) => Some(lanes[lane as usize]),
        Some(undefined) => {
            let undefined = undefined.clone();
            Some(build.constant(ty.element(), undefined))
        }
        None => (source != vector).then(|| build.extract_lane(source, lane as u32)),
    }
}

pub(super) fn insert(build: &mut Builder, vector: Value, value: Value, index: Value) -> Option<Value> {
    let ty = build.ty(vector);
    let Some(lane) = build.as_int(index)?.to_u64().filter(|&lane| lane < ty.lanes().into()) else {
        return Some(build.poison(ty));
    };
    if is_poison(build, value) || build.match_op(value, Op::ExtractElement) == Some([vector, index]) {
        return Some(vector);
    }
    // An address stays out of the constant: no target keeps relocations in its pool of vectors.
    if bits_of(build, value).is_none() && !is_undefined(build, value) {
        return None;
    }
    let mut lanes = match build.as_constant(vector)?.clone() {
        Constant::Vector(lanes) => lanes,
        undefined => vec![build.constant(ty.element(), undefined); ty.lanes() as usize].into(),
    };
    lanes[lane as usize] = value;
    Some(build.constant(ty, Constant::Vector(lanes)))
}
