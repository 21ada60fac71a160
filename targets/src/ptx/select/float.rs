//! Float arithmetic. `ptxas` fuses and reorders what has no rounding modifier, so all has `.rn` unless the IR says
//! `contract`.

use ir::{BinOp, Diagnostic, Flags, InstId, MathFn, Op, Result, Type, UnOp, Value};
use isel::machine::{Arg, Reg};

use super::{apply, operand, text};
use crate::ptx::Selector;
use crate::ptx::forms::*;

pub fn binary(sel: &mut Selector, op: BinOp, flags: Flags, a: Value, b: Value) -> Reg {
    use BinOp::*;
    let (ty, contracts) = (sel.func.ty(a), flags.contains(Flags::CONTRACT));
    let mnemonic = match op {
        FAdd if contracts && let Some(fused) = fuse(sel, a, b).or_else(|| fuse(sel, b, a)) => return fused,
        FAdd if contracts => "add.f",
        FSub if contracts => "sub.f",
        FMul if contracts => "mul.f",
        FAdd => "add.rn.f",
        FSub => "sub.rn.f",
        FMul => "mul.rn.f",
        FDiv if may_approximate(ty, flags) => "div.approx.f",
        FDiv if is_one(sel, a) => return named_unary(sel, "rcp.rn.f", b),
        FDiv => "div.rn.f",
        MinNum | MinimumNum => "min.f",
        MaxNum | MaximumNum => "max.f",
        Minimum => "min.NaN.f",
        Maximum => "max.NaN.f",
        CopySign => return apply(sel, COPYSIGN.of(ty), &[b, a]),
        _ => unreachable!("`{op}` is not legal"),
    };
    let inputs = (text(sel, mnemonic), operand::of(sel, a), operand::of(sel, b));
    sel.emit(BINARY.of(ty), inputs)
}

fn fuse(sel: &mut Selector, product: Value, addend: Value) -> Option<Reg> {
    let (Op::Binary(BinOp::FMul), &[a, b]) = sel.foldable(product)? else { return None };
    let contracts = sel.func.flags(sel.func.def_inst(product)?).contains(Flags::CONTRACT);
    contracts.then(|| apply(sel, FMA.of(sel.func.ty(a)), &[a, b, addend]))
}

fn may_approximate(ty: Type, flags: Flags) -> bool {
    ty == Type::F32 && flags.contains(Flags::AFN)
}

fn is_one(sel: &Selector, value: Value) -> bool {
    let one = bits_of(sel.func.ty(value), 1.0, 1.0);
    sel.func.as_constant(value) == Some(&ir::Constant::Float(one as u128))
}

/// The bits of whichever of the two has the type.
fn bits_of(ty: Type, single: f32, double: f64) -> i64 {
    if ty == Type::F32 { single.to_bits().into() } else { double.to_bits().cast_signed() }
}

pub fn unary(sel: &mut Selector, op: UnOp, flags: Flags, value: Value) -> Reg {
    let ty = sel.func.ty(value);
    let rounding = match op {
        UnOp::FNeg => return apply(sel, FNEG.of(ty), &[value]),
        UnOp::FAbs => return apply(sel, FABS.of(ty), &[value]),
        UnOp::Sqrt if may_approximate(ty, flags) => return named_unary(sel, "sqrt.approx.f", value),
        UnOp::Sqrt => return named_unary(sel, "sqrt.rn.f", value),
        UnOp::Round => return round_half_away(sel, value),
        UnOp::Floor => "rmi",
        UnOp::Ceil => "rpi",
        UnOp::Trunc => "rzi",
        UnOp::Rint | UnOp::NearbyInt | UnOp::RoundEven => "rni",
        _ => unreachable!("`{op}` is not legal"),
    };
    let reg = sel.reg(value);
    to_integral(sel, rounding, reg, ty)
}

fn named_unary(sel: &mut Selector, mnemonic: &str, value: Value) -> Reg {
    let inputs = (text(sel, mnemonic), operand::of(sel, value));
    sel.emit(UNARY.of(sel.func.ty(value)), inputs)
}

fn to_integral(sel: &mut Selector, rounding: &str, reg: Reg, ty: Type) -> Reg {
    super::casts::convert(sel, &format!("{rounding}.f{0}.f{0}", ty.bits()), reg, ty)
}

/// Adds the number just below one half, which takes an exact half over the next integer and nothing smaller.
fn round_half_away(sel: &mut Selector, value: Value) -> Reg {
    let (ty, reg) = (sel.func.ty(value), sel.reg(value));
    let nudge = sel.emit(COPYSIGN.of(ty), (reg, Arg::Imm(bits_of(ty, 0.5_f32.next_down(), 0.5_f64.next_down()))));
    let add = text(sel, "add.rn.f");
    let nudged = sel.emit(BINARY.of(ty), (add, reg, nudge));
    to_integral(sel, "rzi", nudged, ty)
}

/// The hardware has only approximations. The exact functions are in libdevice.
pub fn math(sel: &mut Selector, inst: InstId, function: MathFn) -> Result<Reg> {
    let value = sel.func.args(inst)[0];
    let ty = sel.func.ty(value);
    let approximation = match function {
        MathFn::Sin => Some("sin.approx.f"),
        MathFn::Cos => Some("cos.approx.f"),
        MathFn::Tanh => Some("tanh.approx.f"),
        MathFn::Exp2 => Some("ex2.approx.f"),
        MathFn::Log2 => Some("lg2.approx.f"),
        _ => None,
    };
    let mnemonic = approximation.filter(|_| may_approximate(ty, sel.func.flags(inst))).ok_or_else(|| {
        let suffix = if ty == Type::F64 { "" } else { "f" };
        let message =
            format!("PTX has no `{function}` of `{ty}`; call `__nv_{function}{suffix}` from libdevice instead");
        Diagnostic::new(sel.func.loc(inst), message)
    })?;
    Ok(named_unary(sel, mnemonic, value))
}
