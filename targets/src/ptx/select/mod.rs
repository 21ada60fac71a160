//! Instruction selection. Each function emits the code for one operation, and folds what it can of its operands.

pub mod address;
mod assembly;
pub mod atomic;
pub mod calls;
mod carry;
mod casts;
mod compare;
mod float;
mod integer;
mod memory;
mod multiply_add;
mod nvvm;
pub mod operand;

use ir::{Diagnostic, InstId, Intrinsic, Op, Result, SyncScope, TernOp};
use isel::machine::{Arg, Reg, TextId};

use super::class::B64;
use super::forms::*;
use super::space::Space;
use super::{Form, Selector};

pub fn instruction(sel: &mut Selector, inst: InstId) -> Result<()> {
    let func = sel.func;
    match (func.op(inst), func.args(inst)) {
        (Op::Store(access), &[value, pointer]) => memory::store(sel, inst, access, value, pointer)?,
        (Op::Branch, &[condition]) => {
            let condition = sel.reg(condition);
            sel.effect(&BRA_IF, (condition, sel.successors()[0]));
        }
        (Op::Switch, &[index, ..]) => {
            let inputs = (operand::low_word(sel, index), sel.jump_table());
            sel.effect(&BRX, inputs);
        }
        (Op::IndirectBr, _) => return Err(refuse(sel, inst, "`indirectbr`")),
        (Op::Unreachable, _) => _ = sel.effect(&EXIT, ()),
        (Op::Return, _) => calls::ret(sel, inst)?,
        (Op::Call(site), _) => calls::call(sel, inst, &func.calls[site])?,
        (Op::InlineAsm(asm), _) => assembly::inline(sel, inst, &func.asms[asm])?,
        (Op::Overflow(_) | Op::AddCarry | Op::SubBorrow, _) => carry::link(sel, inst),
        (Op::MulWide(signedness), &[a, b]) => integer::multiply_wide(sel, inst, signedness, a, b),
        (Op::Unpack, &[whole]) => {
            let whole = sel.reg(whole);
            let halves = sel.emit_pair(&UNPACK, (whole,));
            define_pair(sel, inst, halves);
        }
        (Op::CmpXchg(access), _) => atomic::compare_and_exchange(sel, inst, access)?,
        (Op::Fence { scope: SyncScope::SingleThread, .. }, _) => {}
        (Op::Fence { ordering, scope }, _) => atomic::fence(sel, ordering, scope),
        (Op::Intrinsic(Intrinsic::Trap), _) => statement(sel, &STATEMENT, "trap;", &[]),
        (Op::Intrinsic(Intrinsic::DebugTrap), _) => statement(sel, &STATEMENT, "brkpt;", &[]),
        (Op::Intrinsic(Intrinsic::StackRestore), &[saved]) => {
            let saved = address::convert(sel, saved, Space::Local);
            statement(sel, &STATEMENT, "stackrestore.u64 $0;", &[saved.into()]);
        }
        _ => {
            let reg = expression(sel, inst)?;
            sel.define(func.result(inst), reg);
        }
    }
    Ok(())
}

/// An instruction with one result.
fn expression(sel: &mut Selector, inst: InstId) -> Result<Reg> {
    let result = sel.func.result(inst);
    let (ty, flags) = (sel.func.ty(result), sel.func.flags(inst));
    Ok(match (sel.func.op(inst), sel.func.args(inst)) {
        (Op::Load(access), &[pointer]) => memory::load(sel, inst, access, pointer),
        (Op::PtrAdd { stride }, &[base, index]) => address::advance(sel, base, index, stride),
        (Op::Binary(op), &[a, b]) if op.is_float() => float::binary(sel, op, flags, a, b),
        (Op::Binary(op), &[a, b]) => integer::binary(sel, op, a, b),
        (Op::Unary(op), &[value]) if op.is_float() => float::unary(sel, op, flags, value),
        (Op::Unary(op), &[value]) => integer::unary(sel, op, value),
        (Op::Ternary(op @ (TernOp::Fshl | TernOp::Fshr)), &[high, low, amount]) => {
            apply(sel, if op == TernOp::Fshl { &SHF_LEFT } else { &SHF_RIGHT }, &[low, high, amount])
        }
        (Op::Ternary(_), args) => apply(sel, FMA.of(ty), args),
        (Op::Math(function), _) => float::math(sel, inst, function)?,
        (Op::Pack, halves) => apply(sel, &PACK, halves),
        (Op::Cast(op), &[value]) => casts::cast(sel, op, value, ty),
        (Op::ICmp(predicate), &[a, b]) => compare::integers(sel, predicate, a, b),
        (Op::FCmp(predicate), &[a, b]) => compare::floats(sel, predicate, a, b),
        (Op::Select, &[condition, then, otherwise]) => compare::select(sel, condition, then, otherwise),
        (Op::AtomicRmw(op, access), _) => atomic::read_modify_write(sel, inst, op, access)?,
        (Op::Alloca { size, .. }, &[count]) => {
            let bytes = integer::scale(sel, count, size as i64);
            stack_address(sel, "alloca.u64 $0, $1, 16;", &[bytes], Space::of(ty))
        }
        (Op::Intrinsic(Intrinsic::StackSave), _) => stack_address(sel, "stacksave.u64 $0;", &[], Space::of(ty)),
        (op, _) => unreachable!("{op:?} is not legal"),
    })
}

fn stack_address(sel: &mut Selector, template: &str, inputs: &[Arg], space: Space) -> Reg {
    let local = sel.new_reg(B64);
    statement(sel, &STATEMENT, template, &[&[Arg::Def(local)], inputs].concat());
    address::convert_reg(sel, local, Space::Local, space)
}

/// Emits a form whose inputs are all registers or immediates.
fn apply(sel: &mut Selector, form: &'static Form, values: &[ir::Value]) -> Reg {
    let inputs: smallvec::SmallVec<[Arg; 3]> = values.iter().map(|&value| operand::of(sel, value)).collect();
    sel.emit(form, &inputs[..])
}

fn statement(sel: &mut Selector, form: &'static Form, template: &str, args: &[Arg]) {
    let template = text(sel, template);
    sel.effect(form, &[&[template.into()], args].concat()[..]);
}

fn text(sel: &mut Selector, text: impl AsRef<str>) -> TextId {
    sel.machine.texts.intern(text.as_ref())
}

fn define_pair(sel: &mut Selector, inst: InstId, (first, second): (Reg, Reg)) {
    sel.func.results(inst).zip([first, second]).for_each(|(result, reg)| sel.define(result, reg));
}

fn refuse(sel: &Selector, inst: InstId, what: impl std::fmt::Display) -> Diagnostic {
    super::text::inexpressible(sel.func.loc(inst), what)
}
