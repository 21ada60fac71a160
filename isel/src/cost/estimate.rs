//! The cost of an operation that the table does not list: that of what legalization will make of it.
//!
//! Each step leads to a scalar, to a type nearer the word, or to simpler operations, so the recursion is shallow.

use ir::BinOp::*;
use ir::{CallId, CastOp, IntPredicate, Op, OverflowOp, POINTER_BITS, Signedness, TernOp, Type, UnOp};

use super::{Cost, Timing};
use crate::Context;
use crate::legality::Operation;

pub(super) const ICMP: Op = Op::ICmp(IntPredicate::Eq);
pub(super) const MUL_WIDE: Op = Op::MulWide(Signedness::Unsigned);

/// `ty` is the result's type for a load or a select, and else the first operand's.
pub fn of_operation(cx: &Context, op: Op, ty: Type) -> Cost {
    match cx.costs.get(op, ty) {
        Some(cost) => cost,
        None if ty.element().is_ptr() => of_operation(cx, op, ty.with_element(Type::int(POINTER_BITS))),
        None if ty.is_vector() => in_lanes(cx, op, ty),
        None if ty.is_int() && ty.bits() > cx.target.word().bits() => in_words(cx, op, ty),
        None if let Op::Overflow(overflow) = op
            && !(cx.target.is_register_type(ty) && cx.target.supports(Operation::on(op, ty))) =>
        {
            without_flag(cx, overflow, ty)
        }
        None if ty.is_int() && ty != cx.target.word() => promoted(cx, op, ty),
        None => expanded(cx, op, ty),
    }
}

/// Operations that each wait for the one before.
pub(super) fn of_sequence(cx: &Context, ops: &[Op], ty: Type) -> Cost {
    ops.iter().fold(Cost::FREE, |sum, &op| sum.then(of_operation(cx, op, ty)))
}

pub(super) fn of_call(cx: &Context) -> Cost {
    cx.costs.get(Op::Call(CallId::from_u32(0)), Type::PTR).unwrap_or_else(|| one_instruction(cx))
}

fn one_instruction(cx: &Context) -> Cost {
    let add = cx.costs.get(Op::Binary(Add), Type::I32);
    add.unwrap_or(Cost::unplaced(Timing { latency: 1.0, throughput: 0.0, slots: 1.0 }))
}

/// In whole vector registers if the operation stays in those, and else one lane at a time.
fn in_lanes(cx: &Context, op: Op, ty: Type) -> Cost {
    let width = cx.target.widest_access().bits();
    // Lanes of `i1` are held as masks.
    let lane = if ty.element() == Type::I1 {
        Type::int((width >> ty.lanes().trailing_zeros()).clamp(8, 64))
    } else {
        ty.element()
    };
    let register = lane.vector((width / lane.bits()).max(1));
    let listed = |op| cx.costs.get(op, register).filter(|_| cx.target.is_register_type(register));
    let is_native = ty.lanes().is_multiple_of(2) && cx.target.is_register_type(register);
    if let Some(cost) = listed(op).or_else(|| is_native.then(|| in_register(cx, op, register))?) {
        return cost.times(ty.lanes().div_ceil(register.lanes()));
    }
    let [extract, insert] = [Op::ExtractElement, Op::InsertElement].map(|op| listed(op).unwrap_or(Cost::FREE));
    match op {
        Op::ExtractElement => extract,
        Op::InsertElement => insert,
        Op::ShuffleVector => extract.times(ty.lanes()).then(insert.chained(ty.lanes())),
        Op::Reduce(op) => {
            extract.times(ty.lanes()).then(of_operation(cx, Op::Binary(op), ty.element()).chained(ty.lanes()))
        }
        _ => extract.then(of_operation(cx, op, ty.element())).times(ty.lanes()).then(insert.chained(ty.lanes())),
    }
}

/// An unlisted operation on one vector register: as its scalar if that is slow, and else as so many vector additions.
fn in_register(cx: &Context, op: Op, ty: Type) -> Option<Cost> {
    let step = cx.costs.get(Op::Binary(Add), ty.as_ints())?;
    let is_supported = cx.target.supports(Operation::on(op, ty));
    let as_scalar = || of_operation(cx, op, ty.element());
    Some(match op {
        Op::Binary(Mul) if is_supported => as_scalar().times(if ty.element() == Type::I64 { 3 } else { 1 }),
        Op::Unary(UnOp::FNeg | UnOp::FAbs) | Op::Binary(Shl | LShr | AShr) => step,
        Op::Ternary(TernOp::FMulAdd) if !is_supported => of_sequence(cx, &[Op::Binary(FMul), Op::Binary(FAdd)], ty),
        Op::Ternary(TernOp::Fma | TernOp::FMulAdd) if is_supported => of_operation(cx, Op::Binary(FMul), ty),
        Op::Unary(UnOp::Sqrt) | Op::Cast(_) if ty.element().is_float() => as_scalar(),
        Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Mask(_) | Op::ShuffleVector | Op::Select => step,
        Op::Reduce(op) if !op.is_float() => step.then(of_operation(cx, Op::Binary(op), ty)).chained(ty.lanes().ilog2()),
        Op::Unary(_) | Op::Binary(_) if is_supported => step,
        Op::Binary(op) if op == Mul || op == FRem || op.is_division() => return None,
        Op::Unary(_) | Op::Ternary(_) if ty.element().is_float() => return None,
        // A compare and a blend, or about as much.
        Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::Overflow(_) => step.chained(4),
        _ => return None,
    })
}

