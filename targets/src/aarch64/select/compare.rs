//! Conditions. A compare is emitted anew right before each user, which reads it from the flags.

use ir::{BinOp, CastOp, Constant, FloatPredicate, IntPredicate, Op, Signedness, Type, Value};
use isel::machine::{Arg, Cond, Reg};
use smallvec::smallvec;

use super::operand::{self, Shaped};
use super::{casts, constants, memory};
use crate::aarch64::Selector;
use crate::aarch64::forms::*;
use crate::aarch64::operand::Extension;
use crate::aarch64::regs::cc;

/// How many conditional compares follow one compare.
const MAX_CHAIN: u32 = 4;

/// Sets the flags, and gives the condition that holds if `value` is true. The next instruction must read it.
pub fn condition(sel: &mut Selector, value: Value) -> Cond {
    chain(sel, value, MAX_CHAIN)
}

/// Selects a compare, or logic on one, whose result is wanted in a register.
pub fn boolean(sel: &mut Selector, value: Value) -> Option<Reg> {
    let cond = compute(sel, value, MAX_CHAIN)?;
    Some(sel.emit(&CSET, (cond,)))
}

/// Whether `value` is a boolean that the flags hold, or are about to, rather than a register.
pub fn is_in_flags(sel: &Selector, value: Value) -> bool {
    let (func, value) = (sel.func, sel.bare_condition(value).value);
    let sets_flags =
        |op| matches!(op, Op::ICmp(_) | Op::FCmp(_) | Op::Overflow(_) | Op::AddCarry | Op::SubBorrow | Op::CmpXchg(_));
    func.ty(value) == Type::I1
        && (func.def_inst(value).is_some_and(|inst| sets_flags(func.op(inst)))
            || sel.foldable(value).and(joined(sel, value)).is_some())
}

fn chain(sel: &mut Selector, value: Value, links: u32) -> Cond {
    let bare = sel.bare_condition(value);
    let links = if sel.foldable(bare.value).is_some() { links } else { 0 };
    let cond = compute(sel, bare.value, links).unwrap_or_else(|| {
        let boolean = sel.reg(bare.value);
        sel.effect(&RESTORE_NONZERO, (boolean, cc::NOT_EQUAL));
        cc::NOT_EQUAL
    });
    if bare.is_negated { cond.inverse() } else { cond }
}

fn compute(sel: &mut Selector, value: Value, links: u32) -> Option<Cond> {
    Some(match sel.func.expr(value)? {
        (Op::ICmp(predicate), &[a, b]) => integers(sel, predicate, a, b),
        (Op::FCmp(predicate), &[a, b]) => floats(sel, predicate, a, b),
        (Op::Cast(CastOp::Trunc), &[wide]) => {
            let wide = sel.reg(wide);
            sel.effect(TST_IMM.of(Type::I32), (wide, 1));
            cc::NOT_EQUAL
        }
        _ => {
            let Joined { first, second, is_and } = joined(sel, value).filter(|_| links > 0)?;
            let (compare, cond) = conditional_compare(sel, second);
            // Where the first decides, the compare is skipped, and leaves that outcome.
            let first = chain(sel, first, links - 1);
            let (proceeds, outcome) = if is_and { (first, cond.inverse()) } else { (first.inverse(), cond) };
            sel.effect(compare.form, (compare.args[0], compare.args[1], cc::flags_making(outcome), proceeds));
            cond
        }
    })
}

/// The `and` or `or` of a boolean and a compare that has no other user.
struct Joined {
    first: Value,
    second: Value,
    is_and: bool,
}

/// A register holds no poison, so here the selects that spell the two are plain logic.
fn joined(sel: &Selector, value: Value) -> Option<Joined> {
    let func = sel.func;
    let (a, b, is_and) = match func.expr(value)? {
        (Op::Binary(op @ (BinOp::And | BinOp::Or)), &[a, b]) => (a, b, op == BinOp::And),
        (Op::Select, &[a, b, no]) if func.as_u64(no) == Some(0) => (a, b, true),
        (Op::Select, &[a, yes, b]) if func.as_u64(yes) == Some(1) => (a, b, false),
        _ => return None,
    };
    let is_link = |&(_, second): &(Value, Value)| match sel.foldable(second) {
        Some((Op::ICmp(_), _)) => true,
        Some((Op::FCmp(predicate), _)) => cc::of_floats(predicate).is_some(),
        _ => false,
    };
    [(a, b), (b, a)].into_iter().find(is_link).map(|(first, second)| Joined { first, second, is_and })
}

/// The form and the two operands for a link of a chain, and the condition that it then makes hold.
fn conditional_compare(sel: &mut Selector, compare: Value) -> (Shaped, Cond) {
    let (form, a, b, cond) = match sel.func.expr(compare).expect("it is a compare") {
        (Op::ICmp(predicate), &[a, b]) => {
            let Comparands { ty, signedness, constant } = Comparands::of(sel, predicate, a, b);
            let (forms, b) = match constant {
                Some(small @ 0..32) => (&CCMP_IMM, Arg::Imm(small)),
                Some(small @ -31..0) => (&CCMN_IMM, Arg::Imm(-small)),
                Some(constant) => (&CCMP, constants::of_type(sel, ty, constant).into()),
                None => (&CCMP, casts::extend(sel, b, ty, signedness).into()),
            };
            (forms.of(ty), casts::extend(sel, a, ty, signedness), b, cc::of(predicate))
        }
        (Op::FCmp(predicate), &[a, b]) => {
            (FCCMP.of(sel.func.ty(a)), sel.reg(a), sel.reg(b).into(), cc::of_floats(predicate).expect("it was checked"))
        }
        _ => unreachable!("a link is a compare"),
    };
    (Shaped { form, args: smallvec![a.into(), b] }, cond)
}

