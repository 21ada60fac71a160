//! Calls of `llvm.x86.*`.

use ir::{BinOp, Diagnostic, InstId, Result, Type, Value};
use isel::legality::Legality;
use isel::machine::{Arg, Bank, Cond, Reg, RegType, Role};

use super::{address, constants, operand, vector, x87};
use crate::x86_64::forms::*;
use crate::x86_64::regs::{CALLEE_SAVED, RBP, cc};
use crate::x86_64::{Form, Selector};

/// Those that give a flag which the instruction of another name sets.
const FLAG_READERS: &[(&str, &str, Cond)] = &[
    ("sse41.ptestz", "sse41.ptest", cc::EQUAL),
    ("sse41.ptestc", "sse41.ptest", cc::CARRY),
    ("sse41.ptestnzc", "sse41.ptest", cc::ABOVE),
    ("sse42.pcmpistria128", "sse42.pcmpistri128", cc::ABOVE),
    ("sse42.pcmpistric128", "sse42.pcmpistri128", cc::CARRY),
    ("sse42.pcmpistrio128", "sse42.pcmpistri128", cc::OVERFLOW),
    ("sse42.pcmpistris128", "sse42.pcmpistri128", cc::SIGN),
    ("sse42.pcmpistriz128", "sse42.pcmpistri128", cc::EQUAL),
    ("sse42.pcmpestria128", "sse42.pcmpestri128", cc::ABOVE),
    ("sse42.pcmpestric128", "sse42.pcmpestri128", cc::CARRY),
    ("sse42.pcmpestrio128", "sse42.pcmpestri128", cc::OVERFLOW),
    ("sse42.pcmpestris128", "sse42.pcmpestri128", cc::SIGN),
    ("sse42.pcmpestriz128", "sse42.pcmpestri128", cc::EQUAL),
];

/// `full_name` is without `llvm.`.
pub fn call(sel: &mut Selector, inst: InstId, full_name: &str) -> Result<()> {
    let name =
        if full_name == "readcyclecounter" { "rdtsc" } else { full_name.strip_prefix("x86.").unwrap_or_default() };
    let func = sel.func;
    let (args, results) = (&func.args(inst)[1..], func.results(inst).collect::<Vec<_>>());
    let reader = FLAG_READERS.iter().find(|reader| reader.0 == name);
    let immediate = args.last().and_then(|&last| func.as_u64(last));
    let defined = match Intrinsic::find(reader.map_or(name, |reader| reader.1), immediate) {
        Some(row) if let Some(extension) = row.lacking(sel.target.features) => {
            return Err(Diagnostic::new(func.loc(inst), format!("`llvm.{full_name}` needs the feature '{extension}'")));
        }
        Some(row) => instruction(sel, &row.form, args, reader.map(|reader| reader.2)),
        None if let Some((op, ty)) = shift_by_scalar(name) => shift(sel, op, ty, args).map(Some),
        None if full_name.starts_with("thread.pointer") => Some(Some(constants::from_thread(sel, 0))),
        // Neither unwinds a shadow stack.
        None if matches!(full_name, "eh.sjlj.setjmp" | "eh.sjlj.longjmp") && sel.cx.module.protection.is_empty() => {
            jump(sel, full_name.ends_with("setjmp"), args)
        }
        None if full_name == "get.rounding" => Some(Some(x87::rounding_mode(sel))),
        None => return sel.refuse_intrinsic(full_name),
    };
    match (defined, &results[..]) {
        (Some(None), []) => {}
        (Some(Some(reg)), &[result]) if is_in(sel, result, sel.machine.regs[reg].bank) => sel.define(result, reg),
        _ => return sel.misused_intrinsic(full_name),
    }
    Ok(())
}

fn is_in(sel: &Selector, value: Value, bank: Bank) -> bool {
    let ty = sel.func.ty(value);
    sel.target.is_register_type(ty)
        && ty != Type::I1
        && RegType::of(ty).bank == bank
        && (bank == Bank::Int || ty.bits() == 128)
}

