//! Local simplifications that are a gain on every target: constants, identities, and operations that cancel.
//!
//! A fold answers with old values, constants, or instructions that are simpler than the one asked for. It never relies
//! on flags, and may give a defined value where the instruction gave poison.

mod int;
mod parts;

use smallvec::{SmallVec, smallvec};

pub use int::is_sign_of;

use crate::{
    ApInt, BinOp, Builder, CastOp, Constant, Flags, FloatPredicate, Function, Intrinsic, Op, Type, UnOp, Value,
    ValueList, eval,
};

/// A fold builds through the same builder, and so may start others, this many deep.
pub(crate) const MAX_DEPTH: u8 = 6;

/// What to use in place of the instruction's results, if `build` is [folding](Builder::folding) and finds anything.
pub fn simplify(build: &mut Builder, op: Op, args: &[Value], results: &[Type]) -> Option<ValueList> {
    build.fold_depth = build.fold_depth.checked_sub(1)?;
    let values = match *results {
        _ if op == Op::Unpack => parts::unpack(build, args[0], results),
        [ty] => single(build, op, args, ty).map(|value| smallvec![value]),
        [ty, _] if ty.is_int() => int::pair(build, op, args).map(|(first, second)| smallvec![first, second]),
        _ => None,
    };
    build.fold_depth += 1;
    values
}

fn single(build: &mut Builder, op: Op, args: &[Value], ty: Type) -> Option<Value> {
    // A small copy becomes an integer, which `or` puts together from its fields. A poison one must not spoil the others.
    if let (Op::Binary(BinOp::Or), &[a, b]) = (op, args)
        && (is_poison(build, a) || is_poison(build, b))
    {
        return Some(if is_poison(build, a) { b } else { a });
    }
    let spreads_poison = matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::ExtractElement);
    if spreads_poison && args.iter().any(|&arg| is_poison(build, arg)) {
        return Some(build.poison(ty));
    }
    if let Some(bits) = evaluate(build, op, args, ty) {
        return Some(build.splat_bits(ty, bits));
    }
    match (op, args) {
        (Op::Binary(op), &[a, b]) if ty.is_int() => int::binary(build, op, a, b),
        (Op::Ternary(op), &[high, low, amount]) if ty.is_int() => int::funnel_shift(build, op, high, low, amount),
        (Op::ICmp(predicate), &[a, b]) if !ty.is_vector() => int::compare(build, predicate, a, b),
        (Op::FCmp(FloatPredicate::False), _) => Some(build.zero(ty)),
        (Op::FCmp(FloatPredicate::True), _) => Some(build.int(ty, -1)),
        (Op::Cast(op), &[value]) => int::cast(build, op, value, ty),
        (Op::Unary(UnOp::Freeze), &[value]) if is_undefined(build, value) => Some(build.zero(ty)),
        (Op::Select, &[condition, then, otherwise]) => select(build, condition, then, otherwise),
        (Op::PtrAdd { .. }, &[pointer, index]) => is_zero(build, index).then_some(pointer),
        (Op::Intrinsic(Intrinsic::IsConstant), &[value]) => bits_of(build, value).map(|_| build.int(ty, 1)),
        (Op::Pack, _) => parts::pack(build, args, ty),
        (Op::ExtractElement, &[vector, index]) => parts::extract(build, vector, index),
        (Op::InsertElement, &[vector, value, index]) => parts::insert(build, vector, value, index),
        _ => None,
    }
}

/// The result of an operation on scalar constants, unless it is poison or undefined.
fn evaluate(func: &Function, op: Op, args: &[Value], ty: Type) -> Option<ApInt> {
    let (first, flags) = (bits_of(func, *args.first()?)?, Flags::empty());
    let arg = |index: usize| func.as_int(args[index]);
    match op {
        Op::Unary(UnOp::Freeze) | Op::Cast(CastOp::Bitcast) if !ty.is_vector() => Some(first),
        Op::Unary(op) if ty.is_int() => eval::int::unary(op, flags, &first).ok(),
        Op::Binary(op) if ty.is_int() => eval::int::binary(op, flags, &first, arg(1)?).ok(),
        Op::Ternary(op) if ty.is_int() => Some(eval::int::funnel_shift(op, &first, arg(1)?, arg(2)?)),
        Op::ICmp(predicate) => Some(ApInt::new(1, predicate.holds(&first, arg(1)?))),
        Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast) | Op::Unary(UnOp::Canonicalize) => None,
        // Whether a multiplication and an addition are fused is the target's choice, and libm's results are its own.
        Op::Unary(_) | Op::Binary(_) | Op::Cast(_) | Op::FCmp(_) | Op::IsFpClass(_) | Op::ThreeWayCmp(_) => {
            let operands: SmallVec<[ApInt; 2]> = args.iter().map(|&arg| bits_of(func, arg)).collect::<Option<_>>()?;
            let operands: SmallVec<[&ApInt; 2]> = operands.iter().collect();
            let (bits, _) = eval::lane(op, flags, &operands, func.ty(args[0]), ty)?.ok()?;
            // The bits of a NaN are the processor's to choose.
            let is_nan = |kind| bits.to_u128().is_some_and(|bits| eval::float::compare(kind, bits, 0).is_none());
            (!ty.float_kind().is_some_and(is_nan)).then_some(bits)
        }
        _ => None,
    }
}

fn select(func: &Function, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
    match func.as_int(condition) {
        Some(bit) => Some(if bit.is_zero() { otherwise } else { then }),
        None if then == otherwise || is_poison(func, otherwise) => Some(then),
        None => is_poison(func, then).then_some(otherwise),
    }
}

/// The bits of a scalar constant.
pub(crate) fn bits_of(func: &Function, value: Value) -> Option<ApInt> {
    match func.as_constant(value)? {
        Constant::Int(bits) => Some(bits.clone()),
        Constant::Float(bits) => Some(ApInt::new(func.ty(value).bits(), *bits)),
        _ => None,
    }
}

/// Whether the value is the scalar constant zero.
pub fn is_zero(func: &Function, value: Value) -> bool {
    func.as_int(value).is_some_and(ApInt::is_zero)
}

pub(crate) fn is_poison(func: &Function, value: Value) -> bool {
    func.as_constant(value) == Some(&Constant::Poison)
}

/// Whether the value is the constant `undef` or `poison`.
pub fn is_undefined(func: &Function, value: Value) -> bool {
    matches!(func.as_constant(value), Some(Constant::Undef | Constant::Poison))
}