fn in_words(cx: &Context, op: Op, ty: Type) -> Cost {
    let word = cx.target.word();
    let (words, each) = (ty.bits().div_ceil(word.bits()), |op| of_operation(cx, op, word));
    let products = words * (words + 1) / 2;
    match op {
        Op::Binary(Add) | Op::AddCarry | Op::Overflow(OverflowOp::UAdd | OverflowOp::SAdd) => {
            each(Op::AddCarry).chained(words)
        }
        Op::Binary(Sub) | Op::SubBorrow | Op::Overflow(OverflowOp::USub | OverflowOp::SSub) | Op::ICmp(_) => {
            each(Op::SubBorrow).chained(words)
        }
        Op::Binary(Mul) => each(MUL_WIDE).times(products).then(each(Op::AddCarry).chained(products - 1)),
        Op::MulWide(_) | Op::Overflow(_) => {
            each(MUL_WIDE).times(words * words).then(each(Op::AddCarry).chained(products))
        }
        Op::Binary(Shl | LShr | AShr) | Op::Ternary(_) => {
            each(Op::Ternary(TernOp::Fshl)).then(each(Op::Select)).times(words)
        }
        Op::Binary(op) if op.is_division() => of_call(cx).then(each(Op::Binary(op)).chained(words)),
        _ => each(op).times(words),
    }
}

/// The operation, and then a compare that finds the overflow. A product is first made twice as wide.
fn without_flag(cx: &Context, op: OverflowOp, ty: Type) -> Cost {
    let ops: &[Op] = match op.parts() {
        (Mul, Signedness::Unsigned) => &[Op::Binary(And), Op::Binary(Mul), Op::Binary(LShr), ICMP],
        (Mul, Signedness::Signed) => &[Op::Binary(AShr), Op::Binary(Mul), Op::Binary(LShr), Op::Binary(AShr), ICMP],
        (op, Signedness::Unsigned) => &[Op::Binary(op), ICMP],
        (op, Signedness::Signed) => &[Op::Binary(op), Op::Binary(Xor), Op::Binary(And), ICMP],
    };
    of_sequence(cx, ops, ty)
}

/// In the next wider type. An operation that reads the new bits has them defined first.
fn promoted(cx: &Context, op: Op, ty: Type) -> Cost {
    let wider = Type::int((ty.bits() + 1).next_power_of_two().max(8));
    let ignores_upper_bits = matches!(
        op,
        Op::Binary(Add | Sub | Mul | Shl | And | Or | Xor)
            | Op::Select
            | Op::Cast(_)
            | Op::Load(_)
            | Op::Store(_)
            | Op::Branch
    );
    let is_last_step = wider == cx.target.word() || cx.costs.get(op, wider).is_some();
    let extension =
        if ignores_upper_bits || !is_last_step { Cost::FREE } else { of_operation(cx, Op::Binary(And), wider) };
    extension.then(of_operation(cx, op, wider))
}

/// On a word or a float, from simpler operations.
fn expanded(cx: &Context, op: Op, ty: Type) -> Cost {
    let sequence = |ops: &[Op]| of_sequence(cx, ops, ty);
    let on_bits = |ops: &[Op]| of_sequence(cx, ops, Type::int(ty.bits()));
    let fcmp = Op::FCmp(ir::FloatPredicate::Oeq);
    match op {
        Op::Binary(SMin | SMax | UMin | UMax) | Op::Unary(UnOp::Abs) => sequence(&[ICMP, Op::Select]),
        Op::Binary(UAddSat | SAddSat | USubSat | SSubSat) => sequence(&[Op::Binary(Add), Op::Select]),
        Op::Binary(UShlSat | SShlSat) => sequence(&[Op::Binary(Shl), Op::Binary(LShr), ICMP, Op::Select]),
        Op::Binary(URem) => sequence(&[Op::Binary(UDiv), Op::Binary(Mul), Op::Binary(Sub)]),
        Op::Binary(SRem) => sequence(&[Op::Binary(SDiv), Op::Binary(Mul), Op::Binary(Sub)]),
        Op::Binary(MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum) => sequence(&[fcmp, Op::Select]),
        Op::Binary(CopySign) => on_bits(&[Op::Binary(And), Op::Binary(Or)]),
        Op::Ternary(TernOp::Fshl | TernOp::Fshr) => sequence(&[Op::Binary(Shl), Op::Binary(LShr), Op::Binary(Or)]),
        Op::Ternary(TernOp::FMulAdd) => sequence(&[Op::Binary(FMul), Op::Binary(FAdd)]),
        Op::ThreeWayCmp(_) => sequence(&[ICMP, Op::Cast(CastOp::ZExt), Op::Binary(Sub)]),
        Op::Overflow(op) => sequence(&[Op::Binary(op.parts().0)]),
        Op::MulWide(_) => of_operation(cx, Op::Binary(Mul), ty).times(2),
        Op::Cast(CastOp::UiToFp) => sequence(&[Op::Cast(CastOp::SiToFp)]),
        Op::Cast(CastOp::FpToUi | CastOp::FpToUiSat | CastOp::FpToSiSat) => sequence(&[Op::Cast(CastOp::FpToSi)]),
        // Each halving of the field width takes a shift, a mask and a merge.
        Op::Unary(UnOp::Ctpop | UnOp::Ctlz | UnOp::Cttz | UnOp::BitReverse) => {
            sequence(&[Op::Binary(LShr), Op::Binary(And), Op::Binary(Add)]).chained(ty.bits().ilog2() - 2)
        }
        Op::Unary(UnOp::FNeg | UnOp::FAbs) | Op::Select | Op::Load(_) | Op::Store(_) if ty.is_float() => on_bits(&[op]),
        Op::Math(_) | Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::FCmp(_) if ty.is_float() => of_call(cx),
        _ => one_instruction(cx),
    }
}