/// How two integers are compared: narrow ones are extended to 32 bits.
struct Comparands {
    ty: Type,
    signedness: Signedness,
    /// The second, extended likewise.
    constant: Option<i64>,
}

impl Comparands {
    fn of(sel: &Selector, predicate: IntPredicate, a: Value, b: Value) -> Self {
        let bits = sel.func.ty(a).bits();
        let signedness =
            if predicate.is_equality() { memory::natural_extension(sel, a) } else { predicate.signedness() };
        let is_zero_extended = bits < 32 && signedness == Signedness::Unsigned;
        let constant = if is_zero_extended { sel.func.as_u64(b).map(|b| b as i64) } else { sel.func.as_i64(b) };
        Self { ty: Type::int(bits.max(32)), signedness, constant }
    }
}

fn integers(sel: &mut Selector, predicate: IntPredicate, a: Value, b: Value) -> Cond {
    if operand::should_swap(sel, a, b) {
        return integers(sel, predicate.swapped(), b, a);
    }
    let Comparands { ty, signedness, constant } = Comparands::of(sel, predicate, a, b);
    if predicate.is_equality() && constant == Some(0) && test_and(sel, a) {
        return cc::of(predicate);
    }
    let (from, first) = (sel.func.ty(a), casts::extend(sel, a, ty, signedness));
    let (shaped, predicate) = match constant {
        Some(constant) => with_constant(sel, ty, predicate, constant),
        None if from.bits() >= 32 => (operand::for_arithmetic(sel, &CMP, b), predicate),
        None if operand::comes_extended(sel, b, signedness) => {
            (Shaped { form: CMP.reg.of(ty), args: smallvec![casts::extend(sel, b, ty, signedness).into()] }, predicate)
        }
        None => {
            let extension = Extension { from, signedness }.shifted_by(0);
            (Shaped { form: CMP.extended.of(ty), args: smallvec![sel.reg(b).into(), extension.into()] }, predicate)
        }
    };
    shaped.after(first).effect(sel);
    cc::of(predicate)
}

/// A bound that is no immediate may be one off from one. Being that small, it cannot wrap around.
fn with_constant(sel: &mut Selector, ty: Type, predicate: IntPredicate, constant: i64) -> (Shaped, IntPredicate) {
    use IntPredicate::*;
    let (other, step) = match predicate {
        Ult => (Ule, -1),
        Slt => (Sle, -1),
        Ugt => (Uge, 1),
        Sgt => (Sge, 1),
        _ => (predicate, 0),
    };
    let immediate = |(predicate, constant)| Some((operand::addend(ty, constant, &CMP, &CMN)?, predicate));
    [(predicate, constant), (other, constant.wrapping_add(step))].into_iter().find_map(immediate).unwrap_or_else(|| {
        (Shaped { form: CMP.reg.of(ty), args: smallvec![constants::of_type(sel, ty, constant).into()] }, predicate)
    })
}

/// Whether [`test_and`] takes this value.
pub fn is_testable(sel: &Selector, value: Value) -> bool {
    matches!(sel.foldable(value), Some((Op::Binary(BinOp::And), &[_, mask])) if sel.func.ty(value).bits() >= 32 || sel.func.as_int(mask).is_some())
}

/// Tests an `and` without computing it. Only a constant keeps out the bits above a narrow value.
fn test_and(sel: &mut Selector, value: Value) -> bool {
    let Some((_, &[a, b])) = sel.func.expr(value).filter(|_| is_testable(sel, value)) else { return false };
    let (ty, (a, b)) = (sel.func.ty(value), operand::ordered(sel, a, b));
    let shaped = match operand::mask(sel, b).filter(|&mask| sel.func.as_u64(b) == Some(mask as u64)) {
        Some(mask) => Shaped { form: TST_IMM.of(ty), args: smallvec![mask.into()] },
        None => operand::for_logic(sel, &TST, b),
    };
    shaped.after(sel.reg(a)).effect(sel);
    true
}

fn floats(sel: &mut Selector, predicate: FloatPredicate, a: Value, b: Value) -> Cond {
    use FloatPredicate::*;
    let ty = sel.func.ty(a);
    match cc::of_floats(predicate) {
        Some(cond) if sel.func.as_constant(b) == Some(&Constant::Float(0)) => {
            let a = sel.reg(a);
            sel.effect(FCMP_ZERO.of(ty), (a,));
            cond
        }
        Some(cond) => {
            let inputs = (sel.reg(a), sel.reg(b));
            sel.effect(FCMP.of(ty), inputs);
            cond
        }
        None => {
            if matches!(predicate, True | False) {
                sel.effect(CMP.reg.of(Type::I32), (0, 0));
            } else {
                // The second compare makes a NaN count as equal.
                let (a, b) = (sel.reg(a), sel.reg(b));
                sel.effect(FCMP.of(ty), (a, b));
                sel.effect(FCCMP.of(ty), (a, b, cc::flags_making(cc::EQUAL), cc::OVERFLOW.inverse()));
            }
            if matches!(predicate, True | Ueq) { cc::EQUAL } else { cc::NOT_EQUAL }
        }
    }
}