/// Its result, if it has one. `None` if the arguments do not fit.
fn instruction(sel: &mut Selector, form: &'static Form, args: &[Value], flag: Option<Cond>) -> Option<Option<Reg>> {
    let roles = form.roles().iter().filter(|role| !matches!(role, Role::Def(_) | Role::Out(_)));
    (roles.clone().count() == args.len()).then_some(())?;
    let inputs: Vec<Arg> = roles.zip(args).map(|(&role, &arg)| input(sel, role, arg)).collect::<Option<_>>()?;
    let results: Vec<Reg> = sel.effect(form, &inputs[..]).defs().collect();
    let result = match results[..] {
        [low, high] => {
            let high = sel.emit(SHL.imm.of(Type::I64), (high, 32));
            Some(sel.emit(OR.reg.of(Type::I64), (high, low)))
        }
        _ => results.first().copied(),
    };
    let Some(flag) = flag else { return Some(result) };
    let bit = sel.emit(&SETCC, (flag,));
    Some(Some(sel.emit(&MOVZX8, (bit,))))
}

fn input(sel: &mut Selector, role: Role, value: Value) -> Option<Arg> {
    let ty = sel.func.ty(value);
    match role {
        Role::Imm => sel.func.as_u64(value).map(|bits| Arg::Imm((bits as u8).into())),
        Role::Mem => (ty == Type::PTR).then(|| address::of(sel, value).into()),
        Role::RegOrMem(reg) if reg.bank == Bank::Int => {
            (ty == Type::int(reg.bits.into())).then(|| operand::exact(sel, value))
        }
        Role::RegOrMem(reg) => is_in(sel, value, reg.bank).then(|| vector::operand(sel, value)),
        Role::Tied(reg) | Role::Use(reg) => is_in(sel, value, reg.bank).then(|| sel.reg(value).into()),
        Role::In(reg) => is_in(sel, value, reg.bank()).then(|| sel.reg(value).into()),
        _ => None,
    }
}

/// `__builtin_longjmp` restores only the stack and frame pointers, so `__builtin_setjmp` destroys all other registers.
fn jump(sel: &mut Selector, sets: bool, args: &[Value]) -> Option<Option<Reg>> {
    let &[buffer] = args else { return None };
    let mut inputs = smallvec::smallvec![(sel.func.ty(buffer) == Type::PTR).then(|| sel.reg(buffer).into())?];
    if sets {
        sel.machine.frame.wants_frame_pointer = true;
        sel.destroy(CALLEE_SAVED.without(RBP.into()), &mut inputs);
    }
    Some(sel.effect(if sets { &SET_JUMP } else { &LONG_JUMP }, &inputs[..]).defs().next())
}

fn shift_by_scalar(name: &str) -> Option<(BinOp, Type)> {
    let (op, lanes) = name.strip_prefix("sse2.ps")?.split_once("i.")?;
    let op = [("ll", BinOp::Shl), ("rl", BinOp::LShr), ("ra", BinOp::AShr)].into_iter().find(|known| known.0 == op)?.1;
    let ty = [("w", Type::I16), ("d", Type::I32), ("q", Type::I64)].into_iter().find(|known| known.0 == lanes)?.1;
    vector::shift_forms(op).reg.get(ty).map(|_| (op, ty))
}

/// Unlike the IR's shifts, these are defined for any amount.
fn shift(sel: &mut Selector, op: BinOp, ty: Type, args: &[Value]) -> Option<Reg> {
    let &[value, amount] = args else { return None };
    (is_in(sel, value, Bank::Float) && sel.func.ty(amount) == Type::I32).then_some(())?;
    let (forms, value) = (vector::shift_forms(op), sel.reg(value));
    if let Some(amount) = sel.func.as_u64(amount) {
        return Some(sel.emit(forms.imm.of(ty), (value, amount.min(64) as i64)));
    }
    let amount = sel.reg(amount);
    let amount = sel.emit(TO_XMM.of(Type::I32), (amount,));
    Some(sel.emit(forms.reg.of(ty), (value, amount)))
}
