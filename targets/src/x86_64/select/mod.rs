//! Instruction selection. Each function emits the code for one operation, and folds what it can of its operands.
//!
//! Operands are fetched before a condition is computed, so that the flags go straight to their reader.

pub mod address;
mod bits;
mod calls;
mod carry;
mod casts;
mod compare;
mod constants;
mod control;
mod float;
mod integer;
mod intrinsics;
mod memory;
mod operand;
pub mod optional;
mod stack;
pub mod vector;
pub mod x87;

use ir::{InstId, Intrinsic, Op, Result, Signedness, Type, UnOp};
use isel::machine::Reg;

pub use calls::call;
pub use casts::{extend, low_bit};
pub use constants::{constant, integer};
pub use memory::{load_from, store_to};

use super::{Features, Selector, forms, regs};

pub fn instruction(sel: &mut Selector, inst: InstId) -> Result<()> {
    let func = sel.func;
    match (func.op(inst), func.args(inst)) {
        (Op::Store(access), &[value, pointer]) => memory::store(sel, access, value, pointer),
        (Op::Branch, &[condition]) => control::branch(sel, condition),
        (Op::Switch, &[index, ..]) => control::jump_through_table(sel, index),
        (Op::IndirectBr, &[target]) => control::jump_to(sel, target),
        (Op::Unreachable, _) => _ = sel.effect(&forms::UNREACHABLE, ()),
        (Op::Return, _) => sel.select_return(inst)?,
        (Op::Call(_), _) if let Some(name) = sel.cpu_intrinsic(inst) => intrinsics::call(sel, inst, name)?,
        (Op::Call(site) | Op::Invoke(site), _) => sel.select_call(inst, &func.calls[site])?,
        (Op::LandingPad { .. }, _) => sel.select_pad(inst, [regs::RAX, regs::RDX]),
        (Op::InlineAsm(asm), _) => sel.inline_asm(inst, &func.asms[asm])?,
        (Op::Binary(op), _) if op.is_division() => integer::divide(sel, inst, op),
        (Op::Overflow(op), &[a, b]) => carry::overflow(sel, inst, op, a, b),
        (Op::AddCarry | Op::SubBorrow, _) => carry::with_carry(sel, inst),
        (Op::MulWide(signedness), &[a, _]) if func.ty(a).is_vector() => vector::multiply_wide(sel, inst, signedness),
        (Op::MulWide(signedness), &[a, b]) => {
            let (low, high) = match signedness {
                Signedness::Unsigned if sel.target.has(Features::BMI2) => optional::multiply_wide(sel, a, b),
                _ => integer::multiply_wide(sel, signedness, a, b),
            };
            func.results(inst).zip([low, high]).for_each(|(result, half)| sel.define(result, half));
        }
        (Op::CmpXchg(_), _) => memory::compare_and_exchange(sel, inst),
        (Op::Fence { ordering, scope }, _) => memory::fence(sel, ordering, scope),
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
        _ if let Some(reg) = optional::expression(sel, result).or_else(|| vector::expression(sel, result)) => reg,
        (Op::Load(_), &[pointer]) => memory::load(sel, result, pointer),
        (Op::PtrAdd { .. }, _) => address::compute(sel, result),
        (Op::Binary(op), &[a, b]) if ty == Type::F80 => x87::binary(sel, op, a, b),
        (Op::Binary(op), &[a, b]) if ty.is_float() => float::binary(sel, op, a, b),
        (Op::Binary(op), &[a, amount]) if op.is_shift() => bits::shift(sel, op, a, amount),
        (Op::Binary(op), &[a, b]) => integer::binary(sel, op, result, a, b),
        (Op::Unary(UnOp::Sqrt), &[value]) if ty == Type::F80 => x87::sqrt(sel, value),
        (Op::Unary(op), &[value]) if op.is_float() => float::unary(sel, op, value),
        (Op::Unary(op), &[value]) => bits::unary(sel, op, sel.func.flags(inst), value),
        (Op::Ternary(op), &[high, low, amount]) => bits::funnel_shift(sel, op, high, low, amount),
        (Op::Cast(op), &[value]) => casts::cast(sel, op, value, ty),
        (Op::ICmp(_) | Op::FCmp(_), _) => compare::boolean(sel, result),
        (Op::Select, _) => control::select(sel, inst),
        (Op::AtomicRmw(op, _), &[pointer, value]) => memory::read_modify_write(sel, op, pointer, value),
        (Op::Alloca { size, .. }, &[count]) => stack::allocate(sel, size, count),
        (op, _) => unreachable!("{op:?} is not legal"),
    }
}

fn intrinsic(sel: &mut Selector, inst: InstId, intrinsic: Intrinsic) -> Result<()> {
    let func = sel.func;
    let constant = |value| func.as_u64(value).expect("the verifier asks for a constant");
    let result = match (intrinsic, func.args(inst)) {
        (Intrinsic::StackSave, _) => stack::save(sel),
        (Intrinsic::StackGuard, _) => constants::from_thread(sel, stack::GUARD_OFFSET),
        (Intrinsic::TypeId, &[ty]) => {
            let number = sel.type_number(ty);
            integer(sel, number.0.into())
        }
        (Intrinsic::ThreadLocalAddress, &[variable]) => constants::find_thread_local(sel, variable),
        (Intrinsic::FrameAddress, &[depth]) => stack::frame_address(sel, constant(depth))?,
        (Intrinsic::ReturnAddress, &[depth]) => stack::return_address(sel, constant(depth))?,
        (_, args) => {
            match intrinsic {
                Intrinsic::Trap => _ = sel.effect(&forms::TRAP, ()),
                Intrinsic::DebugTrap => _ = sel.effect(&forms::BREAKPOINT, ()),
                Intrinsic::UnwindInit => sel.give_up(regs::CALLEE_SAVED),
                Intrinsic::Prefetch => memory::prefetch(sel, args[0], constant(args[2])),
                Intrinsic::StackRestore => stack::restore(sel, args[0]),
                Intrinsic::VaStart => calls::start_va_list(sel, args[0]),
                _ => unreachable!("`llvm.{intrinsic}` is not legal"),
            }
            return Ok(());
        }
    };
    sel.define(func.result(inst), result);
    Ok(())
}
