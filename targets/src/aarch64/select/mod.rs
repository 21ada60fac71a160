//! Instruction selection. Each function emits the code for one operation, and folds what it can of its operands.
//!
//! Operands are fetched before a condition is computed, so that the flags go straight to their reader.

mod address;
mod atomic;
mod bit_fields;
mod bits;
mod calls;
mod carry;
mod casts;
mod compare;
mod constants;
mod control;
pub mod float;
mod integer;
mod memory;
mod multiply;
mod operand;
mod system;
pub mod vector;

use ir::{BinOp, InstId, Intrinsic, Op, Result};
use isel::machine::Reg;

pub use calls::call;
pub use casts::extend;
pub use constants::{constant, integer};
pub use memory::{load_from, store_form};

use super::forms::*;
use super::{Selector, regs};

/// The immediates of `brk` that debuggers take as a fault and as a breakpoint.
const TRAP: i64 = 1;
const BREAKPOINT: i64 = 0xf000;

pub fn instruction(sel: &mut Selector, inst: InstId) -> Result<()> {
    let func = sel.func;
    match (func.op(inst), func.args(inst)) {
        (Op::Store(access), &[value, pointer]) => memory::store(sel, access, value, pointer),
        (Op::Branch, &[condition]) => control::branch(sel, condition),
        (Op::Switch, &[index, ..]) => control::jump_through_table(sel, index),
        (Op::IndirectBr, &[target]) => control::jump_to(sel, target),
        (Op::Unreachable, _) => _ = sel.effect(&UNREACHABLE, ()),
        (Op::Return, _) => sel.select_return(inst)?,
        (Op::Call(_), _) if let Some(name) = sel.cpu_intrinsic(inst) => system::call(sel, inst, name)?,
        (Op::Call(site) | Op::Invoke(site), _) => sel.select_call(inst, &func.calls[site])?,
        (Op::LandingPad { .. }, _) => sel.select_pad(inst, [regs::x(0), regs::x(1)]),
        (Op::InlineAsm(asm), _) => {
            sel.inline_asm(inst, &func.asms[asm])?;
            sel.effect(&BARRIER, ());
        }
        (Op::Overflow(op), &[a, b]) => carry::overflow(sel, inst, op, a, b),
        (Op::AddCarry | Op::SubBorrow, _) => carry::with_carry(sel, inst),
        (Op::MulWide(signedness), _) => multiply::both_halves(sel, inst, signedness),
        (Op::CmpXchg(access), _) => atomic::compare_and_exchange(sel, inst, access),
        (Op::Fence { ordering, scope }, _) => atomic::fence(sel, ordering, scope),
        (Op::Intrinsic(intrinsic), _) => self::intrinsic(sel, inst, intrinsic)?,
        _ => {
            let reg = expression(sel, inst);
            sel.define(func.result(inst), reg);
        }
    }
    Ok(())
}

/// An instruction with one result.
fn expression(sel: &mut Selector, inst: InstId) -> Reg {
    let result = sel.func.result(inst);
    let ty = sel.func.ty(result);
    match (sel.func.op(inst), sel.func.args(inst)) {
        _ if let Some(reg) = vector::expression(sel, result) => reg,
        (Op::Load(access), &[pointer]) => memory::load(sel, access, result, pointer),
        (Op::PtrAdd { stride }, &[base, index]) => address::compute(sel, base, index, stride),
        (Op::Binary(op), &[a, b]) if ty.is_float() => float::binary(sel, op, a, b),
        (Op::Binary(op), &[a, amount]) if op.is_shift() => bits::shift(sel, op, result, a, amount),
        (Op::Binary(op), &[a, b]) if op.is_division() => multiply::divide(sel, op, a, b),
        (Op::Binary(BinOp::Mul), &[a, b]) => multiply::product(sel, a, b),
        (Op::Binary(op), &[a, b]) => integer::binary(sel, op, result, a, b),
        (Op::Unary(op), &[value]) if op.is_float() => float::unary(sel, op, value),
        (Op::Unary(op), &[value]) => bits::unary(sel, op, value),
        (Op::Ternary(_), &[a, b, addend]) if ty.is_float() => float::fused(sel, a, b, addend),
        (Op::Ternary(op), &[high, low, amount]) => bits::funnel_shift(sel, op, high, low, amount),
        (Op::Cast(op), &[value]) => casts::cast(sel, op, result, value),
        (Op::ICmp(_) | Op::FCmp(_), _) => compare::boolean(sel, result).expect("it is a compare"),
        (Op::Select, _) => control::select(sel, inst),
        (Op::AtomicRmw(op, access), &[pointer, value]) => atomic::read_modify_write(sel, op, access, pointer, value),
        (Op::Alloca { size, .. }, &[count]) => calls::allocate(sel, size, count),
        (op, _) => unreachable!("{op:?} is not legal"),
    }
}

fn intrinsic(sel: &mut Selector, inst: InstId, intrinsic: Intrinsic) -> Result<()> {
    let func = sel.func;
    let constant = |value| func.as_u64(value).expect("the verifier asks for a constant");
    let result = match (intrinsic, func.args(inst)) {
        (Intrinsic::StackSave, _) => sel.emit(&GET_RESERVED, (regs::SP,)),
        (Intrinsic::TypeId, &[ty]) => {
            let number = sel.type_number(ty);
            integer(sel, number.0.into())
        }
        (Intrinsic::ThreadLocalAddress, &[variable]) => constants::find_thread_local(sel, variable),
        (Intrinsic::FrameAddress, &[depth]) => calls::frame_record(sel, constant(depth))?,
        (Intrinsic::ReturnAddress, &[depth]) => calls::return_address(sel, constant(depth))?,
        (_, args) => {
            match intrinsic {
                Intrinsic::Trap => _ = sel.effect(&BRK, (TRAP,)),
                Intrinsic::DebugTrap => _ = sel.effect(&BRK, (BREAKPOINT,)),
                Intrinsic::UnwindInit => sel.give_up(regs::CALLEE_SAVED),
                Intrinsic::Prefetch => memory::prefetch(sel, args[0], constant(args[1]), constant(args[2])),
                Intrinsic::StackRestore => calls::restore_stack(sel, args[0]),
                Intrinsic::VaStart => calls::start_va_list(sel, args[0]),
                _ => unreachable!("`llvm.{intrinsic}` is not legal"),
            }
            return Ok(());
        }
    };
    sel.define(func.result(inst), result);
    Ok(())
}
